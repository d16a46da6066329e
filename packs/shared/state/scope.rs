//! The three places where the client reads hooks, and the names of hookpack's files in each.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Home, OWN_FOLDER};
use crate::shared::agent::Agent;

/// Ordered from the narrowest to the widest.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Local,
    #[default]
    Project,
    User,
}

impl Scope {
    pub const ALL: [Self; 3] = [Self::Local, Self::Project, Self::User];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Local => "local",
            Self::Project => "project",
            Self::User => "user",
        }
    }

    /// The folder that holds this scope's files, for the project at `root`.
    pub fn folder(self, root: &Path, home: &Home) -> PathBuf {
        match self {
            Self::User if home.is_managed() => {
                let settings = Path::new(Agent::Claude.profile().managed_settings);
                settings.parent().unwrap_or(settings).to_owned()
            }
            Self::User => home.client_dir().to_owned(),
            Self::Local | Self::Project => root.join(OWN_FOLDER),
        }
    }

    pub fn settings_name(self) -> &'static str {
        if self == Self::Local {
            Agent::Claude.profile().local_settings
        } else {
            Agent::Claude.profile().settings
        }
    }

    pub fn manifest_name(self) -> &'static str {
        if self == Self::Local {
            "hookpack.local.toml"
        } else {
            "hookpack.toml"
        }
    }

    pub fn lock_name(self) -> &'static str {
        if self == Self::Local {
            "hookpack.local.lock"
        } else {
            "hookpack.lock"
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Scope {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|scope| scope.as_str() == text);
        found.ok_or_else(|| format!("`{text}` is not a scope; use project, local, user or managed"))
    }
}
