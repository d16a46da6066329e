//! The part of the verdict that runs the checks, and answers when one does not pass.

use std::slice;

use super::Judgement;
use crate::shared::agent::{Outcome, Reply};
use crate::shared::worktree::{Changes, Snapshot};
use crate::verify_gate::check::Check;
use crate::verify_gate::messages;
use crate::verify_gate::run::{Cause, Failure};
use crate::verify_gate::runner::Verdict;

/// A check that did not pass.
pub(super) struct Fault {
    pub headline: String,
    /// The rest of the reason for a block.
    details: String,
    could_not_run: bool,
}

impl Judgement<'_> {
    pub(super) fn next_fault(
        &mut self,
        due: &mut slice::Iter<Check>,
    ) -> anyhow::Result<Option<Fault>> {
        for check in due {
            match self.runner.judge(check)? {
                Verdict::Green => {}
                Verdict::Flaky(failure) => self
                    .notices
                    .push(format!("verify-gate: {}", messages::flaky(check, &failure))),
                Verdict::NoTime => return Ok(Some(self.out_of_time(check))),
                Verdict::Red(failure) => return Ok(Some(self.failed(check, &failure))),
            }
        }
        Ok(None)
    }

    fn out_of_time(&mut self, check: &Check) -> Fault {
        self.ran_out_of_time = true;
        let headline = if self.is_capped {
            messages::entry_too_short
        } else {
            messages::no_time
        };
        Fault {
            headline: headline(check),
            details: messages::TRY_AGAIN.to_owned(),
            could_not_run: true,
        }
    }

    fn failed(&self, check: &Check, failure: &Failure) -> Fault {
        let mut details = vec![messages::output(failure)];
        let start = self.turn.start.as_ref();
        if let Some(snapshot) = start.and_then(|start| start.snapshot.as_ref())
            && self.runner.was_red(check, snapshot)
        {
            details.push(messages::RED_BEFORE.to_owned());
        }
        details.push(messages::next_step(failure).to_owned());
        Fault {
            headline: messages::headline(check, failure),
            details: details.join("\n\n"),
            could_not_run: failure.cause == Cause::NotRunnable,
        }
    }

    /// Blocks while the budget lasts, and then lets go aloud.
    pub(super) fn refuse(
        &mut self,
        fault: &Fault,
        changes: Option<&Changes>,
        judged: Option<&Snapshot>,
    ) -> Reply {
        let (headline, limit) = (&fault.headline, self.config.max_blocks);
        let Some(number) = self.turn.budget.spend(self.event, limit) else {
            // The next turn starts from here, so what was done to the tests is told now or never.
            let findings = self.weakened_tests(changes);
            if !findings.is_empty() {
                self.notices
                    .push(messages::list("The tests were also changed:", &findings));
            }
            let (outcome, state) = if fault.could_not_run {
                (Outcome::CouldNotRun, "has not passed")
            } else {
                (Outcome::GaveUp, "is still red")
            };
            return Reply::silent()
                .with_notice(messages::gave_up(limit, state, headline))
                .with_outcome(outcome);
        };
        if self.turn.refused.is_none() {
            self.turn.refused = judged.map(|snapshot| snapshot.id.clone());
        }
        if fault.could_not_run && number == 1 {
            self.notices.push(format!("verify-gate: {headline}"));
        }
        Reply::block(format!(
            "verify-gate (block {number} of {limit}): {headline}.\n\n{}",
            fault.details
        ))
    }
}
