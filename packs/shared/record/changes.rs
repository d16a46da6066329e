//! Which call changed which file.
//!
//! No event lists what a command wrote, so it is found by a *look*: a snapshot of the tree, compared
//! with the one from the look before. A look costs a `git status`, so it is only taken when a pack
//! asks, or when another session starts to write. Each file that differs is put down to one of the
//! calls since the last look, by the time at which it was written. A file that no call accounts for
//! is a person's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Action, Activity, Call, Entry, Position, Record};
use crate::shared::fs::slashed;
use crate::shared::state::Stored;
use crate::shared::worktree::{Blob, Snapshot, Tree, at_latest, last_written};

/// A call with no word of its end for this long belongs to a session that was killed.
const ABANDONED_AFTER: SignedDuration = SignedDuration::from_hours(1);
const AUTHORS_KEPT: usize = 10_000;

/// The sessions that may have written since the last look, each with how far its record was read.
/// Every call loads this, so it is kept apart from [`LastLook`].
#[derive(Default, Serialize, Deserialize)]
struct Writers(BTreeMap<String, Position>);

impl Stored for Writers {
    const NAME: &'static str = "writers";
}

#[derive(Default, Serialize, Deserialize)]
struct LastLook {
    snapshot: Option<Snapshot>,
    /// The calls that had not ended by then.
    running: Vec<Span>,
    /// For each file that a call changed, the session and the content that it left.
    authors: BTreeMap<String, (String, Option<Blob>)>,
}

impl Stored for LastLook {
    const NAME: &'static str = "last-look";
}

/// The time during which a call may have written. An end that is `None` is open.
#[derive(Clone, Serialize, Deserialize)]
struct Span {
    session: String,
    subagent: Option<String>,
    position: Position,
    call: Call,
    from: Option<Timestamp>,
    until: Option<Timestamp>,
    in_background: bool,
    last_heard_of: Timestamp,
}

impl Span {
    fn covers(&self, path: &Path, written: Option<Timestamp>) -> bool {
        let is_during = |at: Timestamp| {
            self.from
                .is_none_or(|from| at_latest(at.into()) >= from.into())
                && self.until.is_none_or(|until| at <= until)
        };
        let is_edit = matches!(self.call.action, Action::Edit(_));
        written.is_none_or(is_during) && (!is_edit || self.names(path))
    }

    fn names(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        match &self.call.action {
            Action::Command(command) => command.contains(&*name),
            Action::Edit(paths) => paths.iter().any(|named| named == path),
            Action::Tool(_) => false,
        }
    }
}

/// Brings a session's spans up to date with one more entry of its record.
fn follow(spans: &mut Vec<Span>, session: &str, entry: Entry) {
    let open = spans
        .iter_mut()
        .rev()
        .filter(|it| it.until.is_none() && it.session == session);
    let (mut began, mut from) = (None, None);
    for span in open {
        let is_own = span.subagent == entry.subagent && !span.in_background;
        let ends = match &entry.activity {
            Activity::Ended { call, .. } if is_own && call.id == span.call.id => {
                (began, from) = (Some(span.position), span.from);
                true
            }
            Activity::Stop {
                background_work: false,
            } if entry.subagent.is_none() => true,
            // A call that was refused or interrupted has no event for its end.
            Activity::Prompt | Activity::Began(_) | Activity::Stop { .. } => is_own,
            _ => false,
        };
        span.until = ends.then_some(entry.at);
    }
    spans.retain(|span| began != Some(span.position) || span.session != session);
    let (call, from, until, in_background) = match entry.activity {
        Activity::Began(call) => (call, Some(entry.at), None, false),
        Activity::Ended {
            call, unfinished, ..
        } if call.may_write => (call, from, (!unfinished).then_some(entry.at), unfinished),
        _ => return,
    };
    spans.push(Span {
        session: session.to_owned(),
        subagent: entry.subagent,
        position: entry.position,
        call,
        from,
        until,
        in_background,
        last_heard_of: entry.at,
    });
}

/// Of the calls that were running when a file was written, the last that names it, or else the first.
fn author<'a>(spans: &'a [Span], path: &Path) -> Option<&'a Span> {
    let written = path.symlink_metadata().ok();
    let written = written.and_then(|file| Timestamp::try_from(last_written(&file)).ok());
    let mut suspects = spans.iter().filter(|span| span.covers(path, written));
    let named = suspects.clone().rfind(|span| span.names(path));
    named.or_else(|| suspects.next())
}

