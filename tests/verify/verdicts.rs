//! Green, red and could not run; reading `verify.txt`; the budget of blocks.

use super::*;

#[test]
fn red_blocks_until_it_is_mended() {
    let sandbox = project(&[]);
    let mut agent = having_written(&sandbox, "BUG");
    let answer = agent.stop();
    for words in [
        FAILURE,
        "`sh check.sh` (.claude/verify.txt:1)",
        "Do not weaken, skip",
    ] {
        answer.assert_blocks(words);
    }
    let log = answer
        .reason
        .lines()
        .find_map(|line| line.strip_prefix("Full log: "));
    assert_eq!(sandbox.read(log.unwrap()).trim_end(), FAILURE);
    agent.write(SOURCE, "fixed");
    agent.stop().assert_silent();
    assert_eq!(runs(&sandbox), 2);
}

#[test]
fn a_mend_outside_the_tree_is_seen() {
    let sandbox = project(&[(VERIFY, "test -e ~/installed")]);
    let mut agent = having_written(&sandbox, "new");
    agent.stop().assert_blocks("exit status 1");
    agent.bash("touch ~/installed");
    agent.stop().assert_silent();
}

#[test]
fn every_form_of_the_file_is_green_and_then_red() {
    for text in [
        "sh check.sh\ntrue\n",
        "exit 0\nsh check.sh",
        "sh check.sh | tail -n 5",
        "sh check.sh; echo done",
        "sh check.sh && echo done\ntrue",
        "sh check.sh; test $? = 0",
        "\u{feff}# ours\r\n\r\nsh check.sh # all\r\n  # false\r\n",
        "sh \\\n  check.sh",
        "for _ in 1; do\n  sh check.sh\n  true\ndone",
        "cd src && true\nsh check.sh",
        "cd src\nexport UP=..\ncd $UP && sh check.sh",
        "[[ -n $BASH_VERSION ]] && cat && sh check.sh",
    ] {
        let sandbox = project(&[(VERIFY, text)]);
        let mut agent = having_written(&sandbox, "fine");
        let (green, _, red) = (agent.stop(), agent.write(SOURCE, "BUG"), agent.stop());
        assert!(
            green.json.is_null() && red.reason.contains(FAILURE),
            "{text:?}: {green:?} {red:?}"
        );
    }
}

#[test]
fn a_lone_test_is_made_to_fail_in_an_old_bash_too() {
    // The step prints itself as bash got it.
    let step = "echo \"$BASH_EXECUTION_STRING\"; (( 1 )); ! [[ a = b ]]; [[ a = b ]] && true; for _ in 1; do [[ ( a = b ) ]]; done; true";
    let sandbox = project(&[(VERIFY, step)]);
    let answer = having_written(&sandbox, "new").stop();
    answer.assert_blocks("(( 1 )) || false; ! [[ a = b ]]; [[ a = b ]] && true;");
    answer.assert_blocks("do [[ ( a = b ) ]] || false; done");
}

#[test]
fn a_file_that_cannot_be_read_is_never_green() {
    let sandbox = project(&[(VERIFY, "t\0r\0u\0e\0")]);
    assert_let_go(&mut having_written(&sandbox, "new"), "save it as UTF-8");
}

#[test]
fn a_missing_command_is_named_to_both() {
    let sandbox = project(&[(VERIFY, "absent-runner --all")]);
    let answer = having_written(&sandbox, "new").stop();
    answer.assert_blocks("could not run");
    answer.assert_tells("absent-runner");
}

#[test]
fn each_turn_has_four_blocks_and_then_the_user_is_told() {
    let sandbox = project(&[]);
    let mut agent = agent(&sandbox);
    for turn in 0..2 {
        agent.write(SOURCE, &format!("BUG {turn}"));
        for block in 1..=4 {
            let answer = agent.stop();
            answer.assert_blocks(&format!("block {block} of 4"));
            assert_eq!(answer.reason.contains("already red before"), turn == 1);
        }
        assert_let_go(&mut agent, "still red");
        agent.prompt("Why?");
        agent.stop().assert_silent();
        agent.prompt("Try again.");
    }
    sandbox.run("log --check").fails("verify-gate");
}

#[test]
fn the_budget_is_a_setting() {
    let sandbox = configured("max-blocks = 1");
    let mut agent = having_written(&sandbox, "BUG");
    agent.stop().assert_blocks("block 1 of 1");
    assert_let_go(&mut agent, "after 1 block");
}

#[test]
fn a_pass_on_retry_is_reported_as_flaky() {
    let sandbox = configured("retries = 1");
    sandbox.write(VERIFY, "sh check.sh\ntest $(wc -l < ~/runs) -gt 1");
    let mut agent = having_written(&sandbox, "new");
    assert_let_go(&mut agent, "flaky");
    agent.write(SOURCE, "BUG");
    agent.stop().assert_blocks(FAILURE);
    assert_eq!(runs(&sandbox), 4);
}

#[test]
fn the_check_gets_no_client_credentials() {
    let sandbox = project(&[(
        VERIFY,
        "echo \"[$ANTHROPIC_API_KEY$CLAUDE_CODE_OAUTH_TOKEN$OWN]\"; false",
    )]);
    let agent = having_written(&sandbox, "new");
    let mut hook = agent.command();
    hook.envs([
        ("ANTHROPIC_API_KEY", "a"),
        ("CLAUDE_CODE_OAUTH_TOKEN", "b"),
        ("OWN", "kept"),
    ]);
    sandbox
        .finish(&mut hook, &agent.payload("Stop", serde_json::json!({})))
        .says("[kept]");
}

#[test]
fn giving_up_on_one_check_leaves_no_other_unjudged() {
    let sandbox = configured("max-blocks = 0\nchecks.lint.run = '! grep -r BUG src'");
    assert_let_go(
        &mut having_written(&sandbox, "BUG"),
        "(check `lint`) failed",
    );
}
