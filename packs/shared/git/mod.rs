//! Asking the `git` program: always within a deadline, without changing the repository, and without
//! running a stranger's code.

mod checkout;
pub(crate) mod reflog;
mod safety;
mod status;

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context as _, bail};

pub use checkout::{Checkout, checkout_top};
pub use safety::trust;
pub(crate) use status::{Blob, BlobKind, Status, path_of};

use crate::shared::fs::real;
use crate::shared::process::{self, Limits};

const PATIENCE: Duration = Duration::from_secs(5);
/// Once git has hung, asking again this soon would only use up the hook's time.
const RETRY_AFTER: Duration = Duration::from_secs(30);
/// How git says that a commit, branch or path does not exist. Any other fatal error is a refusal.
const NO_SUCH_THING: [&str; 10] = [
    "unknown revision",
    "bad revision",
    "needed a single revision",
    "not a valid object name",
    "not a valid commit name",
    "does not have any commits",
    "no upstream",
    "no such branch",
    "does not point to a branch",
    "does not exist in",
];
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

/// Git would not or could not read the repository, so nothing is known of it.
#[derive(Debug, thiserror::Error)]
#[error("git cannot read the repository at {}: {cause}", .dir.display())]
pub struct Refused {
    dir: PathBuf,
    cause: String,
}

impl Refused {
    fn new(dir: &Path, cause: &str) -> Self {
        Self {
            dir: dir.to_owned(),
            cause: cause.to_owned(),
        }
    }
}

impl<'a> Git<'a> {
    pub fn new(dir: &'a Path) -> Self {
        Self {
            dir,
            patience: PATIENCE,
            input: b"",
        }
    }

    /// Git's output. `None` is a plain "no": nothing matched, or there is no such commit or repository.
    /// Not knowing is an error: [`Refused`], [`Hung`], or a git that cannot be started.
    pub fn output<S: AsRef<OsStr>>(
        self,
        args: impl IntoIterator<Item = S>,
    ) -> anyhow::Result<Option<Vec<u8>>> {
        let args = args.into_iter().map(|arg| arg.as_ref().to_owned());
        self.run(&self.disarmed(args.collect())?)
    }

    fn run(self, args: &[OsString]) -> anyhow::Result<Option<Vec<u8>>> {
        let hung_at = || HUNG_AT.lock().expect("nothing panics while it is held");
        if hung_at().is_some_and(|at| at.elapsed() < RETRY_AFTER) {
            bail!(Hung(self.patience));
        }
        let mut git = process::command("git");
        git.arg("-C").arg(self.dir).args(args);
        // With no optional lock, git never rewrites the index.
        git.envs([("GIT_OPTIONAL_LOCKS", "0"), ("GIT_TERMINAL_PROMPT", "0")]);
        git.env("LC_ALL", "C");
        let subcommand = safety::subcommand(args).and_then(|at| args[at].to_str());
        if !matches!(subcommand, Some("clone" | "fetch" | "ls-remote")) {
            // A partial clone would fetch what it lacks. Older versions know only the second.
            git.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "")]);
        }
        // Inherited from a git hook, these would point git at another repository.
        for name in [
            "GIT_DIR",
            "GIT_COMMON_DIR",
            "GIT_WORK_TREE",
            "GIT_INDEX_FILE",
            "GIT_CONFIG",
        ] {
            git.env_remove(name);
        }
        let limits = Limits {
            time: self.patience,
            bytes: 1 << 30,
        };
        match process::run_with_input(&mut git, self.input, limits) {
            Ok(output) if output.status.success() => Ok(Some(output.stdout)),
            Ok(output) => self.refusal(&output).map_or(Ok(None), |it| Err(it.into())),
            Err(error) if error.kind() == ErrorKind::TimedOut => {
                *hung_at() = Some(Instant::now());
                bail!(Hung(self.patience))
            }
            Err(error) => Err(error).context("cannot run git; install it or put it on PATH"),
        }
    }

    /// Why a run failed, unless it only answered "no".
    fn refusal(self, failed: &Output) -> Option<Refused> {
        let said = String::from_utf8_lossy(&failed.stderr);
        let mut complaints = said.lines().filter_map(|line| {
            line.strip_prefix("fatal: ")
                .or(line.strip_prefix("error: "))
        });
        let complaint = complaints.next();
        let says = |words: &str| complaint.is_some_and(|it| it.to_lowercase().contains(words));
        let is_no = (failed.status.code() == Some(1) && complaint.is_none())
            || NO_SUCH_THING.into_iter().any(says)
            || !self.dir.is_dir()
            || (says("not a git repository") && checkout_top(&real(self.dir)).is_none());
        let status = failed.status.to_string();
        let cause = complaint.or(said.lines().next()).unwrap_or(&status);
        (!is_no).then(|| Refused::new(self.dir, cause))
    }
}

/// See [`Git::output`].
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

/// Git's output, or `None` if it exited with a failure. Getting no answer is an error.
pub fn ask<S: AsRef<OsStr>>(
    dir: &Path,
    args: impl IntoIterator<Item = S>,
) -> anyhow::Result<Option<Vec<u8>>> {
    output(dir, args).or_else(refusal_as_none)
}

/// The same for a short textual answer, without its final line end.
pub fn ask_text<S: AsRef<OsStr>>(
    dir: &Path,
    args: impl IntoIterator<Item = S>,
) -> anyhow::Result<Option<String>> {
    text(dir, args).or_else(refusal_as_none)
}

fn refusal_as_none<T>(error: anyhow::Error) -> anyhow::Result<Option<T>> {
    error.downcast::<Refused>().map(|_| None)
}
