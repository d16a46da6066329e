//! The path that install, upgrade, uninstall and config share: plan, then show it or apply it.

mod agents;
mod config;
mod edit_rules;
mod entries;
mod git_exclude;
mod placed;
mod plan;
mod requests;
mod wiring;

use std::collections::BTreeSet;

use hookpack_packs::protocol::{Home, Scope};
use hookpack_registry::PackName;

pub use agents::{add_agents, is_in_use, limits, obstacles, remove_agents};
pub use config::config_problems;
pub use edit_rules::offer_edit_rules;
pub use entries::{Layout, Wanted, wanted_entries};
pub use plan::{Plan, Target};
pub use requests::{caret, manifest_unsigned, manifest_wants, record, source_of};

use crate::consent::Pending;
use crate::output;
use crate::project::subfolders;
use crate::project::{ManifestEdit, Project};
use crate::prompt::ApplyOptions;
use crate::sources::{Chosen, Source, Sources};

/// The plan after which the scope holds these packs and no others.
pub fn plan_exactly(
    home: &Home,
    project: &Project,
    manifest: &ManifestEdit,
    packs: &[Chosen],
    program: &str,
    layout: Layout,
) -> anyhow::Result<Plan> {
    config::check_config(project, packs)?;
    Plan::new(
        home,
        project,
        &Target {
            manifest,
            packs,
            remove: leftovers(project, packs),
            program,
            layout,
        },
    )
}

/// The locked packs that are no longer among those chosen.
fn leftovers(project: &Project, chosen: &[Chosen]) -> BTreeSet<PackName> {
    let is_chosen = |name: &PackName| chosen.iter().any(|pack| pack.name() == name);
    project
        .lock
        .packs
        .keys()
        .filter(|name| !is_chosen(name))
        .cloned()
        .collect()
}

/// Applies a plan and names the files that changed, or for a dry run prints it as a diff.
pub fn apply(
    home: &Home,
    plan: &Plan,
    packs: &[Chosen],
    options: ApplyOptions,
    announce: impl FnOnce(),
) -> anyhow::Result<()> {
    let pending = Pending::show(home, &plan.paths, packs)?;
    let has_relays = plan.paths.scope == Scope::Project && subfolders::are_covered(&plan.paths);
    if options.dry_run {
        plan.changes()
            .for_each(|change| output::diff(&change.diff()));
        if has_relays && plan.changes().next().is_some() {
            let name = Scope::Local.settings_name();
            output::line(format_args!(
                "The entries for subfolders in {name} would be changed to match."
            ));
        }
        let outcome = if plan.changes().next().is_some() {
            "nothing was written"
        } else {
            "nothing would change"
        };
        output::status(output::QUIET, "Dry run:", outcome);
    } else {
        pending.obtain(home, options.yes)?;
        plan.apply()?;
        announce();
        for (label, deleted) in [("Wrote", false), ("Deleted", true)] {
            let files = plan
                .changes()
                .filter(|change| change.after.is_none() == deleted);
            let names: Vec<_> = files.map(|change| change.file.name.as_str()).collect();
            if !names.is_empty() {
                output::status(output::GOOD, label, names.join(", "));
            }
        }
        if has_relays && let Some(name) = subfolders::cover(&plan.paths)? {
            output::status(
                output::GOOD,
                "Updated",
                format_args!("{name}, for sessions that start in a subfolder"),
            );
        }
    }
    plan.warnings.iter().for_each(output::warning);
    plan.briefings.iter().for_each(agents::Briefing::print);
    Ok(())
}

/// A line for each pack that came, went, moved or had its entries fixed.
pub fn announce(project: &Project, sources: &Sources, plan: &Plan, packs: &[Chosen]) {
    for chosen in packs {
        let (name, version) = (chosen.name(), &chosen.pack.manifest().version);
        let source = sources
            .with_key(chosen.origin.key())
            .unwrap_or(Source::BuiltIn);
        let source = chosen
            .origin
            .location()
            .map_or(source.to_string(), ToString::to_string);
        match project
            .lock
            .packs
            .get(name)
            .filter(|old| old.origin.has_source_of(&chosen.origin))
        {
            None => output::status(
                output::GOOD,
                "Installed",
                format!("{name} {version} ({source})"),
            ),
            Some(old) if old.version != *version && !chosen.was_locked => {
                let verb = if old.version < *version {
                    "Upgraded"
                } else {
                    "Downgraded"
                };
                output::status(
                    output::GOOD,
                    verb,
                    format!("{name} {} -> {version} ({source})", old.version),
                );
            }
            Some(old) if old.origin != chosen.origin => output::status(
                output::GOOD,
                "Updated",
                format!("{name} {version} ({source})"),
            ),
            Some(_) if plan.rewired.contains(name.as_str()) => output::status(
                output::GOOD,
                "Updated",
                format!("the hooks of {name} {version}"),
            ),
            Some(_) => output::status(
                output::QUIET,
                "Up to date:",
                format!("{name} {version} ({source})"),
            ),
        }
    }
    for name in leftovers(project, packs) {
        output::status(output::GOOD, "Removed", name);
    }
}
