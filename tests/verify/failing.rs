//! A test that goes with a change to its code is told of, unless the session saw it fail.

use serde_json::json;

use super::*;

const CODE: &str = "src/shop.py";
const TESTS: &str = "tests/test_shop.py";
const LABEL: &str = "def label(name):\n    return name.upper()\n";
const OLD: &str = "def test_shouting():\n    assert label('ada') == 'ADA'\n";
const KEPT: &str = "def test_kept():\n    assert fee(100) == 70\n";
const NEW: &str = "def test_levy():\n    assert tax(8) == 2\n";
const TOLD: &str = "`test_shouting` was shortened or deleted, and the code changed too";
const BLOCKED: &str = "`test_shouting` was shortened or deleted after a run that failed";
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
        (RED.replace("shouting", "levy").replace("1 f", "2 f"), true),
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

#[test]
fn a_run_of_tests_that_showed_no_result_counts_as_a_failure() {
    let shown = |output: &str| json!({"stdout": output, "stderr": ""});
    let saved = json!({"stdout": "collecting", "persistedOutputPath": "/nowhere"});
    let launched = json!({"stdout": "", "backgroundTaskId": "b1"});
    for (command, response, blocks) in [
        ("pytest", launched.clone(), true),
        ("npm run dev", launched, false),
        ("npm run build | tail -1", shown(""), false),
        ("npx mocha | head -1", shown(""), true),
        (
            "pytest > log; ruff check",
            shown("All checks passed!"),
            true,
        ),
        ("pytest | cat", saved.clone(), true),
        ("pytest", saved, false),
        ("./run-tests | tail -3", shown("2 went wrong"), true),
        (
            "make test | tail -1",
            shown("make: *** [test] Error 1"),
            true,
        ),
        ("pytest | tail -1", shown("2 passed in 0.1s"), false),
        (
            "cargo test | tail -1",
            shown("error: could not compile `shop`"),
            false,
        ),
        ("ruff check tests | tail -1", shown(""), false),
        ("grep -r shouting tests | head", shown(""), false),
    ] {
        let sandbox = shop();
        sandbox.write("Makefile", "test:\n\tpytest\n");
        let mut agent = agent(&sandbox);
        agent.used("Bash", &json!({"command": command}), &response);
        change_code_and_drop_test(&agent);
        let answer = agent.stop();
        assert_eq!(answer.decision == "block", blocks, "{command}: {response}");
        answer.assert_tells(if blocks { BLOCKED } else { TOLD });
    }
}

#[test]
fn a_red_check_from_an_unknown_runner_counts_as_a_failure() {
    let sandbox = shop();
    let check = format!("if grep -q BUG {SOURCE}; then echo 'it went wrong'; exit 1; fi");
    sandbox.write("check.sh", check);
    let mut agent = having_written(&sandbox, "BUG");
    agent.stop().assert_blocks("it went wrong");
    agent.write(SOURCE, "fee");
    change_code_and_drop_test(&agent);
    agent.stop().assert_blocks(BLOCKED);
}

#[test]
fn on_a_branch_it_is_listed_as_doubtful_and_fails_a_strict_check() {
    let sandbox = shop();
    sandbox.sh("git branch base");
    change_code_and_drop_test(&agent(&sandbox));
    sandbox.sh("git commit -qam title");
    let listed = "doubtful tests/test_shop.py:1";
    sandbox.run("verify --base base").ok().says(listed);
    sandbox.run("verify --base base --strict").fails(TOLD);
    let reviewed = sandbox.run("verify --base base --strict --accept HEAD");
    reviewed.ok().says("accepted tests/test_shop.py:1");
}
