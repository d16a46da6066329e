//! Which session wrote a bad claim, so that another one in the same checkout is not blamed for it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::protocol::{StateDir, Stored};

/// For each checklist, a session and the fingerprint of the text that it saved.
#[derive(Default, Serialize, Deserialize)]
struct Saved {
    files: BTreeMap<String, (String, u64)>,
}

impl Stored for Saved {
    const NAME: &'static str = "evidence-authors";
}

pub(super) struct Authors<'a> {
    pub checkout: StateDir,
    pub session: &'a str,
}

impl Authors<'_> {
    pub(super) fn sign(&self, name: &str, seen: u64) -> anyhow::Result<()> {
        let signature = (self.session.to_owned(), seen);
        self.checkout.update(|saved: &mut Saved| {
            saved.files.insert(name.to_owned(), signature);
        })
    }

    pub(super) fn is_anothers(&self, name: &str, seen: u64) -> anyhow::Result<bool> {
        let saved: Saved = self.checkout.load()?;
        let signature = saved.files.get(name);
        Ok(signature.is_some_and(|(session, text)| session != self.session && *text == seen))
    }
}
