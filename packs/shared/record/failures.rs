//! Which tests a session has seen fail, in the agent's own runs and in a gate's.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Activity, Entry, Position, Record, Runner};
use crate::shared::agent::Exit;
use crate::shared::log_summary::{Check, Verdict, Verdicts, failed_tests};
use crate::shared::secrets::excerpt;

/// A run with more failures than this is recorded without their names.
const MAX_NAMES: usize = 100;
const MAX_NAME_CHARS: usize = 300;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FailedTests {
    /// In the runner's words, which may include a file or a group.
    Named(BTreeSet<String>),
    /// Any test may be among them.
    Unnamed,
}

impl FailedTests {
    /// `None` if the run shows no failed test, as when it was a linter that failed.
    pub(crate) fn new(names: &BTreeSet<String>, verdicts: &Verdicts) -> Option<Self> {
        let excerpts = names.iter().map(|it| excerpt(it, MAX_NAME_CHARS));
        match names.len() {
            0 => is_red(verdicts.of(Check::Tests)).then_some(Self::Unnamed),
            1..=MAX_NAMES => Some(Self::Named(excerpts.collect())),
            _ => Some(Self::Unnamed),
        }
    }

    /// What the output of any command shows. It is searched only if something failed.
    pub(super) fn shown_by(output: &str, exit: Exit, verdicts: &Verdicts) -> Option<Self> {
        if !matches!(exit, Exit::Failed(_)) && !is_red(verdicts.overall()) {
            return None;
        }
        Self::new(&failed_tests(output.as_bytes()).ok()?, verdicts)
    }
}

fn is_red(verdict: Option<Verdict>) -> bool {
    matches!(verdict, Some(Verdict::Mixed | Verdict::Failed))
}

impl Record<'_> {
    /// The failures in the turn that began at `start`, and those before it that no gate has since
    /// seen pass. A record that cannot be read rules out no test.
    pub(crate) fn failed_tests(self, start: Position) -> FailedTests {
        let Ok(entries) = self.entries() else {
            return FailedTests::Unnamed;
        };
        let is_earlier_pass = |entry: &Entry| {
            entry.position < start
                && matches!(&entry.activity, Activity::Ended { call, exit: Exit::Passed, .. } if call.by == Runner::Gate)
        };
        let mut names = BTreeSet::new();
        let latest_first = entries.into_iter().rev();
        for entry in latest_first.take_while(|it| !is_earlier_pass(it)) {
            let failed = match entry.activity {
                Activity::Ended { failed_tests, .. } => failed_tests,
                Activity::Gap => Some(FailedTests::Unnamed),
                _ => None,
            };
            match failed {
                Some(FailedTests::Named(more)) => names.extend(more),
                Some(FailedTests::Unnamed) => return FailedTests::Unnamed,
                None => {}
            }
        }
        FailedTests::Named(names)
    }
}
