//! Gives the agent the user's note about a file, when it first reads or edits that file.

mod touched;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::shared::agent::{Event, EventKind, Exit, Reply, StartSource, Tool};
use crate::shared::fs::{Glob, absolute, names_in_project};
use crate::shared::pack::Context;
use crate::shared::pack::Pack;
use crate::shared::state::Stored;

/// What the client passes whole, with room to spare. Notes that do not fit wait for the next call.
const MAX_AT_ONCE: usize = 9000;

pub(crate) struct FileNotes;

#[derive(Deserialize)]
pub(crate) struct Config {
    notes: BTreeMap<Glob, String>,
}

/// The notes that each agent of a session has in its context. The main agent's key is empty.
#[derive(Default, Serialize, Deserialize)]
struct Given(BTreeMap<String, BTreeSet<String>>);

impl Stored for Given {
    const NAME: &'static str = "file-notes";
}

struct Note<'a> {
    glob: &'a Glob,
    text: &'a str,
    file: &'a str,
}

impl Pack for FileNotes {
    type Config = Config;

    fn react(event: &Event, context: &Context, config: &Config) -> anyhow::Result<Reply> {
        match &event.kind {
            _ if config.notes.is_empty() => Ok(Reply::silent()),
            EventKind::SessionStart(StartSource::Compacted) => {
                let state = context.home.session(&event.session_id);
                state.update(|given| *given = Given::default())?;
                Ok(Reply::silent())
            }
            EventKind::AfterTool(call, result) if !matches!(result.exit, Exit::Failed(_)) => {
                let files = files_of(&call.tool, event, context);
                give(config.notes_on(&files), event, context)
            }
            _ => Ok(Reply::silent()),
        }
    }
}

impl Config {
    fn notes_on<'a>(&'a self, files: &'a [String]) -> Vec<Note<'a>> {
        let written = self
            .notes
            .iter()
            .filter(|(_, text)| !text.trim().is_empty());
        let matching = written.filter_map(|(glob, text)| {
            let file = files.iter().find(|file| glob.matches(file))?;
            let text = text.trim();
            Some(Note { glob, text, file })
        });
        matching.collect()
    }
}

/// The project's files that a call touched, by their names from its root.
fn files_of(tool: &Tool, event: &Event, context: &Context) -> Vec<String> {
    let is_guess = matches!(tool, Tool::Shell { .. });
    touched::paths(tool)
        .iter()
        .map(|path| absolute(context.home.user_dir(), &event.cwd, path))
        .filter(|path| !is_guess || path.is_file())
        .flat_map(|path| names_in_project(&context.root, &path))
        .collect()
}

/// Gives the agent those of the notes that it does not have yet.
fn give(mut notes: Vec<Note>, event: &Event, context: &Context) -> anyhow::Result<Reply> {
    if notes.is_empty() {
        return Ok(Reply::silent());
    }
    let state = context.home.session(&event.session_id);
    let agent = event.subagent_id.clone().unwrap_or_default();
    // Most calls bring nothing new, and so need no lock.
    if let Some(given) = state.load::<Given>()?.0.get(&agent) {
        notes.retain(|note| !given.contains(note.text));
    }
    if notes.is_empty() {
        return Ok(Reply::silent());
    }
    state.update(|all: &mut Given| {
        let given = all.0.entry(agent).or_default();
        let (mut reply, mut size) = (Reply::silent(), 0);
        for Note { glob, text, file } in notes {
            let line = format!("file-notes, on {file} ({glob}): {text}");
            let fits = size == 0 || size + line.len() < MAX_AT_ONCE;
            if fits && given.insert(text.to_owned()) {
                size += line.len() + 1;
                reply = reply.with_context(line);
            }
        }
        reply
    })
}
