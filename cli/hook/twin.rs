//! One answer to each event when a pack is installed in several scopes.
//!
//! The client may fire only some of the entries: started in a subfolder, it skips the project's.
//! So an entry steps aside only once it sees that another has finished the very same event.

use std::fs::{self, File, OpenOptions};
use std::io::{Seek, Write};
use std::thread::sleep;
use std::time::{Duration, Instant};

use hookpack_packs::protocol::{Event, Outcome, Reply, Scope, StateDir};
use hookpack_registry::Digest;

use super::Installed;
use crate::project::Place;

/// How long a wider scope lets a narrower one, whose settings should win, go first.
const HEAD_START: Duration = Duration::from_millis(150);
/// An answer older than this belongs to an earlier event that merely looked the same.
const FRESH_FOR: Duration = Duration::from_secs(5);

/// Does the `work`, unless the same pack in another scope has done it.
pub fn once(
    installed: &Installed,
    event: &Event,
    payload: &[u8],
    work: impl FnOnce() -> Reply,
) -> Reply {
    let twins = twins(installed);
    if twins.is_empty() {
        return work();
    }
    // Each scope's guard judges by its own rules, so that a project cannot loosen the user's.
    let is_guard = installed.name == "command-guard";
    let rules = is_guard.then(|| {
        format!(
            "{:?}{:?}",
            installed.manifest.own_config(installed.name),
            installed.locked.as_ref().map(|locked| &locked.origin)
        )
    });
    let name = Digest::of(
        &[
            installed.name.as_bytes(),
            rules.unwrap_or_default().as_bytes(),
            payload,
        ]
        .concat(),
    )
    .to_string();
    let folder = installed.home.session(&event.session_id).child("answers");
    let scope = installed.place.scope;

    let started_at_root = installed
        .home
        .start_dir()
        .is_none_or(|start| start == installed.root);
    if !is_guard
        && twins
            .iter()
            .any(|twin| *twin < scope && (*twin == Scope::Local || started_at_root))
    {
        let waiting = Instant::now();
        while !folder.path().join(&name).exists() && waiting.elapsed() < HEAD_START {
            sleep(Duration::from_millis(1));
        }
    }
    let Ok(mut answered) = Answered::open(&folder, &name) else {
        return work();
    };
    if answered.by.is_empty() || answered.by.contains(&scope) {
        answered.by.clear();
        let reply = work();
        if reply.stops_agent() || reply.outcome() != Some(Outcome::CouldNotRun) {
            answered.add(scope);
        }
        return reply;
    }
    answered.add(scope);
    if answered.by.len() > twins.len() {
        let _ = fs::remove_file(folder.path().join(&name));
    }
    Reply::silent()
}

/// The other scopes that have this pack from the same source.
fn twins(installed: &Installed) -> Vec<Scope> {
    let Some(own) = &installed.locked else {
        return Vec::new();
    };
    let root = if installed.place.scope == Scope::User {
        installed.root
    } else {
        &installed.place.root
    };
    let is_twin = |scope: &Scope| {
        let place = Place::new(*scope, root, installed.home);
        place.lock_path() != installed.place.lock_path()
            && place
                .locks(installed.name)
                .is_some_and(|other| other.origin.key() == own.origin.key())
    };
    Scope::ALL.into_iter().filter(is_twin).collect()
}

/// The scopes that are done with an event. The file stays locked while one of them works.
struct Answered {
    file: File,
    by: Vec<Scope>,
}

impl Answered {
    fn open(folder: &StateDir, name: &str) -> anyhow::Result<Self> {
        let file = folder.open(name, OpenOptions::new().read(true).write(true))?;
        file.lock()?;
        let is_fresh = file.metadata()?.modified()?.elapsed().unwrap_or_default() < FRESH_FOR;
        let by = serde_json::from_reader(&file)
            .ok()
            .filter(|_| is_fresh)
            .unwrap_or_default();
        Ok(Self { file, by })
    }

    /// If this cannot be written, the other entry answers too, which is the safe way to fail.
    fn add(&mut self, scope: Scope) {
        self.by.push(scope);
        let text = serde_json::to_vec(&self.by).unwrap_or_default();
        let _ = self
            .file
            .set_len(0)
            .and_then(|()| self.file.rewind())
            .and_then(|()| self.file.write_all(&text));
    }
}
