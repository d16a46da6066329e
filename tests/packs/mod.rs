//! The packs beyond the three gates.

mod file_notes;
mod lock_in;
mod notify;
mod on_edit;
mod output_trim;
mod session_memory;
mod together;
mod tool_rewrite;

use serde_json::{Value, json};

use crate::support::Sandbox;

const MANIFEST: &str = ".claude/hookpack.toml";

/// A repository with these files committed, and `packs` installed with these settings.
fn project(packs: &str, settings: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with_repo(files);
    sandbox.run(&format!("install {packs}")).ok();
    configure(&sandbox, settings);
    sandbox
}

fn configure(sandbox: &Sandbox, settings: &str) {
    sandbox.write(MANIFEST, sandbox.read(MANIFEST) + "\n" + settings);
}

/// The input of the Bash tool.
fn running(command: &str) -> Value {
    json!({"command": command})
}

/// The input of the Read tool.
fn reading(sandbox: &Sandbox, path: &str) -> Value {
    json!({"file_path": sandbox.project.join(path)})
}

/// The input of the Write tool.
fn writing(sandbox: &Sandbox, path: &str, content: &str) -> Value {
    json!({"file_path": sandbox.project.join(path), "content": content})
}
