//! One version of a pack, as a source lists it.

use hookpack_registry::{Digest, PackName};
use semver::{Version, VersionReq};

use super::{HOOKPACK_VERSION, needs_newer};
use crate::output;

#[derive(Debug, Clone)]
pub struct Offer {
    pub version: Version,
    pub description: String,
    pub requires: Option<VersionReq>,
    pub yanked: bool,
    pub licensed: bool,
    /// The archive's digest and size; `None` when built in.
    pub archive: Option<(Digest, u64)>,
}

impl Offer {
    pub fn runs_here(&self) -> bool {
        self.requires
            .as_ref()
            .is_none_or(|requires| requires.matches(&HOOKPACK_VERSION))
    }

    pub fn warn_if_too_new(&self, name: &PackName) {
        if let Some(requires) = self.requires.as_ref().filter(|_| !self.runs_here()) {
            output::warning(format!(
                "{}; upgrade hookpack to get it",
                needs_newer(name, &self.version, requires)
            ));
        }
    }

    /// The one to describe a pack by: the latest, or failing that a pre-release.
    pub fn on_show(offers: &[Self]) -> Option<&Self> {
        Self::latest(offers).or_else(|| offers.iter().rfind(|offer| !offer.yanked))
    }

    /// The one that a user would get with no requirement, from a list that is oldest first.
    pub fn latest(offers: &[Self]) -> Option<&Self> {
        offers
            .iter()
            .rfind(|offer| !offer.yanked && offer.version.pre.is_empty())
    }
}
