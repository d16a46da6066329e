//! Reading and changing licences, in SQL that both databases take.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Context as _;
use hookpack_registry::{Digest, LicenseKey};
use jiff::Timestamp;
use serde::Serialize;
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Row};

use super::{Database, Expiry, KeyHash, Terms, keys};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Active,
    Expired,
    Revoked,
}

impl Status {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Expired => "expired",
            Self::Revoked => "revoked",
        }
    }
}

/// A licence as it stood when it was read.
#[derive(Debug, Serialize)]
pub struct Record {
    pub id: String,
    pub label: String,
    pub status: Status,
    pub issued: Timestamp,
    pub expires: Option<Timestamp>,
}

impl Record {
    fn from_row(row: &AnyRow) -> anyhow::Result<Self> {
        let expires: Option<i64> = row.try_get("expires_at")?;
        let status = if row.try_get::<Option<i64>, _>("revoked_at")?.is_some() {
            Status::Revoked
        } else if expires.is_some_and(|last| last < now()) {
            Status::Expired
        } else {
            Status::Active
        };
        Ok(Self {
            id: row.try_get("id")?,
            label: row.try_get("label")?,
            status,
            issued: Timestamp::from_second(row.try_get("issued_at")?)?,
            expires: expires.map(Timestamp::from_second).transpose()?,
        })
    }
}

/// The outcome of a request that may be a retry.
pub enum Issued {
    New(Record, LicenseKey),
    Again(Record, LicenseKey),
    /// The request's id was used before, with other terms or under another secret.
    Conflict(Record),
}

fn now() -> i64 {
    Timestamp::now().as_second()
}

impl Database {
    pub async fn issue(&self, terms: &Terms) -> anyhow::Result<(Record, LicenseKey)> {
        let key = keys::new_key()?;
        let record = self.insert(&keys::new_id()?, &key, terms, None).await?;
        Ok((record.context("the licence was not stored")?, key))
    }

    /// Issues at most one licence for `request_id`, however many servers are asked at once.
    pub async fn issue_once(
        &self,
        terms: &Terms,
        request_id: &str,
        secret: &str,
    ) -> anyhow::Result<Issued> {
        let id = keys::new_id()?;
        let key = keys::derived_key(secret, &id, request_id)?;
        if let Some(record) = self.insert(&id, &key, terms, Some(request_id)).await? {
            return Ok(Issued::New(record, key));
        }
        let earlier = sqlx::query("SELECT * FROM licenses WHERE request_id = $1").bind(request_id);
        let row = earlier.fetch_one(self.pool().await?).await?;
        let record = Record::from_row(&row)?;
        let key = keys::derived_key(secret, &record.id, request_id)?;
        let same = row.try_get::<String, _>("request_hash")? == digest_of(terms)
            && row.try_get::<String, _>("key_hash")? == keys::hash(&key).to_string();
        Ok(if same {
            Issued::Again(record, key)
        } else {
            Issued::Conflict(record)
        })
    }

    /// `None` if the request has a licence already.
    async fn insert(
        &self,
        id: &str,
        key: &LicenseKey,
        terms: &Terms,
        request_id: Option<&str>,
    ) -> anyhow::Result<Option<Record>> {
        let insert = sqlx::query(
            "INSERT INTO licenses (id, key_hash, label, issued_at, expires_at, request_id, request_hash)
             VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (request_id) DO NOTHING RETURNING *",
        )
        .bind(id)
        .bind(keys::hash(key).to_string())
        .bind(terms.label.as_str())
        .bind(now())
        .bind(terms.expires.0.map(Timestamp::as_second))
        .bind(request_id)
        .bind(digest_of(terms));
        Ok(self.records(insert).await?.pop())
    }

    pub async fn extend(&self, key_or_id: &str, expires: Expiry) -> anyhow::Result<Option<Record>> {
        let sql = "UPDATE licenses SET expires_at = $3 WHERE id = $1 OR key_hash = $2 RETURNING *";
        let update = naming(sql, key_or_id).bind(expires.0.map(Timestamp::as_second));
        Ok(self.records(update).await?.pop())
    }

    pub async fn revoke(&self, key_or_id: &str) -> anyhow::Result<Option<Record>> {
        let sql = "UPDATE licenses SET revoked_at = COALESCE(revoked_at, $3)
                   WHERE id = $1 OR key_hash = $2 RETURNING *";
        Ok(self
            .records(naming(sql, key_or_id).bind(now()))
            .await?
            .pop())
    }

    pub async fn list(&self) -> anyhow::Result<Vec<Record>> {
        self.records(sqlx::query("SELECT * FROM licenses ORDER BY issued_at, id"))
            .await
    }

    /// Reads to the end, since SQLite commits a statement only after its last row.
    async fn records(&self, query: Query) -> anyhow::Result<Vec<Record>> {
        let rows = query.fetch_all(self.pool().await?).await?;
        rows.iter().map(Record::from_row).collect()
    }
}

pub(super) async fn find_all(
    connection: &mut AnyConnection,
    hashes: &[KeyHash],
) -> anyhow::Result<Found> {
    // Padded with repeats, so that only a few statements are ever prepared.
    let count = hashes.len().next_power_of_two();
    let marks: Vec<String> = (1..=count).map(|number| format!("${number}")).collect();
    let mut select = sqlx::query(AssertSqlSafe(format!(
        "SELECT id, key_hash, label, issued_at, expires_at, revoked_at FROM licenses WHERE key_hash IN ({})",
        marks.join(", ")
    )));
    for hash in hashes.iter().cycle().take(count) {
        select = select.bind(hash.to_string());
    }
    let entry = |row: &AnyRow| {
        let hash = row.try_get::<String, _>("key_hash")?.try_into()?;
        Ok((hash, Arc::new(Record::from_row(row)?)))
    };
    select
        .fetch_all(connection)
        .await?
        .iter()
        .map(entry)
        .collect()
}

pub(super) type Found = HashMap<KeyHash, Arc<Record>>;

type Query = sqlx::query::Query<'static, sqlx::Any, sqlx::any::AnyArguments>;

/// Binds `$1` to an id and `$2` to a key's hash. A key itself never reaches the database.
fn naming(sql: &'static str, key_or_id: &str) -> Query {
    let (id, hash) = match key_or_id.parse() {
        Ok(key) => (String::new(), keys::hash(&key).to_string()),
        Err(_) => (key_or_id.trim().replace('\0', " "), String::new()),
    };
    sqlx::query(sql).bind(id).bind(hash)
}

fn digest_of(terms: &Terms) -> String {
    let text = format!("{} {}", terms.expires, terms.label.as_str());
    Digest::of(text.as_bytes()).to_string()
}
