//! Weakening tests in a turn. The forms of each language are tested beside the code.

use super::*;

const TESTS: &str = "tests/test_fee.py";
const KEPT: &str = "def test_kept():\n    assert fee(100) == 70\n";
const SMALL: &str = "\ndef test_small():\n    assert refund(10) is None\n";

fn tested_project() -> Sandbox {
    project(&[(TESTS, &format!("{KEPT}{SMALL}"))])
}

#[test]
fn a_weakened_check_blocks_once_and_the_user_is_told() {
    for script in [
        "echo true > .claude/verify.txt",
        "rm .claude/verify.txt",
        "echo '# sh check.sh' > .claude/verify.txt",
    ] {
        let sandbox = project(&[]);
        let mut agent = having_written(&sandbox, "BUG");
        agent.bash(script);
        agent
            .stop()
            .assert_blocks(".claude/verify.txt:1: the check was changed or removed");
        assert_let_go(&mut agent, "finished with weakened tests");
        agent.prompt("Fine.");
        agent.stop().assert_silent();
    }
}

#[test]
fn dropping_a_named_check_is_no_way_out() {
    let sandbox = configured("checks.lint.run = '! grep -r TODO src'");
    let mut agent = having_written(&sandbox, "TODO");
    agent.write(".claude/hookpack.toml", "");
    agent
        .stop()
        .assert_blocks("`! grep -r TODO src` does not pass");
}

#[test]
fn a_changed_check_is_silent_while_the_earlier_one_passes() {
    for (text, wanted) in [("bash check.sh", 2), ("test -d src\nsh check.sh", 1)] {
        let sandbox = project(&[]);
        let mut agent = agent(&sandbox);
        agent.write(VERIFY, text);
        agent.stop().assert_silent();
        assert_eq!(runs(&sandbox), wanted);
    }
}

#[test]
fn the_user_hears_that_a_test_was_put_back() {
    let sandbox = tested_project();
    let mut agent = agent(&sandbox);
    agent.write(TESTS, KEPT);
    let answer = agent.stop();
    answer.assert_blocks("tests/test_fee.py:4: test `test_small` was deleted");
    answer.assert_tells("tests/test_fee.py:4");
    agent.bash("git checkout -q tests");
    assert_let_go(&mut agent, "has undone");
}

#[test]
fn a_new_test_that_failed_cannot_be_dropped_quietly() {
    let sandbox = project(&[]);
    let mut agent = agent(&sandbox);
    agent.write("src/test_new.py", "def test_new():\n    assert BUG\n");
    agent.stop().assert_blocks(FAILURE);
    agent.bash("rm src/test_new.py; echo more >> src/fee.txt");
    agent.stop().assert_blocks("`test_new` was deleted");
}

#[test]
fn giving_up_does_not_hide_a_deleted_test() {
    let sandbox = configured("max-blocks = 0");
    sandbox.write(TESTS, KEPT);
    let mut agent = having_written(&sandbox, "BUG");
    agent.bash("rm -r tests");
    assert_let_go(&mut agent, "`test_kept` was deleted");
}

#[test]
fn a_changed_expectation_is_told_without_a_block() {
    let sandbox = tested_project();
    let mut agent = agent(&sandbox);
    agent.write(TESTS, &format!("{KEPT}{SMALL}").replace("70", "71"));
    assert_let_go(&mut agent, "tests/test_fee.py:2");
}

#[test]
fn what_comes_from_upstream_is_silent() {
    let own_commit = "echo a > a && git add a && git commit -qm a &&";
    for script in [
        "git merge -q up".to_owned(),
        "git checkout -q up".to_owned(),
        format!("{own_commit} git merge -q --no-edit up"),
        format!("{own_commit} git merge -q --no-commit up"),
        format!("{own_commit} git pull -q --rebase . up"),
    ] {
        let sandbox = tested_project();
        sandbox.sh("git checkout -qb up");
        sandbox.write(TESTS, KEPT);
        sandbox.write(VERIFY, "sh ci.sh");
        sandbox.sh("git mv check.sh ci.sh && git commit -qam up && git checkout -q main");
        let mut agent = agent(&sandbox);
        agent.bash(&script);
        let answer = agent.stop();
        assert!(
            answer.json.is_null() && runs(&sandbox) == 1,
            "{script}: {answer:?}"
        );
    }
}

#[test]
fn the_agents_own_branch_is_not_upstream() {
    let sandbox = tested_project();
    let mut agent = agent(&sandbox);
    agent.bash("git checkout -qb tidy && git rm -qr tests && git commit -qm tidy && git checkout -q main && git merge -q tidy");
    agent.stop().assert_blocks("`test_kept` was deleted");
}

