//! Answers that git's own files give, which saves a process. Where they are silent, git is asked.

use std::path::Path;

use fast_glob::glob_match;

use crate::command_guard::paths;
use crate::shared::fs::read_hint;

fn read(root: &Path, name: &str) -> String {
    read_hint(&root.join(name))
}

fn commit_of(root: &Path, reference: &str) -> Option<String> {
    let loose = read(root, &format!(".git/{reference}"));
    if !loose.is_empty() {
        return Some(loose.trim_end().to_owned());
    }
    let packed = read(root, ".git/packed-refs");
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

/// Whether the top `.gitignore` plainly names `path` or a folder above it, with no exception.
pub(super) fn is_plainly_ignored(root: &Path, path: &Path) -> bool {
    let (rules, below) = (
        read(root, ".gitignore"),
        path.strip_prefix(root).unwrap_or(path),
    );
    below.ancestors().map(paths::text).any(|above| {
        let name = paths::file_name(&above);
        let names_it = |rule: &str| {
            let glob = rule.trim_end().trim_end_matches('/');
            let subject = if glob.contains('/') { &above } else { name };
            !rule.starts_with('!') && glob_match(glob.trim_start_matches('/'), subject)
        };
        let spares = |rule: &str| rule.starts_with('!') && rule.contains(name);
        !name.is_empty() && rules.lines().any(names_it) && !rules.lines().any(spares)
    })
}
