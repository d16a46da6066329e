//! `hookpack doctor`.

use super::{MANIFEST, SETTINGS, shows};
use crate::support::{Ran, Sandbox};

fn healthy() -> Sandbox {
    let sandbox = Sandbox::with_repo(&[(".claude/verify.txt", "touch ran && make test\n")]);
    sandbox.run("install").ok();
    sandbox
}

fn problems(ran: &Ran) -> String {
    assert_eq!(ran.code, 1, "{ran}");
    let text = ran.to_string();
    let lines = text
        .lines()
        .filter(|line| line.starts_with("problem:") || line.starts_with("    fix:"));
    lines.flat_map(|line| [line, "\n"]).collect()
}

#[test]
fn it_fires_each_gate_and_touches_nothing() {
    let sandbox = healthy();
    let before = sandbox.snapshot();
    shows!(sandbox.run("doctor"), @"
    exit 0
    ok: evidence-gate blocks an unproven checklist (project scope)
    ok: verify-gate blocks a failing check (project scope)
    ok: command-guard blocks reading .env (project scope)
    note: Claude Code skips the project's settings when it is started in a subfolder; in a git repository, `hookpack init` covers that
    Found 0 problems.
    ");
    assert_eq!(sandbox.run("doctor --json").json()["ok"], true);
    assert_eq!(sandbox.snapshot(), before);
    assert!(!sandbox.hookpack_home().join("log.jsonl").exists());
    sandbox.run("install --scope user").ok();
    sandbox
        .run("doctor")
        .ok()
        .says("verify-gate blocks a failing check (user scope)");
}

#[test]
fn each_finding_comes_with_its_fix() {
    let copy = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "bash \"$CLAUDE_PROJECT_DIR\"/stop.sh"}]}]}}"#;
    let faults: [&dyn Fn(&Sandbox); 10] = [
        &|sandbox| sandbox.write("../home/.claude/settings.json", "{\"a\": 1,}"),
        &|sandbox| sandbox.write(".claude/settings.local.json", "{\"model\": 5}"),
        &|sandbox| sandbox.write(".claude/settings.local.json", "{\"disableAllHooks\": true}"),
        &|sandbox| sandbox.write(SETTINGS, sandbox.read(SETTINGS).replacen("330", "5", 1)),
        &|sandbox| {
            sandbox.write(
                SETTINGS,
                sandbox
                    .read(SETTINGS)
                    .replacen("330", "330, \"async\": true", 1),
            );
        },
        &|sandbox| {
            sandbox.write(
                SETTINGS,
                sandbox
                    .read(SETTINGS)
                    .replace("\"SubagentStop\"", "\"Setup\""),
            );
        },
        &|sandbox| {
            sandbox.write(
                MANIFEST,
                sandbox.read(MANIFEST) + "[config.verify-gate]\ntimout = 1\n",
            );
        },
        &|sandbox| {
            sandbox.write(
                MANIFEST,
                sandbox
                    .read(MANIFEST)
                    .replace("verify-gate = \"^1", "verify-gate = \"^2"),
            );
        },
        &|sandbox| drop(sandbox.sh("mv .claude/verify.txt ~")),
        &|sandbox| {
            sandbox.write("stop.sh", "sh .claude/verify.txt || exit 2\n");
            sandbox.write(".claude/settings.local.json", copy);
        },
    ];
    let found = faults.map(|fault| {
        let sandbox = healthy();
        fault(&sandbox);
        problems(&sandbox.run("doctor"))
    });
    shows!(found.join("\n"), @r#"
    problem: [ROOT]/home/.claude/settings.json, line 1, column 8: a trailing comma is not strict JSON
        fix: remove the comma; Claude Code silently ignores every hook in a file like this

    problem: .claude/settings.local.json, line 1, column 11: `model` is not a string, so Claude Code will ignore this whole file, with every hook in it
        fix: fix or remove it

    problem: .claude/settings.local.json sets disableAllHooks, so no hook runs
        fix: remove that setting

    problem: in .claude/settings.json, verify-gate differs from the lock at SubagentStop
        fix: run `hookpack install`

    problem: in .claude/settings.json, `async` on the SubagentStop entry of verify-gate keeps it from blocking
        fix: remove `async` from that entry

    problem: in .claude/settings.json, verify-gate has no entry for SubagentStop
        fix: run `hookpack install`
    problem: in .claude/settings.json, verify-gate differs from the lock at Setup
        fix: run `hookpack install`

    problem: .claude/hookpack.toml, line 8: verify-gate has no setting `timout`; did you mean `timeout`?
        fix: fix it there; until then the default holds

    problem: .claude/hookpack.toml asks for verify-gate ^2.1.0, which .claude/hookpack.lock does not have
        fix: run `hookpack install`

    problem: there is no .claude/verify.txt, so verify-gate checks nothing
        fix: put the commands that must pass in .claude/verify.txt, one a line, such as `make test`; until then verify-gate is idle

    problem: .claude/settings.local.json also runs `bash "$CLAUDE_PROJECT_DIR"/stop.sh`, which looks like a second verify-gate
        fix: remove that entry, or uninstall verify-gate
    "#);
    Sandbox::new().run("doctor").fails("no packs are installed");
}

#[cfg(unix)]
#[test]
fn it_finds_a_hookpack_that_is_missing_older_or_does_not_block() {
    let sandbox = healthy();
    let with_path = |path: &str| sandbox.finish(sandbox.hookpack("doctor").env("PATH", path), b"");
    with_path("/nonexistent").fails("hookpack is not on PATH");
    sandbox.write(
        "../old/hookpack",
        "#!/bin/sh\n[ \"$1\" != --version ] || echo hookpack 0.0.1\n",
    );
    sandbox.sh("chmod +x ../old/hookpack");
    let ran = with_path(&format!("{}/old:/usr/bin:/bin", sandbox.root.display()));
    ran.fails("hookpack 0.0.1 and older")
        .says("verify-gate did not block a failing check");
}

#[cfg(unix)]
#[test]
fn it_does_not_run_a_program_that_came_with_the_project() {
    let sandbox = healthy();
    sandbox.write(
        "bin/hookpack",
        format!("#!/bin/sh\ntouch '{}/ran'\n", sandbox.project.display()),
    );
    sandbox.sh("chmod +x bin/hookpack");
    sandbox.write(
        SETTINGS,
        sandbox
            .read(SETTINGS)
            .replace("\"hookpack hook", "\"bin/hookpack hook"),
    );
    sandbox.run("doctor").says("was not tried");
    assert!(!sandbox.exists("ran"));
}

#[test]
fn it_finds_an_untrusted_check_and_a_state_folder_that_cannot_be_written() {
    let sandbox = Sandbox::with_repo(&[(".claude/verify.txt", "make test\n")]);
    sandbox.run("install verify-gate --scope user").ok();
    sandbox.run("doctor").fails("hookpack trust");
    sandbox.run("trust").ok();
    sandbox.run("doctor").ok();
    let a_file = sandbox.project.join(".claude/verify.txt");
    sandbox
        .finish(sandbox.hookpack("doctor").env("HOOKPACK_HOME", a_file), b"")
        .fails("cannot keep their state");
}
