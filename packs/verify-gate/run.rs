//! Running one check under bash.

use std::fs::{self, File, OpenOptions};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant, UNIX_EPOCH};

use anyhow::Context as _;
use serde::{Deserialize, Serialize};

use super::check::Check;
use super::script::Step;
use crate::shared::agent::{Agent, Exit};
use crate::shared::log_summary::summarise;
use crate::shared::pack::Context;
use crate::shared::process::{self, ProcessGroup};

const SUMMARY_CHARS: usize = 2_000;
const LOGS_KEPT: usize = 6;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Failure {
    pub step: Step,
    pub cause: Cause,
    pub digest: String,
    pub log: PathBuf,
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
    check: &Check,
    limit: Duration,
) -> anyhow::Result<Option<Failure>> {
    let bash = process::bash()?;
    let logs = context.home.tree(&context.root).child("logs");
    let name = format!("verify-{}.log", UNIX_EPOCH.elapsed()?.as_micros());
    let file = logs.open(&name, OpenOptions::new().write(true))?;
    let log = logs.path().join(name);
    let deadline = Instant::now() + limit;
    let mut group = ProcessGroup::new(&bash, file).context("cannot start bash")?;
    let mut setup = Vec::new();
    for step in check.steps() {
        let command = shell(&bash, &context.root, &setup, &step);
        let status = group.run(command, deadline).context("cannot start bash")?;
        let (cause, exit) = match status.map(|status| status.code()) {
            Some(Some(0)) => (None, Exit::Passed),
            Some(code @ Some(126 | 127)) => (Some(Cause::NotRunnable), Exit::Failed(code)),
            Some(code) => (Some(Cause::Failed(code)), Exit::Failed(code)),
            None => (Some(Cause::TimedOut(check.timeout)), Exit::Unknown),
        };
        if let Some(session) = session.filter(|_| !step.is_setup) {
            // A receipt that cannot be written must not cost the verdict.
            let _ = context.record(session).note_check(&step.command, exit);
        }
        if let Some(cause) = cause {
            drop(group);
            logs.keep_newest(LOGS_KEPT);
            let digest =
                File::open(&log).and_then(|log| summarise(BufReader::new(log), SUMMARY_CHARS));
            let digest = digest.unwrap_or_else(|error| format!("(cannot read the log: {error})"));
            return Ok(Some(Failure {
                step,
                cause,
                digest,
                log,
            }));
        }
        if step.is_setup {
            setup.push(step.command);
        }
    }
    drop(group);
    let _ = fs::remove_file(log);
    Ok(None)
}

/// Each step has a shell of its own, so that an `exit` or a `cd … &&` in one cannot reach the next.
fn shell(bash: &Path, root: &Path, setup: &[String], step: &Step) -> Command {
    // A step that reads `$?` deals with failure by itself.
    let strictness = if step.command.contains("$?") {
        ""
    } else {
        "set -e; "
    };
    let script = format!(
        "{}{strictness}{}",
        setup
            .iter()
            .flat_map(|line| [line, "\n"])
            .collect::<String>(),
        step.command
    );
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
