use serde_json::json;

use super::{project, running, writing};
use crate::support::{Agent, Client, Sandbox, say, tool};

const TEAM_CHECK: (&str, &str) = (".claude/verify.txt", "test -f README.md\n");
const SPEC: &str = "## Greeting\n\nStatus: in progress\n\nVerification: `sh greeting_test.sh`\n\n\
                    - [ ] It greets\n";
const PROVEN: &str = "## Greeting\n\nStatus: complete\n\nVerification: `sh greeting_test.sh`\n\n\
                      - [x] It greets\n  evidence: `sh greeting_test.sh` passed\n";
const ADD_CHECK: &str = "echo 'sh greeting_test.sh' >> .claude/verify.txt";

/// The client asks before any write under `.claude/`. This plays the user who says yes to this one.
const APPROVAL: &str = r#"grep -q verify.txt && echo '{"hookSpecificOutput":
    {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}'"#;

fn locked_in(packs: &str) -> Sandbox {
    project(packs, "", &[("README.md", "A greeter\n"), TEAM_CHECK])
}

#[test]
fn it_brings_its_files_and_both_gates_and_takes_them_away() {
    let sandbox = Sandbox::with_repo(&[TEAM_CHECK]);
    let before = sandbox.snapshot();
    sandbox.run("install lock-in").ok();
    assert!(sandbox.exists(".claude/skills/lock-in/SKILL.md"));
    assert!(sandbox.exists(".claude/agents/lock-in-reviewer.md"));
    let settings = sandbox.read(".claude/settings.json");
    assert!(settings.contains("hook verify-gate") && settings.contains("hook evidence-gate"));
    assert!(!settings.contains("lock-in"));
    sandbox.run("uninstall lock-in").ok();
    assert_eq!(sandbox.snapshot(), before);
}

#[test]
fn the_agent_may_stop_with_a_spec_and_a_red_check_but_not_with_half_the_work() {
    let sandbox = locked_in("lock-in");
    let mut agent = Agent::in_turn(&sandbox, "verify-gate");
    agent.stop().assert_silent();
    agent.prompt("Yes.");
    agent.write("CHECKLIST.md", SPEC);
    agent.bash(ADD_CHECK);
    assert_eq!(agent.stop().decision, "");
    Agent::new(&sandbox, "evidence-gate").stop().assert_silent();
    agent.prompt("Approved.");
    agent.write("greeting_test.sh", "grep -q hello greeting\n");
    agent.stop().assert_blocks("greeting_test.sh");
    agent.write("greeting", "hello\n");
    agent.stop().assert_silent();
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_follows_the_skill_and_no_gate_fights_it() {
    let sandbox = locked_in("lock-in command-guard");
    let hook = json!({"type": "command", "command": APPROVAL});
    let settings = json!({"hooks": {"PermissionRequest": [{"hooks": [hook]}]}});
    sandbox.write(
        sandbox.home.join(".claude/settings.json"),
        settings.to_string(),
    );
    let review = json!({
        "subagent_type": "lock-in-reviewer", "description": "Review", "run_in_background": false,
        "prompt": "The spec is CHECKLIST.md, and the base is HEAD.",
    });
    let script = vec![
        say("In which language?"),
        tool("Write", writing(&sandbox, "CHECKLIST.md", SPEC)),
        tool("Bash", running(ADD_CHECK)),
        say("Do you approve?"),
        tool(
            "Write",
            writing(&sandbox, "greeting_test.sh", "grep -q hello greeting\n"),
        ),
        tool("Bash", running("hookpack verify --expect-fail")),
        tool("Write", writing(&sandbox, "greeting", "hello\n")),
        tool("Bash", running("sh greeting_test.sh")),
        tool("Agent", review),
        tool("Bash", running("git diff HEAD")),
        say("PASS: it greets."),
        tool("Write", writing(&sandbox, "CHECKLIST.md", PROVEN)),
        say("Built."),
    ];
    let client = Client::converse(
        &sandbox,
        &["/lock-in a greeting", "English.", "Yes."],
        script,
    );
    client.assert_shown(0, "The task: a greeting");
    client.assert_shown(0, "Ask the hard questions");
    client.assert_shown(6, "The check fails, as expected");
    client.assert_shown(9, "the base is HEAD");
    client.assert_shown(10, "+sh greeting_test.sh");
    client.assert_shown(11, "PASS: it greets.");
    assert_eq!(
        client.results,
        ["In which language?", "Do you approve?", "Built."]
    );
    assert!(!client.told.contains("bar"), "{}", client.told);
}
