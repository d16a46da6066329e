//! `pack.toml`.

use std::collections::BTreeMap;

use semver::{Version, VersionReq};
use serde::Deserialize;

use crate::{Error, PackName, Result, document};

pub(super) const FILE: &str = "pack.toml";

/// It is repeated in the index for every release.
const MAX_DESCRIPTION: usize = 1000;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PackManifest {
    #[serde(default, rename = "format")]
    _format: Format,
    pub name: PackName,
    pub version: Version,
    pub description: String,
    /// More words that a search finds it by.
    #[serde(default)]
    pub(crate) keywords: Vec<String>,
    /// The hookpack versions that can run it.
    pub requires: Option<VersionReq>,
    /// Globs for files in the pack's folder that are not published.
    #[serde(default)]
    pub(super) exclude: Vec<String>,
    /// Absent from a pack that only places files.
    pub run: Option<Run>,
    #[serde(default)]
    pub hooks: Vec<Hook>,
    /// Each setting with its default.
    #[serde(default)]
    pub config: toml::Table,
    /// Each path under `.claude/`, with the file or folder of the pack that is placed there.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
    #[serde(default)]
    pub dependencies: BTreeMap<PackName, VersionReq>,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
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
    /// A program and its arguments, in place of the pack's own for this hook.
    pub command: Option<Vec<String>>,
}

/// Format 2 adds `keywords`, and lets a hook have its own command.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(try_from = "u32")]
struct Format;

impl TryFrom<u32> for Format {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        if number != 2 {
            document::Format::try_from(number)?;
        }
        Ok(Self)
    }
}

impl PackManifest {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        /// Read first, so that a later format is named as such and not by its first new key.
        #[derive(Deserialize)]
        struct Header {
            #[serde(default, rename = "format")]
            _format: Format,
        }

        let manifest: Self = toml::from_slice(bytes).map_err(|error| {
            let error = toml::from_slice::<Header>(bytes).err().unwrap_or(error);
            Error::new(error.to_string().trim_end()).within(FILE)
        })?;
        match manifest.fault() {
            Some(fault) => Err(Error::new(fault).within(FILE)),
            None => Ok(manifest),
        }
    }

    /// Every program that the pack runs, with its arguments. Not API.
    #[doc(hidden)]
    pub fn commands(&self) -> impl Iterator<Item = &[String]> {
        let own = self.hooks.iter().filter_map(|hook| hook.command.as_deref());
        self.default_command().into_iter().chain(own)
    }

    /// The command of `[run]`. Not API.
    #[doc(hidden)]
    pub fn default_command(&self) -> Option<&[String]> {
        match &self.run {
            Some(Run::Command(words)) => Some(words),
            _ => None,
        }
    }

    fn fault(&self) -> Option<String> {
        Some(match &self.run {
            None if self.hooks.iter().any(|hook| hook.command.is_none()) => {
                "it has [[hooks]] but no [run]; add `command = [...]` under [run]".to_owned()
            }
            Some(Run::Builtin(_)) if self.commands().next().is_some() => {
                "a hook has a command, but [run] is built in; remove one of the two".to_owned()
            }
            _ if self
                .commands()
                .any(|words| words.first().is_none_or(String::is_empty)) =>
            {
                "a command is empty; name the program to run".to_owned()
            }
            _ if self.hooks.iter().any(|hook| hook.timeout == Some(0)) => {
                "a hook's timeout is 0; give it in seconds, or leave it out".to_owned()
            }
            _ if self.dependencies.contains_key(&self.name) => {
                format!("{} depends on itself", self.name)
            }
            _ if self.description.chars().count() > MAX_DESCRIPTION => {
                format!(
                    "the description is over {MAX_DESCRIPTION} characters; move the rest to README.md"
                )
            }
            _ => return None,
        })
    }
}
