//! The user's own folders, read from the environment once.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use directories::BaseDirs;

use super::dir::{StateDir, file_name_for};
use crate::shared::agent::Agent;

/// Where hookpack and the client keep what belongs to this user.
#[derive(Debug, Clone)]
pub struct Home {
    user: PathBuf,
    client: PathBuf,
    config: PathBuf,
    data: PathBuf,
    start: Option<PathBuf>,
}

fn path_from(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).and_then(|value| std::path::absolute(value).ok())
}

impl Home {
    pub fn from_env() -> anyhow::Result<Self> {
        let base = BaseDirs::new().context("cannot find your home folder; set HOME")?;
        let agent = Agent::Claude.profile();
        let moved = path_from("HOOKPACK_HOME");
        Ok(Self {
            user: base.home_dir().to_owned(),
            client: path_from(agent.folder_variable)
                .unwrap_or_else(|| base.home_dir().join(agent.folder)),
            config: moved
                .clone()
                .unwrap_or_else(|| base.config_dir().join("hookpack")),
            data: moved.unwrap_or_else(|| base.data_local_dir().join("hookpack")),
            start: path_from(agent.start_variable),
        })
    }

    /// The user's home folder.
    pub fn user_dir(&self) -> &Path {
        &self.user
    }

    /// `CLAUDE_CONFIG_DIR`, or `~/.claude`.
    pub fn client_dir(&self) -> &Path {
        &self.client
    }

    /// Where the client was started, when a hook is running.
    pub fn start_dir(&self) -> Option<&Path> {
        self.start.as_deref()
    }

    /// What the user has decided: registries, licence keys, trust and consent.
    pub fn config(&self) -> StateDir {
        StateDir::new(self.config.clone())
    }

    /// What hookpack gathers: the pack store, logs, memory and state.
    pub fn data(&self) -> StateDir {
        StateDir::new(self.data.clone())
    }

    /// State for one conversation. It is removed some weeks after its last use.
    pub fn session(&self, id: &str) -> StateDir {
        self.data().child("sessions").child(&file_name_for(id))
    }

    /// State for one work tree that can be worked out again, and so is removed like a session's.
    pub(crate) fn tree(&self, root: &Path) -> StateDir {
        self.data()
            .child("trees")
            .child(&file_name_for(&root.to_string_lossy()))
    }

    /// Keeps the disposable state bounded.
    pub fn prune(&self) {
        for kind in ["sessions", "trees"] {
            self.data().child(kind).prune();
        }
    }
}
