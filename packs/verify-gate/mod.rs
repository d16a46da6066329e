//! Keeps the agent working until the project's check passes.

mod advice;
mod before;
mod branch;
mod check;
mod check_lints;
mod cli;
mod config;
mod environment;
mod memory;
mod messages;
mod older;
mod planning;
mod run;
mod runnable;
mod runner;
mod sandbox;
mod script;
mod stop;
mod trees;
mod trust;
mod turn;
mod weakening;

pub use advice::{Advice, advice};
pub use branch::{Weakening, weakened_since};
pub use cli::{Report, Status, run_checks};
pub use trust::trust;

use self::config::{Config, ENTRY_MARGIN};
use crate::shared::agent::vocabulary::{BEFORE_TOOL, STOP, SUBAGENT_STOP};
use crate::shared::agent::{Event, EventKind, Reply};
use crate::shared::pack::Context;
use crate::shared::pack::{EntryOptions, Pack};

const NAME: &str = "verify-gate";

pub(crate) struct VerifyGate;

impl Pack for VerifyGate {
    type Config = Config;
    const READS_RECORD: bool = true;

    fn react(event: &Event, context: &Context, config: &Config) -> anyhow::Result<Reply> {
        match &event.kind {
            EventKind::Stop(stop) => Ok(stop::judge(event, *stop, context, config)),
            EventKind::Prompt { by_person } => turn::open(event, context, config, *by_person),
            EventKind::SubagentStart => turn::open(event, context, config, true),
            EventKind::BeforeTool(call) => {
                let noted = turn::before_tool(event, context, &call.tool);
                let reply = before::judge(event, context, config, &call.tool);
                // The stop finds such a fault in its own tree by itself, but would not know of another.
                Ok(match noted {
                    Err(error) if !trees::named_by(&call.tool, event, context).is_empty() => reply.with_notice(format!(
                        "verify-gate may not check what this call changes in another worktree: {error:#}"
                    )),
                    _ => reply,
                })
            }
            EventKind::AfterTool(call, _) => {
                turn::after_tool(event, context, &call.tool).map(|()| Reply::silent())
            }
            _ => Ok(Reply::silent()),
        }
    }

    fn entry_options(config: &Config, event: &str) -> EntryOptions {
        let runs_checks = matches!(event, STOP | SUBAGENT_STOP)
            || (event == BEFORE_TOOL && !config.before.is_empty());
        EntryOptions {
            timeout: runs_checks.then(|| (config.allowance() + ENTRY_MARGIN).as_secs()),
            ..EntryOptions::default()
        }
    }
}
