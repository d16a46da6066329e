//! Working beside the other entries that the agent fires for the same event, all at once.
//!
//! A pack may be installed in several scopes, and should still answer once. But the agent may fire
//! only some of the entries: started in a subfolder, it skips the project's. So no entry counts on
//! another. Each locks a file named after the event, and steps aside only if that file says that
//! another scope has finished the very same event.

use std::cell::OnceCell;
use std::fs::{self, File, OpenOptions};
use std::io::{Seek, Write};
use std::thread::sleep;
use std::time::{Duration, Instant};

use hookpack_packs::internal::agent::vocabulary::STOP;
use hookpack_packs::internal::fs::fingerprint;
use hookpack_packs::internal::pack::GUARD;
use hookpack_packs::protocol::{Event, Outcome, Reply, Scope, StateDir};

use crate::installed::Installed;
use crate::project::ScopePaths;
use crate::project::lock::Lock;
use crate::project::subfolders;

/// At a stop the second reads what the first has run, so it waits even if they are in two entries.
const GATES_IN_ORDER: [&str; 2] = ["verify-gate", "evidence-gate"];
/// How long a wider scope lets a narrower one, whose settings should win, go first.
const HEAD_START: Duration = Duration::from_millis(150);
/// An answer older than this belongs to an earlier event that merely looked the same.
const FRESH_FOR: Duration = Duration::from_secs(5);

pub struct OtherEntries<'a> {
    installed: &'a Installed,
    /// The packs of this entry.
    packs: &'a [String],
    other_scopes: OnceCell<Vec<(ScopePaths, Lock)>>,
}

impl<'a> OtherEntries<'a> {
    pub fn new(installed: &'a Installed, packs: &'a [String]) -> Self {
        Self {
            installed,
            packs,
            other_scopes: OnceCell::new(),
        }
    }

    fn other_scopes(&self) -> &[(ScopePaths, Lock)] {
        self.other_scopes.get_or_init(|| {
            let Installed {
                home,
                root,
                paths: own,
                ..
            } = self.installed;
            let root = if own.scope == Scope::User {
                root
            } else {
                &own.root
            };
            let all = Scope::ALL
                .into_iter()
                .map(|scope| ScopePaths::new(scope, root, home));
            let managed = ScopePaths::new(Scope::User, root, &home.clone().managed(true));
            let others = all
                .chain([managed])
                .filter(|paths| paths.lock_path() != own.lock_path());
            others
                .filter_map(|paths| paths.read_lock().map(|lock| (paths, lock)))
                .collect()
        })
    }

    /// The other scopes that have this pack from the same source.
    fn scopes_with(&self, pack: &str) -> Vec<&ScopePaths> {
        let Some(own) = self.installed.lock.packs.get(pack) else {
            return Vec::new();
        };
        let has_it = |lock: &Lock| {
            lock.packs
                .get(pack)
                .is_some_and(|it| it.origin.has_source_of(&own.origin))
        };
        let scopes = self.other_scopes().iter().filter(|(_, lock)| has_it(lock));
        scopes.map(|(paths, _)| paths).collect()
    }

    /// Keeps the gates in order when they are in two entries. The lock is held while the first works.
    fn order_gates(&self, pack: &str, event: &Event, payload: &[u8]) -> Option<File> {
        let [first, second] = GATES_IN_ORDER;
        let is_here = |gate: &str| self.packs.iter().any(|it| it == gate);
        let is_elsewhere = |gate: &str| {
            let mut locks = self
                .other_scopes()
                .iter()
                .map(|(_, lock)| lock)
                .chain([&self.installed.lock]);
            !is_here(gate) && locks.any(|lock| lock.packs.contains_key(gate))
        };
        let other = if pack == first { second } else { first };
        if event.name != STOP || !GATES_IN_ORDER.contains(&pack) || !is_elsewhere(other) {
            return None;
        }
        let folder = self.installed.home.session(&event.session_id);
        // The first gate leaves this file once it has the lock, so the second waits no longer than it must.
        let name = format!("gates-{}", fingerprint(payload));
        if pack == second {
            let waiting = Instant::now();
            while fs::remove_file(folder.path().join(&name)).is_err()
                && waiting.elapsed() < HEAD_START
            {
                sleep(Duration::from_millis(1));
            }
        }
        let lock = folder.lock("gates").ok();
        if pack == first {
            // Without the file, the second only waits out the head start.
            let _ = folder.write(&name, b"");
        }
        lock
    }

    /// Does the `work`, unless the same pack in another scope has done it.
    pub fn run_once(
        &self,
        pack: &str,
        event: &Event,
        payload: &[u8],
        work: impl FnOnce() -> Reply,
    ) -> Reply {
        let work = || {
            let _lock = self.order_gates(pack, event, payload);
            work()
        };
        let (installed, others) = (self.installed, self.scopes_with(pack));
        if others.is_empty() {
            return work();
        }
        // Each scope's guard judges by its own rules, so that a project cannot loosen the user's.
        let rules = (pack == GUARD).then(|| {
            let origin = installed.lock.packs.get(pack).map(|locked| &locked.origin);
            format!("{:?}{origin:?}", installed.manifest.own_config(pack))
        });
        let name = fingerprint(
            [
                pack.as_bytes(),
                rules.unwrap_or_default().as_bytes(),
                payload,
            ]
            .concat(),
        );
        let folder = installed.home.session(&event.session_id).child("answers");
        let scope = installed.paths.scope;

        let started_at_root = installed
            .home
            .start_dir()
            .is_none_or(|start| start == installed.root)
            || subfolders::are_covered(&ScopePaths::new(
                Scope::Project,
                &installed.root,
                &installed.home,
            ));
        let goes_first = |other: &&ScopePaths| {
            let is_fired = |(it, lock): &(ScopePaths, Lock)| {
                it.name() == other.name() && lock.serves(event.agent())
            };
            let is_narrower =
                other.scope < scope && (other.scope == Scope::Local || started_at_root);
            (other.is_managed || is_narrower)
                && event.agent().profile().runs_hooks_at_once
                && self.other_scopes().iter().any(is_fired)
        };
        let never_yields = installed.paths.is_managed;
        if pack != GUARD && !never_yields && others.iter().any(goes_first) {
            let waiting = Instant::now();
            while !folder.path().join(&name).exists() && waiting.elapsed() < HEAD_START {
                sleep(Duration::from_millis(1));
            }
        }
        let Ok(mut answered) = Answered::open(&folder, &name) else {
            return work();
        };
        if never_yields || answered.by.is_empty() || answered.by.contains(&scope) {
            answered.by.clear();
            let reply = work();
            if reply.stops_agent() || reply.outcome() != Some(Outcome::CouldNotRun) {
                answered.add(scope);
            }
            return reply;
        }
        answered.add(scope);
        if answered.by.len() > others.len() {
            let _ = fs::remove_file(folder.path().join(&name));
        }
        Reply::silent()
    }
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
