//! The path that install, upgrade, uninstall and config share: plan, then show it or apply it.

use std::collections::BTreeSet;

use hookpack_packs::Builtin;
use hookpack_packs::protocol::Home;
use hookpack_registry::PackName;
use semver::{Comparator, Op, Version, VersionReq};

use crate::consent::Pending;
use crate::output::{self, failure};
use crate::project::manifest::{Manifest, RegistryRef, Request};
use crate::project::{ManifestEdit, Plan, Project};
use crate::registries::Registry;
use crate::sources::{Catalogue, Chosen, Source, Want, code_of};

/// The manifest's packs, each with its source, but for those that the caller decides itself.
pub fn manifest_wants<'a>(
    project: &Project,
    catalogue: &'a Catalogue,
    skip: impl Fn(&PackName) -> bool,
) -> anyhow::Result<Vec<Want<'a>>> {
    let want = |(name, request): (&PackName, &Request)| {
        let source = source_of(project, catalogue, request)?;
        let is_unknown = source.key().is_none() && Builtin::named(name.as_str()).is_none();
        // One that is locked comes from a newer hookpack, and resolution says so.
        if is_unknown && !project.lock.packs.contains_key(name) {
            return Err(source
                .lacks(name)
                .context(project.manifest.position_of(name.as_str())));
        }
        Ok(Want {
            name: name.clone(),
            version: request.version.clone(),
            source,
            by: None,
        })
    };
    project
        .manifest
        .packs()
        .filter(|(name, _)| !skip(name))
        .map(want)
        .collect()
}

pub fn source_of<'a>(
    project: &Project,
    catalogue: &'a Catalogue,
    request: &Request,
) -> anyhow::Result<Source<'a>> {
    request
        .registry
        .as_ref()
        .map_or(Ok(Source::BuiltIn), |name| {
            catalogue.named_in(&project.manifest, name)
        })
}

pub fn caret(version: &Version) -> VersionReq {
    let Version {
        major,
        minor,
        patch,
        pre,
        ..
    } = version.clone();
    [Comparator {
        op: Op::Caret,
        major,
        minor: Some(minor),
        patch: Some(patch),
        pre,
    }]
    .into_iter()
    .collect()
}

/// Writes a want into the manifest, with its registry, unless it is there already.
pub fn record(project: &Project, edit: &mut ManifestEdit, want: &Want) -> anyhow::Result<()> {
    let old = project.manifest.request(want.name.as_str());
    let registry = want.source.registry();
    let alias = registry
        .map(|registry| alias_of(project, registry, old))
        .transpose()?;
    let request = Request {
        version: want.version.clone(),
        registry: alias.cloned(),
    };
    if old != Some(&request) {
        edit.set_request(want.name.as_str(), &request)?;
    }
    match registry.zip(alias) {
        Some((registry, alias)) if !project.manifest.registries.contains_key(alias) => edit
            .add_registry(
                alias,
                &RegistryRef {
                    url: registry.url.to_string(),
                    key: registry.key.clone(),
                },
            ),
        _ => Ok(()),
    }
}

/// The manifest's name for a registry, or else the user's.
fn alias_of<'a>(
    project: &'a Project,
    registry: &'a Registry,
    old: Option<&Request>,
) -> anyhow::Result<&'a String> {
    let known = &project.manifest.registries;
    let same_key = known
        .iter()
        .filter(|(_, known)| known.key == registry.key)
        .map(|(name, _)| name);
    let is_in_use = |name: &&String| old.is_some_and(|old| old.registry.as_ref() == Some(name));
    match same_key.max_by_key(is_in_use) {
        Some(name) => Ok(name),
        None if known.contains_key(&registry.name) => Err(failure(
            format!(
                "{} already has a registry named {}, with another key than yours",
                project.manifest_file.name, registry.name
            ),
            "add yours under another name with `hookpack registry add`",
        )),
        None => Ok(&registry.name),
    }
}

/// The locked packs that are no longer among those chosen.
pub fn leftovers(project: &Project, chosen: &[Chosen]) -> BTreeSet<PackName> {
    let is_chosen = |name: &PackName| chosen.iter().any(|pack| pack.name() == name);
    project
        .lock
        .packs
        .keys()
        .filter(|name| !is_chosen(name))
        .cloned()
        .collect()
}

/// What the pack's code would reject in its section of `manifest`.
pub fn config_problems(project: &Project, chosen: &Chosen, manifest: &str) -> Vec<String> {
    let (name, pack) = (chosen.name().as_str(), chosen.pack.manifest());
    if let Some(code) = code_of(pack) {
        return code
            .config_problems(&project.config_file(name, manifest))
            .iter()
            .map(ToString::to_string)
            .collect();
    }
    Manifest::parse(&project.manifest_file.name, manifest).map_or_else(
        |error| vec![error.to_string()],
        |manifest| manifest.script_config_problems(name, &pack.config),
    )
}

pub fn check_config(project: &Project, packs: &[Chosen]) -> anyhow::Result<()> {
    project.manifest.doubts.iter().for_each(output::warning);
    let manifest = project.manifest_file.text()?;
    let problems: Vec<_> = packs
        .iter()
        .flat_map(|chosen| config_problems(project, chosen, manifest))
        .collect();
    if problems.is_empty() {
        return Ok(());
    }
    Err(failure(
        problems.join("\n"),
        "mend it there, or remove it with `hookpack config unset PACK.KEY`",
    ))
}

/// What the user said on the command line about going ahead.
#[derive(Clone, Copy, Default)]
pub struct Go {
    pub dry_run: bool,
    pub yes: bool,
}

/// Applies a plan and names the files that changed, or for a dry run prints it as a diff.
pub fn carry_out(
    home: &Home,
    plan: &Plan,
    packs: &[Chosen],
    go: Go,
    announce: impl FnOnce(),
) -> anyhow::Result<()> {
    let pending = Pending::show(home, packs)?;
    if go.dry_run {
        plan.changes().for_each(|change| print_diff(&change.diff()));
        let outcome = if plan.changes().next().is_some() {
            "nothing was written"
        } else {
            "nothing would change"
        };
        output::status(output::QUIET, "Dry run:", outcome);
    } else {
        pending.obtain(home, go.yes)?;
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
    }
    plan.warnings.iter().for_each(output::warning);
    Ok(())
}

fn print_diff(diff: &str) {
    for line in diff.lines() {
        let style = match line.as_bytes().first() {
            Some(b'+') => output::GOOD,
            Some(b'-') => output::BAD,
            Some(b'@') => output::QUIET,
            _ => anstyle::Style::new(),
        };
        output::styled(style, line.trim_end_matches('\r'));
    }
}

/// A line for each pack that came, went, moved or had its entries mended.
pub fn announce(project: &Project, catalogue: &Catalogue, plan: &Plan, packs: &[Chosen]) {
    for chosen in packs {
        let (name, version) = (chosen.name(), &chosen.pack.manifest().version);
        let source = catalogue
            .with_key(chosen.origin.key())
            .unwrap_or(Source::BuiltIn);
        match project
            .lock
            .packs
            .get(name)
            .filter(|old| old.origin.key() == chosen.origin.key())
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
