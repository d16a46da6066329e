//! `hookpack trust`.

use std::process::ExitCode;

use hookpack_packs::protocol::Scope;
use hookpack_packs::verify_gate;

use crate::app::App;
use crate::output::{self, GOOD};

/// Approve this repository's check; needed if verify-gate is in user scope or the agent is sandboxed
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    #[expect(clippy::unused_self, reason = "every command is run in the same way")]
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let context = app.scoped_context("verify-gate", Scope::User)?;
        let root = context.root().display();
        let mut commands = Vec::new();
        for scope in Scope::ALL {
            let mut more = verify_gate::trust(&app.scoped_context("verify-gate", scope)?)?;
            more.retain(|command| !commands.contains(command));
            commands.extend(more);
        }
        if commands.is_empty() {
            return Err(output::failure(
                format!("{root} has no check to trust"),
                "write the commands that must pass in .claude/verify.txt, one a line",
            ));
        }
        output::status(
            GOOD,
            "trusted",
            format_args!("verify-gate may run this in {root}:"),
        );
        for command in commands {
            output::line(format_args!("  {command}"));
        }
        output::line("It will ask again if .claude/verify.txt changes.");
        Ok(ExitCode::SUCCESS)
    }
}
