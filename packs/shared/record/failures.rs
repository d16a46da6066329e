//! Which tests a session has seen fail, in the agent's own runs and in a gate's.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::purpose::{Purposes, known};
use super::{Activity, Call, Entry, Position, Record, Runner};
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
    pub(super) fn new(names: &BTreeSet<String>, verdicts: &Verdicts) -> Option<Self> {
        let excerpts = names.iter().map(|it| excerpt(it, MAX_NAME_CHARS));
        match names.len() {
            0 => is_red(verdicts.of(Check::Tests)).then_some(Self::Unnamed),
            // A filter such as `tail` may have let only some names through.
            count @ 1..=MAX_NAMES if count >= verdicts.tests_failed => {
                Some(Self::Named(excerpts.collect()))
            }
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

impl Call {
    /// Whether it ran tests, and neither its exit status nor its output says how they did. That happens
    /// in the background, when the output is cut short, and with a runner whose summary is unknown.
    pub(super) fn may_hide_failures(
        &self,
        exit: Exit,
        verdicts: &Verdicts,
        root: &Path,
        purposes: &mut Purposes,
    ) -> bool {
        let is_gate = self.by == Runner::Gate;
        if verdicts.of(Check::Tests).is_some() || !(is_gate || self.may_write) {
            return false;
        }
        let mut steps = self.steps(exit, root);
        steps.retain(|it| it.matters);
        // Of several commands, any may have printed it.
        let shown = Some(verdicts).filter(|_| steps.len() == 1);
        if shown.is_some_and(|it| Check::ALL.iter().any(|&check| is_red(it.of(check)))) {
            return false;
        }
        steps
            .iter()
            .filter(|it| it.exit != Exit::Passed)
            .any(|step| {
                // A known runner that fails without its summary did not get as far as a test.
                let did_not_start = known(&step.invocation).is_some() && is_red(verdicts.overall());
                let purpose = purposes.of(&step.invocation, &self.dir, true);
                let runs_tests = purpose.may_run(Check::Tests)
                    && (is_gate || purpose.sure.contains(&Check::Tests));
                runs_tests && !did_not_start
            })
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
        let (mut names, mut purposes) = (BTreeSet::new(), Purposes::default());
        let latest_first = entries.into_iter().rev();
        for entry in latest_first.take_while(|it| !is_earlier_pass(it)) {
            let failed = match entry.activity {
                Activity::Ended {
                    call,
                    exit,
                    verdicts,
                    failed_tests: None,
                    ..
                } if call.by == Runner::Agent => call
                    .may_hide_failures(exit, &verdicts, self.root, &mut purposes)
                    .then_some(FailedTests::Unnamed),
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
