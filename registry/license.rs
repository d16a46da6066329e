//! What the client and the server say to each other about licences.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Error, Result};

/// A bearer token for one registry. It has no `Display`, so that it is never printed by accident.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct LicenseKey(String);

impl LicenseKey {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl FromStr for LicenseKey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let key = text.trim_start_matches('\u{feff}').trim();
        let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        if key.starts_with("hk_") && (4..=256).contains(&key.len()) && key.bytes().all(plain) {
            return Ok(Self(key.to_owned()));
        }
        Err(Error::new("that is not a valid licence key")
            .with_hint("a key is one word that starts with hk_; copy it whole"))
    }
}

impl TryFrom<String> for LicenseKey {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl fmt::Debug for LicenseKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("LicenseKey(..)")
    }
}

/// The web page where a registry's licence keys are sold.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ShopUrl(Url);

impl FromStr for ShopUrl {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let url = Url::parse(text)
            .ok()
            .filter(|url| matches!(url.scheme(), "https" | "http"));
        url.map(Self)
            .ok_or_else(|| Error::new("a shop's address must start with https:// or http://"))
    }
}

impl TryFrom<String> for ShopUrl {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl fmt::Display for ShopUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A licence that is in force, as its holder sees it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct License {
    /// Not a secret: it names the licence to the seller.
    pub id: String,
    /// Absent from a lifetime licence.
    pub expires: Option<Timestamp>,
}

impl License {
    pub fn new(id: String, expires: Option<Timestamp>) -> Self {
        Self { id, expires }
    }
}

/// Why a key opens nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    Missing,
    Unknown,
    Expired,
    Revoked,
}

impl Refusal {
    /// The reason travels in this header, since nginx drops the body of an `auth_request`.
    pub const HEADER: &str = "hookpack-refusal";

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::Unknown => "unknown",
            Self::Expired => "expired",
            Self::Revoked => "revoked",
        }
    }

    pub(crate) fn named(word: &str) -> Option<Self> {
        [Self::Missing, Self::Unknown, Self::Expired, Self::Revoked]
            .into_iter()
            .find(|refusal| refusal.as_str() == word)
    }

    pub(crate) fn explain(self, registry: &str, shop: Option<ShopUrl>) -> Error {
        let login = format!("`hookpack login --registry {registry}`");
        let (message, hint) = match self {
            Self::Missing => (
                "a licence key is needed, and you are not logged in",
                format!("run {login}; in CI, set HOOKPACK_LICENSE_KEY for the default registry"),
            ),
            Self::Unknown => (
                "the licence key is not valid for this registry",
                format!("check that you copied the whole key, and give it to {login}"),
            ),
            Self::Expired => (
                "the licence has expired",
                "renew it with the seller; packs that are installed keep working".to_owned(),
            ),
            Self::Revoked => (
                "the licence has been revoked",
                format!("ask the seller for a new key for {login}; installed packs keep working"),
            ),
        };
        let shop = shop.map(|url| format!("\nLicence keys are sold at {url}"));
        Error::new(message).with_hint(hint + &shop.unwrap_or_default())
    }
}
