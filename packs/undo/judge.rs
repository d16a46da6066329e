//! What a step means: which work it destroyed, and which files are now its session's own.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::calls::{Kind, Running};
use super::likeness::{destroys, lines};
use crate::shared::git;
use crate::shared::history::{
    FileChange, Held, History, Inventory, Loss, Made, Owner, Seen, Step, Version, is_within,
};
use crate::shared::pack::{Context, List};
use crate::shared::worktree::bytes_id;

const MAX_COMPARED_BYTES: u64 = 1 << 20;
/// Of one step, only so many files are searched for text that moved between them.
const MAX_COMPARED_FILES: usize = 64;

/// Files that have left the tree, as into a stash, each with its content's id and its owner at the time.
pub(super) type Departed = BTreeMap<String, (String, Option<Owner>)>;

pub(super) struct Judge<'a> {
    pub context: &'a Context,
    pub history: &'a History,
    pub last: &'a Inventory,
    pub departed: &'a Departed,
    pub call: &'a Running,
    pub session: &'a str,
    pub step: &'a Step,
}

fn content(history: &History, version: Option<&Version>) -> Option<Vec<u8>> {
    match version {
        Some(version) => history.contents(&[version], MAX_COMPARED_BYTES).pop()?,
        None => Some(Vec::new()),
    }
}

/// Whether a file that was `before` has lost its uncommitted work by being `after`.
pub(super) fn is_destroyed(
    history: &History,
    committed: Option<&Version>,
    before: &Version,
    after: Option<&Version>,
) -> bool {
    let Some(after) = after.filter(|after| !after.is_empty()) else {
        return true;
    };
    if after.id == before.id {
        return false;
    }
    match [Some(before), Some(after)].map(|it| content(history, it)) {
        [Some(before), Some(after)] => destroys(
            &content(history, committed).unwrap_or_default(),
            &before,
            &after,
        ),
        // Too large to compare, so it goes by whether it is as committed, or has shrunk.
        [before, text] => {
            committed.is_some_and(|it| it.id == after.id)
                || (before.is_none()
                    && text.is_some_and(|it| it.len() as u64 * 2 < MAX_COMPARED_BYTES))
        }
    }
}

