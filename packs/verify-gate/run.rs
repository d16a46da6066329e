//! Running one check under bash.

use std::collections::BTreeSet;
use std::fs::{File, OpenOptions};
use std::io::{self, BufReader, Seek};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant, UNIX_EPOCH};

use anyhow::Context as _;
use serde::{Deserialize, Serialize};

use super::check::Check;
use super::environment::Environment;
use super::script::{Step, with_failing_tests};
use crate::shared::agent::{Agent, Exit};
use crate::shared::log_summary::{Verdicts, failed_tests, summarise};
use crate::shared::pack::Context;
use crate::shared::process::{self, ProcessGroup};

const SUMMARY_CHARS: usize = 2_000;
const LOGS_KEPT: usize = 6;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Failure {
    pub step: Step,
    pub cause: Cause,
    pub digest: String,
    /// The tests that the output names as failed. With none, that could not be told.
    #[serde(default)]
    pub tests: BTreeSet<String>,
    /// `None` if there was nowhere to keep it.
    pub log: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Cause {
    /// With the exit status, unless a signal ended it.
    Failed(Option<i32>),
    /// The shell could not find or start the command.
    NotRunnable,
    /// After the check's timeout, in seconds.
    TimedOut(u32),
}

/// One attempt at a check, which ends at its first failing step. `None` is a pass.
pub(super) fn attempt(
    context: &Context,
    session: Option<&str>,
    environment: &Environment,
    check: &Check,
    limit: Duration,
) -> anyhow::Result<Option<Failure>> {
    let bash = process::bash()?;
    // Not in the state folder, which may be full, or closed to a sandbox.
    let log =
        tempfile::tempfile().context("cannot make a temporary file for the check's output")?;
    let deadline = Instant::now() + limit;
    let mut group = ProcessGroup::new(&bash, log.try_clone()?).context("cannot start bash")?;
    let mut setup = environment.preamble();
    for step in check.steps() {
        let note = |exit, shown: Option<(&_, &_)>| {
            if let Some(session) = session.filter(|_| !step.is_setup) {
                // The user is told of a record that cannot be written, which must not cost the verdict.
                let _ = context
                    .record(session)
                    .note_check(&step.command, exit, shown);
            }
        };
        // If the hook is killed, this is what stands.
        note(Exit::Unknown, None);
        let command = shell(&bash, &context.root, &setup, &step);
        let status = group.run(command, deadline).context("cannot start bash")?;
        let (cause, exit) = match status.map(|status| status.code()) {
            Some(Some(0)) => (None, Exit::Passed),
            Some(code @ Some(126 | 127)) => (Some(Cause::NotRunnable), Exit::Failed(code)),
            Some(code) => (Some(Cause::Failed(code)), Exit::Failed(code)),
            None => (Some(Cause::TimedOut(check.timeout)), Exit::Unknown),
        };
        if let Some(cause) = cause {
            drop(group);
            let tests = from_start(&log).and_then(failed_tests).unwrap_or_default();
            let digest = from_start(&log).and_then(|log| summarise(log, SUMMARY_CHARS));
            let digest = digest.unwrap_or_else(|error| format!("(cannot read the log: {error})"));
            note(exit, Some((&tests, &Verdicts::read(&digest))));
            return Ok(Some(Failure {
                step,
                cause,
                digest,
                tests,
                log: keep(context, &log).ok(),
            }));
        }
        note(exit, None);
        if step.is_setup {
            setup = format!("{setup}{}\n", step.command);
        }
    }
    Ok(None)
}

fn from_start(mut log: &File) -> io::Result<BufReader<&File>> {
    log.rewind()?;
    Ok(BufReader::new(log))
}

/// Copies the log of a failure to where the agent and the user can read it.
fn keep(context: &Context, log: &File) -> anyhow::Result<PathBuf> {
    let logs = context.home.tree(&context.root).child("logs");
    logs.keep_newest(LOGS_KEPT - 1);
    let name = format!("verify-{}.log", UNIX_EPOCH.elapsed()?.as_micros());
    let mut copy = logs.open(&name, OpenOptions::new().write(true))?;
    io::copy(&mut from_start(log)?, &mut copy)?;
    Ok(logs.path().join(name))
}

/// Each step has a shell of its own, so that an `exit` or a `cd … &&` in one cannot reach the next.
fn shell(bash: &Path, root: &Path, setup: &str, step: &Step) -> Command {
    // A step that reads `$?` deals with failure by itself.
    let strictness = if step.command.contains("$?") {
        ""
    } else {
        "set -e; "
    };
    let script = format!("{setup}{strictness}{}", with_failing_tests(&step.command));
    let mut command = process::command(bash);
    command
        .args([
            "--noprofile",
            "--norc",
            "-o",
            "pipefail",
            "-c",
            &script,
            "bash",
        ])
        .current_dir(root)
        // In a worktree the client's value names the main checkout.
        .env(Agent::Claude.profile().start_variable, root);
    command
}
