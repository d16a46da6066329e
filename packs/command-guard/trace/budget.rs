//! Limits on tracing, since loops and functions multiply the work of a short command line.

use anyhow::{Result, ensure};

use crate::shared::shell::{MAX_DEPTH, ParseError};

/// Work is counted in bytes handled.
const WORK_LIMIT: usize = 16 << 20;
const WORK_PER_COMMAND: usize = 200;

#[derive(Debug, thiserror::Error)]
#[error("it expands to more commands than the guard follows")]
pub(super) struct TooMuchWork;

#[derive(Default)]
pub(super) struct Budget {
    depth: usize,
    work: usize,
}

impl Budget {
    pub(super) fn spend(&mut self, work: usize) -> Result<()> {
        self.work += work;
        ensure!(self.work <= WORK_LIMIT, TooMuchWork);
        Ok(())
    }

    pub(super) fn enter(&mut self) -> Result<()> {
        ensure!(self.depth < 2 * MAX_DEPTH, ParseError::TooDeep);
        self.depth += 1;
        Ok(())
    }

    pub(super) fn leave(&mut self, printed: usize) -> Result<()> {
        self.depth -= 1;
        self.spend(WORK_PER_COMMAND + printed)
    }
}
