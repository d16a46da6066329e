//! Copies of files: one gzip file for each content, named by its id.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;

use crate::shared::state::StateDir;
use crate::shared::worktree::hash_into;

pub(crate) struct Copies(pub StateDir);

impl Copies {
    fn path(&self, id: &str) -> PathBuf {
        self.0.path().join(id)
    }

    /// A crash of the machine can leave a copy empty.
    pub fn has(&self, id: &str) -> bool {
        self.size(id) > 0
    }

    pub fn size(&self, id: &str) -> u64 {
        self.path(id).metadata().map_or(0, |copy| copy.len())
    }

    /// Copies a file, or what a link says. Returns the id of what it read, and the size of the copy.
    pub fn keep(&self, path: &Path) -> anyhow::Result<(String, u64)> {
        let folder = self.0.create()?;
        let attempt = || -> io::Result<_> {
            let draft = tempfile::NamedTempFile::new_in(folder)?;
            let mut packer = GzEncoder::new(draft, Compression::fast());
            let id = hash_into(path, &mut packer)?;
            let copy = packer.finish()?.persist(self.path(&id))?;
            Ok((id, copy.metadata()?.len()))
        };
        attempt().with_context(|| format!("cannot copy {} to {}", path.display(), folder.display()))
    }

    /// A damaged copy is an error, by gzip's own checksum.
    pub fn write_to(&self, id: &str, to: &mut impl Write) -> io::Result<()> {
        io::copy(&mut GzDecoder::new(File::open(self.path(id))?), to).map(drop)
    }

    pub(super) fn read(&self, id: &str, limit: u64) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        let copy = GzDecoder::new(File::open(self.path(id)).ok()?);
        let size = copy.take(limit + 1).read_to_end(&mut bytes).ok()?;
        (size as u64 <= limit).then_some(bytes)
    }
}
