//! Packs that run their own code: consent, checking, and the meaning of their answers.

use serde_json::json;

use super::{RUNS_AT_STOP, SETTINGS, shows};
use crate::registry::fixture::TestRegistry;
use crate::support::processes::assert_children_end;
use crate::support::{Agent, Sandbox};

const OBJECTS: &str = "touch ran; echo 'Not yet.' >&2; exit 2";

#[test]
fn code_needs_consent_and_so_does_a_change_to_it_or_its_events() {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    registry.publish_script("lint", "1.0.0", OBJECTS);
    let before = sandbox.snapshot();
    shows!(sandbox.run("install lint --registry acme"), @"
    exit 1
    Review lint 1.0.0
      runs     sh run.sh
      on       Stop
      file     run.sh
        | touch ran; echo 'Not yet.' >&2; exit 2
    --- stderr
    error: a pack that runs its own code or places files needs your consent
    hint: if you agree, run the command again with --yes
    ");
    assert_eq!(sandbox.snapshot(), before);
    sandbox.run("install lint --registry acme --yes").ok();
    assert!(!sandbox.read(SETTINGS).contains("run.sh"));

    registry.publish_script("lint", "1.0.1", OBJECTS);
    sandbox.run("upgrade").ok().says("1.0.0 -> 1.0.1");
    Agent::new(&sandbox, "lint")
        .stop()
        .assert_blocks("Not yet.");
    let more_events = format!("{RUNS_AT_STOP}[[hooks]]\nevent = \"PreToolUse\"\n");
    registry.publish(registry.author("lint", "1.0.2", &more_events, &[("run.sh", OBJECTS)]));
    sandbox.run("upgrade").fails("--yes").says("PreToolUse");
    registry.publish_script("lint", "1.0.3", "true");
    sandbox.run("upgrade").fails("--yes");
    sandbox.run("upgrade --yes").ok();
    Agent::new(&sandbox, "lint").stop().assert_silent();
}

#[test]
fn a_script_that_is_altered_missing_or_not_agreed_to_does_not_run() {
    for (damage, told) in [
        (
            "for f in $(find ~/.hookpack -name run.sh); do echo true >> $f; done",
            "no longer match the lock",
        ),
        (
            "find ~/.hookpack -name run.sh -exec mv {} ~/moved ';'",
            "no longer match the lock",
        ),
        ("mv ~/.hookpack/store ~/moved", "missing from the store"),
        ("mv ~/.hookpack/consents.json ~/moved", "not agreed"),
    ] {
        let sandbox = Sandbox::with_repo(&[]);
        let registry = TestRegistry::new(&sandbox, "acme");
        registry.publish_script("lint", "1.0.0", OBJECTS);
        sandbox.run("install lint --registry acme --yes").ok();
        sandbox.sh(damage);
        Agent::new(&sandbox, "lint").stop().assert_tells(told);
        assert!(!sandbox.exists("ran"));
        sandbox.run("doctor").fails(told);
        sandbox.run("log --check").fails("could not run");
        sandbox.run("install --yes").ok();
        Agent::new(&sandbox, "lint")
            .stop()
            .assert_blocks("Not yet.");
    }
}

#[test]
fn replies_and_exit_statuses_keep_their_meaning() {
    let sandbox = Sandbox::with_repo(&[("sub/keep", "")]);
    let registry = TestRegistry::new(&sandbox, "acme");
    let events = ["PreToolUse", "PermissionRequest", "SessionStart"]
        .map(|event| format!("[[hooks]]\nevent = {event:?}\n"));
    let rest = format!("{RUNS_AT_STOP}{}", events.concat());
    registry.publish(registry.author("relay", "1.0.0", &rest, &[("run.sh", ". ./does.sh")]));
    sandbox.run("install relay --registry acme --yes").ok();
    let mut agent = Agent::new(&sandbox, "relay");
    agent.cwd = sandbox.project.join("sub");
    let replies = [
        ("Stop", "echo chatter"),
        (
            "Stop",
            r#"echo '{"continue": false, "stopReason": "Enough."}'"#,
        ),
        ("Stop", "echo 'No such file or directory' >&2; exit 2"),
        ("Stop", "echo broke >&2; exit 3"),
        ("Stop", "echo '{\"half\":'"),
        (
            "Stop",
            "sleep 20 & grep -o '\"Stop\"' >&2; test -f \"$HOOKPACK_PACK_DIR/run.sh\" && exit 2",
        ),
        ("PreToolUse", "echo No. >&2; exit 2"),
        ("PermissionRequest", "echo No. >&2; exit 2"),
        ("SessionStart", "echo Welcome."),
        ("SessionStart", "echo No. >&2; exit 2"),
        ("SubagentStop", "exit 2"),
    ]
    .map(|(event, script)| {
        sandbox.write("sub/does.sh", script);
        format!(
            "{event}: {script}\n    {}\n",
            agent.fire(event, json!({})).json
        )
    });
    shows!(replies.concat(), @r#"
    Stop: echo chatter
        null
    Stop: echo '{"continue": false, "stopReason": "Enough."}'
        {"continue":false,"stopReason":"Enough."}
    Stop: echo 'No such file or directory' >&2; exit 2
        {"decision":"block","reason":"No such file or directory"}
    Stop: echo broke >&2; exit 3
        {"systemMessage":"relay could not run: it failed (exit status: 3)\nbroke"}
    Stop: echo '{"half":'
        {"systemMessage":"relay could not run: its reply is not one JSON object: EOF while parsing a value at line 1 column 8"}
    Stop: sleep 20 & grep -o '"Stop"' >&2; test -f "$HOOKPACK_PACK_DIR/run.sh" && exit 2
        {"decision":"block","reason":"\"Stop\""}
    PreToolUse: echo No. >&2; exit 2
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"No."}}
    PermissionRequest: echo No. >&2; exit 2
        {"hookSpecificOutput":{"decision":{"behavior":"deny","message":"No."},"hookEventName":"PermissionRequest"}}
    SessionStart: echo Welcome.
        {"hookSpecificOutput":{"additionalContext":"Welcome.","hookEventName":"SessionStart"}}
    SessionStart: echo No. >&2; exit 2
        {"systemMessage":"No."}
    SubagentStop: exit 2
        null
    "#);
}

