//! `hookpack undo`.

use std::path::PathBuf;
use std::process::ExitCode;

use hookpack_packs::internal::history::shown;
use hookpack_packs::internal::undo::{self, Plan, Request};
use hookpack_packs::text::count;

use crate::app::App;
use crate::output::{self, GOOD, QUIET, failure};

/// Restore the files that one of the agent's calls changed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookpack undo last
  hookpack undo k3f9 notes/
  hookpack undo k3f9 --onward --dry-run")]
pub struct Args {
    /// An id from `hookpack history`, or `last`
    step: String,
    /// Only these files or folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Take back that session's later steps too
    #[arg(long)]
    onward: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace files that were changed since; that can be undone too
    #[arg(long)]
    force: bool,
    /// Leave the files as they are, and stop reporting the step's work as lost
    #[arg(long, conflicts_with_all = ["onward", "dry_run", "force"])]
    accept: bool,
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let context = app.pack_context(undo::NAME)?;
        let names = super::history::names(app, &undo::history(&context)?, &self.paths);
        if self.accept {
            let files = undo::accept(&context, &self.step, &names)?;
            output::status(
                GOOD,
                "Accepted",
                format_args!("the loss of {}", count(files, "file")),
            );
            return Ok(ExitCode::SUCCESS);
        }
        let request = Request {
            step: self.step,
            names,
            onward: self.onward,
            force: self.force,
            dry_run: self.dry_run,
        };
        let plan = undo::take_back(&context, &request)?;
        for id in &plan.left_out {
            output::warning(format_args!(
                "step {id} is left out, since somebody else may have made its changes; `hookpack undo {id}` takes it back"
            ));
        }
        if !plan.conflicts.is_empty() && !request.force {
            let names: Vec<_> = plan.conflicts.iter().map(|name| shown(name)).collect();
            return Err(failure(
                format!(
                    "nothing was undone, because these were changed since:\n  {}",
                    names.join("\n  ")
                ),
                "`hookpack history PATH` shows any later steps. Name only the other files, or pass --force, which keeps a copy of what it replaces",
            ));
        }
        print(&plan, request.dry_run);
        Ok(if plan.skipped.is_empty() {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }
}

fn print(plan: &Plan, is_dry_run: bool) {
    for change in &plan.changes {
        let verb = match (change.kind(), is_dry_run) {
            ("deleted", false) => "Removed",
            ("deleted", true) => "Would remove",
            (_, false) => "Restored",
            (_, true) => "Would restore",
        };
        output::status(GOOD, verb, shown(&change.path));
    }
    for (name, why) in &plan.skipped {
        output::warning(format_args!("{} stays as it is: {why}", shown(name)));
    }
    if plan.changes.is_empty() && plan.skipped.is_empty() {
        output::line("Nothing to do: the files are already as they were.");
    } else if !plan.changes.is_empty() && !is_dry_run {
        output::styled(QUIET, "To reverse this undo, run `hookpack undo last`.");
    }
}
