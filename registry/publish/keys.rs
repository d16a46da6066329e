//! The operator's folder of keys, and signing with them.

use std::fmt;
use std::path::{Path, PathBuf};

use minisign::{KeyPair, SecretKey, SecretKeyBox};

use crate::disk::{self, Access};
use crate::signature::COMMENT_PREFIX;
use crate::{Error, PublicKey, Result};

const MAX_KEY_FILE: u64 = 4096;

/// How the base64 of a secret key begins when its bytes say "Ed25519, encrypted with scrypt".
const ENCRYPTED: &str = "RWRTY";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeyRole {
    /// Signs packs and the key list. It is the registry's identity.
    Root,
    /// Signs the index.
    Index,
}

impl fmt::Display for KeyRole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Root => "root",
            Self::Index => "index",
        })
    }
}

type Ask = dyn Fn(KeyRole) -> Result<String, String>;

/// A folder with `root.key`, `root.pub`, `index.key` and `index.pub`, in minisign's formats.
pub struct KeyDir {
    folder: PathBuf,
    ask: Box<Ask>,
}

pub(super) struct Signer {
    secret: SecretKey,
    pub(super) public: PublicKey,
}

fn failed(error: impl fmt::Display) -> Error {
    Error::new(error.to_string())
}

impl Signer {
    fn new(secret: SecretKey) -> Result<Self> {
        let public = minisign::PublicKey::from_secret_key(&secret).map_err(failed)?;
        let public = public.to_base64().parse()?;
        Ok(Self { secret, public })
    }

    /// The signature for `bytes` at this path in the registry.
    pub(super) fn sign(&self, path: &str, bytes: &[u8]) -> Result<Vec<u8>> {
        let trusted = format!("{COMMENT_PREFIX}{path}");
        let untrusted = "signature from a hookpack registry";
        minisign::sign(None, &self.secret, bytes, Some(&trusted), Some(untrusted))
            .map(|signature| signature.to_bytes())
            .map_err(failed)
    }
}

impl KeyDir {
    /// `ask` gives a key's password, or the reason that it cannot. It is called only when needed.
    pub fn new(folder: PathBuf, ask: impl Fn(KeyRole) -> Result<String, String> + 'static) -> Self {
        Self {
            folder,
            ask: Box::new(ask),
        }
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    fn path(&self, role: KeyRole, extension: &str) -> PathBuf {
        self.folder.join(format!("{role}.{extension}"))
    }

    /// Whether this secret key is here.
    pub fn has(&self, role: KeyRole) -> bool {
        self.path(role, "key").exists()
    }

    /// The line that holds the key itself, after minisign's comment.
    fn read(&self, role: KeyRole, extension: &str) -> Result<Option<String>> {
        let bytes = disk::read(&self.path(role, extension), MAX_KEY_FILE)?;
        Ok(bytes.map(|bytes| {
            let text = String::from_utf8_lossy(&bytes);
            let last = text.split_whitespace().next_back();
            last.unwrap_or_default().to_owned()
        }))
    }

    pub(super) fn root_public(&self) -> Result<Option<PublicKey>> {
        let key = self.read(KeyRole::Root, "pub")?.map(|line| line.parse());
        key.transpose()
            .map_err(|error: Error| error.within(self.path(KeyRole::Root, "pub").display()))
    }

    pub(super) fn load(&self, role: KeyRole) -> Result<Signer> {
        let path = self.path(role, "key");
        let line = self.read(role, "key")?.ok_or_else(|| {
            Error::new(format!("the {role} key {} is missing", path.display())).with_hint(
                match role {
                    KeyRole::Root => "give --keys the folder that `hookpack registry init` wrote",
                    KeyRole::Index => {
                        "check --keys; if the key is lost, `hookpack registry rotate` replaces it"
                    }
                },
            )
        })?;
        self.unlock(role, &line, None)
    }

    fn unlock(&self, role: KeyRole, line: &str, known: Option<String>) -> Result<Signer> {
        let sealed = SecretKeyBox::from(format!("untrusted comment:\n{line}\n"));
        let secret = if line.starts_with(ENCRYPTED) {
            let password = known.map_or_else(|| self.password(role), Ok)?;
            sealed.into_secret_key(Some(password))
        } else {
            sealed.into_unencrypted_secret_key()
        };
        Signer::new(secret.map_err(Error::cannot("open", &self.path(role, "key")))?)
    }

    pub(super) fn password(&self, role: KeyRole) -> Result<String> {
        (self.ask)(role).map_err(Error::new)
    }

    /// Makes a key, in place of any that has this role.
    pub(super) fn generate(&self, role: KeyRole, password: Option<String>) -> Result<Signer> {
        let pair = match &password {
            Some(_) => KeyPair::generate_encrypted_keypair(password.clone()),
            None => KeyPair::generate_unencrypted_keypair(),
        };
        let KeyPair { pk, sk } = pair.map_err(failed)?;
        let comment = format!("hookpack {role} secret key");
        let secret = sk.to_box(Some(&comment)).map_err(failed)?.into_string();
        let public = pk.to_box().map_err(failed)?.into_string();
        Access::Private.write_durably(&self.path(role, "pub"), public.as_bytes())?;
        Access::Private.write_durably(&self.path(role, "key"), secret.as_bytes())?;
        self.unlock(role, secret.lines().nth(1).unwrap_or_default(), password)
    }
}
