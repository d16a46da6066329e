//! Telling the agent's commits from those that it merged, pulled or checked out, by HEAD's reflog.

use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use crate::shared::git::{self, reflog};
use crate::shared::worktree::{Changes, Tree, committed_changes};

const MAX_MOVES: usize = 100;

/// How much of the reflog's end is sure to hold its last line, in bytes.
const TAIL: u64 = 16 << 10;

/// A place in HEAD's reflog: after the move from `old` to `new` at a time. A time alone is too
/// coarse, and `git gc` shifts every offset.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Reflog(Option<(String, String, i64)>);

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
        let tail = reflog::read(&tree.top, |length| length.saturating_sub(TAIL));
        let last = |tail: String| {
            let step = tail.lines().rev().find_map(reflog::Move::parse)?;
            Some((step.old.to_owned(), step.new.to_owned(), step.at))
        };
        // Without a place, every move that was ever made would count as this turn's.
        let by_time = |_| {
            let now = UNIX_EPOCH
                .elapsed()
                .map_or(i64::MAX, |it| it.as_secs().cast_signed());
            Some((String::new(), String::new(), now))
        };
        Self(tail.map_or_else(by_time, last))
    }

    /// The commit that a new worktree was made from.
    pub fn first_commit(tree: &Tree) -> anyhow::Result<Option<String>> {
        let log = reflog::read(&tree.top, |_| 0)?;
        Ok(log.split(' ').nth(1).map(String::from))
    }

    /// The moves since this place, with a merge that is still under way. An import that cannot be
    /// read excuses nothing. If one of the agent's own cannot, no import does: it may be that work.
    pub(super) fn moves(&self, tree: &Tree) -> Vec<Move> {
        let log = reflog::read(&tree.top, |_| 0).unwrap_or_default();
        let mut steps: Vec<_> = log.lines().filter_map(reflog::Move::parse).collect();
        if let Some((old, new, at)) = &self.0 {
            let is_it = |it: &reflog::Move| (it.old, it.new, it.at) == (old, new, *at);
            match steps.iter().position(is_it) {
                Some(place) => drop(steps.drain(..=place)),
                // It has expired.
                None => steps.retain(|step| step.at > *at),
            }
        }
        let between = |old: &str, new: &str, is_import| {
            let changes = committed_changes(&tree.top, Some(old), Some(new)).ok()?;
            Some(Move { changes, is_import })
        };
        let merging = || {
            let fork = git::text(&tree.top, ["merge-base", "HEAD", "MERGE_HEAD"]).ok()??;
            between(&fork, "MERGE_HEAD", true)
        };
        let mut moves = Vec::new();
        // A first commit takes nothing away.
        steps.retain(|step| step.old.contains(|digit| digit != '0'));
        for step in steps.iter().take(MAX_MOVES) {
            match between(step.old, step.new, is_import(step)) {
                None if !is_import(step) => return Vec::new(),
                read => moves.extend(read),
            }
        }
        moves.extend(merging());
        moves
    }

    /// Whether this file, named from the project's root, is on disk as an import left it.
    pub fn brought(&self, tree: &Tree, file: &str) -> bool {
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
