//! The operator's side: making a registry, and changing it.

mod folder;
mod init;
mod keys;
mod rotate;

use std::collections::BTreeSet;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use semver::Version;

use self::folder::Folder;
use self::keys::Signer;
pub use self::keys::{KeyDir, KeyRole};
use crate::document::{Document, KeyList};
use crate::layout::{self, Series};
use crate::license::ShopUrl;
use crate::pack::archive;
use crate::search::Terms;
use crate::site::Catalogue;
use crate::{Digest, Error, Index, Pack, PackName, PublicKey, Release, Result};

const WRONG_KEYS: &str = "check that --keys names this registry's keys";

/// A registry that is open for change. Other writers wait until it is dropped.
pub struct Publisher<'a> {
    folder: Folder,
    keys: &'a KeyDir,
    key_list: KeyList,
    index: Index,
    index_signer: PublicKey,
}

impl<'a> Publisher<'a> {
    /// How many days an index lasts, unless it is refreshed for another number.
    pub const VALID_DAYS: u16 = 30;

    pub fn open(path: &Path, keys: &'a KeyDir) -> Result<Self> {
        // Before the lock, which would make the folder.
        KeyList::read_unverified(path)?;
        let folder = Folder::lock(path)?;
        let key_list = KeyList::from_folder(path, keys.root_public()?.as_ref())
            .map_err(|error| error.with_hint(WRONG_KEYS))?;
        let (index, index_signer) = Index::with_signer(path, &key_list)?;
        Ok(Self {
            folder,
            keys,
            key_list,
            index,
            index_signer,
        })
    }

    pub fn root_key(&self) -> &PublicKey {
        &self.key_list.root_key
    }

    pub fn index(&self) -> &Index {
        &self.index
    }

    /// Publishes all of the packs or none. For each, says whether it is new: the same release
    /// again changes nothing, so a failed run can be repeated.
    pub fn publish(&mut self, packs: &[Pack], licensed: bool) -> Result<Vec<bool>> {
        let mut index = self.index.clone();
        let mut archives = Vec::new();
        for pack in packs {
            let (name, version) = (&pack.manifest().name, &pack.manifest().version);
            let added = add_release(&mut index, pack, licensed)
                .map_err(|error| error.within(format_args!("{name} {version}")))?;
            archives.push(added.map(|bytes| (layout::archive_path(name, version), bytes)));
        }
        let (root, signer) = (self.signer(KeyRole::Root)?, self.signer(KeyRole::Index)?);
        let new: Vec<_> = archives.iter().flatten().collect();
        let names: BTreeSet<_> = packs.iter().map(|pack| &pack.manifest().name).collect();
        if !new.is_empty() {
            self.folder.write_signed(&new, &root)?;
            self.gather_terms(&mut index, names.iter().copied());
            self.commit(index, &signer)?;
        }
        self.write_catalogue(names)?;
        Ok(archives.iter().map(Option::is_some).collect())
    }

    /// Marks a release as yanked, or takes the mark off. Says whether that changed anything.
    pub fn set_yanked(&mut self, name: &PackName, version: &Version, yanked: bool) -> Result<bool> {
        let mut index = self.index.clone();
        let mut releases = index.packs.get_mut(name).into_iter().flatten();
        let release = releases
            .find(|release| release.version == *version)
            .ok_or_else(|| Error::new(format!("{name} {version} is not published here")))?;
        let changed = std::mem::replace(&mut release.yanked, yanked) != yanked;
        if changed {
            self.gather_terms(&mut index, [name]);
            self.commit(index, &self.signer(KeyRole::Index)?)?;
        }
        self.write_catalogue([name])?;
        Ok(changed)
    }

    /// Signs the index again, to last `days` from now. It needs the index key alone.
    pub fn refresh(&mut self, days: u16) -> Result<()> {
        let mut index = self.index.clone();
        index.expires = in_days(days);
        let lacking = self
            .index
            .names()
            .filter(|name| !self.index.terms.contains_key(*name));
        self.gather_terms(&mut index, lacking);
        self.commit_as_is(index, &self.signer(KeyRole::Index)?)
    }

    /// Says where licence keys are sold, in the index and on every page. Not API.
    #[doc(hidden)]
    pub fn set_shop_url(&mut self, url: ShopUrl) -> Result<()> {
        let mut index = self.index.clone();
        index.shop_url = Some(url);
        self.commit_as_is(index, &self.signer(KeyRole::Index)?)?;
        self.write_catalogue(self.index.names())
    }

