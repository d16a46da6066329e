//! One shell command: 1 MiB.

use serde_json::json;

use super::{Cap, MIB, REFUSAL, WORK, filled};
use crate::support::{Answer, Sandbox};

fn judged(cap: &Cap, tool: &str, command: &str) -> Answer {
    let call = json!({"tool_name": tool, "tool_input": {"command": command}});
    cap.fire(&Sandbox::new(), "command-guard", "PreToolUse", call)
}

/// The deletion at the end shows that all of it was judged.
#[track_caller]
fn assert_judged_to_the_end(head: &str, unit: &str, tail: &str) {
    let command = filled(MIB, head, unit, &format!("{tail}\nrm -rf ~"));
    judged(&WORK, "Bash", &command).assert_blocks("files.vital");
}

#[test]
fn one_byte_over_is_asked_about_in_either_shell() {
    for tool in ["Bash", "PowerShell"] {
        let answer = judged(&REFUSAL, tool, &filled(MIB + 1, "", "ls; ", ""));
        answer.assert_blocks("limit of 1 MiB");
        assert_eq!(answer.decision, "ask");
    }
}

#[test]
#[ignore = "slow in a debug build"]
fn limit_many_commands() {
    let line = "printf '%s\\n' 'a line of a long script that an agent has generated' >&2\n";
    assert_judged_to_the_end("", line, "");
    assert_judged_to_the_end("", &format!("if test -f a; then {line}fi\n"), "");
}

#[test]
#[ignore = "slow in a debug build"]
fn limit_one_long_command() {
    assert_judged_to_the_end("echo ", "word ", "");
    assert_judged_to_the_end("cat <<E\n", "a line with $x\n", "E");
}

#[test]
fn the_shortest_commands_take_little_memory() {
    let cap = Cap {
        mebibytes: 256,
        seconds: 10,
    };
    for (tool, unit) in [
        ("Bash", "a;"),
        ("Bash", "$(a)"),
        ("PowerShell", "a;"),
        ("PowerShell", "(a)"),
    ] {
        judged(&cap, tool, &filled(MIB, "", unit, "")).assert_blocks("more commands than");
    }
}

#[test]
fn a_path_longer_than_any_system_opens_is_not_walked() {
    let command = filled(MIB, "rm -r ", "a/", "\nrm -rf ~");
    judged(&REFUSAL, "Bash", &command).assert_blocks("files.vital");
}

#[test]
#[ignore = "slow in a debug build"]
fn limit_more_commands_than_the_guard_follows_are_asked_about() {
    for (tool, unit) in [
        ("Bash", "ls a\n"),
        ("Bash", "cat | "),
        ("PowerShell", "ls a\n"),
    ] {
        let answer = judged(&WORK, tool, &filled(MIB, "", unit, "ls"));
        answer.assert_blocks("more commands than");
    }
}

#[test]
#[ignore = "slow in a debug build"]
fn limit_more_paths_than_can_be_checked_in_time_are_asked_about() {
    for (head, tail) in [("for x in ", "; do rm $x; done"), ("echo ", "| xargs rm")] {
        let command = format!("{head}{}{tail}", "a ".repeat(100_001));
        let answer = judged(&WORK, "Bash", &command);
        assert_eq!(answer.decision, "ask");
    }
}

#[test]
#[ignore = "it makes 50,000 files"]
fn limit_a_search_too_wide_to_repeat_passes_but_a_deletion_does_not() {
    let sandbox = crate::support::Sandbox::with_repo(&[]);
    sandbox.sh("mkdir data && cd data && seq 50100 | xargs touch");
    let explain = |command: &str| sandbox.run(&format!("guard explain '{command}'"));
    explain("find . -type f | xargs grep -n TODO").ok();
    explain("find . -type f -delete").fails("searches over");
}
