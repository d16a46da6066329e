//! The published folder, and its signed index, which says what is licensed.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use hookpack_registry::{Index, PackName, PublicKey};
use semver::Version;
use tokio::sync::RwLock;

use super::files::Stamp;

/// A folder that is being copied in may be whole a moment later.
const RETRY_AFTER: Duration = Duration::from_millis(250);

pub struct Site {
    folder: PathBuf,
    signature: PathBuf,
    root: Option<PublicKey>,
    state: RwLock<Loaded>,
}

struct Loaded {
    /// The last one that passed verification.
    index: Arc<Index>,
    /// Of `index.minisig`, at the last attempt.
    stamp: Option<Stamp>,
    failed: Option<Instant>,
}

impl Loaded {
    fn is_settled(&self, stamp: Option<Stamp>) -> bool {
        self.stamp == stamp && self.failed.is_none_or(|at| at.elapsed() < RETRY_AFTER)
    }
}

impl Site {
    pub fn open(folder: PathBuf, root: Option<PublicKey>) -> anyhow::Result<Self> {
        let signature = folder.join("index.minisig");
        let stamp = Stamp::of(&signature).ok();
        let index = Arc::new(Index::from_folder(&folder, root.as_ref())?);
        Ok(Self {
            folder,
            signature,
            root,
            state: RwLock::new(Loaded {
                index,
                stamp,
                failed: None,
            }),
        })
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    /// `None` if there is no such release.
    pub(super) async fn is_licensed(&self, name: &PackName, version: &Version) -> Option<bool> {
        let index = self.index().await;
        let releases = index.releases(name);
        let place = releases.binary_search_by(|release| release.version.cmp(version));
        Some(releases[place.ok()?].licensed)
    }

    /// Whether the index in the folder verifies and has not expired.
    pub(super) async fn is_current(&self) -> bool {
        self.index().await.expires() > jiff::Timestamp::now()
            && self.state.read().await.failed.is_none()
    }

    /// Read again whenever its signature has changed.
    async fn index(&self) -> Arc<Index> {
        let stamp = Stamp::of(&self.signature).ok();
        {
            let state = self.state.read().await;
            if state.is_settled(stamp) {
                return state.index.clone();
            }
        }
        let mut state = self.state.write().await;
        if !state.is_settled(stamp) {
            let read = || Index::from_folder(&self.folder, self.root.as_ref());
            match tokio::task::block_in_place(read) {
                Ok(index) => (state.index, state.failed) = (Arc::new(index), None),
                Err(error) => {
                    tracing::error!("keeping the last good index: {error}");
                    state.failed = Some(Instant::now());
                }
            }
            state.stamp = stamp;
        }
        state.index.clone()
    }
}
