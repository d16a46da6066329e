//! Running other people's programs: within a deadline, with bounded output, leaving nothing behind.

mod capture;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
mod run;

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, PipeWriter};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant, UNIX_EPOCH};

use crate::shared::agent::Agent;
use capture::Capture;
pub use platform::bash;
pub use run::{Limits, run_with_input};

/// A program to start, without the agent's own keys and tokens, which a hook inherits.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for name in Agent::credentials() {
        command.env_remove(name);
    }
    command
}

/// A variable for a child's environment, by which all its descendants can be found.
fn new_mark() -> String {
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    format!("HOOKPACK_RUN_{}_{now}", std::process::id())
}

/// Programs that run one after another and share a log. What they leave in the background lives
/// until the group ends, and no longer, even if this process is killed.
pub(crate) struct ProcessGroup {
    // Fields drop in this order: once the processes and our own end are gone, the pipe runs dry.
    group: platform::Group,
    output: PipeWriter,
    _capture: Capture,
}

impl ProcessGroup {
    /// `log` receives both output streams, and is complete once the group is dropped.
    pub(crate) fn new(bash: &Path, log: File) -> io::Result<Self> {
        let (reader, output) = io::pipe()?;
        Ok(Self {
            group: platform::Group::new(bash)?,
            output,
            _capture: Capture::start(reader, log),
        })
    }

    /// Runs a program with no input. `None` means that it was still running at the deadline.
    pub(crate) fn run(
        &mut self,
        mut command: Command,
        deadline: Instant,
    ) -> io::Result<Option<ExitStatus>> {
        command
            .stdin(Stdio::null())
            .stdout(self.output.try_clone()?)
            .stderr(self.output.try_clone()?);
        let child = self.group.spawn(command)?;
        let status = poll(deadline, || child.try_wait())?;
        if status.is_none() {
            self.group.abandon();
        }
        Ok(status)
    }
}

/// Asks until there is an answer or the deadline has passed: often at first, then less so.
pub(crate) fn poll<T>(
    deadline: Instant,
    mut ask: impl FnMut() -> io::Result<Option<T>>,
) -> io::Result<Option<T>> {
    let mut pause = Duration::from_millis(1);
    loop {
        let answer = ask()?;
        if answer.is_some() || Instant::now() >= deadline {
            return Ok(answer);
        }
        thread::sleep(pause);
        pause = (pause + pause / 4).min(Duration::from_millis(25));
    }
}
