//! Packs that the user has switched off for a while.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Overrules;
use crate::shared::state::Stored;

/// When each pause ends, by project and pack.
#[derive(Default, Serialize, Deserialize)]
struct Pauses(BTreeMap<String, BTreeMap<String, Timestamp>>);

impl Stored for Pauses {
    const NAME: &'static str = "paused";
}

impl Overrules<'_> {
    /// The packs that are paused now, with the end of each pause. If that cannot be read, none is.
    pub fn paused(self) -> BTreeMap<String, Timestamp> {
        let Pauses(mut all) = self.home.config().load().unwrap_or_default();
        if all.is_empty() {
            return BTreeMap::new();
        }
        let mut here = all.remove(&self.project()).unwrap_or_default();
        here.retain(|_, until| *until > Timestamp::now());
        here
    }

    pub fn pause(self, packs: &[String], until: Timestamp) -> anyhow::Result<()> {
        self.change_pauses(|here| here.extend(packs.iter().map(|pack| (pack.clone(), until))))
    }

    /// Ends every pause in the project.
    pub fn resume(self) -> anyhow::Result<()> {
        self.change_pauses(BTreeMap::clear)
    }

    fn change_pauses(
        self,
        change: impl FnOnce(&mut BTreeMap<String, Timestamp>),
    ) -> anyhow::Result<()> {
        self.home.config().update(|Pauses(all)| {
            change(all.entry(self.project()).or_default());
            all.retain(|_, packs| packs.values().any(|until| *until > Timestamp::now()));
        })
    }
}
