//! `hookpack-server`: serves a published folder, and keeps its licences.

mod license_command;
mod licenses;
mod serve_command;
mod web;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::licenses::Database;

/// Serves a hookpack registry, with licensed downloads
#[derive(Parser)]
#[command(name = "hookpack-server", version)]
struct Cli {
    /// sqlite://PATH or postgres://... [default: a file in your data folder]
    #[arg(
        long,
        global = true,
        value_name = "URL",
        env = "HOOKPACK_DATABASE_URL",
        hide_env_values = true
    )]
    database: Option<String>,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Serve(serve_command::Args),
    License(license_command::Args),
}

async fn run(cli: Cli) -> anyhow::Result<()> {
    let database = Database::at(cli.database.as_deref())?;
    let result = match cli.command {
        Command::Serve(args) => args.run(database.clone()).await,
        Command::License(args) => args.run(&database).await,
    };
    database.close().await;
    result
}

#[tokio::main]
async fn main() -> ExitCode {
    let Err(error) = run(Cli::parse()).await else {
        return ExitCode::SUCCESS;
    };
    let _ = writeln!(io::stderr(), "error: {error:#}");
    if let Some(hint) = error
        .downcast_ref()
        .and_then(hookpack_registry::Error::hint)
    {
        let _ = writeln!(io::stderr(), "hint: {hint}");
    }
    ExitCode::FAILURE
}
