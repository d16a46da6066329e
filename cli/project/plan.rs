//! Working out every change to a scope's files before any is made.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use hookpack_packs::protocol::Scope;
use hookpack_registry::PackName;

use super::change::{self, Change, Original};
use super::lock::{Lock, Locked, Origin};
use super::settings::{self, Entry, Settings};
use super::{ManifestEdit, Place, Project, git_exclude, placed, wanted_entries};
use crate::sources::Chosen;

/// What a scope should hold. Packs that are in neither list stay as they are.
pub struct Target<'a> {
    pub manifest: &'a ManifestEdit,
    pub packs: &'a [Chosen],
    pub remove: BTreeSet<PackName>,
    /// How entries name the binary.
    pub program: &'a str,
}

pub struct Plan {
    place: Place,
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
    pub fn new(project: &Project, target: &Target) -> anyhow::Result<Self> {
        let (place, old) = (&project.place, &project.lock);
        let manifest = target.manifest.text();
        let present = project.settings()?.entries();
        let wanted = entries(
            project,
            target,
            manifest.as_deref().unwrap_or_default(),
            &present,
        );
        let managed = |pack: &str| {
            target.remove.contains(pack)
                || target
                    .packs
                    .iter()
                    .any(|chosen| chosen.name().as_str() == pack)
        };
        let rewired = rewired(&present, &wanted, managed);

        let mut lock = old.clone();
        let merged = settings::merge(
            project.settings_file.bytes.as_deref(),
            &wanted,
            managed,
            &mut lock.settings,
        );
        let merged = merged.map_err(|fault| project.refusal(fault))?;
        lock.created_folder |= !place.folder.exists();
        for chosen in target.packs {
            let locked = locked(
                chosen,
                old.packs.get(chosen.name()),
                rewired.contains(chosen.name().as_str()),
            )?;
            lock.packs.insert(chosen.name().clone(), locked);
        }
        let mut between = lock.clone();
        between.settings.absorb(&old.settings);
        lock.packs.retain(|name, _| !target.remove.contains(name));

        let mut warnings = lint(project, merged.as_deref().unwrap_or_default());
        let may_remove_folder = old.created_folder && !place.folder.is_symlink();
        Ok(Self {
            place: place.clone(),
            placed: placed::changes(place, old, &lock, target, &mut warnings)?,
            exclude: git_exclude::change(place, &lock)?,
            manifest: project.manifest_file.becomes(manifest),
            settings: project.settings_file.becomes(merged),
            lock: lock_change(&project.lock_file, old, &lock)?,
            lock_steps: {
                let first = lock_change(&project.lock_file, old, &between)?;
                let bytes = first
                    .as_ref()
                    .map_or(&project.lock_file.bytes, |change| &change.after)
                    .clone();
                let second = lock_change(
                    &Original {
                        bytes,
                        ..project.lock_file.clone()
                    },
                    &between,
                    &lock,
                )?;
                [first, second]
            },
            keep_folder: place
                .folder
                .parent()
                .filter(|_| may_remove_folder)
                .unwrap_or(&place.folder)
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
        placed::remember(&self.place, &self.placed)?;
        change::apply(&in_order)?;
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

fn entries(project: &Project, target: &Target, manifest: &str, present: &[Entry]) -> Vec<Entry> {
    let scope = project.place.scope;
    let for_pack = |chosen: &Chosen| {
        let name = chosen.name().as_str();
        // A team that has pointed its entries at a path means it.
        let own = present
            .iter()
            .find(|entry| scope == Scope::Project && entry.command.pack == name);
        let is_gone =
            |program: &&str| Path::new(program).is_absolute() && !Path::new(program).exists();
        let program = own
            .map(|entry| entry.command.program.as_str())
            .filter(|program| !is_gone(program));
        let program = program.unwrap_or(target.program);
        wanted_entries(
            chosen.pack.manifest(),
            scope,
            program,
            &project.config_file(name, manifest),
        )
    };
    target.packs.iter().flat_map(for_pack).collect()
}

fn rewired(
    present: &[Entry],
    wanted: &[Entry],
    managed: impl Fn(&str) -> bool,
) -> BTreeSet<String> {
    let gone = present
        .iter()
        .filter(|entry| managed(&entry.command.pack) && !wanted.contains(entry));
    let new = wanted.iter().filter(|entry| !present.contains(entry));
    gone.chain(new)
        .map(|entry| entry.command.pack.clone())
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
fn lock_change(file: &Original, old: &Lock, new: &Lock) -> anyhow::Result<Option<Change>> {
    Ok(if old == new {
        None
    } else {
        file.becomes(new.text()?)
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
