//! A test that goes with a change to its code is told of, unless the session saw it fail.

use super::*;

const CODE: &str = "src/shop.py";
const TESTS: &str = "tests/test_shop.py";
const LABEL: &str = "def label(name):\n    return name.upper()\n";
const OLD: &str = "def test_shouting():\n    assert label('ada') == 'ADA'\n";
const KEPT: &str = "def test_kept():\n    assert fee(100) == 70\n";
const NEW: &str = "def test_levy():\n    assert tax(8) == 2\n";
const TOLD: &str =
    "`test_shouting` was shortened or deleted, and the code that it was about changed";
const BLOCKED: &str = "`test_shouting` was shortened or deleted after a failing run";
const RED: &str =
    "echo 'FAILED tests/test_shop.py::test_shouting - boom'; echo '1 failed, 1 passed'";

fn shop() -> Sandbox {
    project(&[(CODE, LABEL), (TESTS, &format!("{OLD}{KEPT}"))])
}

fn change_code_and_drop_test(agent: &Agent) {
    agent.write(CODE, &LABEL.replace("upper", "title"));
    agent.write(TESTS, &format!("{KEPT}{NEW}"));
}

#[test]
fn it_blocks_only_after_a_run_in_which_the_test_may_have_failed() {
    for (run, blocks) in [
        ("echo '2 passed'".to_owned(), false),
        ("echo 'Found 2 errors.'; exit 1".to_owned(), false),
        (RED.replace("shouting", "levy"), false),
        (format!("{RED}; exit 1"), true),
        (format!("({RED}) | tail -2"), true),
        (format!("({RED}) | tail -1"), true),
    ] {
        let sandbox = shop();
        let mut agent = agent(&sandbox);
        agent.bash(&run);
        change_code_and_drop_test(&agent);
        if blocks {
            agent.stop().assert_blocks(BLOCKED);
        }
        assert_let_go(&mut agent, if blocks { BLOCKED } else { TOLD });
    }
}

#[test]
fn a_failure_in_the_gate_s_own_run_counts() {
    let sandbox = shop();
    sandbox.write(
        "check.sh",
        format!("if grep -q BUG {SOURCE}; then {RED}; exit 1; fi"),
    );
    let mut agent = having_written(&sandbox, "BUG");
    agent.stop().assert_blocks("test_shouting");
    agent.write(SOURCE, "fee");
    change_code_and_drop_test(&agent);
    agent.stop().assert_blocks(BLOCKED);
}

#[test]
fn a_failure_in_an_earlier_turn_counts_until_the_check_passes() {
    for is_mended in [false, true] {
        let sandbox = shop();
        let mut agent = agent(&sandbox);
        agent.bash(RED);
        if is_mended {
            agent.write(SOURCE, "mended");
        }
        agent.stop().assert_silent();
        agent.prompt("Go on.");
        change_code_and_drop_test(&agent);
        if is_mended {
            assert_let_go(&mut agent, TOLD);
        } else {
            agent.stop().assert_blocks(BLOCKED);
        }
    }
}

#[test]
fn a_deletion_that_is_explained_after_a_block_is_not_called_undone() {
    let sandbox = shop();
    let mut agent = agent(&sandbox);
    agent.write(TESTS, KEPT);
    agent.stop().assert_blocks("`test_shouting` was deleted");
    change_code_and_drop_test(&agent);
    let answer = agent.stop();
    answer.assert_tells(TOLD);
    assert!(
        !answer.json.to_string().contains("undone"),
        "{}",
        answer.json
    );
}

#[test]
fn a_failing_test_that_upstream_deleted_does_not_block() {
    let sandbox = shop();
    sandbox.sh("git checkout -qb up");
    sandbox.write(TESTS, KEPT);
    sandbox.sh("git commit -qam up && git checkout -q main");
    let mut agent = agent(&sandbox);
    agent.bash(RED);
    agent.bash("git merge -q up");
    change_code_and_drop_test(&agent);
    agent.stop().assert_silent();
}
