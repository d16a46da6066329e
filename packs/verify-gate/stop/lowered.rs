//! The part of the verdict that asks whether the tests or the checks were weakened.

use super::Grade;
use super::judgement::Judgement;
use crate::shared::worktree::Changes;
use crate::verify_gate::check::Check;
use crate::verify_gate::runner::Verdict;
use crate::verify_gate::weakening::{self, Failing, Finding};
use crate::verify_gate::{messages, planning};

impl Judgement<'_> {
    fn weakened_tests(&mut self, changes: Option<&Changes>) -> Vec<Finding> {
        let (Some(start), Some(changes)) = (
            &self.turn.start,
            changes.filter(|changes| !changes.is_empty()),
        ) else {
            return Vec::new();
        };
        let tree = &self.runner.tree;
        let since_refusal = self.turn.refused.as_ref().zip(self.runner.live.as_ref());
        let since_refusal = since_refusal.map(|(refused, live)| tree.changes_since(refused, live));
        let mut gaps = Vec::new();
        if matches!(since_refusal, Some(None)) {
            gaps.push("it has no record of the files as they were when the check failed".into());
        }
        let failed = || {
            self.context
                .record(&self.event.session_id)
                .failed_tests(start.at)
        };
        let since_refusal = since_refusal.flatten();
        let found = weakening::in_turn(
            tree,
            start,
            changes,
            since_refusal.as_ref(),
            &Failing::new(&failed),
        );
        let mut findings = found.unwrap_or_else(|error| {
            gaps.push(format!("{error:#}"));
            Vec::new()
        });
        let unread: Vec<_> = findings.extract_if(.., |it| it.is_unknown()).collect();
        if !unread.is_empty() {
            gaps.push(messages::list("these could not be compared:", &unread));
        }
        for gap in gaps {
            self.ruling.could_not("look for weakened tests", gap);
            self.standing.is_tainted = true;
        }
        findings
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
                Ok(Verdict::NoTime) | Err(_) => self.ruling.could_not(
                    "run",
                    format!(
                        "the earlier version of {}, which this turn changed",
                        old.label()
                    ),
                ),
            }
        }
        findings
    }

    /// The agent is let go on red. The next turn starts from here, so this is told now or never.
    pub(super) fn mention_weakened_tests(&mut self, changes: Option<&Changes>) {
        let findings = self.weakened_tests(changes);
        if findings.iter().any(Finding::lowers_the_bar) {
            self.ruling.grade(Grade::Weakened);
        }
        if !findings.is_empty() {
            let notice = messages::list("The tests were also changed:", &findings);
            self.ruling.notices.push(notice);
        }
    }

    /// No check stands in the way. Blocks once for each way in which they were made easier to pass.
    pub(super) fn block_if_weakened(&mut self, changes: Option<&Changes>) {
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
        let mut tell = |heading: &str, findings: &[Finding]| {
            let notice = messages::list(heading, findings);
            self.ruling
                .notices
                .extend((!findings.is_empty()).then_some(notice));
        };
        if blocks {
            tell(
                "verify-gate sent the agent back for weakened tests:",
                &lowered,
            );
            self.ruling.block = Some(messages::objection(&lowered));
            self.turn.objections.extend(lowered);
            // Undoing it may leave nothing changed, and the block still needs a pass to close it.
            self.standing.owed.extend(self.passed.iter().cloned());
            return;
        }
        tell("verify-gate: worth a look in the tests:", &altered);
        if lowered.is_empty() {
            // One that is now only told was explained, not undone.
            let mut undone = self.turn.objections.clone();
            undone.retain(|it| altered.iter().all(|other| !other.has_subject_of(it)));
            tell("verify-gate: the agent has undone this:", &undone);
        } else {
            tell(
                "verify-gate: the agent finished with weakened tests:",
                &lowered,
            );
            self.ruling.grade(Grade::Weakened);
        }
    }
}
