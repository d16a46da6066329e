//! Drives the other real agents against a scripted model, as `client` does Claude Code.
//!
//! A script is written in Claude Code's tools, and each driver turns those into its agent's own.
//! Each first saves the trust that a user would give, in the sandbox's home.

pub mod codex;
mod copilot;
mod gemini;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::client::{Client, assert_no_network};
use super::mock_api::Turn;
use super::sandbox::Sandbox;

impl Client {
    /// Plays `script` in answer to one prompt, in the agent of this name.
    pub fn run_in(agent: &str, sandbox: &Sandbox, script: Vec<Turn>) -> Self {
        match agent {
            "claude" => Self::run(sandbox, script),
            "codex" => {
                codex::trust(sandbox);
                codex::run(sandbox, script)
            }
            "copilot" => copilot::run(sandbox, script),
            "gemini" => gemini::run(sandbox, script),
            _ => panic!("no driver for {agent}"),
        }
    }
}

fn start(sandbox: &Sandbox, program: &str) -> Command {
    assert_no_network();
    let folder = std::env::var_os("HOOKPACK_TEST_AGENTS").expect("run this test with .ci/client");
    let mut command = sandbox.command("timeout");
    command
        .args(["--kill-after=5", "240"])
        .arg(PathBuf::from(folder).join(program))
        .env("PATH", path())
        .env("SHELL", "/bin/bash")
        .env("NO_COLOR", "1");
    command
}

/// The agents are started by Node, wherever that is.
fn path() -> String {
    let node = which::which("node").unwrap();
    let folder = node.parent().unwrap_or(Path::new("/")).display();
    format!("{}:{folder}", Sandbox::client_path())
}

/// The text in the items that follow the model's last one.
fn news(items: &Value, is_models: fn(&Value) -> bool) -> String {
    let fresh = items.as_array().unwrap().rsplit(is_models).next().unwrap();
    fresh.iter().map(all_text).collect()
}

fn all_text(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(parts) => parts.iter().map(all_text).collect(),
        Value::Object(parts) => parts.values().map(all_text).collect(),
        _ => String::new(),
    }
}

fn events(all: &[Value]) -> String {
    let lines: Vec<_> = all
        .iter()
        .map(|event| format!("data: {event}\n\n"))
        .collect();
    lines.concat()
}

fn json_lines(text: &str) -> impl Iterator<Item = Value> {
    text.lines()
        .filter_map(|line| serde_json::from_str(line).ok())
}
