//! A project's notes and breadcrumbs, in one file that its worktrees share.

use std::collections::HashSet;

use anyhow::ensure;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::breadcrumb::{self, Breadcrumb};
use crate::shared::fs::{fingerprint, real};
use crate::shared::git::Checkout;
use crate::shared::git::reflog::Move;
use crate::shared::pack::Context;
use crate::shared::state::{StateDir, Stored};

const MAX_NOTE: usize = 10_000;
const MAX_BREADCRUMBS: usize = 100;

/// All that a project remembers, oldest first.
#[derive(Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Memory {
    pub notes: Vec<Note>,
    pub breadcrumbs: Vec<Breadcrumb>,
    /// No id is used twice, so that a stale `forget` cannot remove something else.
    last_id: u64,
}

#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Note {
    pub id: u64,
    pub text: String,
}

impl Stored for Memory {
    const NAME: &'static str = "memory";
    const PRECIOUS: bool = true;
}

/// Where one project's [`Memory`] is kept.
pub struct Store(StateDir);

impl Store {
    pub fn of(context: &Context) -> Self {
        let checkout = context.checkout();
        let mut place = checkout.map_or_else(|| real(&context.root), Checkout::common_dir);
        // Going by the main work tree, a project keeps its notes when it gets its `git init`.
        if place.ends_with(".git") {
            place.pop();
        }
        let key = fingerprint(place.as_os_str().as_encoded_bytes());
        Self(context.home.data().child("memory").child(&key))
    }

    pub fn load(&self) -> anyhow::Result<Memory> {
        self.0.load()
    }

    /// Keeps a note, unless the same one is there, and returns its id.
    pub fn add(&self, text: &str) -> anyhow::Result<u64> {
        let text = text.trim();
        ensure!(!text.is_empty(), "the note is empty; give it some text");
        ensure!(
            text.chars().count() <= MAX_NOTE,
            "the note is over the limit of {MAX_NOTE} characters; put it in a file, and note its path"
        );
        self.0.update(|memory: &mut Memory| {
            if let Some(same) = memory.notes.iter().find(|note| note.text == text) {
                return same.id;
            }
            let (id, text) = (memory.next_id(), text.to_owned());
            memory.notes.push(Note { id, text });
            id
        })
    }

    /// Removes a note or a breadcrumb, and returns its text if there was one.
    pub fn forget(&self, id: u64) -> anyhow::Result<Option<String>> {
        self.0.update(|memory: &mut Memory| {
            let note = memory.notes.extract_if(.., |it| it.id == id).next();
            let crumb = memory.breadcrumbs.extract_if(.., |it| it.id == id).next();
            note.map(|it| it.text).or(crumb.map(|it| it.to_string()))
        })
    }

    /// Brings a session's breadcrumb up to date with what HEAD did.
    pub(super) fn record(&self, work: Work) -> anyhow::Result<()> {
        self.0.update(|memory: &mut Memory| memory.record(work))
    }
}

/// What happened in a checkout while a session was at work there.
pub(super) struct Work<'a> {
    pub session: &'a str,
    pub branch: Option<String>,
    pub moves: Vec<Move<'a>>,
    /// The session has just run a git command, so these moves are its own.
    pub witnessed: bool,
}

impl Memory {
    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    fn record(&mut self, work: Work) {
        let is_own = |crumb: &Breadcrumb| crumb.session == work.session;
        let others = self.breadcrumbs.iter().filter(|crumb| !is_own(crumb));
        let theirs = others
            .flat_map(|crumb| &crumb.commits)
            .filter(|it| it.witnessed);
        let theirs: HashSet<&str> = theirs.map(|commit| commit.id.as_str()).collect();
        let own = self.breadcrumbs.iter().position(is_own);
        let before = own.map_or(&[][..], |at| &self.breadcrumbs[at].commits);
        let mut commits = before.to_vec();
        for step in &work.moves {
            breadcrumb::follow(&mut commits, step, work.witnessed);
        }
        commits.retain(|commit| !theirs.contains(commit.id.as_str()));
        if commits == before {
            return;
        }
        let id = own.map(|at| self.breadcrumbs.remove(at).id);
        if !commits.is_empty() {
            let id = id.unwrap_or_else(|| self.next_id());
            self.breadcrumbs.push(Breadcrumb {
                id,
                session: work.session.to_owned(),
                at: Timestamp::now(),
                branch: work.branch,
                commits,
            });
        }
        let excess = self.breadcrumbs.len().saturating_sub(MAX_BREADCRUMBS);
        self.breadcrumbs.drain(..excess);
    }
}
