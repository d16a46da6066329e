//! Finding what changed between the last inventory and the disk.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::Metadata;
use std::time::{Instant, SystemTime};

use super::Config;
use super::checked_out::CheckedOut;
use super::disk::Disk;
use super::watched::{Watched, Why};
use crate::shared::agent::Agent;
use crate::shared::git::{BlobKind, Hung};
use crate::shared::history::{FileChange, Held, Inventory, Seen, Version, stamp};
use crate::shared::worktree::{Change, Changes, at_latest, is_settled, last_written};

pub(super) struct Comparison<'a, 'b> {
    pub disk: &'b mut Disk<'a>,
    pub config: Config,
    pub last: &'b Inventory,
    /// When the last look began.
    pub looked: Option<SystemTime>,
    /// After this, no more is copied. A later look catches up.
    pub deadline: Instant,
    /// Loaded when it is first needed, since it can list every file.
    pub checked_out: Option<CheckedOut>,
}

#[derive(Default)]
pub(super) struct Found {
    pub inventory: Inventory,
    pub changes: Vec<FileChange>,
    /// The files that have no copy and will get none, because of a limit.
    pub too_large: Vec<String>,
    pub no_room: Vec<String>,
    /// The files and folders that have none because they cannot be read.
    pub unreadable: Vec<String>,
}

/// A file that may have changed.
struct Candidate<'a> {
    name: &'a String,
    was: Option<&'a Seen>,
    why: Option<Why>,
    committed_then: Option<Version>,
    committed: Option<Version>,
    file: Option<Metadata>,
}

impl Comparison<'_, '_> {
    pub fn run(&mut self, watched: Watched) -> anyhow::Result<Found> {
        let moved = match self.looked {
            Some(_) => committed_changes(self.disk, self.last, &watched)?,
            None => Changes::new(),
        };
        let mut found = Found::default();
        let names: BTreeSet<&String> = (self.last.files.keys())
            .chain(watched.files.keys())
            .chain(moved.keys())
            .collect();
        let mut candidates = Vec::new();
        for name in names {
            let (was, listed) = (self.last.files.get(name), watched.files.get(name));
            let Ok(file) = self.disk.find(&self.disk.history.path(name)) else {
                found.unreadable.push(name.clone());
                found
                    .inventory
                    .files
                    .extend(was.map(|it| (name.clone(), it.clone())));
                continue;
            };
            let plain = |blob: &Option<_>| self.disk.plain(blob.as_ref()?);
            let committed = match (listed, moved.get(name)) {
                (Some(listed), _) => plain(&listed.in_head),
                (None, Some(moved)) => plain(&moved.after),
                (None, None) => was.and_then(|was| was.committed.clone()),
            };
            candidates.push(Candidate {
                committed_then: moved
                    .get(name)
                    .map_or(committed.clone(), |it| plain(&it.before)),
                why: listed.map(|listed| listed.why),
                name,
                was,
                committed,
                file,
            });
        }
        candidates.sort_by_key(|it| (it.why, it.file.as_ref().map(Metadata::len)));
        // Half, so that the newest step always fits with both its sides.
        let mut room = self.config.max_store() / 2;
        let mut old_arrivals = HashSet::new();
        for candidate in candidates {
            self.examine(candidate, &mut room, &mut found, &mut old_arrivals);
        }
        // An old file that turns up was moved with its folder, or else has only now come into view.
        let gone = found.changes.iter().filter_map(|it| it.before.as_ref());
        let gone: HashSet<String> = gone.map(|version| version.id.clone()).collect();
        found.changes.retain(|change| {
            !old_arrivals.contains(&change.path)
                || change.versions().any(|it| gone.contains(&it.id))
        });
        found.changes.sort_by(|a, b| a.path.cmp(&b.path));
        let usual = self.disk.usual_program_mode();
        let folders = self.disk.folders.iter().filter_map(|(path, mode)| {
            Some((
                self.disk.history.name(path),
                mode.filter(|it| *it != usual)?,
            ))
        });
        found.unreadable.extend(watched.unreadable);
        found.unreadable.append(&mut self.disk.unreadable);
        found.inventory.is_taken = true;
        found.inventory.folders = folders.collect();
        (found.inventory.heads, found.inventory.too_full) = (watched.heads, watched.too_full);
        Ok(found)
    }

