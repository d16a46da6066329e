//! `hookpack init`.

use super::MANIFEST;
use crate::support::{Agent, Client, Sandbox, say, tool};

const VERIFY: &str = ".claude/verify.txt";
const CI: (&str, &str) = (
    ".github/workflows/ci.yml",
    "on: [push]\njobs:\n  test:\n    steps:\n      - run: swiftlint --strict\n      - run: sh test.sh\n",
);
const TEST: (&str, &str) = (
    "test.sh",
    "echo ran >> \"$HOME/runs\"\n! grep BUG fee.txt\n",
);

fn project() -> Sandbox {
    Sandbox::with_repo(&[CI, TEST, ("fee.txt", "30")])
}

fn runs(sandbox: &Sandbox) -> usize {
    let runs = std::fs::read_to_string(sandbox.home.join("runs"));
    runs.unwrap_or_default().lines().count()
}

#[test]
fn init_ends_in_a_gate_that_blocks_and_is_safe_to_repeat() {
    let sandbox = project();
    let ran = sandbox.run("init --yes").ok();
    ran.says("from .github/workflows/ci.yml:6")
        .says("Found 0 problems");
    let written = "\nsh test.sh\n# Once it is installed: swiftlint --strict\n";
    assert!(sandbox.read(VERIFY).ends_with(written));
    assert_eq!(runs(&sandbox), 1);

    let before = sandbox.snapshot();
    sandbox.run("init").ok().says("Keeping");
    sandbox.run("init --check 'sh test.sh'").ok();
    assert_eq!(sandbox.snapshot(), before);

    let mut agent = Agent::in_turn(&sandbox, "verify-gate");
    agent.write("fee.txt", "BUG");
    agent.stop().assert_blocks("BUG");
}

#[test]
fn init_changes_and_runs_nothing_without_consent() {
    let sandbox = project();
    let before = sandbox.snapshot();
    sandbox.run("init").fails("--yes").says("sh test.sh");
    sandbox.run("init --dry-run").ok().says("+sh test.sh");
    assert_eq!((sandbox.snapshot(), runs(&sandbox)), (before, 0));

    sandbox.write(VERIFY, "test -f fee.txt\n");
    sandbox
        .run("init --check 'sh test.sh'")
        .fails("another check");
    sandbox.run("init --scope user").fails("not trusted");
    assert_eq!(sandbox.read(VERIFY), "test -f fee.txt\n");
    sandbox.run("init --check 'sh test.sh' --yes").ok();
    assert_eq!(runs(&sandbox), 1);
}

#[test]
fn init_gives_a_slow_check_more_time() {
    let sandbox = project();
    sandbox.run("install verify-gate").ok();
    sandbox.run("config set verify-gate.timeout 1").ok();
    sandbox.run("init --check 'sleep 1.2 && sh test.sh'").ok();
    let timeout = sandbox.run("config get verify-gate.timeout").ok().stdout;
    assert_eq!(timeout.trim(), "60");
}

#[test]
fn init_says_when_the_check_cannot_run_or_there_is_none() {
    project()
        .run("init --check no-such-program")
        .fails("does not pass yet");
    let sandbox = Sandbox::with_repo(&[]);
    sandbox.run("init --yes").says("Found no check");
    assert!(sandbox.exists(MANIFEST) && !sandbox.exists(VERIFY));
}

#[test]
fn init_names_a_check_for_each_folder_of_a_workspace() {
    let ci = "on: [push]\njobs:\n  test:\n    steps:\n      - run: sh test.sh\n        working-directory: api\n";
    let sandbox = Sandbox::with_repo(&[(CI.0, ci), ("api/test.sh", TEST.1), ("api/fee.txt", "30")]);
    sandbox.run("init --yes").ok();
    let check = r#"api = { run = "cd api && sh test.sh", paths = ["api"] }"#;
    assert!(sandbox.read(MANIFEST).contains(check));
    assert_eq!(runs(&sandbox), 1);
}

#[test]
fn a_relay_answers_only_in_a_subfolder_and_goes_with_the_packs() {
    let sandbox = project();
    let before = sandbox.snapshot();
    sandbox.run("init --yes").ok();
    assert!(!sandbox.sh("git status --porcelain -uall").contains("local"));
    sandbox.write("web/notes.md", "unsaved");
    let answer = |start: &str| {
        let call =
            serde_json::json!({"tool_name": "Bash", "tool_input": {"command": "rm -rf web"}});
        let payload = Agent::new(&sandbox, "").payload("PreToolUse", call);
        let mut relay = sandbox.hookpack("hook @project");
        relay.env("CLAUDE_PROJECT_DIR", start);
        sandbox.finish(&mut relay, &payload).ok().stdout
    };
    let root = sandbox.project.display();
    assert!(answer(&format!("{root}/web")).contains("permissionDecision"));
    assert_eq!(answer(&root.to_string()), "");
    let settings = sandbox.read(super::SETTINGS);
    sandbox.write(super::SETTINGS, format!("<<<<<<< HEAD\n{settings}"));
    let unread = answer(&format!("{root}/web"));
    assert!(unread.contains("permissionDecision") && unread.contains("settings.json"));
    sandbox.write(super::SETTINGS, settings);

    sandbox.run("config set verify-gate.timeout 900").ok();
    sandbox.run("doctor").ok();
    sandbox.sh("rm -r web .claude/verify.txt");
    sandbox.run("config unset verify-gate.timeout").ok();
    for arguments in ["uninstall --all --dry-run", "uninstall --all"] {
        sandbox.run(arguments).ok().says("settings.local.json");
    }
    let mut after = sandbox.snapshot();
    after.retain(|(path, _)| !path.ends_with(".claude"));
    assert_eq!(after, before);
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_is_gated_once_wherever_it_starts_after_init() {
    for start in ["web", ""] {
        let mut sandbox = project();
        sandbox.write("web/index.html", "");
        sandbox.run("init --yes").ok();
        let fee = sandbox.project.join("fee.txt");
        let writes = |text: &str| {
            let command = format!("echo {text} > {}", fee.display());
            tool("Bash", serde_json::json!({"command": command}))
        };
        let script = vec![writes("BUG"), say("Done."), writes("31"), say("Fixed.")];
        sandbox.project = sandbox.project.join(start).components().collect();
        let client = Client::run(&sandbox, script);
        client.assert_shown(2, "sh test.sh");
        assert_eq!(client.results, ["Fixed."]);
        assert_eq!(runs(&sandbox), 3, "{start}");
        let log = sandbox.run("log --json").ok().stdout;
        assert_eq!(log.matches("\"blocked\"").count(), 1, "{log}");
    }
}
