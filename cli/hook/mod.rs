//! `hookpack hook PACK...`: stdin to an event, to each pack's reply, to one reply on stdout.
//!
//! It always exits 0, with nothing or one JSON object on stdout: to an agent, status 2 means
//! "block", and any other failure passes without a word.

mod dedupe;
mod dispatch;
mod invocation;
pub mod script;

use std::io::{self, Read, Write};
use std::process::ExitCode;

use hookpack_packs::internal::agent::merge;
use hookpack_packs::internal::state::trust_git_in;
use hookpack_packs::protocol::{Event, Home, MAX_PAYLOAD, PayloadError, Reply, Scope};

use crate::output::in_full;
use dispatch::{Dispatch, failed};
pub use invocation::Invocation;

pub fn run(mut invocation: Invocation) -> ExitCode {
    invocation.sort_packs();
    let payload = read_payload();
    let all_fail = |event: Option<&Event>, cause: &str| {
        let packs = invocation.packs.iter();
        merge(packs.map(|pack| (pack.as_str(), failed(pack, event, cause))))
    };
    let event = Event::parse(&payload);
    let reply = match (&event, Home::from_env()) {
        (Ok(event), Ok(home)) => {
            let is_the_projects = matches!(
                invocation.checked_scope(),
                Ok(Scope::Project | Scope::Local)
            );
            trust_git_in(&home, is_the_projects.then_some(&event.cwd));
            Dispatch::new(invocation, home, event.clone(), payload).answer()
        }
        (Ok(event), Err(error)) => all_fail(Some(event), &in_full(&error)),
        (Err(error @ PayloadError::TooLarge), _) => all_fail(None, &error.to_string()),
        (Err(_), _) => match invocation.checked_scope() {
            Ok(_) => Reply::silent(),
            Err(fault) => Reply::could_not_run(&invocation.packs[0], fault),
        },
    };
    if let Some(json) = reply.to_json(event.as_ref().ok()) {
        let _ = writeln!(io::stdout(), "{json}");
    }
    ExitCode::SUCCESS
}

fn read_payload() -> Vec<u8> {
    let mut payload = Vec::with_capacity(8 << 10);
    // What could not be read is a malformed payload like any other.
    let _ = io::stdin()
        .take(MAX_PAYLOAD as u64 + 1)
        .read_to_end(&mut payload);
    payload
}
