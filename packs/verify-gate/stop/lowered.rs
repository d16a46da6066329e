//! The part of the verdict that asks whether the bar was lowered.

use super::Case;
use crate::protocol::{Outcome, Reply};
use crate::verify_gate::bar::{self, Finding};
use crate::verify_gate::bench::Verdict;
use crate::verify_gate::check::Check;
use crate::verify_gate::tree::Changes;
use crate::verify_gate::{planning, words};

impl Case<'_> {
    pub(super) fn weakened_tests(&mut self, changes: Option<&Changes>) -> Vec<Finding> {
        let (Some(start), Some(changes)) = (
            &self.turn.start,
            changes.filter(|changes| !changes.is_empty()),
        ) else {
            return Vec::new();
        };
        let tree = &self.bench.tree;
        let since_refusal = self.turn.refused.as_ref().zip(self.bench.live.as_ref());
        let since_refusal =
            since_refusal.and_then(|(refused, live)| tree.changes_since(refused, live));
        bar::in_turn(tree, start, changes, since_refusal.as_ref()).unwrap_or_else(|error| {
            self.notices.push(format!(
                "verify-gate could not look for weakened tests: {error:#}"
            ));
            Vec::new()
        })
    }

    /// Runs each check that the turn began with and that has since lost a line or a path.
    fn weakened_checks(&mut self) -> Vec<Finding> {
        let Some(start) = self.turn.start.as_ref().filter(|_| !self.changed_by_others) else {
            return Vec::new();
        };
        let dropped = start
            .checks
            .iter()
            .filter(|old| self.applies(old) && !planning::survives(old, &self.checks));
        let dropped: Vec<&Check> = dropped
            .filter(|old| !start.reflog.brought(&self.bench.tree, old.file()))
            .collect();
        let mut findings = Vec::new();
        for old in dropped {
            match self.bench.judge(old) {
                Ok(Verdict::Green | Verdict::Flaky(_)) => {}
                Ok(Verdict::Red(failure)) => findings.push(Finding::of_check(old, &failure)),
                Ok(Verdict::NoTime) | Err(_) => self.notices.push(format!(
                    "verify-gate: {} was changed in this turn, and the earlier version could not be run.",
                    old.label()
                )),
            }
        }
        findings
    }

    /// The checks pass. Blocks once for each way in which they were made easier to pass.
    pub(super) fn hold_the_bar(&mut self, changes: Option<&Changes>, checked: bool) -> Reply {
        let mut findings = self.weakened_checks();
        findings.extend(self.weakened_tests(changes));
        let (lowered, altered): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(Finding::lowers_the_bar);
        let is_new = |finding: &Finding| {
            !self
                .turn
                .objections
                .iter()
                .any(|known| known.is_like(finding))
        };
        let blocks = lowered.iter().any(is_new)
            && self
                .turn
                .budget
                .spend(self.event, self.config.max_blocks)
                .is_some();
        if !altered.is_empty() && !blocks {
            self.notices.push(words::list(
                "verify-gate: what the tests expect was changed:",
                &altered,
            ));
        }
        if blocks {
            let reply = Reply::block(words::objection(&lowered)).with_notice(words::list(
                "verify-gate sent the agent back for lowering the bar:",
                &lowered,
            ));
            self.turn.objections.extend(lowered);
            reply.with_outcome(Outcome::LoweredBar)
        } else if !lowered.is_empty() {
            let notice = words::list(
                "verify-gate: the agent finished with the bar lowered:",
                &lowered,
            );
            Reply::silent()
                .with_notice(notice)
                .with_outcome(Outcome::LoweredBar)
        } else if !self.turn.objections.is_empty() {
            let notice = words::list(
                "verify-gate: the agent has undone this:",
                &self.turn.objections,
            );
            Reply::silent()
                .with_notice(notice)
                .with_outcome(Outcome::Passed)
        } else if checked {
            Reply::silent().with_outcome(Outcome::Passed)
        } else {
            Reply::silent()
        }
    }
}
