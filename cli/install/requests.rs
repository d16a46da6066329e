//! From the manifest's requests to wants that can be resolved, and back.

use hookpack_packs::Builtin;
use hookpack_registry::PackName;
use semver::{Comparator, Op, Version, VersionReq};

use crate::output::failure;
use crate::project::manifest::{RegistryRef, Request};
use crate::project::{ManifestEdit, Project};
use crate::registries::Registry;
use crate::sources::{Chosen, Source, Sources, Unsigned, Want};

/// The manifest's packs, each with its source, but for those that the caller decides itself.
pub fn manifest_wants<'a>(
    project: &Project,
    sources: &'a Sources,
    skip: impl Fn(&PackName) -> bool,
) -> anyhow::Result<Vec<Want<'a>>> {
    let want = |(name, request): (&PackName, &Request)| {
        let source = source_of(project, sources, request)?;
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
        .filter(|(name, request)| !skip(name) && request.location.is_none())
        .map(want)
        .collect()
}

/// The manifest's packs that come from a folder or from git. Those to `refresh` leave their locked commit.
pub fn manifest_unsigned(
    project: &Project,
    unsigned: &Unsigned,
    skip: impl Fn(&PackName) -> bool,
    refresh: impl Fn(&PackName) -> bool,
) -> anyhow::Result<Vec<Chosen>> {
    let located = project.manifest.packs().filter(|(name, _)| !skip(name));
    let located = located.filter_map(|(name, request)| Some((name, request.location.as_ref()?)));
    let fetch = |(name, location)| {
        let locked = project
            .lock
            .packs
            .get_key_value(name)
            .filter(|_| !refresh(name));
        let chosen = unsigned.fetch(location, locked)?;
        if chosen.name() != name {
            return Err(failure(
                format!(
                    "{}: the pack there is named {}, not {name}",
                    project.manifest.position_of(PackName::as_str(name)),
                    chosen.name()
                ),
                "use one name in both places",
            ));
        }
        Ok(chosen)
    };
    located.map(fetch).collect()
}

pub fn source_of<'a>(
    project: &Project,
    sources: &'a Sources,
    request: &Request,
) -> anyhow::Result<Source<'a>> {
    request
        .registry
        .as_ref()
        .map_or(Ok(Source::BuiltIn), |name| {
            sources.named_in(&project.manifest, name)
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
        location: None,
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
                "{} already has a registry named {}, whose key differs from yours",
                project.manifest_file.name, registry.name
            ),
            "add yours under another name with `hookpack registry add`",
        )),
        None => Ok(&registry.name),
    }
}
