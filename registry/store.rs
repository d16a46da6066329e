//! The user's verified packs, each in a folder named by its archive's digest.
//!
//! `DIGEST/pack.tar.gz` is the archive, `DIGEST/files/` is what it holds, and `DIGEST/KEY.minisig`
//! is a registry's signature of it. Nothing here is trusted: every use checks it again.
//!
//! A pack from a folder or from git has no archive. It is kept in `unsigned/DIGEST/`, by the digest of its files.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use crate::disk::{self, Access};
use crate::pack::archive::{self, MAX_PACKED};
use crate::pack::relative_path;
use crate::signature::{MAX_SIGNATURE, Signature};
use crate::{Digest, Error, Pack, PackFile, PublicKey, Result, layout};

const ARCHIVE: &str = "pack.tar.gz";
const FILES: &str = "files";
const UNSIGNED: &str = "unsigned";

/// Other projects' hooks run from here, and a licence to fetch them again may have ended. So a
/// release goes only when it is both beyond this many and unused for this long.
const KEEP_AT_LEAST: usize = 100;
const KEEP_FOR: Duration = Duration::from_hours(180 * 24);

#[derive(Debug, Clone)]
pub struct Store {
    folder: PathBuf,
}

/// A pack whose files on disk were exactly those of the archive with this digest.
#[derive(Debug, Clone)]
pub struct StoredPack {
    pack: Pack,
    folder: PathBuf,
    sha256: Digest,
}

impl StoredPack {
    pub fn pack(&self) -> &Pack {
        &self.pack
    }

    /// Where its files are.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn sha256(&self) -> Digest {
        self.sha256
    }
}

impl Store {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    fn entry(&self, sha256: Digest) -> PathBuf {
        self.folder.join(sha256.to_string())
    }

    fn signature_path(&self, sha256: Digest, key: &PublicKey) -> PathBuf {
        self.entry(sha256)
            .join(layout::signature_path(&key.file_name()))
    }

    /// `None` if the pack was never stored, and an error if it is not as it was.
    pub fn open(&self, sha256: Digest) -> Result<Option<StoredPack>> {
        let entry = self.entry(sha256);
        let Some(bytes) = disk::read(&entry.join(ARCHIVE), MAX_PACKED)? else {
            return self.open_unsigned(sha256);
        };
        if Digest::of(&bytes) != sha256 {
            return Err(damage(&entry.join(ARCHIVE), "was altered"));
        }
        let (pack, folder) = (archive::decode(&bytes)?, entry.join(FILES));
        compare(&pack, &folder)?;
        mark_used(&entry);
        Ok(Some(StoredPack {
            pack,
            folder,
            sha256,
        }))
    }

    /// Keeps a copy of a pack that no registry has signed. Not API.
    #[doc(hidden)]
    pub fn insert_unsigned(&self, pack: &Pack) -> Result<Digest> {
        let sha256 = digest_of_files(pack);
        let entry = self.folder.join(UNSIGNED).join(sha256.to_string());
        let _lock = Access::Private.lock(&entry)?;
        if compare(pack, &entry.join(FILES)).is_err() {
            unpack(pack, &entry.join(FILES))?;
        }
        Ok(sha256)
    }

    fn open_unsigned(&self, sha256: Digest) -> Result<Option<StoredPack>> {
        let folder = self
            .folder
            .join(UNSIGNED)
            .join(sha256.to_string())
            .join(FILES);
        if !folder.exists() {
            return Ok(None);
        }
        let pack = Pack::from_dir(&folder)?;
        if digest_of_files(&pack) != sha256 {
            return Err(damage(&folder, "was altered"));
        }
        compare(&pack, &folder)?;
        Ok(Some(StoredPack {
            pack,
            folder,
            sha256,
        }))
    }

    /// The archive and this key's signature of it, if both are here. The caller verifies them.
    pub(crate) fn signed(&self, sha256: Digest, key: &PublicKey) -> Option<(Vec<u8>, Signature)> {
        let bytes = disk::read(&self.entry(sha256).join(ARCHIVE), MAX_PACKED).ok()??;
        let signature = disk::read(&self.signature_path(sha256, key), MAX_SIGNATURE).ok()??;
        Some((bytes, Signature::decode(&signature, ARCHIVE).ok()?))
    }