    /// A job that only refreshes may have no archives. Such a pack is still found by its description.
    fn gather_terms<'n>(&self, index: &mut Index, names: impl IntoIterator<Item = &'n PackName>) {
        for name in names {
            let read =
                |release: &Release| archive::read(&self.folder.path, name, &release.version).ok();
            if let Some(pack) = index.featured(name).and_then(read) {
                index.terms.insert(name.clone(), Terms::of(&pack));
            }
        }
    }

    /// The operator's key for this role, if it is the one that the registry lists.
    fn signer(&self, role: KeyRole) -> Result<Signer> {
        const ROTATE: &str = "use the current key, or replace it with `hookpack registry rotate`";
        let (signer, list) = (self.keys.load(role)?, &self.key_list);
        let key = &signer.public;
        let (fault, hint) = match role {
            KeyRole::Root if *key == list.root_key => return Ok(signer),
            KeyRole::Root => ("is not this registry's", WRONG_KEYS),
            KeyRole::Index if *key == list.index_key => return Ok(signer),
            KeyRole::Index if list.next_index_key.as_ref() == Some(key) => (
                "comes from a rotation that was cut short",
                "the old key is not yet revoked: run `hookpack registry rotate` again",
            ),
            KeyRole::Index if list.revoked.contains(key) => ("is revoked", ROTATE),
            KeyRole::Index => ("is not this registry's", ROTATE),
        };
        let folder = self.keys.folder().display();
        Err(Error::new(format!("the {role} key in {folder} {fault}")).with_hint(hint))
    }

    /// Every change also renews the index.
    fn commit(&mut self, mut index: Index, signer: &Signer) -> Result<()> {
        index.expires = index.expires.max(in_days(Self::VALID_DAYS));
        self.commit_as_is(index, signer)
    }

    fn commit_as_is(&mut self, mut index: Index, signer: &Signer) -> Result<()> {
        index.serial = self.folder.next_serial(Series::Index)?;
        self.folder.commit(&index, signer)?;
        self.folder.prune(self.index.serial);
        (self.index, self.index_signer) = (index, signer.public.clone());
        Ok(())
    }

    fn commit_key_list(&mut self, root: &Signer) -> Result<()> {
        self.key_list.serial = self.folder.next_serial(Series::Keys)?;
        self.folder.commit(&self.key_list, root)
    }

    fn write_catalogue<'n>(&self, changed: impl IntoIterator<Item = &'n PackName>) -> Result<()> {
        let catalogue = Catalogue {
            folder: &self.folder.path,
            index: &self.index,
            key: self.root_key(),
        };
        catalogue.write(changed)
    }
}

/// The archive to write, or `None` if this very release is in the index already.
fn add_release(index: &mut Index, pack: &Pack, licensed: bool) -> Result<Option<Vec<u8>>> {
    let (manifest, bytes) = (pack.manifest(), archive::encode(pack)?);
    let sha256 = Digest::of(&bytes);
    let releases = index.packs.entry(manifest.name.clone()).or_default();
    let fault = match releases
        .iter()
        .find(|old| is_same_version(&old.version, &manifest.version))
    {
        Some(old) if old.sha256 != sha256 => "with other contents",
        Some(old) if old.licensed && !licensed => "as a licensed pack",
        Some(old) if !old.licensed && licensed => "as a free pack",
        Some(_) => return Ok(None),
        None => {
            let place = releases.partition_point(|old| old.version < manifest.version);
            let release = Release {
                version: manifest.version.clone(),
                sha256,
                size: bytes.len() as u64,
                yanked: false,
                licensed,
                description: manifest.description.clone(),
                requires: manifest.requires.clone(),
                dependencies: manifest.dependencies.clone(),
            };
            releases.insert(place, release);
            return Ok(Some(bytes));
        }
    };
    Err(Error::new(format!("it is already published, {fault}"))
        .with_hint("releases never change: raise `version` in pack.toml"))
}

/// Requirements ignore build metadata, and some disks ignore letter case.
fn is_same_version(a: &Version, b: &Version) -> bool {
    (a.major, a.minor, a.patch) == (b.major, b.minor, b.patch) && a.pre.eq_ignore_ascii_case(&b.pre)
}

fn in_days(days: u16) -> Timestamp {
    let now = Timestamp::now();
    let whole_seconds = now - SignedDuration::from_nanos(now.subsec_nanosecond().into());
    whole_seconds + SignedDuration::from_hours(24 * i64::from(days))
}
