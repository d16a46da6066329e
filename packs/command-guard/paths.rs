//! Paths as text, and as they are on the disk.

use std::path::{Component, Path, PathBuf};

/// A path with forward slashes, which is how commands and lists spell it on every platform.
pub(super) fn text(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) {
        text.replace('\\', "/")
    } else {
        text.into_owned()
    }
}

pub(super) fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

pub(super) fn join(dir: &str, path: &str) -> String {
    if path.starts_with('/') || has_drive(path) {
        return path.to_owned();
    }
    format!("{}/{path}", dir.trim_end_matches('/'))
}

pub(super) fn file_name(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub(super) fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// Removes `.` and `..` without looking at the disk.
pub(super) fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(tidied.pop()),
            Component::CurDir => {}
            other => tidied.push(other),
        }
    }
    tidied
}

/// Where a path leads, through every link in the part of it that exists.
pub(super) fn real(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|above| {
        Some(
            dunce::canonicalize(above)
                .ok()?
                .join(path.strip_prefix(above).ok()?),
        )
    });
    tidy(resolved.as_deref().unwrap_or(path))
}

/// As [`real`], but a link at the end stays a link unless a slash follows it, as for `rm`.
pub(super) fn entry(path: &Path) -> PathBuf {
    let written = text(path);
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if !written.trim_end_matches('.').ends_with('/') => {
            real(parent).join(name)
        }
        _ => real(path),
    }
}

/// The work tree that holds `path`, found without starting git.
pub(super) fn work_tree(path: &Path) -> Option<&Path> {
    path.ancestors().find(|dir| dir.join(".git").exists())
}
