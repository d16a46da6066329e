//! Reading and writing files so that a reader never sees half of one.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// Who may read what is written.
#[derive(Clone, Copy)]
pub(crate) enum Access {
    Private,
    /// Whatever the umask allows: a web server has to read it.
    Public,
}

#[cfg(unix)]
impl Access {
    fn mode(self, executable: bool) -> u32 {
        let all = if executable { 0o777 } else { 0o666 };
        match self {
            Self::Private => all & 0o700,
            Self::Public => all,
        }
    }
}

#[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has modes"))]
impl Access {
    pub(crate) fn create_dir(self, path: &Path) -> Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, self.mode(true));
        let made = builder.recursive(true).create(path);
        made.map_err(Error::cannot("create", path))
    }

    pub(crate) fn options(self, executable: bool) -> OpenOptions {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, self.mode(executable));
        options.write(true);
        options
    }

    /// Waits for the folder's lock, which is held until the file is dropped.
    pub(crate) fn lock(self, folder: &Path) -> Result<File> {
        self.create_dir(folder)?;
        let path = folder.join(".lock");
        let opened = self.options(false).create(true).open(&path);
        let locked = opened.and_then(|file| file.lock().map(|()| file));
        locked.map_err(Error::cannot("lock", &path))
    }

    /// Replaces a file whole. For what can be made again if the power fails.
    pub(crate) fn write(self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.write_with(path, bytes, |_| Ok(()))
    }

    /// Replaces a file whole, with its bytes on the disk before it has its name.
    pub(crate) fn write_durably(self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.write_with(path, bytes, File::sync_all)
    }

    pub(crate) fn write_with(
        self,
        path: &Path,
        bytes: &[u8],
        finish: impl FnOnce(&File) -> io::Result<()>,
    ) -> Result<()> {
        let folder = path.parent().unwrap_or(path);
        self.create_dir(folder)?;
        let create = |path: &Path| self.options(false).create_new(true).open(path);
        let attempt = || -> io::Result<()> {
            let mut file: NamedTempFile = tempfile::Builder::new().make_in(folder, create)?;
            file.write_all(bytes)?;
            finish(file.as_file())?;
            file.persist(path)?;
            Ok(())
        };
        attempt().map_err(Error::cannot("write", path))
    }
}

/// A plain file's bytes, or `None` if there is no such file.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    let attempt = || -> io::Result<Vec<u8>> {
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        if metadata.len() > limit {
            let problem = format!("it is larger than {}", size_in_words(limit));
            return Err(io::Error::other(problem));
        }
        let mut bytes = Vec::with_capacity(metadata.len().try_into().unwrap_or(0));
        File::open(path)?.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    match attempt() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some).map_err(Error::cannot("read", path)),
    }
}

pub(crate) fn read_required(path: &Path, limit: u64) -> Result<Vec<u8>> {
    read(path, limit)?.ok_or_else(|| Error::new(format!("{} is missing", path.display())))
}

/// `None` where the platform has no such mark.
pub(crate) fn is_executable(metadata: &fs::Metadata) -> Option<bool> {
    #[cfg(unix)]
    let mode = Some(std::os::unix::fs::MetadataExt::mode(metadata));
    #[cfg(not(unix))]
    let (mode, _) = (None::<u32>, metadata);
    mode.map(|mode| mode & 0o100 != 0)
}

pub(crate) fn size_in_words(bytes: u64) -> String {
    if bytes > 0 && bytes.is_multiple_of(crate::MIB) {
        format!("{} MiB", bytes / crate::MIB)
    } else {
        format!("{bytes} bytes")
    }
}
