//! A git checkout, read from its files so that a quiet hook starts no process.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::Context as _;

use crate::context::Context;
use crate::git;

/// Enough of the reflog's end to hold its last line.
const TAIL_BYTES: u64 = 4096;

pub(super) struct Checkout {
    pub top: PathBuf,
    /// Where this checkout's HEAD is: `.git`, or the folder that it names.
    git_dir: PathBuf,
}

impl Checkout {
    /// The checkout that holds the project. One in the home folder holds dotfiles, not projects.
    pub(super) fn of(context: &Context) -> Option<Self> {
        let is_below_home = |dir: &&Path| *dir == context.root || *dir != context.home.user_dir();
        let mut folders = context.root.ancestors().take_while(is_below_home);
        let top = folders.find(|dir| dir.join(".git").exists())?.to_owned();
        let link = fs::read_to_string(top.join(".git")).unwrap_or_default();
        let git_dir = top.join(link.strip_prefix("gitdir:").map_or(".git", str::trim));
        Some(Self { top, git_dir })
    }

    /// The folder that all the repository's worktrees share.
    pub(super) fn common_dir(&self) -> PathBuf {
        let link = fs::read_to_string(self.git_dir.join("commondir")).unwrap_or_default();
        self.git_dir.join(link.trim())
    }

    pub(super) fn branch(&self) -> Option<String> {
        let question = ["symbolic-ref", "--quiet", "--short", "HEAD"];
        git::ask_text(&self.top, question).ok()?
    }

    /// The last line of HEAD's reflog; empty if it has none.
    pub(super) fn latest_move(&self) -> anyhow::Result<String> {
        let tail = self.reflog_end(TAIL_BYTES)?;
        Ok(tail.lines().next_back().unwrap_or_default().to_owned())
    }

    /// HEAD's reflog, oldest line first.
    pub(super) fn reflog(&self) -> anyhow::Result<String> {
        self.reflog_end(u64::MAX)
    }

    fn reflog_end(&self, most: u64) -> anyhow::Result<String> {
        let path = self.git_dir.join("logs/HEAD");
        match read_end(&path, most) {
            Err(error) if error.kind() == ErrorKind::NotFound => self.reflog_from_tables(),
            read => read.with_context(|| format!("cannot read {}", path.display())),
        }
    }

    /// The reftable format is git's to read. Its answer is laid out as `logs/HEAD` would be.
    fn reflog_from_tables(&self) -> anyhow::Result<String> {
        if !self.git_dir.join("reftable").exists() {
            return Ok(String::new());
        }
        let question =
            "log --walk-reflogs --no-show-signature --date=unix --format=%H%x09%gd%x09%gs";
        let answer = git::ask_text(&self.top, question.split(' '))?.unwrap_or_default();
        let mut old = "0";
        let lines = answer.lines().rev().filter_map(|line| {
            let (new, rest) = line.split_once("\tHEAD@{")?;
            let (time, message) = rest.split_once('}')?;
            let old = std::mem::replace(&mut old, new);
            Some(format!("{old} {new} {time} +0000{message}\n"))
        });
        Ok(lines.collect())
    }
}

fn read_end(path: &Path, most: u64) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(most)))?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