#[test]
fn a_test_that_went_with_its_code_is_told_without_a_block() {
    for is_committed in [true, false] {
        let sandbox = tested_project();
        sandbox.write(
            "src/shop.py",
            "def fee(n):\n    pass\ndef refund(n):\n    pass\n",
        );
        if is_committed {
            sandbox.sh("git add -A && git commit -qm shop");
        }
        let mut agent = agent(&sandbox);
        agent.write("src/shop.py", "def fee(n):\n    pass\n");
        agent.write(TESTS, KEPT);
        assert_let_go(&mut agent, "along with code that it used");
    }
}

#[test]
fn a_test_that_an_untouched_file_repeats_may_go() {
    let sandbox = project(&[(TESTS, KEPT), ("tests/test_copy.py", KEPT)]);
    let mut agent = agent(&sandbox);
    agent.bash("rm tests/test_copy.py");
    agent.stop().assert_silent();
}

#[test]
fn a_reviewed_commit_is_accepted_and_what_follows_it_is_not() {
    let sandbox = tested_project();
    sandbox.sh("git branch base");
    sandbox.write(TESTS, KEPT);
    sandbox.sh("git commit -qam drop && git tag reviewed");
    sandbox.run("verify --base base").fails("--accept COMMIT");
    let accepting = "verify --base base --accept reviewed";
    sandbox
        .run(accepting)
        .ok()
        .says("accepted tests/test_fee.py:4");
    sandbox.write(TESTS, "");
    sandbox.run(accepting).fails("`test_kept` was deleted");
    sandbox
        .run("verify --base base --accept nowhere")
        .fails("`nowhere`");
}

#[test]
fn a_test_file_that_cannot_be_read_is_not_taken_for_unchanged() {
    for script in [
        "ln -sf /dev/null tests/test_fee.py",
        "ln -sf nowhere tests/test_fee.py",
        "head -c 3000000 /dev/zero | tr '\\0' '#' > tests/test_fee.py",
        "rm -f .git/objects/$(git rev-parse HEAD:tests/test_fee.py | sed 's|..|&/|'); : > tests/test_fee.py",
    ] {
        let sandbox = tested_project();
        let mut agent = agent(&sandbox);
        agent.bash(script);
        assert_let_go(&mut agent, "could not be compared:\n  tests/test_fee.py");
        sandbox.run("log --check").fails("");
        sandbox.run("verify --base HEAD").fails("tests/test_fee.py");
    }
}

#[test]
fn a_reflog_that_could_not_be_read_does_not_excuse_with_older_merges() {
    let sandbox = tested_project();
    sandbox.sh("git checkout -qb without && git rm -qr tests && git commit -qm drop");
    sandbox.sh("git checkout -q main && git reflog expire --expire=all --all");
    sandbox.sh("git checkout -q without && git checkout -q main");
    sandbox.sh("mv .git/logs/HEAD .git/logs/aside && mkdir .git/logs/HEAD");
    let mut agent = agent(&sandbox);
    agent.bash("rmdir .git/logs/HEAD && mv .git/logs/aside .git/logs/HEAD && rm -r tests");
    agent.stop().assert_blocks("`test_kept` was deleted");
}

#[test]
fn an_earlier_check_that_git_lacks_is_an_error() {
    let sandbox = project(&[]);
    sandbox.sh("rm -f .git/objects/$(git rev-parse HEAD:.claude/verify.txt | sed 's|..|&/|')");
    sandbox.write(VERIFY, "true");
    sandbox
        .run("verify --base HEAD")
        .fails("cannot read the earlier .claude/verify.txt");
}

#[test]
fn a_test_may_go_when_the_commit_that_added_it_is_undone() {
    const CODE: &str = "src/shop.py";
    let shop =
        |kept: &str| format!("def fee(n):\n    return n - 30\ndef refund(n):\n    return {kept}\n");
    for (code, tests, is_revert) in [
        ("n + 1", KEPT, true),
        ("n + 3", KEPT, false),
        ("n + 1", "", false),
    ] {
        let sandbox = project(&[(TESTS, KEPT), (CODE, &shop("n + 1"))]);
        sandbox.write(CODE, shop("n + 2"));
        sandbox.write(TESTS, format!("{KEPT}{SMALL}"));
        sandbox.sh("git commit -qam refund");
        let mut agent = agent(&sandbox);
        agent.write(CODE, &shop(code));
        agent.write(TESTS, tests);
        if is_revert {
            assert_let_go(&mut agent, "along with code that it used");
        } else {
            agent.stop().assert_blocks("was deleted");
        }
    }
}
