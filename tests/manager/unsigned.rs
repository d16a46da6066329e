//! Packs from a folder or from git, and packs made of hooks that already exist.

use serde_json::json;

use super::{LOCK, MANIFEST, SETTINGS};
use crate::support::{Agent, Client, Sandbox, say};

const PACK: &str = "name = \"lint\"\nversion = \"1.0.0\"\ndescription = \"Lints\"\n\
    [[hooks]]\nevent = \"Stop\"\ncommand = [\"sh\", \"run.sh\"]\n";

fn objecting(words: &str) -> String {
    format!("echo {words} >&2; exit 2\n")
}

fn with_folder() -> Sandbox {
    Sandbox::with_repo(&[
        ("tools/lint/pack.toml", PACK),
        ("tools/lint/run.sh", &objecting("one")),
    ])
}

#[test]
fn a_folder_installs_with_consent_to_its_content_and_uninstalls_exactly() {
    let sandbox = with_folder();
    let before = sandbox.snapshot();
    sandbox
        .run("-C tools install ./lint")
        .fails("consent")
        .says("unsigned")
        .says("| echo one");
    assert_eq!(sandbox.snapshot(), before);
    sandbox.run("-C tools install ./lint --yes").ok();
    assert!(
        sandbox
            .read(MANIFEST)
            .contains(r#"lint = { path = "tools/lint" }"#)
    );
    sandbox.run("list").ok().says("tools/lint, unsigned");
    sandbox.run("doctor").ok();
    sandbox.run("install --locked").ok();
    Agent::in_turn(&sandbox, "").stop().assert_blocks("one");

    sandbox.write("tools/lint/run.sh", objecting("two"));
    let mut agent = Agent::in_turn(&sandbox, "");
    let first = agent.stop();
    first.assert_blocks("one");
    first.assert_tells("tools/lint has changed");
    assert_eq!(agent.stop().notice, "");
    sandbox.run("doctor").fails("tools/lint has changed");
    sandbox.run("install --locked").fails("disagree");
    sandbox
        .run("install")
        .fails("consent")
        .says("| -echo one")
        .says("| +echo two");
    sandbox.run("install --yes").ok().says("Updated lint");
    Agent::in_turn(&sandbox, "").stop().assert_blocks("two");

    sandbox.run("install verify-gate").ok();
    sandbox.run("uninstall --all").ok();
    sandbox.sh("git checkout -q tools");
    assert_eq!(sandbox.snapshot(), before);
}

#[test]
fn the_teams_manifest_names_no_folder_outside_the_project() {
    let sandbox = with_folder();
    sandbox.sh("mv tools/lint ~");
    sandbox
        .run("install ../home/lint --yes")
        .fails("outside the project");
    sandbox.run("install ../home/lint --yes --scope local").ok();
    Agent::in_turn(&sandbox, "").stop().assert_blocks("one");
}

#[test]
fn a_repository_is_pinned_and_a_teammates_upgrade_waits_for_consent() {
    let sandbox = with_folder();
    sandbox.sh(
        "cp -R tools/lint ~/lint && cd ~/lint && git init -q && git add -A && git commit -qm one",
    );
    let url = format!("git+file://{}/lint", sandbox.home.display());
    sandbox
        .run(&format!("install '{url}#nope'"))
        .fails("no branch, tag or commit named nope");
    sandbox.run(&format!("install '{url}#main' --yes")).ok();
    assert!(
        sandbox
            .read(LOCK)
            .contains(sandbox.sh("git -C ~/lint rev-parse HEAD").trim())
    );
    sandbox.write("../home/lint/run.sh", objecting("two"));
    sandbox.sh("git -C ~/lint commit -qam two");

    let as_teammate = |args: &str| {
        let mut command = sandbox.hookpack(args);
        sandbox.finish(
            command.env("HOOKPACK_HOME", sandbox.root.join("theirs")),
            b"",
        )
    };
    as_teammate("install --locked --offline").fails("--offline");
    as_teammate("install --locked --yes")
        .ok()
        .says("| echo one");
    as_teammate("upgrade --yes").ok().says("| +echo two");

    let mut agent = Agent::in_turn(&sandbox, "");
    let first = agent.stop();
    first.assert_blocks("one");
    first.assert_tells("the code that you agreed to still runs");
    assert_eq!(agent.stop().notice, "");
    agent.prompt("Go on.");
    agent.stop().assert_tells("hookpack install");
    sandbox.run("install --yes").ok();
    Agent::in_turn(&sandbox, "").stop().assert_blocks("two");
}

#[test]
fn a_hook_in_the_settings_becomes_a_pack() {
    let hook = |command: &str| json!([{"hooks": [{"type": "command", "command": command}]}]);
    let hooks = json!({"hooks": {"Stop": hook("sh \"$CLAUDE_PROJECT_DIR\"/scripts/lint.sh"), "SessionEnd": hook("true")}});
    let sandbox = Sandbox::with_repo(&[
        (SETTINGS, &hooks.to_string()),
        ("scripts/lint.sh", &objecting("mine")),
    ]);
    sandbox
        .run("pack new none --from absent.sh")
        .fails("no command hook");
    sandbox
        .run("pack new all --from .claude/settings.json")
        .ok()
        .says("2 hooks");
    sandbox
        .run("pack new lint --from scripts/lint.sh")
        .ok()
        .says("1 hook");
    sandbox.sh("rm -r scripts .claude");
    sandbox.run("install ./lint --yes").ok();
    Agent::in_turn(&sandbox, "").stop().assert_blocks("mine");
}

#[test]
fn a_plugins_hooks_become_a_pack_whose_tests_can_look_at_files() {
    let hook = |matcher: &str, word: &str| {
        let command = format!("sh ${{CLAUDE_PLUGIN_ROOT}}/bin/note.sh {word}");
        json!({"matcher": matcher, "hooks": [{"type": "command", "command": command}]})
    };
    let hooks = json!({"hooks": {"PostToolUse": [hook("Edit", "edit"), hook("Bash", "shell"), hook("*", "any")]}});
    let sandbox = Sandbox::with_repo(&[
        ("plugin/hooks/hooks.json", &hooks.to_string()),
        ("plugin/bin/note.sh", "echo $1 >> noted\n"),
    ]);
    sandbox
        .run("pack new noter --from plugin")
        .ok()
        .says("3 hooks");
    let case = |noted: &str| {
        let payload = json!({"hook_event_name": "PostToolUse", "tool_name": "Bash"});
        let case = json!({"payload": payload, "expect": null, "expect-files": {"noted": noted, "other": null}});
        sandbox.write("noter/tests/case.json", case.to_string());
        sandbox.run("pack test noter")
    };
    case("shell\nany\n").ok();
    case("edit\n").fails("another noted");
}

#[test]
#[ignore = "drives the real client: run .ci/client"]
fn real_client_runs_a_pack_from_a_folder() {
    let sandbox = with_folder();
    sandbox.write(
        "tools/lint/run.sh",
        "[ -e linted ] && exit; touch linted; echo lint first >&2; exit 2\n",
    );
    sandbox.run("install ./tools/lint --yes").ok();
    Client::run(&sandbox, vec![say("Done."), say("Linted.")]).assert_shown(1, "lint first");
}
