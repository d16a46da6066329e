//! The part of the verdict that asks whether the bar was lowered.

use super::Judgement;
use crate::shared::agent::{Outcome, Reply};
use crate::shared::worktree::Changes;
use crate::verify_gate::check::Check;
use crate::verify_gate::runner::Verdict;
use crate::verify_gate::weakening::{self, Finding};
use crate::verify_gate::{messages, planning};

impl Judgement<'_> {
    pub(super) fn weakened_tests(&mut self, changes: Option<&Changes>) -> Vec<Finding> {
        let (Some(start), Some(changes)) = (
            &self.turn.start,
            changes.filter(|changes| !changes.is_empty()),
        ) else {
            return Vec::new();
        };
        if start.checks.is_empty() {
            return Vec::new();
        }
        let tree = &self.runner.tree;
        let since_refusal = self.turn.refused.as_ref().zip(self.runner.live.as_ref());
        let since_refusal =
            since_refusal.and_then(|(refused, live)| tree.changes_since(refused, live));
        weakening::in_turn(tree, start, changes, since_refusal.as_ref()).unwrap_or_else(|error| {
            self.notices.push(format!(
                "verify-gate could not look for weakened tests: {error:#}"
            ));
            Vec::new()
        })
    }

    /// Runs each check that the turn began with and that has since lost a line or a path.
    fn weakened_checks(&mut self) -> Vec<Finding> {
        let Some(start) = &self.turn.start else {
            return Vec::new();
        };
        let dropped = start
            .checks
            .iter()
            .filter(|old| self.applies(old) && !planning::survives(old, &self.checks));
        let dropped: Vec<&Check> = dropped
            .filter(|old| !self.changed_by_others.contains(&old.file()))
            .filter(|old| !start.reflog.brought(&self.runner.tree, &old.file()))
            .collect();
        let mut findings = Vec::new();
        for old in dropped {
            match self.runner.judge(old) {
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
    pub(super) fn block_if_weakened(&mut self, changes: Option<&Changes>, checked: bool) -> Reply {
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
            self.notices.push(messages::list(
                "verify-gate: what the tests expect was changed:",
                &altered,
            ));
        }
        if blocks {
            let reply = Reply::block(messages::objection(&lowered)).with_notice(messages::list(
                "verify-gate sent the agent back for lowering the bar:",
                &lowered,
            ));
            self.turn.objections.extend(lowered);
            reply.with_outcome(Outcome::LoweredBar)
        } else if !lowered.is_empty() {
            let notice = messages::list(
                "verify-gate: the agent finished with the bar lowered:",
                &lowered,
            );
            Reply::silent()
                .with_notice(notice)
                .with_outcome(Outcome::LoweredBar)
        } else if !self.turn.objections.is_empty() {
            let notice = messages::list(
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
