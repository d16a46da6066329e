//! `hookpack guard`: command-guard's reasoning, for a person.

use std::process::ExitCode;

use hookpack_packs::command_guard::{self, Verdict};

use crate::app::App;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show the guard's verdict on a command, and why. Nothing is run
    ///
    /// The exit status is 0 if the command would pass, and 1 if it would be stopped.
    Explain {
        /// Read the command as PowerShell instead of bash
        #[arg(long)]
        powershell: bool,
        /// The command, in quotes
        #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
        words: Vec<String>,
    },
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let Action::Explain { powershell, words } = self.action;
        let context = app.pack_context("command-guard")?;
        let explanation = command_guard::explain(&context, &app.cwd, &words.join(" "), powershell)?;
        for finding in &explanation.findings {
            match finding.verdict {
                Verdict::Deny => output::status(output::BAD, "deny", finding),
                _ => output::status(output::DOUBTFUL, "ask", finding),
            }
        }
        let passes = explanation.findings.is_empty();
        if passes {
            output::status(output::GOOD, "pass", "Nothing would be lost or exposed.");
        }
        for effect in &explanation.effects {
            output::styled(output::QUIET, &format!("  it {effect}"));
        }
        Ok(if passes {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }
}
