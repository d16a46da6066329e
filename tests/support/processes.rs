//! Waiting for other processes.

use std::time::Duration;
use std::{fs, thread};

use super::Sandbox;

pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let waited = (0..400).any(|_| {
        thread::sleep(Duration::from_millis(25));
        holds()
    });
    assert!(waited, "never: {what}");
}

/// The children are those that noted their ids in `~/pids`.
pub fn assert_children_end(sandbox: &Sandbox, count: usize) {
    let pids = sandbox.read(sandbox.home.join("pids"));
    assert_eq!(pids.lines().count(), count);
    eventually("the children end", || {
        !pids.lines().any(|pid| is_running(sandbox, pid))
    });
}

/// A zombie has ended: a container may have nothing that reaps it.
fn is_running(sandbox: &Sandbox, pid: &str) -> bool {
    if sandbox.exists("/proc/self/stat") {
        fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
    } else {
        !sandbox
            .sh(&format!("ps -o stat= -p {pid} | grep -v Z || true"))
            .is_empty()
    }
}
