//! How a session ended, worked out from its record alone.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;

use super::{Activity, Answer, Entry, FORMAT, Position, Session, lines_of};
use crate::shared::agent::Outcome;
use crate::shared::state::{Home, Scope};

/// The pack whose pass at a stop means that the project's check passed.
const CHECK: &str = "verify-gate";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// It changed files, the check passed on what it left, and nothing is open.
    Verified,
    /// It ended with a gate unsatisfied.
    Failed,
    /// No check judged what it changed, or that cannot be told.
    Unchecked,
    ReadOnly,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Verified => "verified",
            Self::Failed => "failed",
            Self::Unchecked => "unchecked",
            Self::ReadOnly => "read-only",
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProblemKind {
    /// A gate sent the agent back, and has not passed since.
    Blocked,
    GaveUp,
    LoweredBar,
    /// A pack failed, or was paused.
    CouldNotRun,
    /// A gate began to judge a stop and never answered.
    Unfinished,
    /// Files were changed after the last stop.
    CutOff,
    BrokenManifest,
    /// The record is damaged or missing, or cannot be written.
    BadRecord,
}

/// Something that keeps a session from being clean.
#[derive(Debug, Clone, Serialize)]
pub struct Problem {
    pub kind: ProblemKind,
    pub time: Timestamp,
    /// `None` where no one pack is concerned.
    pub pack: Option<String>,
    pub scope: Option<Scope>,
    pub event: Option<String>,
    pub subject: Option<String>,
    pub reason: String,
}

impl Problem {
    pub fn new(kind: ProblemKind, time: Timestamp, reason: impl Into<String>) -> Self {
        Self {
            kind,
            time,
            pack: None,
            scope: None,
            event: None,
            subject: None,
            reason: reason.into(),
        }
    }

    fn of(kind: ProblemKind, time: Timestamp, answer: &Answer) -> Self {
        let reason = answer.reason.as_deref();
        Self {
            pack: Some(answer.pack.clone()),
            scope: Some(answer.scope),
            event: Some(answer.event.clone()),
            subject: answer.subject.clone(),
            ..Self::new(
                kind,
                time,
                reason.unwrap_or("It was paused, or is not trusted here."),
            )
        }
    }
}

#[derive(Debug, Clone)]
pub struct Summary {
    pub verdict: Verdict,
    /// Newest first. An unchecked session may have none.
    pub problems: Vec<Problem>,
    /// The calls that a pack refused, asked about or objected to, oldest first. None fails a session.
    pub stopped_calls: Vec<(Timestamp, Answer)>,
    /// The files that it is known to have changed.
    pub changed: BTreeSet<PathBuf>,
    /// The time of its last event.
    pub ended: Timestamp,
}

impl Summary {
    /// The verdict on a session. What cannot be read is one of its problems.
    pub fn of(home: &Home, id: &str) -> Self {
        let mut reading = Reading::default();
        if let Err(error) = reading.read(home, id) {
            reading.bad_record(format!("{error:#}"));
        }
        reading.finish()
    }
}

/// A pack, and the subagent that it answered.
type Whose = (String, Option<String>);

/// What the entries so far add up to.
#[derive(Default)]
struct Reading {
    roots: Vec<PathBuf>,
    now: Timestamp,
    /// The latest problem of each pack, which a pass closes.
    open: BTreeMap<Whose, Problem>,
    judging: BTreeMap<Whose, Timestamp>,
    manifests: BTreeMap<Scope, Problem>,
    for_good: Vec<Problem>,
    stopped_calls: Vec<(Timestamp, Answer)>,
    changed: BTreeSet<PathBuf>,
    /// Some pack had the session's calls recorded.
    is_watched: bool,
    has_looked: bool,
    /// The last call that may write and is still running, and the last that no look has followed.
    running: Option<Position>,
    unseen: Option<Position>,
    last_change: Option<Position>,
    last_stop: Option<Position>,
    last_pass: Option<Position>,
}

impl Reading {
    fn read(&mut self, home: &Home, id: &str) -> anyhow::Result<()> {
        let (lines, session) = (lines_of(home, id), Session::named(home, id)?);
        let mut is_whole = session
            .as_ref()
            .is_some_and(|it| it.recorded <= lines.end());
        if let Some(session) = session {
            (self.roots, self.now) = (session.roots, session.active);
        }
        lines.scan(0, |at, entry: Option<Entry>| match entry {
            Some(entry) if entry.format == FORMAT && !matches!(entry.activity, Activity::Gap) => {
                self.follow(Entry {
                    position: Position(at),
                    ..entry
                });
            }
            _ => is_whole = false,
        })?;
        anyhow::ensure!(
            is_whole && lines.end() > 0,
            "a part of {} is missing or damaged",
            lines.path().display()
        );
        lines.check_writable()
    }

    fn bad_record(&mut self, cause: String) {
        let reason = cause + ", so what the session did is not known.";
        let problem = Problem::new(ProblemKind::BadRecord, self.now, reason);
        self.for_good.push(problem);
    }

