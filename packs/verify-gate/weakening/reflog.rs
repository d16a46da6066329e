//! Telling the agent's commits from those that it merged, pulled or checked out, by HEAD's reflog.

use serde::{Deserialize, Serialize};

use crate::shared::git::{self, reflog};
use crate::shared::worktree::{Changes, Tree, committed_changes};

const MAX_MOVES: usize = 100;

/// A place in HEAD's reflog, by its length in bytes. Its own times are too coarse.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Reflog(u64);

/// One move of HEAD.
pub(super) struct Move {
    pub changes: Changes,
    /// It brought in work that was done elsewhere.
    pub is_import: bool,
}

fn is_import(step: &reflog::Move) -> bool {
    let starts = ["merge", "pull", "rebase", "checkout", "commit (merge)"];
    let names_remote = ["/", "@{u", "FETCH_HEAD"]
        .iter()
        .any(|sign| step.subject.contains(sign));
    starts.iter().any(|start| step.action.starts_with(start))
        || (step.action == "reset" && names_remote)
}

impl Reflog {
    pub fn now(tree: &Tree) -> Self {
        Self(reflog::length(&tree.top))
    }

    /// The moves since this place, with a merge that is still under way.
    pub(super) fn moves(self, tree: &Tree) -> Vec<Move> {
        let log = reflog::read(&tree.top, |_| self.0).unwrap_or_default();
        let between = |old: &str, new: &str, is_import| {
            let changes = committed_changes(&tree.top, Some(old), Some(new)).ok()?;
            Some(Move { changes, is_import })
        };
        let merging = || {
            let fork = git::text(&tree.top, ["merge-base", "HEAD", "MERGE_HEAD"]).ok()??;
            between(&fork, "MERGE_HEAD", true)
        };
        log.lines()
            .filter_map(reflog::Move::parse)
            .take(MAX_MOVES)
            .filter_map(|step| between(step.old, step.new, is_import(&step)))
            .chain(merging())
            .collect()
    }

    /// Whether this file, named from the project's root, is on disk as an import left it.
    pub fn brought(self, tree: &Tree, file: &str) -> bool {
        let touching = |step: Move| {
            let (path, change) = step
                .changes
                .into_iter()
                .find(|(path, _)| tree.local(path) == file)?;
            Some((step.is_import, path, change))
        };
        let moves: Vec<_> = self.moves(tree).into_iter().filter_map(touching).collect();
        let as_left = |(_, path, change): &(bool, String, _)| tree.is_as_left_by(path, change);
        moves.iter().all(|(is_import, ..)| *is_import) && moves.last().is_some_and(as_left)
    }
}
