//! Running other people's programs: within a deadline, with bounded output, leaving nothing behind.

mod capture;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::fs::File;
use std::io::{self, PipeWriter};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use capture::Capture;
pub(crate) use platform::bash;

/// What the client authenticates with. A hook inherits these, and has no business passing them on.
const CLIENT_CREDENTIALS: &[&str] = &[
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_AWS_API_KEY",
    "ANTHROPIC_CUSTOM_HEADERS",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "ANTHROPIC_FOUNDRY_AUTH_TOKEN",
    "AWS_BEARER_TOKEN_BEDROCK",
    "CLAUDE_CODE_CLIENT_KEY",
    "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE",
    "CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_SESSION_ACCESS_TOKEN",
];

/// Programs that run one after another and share a log. What they leave in the background lives
/// until the family ends, and no longer, even if this process is killed.
pub(crate) struct Family {
    // Fields drop in this order: once the processes and our own end are gone, the pipe runs dry.
    group: platform::Group,
    output: PipeWriter,
    _capture: Capture,
}

impl Family {
    /// `log` receives both output streams, and is complete once the family is dropped.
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
        for name in CLIENT_CREDENTIALS {
            command.env_remove(name);
        }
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
