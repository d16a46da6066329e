//! Keeps the agent working until the project's check passes.

mod advice;
mod check;
mod config;
mod script;
mod smells;

pub use advice::{Advice, advice};

use self::config::Config;
use crate::builtin::{EntryOptions, Pack};
use crate::context::Context;
use crate::protocol::{Event, Reply};

/// Seconds that the client waits beyond the gate's own allowance, for git, the digest and cleaning up.
const ENTRY_MARGIN: u64 = 30;

pub(crate) struct VerifyGate;

impl Pack for VerifyGate {
    type Config = Config;

    fn react(_: &Event, _: &Context, _: &Config) -> anyhow::Result<Reply> {
        Ok(Reply::silent())
    }

    fn entry_options(config: &Config, event: &str) -> EntryOptions {
        let runs_checks = matches!(event, "Stop" | "SubagentStop");
        EntryOptions {
            timeout: runs_checks.then(|| config.allowance().as_secs() + ENTRY_MARGIN),
            ..EntryOptions::default()
        }
    }
}
