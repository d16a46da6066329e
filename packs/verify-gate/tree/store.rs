//! Keeping snapshots, and copies of the uncommitted tests in them, outside the project.

use std::collections::HashSet;
use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use super::Snapshot;
use super::files::Stamps;
use crate::protocol::StateDir;
use crate::verify_gate::state::newest_first;

const SNAPSHOTS_KEPT: usize = 48;
/// A younger copy may belong to a snapshot that another process is still taking.
const TEXT_GRACE: Duration = Duration::from_mins(10);

pub(super) struct Store {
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
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn keep_text(&self, id: &str, bytes: &[u8]) {
        if !self.texts.path().join(id).exists() {
            // A full disk is reported by the snapshot's own write, which comes next.
            let _ = self.texts.write(id, bytes);
        }
    }

    /// Drops the older half once there are twice too many, so that the work is seldom done.
    fn prune(&self) -> anyhow::Result<()> {
        let mut snapshots = newest_first(&self.snapshots);
        if snapshots.len() <= 2 * SNAPSHOTS_KEPT {
            return Ok(());
        }
        for old in snapshots.split_off(SNAPSHOTS_KEPT) {
            let _ = fs::remove_file(old.path);
        }
        let kept = snapshots
            .iter()
            .filter_map(|file| self.snapshot(&file.name));
        let changes = kept.flat_map(|snapshot| snapshot.uncommitted.into_values());
        let in_use: HashSet<String> = changes
            .filter_map(|change| Some(change.after?.id))
            .collect();
        for text in newest_first(&self.texts) {
            if !in_use.contains(&text.name) && text.is_older_than(TEXT_GRACE) {
                let _ = fs::remove_file(text.path);
            }
        }
        self.set_stamps(Stamps::default())
    }
}
