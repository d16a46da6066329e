//! Set-ups that containers have, each made in a namespace of the test's own.

use std::process::Command;

use serde_json::json;

use crate::support::{Agent, Answer, Sandbox};

/// As a user with no privileges and no entry in /etc/passwd, who owns the sandbox.
fn as_nobody(sandbox: &Sandbox, script: &str) -> Command {
    let mut command = sandbox.command("unshare");
    command.args(["--map-user=54321", "--map-group=54321", "sh", "-ec", script]);
    command
}

/// With mounts that end when the script does.
fn with_own_mounts(sandbox: &Sandbox, script: &str) -> Command {
    let mut command = sandbox.command("unshare");
    command.args(["--map-root-user", "--mount", "sh", "-ec", script]);
    command
}

#[test]
#[ignore = "needs unshare; .ci/run has it"]
fn container_with_no_home_lets_honest_calls_through() {
    let sandbox = Sandbox::with_repo(&[]);
    sandbox.write("plan.md", "unsaved");
    let judge = |command: &str| {
        let call = json!({"tool_name": "Bash", "tool_input": {"command": command}});
        let payload = Agent::new(&sandbox, "").payload("PreToolUse", call);
        let mut hook = as_nobody(&sandbox, "hookpack hook command-guard");
        hook.env_remove("HOME").env_remove("CLAUDE_CONFIG_DIR");
        Answer::read(
            "PreToolUse",
            &sandbox.finish(&mut hook, &payload).ok().stdout,
        )
    };
    judge("ls").assert_silent();
    judge("rm plan.md").assert_blocks("files.delete");
}

#[test]
#[ignore = "needs unshare; .ci/run has it"]
fn container_with_mounted_settings_gets_them_back_exactly() {
    let own = "{\n  \"model\": \"opus\"\n}\n";
    let sandbox = Sandbox::with_repo(&[(".claude/settings.json", "{}")]);
    sandbox.write(sandbox.home.join("own.json"), own);
    let script = "mount --bind ~/own.json .claude/settings.json
        hookpack install; grep -q command-guard ~/own.json; hookpack uninstall --all";
    sandbox
        .finish(&mut with_own_mounts(&sandbox, script), b"")
        .ok();
    assert_eq!(sandbox.read(sandbox.home.join("own.json")), own);
}

#[test]
#[ignore = "needs unshare; .ci/run has it"]
fn container_with_a_full_state_disk_blocks_red_and_calls_nothing_clean() {
    let sandbox = Sandbox::with_repo(&[(".claude/verify.txt", "test ! -e broken\n")]);
    sandbox.run("install").ok();
    sandbox.write("broken", "");
    let on_full_disk = |command: &str, stdin: &[u8]| {
        let script = format!(
            "mount -t tmpfs -o size=64k none $HOOKPACK_HOME
            cp /dev/zero $HOOKPACK_HOME/filler 2>/dev/null || exec hookpack {command}"
        );
        sandbox.finish(&mut with_own_mounts(&sandbox, &script), stdin)
    };
    std::fs::create_dir_all(sandbox.hookpack_home()).unwrap();
    let stop = Agent::new(&sandbox, "").payload("Stop", json!({}));
    let answer = on_full_disk("hook verify-gate", &stop).ok().stdout;
    Answer::read("Stop", &answer).assert_blocks("test ! -e broken");
    on_full_disk("log --check", b"").fails("cannot write");
    on_full_disk("doctor", b"").fails("cannot keep their state");
    on_full_disk("verify", b"").fails("test ! -e broken");
}

#[test]
#[ignore = "needs unshare; .ci/run has it"]
fn container_files_that_undo_cannot_read_are_named_once() {
    let sandbox = Sandbox::with_repo(&[(".gitignore", "data/\n")]);
    sandbox
        .sh("mkdir -p data/rows; echo 1 | tee data/rows/a >notes.md; chmod 0 data/rows notes.md");
    let prompt = Agent::new(&sandbox, "").payload("UserPromptSubmit", json!({"prompt": "Go."}));
    let answer = || {
        let ran = sandbox.finish(&mut as_nobody(&sandbox, "hookpack hook undo"), &prompt);
        Answer::read("UserPromptSubmit", &ran.ok().stdout)
    };
    answer().assert_tells("no copy of data/rows, notes.md: it cannot be read");
    answer().assert_silent();
    sandbox.sh("chmod -R u+rwx data");
}
