//! The manual's recipe for CI and cloud sessions, run as it is written.

use serde_json::Value;

use super::fixture::{Newcomer, serve, small_release};
use crate::registry::fixture::TestRegistry;
use crate::support::{Client, Ran, Sandbox, say};

const SETTINGS: &str = ".claude/settings.json";

fn block(language: &str) -> &'static str {
    let page = include_str!("../../docs/installing.md");
    let (_, section) = page.split_once("## CI and cloud sessions").unwrap();
    let (_, rest) = section.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0
}

/// A teammate commits the gates, the manual's SessionStart entry and a pack that leaves a mark.
fn team_project(team: &Sandbox) -> TestRegistry<'_> {
    let registry = serve(team, &small_release(team));
    registry.publish_script("mark", "1.0.0", "touch \"$HOME/marked\"");
    team.write(SETTINGS, format!("{{\"hooks\": {{{}}}}}", block("json")));
    team.write(".claude/verify.txt", "git diff --check\n");
    team.run("install").ok();
    team.run("install mark --registry acme --yes").ok();
    registry
}

fn fresh_clone(team: &Sandbox) -> Newcomer {
    let machine = Newcomer::new();
    let from = team.project.display();
    machine.sandbox.sh(&format!("cp -R '{from}/.claude' ."));
    machine
}

fn set_up(machine: &Newcomer, registry: &TestRegistry) -> Ran {
    let script = block("bash").replace("https://packs.example.com", &registry.host.url());
    machine.bash(&format!("PATH=/usr/bin:/bin\n{script}"))
}

#[test]
fn a_fresh_machine_gets_the_locked_packs_and_changes_nothing() {
    let team = Sandbox::new();
    let registry = team_project(&team);
    registry.publish_script("mark", "1.1.0", "true");
    let machine = fresh_clone(&team);
    let before = machine.sandbox.snapshot();
    set_up(&machine, &registry).ok().says("mark 1.0.0");
    assert_eq!(machine.sandbox.snapshot(), before);
}

#[test]
fn it_fails_when_the_gates_would_not_run() {
    let team = Sandbox::new();
    let registry = team_project(&team);
    let machine = fresh_clone(&team);
    let off = r#"{"disableAllHooks": true}"#;
    machine.sandbox.write(".claude/settings.local.json", off);
    set_up(&machine, &registry).fails("disableAllHooks");
    machine.sandbox.write(SETTINGS, "{}");
    set_up(&machine, &registry).fails("disagree");

    team.sh("rm ../acme/install.sh");
    let ran = set_up(&machine, &registry);
    assert_ne!(ran.says("404").code, 0);
}

/// A machine that was set up before the team moved to a newer release of its pack.
fn cached_machine(team: &Sandbox, registry: &TestRegistry) -> Newcomer {
    let machine = fresh_clone(team);
    set_up(&machine, registry).ok();
    registry.publish_script("mark", "1.1.0", "touch \"$HOME/marked-anew\"");
    team.run("upgrade --yes").ok();
    let lock = ".claude/hookpack.lock";
    machine.sandbox.write(lock, team.read(lock));
    machine
}

#[test]
fn the_session_start_entry_catches_up_only_in_the_cloud() {
    let team = Sandbox::new();
    let registry = team_project(&team);
    let machine = cached_machine(&team, &registry);
    let hooks: Value = serde_json::from_str(&format!("{{{}}}", block("json"))).unwrap();
    let entry = hooks["SessionStart"][0]["hooks"][0]["command"].as_str();
    let entry = entry.unwrap();

    machine.bash(entry).ok();
    machine.bash("hookpack doctor").fails("mark");
    let ran = machine.bash(&format!("CLAUDE_CODE_REMOTE=true; {entry}"));
    assert_eq!(ran.ok().stdout, "", "stdout would be shown to the model");
    machine.assert_gates_work();
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_runs_the_locked_pack_on_a_cached_machine() {
    let team = Sandbox::new();
    let registry = team_project(&team);
    let machine = cached_machine(&team, &registry);
    // This client is not in the cloud, so the entry has to be told that it is.
    let settings = machine.sandbox.read(SETTINGS);
    let settings = settings.replace("$CLAUDE_CODE_REMOTE", "true");
    machine.sandbox.write(SETTINGS, settings);
    let client = Client::run(&machine.sandbox, vec![say("Hello.")]);
    let mark = machine.sandbox.home.join("marked-anew");
    assert!(mark.exists(), "{client:#?}");
}
