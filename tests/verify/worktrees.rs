//! A session in several work trees, and repositories that are sparse or get tidied.

use super::*;

const TEST: (&str, &str) = ("tests/test_a.py", "def test_a():\n    assert a() == 2\n");

#[test]
fn a_worktree_that_the_agent_has_left_is_judged() {
    let sandbox = project(&[]);
    sandbox.sh("git worktree add -q ../w");
    let mut agent = agent(&sandbox);
    agent.cwd = sandbox.root.join("w");
    agent.bash("echo BUG > src/fee.txt && git commit -qam fee");
    agent.cwd.clone_from(&sandbox.project);
    let answer = agent.stop();
    answer.assert_blocks(FAILURE);
    answer.assert_blocks("w, which the session also changed");
    agent.write("../w/src/fee.txt", "fixed");
    agent.stop().assert_silent();
    assert_verdict(&sandbox, "verified");

    // What the user does there between turns is not the agent's.
    sandbox.write("../w/src/fee.txt", "BUG");
    agent.prompt("Save it.");
    agent.bash("git -C ../w commit -qam saved");
    agent.stop().assert_silent();
}

#[test]
fn a_worktree_that_a_call_only_names_is_judged() {
    for script in [
        "echo BUG > ../old/src/fee.txt",
        "(cd ../old && echo BUG > src/fee.txt)",
        "git worktree add -q ../new && cd ../new && echo BUG > src/fee.txt && git commit -qam x",
    ] {
        let sandbox = project(&[]);
        sandbox.sh("git worktree add -q ../old");
        let mut agent = agent(&sandbox);
        agent.bash(script);
        agent.stop().assert_blocks(FAILURE);
    }
}

#[test]
fn a_worktree_that_is_untouched_or_gone_costs_no_run() {
    let sandbox = project(&[]);
    let mut agent = agent(&sandbox);
    agent.bash("git worktree add -q ../a && git worktree add -q ../b");
    agent.write("../b/src/fee.txt", "BUG");
    agent.bash("git worktree remove --force ../b");
    agent.stop().assert_silent();
    assert_eq!(runs(&sandbox), 0);
}

#[test]
fn what_the_user_does_in_a_tree_that_the_agent_has_left_is_not_judged() {
    let sandbox = project(&[]);
    let mut agent = agent(&sandbox);
    agent.bash("git worktree add -q ../w");
    agent.cwd = sandbox.root.join("w");
    agent.write(SOURCE, "fine");
    sandbox.write(SOURCE, "BUG");
    agent.stop().assert_silent();
    assert_verdict(&sandbox, "verified");
}

#[test]
fn the_main_agent_answers_for_a_subagents_worktree() {
    let sandbox = configured("subagents = false");
    sandbox.sh("git worktree add -q ../w");
    let mut parent = agent(&sandbox);
    let mut child = subagent(&sandbox, &parent, "child");
    child.cwd = sandbox.root.join("w");
    child.write(SOURCE, "BUG");
    child.stop().assert_silent();
    parent.stop().assert_blocks(FAILURE);
}

#[test]
fn a_pull_is_silent_in_a_sparse_checkout() {
    let sandbox = project(&[TEST]);
    sandbox.sh(
        "git checkout -qb up && echo '# note' >> tests/test_a.py && git commit -qam up
        git checkout -q main && git sparse-checkout set src .claude",
    );
    let mut agent = agent(&sandbox);
    agent.bash("git pull -q . up && test ! -e tests");
    agent.stop().assert_silent();
}

#[test]
fn a_pull_is_silent_after_the_reflog_has_expired() {
    for date in ["2001-01-01T00:00:00", ""] {
        let sandbox = project(&[TEST]);
        sandbox.sh(&format!(
            "rm -r .git/logs; export GIT_COMMITTER_DATE=2001-01-01T00:00:00
            git checkout -qb up && git rm -qr tests && git commit -qm up
            GIT_COMMITTER_DATE={date} git checkout -q main"
        ));
        let mut agent = agent(&sandbox);
        agent.bash("git pull -q . up && git gc -q");
        assert!(!sandbox.exists("tests") && !sandbox.read(".git/logs/HEAD").contains("commit"));
        agent.stop().assert_silent();
    }
}

#[test]
fn a_worktree_is_found_in_a_call_that_cannot_be_parsed() {
    let sandbox = project(&[]);
    sandbox.sh("git worktree add -q ../w");
    let mut agent = agent(&sandbox);
    // The shell runs the first line before it meets the fault in the second.
    agent.bash("echo BUG >../w/src/fee.txt; exit\necho 'unclosed");
    agent.stop().assert_blocks(FAILURE);
}

#[test]
fn a_new_worktree_whose_first_commit_cannot_be_told_is_reported() {
    let sandbox = project(&[]);
    let mut agent = agent(&sandbox);
    agent.bash("git worktree add -q ../w && cd .git/worktrees/w/logs && rm HEAD && mkdir HEAD");
    assert_let_go(&mut agent, "could not look for weakened tests");
}

#[test]
fn a_worktree_that_cannot_be_noted_is_told() {
    let sandbox = project(&[]);
    sandbox.sh("git worktree add -q ../old");
    let agent = agent(&sandbox);
    sandbox.sh("cd ~/.hookpack/sessions/*/ && rm verify-trees.json && mkdir verify-trees.json");
    let call = serde_json::json!({"command": "echo BUG > ../old/src/fee.txt"});
    agent
        .proposes("Bash", &call)
        .assert_tells("in another worktree");
}
