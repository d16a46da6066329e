//! `hookpack upgrade`.

use std::process::ExitCode;

use hookpack_registry::PackName;

use super::ScopeFlag;
use crate::app::{App, not_installed};
use crate::install::Layout;
use crate::output::{self, failure};
use crate::project::Project;
use crate::prompt::ApplyOptions;
use crate::registries::Registries;
use crate::sources::{Offer, Policy, Sources, Unsigned, Want, resolve};
use crate::{binary, install};

/// Upgrade packs to the newest version that the manifest allows
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookpack upgrade
  hookpack upgrade acme-lint --latest --dry-run")]
pub struct Args {
    /// The packs; all of them if none is named
    #[arg(value_name = "PACK")]
    packs: Vec<PackName>,
    #[command(flatten)]
    scope: ScopeFlag,
    /// Take the newest version even if the manifest does not allow it, and update the manifest
    #[arg(long)]
    latest: bool,
    /// Print the changes as a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Agree to changed code, changed files or new events
    #[arg(long, short)]
    yes: bool,
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let paths = app.paths(self.scope.scope.get());
        let program = binary::program_for(paths.scope)?;
        let _lock = paths.lock(&app.home)?;
        let project = Project::load(paths)?;
        let registries = Registries::load(&app.home)?;
        let sources = Sources::new(&registries, &app.home, false);
        let policy = self.policy(app, &project)?;

        let mut manifest = project.edit_manifest()?;
        let mut wants = install::manifest_wants(&project, &sources, |_| false)?;
        let mut held_back = Vec::new();
        for want in wants
            .iter_mut()
            .filter(|want| policy.upgrade.contains(&want.name))
        {
            let Some(beyond) = newest_beyond(want)? else {
                continue;
            };
            if self.latest {
                want.version = install::caret(&beyond.version);
                install::record(&project, &mut manifest, want)?;
            } else {
                held_back.push(format!(
                    "{} {} is past the manifest's {}; --latest takes it",
                    want.name, beyond.version, want.version
                ));
            }
        }
        let fetcher = Unsigned {
            home: &app.home,
            paths: &project.paths,
            offline: false,
        };
        let unsigned = install::manifest_unsigned(
            &project,
            &fetcher,
            |_| false,
            |name| policy.upgrade.contains(name),
        )?;
        let packs = resolve(wants, unsigned, &sources, &project.lock, &policy)?;

        let plan = install::plan_exactly(
            &app.home,
            &project,
            &manifest,
            &packs,
            &program,
            Layout::EntryPerEvent,
        )?;
        let options = ApplyOptions {
            dry_run: self.dry_run,
            yes: self.yes,
        };
        install::apply(&app.home, &plan, &packs, options, || {
            install::announce(&project, &sources, &plan, &packs);
        })?;
        for note in held_back {
            output::status(output::DOUBTFUL, "Note:", note);
        }
        Ok(ExitCode::SUCCESS)
    }

    /// The named packs move, and with them what they depend on.
    fn policy(&self, app: &App, project: &Project) -> anyhow::Result<Policy> {
        let installed = project
            .lock
            .needed_by(project.manifest.packs().map(|(name, _)| name));
        if let Some(absent) = self.packs.iter().find(|name| !installed.contains(name)) {
            return Err(not_installed(app, project, absent));
        }
        if installed.is_empty() {
            return Err(failure(
                format!("no packs are installed in {} scope", project.paths.name()),
                "run `hookpack install`, or pass --scope",
            ));
        }
        let moving = if self.packs.is_empty() {
            installed
        } else {
            project.lock.needed_by(&self.packs)
        };
        Ok(Policy {
            upgrade: moving.into_iter().cloned().collect(),
            ..Policy::default()
        })
    }
}

/// The newest release that runs here, if it is later than any that the requirement allows.
fn newest_beyond(want: &Want) -> anyhow::Result<Option<Offer>> {
    let mut offers = want.source.offers(&want.name)?;
    let allowed = offers
        .iter()
        .rfind(|offer| want.version.matches(&offer.version))
        .map(|offer| offer.version.clone());
    let is_beyond = |offer: &&Offer| {
        allowed
            .as_ref()
            .is_none_or(|allowed| offer.version > *allowed)
    };
    if let Some(newest) = Offer::latest(&offers).filter(is_beyond) {
        newest.warn_if_too_new(&want.name);
    }
    offers.retain(Offer::runs_here);
    Ok(Offer::latest(&offers).filter(is_beyond).cloned())
}
