//! Paths as text, and as they are on the disk.

use std::path::{Path, PathBuf};

pub(super) use crate::shared::fs::{real, slashed as text, tidy};
pub(super) use crate::shared::git::checkout_top as work_tree;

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
