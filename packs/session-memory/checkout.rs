//! A git checkout, read from its files so that a quiet hook starts no process.

use std::fs;
use std::path::{Path, PathBuf};

use crate::context::Context;
use crate::{git, reflog};

/// Enough of the reflog's end to hold its last line.
const TAIL_BYTES: u64 = 4096;

pub(super) struct Checkout {
    pub top: PathBuf,
}

impl Checkout {
    /// The checkout that holds the project. One in the home folder holds dotfiles, not projects.
    pub(super) fn of(context: &Context) -> Option<Self> {
        let is_below_home = |dir: &&Path| *dir == context.root || *dir != context.home.user_dir();
        let mut folders = context.root.ancestors().take_while(is_below_home);
        let top = folders.find(|dir| dir.join(".git").exists())?.to_owned();
        Some(Self { top })
    }

    /// The folder that all the repository's worktrees share.
    pub(super) fn common_dir(&self) -> PathBuf {
        let git_dir = git::git_dir(&self.top);
        let link = fs::read_to_string(git_dir.join("commondir")).unwrap_or_default();
        git_dir.join(link.trim())
    }

    pub(super) fn branch(&self) -> Option<String> {
        let question = ["symbolic-ref", "--quiet", "--short", "HEAD"];
        git::ask_text(&self.top, question).ok()?
    }

    /// The last line of HEAD's reflog; empty if it has none.
    pub(super) fn latest_move(&self) -> anyhow::Result<String> {
        let tail = reflog::read(&self.top, |length| length.saturating_sub(TAIL_BYTES))?;
        Ok(tail.lines().next_back().unwrap_or_default().to_owned())
    }

    /// HEAD's reflog, oldest line first.
    pub(super) fn reflog(&self) -> anyhow::Result<String> {
        reflog::read(&self.top, |_| 0)
    }
}
