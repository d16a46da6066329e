//! The signed list of a registry's releases.

use std::collections::BTreeMap;
use std::ops::Not;
use std::path::Path;

use jiff::Timestamp;
use semver::{Version, VersionReq};
use serde::{Deserialize, Serialize};

use crate::document::{Document, Format, KeyList};
use crate::layout::Series;
use crate::license::ShopUrl;
use crate::search::Terms;
use crate::{Digest, MIB, PackName, PublicKey, Result};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Index {
    #[serde(default)]
    pub(crate) format: Format,
    pub(crate) serial: u64,
    pub(crate) expires: Timestamp,
    /// What the catalogue suggests that users call this registry.
    pub(crate) name: PackName,
    #[serde(deserialize_with = "oldest_first")]
    pub(crate) packs: Packs,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) shop_url: Option<ShopUrl>,
    /// Of each pack's featured release.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) terms: BTreeMap<PackName, Terms>,
}

type Packs = BTreeMap<PackName, Vec<Release>>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Release {
    pub version: Version,
    /// Of the archive.
    pub sha256: Digest,
    pub size: u64,
    #[serde(default)]
    pub yanked: bool,
    /// Whether a download needs a licence key.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub licensed: bool,
    pub description: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub requires: Option<VersionReq>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub dependencies: BTreeMap<PackName, VersionReq>,
}

fn oldest_first<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Packs, D::Error> {
    let mut packs = Packs::deserialize(deserializer)?;
    for releases in packs.values_mut() {
        releases.sort_by(|a, b| a.version.cmp(&b.version));
    }
    Ok(packs)
}

impl Document for Index {
    const SERIES: Series = Series::Index;
    const LIMIT: u64 = 32 * MIB;

    fn serial(&self) -> u64 {
        self.serial
    }
}

impl Index {
    /// The verified index of a published folder, expired or not. Without `root`, the folder is
    /// held to the root key that it names itself.
    pub fn from_folder(folder: &Path, root: Option<&PublicKey>) -> Result<Self> {
        let keys = KeyList::from_folder(folder, root)?;
        Ok(Self::with_signer(folder, &keys)?.0)
    }

    /// The folder's index, and which of the listed keys signed it.
    pub(crate) fn with_signer(folder: &Path, keys: &KeyList) -> Result<(Self, PublicKey)> {
        let (signature, bytes) = Self::read_unverified(folder)?;
        let signer = keys.index_key_for(&signature)?;
        Ok((Self::verified(&bytes, &signature, signer)?, signer.clone()))
    }

    /// A pack's releases, lowest version first. Empty if there is no such pack.
    pub fn releases(&self, name: &PackName) -> &[Release] {
        self.packs.get(name).map_or(&[], Vec::as_slice)
    }

    /// The release that a plain `install` would choose, or failing that the nearest to it.
    pub(crate) fn featured(&self, name: &PackName) -> Option<&Release> {
        let releases = self.releases(name).iter();
        releases.max_by_key(|release| (!release.yanked, release.version.pre.is_empty()))
    }

    /// Not API.
    #[doc(hidden)]
    pub fn terms(&self, name: &PackName) -> Terms {
        self.terms.get(name).cloned().unwrap_or_default()
    }

    /// Not API.
    #[doc(hidden)]
    pub fn shop_url(&self) -> Option<&ShopUrl> {
        self.shop_url.as_ref()
    }

    /// In alphabetical order.
    pub fn names(&self) -> impl Iterator<Item = &PackName> {
        self.packs.keys()
    }

    /// When clients stop resolving against it.
    pub fn expires(&self) -> Timestamp {
        self.expires
    }
}