#[test]
fn a_script_that_runs_late_is_ended_and_reported_until_it_succeeds() {
    let sandbox = Sandbox::with_repo(&[("slow", "")]);
    let registry = TestRegistry::new(&sandbox, "acme");
    let hangs = "[ ! -e slow ] || (sh -c 'echo $$ > ~/pids; exec sleep 60'; :)";
    let script = [("run.sh", hangs)];
    registry.publish(registry.author(
        "lint",
        "1.0.0",
        &format!("{RUNS_AT_STOP}timeout = 2"),
        &script,
    ));
    sandbox.run("install lint --registry acme --yes").ok();
    let mut agent = Agent::new(&sandbox, "lint");
    agent.stop().assert_tells("timed out");
    assert_children_end(&sandbox, 1);
    sandbox.run("log --check").fails("could not run");
    sandbox.sh("mv slow fast");
    agent.stop().assert_silent();
    sandbox.run("log --check").ok();
}

#[test]
fn a_readme_that_is_run_counts_as_code() {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    let rest = RUNS_AT_STOP.replace("run.sh", "README.md");
    registry.publish(registry.author("lint", "1.0.0", &rest, &[("README.md", "true")]));
    sandbox.run("install lint --registry acme --yes").ok();
    registry.publish(registry.author("lint", "1.0.1", &rest, &[("README.md", "false")]));
    sandbox.run("upgrade").fails("--yes");
}

#[test]
fn the_store_drops_only_releases_that_are_both_surplus_and_long_unused() {
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    for name in ["lint", "tidy"] {
        registry.publish_script(name, "1.0.0", OBJECTS);
    }
    sandbox.run("install lint --registry acme --yes").ok();
    sandbox.sh(
        "cd ~/.hookpack/store && touch -t 200001010000 */pack.tar.gz && mkdir $(seq 120)
        for n in $(seq 120); do touch -t 200101010000 $n/pack.tar.gz; done",
    );
    Agent::new(&sandbox, "lint")
        .stop()
        .assert_blocks("Not yet.");
    sandbox
        .run("install tidy --registry acme --yes --dry-run")
        .ok();
    assert_eq!(sandbox.sh("ls ~/.hookpack/store").lines().count(), 100);
    Agent::new(&sandbox, "lint")
        .stop()
        .assert_blocks("Not yet.");
}

#[test]
fn a_command_that_cannot_start_does_not_cost_the_packs_objection() {
    let sandbox = Sandbox::with_repo(&[]);
    let hook = |command: &str| format!("[[hooks]]\nevent = 'Stop'\ncommand = {command}\n");
    let header = "format = 2\nname = 'own'\nversion = '1.0.0'\ndescription = 'Objects'\n";
    let hooks = [hook("['sh', 'run.sh']"), hook("['no-such-program']")];
    sandbox.write("own/pack.toml", header.to_owned() + &hooks.concat());
    sandbox.write("own/run.sh", OBJECTS);
    sandbox.run("install ./own --yes").ok();
    let answer = Agent::new(&sandbox, "own").stop();
    answer.assert_blocks("Not yet.");
    answer.assert_tells("no-such-program");
}

#[test]
fn a_hook_with_a_condition_is_not_made_into_a_pack_without_it() {
    let handler = json!({"type": "command", "command": "exit 2", "if": "Bash(git push*)"});
    let settings = json!({"hooks": {"PreToolUse": [{"hooks": [handler]}]}}).to_string();
    let sandbox = Sandbox::with_repo(&[(SETTINGS, &settings)]);
    sandbox
        .run(&format!("pack new own --from {SETTINGS}"))
        .fails("has `if`");
}
