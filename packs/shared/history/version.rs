//! One state of one file, and the name that the file goes by.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use crate::shared::fs::slashed;
use crate::shared::git::path_of;
use crate::shared::worktree::last_written;

const LINK: u32 = 0o120_000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Version {
    /// The id that git would give its bytes. For a file that was never read, what its inode says.
    pub id: String,
    /// Its permission bits, or git's mode for a link.
    pub mode: u32,
    pub held: Held,
}

/// Where a version's content can be had.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Held {
    Copy,
    Git,
    Nowhere,
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && self.mode == other.mode
    }
}

impl Version {
    pub fn link_in_git(id: String) -> Self {
        let (mode, held) = (LINK, Held::Git);
        Self { id, mode, held }
    }

    /// A file that is not read. Its id stays the same when it is moved.
    pub fn unread(file: &Metadata) -> Self {
        let written = file.modified().unwrap_or(UNIX_EPOCH);
        let written = written.duration_since(UNIX_EPOCH).unwrap_or_default();
        Self {
            id: format!("{}-{}-{}", file.len(), written.as_nanos(), inode(file)),
            mode: mode_of(file),
            held: Held::Nowhere,
        }
    }

    pub fn is_link(&self) -> bool {
        self.mode == LINK
    }

    pub fn is_empty(&self) -> bool {
        self.id == "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
    }
}

pub(crate) fn mode_of(file: &Metadata) -> u32 {
    #[cfg(unix)]
    let bits = std::os::unix::fs::MetadataExt::mode(file) & 0o7777;
    #[cfg(not(unix))]
    let bits = 0o644;
    if file.is_symlink() { LINK } else { bits }
}

fn inode(file: &Metadata) -> u64 {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::ino(file);
    #[cfg(not(unix))]
    return std::os::windows::fs::MetadataExt::creation_time(file);
}

/// It changes whenever the file does.
pub(crate) fn stamp(file: &Metadata) -> String {
    let written = last_written(file).duration_since(UNIX_EPOCH);
    let written = written.unwrap_or_default().as_nanos();
    format!("{}-{written}-{}", file.len(), inode(file))
}

/// A path as text that gives the same path back. A byte that is not UTF-8 is NUL and two hex digits.
pub(super) fn encode(path: &Path) -> String {
    if path.to_str().is_some() {
        return slashed(path);
    }
    let mut name = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        name += chunk.valid();
        for byte in chunk.invalid() {
            name.push('\0');
            name += &hex::encode([*byte]);
        }
    }
    name
}

pub(super) fn decode(name: &str) -> PathBuf {
    let mut pieces = name.split('\0');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for (digits, rest) in pieces.filter_map(|piece| piece.split_at_checked(2)) {
        bytes.extend(hex::decode(digits).unwrap_or_default());
        bytes.extend(rest.as_bytes());
    }
    path_of(&bytes)
}

/// A name on one line, for a person to read.
pub fn shown(name: &str) -> String {
    name.replace('\0', "\\x").replace('\n', "\\n")
}

/// Whether `name` is `folder`, or lies beneath it. The root's name is empty.
pub(crate) fn is_within(name: &str, folder: &str) -> bool {
    let rest = name.strip_prefix(folder);
    rest.is_some_and(|rest| match folder {
        "" => Path::new(name).is_relative(),
        _ => rest.is_empty() || rest.starts_with('/'),
    })
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn any_path_comes_back_from_its_name(bytes in proptest::collection::vec(1_u8.., 0..24)) {
            let path = path_of(&bytes);
            let back = decode(&encode(&path));
            assert_eq!(back.as_os_str(), path.as_os_str());
        }
    }
}
