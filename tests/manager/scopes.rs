//! Project, local and user scope, alone and together.

use serde_json::json;

use super::{OWN_SETTINGS, shows};
use crate::registry::fixture::TestRegistry;
use crate::support::{Agent, Answer, Sandbox};

#[test]
fn local_files_stay_out_of_git_and_name_the_binary_by_path() {
    let sandbox = Sandbox::with_repo(&[(".git/info/exclude", "*.swp\n")]);
    let before = sandbox.snapshot();
    shows!(sandbox.run("install command-guard --scope local"), @"
    exit 0
    Installed command-guard 1.1.0 (built in)
    Wrote .claude/settings.local.json, .claude/hookpack.local.toml, .claude/hookpack.local.lock, .git/info/exclude
    Next: run `hookpack doctor` to check the hooks
    ");
    assert_eq!(sandbox.sh("git status --porcelain"), "");
    let entry = format!(
        "{} hook command-guard --scope local",
        env!("CARGO_BIN_EXE_hookpack")
    );
    assert!(sandbox.read(".claude/settings.local.json").contains(&entry));
    shows!(sandbox.run("uninstall command-guard"), @"
    exit 1
    --- stderr
    error: command-guard is not installed in project scope
    hint: it is in local scope; pass --scope local
    ");
    sandbox.run("uninstall command-guard --scope local").ok();
    assert_eq!(
        (sandbox.snapshot(), sandbox.read(".git/info/exclude")),
        (before, "*.swp\n".into())
    );
}

#[test]
fn user_scope_leaves_the_project_alone_and_takes_no_settings_from_it() {
    let claim = "status: done\n\n- [ ] Ship\n";
    let sandbox = Sandbox::with_repo(&[
        ("TODO.md", claim),
        (super::MANIFEST, "[config.evidence-gate]\nfiles = []\n"),
    ]);
    let settings = sandbox.home.join(".claude/settings.json");
    sandbox.write(&settings, OWN_SETTINGS);
    let before = sandbox.snapshot();
    sandbox.run("install evidence-gate --scope user").ok();
    assert!(
        sandbox
            .read(&settings)
            .contains("hook evidence-gate --scope user")
    );
    Agent::new(&sandbox, "evidence-gate --scope user")
        .stop()
        .assert_blocks("UNCHECKED");
    sandbox.run("uninstall evidence-gate --scope user").ok();
    assert_eq!(
        (sandbox.snapshot(), sandbox.read(&settings)),
        (before, OWN_SETTINGS.into())
    );
}

#[test]
fn a_worktree_uses_the_local_scope_of_the_checkout_where_the_client_started() {
    let sandbox = Sandbox::with_repo(&[]);
    sandbox.sh("hookpack install evidence-gate --scope local && hookpack config set evidence-gate.files PLAN.md");
    sandbox.sh("git worktree add -q ../tree");
    sandbox.write("../tree/PLAN.md", "status: done\n\n- [ ] Ship\n");
    let mut agent = Agent::new(&sandbox, "evidence-gate --scope local");
    agent.cwd = sandbox.root.join("tree");
    agent.stop().assert_blocks("PLAN.md");
}

/// A script that counts its runs, installed in every scope.
fn counter_everywhere(script: &str) -> Sandbox {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    registry.publish_script("count", "1.0.0", &format!("echo run >> runs; {script}"));
    for scope in ["project", "local", "user"] {
        sandbox
            .run(&format!(
                "install count --registry acme --yes --scope {scope}"
            ))
            .ok();
    }
    drop(registry);
    sandbox
}

/// Fires one Stop at these scopes' entries side by side, as the client does.
fn stop_in(sandbox: &Sandbox, scopes: &[&str]) -> Vec<Answer> {
    let fire = |scope: &str| {
        let mut agent = Agent::new(sandbox, &format!("count --scope {scope}"));
        agent.session_id = "shared".into();
        agent.fire("Stop", json!({}))
    };
    std::thread::scope(|threads| {
        let running: Vec<_> = scopes
            .iter()
            .map(|scope| threads.spawn(|| fire(scope)))
            .collect();
        running
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}

#[test]
fn a_pack_in_several_scopes_answers_each_event_once() {
    let sandbox = counter_everywhere("echo No. >&2; exit 2");
    for round in 1..=3 {
        let answers = stop_in(&sandbox, &["user", "project", "local"]);
        assert_eq!(
            answers
                .iter()
                .filter(|answer| answer.decision == "block")
                .count(),
            1
        );
        assert_eq!(sandbox.read("runs").lines().count(), round);
    }
}

#[test]
fn an_entry_that_fires_alone_does_the_work_every_time() {
    for scope in ["user", "project", "local"] {
        let sandbox = counter_everywhere("echo No. >&2; exit 2");
        for _ in 0..2 {
            stop_in(&sandbox, &[scope])[0].assert_blocks("No.");
        }
    }
}

#[test]
fn an_entry_does_not_step_aside_for_one_that_could_not_run() {
    let sandbox = counter_everywhere("[ $(wc -l < runs) -gt 1 ] || exit 1; echo No. >&2; exit 2");
    stop_in(&sandbox, &["local"])[0].assert_tells("could not run");
    stop_in(&sandbox, &["project"])[0].assert_blocks("No.");
}

#[test]
fn local_settings_that_outlive_their_pack_stay_out_of_git() {
    let sandbox = Sandbox::with_repo(&[]);
    sandbox.run("install notify --scope local").ok();
    sandbox
        .run("config set notify.run private --scope local")
        .ok();
    sandbox.run("uninstall notify --scope local").ok();
    assert!(sandbox.exists(".claude/hookpack.local.toml"));
    assert_eq!(sandbox.sh("git status --porcelain -uall"), "");
}

#[test]
fn a_local_gate_can_be_paused_from_a_worktree() {
    let sandbox = Sandbox::with_repo(&[]);
    sandbox.run("install command-guard --scope local").ok();
    sandbox.sh("git worktree add -q ../other");
    sandbox.run("-C ../other pause").ok().says("command-guard");
}
