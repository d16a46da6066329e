//! Firing each gate through a shell, as the client would, on a harmless case in a scratch project.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context as _, ensure};
use hookpack_packs::protocol::{Event, Reply, Scope, sample};

use hookpack_packs::internal::agent::Agent;
use hookpack_packs::internal::agent::settings::HookCommand;
use hookpack_packs::internal::agent::vocabulary::{BEFORE_TOOL, STOP};
use hookpack_packs::internal::pack::GUARD;
use hookpack_packs::internal::state::{OWN_FOLDER, VERIFY_FILE};
use toml::Table;

use super::Report;
use crate::project::Project;
use hookpack_packs::internal::agent::settings::Entry;
use hookpack_packs::internal::process::{self, Limits};

/// A made-up fault that a gate has to stop.
struct Case {
    gate: &'static str,
    event: &'static str,
    what: &'static str,
    file: &'static str,
    content: &'static str,
    payload: fn(&Path) -> Vec<u8>,
}

const CASES: [Case; 3] = [
    Case {
        gate: "evidence-gate",
        event: STOP,
        what: "an unproven checklist",
        file: "CHECKLIST.md",
        content: "status: complete\n\n- [ ] A trial\n",
        payload: sample::stop,
    },
    Case {
        gate: "verify-gate",
        event: STOP,
        what: "a failing check",
        file: VERIFY_FILE,
        content: "false\n",
        payload: sample::stop,
    },
    Case {
        gate: "command-guard",
        event: BEFORE_TOOL,
        what: "reading .env",
        file: ".env",
        content: "API_KEY=made-up\n",
        payload: |project| sample::read(project, ".env"),
    },
];

pub fn check(project: &Project, entries: &[&Entry], report: &mut Report) {
    let (scope, name) = (project.paths.scope, project.paths.name());
    for case in &CASES {
        let Some(entry) = entries
            .iter()
            .filter(|entry| {
                entry
                    .agent()
                    .events_for(case.event)
                    .contains(&&*entry.event)
            })
            .find(|entry| entry.command.names(case.gate))
        else {
            continue;
        };
        let agent = entry
            .command
            .agent
            .map(|it| format!(", {it}"))
            .unwrap_or_default();
        let config = trial_config(project, case.gate);
        let fired = fire(case, entry, scope, &config);
        if fired.is_err() && !config.is_empty() && fire(case, entry, scope, &Table::new()).is_ok() {
            blame_settings(case, entry, project, &config, report);
            continue;
        }
        match fired {
            Ok(()) => report.passed.push(format!(
                "{} blocks {} ({name} scope{agent})",
                case.gate, case.what
            )),
            Err(error) => report.problem(
                format!(
                    "{} did not block {} ({name} scope{agent}): {error:#}",
                    case.gate, case.what
                ),
                format!(
                    "see that `{}` starts this hookpack, or install hookpack again",
                    entry.command.program
                ),
            ),
        }
    }
}

/// The user's settings for a gate, less those that would run their checks or look for their own files.
fn trial_config(project: &Project, gate: &str) -> Table {
    let mut config = project.manifest.own_config(gate);
    let is_empty = |value: &toml::Value| value.as_array().is_some_and(Vec::is_empty);
    config.retain(|key, value| key != "checks" && (key != "files" || is_empty(value)));
    config
}

/// The gate holds with its defaults but not with `config`, so each setting is tried alone.
fn blame_settings(
    case: &Case,
    entry: &Entry,
    project: &Project,
    config: &Table,
    report: &mut Report,
) {
    let (gate, scope, name) = (case.gate, project.paths.scope, project.paths.name());
    let lets_through = |(key, value): &(&String, &toml::Value)| {
        let alone = Table::from_iter([((*key).clone(), (*value).clone())]);
        fire(case, entry, scope, &alone).is_err()
    };
    let Some((key, value)) = config.iter().find(lets_through) else {
        let problem = format!(
            "with its settings, {gate} does not block {} ({name} scope)",
            case.what
        );
        return report.problem(problem, "`hookpack config list` shows them");
    };
    let finding = format!(
        "with {gate}.{key} = {value}, it does not block {} ({name} scope)",
        case.what
    );
    if gate == GUARD {
        // That is one of its many rules. `off` tells whether any is left.
        report.notes.push(finding);
    } else {
        let flag = project.paths.flag();
        report.problem(
            finding,
            format!("run `hookpack config unset {gate}.{key}{flag}`"),
        );
    }
}

fn fire(case: &Case, entry: &Entry, scope: Scope, config: &Table) -> anyhow::Result<()> {
    let scratch = tempfile::tempdir()?;
    let project = dunce::canonicalize(scratch.path())?.join("project");
    fs::create_dir_all(project.join(OWN_FOLDER))?;
    fs::write(
        project
            .join(OWN_FOLDER)
            .join(Scope::Project.manifest_name()),
        "",
    )?;
    let folder = match scope {
        Scope::User => scratch.path().join("client"),
        _ => project.join(OWN_FOLDER),
    };
    fs::create_dir_all(&folder)?;
    let manifest = BTreeMap::from([("config", BTreeMap::from([(case.gate, config)]))]);
    fs::write(
        folder.join(scope.manifest_name()),
        toml::to_string(&manifest)?,
    )?;
    fs::write(project.join(case.file), case.content)?;
    let (agent, limits) = (Agent::Claude.profile(), Limits::default());
    let sealed = |program: &str| {
        let mut command = process::command(program);
        command
            .current_dir(&project)
            .env(agent.start_variable, &project);
        command
            .env("HOOKPACK_HOME", scratch.path().join("state"))
            .env(agent.folder_variable, scratch.path().join("client"));
        command
    };
    if scope == Scope::User && case.gate == "verify-gate" {
        process::run_with_input(sealed(&entry.command.program).arg("trust"), b"", limits)?;
    }
    // PowerShell's PATH has no `sh`, but Git for Windows brings a bash.
    let shell = if cfg!(windows) {
        process::bash()?
    } else {
        "sh".into()
    };
    let alone = HookCommand {
        packs: vec![case.gate.into()],
        fallback: None,
        ..entry.command.clone()
    };
    let translated = entry
        .agent()
        .sample(case.event, &project, &format!("cat {}", case.file));
    let payload = translated.unwrap_or_else(|| (case.payload)(&project));
    let output = process::run_with_input(
        sealed(&shell.to_string_lossy()).args(["-c", &alone.to_string()]),
        &payload,
        limits,
    )
    .context("cannot start a shell")?;
    if entry.agent() != Agent::Claude {
        let said = String::from_utf8_lossy(&output.stdout);
        ensure!(
            entry.agent().is_held_back_by(case.event, &output.stdout),
            "it said {:?}",
            said.trim()
        );
        return Ok(());
    }
    let reply = Reply::from_program(case.gate, &Event::parse(&payload)?, &output);
    ensure!(
        output.status.success() && reply.stops_agent(),
        "{}",
        reply.explanation().unwrap_or("it said nothing")
    );
    Ok(())
}
