//! `hookpack config`, and how faults in the manifest reach the user.

use super::{MANIFEST, RUNS_AT_STOP, SETTINGS, shows};
use crate::registry::fixture::TestRegistry;
use crate::support::{Agent, Sandbox};

#[test]
fn the_entry_follows_the_setting_and_unset_undoes_both() {
    let sandbox = Sandbox::with_repo(&[]);
    sandbox.run("install verify-gate").ok();
    let installed = sandbox.snapshot();
    assert!(sandbox.read(SETTINGS).contains("\"timeout\": 330"));
    shows!(sandbox.run("config set verify-gate.timeout 600"), @"
    exit 0
    Wrote .claude/settings.json, .claude/hookpack.toml
    ");
    assert!(sandbox.read(SETTINGS).contains("\"timeout\": 630"));
    assert_eq!(
        sandbox.run("config get verify-gate.timeout").stdout,
        "600\n"
    );
    sandbox
        .run("config list")
        .ok()
        .says("verify-gate.timeout = 600\n")
        .says("verify-gate.max-blocks = 4  # default");
    sandbox.run("install --locked").ok();
    sandbox.run("config unset verify-gate.timeout").ok();
    assert_eq!(sandbox.snapshot(), installed);
}

#[test]
fn values_take_the_type_of_their_default() {
    let sandbox = Sandbox::with_repo(&[]);
    sandbox.run("install evidence-gate").ok();
    sandbox
        .run("config set evidence-gate.receipts require")
        .ok();
    sandbox
        .run("config set evidence-gate.files specs/*/tasks.md")
        .ok();
    shows!(sandbox.read(MANIFEST), @r#"
    format = 1

    [packs]
    evidence-gate = "^1.1.0"

    [config.evidence-gate]
    receipts = "require"
    files = ["specs/*/tasks.md"]
    "#);
}

#[test]
fn a_bad_key_or_value_changes_nothing() {
    let sandbox = Sandbox::with_repo(&[]);
    sandbox.run("install verify-gate").ok();
    let before = sandbox.snapshot();
    let runs = [
        "set verify-gate.timout 5",
        "set verify-gate.timeout soon",
        "get verfy-gate.timeout",
        "set command-guard.fail-closed true",
    ];
    shows!(runs.map(|args| sandbox.run(&format!("config {args}")).to_string()).concat(), @r#"
    exit 1
    --- stderr
    error: verify-gate has no setting `timout`
    hint: did you mean `verify-gate.timeout`?
    exit 1
    --- stderr
    error: verify-gate.timeout: invalid type: string "soon", expected a whole number above 0
    hint: `hookpack info verify-gate` shows its settings
    exit 1
    --- stderr
    error: verfy-gate is not installed in project scope
    hint: did you mean `verify-gate`?
    exit 1
    --- stderr
    error: command-guard is not installed in project scope
    hint: `hookpack list` shows what is, and `hookpack install` adds a pack
    "#);
    assert_eq!(sandbox.snapshot(), before);
}

#[test]
fn a_script_gets_its_defaults_under_the_users_settings() {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    let rest = format!("{RUNS_AT_STOP}[config]\nlevel = 1\nlabel = \"a\"\n");
    registry.publish(registry.author(
        "lint",
        "1.0.0",
        &rest,
        &[("run.sh", "echo \"$HOOKPACK_CONFIG\" >&2; exit 2")],
    ));
    sandbox.run("install lint --registry acme --yes").ok();
    sandbox.run("config set lint.label 42").ok();
    sandbox
        .run("config set lint.level high")
        .fails("must be of type integer");
    assert_eq!(
        Agent::new(&sandbox, "lint").stop().reason,
        r#"{"label":"42","level":1}"#
    );
    sandbox.write(MANIFEST, sandbox.read(MANIFEST) + "levle = 2\n");
    Agent::new(&sandbox, "lint")
        .stop()
        .assert_tells("did you mean `level`?");
    sandbox.run("install").fails("hookpack.toml, line 11");
}

#[test]
fn a_typo_reaches_the_user_once_a_turn_and_the_gate_still_holds() {
    for (typo, told) in [
        (
            "[config.evidence-gate]\nfile = []\n",
            "line 2: evidence-gate has no setting `file`; did you mean `files`?",
        ),
        (
            "[config.evidence-gate]\nfiles = 5\n",
            "line 2: evidence-gate.files",
        ),
        (
            "\n[config.evidnce-gate]\n",
            "line 2: no pack is named `evidnce-gate`",
        ),
        ("\n[confg.evidence-gate]\n", "line 2: unknown field `confg`"),
        ("[packs]\nevidence-gate = ^1\n", "line 2"),
    ] {
        let sandbox = Sandbox::with_repo(&[
            (MANIFEST, typo),
            ("TODO.md", "status: done\n\n- [ ] Ship\n"),
        ]);
        let mut agent = Agent::new(&sandbox, "evidence-gate");
        let answer = agent.stop();
        answer.assert_blocks("UNCHECKED");
        answer.assert_tells(&format!("hookpack.toml, {told}"));
        assert_eq!(agent.stop().notice, "");
        sandbox.run("install").says(told);
    }
}
