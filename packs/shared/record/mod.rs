//! The record of a session: its turns, its calls, how each ended, and the files that each changed.
//!
//! [`Record::note`] writes down each event before the first pack that reads the record sees it. That
//! starts no process. Which files changed is worked out by `changes` when a pack asks, `runs` finds
//! the latest run of a command, `purpose` what it is for, and `failures` the tests that failed.
//! `answers` adds what the packs said, and `verdict` sums it all up.
//! An entry's position in the file is its order; no clock is.

mod answers;
mod changes;
mod failures;
mod logic;
pub(crate) mod purpose;
mod runs;
mod session;
mod steps;
#[cfg(test)]
mod tests;
mod verdict;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::shared::agent::{Event, EventKind, Exit, Mode, ShellKind, Tool, ToolCall};
use crate::shared::fs::{absolute, names_in_project};
use crate::shared::log_summary::Verdicts;
use crate::shared::shell;
use crate::shared::state::{Home, Lines, Stored};
use crate::shared::worktree::Snapshot;
pub use answers::{Answer, ONLOOKER, Question};
pub(crate) use changes::Author;
pub(crate) use failures::FailedTests;
pub(crate) use logic::LogicSwap;
use purpose::Purposes;
pub(crate) use runs::{Cited, Receipt, RunIndex};
pub use session::Session;
pub(crate) use steps::{Step, steps};
pub use verdict::{Problem, ProblemKind, Summary, Verdict};

const FORMAT: u32 = 1;
/// Of a very long record, only this much of the end is read as a whole, in bytes.
const MAX_READ: u64 = 16 << 20;
/// A longer command is recorded by its tool's name alone, in bytes.
const MAX_COMMAND: usize = 64 << 10;

