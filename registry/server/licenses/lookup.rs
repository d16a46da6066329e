//! Checking keys at speed with no cache, so that a revocation holds from the very next request.
//!
//! Requests that arrive while one query runs share the next. Each is thus answered by a query
//! that began after it arrived, and the database sees one query at a time under any load.

use std::sync::Arc;

use anyhow::Context as _;
use sqlx::AnyConnection;
use tokio::sync::{mpsc, oneshot};

use super::database::PATIENCE;
use super::queries::{Found, find_all};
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
            let mut reader = Reader {
                database,
                connection: None,
            };
            let mut batch = Vec::new();
            while receiver.recv_many(&mut batch, MAX_BATCH).await > 0 {
                if let Err(error) = reader.answer(std::mem::take(&mut batch)).await {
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

struct Reader {
    database: Database,
    /// Kept out of the pool, which would add two round trips to every query.
    connection: Option<AnyConnection>,
}

impl Reader {
    /// On failure the questions are dropped, which their askers see.
    async fn answer(&mut self, batch: Vec<Question>) -> anyhow::Result<()> {
        let mut hashes: Vec<KeyHash> = batch.iter().map(|(hash, _)| *hash).collect();
        hashes.sort_unstable();
        hashes.dedup();
        let found = tokio::time::timeout(PATIENCE, self.find(&hashes)).await;
        let found = found.context("the database did not answer")??;
        for (hash, asker) in batch {
            let _ = asker.send(found.get(&hash).cloned());
        }
        Ok(())
    }

    /// A connection is kept only if it worked. One that has gone stale is replaced at once.
    async fn find(&mut self, hashes: &[KeyHash]) -> anyhow::Result<Found> {
        if let Some(mut kept) = self.connection.take()
            && let Ok(found) = find_all(&mut kept, hashes).await
        {
            self.connection = Some(kept);
            return Ok(found);
        }
        let mut fresh = self.database.pool().await?.acquire().await?.detach();
        let found = find_all(&mut fresh, hashes).await?;
        self.connection = Some(fresh);
        Ok(found)
    }
}
