//! Telling the agent's commits from those that it merged, pulled or checked out, by HEAD's reflog.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::git;
use crate::verify_gate::tree::{Changes, Tree, committed_changes, git_dir};

const MAX_MOVES: usize = 100;

/// A place in HEAD's reflog, by its length in bytes. Its own times are too coarse.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Reflog(usize);

/// One move of HEAD.
pub(super) struct Move {
    pub changes: Changes,
    /// It brought in work that was done elsewhere.
    pub is_import: bool,
}

fn path(tree: &Tree) -> PathBuf {
    git_dir(&tree.top).join("logs/HEAD")
}

fn is_import(action: &str) -> bool {
    let starts = ["merge", "pull", "rebase", "checkout", "commit (merge)"];
    let reset_to = action.strip_prefix("reset: moving to ");
    starts.iter().any(|start| action.starts_with(start))
        || reset_to.is_some_and(|target| {
            target.contains('/') || target.contains("@{u") || target == "FETCH_HEAD"
        })
}

impl Reflog {
    pub fn now(tree: &Tree) -> Self {
        let length = fs::metadata(path(tree)).map_or(0, |log| log.len());
        Self(usize::try_from(length).unwrap_or(usize::MAX))
    }

    pub fn moved_since(tree: &Tree, time: SystemTime) -> bool {
        fs::metadata(path(tree))
            .and_then(|log| log.modified())
            .is_ok_and(|written| written > time)
    }

    /// The moves since this place, with a merge that is still under way.
    pub(super) fn moves(self, tree: &Tree) -> Vec<Move> {
        let log = fs::read(path(tree)).unwrap_or_default();
        let log = String::from_utf8_lossy(log.get(self.0..).unwrap_or_default());
        let between = |old: &str, new: &str, is_import| {
            let changes = committed_changes(&tree.top, Some(old), Some(new)).ok()?;
            Some(Move { changes, is_import })
        };
        let entry = |line: &str| {
            let (commits, action) = line.split_once('\t')?;
            let mut commits = commits.split(' ');
            between(commits.next()?, commits.next()?, is_import(action))
        };
        let merging = || {
            let fork = git::ask_text(&tree.top, ["merge-base", "HEAD", "MERGE_HEAD"]).ok()??;
            between(&fork, "MERGE_HEAD", true)
        };
        log.lines()
            .take(MAX_MOVES)
            .filter_map(entry)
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
