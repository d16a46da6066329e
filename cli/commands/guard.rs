//! `hookpack guard`: command-guard's reasoning, for a person.

use std::process::ExitCode;

use hookpack_packs::Context;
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
    /// List the guard's rules, and what each answers with your settings
    Rules {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let context = app.pack_context("command-guard")?;
        match self.action {
            Action::Explain { powershell, words } => {
                explain(app, &context, &words.join(" "), powershell)
            }
            Action::Rules { json } => list_rules(&context, json),
        }
    }
}

fn list_rules(context: &Context, json: bool) -> anyhow::Result<ExitCode> {
    let rules = command_guard::rules(context)?;
    if json {
        output::json(&rules)?;
    } else {
        let rows = rules
            .into_iter()
            .map(|it| [it.name, it.answer.into(), it.would]);
        output::columns(["Rule", "Answer", "Stops a call that would"], rows);
    }
    Ok(ExitCode::SUCCESS)
}

fn explain(
    app: &App,
    context: &Context,
    command: &str,
    powershell: bool,
) -> anyhow::Result<ExitCode> {
    let explanation = command_guard::explain(context, &app.cwd, command, powershell)?;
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