    /// Stores a verified pack, writing only what is absent or altered.
    pub(crate) fn insert(
        &self,
        pack: Pack,
        archive: &[u8],
        key: &PublicKey,
        signature: &Signature,
    ) -> Result<StoredPack> {
        let sha256 = Digest::of(archive);
        let entry = self.entry(sha256);
        let folder = entry.join(FILES);
        let _lock = Access::Private.lock(&entry)?;
        if compare(&pack, &folder).is_err() {
            unpack(&pack, &folder)?;
            compare(&pack, &folder)?;
        }
        // The archive comes last, since `open` takes it to mean that the rest is here.
        for (path, bytes) in [
            (
                self.signature_path(sha256, key),
                signature.text().as_bytes(),
            ),
            (entry.join(ARCHIVE), archive),
        ] {
            if !matches!(disk::read(&path, MAX_PACKED), Ok(Some(held)) if held == bytes) {
                Access::Private.write(&path, bytes)?;
            }
        }
        mark_used(&entry);
        self.prune();
        Ok(StoredPack {
            pack,
            folder,
            sha256,
        })
    }

    fn prune(&self) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let last_use = |entry: &Path| entry.join(ARCHIVE).metadata().ok()?.modified().ok();
        let mut entries: Vec<_> = entries
            .filter_map(|entry| Some((last_use(&entry.path())?, entry.path())))
            .collect();
        entries.sort_unstable();
        for (used, entry) in entries.iter().rev().skip(KEEP_AT_LEAST) {
            if used.elapsed().is_ok_and(|idle| idle > KEEP_FOR) {
                let _ = fs::remove_dir_all(entry);
            }
        }
    }
}

/// It leaves out the executable bit, which Windows does not keep, so that a team's lock is the same everywhere.
fn digest_of_files(pack: &Pack) -> Digest {
    let line = |(path, file): (&String, &PackFile)| format!("{} {path}\0", Digest::of(&file.bytes));
    Digest::of(pack.files().iter().map(line).collect::<String>().as_bytes())
}

fn mark_used(entry: &Path) {
    let archive = fs::File::options().write(true).open(entry.join(ARCHIVE));
    let _ = archive.and_then(|archive| archive.set_modified(SystemTime::now()));
}

fn damage(path: &Path, what: &str) -> Error {
    Error::new(format!("{} {what}", path.display()))
        .with_hint("run `hookpack install` to restore the pack's files")
}

fn compare(pack: &Pack, folder: &Path) -> Result<()> {
    let mut unseen: BTreeSet<&str> = pack.files().keys().map(String::as_str).collect();
    if folder.is_dir() {
        for entry in WalkDir::new(folder).follow_root_links(false) {
            let entry = entry.map_err(Error::cannot("read", folder))?;
            if entry.file_type().is_dir() {
                continue;
            }
            let path = relative_path(entry.path(), folder)?;
            match pack.files().get(&path) {
                None => return Err(damage(entry.path(), "was added to the pack")),
                Some(file) if is_intact(file, entry.path()) => unseen.remove(path.as_str()),
                Some(_) => return Err(damage(entry.path(), "was altered")),
            };
        }
    }
    unseen
        .first()
        .map_or(Ok(()), |path| Err(damage(&folder.join(path), "is missing")))
}

fn is_intact(file: &PackFile, path: &Path) -> bool {
    let same_kind = |metadata: fs::Metadata| {
        metadata.is_file() && disk::is_executable(&metadata).is_none_or(|is| is == file.executable)
    };
    fs::symlink_metadata(path).is_ok_and(same_kind)
        && matches!(disk::read(path, file.bytes.len() as u64), Ok(Some(bytes)) if bytes == file.bytes)
}

/// Writes the files beside `folder`, then swaps them in.
fn unpack(pack: &Pack, folder: &Path) -> Result<()> {
    let fresh = folder.with_extension("new");
    remove(&fresh)?;
    for (path, file) in pack.files() {
        let path = fresh.join(path);
        Access::Private.create_dir(path.parent().unwrap_or(&fresh))?;
        let mut options = Access::Private.options(file.executable);
        let created = options.create_new(true).open(&path);
        created
            .and_then(|mut created| created.write_all(&file.bytes))
            .map_err(Error::cannot("write", &path))?;
    }
    remove(folder)?;
    fs::rename(&fresh, folder).map_err(Error::cannot("write", folder))
}

fn remove(path: &Path) -> Result<()> {
    let removed = match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_file() => fs::remove_file(path),
        Ok(_) => fs::remove_dir_all(path),
        Err(_) => Ok(()),
    };
    removed.map_err(Error::cannot("remove", path))
}
