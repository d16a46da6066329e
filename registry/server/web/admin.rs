//! The API through which a shop issues, extends, revokes and lists licences.

use std::env;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::ensure;
use axum::extract::rejection::JsonRejection;
use axum::extract::{DefaultBodyLimit, Path, Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::post;
use axum::{Extension, Json, Router};
use hookpack_registry::{Digest, LicenseKey};
use serde::{Deserialize, Serialize};
use tower_http::timeout::TimeoutLayer;

use super::throttle::Throttle;
use super::{Peer, Problem, bearer};
use crate::licenses::{Database, Expiry, Issued, Record, Terms};

const TOKEN_VARIABLE: &str = "HOOKPACK_ADMIN_TOKEN";
const MIN_TOKEN: usize = 32;
const MAX_BODY: usize = 16 << 10;
const TIME_LIMIT: Duration = Duration::from_secs(10);

pub struct AdminToken(String);

impl AdminToken {
    pub fn from_env() -> anyhow::Result<Option<Self>> {
        let token = env::var(TOKEN_VARIABLE).unwrap_or_default();
        let token = token.trim();
        if token.is_empty() {
            return Ok(None);
        }
        ensure!(
            token.len() >= MIN_TOKEN,
            "{TOKEN_VARIABLE} needs at least {MIN_TOKEN} characters; make one with `openssl rand -hex 32`"
        );
        Ok(Some(Self(token.to_owned())))
    }

    /// By digest, so that the time taken tells nothing about the token.
    fn matches(&self, offered: &str) -> bool {
        Digest::of(offered.as_bytes()) == Digest::of(self.0.as_bytes())
    }
}

struct Admin {
    token: AdminToken,
    database: Database,
    throttle: Throttle,
}

type Shared = State<Arc<Admin>>;
type Body<T> = Result<Json<T>, JsonRejection>;

impl From<JsonRejection> for Problem {
    fn from(rejection: JsonRejection) -> Self {
        Self::BadRequest(rejection.body_text())
    }
}

pub(super) fn routes(token: AdminToken, database: Database) -> Router {
    let admin = Arc::new(Admin {
        token,
        database,
        throttle: Throttle::default(),
    });
    Router::new()
        .route("/v1/admin/licenses", post(issue).get(list))
        .route("/v1/admin/licenses/{id}/extend", post(extend))
        .route("/v1/admin/licenses/{id}/revoke", post(revoke))
        .route_layer(middleware::from_fn_with_state(admin.clone(), require_token))
        .route_layer(DefaultBodyLimit::max(MAX_BODY))
        .route_layer(TimeoutLayer::with_status_code(
            StatusCode::SERVICE_UNAVAILABLE,
            TIME_LIMIT,
        ))
        .with_state(admin)
}

async fn require_token(
    State(admin): Shared,
    Extension(Peer(address)): Extension<Peer>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    if admin.throttle.blocks(address, Instant::now()) {
        return Err(Problem::TooManyFailures);
    }
    if !bearer(request.headers()).is_some_and(|offered| admin.token.matches(offered)) {
        admin.throttle.note_failure(address, Instant::now());
        return Err(Problem::NotAdmin);
    }
    Ok(next.run(request).await)
}

#[derive(Serialize)]
struct WithKey {
    #[serde(flatten)]
    record: Record,
    key: LicenseKey,
}

async fn issue(
    State(admin): Shared,
    headers: HeaderMap,
    terms: Body<Terms>,
) -> Result<(StatusCode, Json<WithKey>), Problem> {
    let request_id = headers
        .get("idempotency-key")
        .and_then(|id| id.to_str().ok());
    let request_id = request_id
        .filter(|id| (1..=255).contains(&id.len()))
        .ok_or_else(|| {
            let why =
                "send an Idempotency-Key header of up to 255 characters, such as the order's id";
            Problem::BadRequest(why.to_owned())
        })?;
    match admin
        .database
        .issue_once(&terms?.0, request_id, &admin.token.0)
        .await?
    {
        Issued::New(record, key) => Ok((StatusCode::CREATED, Json(WithKey { record, key }))),
        Issued::Again(record, key) => Ok((StatusCode::OK, Json(WithKey { record, key }))),
        Issued::Conflict(record) => Err(Problem::Conflict(format!(
            "this Idempotency-Key issued {}, with other terms or under another admin token",
            record.id
        ))),
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewEnd {
    expires: Expiry,
}

async fn extend(
    State(admin): Shared,
    Path(id): Path<String>,
    end: Body<NewEnd>,
) -> Result<Json<Record>, Problem> {
    let record = admin.database.extend(&id, end?.expires).await?;
    record.map(Json).ok_or(Problem::NotFound)
}

async fn revoke(State(admin): Shared, Path(id): Path<String>) -> Result<Json<Record>, Problem> {
    admin
        .database
        .revoke(&id)
        .await?
        .map(Json)
        .ok_or(Problem::NotFound)
}

#[derive(Serialize)]
struct Listing {
    licenses: Vec<Record>,
}

async fn list(State(admin): Shared) -> Result<Json<Listing>, Problem> {
    let licenses = admin.database.list().await?;
    Ok(Json(Listing { licenses }))
}
