//! Paths as text, and as they are on the disk.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

/// A path with forward slashes. Bytes that are not UTF-8 are escaped, so no two names fall together.
pub fn slashed(path: &Path) -> String {
    match path.to_str() {
        Some(text) => text.replace(MAIN_SEPARATOR, "/"),
        None => path
            .as_os_str()
            .as_encoded_bytes()
            .escape_ascii()
            .to_string(),
    }
}

/// Removes `.` and `..` without looking at the disk.
pub fn tidy(path: &Path) -> PathBuf {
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
pub fn real(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|above| {
        let rest = path.strip_prefix(above).ok()?;
        Some(dunce::canonicalize(above).ok()?.join(rest))
    });
    tidy(resolved.as_deref().unwrap_or(path))
}

/// `path` as seen from `dir`, with `~`, `.` and `..` worked out.
pub fn absolute(home: &Path, dir: &Path, path: &Path) -> PathBuf {
    let from_home = path.strip_prefix("~").map(|rest| home.join(rest));
    tidy(&from_home.unwrap_or_else(|_| dir.join(path)))
}

/// What an absolute path is called from the project's root: as it is spelled, and through links.
pub fn names_in_project(root: &Path, path: &Path) -> Vec<String> {
    let name = |root: &Path, path: &Path| path.strip_prefix(root).ok().map(slashed);
    let both = [name(root, path), name(&real(root), &real(path))];
    let mut names: Vec<String> = both.into_iter().flatten().collect();
    names.dedup();
    names
}

/// Whether an absolute path really lies in the project, wherever its links lead.
pub fn is_in_project(root: &Path, path: &Path) -> bool {
    real(path).starts_with(real(root))
}
