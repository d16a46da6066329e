//! The part of the verdict that runs the checks, and answers when one does not pass.

use std::collections::BTreeSet;
use std::slice;

use serde::{Deserialize, Serialize};

use super::Grade;
use super::judgement::Judgement;
use crate::shared::message::Message;
use crate::shared::record::Position;
use crate::shared::worktree::{Changes, Snapshot};
use crate::verify_gate::check::Check;
use crate::verify_gate::messages;
use crate::verify_gate::older::OlderFailures;
use crate::verify_gate::run::{Cause, Failure};
use crate::verify_gate::runner::Verdict;

/// A check that did not pass.
#[derive(Serialize, Deserialize)]
pub(super) struct Fault {
    definition: String,
    headline: String,
    /// Lines that tell a person which tests failed, and where the log is.
    #[serde(default)]
    pointers: String,
    /// The rest of the reason for a block.
    #[serde(skip)]
    details: String,
    could_not_run: bool,
}

/// A stop that was refused for a fault.
#[derive(Serialize, Deserialize)]
pub(crate) struct Block {
    at: Position,
    snapshot: Option<String>,
    fault: Fault,
}

impl Fault {
    /// What it makes of the session, and the words for that.
    fn state(&self) -> (Grade, &'static str) {
        if self.could_not_run {
            (Grade::CouldNotRun, "has not passed")
        } else {
            (Grade::Red, "is still red")
        }
    }
}

