//! Runs the user's formatter and linter on the files that a call changed.

mod changed;
mod proposal;

use std::io;
use std::time::{Duration, Instant};

use serde::Deserialize;

pub use self::proposal::proposed_rules;
use crate::shared::agent::{Event, EventKind, Reply};
use crate::shared::fs::{Glob, MAX_DOCUMENT, fingerprint, read};
use crate::shared::pack::{Context, Pack, once_a_turn};
use crate::shared::process::{self, Limits};
use crate::shared::text::{clip, printable};
use crate::shared::{log_summary, secrets};

/// For all the rules of one call. The hooks in `pack.toml` allow a little more.
const TIME: Duration = Duration::from_mins(1);
/// A command line has its limits, so more files than this take several runs.
const FILES_AT_ONCE: usize = 200;
const DIGEST_BYTES: usize = 3000;
/// How a shell says that it found no such program.
const NOT_FOUND: i32 = 127;

pub(crate) struct OnEdit;

#[derive(Deserialize)]
pub(crate) struct Config {
    rules: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    paths: Vec<Glob>,
    run: String,
}

impl Pack for OnEdit {
    type Config = Config;

    fn react(event: &Event, context: &Context, config: &Config) -> anyhow::Result<Reply> {
        match &event.kind {
            _ if config.rules.is_empty() => {}
            EventKind::BeforeTool(call) => changed::note_start(call, event, context)?,
            EventKind::AfterTool(call, result) => {
                let files = changed::files(call, result, event, context)?;
                return Ok(apply(&config.rules, &files, event, context));
            }
            _ => {}
        }
        Ok(Reply::silent())
    }
}

fn apply(rules: &[Rule], files: &[String], event: &Event, context: &Context) -> Reply {
    let digest_of = |name: &str| {
        read(&context.root.join(name), MAX_DOCUMENT)
            .ok()
            .flatten()
            .map(fingerprint)
    };
    let files = files.iter().map(String::as_str);
    let files: Vec<_> = files
        .filter(|name| rules.iter().any(|rule| rule.covers(name)))
        .collect();
    let before: Vec<_> = files.iter().map(|name| digest_of(name)).collect();
    let (deadline, mut reply, mut faults) = (Instant::now() + TIME, Reply::silent(), Vec::new());
    for rule in rules {
        let own: Vec<_> = files
            .iter()
            .copied()
            .filter(|name| rule.covers(name))
            .collect();
        for batch in own.chunks(FILES_AT_ONCE) {
            match rule.run(batch, context, deadline) {
                Ok(None) => continue,
                Ok(Some(digest)) => {
                    reply = reply.with_context(format!(
                        "on-edit: `{}` failed on {}:\n{digest}",
                        rule.run,
                        listed(batch)
                    ));
                }
                Err(error) => {
                    faults.push(format!("on-edit could not run `{}`: {error:#}", rule.run));
                }
            }
            break;
        }
    }
    let rewritten = files
        .iter()
        .zip(before)
        .filter(|(name, before)| digest_of(name) != *before);
    let rewritten: Vec<_> = rewritten.map(|(name, _)| *name).collect();
    if !rewritten.is_empty() {
        reply = reply.with_context(format!(
            "on-edit rewrote {}. Read a file again before you edit it.",
            listed(&rewritten)
        ));
    }
    let faults = once_a_turn(&context.home, event, faults);
    faults.into_iter().fold(reply, Reply::with_notice)
}

fn listed(names: &[&str]) -> String {
    clip(&printable(&names.join(", ")).replace('\n', "\\n"), 500)
}

impl Rule {
    fn covers(&self, name: &str) -> bool {
        self.paths.iter().any(|glob| glob.matches(name))
    }

    /// The digest of what it printed, if it failed. It is an error if it could not do its work.
    fn run(
        &self,
        files: &[&str],
        context: &Context,
        deadline: Instant,
    ) -> anyhow::Result<Option<String>> {
        // The names are the script's arguments, and so never part of its text.
        let spellings = ["\"{files}\"", "'{files}'", "{files}"];
        let script = spellings
            .iter()
            .fold(self.run.clone(), |script, it| script.replace(it, "\"$@\""));
        let as_path = |name: &&str| match name.chars().next() {
            Some('-' | '@' | '!' | '+') => format!("./{name}"),
            _ => (*name).to_owned(),
        };
        let mut command = process::command(process::bash()?);
        command.args([
            "-eo",
            "pipefail",
            "-c",
            &format!("exec 2>&1\n{script}"),
            "on-edit",
        ]);
        command
            .args(files.iter().map(as_path))
            .current_dir(&context.root);
        let limits = Limits {
            time: deadline.saturating_duration_since(Instant::now()),
            ..Limits::default()
        };
        let output = process::run_with_input(&mut command, b"", limits)?;
        if output.status.success() {
            return Ok(None);
        }
        let printed = io::Cursor::new([output.stdout, output.stderr].concat());
        let digest = secrets::mask(&log_summary::summarise(printed, DIGEST_BYTES)?)
            .trim()
            .to_owned();
        anyhow::ensure!(output.status.code() != Some(NOT_FOUND), digest);
        Ok(Some(digest))
    }
}
