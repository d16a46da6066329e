//! The verdict on a session, as `log --check` gives it.

use std::fs;

use serde_json::json;

use crate::support::{Agent, Sandbox};

const GATES: &str = "command-guard verify-gate evidence-gate";

fn project() -> Sandbox {
    Sandbox::with_repo(&[(".claude/verify.txt", "test ! -e broken\n"), ("app", "")])
}

#[track_caller]
fn assert_verdict(sandbox: &Sandbox, verdict: &str, code: i32) {
    let ran = sandbox.run("log --check --json");
    assert_eq!(
        (ran.json()["verdict"].as_str(), ran.code),
        (Some(verdict), code),
        "{ran}"
    );
}

#[test]
fn the_verdict_follows_a_session_from_reading_to_red_to_green() {
    let sandbox = project();
    let mut agent = Agent::in_turn(&sandbox, GATES);
    agent
        .proposes("Bash", &json!({"command": "git commit --no-verify"}))
        .assert_blocks("command-guard");
    agent.bash("sh -c 'exit 0' && make --version");
    agent.write("../tmp/scratch", "outside the project");
    agent.stop().assert_silent();
    assert_verdict(&sandbox, "read-only", 0);

    agent.prompt("Change it.");
    agent.bash("touch broken");
    assert_verdict(&sandbox, "unchecked", 1);
    sandbox.run("log --check").fails("ended before");
    agent.stop().assert_blocks("verify-gate");
    assert_verdict(&sandbox, "failed", 1);
    agent.bash("mv broken fixed");
    assert_verdict(&sandbox, "failed", 1);
    agent.stop().assert_silent();
    assert_verdict(&sandbox, "verified", 0);

    agent.prompt("One more.");
    agent.write("app", "more");
    agent.mode = "plan";
    agent.stop().assert_silent();
    assert_verdict(&sandbox, "unchecked", 1);
}

#[test]
fn work_that_no_check_judged_is_not_called_clean() {
    let sandbox = Sandbox::with_repo(&[]);
    let mut agent = Agent::in_turn(&sandbox, GATES);
    agent.write("app", "new");
    agent.stop();
    assert_verdict(&sandbox, "unchecked", 0);
    sandbox.run("log --check").says("Unchecked:");
}

#[test]
fn a_red_change_that_is_taken_back_leaves_no_problem() {
    let sandbox = project();
    let mut agent = Agent::in_turn(&sandbox, GATES);
    agent.write("broken", "");
    agent.stop().assert_blocks("verify-gate");
    agent.bash("rm broken");
    agent.stop().assert_silent();
    assert_verdict(&sandbox, "verified", 0);
}

#[test]
fn a_full_log_forgets_no_open_problem() {
    let sandbox = project();
    let mut agent = Agent::in_turn(&sandbox, GATES);
    agent.write("broken", "");
    agent.stop().assert_blocks("verify-gate");
    fs::remove_file(sandbox.hookpack_home().join("log.jsonl")).unwrap();
    sandbox.run("log --check").fails("test ! -e broken");
}

#[test]
fn a_hook_that_is_killed_during_the_check_leaves_a_problem() {
    let sandbox = project();
    sandbox.write(".claude/verify.txt", "kill -KILL $(cat ~/hook)\n");
    let agent = Agent::in_turn(&sandbox, GATES);
    agent.write("app", "new");
    let mut hook = sandbox.command("sh");
    hook.args(["-c", "echo $$ > ~/hook; exec hookpack hook verify-gate"]);
    sandbox.finish(&mut hook, &agent.payload("Stop", json!({})));
    sandbox
        .run("log --check")
        .fails("stopped before it had judged");
}

#[test]
fn a_record_that_is_not_whole_is_never_clean() {
    for (damage, goes_on) in [
        ("rm record.jsonl", false),
        ("rm -r \"$PWD\"", false),
        ("echo '{\"format\":1,\"at' >> record.jsonl", false),
        (
            "head -n 2 record.jsonl > part && mv part record.jsonl",
            false,
        ),
        ("rm record.jsonl", true),
        ("cd ../.. && rm -r trees && touch trees", false),
    ] {
        let sandbox = project();
        let mut agent = Agent::in_turn(&sandbox, GATES);
        agent.write("app", "new");
        agent.stop().assert_silent();
        sandbox.sh(&format!(
            "cd ~/.hookpack/sessions/{} && {damage}",
            agent.session_id
        ));
        if goes_on {
            agent.prompt("Again.");
            agent.write("app", "newer");
            agent.stop();
        }
        let ran = sandbox.run("log --check");
        assert_eq!(ran.code, 1, "{damage}: {ran}");
    }
}

#[test]
fn a_git_that_fails_during_undos_first_look_is_told() {
    let sandbox = project();
    let git = sandbox.sh("command -v git");
    let script = format!(
        "#!/bin/sh\ncase $* in *diff-tree*) echo 'fatal: damaged' >&2; exit 128; esac\nexec {} \"$@\"\n",
        git.trim()
    );
    sandbox.write(sandbox.home.join("git"), script);
    sandbox.sh("mkdir ~/bin && cp ~/git ~/bin && chmod +x ~/bin/git");
    let prompt = Agent::new(&sandbox, "").payload("UserPromptSubmit", json!({"prompt": "Go."}));
    let mut hook = sandbox.command("sh");
    hook.args(["-c", "PATH=~/bin:$PATH hookpack hook undo"]);
    sandbox
        .finish(&mut hook, &prompt)
        .ok()
        .says("undo has no copy of some files");
}
