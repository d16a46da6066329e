//! Which files are watched: all in the project that is not simply as committed, less build output.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::calls::{Kind, Running};
use crate::shared::agent::Agent;
use crate::shared::fs::{read_hint, real};
use crate::shared::git::{Blob, BlobKind, Checkout, Hung, Status};
use crate::shared::history::{History, Inventory, is_within};
use crate::shared::pack::{Context, List};
use crate::shared::worktree::{
    self, Listings, MAX_FILES_OUTSIDE_GIT, is_generated, is_generated_name,
};

/// An ignored folder with more files is a download or a data set, and too slow to go through at every call.
pub(super) const MAX_FILES_IN_FOLDER: usize = 10_000;

#[derive(Default)]
pub(super) struct Watched {
    /// The commit of each checkout, by the name of its folder.
    pub heads: BTreeMap<String, String>,
    /// For each changed checkout inside another, the commit that the outer one has for it.
    pub pinned: BTreeMap<String, String>,
    pub files: BTreeMap<String, Listed>,
    pub too_full: BTreeSet<String>,
    pub unreadable: Vec<String>,
}

pub(super) struct Listed {
    pub in_head: Option<Blob>,
    pub why: Why,
}

/// Why a file is watched. Where time or room is short, the earlier kinds are copied first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Why {
    Named,
    Uncommitted,
    Ignored,
    /// Only to know whether it is still a session's own. No call names it, so a change to it is no step.
    Owned,
}

pub(super) struct Lister<'a> {
    history: &'a History,
    last: &'a Inventory,
    /// Whether to go through what is otherwise taken to be as it was: clean submodules and full folders.
    is_thorough: bool,
    own_folder: PathBuf,
    disposable: List,
    listings: Listings,
    /// Build output.
    skipped: Vec<String>,
    found: Watched,
}

/// Whether the project is the home folder or holds it, so that only named files are watched.
pub(super) fn is_too_wide(history: &History) -> bool {
    history.user_dir.starts_with(&history.root)
}

impl<'a> Lister<'a> {
    pub fn new(
        context: &Context,
        history: &'a History,
        last: &'a Inventory,
        is_thorough: bool,
    ) -> Self {
        Self {
            history,
            last,
            is_thorough,
            own_folder: real(context.home.data().path()),
            disposable: List::of_guard("disposable"),
            listings: Listings::default(),
            skipped: Vec::new(),
            found: Watched::default(),
        }
    }

    /// `listings` is what git said for the shared snapshot, with the project's own checkout first.
    pub fn list(mut self, listings: &Listings, running: &[Running]) -> anyhow::Result<Watched> {
        let root = &self.history.root;
        self.listings = listings.clone();
        match listings.first() {
            _ if is_too_wide(self.history) => self.skipped.push(String::new()),
            Some((top, status)) => self.checkout(&real(top), status)?,
            None => self.folder(root, Why::Uncommitted)?,
        }
        let top = listings.first().map_or(root.clone(), |(top, _)| real(top));
        // A session's own files outside the project stay watched, so that they stay its own.
        let owned = self
            .last
            .files
            .iter()
            .filter(|(_, seen)| seen.owner.is_some() && seen.version.is_some());
        let owned = owned.map(|(name, _)| (name, true, Why::Owned));
        let named = running.iter().flat_map(|call| {
            call.named
                .iter()
                .map(|name| (name, call.kind != Kind::Program, Why::Named))
        });
        for (name, is_written, why) in named.chain(owned) {
            let path = self.history.path(name);
            let is_in = |folder: &String| is_within(name, folder);
            let is_unwatched = !path.starts_with(&top)
                || is_too_wide(self.history)
                || self.found.too_full.iter().any(is_in)
                || (is_written && self.skipped.iter().any(is_in));
            if is_unwatched && !self.is_off_limits(&path) {
                let in_head = None;
                self.found
                    .files
                    .entry(name.clone())
                    .or_insert(Listed { in_head, why });
            }
        }
        Ok(self.found)
    }

    fn is_off_limits(&self, path: &Path) -> bool {
        path.starts_with(&self.own_folder)
            || ["/dev/fd", "/proc", "/sys"]
                .iter()
                .any(|it| path.starts_with(it))
            || path.iter().any(|part| part == ".git")
    }

