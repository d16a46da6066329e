//! The record of what the hooks did, one JSON line each, bounded in size.

mod mask;

use std::fs::{self, OpenOptions};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context as _;
use hookpack_packs::protocol::{Event, Home, Outcome, Reply, Scope};
use hookpack_packs::text::clip;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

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

/// A hook's run, just ended.
pub struct Call<'a> {
    pub pack: &'a str,
    pub scope: Scope,
    pub root: &'a Path,
    pub event: &'a Event,
    pub reply: &'a Reply,
    pub took: Duration,
}

pub fn record(home: &Home, call: &Call) -> anyhow::Result<()> {
    let session = home.session(&call.event.session_id);
    let outcome = call.reply.outcome();
    // A session's first call is always recorded, so that "the latest session" can be a quiet one.
    if !session.path().join("logged").exists() {
        session.open("logged", OpenOptions::new().write(true))?;
        home.prune();
    } else if outcome.is_none() && call.took < NOTICEABLE {
        return Ok(());
    }
    let kept = |text: &str, limit| clip(&mask::secrets(&clip(text, 4 * limit)), limit);
    let record = Record {
        format: FORMAT,
        time: Timestamp::now(),
        session: clip(&call.event.session_id, SUBJECT_CHARS),
        project: call.root.to_string_lossy().into_owned().into(),
        pack: clip(call.pack, SUBJECT_CHARS),
        scope: call.scope,
        event: clip(&call.event.name, SUBJECT_CHARS),
        outcome,
        millis: call.took.as_millis().try_into()?,
        subject: call
            .event
            .subject()
            .filter(|_| outcome.is_some())
            .map(|subject| kept(&subject, SUBJECT_CHARS)),
        reason: call
            .reply
            .explanation()
            .map(|reason| kept(reason, REASON_CHARS)),
    };
    append(home, &record)
}

fn append(home: &Home, record: &Record) -> anyhow::Result<()> {
    let folder = home.data();
    let [newer, older] = FILES.map(|name| folder.path().join(name));
    let mut file = folder.open(FILES[0], OpenOptions::new().append(true))?;
    // The line end comes first too, so that a line cut short by a full disk spoils no other.
    file.write_all(format!("\n{}\n", serde_json::to_string(record)?).as_bytes())?;
    if file.metadata()?.len() > FILE_BYTES {
        let _lock = folder.lock("log")?;
        if fs::metadata(&newer)?.len() > FILE_BYTES {
            fs::rename(newer, older)?;
        }
    }
    Ok(())
}

/// Every record, newest first.
pub fn read(home: &Home) -> anyhow::Result<Vec<Record>> {
    let mut records = Vec::new();
    for path in FILES.map(|name| home.data().path().join(name)) {
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let lines = bytes.rsplit(|&byte| byte == b'\n');
        records.extend(lines.filter_map(|line| serde_json::from_slice::<Record>(line).ok()));
    }
    records.retain(|record| record.format <= FORMAT);
    Ok(records)
}

/// What makes a session's work untrustworthy, from its records, newest first.
///
/// A lowered bar stands. A gate that gave up or could not run is made good by its own later pass.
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
