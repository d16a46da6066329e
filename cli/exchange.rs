//! Giving a hook program its payload and collecting its answer.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, Output};
use std::time::Duration;

use wait_timeout::ChildExt;

/// More of an answer than this is cut off, in bytes.
const MOST_OUTPUT: u64 = 8 << 20;

/// Files rather than pipes, so that a child left running in the background holds nothing up.
pub fn run(command: &mut Command, payload: &[u8]) -> io::Result<Output> {
    run_within(Duration::from_mins(1), command, payload)
}

/// As [`run`]. Past the `limit` the program and its descendants are killed, which is an error.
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
        kill_with_descendants(&mut child)?;
        return Err(io::Error::new(io::ErrorKind::TimedOut, "it timed out"));
    };
    Ok(Output {
        status,
        stdout: written(stdout)?,
        stderr: written(stderr)?,
    })
}

/// By parentage, since a process group of its own would hide the program from an interrupt.
fn kill_with_descendants(child: &mut Child) -> io::Result<()> {
    const KILL_TREE: &str = r#"end() {
        kill -STOP "$1"
        for pid in $(cat /proc/"$1"/task/*/children || pgrep -P "$1"); do end "$pid"; done
        kill -KILL "$1"
    }
    end "$0""#;
    let (program, args): (_, &[_]) = if cfg!(windows) {
        ("taskkill", &["/T", "/F", "/PID"])
    } else {
        ("/bin/sh", &["-c", KILL_TREE])
    };
    let pid = child.id().to_string();
    let _ = Command::new(program).args(args).arg(pid).output();
    child.kill()?;
    child.wait().map(drop)
}

fn written(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MOST_OUTPUT).read_to_end(&mut bytes)?;
    Ok(bytes)
}
