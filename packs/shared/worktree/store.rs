//! Keeping snapshots, and copies of the uncommitted tests in them, outside the project.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::files::{Stamps, bytes_id};
use super::{Snapshot, Tree};
use crate::shared::fs::{fingerprint, read_hint};
use crate::shared::state::StateDir;

const SNAPSHOTS_KEPT: usize = 48;
/// A younger copy may belong to a snapshot that another process is still taking.
const TEXT_GRACE: Duration = Duration::from_mins(10);
/// As long as a session's own state is kept.
const PINNED_FOR: Duration = Duration::from_hours(30 * 24);

impl Tree {
    /// Spares these kept snapshots from pruning, in place of any that `holder` pinned before.
    pub fn pin(&self, holder: &str, ids: &[&str]) -> anyhow::Result<()> {
        let pins = self.store.folder.child("pins");
        pins.write(&fingerprint(holder), ids.join("\n").as_bytes())
    }
}

pub(crate) struct Store {
    folder: StateDir,
    snapshots: StateDir,
    texts: StateDir,
}

impl Store {
    pub fn new(folder: StateDir) -> Self {
        Self {
            snapshots: folder.child("snapshots"),
            texts: folder.child("texts"),
            folder,
        }
    }

    pub fn stamps(&self) -> Stamps {
        self.folder.load().unwrap_or_default()
    }

    pub fn set_stamps(&self, stamps: Stamps) -> anyhow::Result<()> {
        self.folder.update(|kept| *kept = stamps)
    }

    pub fn snapshot(&self, id: &str) -> Option<Snapshot> {
        let bytes = fs::read(self.snapshots.path().join(id)).ok()?;
        let snapshot: Snapshot = serde_json::from_slice(&bytes).ok()?;
        (snapshot.format == Snapshot::FORMAT).then_some(snapshot)
    }

    pub fn keep(&self, snapshot: &Snapshot) -> anyhow::Result<()> {
        let kept = File::options()
            .write(true)
            .open(self.snapshots.path().join(&snapshot.id));
        if kept
            .and_then(|file| file.set_modified(SystemTime::now()))
            .is_ok()
        {
            return Ok(());
        }
        self.snapshots
            .write(&snapshot.id, &serde_json::to_vec(snapshot)?)?;
        self.prune()
    }

    pub fn text(&self, id: &str) -> Option<String> {
        let bytes = fs::read(self.texts.path().join(id)).ok()?;
        let text = String::from_utf8_lossy(&bytes).into_owned();
        // A file that is not UTF-8 is not copied byte for byte, so its id says nothing of the copy.
        (bytes_id(&bytes) == id || text.contains('\u{fffd}')).then_some(text)
    }

    pub fn keep_text(&self, id: &str, text: impl Fn() -> Option<String>) {
        if !self.texts.path().join(id).exists()
            && let Some(text) = text()
        {
            // A full disk is reported by the snapshot's own write, which comes next.
            let _ = self.texts.write(id, text.as_bytes());
        }
    }

    fn pinned(&self) -> HashSet<PathBuf> {
        let mut pinned = HashSet::new();
        for (written, pin) in self.folder.child("pins").newest_first() {
            if written.elapsed().is_ok_and(|age| age > PINNED_FOR) {
                let _ = fs::remove_file(&pin);
            }
            pinned.extend(
                read_hint(&pin)
                    .lines()
                    .map(|id| self.snapshots.path().join(id)),
            );
        }
        pinned
    }

    /// Drops the older half once there are twice too many, so that the work is seldom done.
    fn prune(&self) -> anyhow::Result<()> {
        let mut snapshots = self.snapshots.newest_first();
        if snapshots.len() <= 2 * SNAPSHOTS_KEPT {
            return Ok(());
        }
        let pinned = self.pinned();
        let mut older = snapshots.split_off(SNAPSHOTS_KEPT);
        snapshots.extend(older.extract_if(.., |(_, file)| pinned.contains(file)));
        if older.len() <= SNAPSHOTS_KEPT {
            return Ok(());
        }
        for (_, old) in older {
            let _ = fs::remove_file(old);
        }
        let kept = snapshots
            .iter()
            .filter_map(|(_, file)| self.snapshot(file.file_name()?.to_str()?));
        let changes = kept.flat_map(|snapshot| snapshot.uncommitted.into_values());
        let in_use: HashSet<String> = changes
            .filter_map(|change| Some(change.after?.id))
            .collect();
        for (written, text) in self.texts.newest_first() {
            let id = text.file_name().unwrap_or_default().to_string_lossy();
            if !in_use.contains(&*id) && written.elapsed().is_ok_and(|age| age > TEXT_GRACE) {
                let _ = fs::remove_file(&text);
            }
        }
        self.set_stamps(Stamps::default())
    }
}
