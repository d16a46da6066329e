//! `hookpack hook PACK...`: stdin to an event, to each pack's reply, to one reply on stdout.
//!
//! It always exits 0, with nothing or one JSON object on stdout: to an agent, status 2 means
//! "block", and any other failure passes without a word.

mod dedupe;
mod dispatch;
mod invocation;
pub mod script;
mod translated;

use std::io::{self, Read, Write};
use std::process::ExitCode;

use hookpack_packs::internal::agent::settings::{EVERY_PACK, RELAY};
use hookpack_packs::internal::agent::{Agent, Exchange, merge};
use hookpack_packs::internal::pack::GUARD;
use hookpack_packs::internal::state::trust_git_in;
use hookpack_packs::protocol::{Event, Home, MAX_PAYLOAD, Reply, Scope};

use crate::output::in_full;
use crate::project::subfolders;
use dispatch::{Dispatch, failed};
pub use invocation::Invocation;

pub fn run(mut invocation: Invocation) -> ExitCode {
    invocation.sort_packs();
    let payload = read_payload();
    let stdout = match Exchange::open(&payload, invocation.agent) {
        Ok(Some(exchange)) => translated::answer(invocation, exchange),
        Ok(None) => {
            let (reply, event) = reply_to(invocation, Home::from_env(), payload);
            reply.to_json(event.as_ref())
        }
        Err(error) => {
            let reply = all_fail(&invocation, None, &error.to_string());
            invocation.agent.unwrap_or_default().answer_unread(&reply)
        }
    };
    if let Some(text) = stdout {
        let _ = writeln!(io::stdout(), "{text}");
    }
    ExitCode::SUCCESS
}

fn all_fail(invocation: &Invocation, event: Option<&Event>, cause: &str) -> Reply {
    // The lock has not been read, so the guard has to be taken to be in it.
    let packs = invocation.packs.iter().map(|it| {
        if it == EVERY_PACK || it == RELAY {
            GUARD
        } else {
            it
        }
    });
    merge(packs.map(|pack| (pack, failed(pack, event, cause))))
}

/// The packs' one reply to a payload in Claude Code's form, with the event if it is one.
fn reply_to(
    mut invocation: Invocation,
    home: anyhow::Result<Home>,
    payload: Vec<u8>,
) -> (Reply, Option<Event>) {
    let event = Event::parse(&payload);
    let reply = match (&event, home.map(|it| it.managed(invocation.is_managed))) {
        (Ok(event), Ok(home)) => {
            if invocation.packs == [RELAY] {
                // Other agents read these settings too, and have entries of their own.
                if event.agent() != Agent::Claude {
                    return (Reply::silent(), None);
                }
                invocation.packs = match subfolders::relayed_packs(&home, &event.name) {
                    Ok(packs) if packs.is_empty() => return (Reply::silent(), None),
                    Ok(packs) => packs,
                    Err(error) => {
                        let reply = all_fail(&invocation, Some(event), &in_full(&error));
                        return (reply, Some(event.clone()));
                    }
                };
                invocation.sort_packs();
            }
            let is_the_projects = matches!(
                invocation.checked_scope(),
                Ok(Scope::Project | Scope::Local)
            );
            trust_git_in(&home, is_the_projects.then_some(&event.cwd));
            invocation.name_every_pack(&home, &event.cwd);
            Dispatch::new(invocation, home, event.clone(), payload).answer()
        }
        (Ok(event), Err(error)) => all_fail(&invocation, Some(event), &in_full(&error)),
        (Err(error), _) => match invocation.checked_scope() {
            Ok(_) => all_fail(&invocation, None, &error.to_string()),
            Err(fault) => Reply::could_not_run(&invocation.packs[0], fault),
        },
    };
    (reply, event.ok())
}

fn read_payload() -> Vec<u8> {
    let mut payload = Vec::with_capacity(8 << 10);
    // What could not be read is a malformed payload like any other.
    let _ = io::stdin()
        .take(MAX_PAYLOAD as u64 + 1)
        .read_to_end(&mut payload);
    payload
}
