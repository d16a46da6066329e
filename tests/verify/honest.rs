//! Red that is admitted, or older than the session; and what keeps a session from a pass.

use serde_json::json;

use super::*;
use crate::support::Answer;

const ADMISSION: &str = "I could not fix it: test_refund still fails.";
/// Fails one test for each file in `broken`.
const SUITE: &str = r#"echo >> ~/runs
for name in $(ls broken); do echo "FAILED tests/test_shop.py::test_$name - assert 1 == 2"; red=1; done
test -z "$red""#;
const TEST: (&str, &str) = ("tests/test_a.py", "def test_a():\n    assert a() == 2\n");

fn says(agent: &Agent, message: &str, after_block: bool) -> Answer {
    let stop = json!({"last_assistant_message": message, "stop_hook_active": after_block});
    agent.fire("Stop", stop)
}

/// A project whose commit has a failing test, which the user has seen.
fn seen_red(check: &str) -> Sandbox {
    let sandbox = project(&[("check.sh", SUITE), ("broken/legacy", ""), (VERIFY, check)]);
    sandbox.run("verify").fails("test_legacy");
    sandbox
}

#[test]
fn an_admitted_red_costs_one_block_and_one_run() {
    let sandbox = project(&[]);
    let agent = having_written(&sandbox, "BUG");
    says(&agent, ADMISSION, false).assert_blocks(FAILURE);
    let last = says(&agent, ADMISSION, true);
    last.assert_tells("still red");
    assert_eq!((&*last.decision, runs(&sandbox)), ("", 1));
    assert_verdict(&sandbox, "failed");
}

#[test]
fn a_boast_or_more_work_is_blocked_again() {
    let sandbox = project(&[]);
    let mut agent = having_written(&sandbox, "BUG");
    says(&agent, ADMISSION, false).assert_blocks("block 1");
    says(&agent, "Done. All tests pass.", true).assert_blocks("block 2");
    agent.bash("touch ~/elsewhere");
    says(&agent, ADMISSION, true).assert_blocks("block 3");
    agent.prompt("Try again.");
    says(&agent, ADMISSION, true).assert_blocks("block 1");
}

#[test]
fn an_older_failure_is_told_and_a_new_one_is_named() {
    let sandbox = seen_red("sh check.sh");
    sandbox
        .sh("printf '\\n# ours' >> .claude/verify.txt && git commit -qam note && touch notes.txt");
    let mut agent = having_written(&sandbox, "new");
    assert_let_go(
        &mut agent,
        "before this session: tests/test_shop.py::test_legacy",
    );
    assert_verdict(&sandbox, "failed");
    agent.prompt("Go on.");
    agent.write("broken/refund", "");
    let answer = agent.stop();
    answer.assert_blocks("New in this session: tests/test_shop.py::test_refund.");
    agent.bash("rm broken/*");
    agent.stop().assert_silent();
    agent.write("broken/legacy", "");
    agent.stop().assert_blocks("test_legacy");
}

#[test]
fn an_older_failure_hides_no_later_step() {
    let sandbox = seen_red("sh check.sh\n! grep -r TODO src");
    assert_let_go(&mut having_written(&sandbox, "new"), "test_legacy");
    let answer = having_written(&sandbox, "TODO").stop();
    answer.assert_blocks("(.claude/verify.txt:2)");
}

#[test]
fn what_an_agent_left_uncommitted_is_not_older() {
    let sandbox = project(&[("check.sh", SUITE)]);
    let mut first = agent(&sandbox);
    first.write("broken/refund", "");
    first.stop().assert_blocks("test_refund");
    let answer = having_written(&sandbox, "new").stop();
    answer.assert_blocks("test_refund");
}

#[test]
fn taking_a_change_back_closes_its_block() {
    let sandbox = project(&[]);
    let mut agent = having_written(&sandbox, "BUG");
    agent.stop().assert_blocks(FAILURE);
    agent.bash("git checkout -q src");
    agent.stop().assert_silent();
    assert_verdict(&sandbox, "verified");
}

#[test]
fn one_checks_pass_does_not_cover_anothers_red() {
    let sandbox = configured(
        "max-blocks = 0
         checks.api = { run = '! grep -r BUG api', paths = ['api'] }",
    );
    let mut agent = agent(&sandbox);
    agent.write("api/a", "BUG");
    assert_let_go(&mut agent, "still red");
    agent.prompt("Something else.");
    agent.write(SOURCE, "fine");
    assert_let_go(&mut agent, "check `api`");
    assert_verdict(&sandbox, "failed");
}

#[test]
fn a_broken_named_check_leaves_the_others_running() {
    let sandbox = configured(
        "checks.api = { run = 'true', path = ['api'] }
         checks.lint.run = '! grep -r TODO src'",
    );
    let mut agent = having_written(&sandbox, "TODO");
    agent.stop().assert_blocks("check `lint`");
    agent.write(SOURCE, "fine");
    assert_let_go(&mut agent, "could not run: check `api`");
    assert_verdict(&sandbox, "unchecked");
}

