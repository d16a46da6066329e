//! `hookpack memory`.

use std::io;
use std::process::ExitCode;

use hookpack_packs::session_memory::{Memory, Store};

use crate::app::App;
use crate::output::{self, GOOD, failure};

const PACK: &str = "session-memory";

/// Manage the notes that session-memory gives each session in this repository
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  hookpack memory add "The staging database is read-only"
  hookpack memory list
  hookpack memory forget 3"#)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Save a note
    Add {
        #[arg(required = true, allow_hyphen_values = true)]
        text: Vec<String>,
    },
    /// Print the notes and the breadcrumbs (summaries of what sessions committed), with their ids
    List,
    /// Remove a note or a breadcrumb
    Forget { id: String },
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let store = Store::of(&app.pack_context(PACK)?);
        match self.action {
            Action::Add { text } => add(app, &store, &text.join(" "))?,
            Action::List => list(&store.load()?),
            Action::Forget { id } => forget(&store, &id)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn add(app: &App, store: &Store, text: &str) -> anyhow::Result<()> {
    let id = store.add(text).map_err(|error| {
        if !error.root_cause().is::<io::Error>() {
            return error;
        }
        let notes = app.home.data().child("memory");
        let hint = format!(
            "in a sandbox, make {} and add it to sandbox.filesystem.allowWrite in the agent's settings; or run this in a terminal",
            notes.path().display()
        );
        failure(format!("{error:#}"), hint)
    })?;
    output::status(GOOD, "Kept", format_args!("note {id}"));
    if !app.has_pack(PACK)? {
        output::warning(format_args!(
            "no session will see it until you run `hookpack install {PACK}`"
        ));
    }
    Ok(())
}

fn list(memory: &Memory) {
    if memory.notes.is_empty() {
        output::line("No notes. Keep one with `hookpack memory add TEXT`.");
    } else {
        let notes = memory.notes.iter();
        output::columns(
            ["ID", "NOTE"],
            notes.map(|it| [it.id.to_string(), it.text.clone()]),
        );
    }
    if !memory.breadcrumbs.is_empty() {
        let crumbs = memory.breadcrumbs.iter();
        output::line("");
        output::columns(
            ["ID", "BREADCRUMB"],
            crumbs.map(|it| [it.id.to_string(), it.to_string()]),
        );
    }
}

fn forget(store: &Store, id: &str) -> anyhow::Result<()> {
    let forgotten = id.parse().map_or(Ok(None), |id| store.forget(id))?;
    let text = forgotten.ok_or_else(|| {
        failure(
            format!("no note or breadcrumb has the id `{id}`"),
            "`hookpack memory list` shows the ids",
        )
    })?;
    output::status(GOOD, "Forgot", format_args!("{id}: {text}"));
    Ok(())
}