impl Record<'_> {
    /// Says that this session is about to write. What other sessions wrote is first put down to them.
    pub(super) fn join_writers(self) -> anyhow::Result<()> {
        let folder = self.home.tree(self.root);
        let Writers(writers) = folder.load()?;
        let has_others = writers.keys().any(|session| session != self.session);
        if has_others && folder.load::<LastLook>()?.snapshot.is_some() {
            // Without a look, their files and ours are still told apart by time.
            let _ = self.look();
        } else if writers.contains_key(self.session) {
            return Ok(());
        }
        folder.update(|Writers(writers)| {
            writers.entry(self.session.to_owned()).or_insert(self.end());
        })
    }

    /// The tree as it is now. Every change since the last look goes into its author's record.
    pub(crate) fn look(self) -> anyhow::Result<Snapshot> {
        let mut seen = self
            .seen
            .lock()
            .unwrap_or_else(std::sync::PoisonError::into_inner);
        if let Some(snapshot) = &*seen {
            return Ok(snapshot.clone());
        }
        let (tree, folder) = (Tree::of(self.root, self.home), self.home.tree(self.root));
        let snapshot = folder.update(|Writers(writers)| {
            let now = tree.snapshot()?;
            folder.update(|last| self.account_for(&tree, &now, last, writers))??;
            anyhow::Ok(now)
        })??;
        Ok(seen.insert(snapshot).clone())
    }

    /// Makes the next look a new one, for a process that changes files itself.
    pub(crate) fn forget_look(self) {
        let seen = self.seen.lock();
        *seen.unwrap_or_else(std::sync::PoisonError::into_inner) = None;
    }

    fn account_for(
        self,
        tree: &Tree,
        now: &Snapshot,
        last: &mut LastLook,
        writers: &mut BTreeMap<String, Position>,
    ) -> anyhow::Result<()> {
        let mut spans = std::mem::take(&mut last.running);
        for (session, read) in &mut *writers {
            let record = Record { session, ..self };
            let start = std::mem::replace(read, record.end());
            match record.since(start) {
                Ok(entries) => entries
                    .into_iter()
                    .for_each(|entry| follow(&mut spans, session, entry)),
                // Its calls can no longer be told from a person's, so it must not end up clean.
                Err(_) if record.end() > Position(0) => record.append(None, Activity::Gap)?,
                // A record that is gone says that by itself.
                Err(_) => {}
            }
        }
        spans.sort_by_key(|span| span.until.is_none());
        let before = last
            .snapshot
            .replace(now.clone())
            .filter(|_| !spans.is_empty());
        let mut changes = BTreeMap::new();
        if let Some(before) = before {
            let found = tree.changes(&before, now);
            // The earlier commit may be gone. Any of the calls could then have changed anything.
            for span in spans.iter().filter(|_| found.is_err()) {
                let (session, by, paths) = (&*span.session, span.position, vec![tree.top.clone()]);
                Record { session, ..self }.append(None, Activity::Changed { by, paths })?;
            }
            changes.extend(found?.into_iter().map(|(name, it)| (name, it.after)));
        }
        // An edit tool also names files that git ignores.
        for span in &spans {
            if let Action::Edit(paths) = &span.call.action {
                for name in paths
                    .iter()
                    .filter_map(|path| path.strip_prefix(&tree.top).ok())
                {
                    changes
                        .entry(slashed(name))
                        .or_insert_with_key(|name| tree.content(name));
                }
            }
        }
        if last.authors.len() > AUTHORS_KEPT {
            last.authors
                .retain(|name, _| now.uncommitted.contains_key(name));
        }
        let mut by_call: BTreeMap<(&str, Position), Vec<PathBuf>> = BTreeMap::new();
        for (name, content) in changes {
            let path = tree.top.join(&name);
            if let Some(span) = author(&spans, &path) {
                by_call
                    .entry((&span.session, span.position))
                    .or_default()
                    .push(path);
                last.authors.insert(name, (span.session.clone(), content));
            }
        }
        for ((session, by), paths) in by_call {
            Record { session, ..self }.append(None, Activity::Changed { by, paths })?;
        }
        spans.retain(|span| {
            span.until.is_none()
                && Timestamp::now().duration_since(span.last_heard_of) < ABANDONED_AFTER
        });
        writers.retain(|session, _| spans.iter().any(|span| span.session == *session));
        last.running = spans;
        Ok(())
    }

    /// Who left each file as it is now.
    pub(crate) fn authors(self) -> anyhow::Result<Authors> {
        self.look()?;
        Ok(Authors {
            tree: Tree::of(self.root, self.home),
            session: self.session.to_owned(),
            known: self.home.tree(self.root).load::<LastLook>()?.authors,
        })
    }
}

pub(crate) struct Authors {
    tree: Tree,
    session: String,
    known: BTreeMap<String, (String, Option<Blob>)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Author {
    ThisSession,
    AnotherSession,
    /// A person, or a program that no hook saw.
    Nobody,
}

impl Authors {
    pub(crate) fn of(&self, path: &Path) -> Author {
        let name = slashed(path.strip_prefix(&self.tree.top).unwrap_or(path));
        match self
            .known
            .get(&name)
            .filter(|(_, left)| *left == self.tree.content(&name))
        {
            Some((session, _)) if *session == self.session => Author::ThisSession,
            Some(_) => Author::AnotherSession,
            None => Author::Nobody,
        }
    }
}
