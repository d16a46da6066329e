//! `hookpack doctor`.

use std::path::PathBuf;
use std::process::ExitCode;

use hookpack_packs::text::count;
use serde::Serialize;

use crate::app::App;
use crate::doctor::{self, Report};
use crate::output;

/// Test that the gates work, and find anything that would keep them from running
///
/// Gives each built-in gate a harmless case that it should block, with your settings, and checks every scope's files.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hookpack doctor\n  hookpack doctor --client claude")]
pub struct Args {
    /// Also start Claude Code (PROGRAM is its name or path), with no prompt, to see whether it runs the hooks
    #[arg(long, value_name = "PROGRAM")]
    client: Option<PathBuf>,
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
        let report = doctor::examine(app, self.client.as_deref());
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

/// So that a line of a file's own text cannot pose as one of ours.
fn indented(text: &str) -> String {
    text.replace('\n', "\n         ")
}

fn print(report: &Report) {
    for passed in &report.passed {
        output::status(output::GOOD, "ok:", passed);
    }
    for note in &report.notes {
        output::status(output::QUIET, "note:", indented(note));
    }
    for found in &report.problems {
        output::status(output::BAD, "problem:", indented(&found.problem));
        output::status(output::DOUBTFUL, "    fix:", indented(&found.fix));
    }
    output::line(format!(
        "Found {}.",
        count(report.problems.len(), "problem")
    ));
}
