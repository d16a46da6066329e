//! `hookpack uninstall`.

use std::collections::BTreeSet;
use std::process::ExitCode;

use hookpack_packs::internal::agent::Agent;
use hookpack_registry::PackName;

use super::ScopeFlag;
use crate::app::{App, not_installed};
use crate::install::{Layout, Plan, Target};
use crate::output::{self, failure};
use crate::project::Project;
use crate::prompt::ApplyOptions;
use crate::{binary, install};

/// Remove packs, and restore the agent's settings file
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookpack uninstall evidence-gate
  hookpack uninstall --all
  hookpack uninstall --agent gemini
  hookpack uninstall command-guard --scope user --dry-run")]
pub struct Args {
    /// The packs. Their settings stay in the manifest
    #[arg(value_name = "PACK", required_unless_present_any = ["all", "agents"])]
    packs: Vec<PackName>,
    /// Remove every pack of the scope
    #[arg(long, conflicts_with = "packs")]
    all: bool,
    /// Remove every pack from this agent only
    #[arg(long = "agent", value_name = "NAME", conflicts_with_all = ["packs", "all"])]
    agents: Vec<Agent>,
    #[command(flatten)]
    scope: ScopeFlag,
    /// Print the changes as a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub fn run(mut self, app: &App) -> anyhow::Result<ExitCode> {
        let paths = app.paths(self.scope.scope.get());
        let _lock = paths.lock(&app.home)?;
        let project = Project::load(paths)?;
        let entries = project.settings()?.entries();
        if self.all {
            let in_entries = entries
                .iter()
                .flat_map(|entry| &entry.command.packs)
                .filter_map(|it| it.parse().ok());
            let listed = project
                .manifest
                .packs()
                .map(|(name, _)| name)
                .chain(project.lock.packs.keys());
            self.packs = listed.cloned().chain(in_entries).collect();
            if self.packs.is_empty() {
                output::line(format_args!(
                    "No pack is installed in {} scope.",
                    project.paths.name()
                ));
            }
        }
        let staying = || {
            project
                .manifest
                .packs()
                .filter(|(name, _)| !self.packs.contains(name))
        };
        let needed = project.lock.needed_by(staying().map(|(name, _)| name));

        let mut manifest = project.edit_manifest()?;
        for name in self.packs.iter().collect::<BTreeSet<_>>() {
            let was_listed = manifest.remove(&["packs", name.as_str()]);
            let user = needed.iter().find(|user| {
                project
                    .lock
                    .packs
                    .get(**user)
                    .is_some_and(|pack| pack.dependencies.contains(name))
            });
            if let Some(user) = user {
                return Err(failure(
                    format!("{user} depends on {name}"),
                    format!(
                        "uninstall both: hookpack uninstall {user} {name}{}",
                        project.paths.flag()
                    ),
                ));
            }
            let has_entries = entries
                .iter()
                .any(|entry| entry.command.names(name.as_str()));
            if !was_listed && !has_entries && !project.lock.packs.contains_key(name) {
                return Err(not_installed(app, &project, name));
            }
        }
        for (_, request) in project.manifest.packs() {
            let unused = |alias: &&String| {
                !staying().any(|(_, other)| other.registry.as_ref() == Some(alias))
            };
            if let Some(alias) = request.registry.as_ref().filter(unused) {
                manifest.remove(&["registries", alias]);
            }
        }

        if !self.agents.is_empty() {
            install::remove_agents(&project, &mut manifest, &self.agents)?;
        } else if staying().next().is_none() {
            manifest.set_agents(&[Agent::Claude].into())?;
        }

        let going = project.lock.needed_by(&self.packs);
        let remove: BTreeSet<_> = going.difference(&needed).copied().cloned().collect();
        let target = Target {
            manifest: &manifest,
            packs: &[],
            remove,
            program: binary::BARE,
            layout: Layout::keeping(&project, &[]),
        };
        let plan = Plan::new(&app.home, &project, &target)?;
        let options = ApplyOptions {
            dry_run: self.dry_run,
            yes: false,
        };
        let announce = || {
            target
                .remove
                .iter()
                .for_each(|name| output::status(output::GOOD, "Removed", name));
        };
        install::apply(&app.home, &plan, &[], options, announce)?;
        Ok(ExitCode::SUCCESS)
    }
}
