//! Finding the project from a folder somewhere inside it.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Home, Scope};

/// The nearest folder at or above `start` that has the client's project files or is a checkout.
pub fn project_root(start: &Path, home: &Home) -> PathBuf {
    let is_root = |dir: &&Path| {
        dir.join(".git").exists() || has_gates(dir) || dir.join(".claude/settings.json").exists()
    };
    below_home(start, home)
        .find(is_root)
        .unwrap_or(start)
        .to_owned()
}

/// The project that a hook speaks for when the agent is in `cwd`.
///
/// A submodule or a vendored checkout belongs to the project around it. A linked worktree is a
/// project of its own, which is why the client's start folder comes last.
pub fn hook_root(cwd: &Path, home: &Home) -> PathBuf {
    below_home(cwd, home)
        .find(|dir| has_gates(dir) || is_linked_worktree(dir))
        .or_else(|| {
            home.start_dir()
                .filter(|dir| has_gates(dir) && !is_users_own(dir, home))
        })
        .map_or_else(|| project_root(cwd, home), Path::to_owned)
}

/// `~/.claude` is the user's scope, so the home folder is nobody's project.
fn below_home<'a>(start: &'a Path, home: &Home) -> impl Iterator<Item = &'a Path> {
    start.ancestors().take_while(|dir| !is_users_own(dir, home))
}

fn is_users_own(dir: &Path, home: &Home) -> bool {
    dir == home.user_dir() || dir.join(".claude") == home.client_dir()
}

fn has_gates(dir: &Path) -> bool {
    let folder = dir.join(".claude");
    let names = [
        Scope::Project.manifest_name(),
        Scope::Local.manifest_name(),
        "verify.txt",
    ];
    names.iter().any(|name| folder.join(name).exists())
}

fn is_linked_worktree(dir: &Path) -> bool {
    fs::read_to_string(dir.join(".git")).is_ok_and(|link| {
        let parent = Path::new(link.trim()).parent();
        parent.is_some_and(|parent| parent.ends_with("worktrees"))
    })
}
