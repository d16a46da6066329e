//! Asking the `git` program, without changing the user's repository.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Context as _;

/// Where git keeps a checkout's HEAD: `.git`, or the folder that it names in a worktree or a submodule.
pub(crate) fn git_dir(top: &Path) -> PathBuf {
    let link = fs::read_to_string(top.join(".git")).unwrap_or_default();
    top.join(link.strip_prefix("gitdir:").map_or(".git", str::trim))
}

/// A git command for `dir` that takes no optional lock, so that it never rewrites the index.
pub(crate) fn command(dir: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C")
        .arg(dir)
        .env("GIT_OPTIONAL_LOCKS", "0")
        .env("GIT_TERMINAL_PROMPT", "0");
    // Inherited from a git hook, these would point every question at another repository.
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        git.env_remove(name);
    }
    git.stdin(Stdio::null());
    git
}

/// Git's output, or `None` if it exited with a failure. Not being able to start it is an error.
pub fn ask<S: AsRef<OsStr>>(
    dir: &Path,
    args: impl IntoIterator<Item = S>,
) -> anyhow::Result<Option<Vec<u8>>> {
    let output = command(dir).args(args).stderr(Stdio::null()).output();
    let output = output.context("cannot run git; install it or put it on PATH")?;
    Ok(output.status.success().then_some(output.stdout))
}

/// As [`ask`], for a short textual answer, without its final line end.
pub fn ask_text<S: AsRef<OsStr>>(
    dir: &Path,
    args: impl IntoIterator<Item = S>,
) -> anyhow::Result<Option<String>> {
    Ok(ask(dir, args)?.map(|bytes| String::from_utf8_lossy(&bytes).trim_end().to_owned()))
}
