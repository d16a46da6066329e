//! verify-gate, `hookpack verify` and `hookpack trust`.

mod before;
mod commands;
mod digests;
mod failing;
mod honest;
#[cfg(unix)]
mod processes;
mod real_client;
mod scheduling;
#[cfg(unix)]
mod surroundings;
mod trees;
mod verdicts;
mod weakening;
mod worktrees;

use std::fs;

use crate::support::{Agent, Sandbox};

const VERIFY: &str = ".claude/verify.txt";
const SOURCE: &str = "src/fee.txt";
const FAILURE: &str = "FAIL fee: expected 30, got 31";

/// Counts its runs outside the project, and is red while anything under `src` says BUG.
const CHECK: &str = r#"echo >> "$HOME/runs"
if grep -rq BUG src; then echo 'FAIL fee: expected 30, got 31'; exit 1; fi
"#;
const FILES: [(&str, &str); 3] = [
    (VERIFY, "sh check.sh\n"),
    ("check.sh", CHECK),
    (SOURCE, "fee\n"),
];

/// A green repository, with these files added or replaced.
fn project(files: &[(&str, &str)]) -> Sandbox {
    Sandbox::with_repo(&[&FILES, files].concat())
}

fn configured(settings: &str) -> Sandbox {
    project(&[(
        ".claude/hookpack.toml",
        &format!("[config.verify-gate]\n{settings}\n"),
    )])
}

fn agent(sandbox: &Sandbox) -> Agent<'_> {
    Agent::in_turn(sandbox, "verify-gate")
}

/// An agent that has written this to the source file.
fn having_written<'a>(sandbox: &'a Sandbox, text: &str) -> Agent<'a> {
    let agent = agent(sandbox);
    agent.write(SOURCE, text);
    agent
}

fn subagent<'a>(sandbox: &'a Sandbox, parent: &Agent, id: &str) -> Agent<'a> {
    let mut child = Agent::new(sandbox, "verify-gate");
    child.session_id.clone_from(&parent.session_id);
    child.agent_id = Some(id.into());
    child.fire("SubagentStart", serde_json::json!({}));
    child
}

fn runs(sandbox: &Sandbox) -> usize {
    fs::read(sandbox.home.join("runs")).map_or(0, |marks| marks.len())
}

/// Asserts what `log --check` makes of the latest session.
#[track_caller]
fn assert_verdict(sandbox: &Sandbox, verdict: &str) {
    let ran = sandbox.run("log --check --json");
    assert_eq!(ran.json()["verdict"], verdict, "{ran}");
}

/// Stops, and asserts that the agent is let go and the user told these words.
#[track_caller]
fn assert_let_go(agent: &mut Agent, words: &str) {
    let answer = agent.stop();
    assert_eq!(answer.decision, "", "{}", answer.json);
    answer.assert_tells(words);
}
