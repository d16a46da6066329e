//! `doctor` proves the gates as they are set up here.

use std::env;

use crate::support::{Client, Sandbox, say};

fn healthy() -> Sandbox {
    let sandbox = Sandbox::with_repo(&[(".claude/verify.txt", "make test\n")]);
    sandbox.run("install").ok();
    sandbox
}

#[test]
fn what_is_switched_off_is_named() {
    for (command, code, words) in [
        (
            "config set command-guard.off *",
            1,
            "switches every rule off",
        ),
        (
            "config set command-guard.off secrets.*",
            0,
            "rules off (project scope): secrets.",
        ),
        (
            "config set command-guard.allow *",
            1,
            "lets every command through",
        ),
        (
            "config set verify-gate.max-blocks 0",
            1,
            "verify-gate.max-blocks = 0",
        ),
        (
            "config set evidence-gate.files []",
            1,
            "evidence-gate.files = []",
        ),
        (
            "config set evidence-gate.files specs/*.md",
            0,
            "evidence-gate blocks",
        ),
        (
            "config set evidence-gate.receipts off",
            0,
            "evidence-gate.receipts is off",
        ),
        (
            "config set verify-gate.checks.own.run 'touch ~/ran; false'",
            0,
            "verify-gate blocks",
        ),
        ("pause verify-gate", 1, "verify-gate is paused"),
    ] {
        let sandbox = healthy();
        sandbox.run(command).ok();
        let ran = sandbox.run("doctor");
        assert_eq!(ran.says(words).code, code, "{command}: {ran}");
        assert!(!sandbox.home.join("ran").exists());
    }
}

#[test]
fn it_says_that_checks_run_outside_the_sandbox() {
    let sandbox = healthy();
    sandbox.write(
        ".claude/settings.local.json",
        r#"{"sandbox": {"enabled": true}}"#,
    );
    sandbox.run("doctor").ok().says("checks run outside");
}

#[test]
fn a_client_that_is_missing_fails_or_runs_nothing_is_a_problem() {
    let sandbox = healthy();
    for (client, words) in [
        ("./none", "cannot find the client"),
        ("false", "`false --init-only` failed"),
        (
            "true",
            "true does not run the hooks in .claude/settings.json",
        ),
    ] {
        sandbox
            .run(&format!("doctor --client {client}"))
            .fails(words);
    }
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_tells_doctor_which_files_it_drops() {
    let sandbox = healthy();
    // This also makes sure that the client has no network.
    Client::run(&sandbox, vec![say("Done.")]);
    sandbox.run("install command-guard --scope user").ok();
    let doctor = |variables: &[(&str, &str)]| {
        let mut doctor = sandbox.hookpack("doctor --client");
        doctor.arg(env::var_os("HOOKPACK_TEST_CLIENT").unwrap());
        doctor.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        sandbox.finish(doctor.envs(variables.iter().copied()), b"")
    };
    doctor(&[])
        .ok()
        .says("runs the hooks in .claude/settings.json");
    for name in ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"] {
        doctor(&[(name, "1")])
            .fails(name)
            .says("does not run the hooks in .claude/");
    }
    let whole = sandbox.read(".claude/settings.json");
    for setting in [
        r#""cleanupPeriodDays": 0"#,
        r#""permissions": {"defaultMode": "yolo"}"#,
    ] {
        sandbox.write(
            ".claude/settings.json",
            whole.replacen('{', &format!("{{{setting},"), 1),
        );
        doctor(&[])
            .fails("does not run the hooks in .claude/settings.json")
            .says("runs the hooks in [ROOT]/home/.claude/settings.json");
    }
}
