//! Stops commands that would lose work, leak a secret or switch the gates off.
//!
//! A call passes through three stages. `programs` turns it into typed effects, using the shell engine
//! in `trace`; `judge` looks at the disk and at git to see what each would cost; and `finding` words
//! the answer. The first two share only `effect` and `rulebook`, and never import each other.

mod catalog;
mod checks;
mod config;
mod credentials;
mod effect;
mod finding;
mod guard;
mod judge;
mod lists;
mod options;
mod paths;
mod programs;
mod rulebook;
mod trace;

use std::path::Path;

#[doc(hidden)]
pub use catalog::{ListedRule, rule_matches, rules};
use config::Config;
use effect::Step;
pub use finding::Finding;
use guard::Guard;
pub use rulebook::Verdict;

use crate::shared::agent::{Event, EventKind, Outcome, Reply, ShellKind, Tool};
use crate::shared::pack::Context;
use crate::shared::pack::{EntryOptions, Pack};

pub(crate) struct CommandGuard;

impl Pack for CommandGuard {
    type Config = Config;

    fn react(event: &Event, context: &Context, config: &Config) -> anyhow::Result<Reply> {
        let EventKind::BeforeTool(call) = &event.kind else {
            return Ok(Reply::silent());
        };
        let guard = Guard {
            session: Some(&event.session_id),
            command: match &call.tool {
                Tool::Shell { command, .. } => Some(command),
                _ => None,
            },
            ..Guard::new(context, config, &event.cwd)
        };
        let (_, findings) = examine(&guard, &call.tool)?;
        Ok(finding::reply(&findings, event.can_ask()))
    }

    fn failed(pack: &str, event: Option<&Event>, cause: &str) -> Reply {
        match event.map(|event| &event.kind) {
            None | Some(EventKind::BeforeTool(_)) => {
                let reason = format!("{pack} could not check this call: {cause}");
                let reply = if event.is_none_or(Event::can_ask) {
                    Reply::ask(reason)
                } else {
                    Reply::deny(reason)
                };
                reply.with_outcome(Outcome::CouldNotRun)
            }
            Some(_) => Reply::could_not_run(pack, cause),
        }
    }

    fn entry_options(config: &Config, _event: &str) -> EntryOptions {
        EntryOptions {
            fail_closed: config.fail_closed,
            ..EntryOptions::default()
        }
    }
}

fn examine(guard: &Guard<'_>, tool: &Tool) -> anyhow::Result<(Vec<Step>, Vec<Finding>)> {
    if let Tool::Unreadable(cause) = tool {
        anyhow::bail!("{cause}");
    }
    let steps = programs::steps(guard, tool)?;
    let findings = judge::findings(guard, &steps)?;
    Ok((steps, findings))
}

/// The guard's reasoning about one command.
#[derive(Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// What the command would do, a line for each effect.
    pub effects: Vec<String>,
    /// Why it would be stopped; empty if it passes.
    pub findings: Vec<Finding>,
}

/// Judges a bash command, or a PowerShell one, as if the agent were about to run it in `cwd`.
pub fn explain(
    context: &Context,
    cwd: &Path,
    command: &str,
    powershell: bool,
) -> anyhow::Result<Explanation> {
    let tool = Tool::Shell {
        dialect: if powershell {
            ShellKind::PowerShell
        } else {
            ShellKind::Bash
        },
        command: command.to_owned(),
        background: false,
    };
    let config = context.strict_config()?;
    let (steps, findings) = examine(&Guard::new(context, &config, cwd), &tool)?;
    let effects = steps.iter().map(|step| step.effect.to_string()).collect();
    Ok(Explanation { effects, findings })
}
