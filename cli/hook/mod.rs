//! `hookpack hook PACK`: stdin to an event, to the pack's verdict, to stdout.
//!
//! It always exits 0, with nothing or one JSON object on stdout: to the client, status 2 means
//! "block", and any other failure passes without a word.

mod installed;
mod invocation;
pub mod script;
mod twin;

use std::io::{self, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::time::Instant;

use hookpack_packs::Builtin;
use hookpack_packs::protocol::{Event, Home, MAX_PAYLOAD, PayloadError, Reply, hook_root};

pub use installed::Installed;
pub use invocation::Invocation;

use crate::journal;
use crate::output::hint_of;

pub fn run(invocation: &Invocation) -> ExitCode {
    let payload = read_payload();
    let event = Event::parse(&payload);
    let reply = match &event {
        Ok(event) => guarded(&invocation.pack, event, || {
            answer(invocation, event, &payload)
        }),
        Err(error @ PayloadError::TooLarge) => failed(&invocation.pack, None, &error.to_string()),
        Err(_) => invocation
            .checked_scope()
            .err()
            .map_or_else(Reply::silent, |fault| {
                Reply::could_not_run(&invocation.pack, fault)
            }),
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

fn failed(pack: &str, event: Option<&Event>, cause: &str) -> Reply {
    Builtin::named(pack).map_or_else(
        || Reply::could_not_run(pack, cause),
        |builtin| builtin.failed(event, cause),
    )
}

/// Turns an error or a panic into a reply.
fn guarded(pack: &str, event: &Event, work: impl FnOnce() -> anyhow::Result<Reply>) -> Reply {
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(reply)) => reply,
        Ok(Err(error)) => failed(pack, Some(event), &in_full(&error)),
        Err(panic) => {
            let message = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref::<&str>().copied());
            failed(
                pack,
                Some(event),
                &format!(
                    "it crashed, which is a bug in hookpack: {}",
                    message.unwrap_or_default()
                ),
            )
        }
    }
}

/// An error with its hint, on one line.
fn in_full(error: &anyhow::Error) -> String {
    hint_of(error).map_or_else(|| format!("{error:#}"), |hint| format!("{error:#}; {hint}"))
}

fn answer(invocation: &Invocation, event: &Event, payload: &[u8]) -> anyhow::Result<Reply> {
    let started = Instant::now();
    let home = Home::from_env()?;
    let (pack, scope) = (invocation.pack.as_str(), invocation.checked_scope());
    let root = hook_root(&event.cwd, scope.unwrap_or_default(), &home);
    let logged = |reply: Reply| {
        let call = journal::Call {
            pack,
            scope: scope.unwrap_or_default(),
            root: &root,
            event,
            reply: &reply,
            took: started.elapsed(),
        };
        // A full disk must not cost the verdict.
        let _ = journal::record(&home, &call);
        reply
    };
    let mut installed = match scope {
        Ok(scope) => Installed::find(&home, scope, &root, pack),
        Err(fault) => return Ok(logged(Reply::could_not_run(pack, fault))),
    };
    installed.faults.extend(invocation.stray.iter().map(|arg| {
        format!(
            "the entry of {pack} has an unknown argument, {arg}; `hookpack install{}` removes it",
            installed.place.flag()
        )
    }));
    Ok(twin::once(&installed, event, payload, || {
        logged(guarded(pack, event, || installed.react(event, payload)))
    }))
}
