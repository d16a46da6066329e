//! The files as undo last saw them, and which of them are a session's own work.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Held, History, Version, stamp};
use crate::shared::state::Stored;
use crate::shared::worktree::hash_into;

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Inventory {
    /// False before the first look.
    pub is_taken: bool,
    /// The commit of each checkout, by the name of its folder.
    pub heads: BTreeMap<String, String>,
    /// Every watched file that is not simply as committed.
    pub files: BTreeMap<String, Seen>,
    /// The modes of the folders above those files, where they are not the usual one.
    pub folders: BTreeMap<String, u32>,
    /// Folders with too many files to watch.
    pub too_full: BTreeSet<String>,
}

impl Stored for Inventory {
    const NAME: &'static str = "inventory";
}

#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Seen {
    /// `None` is no file.
    pub version: Option<Version>,
    pub stamp: String,
    /// It was read so soon after it was written that a second write could leave the same stamp.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_fresh: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_ignored: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub committed: Option<Version>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<Owner>,
}

/// The session that made all that is uncommitted in a file, out of nobody else's text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Owner {
    pub session: String,
    pub made: Made,
}

/// When a session began a piece of work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Made {
    InThisTurn,
    Earlier,
}

impl Made {
    /// Whether the session may destroy the work without a word. What it made in an earlier turn has
    /// been handed over to the user, so only a call that names it may.
    pub fn may_go(self, is_named: bool) -> bool {
        self == Self::InThisTurn || is_named
    }
}

impl Seen {
    pub fn made_by(&self, session: &str) -> Option<Made> {
        let owner = self.owner.as_ref().filter(|it| it.session == session);
        owner.map(|owner| owner.made)
    }
}

/// What one session has made wholly by itself.
pub struct OwnWork {
    history: History,
    session: String,
    inventory: Inventory,
}

impl History {
    /// It reads one file and starts no process. Without undo, or if that file is unreadable, nothing
    /// is the session's own.
    pub fn own_work(self, session: &str) -> OwnWork {
        OwnWork {
            inventory: self.folder.load().unwrap_or_default(),
            session: session.to_owned(),
            history: self,
        }
    }
}

impl OwnWork {
    /// When the session made the uncommitted state of the file at an absolute path. `None` unless all
    /// of it is the session's, the file is still as the session left it, and a copy is held.
    pub fn of(&self, path: &Path) -> Option<Made> {
        let seen = self.inventory.files.get(&self.history.name_of(path))?;
        let made = seen.made_by(&self.session)?;
        let is_as_left = match (&seen.version, path.symlink_metadata()) {
            (None, found) => found.is_err(),
            (Some(version), Ok(file)) => {
                let reads_so = || hash_into(path, &mut io::sink()).is_ok_and(|id| id == version.id);
                (version.held == Held::Git || self.history.copies().has(&version.id))
                    && stamp(&file) == seen.stamp
                    && (!seen.is_fresh || reads_so())
            }
            (Some(_), Err(_)) => false,
        };
        is_as_left.then_some(made)
    }
}
