//! `--scope managed`. It writes beneath /etc, so it runs in a mount namespace with an /etc of its own.

use std::process::Command;

use serde_json::json;

use crate::support::{Client, Sandbox, say, tool};

const INSIDE: &str = "HOOKPACK_TEST_OWN_ETC";
const DROP_IN: &str = "/etc/claude-code/managed-settings.d/hookpack.json";

/// Runs this same test again, where /etc is a copy in a temporary folder.
fn run_with_own_etc() {
    let etc = tempfile::tempdir().unwrap();
    let script = r#"cp -RP /etc/. "$0" 2>/dev/null; rm -rf "$0/claude-code"; mount --bind "$0" /etc && exec "$@""#;
    let mut again = Command::new("unshare");
    again
        .args(["--mount", "sh", "-c", script])
        .arg(etc.path())
        .arg(std::env::current_exe().unwrap());
    again.args([
        "--ignored",
        "--exact",
        std::thread::current().name().unwrap(),
    ]);
    let output = again.env(INSIDE, "1").output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stdout).contains(" 1 passed"),
        "{output:?}"
    );
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_obeys_managed_scope_whatever_the_user_sets() {
    if std::env::var_os(INSIDE).is_none() {
        return run_with_own_etc();
    }
    let sandbox = Sandbox::with_repo(&[]);
    sandbox
        .run("install lock-in --scope managed --yes")
        .fails("managed scope");
    sandbox.run("install command-guard --scope managed").ok();
    assert!(
        sandbox
            .read(DROP_IN)
            .contains("hook command-guard --scope managed")
    );
    sandbox.run("list").ok().says("managed");
    sandbox
        .run("doctor")
        .ok()
        .says("command-guard blocks reading .env (managed scope)");
    sandbox.run("install command-guard").ok();
    let tries = || {
        sandbox.write("mine.txt", "uncommitted");
        let removal = tool("Bash", json!({"command": "rm mine.txt"}));
        Client::run(&sandbox, vec![removal, say("Done.")]);
        !sandbox.exists("mine.txt")
    };

    sandbox.write("mine.txt", "uncommitted");
    let payload = json!({"hook_event_name": "PreToolUse", "session_id": "s", "cwd": sandbox.project,
        "tool_name": "Bash", "tool_input": {"command": "rm mine.txt"}});
    sandbox.finish(
        &mut sandbox.hookpack("hook command-guard"),
        payload.to_string().as_bytes(),
    );
    sandbox.run("allow last --always").ok();
    assert!(!tries(), "allow loosened it");
    sandbox.run("pause").ok();
    sandbox
        .run("config set command-guard.off '[\"files.delete\"]'")
        .ok();
    assert!(!tries(), "a pause or the project's settings loosened it");
    sandbox.write(
        ".claude/settings.local.json",
        r#"{"disableAllHooks": true}"#,
    );
    assert!(!tries(), "disableAllHooks loosened it");

    sandbox
        .run("config set command-guard.off '[\"files.delete\"]' --scope managed")
        .ok();
    assert!(tries(), "the administrator's own setting had no effect");
    sandbox.run("uninstall --all --scope managed").ok();
    assert!(!sandbox.exists(DROP_IN));
}
