//! The command line. Each command has a module with its flags and a `run`.

mod allow;
mod completions;
mod config;
mod doctor;
mod evidence;
mod guard;
mod history;
mod hook;
mod info;
mod init;
mod install;
mod list;
mod log;
mod login;
mod logout;
mod memory;
mod pack;
mod pause;
mod publish;
mod registry;
mod report;
mod search;
mod trust;
mod undo;
mod uninstall;
mod upgrade;
mod verify;
mod whoami;
mod yank;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use hookpack_packs::internal::notify;
use hookpack_packs::protocol::Scope;

use crate::app::App;
use crate::output;

/// Installs and runs hooks that check a coding agent's work and protect your files
#[derive(Parser)]
#[command(
    name = "hookpack",
    version,
    after_help = "Terms:
  pack      a set of hooks for one job
  gate      a pack that can block the agent: command-guard, verify-gate or evidence-gate
  check     the commands that must pass before the agent may finish, such as your tests
  call      one use of a tool by the agent, such as a shell command or an edit
  scope     whose settings a pack is installed in: project, local, user or managed
  manifest  hookpack.toml, the packs that you asked for and their settings
  lock      hookpack.lock, the exact versions that are installed
  registry  a site that publishes signed packs

Examples:
  hookpack init         set up this project
  hookpack report       see how the agent's sessions ended
  hookpack undo last    take back the agent's latest change"
)]
struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    directory: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Install(install::Args),
    Uninstall(uninstall::Args),
    Upgrade(upgrade::Args),
    List(list::Args),
    Search(search::Args),
    Info(info::Args),
    Config(config::Args),
    Doctor(doctor::Args),
    Report(report::Args),
    Log(log::Args),
    Allow(allow::Args),
    Pause(pause::Pause),
    Resume(pause::Resume),
    History(history::Args),
    Undo(undo::Args),
    Hook(hook::Args),
    Guard(guard::Args),
    Verify(verify::Args),
    Trust(trust::Args),
    Evidence(evidence::Args),
    Memory(memory::Args),
    Registry(registry::Args),
    Login(login::Args),
    Logout(logout::Args),
    Whoami(whoami::Args),
    Pack(pack::Args),
    Publish(publish::Args),
    Yank(yank::Args),
    Completions(completions::Args),
    #[command(name = notify::SUBCOMMAND, hide = true)]
    Messenger,
}

#[derive(clap::Args)]
struct ScopeFlag {
    /// Whose settings to use
    #[arg(long, value_enum, default_value_t)]
    scope: ScopeName,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum ScopeName {
    /// The team's, committed with the project
    #[default]
    Project,
    /// Yours, in this project
    Local,
    /// Yours, in every project
    User,
    /// An administrator's, for everyone on this machine
    Managed,
}

impl ScopeName {
    fn get(self) -> Scope {
        match self {
            Self::Project => Scope::Project,
            Self::Local => Scope::Local,
            Self::User | Self::Managed => Scope::User,
        }
    }
}

/// Whether the subcommand has `--scope managed`.
fn is_managed(matches: &clap::ArgMatches) -> bool {
    let scope = matches
        .subcommand()
        .and_then(|(_, it)| it.try_get_one("scope").ok()?);
    scope == Some(&ScopeName::Managed)
}

pub fn run() -> ExitCode {
    let matches = Cli::command().get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let result = App::new(cli.directory.as_deref(), is_managed(&matches)).and_then(|app| match cli
        .command
    {
        Command::Init(args) => args.run(&app),
        Command::Install(args) => args.run(&app),
        Command::Uninstall(args) => args.run(&app),
        Command::Upgrade(args) => args.run(&app),
        Command::List(args) => args.run(&app),
        Command::Search(args) => args.run(&app),
        Command::Info(args) => args.run(&app),
        Command::Config(args) => args.run(&app),
        Command::Doctor(args) => args.run(&app),
        Command::Log(args) => args.run(&app),
        Command::Allow(args) => args.run(&app),
        Command::Report(args) => args.run(&app),
        Command::Pause(args) => args.run(&app),
        Command::Resume(args) => args.run(&app),
        Command::History(args) => args.run(&app),
        Command::Undo(args) => args.run(&app),
        Command::Hook(args) => Ok(args.run()),
        Command::Messenger => {
            serde_json::from_reader::<_, notify::Messenger>(std::io::stdin())?
                .deliver(&app.home)?;
            Ok(ExitCode::SUCCESS)
        }
        Command::Pack(args) => args.run(&app),
        Command::Completions(args) => Ok(args.run()),
        Command::Guard(args) => args.run(&app),
        Command::Verify(args) => args.run(&app),
        Command::Trust(args) => args.run(&app),
        Command::Evidence(args) => args.run(&app),
        Command::Memory(args) => args.run(&app),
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
