//! The undo pack, and the commands `history` and `undo`.

mod commands;
mod coverage;
mod format;
mod limits;
mod losses;
mod properties;
mod real_client;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Agent, Sandbox};

const PLAN: &str = "Ring the bank.\n";

/// A repository with undo installed, and with modified, untracked and ignored work.
fn project() -> Sandbox {
    let sandbox = Sandbox::with_repo(&[
        (".gitignore", "target/\n.env\ndata/\n*.so\n"),
        ("src/app.py", "print('app')\n"),
        ("src/lib.py", "FEE = 1\n"),
    ]);
    sandbox.sh("hookpack install undo && git add -A && git commit -qm hooks");
    for (path, text) in [
        ("src/app.py", "print('app, half rewritten')\n"),
        ("notes/plan.md", PLAN),
        (".env", "TOKEN=made-up\n"),
        ("data/app.db", "rows\0rows"),
    ] {
        sandbox.write(path, text);
    }
    sandbox
}

fn agent(sandbox: &Sandbox) -> Agent<'_> {
    Agent::in_turn(sandbox, "")
}

/// A command whose effect cannot be read from its line.
fn script(sandbox: &Sandbox, text: &str) -> String {
    let path = sandbox.root.join("script.sh");
    sandbox.write(&path, text);
    "sh \"$HOME\"/../$(echo script.sh)".into()
}

/// Each file and link outside `.git`, with its mode and its bytes.
fn files(sandbox: &Sandbox) -> BTreeMap<PathBuf, (u32, String)> {
    let walk = walkdir::WalkDir::new(&sandbox.project).into_iter();
    let entries = walk.filter_entry(|it| it.file_name() != ".git");
    let describe = |entry: walkdir::DirEntry| {
        let link = fs::read_link(entry.path()).map(|it| it.into_os_string().into_encoded_bytes());
        let bytes = link.or_else(|_| fs::read(entry.path())).ok()?;
        let mode = entry.metadata().unwrap().mode();
        Some((entry.into_path(), (mode, bytes.escape_ascii().to_string())))
    };
    entries.map(Result::unwrap).filter_map(describe).collect()
}

fn steps(sandbox: &Sandbox) -> Vec<Value> {
    let listed = sandbox.run("history --json").ok().json();
    listed.as_array().unwrap().clone()
}

fn first_step(sandbox: &Sandbox) -> String {
    steps(sandbox).last().unwrap()["id"]
        .as_str()
        .unwrap()
        .into()
}

/// A call that does its work, and whose end no hook hears of.
fn cut_off(sandbox: &Sandbox, agent: &Agent, text: &str) {
    let command = script(sandbox, text);
    agent.proposes("Bash", &json!({"command": command}));
    sandbox.sh(&command);
}
