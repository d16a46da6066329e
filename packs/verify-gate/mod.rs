//! Keeps the agent working until the project's check passes.

mod advice;
mod branch;
mod check;
mod check_lints;
mod cli;
mod config;
mod messages;
mod planning;
mod run;
mod runner;
mod script;
mod stop;
mod trust;
mod turn;
mod weakening;

pub use advice::{Advice, advice};
pub use branch::{Weakening, weakened_since};
pub use cli::{Report, Status, run_checks};
pub use trust::trust;

use self::config::Config;
use crate::shared::agent::vocabulary::{STOP, SUBAGENT_STOP};
use crate::shared::agent::{Event, EventKind, Reply};
use crate::shared::pack::Context;
use crate::shared::pack::{EntryOptions, Pack};

/// Seconds that the client waits beyond the gate's own allowance, for git, the digest and cleaning up.
const ENTRY_MARGIN: u64 = 30;

pub(crate) struct VerifyGate;

impl Pack for VerifyGate {
    type Config = Config;
    const READS_RECORD: bool = true;

    fn react(event: &Event, context: &Context, config: &Config) -> anyhow::Result<Reply> {
        match &event.kind {
            EventKind::Stop(stop) => stop::judge(event, *stop, context, config),
            EventKind::Prompt { by_person } => turn::open(event, context, config, *by_person),
            EventKind::SubagentStart => turn::open(event, context, config, true),
            EventKind::BeforeTool(call) => {
                // If state cannot be written, the user hears of it at the prompt, not at every call.
                let _ = turn::before_tool(event, context, config, &call.tool);
                Ok(Reply::silent())
            }
            _ => Ok(Reply::silent()),
        }
    }

    fn entry_options(config: &Config, event: &str) -> EntryOptions {
        let runs_checks = matches!(event, STOP | SUBAGENT_STOP);
        EntryOptions {
            timeout: runs_checks.then(|| config.allowance().as_secs() + ENTRY_MARGIN),
            ..EntryOptions::default()
        }
    }
}
