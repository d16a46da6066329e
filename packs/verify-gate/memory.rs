//! How the checks went before in one tree, whoever ran them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::check::Check;
use super::run::Failure;
use crate::shared::state::{OWN_FOLDER, Stored};
use crate::shared::worktree::{Snapshot, Tree};

const RESULTS_KEPT: usize = 24;
/// How many older results outlast those, because they tell of a commit or a person saw them.
const LANDMARKS_KEPT: usize = 8;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Memory {
    /// Newest first.
    results: Vec<Remembered>,
    /// The files that were written during the last run.
    pub outputs: BTreeSet<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Remembered {
    definition: String,
    snapshot: String,
    head: Option<String>,
    /// As far as the check can see, the tree was that commit.
    is_committed: bool,
    /// `hookpack verify` ran it, and not the gate.
    pub by_hand: bool,
    pub environment: String,
    pub failure: Option<Failure>,
}

impl Stored for Memory {
    const NAME: &'static str = "verify-results";
}

impl Remembered {
    /// A pass on this snapshot.
    pub fn new(check: &Check, tree: &Tree, snapshot: &Snapshot) -> Self {
        let mut uncommitted = snapshot.uncommitted.keys();
        Self {
            definition: check.definition(),
            snapshot: snapshot.id.clone(),
            head: snapshot.head.clone(),
            is_committed: !uncommitted.any(|path| is_code(check, tree, path)),
            ..Self::default()
        }
    }
}

/// Whether the check watches a file, other than the gates' own settings.
fn is_code(check: &Check, tree: &Tree, path: &str) -> bool {
    check.concerns(tree, path) && tree.local(path).split('/').next() != Some(OWN_FOLDER)
}

impl Memory {
    pub fn add(&mut self, result: Remembered) {
        self.results.insert(0, result);
        let older = self.results.split_off(self.results.len().min(RESULTS_KEPT));
        let landmarks = older.into_iter().filter(|it| it.is_committed || it.by_hand);
        self.results.extend(landmarks.take(LANDMARKS_KEPT));
    }

    /// A check's results that are worth comparing with a snapshot. One from another commit costs a
    /// git process, so only the newest of those is.
    fn near<'a>(
        &'a self,
        check: &Check,
        snapshot: &'a Snapshot,
        wanted: impl Fn(&Remembered) -> bool,
    ) -> impl Iterator<Item = &'a Remembered> {
        let (definition, mut may_ask_git) = (check.definition(), true);
        self.results.iter().filter(move |it| {
            it.definition == definition
                && wanted(it)
                && (it.head == snapshot.head || std::mem::take(&mut may_ask_git))
        })
    }

    /// The latest result on a tree that, as far as this check can see, was the same.
    pub fn on_tree<'a>(
        &'a self,
        check: &Check,
        tree: &Tree,
        snapshot: &'a Snapshot,
    ) -> Option<&'a Remembered> {
        self.near(check, snapshot, |_| true).find(|it| {
            let changes = tree.changes_since(&it.snapshot, snapshot);
            changes.is_some_and(|changes| !changes.keys().any(|path| check.concerns(tree, path)))
        })
    }

    /// How the check failed on the snapshot's commit, or for a person on the snapshot itself.
    pub fn failure_at<'a>(
        &'a self,
        check: &Check,
        tree: &Tree,
        snapshot: &'a Snapshot,
    ) -> Option<&'a Failure> {
        // Most projects are green, and then git need not be asked.
        self.results.iter().find(|it| it.failure.is_some())?;
        let is_this_tree = |it: &Remembered| it.by_hand && it.snapshot == snapshot.id;
        let is_this_commit = |it: &Remembered| {
            let (old, new) = it.head.clone().zip(snapshot.head.clone())?;
            let changes = tree.changes(&Snapshot::of_commit(old), &Snapshot::of_commit(new));
            Some(!changes.ok()?.keys().any(|path| is_code(check, tree, path)))
        };
        let mut results = self.near(check, snapshot, |it| it.is_committed || is_this_tree(it));
        let latest = results.find(|it| is_this_tree(it) || is_this_commit(it) == Some(true))?;
        latest.failure.as_ref()
    }
}
