//! One project on several machines.

use super::{LOCK, MANIFEST, SETTINGS, shows};
use crate::registry::fixture::TestRegistry;
use crate::support::{Agent, Sandbox};

/// Commits the project, and clones it for another user.
pub fn teammate(origin: &Sandbox) -> Sandbox {
    origin.sh("git add -A && git commit -qm hooks");
    let clone = Sandbox::new();
    clone.sh(&format!("git clone -q '{}' .", origin.project.display()));
    clone
}

#[test]
fn a_clone_gets_the_locked_bytes_once_its_user_has_added_the_registry() {
    let origin = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&origin, "acme");
    registry.publish_script("lint", "1.0.0", "echo one >&2; exit 2");
    origin
        .run("install lint verify-gate@^1 --registry acme --yes")
        .fails("has no pack named verify-gate");
    origin.run("install lint --registry acme --yes").ok();
    origin.run("install command-guard").ok();
    shows!(origin.read(MANIFEST), @r#"
    format = 1

    [packs]
    command-guard = "^1.1.0"
    lint = { version = "^1.0.0", registry = "acme" }

    [registries]
    acme = { url = "http://[HOST]", key = "[KEY]" }
    "#);
    shows!(origin.read(LOCK), @r#"
    # Written by hookpack. To change it, use install, upgrade or uninstall.
    format = 2
    created-folder = true

    [settings]
    created = [
        "file",
        "root",
        "hooks",
        "PreSkillShellCommand",
        "PreToolUse",
        "Stop",
        "UserPromptSubmit",
    ]

    [packs.command-guard]
    version = "1.1.0"
    source = "built-in"

    [packs.lint]
    version = "1.0.0"
    source = "registry"
    key = "[KEY]"
    sha256 = "[SHA256]"
    "#);
    registry.publish_script("lint", "1.1.0", "echo two >&2; exit 2");

    let clone = teammate(&origin);
    shows!(clone.run("install --yes"), @"
    exit 1
    --- stderr
    error: this project uses the registry acme, which you have not added
    hint: its packs can run code as you. Check the key with its publisher, then run:
      hookpack registry add acme http://[HOST] --key [KEY]
    ");
    clone
        .run(&format!(
            "registry add mirror {} --key {}",
            registry.host.url(),
            registry.key
        ))
        .ok();
    clone.run("install --offline --yes").fails("offline");
    clone.run("install --locked").fails("--yes");
    clone.run("install --locked --yes").ok();
    Agent::new(&clone, "lint").stop().assert_blocks("one");
    registry.host.take_requests();
    clone.run("install --offline").ok();
    clone.run("install lint --offline").ok();
    assert!(registry.host.take_requests().is_empty());
    clone.run("install lint").ok();
    assert_eq!(clone.sh("git status --porcelain"), "");
}

#[test]
fn a_lock_with_another_digest_is_refused() {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    registry.publish_script("lint", "1.0.0", "true");
    sandbox.run("install lint --registry acme --yes").ok();
    let lock = sandbox.read(LOCK);
    let digest = &lock.split_once("sha256 = \"").unwrap().1[..64];
    sandbox.write(LOCK, lock.replace(digest, &"0".repeat(64)));
    sandbox.run("install --yes").fails("SHA-256");
    sandbox.run("install lint --yes").fails("SHA-256");
}

#[test]
fn locked_fails_on_any_disagreement_and_changes_nothing() {
    let stray = r#""hooks": {"Setup": [{"hooks": [{"type": "command", "command": "hookpack hook lint"}]}],"#;
    for (file, old, new) in [
        (MANIFEST, "[packs]", "[packs]\nevidence-gate = \"^1\""),
        (MANIFEST, "verify-gate", "# verify-gate"),
        (
            MANIFEST,
            "[packs]",
            "[config.verify-gate]\ntimeout = 9\n[packs]",
        ),
        (LOCK, "verify-gate", "other"),
        (SETTINGS, "330", "5"),
        (SETTINGS, "\"Stop\"", "\"Setup\""),
        (SETTINGS, "\"hooks\": {", stray),
    ] {
        let sandbox = Sandbox::with_repo(&[]);
        sandbox.run("install verify-gate").ok();
        sandbox.write(file, sandbox.read(file).replacen(old, new, 1));
        let before = sandbox.snapshot();
        assert_eq!(sandbox.run("install --locked").code, 1, "{new}");
        assert_eq!(sandbox.snapshot(), before);
    }
}

#[test]
fn binaries_of_different_ages_leave_a_built_in_minimum_alone() {
    let sandbox = Sandbox::with_repo(&[(MANIFEST, "[packs]\nverify-gate = \"*\"\n")]);
    sandbox.run("install").ok();
    let lock = sandbox.read(LOCK);
    sandbox.write(LOCK, lock.replace("1.1.0", "0.9.0"));
    sandbox.run("install --locked").ok();
    sandbox.write(LOCK, lock.replace("1.1.0", "1.7.0"));
    let before = sandbox.snapshot();
    shows!(sandbox.run("install"), @"
    exit 1
    --- stderr
    error: this hookpack is too old: the lock needs verify-gate 1.7.0 or later, and 1.1.0 is built in
    hint: upgrade hookpack
    ");
    sandbox.run("upgrade --latest").fails("too old");
    assert_eq!(sandbox.snapshot(), before);
}

#[test]
fn the_lock_is_the_same_in_any_order_and_two_branches_upgrades_merge() {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    let publish = |version| ["a", "b"].map(|name| registry.publish_script(name, version, "true"));
    publish("1.0.0");
    let locks = [["b", "a"], ["a", "b"]].map(|order| {
        sandbox.run("uninstall a b");
        for name in order {
            sandbox
                .run(&format!("install {name} --registry acme --yes"))
                .ok();
        }
        sandbox.read(LOCK)
    });
    assert_eq!(locks[0], locks[1]);
    publish("1.1.0");
    sandbox.sh("git add -A && git commit -qm both && git branch other && hookpack upgrade a && git commit -qam a");
    sandbox.sh("git switch -q other && hookpack upgrade b && git commit -qam b && git merge -q --no-edit main");
    sandbox
        .run("install --locked")
        .ok()
        .says("a 1.1.0")
        .says("b 1.1.0");
}

#[test]
fn of_two_registries_with_one_key_the_named_one_is_asked() {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    registry.publish_script("lint", "1.0.0", "true");
    sandbox
        .run(&format!(
            "registry add mirror file://{} --key {}",
            registry.dir.display(),
            registry.key
        ))
        .ok();
    sandbox.run("install lint --registry mirror --yes").ok();
    sandbox.run("upgrade").ok();
    assert!(registry.host.take_requests().is_empty());
}
