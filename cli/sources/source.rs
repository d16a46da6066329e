//! The built-in set and the user's registries behind one face. Each index is fetched once, if needed.

use std::cell::OnceCell;
use std::fmt;

use anyhow::Context as _;
use hookpack_packs::Builtin;
use hookpack_packs::protocol::Home;
use hookpack_packs::text::closest;
use hookpack_registry::internal::Terms;
use hookpack_registry::{Client, Digest, Index, Pack, PackName, PublicKey};
use semver::Version;

use super::{Offer, builtin_pack};
use crate::output::failure;
use crate::project::lock::Origin;
use crate::project::manifest::Manifest;
use crate::registries::{Registries, Registry};

pub struct Sources<'a> {
    registries: &'a Registries,
    remotes: Vec<Remote<'a>>,
}

pub struct Remote<'a> {
    pub registry: &'a Registry,
    home: &'a Home,
    offline: bool,
    client: OnceCell<Client>,
    index: OnceCell<Index>,
}

#[derive(Clone, Copy)]
pub enum Source<'a> {
    BuiltIn,
    Registry(&'a Remote<'a>),
}

fn get_or_try<T>(
    cell: &OnceCell<T>,
    make: impl FnOnce() -> anyhow::Result<T>,
) -> anyhow::Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = make()?;
    Ok(cell.get_or_init(|| value))
}

impl Remote<'_> {
    fn client(&self) -> anyhow::Result<&Client> {
        get_or_try(&self.client, || {
            self.registry.client(self.home, self.offline)
        })
    }

    fn index(&self) -> anyhow::Result<&Index> {
        get_or_try(&self.index, || Ok(self.client()?.index()?))
            .with_context(|| format!("registry {}", self.registry.name))
    }
}

impl<'a> Sources<'a> {
    pub fn new(registries: &'a Registries, home: &'a Home, offline: bool) -> Self {
        let remote = |registry| Remote {
            registry,
            home,
            offline,
            client: OnceCell::new(),
            index: OnceCell::new(),
        };
        Self {
            registries,
            remotes: registries.iter().map(remote).collect(),
        }
    }

    /// The built-in set first.
    pub fn all(&self) -> impl Iterator<Item = Source<'_>> {
        [Source::BuiltIn]
            .into_iter()
            .chain(self.remotes.iter().map(Source::Registry))
    }

    /// The source with this root key, or the built-in set for `None`.
    pub fn with_key(&self, key: Option<&PublicKey>) -> Option<Source<'_>> {
        self.all().find(|source| source.key() == key)
    }

    fn of(&self, registry: &Registry) -> Source<'_> {
        let remote = self
            .remotes
            .iter()
            .find(|remote| remote.registry.name == registry.name);
        Source::Registry(remote.expect("every registry has a remote"))
    }

    /// A registry by the user's own name for it.
    pub fn named(&self, name: &str) -> anyhow::Result<Source<'_>> {
        Ok(self.of(self.registries.named(name)?))
    }

    /// A registry by a manifest's name for it. The key decides, and only one that the user has added counts.
    pub fn named_in(&self, manifest: &Manifest, name: &str) -> anyhow::Result<Source<'_>> {
        let Some(wanted) = manifest.registries.get(name) else {
            return self.named(name);
        };
        let namesake = self
            .named(name)
            .ok()
            .filter(|source| source.key() == Some(&wanted.key));
        namesake.or_else(|| self.with_key(Some(&wanted.key))).ok_or_else(|| {
            let key = wanted.key.to_string();
            let is_free = |name: &String| self.registries.iter().all(|registry| registry.name != *name);
            let free = [name.to_owned()].into_iter().chain((2..100).map(|n| format!("{name}-{n}"))).find(is_free);
            let words = shlex::try_join([free.as_deref().unwrap_or(name), &wanted.url]).unwrap_or_default();
            failure(
                format!("this project uses the registry {name}, which you have not added"),
                format!("its packs can run code as you. Check the key with its publisher, then run:\n  hookpack registry add {words} --key {key}"),
            )
        })
    }

    /// The error for a pack that no source has.
    pub fn lacks(&self, name: &PackName) -> anyhow::Error {
        let names: Vec<_> = self
            .all()
            .flat_map(|source| source.names().unwrap_or_default())
            .collect();
        failure(
            format!("no pack is named {name}"),
            how_to_find(name, &names),
        )
    }

    /// Where a pack comes from when nobody has said.
    pub fn usual_for(&self, pack: &PackName) -> Source<'_> {
        let default = self
            .registries
            .default_registry()
            .filter(|_| Builtin::named(pack.as_str()).is_none());
        default.map_or(Source::BuiltIn, |registry| self.of(registry))
    }
}

