//! Asking the `git` program: always within a deadline, and without changing the repository.

mod checkout;
pub(crate) mod reflog;
mod status;

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context as _, bail};

pub use checkout::{Checkout, checkout_top};
pub(crate) use status::{Blob, path_of};

use crate::shared::process::{self, Limits};

const PATIENCE: Duration = Duration::from_secs(5);
/// Once git has hung, asking again this soon would only use up the hook's time.
const RETRY_AFTER: Duration = Duration::from_secs(30);
static HUNG_AT: Mutex<Option<Instant>> = Mutex::new(None);

/// Git, as it is run in one folder.
#[derive(Clone, Copy)]
pub struct Git<'a> {
    pub dir: &'a Path,
    pub patience: Duration,
    pub input: &'a [u8],
}

/// Git did not answer in time.
#[derive(Debug, thiserror::Error)]
#[error("git gave no answer in {} seconds", .0.as_secs())]
pub struct Hung(Duration);

impl<'a> Git<'a> {
    pub fn new(dir: &'a Path) -> Self {
        Self {
            dir,
            patience: PATIENCE,
            input: b"",
        }
    }

    /// Git's output, or `None` if it exited with a failure. Getting no answer is an error.
    pub fn output<S: AsRef<OsStr>>(
        self,
        args: impl IntoIterator<Item = S>,
    ) -> anyhow::Result<Option<Vec<u8>>> {
        let hung_at = || HUNG_AT.lock().expect("nothing panics while it is held");
        if hung_at().is_some_and(|at| at.elapsed() < RETRY_AFTER) {
            bail!(Hung(self.patience));
        }
        let mut git = process::command("git");
        git.arg("-C").arg(self.dir).args(args);
        // With no optional lock, git never rewrites the index.
        git.envs([("GIT_OPTIONAL_LOCKS", "0"), ("GIT_TERMINAL_PROMPT", "0")]);
        // Inherited from a git hook, these would point git at another repository.
        for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            git.env_remove(name);
        }
        let limits = Limits {
            time: self.patience,
            bytes: 1 << 30,
        };
        match process::run_with_input(&mut git, self.input, limits) {
            Ok(output) => Ok(output.status.success().then_some(output.stdout)),
            Err(error) if error.kind() == ErrorKind::TimedOut => {
                *hung_at() = Some(Instant::now());
                bail!(Hung(self.patience))
            }
            Err(error) => Err(error).context("cannot run git; install it or put it on PATH"),
        }
    }
}

/// Git's output, or `None` if it exited with a failure. Getting no answer is an error.
pub fn output<S: AsRef<OsStr>>(
    dir: &Path,
    args: impl IntoIterator<Item = S>,
) -> anyhow::Result<Option<Vec<u8>>> {
    Git::new(dir).output(args)
}

/// The same for a short textual answer, without its final line end.
pub fn text<S: AsRef<OsStr>>(
    dir: &Path,
    args: impl IntoIterator<Item = S>,
) -> anyhow::Result<Option<String>> {
    Ok(output(dir, args)?.map(|bytes| String::from_utf8_lossy(&bytes).trim_end().to_owned()))
}
