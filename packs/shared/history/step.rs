//! Steps: what one call changed. Each is a file, `NUMBER-ID.json`.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context as _, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{History, Version, is_within};
use crate::shared::fs::list;
use crate::shared::state::StateDir;

const FORMAT: u32 = 1;
/// With no vowels, an id never spells a word.
const ID_LETTERS: &[u8] = b"23456789bcdfghjkmnpqrstvwxz";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Step {
    format: u32,
    #[serde(skip)]
    file: String,
    pub id: String,
    /// When the call began.
    pub time: Timestamp,
    /// `None` for a person's `hookpack undo`.
    pub session: Option<String>,
    /// The command, or the tool and its path, with secrets masked.
    pub call: String,
    /// False if the call was cut off or ran beside others, so that somebody else may have made the changes.
    pub is_certain: bool,
    pub changes: Vec<FileChange>,
    /// The modes of the folders that went, where they were not the usual one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) folders: BTreeMap<String, u32>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FileChange {
    /// As [`History::name_of`] gives it. Print it through [`shown`](super::shown).
    pub path: String,
    pub(crate) before: Option<Version>,
    pub(crate) after: Option<Version>,
}

impl FileChange {
    /// `added`, `deleted` or `modified`.
    pub fn kind(&self) -> &'static str {
        match (&self.before, &self.after) {
            (None, _) => "added",
            (_, None) => "deleted",
            _ => "modified",
        }
    }

    /// Whether it is at or beneath one of these names. With none, every change is.
    pub fn is_among(&self, names: &[String]) -> bool {
        names.is_empty() || names.iter().any(|name| is_within(&self.path, name))
    }

    pub(crate) fn versions(&self) -> impl Iterator<Item = &Version> {
        self.before.iter().chain(&self.after)
    }
}

impl History {
    pub(crate) fn steps_folder(&self) -> StateDir {
        self.folder.child("steps")
    }

    /// The names of the steps' files, oldest first.
    pub(crate) fn step_files(&self) -> anyhow::Result<Vec<String>> {
        let entries = list(self.steps_folder().path())?.into_iter();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let mut names: Vec<_> = names.filter(|name| number_of(name).is_some()).collect();
        names.sort_unstable();
        Ok(names)
    }

    pub(crate) fn read_step(&self, file: &str) -> anyhow::Result<Step> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let path = self.steps_folder().path().join(file);
        let read = || {
            let bytes = fs::read(&path)?;
            let header = serde_json::from_slice(&bytes);
            let Header { format } = header.context("it is damaged; move it away")?;
            ensure!(
                format == FORMAT,
                "it has format {format}; upgrade hookpack to read it"
            );
            let step = serde_json::from_slice(&bytes).context("it is damaged; move it away")?;
            let file = file.to_owned();
            Ok(Step { file, ..step })
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    /// Every step, newest first. Each is read when it is reached.
    pub fn steps(&self) -> impl Iterator<Item = anyhow::Result<Step>> {
        let files = match self.step_files() {
            Ok(files) => files.into_iter().rev().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        };
        files.into_iter().map(|file| self.read_step(&file?))
    }

    /// The step that comes next, not yet written.
    pub(crate) fn next_step(
        &self,
        time: Timestamp,
        session: Option<String>,
        call: String,
    ) -> anyhow::Result<Step> {
        let files = self.step_files()?;
        let number = files.last().and_then(|file| number_of(file)).unwrap_or(0) + 1;
        let mut seed = Sha256::digest(format!("{number} {time}"));
        let id = loop {
            let letter = |byte: &u8| char::from(ID_LETTERS[usize::from(*byte) % ID_LETTERS.len()]);
            let id: String = seed[..4].iter().map(letter).collect();
            if !files.iter().any(|file| Step::id_in(file) == id) {
                break id;
            }
            seed = Sha256::digest(seed);
        };
        Ok(Step {
            format: FORMAT,
            file: format!("{number:010}-{id}.json"),
            id,
            time,
            session,
            call,
            is_certain: true,
            changes: Vec::new(),
            folders: BTreeMap::new(),
        })
    }

    /// Returns the size of its file.
    pub(crate) fn write_step(&self, step: &Step) -> anyhow::Result<u64> {
        let bytes = serde_json::to_vec(step)?;
        self.steps_folder().write(&step.file, &bytes)?;
        Ok(bytes.len() as u64)
    }
}

impl Step {
    pub(crate) fn file(&self) -> &str {
        &self.file
    }

    pub(crate) fn id_in(file: &str) -> &str {
        file.split(['-', '.']).nth(1).unwrap_or_default()
    }

    /// Whether an error from reading a step means that it can never be read, by any version.
    pub(crate) fn is_damaged(error: &anyhow::Error) -> bool {
        error.is::<serde_json::Error>()
    }
}

fn number_of(file: &str) -> Option<u64> {
    file.split_once('-')?.0.parse().ok()
}
