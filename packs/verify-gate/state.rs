//! Helpers for the gate's folders of state.

use std::fs::{self, OpenOptions};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use sha2::{Digest, Sha256};

use crate::protocol::StateDir;

/// A name for any content, safe as a file name.
pub(super) fn fingerprint(content: impl AsRef<[u8]>) -> String {
    hex::encode(&Sha256::digest(content)[..16])
}

/// Records the present moment as an empty file's time, which needs no lock.
pub(super) fn touch(folder: &StateDir, name: &str) -> anyhow::Result<()> {
    let file = folder.open(name, OpenOptions::new().write(true))?;
    Ok(file.set_modified(SystemTime::now())?)
}

pub(super) fn touched_at(folder: &StateDir, name: &str) -> Option<SystemTime> {
    fs::metadata(folder.path().join(name)).ok()?.modified().ok()
}

pub(super) struct StateFile {
    pub name: String,
    pub path: PathBuf,
    pub modified: SystemTime,
}

impl StateFile {
    pub fn is_older_than(&self, age: Duration) -> bool {
        self.modified.elapsed().is_ok_and(|elapsed| elapsed > age)
    }
}

pub(super) fn newest_first(folder: &StateDir) -> Vec<StateFile> {
    let entries = fs::read_dir(folder.path()).into_iter().flatten().flatten();
    let describe = |entry: fs::DirEntry| {
        Some(StateFile {
            name: entry.file_name().into_string().ok()?,
            modified: entry.metadata().ok()?.modified().ok()?,
            path: entry.path(),
        })
    };
    let mut files: Vec<_> = entries.filter_map(describe).collect();
    files.sort_by_key(|file| std::cmp::Reverse(file.modified));
    files
}

/// Removes all but the newest files, as far as it can.
pub(super) fn keep_newest(folder: &StateDir, count: usize) {
    for old in newest_first(folder).into_iter().skip(count) {
        let _ = fs::remove_file(old.path);
    }
}
