//! Making a registry.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use jiff::Timestamp;

use super::{Folder, KeyDir, KeyRole, Publisher};
use crate::document::{Format, KeyList};
use crate::layout::Series;
use crate::{Error, Index, PackName, Result, site};

impl<'a> Publisher<'a> {
    /// Makes an empty registry. Keys that exist are used, never replaced; `protect` gives new
    /// ones a password.
    pub fn init(path: &Path, name: PackName, keys: &'a KeyDir, protect: bool) -> Result<Self> {
        if resolve(keys.folder()).starts_with(resolve(path)) {
            return Err(
                Error::new("the keys would be inside the registry, and published with it")
                    .with_hint("give --keys a folder outside it"),
            );
        }
        // Checked and asked before the lock makes the folder, so that a refusal leaves nothing.
        check_vacant(path)?;
        let password = |role| (protect && !keys.has(role)).then(|| keys.password(role));
        let root_password = password(KeyRole::Root).transpose()?;
        let index_password = password(KeyRole::Index).transpose()?;
        let folder = Folder::lock(path)?;
        check_vacant(path)?;

        let obtain = |role, password| {
            if keys.has(role) {
                keys.load(role)
            } else {
                keys.generate(role, password)
            }
        };
        let root = obtain(KeyRole::Root, root_password)?;
        let signer = obtain(KeyRole::Index, index_password)?;
        let mut publisher = Self {
            folder,
            keys,
            key_list: KeyList {
                format: Format,
                serial: 0,
                root_key: root.public.clone(),
                index_key: signer.public.clone(),
                next_index_key: None,
                revoked: Vec::new(),
            },
            index: Index {
                format: Format,
                serial: 0,
                expires: Timestamp::UNIX_EPOCH,
                name,
                packs: BTreeMap::new(),
                shop_url: None,
                terms: BTreeMap::new(),
            },
            index_signer: signer.public.clone(),
        };
        publisher.commit(publisher.index.clone(), &signer)?;
        publisher.write_catalogue([])?;
        // Last, since the key list is what marks a folder as a registry.
        publisher.commit_key_list(&root)?;
        Ok(publisher)
    }
}

/// Refuses a registry, and a folder whose own pages the catalogue would replace.
fn check_vacant(path: &Path) -> Result<()> {
    let has_signature = |series: Series| path.join(series.signature_path()).exists();
    if has_signature(Series::Keys) {
        return Err(
            Error::new(format!("{} is already a registry", path.display()))
                .with_hint("add packs to it with `hookpack publish`"),
        );
    }
    let mut ours = site::TOP_NAMES.iter().map(|name| path.join(name));
    // With a signed index there, they come from an `init` that was cut short.
    match ours.find(|file| file.exists() && !has_signature(Series::Index)) {
        Some(file) => Err(Error::new(format!(
            "{} exists, and the catalogue would write over it",
            file.display()
        ))
        .with_hint("move it, or give the registry a folder of its own")),
        None => Ok(()),
    }
}

/// The real place of a path whose last parts may not exist yet.
fn resolve(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    absolute
        .components()
        .fold(PathBuf::new(), |mut real, part| {
            if part == Component::ParentDir {
                real.pop();
            } else {
                real.push(part);
            }
            real.canonicalize().unwrap_or(real)
        })
}
