//! The session's record: one line of JSON for each act, in a private file of bounded size.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context as _;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::protocol::{StateDir, Stored};

const CURRENT: &str = "receipts.jsonl";
const PREVIOUS: &str = "receipts.old.jsonl";
const FORMAT: u32 = 1;
/// At this size the file replaces the previous one, and a new one begins.
const ROTATE_AT: u64 = 4 << 20;

/// How a command line ended, as a whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Exit {
    Passed,
    /// With the exit status, if there was one.
    Failed(Option<i32>),
    /// It went to the background, timed out or was interrupted.
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Runner {
    Agent,
    VerifyGate,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Run {
    pub command: String,
    /// The working directory when it ended.
    pub dir: PathBuf,
    pub exit: Exit,
    pub by: Runner,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Act {
    Ran(Run),
    /// An edit tool changed this file.
    Edited {
        path: PathBuf,
    },
    /// verify-gate will run this at the next stop.
    Announced {
        command: String,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    format: Option<u32>,
    /// When the act ended.
    pub at: Timestamp,
    pub act: Act,
}

impl Entry {
    pub(super) fn new(at: Timestamp, act: Act) -> Self {
        let format = Some(FORMAT);
        Self { format, at, act }
    }
}

/// Which session last worked in a project, for a person who asks without a session id.
#[derive(Default, Serialize, Deserialize)]
struct LatestSession(Option<String>);

impl Stored for LatestSession {
    const NAME: &'static str = "latest-session";
}

pub(crate) struct Journal<'a> {
    context: &'a Context,
    session: String,
    folder: StateDir,
}

impl<'a> Journal<'a> {
    pub(crate) fn of(context: &'a Context, session: &str) -> Self {
        Self {
            context,
            session: session.to_owned(),
            folder: context.home.session(session),
        }
    }

    /// The journal of the session that last worked in this project.
    pub(crate) fn latest(context: &'a Context) -> anyhow::Result<Option<Self>> {
        let LatestSession(session) = context.home.tree(&context.root).load()?;
        Ok(session.map(|session| Self::of(context, &session)))
    }

    pub(crate) fn session(&self) -> &str {
        &self.session
    }

    pub(crate) fn mark_latest(&self) -> anyhow::Result<()> {
        let tree = self.context.home.tree(&self.context.root);
        tree.update(|latest: &mut LatestSession| latest.0 = Some(self.session.clone()))
    }

    /// Appends in one write, so that hooks running side by side need no lock.
    pub(crate) fn record(&self, act: Act) -> anyhow::Result<()> {
        let entry = Entry::new(Timestamp::now(), act);
        // The line end comes first, so that a write cut short spoils no other entry.
        let mut line = vec![b'\n'];
        serde_json::to_writer(&mut line, &entry)?;
        let mut file = self.folder.open(CURRENT, OpenOptions::new().append(true))?;
        let size = file.metadata()?.len();
        file.write_all(&line)
            .with_context(|| format!("cannot write {}", self.path(CURRENT).display()))?;
        match size {
            0 => self.mark_latest(),
            ROTATE_AT.. => self.rotate(),
            _ => Ok(()),
        }
    }

    fn rotate(&self) -> anyhow::Result<()> {
        let _lock = self.folder.lock("receipts")?;
        let current = self.path(CURRENT);
        if fs::metadata(&current).is_ok_and(|file| file.len() >= ROTATE_AT) {
            fs::rename(&current, self.path(PREVIOUS))
                .with_context(|| format!("cannot rename {}", current.display()))?;
        }
        Ok(())
    }

    /// Every entry that is still kept, oldest first.
    pub(crate) fn entries(&self) -> anyhow::Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for path in [self.path(PREVIOUS), self.path(CURRENT)] {
            let bytes = match fs::read(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                read => read.with_context(|| format!("cannot read {}", path.display()))?,
            };
            let lines = bytes.split(|&byte| byte == b'\n');
            let whole = lines.filter_map(|line| serde_json::from_slice::<Entry>(line).ok());
            entries.extend(whole.filter(|entry| entry.format.unwrap_or(1) == FORMAT));
        }
        Ok(entries)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}
