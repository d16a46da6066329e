//! Limits on tracing, since loops and functions multiply the work of a short command line.

use anyhow::{Result, ensure};

use crate::shared::shell::{MAX_DEPTH, ParseError};

/// Work is counted in bytes handled.
const WORK_LIMIT: usize = 16 << 20;
/// Scripts have a budget of their own, so that a long one costs the rest of the call nothing.
const WORK_PER_SCRIPT: usize = 2 << 20;
const WORK_IN_SCRIPTS: usize = 8 << 20;
const WORK_PER_COMMAND: usize = 200;

#[derive(Debug, thiserror::Error)]
#[error("it expands to more commands than the guard follows")]
pub(super) struct TooMuchWork;

#[derive(Default, Clone, Copy)]
pub(super) struct Budget {
    depth: usize,
    work: usize,
    script_work: usize,
    /// What `script_work` may reach; `None` outside a script.
    script_limit: Option<usize>,
}

impl Budget {
    pub(super) fn spend(&mut self, work: usize) -> Result<()> {
        let (spent, limit) = match self.script_limit {
            Some(limit) => (&mut self.script_work, limit),
            None => (&mut self.work, WORK_LIMIT),
        };
        *spent += work;
        ensure!(*spent <= limit, TooMuchWork);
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

    /// Returns what [`Self::leave_script`] needs.
    pub(super) fn enter_script(&mut self) -> Self {
        let outer = *self;
        let limit = WORK_IN_SCRIPTS.min(self.script_work + WORK_PER_SCRIPT);
        self.script_limit.get_or_insert(limit);
        outer
    }

    pub(super) fn leave_script(&mut self, outer: Self) {
        (self.depth, self.script_limit) = (outer.depth, outer.script_limit);
    }
}
