//! Private folders of versioned JSON files, safe against hooks that run side by side.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context as _, anyhow, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::shared::fs::{fingerprint, list};

const KEEP_FOR: Duration = Duration::from_hours(30 * 24);
const KEEP_AT_MOST: usize = 200;
/// A session that has been quiet for less than this may still be open.
const IN_USE_FOR: Duration = Duration::from_hours(7 * 24);

/// A value that is kept as `NAME.json` in a [`StateDir`].
pub trait Stored: Serialize + DeserializeOwned + Default {
    const NAME: &'static str;
    const FORMAT: u32 = 1;
    /// Whether the user would miss it. A damaged file is then an error, and otherwise starts afresh.
    const PRECIOUS: bool = false;
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    #[serde(default = "first_format")]
    format: u32,
    data: T,
}

fn first_format() -> u32 {
    1
}

/// A folder that only the user can read. It is made on the first write.
#[derive(Debug, Clone)]
pub struct StateDir(PathBuf);

/// A safe file name for any text.
pub(crate) fn file_name_for(text: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || c == '-';
    if (1..=64).contains(&text.len()) && text.chars().all(plain) {
        text.to_owned()
    } else {
        fingerprint(text)
    }
}

impl StateDir {
    pub(super) fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    #[must_use]
    pub fn child(&self, name: &str) -> Self {
        Self(self.0.join(name))
    }

    /// Makes the folder, and any above it, with mode 0700.
    pub fn create(&self) -> anyhow::Result<&Path> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let made = builder.recursive(true).create(&self.0);
        made.with_context(|| format!("cannot create {}", self.0.display()))?;
        Ok(&self.0)
    }

    /// Opens a file here, creating it with mode 0600 if need be.
    pub fn open(&self, name: &str, options: &mut OpenOptions) -> anyhow::Result<File> {
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
        let path = self.0.join(name);
        let mut opened = options.create(true).open(&path);
        if opened
            .as_ref()
            .is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
        {
            self.create()?;
            opened = options.open(&path);
        }
        opened.with_context(|| format!("cannot open {}", path.display()))
    }

    /// Opens `NAME.lock`, for the caller to lock.
    pub fn lock_file(&self, name: &str) -> anyhow::Result<File> {
        self.open(&format!("{name}.lock"), OpenOptions::new().write(true))
    }

    /// Waits for a lock, which is held until the file is dropped.
    pub fn lock(&self, name: &str) -> anyhow::Result<File> {
        let file = self.lock_file(name)?;
        file.lock()
            .with_context(|| format!("cannot lock {name} in {}", self.0.display()))?;
        Ok(file)
    }

    /// Replaces a file whole, so that a reader never sees half of it.
    pub fn write(&self, name: &str, bytes: &[u8]) -> anyhow::Result<()> {
        self.replace(name, bytes, false)
    }

    fn replace(&self, name: &str, bytes: &[u8], durable: bool) -> anyhow::Result<()> {
        let (folder, path) = (self.create()?, self.0.join(name));
        let attempt = || -> io::Result<()> {
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(bytes)?;
            if durable {
                file.as_file().sync_all()?;
            }
            file.persist(&path)?;
            Ok(())
        };
        attempt().with_context(|| format!("cannot write {}", path.display()))
    }

    /// The stored value, or the default if there is none.
    pub fn load<T: Stored>(&self) -> anyhow::Result<T> {
        let path = self.0.join(format!("{}.json", T::NAME));
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(T::default()),
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        match serde_json::from_slice::<Envelope<T>>(&bytes) {
            Ok(stored) if stored.format == T::FORMAT => Ok(stored.data),
            _ if !T::PRECIOUS => Ok(T::default()),
            Ok(stored) => bail!(
                "{} has format {}; upgrade hookpack to read it",
                path.display(),
                stored.format
            ),
            Err(error) => bail!(
                "{} is damaged or from a newer hookpack ({error}); fix it or move it away",
                path.display()
            ),
        }
    }

    /// Replaces the stored value, for a caller that holds a lock of its own.
    pub(crate) fn save<T: Stored>(&self, data: &T) -> anyhow::Result<()> {
        let bytes = serde_json::to_vec(&Envelope {
            format: T::FORMAT,
            data,
        })?;
        self.replace(&format!("{}.json", T::NAME), &bytes, T::PRECIOUS)
    }

    /// Changes the stored value under a lock. Nothing is written if it stays the same.
    pub fn update<T: Stored, R>(&self, change: impl FnOnce(&mut T) -> R) -> anyhow::Result<R> {
        let encode = |data: &T| {
            serde_json::to_vec(&Envelope {
                format: T::FORMAT,
                data,
            })
        };
        let _lock = self.lock(T::NAME)?;
        let mut value = self.load::<T>()?;
        let before = encode(&value)?;
        let result = change(&mut value);
        let after = encode(&value)?;
        if after != before {
            self.replace(&format!("{}.json", T::NAME), &after, T::PRECIOUS)?;
        }
        Ok(result)
    }

    /// Fails if no file can be written here, as on a disk that is full or read-only.
    #[doc(hidden)]
    pub fn check_writable(&self) -> anyhow::Result<()> {
        let file = tempfile::NamedTempFile::new_in(self.create()?);
        let written = file.and_then(|mut file| file.write_all(&[b' '; 8 << 10]));
        // The error's own text would name the temporary file.
        written.map_err(|error| anyhow!("cannot write in {}: {}", self.0.display(), error.kind()))
    }

    /// The folders inside this one.
    pub(crate) fn children(&self) -> anyhow::Result<Vec<Self>> {
        let paths = list(&self.0)?.into_iter().map(|entry| entry.path());
        Ok(paths.filter(|path| path.is_dir()).map(Self).collect())
    }

    /// What is in the folder, with the time that each was last written to.
    pub(crate) fn newest_first(&self) -> Vec<(SystemTime, PathBuf)> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let dated =
            |entry: fs::DirEntry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()));
        let mut all: Vec<_> = entries.filter_map(dated).collect();
        all.sort_unstable_by(|a, b| b.cmp(a));
        all
    }

    /// Removes all but the newest files, as far as it can.
    #[doc(hidden)]
    pub fn keep_newest(&self, count: usize) {
        for (_, old) in self.newest_first().into_iter().skip(count) {
            let _ = fs::remove_file(old);
        }
    }

    /// Removes the subfolders that are long unused, or beyond the newest few hundred and not in use.
    pub(super) fn prune(&self) {
        for (rank, (changed, folder)) in self.newest_first().into_iter().enumerate() {
            let limit = if rank < KEEP_AT_MOST {
                KEEP_FOR
            } else {
                IN_USE_FOR
            };
            let is_old = |time: &SystemTime| time.elapsed().is_ok_and(|age| age > limit);
            // Appending to a file does not change its folder's time.
            let files = || Self(folder.clone()).newest_first();
            if is_old(&changed) && files().iter().all(|(written, _)| is_old(written)) {
                let _ = fs::remove_dir_all(folder);
            }
        }
    }
}
