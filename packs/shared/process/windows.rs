//! Job objects, and Git Bash.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::{env, io};

use anyhow::Context as _;
use process_wrap::std::{ChildWrapper, CommandWrap, JobObject, KillOnDrop};

use crate::shared::agent::Agent;

pub(super) fn killer_of_descendants(child: &Child, _mark: &str) -> Command {
    let mut taskkill = Command::new("taskkill");
    taskkill.args(["/T", "/F", "/PID", &child.id().to_string()]);
    taskkill
}

/// Git Bash, found as the agent finds it. The `bash` on PATH is often WSL's, in another file system.
pub fn bash() -> anyhow::Result<PathBuf> {
    let beside_git = || {
        let git = which::which("git").ok()?;
        let mut candidates = git
            .ancestors()
            .skip(1)
            .take(3)
            .map(|dir| dir.join("bin/bash.exe"));
        candidates.find(|bash| bash.is_file())
    };
    let variable = Agent::Claude.profile().bash_variable;
    env::var_os(variable)
        .map(PathBuf::from)
        .or_else(beside_git)
        .with_context(|| {
            format!("cannot find Git Bash; install Git for Windows, or set {variable}")
        })
}

pub(super) struct Group(Vec<Box<dyn ChildWrapper>>);

impl Group {
    #[expect(clippy::unnecessary_wraps, reason = "it can fail on Unix")]
    pub fn new(_bash: &Path) -> io::Result<Self> {
        Ok(Self(Vec::new()))
    }

    pub fn spawn(&mut self, command: Command) -> io::Result<&mut Box<dyn ChildWrapper>> {
        // Windows then ends the job when its handle closes, as it does if this process is killed.
        let child = CommandWrap::from(command)
            .wrap(KillOnDrop)
            .wrap(JobObject)
            .spawn()?;
        Ok(self.0.push_mut(child))
    }

    pub fn abandon(&mut self) {
        for job in &mut self.0 {
            let _ = job.start_kill();
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.abandon();
    }
}
