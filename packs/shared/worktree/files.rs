//! Naming the content of files on disk, and reading each only when it may have changed.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::ensure;
use ignore::WalkBuilder;
use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};

use super::store::Store;
use super::{Blob, Change, Snapshot};
use crate::shared::agent::Agent;
use crate::shared::fs::{read, slashed};
use crate::shared::git::BlobKind;
use crate::shared::state::Stored;

/// A larger file is not searched for tests.
pub(crate) const MAX_TEXT_BYTES: u64 = 2 << 20;
/// A larger file goes by its size and time of writing.
const MAX_HASHED_BYTES: u64 = 16 << 20;
pub(crate) const MAX_FILES_OUTSIDE_GIT: usize = 100_000;
/// A file this fresh could be written again within one tick of the file system's clock.
const SETTLED_AFTER: Duration = Duration::from_secs(2);
const FILE_CLOCK_TICK: Duration = Duration::from_millis(if cfg!(windows) { 16 } else { 10 });
const GENERATED: &[&str] = &[
    ".git",
    ".hg",
    ".jj",
    ".svn",
    ".venv",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".tox",
    ".gradle",
    "node_modules",
];

/// The ids of files by path, each with the stamp that it had when it was read.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stamps(BTreeMap<String, (String, String)>);

impl Stored for Stamps {
    const NAME: &'static str = "stamps";
}

pub(crate) struct Hasher<'a> {
    store: &'a Store,
    known: Option<Stamps>,
    seen: Stamps,
}

impl<'a> Hasher<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self {
            store,
            known: None,
            seen: Stamps::default(),
        }
    }

    /// `None` for a folder, or for nothing at all.
    pub fn content(&mut self, path: &Path) -> Option<Blob> {
        let metadata = path
            .symlink_metadata()
            .ok()
            .filter(|found| !found.is_dir())?;
        let written = last_written(&metadata);
        let since_epoch = written.duration_since(UNIX_EPOCH).unwrap_or_default();
        let stamp = format!("{}-{}", metadata.len(), since_epoch.as_nanos());
        let name = slashed(path);
        let known = self.known.get_or_insert_with(|| self.store.stamps());
        let id = match known.0.get(&name) {
            Some((same, id)) if *same == stamp => id.clone(),
            _ if metadata.len() > MAX_HASHED_BYTES => stamp.clone(),
            _ => hash_into(path, &mut io::sink()).unwrap_or_else(|_| stamp.clone()),
        };
        if is_settled(&metadata) {
            self.seen.0.insert(name, (stamp, id.clone()));
        }
        Some(Blob {
            id,
            executable: is_executable(&metadata),
            kind: if metadata.is_symlink() {
                BlobKind::Link
            } else {
                BlobKind::File
            },
        })
    }

    pub fn finish(self) -> anyhow::Result<()> {
        match self.known {
            Some(known) if known != self.seen => self.store.set_stamps(self.seen),
            _ => Ok(()),
        }
    }
}

/// The id that git would give a file or a link if it had no filters. The bytes go on to `copy`.
pub(crate) fn hash_into(path: &Path, copy: &mut impl Write) -> io::Result<String> {
    let metadata = path.symlink_metadata()?;
    if metadata.is_symlink() {
        let target = fs::read_link(path)?.into_os_string().into_encoded_bytes();
        return copy.write_all(&target).map(|()| bytes_id(&target));
    } else if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    let mut hasher = blob_hasher(metadata.len());
    let mut file = BufReader::with_capacity(64 << 10, File::open(path)?.take(metadata.len()));
    while let bytes @ [_, ..] = file.fill_buf()? {
        hasher.update(bytes);
        copy.write_all(bytes)?;
        let length = bytes.len();
        file.consume(length);
    }
    Ok(hex::encode(hasher.finalize()))
}

pub(crate) fn bytes_id(bytes: &[u8]) -> String {
    hex::encode(
        blob_hasher(bytes.len() as u64)
            .chain_update(bytes)
            .finalize(),
    )
}

