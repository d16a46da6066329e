//! Running a pack's own program on one event.

use std::ffi::OsString;
use std::fs::{self, OpenOptions};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Context as _;
use hookpack_packs::internal::agent::{Agent, matcher, merge, payloads_by_file};
use hookpack_packs::internal::pack::once_a_turn;
use hookpack_packs::internal::process::{self, Limits};
use hookpack_packs::protocol::{Event, Outcome, Reply, vocabulary};
use hookpack_registry::{Pack, StoredPack};

use crate::consent;
use crate::installed::Installed;
use crate::output::{failure, in_full};

/// An installed script pack's answer.
pub(super) fn react(
    installed: &Installed,
    stored: &StoredPack,
    event: &Event,
    payload: &[u8],
) -> anyhow::Result<Reply> {
    let result = run_with_consent(installed, stored, event, payload);
    // A script's success is silent, so the log has to be told when one ends a run of failures.
    let session = installed.home.session(&event.session_id);
    let marker = format!("failed-{}", stored.pack().manifest().name);
    match result {
        Ok(reply)
            if reply.outcome().is_none()
                && fs::remove_file(session.path().join(&marker)).is_ok() =>
        {
            Ok(reply.with_outcome(Outcome::Passed))
        }
        Ok(reply) if reply.outcome() != Some(Outcome::CouldNotRun) => Ok(reply),
        failed => {
            let _ = session.open(&marker, OpenOptions::new().write(true));
            failed
        }
    }
}

fn run_with_consent(
    installed: &Installed,
    stored: &StoredPack,
    event: &Event,
    payload: &[u8],
) -> anyhow::Result<Reply> {
    if !consent::is_given(&installed.home, stored.sha256())? {
        return Err(failure(
            "you have not agreed to run this release's code",
            format!(
                "review it with `hookpack install{}`",
                installed.paths.flag()
            ),
        ));
    }
    let (name, defaults) = (
        stored.pack().manifest().name.as_str(),
        &stored.pack().manifest().config,
    );
    let config = installed.manifest.config(name, defaults);
    let run = |event: &Event, payload: &[u8]| {
        run(stored.pack(), stored.folder(), &config, event, payload)
    };
    // A script looks for one file in a call, so it hears of each file of a patch in turn.
    let reply = match payloads_by_file(payload) {
        Some(each) => {
            let replies = each.iter().map(|it| run(&Event::parse(it)?, it));
            together(name, replies.collect())?
        }
        None => run(event, payload)?,
    };
    let config_errors = installed.manifest.script_config_problems(name, defaults);
    let faults = [&installed.faults[..], &config_errors].concat();
    Ok(once_a_turn(&installed.home, event, faults)
        .into_iter()
        .fold(reply, Reply::with_notice))
}

/// Runs the pack whose files are in `folder`, with `config` as its settings.
pub fn run(
    pack: &Pack,
    folder: &Path,
    config: &toml::Table,
    event: &Event,
    payload: &[u8],
) -> anyhow::Result<Reply> {
    let manifest = pack.manifest();
    let deadline = Instant::now() + time_limit(pack, event);
    let run_one = |words: &[String]| {
        let mut command = command(pack, folder, words)?;
        command
            .current_dir(&event.cwd)
            .env("HOOKPACK_CONFIG", serde_json::to_string(config)?);
        // Scripts count on this variable, which one agent does not set.
        if event.agent().profile().starts_hooks_in_place {
            command.env(
                Agent::Claude.profile().start_variable,
                std::env::current_dir()?,
            );
        }
        let limits = Limits {
            time: deadline.saturating_duration_since(Instant::now()),
            ..Limits::default()
        };
        let output = process::run_with_input(&mut command, payload, limits);
        let output =
            output.with_context(|| format!("cannot run {}", command.get_program().display()))?;
        Ok(Reply::from_program(manifest.name.as_str(), event, &output))
    };
    let (mut done, mut replies) = (Vec::new(), Vec::new());
    for hook in &manifest.hooks {
        let words = hook
            .command
            .as_deref()
            .or(manifest.default_command())
            .unwrap_or_default();
        if hook.event != event.name
            || !matcher::matches(hook.matcher.as_deref(), event)
            || done.contains(&words)
        {
            continue;
        }
        done.push(words);
        replies.push(run_one(words));
    }
    together(manifest.name.as_str(), replies)
}

/// One pack's replies as one. A command that could not run does not cost another's objection.
fn together(pack: &str, mut results: Vec<anyhow::Result<Reply>>) -> anyhow::Result<Reply> {
    if results.len() == 1 {
        return results.remove(0);
    }
    let reply = |result: anyhow::Result<Reply>| {
        result.unwrap_or_else(|error| Reply::could_not_run(pack, &in_full(&error)))
    };
    let replies: Vec<_> = results.into_iter().map(reply).collect();
    let failed = replies
        .iter()
        .any(|it| it.outcome() == Some(Outcome::CouldNotRun));
    let merged = merge(replies.into_iter().map(|reply| (pack, reply)));
    Ok(if failed {
        merged.with_outcome(Outcome::CouldNotRun)
    } else {
        merged
    })
}

fn command(pack: &Pack, folder: &Path, words: &[String]) -> anyhow::Result<Command> {
    let mut words = words.iter().map(|word| -> OsString {
        let file = word.strip_prefix("./").unwrap_or(word);
        if pack.files().contains_key(file) {
            folder.join(file).into()
        } else {
            word.into()
        }
    });
    let program = words.next().context("the pack has no command to run")?;
    let mut command = process::command(&program);
    command
        .args(words)
        .env("HOOKPACK_PACK_DIR", folder)
        // A `__pycache__` would count as an alteration of the pack.
        .env("PYTHONDONTWRITEBYTECODE", "1");
    Ok(command)
}

/// A little under the pack's deadline, so that there is time to kill a late script.
fn time_limit(pack: &Pack, event: &Event) -> Duration {
    let hooks = pack
        .manifest()
        .hooks
        .iter()
        .filter(|hook| hook.event == event.name);
    let seconds = hooks
        .map(|hook| {
            hook.timeout
                .unwrap_or(vocabulary::default_timeout(&event.name))
        })
        .max();
    Duration::from_secs(seconds.unwrap_or_default().max(1))
        .saturating_sub(Duration::from_millis(250))
}
