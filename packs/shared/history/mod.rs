//! What the undo pack keeps for a project: steps, copies of files, and who made what.
//!
//! The pack writes it. The guard reads it to know a session's own work, and commands read it to show
//! what happened. It is user data, so it lives outside the folders that are pruned.

mod commits;
mod copies;
mod inventory;
mod losses;
mod patch;
mod step;
mod version;

use std::path::{Path, PathBuf};

pub(crate) use commits::Commits;
pub(crate) use copies::Copies;
pub(crate) use inventory::{Inventory, Owner, Seen};
pub use inventory::{Made, OwnWork};
pub use losses::Loss;
pub(crate) use losses::Losses;
pub use step::{FileChange, Step};
pub use version::shown;
pub(crate) use version::{Held, Version, is_within, mode_of, stamp};

use crate::shared::fs::{entry, fingerprint, real};
use crate::shared::state::{Home, StateDir};

/// One project's history.
pub struct History {
    /// The project's root, through any links.
    pub(crate) root: PathBuf,
    /// The user's home folder, likewise.
    pub(crate) user_dir: PathBuf,
    pub(crate) folder: StateDir,
}

impl History {
    pub fn of(home: &Home, root: &Path) -> Self {
        let root = real(root);
        let key = fingerprint(root.as_os_str().as_encoded_bytes());
        Self {
            folder: Self::of_all(home).child(&key),
            user_dir: real(home.user_dir()),
            root,
        }
    }

    /// The folder that holds the history of every project.
    pub(crate) fn of_all(home: &Home) -> StateDir {
        home.data().child("undo")
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// What the history calls a file: its path from the root, or its whole path if it lies outside.
    pub(crate) fn name(&self, path: &Path) -> String {
        version::encode(path.strip_prefix(&self.root).unwrap_or(path))
    }

    /// The name of any absolute path. Links are followed, but for the last part.
    pub fn name_of(&self, path: &Path) -> String {
        self.name(&entry(path))
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root.join(version::decode(name))
    }

    /// A name as a [`List`](crate::shared::pack::List) spells it.
    pub(crate) fn as_listed(&self, name: &str) -> String {
        match Path::new(name).strip_prefix(&self.user_dir) {
            Ok(rest) => format!("~/{}", version::encode(rest)),
            Err(_) if self.root == self.user_dir && Path::new(name).is_relative() => {
                format!("~/{name}")
            }
            Err(_) => name.to_owned(),
        }
    }

    pub(crate) fn copies(&self) -> Copies {
        Copies(self.folder.child("copies"))
    }

    pub(crate) fn commits(&self) -> Commits {
        Commits(self.folder.child("commits"))
    }

    /// The content of each version, unless it is not held or is over `limit` bytes.
    pub(crate) fn contents(&self, versions: &[&Version], limit: u64) -> Vec<Option<Vec<u8>>> {
        let in_git = versions.iter().filter(|it| it.held == Held::Git);
        let ids: Vec<_> = in_git.map(|it| it.id.as_str()).collect();
        let blobs = self.commits().blobs(&ids, limit).unwrap_or_default();
        let mut blobs = blobs.into_iter();
        let content = |version: &&Version| match version.held {
            Held::Copy => self.copies().read(&version.id, limit),
            Held::Git => blobs.next()?,
            Held::Nowhere => None,
        };
        versions.iter().map(content).collect()
    }
}
