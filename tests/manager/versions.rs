//! Choosing versions: requirements, upgrades, yanks and dependencies, and looking packs up.

use serde_json::json;

use super::{LOCK, MANIFEST, RUNS_AT_STOP, shows};
use crate::registry::fixture::TestRegistry;
use crate::support::Sandbox;

/// `head` goes before the tables of `pack.toml`, and `tail` after them.
fn publish(registry: &TestRegistry, name: &str, version: &str, head: &str, tail: &str) {
    registry.publish(registry.author(
        name,
        version,
        &format!("{head}\n{RUNS_AT_STOP}{tail}"),
        &[("run.sh", "true")],
    ));
}

fn version_of(sandbox: &Sandbox, name: &str) -> String {
    let listed = sandbox.run("list --json").json();
    let pack = listed
        .as_array()
        .unwrap()
        .iter()
        .find(|pack| pack["name"] == name);
    pack.map_or("none", |pack| pack["version"].as_str().unwrap())
        .to_owned()
}

#[test]
fn upgrade_keeps_to_the_requirement_and_latest_goes_past_it() {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    registry.publish_script("lint", "1.0.0", "true");
    sandbox.run("install lint --registry acme --yes").ok();
    let manifest = sandbox
        .read(MANIFEST)
        .replace("\"acme\" }", "\"acme\" } # ours")
        + "\n[config.lint]\nlevel = 2\n";
    sandbox.write(MANIFEST, &manifest);
    for version in ["1.2.0", "2.0.0", "3.0.0-beta.1"] {
        registry.publish_script("lint", version, "true");
    }
    sandbox
        .run("install lint")
        .ok()
        .says("Up to date: lint 1.0.0");
    shows!(sandbox.run("list"), @"
    exit 0
    PACK  VERSION  SCOPE    SOURCE  NOTE
    lint  1.0.0    project  acme    outdated: 2.0.0 is out
    ");
    sandbox
        .run("upgrade --dry-run")
        .ok()
        .says("+version = \"1.2.0\"");
    shows!(sandbox.run("upgrade"), @"
    exit 0
    Upgraded lint 1.0.0 -> 1.2.0 (acme)
    Wrote .claude/hookpack.lock
    Note: lint 2.0.0 is past the manifest's ^1.0.0; --latest takes it
    ");
    assert_eq!(sandbox.read(MANIFEST), manifest);
    sandbox
        .run("upgrade lint --latest")
        .ok()
        .says("lint 1.2.0 -> 2.0.0");
    assert_eq!(sandbox.read(MANIFEST), manifest.replace("^1.0.0", "^2.0.0"));
    sandbox
        .run("install lint@=1.0.0")
        .ok()
        .says("Downgraded lint 2.0.0 -> 1.0.0");
}

#[test]
fn a_yanked_release_installs_only_from_a_lock() {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    registry.publish_script("lint", "1.0.0", "true");
    registry.publish_script("lint", "1.1.0", "true");
    sandbox.run("install lint@^1 --registry acme --yes").ok();
    registry.operate("yank lint@1.1.0 --in").ok();
    sandbox.run("install --locked").ok();
    sandbox
        .run("install lint")
        .ok()
        .says("lint 1.1.0 is yanked");
    sandbox.run("list").ok().says("yanked");
    sandbox.run("upgrade").ok().says("1.1.0 -> 1.0.0");
    shows!(sandbox.run("install lint@=1.1.0"), @"
    exit 1
    --- stderr
    error: lint 1.1.0 is yanked, and installs only from a lock
    hint: there is 1.0.0; for the newest, run `hookpack install lint@1.0.0`
    ");
    registry.operate("yank lint@1.0.0 --in").ok();
    sandbox.run("upgrade").ok().says("lint 1.0.0 is yanked");
}

#[test]
fn a_release_that_needs_a_newer_hookpack_is_passed_over_or_refused() {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    publish(&registry, "lint", "1.0.0", "", "");
    publish(&registry, "lint", "1.1.0", "requires = \">=99\"", "");
    sandbox
        .run("install lint@^1.1 --registry acme --yes")
        .fails("lint 1.1.0 needs hookpack >=99")
        .says("hint: upgrade hookpack");
    sandbox
        .run("install lint --registry acme --yes")
        .ok()
        .says("needs hookpack >=99");
    assert_eq!(version_of(&sandbox, "lint"), "1.0.0");
}

#[test]
fn dependencies_come_and_go_with_their_pack_and_conflicts_are_explained() {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    for version in ["1.0.0", "1.5.0", "2.0.0"] {
        publish(&registry, "base", version, "", "");
    }
    for (name, needs) in [("loose", "^1"), ("tight", "~1.0"), ("modern", "^2")] {
        publish(
            &registry,
            name,
            "1.0.0",
            "",
            &format!("[dependencies]\nbase = {needs:?}\n"),
        );
    }
    let before = sandbox.snapshot();
    sandbox.run("install loose --registry acme --yes").ok();
    assert_eq!(version_of(&sandbox, "base"), "1.5.0");
    sandbox.run("install tight --registry acme --yes").ok();
    assert_eq!(version_of(&sandbox, "base"), "1.0.0");
    shows!(sandbox.run("install modern --registry acme --yes"), @"
    exit 1
    --- stderr
    error: conflict over base: loose needs base ^1 (acme), but modern needs base ^2 (acme)
    hint: a scope holds one version of each pack, from one source. Run `hookpack upgrade`, pin one that suits both with `hookpack install base@VERSION`, or uninstall one of them
    ");
    sandbox.run("uninstall base").fails("depends on base");
    sandbox.run("uninstall loose").ok();
    assert_eq!(version_of(&sandbox, "base"), "1.0.0");
    sandbox.run("uninstall tight").ok().says("Removed base");
    assert_eq!(sandbox.snapshot(), before);
}

#[test]
fn a_pack_never_moves_to_another_source_unasked() {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    registry.publish_script("verify-gate", "9.0.0", "true");
    registry.publish_script("lint", "1.0.0", "true");
    sandbox
        .run("install lint --yes")
        .fails("no built-in pack is named lint");
    registry.add_to(&sandbox, "--default");
    sandbox
        .run("install lint verify-gate --yes")
        .ok()
        .says("lint 1.0.0 (acme)")
        .says("verify-gate 1.1.0 (built in)");
    let lock = sandbox.read(LOCK);
    sandbox.run("upgrade --latest").ok();
    assert_eq!(sandbox.read(LOCK), lock);
    sandbox
        .run("install verify-gate --registry acme --yes")
        .ok()
        .says("verify-gate 9.0.0 (acme)");
    sandbox
        .run("install verify-gate")
        .ok()
        .says("verify-gate 9.0.0 (acme)");
}

#[test]
fn search_and_info_cover_every_source() {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    publish(&registry, "verify-docs", "1.0.0", "", "");
    publish(
        &registry,
        "verify-docs",
        "1.1.0",
        "",
        "[config]\nlevel = 1\n",
    );
    registry.operate("yank verify-docs@1.0.0 --in").ok();
    shows!(sandbox.run("search VERIFY-"), @"
    exit 0
    PACK         VERSION  SOURCE    DESCRIPTION
    verify-gate  1.1.0    built in  Keeps the agent working until the project's check passes
    verify-docs  1.1.0    acme      The verify-docs pack
    ");
    shows!(sandbox.run("info verify-docs"), @"
    exit 0
    verify-docs 1.1.0 (acme)
      about    The verify-docs pack
      versions 1.1.0, 1.0.0 (yanked)
      runs     sh run.sh
      on       Stop
      weakened in Gemini: a project's hooks do not run in a session that starts in a subfolder
      weakened in Cursor: hookpack has never been run against it; notices reach only `hookpack log`
      setting  level = 1
    ");
    shows!(sandbox.run("info verify-docs --json"), @r#"
    exit 0
    {
      "name": "verify-docs",
      "source": "acme",
      "version": "1.1.0",
      "description": "The verify-docs pack",
      "requires": null,
      "licensed": false,
      "versions": [
        {
          "version": "1.1.0",
          "yanked": false
        },
        {
          "version": "1.0.0",
          "yanked": true
        }
      ],
      "command": [
        "sh",
        "run.sh"
      ],
      "events": [
        "Stop"
      ],
      "files": [],
      "dependencies": {},
      "config": {
        "level": 1
      },
      "weakened": {
        "gemini": [
          "a project's hooks do not run in a session that starts in a subfolder"
        ],
        "cursor": [
          "hookpack has never been run against it",
          "notices reach only `hookpack log`"
        ]
      },
      "also_in": []
    }
    "#);
    let found = json!([{"name": "verify-docs", "version": "1.1.0", "source": "acme", "description": "The verify-docs pack", "licensed": false}]);
    assert_eq!(sandbox.run("search verify-docs --json").json(), found);
    sandbox
        .run("info verify-dosc")
        .fails("did you mean `verify-docs`?");
    assert_eq!(
        sandbox.run("info verify-gate --json").json()["config"]["timeout"],
        300
    );
}
