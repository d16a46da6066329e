//! Checking keys at speed with no cache, so that a revocation holds from the very next request.
//!
//! Requests that arrive while one query runs share the next. Each is thus answered by a query
//! that began after it arrived, and the database sees one query at a time under any load.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Context as _;
use tokio::sync::{mpsc, oneshot};

use super::database::PATIENCE;
use super::{Database, KeyHash, Record};

const MAX_BATCH: usize = 512;
const MAX_WAITING: usize = 16 * MAX_BATCH;

/// The database did not answer. The cause is in the log.
#[derive(Debug, Clone, Copy)]
pub struct Unavailable;

type Question = (KeyHash, oneshot::Sender<Option<Arc<Record>>>);

pub struct Lookup(mpsc::Sender<Question>);

impl Lookup {
    pub fn start(database: Database) -> Self {
        let (sender, mut receiver) = mpsc::channel(MAX_WAITING);
        tokio::spawn(async move {
            let mut batch = Vec::new();
            while receiver.recv_many(&mut batch, MAX_BATCH).await > 0 {
                if let Err(error) = answer(&database, std::mem::take(&mut batch)).await {
                    tracing::error!("{error:#}");
                }
            }
        });
        Self(sender)
    }

    pub async fn find(&self, hash: KeyHash) -> Result<Option<Arc<Record>>, Unavailable> {
        let (sender, receiver) = oneshot::channel();
        self.0.try_send((hash, sender)).map_err(|_| Unavailable)?;
        receiver.await.map_err(|_| Unavailable)
    }
}

/// On failure the questions are dropped, which their askers see.
async fn answer(database: &Database, batch: Vec<Question>) -> anyhow::Result<()> {
    let mut hashes: Vec<KeyHash> = batch.iter().map(|(hash, _)| *hash).collect();
    hashes.sort_unstable();
    hashes.dedup();
    let found = tokio::time::timeout(PATIENCE, database.find_all(&hashes)).await;
    let found = found.context("the database did not answer")??;
    let found: HashMap<_, _> = found
        .into_iter()
        .map(|(hash, record)| (hash, Arc::new(record)))
        .collect();
    for (hash, asker) in batch {
        let _ = asker.send(found.get(&hash).cloned());
    }
    Ok(())
}