impl<'a> Source<'a> {
    pub fn key(self) -> Option<&'a PublicKey> {
        self.registry().map(|registry| &registry.key)
    }

    pub fn registry(self) -> Option<&'a Registry> {
        match self {
            Self::BuiltIn => None,
            Self::Registry(remote) => Some(remote.registry),
        }
    }

    pub fn names(self) -> anyhow::Result<Vec<PackName>> {
        match self {
            Self::BuiltIn => Builtin::all()
                .iter()
                .map(|pack| Ok(pack.name().parse()?))
                .collect(),
            Self::Registry(remote) => Ok(remote.index()?.names().cloned().collect()),
        }
    }

    /// Oldest first; empty if the source has no such pack.
    pub fn offers(self, name: &PackName) -> anyhow::Result<Vec<Offer>> {
        let Self::Registry(remote) = self else {
            let offer = Builtin::named(name.as_str())
                .map(builtin_pack)
                .map(|pack| Offer {
                    version: pack.manifest().version.clone(),
                    description: pack.manifest().description.clone(),
                    requires: None,
                    yanked: false,
                    licensed: false,
                    archive: None,
                });
            return Ok(offer.into_iter().collect());
        };
        let offers = remote.index()?.releases(name).iter().map(|release| Offer {
            version: release.version.clone(),
            description: release.description.clone(),
            requires: release.requires.clone(),
            yanked: release.yanked,
            licensed: release.licensed,
            archive: Some((release.sha256, release.size)),
        });
        Ok(offers.collect())
    }

    pub fn terms(self, name: &PackName) -> anyhow::Result<Terms> {
        Ok(match self {
            Self::Registry(remote) => remote.index()?.terms(name),
            Self::BuiltIn => Builtin::named(name.as_str())
                .map(|pack| Terms::of(&builtin_pack(pack)))
                .unwrap_or_default(),
        })
    }

    pub fn fetch(self, name: &PackName, offer: &Offer) -> anyhow::Result<(Pack, Origin)> {
        self.fetch_exact(
            name,
            &offer.version,
            offer.archive.map(|(sha256, size)| (sha256, Some(size))),
        )
    }

    /// Needs no index. A built-in pack comes in the one version that this binary has.
    pub fn fetch_exact(
        self,
        name: &PackName,
        version: &Version,
        archive: Option<(Digest, Option<u64>)>,
    ) -> anyhow::Result<(Pack, Origin)> {
        let (Self::Registry(remote), Some((sha256, size))) = (self, archive) else {
            let builtin = Builtin::named(name.as_str()).ok_or_else(|| self.lacks(name))?;
            return Ok((builtin_pack(builtin), Origin::BuiltIn));
        };
        let stored = remote.client()?.fetch(name, version, sha256, size)?;
        Ok((
            stored.pack().clone(),
            Origin::Registry {
                key: remote.registry.key.clone(),
                sha256,
            },
        ))
    }

    /// The error for a pack that this source does not have.
    pub fn lacks(self, name: &PackName) -> anyhow::Error {
        let hint = how_to_find(name, &self.names().unwrap_or_default());
        match self {
            Self::BuiltIn => failure(format!("no built-in pack is named {name}"), hint),
            Self::Registry(_) => failure(
                format!("the registry {self} has no pack named {name}"),
                hint,
            ),
        }
    }
}

fn how_to_find(name: &PackName, names: &[PackName]) -> String {
    closest(name.as_str(), names.iter().map(PackName::as_str)).map_or_else(
        || {
            "`hookpack search` lists what there is, and `install --registry NAME` picks a registry"
                .to_owned()
        },
        |near| format!("did you mean `{near}`?"),
    )
}

impl fmt::Display for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(
            self.registry()
                .map_or("built in", |registry| &registry.name),
        )
    }
}
