//! Writing to a published folder, in an order that keeps it valid at every moment.

use std::fs::{self, File};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use super::keys::Signer;
use crate::disk::{self, Access};
use crate::document::Document;
use crate::layout::{self, Series};
use crate::{Error, Result};

/// Long past any cache's hold on a signature that names it.
const KEEP_OLD_INDEXES: Duration = Duration::from_hours(30 * 24);

const WRITERS: usize = 16;

/// A registry's folder, locked against other writers.
pub(super) struct Folder {
    pub(super) path: PathBuf,
    _lock: File,
}

impl Folder {
    pub(super) fn lock(path: &Path) -> Result<Self> {
        Ok(Self {
            _lock: Access::Public.lock(path)?,
            path: path.to_owned(),
        })
    }

    fn documents(&self, series: Series) -> Result<Vec<(u64, fs::DirEntry)>> {
        let folder = self.path.join(series.folder());
        let entries: Vec<_> = match fs::read_dir(&folder) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
            listed => listed
                .and_then(Iterator::collect)
                .map_err(Error::cannot("list", &folder))?,
        };
        let numbered = entries.into_iter().filter_map(|entry| {
            let path = format!("{}/{}", series.folder(), entry.file_name().to_str()?);
            Some((series.serial_in(&path)?, entry))
        });
        Ok(numbered.collect())
    }

    /// Above any that a killed run left behind, since a cache may hold that file for good.
    pub(super) fn next_serial(&self, series: Series) -> Result<u64> {
        let highest = self
            .documents(series)?
            .into_iter()
            .map(|(serial, _)| serial)
            .max();
        Ok(highest.unwrap_or(0).saturating_add(1))
    }

    /// Writes each file and its signature. Side by side, since the time goes on waiting for the disk.
    pub(super) fn write_signed(&self, files: &[&(String, Vec<u8>)], signer: &Signer) -> Result<()> {
        let write = |(path, bytes): &&(String, Vec<u8>)| {
            Access::Public.write_durably(&self.path.join(path), bytes)?;
            let signature_path = self.path.join(layout::signature_path(path));
            Access::Public.write_durably(&signature_path, &signer.sign(path, bytes)?)
        };
        thread::scope(|scope| {
            let shares = files.chunks(files.len().div_ceil(WRITERS).max(1));
            let writers: Vec<_> = shares
                .map(|share| scope.spawn(|| share.iter().try_for_each(write)))
                .collect();
            writers
                .into_iter()
                .try_for_each(|writer| writer.join().unwrap_or_else(|panic| resume_unwind(panic)))
        })
    }

    /// Writes a document, and then makes it the current one.
    pub(super) fn commit<D: Document>(&self, document: &D, signer: &Signer) -> Result<()> {
        let path = D::SERIES.path(document.serial());
        let bytes = serde_json::to_vec(document).map_err(Error::cannot("write", path.as_ref()))?;
        if bytes.len() as u64 > D::LIMIT {
            let (noun, limit) = (D::SERIES.noun(), disk::size_in_words(D::LIMIT));
            return Err(Error::new(format!(
                "the {noun} would pass its limit of {limit}"
            )));
        }
        Access::Public.write_durably(&self.path.join(&path), &bytes)?;
        self.replace_signature(D::SERIES, &signer.sign(&path, &bytes)?)
    }

    /// The one rename that makes a change take effect.
    fn replace_signature(&self, series: Series, signature: &[u8]) -> Result<()> {
        let path = self.path.join(series.signature_path());
        // Web servers make an ETag from the size and the time in whole seconds, so two commits
        // within a second would look the same to them.
        let previous = fs::metadata(&path).and_then(|metadata| metadata.modified());
        let now = SystemTime::now();
        let time = previous.map_or(now, |previous| now.max(previous + Duration::from_secs(1)));
        Access::Public.write_with(&path, signature, |file| {
            file.set_modified(time)?;
            file.sync_all()
        })
    }

    /// Removes old indexes, as far as it can, except those from `keep_from` on.
    pub(super) fn prune(&self, keep_from: u64) {
        for (serial, entry) in self.documents(Series::Index).unwrap_or_default() {
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            if serial < keep_from && age().is_some_and(|age| age > KEEP_OLD_INDEXES) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}
