//! `hookpack doctor`.

use std::process::ExitCode;

use hookpack_packs::text::count;
use serde::Serialize;

use crate::app::App;
use crate::doctor::{self, Report};
use crate::output;

/// Prove that the gates work, and find what would stop them
///
/// Fires each built-in gate through a shell on a harmless case, and checks every scope's files.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hookpack doctor")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Verdict<'a> {
    ok: bool,
    #[serde(flatten)]
    report: &'a Report,
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let report = doctor::examine(app);
        let ok = report.problems.is_empty();
        if self.json {
            output::json(&Verdict {
                ok,
                report: &report,
            })?;
        } else {
            print(&report);
        }
        Ok(if ok {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }
}

fn print(report: &Report) {
    for passed in &report.passed {
        output::status(output::GOOD, "ok:", passed);
    }
    for note in &report.notes {
        output::status(output::QUIET, "note:", note);
    }
    for found in &report.problems {
        output::status(output::BAD, "problem:", &found.problem);
        output::status(output::DOUBTFUL, "    fix:", &found.fix);
    }
    output::line(format!(
        "Found {}.",
        count(report.problems.len(), "problem")
    ));
}
