//! A pack's files, in memory.

use std::collections::BTreeMap;

use crate::{Error, PackManifest};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PackFile {
    pub bytes: Vec<u8>,
    pub executable: bool,
}

/// A pack whose `pack.toml` is valid.
#[derive(Debug, Clone)]
pub struct Pack {
    manifest: PackManifest,
    files: BTreeMap<String, PackFile>,
}

impl Pack {
    /// Paths are relative to the pack's folder, with `/` between their parts.
    pub fn from_files(files: BTreeMap<String, PackFile>) -> Result<Self, Error> {
        let file = files
            .get("pack.toml")
            .ok_or_else(|| Error::new("the pack has no pack.toml"))?;
        let manifest = toml::from_slice(&file.bytes)
            .map_err(|error| Error::new(format!("pack.toml: {error}")))?;
        Ok(Self { manifest, files })
    }

    pub fn manifest(&self) -> &PackManifest {
        &self.manifest
    }

    pub fn files(&self) -> &BTreeMap<String, PackFile> {
        &self.files
    }
}
