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

/// Where a path leads, through every link in the part of it that exists. That part gets the disk's
/// own spelling, which git uses: `src` for `Src`, where case is ignored.
pub fn real(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|above| {
        let rest = path.strip_prefix(above).ok()?;
        Some(as_listed(dunce::canonicalize(above).ok()?).join(rest))
    });
    tidy(resolved.as_deref().unwrap_or(path))
}

/// Other systems give the disk's spelling by themselves. Linux does not, though it meets such disks
/// under WSL and in a container on a Mac.
fn as_listed(path: PathBuf) -> PathBuf {
    let name = path.file_name().filter(|_| cfg!(target_os = "linux"));
    let Some((folder, name)) = path.parent().zip(name) else {
        return path;
    };
    let spellings = [name.to_ascii_lowercase(), name.to_ascii_uppercase()];
    let other = spellings.iter().find(|it| *it != name);
    if other.is_some_and(|it| folder.join(it).symlink_metadata().is_err()) {
        return path;
    }
    let listing = other.and_then(|_| super::list(folder).ok());
    let names = listing.iter().flatten().map(std::fs::DirEntry::file_name);
    let alike = names.filter(|it| it.eq_ignore_ascii_case(name));
    let listed = alike.max_by_key(|it| it == name);
    as_listed(folder.to_owned()).join(listed.as_deref().unwrap_or(name))
}

/// As [`real`], but a link at the end stays a link unless a slash follows it, as for `rm`.
pub fn entry(path: &Path) -> PathBuf {
    let is_entered = slashed(path).trim_end_matches('.').ends_with('/');
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) if !is_entered && path.is_symlink() => real(folder).join(name),
        _ => real(path),
    }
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
