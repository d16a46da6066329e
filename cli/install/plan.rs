//! Working out every change to a scope's files before any is made.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use hookpack_packs::internal::agent::settings::{self, Entry, Settings};
use hookpack_packs::protocol::{Home, Scope};
use hookpack_registry::PackName;

use super::entries::{Layout, wanted_entries};
use super::{git_exclude, placed};
use crate::project::lock::{Lock, Locked, Origin};
use crate::project::{self, Change, FileSnapshot, ManifestEdit, Project, ScopePaths};
use crate::sources::{self, Chosen};
use crate::subscription::Subscription;

/// What a scope should hold. Packs that are in neither list stay as they are.
pub struct Target<'a> {
    pub manifest: &'a ManifestEdit,
    pub packs: &'a [Chosen],
    pub remove: BTreeSet<PackName>,
    /// How entries name the binary.
    pub program: &'a str,
    pub layout: Layout,
}

pub struct Plan {
    pub(super) paths: ScopePaths,
    placed: Vec<Change>,
    exclude: Option<Change>,
    manifest: Option<Change>,
    settings: Option<Change>,
    /// The lock, straight from its old content to its new.
    lock: Option<Change>,
    /// The same in two steps, before and after the settings. In between it knows the old and the
    /// new, so that a run that is killed there can be finished or undone by the next.
    lock_steps: [Option<Change>; 2],
    /// Folders that a deletion may remove, if it leaves them empty, lie below this one.
    keep_folder: PathBuf,
    /// The packs whose entries change.
    pub rewired: BTreeSet<String>,
    pub warnings: Vec<String>,
}

impl Plan {
    pub fn new(home: &Home, project: &Project, target: &Target) -> anyhow::Result<Self> {
        let (paths, old) = (&project.paths, &project.lock);
        let manifest = target.manifest.text();
        let present = project.settings()?.entries();
        // The packs that stay share entries with those that come and go.
        let is_named = |name: &PackName| {
            target.remove.contains(name) || target.packs.iter().any(|it| it.name() == name)
        };
        let staying = old.packs.iter().filter(|(name, _)| !is_named(name));
        let staying: Vec<Chosen> = staying
            .filter(|_| target.layout == Layout::EntryPerEvent)
            .filter_map(|(name, locked)| sources::installed(home, name, locked).ok())
            .collect();
        let packs: Vec<&Chosen> = target.packs.iter().chain(&staying).collect();
        let managed = |pack: &str| {
            target.remove.contains(pack) || packs.iter().any(|it| it.name().as_str() == pack)
        };
        let (text, program) = (
            manifest.as_deref().unwrap_or_default(),
            program(project, target, &present),
        );
        let laid_out = |layout| {
            wanted_entries(
                project,
                text,
                &packs,
                packs_sharing_entries(&present, managed),
                program,
                layout,
            )
        };
        let wanted = laid_out(target.layout);
        let per_pack = laid_out(Layout::EntryPerPack);
        let needs_format_2 =
            wanted.len() != per_pack.len() || wanted.iter().any(|it| !per_pack.contains(it));
        let rewired = rewired(&present, &wanted, managed);

        let mut lock = old.clone();
        let merged = settings::merge(
            project.settings_file.bytes.as_deref(),
            &wanted,
            managed,
            &mut lock.settings,
        );
        let merged = merged.map_err(|fault| project.refusal(fault))?;
        lock.created_folder |= !paths.folder.exists();
        for chosen in target.packs {
            let locked = locked(
                chosen,
                old.packs.get(chosen.name()),
                rewired.contains(chosen.name().as_str()) && target.layout == Layout::EntryPerEvent,
            )?;
            lock.packs.insert(chosen.name().clone(), locked);
        }
        let has_unsigned = lock.packs.values().any(|it| it.origin.location().is_some());
        lock.format.0 = if needs_format_2 || has_unsigned { 2 } else { 1 };
        let mut between = lock.clone();
        between.settings.absorb(&old.settings);
        lock.packs.retain(|name, _| !target.remove.contains(name));

        let mut warnings = lint(project, merged.as_deref().unwrap_or_default());
        let may_remove_folder = old.created_folder && !paths.folder.is_symlink();
        Ok(Self {
            paths: paths.clone(),
            placed: placed::changes(paths, old, &lock, target, &mut warnings)?,
            exclude: git_exclude::change(paths, &lock)?,
            manifest: project.manifest_file.change_to(manifest),
            settings: project.settings_file.change_to(merged),
            lock: lock_change(&project.lock_file, old, &lock)?,
            lock_steps: {
                let first = lock_change(&project.lock_file, old, &between)?;
                let bytes = first
                    .as_ref()
                    .map_or(&project.lock_file.bytes, |change| &change.after)
                    .clone();
                let second = lock_change(
                    &FileSnapshot {
                        bytes,
                        ..project.lock_file.clone()
                    },
                    &between,
                    &lock,
                )?;
                [first, second]
            },
            keep_folder: paths
                .folder
                .parent()
                .filter(|_| may_remove_folder)
                .unwrap_or(&paths.folder)
                .to_owned(),
            rewired,
            warnings,
        })
    }

