//! Public keys and signatures, in minisign's formats.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::layout::Series;
use crate::{Digest, Error, Result};

pub(crate) const MAX_SIGNATURE: u64 = 4096;

/// A trusted comment is this, then the signed file's path in the registry. So a signature holds
/// for one name and version, or one serial, and no other.
pub(crate) const COMMENT_PREFIX: &str = "hookpack ";

pub(crate) const TAMPERED: &str =
    "nothing from it was used; if this persists, tell the registry's operator";

/// A minisign public key, written as its `RW...` text.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct PublicKey(String);

impl PublicKey {
    /// A name for files that belong to this key.
    pub(crate) fn file_name(&self) -> String {
        format!("{:.32}", Digest::of(self.0.as_bytes()))
    }
}

impl FromStr for PublicKey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        if text.starts_with("RW") && minisign_verify::PublicKey::from_base64(text).is_ok() {
            return Ok(Self(text.to_owned()));
        }
        // The text is left out, since it may be a secret key given by mistake.
        Err(Error::new(
            "not a public key: expected the 56 characters, starting with RW, on the second line of root.pub",
        ))
    }
}

impl TryFrom<String> for PublicKey {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

pub(crate) struct Signature {
    text: String,
    decoded: minisign_verify::Signature,
}

impl Signature {
    /// `source` names the file in an error.
    pub(crate) fn decode(bytes: &[u8], source: &str) -> Result<Self> {
        let text = String::from_utf8_lossy(bytes).into_owned();
        let decoded = minisign_verify::Signature::decode(&text).map_err(|_| {
            Error::new(format!("{source} is not a minisign signature")).with_hint(TAMPERED)
        })?;
        Ok(Self { text, decoded })
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// The file that it claims to be for. Only [`Self::verify`] shows that the claim is true.
    fn subject(&self) -> &str {
        let comment = self.decoded.trusted_comment();
        comment.strip_prefix(COMMENT_PREFIX).unwrap_or_default()
    }

    pub(crate) fn serial(&self, series: Series) -> Result<u64> {
        series.serial_in(self.subject()).ok_or_else(|| {
            let (path, noun) = (series.signature_path(), series.noun());
            Error::new(format!("{path} is not the signature of any {noun}")).with_hint(TAMPERED)
        })
    }

    /// Whether it claims to be made by this key.
    pub(crate) fn names(&self, key: &PublicKey) -> bool {
        let key = minisign_verify::PublicKey::from_base64(&key.0);
        key.is_ok_and(|key| key.verify_stream(&self.decoded).is_ok())
    }

    /// The checks that need none of the file's bytes.
    pub(crate) fn check_claims(&self, key: &PublicKey, path: &str) -> Result<()> {
        if !self.names(key) {
            let message = format!("{path} is signed by another key than {key}");
            return Err(
                Error::new(message).with_hint("check the registry's URL and key with its operator")
            );
        }
        if self.subject() != path {
            let comment = self.decoded.trusted_comment();
            let message = format!("the signature of {path} was made for another file ({comment})");
            return Err(Error::new(message).with_hint(TAMPERED));
        }
        Ok(())
    }

    pub(crate) fn verify(&self, key: &PublicKey, path: &str, bytes: &[u8]) -> Result<()> {
        self.check_claims(key, path)?;
        minisign_verify::PublicKey::from_base64(&key.0)
            .and_then(|key| key.verify(bytes, &self.decoded, false))
            .map_err(|_| {
                let message = format!("{path} was altered: it does not match its signature");
                Error::new(message).with_hint(TAMPERED)
            })
    }
}