impl Judge<'_> {
    /// What a file held that was not committed.
    fn work_in(&self, name: &str) -> Option<(&Seen, &Version)> {
        let seen = self.last.files.get(name)?;
        let is_work = |it: &&Version| {
            !it.is_empty()
                && seen
                    .committed
                    .as_ref()
                    .is_none_or(|committed| committed.id != it.id)
        };
        Some((seen, seen.version.as_ref().filter(is_work)?))
    }

    pub fn losses(&self, now: &Inventory) -> anyhow::Result<Vec<Loss>> {
        let mut suspects = Vec::new();
        for change in &self.step.changes {
            if let Some((seen, lost)) = self.work_in(&change.path)
                && !lost.is_link()
                && !(self.call.is_allowed && self.call.names(&change.path))
                && !seen
                    .made_by(self.session)
                    .is_some_and(|it| it.may_go(self.call.names(&change.path)))
                && (self.call.kind != Kind::Edit || change.after.is_none())
                && !self.is_disposable(&change.path, seen, lost)?
                && is_destroyed(
                    self.history,
                    seen.committed.as_ref(),
                    lost,
                    change.after.as_ref(),
                )
            {
                suspects.push((&change.path, seen, lost));
            }
        }
        if suspects.is_empty() {
            return Ok(Vec::new());
        }
        let present = now.files.values().flat_map(|it| &it.version);
        let present = present.chain(self.step.changes.iter().flat_map(|it| &it.after));
        let present: HashSet<&str> = present.map(|it| it.id.as_str()).collect();
        suspects.retain(|(_, _, lost)| !present.contains(lost.id.as_str()));
        let holds_one = |folder: &&String| {
            suspects.iter().any(|(name, ..)| {
                self.history
                    .path(name)
                    .starts_with(self.history.path(folder))
            })
        };
        let in_git: HashSet<_> = now
            .heads
            .keys()
            .filter(holds_one)
            .flat_map(|it| self.new_in_git(it))
            .collect();
        let arrived = self.arrived_texts();
        let arrived: HashSet<_> = arrived.iter().flat_map(|text| lines(text)).collect();
        let mut searches = 0..MAX_COMPARED_FILES;
        let mut is_elsewhere = |seen: &Seen, lost: &Version| {
            // Git may have changed its line ends, and the call may have moved it and edited it.
            let by_text = |text: Vec<u8>| {
                let with_plain_ends = String::from_utf8_lossy(&text).replace("\r\n", "\n");
                in_git.contains(&bytes_id(with_plain_ends.as_bytes()))
                    || self.is_among(seen, &text, &arrived)
            };
            in_git.contains(&lost.id)
                || searches
                    .next()
                    .and_then(|_| content(self.history, Some(lost)))
                    .is_some_and(by_text)
        };
        suspects.retain(|(_, seen, lost)| !is_elsewhere(seen, lost));
        let loss = |(name, seen, lost): (&String, &Seen, &Version)| Loss {
            session: self.session.to_owned(),
            step: self.step.id.clone(),
            path: name.clone(),
            lost: lost.clone(),
            committed: seen.committed.clone(),
            stands: true,
            is_told: false,
        };
        Ok(suspects.into_iter().map(loss).collect())
    }

    fn is_disposable(&self, name: &str, seen: &Seen, lost: &Version) -> anyhow::Result<bool> {
        let listed = self.history.as_listed(name);
        let is_outside = Path::new(name).is_absolute();
        let is_program = || {
            lost.mode & 0o100 != 0
                && !content(self.history, Some(lost)).is_some_and(|it| it.starts_with(b"#!"))
        };
        let agents_own = self.history.name_of(self.context.home.client_dir());
        Ok(
            (seen.committed.is_none() && List::of_guard("disposable").covers(&listed))
                || List::of_guard("disposable").names(&listed)
                || (is_outside && is_within(name, &agents_own))
                || (seen.is_ignored
                    && (List::load(self.context, "built")?.covers(&listed) || is_program())),
        )
    }

    /// The ids of what a checkout holds beyond its last commit: in newer commits, stashes and the index.
    fn new_in_git(&self, folder: &str) -> Vec<String> {
        let list = "rev-list --objects --max-count=100 --all --reflog --indexed-objects --ignore-missing --not";
        let args = list
            .split(' ')
            .chain(self.last.heads.get(folder).map(String::as_str));
        let listing = git::text(&self.history.path(folder), args).ok().flatten();
        let ids = listing.iter().flat_map(|it| it.lines());
        ids.filter_map(|line| line.split(' ').next().map(String::from))
            .collect()
    }

    /// The lines that the step put into each file.
    fn arrived_texts(&self) -> Vec<Vec<u8>> {
        let changes = self.step.changes.iter().filter(|it| it.after.is_some());
        changes
            .take(MAX_COMPARED_FILES)
            .filter_map(|it| self.arrived_in(it))
            .collect()
    }

    fn arrived_in(&self, change: &FileChange) -> Option<Vec<u8>> {
        let after = content(
            self.history,
            change.after.as_ref().filter(|it| it.held == Held::Copy),
        )?;
        let before = content(
            self.history,
            change.before.as_ref().filter(|it| it.held == Held::Copy),
        )
        .unwrap_or_default();
        Some(Vec::from_iter(&lines(&after) - &lines(&before)).join(&b'\n'))
    }

    /// Whether at least half of a file's uncommitted lines are among these.
    fn is_among(&self, seen: &Seen, text: &[u8], others: &HashSet<&[u8]>) -> bool {
        if others.is_empty() {
            return false;
        }
        let committed = content(self.history, seen.committed.as_ref()).unwrap_or_default();
        let work = &lines(text) - &lines(&committed);
        !work.is_empty() && work.intersection(others).count() * 2 >= work.len()
    }

    /// Marks the files whose uncommitted state is now wholly the session's.
    pub fn mark_own(&self, now: &mut Inventory) {
        let new = |made| Owner {
            session: self.session.to_owned(),
            made,
        };
        let mut holders: BTreeMap<&str, Option<&Owner>> = BTreeMap::new();
        for (seen, version) in self.last.files.keys().filter_map(|name| self.work_in(name)) {
            let holder = holders.entry(&version.id).or_insert(seen.owner.as_ref());
            *holder = holder.and(seen.owner.as_ref());
        }
        // Other people's uncommitted text that the call could have taken from.
        let changed = self.step.changes.iter().map(|change| &change.path);
        let sources = changed
            .chain(&self.call.named)
            .filter_map(|name| Some((name, self.work_in(name)?)));
        let sources: BTreeMap<_, _> = sources
            .filter(|(_, (seen, _))| seen.made_by(self.session).is_none())
            .collect();
        let is_untraceable = sources.len() > MAX_COMPARED_FILES
            || ["stash", "reset"]
                .iter()
                .any(|verb| self.call.text.split_whitespace().any(|it| it == *verb));
        let texts =
            LazyCell::new(|| {
                let texts = sources.iter().take(MAX_COMPARED_FILES).filter_map(
                    |(name, (seen, version))| {
                        let text = content(self.history, Some(version))?;
                        let committed =
                            content(self.history, seen.committed.as_ref()).unwrap_or_default();
                        Some((
                            *name,
                            Vec::from_iter(&lines(&text) - &lines(&committed)).join(&b'\n'),
                        ))
                    },
                );
                texts.collect::<Vec<_>>()
            });
        let is_borrowed = |change: &FileChange| {
            let mut others = texts
                .iter()
                .filter(|(name, _)| **name != change.path)
                .peekable();
            others.peek().is_some()
                && self.arrived_in(change).is_none_or(|arrived| {
                    let arrived = lines(&arrived);
                    others.any(|(_, text)| {
                        let theirs = lines(text);
                        let shared = theirs.intersection(&arrived).count();
                        shared > 0 && shared * 2 >= theirs.len().min(arrived.len())
                    })
                })
        };
        for change in &self.step.changes {
            let Some(seen) = now.files.get_mut(&change.path) else {
                continue;
            };
            let was = self
                .last
                .files
                .get(&change.path)
                .filter(|was| was.version != was.committed);
            let made = was.map_or(Some(Made::InThisTurn), |was| was.made_by(self.session));
            let holder =
                change
                    .after
                    .as_ref()
                    .and_then(|after| match self.departed.get(&change.path) {
                        Some((id, owner)) if *id == after.id => Some(owner.as_ref()),
                        _ => holders.get(after.id.as_str()).copied(),
                    });
            seen.owner = match holder {
                Some(holder) => made
                    .and(holder)
                    .filter(|it| it.session == self.session)
                    .map(|it| new(made.filter(|it| *it == Made::Earlier).unwrap_or(it.made))),
                None => made
                    .filter(|_| !is_untraceable && !is_borrowed(change))
                    .map(new),
            };
        }
    }
}
