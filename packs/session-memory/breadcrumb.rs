//! One line about what a session shipped.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::shared::git::reflog::{Move, MoveKind};
use crate::shared::text::{clip, count, printable};

const MAX_SUBJECT: usize = 100;
/// The line names the latest commits, and counts them all.
const MAX_NAMED: usize = 4;

/// What one session committed. It displays as one line.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Breadcrumb {
    pub id: u64,
    pub(super) session: String,
    pub(super) at: Timestamp,
    pub(super) branch: Option<String>,
    /// Oldest first.
    pub(super) commits: Vec<Commit>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Commit {
    pub id: String,
    parent: String,
    subject: String,
    /// It appeared during a git command of the session's, and so is no other session's.
    pub witnessed: bool,
}

/// Brings a session's commits up to date with one move of HEAD.
pub(super) fn follow(commits: &mut Vec<Commit>, step: &Move, witnessed: bool) {
    let commit = Commit {
        id: step.new.to_owned(),
        parent: step.old.to_owned(),
        subject: clip(step.subject, MAX_SUBJECT),
        witnessed,
    };
    let left = commits.iter().position(|it| it.id == step.old);
    match (step.kind, left) {
        (MoveKind::Amended, Some(at)) => {
            let parent = std::mem::take(&mut commits[at].parent);
            commits[at] = Commit { parent, ..commit };
        }
        (MoveKind::Committed | MoveKind::Amended, _) => {
            if !commits.iter().any(|it| it.id == commit.id) {
                commits.push(commit);
            }
        }
        (MoveKind::Rebased, _) => {
            if let Some(same) = commits.iter_mut().rfind(|it| it.subject == commit.subject) {
                (same.id, same.parent) = (commit.id, commit.parent);
            }
        }
        (MoveKind::Reset, Some(last)) => {
            let first = commits[..=last]
                .iter()
                .rposition(|it| it.parent == step.new);
            commits.drain(first.unwrap_or(last + 1)..=last);
        }
        (MoveKind::Reset | MoveKind::Other, _) => {}
    }
}

impl fmt::Display for Breadcrumb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (earlier, named) = self
            .commits
            .split_at(self.commits.len().saturating_sub(MAX_NAMED));
        let subjects = named.iter().map(|commit| commit.subject.as_str());
        let subjects: Vec<&str> = earlier
            .first()
            .map(|_| "…")
            .into_iter()
            .chain(subjects)
            .collect();
        let latest = named.last().and_then(|commit| commit.id.get(..7));
        f.write_str(&printable(&format!(
            "{}, {} on {} up to {}: {}",
            self.at.strftime("%F"),
            count(self.commits.len(), "commit"),
            self.branch.as_deref().unwrap_or("a detached HEAD"),
            latest.unwrap_or_default(),
            subjects.join("; ")
        )))
    }
}