    fn examine(
        &mut self,
        it: Candidate,
        room: &mut u64,
        found: &mut Found,
        old_arrivals: &mut HashSet<String>,
    ) {
        let name = it.name;
        let stamp = it.file.as_ref().map(stamp).unwrap_or_default();
        let before = match it.was {
            Some(was) => was.version.clone(),
            None => (it.committed_then.clone()).map(|then| self.checked_out().on_disk(name, then)),
        };
        let is_old = it.file.as_ref().zip(self.looked);
        // A second tick's margin, since taking a new file for an old one would lose its step.
        let is_old =
            is_old.is_some_and(|(file, looked)| at_latest(at_latest(last_written(file))) < looked);
        let same = it.was.filter(|was| was.stamp == stamp);
        let after = it.file.as_ref().map(|file| {
            let size = file.len();
            let has_room = size <= *room || it.why.is_none();
            let known = same.and_then(|was| was.version.as_ref());
            let copied = known.filter(|known| known.held != Held::Nowhere);
            let is_late = Instant::now() > self.deadline;
            let version = match copied {
                Some(known) if has_room && (is_late || same.is_some_and(|was| !was.is_fresh)) => {
                    known.clone()
                }
                _ if size <= self.config.max_file() && has_room && !is_late => {
                    self.disk
                        .read(&self.disk.history.path(name), file, it.committed.as_ref())
                }
                _ if let (None, Some(committed)) = (it.why, &it.committed) => committed.clone(),
                _ => Version::unread(file),
            };
            match version.held {
                Held::Copy if it.why.is_some() => *room -= size,
                Held::Nowhere if size > self.config.max_file() => {
                    found.too_large.push(name.clone());
                }
                Held::Nowhere if !has_room => found.no_room.push(name.clone()),
                _ => {}
            }
            version
        });
        // With no content on one side, only the stamp can tell.
        let is_unread = before
            .iter()
            .chain(&after)
            .any(|it| it.held == Held::Nowhere);
        let is_untouched = same.is_some_and(|was| !was.is_fresh || is_unread)
            || (is_unread && is_old && it.was.is_none() && before.is_some());
        let is_first_sight =
            self.looked.is_none() || (it.was.is_none() && it.why == Some(Why::Named));
        let has_changed = before != after && !is_untouched && !is_first_sight;
        match (it.why, &it.committed, &after) {
            (Some(why), ..) => {
                let seen = Seen {
                    version: after.clone(),
                    stamp,
                    is_fresh: it.file.is_some_and(|file| !is_settled(&file)),
                    is_ignored: why == Why::Ignored,
                    committed: it.committed,
                    owner: it
                        .was
                        .and_then(|was| was.owner.clone())
                        .filter(|_| !has_changed),
                };
                found.inventory.files.insert(name.clone(), seen);
            }
            (None, Some(committed), Some(after)) => self.checked_out().note(name, committed, after),
            _ => {}
        }
        // An agent saves the permission that the user gives for a call while that call is open.
        let is_routine = Agent::writes_by_itself(name) && before.is_some() && after.is_some();
        if has_changed && !is_routine && it.why != Some(Why::Owned) {
            old_arrivals
                .extend((is_old && before.is_none() && it.was.is_none()).then(|| name.clone()));
            let path = name.clone();
            found.changes.push(FileChange {
                path,
                before,
                after,
            });
        }
    }

    pub fn checked_out(&mut self) -> &mut CheckedOut {
        let load = || self.disk.history.folder.load().unwrap_or_default();
        self.checked_out.get_or_insert_with(load)
    }
}

/// What differs between the commits of then and of now, over all the checkouts.
fn committed_changes(disk: &mut Disk, last: &Inventory, now: &Watched) -> anyhow::Result<Changes> {
    let history = disk.history;
    let mut all = Changes::new();
    let mut pinned: BTreeMap<String, String> = now.pinned.clone();
    let folders: BTreeSet<_> = last.heads.keys().chain(now.heads.keys()).collect();
    for folder in folders {
        let (old, new) = (
            last.heads.get(folder).or(pinned.get(folder)),
            now.heads.get(folder),
        );
        let changes = match history
            .commits()
            .changes(old.map(String::as_str), new.map(String::as_str))
        {
            Err(error) if error.is::<Hung>() => return Err(error),
            // Without links, a commit goes with its repository.
            Err(error) => {
                disk.fault = Some(error);
                continue;
            }
            Ok(changes) => changes,
        };
        for (path, change) in changes {
            let name = history.name(&history.path(folder).join(path));
            if let Some(commit) = change
                .before
                .as_ref()
                .filter(|it| it.kind == BlobKind::Checkout)
            {
                pinned.insert(name.clone(), commit.id.clone());
            }
            let (before, after) = (None, None);
            let known = all.entry(name).or_insert(Change { before, after });
            known.before = known.before.take().or(change.before);
            known.after = known.after.take().or(change.after);
        }
    }
    Ok(all)
}
