//! `[config.command-guard]`, and rules that come from a registry.

use hookpack_packs::Builtin;

use super::world::{World, bash};
use crate::registry::fixture::TestRegistry;
use crate::support::{Agent, Sandbox};

fn configured(settings: &str) -> World {
    let world = World::new();
    let manifest = format!("[packs]\ncommand-guard = \"*\"\n[config.command-guard]\n{settings}");
    world.sandbox.write(".claude/hookpack.toml", manifest);
    world
}

#[test]
fn a_rule_is_turned_off_or_to_ask() {
    let world = configured("off = ['terraform.*']\nask = ['git.rewrite-remote']");
    world.judge("clean", "terraform destroy").assert_silent();
    assert_eq!(world.judge("clean", "git push -f").decision, "ask");
}

#[test]
fn shipping_is_stopped_only_on_request() {
    let world = configured("on = ['ship.*']\noff = ['ship.apply']");
    world
        .judge("clean", "npm publish")
        .assert_blocks("[ship.publish]");
    world.judge("clean", "terraform apply").assert_silent();
    configured("").judge("clean", "npm publish").assert_silent();
}

#[test]
fn the_rules_are_listed_with_their_answers() {
    let sandbox = configured(
        "on = ['ship.merge']\noff = ['redis.*']\nask = ['files.vital']
        tools.zap.rule = [{ name = 'zap.all', when = ['all'], would = 'zap', instead = 'stop' }]",
    )
    .sandbox;
    let listed = sandbox.run("guard rules --json").ok();
    let rules: Vec<serde_json::Value> = serde_json::from_str(&listed.stdout).unwrap();
    for (name, answer) in [
        ("ship.merge", "ask"),
        ("ship.publish", "off"),
        ("redis.flush", "off"),
        ("files.vital", "ask"),
        ("git.rewrite-remote", "deny"),
        ("zap.all", "ask"),
    ] {
        let rule = rules.iter().find(|rule| rule["name"] == name).unwrap();
        assert_eq!(rule["answer"], answer, "{name}");
    }
    sandbox.run("guard rules").ok().says("drop stashed work");
}

#[test]
fn more_paths_and_branches_are_protected() {
    let world = configured(
        "protected-paths = ['dist/keep', 'docs/*.md']\nprotected-branches = ['release/*']",
    );
    world.sandbox.write("dist/keep/x", "x");
    for command in [
        "rm -rf dist",
        "rm dist/keep/x",
        "echo x >> docs/guide.md",
        "mv docs/guide.md .",
    ] {
        world
            .judge("clean", command)
            .assert_blocks("files.protected");
    }
    world
        .judge("clean", "rm dist/app.js; cat docs/guide.md")
        .assert_silent();
    world
        .judge("clean", "git push -f origin release/2")
        .assert_blocks("release/2");
    world
        .judge("clean", "git push -f origin main")
        .assert_blocks("main");
}

#[test]
fn an_allowed_command_does_not_cover_its_neighbours() {
    let world = configured("allow = ['dropdb shop*', 'cat .env | head']");
    world.judge("clean", "sudo dropdb shop_dev").assert_silent();
    world.judge("clean", "cat .env | head").assert_silent();
    world
        .judge("clean", "dropdb shop; rm -rf ~")
        .assert_blocks("files.vital");
}

#[test]
fn users_add_rules_in_the_packs_format() {
    let world = configured(
        "[[config.command-guard.tools.make.rule]]
        name = 'make.deploy'
        when = ['deploy']
        verdict = 'deny'
        would = 'deploy to production'
        instead = 'open a pull request'",
    );
    world
        .judge("clean", "nice make -j 4 deploy")
        .assert_blocks("[make.deploy] `nice make -j 4 deploy` would deploy to production");
    world.judge("clean", "make test").assert_silent();
}

#[test]
fn a_faulty_setting_leaves_the_guard_on() {
    let answer = configured("off = 'files.*'").judge("clean", "rm -rf ~");
    answer.assert_blocks("files.vital");
    answer.assert_tells("hookpack.toml, line 4");
}

#[test]
fn a_project_cannot_loosen_the_users_guard() {
    let world = configured("off = ['*']");
    world.judge("clean", "cat .env").assert_silent();
    let users = Agent::new(&world.sandbox, "command-guard --scope user");
    bash(&users, "cat .env").assert_blocks("secrets.read");
}

#[test]
fn fail_closed_reaches_the_settings_entry() {
    let sandbox = Sandbox::with_repo(&[]);
    sandbox.run("install command-guard").ok();
    assert!(!sandbox.read(".claude/settings.json").contains("onFailure"));
    sandbox
        .run("config set command-guard.fail-closed true")
        .ok();
    assert!(
        sandbox
            .read(".claude/settings.json")
            .contains(r#""onFailure": "block""#)
    );
}

#[test]
fn a_newer_release_brings_its_rules() {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    let folder = sandbox.root.join("release");
    for (path, text) in Builtin::named("command-guard").unwrap().files() {
        sandbox.write(
            folder.join(path),
            text.replace("version = \"1.", "version = \"2."),
        );
    }
    let rule =
        "[[rule]]\nname = 'zap.all'\nwhen = ['all']\nwould = 'zap it all'\ninstead = 'zap one'";
    sandbox.write(folder.join("rules/zap.toml"), rule);
    registry.publish(&folder);
    let agent = Agent::new(&sandbox, "command-guard");
    bash(&agent, "zap all").assert_silent();
    sandbox
        .run("install command-guard --registry acme --yes")
        .ok();
    bash(&agent, "zap all").assert_blocks("zap it all");
}
