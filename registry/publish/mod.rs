//! The operator's side: making a registry, and changing it.

mod folder;
mod keys;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use semver::Version;

use self::folder::Folder;
use self::keys::Signer;
pub use self::keys::{KeyDir, KeyRole};
use crate::catalogue::Catalogue;
use crate::document::{Document, Format, KeyList};
use crate::layout::{self, Series};
use crate::pack::archive;
use crate::{Digest, Error, Index, Pack, PackName, PublicKey, Release, Result};

/// A registry that is open for change. Other writers wait until it is dropped.
pub struct Publisher<'a> {
    folder: Folder,
    keys: &'a KeyDir,
    key_list: KeyList,
    index: Index,
}

impl<'a> Publisher<'a> {
    /// How many days an index lasts, unless it is refreshed for another number.
    pub const VALID_DAYS: u16 = 30;

    /// Makes an empty registry. Keys that exist are used, never replaced; `protect` gives new
    /// ones a password.
    pub fn init(path: &Path, name: PackName, keys: &'a KeyDir, protect: bool) -> Result<Self> {
        if resolve(keys.folder()).starts_with(resolve(path)) {
            return Err(
                Error::new("the keys would be inside the registry, and published with it")
                    .with_hint("give --keys a folder outside it"),
            );
        }
        let password = |role| (protect && !keys.has(role)).then(|| keys.password(role));
        refuse_existing(path)?;
        let root_password = password(KeyRole::Root).transpose()?;
        let index_password = password(KeyRole::Index).transpose()?;
        let folder = Folder::lock(path)?;
        refuse_existing(path)?;
        let obtain = |role, password| match role {
            role if keys.has(role) => keys.load(role),
            role => keys.generate(role, password),
        };
        let root = obtain(KeyRole::Root, root_password)?;
        let signer = obtain(KeyRole::Index, index_password)?;
        let mut publisher = Self {
            key_list: KeyList {
                format: Format,
                serial: folder.next_serial(Series::Keys),
                root_key: root.public.clone(),
                index_key: signer.public.clone(),
                revoked: Vec::new(),
            },
            index: Index {
                format: Format,
                serial: 0,
                expires: Timestamp::UNIX_EPOCH,
                name,
                packs: BTreeMap::new(),
            },
            folder,
            keys,
        };
        publisher.commit(publisher.index.clone(), &signer)?;
        publisher.write_catalogue([])?;
        // Last, since the key list is what marks a folder as a registry.
        let staged = publisher.folder.stage(&publisher.key_list, &root)?;
        publisher.folder.commit(&staged)?;
        Ok(publisher)
    }

    pub fn open(path: &Path, keys: &'a KeyDir) -> Result<Self> {
        Self::open_with(path, keys, false)
    }

    /// With `mending`, it accepts the index that an interrupted rotation left under the old key.
    fn open_with(path: &Path, keys: &'a KeyDir, mending: bool) -> Result<Self> {
        // Before the lock, which would make the folder.
        KeyList::read_unverified(path)?;
        let folder = Folder::lock(path)?;
        let key_list = KeyList::from_folder(path, keys.root_public()?.as_ref())
            .map_err(|error| error.with_hint("check that --keys names this registry's keys"))?;
        let (signature, bytes) = Index::read_unverified(path)?;
        let signer = match key_list.revoked_signer(&signature) {
            Some(old) if mending => old,
            _ => key_list.index_key_for(&signature)?,
        };
        let index = Index::verified(&bytes, &signature, signer)?;
        Ok(Self {
            folder,
            keys,
            key_list,
            index,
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
        if !new.is_empty() {
            self.folder.write_signed(&new, &root)?;
            self.commit(index, &signer)?;
        }
        let names: BTreeSet<_> = packs.iter().map(|pack| &pack.manifest().name).collect();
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
            self.commit(index, &self.signer(KeyRole::Index)?)?;
        }
        self.write_catalogue([name])?;
        Ok(changed)
    }

    /// Signs the index again, to last `days` from now. It needs the index key alone.
    pub fn refresh(&mut self, days: u16) -> Result<()> {
        let mut index = self.index.clone();
        index.expires = in_days(days);
        self.commit_as_is(index, &self.signer(KeyRole::Index)?)
    }

    /// Replaces the index key and revokes the old one, which it does not need.
    pub fn rotate(path: &Path, keys: &'a KeyDir, protect: bool) -> Result<Self> {
        let mut this = Self::open_with(path, keys, true)?;
        let root = this.signer(KeyRole::Root)?;
        let password = protect.then(|| keys.password(KeyRole::Index)).transpose()?;
        let signer = keys.generate(KeyRole::Index, password)?;
        let old = std::mem::replace(&mut this.key_list.index_key, signer.public.clone());
        this.key_list.revoked.push(old);
        this.key_list.serial = this.folder.next_serial(Series::Keys);
        this.index.serial = this.folder.next_serial(Series::Index);
        this.index.expires = this.index.expires.max(in_days(Self::VALID_DAYS));
        let staged = [
            this.folder.stage(&this.key_list, &root)?,
            this.folder.stage(&this.index, &signer)?,
        ];
        staged
            .iter()
            .try_for_each(|staged| this.folder.commit(staged))?;
        Ok(this)
    }

    fn signer(&self, role: KeyRole) -> Result<Signer> {
        let signer = self.keys.load(role)?;
        let (expected, hint) = match role {
            KeyRole::Root => (
                &self.key_list.root_key,
                "check that --keys names this registry's keys",
            ),
            KeyRole::Index => (
                &self.key_list.index_key,
                "use the current key, or replace it with `hookpack registry rotate`",
            ),
        };
        if signer.public == *expected {
            return Ok(signer);
        }
        let revoked = self.key_list.revoked.contains(&signer.public);
        let fault = if revoked {
            "is revoked"
        } else {
            "is not this registry's"
        };
        let folder = self.keys.folder().display();
        Err(Error::new(format!("the {role} key in {folder} {fault}")).with_hint(hint))
    }

    fn commit(&mut self, mut index: Index, signer: &Signer) -> Result<()> {
        index.expires = index.expires.max(in_days(Self::VALID_DAYS));
        self.commit_as_is(index, signer)
    }

    fn commit_as_is(&mut self, mut index: Index, signer: &Signer) -> Result<()> {
        index.serial = self.folder.next_serial(Series::Index);
        self.folder.commit(&self.folder.stage(&index, signer)?)?;
        self.folder.prune(self.index.serial);
        self.index = index;
        Ok(())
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

fn refuse_existing(path: &Path) -> Result<()> {
    if path.join(Series::Keys.signature_path()).exists() {
        return Err(
            Error::new(format!("{} is already a registry", path.display()))
                .with_hint("add packs to it with `hookpack publish`"),
        );
    }
    Ok(())
}

/// The real place of a path whose last parts may not exist yet.
fn resolve(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    absolute
        .components()
        .fold(PathBuf::new(), |mut real, part| {
            if part == std::path::Component::ParentDir {
                real.pop();
            } else {
                real.push(part);
            }
            real.canonicalize().unwrap_or(real)
        })
}
