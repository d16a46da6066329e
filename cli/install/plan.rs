//! Working out every change to a scope's files before any is made.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use hookpack_packs::internal::agent::Agent;
use hookpack_packs::protocol::Home;
use hookpack_registry::PackName;

use super::agents::Briefing;
use super::entries::Layout;
use super::wiring::Wiring;
use super::{git_exclude, placed};
use crate::project::lock::{Lock, Locked, Origin};
use crate::project::{self, Change, FileSnapshot, ManifestEdit, Project, ScopePaths};
use crate::sources::{self, Chosen};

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
    /// A file for each agent.
    settings: Vec<Change>,
    /// The folders that were made for a settings file that goes.
    spare_folders: Vec<PathBuf>,
    pub(super) briefings: Vec<Briefing>,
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
        let served = target.manifest.agents();
        let has_others = served != BTreeSet::from([Agent::Claude]);
        let layout = if has_others {
            Layout::EntryPerEvent
        } else {
            target.layout
        };
        // The packs that stay share entries with those that come and go.
        let is_named = |name: &PackName| {
            target.remove.contains(name) || target.packs.iter().any(|it| it.name() == name)
        };
        let staying = old.packs.iter().filter(|(name, _)| !is_named(name));
        let staying: Vec<Chosen> = staying
            .filter(|_| layout == Layout::EntryPerEvent)
            .filter_map(|(name, locked)| sources::installed(home, name, locked).ok())
            .collect();
        let packs: Vec<&Chosen> = target.packs.iter().chain(&staying).collect();
        let is_concerned =
            |agent: &Agent| *agent == Agent::Claude || served.contains(agent) || old.serves(*agent);
        let agents = Agent::ALL.into_iter().filter(is_concerned);
        let wirings = agents.map(|agent| Wiring::new(agent, project, target, &packs, layout));
        let wirings: Vec<Wiring> = wirings.collect::<anyhow::Result<_>>()?;
        let rewired: BTreeSet<_> = wirings.iter().flat_map(|it| it.rewired.clone()).collect();
        let needs_format_2 = has_others || wirings.iter().any(|it| it.needs_format_2);

        let mut lock = old.clone();
        lock.created_folder |= !paths.folder.exists();
        for chosen in target.packs {
            let locked = locked(
                chosen,
                old.packs.get(chosen.name()),
                rewired.contains(chosen.name().as_str()) && layout == Layout::EntryPerEvent,
            )?;
            lock.packs.insert(chosen.name().clone(), locked);
        }
        let has_unsigned = lock.packs.values().any(|it| it.origin.location().is_some());
        lock.format.0 = if needs_format_2 || has_unsigned { 2 } else { 1 };
        let mut between = lock.clone();
        between.format.0 = lock.format.0.max(old.format.0);
        lock.agents.clear();
        for wiring in &wirings {
            let (agent, is_served) = (wiring.agent, served.contains(&wiring.agent));
            let both = wiring.files_in_between(&old.files_of(agent).settings);
            let is_listed = has_others && is_served;
            between.set_files(agent, both, is_listed || old.agents.contains_key(&agent));
            lock.set_files(agent, wiring.files.clone(), is_listed);
        }
        lock.packs.retain(|name, _| !target.remove.contains(name));

        let mut warnings = wirings.iter().flat_map(|it| it.warnings.clone()).collect();
        let is_briefed = |it: &&Wiring| served.contains(&it.agent) && !target.packs.is_empty();
        let brief = |it: &Wiring| Briefing::new(it.agent, project, target.packs, &it.after);
        let change = |it: &Wiring| it.before.change_to(it.after.bytes.clone());
        let manifest = target.manifest.text();
        let may_remove_folder = old.created_folder && !paths.folder.is_symlink();
        Ok(Self {
            paths: paths.clone(),
            placed: placed::changes(paths, old, &lock, target, &mut warnings)?,
            exclude: git_exclude::change(paths, &lock, manifest.is_some())?,
            manifest: project.manifest_file.change_to(manifest),
            settings: wirings.iter().filter_map(change).collect(),
            spare_folders: wirings.iter().flat_map(Wiring::spare_folders).collect(),
            briefings: wirings.iter().filter(is_briefed).map(brief).collect(),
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

    /// The changes to the files that have to agree.
    pub fn core_changes(&self) -> impl Iterator<Item = &Change> {
        self.settings.iter().chain(&self.manifest).chain(&self.lock)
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
        let core = lock_first
            .iter()
            .chain(&self.manifest)
            .chain(&self.settings);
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
                let is_own = folder.starts_with(&self.keep_folder) && *folder != self.keep_folder;
                (is_own && folder.starts_with(&self.paths.folder))
                    || folder.starts_with(self.paths.shared_skills())
            }) {
                let _ = fs::remove_dir(folder);
            }
        }
        for folder in &self.spare_folders {
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }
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
