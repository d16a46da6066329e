//! Asking git, with a limit on the wait.

use std::ffi::OsStr;
use std::io::Read;
use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;

use anyhow::{Context as _, bail};

use super::{Judged, TIME_LIMIT};
use crate::git;

/// Git's answer without its final line end, or `None` if it exited with a failure.
pub(super) fn ask_git<S: AsRef<OsStr>>(
    dir: &Path,
    args: impl IntoIterator<Item = S>,
) -> Judged<Option<String>> {
    let mut command = git::command(dir);
    command
        .args(args)
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut child = command
        .spawn()
        .context("cannot run git; install it or put it on PATH")?;
    let mut output = child.stdout.take().context("cannot read git's answer")?;
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(output.read_to_end(&mut bytes).map(|_| bytes))
    });
    let Ok(bytes) = receiver.recv_timeout(TIME_LIMIT) else {
        child.kill()?;
        bail!(
            "git gave no answer in {} seconds in {}",
            TIME_LIMIT.as_secs(),
            dir.display()
        );
    };
    let text = String::from_utf8_lossy(&bytes?).trim_end().to_owned();
    Ok(child.wait()?.success().then_some(text))
}
