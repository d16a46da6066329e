//! The tests that were seen to fail before the session began. They are told, and not blocked for.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::check::Check;
use super::memory::Memory;
use super::run::{Cause, Failure};
use crate::shared::pack::Context;
use crate::shared::state::Stored;
use crate::shared::worktree::{Snapshot, Tree};

/// By the check's definition: the step that failed, and its tests.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct OlderFailures(BTreeMap<String, (String, BTreeSet<String>)>);

impl Stored for OlderFailures {
    const NAME: &'static str = "verify-older-failures";
}

impl OlderFailures {
    /// What is known of the tree in which a session begins.
    pub fn at(context: &Context, tree: &Tree, start: &Snapshot, checks: &[Check]) -> Self {
        // With no memory, every failure counts as the agent's.
        let memory: Memory = context.home.tree(&context.root).load().unwrap_or_default();
        let failed = |check: &Check| {
            let Failure { step, tests, .. } = memory.failure_at(check, tree, start)?;
            Some((check.definition(), (step.command.clone(), tests.clone())))
        };
        Self(checks.iter().filter_map(failed).collect())
    }

    /// The failing tests that are new; `None` unless both runs of the step named theirs.
    pub fn new_among<'a>(&self, check: &Check, failure: &'a Failure) -> Option<Vec<&'a String>> {
        let (step, older) = self.0.get(&check.definition())?;
        let is_comparable = *step == failure.step.command
            && matches!(failure.cause, Cause::Failed(Some(_)))
            && !older.is_empty()
            && !failure.tests.is_empty();
        let new = failure.tests.iter().filter(|test| !older.contains(*test));
        is_comparable.then(|| new.collect())
    }

    /// Keeps only the tests that still fail, so that one which is fixed and broken again is new.
    pub fn narrow(&mut self, check: &Check, failing: &BTreeSet<String>) {
        if let Some((_, older)) = self.0.get_mut(&check.definition()) {
            older.retain(|test| failing.contains(test));
        }
    }
}
