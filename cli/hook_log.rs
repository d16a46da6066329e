//! The record of what the hooks did, one JSON line each, bounded in size.

use std::fs::{self, OpenOptions};
use std::path::PathBuf;
use std::time::Duration;

use hookpack_packs::internal::secrets;
use hookpack_packs::internal::state::Lines;
use hookpack_packs::protocol::{Event, Home, Outcome, Reply, Scope};
use hookpack_packs::text::clip;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::installed::Installed;

const FORMAT: u32 = 1;
/// The newer file and the older one. When the newer is full, it replaces the older.
const FILES: [&str; 2] = ["log.jsonl", "log.1.jsonl"];
const FILE_BYTES: u64 = 1 << 20;
/// A silent call is worth a line only if it took this long.
const NOTICEABLE: Duration = Duration::from_millis(100);
const SUBJECT_CHARS: usize = 300;
const REASON_CHARS: usize = 1000;

#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    #[serde(default)]
    format: u32,
    pub time: Timestamp,
    pub session: String,
    pub project: PathBuf,
    pub pack: String,
    pub scope: Scope,
    pub event: String,
    /// `None` when the pack had nothing to say.
    pub outcome: Option<Outcome>,
    pub millis: u64,
    /// The command or the file.
    pub subject: Option<String>,
    pub reason: Option<String>,
}

/// Writes down a pack's reply to an event, which `took` this long.
pub fn record(
    installed: &Installed,
    pack: &str,
    event: &Event,
    reply: &Reply,
    took: Duration,
) -> anyhow::Result<()> {
    let home = &installed.home;
    let session = home.session(&event.session_id);
    let outcome = reply.outcome();
    // A session's first call is always recorded, so that "the latest session" can be a quiet one.
    if !session.path().join("logged").exists() {
        session.open("logged", OpenOptions::new().write(true))?;
        home.prune();
    } else if outcome.is_none() && took < NOTICEABLE {
        return Ok(());
    }
    let kept = |text: &str, limit| clip(&secrets::mask(&clip(text, 4 * limit)), limit);
    let record = Record {
        format: FORMAT,
        time: Timestamp::now(),
        session: clip(&event.session_id, SUBJECT_CHARS),
        project: installed.root.to_string_lossy().into_owned().into(),
        pack: clip(pack, SUBJECT_CHARS),
        scope: installed.paths.scope,
        event: clip(&event.name, SUBJECT_CHARS),
        outcome,
        millis: took.as_millis().try_into()?,
        subject: event
            .subject()
            .filter(|_| outcome.is_some())
            .map(|subject| kept(&subject, SUBJECT_CHARS)),
        reason: reply.explanation().map(|reason| kept(reason, REASON_CHARS)),
    };
    append(home, &record)
}

fn files(home: &Home) -> [Lines; 2] {
    FILES.map(|name| Lines {
        folder: home.data(),
        name,
    })
}

fn append(home: &Home, record: &Record) -> anyhow::Result<()> {
    let [newer, older] = files(home);
    newer.append(record)?;
    if newer.end() > FILE_BYTES {
        let _lock = newer.folder.lock("log")?;
        if newer.end() > FILE_BYTES {
            fs::rename(newer.path(), older.path())?;
        }
    }
    Ok(())
}

/// Every record, newest first.
pub fn read(home: &Home) -> anyhow::Result<Vec<Record>> {
    let mut records = Vec::new();
    for file in files(home) {
        let lines = file.read_from::<Record>(0)?.into_iter().rev();
        records.extend(
            lines
                .map(|(_, record)| record)
                .filter(|it| it.format <= FORMAT),
        );
    }
    Ok(records)
}

/// What makes a session's work untrustworthy, from its records, newest first.
///
/// Weakened tests always count. A gate that gave up or could not run counts unless it passed later.
pub fn open_problems<'a>(records: &[&'a Record]) -> Vec<&'a Record> {
    let mut settled = std::collections::BTreeSet::new();
    let is_open = |record: &&Record| match record.outcome {
        Some(Outcome::LoweredBar) => true,
        Some(Outcome::GaveUp | Outcome::CouldNotRun) => settled.insert(record.pack.clone()),
        Some(Outcome::Passed) => {
            settled.insert(record.pack.clone());
            false
        }
        _ => false,
    };
    records.iter().copied().filter(is_open).collect()
}
