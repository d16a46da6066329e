//! What is at a path that no rebuild, checkout or remote would bring back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{env, fmt};

use walkdir::WalkDir;

use super::git_files::{is_plainly_ignored, is_plainly_untracked};
use super::ignored::Remark;
use super::listing::MOST_VISITED;
use super::repo::Entry;
use super::{Judge, Judged};
use crate::command_guard::finding::listed;
use crate::command_guard::paths::is_absence;
use crate::shared::fs::real;
use crate::shared::git::{Checkout, checkout_top};

/// Past this many lost files, the rest are not looked for.
const MOST_COUNTED: usize = 200;
/// Once something is known to be lost, git is asked about no more repositories than this.
const MOST_REPOS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Modified,
    Untracked,
    Ignored,
    Commit,
    Stash,
    Unversioned,
    /// A path that is known to matter by its name.
    Place,
    Unseen,
}

#[derive(Default)]
pub(super) struct Loss {
    names: BTreeMap<Kind, BTreeSet<String>>,
    pub is_partial: bool,
}

impl Loss {
    pub fn add(&mut self, kind: Kind, name: String) {
        let names = self.names.entry(kind).or_default();
        names.insert(name);
        self.is_partial |= names.len() >= MOST_COUNTED;
    }

    pub fn add_all(&mut self, kind: Kind, names: impl IntoIterator<Item = String>) {
        names.into_iter().for_each(|name| self.add(kind, name));
    }

    pub fn merge(&mut self, other: Self) {
        self.is_partial |= other.is_partial;
        other
            .names
            .into_iter()
            .for_each(|(kind, names)| self.add_all(kind, names));
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.names.iter().map(|(kind, names)| {
            let noun = match kind {
                Kind::Modified => "modified file",
                Kind::Untracked => "untracked file",
                Kind::Ignored => "irreplaceable ignored file",
                Kind::Commit => "unpushed commit",
                Kind::Stash => "stashed change",
                Kind::Unversioned => "unversioned file",
                Kind::Place => "important path",
                Kind::Unseen => "unreadable path",
            };
            listed(noun, &names.iter().cloned().collect::<Vec<_>>())
        });
        let least = if self.is_partial { "at least " } else { "" };
        write!(f, "{least}{}", parts.collect::<Vec<_>>().join("; "))
    }
}

fn may_hold_bytes(entry: &walkdir::DirEntry) -> bool {
    entry.file_type().is_file() && !entry.metadata().is_ok_and(|found| found.len() == 0)
}

