//! Where a registry is.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use url::{Host, Url};

use crate::{Error, Result};

/// `https://`, `file://`, or `http://` on loopback. Its path always ends in `/`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct RegistryUrl(Url);

pub(super) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

impl RegistryUrl {
    pub(super) fn join(&self, path: &str) -> Url {
        let mut url = self.0.clone();
        // S3 reads a bare `+` as a space.
        let path = path.replace('+', "%2B");
        url.set_path(&format!("{}{path}", self.0.path()));
        url
    }

    /// The folder that a `file://` URL names.
    #[doc(hidden)]
    pub fn folder(&self) -> Option<PathBuf> {
        (self.0.scheme() == "file").then(|| self.0.to_file_path().ok())?
    }
}

impl FromStr for RegistryUrl {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        const FORMS: &str = "use https://HOST/PATH, file:///PATH, or http:// on loopback";
        let refuse =
            |fault: &str| Error::new(format!("the registry's URL {fault}")).with_hint(FORMS);
        let mut url =
            Url::parse(text).map_err(|error| refuse(&format!("is not valid: {error}")))?;
        match url.scheme() {
            "https" => {}
            "http" if is_loopback(&url) => {}
            "http" => return Err(refuse("is plain http, which is allowed only on loopback")),
            "file" if url.to_file_path().is_ok() => {}
            "file" => return Err(refuse("is not an absolute path on this machine")),
            other => return Err(refuse(&format!("has the scheme {other}"))),
        }
        // The URL is copied into manifests, which are shared.
        if !url.username().is_empty() || url.password().is_some() {
            return Err(refuse("has a user name or a password in it"));
        }
        if url.query().is_some() || url.fragment().is_some() {
            return Err(refuse("has a query or a fragment"));
        }
        url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
        Ok(Self(url))
    }
}

impl TryFrom<String> for RegistryUrl {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<RegistryUrl> for String {
    fn from(url: RegistryUrl) -> Self {
        url.to_string()
    }
}

impl fmt::Display for RegistryUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.0.as_str();
        f.pad(text.strip_suffix('/').unwrap_or(text))
    }
}