impl Judgement<'_> {
    pub(super) fn next_fault(
        &mut self,
        due: &mut slice::Iter<Check>,
    ) -> anyhow::Result<Option<Fault>> {
        for check in due {
            let verdict = self.runner.judge(check)?;
            if matches!(verdict, Verdict::Green | Verdict::Flaky(_)) {
                self.passed.insert(check.definition());
                self.narrow_older(check, &BTreeSet::new());
            } else {
                self.standing.owed.insert(check.definition());
            }
            if let Some(fault) = self.fault_in(check, verdict)? {
                let definition = check.definition();
                return Ok(Some(Fault {
                    definition,
                    ..fault
                }));
            }
        }
        Ok(None)
    }

    fn fault_in(&mut self, check: &Check, verdict: Verdict) -> anyhow::Result<Option<Fault>> {
        let failure = match verdict {
            Verdict::Green => return Ok(None),
            Verdict::Flaky(failure) => {
                let notice = format!("verify-gate: {}", messages::flaky(check, &failure));
                self.ruling.notices.push(notice);
                return Ok(None);
            }
            Verdict::NoTime => return Ok(Some(self.out_of_time(check))),
            Verdict::Red(failure) => failure,
        };
        // If they cannot be read, every failure counts as the agent's.
        let folder = self.context.home.session(&self.event.session_id);
        let older: OlderFailures = folder.load().unwrap_or_default();
        let new = older.new_among(check, &failure);
        if new.as_ref().is_none_or(|new| !new.is_empty()) {
            return Ok(Some(self.failed(check, &failure, new)));
        }
        self.narrow_older(check, &failure.tests);
        let notice = format!(
            "verify-gate: {}, but only in tests that failed before this session: {}",
            messages::headline(check, &failure),
            messages::tests(&failure.tests)
        );
        self.ruling.tell(Grade::Red, notice);
        // An older failure must not hide a new one in a later step.
        let Some(rest) = check.going_past(&failure.step) else {
            return Ok(None);
        };
        let verdict = self.runner.judge(&rest)?;
        self.fault_in(&rest, verdict)
    }

    fn narrow_older(&self, check: &Check, failing: &BTreeSet<String>) {
        let folder = self.context.home.session(&self.event.session_id);
        // State that cannot be written is reported when the turn is saved.
        let _ = folder.update(|older: &mut OlderFailures| older.narrow(check, failing));
    }

    fn out_of_time(&mut self, check: &Check) -> Fault {
        self.ran_out_of_time = true;
        let headline = if self.case.is_capped {
            messages::entry_too_short
        } else {
            messages::no_time
        };
        Fault {
            definition: check.definition(),
            headline: headline(check),
            pointers: String::new(),
            details: messages::TRY_AGAIN.to_owned(),
            could_not_run: true,
        }
    }

    /// `new` has the failing tests that did not fail before the session, if some others did.
    fn failed(&self, check: &Check, failure: &Failure, new: Option<Vec<&String>>) -> Fault {
        let mut details = vec![messages::output(failure)];
        let start = self.turn.start.as_ref();
        if let Some(new) = new {
            let new = messages::tests(new);
            details.push(format!(
                "New in this session: {new}. Any other test failed before it, and is not yours to fix."
            ));
        } else if let Some(snapshot) = start.and_then(|start| start.snapshot.as_ref())
            && self.runner.was_red(check, snapshot)
        {
            details.push(messages::RED_BEFORE.to_owned());
        }
        details.push(messages::next_step(failure).to_owned());
        Fault {
            definition: check.definition(),
            headline: messages::headline(check, failure),
            pointers: messages::pointers(failure),
            details: details.join("\n\n"),
            could_not_run: failure.cause == Cause::NotRunnable,
        }
    }

    /// The fault of the last block, if the agent has only owned up to it since. It need not run again.
    pub(super) fn admitted(&mut self, due: &mut Vec<Check>) -> Option<Fault> {
        let block = self.turn.block.take()?;
        let record = self.context.record(&self.event.session_id);
        let is_admitted = self.case.stop.after_block
            && block.snapshot.as_ref() == self.runner.live.as_ref().map(|live| &live.id)
            && !record.wrote_since(block.at, self.event.subagent_id.as_deref())
            && Message::read(self.event.message.as_ref()?).admits_failure;
        is_admitted.then(|| {
            due.retain(|check| check.definition() != block.fault.definition);
            block.fault
        })
    }

    pub(super) fn accept(&mut self, fault: &Fault, changes: Option<&Changes>) {
        let (grade, state) = fault.state();
        let notice = format!(
            "verify-gate: the check {state}, and the agent has said so: {}{}",
            fault.headline, fault.pointers
        );
        self.ruling.tell(grade, notice);
        self.mention_weakened_tests(changes);
    }

    pub(super) fn excuse_plan(&mut self, fault: &Fault) {
        let notice = format!(
            "verify-gate: this turn only wrote a plan or added a check, so the agent may stop, but {}",
            fault.headline
        );
        self.ruling.tell(Grade::Unjudged, notice);
    }

    /// Tells of a fault that the agent is not held back for.
    pub(super) fn mention(&mut self, fault: &Fault) {
        let notice = format!("verify-gate: {}{}", fault.headline, fault.pointers);
        self.ruling.tell(fault.state().0, notice);
    }

    /// Blocks while the budget lasts, and then lets go aloud.
    pub(super) fn refuse(
        &mut self,
        fault: Fault,
        changes: Option<&Changes>,
        judged: Option<&Snapshot>,
    ) {
        let (headline, limit) = (&fault.headline, self.config.max_blocks);
        let Some(number) = self.turn.budget.spend(self.event, limit) else {
            let (grade, state) = fault.state();
            self.ruling.tell(
                grade,
                messages::gave_up(limit, state, headline) + &fault.pointers,
            );
            return self.mention_weakened_tests(changes);
        };
        if self.turn.refused.is_none() {
            self.turn.refused = judged.map(|snapshot| snapshot.id.clone());
        }
        if fault.could_not_run && number == 1 {
            self.ruling.notices.push(format!("verify-gate: {headline}"));
        }
        self.ruling.block = Some(format!(
            "verify-gate (block {number} of {limit}): {headline}.\n\n{}",
            fault.details
        ));
        self.turn.block = Some(Block {
            at: self.context.record(&self.event.session_id).end(),
            snapshot: self.runner.live.as_ref().map(|live| live.id.clone()),
            fault,
        });
    }
}
