//! Answers that git's own files give, which saves a process. Where they are silent, git is asked.

use std::path::Path;

use fast_glob::glob_match;

use crate::command_guard::paths;
use crate::shared::fs::{MAX_DOCUMENT, read, read_hint, slashed};
use crate::shared::git::Checkout;

fn commit_of(root: &Path, reference: &str) -> Option<String> {
    let store = Checkout { top: root }.common_dir();
    let loose = read_hint(&store.join(reference));
    if !loose.is_empty() {
        return Some(loose.trim_end().to_owned());
    }
    let packed = read_hint(&store.join("packed-refs"));
    let mut commits = packed
        .lines()
        .filter_map(|line| line.strip_suffix(reference)?.strip_suffix(' '));
    commits.next().map(String::from)
}

/// Whether a branch is sure to be level with its namesake on `origin`.
pub(super) fn is_level(root: &Path, branch: &str) -> bool {
    let [local, remote] =
        ["heads", "remotes/origin"].map(|kind| commit_of(root, &format!("refs/{kind}/{branch}")));
    local.is_some() && local == remote
}

/// Whether a line of the top `.gitignore` names a path, which is given from the top.
pub(super) fn rule_names(rule: &str, path: &str) -> bool {
    let glob = rule.trim_end().trim_end_matches('/');
    let subject = if glob.contains('/') {
        path
    } else {
        paths::file_name(path)
    };
    !rule.starts_with(['!', '#']) && glob_match(glob.trim_start_matches('/'), subject)
}

/// Whether the top `.gitignore` plainly names `path` or a folder above it, with no exception.
pub(super) fn is_plainly_ignored(root: &Path, path: &Path) -> bool {
    let (rules, below) = (
        read_hint(&root.join(".gitignore")),
        path.strip_prefix(root).unwrap_or(path),
    );
    below.ancestors().map(slashed).any(|above| {
        let name = paths::file_name(&above);
        let names_it = |rule: &str| rule_names(rule, &above);
        let spares = |rule: &str| rule.starts_with('!') && rule.contains(name);
        !name.is_empty() && rules.lines().any(names_it) && !rules.lines().any(spares)
    })
}

/// Whether git is sure to track nothing at or beneath `path`. An ignored file can be added by force.
pub(super) fn is_plainly_untracked(root: &Path, path: &Path) -> bool {
    let store = Checkout { top: root }.git_dir();
    let Ok(Some(index)) = read(&store.join("index"), MAX_DOCUMENT) else {
        return false;
    };
    // Version 4 shortens the names, and a split index keeps most of them in another file.
    let is_plain = |file: std::fs::DirEntry| {
        !file
            .file_name()
            .to_string_lossy()
            .starts_with("sharedindex.")
    };
    let has_whole_names = matches!(index.get(..8), Some(b"DIRC\0\0\0\x02" | b"DIRC\0\0\0\x03"))
        && store
            .read_dir()
            .is_ok_and(|mut beside| beside.all(|file| file.is_ok_and(is_plain)));
    let name = slashed(path.strip_prefix(root).unwrap_or(path));
    has_whole_names && !String::from_utf8_lossy(&index).contains(&name)
}
