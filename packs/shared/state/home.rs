//! The user's own folders, read from the environment once.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::bail;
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
    is_managed: bool,
}

fn path_from(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).and_then(|value| std::path::absolute(value).ok())
}

impl Home {
    pub fn from_env() -> anyhow::Result<Self> {
        let agent = Agent::Claude.profile();
        let (user, config, data) = match (BaseDirs::new(), path_from("HOOKPACK_HOME")) {
            (Some(base), Some(moved)) => (base.home_dir().to_owned(), moved.clone(), moved),
            (Some(base), None) => (
                base.home_dir().to_owned(),
                base.config_dir().join("hookpack"),
                base.data_local_dir().join("hookpack"),
            ),
            // A container's user may have no home at all, so an empty place stands in.
            (None, Some(moved)) => (moved.join("no-home"), moved.clone(), moved),
            (None, None) => bail!("cannot find your home folder; set HOME or HOOKPACK_HOME"),
        };
        // On Windows, the agents follow USERPROFILE.
        let user = path_from("USERPROFILE")
            .filter(|_| cfg!(windows))
            .unwrap_or(user);
        Ok(Self {
            client: path_from(agent.folder_variable).unwrap_or_else(|| user.join(agent.folder)),
            user,
            config,
            data,
            start: path_from(agent.start_variable),
            is_managed: false,
        })
    }

    /// The same, but with the administrator's managed settings in the place of user scope. Not API.
    #[doc(hidden)]
    #[must_use]
    pub fn managed(self, is_managed: bool) -> Self {
        Self { is_managed, ..self }
    }

    /// Not API.
    #[doc(hidden)]
    pub fn is_managed(&self) -> bool {
        self.is_managed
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

    /// For an agent that sets no variable to say where it was started.
    #[doc(hidden)]
    #[must_use]
    pub fn started_in(self, folder: PathBuf) -> Self {
        let start = Some(folder);
        Self { start, ..self }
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
        self.sessions().child(&file_name_for(id))
    }

    pub(crate) fn sessions(&self) -> StateDir {
        self.data().child("sessions")
    }

    /// Fails if a hook could not keep its state, and so could leave no trace of a session.
    #[doc(hidden)]
    pub fn check_writable(&self) -> anyhow::Result<()> {
        let folders = [self.data(), self.sessions(), self.data().child("trees")];
        folders.iter().try_for_each(StateDir::check_writable)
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
