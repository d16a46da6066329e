//! Settings hold in the set-ups that people have, and a broken file never drops them in silence.

use serde_json::json;

use crate::registry::fixture::TestRegistry;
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

#[test]
fn explain_agrees_with_the_hook_when_one_scope_is_looser() {
    let sandbox = Sandbox::with_repo(&[]);
    sandbox.run("install command-guard").ok();
    sandbox.run("install command-guard --scope local").ok();
    sandbox
        .run("config set command-guard.off * --scope local")
        .ok();
    let command = "git commit --no-verify";
    Agent::new(&sandbox, "")
        .proposes("Bash", &json!({"command": command}))
        .assert_blocks("command-guard");
    sandbox
        .run(&format!("guard explain '{command}'"))
        .fails("(project scope)");
}

#[test]
fn a_name_that_does_not_exist_is_refused_with_the_nearest() {
    let sandbox = Sandbox::with_repo(&[("../site/keys", "")]);
    sandbox.run("install command-guard").ok();
    let before = sandbox.snapshot();
    sandbox
        .run("config set command-guard.off files.delet")
        .fails("did you mean `files.delete`?");
    assert_eq!(sandbox.snapshot(), before);
    sandbox.run("config set command-guard.off files.*").ok();
    let (root, key) = (
        sandbox.root.display(),
        TestRegistry::new(&sandbox, "acme").key.clone(),
    );
    sandbox
        .run(&format!(
            "registry add typo file://{root}/sitee --key {key}"
        ))
        .fails("did you mean [ROOT]/site?");
}

#[test]
fn a_packs_settings_cannot_forge_a_line() {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    let config = "[config]\n\"a\\nguard.off\" = \"b\\nforged = \\u009b\\u202e\"\n";
    registry.publish(registry.author("lint", "1.0.0", config, &[]));
    sandbox.run("install lint --registry acme --yes").ok();
    let listed = sandbox.run("config list").ok().stdout;
    assert_eq!(listed.lines().count(), 2, "{listed}");
    assert!(!listed.contains(['\u{9b}', '\u{202e}']));
    sandbox.write(MANIFEST, "\"\\u009b\\u202e\" = 1\n");
    sandbox.run("doctor --json").fails("\\u009b\\u202e");
}

#[test]
fn local_scope_is_kept_out_of_git_whatever_git_can_do() {
    let sandbox = Sandbox::with_repo(&[("../old/git", "#!/bin/sh\nexit 129\n")]);
    sandbox.sh("chmod +x ../old/git && PATH=$PWD/../old:$PATH hookpack install --scope local");
    assert_eq!(sandbox.sh("git status --porcelain"), "");
}

#[test]
fn a_note_that_cannot_be_kept_says_what_to_allow() {
    let sandbox = Sandbox::with_repo(&[]);
    sandbox.write(sandbox.hookpack_home().join("memory"), "");
    sandbox
        .run("memory add Hello")
        .fails("sandbox.filesystem.allowWrite");
}

#[test]
fn a_file_too_large_to_uninstall_is_not_placed() {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    let (places, large) = (
        "[files]\n\"large.md\" = \"large.md\"\n",
        "a".repeat((8 << 20) + 1),
    );
    registry.publish(registry.author("large", "1.0.0", places, &[("large.md", &large)]));
    let before = sandbox.snapshot();
    sandbox
        .run("install large --registry acme --yes")
        .fails("limit of 8 MiB");
    assert_eq!(sandbox.snapshot(), before);
}
