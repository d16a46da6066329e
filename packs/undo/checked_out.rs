//! Committed files that are not on the disk what they are in git.
//!
//! Filters and line-end settings change a file's bytes as it is checked out, and git keeps only one
//! bit of its mode. Git calls such a file clean, so it has to be found and copied before it changes.

use std::collections::BTreeMap;
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use super::Config;
use super::disk::Disk;
use crate::shared::history::{Held, Inventory, Version};
use crate::shared::state::Stored;
use crate::shared::worktree::last_written;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct CheckedOut {
    /// For each such file, its id in git and what the disk had for that.
    pub files: BTreeMap<String, (String, Version)>,
    /// The files that were last written before this have all been read.
    surveyed: Option<SystemTime>,
    /// When the unfinished survey began, and how many files it has been through.
    progress: Option<(SystemTime, usize)>,
}

impl Stored for CheckedOut {
    const NAME: &'static str = "checked-out";
}

impl CheckedOut {
    /// What the disk had for a committed version.
    pub fn on_disk(&self, name: &str, committed: Version) -> Version {
        let known = self.files.get(name).filter(|(id, _)| *id == committed.id);
        known.map_or(committed, |(_, version)| version.clone())
    }

    pub fn note(&mut self, name: &str, committed: &Version, on_disk: &Version) {
        if committed == on_disk {
            self.files.remove(name);
        } else {
            self.files
                .insert(name.to_owned(), (committed.id.clone(), on_disk.clone()));
        }
    }

    /// Reads the clean files that are new since the last survey. Returns whether it got to the end in
    /// time; if not, the next one goes on from there.
    pub fn survey(
        &mut self,
        disk: &mut Disk,
        now: &Inventory,
        config: Config,
        time: Duration,
    ) -> anyhow::Result<bool> {
        let history = disk.history;
        let mut files = Vec::new();
        for (folder, head) in &now.heads {
            let committed = history.commits().changes(None, Some(head))?.into_iter();
            files.extend(
                committed
                    .filter_map(|(path, it)| Some((history.path(folder).join(path), it.after?))),
            );
        }
        let (began, done) = self.progress.take().unwrap_or((SystemTime::now(), 0));
        let copies = self
            .files
            .values()
            .map(|(_, it)| history.copies().size(&it.id));
        let mut taken: u64 = copies.sum();
        let mut deadline = None;
        for (number, (path, blob)) in files.into_iter().enumerate().skip(done) {
            if Instant::now() > *deadline.get_or_insert_with(|| Instant::now() + time) {
                self.progress = Some((began, number));
                return Ok(false);
            }
            let name = history.name(&path);
            if let Some(committed) = disk.plain(&blob).filter(|_| !now.files.contains_key(&name))
                && let Ok(Some(file)) = disk.find(&path)
                && self.surveyed.is_none_or(|then| last_written(&file) > then)
                && file.len() <= config.max_file()
                && taken + file.len() <= config.max_store() / 4
            {
                let before = disk.written;
                let version = disk.read(&path, &file, Some(&committed));
                taken += disk.written - before;
                if version.held != Held::Nowhere {
                    self.note(&name, &committed, &version);
                }
            }
        }
        self.surveyed = Some(began);
        Ok(true)
    }
}
