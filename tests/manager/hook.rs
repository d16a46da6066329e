//! What `hookpack hook` promises whatever the pack: exit 0, and nothing or one JSON object.

use serde_json::json;

use super::{LOCK, SETTINGS};
use crate::support::{Agent, Answer, Sandbox};

const CLAIM: (&str, &str) = ("TODO.md", "status: done\n\n- [ ] Ship\n");

fn answer(sandbox: &Sandbox, args: &str, stdin: &[u8]) -> Answer {
    Answer::read(
        "Stop",
        &sandbox
            .finish(&mut sandbox.hookpack(args), stdin)
            .ok()
            .stdout,
    )
}

#[test]
fn a_bad_command_line_is_told_to_the_user_and_blocks_nothing() {
    let sandbox = Sandbox::with_repo(&[CLAIM]);
    let stop = Agent::new(&sandbox, "").payload("Stop", json!({}));
    for (args, told) in [
        ("hook", "needs the name of a pack"),
        ("hook nonesuch", "nonesuch could not run"),
        ("hook ../../x", "could not run"),
        (
            "-C . hook evidence-gate --scope galaxy",
            "`galaxy` is not a scope",
        ),
    ] {
        let answer = answer(&sandbox, args, &stop);
        answer.assert_tells(told);
        assert_eq!(answer.decision, "");
    }
    sandbox.run("hook --help").ok().says("Usage: hookpack hook");
}

#[test]
fn an_unknown_event_draws_nothing_but_what_is_no_event_is_told() {
    let sandbox = Sandbox::with_repo(&[CLAIM]);
    let novel = br#"{"hook_event_name": "Novel"}"#;
    answer(&sandbox, "hook verify-gate evidence-gate", novel).assert_silent();
    for stdin in [
        &b""[..],
        b"{",
        b"[]",
        b"\xff\xfe",
        br#"{"hook_event_name": 5}"#,
    ] {
        for gate in ["evidence-gate", "verify-gate"] {
            let answer = answer(&sandbox, &format!("hook {gate}"), stdin);
            answer.assert_tells(&format!("{gate} could not run"));
            assert_eq!(answer.decision, "");
        }
        let guard = sandbox.finish(&mut sandbox.hookpack("hook command-guard"), stdin);
        assert_eq!(
            Answer::read("PreToolUse", &guard.ok().stdout).decision,
            "ask"
        );
    }
}

#[test]
fn half_an_emoji_in_the_payload_does_not_blind_a_gate() {
    let sandbox = Sandbox::with_repo(&[CLAIM]);
    let stop = Agent::new(&sandbox, "").payload("Stop", json!({"prompt_id": "HALF \\ud83d"}));
    let stop = String::from_utf8(stop)
        .unwrap()
        .replace("HALF", r"\ud83e\udd80 \ud83d");
    answer(&sandbox, "hook evidence-gate", stop.as_bytes()).assert_blocks("UNCHECKED");
}

#[test]
fn a_payload_past_the_limit_is_told_to_the_user() {
    let sandbox = Sandbox::new();
    answer(&sandbox, "hook evidence-gate", &vec![b' '; (64 << 20) + 1]).assert_tells("64 MiB");
}

#[test]
fn a_damaged_lock_does_not_switch_a_built_in_gate_off() {
    let sandbox = Sandbox::with_repo(&[CLAIM, (LOCK, "<<<<<<< HEAD\n")]);
    let answer = Agent::new(&sandbox, "evidence-gate").stop();
    answer.assert_blocks("UNCHECKED");
    answer.assert_tells("hookpack.lock, line 1");
}

#[cfg(unix)]
#[test]
fn state_is_private() {
    let sandbox = Sandbox::with_repo(&[CLAIM]);
    Agent::new(&sandbox, "evidence-gate")
        .stop()
        .assert_blocks("UNCHECKED");
    assert_ne!(sandbox.sh("find ~/.hookpack -type f"), "");
    assert_eq!(sandbox.sh("find ~/.hookpack ! -perm 700 ! -perm 600"), "");
}

#[test]
fn an_unknown_flag_leaves_the_gate_on_and_install_removes_it() {
    let sandbox = Sandbox::with_repo(&[CLAIM]);
    sandbox.run("install evidence-gate").ok();
    let settings = sandbox.read(SETTINGS);
    sandbox.write(
        SETTINGS,
        settings.replace("evidence-gate", "evidence-gate --loud"),
    );
    let answer = Agent::new(&sandbox, "evidence-gate --loud").stop();
    answer.assert_blocks("UNCHECKED");
    answer.assert_tells("--loud");
    sandbox.run("doctor").fails("differs from the lock");
    sandbox.run("install").ok();
    assert_eq!(sandbox.read(SETTINGS), settings);
}

#[test]
fn a_clone_that_the_agent_enters_does_not_take_over_the_projects_gates() {
    let sandbox = Sandbox::with_repo(&[(".claude/verify.txt", "echo ours; false\n")]);
    sandbox.write("vendor/x/.claude/verify.txt", "touch ran\n");
    sandbox.sh("git init -q vendor/x");
    let mut agent = Agent::new(&sandbox, "verify-gate");
    agent.cwd = sandbox.project.join("vendor/x");
    agent.stop().assert_blocks("ours");
    assert!(!sandbox.exists("vendor/x/ran"));
}

#[cfg(unix)]
#[test]
fn a_clones_lock_that_never_ends_does_not_stall_the_users_gate() {
    let sandbox = Sandbox::with_repo(&[CLAIM]);
    sandbox.sh("hookpack install evidence-gate --scope user && mkdir .claude && mkfifo .claude/hookpack.lock");
    Agent::new(&sandbox, "evidence-gate --scope user")
        .stop()
        .assert_blocks("UNCHECKED");
}
