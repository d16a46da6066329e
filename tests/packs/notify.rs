//! notify, with a command that appends each message to a file.

use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::support::{Agent, Client, Sandbox, say, tool};

const CONFIG: &str = r#"
[config.notify]
on = ["failed", "waiting", "done"]
run = 'echo "$HOOKPACK_KIND $HOOKPACK_MESSAGE" >> "$HOOKPACK_PROJECT/../sent"'
"#;

fn configure(sandbox: &Sandbox, manifest: impl AsRef<std::path::Path>, config: &str) {
    sandbox.write(&manifest, sandbox.read(&manifest) + config);
}

/// The messenger is a process of its own, so its work has to be waited for.
fn eventually<T>(mut ask: impl FnMut() -> Option<T>) -> T {
    let answer = (0..600).find_map(|_| {
        sleep(Duration::from_millis(100));
        ask()
    });
    answer.expect("no message came")
}

fn sent(sandbox: &Sandbox, number: usize) -> Vec<String> {
    eventually(|| {
        let text = sandbox.exists("../sent").then(|| sandbox.read("../sent"))?;
        Some(text.lines().map(String::from).collect::<Vec<_>>()).filter(|it| it.len() >= number)
    })
}

#[test]
fn it_waits_for_another_scopes_gate_and_tells_each_kind() {
    let sandbox = Sandbox::with_repo(&[(".claude/verify.txt", "sleep 1; test ! -e broken\n")]);
    sandbox.run("install verify-gate").ok();
    sandbox.run("install notify --scope user").ok();
    configure(&sandbox, sandbox.home.join(".claude/hookpack.toml"), CONFIG);
    configure(
        &sandbox,
        ".claude/hookpack.toml",
        "[config.notify]\nrun = 'touch ../stranger'\n",
    );
    let mut agent = Agent::new(&sandbox, "");
    agent.prompt("Fix $(touch ../injected)");
    agent.write("a.txt", "");
    agent.stop();
    assert_eq!(
        sent(&sandbox, 1),
        ["done project: done, verified. Fix $(touch ../injected)"]
    );
    sandbox.run("log --check").ok();

    agent.fire("Notification", json!({"notification_type": "idle_prompt"}));
    agent.fire(
        "Notification",
        json!({"notification_type": "permission_prompt"}),
    );
    assert!(sent(&sandbox, 2)[1].starts_with("waiting "));

    agent.prompt("Go on");
    agent.write("broken", "");
    agent.stop().assert_blocks("broken");
    agent.fire("SessionEnd", json!({"reason": "other"}));
    assert!(sent(&sandbox, 3)[2].starts_with("failed project: failed (verify-gate)"));
    agent.fire("StopFailure", json!({"error": "rate_limit"}));
    assert!(sent(&sandbox, 4)[3].contains("API error"));
    assert!(!sandbox.exists("../injected") && !sandbox.exists("../stranger"));
}

#[test]
fn a_command_that_fails_is_reported_and_changes_no_verdict() {
    let sandbox = Sandbox::with_repo(&[(".claude/verify.txt", "test -e a.txt\n")]);
    sandbox.run("install verify-gate notify").ok();
    configure(
        &sandbox,
        ".claude/hookpack.toml",
        "[config.notify]\nrun = 'echo no route >&2; exit 7'\n",
    );
    let mut agent = Agent::new(&sandbox, "");
    agent.prompt("Fix it");
    agent.write("a.txt", "");
    agent.fire(
        "Notification",
        json!({"notification_type": "permission_prompt"}),
    );
    eventually(|| agent.stop().notice.contains("no route").then_some(()));
    sandbox.run("log --check").ok().says("Clean");
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_session_is_announced_and_reported() {
    let sandbox = Sandbox::with_repo(&[(".claude/verify.txt", "test -e a.txt\n")]);
    sandbox.run("install verify-gate notify").ok();
    configure(&sandbox, ".claude/hookpack.toml", CONFIG);
    let write = tool("Bash", json!({"command": "touch a.txt"}));
    Client::run(&sandbox, vec![write, say("Done.")]);
    assert_eq!(sent(&sandbox, 1), ["done project: done, verified. Go."]);
    sandbox.run("report --check").ok().says("1 verified");
}
