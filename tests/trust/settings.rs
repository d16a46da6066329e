//! Settings hold in the set-ups that people have, and a broken file never drops them in silence.

use serde_json::json;

use crate::support::{Agent, Answer, Sandbox};

const MANIFEST: &str = ".claude/hookpack.toml";
const PROTECTS: &str = "[config.command-guard]\nprotected-paths = [\"vault\"]\n";

fn edits_vault(agent: &Agent) -> Answer {
    let input = json!({"file_path": agent.cwd.join("vault/key"), "content": ""});
    agent.proposes("Write", &input)
}

#[test]
fn a_broken_manifest_keeps_its_settings_names_the_cause_and_is_not_clean() {
    let conflict =
        format!("<<<<<<< HEAD\n{PROTECTS}=======\n[config.command-guard]\n>>>>>>> other\n");
    let wide: Vec<u8> = PROTECTS.bytes().flat_map(|byte| [byte, 0]).collect();
    for (broken, cause, was_seen_whole) in [
        (conflict.into_bytes(), "merge conflict", false),
        (
            [b"# caf\xe9\n", PROTECTS.as_bytes()].concat(),
            "not UTF-8 at line 1",
            false,
        ),
        (wide, "UTF-16", true),
        (
            b"[config.command-guard]\nprotected-paths = [\"va".to_vec(),
            "line 2",
            true,
        ),
    ] {
        let sandbox = Sandbox::with_repo(&[(MANIFEST, PROTECTS), ("vault/key", "x")]);
        let agent = Agent::new(&sandbox, "command-guard");
        if was_seen_whole {
            edits_vault(&agent).assert_blocks("vault");
        }
        sandbox.write(MANIFEST, broken);
        let answer = edits_vault(&agent);
        answer.assert_blocks("vault");
        answer.assert_tells(cause);
        sandbox.run("log --check").fails(cause);
        sandbox.write(MANIFEST, PROTECTS);
        edits_vault(&agent).assert_blocks("vault");
        sandbox.run("log --check").ok();
    }
}

#[test]
fn a_session_that_starts_in_a_worktree_has_the_local_settings() {
    let sandbox = Sandbox::with_repo(&[("vault/key", "x")]);
    sandbox.write(".claude/hookpack.local.toml", PROTECTS);
    sandbox.sh("git worktree add -q ../tree");
    let mut agent = Agent::new(&sandbox, "command-guard --scope local");
    agent.cwd = sandbox.root.join("tree");
    let input = json!({"file_path": agent.cwd.join("vault/key"), "content": ""});
    let payload = agent.payload(
        "PreToolUse",
        json!({"tool_name": "Write", "tool_input": input}),
    );
    let ran = sandbox.finish(
        agent.command().env("CLAUDE_PROJECT_DIR", &agent.cwd),
        &payload,
    );
    Answer::read("PreToolUse", &ran.stdout).assert_blocks("vault");
}

#[test]
fn a_check_or_a_checklist_in_another_encoding_is_named() {
    let sandbox = Sandbox::with_repo(&[]);
    sandbox.write(".claude/verify.txt", b"test ! -e caf\xe9\n");
    let mut agent = Agent::in_turn(&sandbox, "verify-gate evidence-gate");
    let list = format!("# {}\n\n", "A long title. ".repeat(9));
    agent.write("TODO.md", &format!("{list}-\0 \0[\0x\0]\0"));
    let answer = agent.stop();
    let said = answer.notice + &answer.reason;
    assert!(said.contains("verify.txt is not UTF-8 at line 1"), "{said}");
    assert!(
        said.contains("TODO.md is UTF-16 or not text from line 3"),
        "{said}"
    );
}
