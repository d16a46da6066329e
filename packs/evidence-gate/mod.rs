//! Holds a checklist's claim of done against its evidence, and the evidence against what ran.
//!
//! `markdown` turns a file into lines, `reader` and `outline` turn those into a `checklist`, and
//! `audit` looks up the commands that it cites. `review` and `memory` tell whose claim it is. `gate`
//! answers events, and `report` answers people.

mod audit;
mod authors;
mod checklist;
mod citation;
#[cfg(test)]
mod citation_tests;
mod files;
mod finding;
mod gate;
mod ids;
mod keyed;
mod markdown;
mod marks;
mod memory;
mod message;
mod outline;
mod placeholder;
mod programs;
mod reader;
mod report;
mod review;
mod status;
#[cfg(test)]
mod tests;
mod value;

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::builtin::Pack;
use crate::context::Context;
use crate::protocol::{Event, EventKind, Mode, Reply, Tool};
use crate::receipts::{Act, Exit, Journal, Run, Runner};
use authors::Authors;
use gate::Gate;
pub use report::{CriterionReport, FileReport, ProofKind, ReceiptReport, Report, report};
use review::Review;

const NAME: &str = "evidence-gate";

/// The text of each criterion that a checklist calls done.
pub(crate) fn claimed_criteria(text: &str) -> impl Iterator<Item = String> {
    let criteria = checklist::Checklist::parse(text).criteria.into_iter();
    criteria.filter_map(|criterion| criterion.claim.map(|_| criterion.text))
}

pub(crate) struct EvidenceGate;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Config {
    files: files::Patterns,
    receipts: Receipts,
    max_blocks: u32,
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

    fn react(event: &Event, context: &Context, config: &Config) -> anyhow::Result<Reply> {
        let journal = Journal::of(context, &event.session_id);
        let gate = Gate {
            event,
            state: context.home.session(&event.session_id),
            review: Review {
                root: &context.root,
                config,
                journal: &journal,
                authors: Authors {
                    checkout: context.home.tree(&context.root),
                    session: &event.session_id,
                },
            },
        };
        match &event.kind {
            EventKind::SessionStart(source) => gate.start(*source),
            EventKind::Prompt { by_person: true } => gate.prompt(),
            // In plan mode the agent could not mend the checklist.
            EventKind::Stop(_) if event.mode != Mode::Plan => gate.stop(),
            EventKind::AfterTool(call, _) if let Some(path) = call.tool.written_path() => {
                let path = spelled_from(&context.root, event.cwd.join(path));
                let inside = path.strip_prefix(&context.root).ok();
                let checklist = inside.filter(|it| config.files.matches(it));
                let name = checklist.map(files::name_of);
                journal.record(Act::Edited { path })?;
                name.map_or(Ok(Reply::silent()), |name| gate.edited(&name))
            }
            _ => {
                if let Some(run) = finished_run(event, config.receipts) {
                    journal.record(Act::Ran(run))?;
                }
                Ok(Reply::silent())
            }
        }
    }
}

fn finished_run(event: &Event, receipts: Receipts) -> Option<Run> {
    let Tool::Shell {
        command,
        background,
        ..
    } = &event.call()?.tool
    else {
        return None;
    };
    let exit = match &event.kind {
        EventKind::AfterTool(_, ended)
            if *background || ended.unfinished || ended.excused_failure =>
        {
            Exit::Unknown
        }
        EventKind::AfterTool(..) => Exit::Passed,
        EventKind::ToolFailed(_, failure) if failure.interrupted => Exit::Unknown,
        EventKind::ToolFailed(_, failure) => Exit::Failed(failure.exit_code),
        _ => return None,
    };
    // Without its text, a run still shows when the agent was last at work.
    let is_kept = receipts != Receipts::Off && command.len() <= crate::shell::MAX_LENGTH;
    Some(Run {
        command: if is_kept {
            command.clone()
        } else {
            String::new()
        },
        dir: event.cwd.clone(),
        exit,
        by: Runner::Agent,
    })
}

/// `path` spelled so that it starts with `root` only if it lies there, despite links and `..`.
fn spelled_from(root: &Path, path: PathBuf) -> PathBuf {
    if path.starts_with(root) && !path.iter().any(|part| part == "..") {
        return path.components().collect();
    }
    let respelled = || {
        let real = dunce::canonicalize(path.parent()?)
            .ok()?
            .join(path.file_name()?);
        let inside = real.strip_prefix(dunce::canonicalize(root).ok()?);
        Some(inside.map_or_else(|_| real.clone(), |inside| root.join(inside)))
    };
    respelled().unwrap_or(path)
}
