//! What the signed JSON documents share, and the one that lists the keys.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::layout::Series;
use crate::signature::{MAX_SIGNATURE, Signature, TAMPERED};
use crate::{Error, MIB, PublicKey, Result, disk};

/// A `format` number that this version understands.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub(crate) struct Format;

impl TryFrom<u32> for Format {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        if number == 1 {
            return Ok(Self);
        }
        Err(format!(
            "format {number} is unknown to this hookpack; upgrade hookpack to read it"
        ))
    }
}

impl From<Format> for u32 {
    fn from(_: Format) -> Self {
        1
    }
}

pub(crate) trait Document: Serialize + DeserializeOwned {
    const SERIES: Series;
    const LIMIT: u64;

    fn serial(&self) -> u64;

    /// Nothing is parsed until the signature holds.
    fn verified(bytes: &[u8], signature: &Signature, key: &PublicKey) -> Result<Self> {
        let serial = signature.serial(Self::SERIES)?;
        let path = Self::SERIES.path(serial);
        signature.verify(key, &path, bytes)?;
        let document = Self::parse(bytes, &path)?;
        if document.serial() != serial {
            let message = format!("{path} gives its serial as {}", document.serial());
            return Err(Error::new(message).with_hint(TAMPERED));
        }
        Ok(document)
    }

    fn parse(bytes: &[u8], path: &str) -> Result<Self> {
        serde_json::from_slice(bytes).map_err(Error::cannot("read", Path::new(path)))
    }

    /// The current signature in a published folder, and the bytes that it names.
    fn read_unverified(folder: &Path) -> Result<(Signature, Vec<u8>)> {
        let name = Self::SERIES.signature_path();
        let signature = disk::read(&folder.join(&name), MAX_SIGNATURE)?.ok_or_else(|| {
            let message = format!("{} is not a registry: it has no {name}", folder.display());
            Error::new(message)
                .with_hint("make one with `hookpack registry init DIR --keys KEYDIR`")
        })?;
        let signature = Signature::decode(&signature, &name)?;
        let path = Self::SERIES.path(signature.serial(Self::SERIES)?);
        let bytes = disk::read_required(&folder.join(path), Self::LIMIT)?;
        Ok((signature, bytes))
    }
}

/// The root key's word on which key signs the index.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct KeyList {
    #[serde(default)]
    pub(crate) format: Format,
    pub(crate) serial: u64,
    /// For the operator's own tools. A client trusts only the key that its user gave it.
    pub(crate) root_key: PublicKey,
    pub(crate) index_key: PublicKey,
    /// Only during a rotation, while either key may have signed the index.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) next_index_key: Option<PublicKey>,
    pub(crate) revoked: Vec<PublicKey>,
}

impl Document for KeyList {
    const SERIES: Series = Series::Keys;
    const LIMIT: u64 = MIB;

    fn serial(&self) -> u64 {
        self.serial
    }
}

impl KeyList {
    /// Without `root`, the folder is held to the root key that it names itself.
    pub(crate) fn from_folder(folder: &Path, root: Option<&PublicKey>) -> Result<Self> {
        let (signature, bytes) = Self::read_unverified(folder)?;
        let root = match root {
            Some(root) => root.clone(),
            None => Self::parse(&bytes, "the key list")?.root_key,
        };
        Self::verified(&bytes, &signature, &root)
    }

    /// The key that an index with this signature has to match.
    pub(crate) fn index_key_for(&self, signature: &Signature) -> Result<&PublicKey> {
        if let Some(key) = self.revoked.iter().find(|key| signature.names(key)) {
            let message = format!("the index is signed by a revoked key, {key}");
            return Err(Error::new(message).with_hint(TAMPERED));
        }
        let next = self.next_index_key.as_ref();
        Ok(next
            .filter(|key| signature.names(key))
            .unwrap_or(&self.index_key))
    }
}
