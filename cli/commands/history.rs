//! `hookpack history`.

use std::path::PathBuf;
use std::process::ExitCode;

use hookpack_packs::internal::fs::absolute;
use hookpack_packs::internal::history::{FileChange, History, Step, shown};
use hookpack_packs::internal::undo;
use hookpack_packs::text::{clip, count};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::app::App;
use crate::output::{self, DOUBTFUL, GOOD, QUIET};

/// As many as a person would read. `--json`, a path or a session gives them all.
const STEPS_SHOWN: usize = 50;
const FILES_SHOWN: usize = 12;

/// Show which files each of the agent's calls changed, newest first
///
/// Each call that changed files is a "step", with an id for `hookpack undo`. It needs the undo pack.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookpack history
  hookpack history src/app.py --patch")]
pub struct Args {
    /// Only changes to these files or folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only this session, by its id or the start of it
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Show each change as a diff
    #[arg(long)]
    patch: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Delete this project's steps and saved copies of files, permanently
    #[arg(long, conflicts_with_all = ["paths", "session", "patch", "json"])]
    clear: bool,
    /// With --clear, do that for every project
    #[arg(long, requires = "clear")]
    all: bool,
}

#[derive(Serialize)]
struct StepJson<'a> {
    id: &'a str,
    time: Timestamp,
    session: Option<&'a str>,
    call: &'a str,
    certain: bool,
    changes: Vec<ChangeJson>,
}

#[derive(Serialize)]
struct ChangeJson {
    path: String,
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<String>,
}

/// What the history calls each path. One that it knows from the project's root and not from here
/// is taken that way, as its own messages spell it.
pub(super) fn names(app: &App, history: &History, paths: &[PathBuf]) -> Vec<String> {
    let is_known = |name: &String| {
        let mut changes = history.steps().flatten().flat_map(|step| step.changes);
        changes.any(|change| change.is_among(std::slice::from_ref(name)))
    };
    let name = |path: &PathBuf| {
        let here = history.name_of(&absolute(app.home.user_dir(), &app.cwd, path));
        let as_typed = path.to_string_lossy().into_owned();
        let is_from_root = here != as_typed && !is_known(&here) && is_known(&as_typed);
        if is_from_root { as_typed } else { here }
    };
    paths.iter().map(name).collect()
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let context = app.pack_context(undo::NAME)?;
        if self.clear {
            let whose = if self.all {
                undo::clear_all(&app.home).map(|()| "every project's")?
            } else {
                undo::clear(&context).map(|()| "this project's")?
            };
            output::status(GOOD, "Cleared", format_args!("{whose} steps and copies"));
            return Ok(ExitCode::SUCCESS);
        }
        let history = undo::history(&context)?;
        let names = names(app, &history, &self.paths);
        let mut code = ExitCode::SUCCESS;
        let mut steps = Vec::new();
        for step in history.steps() {
            match step {
                Ok(mut step) if self.is_wanted(&step) => {
                    step.changes.retain(|change| change.is_among(&names));
                    steps.extend((!step.changes.is_empty()).then_some(step));
                }
                Ok(_) => {}
                Err(error) => {
                    output::error(&error);
                    code = ExitCode::FAILURE;
                }
            }
        }
        if self.json {
            let steps = steps.iter().map(|step| self.as_json(&history, step));
            output::json(&steps.collect::<Vec<_>>())?;
        } else if !steps.is_empty() {
            self.print(&history, &steps)?;
        } else if !app.has_pack(undo::NAME)? {
            output::line("No steps. Run `hookpack install undo` to keep them.");
        } else if self.is_narrowed() {
            output::line("No step matches. `hookpack history` alone shows them all.");
        } else {
            output::line("No steps: no agent's call has changed a file here yet.");
        }
        Ok(code)
    }

    fn is_narrowed(&self) -> bool {
        self.session.is_some() || !self.paths.is_empty()
    }

    fn is_wanted(&self, step: &Step) -> bool {
        let starts = |id: &String| step.session.as_ref().is_some_and(|it| it.starts_with(id));
        self.session.as_ref().is_none_or(starts)
    }

    fn as_json<'a>(&self, history: &History, step: &'a Step) -> StepJson<'a> {
        let change = |change: &FileChange| ChangeJson {
            path: change.path.replace('\0', "\\x"),
            kind: change.kind(),
            patch: self.patch.then(|| history.patch(change)),
        };
        StepJson {
            id: &step.id,
            time: step.time,
            session: step.session.as_deref(),
            call: &step.call,
            certain: step.is_certain,
            changes: step.changes.iter().map(change).collect(),
        }
    }

    fn print(&self, history: &History, steps: &[Step]) -> anyhow::Result<()> {
        let most = |usual| {
            if self.is_narrowed() {
                usize::MAX
            } else {
                usual
            }
        };
        let (steps, older) = steps.split_at(steps.len().min(most(STEPS_SHOWN)));
        for steps in steps.chunk_by(|a, b| a.session == b.session) {
            let session = steps[0].session.as_deref();
            let losses = history.standing_losses(session.unwrap_or_default())?;
            output::styled(
                QUIET,
                &session.map_or("By hand".into(), |id| format!("Session {id}")),
            );
            for step in steps {
                let time = step
                    .time
                    .to_zoned(TimeZone::system())
                    .strftime("%a %d %b %H:%M:%S");
                let call = clip(
                    &step.call.split_whitespace().collect::<Vec<_>>().join(" "),
                    100,
                );
                output::status(DOUBTFUL, &step.id, format_args!(" {time}  {call}"));
                if !step.is_certain {
                    output::styled(
                        QUIET,
                        "      cut off or not alone: somebody else may have made these changes",
                    );
                }
                let is_lost = |change: &FileChange| {
                    losses
                        .iter()
                        .any(|it| it.step == step.id && it.path == change.path)
                };
                let limit = if self.patch {
                    usize::MAX
                } else {
                    most(FILES_SHOWN)
                };
                for change in step.changes.iter().take(limit) {
                    let note = if is_lost(change) {
                        "  (lost work, not restored)"
                    } else {
                        ""
                    };
                    output::line(format_args!(
                        "      {:<9}{}{note}",
                        change.kind(),
                        shown(&change.path)
                    ));
                    if self.patch {
                        output::diff(&history.patch(change));
                    }
                }
                if step.changes.len() > limit {
                    output::styled(
                        QUIET,
                        &format!("      and {} more", step.changes.len() - limit),
                    );
                }
            }
            output::line("");
        }
        if !older.is_empty() {
            output::styled(
                QUIET,
                &format!(
                    "And {}; give a PATH or --session to see all.",
                    count(older.len(), "older step")
                ),
            );
        }
        output::styled(QUIET, "`hookpack undo ID` reverses a step.");
        Ok(())
    }
}