/// A place in a record. A later entry has a greater one.
#[derive(
    Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub(crate) struct Position(u64);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    format: u32,
    #[serde(skip)]
    pub position: Position,
    /// For people to read, and to compare with the times of files.
    pub at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subagent: Option<String>,
    pub activity: Activity,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Activity {
    /// A turn opens.
    Prompt,
    /// A call that may write is about to run.
    Began(Call),
    Ended {
        call: Call,
        exit: Exit,
        /// It goes on in the background.
        unfinished: bool,
        /// What a command's output says of the checks that it ran. The output itself is not kept.
        #[serde(default, skip_serializing_if = "Verdicts::is_empty")]
        verdicts: Verdicts,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        failed_tests: Option<FailedTests>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        logic: Option<LogicSwap>,
    },
    /// The call whose last entry is at `by` changed these files. It is written when that is found out.
    Changed {
        by: Position,
        paths: Vec<PathBuf>,
    },
    /// The agent wants to stop.
    Stop {
        background_work: bool,
    },
    /// The tree was compared with the look before, so the calls that have ended are accounted for.
    Looked,
    /// A pack is about to judge a stop.
    Judging {
        pack: String,
    },
    Answered(Answer),
    /// What a pack gave up on has been put right since, perhaps after the session's end.
    Settled {
        pack: String,
    },
    /// The record was found shorter than it had been.
    Gap,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Call {
    pub id: Option<String>,
    pub action: Action,
    /// The working directory at the time.
    pub dir: PathBuf,
    pub by: Runner,
    pub may_write: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Action {
    Command(String),
    /// An edit of these files. Those in the project start with its root, whatever links led there.
    Edit(Vec<PathBuf>),
    /// Any other tool, by name.
    Tool(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Runner {
    Agent,
    /// A gate ran it as the project's check.
    #[serde(rename = "verify-gate")]
    Gate,
}

impl Call {
    pub(crate) fn command(&self) -> Option<&str> {
        match &self.action {
            Action::Command(command) => Some(command),
            _ => None,
        }
    }
}

impl Entry {
    /// The files that it tells of as changed, with the position of the call that did it.
    pub(crate) fn changed(&self) -> (Position, &[PathBuf]) {
        match &self.activity {
            Activity::Changed { by, paths } => (*by, paths),
            Activity::Ended {
                call,
                exit: Exit::Passed,
                ..
            } if let Action::Edit(paths) = &call.action => (self.position, paths),
            _ => (self.position, &[]),
        }
    }

    /// The command that ended here.
    pub(crate) fn command(&self) -> Option<&str> {
        match &self.activity {
            Activity::Ended { call, .. } => call.command(),
            _ => None,
        }
    }
}

/// Whether a call could change a file.
pub(crate) fn may_write(tool: &Tool) -> bool {
    match tool {
        Tool::Shell {
            dialect: ShellKind::Bash,
            command,
            ..
        } => !shell::only_reads(command),
        Tool::Read { .. } | Tool::Grep { .. } => false,
        _ => true,
    }
}

/// Which session last worked in a project, for a person who asks without a session id.
#[derive(Default, Serialize, Deserialize)]
struct LatestSession(Option<String>);

impl Stored for LatestSession {
    const NAME: &'static str = "latest-session";
}

/// The session that last worked in the project at `root`.
pub(crate) fn latest_session(home: &Home, root: &Path) -> anyhow::Result<Option<String>> {
    Ok(home.tree(root).load::<LatestSession>()?.0)
}

fn lines_of(home: &Home, session: &str) -> Lines {
    Lines {
        folder: home.session(session),
        name: "record.jsonl",
    }
}

/// One session's record, as seen from the project at `root`.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub home: &'a Home,
    pub root: &'a Path,
    pub session: &'a str,
    /// The tree as this process last saw it, so that several packs need only one look.
    pub seen: &'a Mutex<Option<Snapshot>>,
}

impl Record<'_> {
    fn lines(self) -> Lines {
        lines_of(self.home, self.session)
    }

    /// The place of the next entry.
    pub(crate) fn end(self) -> Position {
        Position(self.lines().end())
    }

    /// Writes down what an event tells.
    pub(crate) fn note(self, event: &Event, keeps_commands: bool) -> anyhow::Result<()> {
        let activity = match &event.kind {
            EventKind::Prompt { .. } => Activity::Prompt,
            EventKind::BeforeTool(call) => Activity::Began(self.call(call, event, keeps_commands)),
            EventKind::AfterTool(call, result) => {
                // Of output that was cut short, the summary is in the part that is missing.
                let verdicts = match result.full_output {
                    None if !result.unfinished => Verdicts::read(&result.output),
                    _ => Verdicts::default(),
                };
                let failed = FailedTests::shown_by(&result.output, result.exit, &verdicts);
                Activity::Ended {
                    call: self.call(call, event, keeps_commands),
                    exit: result.exit,
                    unfinished: result.unfinished,
                    verdicts,
                    failed_tests: failed.map(|it| {
                        if keeps_commands {
                            it
                        } else {
                            FailedTests::Unnamed
                        }
                    }),
                    logic: LogicSwap::of(&call.tool),
                }
            }
            EventKind::Stop(stop) => Activity::Stop {
                background_work: stop.background_work,
            },
            _ => return Ok(()),
        };
        match &activity {
            Activity::Began(call) if !call.may_write || event.mode == Mode::Plan => return Ok(()),
            Activity::Began(call) | Activity::Ended { call, .. } if call.may_write => {
                self.join_writers()?;
            }
            _ => {}
        }
        if matches!(activity, Activity::Prompt) || self.end() == Position(0) {
            let mark = |latest: &mut LatestSession| latest.0 = Some(self.session.to_owned());
            self.home.tree(self.root).update(mark)?;
        }
        self.append_for(event, activity)
    }

    /// Writes down that this process has taken a look, if it has.
    pub(crate) fn note_look(self) -> anyhow::Result<()> {
        if self.seen.try_lock().is_ok_and(|seen| seen.is_some()) {
            self.append(None, Activity::Looked)?;
        }
        Ok(())
    }

    /// Writes down a command that a gate has just run as the project's check. For one that did not
    /// pass, `shown` has the failed tests that its output names, and its summaries.
    pub(crate) fn note_check(
        self,
        command: &str,
        exit: Exit,
        shown: Option<(&BTreeSet<String>, &Verdicts)>,
    ) -> anyhow::Result<()> {
        let call = Call {
            id: None,
            action: Action::Command(command.to_owned()),
            dir: self.root.to_owned(),
            by: Runner::Gate,
            may_write: false,
        };
        let failed_tests = shown.and_then(|(names, verdicts)| {
            let is_hidden =
                || call.may_hide_failures(exit, verdicts, self.root, &mut Purposes::default());
            FailedTests::new(names, verdicts)
                .or_else(|| is_hidden().then_some(FailedTests::Unnamed))
        });
        self.append(
            None,
            Activity::Ended {
                call,
                exit,
                unfinished: false,
                verdicts: Verdicts::default(),
                failed_tests,
                logic: None,
            },
        )
    }

    /// Closes what a pack gave up on, unless the session is forgotten.
    pub(crate) fn note_settled(self, pack: &str) -> anyhow::Result<()> {
        if self.end() == Position(0) {
            return Ok(());
        }
        self.append(None, Activity::Settled { pack: pack.into() })
    }

    fn call(self, call: &ToolCall, event: &Event, keeps_commands: bool) -> Call {
        let from_root = |path| {
            let path = absolute(self.home.user_dir(), &event.cwd, path);
            let name = names_in_project(self.root, &path).pop();
            name.map_or(path, |name| self.root.join(name))
        };
        let action = match &call.tool {
            Tool::Shell { command, .. } if keeps_commands && command.len() <= MAX_COMMAND => {
                Action::Command(command.clone())
            }
            Tool::Edit(_) => Action::Edit(call.tool.written_paths().map(from_root).collect()),
            _ => Action::Tool(call.name.clone()),
        };
        Call {
            id: call.id.clone(),
            action,
            dir: event.cwd.clone(),
            by: Runner::Agent,
            may_write: may_write(&call.tool),
        }
    }

    fn append(self, subagent: Option<String>, activity: Activity) -> anyhow::Result<()> {
        self.lines().append(&Entry {
            format: FORMAT,
            position: Position::default(),
            at: Timestamp::now(),
            subagent,
            activity,
        })
    }

    /// Every entry, oldest first.
    pub(crate) fn entries(self) -> anyhow::Result<Vec<Entry>> {
        self.since(Position(self.end().0.saturating_sub(MAX_READ)))
    }

    /// The entries from `start` on. It is an error if the record no longer reaches that far.
    pub(crate) fn since(self, start: Position) -> anyhow::Result<Vec<Entry>> {
        // Each scope's process notes the same event.
        let mut noted = HashSet::new();
        let mut is_new = |entry: &Entry| match &entry.activity {
            Activity::Began(Call { id: Some(id), .. }) => noted.insert((id.clone(), false)),
            Activity::Ended {
                call: Call { id: Some(id), .. },
                ..
            } => noted.insert((id.clone(), true)),
            _ => true,
        };
        let lines = self.lines().read_from::<Entry>(start.0)?.into_iter();
        let entries = lines.map(|(at, entry)| Entry {
            position: Position(at),
            ..entry
        });
        Ok(entries
            .filter(|entry| entry.format == FORMAT && is_new(entry))
            .collect())
    }

    /// Whether a call since `start` could have written: this subagent's, or else any of the session's.
    /// A record that cannot be read does not rule it out.
    pub(crate) fn wrote_since(self, start: Position, subagent: Option<&str>) -> bool {
        let writes = |entry: &Entry| {
            matches!(&entry.activity, Activity::Began(call) if call.may_write)
                && (subagent.is_none() || entry.subagent.as_deref() == subagent)
        };
        self.since(start)
            .map_or(true, |entries| entries.iter().any(writes))
    }
}
