//! `hookpack verify`, `hookpack trust`, and what `install` says of the check.

use super::*;

#[test]
fn verify_runs_the_check_afresh() {
    let sandbox = project(&[]);
    sandbox
        .run("verify")
        .ok()
        .says("passed .claude/verify.txt in ");
    sandbox.run("verify --expect-fail").fails("already passes");
    assert_eq!(runs(&sandbox), 2);
    sandbox.write(SOURCE, "BUG");
    sandbox.run("-C src verify").fails(FAILURE);
    sandbox.run("verify --expect-fail").ok();
    sandbox.write(VERIFY, "absent-runner");
    sandbox.run("verify --expect-fail").fails("proves nothing");
}

#[test]
fn verify_suggests_a_timeout() {
    let sandbox = configured("timeout = 1");
    sandbox.write(VERIFY, "sleep 0.6");
    sandbox
        .run("verify")
        .says("hookpack config set verify-gate.timeout 10");
}

#[test]
fn verify_reports_what_was_weakened_since_a_base() {
    let sandbox = project(&[
        ("a.test.js", "it('adds', () => {});"),
        (VERIFY, "sh check.sh\ntest -d src"),
    ]);
    sandbox.sh("git branch base");
    sandbox.run("verify --base base").ok();
    sandbox.write("a.test.js", "it.skip('adds', () => {});");
    sandbox.write(VERIFY, "sh check.sh");
    sandbox.sh("git commit -qam skip");
    let ran = sandbox.run("verify --base base");
    ran.fails("a.test.js:1: test `adds` is skipped")
        .says("changed .claude/verify.txt:2: `test -d src` is no longer checked");
    sandbox
        .sh("git checkout -q base . && echo true > .claude/verify.txt && echo BUG > src/fee.txt");
    sandbox
        .run("verify --base base")
        .fails("the earlier `sh check.sh` does not pass");
    sandbox.run("verify --base nowhere").fails("`nowhere`");
}

#[test]
fn a_check_is_proposed_from_the_projects_files() {
    let package = ("package.json", r#"{"scripts": {"test": "jest"}}"#);
    for (files, proposal) in [
        (&[("Cargo.toml", "[package]")][..], "cargo test"),
        (&[package], "npm test"),
        (&[package, ("pnpm-lock.yaml", "")], "pnpm test"),
        (&[package, ("bun.lock", "")], "bun run test"),
        (&[("pyproject.toml", "[tool.pytest.ini_options]")], "pytest"),
        (&[("go.mod", "")], "go test ./..."),
        (&[("Makefile", "check: all\n")], "make check"),
    ] {
        let sandbox = Sandbox::with_repo(files);
        sandbox.run("install verify-gate").ok().says(proposal);
        sandbox.run("verify").fails(proposal);
    }
}

#[test]
fn install_warns_of_a_check_that_cannot_work() {
    let package = ("package.json", r#"{"scripts": {"test": "jest --watch"}}"#);
    for (check, warning) in [
        ("npm test", "watch mode"),
        ("pytest || true", "cannot fail"),
        ("# none", "cannot fail"),
    ] {
        project(&[package, (VERIFY, check)])
            .run("install verify-gate")
            .ok()
            .says(warning);
    }
}

#[test]
fn the_entrys_timeout_follows_the_settings() {
    let sandbox = project(&[]);
    let timeouts = || {
        let settings: serde_json::Value =
            serde_json::from_str(&sandbox.read(".claude/settings.json")).unwrap();
        ["Stop", "SubagentStop"].map(|event| {
            settings["hooks"][event][0]["hooks"][0]["timeout"]
                .as_u64()
                .unwrap()
        })
    };
    sandbox.run("install verify-gate").ok();
    assert_eq!(timeouts(), [330; 2]);
    sandbox.run("config set verify-gate.timeout 600").ok();
    sandbox.run("config set verify-gate.retries 1").ok();
    assert_eq!(timeouts(), [1230; 2]);
}

#[test]
fn user_scope_runs_nothing_until_it_is_trusted() {
    let sandbox = project(&[]);
    sandbox.run("install verify-gate --scope user").ok();
    let mut agent = Agent::in_turn(&sandbox, "verify-gate --scope user");
    agent.write(SOURCE, "BUG");
    assert_let_go(&mut agent, "hookpack trust");
    sandbox.run("verify").fails("hookpack trust");
    agent.prompt("A question.");
    agent.stop().assert_silent();
    assert_eq!(runs(&sandbox), 0);

    sandbox.run("trust").ok().says("sh check.sh");
    agent.stop().assert_blocks(FAILURE);
    sandbox.sh("git commit -qam bug && git worktree add -q ../linked && git clone -q . ../clone");
    agent.cwd = sandbox.root.join("linked");
    agent.stop().assert_blocks(FAILURE);
    let mut stranger = Agent::new(&sandbox, "verify-gate --scope user");
    stranger.cwd = sandbox.root.join("clone");
    assert_let_go(&mut stranger, "have not trusted");
    agent.cwd.clone_from(&sandbox.project);
    agent.write(VERIFY, "sh check.sh --more");
    assert_let_go(&mut agent, "has changed since");
    assert_eq!(runs(&sandbox), 2);
}

#[test]
fn an_untrusted_user_gate_does_not_stand_in_for_the_projects() {
    let sandbox = project(&[]);
    sandbox.run("install verify-gate --scope user").ok();
    sandbox.run("install verify-gate").ok();
    sandbox.write(SOURCE, "BUG");
    let mut user = Agent::new(&sandbox, "verify-gate --scope user");
    let mut own = Agent::new(&sandbox, "verify-gate");
    own.session_id.clone_from(&user.session_id);
    for _ in 0..2 {
        let stop = serde_json::json!({"stop_hook_active": true});
        assert_eq!(user.fire("Stop", stop.clone()).decision, "");
        own.fire("Stop", stop).assert_blocks(FAILURE);
    }
    sandbox.run("trust").ok();
    user.stop().assert_blocks(FAILURE);
}

#[test]
fn a_path_that_matches_nothing_is_named() {
    let sandbox = configured(r"checks.app = { run = 'make', paths = ['src', 'src\app', 'gone'] }");
    for command in ["install verify-gate", "doctor"] {
        let ran = sandbox.run(command);
        ran.says(r"`src\app` in its paths matches nothing")
            .says("`gone`");
        assert!(!ran.to_string().contains("`src`"), "{ran}");
    }
}
