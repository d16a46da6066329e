//! Finding the project from a folder somewhere inside it.

use std::path::{Path, PathBuf};

use super::{Home, OWN_FOLDER, Scope};
use crate::shared::git::{Checkout, checkout_top};

/// The nearest folder at or above `start` that has the client's project files or is a checkout.
pub fn project_root(start: &Path, home: &Home) -> PathBuf {
    let is_root = |dir: &&Path| {
        let settings = dir.join(OWN_FOLDER).join(Scope::Project.settings_name());
        Checkout::at(dir).is_some() || has_gates(dir) || settings.exists()
    };
    below_home(start, home)
        .find(is_root)
        .unwrap_or(start)
        .to_owned()
}

/// The project that a hook of `scope` speaks for when the agent is in `cwd`.
///
/// A linked worktree is a project of its own, which is why the client's start folder does not settle
/// it. But a project's hook keeps to that project's repository: a submodule or a clone that the agent
/// walks into must not swap the settings, or have its own check run.
pub fn hook_root(cwd: &Path, scope: Scope, home: &Home) -> PathBuf {
    let nearest =
        |start| below_home(start, home).find(|dir| has_gates(dir) || is_linked_worktree(dir));
    let here = nearest(cwd);
    let started = home
        .start_dir()
        .filter(|start| Some(*start) != here)
        .and_then(nearest);
    match (here, started) {
        (Some(here), Some(started))
            if scope != Scope::User && repository(here) != repository(started) =>
        {
            started.into()
        }
        (Some(root), _) | (None, Some(root)) => root.into(),
        (None, None) => project_root(cwd, home),
    }
}

/// `~/.claude` is the user's scope, so the home folder is nobody's project.
fn below_home<'a>(start: &'a Path, home: &Home) -> impl Iterator<Item = &'a Path> {
    start.ancestors().take_while(|dir| !is_users_own(dir, home))
}

fn is_users_own(dir: &Path, home: &Home) -> bool {
    dir == home.user_dir() || dir.join(OWN_FOLDER) == home.client_dir()
}

fn has_gates(dir: &Path) -> bool {
    let folder = dir.join(OWN_FOLDER);
    let names = [
        Scope::Project.manifest_name(),
        Scope::Local.manifest_name(),
        "verify.txt",
    ];
    names.iter().any(|name| folder.join(name).exists())
}

fn is_linked_worktree(dir: &Path) -> bool {
    Checkout::at(dir).is_some_and(Checkout::is_linked_worktree)
}

fn repository(dir: &Path) -> Option<PathBuf> {
    checkout_top(dir).map(|top| Checkout { top }.common_dir())
}
