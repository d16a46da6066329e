//! A script means the same as a pack as it does as a hook of its own.

use serde_json::json;

use crate::registry::fixture::TestRegistry;
use crate::support::{Agent, Client, Sandbox, say, tool};

const MAKES_TREE: &str = "git worktree add -q ~/tree >&2; echo Made it.; echo ~/tree";

fn with_script(event: &str, script: &str) -> Sandbox {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    let rest = format!("[run]\ncommand = [\"sh\", \"run.sh\"]\n[[hooks]]\nevent = \"{event}\"\n");
    registry.publish(registry.author("mine", "1.0.0", &rest, &[("run.sh", script)]));
    sandbox.run("install mine --registry acme --yes").ok();
    drop(registry);
    sandbox
}

#[test]
fn a_script_that_fails_can_still_deny_but_not_allow() {
    for decision in ["deny", "allow"] {
        let reply = json!({"hookSpecificOutput": {"permissionDecision": decision, "permissionDecisionReason": "Why."}});
        let sandbox = with_script("PreToolUse", &format!("echo '{reply}'; exit 1"));
        let answer = Agent::new(&sandbox, "mine").proposes("Bash", &json!({"command": "ls"}));
        match decision {
            "deny" => answer.assert_blocks("Why."),
            _ => answer.assert_tells("mine could not run"),
        }
    }
}

#[test]
fn a_new_worktrees_path_is_passed_on_as_plain_text() {
    let sandbox = with_script("WorktreeCreate", MAKES_TREE);
    let agent = Agent::new(&sandbox, "mine");
    let ran = sandbox.finish(
        &mut agent.command(),
        &agent.payload("WorktreeCreate", json!({})),
    );
    assert_eq!(ran.stdout, format!("{}/tree\n", sandbox.home.display()));
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_enters_the_worktree_that_a_pack_made() {
    let sandbox = with_script("WorktreeCreate", MAKES_TREE);
    let script = vec![
        tool("EnterWorktree", json!({"name": "side"})),
        tool("Bash", json!({"command": "pwd"})),
        say("Done."),
    ];
    Client::run(&sandbox, script).assert_shown(2, "home/tree");
}
