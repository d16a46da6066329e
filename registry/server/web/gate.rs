//! Whether a request's key opens licensed packs.

use std::collections::HashSet;
use std::sync::{PoisonError, RwLock};
use std::time::Instant;

use axum::http::HeaderMap;
use hookpack_registry::Refusal;

use super::throttle::Throttle;
use super::{Holder, Peer, Problem, bearer};
use crate::licenses::{Database, KeyHash, Lookup, Status};

pub(super) struct Gate {
    lookup: Lookup,
    throttle: Throttle,
    /// Keys that have proved to exist, and so are no guesses: a neighbour's failures do not hold
    /// them up. They are still looked up every time.
    real: RwLock<HashSet<KeyHash>>,
}

impl Gate {
    pub(super) fn new(database: Database) -> Self {
        Self {
            lookup: Lookup::start(database),
            throttle: Throttle::default(),
            real: RwLock::default(),
        }
    }

    pub(super) async fn check(
        &self,
        Peer(address): Peer,
        headers: &HeaderMap,
    ) -> Result<Holder, Problem> {
        let key = bearer(headers).ok_or(Problem::Refused(Refusal::Missing))?;
        let hash = KeyHash::of(key.as_bytes());
        let is_real = self
            .real
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .contains(&hash);
        if !is_real && self.throttle.blocks(address, Instant::now()) {
            return Err(Problem::TooManyFailures);
        }
        let Some(record) = self.lookup.find(hash).await? else {
            self.throttle.note_failure(address, Instant::now());
            return Err(Problem::Refused(Refusal::Unknown));
        };
        if !is_real {
            self.real
                .write()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(hash);
        }
        match record.status {
            Status::Active => Ok(Holder(record)),
            Status::Expired => Err(Problem::Refused(Refusal::Expired)),
            Status::Revoked => Err(Problem::Refused(Refusal::Revoked)),
        }
    }

    pub(super) async fn is_available(&self) -> bool {
        self.lookup.find(KeyHash::of(b"")).await.is_ok()
    }
}
