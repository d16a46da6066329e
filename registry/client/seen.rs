//! What this user has seen of a registry: the copy for `--offline`, and the floor against rollback.

use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::disk::{self, Access};
use crate::document::{Document, Format};
use crate::layout::Series;
use crate::{Error, MIB, PublicKey, Result};

const FILE: &str = "seen.json";

/// The newest document of a series that passed verification.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Mark {
    pub(super) serial: u64,
    pub(super) signer: PublicKey,
    pub(super) signature: String,
    /// An ETag means something only at the URL that gave it.
    pub(super) url: String,
    pub(super) etag: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Marks {
    #[serde(default)]
    format: Format,
    keys: Option<Mark>,
    index: Option<Mark>,
}

/// Locked while it lives, so that two runs cannot lower each other's floor.
pub(super) struct Seen {
    folder: PathBuf,
    marks: Marks,
    _lock: File,
}

impl Seen {
    pub(super) fn open(cache: &Path, root: &PublicKey) -> Result<Self> {
        let folder = cache.join(root.file_name());
        let lock = Access::Private.lock(&folder)?;
        let path = folder.join(FILE);
        let marks = disk::read(&path, MIB)?.map(|bytes| serde_json::from_slice(&bytes));
        let marks = marks.transpose().map_err(|error| {
            Error::cannot("read", &path)(error)
                .with_hint("delete it, and the registry's current index is taken as the newest")
        })?;
        Ok(Self {
            folder,
            marks: marks.unwrap_or_default(),
            _lock: lock,
        })
    }

    pub(super) fn mark(&self, series: Series) -> Option<&Mark> {
        match series {
            Series::Keys => self.marks.keys.as_ref(),
            Series::Index => self.marks.index.as_ref(),
        }
    }

    fn copy_path(&self, series: Series) -> PathBuf {
        self.folder.join(series.folder()).with_extension("json")
    }

    /// The last copy of a document. The caller verifies it.
    pub(super) fn copy<D: Document>(&self) -> Option<Vec<u8>> {
        disk::read(&self.copy_path(D::SERIES), D::LIMIT).ok()?
    }

    pub(super) fn keep_copy(&self, series: Series, bytes: &[u8]) -> Result<()> {
        Access::Private.write(&self.copy_path(series), bytes)
    }

    pub(super) fn record(&mut self, series: Series, mark: Mark) -> Result<()> {
        if self.mark(series) == Some(&mark) {
            return Ok(());
        }
        match series {
            Series::Keys => self.marks.keys = Some(mark),
            Series::Index => self.marks.index = Some(mark),
        }
        let path = self.folder.join(FILE);
        let bytes = serde_json::to_vec(&self.marks).map_err(Error::cannot("write", &path))?;
        Access::Private.write_durably(&path, &bytes)
    }
}
