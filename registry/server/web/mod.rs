//! The HTTP side: routes, and what they share.

mod admin;
mod connections;
mod files;
mod gate;
mod missing_page;
mod problem;
mod resource;
mod site;
mod throttle;

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Json, Router};
use hookpack_registry::License;
use hyper::body::Incoming;
use serde::Serialize;
use tower::ServiceExt;

pub use self::admin::AdminToken;
pub use self::connections::serve;
use self::files::Files;
use self::gate::Gate;
use self::problem::Problem;
use self::resource::{Caching, Resource};
pub use self::site::Site;
use crate::licenses::{Database, Record};

pub struct Server {
    site: Site,
    files: Files,
    gate: Gate,
    admin: Router,
    behind_proxy: bool,
}

type Shared = State<Arc<Server>>;

/// The client's address, on every request.
#[derive(Clone, Copy)]
struct Peer(IpAddr);

/// The licence that opened a response, for the log.
#[derive(Clone)]
struct Holder(Arc<Record>);

impl Server {
    pub fn new(
        site: Site,
        database: Database,
        token: Option<AdminToken>,
        behind_proxy: bool,
    ) -> Self {
        Self {
            site,
            files: Files::default(),
            gate: Gate::new(database.clone()),
            admin: token
                .map(|token| admin::routes(token, database))
                .unwrap_or_default(),
            behind_proxy,
        }
    }

    /// The one decision behind both downloads and nginx's subrequests.
    async fn admit(
        &self,
        path: &str,
        peer: Peer,
        headers: &HeaderMap,
    ) -> Result<(Resource, Option<Holder>), Problem> {
        let resource = Resource::at(path).ok_or(Problem::NotFound)?;
        let licensed = match &resource.release {
            // An archive that no index lists may be a licensed one whose publish was cut short.
            Some((name, version)) => self
                .site
                .is_licensed(name, version)
                .await
                .ok_or(Problem::NotFound)?,
            None => false,
        };
        if !licensed {
            return Ok((resource, None));
        }
        let holder = self.gate.check(peer, headers).await?;
        Ok((
            Resource {
                caching: Caching::Never,
                ..resource
            },
            Some(holder),
        ))
    }
}

/// What answers every request.
#[derive(Clone)]
struct Routes {
    server: Arc<Server>,
    api: Router,
}

impl Routes {
    fn new(server: Server) -> Self {
        let server = Arc::new(server);
        let api = Router::new()
            .route("/health", get(health))
            .route("/v1/license", get(license))
            .route("/v1/authorize", get(authorize))
            .with_state(server.clone())
            .merge(server.admin.clone());
        Self { server, api }
    }

    async fn answer(&self, peer: Peer, mut request: Request<Incoming>) -> Response {
        let path = request.uri().path();
        let is_api = path == "/health" || path.starts_with("/v1/");
        // Files are nearly all of the traffic, and need nothing that the router spends time on.
        let mut response = if !is_api && matches!(*request.method(), Method::GET | Method::HEAD) {
            match download(&self.server, peer, path, request.headers()).await {
                Err(Problem::NotFound) if missing_page::is_wanted(request.headers()) => {
                    missing_page::at(path)
                }
                answer => answer.into_response(),
            }
        } else {
            request.extensions_mut().insert(peer);
            self.api.clone().oneshot(request).await.into_response()
        };
        add_default_headers(response.headers_mut());
        response
    }
}

async fn download(
    server: &Server,
    peer: Peer,
    path: &str,
    headers: &HeaderMap,
) -> Result<Response, Problem> {
    let (resource, holder) = server.admit(path, peer, headers).await?;
    let file = server.site.folder().join(&resource.path);
    let mut response = server.files.respond(file, headers).await?;
    resource.describe(response.headers_mut());
    Ok((holder.map(Extension), response).into_response())
}

/// For nginx's `auth_request`: may this client have the file at `X-Original-URI`?
async fn authorize(
    State(server): Shared,
    Extension(peer): Extension<Peer>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let uri = headers
        .get("x-original-uri")
        .and_then(|uri| uri.to_str().ok());
    let path = uri.and_then(|uri| uri.split('?').next());
    let path = path.ok_or_else(|| Problem::BadRequest("X-Original-URI is missing".to_owned()))?;
    let (resource, holder) = server.admit(path, peer, &headers).await?;
    let for_the_file = [("hookpack-cache-control", resource.caching.header())];
    Ok((
        StatusCode::NO_CONTENT,
        for_the_file,
        holder.map(Extension),
        (),
    )
        .into_response())
}

async fn license(
    State(server): Shared,
    Extension(peer): Extension<Peer>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let holder = server.gate.check(peer, &headers).await?;
    let license = License::new(holder.0.id.clone(), holder.0.expires);
    Ok((Extension(holder), Json(license)).into_response())
}

#[derive(Serialize)]
struct Health {
    database: bool,
    index: bool,
}

/// 200 even with the database down, since a balancer should still send free downloads here.
async fn health(State(server): Shared) -> Json<Health> {
    Json(Health {
        database: server.gate.is_available().await,
        index: server.site.is_current().await,
    })
}

/// Nothing is cached or sniffed unless its route says so.
fn add_default_headers(headers: &mut HeaderMap) {
    headers
        .entry(header::CACHE_CONTROL)
        .or_insert(Caching::Never.header());
    headers.insert(
        header::X_CONTENT_TYPE_OPTIONS,
        HeaderValue::from_static("nosniff"),
    );
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers
        .get(header::AUTHORIZATION)?
        .to_str()
        .ok()?
        .split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
