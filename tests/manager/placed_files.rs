//! Files that packs place under `.claude/`.

use super::{LOCK, shows};
use crate::registry::fixture::TestRegistry;
use crate::support::Sandbox;

const SKILL: &str = ".claude/skills/tidy/SKILL.md";
const AGENT: &str = ".claude/agents/tidy.md";

fn publish(registry: &TestRegistry, version: &str) {
    let rest =
        "[files]\n\"skills/tidy/SKILL.md\" = \"skill.md\"\n\"agents/tidy.md\" = \"agent.md\"\n";
    let text = format!("{version}\n");
    registry.publish(registry.author(
        "tidy",
        version,
        rest,
        &[("skill.md", &text), ("agent.md", &text)],
    ));
}

#[test]
fn files_come_with_consent_and_go_with_their_folders() {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    publish(&registry, "1.0.0");
    let before = sandbox.snapshot();
    sandbox
        .run("install tidy --registry acme")
        .fails("places   .claude/agents/tidy.md");
    sandbox.run("install tidy --registry acme --yes").ok();
    assert_eq!(sandbox.read(SKILL), "1.0.0\n");
    sandbox.write(AGENT, "1.0.0\r\n");
    sandbox.run("uninstall tidy").ok();
    assert_eq!(sandbox.snapshot(), before);
}

#[test]
fn a_file_that_the_user_edited_is_never_replaced_or_deleted() {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    publish(&registry, "1.0.0");
    sandbox.run("install tidy --registry acme --yes").ok();
    sandbox.write(SKILL, "mine\n");
    publish(&registry, "1.1.0");
    shows!(sandbox.run("upgrade --yes"), @"
    exit 0
    Review tidy 1.1.0
      places   .claude/agents/tidy.md
      places   .claude/skills/tidy/SKILL.md
      file     agent.md
        | --- before
        | +++ after
        | @@ -1 +1 @@
        | -1.0.0
        | +1.1.0
      file     skill.md
        | --- before
        | +++ after
        | @@ -1 +1 @@
        | -1.0.0
        | +1.1.0
    Upgraded tidy 1.0.0 -> 1.1.0 (acme)
    Wrote .claude/hookpack.lock, .claude/agents/tidy.md
    --- stderr
    warning: .claude/skills/tidy/SKILL.md has your own edits, so it is kept; delete it and install again to get the pack's
    ");
    assert_eq!(
        [sandbox.read(SKILL), sandbox.read(AGENT)],
        ["mine\n", "1.1.0\n"]
    );
    sandbox.run("uninstall tidy").ok().says("your own edits");
    assert!(sandbox.exists(SKILL) && !sandbox.exists(AGENT));
    sandbox
        .run("install tidy --registry acme")
        .ok()
        .says("your own edits");
    assert_eq!(sandbox.read(SKILL), "mine\n");
}

#[test]
fn a_lock_cannot_aim_uninstall_outside_the_folder() {
    let sandbox = Sandbox::with_repo(&[("notes.md", "1.0.0\n")]);
    let registry = TestRegistry::new(&sandbox, "acme");
    publish(&registry, "1.0.0");
    sandbox.run("install tidy --registry acme --yes").ok();
    let lock = sandbox.read(LOCK);
    for target in ["../notes.md", "verify.txt", "Settings.json"] {
        sandbox.write(LOCK, lock.replace("agents/tidy.md", target));
        sandbox.run("uninstall tidy").fails("cannot place");
    }
    assert!(sandbox.exists("notes.md"));
}

#[test]
fn a_file_stays_while_the_other_scope_in_the_folder_has_it() {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    publish(&registry, "1.0.0");
    sandbox.run("install tidy --registry acme --yes").ok();
    sandbox
        .run("install tidy --registry acme --scope local")
        .ok();
    assert!(sandbox.sh("git status --porcelain -uall").contains(SKILL));
    let lock = sandbox.read(super::LOCK);
    sandbox.write(super::LOCK, format!("<<<<<<< HEAD\n{lock}"));
    sandbox
        .run("uninstall tidy --scope local")
        .fails("hookpack.lock");
    sandbox.write(super::LOCK, lock);
    sandbox.run("uninstall tidy --scope local").ok();
    assert!(sandbox.exists(SKILL));
}

#[test]
fn an_earlier_releases_copy_is_not_mistaken_for_an_edit() {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    publish(&registry, "1.0.0");
    sandbox.run("install tidy --registry acme --yes").ok();
    publish(&registry, "1.1.0");
    sandbox.run("upgrade --yes").ok();
    sandbox.write(SKILL, "1.0.0\n");
    sandbox.run("install --locked").ok();
    assert_eq!(sandbox.read(SKILL), "1.1.0\n");
}
