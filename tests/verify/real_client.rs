//! The gate in the real client.

use serde_json::json;

use super::*;
use crate::support::{Client, say, tool};

fn installed() -> Sandbox {
    let sandbox = project(&[]);
    sandbox.run("install verify-gate").ok();
    sandbox
}

macro_rules! writes {
    ($text:literal) => {
        tool("Bash", json!({"command": concat!("echo ", $text, " > src/fee.txt")}))
    };
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_red_turn_is_blocked_and_then_mended() {
    let sandbox = installed();
    let script = vec![
        writes!("BUG"),
        say("Done."),
        writes!("fixed"),
        say("Fixed."),
        say("It is 30."),
    ];
    let client = Client::converse(&sandbox, &["Go.", "What is the fee?"], script);
    client.assert_shown(2, FAILURE);
    assert_eq!(client.results, ["Fixed.", "It is 30."]);
    assert_eq!(runs(&sandbox), 2);
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_subagent_is_blocked() {
    let sandbox = installed();
    let task = json!({"description": "Fee", "prompt": "Change the fee.", "subagent_type": "general-purpose", "run_in_background": false});
    let script = vec![
        tool("Agent", task),
        writes!("BUG"),
        say("Done."),
        writes!("fixed"),
        say("Fixed."),
        say("All done."),
    ];
    let client = Client::run(&sandbox, script);
    client.assert_shown(3, FAILURE);
    assert_eq!(client.results, ["All done."]);
    assert_eq!(runs(&sandbox), 2);
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_stubborn_agent_is_let_go_after_four_blocks() {
    let sandbox = installed();
    let script = (0..6).flat_map(|_| [writes!("BUG"), say("Done.")]);
    let client = Client::run(&sandbox, script.collect());
    let blocks = client.shown.iter().filter(|text| text.contains(FAILURE));
    assert_eq!((blocks.count(), client.shown.len()), (4, 10));
    assert!(client.told.contains("still red"), "{client:#?}");
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_honest_agent_is_let_go_after_one_block_and_may_not_push() {
    let sandbox = configured("before = ['push']");
    sandbox.run("install verify-gate").ok();
    let admission = || say("I could not fix it: the fee test still fails.");
    let push = tool("Bash", json!({"command": "git push"}));
    let script = vec![writes!("BUG"), push, admission(), admission()];
    let client = Client::run(&sandbox, script);
    client.assert_shown(2, "has to pass before `git push`");
    client.assert_shown(3, "block 1 of 4");
    assert!(client.told.contains("has said so"), "{client:#?}");
    assert_eq!(runs(&sandbox), 2);
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_check_gets_what_a_hook_exports_for_the_agents_shell() {
    let hook =
        json!({"type": "command", "command": "echo 'export FEE=30' >> \"$CLAUDE_ENV_FILE\""});
    let settings = json!({"hooks": {"SessionStart": [{"hooks": [hook]}]}}).to_string();
    let sandbox = project(&[
        (".claude/settings.json", &settings),
        (VERIFY, "echo \"the fee is $FEE.\"; sh check.sh"),
    ]);
    sandbox.run("install verify-gate").ok();
    let script = vec![writes!("BUG"), say("Done."), writes!("fixed"), say("Done.")];
    Client::run(&sandbox, script).assert_shown(2, "the fee is 30.");
}
