//! Reading files into versions, and copying those that git does not have.

use std::collections::HashMap;
use std::fs::Metadata;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::shared::git::{Blob, BlobKind};
use crate::shared::history::{Held, History, Version, mode_of};
use crate::shared::worktree::hash_into;

pub(super) struct Disk<'a> {
    pub history: &'a History,
    /// The mode of each folder that has been met; `None` where something else stands.
    pub folders: HashMap<PathBuf, Option<u32>>,
    /// The mode that a new plain file gets.
    usual_mode: u32,
    /// The bytes added to the store.
    pub written: u64,
    /// The names of the files that could not be read.
    pub unreadable: Vec<String>,
    /// Why a copy could not be written.
    pub fault: Option<anyhow::Error>,
}

impl<'a> Disk<'a> {
    pub fn new(history: &'a History, usual_mode: u32) -> Self {
        Self {
            history,
            folders: HashMap::new(),
            usual_mode,
            written: 0,
            unreadable: Vec::new(),
            fault: None,
        }
    }

    /// The mode that git gives a program, and `mkdir` a folder.
    pub fn usual_program_mode(&self) -> u32 {
        self.usual_mode | (self.usual_mode & 0o444) >> 2
    }

    /// A committed file, as git would check it out if it had no filters.
    pub fn plain(&self, blob: &Blob) -> Option<Version> {
        let (id, held) = (blob.id.clone(), Held::Git);
        let mode = if blob.executable {
            self.usual_program_mode()
        } else {
            self.usual_mode
        };
        match blob.kind {
            BlobKind::File => Some(Version { id, mode, held }),
            BlobKind::Link => Some(Version::link_in_git(id)),
            BlobKind::Checkout => None,
        }
    }

    /// The file or link at a path. One that is reached through a link belongs to another name.
    pub fn find(&mut self, path: &Path) -> io::Result<Option<Metadata>> {
        let found = match path.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => return Err(error),
            found => found.ok().filter(|it| it.is_file() || it.is_symlink()),
        };
        Ok(found.filter(|_| path.parent().is_some_and(|it| self.is_folder(it))))
    }

    /// Whether a path is a folder, and is reached through no link.
    pub fn is_folder(&mut self, path: &Path) -> bool {
        if self.history.root.starts_with(path) {
            return true;
        } else if let Some(known) = self.folders.get(path) {
            return known.is_some();
        }
        let is_reached = path.parent().is_none_or(|above| self.is_folder(above));
        let found = path.symlink_metadata().ok();
        let mode = found
            .filter(|it| is_reached && it.is_dir())
            .map(|it| mode_of(&it));
        self.folders.insert(path.to_owned(), mode);
        mode.is_some()
    }

    /// Reads a file, and copies it unless its content is `committed` or has a copy already.
    pub fn read(&mut self, path: &Path, file: &Metadata, committed: Option<&Version>) -> Version {
        let Ok(id) = hash_into(path, &mut io::sink()) else {
            self.unreadable
                .extend(path.exists().then(|| self.history.name(path)));
            return Version::unread(file);
        };
        let (copies, mode) = (self.history.copies(), mode_of(file));
        let (id, held) = if committed.is_some_and(|it| it.id == id && it.held == Held::Git) {
            (id, Held::Git)
        } else if copies.has(&id) {
            (id, Held::Copy)
        } else {
            match copies.keep(path) {
                Ok((id, size)) => {
                    self.written += size;
                    (id, Held::Copy)
                }
                Err(error) => {
                    self.fault = path.exists().then_some(error).or(self.fault.take());
                    return Version::unread(file);
                }
            }
        };
        Version { id, mode, held }
    }
}