fn blob_hasher(size: u64) -> Sha1 {
    Sha1::new_with_prefix(format!("blob {size}\0"))
}

/// Whether a further write would be sure to change the time that it is stamped with.
pub(crate) fn is_settled(metadata: &Metadata) -> bool {
    let age = last_written(metadata).elapsed();
    age.is_ok_and(|age| age > SETTLED_AFTER)
}

/// Whether a folder of this name is a tool's own, ignored or not.
pub(crate) fn is_generated_name(name: &OsStr) -> bool {
    GENERATED.iter().any(|it| name == *it)
}

pub(crate) fn is_generated(dir: &Path) -> bool {
    let tags = ["CACHEDIR.TAG", "pyvenv.cfg"];
    dir.file_name().is_some_and(is_generated_name) || tags.iter().any(|tag| dir.join(tag).exists())
}

/// By the inode's change time where there is one, which `cp -p` and `touch` cannot set back.
pub(crate) fn last_written(metadata: &Metadata) -> SystemTime {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let seconds = Duration::from_secs(metadata.ctime().unsigned_abs());
        UNIX_EPOCH + seconds + Duration::from_nanos(metadata.ctime_nsec().unsigned_abs())
    }
    #[cfg(not(unix))]
    metadata.modified().unwrap_or(UNIX_EPOCH)
}

/// The latest moment that a file's time can stand for. It lags the clock by a tick, and on a disk that
/// keeps only whole seconds by up to two of them.
pub(crate) fn at_latest(stamped: SystemTime) -> SystemTime {
    match stamped.duration_since(UNIX_EPOCH) {
        Ok(time) if time.subsec_nanos() == 0 => stamped + SETTLED_AFTER,
        _ => stamped + FILE_CLOCK_TICK,
    }
}

fn is_executable(metadata: &Metadata) -> bool {
    #[cfg(unix)]
    let mode = std::os::unix::fs::MetadataExt::mode(metadata);
    #[cfg(not(unix))]
    let mode = 0;
    metadata.is_file() && mode & 0o100 != 0
}

/// A file's text: empty if there is no such file, and `None` if it is too large or unreadable.
pub(crate) fn read_text(path: &Path) -> Option<String> {
    if path.is_symlink() {
        return None;
    }
    let bytes = read(path, MAX_TEXT_BYTES).ok()?.unwrap_or_default();
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// Each file's name from `top` and its path, less what is ignored or is a tool's cache.
pub(crate) fn walk(top: &Path) -> impl Iterator<Item = (String, PathBuf)> {
    let root = top.to_owned();
    let is_left_out = move |dir: &Path| {
        is_generated(dir)
            || Agent::writes_by_itself(&slashed(dir.strip_prefix(&root).unwrap_or(dir)))
    };
    let entries = WalkBuilder::new(top)
        .hidden(false)
        .parents(false)
        .ignore(false)
        .require_git(false)
        .filter_entry(move |entry| {
            !(entry.file_type().is_some_and(|kind| kind.is_dir()) && is_left_out(entry.path()))
        })
        .build();
    let files = entries
        .flatten()
        .filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    files.filter_map(move |file| {
        Some((
            slashed(file.path().strip_prefix(top).ok()?),
            file.into_path(),
        ))
    })
}

pub(crate) fn snapshot(top: &Path, hasher: &mut Hasher) -> anyhow::Result<Snapshot> {
    let files: Vec<_> = walk(top).take(MAX_FILES_OUTSIDE_GIT + 1).collect();
    ensure!(
        files.len() <= MAX_FILES_OUTSIDE_GIT,
        "{} is outside git and holds over {MAX_FILES_OUTSIDE_GIT} files",
        top.display()
    );
    let added = |(name, path): (String, PathBuf)| {
        (
            name,
            Change {
                before: None,
                after: hasher.content(&path),
            },
        )
    };
    Ok(Snapshot::new(None, files.into_iter().map(added).collect()))
}
