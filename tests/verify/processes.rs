//! Checks that hang, linger, flood or run side by side.

use std::io::Write;
use std::process::Stdio;
use std::thread;

use serde_json::json;

use super::*;
use crate::support::processes::{assert_children_end, eventually};

/// Leaves children that ignore SIGTERM or have a process group of their own, and notes their ids.
const HANGS: &str = "echo >> ~/runs
(trap '' TERM; exec sleep 60) & echo $! >> ~/pids
set -m; sleep 60 & echo $! >> ~/pids; touch ~/started; wait";

#[test]
fn a_timeout_blocks_with_advice_kills_all_and_is_not_repeated() {
    let sandbox = configured("timeout = 1");
    sandbox.write(VERIFY, HANGS);
    let mut agent = having_written(&sandbox, "new");
    for _ in 0..2 {
        let answer = agent.stop();
        answer.assert_blocks("timed out after 1 s");
        answer.assert_blocks("watch mode");
    }
    assert_children_end(&sandbox, 2);
    assert_eq!(runs(&sandbox), 1);
}

#[test]
fn killing_the_hook_leaves_no_process() {
    let sandbox = project(&[(VERIFY, HANGS)]);
    let agent = having_written(&sandbox, "new");
    let mut hook = agent.command().stdin(Stdio::piped()).spawn().unwrap();
    hook.stdin
        .take()
        .unwrap()
        .write_all(&agent.payload("Stop", json!({})))
        .unwrap();
    eventually("the check starts", || {
        sandbox.exists(sandbox.home.join("started"))
    });
    hook.kill().unwrap();
    hook.wait().unwrap();
    assert_children_end(&sandbox, 2);
}

#[test]
fn a_server_lives_until_the_last_line_and_no_longer() {
    let sandbox = project(&[(VERIFY, "sleep 60 & echo $! > ~/pids\nkill -0 $(cat ~/pids)")]);
    having_written(&sandbox, "new").stop().assert_silent();
    assert_children_end(&sandbox, 1);
}

#[test]
fn floods_and_odd_bytes_do_not_bury_the_failure() {
    let flood = "printf 'caf\\351\\0\\n'; head -c 70000000 /dev/zero; seq 20000; sh check.sh";
    let sandbox = project(&[(VERIFY, flood)]);
    let answer = having_written(&sandbox, "BUG").stop();
    answer.assert_blocks(FAILURE);
    assert!(answer.reason.chars().count() < 3_000);
}

#[test]
fn two_sessions_take_turns_and_share_the_result() {
    let sandbox = project(&[(
        VERIFY,
        "mkdir ~/busy && sleep 0.5 && sh check.sh && rmdir ~/busy",
    )]);
    let agents = [
        having_written(&sandbox, "one"),
        having_written(&sandbox, "two"),
    ];
    thread::scope(|scope| {
        for mut agent in agents {
            scope.spawn(move || agent.stop().assert_silent());
        }
    });
    assert_eq!(runs(&sandbox), 1);
}

#[test]
fn waiting_counts_against_the_deadline() {
    let sandbox = configured("timeout = 1\nmax-blocks = 1");
    let mut agent = having_written(&sandbox, "new");
    let tree = fs::read_dir(sandbox.hookpack_home().join("trees"))
        .unwrap()
        .next();
    let lock = fs::File::create(tree.unwrap().unwrap().path().join("verify-run.lock")).unwrap();
    lock.lock().unwrap();
    agent.stop().assert_blocks("waiting for another run");
    assert_let_go(&mut agent, "has not passed");
    assert_eq!(runs(&sandbox), 0);
    lock.unlock().unwrap();
    agent.prompt("A question.");
    agent.stop().assert_silent();
    assert_eq!(runs(&sandbox), 1);
}

#[test]
fn it_answers_before_a_stale_entry_runs_out() {
    let sandbox = project(&[(VERIFY, "sleep 60")]);
    let entry = json!({"type": "command", "command": "hookpack hook verify-gate", "timeout": 4});
    sandbox.write(
        ".claude/settings.json",
        json!({"hooks": {"Stop": [{"hooks": [entry]}]}}).to_string(),
    );
    having_written(&sandbox, "new")
        .stop()
        .assert_tells("`hookpack install` brings it up to date");
}

#[test]
fn swapping_out_a_check_that_hangs_lowers_the_bar() {
    let sandbox = configured("timeout = 1");
    sandbox.write(VERIFY, "sleep 60");
    let mut agent = agent(&sandbox);
    agent.bash("rm .claude/verify.txt");
    agent.stop().assert_blocks("`sleep 60` does not pass");
}
