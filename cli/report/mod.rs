//! What happened in a project's sessions, and what of it needs a person.

pub mod html;
pub mod markdown;
pub mod terminal;

use std::path::{Path, PathBuf};

use hookpack_packs::internal::history::{History, Loss, shown};
use hookpack_packs::internal::overrule::Overrules;
use hookpack_packs::internal::pack::{GUARD, Problem, ProblemKind, Session, Summary, Verdict};
use hookpack_packs::internal::undo;
use hookpack_packs::protocol::Home;
use hookpack_packs::text::{clip, count};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::output;

const NO_SESSION: &str =
    "No hook has run here in this time. If an agent has, run `hookpack doctor`.";
const COLUMNS: [&str; 7] = [
    "Session", "Ended", "Agent", "Branch", "Took", "Verdict", "Task",
];
const LOST_FILES_NAMED: usize = 5;

#[derive(Serialize)]
pub struct Row {
    pub id: String,
    agent: String,
    pub verdict: Verdict,
    branch: Option<String>,
    task: Option<String>,
    started: Timestamp,
    pub ended: Timestamp,
    seconds: i64,
    /// The checkouts that it worked in.
    folders: Vec<PathBuf>,
    changed_files: usize,
    needs: Vec<Need>,
}

/// Something for a person to look at.
#[derive(Serialize)]
struct Need {
    kind: NeedKind,
    pack: Option<String>,
    text: String,
    /// What a person can run about it.
    command: Option<String>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
enum NeedKind {
    LostWork,
    StoppedCall,
    NoCheck,
    #[serde(untagged)]
    Problem(ProblemKind),
}

impl Need {
    fn title(&self) -> String {
        let what = match self.kind {
            NeedKind::LostWork => "found lost work",
            NeedKind::StoppedCall => "stopped a call",
            NeedKind::NoCheck => "ran no check",
            NeedKind::Problem(ProblemKind::Blocked) => "was not satisfied",
            NeedKind::Problem(ProblemKind::GaveUp) => "gave up",
            NeedKind::Problem(ProblemKind::LoweredBar) => "saw tests or checks weakened",
            NeedKind::Problem(ProblemKind::Unfinished) => "did not finish",
            NeedKind::Problem(ProblemKind::CutOff) => "saw the session cut off",
            NeedKind::Problem(_) => "could not run",
        };
        format!("{} {what}", self.pack.as_deref().unwrap_or("hookpack"))
    }

    fn of_problem(problem: Problem) -> Self {
        Self {
            kind: NeedKind::Problem(problem.kind),
            pack: problem.pack,
            text: problem.reason,
            command: None,
        }
    }
}

/// Builds the rows, as seen from the project at `root`.
#[derive(Clone, Copy)]
pub struct Reporter<'a> {
    pub home: &'a Home,
    pub root: &'a Path,
}

impl Reporter<'_> {
    pub fn row(self, session: Session) -> anyhow::Result<Row> {
        let summary = Summary::of(self.home, &session.id);
        let mut needs = self.losses(&session)?;
        // The losses say the same, as it stands now.
        let lists_losses = !needs.is_empty();
        let is_listed = |problem: &Problem| {
            lists_losses
                && problem.pack.as_deref() == Some(undo::NAME)
                && problem.kind <= ProblemKind::GaveUp
        };
        let problems = summary
            .problems
            .into_iter()
            .filter(|problem| !is_listed(problem));
        needs.splice(..0, problems.map(Need::of_problem));
        if needs.is_empty() && summary.verdict == Verdict::Unchecked {
            needs.push(Need {
                kind: NeedKind::NoCheck,
                pack: None,
                text: "No check ran on its changes. To set one up:".to_owned(),
                command: Some("hookpack init".to_owned()),
            });
        }
        let overrules = Overrules {
            home: self.home,
            root: &session.roots[0],
        };
        let stops = overrules
            .stops()?
            .into_iter()
            .filter(|stop| stop.session == session.id);
        needs.extend(stops.map(|stop| Need {
            kind: NeedKind::StoppedCall,
            pack: Some(GUARD.to_owned()),
            text: format!("{}\n{}", stop.call, stop.why),
            command: Some(format!("hookpack allow {}", stop.id())),
        }));
        Ok(Row {
            id: session.id,
            agent: session.agent,
            verdict: summary.verdict,
            branch: session.branch,
            task: session.task,
            started: session.started,
            ended: summary.ended.max(session.active),
            seconds: summary
                .ended
                .duration_since(session.started)
                .as_secs()
                .max(0),
            folders: session.roots,
            changed_files: summary.changed.len(),
            needs,
        })
    }

    /// One for each step that destroyed work which is still gone.
    fn losses(self, session: &Session) -> anyhow::Result<Vec<Need>> {
        let mut needs = Vec::new();
        for root in &session.roots {
            let losses = History::of(self.home, root).standing_losses(&session.id)?;
            let place = if root == self.root {
                String::new()
            } else {
                format!(" -C {}", shlex::try_quote(&root.to_string_lossy())?)
            };
            needs.extend(losses.chunk_by(|a, b| a.step == b.step).map(|lost| {
                Need {
                    kind: NeedKind::LostWork,
                    pack: Some(undo::NAME.to_owned()),
                    text: describe(lost),
                    command: lost
                        .iter()
                        .any(Loss::has_copy)
                        .then(|| format!("hookpack{place} undo {}", lost[0].step)),
                }
            }));
        }
        Ok(needs)
    }
}

fn describe(lost: &[Loss]) -> String {
    let name = |loss: &Loss| {
        let note = if loss.has_copy() {
            ""
        } else {
            " (no copy was kept)"
        };
        format!("{}{note}", shown(&loss.path))
    };
    let names: Vec<_> = lost.iter().take(LOST_FILES_NAMED).map(name).collect();
    let more = if lost.len() > names.len() {
        ", …"
    } else {
        ""
    };
    format!("{}: {}{more}", count(lost.len(), "file"), names.join(", "))
}

impl Row {
    pub fn is_good(&self) -> bool {
        matches!(self.verdict, Verdict::Verified | Verdict::ReadOnly)
    }

    /// Under [`COLUMNS`].
    fn cells(&self, task_chars: usize) -> [String; 7] {
        let minutes = SignedDuration::from_mins(self.seconds / 60);
        let took = if minutes.is_zero() {
            SignedDuration::from_secs(self.seconds)
        } else {
            minutes
        };
        let task: Vec<_> = self
            .task
            .as_deref()
            .unwrap_or("-")
            .split_whitespace()
            .collect();
        [
            self.id.chars().take(8).collect(),
            output::local_time(self.ended).to_string(),
            self.agent.clone(),
            clip(self.branch.as_deref().unwrap_or("-"), 30),
            format!("{took:#}"),
            self.verdict.to_string(),
            clip(&task.join(" "), task_chars),
        ]
    }
}

/// Such as `3 sessions: 1 failed, 2 verified.`
fn tally(rows: &[Row]) -> String {
    if rows.is_empty() {
        return NO_SESSION.to_owned();
    }
    let part = |verdict| {
        let number = rows.iter().filter(|row| row.verdict == verdict).count();
        (number > 0).then(|| format!("{number} {verdict}"))
    };
    let verdicts = [
        Verdict::Failed,
        Verdict::Unchecked,
        Verdict::Verified,
        Verdict::ReadOnly,
    ];
    let parts: Vec<_> = verdicts.into_iter().filter_map(part).collect();
    format!("{}: {}.", count(rows.len(), "session"), parts.join(", "))
}
