//! The log of what the hooks did in all projects, one JSON line each, bounded in size.
//!
//! What decides a session's verdict also goes into its record, where nothing else can crowd it out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, OpenOptions};
use std::path::{Path, PathBuf};
use std::time::Duration;

use hookpack_packs::Builtin;
use hookpack_packs::internal::agent::vocabulary::STOP;
use hookpack_packs::internal::pack::{ONLOOKER, Problem, ProblemKind, Question, Session};
use hookpack_packs::internal::secrets::excerpt;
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

#[derive(Debug, Clone, Serialize, Deserialize)]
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
    /// Its session has a record. The first release kept none.
    #[serde(default)]
    pub recorded: bool,
}

impl Record {
    /// A session's problem, in the shape of an entry.
    pub fn of_problem(session: &str, project: &Path, problem: &Problem) -> Self {
        Self {
            format: FORMAT,
            time: problem.time,
            session: session.to_owned(),
            project: project.to_owned(),
            pack: problem.pack.as_deref().unwrap_or("hookpack").to_owned(),
            scope: problem.scope.unwrap_or_default(),
            event: problem.event.as_deref().unwrap_or(STOP).to_owned(),
            outcome: Some(match problem.kind {
                ProblemKind::Blocked => Outcome::Blocked,
                ProblemKind::GaveUp => Outcome::GaveUp,
                ProblemKind::LoweredBar => Outcome::LoweredBar,
                _ => Outcome::CouldNotRun,
            }),
            millis: 0,
            subject: problem.subject.clone(),
            reason: Some(problem.reason.clone()),
            recorded: true,
        }
    }
}

fn question<'a>(installed: &'a Installed, pack: &'a str, event: &'a Event) -> Question<'a> {
    Question {
        home: &installed.home,
        root: &installed.root,
        scope: installed.paths.scope,
        pack,
        is_script: Builtin::named(pack).is_none(),
        broken_manifest: installed.broken_manifest.as_deref(),
        event,
    }
}

/// Writes down that a pack is about to be asked.
pub fn begin(installed: &Installed, pack: &str, event: &Event) -> anyhow::Result<()> {
    question(installed, pack, event).note_asked()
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
    let is_first = !session.path().join("logged").exists();
    let noted = question(installed, pack, event).note_answer(reply, is_first);
    if is_first {
        // Without the mark the log only gets more lines.
        let _ = session.open("logged", OpenOptions::new().write(true));
        home.prune();
    } else if outcome.is_none() && took < NOTICEABLE {
        return noted;
    }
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
            .map(|subject| excerpt(&subject, SUBJECT_CHARS)),
        reason: reply
            .explanation()
            .map(|reason| excerpt(reason, REASON_CHARS)),
        recorded: true,
    };
    append(home, &record).and(noted)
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

/// Every session that is remembered or has `entries` in the log, the latest first.
///
/// The log forgets a session once it is full, and a session's state can be lost while the log still
/// has it. Leaving out either would pass it as fine.
pub fn sessions(home: &Home, entries: &[Record]) -> anyhow::Result<Vec<Session>> {
    let remembered = Session::all(home)?.into_iter();
    let mut all: BTreeMap<_, _> = remembered.map(|it| (it.id.clone(), it)).collect();
    for entry in entries.iter().filter(|it| it.pack != ONLOOKER) {
        let session = all.entry(entry.session.clone()).or_insert_with(|| {
            let mut session = Session::default();
            (session.id, session.started) = (entry.session.clone(), entry.time);
            session
        });
        session.started = session.started.min(entry.time);
        session.active = session.active.max(entry.time);
        if !session.roots.contains(&entry.project) {
            session.roots.push(entry.project.clone());
        }
    }
    let mut all: Vec<_> = all.into_values().collect();
    all.sort_by_key(|it| std::cmp::Reverse(it.active));
    Ok(all)
}

/// What is open in a session that has no record, from its entries, newest first.
///
/// Weakened tests always count. A gate that gave up or could not run counts unless it passed later.
pub fn open_problems<'a>(records: &[&'a Record]) -> Vec<&'a Record> {
    let mut settled = BTreeSet::new();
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
