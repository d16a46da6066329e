//! `hookpack guard`: command-guard's reasoning, for a person.

use std::collections::BTreeSet;

use std::process::ExitCode;

use hookpack_packs::Context;
use hookpack_packs::command_guard::{self, Verdict};
use hookpack_packs::internal::overrule::Overrules;
use hookpack_packs::internal::pack::GUARD;
use hookpack_packs::protocol::{Scope, hook_root};

use crate::app::App;
use crate::output;

/// Ask command-guard about a command, or list its rules
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show whether the guard would stop a command, and why. Nothing is run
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
        match self.action {
            Action::Explain { powershell, words } => explain(app, &words.join(" "), powershell),
            Action::Rules { json } => list_rules(&app.pack_context(GUARD)?, json),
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

/// As in the hook, the guard of each scope judges by its own rules, and any one can stop a call.
fn explain(app: &App, command: &str, powershell: bool) -> anyhow::Result<ExitCode> {
    let scopes = app.hooked_scopes(GUARD);
    let (mut said, mut effects) = (BTreeSet::new(), Vec::new());
    let (mut is_stopped, mut exceptions) = (false, BTreeSet::new());
    for scope in &scopes {
        let context = app.scoped_context(GUARD, *scope)?;
        let explanation = command_guard::explain(&context, &app.cwd, command, powershell)?;
        for finding in &explanation.findings {
            let (style, label) = match finding.verdict {
                Verdict::Deny => (output::BAD, "deny"),
                _ => (output::DOUBTFUL, "ask"),
            };
            if said.insert((label, finding.to_string())) {
                let whose = (scopes.len() > 1).then(|| format!(" ({scope} scope)"));
                output::status(
                    style,
                    &format!("{label}{}", whose.unwrap_or_default()),
                    finding,
                );
            }
        }
        if !explanation.findings.is_empty() {
            let exception = exception(app, *scope, command)?;
            is_stopped |= exception.is_none();
            exceptions.extend(exception);
        }
        effects = explanation.effects;
    }
    if said.is_empty() {
        output::status(output::GOOD, "pass", "Nothing would be lost or exposed.");
    }
    for exception in exceptions.iter().filter(|_| !is_stopped) {
        output::status(output::GOOD, "pass", exception);
    }
    for effect in &effects {
        output::styled(output::QUIET, &format!("  it {effect}"));
    }
    Ok(ExitCode::from(u8::from(is_stopped)))
}

/// Why the hook would let a command through although the guard objects to it.
fn exception(app: &App, scope: Scope, command: &str) -> anyhow::Result<Option<String>> {
    if app.home.is_managed() {
        return Ok(None);
    }
    let (home, cwd) = (&app.home, &app.cwd);
    let overrules = Overrules {
        home,
        root: &hook_root(cwd, scope, home),
    };
    if let Some(until) = overrules.paused().get(GUARD) {
        let until = output::local_time(*until);
        return Ok(Some(format!(
            "It would run all the same: {GUARD} is paused until {until}."
        )));
    }
    Ok(overrules.allowance_for(cwd, command)?.map(|it| {
        let (id, how) = (
            it.stop.id(),
            if it.always {
                " --always`"
            } else {
                "`, which holds for one run"
            },
        );
        format!("It would run all the same: you ran `hookpack allow {id}{how}.")
    }))
}
