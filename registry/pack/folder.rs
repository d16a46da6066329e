//! Reading a pack from its author's folder.

use std::collections::BTreeMap;
use std::path::Path;

use globset::{Glob, GlobSet, GlobSetBuilder};
use walkdir::{DirEntry, WalkDir};

use super::{MAX_UNPACKED, Pack, PackFile, PackManifest, Tally, manifest};
use crate::layout::Series;
use crate::{Error, Result, disk};

const NEVER_TAKEN: [&str; 5] = [".git", ".DS_Store", "__pycache__", "root.key", "index.key"];

impl Pack {
    /// Reads a folder, less what `exclude` matches, `.git`, `.env` and any secret key. A path to
    /// a `pack.toml` stands for its folder, so that a glob can pick the packs out of other folders.
    pub fn from_dir(path: &Path) -> Result<Self> {
        let folder = match path.parent().filter(|_| path.ends_with(manifest::FILE)) {
            Some(parent) if parent.as_os_str().is_empty() => Path::new("."),
            Some(parent) => parent,
            None => path,
        };
        read_files(folder)
            .and_then(Self::from_files)
            .map_err(|error| error.within(folder.display()))
    }
}

fn read_files(folder: &Path) -> Result<BTreeMap<String, PackFile>> {
    let manifest = disk::read(&folder.join(manifest::FILE), MAX_UNPACKED)?.ok_or_else(|| {
        Error::new("there is no pack.toml here")
            .with_hint("name a pack's folder, or make one with `hookpack pack new NAME`")
    })?;
    let excluded = exclusions(&PackManifest::parse(&manifest)?.exclude)?;
    let wanted = |entry: &DirEntry| {
        let path = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        let is_registry = || entry.path().join(Series::Keys.signature_path()).exists();
        path == Path::new(manifest::FILE)
            || !(excluded.is_match(path) || holds_variables(path) || is_registry())
    };
    let (mut files, mut tally) = (BTreeMap::new(), Tally::default());
    let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(wanted) {
        let entry = entry.map_err(Error::cannot("read", folder))?;
        if entry.file_type().is_dir() {
            continue;
        }
        let path = relative_path(entry.path(), folder)?;
        if !entry.file_type().is_file() {
            let message = format!("{path} is a link or a special file");
            return Err(Error::new(message)
                .with_hint("a pack holds plain files only: copy it in, or add it to `exclude`"));
        }
        let metadata = entry
            .metadata()
            .map_err(Error::cannot("read", entry.path()))?;
        tally.add(metadata.len())?;
        let bytes = disk::read_required(entry.path(), MAX_UNPACKED)?;
        if !is_secret_key(&bytes) {
            let executable = disk::is_executable(&metadata).unwrap_or(bytes.starts_with(b"#!"));
            files.insert(path, PackFile { bytes, executable });
        }
    }
    Ok(files)
}

/// The path from `folder`, with `/` between its parts.
pub(crate) fn relative_path(path: &Path, folder: &Path) -> Result<String> {
    let parts = path.strip_prefix(folder).unwrap_or(path).iter();
    let parts: Option<Vec<&str>> = parts.map(|part| part.to_str()).collect();
    parts
        .map(|parts| parts.join("/"))
        .ok_or_else(|| Error::new(format!("the name of {} is not UTF-8", path.display())))
}

/// As in `.gitignore`, a pattern with no `/` before its end matches at any depth.
fn exclusions(patterns: &[String]) -> Result<GlobSet> {
    let invalid = |error| Error::new(format!("pack.toml: exclude: {error}"));
    let mut set = GlobSetBuilder::new();
    for pattern in patterns.iter().map(String::as_str).chain(NEVER_TAKEN) {
        let pattern = pattern.trim_end_matches('/');
        let glob = if pattern.contains('/') {
            Glob::new(pattern.trim_start_matches("./").trim_start_matches('/'))
        } else {
            Glob::new(&format!("**/{pattern}"))
        };
        set.add(glob.map_err(invalid)?);
    }
    set.build().map_err(invalid)
}

/// `.env`, `.env.production` and the like, but not a template for them.
fn holds_variables(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_template = [".example", ".sample", ".template"]
        .iter()
        .any(|end| name.ends_with(end));
    (name == ".env" || name.starts_with(".env.")) && !is_template
}

/// A minisign, PEM or OpenSSH secret key, under whatever name.
fn is_secret_key(bytes: &[u8]) -> bool {
    const MINISIGN_SECRET_LENGTH: usize = 212;
    let mut lines = bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let first = lines.next().unwrap_or_default();
    let is_minisign = |line: &[u8]| line.starts_with(b"RW") && line.len() == MINISIGN_SECRET_LENGTH;
    (first.starts_with(b"-----BEGIN ") && first.ends_with(b"PRIVATE KEY-----"))
        || (first.starts_with(b"untrusted comment:") && lines.next().is_some_and(is_minisign))
}
