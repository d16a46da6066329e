//! `hookpack pack`.

use super::shows;
use crate::support::Sandbox;

#[test]
fn a_new_pack_passes_its_check_and_tests_until_it_is_broken() {
    let sandbox = Sandbox::new();
    shows!(sandbox.run("pack new tidy"), @"
    exit 0
    Created tidy/, a script pack with two tests
    Next: edit tidy/hook.sh, then run `hookpack pack test tidy`
    ");
    sandbox.run("pack new tidy").fails("cannot create tidy");
    shows!(sandbox.run("pack check tidy"), @"
    exit 0
    ok: tidy 0.1.0, 3 files
    ");
    shows!(sandbox.run("pack test tidy"), @"
    exit 0
    ok: tidy/tests/denies-sudo.json
    ok: tidy/tests/passes-other-commands.json
    2 passed, 0 failed
    ");
    sandbox.write("tidy/hook.sh", "true\n");
    shows!(sandbox.run("pack test tidy"), @r#"
    exit 1
    FAILED: tidy/tests/denies-sudo.json: another reply
      expected {"hookSpecificOutput":{"permissionDecision":"deny","permissionDecisionReason":"tidy: run this without sudo, or ask the user to run it."}}
      got      null
    ok: tidy/tests/passes-other-commands.json
    1 passed, 1 failed
    "#);
}

#[test]
fn a_test_can_bring_settings_and_files() {
    let sandbox = Sandbox::new();
    sandbox.run("pack new tidy").ok();
    sandbox.write("tidy/hook.sh", "[ -f src/a.txt ] || exit 0\ngrep -q \"$PWD/src\" && echo \"$HOOKPACK_CONFIG\" >&2; exit 2\n");
    let case = r#"{"payload": {"hook_event_name": "PreToolUse", "note": "{project}/src"}, "files": {"src/a.txt": ""}, "config": {"level": 2},
        "expect": {"hookSpecificOutput": {"permissionDecisionReason": "{\"level\":2}"}}}"#;
    sandbox.write("tidy/tests/denies-sudo.json", case);
    sandbox.run("pack test tidy").ok().says("2 passed");
}

#[test]
fn check_finds_unknown_events_bad_matchers_and_missing_files() {
    let sandbox = Sandbox::new();
    let hooks = [
        ("PreTooluse", "Bash"),
        ("PreToolUse", "bash|Edit"),
        ("PostToolUse", "Edit("),
        ("Stop", "Bash"),
        ("PreToolUse", "^(?!Read)mcp__.*"),
    ];
    let hooks = hooks
        .map(|(event, matcher)| format!("[[hooks]]\nevent = {event:?}\nmatcher = {matcher:?}\n"));
    let head = "name = \"tidy\"\nversion = \"1.0.0\"\ndescription = \"Tidies\"\n[run]\ncommand = [\"sh\", \"lnt.sh\"]\n";
    sandbox.write("tidy/pack.toml", format!("{head}{}", hooks.concat()));
    sandbox.write("tidy/lint.sh", "");
    shows!(sandbox.run("pack check tidy"), @"
    exit 1
    problem: tidy/pack.toml: unknown event `PreTooluse`; did you mean `PreToolUse`?
    problem: tidy/pack.toml: the matcher `bash|Edit` of PreToolUse names `bash`, which is no tool; did you mean `Bash`?
    problem: tidy/pack.toml: the matcher `Edit(` of PostToolUse is not a valid regular expression: found open group without closing ')'
    problem: tidy/pack.toml: the matcher `Bash` of Stop is ignored, since that event has nothing to match; remove it
    problem: tidy/pack.toml: [run] names `lnt.sh`, which is missing from the pack or excluded; did you mean `lint.sh`?
    ");
}

#[test]
fn every_built_in_pack_passes_the_check() {
    let sandbox = Sandbox::new();
    for pack in hookpack_packs::Builtin::all() {
        sandbox
            .run(&format!(
                "pack check '{}/packs/{}'",
                env!("CARGO_MANIFEST_DIR"),
                pack.name()
            ))
            .ok();
    }
}
