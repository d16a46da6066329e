//! The registries that this user trusts, and their licence keys.
//!
//! They come from the user's own folder and from the build, never from a project.

mod choice;
pub mod operator;
mod progress;

use std::collections::BTreeMap;
use std::env;
use std::path::Path;
use std::time::Duration;

use anyhow::Context as _;
use hookpack_packs::protocol::{Home, Stored};
use hookpack_packs::text::closest;
use hookpack_registry::{Client, LicenseKey, PublicKey, RegistryUrl, Store};
use serde::{Deserialize, Serialize};

pub use self::choice::Choice;
use self::progress::Bar;
use crate::output::failure;

pub const LICENSE_VARIABLE: &str = "HOOKPACK_LICENSE_KEY";
const TIMEOUT_VARIABLE: &str = "HOOKPACK_HTTP_TIMEOUT";
pub const HOW_TO_ADD: &str = "add one with `hookpack registry add NAME URL --key PUBLIC_KEY`";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Registry {
    pub name: String,
    pub url: RegistryUrl,
    pub key: PublicKey,
    #[serde(skip)]
    is_default: bool,
}

/// What the user has added.
#[derive(Default, Serialize, Deserialize)]
struct Added {
    registries: Vec<Registry>,
    default: Option<String>,
}

impl Stored for Added {
    const NAME: &'static str = "registries";
    const PRECIOUS: bool = true;
}

/// Licence keys by the URL that accepted them, so that none follows a name to another place.
#[derive(Default, Serialize, Deserialize)]
struct Licenses(BTreeMap<String, LicenseKey>);

impl Stored for Licenses {
    const NAME: &'static str = "licenses";
    const PRECIOUS: bool = true;
}

pub struct Registries(Vec<Registry>);

pub fn store(home: &Home) -> Store {
    Store::new(home.data().path().join("store"))
}

/// The default registry that an operator built into this binary.
fn baked_in() -> anyhow::Result<Option<Registry>> {
    let Some(url) = option_env!("HOOKPACK_DEFAULT_REGISTRY_URL") else {
        return Ok(None);
    };
    let name = option_env!("HOOKPACK_DEFAULT_REGISTRY_NAME").unwrap_or("default");
    let key = option_env!("HOOKPACK_DEFAULT_REGISTRY_KEY").unwrap_or_default();
    let registry = Registry::new(name, url, key);
    Ok(Some(registry.context(
        "this hookpack was built with a bad default registry",
    )?))
}

fn check_folder(folder: &Path) -> anyhow::Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    let beside = folder.parent().and_then(|parent| parent.read_dir().ok());
    let beside = beside
        .into_iter()
        .flatten()
        .flatten()
        .filter(|it| it.path().is_dir());
    let names: Vec<_> = beside
        .filter_map(|it| it.file_name().into_string().ok())
        .collect();
    let typed = folder.file_name().unwrap_or_default().to_string_lossy();
    let hint = match closest(&typed, names.iter().map(String::as_str)) {
        Some(near) => format!("did you mean {}?", folder.with_file_name(near).display()),
        None => "`hookpack registry init DIR` makes a registry".to_owned(),
    };
    Err(failure(
        format!("there is no folder {}", folder.display()),
        hint,
    ))
}

