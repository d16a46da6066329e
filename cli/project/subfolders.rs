//! Keeping the project's hooks on for an agent that is started in a subfolder.
//!
//! There Claude Code skips the project's settings, but reads the local ones. So those get a relay
//! for each of the project's entries, which does that entry's work only in such a session.

use std::path::Path;

use anyhow::Context as _;
use hookpack_packs::internal::agent::matcher;
use hookpack_packs::internal::agent::settings::{
    self, Entry, Footprint, HookCommand, RELAY, Settings,
};
use hookpack_packs::internal::fs::{MAX_DOCUMENT, fingerprint, read};
use hookpack_packs::internal::git::Checkout;
use hookpack_packs::internal::state::OWN_FOLDER;
use hookpack_packs::protocol::vocabulary::default_timeout;
use hookpack_packs::protocol::{Home, Scope, StateDir, Stored};
use serde::{Deserialize, Serialize};

use super::{Change, FileSnapshot, ScopePaths, apply};
use crate::output::failure;

/// What was added to the local settings besides the relays.
#[derive(Default, Serialize, Deserialize)]
struct Added(Footprint);

impl Stored for Added {
    const NAME: &'static str = "relays";
}

fn state(paths: &ScopePaths) -> StateDir {
    let project = fingerprint(paths.root.as_os_str().as_encoded_bytes());
    paths.state.child("relays").child(&project)
}

fn entries(paths: &ScopePaths, scope: Scope) -> anyhow::Result<Vec<Entry>> {
    let path = paths.folder.join(scope.settings_name());
    let bytes = read(&path, MAX_DOCUMENT);
    let bytes = bytes.with_context(|| format!("cannot read {}", path.display()))?;
    let settings = Settings::parse(bytes.as_deref().unwrap_or_default())
        .map_err(|fault| failure(format!("{}, {fault}", path.display()), fault.fix))?;
    Ok(settings.entries_and_relays())
}

/// The agent finds none in a file that cannot be read.
fn relays(paths: &ScopePaths) -> Vec<Entry> {
    let mut all = entries(paths, Scope::Local).unwrap_or_default();
    all.retain(|entry| entry.command.names(RELAY));
    all
}

pub fn are_covered(paths: &ScopePaths) -> bool {
    !relays(paths).is_empty()
}

/// Whether the relays are those that the project's entries call for, as they may not be after a pull.
pub fn are_current(paths: &ScopePaths) -> bool {
    let present = relays(paths);
    wanted(paths).is_ok_and(|wanted| {
        present.len() == wanted.len() && wanted.iter().all(|entry| present.contains(entry))
    })
}

/// One relay for each event, even where the project has an entry for each pack.
fn wanted(paths: &ScopePaths) -> anyhow::Result<Vec<Entry>> {
    let mut all = entries(paths, Scope::Project)?;
    all.sort_by(|a, b| a.event.cmp(&b.event));
    let relay = |group: &[Entry]| {
        let first = &group[0];
        let seconds = group
            .iter()
            .map(|it| it.timeout.unwrap_or_else(|| default_timeout(&it.event)));
        Entry {
            event: first.event.clone(),
            matcher: matcher::union(group.iter().map(|it| it.matcher.as_deref())).map(Into::into),
            command: HookCommand {
                packs: vec![RELAY.to_owned()],
                fallback: None,
                ..first.command.clone()
            },
            timeout: Some(seconds.fold(0, u64::saturating_add)),
            fail_closed: group.iter().any(|it| it.fail_closed),
        }
    };
    Ok(all.chunk_by(|a, b| a.event == b.event).map(relay).collect())
}

/// Makes the relays match the project's entries, and gives the file's name if that changed it.
pub fn cover(paths: &ScopePaths) -> anyhow::Result<Option<String>> {
    let name = Scope::Local.settings_name();
    let file = FileSnapshot::read(paths, &paths.folder.join(name))?;
    let (wanted, Added(mut footprint)) = (wanted(paths)?, state(paths).load()?);
    let merged = settings::merge(
        file.bytes.as_deref(),
        &wanted,
        |it| it == RELAY,
        &mut footprint,
    );
    let merged = merged.map_err(|fault| failure(format!("{}, {fault}", file.name), fault.fix))?;
    let Some(change) = file.change_to(merged) else {
        return Ok(None);
    };
    let exclude = keep_out_of_git(paths, !wanted.is_empty())?;
    apply(&exclude.iter().chain([&change]).collect::<Vec<_>>())?;
    state(paths).update(|added: &mut Added| added.0 = footprint)?;
    if change.after.is_none() {
        // The folder goes too, if the relays were the last thing in it.
        let _ = std::fs::remove_dir(&paths.folder);
    }
    Ok(Some(file.name))
}

/// Lists the local settings in the clone's own exclude file, or unlists them.
fn keep_out_of_git(paths: &ScopePaths, is_listed: bool) -> anyhow::Result<Option<Change>> {
    let Some(checkout) = Checkout::at(&paths.root) else {
        return Ok(None);
    };
    let file = FileSnapshot::read(paths, &checkout.common_dir().join("info/exclude"))?;
    let name = Scope::Local.settings_name();
    let lines = format!("\n# hookpack's relays\n/{OWN_FOLDER}/{name}\n");
    let others = file.text()?.replace(&lines, "");
    let text = if is_listed { others + &lines } else { others };
    Ok(file.change_to(Some(text)))
}

/// The packs that a relay runs for an event: none where the agent has read the project's settings.
pub fn relayed_packs(home: &Home, event: &str) -> anyhow::Result<Vec<String>> {
    let paths = |root: &Path| ScopePaths::new(Scope::Project, root, home);
    let start = home.start_dir();
    let folders = start.into_iter().flat_map(Path::ancestors).map(paths);
    let project = folders
        .take_while(|it| !it.is_misplaced(home))
        .find(|it| it.lock_path().exists());
    let Some(project) = project.filter(|it| Some(&*it.root) != start) else {
        return Ok(Vec::new());
    };
    let entries = entries(&project, Scope::Project)?.into_iter();
    let firing = entries.filter(|it| *it.event == *event);
    Ok(firing.flat_map(|it| it.command.packs).collect())
}
