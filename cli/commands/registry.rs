//! `hookpack registry`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use hookpack_registry::internal::{ShopUrl, write_catalogue};
use hookpack_registry::{KeyRole, PackName, Publisher};

use crate::app::App;
use crate::output::{self, GOOD};
use crate::registries::operator::Keys;
use crate::registries::{HOW_TO_ADD, Registries, Registry};

/// Choose the registries that you trust, or run one
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookpack registry add acme https://packs.example.com --key RW... --default
  hookpack registry init ./site --keys ~/registry-keys")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Trust a registry
    Add {
        /// What you will call it
        name: String,
        /// https://, file://, or http:// on this machine (localhost)
        url: String,
        /// Its root key: the second line of its root.pub
        #[arg(long, value_name = "PUBLIC_KEY")]
        key: String,
        /// Look here for packs that are not built in
        #[arg(long)]
        default: bool,
    },
    /// Stop trusting a registry, and forget its licence key
    Remove {
        /// As `registry list` shows it
        name: String,
    },
    /// Show the registries that you trust
    List,
    /// Make an empty registry and its signing keys
    Init {
        /// The folder to publish
        dir: PathBuf,
        #[command(flatten)]
        keys: Keys,
        /// Leave the keys unencrypted
        #[arg(long)]
        no_password: bool,
        /// What the catalogue page calls it
        #[arg(long, default_value = "packs")]
        name: PackName,
        #[command(flatten)]
        shop: Shop,
    },
    /// Sign the index (the list of releases) again before it expires. It needs only the index key
    Refresh {
        /// The registry's folder
        dir: PathBuf,
        #[command(flatten)]
        keys: Keys,
        /// How long the index lasts
        #[arg(long, default_value_t = Publisher::VALID_DAYS, value_parser = clap::value_parser!(u16).range(1..))]
        days: u16,
        #[command(flatten)]
        shop: Shop,
    },
    /// Write the catalogue's web pages again, for example after adding installers. It needs no key
    Pages {
        /// The registry's folder
        dir: PathBuf,
    },
    /// Replace a lost or stolen index key. It needs the root key
    Rotate {
        /// The registry's folder
        dir: PathBuf,
        #[command(flatten)]
        keys: Keys,
        /// Leave the new key unencrypted
        #[arg(long)]
        no_password: bool,
    },
}

#[derive(clap::Args)]
struct Shop {
    /// The web page where you sell licence keys. The catalogue, `login` and refusals name it
    #[arg(long, value_name = "URL")]
    shop_url: Option<ShopUrl>,
}

impl Shop {
    fn announce(self, publisher: &mut Publisher) -> anyhow::Result<()> {
        Ok(self
            .shop_url
            .map_or(Ok(()), |url| publisher.set_shop_url(url))?)
    }
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        match self.action {
            Action::Add {
                name,
                url,
                key,
                default,
            } => add(app, &Registry::new(&name, &url, &key)?, default)?,
            Action::Remove { name } => {
                Registries::remove(&app.home, &name)?;
                output::status(GOOD, "Removed", name);
            }
            Action::List => list(&Registries::load(&app.home)?),
            Action::Init {
                dir,
                keys,
                no_password,
                name,
                shop,
            } => init(&dir, &keys, name, !no_password, shop)?,
            Action::Pages { dir } => {
                write_catalogue(&dir)?;
                output::status(
                    GOOD,
                    "Wrote",
                    format_args!("the pages of {}", dir.display()),
                );
            }
            Action::Refresh {
                dir,
                keys,
                days,
                shop,
            } => {
                let keys = keys.open();
                let mut publisher = Publisher::open(&dir, &keys)?;
                publisher.refresh(days)?;
                shop.announce(&mut publisher)?;
                let expires = publisher.index().expires();
                output::status(
                    GOOD,
                    "Refreshed",
                    format_args!("the index, until {expires}"),
                );
            }
            Action::Rotate {
                dir,
                keys,
                no_password,
            } => {
                Publisher::open(&dir, &keys.open_to_generate())?.rotate(!no_password)?;
                output::status(GOOD, "Replaced", "the index key, and revoked the old one");
                output::line("Give the new index.key to the job that runs `registry refresh`.");
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn add(app: &App, registry: &Registry, default: bool) -> anyhow::Result<()> {
    Registries::add(&app.home, registry, default)?;
    let (name, url) = (&registry.name, &registry.url);
    let role = if default { ", as the default" } else { "" };
    output::status(GOOD, "Added", format_args!("{name} at {url}{role}"));
    let registries = Registries::load(&app.home)?;
    if let Some(first) = registries
        .with_key(&registry.key)
        .filter(|first| first.name != *name)
    {
        let first = &first.name;
        output::warning(format_args!(
            "{first} has the same key, and locked packs are fetched from there"
        ));
    }
    Ok(())
}

fn list(registries: &Registries) {
    let row = |registry: &Registry| {
        let default = if registry.is_default() { "default" } else { "" };
        let (url, key) = (registry.url.to_string(), registry.key.to_string());
        [registry.name.clone(), url, key, default.to_owned()]
    };
    let rows: Vec<_> = registries.iter().map(row).collect();
    if rows.is_empty() {
        output::line(format_args!("You have no registries; {HOW_TO_ADD}."));
    } else {
        output::columns(["NAME", "URL", "KEY", ""], rows);
    }
}

fn init(dir: &Path, keys: &Keys, name: PackName, protect: bool, shop: Shop) -> anyhow::Result<()> {
    let key_dir = keys.open_to_generate();
    let reused = key_dir.has(KeyRole::Root);
    let add = format!("hookpack registry add {name} URL");
    let mut publisher = Publisher::init(dir, name, &key_dir, protect)?;
    shop.announce(&mut publisher)?;
    let (dir, keys) = (dir.display(), keys.folder.display());
    if reused {
        output::warning(format_args!(
            "{keys} had keys already; clients take two folders with one root key for the same registry"
        ));
    }
    output::status(
        GOOD,
        "Created",
        format_args!("a registry in {dir}, with its keys in {keys}"),
    );
    output::line("Back up root.key and keep it offline: it cannot be replaced.");
    output::line(format_args!(
        "Publish:  hookpack publish PACK_DIR --to {dir} --keys {keys}"
    ));
    output::line(format_args!(
        "Users:    {add} --key {}",
        publisher.root_key()
    ));
    Ok(())
}
