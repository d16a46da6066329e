//! What really ran in a session: recorded as it happens, and parsed only when evidence is judged.

mod edits;
mod invocation;
mod journal;
mod ledger;
mod removals;
mod steps;
#[cfg(test)]
mod tests;

use std::path::Path;

use crate::context::Context;
pub(crate) use invocation::{program_name, wrapper_length};
pub(crate) use journal::{Act, Entry, Exit, Journal, Run, Runner};
pub(crate) use ledger::{Cited, Ledger, Receipt};

/// Notes that verify-gate will run `command` when the agent stops. Call it as each turn opens.
///
/// Stop hooks run side by side, so evidence-gate cannot see that run's outcome in time. With this
/// note it leaves the command to verify-gate, which blocks if it fails.
pub(crate) fn announce_check(
    context: &Context,
    session: &str,
    command: &str,
) -> anyhow::Result<()> {
    let command = command.to_owned();
    Journal::of(context, session).record(Act::Announced { command })
}

/// Records a check that verify-gate has just finished running in `dir`.
pub(crate) fn record_check(
    context: &Context,
    session: &str,
    dir: &Path,
    command: &str,
    exit: Exit,
) -> anyhow::Result<()> {
    Journal::of(context, session).record(Act::Ran(Run {
        command: command.to_owned(),
        dir: dir.to_owned(),
        exit,
        by: Runner::VerifyGate,
    }))
}
