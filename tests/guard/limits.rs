//! Large, deep and broken commands each get an answer.

use super::world::bash;
use crate::support::{Agent, Sandbox};

#[test]
fn a_large_heredoc_is_only_data() {
    let sandbox = Sandbox::new();
    let agent = Agent::new(&sandbox, "command-guard");
    let command = format!(
        "cat > big.txt <<EOF\n{}EOF\n",
        "rm -rf ~ $x 'text'\n".repeat(16_000)
    );
    bash(&agent, &command).assert_silent();
    bash(&agent, &(command + "rm -rf ~")).assert_blocks("files.vital");
}

#[test]
fn what_cannot_be_followed_is_asked_about() {
    let sandbox = Sandbox::new();
    let agent = Agent::new(&sandbox, "command-guard");
    let nest =
        |open: &str, close: &str| format!("{}ls{}", open.repeat(10_000), close.repeat(10_000));
    let commands = [
        ("echo 'open".to_owned(), "quote is never closed"),
        (nest("$(", ")"), "nests deeper"),
        (nest("( ", " )"), "nests deeper"),
        (nest("sudo ", ""), "nests deeper"),
        (format!("pwsh -c '{}'", nest("(", ")")), "nests deeper"),
        (format!("find {}", nest("! ", "")), "nests deeper"),
        ("#".repeat((1 << 20) + 1), "over the limit of 1 MiB"),
        (
            format!("x=ab; {}", "x=$x$x; ".repeat(64)),
            "more commands than",
        ),
    ];
    for (command, cause) in commands {
        let answer = bash(&agent, &command);
        answer.assert_blocks(cause);
        assert_eq!(answer.decision, "ask");
    }
}

#[test]
fn recursion_ends() {
    let sandbox = Sandbox::new();
    bash(&Agent::new(&sandbox, "command-guard"), "f() { f; f; }; f").assert_silent();
}

/// The guard's answer when `git` is a script that only sleeps.
#[cfg(unix)]
fn with_slow_git(seconds: u32, command: &str) -> String {
    let sandbox = Sandbox::with_repo(&[]);
    sandbox.write(
        "slow/git",
        format!("#!/bin/sh\nexec /bin/sleep {seconds}\n"),
    );
    sandbox.sh("chmod +x slow/git");
    let agent = Agent::new(&sandbox, "command-guard");
    let call = serde_json::json!({"tool_name": "Bash", "tool_input": {"command": command}});
    let payload = agent.payload("PreToolUse", call);
    let mut hook = agent.command();
    hook.env("PATH", sandbox.project.join("slow"));
    sandbox
        .finish(&mut hook, &payload)
        .ok()
        .says("\"ask\"")
        .stdout
        .clone()
}

#[cfg(unix)]
#[test]
fn a_git_that_hangs_is_cut_off() {
    assert!(with_slow_git(60, "git reset --hard").contains("git gave no answer in 5 seconds"));
}

#[cfg(unix)]
#[test]
fn many_slow_questions_are_given_up() {
    assert!(with_slow_git(1, &"git branch -D old; ".repeat(20)).contains("to check in time"));
}

/// No user, not even root, can list a folder whose path is longer than the system allows.
#[cfg(target_os = "linux")]
#[test]
fn a_folder_that_cannot_be_listed_is_asked_about() {
    let sandbox = Sandbox::with_repo(&[]);
    let half = vec!["d".repeat(200); 12].join("/");
    sandbox.sh(&format!(
        "mkdir -p deep/{half} more/{half} && mv more deep/{half}"
    ));
    let agent = Agent::new(&sandbox, "command-guard");
    for command in [
        "find deep -name '*.md' -delete",
        "find deep -type f | xargs cat",
    ] {
        bash(&agent, command).assert_blocks("which cannot be read");
    }
    bash(&agent, "find deep -name '*.md'").assert_silent();
}

#[cfg(unix)]
#[test]
fn a_file_that_cannot_be_opened_is_asked_about() {
    let sandbox = Sandbox::with_repo(&[]);
    sandbox.sh("ln -s loop loop");
    let agent = Agent::new(&sandbox, "command-guard");
    for command in ["xargs rm < loop", "sh loop", "psql -f loop", "make -f loop"] {
        bash(&agent, command).assert_blocks("cannot read");
    }
    bash(&agent, "rm loop/file").assert_blocks("unreadable path");
    bash(&agent, "xargs rm < missing; sh missing; rm loop").assert_silent();
}