    /// The changes to the three files that have to agree.
    pub fn core_changes(&self) -> impl Iterator<Item = &Change> {
        [&self.settings, &self.manifest, &self.lock]
            .into_iter()
            .flatten()
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.core_changes().chain(&self.placed).chain(&self.exclude)
    }

    pub fn apply(&self) -> anyhow::Result<()> {
        let [lock_first, lock_last] = &self.lock_steps;
        let (unlist, list) = match &self.exclude {
            Some(change) if lock_last.is_some() => (Some(change), None),
            change => (None, change.as_ref()),
        };
        let core = [lock_first, &self.manifest, &self.settings]
            .into_iter()
            .flatten();
        let in_order: Vec<_> = list
            .into_iter()
            .chain(&self.placed)
            .chain(core)
            .chain(unlist)
            .chain(lock_last)
            .collect();
        placed::remember(&self.paths, &self.placed)?;
        project::apply(&in_order)?;
        for deleted in in_order.iter().filter(|change| change.after.is_none()) {
            let folders = deleted.file.real.ancestors().skip(1);
            for folder in folders.take_while(|folder| {
                folder.starts_with(&self.keep_folder) && *folder != self.keep_folder
            }) {
                let _ = fs::remove_dir(folder);
            }
        }
        Ok(())
    }
}

/// How the entries name the binary. A team that has pointed its entries at a path means it.
fn program<'a>(project: &Project, target: &Target<'a>, present: &'a [Entry]) -> &'a str {
    let is_gone = |program: &&str| Path::new(program).is_absolute() && !Path::new(program).exists();
    let is_kept = project.paths.scope == Scope::Project || target.packs.is_empty();
    let mut programs = present.iter().map(|entry| entry.command.program.as_str());
    programs
        .find(|it| is_kept && !is_gone(it))
        .unwrap_or(target.program)
}

/// The packs that share an entry with a `managed` one but are not known otherwise, as when their
/// files have not been fetched. They keep that entry's matcher.
fn packs_sharing_entries(present: &[Entry], managed: impl Fn(&str) -> bool) -> Vec<Subscription> {
    let mut found = Vec::new();
    for entry in present
        .iter()
        .filter(|it| it.command.packs.iter().any(|pack| managed(pack)))
    {
        found.extend(
            entry
                .command
                .packs
                .iter()
                .filter(|pack| !managed(pack))
                .map(|pack| Subscription {
                    pack: pack.clone(),
                    event: entry.event.to_string(),
                    matcher: entry.matcher.as_deref().map(String::from),
                    timeout: None,
                    fail_closed: false,
                }),
        );
    }
    found
}

fn rewired(
    present: &[Entry],
    wanted: &[Entry],
    managed: impl Fn(&str) -> bool,
) -> BTreeSet<String> {
    let gone = present.iter().filter(|entry| !wanted.contains(entry));
    let new = wanted.iter().filter(|entry| !present.contains(entry));
    gone.chain(new)
        .flat_map(|entry| entry.command.packs.iter().cloned())
        .filter(|pack| managed(pack))
        .collect()
}

/// A built-in pack's minimum rises only when an older binary would write something else.
fn locked(chosen: &Chosen, old: Option<&Locked>, rewired: bool) -> anyhow::Result<Locked> {
    let manifest = chosen.pack.manifest();
    let new = Locked {
        version: manifest.version.clone(),
        origin: chosen.origin.clone(),
        dependencies: manifest.dependencies.keys().cloned().collect(),
        files: placed::digests(&chosen.pack)?,
    };
    let same_otherwise = |old: &&Locked| {
        **old
            == Locked {
                version: old.version.clone(),
                ..new.clone()
            }
    };
    let stays = new.origin == Origin::BuiltIn && chosen.was_locked && !rewired;
    Ok(old
        .filter(|_| stays)
        .filter(same_otherwise)
        .cloned()
        .unwrap_or(new))
}

/// Compared by meaning, so that a checkout's CRLF or a newer binary's extra keys cause no rewrite.
fn lock_change(file: &FileSnapshot, old: &Lock, new: &Lock) -> anyhow::Result<Option<Change>> {
    Ok(if old == new {
        None
    } else {
        file.change_to(new.text()?)
    })
}

fn lint(project: &Project, merged: &str) -> Vec<String> {
    let Ok(settings) = Settings::parse(merged.as_bytes()) else {
        return Vec::new();
    };
    if settings.entries().is_empty() {
        return Vec::new();
    }
    let name = &project.settings_file.name;
    settings
        .reasons_to_be_ignored()
        .iter()
        .map(|fault| format!("{name}, {fault}\n{}", fault.fix))
        .collect()
}