    fn checkout(&mut self, top: &Path, status: &Status) -> anyhow::Result<()> {
        let top_name = self.history.name(top);
        let has_moved = self.last.heads.get(&top_name) != status.head.as_ref();
        self.found
            .heads
            .extend(status.head.clone().map(|head| (top_name, head)));
        let mut unlisted = submodules(top);
        for file in &status.files {
            // This drops a folder's final slash.
            let path: PathBuf = top.join(&file.path).components().collect();
            let name = self.history.name(&path);
            if Agent::keeps_worktrees_at(&name) || path.starts_with(&self.own_folder) {
                continue;
            }
            let (mut in_head, is_ignored) = (file.in_head.clone(), file.marks == *b"!!");
            let is_output = match &file.marks {
                b"!!" => self.disposable.covers(&file.path.to_string_lossy()),
                b"??" => file.path.iter().any(is_generated_name),
                _ => false,
            };
            let why = if is_ignored {
                Why::Ignored
            } else {
                Why::Uncommitted
            };
            let pinned = in_head.take_if(|blob| blob.kind == BlobKind::Checkout);
            let is_folder = file.path.as_os_str().as_encoded_bytes().ends_with(b"/");
            if is_output {
                self.skipped.push(name);
            } else if is_folder
                || pinned.is_some()
                || Checkout::at(&path).is_some() && !path.is_symlink()
            {
                self.found
                    .pinned
                    .extend(pinned.map(|commit| (name, commit.id)));
                unlisted.remove(&path);
                self.folder(&path, why)?;
            } else {
                // A file taken out of the index is listed twice: as deleted, and then as untracked.
                self.found
                    .files
                    .entry(name)
                    .or_insert(Listed { in_head, why });
            }
        }
        for path in unlisted {
            let name = self.history.name(&path);
            let is_inside = |other: &String| is_within(other, &name);
            let mut files = self.last.files.range(name.clone() + "/"..);
            let had_files = files.next().is_some_and(|(other, _)| is_inside(other));
            if self.is_thorough || has_moved || had_files || !self.last.heads.contains_key(&name) {
                self.folder(&path, Why::Uncommitted)?;
            } else {
                let heads = self.last.heads.iter().filter(|(other, _)| is_inside(other));
                self.found
                    .heads
                    .extend(heads.map(|(name, head)| (name.clone(), head.clone())));
            }
        }
        Ok(())
    }

    /// Every file beneath a folder that no checkout above it lists.
    fn folder(&mut self, folder: &Path, why: Why) -> anyhow::Result<()> {
        let name = self.history.name(folder);
        if self.last.too_full.contains(&name) && !self.is_thorough {
            self.found.too_full.insert(name);
            return Ok(());
        }
        let limit = if why == Why::Ignored {
            MAX_FILES_IN_FOLDER
        } else {
            MAX_FILES_OUTSIDE_GIT
        };
        let mut files = Vec::new();
        let mut walk = WalkDir::new(folder).follow_root_links(false).into_iter();
        while let Some(entry) = walk.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    // What went during the walk needs no copy.
                    let path = error.path().filter(|path| path.exists());
                    self.found
                        .unreadable
                        .extend(path.map(|it| self.history.name(it)));
                    continue;
                }
            };
            let (path, inner) = (entry.path(), self.history.name(entry.path()));
            let is_off_limits = entry.file_name() == ".git"
                || path == self.own_folder
                || Agent::keeps_worktrees_at(&inner);
            if !entry.file_type().is_dir() {
                files.extend((!is_off_limits).then_some(inner));
            } else if is_off_limits || (path != self.history.root && is_generated(path)) {
                self.skipped.push(inner);
                walk.skip_current_dir();
            } else if self.enter_checkout(path)? {
                walk.skip_current_dir();
            }
            if files.len() > limit {
                self.found.too_full.insert(name);
                return Ok(());
            }
        }
        for name in files {
            self.found
                .files
                .entry(name)
                .or_insert(Listed { in_head: None, why });
        }
        Ok(())
    }

    /// Lists a folder through git if it is a checkout that git can read.
    fn enter_checkout(&mut self, top: &Path) -> anyhow::Result<bool> {
        // Git would take a broken checkout for a plain folder of the one above it.
        if !Checkout::at(top).is_some_and(|it| {
            it.git_dir().join("HEAD").exists() && it.common_dir().join("objects").exists()
        }) {
            return Ok(false);
        }
        // A linked worktree is a project of its own, with its own history.
        if (Checkout { top }).is_linked_worktree() && top != self.history.root {
            return Ok(true);
        }
        let listings = self.listings.clone();
        match listings.iter().find(|(listed, _)| listed == top) {
            Some((_, status)) => self.checkout(top, status)?,
            None => match worktree::status(top) {
                Ok(Some(status)) => self.checkout(top, &status)?,
                Err(error) if error.is::<Hung>() => return Err(error),
                _ => return Ok(false),
            },
        }
        Ok(true)
    }
}

/// The submodules that are checked out. Git says nothing of a clean one, or of what it ignores.
fn submodules(top: &Path) -> BTreeSet<PathBuf> {
    let text = read_hint(&top.join(".gitmodules"));
    let settings = text.lines().filter_map(|line| line.split_once('='));
    let paths = settings.filter(|(key, _)| key.trim() == "path");
    let paths = paths.map(|(_, path)| real(&top.join(path.trim().trim_matches('"'))));
    let is_inside = |path: &PathBuf| path.starts_with(top) && path != top;
    paths
        .filter(|path| is_inside(path) && Checkout::at(path).is_some())
        .collect()
}
