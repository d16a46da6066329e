//! The lock's note of what install did to a settings file besides adding entries.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::entries::Entry;

/// What uninstall needs to know and cannot tell from the file alone.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Footprint {
    /// What did not exist before.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) created: BTreeSet<Container>,
    /// The user's empty containers that had their brackets on different lines.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) open: BTreeSet<Container>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Container {
    File,
    Root,
    Hooks,
    /// No container, but the `version` that a flat file needs beside `hooks`.
    Version,
    #[serde(untagged)]
    Event(String),
}

impl Footprint {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn absorb(&mut self, other: &Self) {
        self.created.extend(other.created.iter().cloned());
        self.open.extend(other.open.iter().cloned());
    }

    /// Once a container holds none of our entries, whatever is left of it is the user's.
    pub(super) fn keep_only_around(&mut self, entries: &[Entry]) {
        let in_use = |container: &Container| match container {
            Container::Event(name) => entries.iter().any(|entry| *entry.event == **name),
            _ => !entries.is_empty(),
        };
        self.created.retain(in_use);
        self.open.retain(in_use);
    }
}
