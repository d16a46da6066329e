//! Knowing a work tree by its content, in or out of git, without writing to the repository.
//!
//! A snapshot is a commit plus the files that differ from it, so taking one costs a `git status`.
//! Outside git there is no commit, and every file differs.

mod files;
mod repository;
mod store;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Context as _;
use serde::{Deserialize, Serialize};

use self::files::{Hasher, MAX_TEXT_BYTES};
pub(crate) use self::files::{
    MAX_FILES_OUTSIDE_GIT, at_latest, bytes_id, hash_into, is_generated, is_generated_name,
    is_settled, last_written, read_text,
};
pub(crate) use self::repository::{blobs, changes_by_path, committed_changes, status};
use self::store::Store;
use crate::shared::agent::Agent;
use crate::shared::fs::{fingerprint, slashed};
pub(crate) use crate::shared::git::Blob;
use crate::shared::git::Status;
use crate::shared::state::Home;

/// One file in two states. `None` is no file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Change {
    pub before: Option<Blob>,
    pub after: Option<Blob>,
}

/// By path from the top of the tree.
pub(crate) type Changes = BTreeMap<String, Change>;

/// All that git said of each checkout, ignored files too, by its top. The project's own comes first.
pub(crate) type Listings = Arc<Vec<(PathBuf, Status)>>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    format: u32,
    pub id: String,
    pub head: Option<String>,
    /// From the commit to the files on disk.
    pub uncommitted: Changes,
    /// This process took it, so the disk still looks like it.
    #[serde(skip)]
    is_live: bool,
    /// Empty outside git, and unless it is live.
    #[serde(skip)]
    pub listings: Listings,
}

impl Snapshot {
    const FORMAT: u32 = 1;

    fn new(head: Option<String>, mut uncommitted: Changes) -> Self {
        uncommitted
            .retain(|path, change| change.before != change.after && !Agent::writes_by_itself(path));
        let content = serde_json::to_vec(&(&head, &uncommitted)).expect("a snapshot is plain data");
        Self {
            format: Self::FORMAT,
            id: fingerprint(content),
            head,
            uncommitted,
            is_live: true,
            listings: Listings::default(),
        }
    }

    pub fn of_commit(commit: String) -> Self {
        Self {
            is_live: false,
            ..Self::new(Some(commit), Changes::new())
        }
    }
}

pub(crate) struct Tree {
    /// The top of the checkout, which may be above the project's root; outside git, the root.
    pub top: PathBuf,
    /// From the top to the root, with its final slash.
    prefix: String,
    in_git: bool,
    store: Store,
}

impl Tree {
    pub fn of(root: &Path, home: &Home) -> Self {
        let top = repository::top(root, home.user_dir());
        let in_git = top.is_some();
        let top = top.unwrap_or(root);
        let prefix = slashed(root.strip_prefix(top).unwrap_or(Path::new("")));
        Self {
            top: top.to_owned(),
            prefix: if prefix.is_empty() {
                prefix
            } else {
                prefix + "/"
            },
            in_git,
            store: Store::new(home.tree(root)),
        }
    }

    /// A path from the top, as seen from the project's root.
    pub fn local(&self, path: &str) -> String {
        let above = || "../".repeat(self.prefix.matches('/').count()) + path;
        path.strip_prefix(&self.prefix)
            .map_or_else(above, String::from)
    }

    /// The tree as it is now.
    pub fn snapshot(&self) -> anyhow::Result<Snapshot> {
        let mut hasher = Hasher::new(&self.store);
        let mut listings = Vec::new();
        let from_git = self
            .in_git
            .then(|| repository::snapshot(&self.top, &mut hasher, &mut listings));
        let mut snapshot = match from_git.transpose()?.flatten() {
            Some(snapshot) => snapshot,
            None => files::snapshot(&self.top, &mut hasher)?,
        };
        // The stamps only save time, and a sandbox may not let them be written.
        let _ = hasher.finish();
        listings.reverse();
        snapshot.listings = Arc::new(listings);
        Ok(snapshot)
    }

    /// Keeps a snapshot just taken, for a later process to [`recall`](Self::recall), with the text
    /// of each uncommitted file that is `worth_keeping`.
    pub fn keep(&self, snapshot: &Snapshot, worth_keeping: fn(&str) -> bool) -> anyhow::Result<()> {
        for (path, change) in &snapshot.uncommitted {
            if let Some(blob) = change.after.as_ref().filter(|_| worth_keeping(path)) {
                self.store
                    .keep_text(&blob.id, || read_text(&self.top.join(path)));
            }
        }
        self.store.keep(snapshot)
    }

