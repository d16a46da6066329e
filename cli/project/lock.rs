//! `hookpack.lock`: exactly what is installed. Sorted, with nothing in it of one machine.

use std::collections::{BTreeMap, BTreeSet};

use hookpack_registry::internal::may_place;
use hookpack_registry::{Digest, PackName, PublicKey};
use semver::Version;
use serde::{Deserialize, Serialize};

use super::location::Location;
use super::toml_file;
use hookpack_packs::internal::agent::Agent;
use hookpack_packs::internal::agent::settings::Footprint;

const HEADER: &str = "# Written by hookpack. To change it, use install, upgrade or uninstall.\n";

/// Format 2 says that the settings have one entry for each event, which a hookpack that reads only
/// format 1 would take for somebody else's, or that a pack is unsigned.
pub type LockFormat = toml_file::Format<2>;

#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lock {
    pub format: LockFormat,
    /// Install made `.claude` itself.
    #[serde(rename = "created-folder", skip_serializing_if = "std::ops::Not::not")]
    pub created_folder: bool,
    #[serde(skip_serializing_if = "Footprint::is_empty")]
    pub settings: Footprint,
    /// Empty if only Claude Code is served.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub agents: BTreeMap<Agent, AgentFiles>,
    pub packs: BTreeMap<PackName, Locked>,
}

/// What install made for an agent. For Claude Code, the lock has that in keys of its own.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct AgentFiles {
    /// How many of the folders above its settings file.
    pub created_folders: usize,
    #[serde(flatten)]
    pub settings: Footprint,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Locked {
    /// Exact for a registry's pack. For a built-in one a minimum, as teammates run different binaries.
    pub version: Version,
    #[serde(flatten)]
    pub origin: Origin,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub dependencies: BTreeSet<PackName>,
    /// The files that the pack places, each with the digest of what was placed.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<PlacedPath, Digest>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "source", rename_all = "kebab-case")]
pub enum Origin {
    BuiltIn,
    Registry {
        key: PublicKey,
        sha256: Digest,
    },
    /// A folder, or a commit of a repository. The digest is of the pack's files.
    Unsigned {
        #[serde(flatten)]
        location: Location,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        commit: Option<String>,
        sha256: Digest,
    },
}

impl Origin {
    pub fn key(&self) -> Option<&PublicKey> {
        match self {
            Self::Registry { key, .. } => Some(key),
            _ => None,
        }
    }

    pub fn location(&self) -> Option<&Location> {
        match self {
            Self::Unsigned { location, .. } => Some(location),
            _ => None,
        }
    }

    /// What names the pack's files in the store; `None` if it is built in.
    pub fn sha256(&self) -> Option<Digest> {
        match self {
            Self::BuiltIn => None,
            Self::Registry { sha256, .. } | Self::Unsigned { sha256, .. } => Some(*sha256),
        }
    }

    /// Whether the two are releases from one place.
    pub fn has_source_of(&self, other: &Self) -> bool {
        (self.key(), self.location()) == (other.key(), other.location())
    }
}

impl Lock {
    pub fn parse(name: &str, text: &str) -> anyhow::Result<Self> {
        toml_file::parse::<_, LockFormat>(
            name,
            text,
            "restore it from git (either side of a merge will do), then run `hookpack install`",
        )
    }

    pub fn serves(&self, agent: Agent) -> bool {
        self.agents.contains_key(&agent) || (self.agents.is_empty() && agent == Agent::Claude)
    }

    pub fn files_of(&self, agent: Agent) -> AgentFiles {
        let mut files = self.agents.get(&agent).cloned().unwrap_or_default();
        if agent == Agent::Claude {
            files.settings.clone_from(&self.settings);
        }
        files
    }

    pub fn set_files(&mut self, agent: Agent, mut files: AgentFiles, is_listed: bool) {
        if agent == Agent::Claude {
            self.settings = std::mem::take(&mut files.settings);
        }
        self.agents.extend(is_listed.then_some((agent, files)));
    }

    /// The file's text; `None` when there is nothing to record.
    pub fn text(&self) -> anyhow::Result<Option<String>> {
        if self.packs.is_empty() && self.settings.is_empty() {
            return Ok(None);
        }
        Ok(Some(format!("{HEADER}{}", toml::to_string_pretty(self)?)))
    }

    /// The `roots` and every pack that they need, as far as the lock knows.
    pub fn needed_by<'a>(
        &'a self,
        roots: impl IntoIterator<Item = &'a PackName>,
    ) -> BTreeSet<&'a PackName> {
        let mut pending: Vec<_> = roots.into_iter().collect();
        let mut needed = BTreeSet::new();
        while let Some(name) = pending.pop() {
            if needed.insert(name) {
                pending.extend(
                    self.packs
                        .get(name)
                        .into_iter()
                        .flat_map(|pack| &pack.dependencies),
                );
            }
        }
        needed
    }
}

/// A path inside the scope's folder. A lock can come with a clone, so its paths are checked too.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct PlacedPath(String);

impl TryFrom<String> for PlacedPath {
    type Error = String;

    fn try_from(path: String) -> Result<Self, String> {
        if !may_place(&path) {
            return Err(format!("a pack cannot place {path:?}"));
        }
        Ok(Self(path))
    }
}

impl PlacedPath {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}