    fn follow(&mut self, entry: Entry) {
        let (by, paths) = entry.changed();
        let is_found = matches!(entry.activity, Activity::Changed { .. });
        for path in paths {
            if is_found || self.roots.iter().any(|root| path.starts_with(root)) {
                self.changed.insert(path.clone());
                self.last_change = self.last_change.max(Some(by));
            }
        }
        // Another session's hook, or a person's command, may add these much later.
        if !is_found && !matches!(entry.activity, Activity::Settled { .. }) {
            self.now = entry.at;
        }
        let here = Some(entry.position);
        match entry.activity {
            Activity::Prompt | Activity::Stop { .. } => {
                self.is_watched = true;
                self.unseen = self.unseen.max(self.running.take());
            }
            Activity::Began(_) => (self.is_watched, self.running) = (true, here),
            Activity::Ended { call, .. } if call.may_write => {
                (self.is_watched, self.running, self.unseen) = (true, None, here);
            }
            Activity::Looked => {
                // The first look has nothing to compare with, so what came before it stays unknown.
                let unseen = self.unseen.take().filter(|_| !self.has_looked);
                (self.last_change, self.has_looked) = (self.last_change.max(unseen), true);
            }
            Activity::Settled { pack } => {
                self.open
                    .retain(|whose, it| whose.0 != pack || it.kind != ProblemKind::GaveUp);
            }
            Activity::Judging { pack } => {
                self.judging.insert((pack, entry.subagent), entry.at);
            }
            Activity::Answered(answer) => self.hear(answer, entry.subagent, entry.position),
            _ => {}
        }
    }

    fn hear(&mut self, answer: Answer, subagent: Option<String>, at: Position) {
        let is_main = subagent.is_none();
        let whose = (answer.pack.clone(), subagent);
        // The main agent answers for what its subagents left.
        let is_other = |it: &Whose| it.0 != whose.0 || (!is_main && it.1 != whose.1);
        if answer.at_stop {
            self.judging.retain(|it, _| is_other(it));
            self.last_stop = self.last_stop.max(is_main.then_some(at));
        }
        self.manifests.remove(&answer.scope);
        if let Some(fault) = &answer.broken_manifest {
            let problem = Problem::new(ProblemKind::BrokenManifest, self.now, fault);
            self.manifests.insert(answer.scope, problem);
        }
        let kind = match answer.outcome {
            Some(Outcome::Passed) => {
                if answer.at_stop && is_main && answer.pack == CHECK {
                    self.last_pass = Some(at);
                }
                return self.open.retain(|it, _| is_other(it));
            }
            Some(Outcome::Blocked) if answer.at_stop => ProblemKind::Blocked,
            Some(Outcome::Blocked | Outcome::Asked) => {
                return self.stopped_calls.push((self.now, answer));
            }
            Some(Outcome::GaveUp) => ProblemKind::GaveUp,
            Some(Outcome::LoweredBar) => ProblemKind::LoweredBar,
            // With no words, it only leaves the event to the same pack in another scope.
            Some(Outcome::CouldNotRun)
                if answer.reason.is_some() || (answer.at_stop && is_main) =>
            {
                ProblemKind::CouldNotRun
            }
            _ => return,
        };
        let problem = Problem::of(kind, self.now, &answer);
        let adds_nothing = |known: &Problem| {
            kind == ProblemKind::CouldNotRun
                && (known.kind == ProblemKind::GaveUp || answer.reason.is_none())
        };
        if kind == ProblemKind::LoweredBar {
            self.open.remove(&whose);
            self.for_good.push(problem);
        } else if !self.open.get(&whose).is_some_and(adds_nothing) {
            self.open.insert(whose, problem);
        }
    }

    fn finish(self) -> Summary {
        let last_write = self.last_change.max(self.unseen).max(self.running);
        let mut problems = self.for_good;
        problems.extend(self.open.into_values());
        problems.extend(self.manifests.into_values());
        for ((pack, _), time) in self.judging {
            let reason =
                "It was stopped before it had judged the work. `hookpack verify` runs the check.";
            problems.push(Problem {
                pack: Some(pack),
                ..Problem::new(ProblemKind::Unfinished, time, reason)
            });
        }
        if last_write > self.last_stop {
            let reason = "The session ended before its last changes were checked. `hookpack verify` runs the check.";
            problems.push(Problem::new(ProblemKind::CutOff, self.now, reason));
        }
        problems.sort_by_key(|it| std::cmp::Reverse(it.time));
        let verdict = match problems.iter().map(|it| it.kind).min() {
            Some(gravest) if gravest <= ProblemKind::LoweredBar => Verdict::Failed,
            None if self.is_watched && last_write.is_none() => Verdict::ReadOnly,
            None if self.last_pass > last_write => Verdict::Verified,
            _ => Verdict::Unchecked,
        };
        Summary {
            verdict,
            problems,
            stopped_calls: self.stopped_calls,
            changed: self.changed,
            ended: self.now,
        }
    }
}