impl Registries {
    pub fn load(home: &Home) -> anyhow::Result<Self> {
        let Added {
            mut registries,
            mut default,
        } = home.config().load()?;
        if let Some(baked) = baked_in()?
            && registries.iter().all(|added| added.name != baked.name)
        {
            default.get_or_insert_with(|| baked.name.clone());
            registries.push(baked);
        }
        for registry in &mut registries {
            registry.is_default = default.as_ref() == Some(&registry.name);
        }
        Ok(Self(registries))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Registry> {
        self.0.iter()
    }

    pub fn named(&self, name: &str) -> anyhow::Result<&Registry> {
        self.iter()
            .find(|registry| registry.name == name)
            .ok_or_else(|| {
                let hint = match closest(name, self.iter().map(|registry| registry.name.as_str())) {
                    Some(near) => format!("did you mean {near}?"),
                    None => HOW_TO_ADD.to_owned(),
                };
                failure(format!("no registry is named {name}"), hint)
            })
    }

    pub fn with_key(&self, key: &PublicKey) -> Option<&Registry> {
        self.iter().find(|registry| registry.key == *key)
    }

    pub fn default_registry(&self) -> Option<&Registry> {
        self.iter().find(|registry| registry.is_default)
    }

    /// Adds a registry, or moves one to a new URL. Its key never changes this way.
    pub fn add(home: &Home, registry: &Registry, default: bool) -> anyhow::Result<()> {
        let name = &registry.name;
        registry
            .url
            .folder()
            .as_deref()
            .map_or(Ok(()), check_folder)?;
        home.config().update(|added: &mut Added| {
            match added.registries.iter_mut().find(|old| old.name == *name) {
                Some(old) if old.key != registry.key => {
                    return Err(failure(
                        format!("the registry {name} exists already, with another key"),
                        format!("if you mean to trust the new key, first run `hookpack registry remove {name}`"),
                    ));
                }
                Some(old) => old.url = registry.url.clone(),
                None => added.registries.push(registry.clone()),
            }
            if default {
                added.default = Some(name.clone());
            }
            Ok(())
        })??;
        Self::forget_stray_licenses(home)
    }

    pub fn remove(home: &Home, name: &str) -> anyhow::Result<()> {
        Self::load(home)?.named(name)?;
        let removed = home.config().update(|added: &mut Added| {
            added.default.take_if(|default| default == name);
            added
                .registries
                .extract_if(.., |old| old.name == name)
                .count()
        })?;
        anyhow::ensure!(
            removed > 0,
            "{name} is built into this hookpack, and cannot be removed"
        );
        Self::forget_stray_licenses(home)
    }

    fn forget_stray_licenses(home: &Home) -> anyhow::Result<()> {
        let urls: Vec<String> = Self::load(home)?
            .iter()
            .map(|kept| kept.url.to_string())
            .collect();
        home.config()
            .update(|licenses: &mut Licenses| licenses.0.retain(|url, _| urls.contains(url)))
    }
}

impl Registry {
    pub fn new(name: &str, url: &str, key: &str) -> anyhow::Result<Self> {
        let plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
        anyhow::ensure!(
            name.len() <= 64 && name.starts_with(char::is_alphanumeric) && name.chars().all(plain),
            "{name:?} is not a registry name: use up to 64 letters, digits, hyphens and underscores"
        );
        Ok(Self {
            name: name.to_owned(),
            url: url.parse()?,
            key: key.parse()?,
            is_default: false,
        })
    }

    pub fn is_default(&self) -> bool {
        self.is_default
    }

    pub fn client(&self, home: &Home, offline: bool) -> anyhow::Result<Client> {
        let client = self.anonymous_client(home)?.offline(offline);
        Ok(client.with_license(self.license_key(home)?))
    }

    pub fn anonymous_client(&self, home: &Home) -> anyhow::Result<Client> {
        let cache = home.data().path().join("indexes");
        let client = Client::new(
            &self.name,
            self.url.clone(),
            self.key.clone(),
            cache,
            store(home),
        )
        .with_progress(Bar::default());
        let Some(seconds) = variable(TIMEOUT_VARIABLE) else {
            return Ok(client);
        };
        let seconds: std::num::NonZeroU16 = seconds
            .parse()
            .with_context(|| format!("{TIMEOUT_VARIABLE} is not a number of seconds"))?;
        Ok(client.with_timeout(Duration::from_secs(seconds.get().into())))
    }

    /// Whether the environment's licence key is used in place of a stored one.
    pub fn uses_license_variable(&self) -> bool {
        self.is_default && variable(LICENSE_VARIABLE).is_some()
    }

    pub fn license_key(&self, home: &Home) -> anyhow::Result<Option<LicenseKey>> {
        if let Some(text) = variable(LICENSE_VARIABLE).filter(|_| self.is_default) {
            return Ok(Some(text.parse().context(LICENSE_VARIABLE)?));
        }
        let mut licenses: Licenses = home.config().load()?;
        Ok(licenses.0.remove(&self.url.to_string()))
    }

    /// Stores a key, or with `None` forgets it. Says whether there was one before.
    pub fn set_license_key(&self, home: &Home, key: Option<LicenseKey>) -> anyhow::Result<bool> {
        let url = self.url.to_string();
        home.config().update(|licenses: &mut Licenses| match key {
            Some(key) => licenses.0.insert(url, key).is_some(),
            None => licenses.0.remove(&url).is_some(),
        })
    }
}

/// An empty variable counts as unset, since that is what CI gives for a secret that it withholds.
fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
