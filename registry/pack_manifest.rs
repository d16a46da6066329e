//! `pack.toml`.

use std::collections::BTreeMap;

use semver::{Version, VersionReq};
use serde::Deserialize;

use crate::PackName;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PackManifest {
    pub name: PackName,
    pub version: Version,
    pub description: String,
    /// The hookpack versions that can run it.
    pub requires: Option<VersionReq>,
    /// Globs for files in the pack's folder that are not published.
    #[serde(default)]
    pub exclude: Vec<String>,
    /// Absent from a pack that only places files.
    pub run: Option<Run>,
    #[serde(default)]
    pub hooks: Vec<Hook>,
    /// Each setting with its default.
    #[serde(default)]
    pub config: toml::Table,
    /// Each path under `.claude/`, with the file of the pack that is placed there.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
    #[serde(default)]
    pub dependencies: BTreeMap<PackName, VersionReq>,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Run {
    /// A program and its arguments.
    Command(Vec<String>),
    /// Code in the hookpack binary, by its pack's name.
    Builtin(PackName),
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Hook {
    pub event: String,
    pub matcher: Option<String>,
    /// Seconds.
    pub timeout: Option<u64>,
}
