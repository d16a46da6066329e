//! Finding a checkout and its git folders. It reads git's files, so a quiet hook starts no process.

use std::path::{Path, PathBuf};

use super::path_of;
use crate::shared::fs::{MAX_DOCUMENT, read, read_hint, real};

/// The top of the checkout that holds `path`.
pub fn checkout_top(path: &Path) -> Option<&Path> {
    path.ancestors().find(|dir| Checkout::at(dir).is_some())
}

/// The path in one of git's one-line files, byte for byte as git reads it.
fn named_in(file: &Path, prefix: &str) -> Option<PathBuf> {
    let bytes = read(file, MAX_DOCUMENT).ok()??;
    let end = bytes.iter().rposition(|byte| !b"\r\n".contains(byte))?;
    bytes[..=end].strip_prefix(prefix.as_bytes()).map(path_of)
}

pub(super) fn common_dir_of(git_dir: &Path) -> PathBuf {
    git_dir.join(named_in(&git_dir.join("commondir"), "").unwrap_or_default())
}

/// A folder with a `.git`: a clone, a linked worktree or a submodule.
#[derive(Debug, Clone, Copy)]
pub struct Checkout<'a> {
    pub top: &'a Path,
}

impl<'a> Checkout<'a> {
    pub fn at(top: &'a Path) -> Option<Self> {
        top.join(".git").exists().then_some(Self { top })
    }

    /// The checkout that holds a project. One at or above `home` holds dotfiles, not projects.
    pub fn of_project(root: &'a Path, home: &Path) -> Option<Self> {
        let mut folders = root
            .ancestors()
            .take_while(|dir| *dir == root || *dir != home);
        folders.find_map(Self::at)
    }

    /// Where its HEAD is: `.git`, or the folder that this names in a worktree or a submodule.
    pub fn git_dir(self) -> PathBuf {
        let own = self.top.join(".git");
        named_in(&own, "gitdir: ").map_or(own, |named| self.top.join(named))
    }

    /// The git folder that it shares with all the repository's worktrees.
    pub fn common_dir(self) -> PathBuf {
        real(&common_dir_of(&self.git_dir()))
    }

    pub fn is_linked_worktree(self) -> bool {
        self.git_dir().join("commondir").exists()
    }

    /// The main checkout of a linked worktree, provided that it names the worktree in return.
    pub fn main_checkout(self) -> Option<PathBuf> {
        let own = real(&self.git_dir());
        let named_back = own.join(named_in(&own.join("gitdir"), "")?);
        let is_genuine = own.parent()?.ends_with(".git/worktrees")
            && real(&named_back) == real(&self.top.join(".git"));
        own.ancestors()
            .nth(3)
            .filter(|_| is_genuine)
            .map(PathBuf::from)
    }

    /// A project's folder as it is in the main checkout, and so the same from all its worktrees.
    pub fn in_main_checkout(root: &Path, home: &Path) -> PathBuf {
        let in_main = Checkout::of_project(root, home).and_then(|checkout| {
            let below = root.strip_prefix(checkout.top).ok()?;
            Some(checkout.main_checkout()?.join(below))
        });
        real(in_main.as_deref().unwrap_or(root))
    }

    /// The current branch, where the file HEAD names it.
    pub fn branch_on_file(self) -> Option<String> {
        let head = read_hint(&self.git_dir().join("HEAD"));
        let branch = head.trim_end().strip_prefix("ref: refs/heads/")?;
        // With reftables the file holds only this placeholder.
        (branch != ".invalid").then(|| branch.to_owned())
    }

    /// The current branch; `None` if HEAD is detached.
    pub fn branch(self) -> anyhow::Result<Option<String>> {
        match self.branch_on_file() {
            None => super::text(self.top, ["symbolic-ref", "--quiet", "--short", "HEAD"]),
            branch => Ok(branch),
        }
    }
}
