//! Giving a program its input and collecting its answer.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, Output};
use std::time::Duration;

use wait_timeout::ChildExt;

/// Going past either is an error.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    /// For each of the two streams.
    pub bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_mins(1),
            bytes: 8 << 20,
        }
    }
}

/// Runs a program to its end. One that is late is killed, with its descendants.
///
/// It gets files rather than pipes, so that a child left running in the background holds nothing up.
pub fn run_with_input(command: &mut Command, input: &[u8], limits: Limits) -> io::Result<Output> {
    let mut stdin = tempfile::tempfile()?;
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input)?;
    stdin.rewind()?;
    let mark = super::new_mark();
    command.env(&mark, "1").stdin(stdin);
    let mut child = command
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?)
        .spawn()?;
    let Some(status) = child.wait_timeout(limits.time)? else {
        let _ = super::platform::killer_of_descendants(&child, &mark).output();
        child.kill()?;
        child.wait()?;
        return Err(io::Error::new(io::ErrorKind::TimedOut, "it timed out"));
    };
    Ok(Output {
        status,
        stdout: written(stdout, limits.bytes)?,
        stderr: written(stderr, limits.bytes)?,
    })
}

fn written(mut file: File, limit: u64) -> io::Result<Vec<u8>> {
    if file.metadata()?.len() > limit {
        let cause = format!("it printed over {} MiB", limit >> 20);
        return Err(io::Error::other(cause));
    }
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}
