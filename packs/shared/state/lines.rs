//! A private file that only grows, with one JSON value to a line.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, ErrorKind, Seek, SeekFrom, Write};
use std::path::PathBuf;

use anyhow::Context as _;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::StateDir;

#[derive(Debug, Clone)]
pub struct Lines {
    pub folder: StateDir,
    pub name: &'static str,
}

impl Lines {
    pub fn path(&self) -> PathBuf {
        self.folder.path().join(self.name)
    }

    /// Its length in bytes. Every later line starts at or after it, so it orders lines without a clock.
    pub fn end(&self) -> u64 {
        self.path().metadata().map_or(0, |file| file.len())
    }

    /// Appends in one write, so that hooks running side by side need no lock.
    pub fn append(&self, value: &impl Serialize) -> anyhow::Result<()> {
        // The line end comes first too, so that a line cut short by a full disk spoils no other.
        let line = format!("\n{}\n", serde_json::to_string(value)?);
        let mut file = self
            .folder
            .open(self.name, OpenOptions::new().append(true))?;
        let written = file.write_all(line.as_bytes());
        written.with_context(|| format!("cannot write {}", self.path().display()))
    }

    /// Fails if a line could not be added to the file, which exists.
    pub fn check_writable(&self) -> anyhow::Result<()> {
        let opened = OpenOptions::new().append(true).open(self.path());
        opened.with_context(|| format!("cannot write {}", self.path().display()))?;
        Ok(())
    }

    /// The whole values from offset `start` on, oldest first, each with its own offset.
    pub fn read_from<T: DeserializeOwned>(&self, start: u64) -> anyhow::Result<Vec<(u64, T)>> {
        let mut values = Vec::new();
        self.scan(start, |at, value| values.extend(value.map(|it| (at, it))))?;
        Ok(values)
    }

    /// Visits each line from offset `start` on, with its own offset. A damaged one is `None`.
    pub fn scan<T: DeserializeOwned>(
        &self,
        start: u64,
        mut visit: impl FnMut(u64, Option<T>),
    ) -> anyhow::Result<()> {
        let read = File::open(self.path()).and_then(|mut file| {
            if file.seek(SeekFrom::End(0))? < start {
                return Err(io::Error::other("a part of it is gone"));
            }
            file.seek(SeekFrom::Start(start))?;
            let mut offset = start;
            for line in BufReader::new(file).split(b'\n') {
                let line = line?;
                if !line.is_empty() {
                    visit(offset, serde_json::from_slice(&line).ok());
                }
                offset += line.len() as u64 + 1;
            }
            Ok(())
        });
        match read {
            Err(error) if error.kind() == ErrorKind::NotFound && start == 0 => Ok(()),
            read => read.with_context(|| format!("cannot read {}", self.path().display())),
        }
    }
}
