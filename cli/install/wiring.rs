//! One agent's settings file, as a plan leaves it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hookpack_packs::internal::agent::Agent;
use hookpack_packs::internal::agent::settings::{self, EVERY_PACK, Entry, Footprint, SettingsText};
use hookpack_packs::protocol::Scope;

use super::Target;
use super::entries::{Layout, Wanted};
use crate::project::lock::AgentFiles;
use crate::project::{FileSnapshot, Project};
use crate::sources::Chosen;
use crate::subscription::Subscription;

/// An agent's file lies at most this many folders below the project, or the user's home.
const MOST_FOLDERS: usize = 2;

pub(super) struct Wiring {
    pub agent: Agent,
    pub before: FileSnapshot,
    pub after: FileSnapshot,
    /// What the lock has to know to undo it.
    pub files: AgentFiles,
    /// The packs whose entries change.
    pub rewired: BTreeSet<String>,
    /// The entries are not as lock format 1 has them.
    pub needs_format_2: bool,
    pub warnings: Vec<String>,
}

impl Wiring {
    /// `packs` are all that the scope will have and whose files are at hand.
    pub fn new(
        agent: Agent,
        project: &Project,
        target: &Target,
        packs: &[&Chosen],
        layout: Layout,
    ) -> anyhow::Result<Self> {
        let before = project.settings_file_of(agent)?;
        let present = before.entries(agent)?;
        let is_served = target.manifest.agents().contains(&agent);
        let is_known = |pack: &str| {
            target.remove.contains(pack) || packs.iter().any(|it| it.name().as_str() == pack)
        };
        let mut locked = project.lock.packs.keys();
        let knows_all = locked.all(|name| is_known(name.as_str()));
        let managed = |pack: &str| match pack {
            EVERY_PACK => knows_all || !is_served,
            _ => is_known(pack) || (!is_served && project.lock.packs.contains_key(pack)),
        };
        let manifest = target.manifest.text().unwrap_or_default();
        let laid_out = |layout| {
            let wanted = Wanted {
                agent,
                project,
                manifest: &manifest,
                program: program(project, target, &present),
                layout,
            };
            let entries = || wanted.entries(packs, packs_sharing_entries(&present, managed));
            is_served.then(entries).unwrap_or_default()
        };
        let (wanted, per_pack) = (laid_out(layout), laid_out(Layout::EntryPerPack));

        let mut files = project.lock.files_of(agent);
        let bytes = before.bytes.as_deref();
        let merged = settings::merge_for(agent, bytes, &wanted, managed, &mut files.settings);
        let merged = merged.map_err(|fault| before.refusal(fault))?;
        if agent != Agent::Claude {
            let missing = before
                .real
                .ancestors()
                .skip(1)
                .take_while(|it| !it.exists());
            files.created_folders = files.created_folders.max(missing.count());
        }
        let after = FileSnapshot {
            bytes: merged.map(String::into_bytes),
            ..before.clone()
        };
        Ok(Self {
            warnings: warnings(agent, &before, &after),
            needs_format_2: wanted.len() != per_pack.len()
                || wanted.iter().any(|it| !per_pack.contains(it)),
            rewired: rewired(&present, &wanted, managed),
            agent,
            before,
            after,
            files,
        })
    }

    /// The footprint of the old file and the new together, for the lock that is written first.
    pub fn files_in_between(&self, old: &Footprint) -> AgentFiles {
        let mut files = self.files.clone();
        files.settings.absorb(old);
        files
    }

    /// The folders that were made for the file, innermost first, if it is now deleted.
    pub fn spare_folders(&self) -> impl Iterator<Item = PathBuf> {
        let is_deleted = self.before.bytes.is_some() && self.after.bytes.is_none();
        let made = self.files.created_folders.min(MOST_FOLDERS);
        let folders = self.before.real.ancestors().skip(1);
        folders
            .take(if is_deleted { made } else { 0 })
            .map(Path::to_owned)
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

fn warnings(agent: Agent, before: &FileSnapshot, after: &FileSnapshot) -> Vec<String> {
    let name = &after.name;
    let text = SettingsText::new(agent, after.bytes.as_deref().unwrap_or_default());
    let Some(settings) = text.as_ref().ok().and_then(|text| text.parse().ok()) else {
        return Vec::new();
    };
    let (entries, mut found) = (settings.entries().len(), Vec::new());
    if entries > 0 {
        let faults = settings.reasons_to_be_ignored();
        found.extend(
            faults
                .iter()
                .map(|fault| format!("{name}, {fault}\n{}", fault.fix)),
        );
    }
    let shrinks = || before.entries(agent).is_ok_and(|old| old.len() > entries);
    if agent.profile().reviews_entries && shrinks() && settings.handlers().len() > entries {
        found.push(format!(
            "if this changes the position of a hook of your own in {name}, {agent} asks you to review it again"
        ));
    }
    found
}
