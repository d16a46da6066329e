//! Firing each gate through a shell, as the client would, on a harmless case in a scratch project.

use std::fs;
use std::path::Path;

use anyhow::{Context as _, ensure};
use hookpack_packs::protocol::{Event, Reply, Scope, sample};

use hookpack_packs::internal::agent::Agent;
use hookpack_packs::internal::agent::settings::HookCommand;
use hookpack_packs::internal::agent::vocabulary::{BEFORE_TOOL, STOP};
use hookpack_packs::internal::state::{OWN_FOLDER, VERIFY_FILE};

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
    let scope = project.paths.scope;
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
        match fire(case, entry, scope) {
            Ok(()) => report.passed.push(format!(
                "{} blocks {} ({scope} scope{agent})",
                case.gate, case.what
            )),
            Err(error) => report.problem(
                format!(
                    "{} did not block {} ({scope} scope{agent}): {error:#}",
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

fn fire(case: &Case, entry: &Entry, scope: Scope) -> anyhow::Result<()> {
    let scratch = tempfile::tempdir()?;
    let project = dunce::canonicalize(scratch.path())?.join("project");
    fs::create_dir_all(project.join(OWN_FOLDER))?;
    fs::write(
        project
            .join(OWN_FOLDER)
            .join(Scope::Project.manifest_name()),
        "",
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
        sealed("sh").args(["-c", &alone.to_string()]),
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
