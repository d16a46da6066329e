//! `hookpack list`.

use std::collections::BTreeSet;
use std::process::ExitCode;

use hookpack_packs::protocol::Scope;
use hookpack_registry::PackName;
use semver::{Version, VersionReq};
use serde::Serialize;

use crate::app::App;
use crate::output;
use crate::project::Project;
use crate::project::lock::{Locked, Origin};
use crate::registries::Registries;
use crate::sources::{Offer, Sources};

/// Show the installed packs in every scope, and which are outdated
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hookpack list --json")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row {
    name: PackName,
    version: Version,
    scope: &'static str,
    source: String,
    /// `None` for a pack that is only a dependency.
    requirement: Option<VersionReq>,
    /// `None` when its registry could not be asked.
    latest: Option<Version>,
    outdated: bool,
    yanked: bool,
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let registries = Registries::load(&app.home)?;
        let sources = Sources::new(&registries, &app.home, false);
        let (mut rows, mut unreachable) = (Vec::new(), BTreeSet::new());
        for paths in app
            .all_paths()
            .into_iter()
            .chain([app.managed().paths(Scope::User)])
        {
            let project = Project::load(paths)?;
            for (name, locked) in &project.lock.packs {
                rows.push(row(&project, &sources, name, locked, &mut unreachable));
            }
            for (name, _) in project
                .manifest
                .packs()
                .filter(|(name, _)| !project.lock.packs.contains_key(*name))
            {
                output::warning(format!(
                    "{name} is in {} but not installed; run `hookpack install{}`",
                    project.manifest_file.name,
                    project.paths.flag()
                ));
            }
        }
        if self.json {
            output::json(&rows)?;
        } else if rows.is_empty() {
            output::line("No packs are installed. `hookpack install` puts in the three gates.");
        } else {
            output::columns(
                ["PACK", "VERSION", "SCOPE", "SOURCE", "NOTE"],
                rows.iter().map(Row::cells),
            );
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn row(
    project: &Project,
    sources: &Sources,
    name: &PackName,
    locked: &Locked,
    unreachable: &mut BTreeSet<String>,
) -> Row {
    let location = locked.origin.location();
    let source = sources
        .with_key(locked.origin.key())
        .filter(|_| location.is_none());
    let mut offers = Vec::new();
    if let Some(source) = source.filter(|source| !unreachable.contains(&source.to_string())) {
        offers = source.offers(name).unwrap_or_else(|error| {
            output::warning(format!("cannot tell what is outdated: {error:#}"));
            unreachable.insert(source.to_string());
            Vec::new()
        });
    }
    let latest = Offer::latest(&offers).map(|offer| offer.version.clone());
    // What runs of a built-in pack is this binary's version, whatever minimum the lock names.
    let version = latest
        .clone()
        .filter(|_| locked.origin == Origin::BuiltIn)
        .unwrap_or(locked.version.clone());
    Row {
        name: name.clone(),
        scope: project.paths.name(),
        source: (location
            .map(ToString::to_string)
            .or(source.map(|it| it.to_string())))
        .unwrap_or("a registry that you have not added".into()),
        requirement: project
            .manifest
            .request(name.as_str())
            .map(|request| request.version.clone()),
        outdated: latest.as_ref().is_some_and(|latest| *latest > version),
        yanked: offers
            .iter()
            .any(|offer| offer.yanked && offer.version == version),
        latest,
        version,
    }
}

impl Row {
    fn cells(&self) -> [String; 5] {
        let newer = self
            .latest
            .as_ref()
            .filter(|_| self.outdated)
            .map(|latest| format!("outdated: {latest} is out"));
        let notes = [
            self.yanked.then(|| "yanked".to_owned()),
            newer,
            self.requirement
                .is_none()
                .then(|| "a dependency".to_owned()),
        ];
        let notes = notes.into_iter().flatten().collect::<Vec<_>>().join("; ");
        [
            self.name.to_string(),
            self.version.to_string(),
            self.scope.to_string(),
            self.source.clone(),
            notes,
        ]
    }
}
