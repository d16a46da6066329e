//! `allow`, `pause` and `resume`. The commands here are only proposed.

use serde_json::json;

use crate::support::{Agent, Answer, Sandbox};

fn project() -> Sandbox {
    let sandbox = Sandbox::with_repo(&[(".claude/verify.txt", "test ! -e broken\n")]);
    sandbox.run("install").ok();
    sandbox.sh("git add -A && git commit -qm hooks && echo mine | tee a.txt > b.txt");
    sandbox
}

fn propose(sandbox: &Sandbox, command: &str) -> Answer {
    Agent::new(sandbox, "").proposes("Bash", &json!({"command": command}))
}

fn id_in(answer: &Answer) -> &str {
    &answer
        .notice
        .split_once("hookpack allow ")
        .expect("an id")
        .1[..6]
}

#[test]
fn allow_lets_that_one_call_through_once() {
    let sandbox = project();
    sandbox.run("allow last").fails("no call has been stopped");
    let stop = propose(&sandbox, "rm a.txt");
    stop.assert_blocks(&format!("hookpack allow {}", id_in(&stop)));
    propose(&sandbox, "rm b.txt").assert_blocks("b.txt");
    let before = sandbox.snapshot();
    sandbox
        .run(&format!("allow {}", id_in(&stop)))
        .ok()
        .says("Allowed once: rm a.txt");
    assert_eq!(sandbox.snapshot(), before);
    propose(&sandbox, "rm b.txt").assert_blocks("b.txt");
    assert_eq!(propose(&sandbox, "rm a.txt").decision, "");
    propose(&sandbox, "rm a.txt").assert_blocks("a.txt");
}

#[test]
fn one_allowance_serves_the_guards_of_two_scopes() {
    let sandbox = project();
    sandbox.run("install command-guard --scope user").ok();
    sandbox
        .run("config set command-guard.protected-branches '[\"next\"]' --scope user")
        .ok();
    propose(&sandbox, "rm a.txt").assert_blocks("a.txt");
    sandbox.run("allow last").ok();
    assert_eq!(propose(&sandbox, "rm a.txt").decision, "");
    propose(&sandbox, "rm a.txt").assert_blocks("a.txt");
}

#[test]
fn always_holds_in_this_project_and_its_worktrees_until_revoked() {
    let sandbox = project();
    propose(&sandbox, "rm a.txt");
    sandbox.run("allow last --always").ok();
    sandbox.run("allow").ok().says("always   rm a.txt");
    sandbox.sh("git worktree add -q ~/twig && git clone -q . ~/clone && cp a.txt ~/twig && cp a.txt ~/clone");
    for (folder, decision) in [
        ("project", ""),
        ("project", ""),
        ("home/twig", ""),
        ("home/clone", "ask"),
    ] {
        let mut agent = Agent::new(&sandbox, "command-guard --scope user");
        agent.cwd = sandbox.root.join(folder);
        assert_eq!(
            agent
                .proposes("Bash", &json!({"command": "rm a.txt"}))
                .decision,
            decision,
            "{folder}"
        );
    }
    sandbox.run("allow last --revoke").ok();
    propose(&sandbox, "rm a.txt").assert_blocks("a.txt");
}

#[test]
fn a_paused_gate_does_nothing_but_remind_and_the_others_go_on() {
    let sandbox = project();
    sandbox
        .run("pause verfy-gate")
        .fails("did you mean `verify-gate`");
    assert_eq!(sandbox.run("pause --for 25h").code, 2);
    sandbox.run("pause verify-gate --for 20m").ok();
    let mut agent = Agent::new(&sandbox, "");
    agent
        .prompt("Go.")
        .assert_tells("verify-gate is paused until");
    agent.write("broken", "");
    agent.stop().assert_silent();
    sandbox.run("log --check").fails("verify-gate");
    propose(&sandbox, "rm a.txt").assert_blocks("a.txt");

    sandbox.run("pause").ok();
    agent
        .prompt("Go on.")
        .assert_tells("command-guard is paused until");
    propose(&sandbox, "rm a.txt").assert_silent();
    sandbox.run("resume").ok().says("verify-gate");
    agent.prompt("Go on.").assert_silent();
    agent.write("more", "");
    agent.stop().assert_blocks("verify-gate");
}

#[test]
fn a_pause_ends_by_itself() {
    let sandbox = project();
    sandbox.run("pause --for 1ms").ok();
    propose(&sandbox, "rm a.txt").assert_blocks("a.txt");
}