    /// A file's content now, whether or not git lists it.
    pub fn content(&self, path: &str) -> Option<Blob> {
        Hasher::new(&self.store).content(&self.top.join(path))
    }

    pub fn recall(&self, id: &str) -> Option<Snapshot> {
        self.store.snapshot(id)
    }

    /// What differs between the snapshot with this id and another, if that can still be told.
    pub fn changes_since(&self, id: &str, new: &Snapshot) -> Option<Changes> {
        if id == new.id {
            return Some(Changes::new());
        }
        self.changes(&self.recall(id)?, new).ok()
    }

    /// The files whose content differs. Committing or staging a file does not change it.
    pub fn changes(&self, old: &Snapshot, new: &Snapshot) -> anyhow::Result<Changes> {
        let committed = committed_changes(&self.top, old.head.as_deref(), new.head.as_deref())?;
        let paths: BTreeSet<&String> = [&old.uncommitted, &committed, &new.uncommitted]
            .into_iter()
            .flat_map(BTreeMap::keys)
            .collect();
        let mut changes = Changes::new();
        let mut hasher = Hasher::new(&self.store);
        for path in paths {
            let (was, moved, is) = (
                old.uncommitted.get(path),
                committed.get(path),
                new.uncommitted.get(path),
            );
            let before = was.map(|c| &c.after).or(moved.or(is).map(|c| &c.before));
            let after = is.or(moved).map(|c| &c.after).or(was.map(|c| &c.before));
            let (before, after) = (before.cloned().flatten(), after.cloned().flatten());
            // Git may convert line ends as it commits, so the commit's id can differ from the disk's.
            let mut only_committed = || {
                new.is_live
                    && was.is_some()
                    && is.is_none()
                    && hasher.content(&self.top.join(path)) == before
            };
            if before != after && !only_committed() {
                changes.insert(path.clone(), Change { before, after });
            }
        }
        Ok(changes)
    }

    /// Whether a file on disk reads as it did after a change.
    pub fn is_as_left_by(&self, path: &str, change: &Change) -> bool {
        let then = self.text(change.after.as_ref());
        let texts = then.zip(read_text(&self.top.join(path)));
        texts.is_some_and(|(then, now)| then.lines().eq(now.lines()))
    }

    /// The files written since `time`, even if they now read as they did before.
    pub fn written_since(&self, time: SystemTime) -> impl Iterator<Item = String> {
        self.files().filter(move |path| {
            self.was_written_since(path, time) && !Agent::writes_by_itself(path)
        })
    }

    fn was_written_since(&self, path: &str, time: SystemTime) -> bool {
        let metadata = self.top.join(path).symlink_metadata();
        metadata.is_ok_and(|metadata| files::last_written(&metadata) > time)
    }

    /// Every file that is not ignored.
    pub fn files(&self) -> impl Iterator<Item = String> {
        files::walk(&self.top).map(|(name, _)| name)
    }

    pub fn text(&self, content: Option<&Blob>) -> Option<String> {
        self.texts(&[content]).ok()?.pop()?
    }

    /// The texts of files as they once were, from the copies kept with snapshots or else from git.
    pub fn texts(&self, contents: &[Option<&Blob>]) -> anyhow::Result<Vec<Option<String>>> {
        let kept = |content: Option<&Blob>| match content {
            Some(content) => self.store.text(&content.id),
            None => Some(String::new()),
        };
        let mut texts: Vec<_> = contents.iter().copied().map(kept).collect();
        let missing = texts
            .iter_mut()
            .zip(contents)
            .filter(|(text, _)| text.is_none());
        let (slots, ids): (Vec<_>, Vec<_>) = missing
            .filter_map(|(text, content)| Some((text, content.as_ref()?.id.as_str())))
            .unzip();
        if self.in_git && !ids.is_empty() {
            let blobs =
                repository::blobs(&self.top, &ids).context("cannot read earlier files from git")?;
            for (slot, blob) in slots.into_iter().zip(blobs) {
                let blob = blob.filter(|bytes| bytes.len() as u64 <= MAX_TEXT_BYTES);
                *slot = blob.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
            }
        }
        Ok(texts)
    }
}