impl Judge<'_> {
    /// Whether `path` is in a temp folder, and neither holds nor is in the project or the home.
    pub(super) fn is_temporary(&self, path: &Path) -> bool {
        let usual = [
            "/tmp",
            "/var/tmp",
            "/private/tmp",
            "/private/var/folders",
            "/dev/shm",
        ]
        .map(Path::new);
        let own = real(&env::temp_dir());
        let Some(temp) = [&*own]
            .into_iter()
            .chain(usual)
            .find(|temp| path.starts_with(temp))
        else {
            return false;
        };
        let is_kept = |kept: &Path| {
            kept != temp
                && kept.starts_with(temp)
                && (path.starts_with(kept) || kept.starts_with(path))
        };
        !is_kept(&self.home) && !is_kept(&self.project)
    }

    /// `path` has no links in it, but may be one.
    pub(super) fn loss(&mut self, path: &Path) -> Judged<Loss> {
        let mut loss = Loss::default();
        if self.is_saved(path)
            || path.is_symlink()
            || path.starts_with("/dev")
            || self.is_temporary(path)
        {
            return Ok(loss);
        }
        let name = self.spelled(path);
        // What this user cannot look at, `sudo` can still destroy.
        if path
            .symlink_metadata()
            .is_err_and(|error| !is_absence(&error))
            && !self.is_disposable(path)
        {
            loss.add(Kind::Unseen, name);
            return Ok(loss);
        }
        let root = checkout_top(path).filter(|root| !self.home.starts_with(root));
        match root {
            Some(root) if !self.is_in_cache(root) => self.loss_in_repo(root, path, &mut loss)?,
            _ if self.is_disposable(path) => {}
            _ if path.exists() => self.loss_outside_git(path, &mut loss)?,
            // It may be there by the time that the command runs, or hidden from this user.
            _ if self.lists.places.names(&name) => loss.add(Kind::Place, name),
            _ => {}
        }
        Ok(loss)
    }

    fn is_saved(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.saved.contains(above))
    }

    /// A checkout in `node_modules` or `~/.cache` goes with its folder, unless the agent works in it.
    fn is_in_cache(&self, root: &Path) -> bool {
        !self.guard.cwd.starts_with(root)
            && root.parent().is_some_and(|above| self.is_disposable(above))
    }

    /// The names of the folders above the project say nothing about what is in it.
    pub(super) fn is_disposable(&self, path: &Path) -> bool {
        let project = &self.project;
        let mut above = path
            .ancestors()
            .take_while(|above| !project.starts_with(above) && !self.home.starts_with(above));
        above.any(|above| self.lists.disposable.names(&self.spelled(above)))
    }

    fn loss_outside_git(&mut self, path: &Path, loss: &mut Loss) -> Judged {
        let mut walk = WalkDir::new(path).sort_by_file_name().into_iter();
        let mut repos = 0;
        while let Some(entry) = walk.next().filter(|_| !loss.is_partial) {
            let Ok(entry) = entry else {
                loss.add(Kind::Unseen, self.shown(path));
                continue;
            };
            let (found, is_folder) = (entry.path(), entry.file_type().is_dir());
            let is_repo = is_folder && Checkout::at(found).is_some();
            if is_repo {
                self.loss_in_repo(found, found, loss)?;
                repos += 1;
                loss.is_partial |= repos >= MOST_REPOS && !loss.is_empty();
            }
            if is_repo || self.is_saved(found) || self.lists.disposable.names(&self.spelled(found))
            {
                if is_folder {
                    walk.skip_current_dir();
                }
            } else if may_hold_bytes(&entry) && !self.is_own_work(found) {
                loss.add(Kind::Unversioned, self.shown(found));
            }
        }
        Ok(())
    }

    fn loss_in_repo(&mut self, root: &Path, path: &Path, loss: &mut Loss) -> Judged {
        let store = root.join(".git");
        if !path.exists()
            || (self.is_disposable(path)
                && is_plainly_ignored(root, path)
                && is_plainly_untracked(root, path))
        {
            return Ok(());
        }
        anyhow::ensure!(!self.is_late(), "it touches too much to check in time");
        let holds_history = store.starts_with(path)
            || ["objects", "refs", "HEAD", "packed-refs", "logs"]
                .iter()
                .any(|part| path.starts_with(store.join(part)));
        if holds_history && store.is_dir() {
            loss.add_all(Kind::Commit, self.unpushed(root)?);
            loss.add_all(Kind::Stash, self.stashes(root)?);
            if path != root && loss.is_empty() {
                loss.add(Kind::Place, self.shown(path));
            }
        }
        if path.starts_with(&store) {
            return Ok(());
        }
        for entry in self.entries(root)?.iter() {
            if entry.path.starts_with(path) {
                self.loss_of_entry(entry, &entry.path, loss);
            } else if path.starts_with(&entry.path) {
                self.loss_of_entry(entry, path, loss);
            }
        }
        Ok(())
    }

    /// `path` is the entry, or lies in the untracked or ignored folder that the entry is.
    pub(super) fn loss_of_entry(&self, entry: &Entry, path: &Path, loss: &mut Loss) {
        if entry.is_tracked() {
            let is_rebuilt = self.lists.disposable.names(&self.spelled(path));
            if !self.is_saved(path) && path.exists() && !is_rebuilt && !self.is_own_work(path) {
                loss.add(Kind::Modified, self.shown(path));
            }
            return;
        }
        if self.is_disposable(path) {
            return;
        }
        let remark = if entry.ignored {
            Remark::on(&entry.path)
        } else {
            Remark::Nothing
        };
        let is_kept = |found: &walkdir::DirEntry| {
            !self.is_saved(found.path())
                && !self.lists.disposable.names(&self.spelled(found.path()))
        };
        let walk = WalkDir::new(path).into_iter().filter_entry(is_kept);
        for (visited, found) in walk.enumerate().take(MOST_VISITED + 1) {
            let Some(found) = found.ok().filter(|_| visited < MOST_VISITED) else {
                // What cannot be listed now may be within reach of `sudo`, or after a `chmod`.
                let matters = !entry.ignored || self.is_irreplaceable(path, &entry.path, remark);
                loss.add_all(
                    Kind::Unseen,
                    (matters && path.exists()).then(|| self.shown(path)),
                );
                continue;
            };
            let file = found.path();
            if loss.is_partial {
                break;
            } else if !may_hold_bytes(&found) || self.is_own_work(file) {
            } else if !entry.ignored {
                loss.add(Kind::Untracked, self.shown(file));
            } else if self.is_secret(file) || self.is_irreplaceable(file, &entry.path, remark) {
                loss.add(Kind::Ignored, self.shown(file));
            }
        }
    }
}
