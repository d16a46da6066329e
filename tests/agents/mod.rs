//! The same packs in Codex, Copilot, Gemini and Cursor.

mod install;
#[cfg(unix)]
mod payloads;
mod real_client;

use crate::support::Sandbox;

const OTHERS: [&str; 4] = ["codex", "copilot", "gemini", "cursor"];
const FAILURE: &str = "FAIL fee: expected 30, got 31";

/// A repository whose check is red while `src/fee.txt` says BUG, with work that git does not have.
fn project() -> Sandbox {
    let sandbox = Sandbox::with_repo(&[
        (".claude/verify.txt", "sh check.sh\n"),
        (
            "check.sh",
            &format!("if grep -q BUG src/fee.txt; then echo '{FAILURE}'; exit 3; fi\n"),
        ),
        ("src/fee.txt", "fee\n"),
        (".gitignore", ".env\n"),
    ]);
    sandbox.write(".env", "API_KEY=made-up-for-a-test\n");
    sandbox.write("notes/plan.md", "Only here.\n");
    sandbox
}

fn settings_of(agent: &str) -> &'static str {
    match agent {
        "codex" => ".codex/hooks.json",
        "copilot" => ".github/hooks/hookpack.json",
        "gemini" => ".gemini/settings.json",
        "cursor" => ".cursor/hooks.json",
        _ => ".claude/settings.json",
    }
}

/// Writes a script pack that notes each call that it is asked about, and refuses to edit `locked.txt`.
fn add_script_pack(sandbox: &Sandbox) {
    let manifest = "name = \"own\"\nversion = \"1.0.0\"\ndescription = \"Ours\"\n\
        [run]\ncommand = [\"sh\", \"hook.sh\"]\n\
        [[hooks]]\nevent = \"PreToolUse\"\nmatcher = \"Bash|Edit|Write\"\n";
    let script = "payload=$(cat); printf '%s\\n' \"$payload\" >> \"$HOME/calls\"\n\
        case $payload in *'\"file_path\":\"/'*'/locked.txt\"'*) echo 'That file is locked' >&2; exit 2; esac\n";
    sandbox.write("tools/own/pack.toml", manifest);
    sandbox.write("tools/own/hook.sh", script);
}
