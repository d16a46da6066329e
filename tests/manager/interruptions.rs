//! Installs that race, are killed or run out of disk.

use std::process::Stdio;

use super::{GATES, OWN_SETTINGS, SETTINGS};
use crate::support::Sandbox;

#[test]
fn racing_installs_lose_nothing() {
    let sandbox = Sandbox::with_repo(&[(SETTINGS, OWN_SETTINGS)]);
    let start = |pack| {
        sandbox
            .hookpack(&format!("install {pack}"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let racers: Vec<_> = GATES.split(' ').cycle().take(9).map(start).collect();
    assert!(
        racers
            .into_iter()
            .all(|mut racer| racer.wait().unwrap().success())
    );
    assert_eq!(
        sandbox.run("list --json").json().as_array().unwrap().len(),
        3
    );
    sandbox.run("install --locked").ok();
    sandbox.run(&format!("uninstall {GATES}")).ok();
    assert_eq!(sandbox.read(SETTINGS), OWN_SETTINGS);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_changes_nothing() {
    let padded = OWN_SETTINGS.replace("opus", &"x".repeat(4000));
    let sandbox = Sandbox::with_repo(&[(SETTINGS, &padded)]);
    let before = sandbox.snapshot();
    // The lock and the manifest fit under this limit on file size, and the settings do not.
    let limited = "trap '' XFSZ; ulimit -f 2; exec hookpack install";
    sandbox
        .finish(sandbox.command("sh").args(["-c", limited]), b"")
        .fails("cannot write .claude/settings.json");
    assert_eq!(sandbox.snapshot(), before);
}

/// Fails the `nth` call of each kind that changes a file, with strace, and returns how many faults struck.
#[cfg(target_os = "linux")]
fn strike_every_step(fault: &str) -> usize {
    let sandbox = Sandbox::with_repo(&[(SETTINGS, OWN_SETTINGS)]);
    let uninstall = format!("uninstall {GATES}");
    let removed = sandbox.snapshot();
    sandbox.run("install").ok();
    let installed = sandbox.snapshot();
    let mut struck = 0;
    for calls in ["write", "fsync", "/^rename", "/^unlink"] {
        for nth in 1..=8 {
            for (args, from, to) in [
                (uninstall.as_str(), &installed, &removed),
                ("install", &removed, &installed),
            ] {
                let mut strace = sandbox.command("strace");
                strace.args([
                    "-o",
                    "/dev/null",
                    "-e",
                    &format!("inject={calls}:{fault}:when={nth}"),
                    "hookpack",
                ]);
                struck += usize::from(sandbox.finish(strace.args(args.split(' ')), b"").code != 0);
                let now = sandbox.snapshot();
                let mut lasting = now
                    .iter()
                    .filter(|(path, _)| !path.to_string_lossy().contains(".hookpack-"));
                assert!(
                    lasting.all(|file| from.contains(file) || to.contains(file)),
                    "{args}, {calls} {nth}: {now:#?}"
                );
                if now != *to {
                    sandbox.run(args).ok();
                }
                assert_eq!(sandbox.snapshot(), *to, "{args}, {calls} {nth}");
            }
        }
    }
    struck
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs strace; .ci/run has it"]
fn injected_kills_leave_whole_files_and_the_next_run_finishes() {
    assert!(strike_every_step("signal=KILL") > 20);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs strace; .ci/run has it"]
fn injected_full_disks_leave_whole_files_and_the_next_run_finishes() {
    assert!(strike_every_step("error=ENOSPC") > 10);
}
