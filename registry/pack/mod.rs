//! A pack's files, in memory.

pub(crate) mod archive;
mod folder;
mod manifest;
mod paths;

pub use paths::may_place;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub(crate) use self::folder::relative_path;
pub use self::manifest::{Hook, PackManifest, Run};
use crate::disk::size_in_words;
use crate::{Error, MIB, Result};

const MAX_FILES: usize = 2000;
const MAX_UNPACKED: u64 = 64 * MIB;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PackFile {
    pub bytes: Vec<u8>,
    pub executable: bool,
}

/// A pack that is within the limits, with a valid `pack.toml` and paths that are safe everywhere.
#[derive(Debug, Clone)]
pub struct Pack {
    manifest: PackManifest,
    files: BTreeMap<String, PackFile>,
}

/// Counts files as they are met, so that a pack past the limits is refused before it is read.
#[derive(Default)]
struct Tally {
    files: usize,
    bytes: u64,
}

impl Tally {
    fn add(&mut self, size: u64) -> Result<()> {
        self.files += 1;
        self.bytes = self.bytes.saturating_add(size);
        let excess = if self.files > MAX_FILES {
            format!("{MAX_FILES} files")
        } else if self.bytes > MAX_UNPACKED {
            format!("{} unpacked", size_in_words(MAX_UNPACKED))
        } else {
            return Ok(());
        };
        Err(past_limit(&excess))
    }
}

fn past_limit(limit: &str) -> Error {
    Error::new(format!("the pack is past the limit of {limit}"))
        .with_hint("its author can leave files out with `exclude` in pack.toml")
}

impl Pack {
    /// Paths are relative to the pack's folder, with `/` between their parts.
    pub fn from_files(files: BTreeMap<String, PackFile>) -> Result<Self> {
        let mut tally = Tally::default();
        for file in files.values() {
            tally.add(file.bytes.len() as u64)?;
        }
        paths::check_all(files.keys().map(String::as_str))?;
        let file = files
            .get(manifest::FILE)
            .ok_or_else(|| Error::new("the pack has no pack.toml"))?;
        let manifest = PackManifest::parse(&file.bytes)?;
        let pack = Self { manifest, files };
        pack.check_placed_files()
            .map_err(|error| error.within("pack.toml: [files]"))?;
        Ok(pack)
    }

    pub fn manifest(&self) -> &PackManifest {
        &self.manifest
    }

    pub fn files(&self) -> &BTreeMap<String, PackFile> {
        &self.files
    }

    pub(crate) fn readme(&self) -> Option<&[u8]> {
        let mut files = self.files.iter();
        let (_, file) = files.find(|(path, _)| path.eq_ignore_ascii_case("README.md"))?;
        Some(&file.bytes)
    }

    /// Each file to place, by its path under `.claude/`. A folder is given file by file.
    pub fn placed_files(&self) -> impl Iterator<Item = (String, &PackFile)> {
        self.manifest.files.iter().flat_map(|(target, source)| {
            let target = target.trim_end_matches('/');
            self.beneath(source)
                .map(move |(rest, file)| (format!("{target}{rest}"), file))
        })
    }

    /// The file at `source`, or the files in that folder, each with the rest of its path.
    fn beneath(&self, source: &str) -> impl Iterator<Item = (&str, &PackFile)> {
        let source = source.trim_start_matches("./").trim_end_matches('/');
        let candidates = self.files.range(source.to_owned()..);
        candidates
            .map_while(move |(path, file)| Some((path.strip_prefix(source)?, file)))
            .filter(|(rest, _)| rest.is_empty() || rest.starts_with('/'))
    }

    fn check_placed_files(&self) -> Result<()> {
        for (target, source) in &self.manifest.files {
            match self.beneath(source).next() {
                None => return Err(Error::new(format!("{source:?} is not in the pack"))),
                Some(("", _)) if target.ends_with('/') => {
                    return Err(Error::new(format!(
                        "{target:?} is a folder but {source:?} is a file; give the file's whole path"
                    )));
                }
                Some(_) => {}
            }
        }
        let mut tally = Tally::default();
        let mut targets = Vec::new();
        for (target, file) in self.placed_files() {
            tally.add(file.bytes.len() as u64)?;
            targets.push(target);
        }
        paths::check_all(targets.iter().map(String::as_str))?;
        targets
            .iter()
            .try_for_each(|target| paths::check_target(target))
    }
}
