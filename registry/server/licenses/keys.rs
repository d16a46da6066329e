//! Making keys and ids.

use hmac::{Hmac, KeyInit, Mac};
use hookpack_registry::{Digest, LicenseKey};
use sha2::Sha256;

const KEY_BYTES: usize = 20;

/// All that is kept of a key. Keys are random, so a slow hash would add nothing.
pub type KeyHash = Digest;

pub(super) fn hash(key: &LicenseKey) -> KeyHash {
    Digest::of(key.expose().as_bytes())
}

fn random<const N: usize>() -> anyhow::Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)
        .map_err(|error| anyhow::anyhow!("no source of randomness: {error}"))?;
    Ok(bytes)
}

fn key_from(bytes: &[u8]) -> anyhow::Result<LicenseKey> {
    Ok(format!("hk_{}", hex::encode(&bytes[..KEY_BYTES])).parse()?)
}

pub(super) fn new_id() -> anyhow::Result<String> {
    Ok(format!("lic_{}", hex::encode(random::<8>()?)))
}

pub(super) fn new_key() -> anyhow::Result<LicenseKey> {
    key_from(&random::<KEY_BYTES>()?)
}

/// A key that can be worked out again for a shop's retry, though only its hash is stored.
pub(super) fn derived_key(secret: &str, id: &str, request_id: &str) -> anyhow::Result<LicenseKey> {
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes())?;
    key_from(
        &mac.chain_update(id)
            .chain_update(request_id)
            .finalize()
            .into_bytes(),
    )
}
