//! Firing each gate through a shell, as the client would, on a harmless case in a scratch project.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, ensure};
use hookpack_packs::protocol::{Event, Reply, Scope, sample};

use super::Report;
use crate::exchange;
use crate::project::Project;
use crate::project::settings::Entry;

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
        event: "Stop",
        what: "an unproven checklist",
        file: "CHECKLIST.md",
        content: "status: complete\n\n- [ ] A trial\n",
        payload: sample::stop,
    },
    Case {
        gate: "verify-gate",
        event: "Stop",
        what: "a failing check",
        file: ".claude/verify.txt",
        content: "false\n",
        payload: sample::stop,
    },
    Case {
        gate: "command-guard",
        event: "PreToolUse",
        what: "reading .env",
        file: ".env",
        content: "API_KEY=made-up\n",
        payload: |project| sample::read(project, ".env"),
    },
];

pub fn check(project: &Project, entries: &[&Entry], report: &mut Report) {
    let scope = project.place.scope;
    for case in &CASES {
        let Some(entry) = entries
            .iter()
            .find(|entry| entry.command.pack == case.gate && *entry.event == *case.event)
        else {
            continue;
        };
        match fire(case, entry, scope) {
            Ok(()) => report.passed.push(format!(
                "{} blocks {} ({scope} scope)",
                case.gate, case.what
            )),
            Err(error) => report.problem(
                format!(
                    "{} did not block {} ({scope} scope): {error:#}",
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
    fs::create_dir_all(project.join(".claude"))?;
    fs::write(
        project.join(".claude").join(Scope::Project.manifest_name()),
        "",
    )?;
    fs::write(project.join(case.file), case.content)?;
    let sealed = |program: &str| {
        let mut command = Command::new(program);
        command
            .current_dir(&project)
            .env("CLAUDE_PROJECT_DIR", &project);
        command
            .env("HOOKPACK_HOME", scratch.path().join("state"))
            .env("CLAUDE_CONFIG_DIR", scratch.path().join("client"));
        command
    };
    if scope == Scope::User && case.gate == "verify-gate" {
        exchange::run(sealed(&entry.command.program).arg("trust"), b"")?;
    }
    let payload = (case.payload)(&project);
    let output = exchange::run(
        sealed("sh").args(["-c", &entry.command.to_string()]),
        &payload,
    )
    .context("cannot start a shell")?;
    let reply = Reply::from_program(case.gate, &Event::parse(&payload)?, &output);
    ensure!(
        output.status.success() && reply.stops_agent(),
        "{}",
        reply.explanation().unwrap_or("it said nothing")
    );
    Ok(())
}
