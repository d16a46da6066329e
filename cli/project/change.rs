//! Replacing files so that a kill or a full disk at any step leaves each of them whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use hookpack_packs::internal::agent::Agent;
use hookpack_packs::internal::agent::settings::{Entry, Fault, SettingsText};
use hookpack_packs::protocol::Scope;
use tempfile::TempPath;

use super::{ScopePaths, links};
use crate::output::failure;
use hookpack_packs::internal::fs::{MAX_DOCUMENT, read};

/// A file as it was read.
#[derive(Debug, Clone)]
pub struct FileSnapshot {
    /// How to call it in a message: from the project's root, with the real file if it is linked.
    pub name: String,
    pub real: PathBuf,
    /// `None` if there was no file.
    pub bytes: Option<Vec<u8>>,
}

impl FileSnapshot {
    pub fn read(paths: &ScopePaths, path: &Path) -> anyhow::Result<Self> {
        let real = links::follow(path, (paths.scope != Scope::User).then_some(&paths.root))?;
        let short = |path: &Path| {
            path.strip_prefix(&paths.root)
                .unwrap_or(path)
                .display()
                .to_string()
        };
        let name = if real == path {
            short(path)
        } else {
            format!("{} (really {})", short(path), short(&real))
        };
        let bytes = read(&real, MAX_DOCUMENT).with_context(|| format!("cannot read {name}"))?;
        Ok(Self { name, real, bytes })
    }

    /// Empty if there was no file.
    pub fn text(&self) -> anyhow::Result<&str> {
        str::from_utf8(self.bytes.as_deref().unwrap_or_default()).map_err(|error| {
            failure(
                format!("{} is not UTF-8 text: {error}", self.name),
                "save it as UTF-8",
            )
        })
    }

    /// hookpack's entries in it, if it is an agent's settings.
    pub fn entries(&self, agent: Agent) -> anyhow::Result<Vec<Entry>> {
        let text = SettingsText::new(agent, self.bytes.as_deref().unwrap_or_default());
        let found = text.and_then(|text| Ok(text.parse()?.entries()));
        found.map_err(|fault| self.refusal(fault))
    }

    pub fn refusal(&self, fault: Fault) -> anyhow::Error {
        failure(format!("{}, {fault}", self.name), fault.fix)
    }

    /// The change to new content, or to no file; `None` if that is no change.
    pub fn change_to(&self, after: Option<impl Into<Vec<u8>>>) -> Option<Change> {
        let after = after.map(Into::into);
        (after != self.bytes).then(|| Change {
            file: self.clone(),
            after,
            executable: false,
        })
    }
}

#[derive(Debug)]
pub struct Change {
    pub file: FileSnapshot,
    /// `None` deletes the file.
    pub after: Option<Vec<u8>>,
    /// For a new file. An existing one keeps its mode.
    pub executable: bool,
}

impl Change {
    pub fn diff(&self) -> String {
        let text = |bytes: &Option<Vec<u8>>| {
            String::from_utf8_lossy(bytes.as_deref().unwrap_or_default()).into_owned()
        };
        let label = |bytes: &Option<Vec<u8>>| {
            if bytes.is_some() {
                self.file.name.as_str()
            } else {
                "/dev/null"
            }
        };
        let (before, after) = (text(&self.file.bytes), text(&self.after));
        crate::output::unified_diff(&before, &after, label(&self.file.bytes), label(&self.after))
    }

    /// Writes the new content beside the file. Its name is fixed, so the next run clears up after a kill.
    fn stage(&self, is_second: bool, made: &mut Vec<PathBuf>) -> io::Result<Option<TempPath>> {
        let real = &self.file.real;
        let temporary = |suffix: &str| real.with_added_extension(format!("hookpack-{suffix}"));
        for suffix in ["new", "next"].into_iter().filter(|_| !is_second) {
            let _ = fs::remove_file(temporary(suffix));
        }
        let Some(bytes) = &self.after else {
            return Ok(None);
        };
        if bytes.len() as u64 > MAX_DOCUMENT {
            // It could not be read again, and so never be removed.
            let cause = format!("it would be over the limit of {} MiB", MAX_DOCUMENT >> 20);
            return Err(io::Error::other(cause));
        }
        // One that is mounted read-only would otherwise fail after other files have been replaced.
        if real.is_file()
            && let Err(error) = File::options().append(true).open(real)
            && error.kind() == io::ErrorKind::ReadOnlyFilesystem
        {
            return Err(error);
        }
        let missing: Vec<_> = real
            .ancestors()
            .skip(1)
            .take_while(|folder| !folder.exists())
            .collect();
        for folder in missing.into_iter().rev() {
            fs::create_dir(folder)?;
            made.push(folder.to_owned());
        }
        let path = temporary(if is_second { "next" } else { "new" });
        let mut file = create_like(&path, fs::metadata(real).ok(), self.executable)?;
        let path = TempPath::try_from_path(path)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        Ok(Some(path))
    }

    /// The client and the user's editor take no lock, so the file is compared once more.
    fn check_untouched(&self) -> anyhow::Result<()> {
        if read(&self.file.real, MAX_DOCUMENT).is_ok_and(|now| now == self.file.bytes) {
            return Ok(());
        }
        Err(failure(
            format!("another program changed {} just now", self.file.name),
            "run the command again",
        ))
    }
}

#[cfg(unix)]
fn create_like(path: &Path, old: Option<fs::Metadata>, executable: bool) -> io::Result<File> {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
    let mode = if old.is_some() {
        0o600
    } else if executable {
        0o777
    } else {
        0o666
    };
    let file = File::options()
        .write(true)
        .create_new(true)
        .mode(mode)
        .open(path)?;
    if let Some(old) = old {
        // Only root can give a file away, and only root would otherwise take it over.
        let _ = fchown(&file, Some(old.uid()), Some(old.gid()));
        file.set_permissions(old.permissions())?;
    }
    Ok(file)
}

#[cfg(not(unix))]
fn create_like(path: &Path, _old: Option<fs::Metadata>, _executable: bool) -> io::Result<File> {
    File::create_new(path)
}

/// Writes everything out first, so that a full disk changes nothing, then renames in order.
pub fn apply(changes: &[&Change]) -> anyhow::Result<()> {
    let mut made = Vec::new();
    let result = stage_then_rename(changes, &mut made);
    if result.is_err() {
        for folder in made.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
    }
    result
}

fn stage_then_rename(changes: &[&Change], made: &mut Vec<PathBuf>) -> anyhow::Result<()> {
    let cannot_write = |change: &Change, error: io::Error| {
        failure(
            format!("cannot write {}: {error}", change.file.name),
            "every file is still whole; fix the cause and run the command again",
        )
    };
    let mut seen = std::collections::HashSet::new();
    let mut staged = Vec::new();
    for change in changes {
        let is_second = !seen.insert(&change.file.real);
        staged.push(
            change
                .stage(is_second, made)
                .map_err(|error| cannot_write(change, error))?,
        );
    }
    for (change, temporary) in changes.iter().zip(staged) {
        change.check_untouched()?;
        let done = match temporary {
            Some(temporary) => match temporary.persist(&change.file.real) {
                // A file that is mounted into a container cannot be replaced, only rewritten.
                Err(busy) if busy.error.kind() == io::ErrorKind::ResourceBusy => fs::write(
                    &change.file.real,
                    change.after.as_deref().unwrap_or_default(),
                ),
                persisted => persisted.map_err(io::Error::from),
            },
            None => fs::remove_file(&change.file.real),
        };
        done.map_err(|error| cannot_write(change, error))?;
    }
    Ok(())
}
