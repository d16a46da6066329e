//! `hookpack info`.

use std::collections::BTreeMap;
use std::process::ExitCode;

use hookpack_packs::internal::agent::Agent;
use hookpack_registry::{Pack, PackName};
use semver::{Version, VersionReq};
use serde::Serialize;

use crate::app::App;
use crate::registries::Registries;
use crate::sources::{Offer, Source, Sources};
use crate::{consent, install, output};

/// Describe a pack: its versions, what it runs and when, and its settings
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hookpack info verify-gate")]
pub struct Args {
    pack: PackName,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The pack in the source that `install` would use, or else in the first that has it.
#[derive(Serialize)]
struct Report<'a> {
    name: &'a PackName,
    #[serde(flatten)]
    first: &'a Listing,
    also_in: &'a [Listing],
}

#[derive(Serialize)]
struct Listing {
    source: String,
    version: Version,
    description: String,
    requires: Option<VersionReq>,
    licensed: bool,
    versions: Vec<Release>,
    /// Absent when the pack could not be fetched, as without a licence.
    #[serde(flatten)]
    contents: Option<Contents>,
    #[serde(skip)]
    pack: Option<Pack>,
}

#[derive(Serialize)]
struct Release {
    version: Version,
    yanked: bool,
}

#[derive(Serialize)]
struct Contents {
    /// `None` unless it runs its own code.
    command: Option<Vec<String>>,
    events: Vec<String>,
    files: Vec<String>,
    dependencies: BTreeMap<PackName, VersionReq>,
    config: toml::Table,
    /// The ways in which it is weakened, for each agent in which it is.
    weakened: BTreeMap<Agent, Vec<String>>,
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let registries = Registries::load(&app.home)?;
        let sources = Sources::new(&registries, &app.home, false);
        let usual = sources.usual_for(&self.pack);
        let mut all: Vec<_> = sources.all().collect();
        all.sort_by_key(|source| source.key() != usual.key());
        let mut listings = Vec::new();
        for source in all {
            match source.offers(&self.pack) {
                Ok(offers) => listings.extend(Listing::new(source, &self.pack, &offers)),
                Err(error) => output::warning(format!("{error:#}")),
            }
        }
        let (first, also_in) = listings
            .split_first()
            .ok_or_else(|| sources.lacks(&self.pack))?;
        if self.json {
            output::json(&Report {
                name: &self.pack,
                first,
                also_in,
            })?;
        } else {
            for listing in &listings {
                listing.print(&self.pack);
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn weakened(pack: &Pack) -> BTreeMap<Agent, Vec<String>> {
    let ways = |agent| {
        install::limits(agent, [pack.manifest()])
            .into_keys()
            .collect::<Vec<_>>()
    };
    let all = Agent::ALL.into_iter().map(|agent| (agent, ways(agent)));
    all.filter(|(_, ways)| !ways.is_empty()).collect()
}

impl Listing {
    fn new(source: Source, name: &PackName, offers: &[Offer]) -> Option<Self> {
        let offer = Offer::on_show(offers).or(offers.last())?;
        let fetched = source
            .fetch(name, offer)
            .inspect_err(|error| output::warning(format!("cannot look inside {name}: {error:#}")));
        let pack = fetched.ok().map(|(pack, _)| pack);
        Some(Self {
            source: source.to_string(),
            version: offer.version.clone(),
            description: offer.description.clone(),
            requires: offer.requires.clone(),
            licensed: offer.licensed,
            versions: offers
                .iter()
                .rev()
                .map(|offer| Release {
                    version: offer.version.clone(),
                    yanked: offer.yanked,
                })
                .collect(),
            contents: pack.as_ref().map(|pack| Contents {
                command: pack.manifest().commands().next().map(<[_]>::to_vec),
                events: pack
                    .manifest()
                    .hooks
                    .iter()
                    .map(|hook| hook.event.clone())
                    .collect(),
                files: pack.placed_files().map(|(path, _)| path).collect(),
                dependencies: pack.manifest().dependencies.clone(),
                config: pack.manifest().config.clone(),
                weakened: weakened(pack),
            }),
            pack,
        })
    }

    fn print(&self, name: &PackName) {
        let licensed = if self.licensed { ", licensed" } else { "" };
        output::status(
            output::GOOD,
            name.as_str(),
            format!("{} ({}{licensed})", self.version, self.source),
        );
        output::detail("about", &self.description);
        let label = |release: &Release| {
            format!(
                "{}{}",
                release.version,
                if release.yanked { " (yanked)" } else { "" }
            )
        };
        output::detail(
            "versions",
            self.versions
                .iter()
                .map(label)
                .collect::<Vec<_>>()
                .join(", "),
        );
        self.requires
            .iter()
            .for_each(|requires| output::detail("needs", format!("hookpack {requires}")));
        let Some(pack) = &self.pack else { return };
        for (dependency, version) in &pack.manifest().dependencies {
            output::detail("needs", format!("{dependency} {version}"));
        }
        consent::describe(pack);
        for (agent, ways) in weakened(pack) {
            output::detail("weakened", format!("in {agent}: {}", ways.join("; ")));
        }
        for (key, default) in &pack.manifest().config {
            output::detail("setting", format!("{key} = {default}"));
        }
    }
}
