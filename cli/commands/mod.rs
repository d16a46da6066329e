//! The command line. Each command has a module with its flags and a `run`.

mod evidence;
mod guard;
mod login;
mod logout;
mod publish;
mod registry;
mod trust;
mod verify;
mod whoami;
mod yank;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::app::App;
use crate::output;

/// A package manager for Claude Code hook packs, and the hook that they run
#[derive(Parser)]
#[command(name = "hookpack", version)]
struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    directory: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Guard(guard::Args),
    Verify(verify::Args),
    Trust(trust::Args),
    Evidence(evidence::Args),
    Registry(registry::Args),
    Login(login::Args),
    Logout(logout::Args),
    Whoami(whoami::Args),
    Publish(publish::Args),
    Yank(yank::Args),
}

pub fn run() -> ExitCode {
    let cli = Cli::parse();
    let result = App::new(cli.directory.as_deref()).and_then(|app| match cli.command {
        Command::Guard(args) => args.run(&app),
        Command::Verify(args) => args.run(&app),
        Command::Trust(args) => args.run(&app),
        Command::Evidence(args) => args.run(&app),
        Command::Registry(args) => args.run(&app),
        Command::Login(args) => args.run(&app),
        Command::Logout(args) => args.run(&app),
        Command::Whoami(args) => args.run(&app),
        Command::Publish(args) => args.run(&app),
        Command::Yank(args) => args.run(&app),
    });
    result.unwrap_or_else(|error| {
        output::error(&error);
        ExitCode::FAILURE
    })
}
