//! A process group, led by a watchdog that outlives this process.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::Context as _;

/// Lists the processes that have the mark (`$1`) in their environment.
const MARKED: &str = r#"
marked() {
    if [ -e /proc/self/environ ]; then
        grep -lsF "$1=" /proc/[0-9]*/environ | cut -d/ -f3
    else
        ps -AEww -o pid=,command= | awk -v mark="$1" 'index($0, mark "=") { print $1 }'
    fi
}
kill_marked() { for _ in 1 2; do kill -KILL $(marked "$1"); done; }
"#;

/// Waits for the end of its input, which comes however this process ends, and then kills its group.
///
/// After a timeout or an interrupt it also hunts down those that left the group. After a normal end
/// they are build daemons, which are meant to stay.
const WATCHDOG: &str = r#"
trap '' HUP INT TERM TTIN TTOU
echo
if ! read -r; then
    kill -TERM 0 $(marked "$1")
    sleep 0.3
    kill_marked "$1"
fi
kill -KILL 0
"#;

pub(super) fn killer_of_descendants(_child: &Child, mark: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &format!("{MARKED}kill_marked \"$0\""), mark]);
    shell
}

pub fn bash() -> anyhow::Result<PathBuf> {
    which::which("bash").context("bash is not on PATH; install it")
}

pub(super) struct Group {
    watchdog: Child,
    mark: String,
    members: Vec<Child>,
}

impl Group {
    pub fn new(bash: &Path) -> io::Result<Self> {
        let (mark, script) = (super::new_mark(), [MARKED, WATCHDOG].concat());
        let mut watchdog = Command::new(bash)
            .args(["--norc", "-c", &script, "hookpack-watchdog", &mark])
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        // Until its traps are set, a member's `kill 0` would end it.
        if let Some(mut ready) = watchdog.stdout.take() {
            ready.read_exact(&mut [0])?;
        }
        Ok(Self {
            watchdog,
            mark,
            members: Vec::new(),
        })
    }

    pub fn spawn(&mut self, mut command: Command) -> io::Result<&mut Child> {
        command
            .process_group(self.watchdog.id().cast_signed())
            .env(&self.mark, "1");
        Ok(self.members.push_mut(command.spawn()?))
    }

    /// Has the watchdog end every descendant, in the group or not.
    pub fn abandon(&mut self) {
        self.watchdog.stdin = None;
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(mut input) = self.watchdog.stdin.take() {
            let _ = input.write_all(b"\n");
        }
        let _ = self.watchdog.wait();
        for member in &mut self.members {
            let _ = member.kill();
            let _ = member.wait();
        }
    }
}
