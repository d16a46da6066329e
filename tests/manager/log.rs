//! `hookpack log`.

use serde_json::json;

use super::shows;
use crate::registry::fixture::TestRegistry;
use crate::support::{Agent, Sandbox};

const CLAIM: &str = "status: done\n\n- [ ] Ship\n";

/// A session whose agent never proves its claim.
fn give_up(sandbox: &Sandbox) -> Agent<'_> {
    let mut agent = Agent::in_turn(sandbox, "evidence-gate");
    sandbox.write("TODO.md", CLAIM);
    while agent.stop().decision == "block" {}
    agent
}

#[test]
fn check_judges_the_latest_session_or_the_one_named() {
    let sandbox = Sandbox::with_repo(&[]);
    sandbox.run("log --check").ok();
    let first = give_up(&sandbox);
    sandbox.run("log --check").fails("evidence-gate gave up");
    let summary = &sandbox.run("log --json").json()["summary"]["evidence-gate"];
    assert!(
        summary["blocks"].as_u64() > Some(1) && summary["give_ups"] == 1,
        "{summary}"
    );
    Agent::in_turn(&sandbox, "evidence-gate")
        .stop()
        .assert_silent();
    sandbox.run("log --check").ok();
    sandbox
        .run(&format!("log --check --session {}", first.session_id))
        .fails("gave up");
    sandbox
        .run("log --session nonesuch")
        .fails("no session nonesuch");
}

#[test]
fn a_give_up_is_made_good_by_a_later_pass() {
    let sandbox = Sandbox::with_repo(&[]);
    let mut agent = give_up(&sandbox);
    agent.prompt("Finish it.");
    sandbox.write(
        "TODO.md",
        "status: done\n\n- [x] Ship\n  evidence: release 12 is live\n",
    );
    agent.stop().assert_silent();
    sandbox.run("log --check").ok();
}

#[test]
fn entries_are_newest_first_with_secrets_masked_and_the_file_is_bounded() {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    let rest = "[run]\ncommand = [\"sh\", \"-c\", \"echo Not that. >&2; exit 2\"]\n[[hooks]]\nevent = \"PreToolUse\"\n";
    registry.publish(registry.author("refuse", "1.0.0", rest, &[]));
    sandbox.run("install refuse --registry acme --yes").ok();
    let agent = Agent::new(&sandbox, "refuse");
    let propose = |command: &str| {
        agent
            .proposes("Bash", &json!({"command": command}))
            .assert_blocks("Not that.");
    };
    propose("API_TOKEN=hunter2 deploy");
    propose("echo \u{1b}[2J");
    shows!(sandbox.run("log"), @"
    exit 0
    [TIME] refuse denied at PreToolUse, [SESSION]
      > echo �[2J
      Not that.
    [TIME] refuse denied at PreToolUse, [SESSION]
      > API_TOKEN=*** deploy
      Not that.

    PACK    BLOCKS  GIVE-UPS  TIME
    refuse  2       0         [SECONDS]
    ");
    let log = sandbox.hookpack_home().join("log.jsonl");
    assert!(!sandbox.read(&log).contains("hunter2"));
    for _ in 0..2 {
        sandbox.write(&log, "\n".repeat(1 << 20));
        propose("true");
        assert!(!log.exists());
    }
    assert_eq!(
        sandbox.run("log --json").json()["entries"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}
