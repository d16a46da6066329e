//! Holds the agent's claims against what happened: those in its final message, and those in checklists.
//!
//! `claims` judges the message. For checklists, `review` and `memory` tell whose claim it is, and
//! `audit` looks up the commands that it cites. `gate` answers events, and `report` people.

mod audit;
mod claims;
mod files;
mod finding;
mod gate;
mod memory;
mod message;
mod report;
mod review;

use serde::Deserialize;

use crate::shared::agent::{Event, EventKind, Exit, Mode, Outcome, Reply, merge};
use crate::shared::checklist::Checklist;
use crate::shared::fs::{absolute, names_in_project};
use crate::shared::pack::{Context, Pack};
use claims::Messages;
use gate::Gate;
pub use report::{CriterionReport, FileReport, ProofKind, ReceiptReport, Report, report};
use review::Review;

const NAME: &str = "evidence-gate";

pub(crate) struct EvidenceGate;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Config {
    files: files::Patterns,
    plans: files::Patterns,
    messages: Messages,
    receipts: Receipts,
    max_blocks: u32,
}

impl Config {
    /// The globs of every checklist, whether or not it needs evidence.
    fn watched(&self) -> files::Patterns {
        self.files.and(&self.plans)
    }

    /// Whether a file is a planning tool's, where a tick is enough.
    fn is_plan(&self, name: &str) -> bool {
        self.plans.matches(name) && !self.files.matches(name)
    }

    fn checklist(&self, name: &str, text: &str) -> Checklist {
        let checklist = Checklist::parse(text);
        if self.is_plan(name) {
            return checklist.with_ticks_as_proof();
        }
        checklist
    }
}

/// What comes of a cited command that has no fresh run on record.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Receipts {
    Off,
    Warn,
    Require,
}

impl Pack for EvidenceGate {
    type Config = Config;
    const READS_RECORD: bool = true;

    fn react(event: &Event, context: &Context, config: &Config) -> anyhow::Result<Reply> {
        let gate = Gate {
            event,
            state: context.home.session(&event.session_id),
            review: Review {
                root: &context.root,
                config,
                record: context.record(&event.session_id),
            },
        };
        let reads_messages = config.messages != Messages::Off && event.subagent_id.is_none();
        match &event.kind {
            EventKind::SessionStart(source) => gate.start(*source),
            EventKind::Prompt { by_person: true } => {
                if reads_messages {
                    claims::prompt(event, context)?;
                }
                gate.prompt()
            }
            // In plan mode the agent could not fix the checklist.
            EventKind::Stop(_) if event.mode != Mode::Plan => {
                let of_message =
                    reads_messages.then(|| claims::stop(event, context, config.messages));
                Ok(joined(of_message.into_iter().chain([gate.stop()])))
            }
            EventKind::AfterTool(call, result) if result.exit == Exit::Passed => {
                let checklist = |path| {
                    let path = absolute(context.home.user_dir(), &event.cwd, path);
                    let mut names = names_in_project(&context.root, &path).into_iter();
                    names.find(|name| config.watched().matches(name))
                };
                let names: Vec<_> = call.tool.written_paths().filter_map(checklist).collect();
                gate.edited(&names)
            }
            _ => Ok(Reply::silent()),
        }
    }
}

/// One reply of several, so that a failure of one half of the gate does not silence the other.
fn joined(replies: impl Iterator<Item = anyhow::Result<Reply>>) -> Reply {
    let failed = |error| Reply::could_not_run(NAME, &format!("{error:#}"));
    let replies: Vec<Reply> = replies.map(|reply| reply.unwrap_or_else(failed)).collect();
    // A mere notice must not hide a pass, which closes an earlier block.
    let outcomes = replies.iter().filter_map(Reply::outcome);
    let gravest = outcomes.filter(|it| *it != Outcome::Noted).max();
    let reply = merge(replies.into_iter().map(|reply| (NAME, reply)));
    gravest.into_iter().fold(reply, Reply::with_outcome)
}
