//! Giving a hook program its payload and collecting its answer.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, Output};
use std::time::Duration;

use wait_timeout::ChildExt;

/// More of an answer than this is cut off, in bytes.
const MOST_OUTPUT: u64 = 8 << 20;

/// Files rather than pipes, so that a child left running in the background holds nothing up.
pub fn run(command: &mut Command, payload: &[u8]) -> io::Result<Output> {
    run_within(Duration::from_mins(1), command, payload)
}

/// As [`run`]. Past the `limit` the program is killed, which is an error.
pub fn run_within(limit: Duration, command: &mut Command, payload: &[u8]) -> io::Result<Output> {
    let (mut stdin, stdout, stderr) = (
        tempfile::tempfile()?,
        tempfile::tempfile()?,
        tempfile::tempfile()?,
    );
    stdin.write_all(payload)?;
    stdin.rewind()?;
    let mut child = command
        .stdin(stdin)
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?)
        .spawn()?;
    let Some(status) = child.wait_timeout(limit)? else {
        child.kill()?;
        child.wait()?;
        return Err(io::Error::new(io::ErrorKind::TimedOut, "it timed out"));
    };
    Ok(Output {
        status,
        stdout: written(stdout)?,
        stderr: written(stderr)?,
    })
}

fn written(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MOST_OUTPUT).read_to_end(&mut bytes)?;
    Ok(bytes)
}
