//! Answering an agent other than Claude Code: its payload is translated, and so is the reply.

use std::env;

use hookpack_packs::internal::agent::{Agent, Exchange, Memory};
use hookpack_packs::protocol::{Home, Scope, Stored, hook_root};
use serde::{Deserialize, Serialize};

use super::{Invocation, reply_to};
use crate::project::ScopePaths;

#[derive(Default, Serialize, Deserialize)]
struct Remembered(Memory);

impl Stored for Remembered {
    const NAME: &'static str = "translation";
}

/// The text for stdout.
pub(super) fn answer(mut invocation: Invocation, mut exchange: Exchange) -> Option<String> {
    let agent = exchange.agent();
    let home = Home::from_env().map(|home| match env::current_dir() {
        Ok(here) if agent.profile().starts_hooks_in_place => home.started_in(here),
        _ => home,
    });
    if let (Ok(home), Ok(scope), None) = (&home, invocation.checked_scope(), invocation.agent) {
        let served = packs_in_own_file(agent, scope, home);
        invocation.packs.retain(|pack| !served.contains(pack));
        invocation.packs.first()?;
    }
    let session = home
        .as_ref()
        .ok()
        .map(|it| it.session(exchange.session_id()));
    let load = || session.as_ref().and_then(|it| it.load::<Remembered>().ok());
    // Most events change nothing, and so need no lock. If state cannot be kept, the gates say so.
    let remembering = |step: &mut dyn FnMut(&mut Memory)| {
        let Remembered(before) = load().unwrap_or_default();
        let mut after = before.clone();
        step(&mut after);
        if let Some(session) = session.as_ref().filter(|_| after != before) {
            let _ = session.update(|Remembered(memory)| *memory = after);
        }
    };
    let (mut payload, mut stdout) = (None, None);
    remembering(&mut |memory| payload = exchange.translate(memory));
    let (reply, event) = reply_to(invocation, home, payload?);
    let event = event?;
    remembering(&mut |memory| stdout = exchange.answer(&reply, &event, memory));
    stdout
}

/// The packs that the agent runs from its own settings, where it is now running Claude Code's too.
fn packs_in_own_file(agent: Agent, scope: Scope, home: &Home) -> Vec<String> {
    let here = env::current_dir().unwrap_or_default();
    let root = hook_root(home.start_dir().unwrap_or(&here), scope, home);
    let entries = ScopePaths::new(scope, &root, home).live_entries(agent);
    let own = entries.into_iter().filter(|it| it.agent() == agent);
    own.flat_map(|entry| entry.command.packs).collect()
}