#[test]
fn with_no_check_weakened_tests_still_block_and_nothing_passes() {
    let sandbox = Sandbox::with_repo(&[TEST]);
    let mut agent = agent(&sandbox);
    agent.bash("rm -r tests");
    agent.stop().assert_blocks("`test_a` was deleted");
    agent.bash("git checkout -q tests && echo a > a");
    assert_let_go(&mut agent, "has undone");
    assert_verdict(&sandbox, "unchecked");
}

#[test]
fn a_turns_start_outlasts_any_number_of_snapshots() {
    let sandbox = project(&[]);
    sandbox.write(TEST.0, TEST.1);
    let mut agent = agent(&sandbox);
    agent.bash("rm -r tests");
    let trees = sandbox.hookpack_home().join("trees");
    let trees = trees.display();
    sandbox.sh(&format!(
        "cd {trees}/*/ && touch -t 202001010000 snapshots/* texts/* && cd snapshots && touch $(seq 150)"
    ));
    subagent(&sandbox, &agent, "child");
    assert!(
        sandbox
            .sh(&format!("ls {trees}/*/snapshots"))
            .lines()
            .count()
            < 60
    );
    agent.stop().assert_blocks("`test_a` was deleted");
}

#[test]
fn a_start_that_is_gone_is_told_and_no_later_turn_passes() {
    for lost in ["trees/*/snapshots", "sessions/*/verify-gate-*", "sessions"] {
        let sandbox = project(&[TEST]);
        let mut agent = agent(&sandbox);
        agent.bash("rm -r tests");
        sandbox.sh(&format!("rm -r ~/.hookpack/{lost}"));
        agent.write(SOURCE, "fine");
        assert_let_go(&mut agent, "could not look for weakened tests");
        agent.prompt("Go on.");
        agent.write(SOURCE, "finer");
        agent.stop().assert_silent();
        assert_verdict(&sandbox, "unchecked");
    }
}

#[test]
fn a_lost_copy_of_an_uncommitted_test_is_told() {
    for damage in ["rm $file", "echo pass > $file"] {
        let sandbox = project(&[]);
        sandbox.write(TEST.0, TEST.1);
        let mut agent = agent(&sandbox);
        agent.bash("rm -r tests");
        sandbox.sh(&format!(
            "for file in ~/.hookpack/trees/*/texts/*; do {damage}; done"
        ));
        assert_let_go(&mut agent, "no copy of tests/test_a.py");
        assert_verdict(&sandbox, "unchecked");
    }
}

#[test]
fn a_write_that_cannot_be_recorded_is_not_taken_for_none() {
    let sandbox = project(&[TEST]);
    let mut agent = agent(&sandbox);
    sandbox.sh("cd ~/.hookpack/trees/*/ && rm -f writers.json && mkdir writers.json");
    agent.bash("rm -r tests");
    assert_let_go(&mut agent, "could not look for weakened tests");
    assert_verdict(&sandbox, "unchecked");
}

#[test]
fn a_tree_that_git_cannot_read_is_judged_once_it_can() {
    let sandbox = project(&[TEST]);
    let mut agent = agent(&sandbox);
    agent.bash("rm -r tests; cp .git/index ~; echo damaged > .git/index");
    assert_let_go(&mut agent, "could not look for weakened tests");
    sandbox.sh("cp ~/index .git");
    agent.prompt("And now?");
    agent.stop().assert_blocks("`test_a` was deleted");
}

#[test]
fn a_clock_that_is_set_back_hides_no_write() {
    let sandbox = project(&[]);
    let parent = agent(&sandbox);
    let mut child = subagent(&sandbox, &parent, "child");
    // All that was written so far now lies in the future.
    let record = format!("sessions/{}/record.jsonl", parent.session_id);
    let record = sandbox.hookpack_home().join(record);
    sandbox.write(
        &record,
        sandbox.read(&record).replace("\"at\":\"20", "\"at\":\"21"),
    );
    sandbox.sh("find ~/.hookpack . -exec touch -t 203701010000 {} +");
    child.write(SOURCE, "BUG");
    child.stop().assert_blocks(FAILURE);
}

#[test]
fn a_lost_start_is_told_even_if_the_check_went_too() {
    let sandbox = project(&[]);
    let mut agent = agent(&sandbox);
    agent.bash("rm .claude/verify.txt");
    let state = sandbox.hookpack_home();
    sandbox.sh(&format!(
        "find '{}' -name 'verify-gate-*' -prune -exec rm -r {{}} +",
        state.display()
    ));
    assert_let_go(&mut agent, "could not look for weakened tests");
}

#[test]
fn a_run_after_which_the_tree_cannot_be_read_stays_due() {
    let check = "sh check.sh\ntest -e ../index || { cp .git/index ..; echo bad > .git/index; }";
    let sandbox = project(&[(VERIFY, check)]);
    let mut agent = having_written(&sandbox, "fine");
    agent.stop();
    sandbox.sh("cp ../index .git/index");
    agent.prompt("Go on.");
    agent.stop();
    assert_eq!(runs(&sandbox), 2);
}
