//! One GET, bounded in size and time, with retries and redirects.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::io::Read;
use std::time::{Duration, Instant};
use std::{iter, thread};

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::blocking::Response;
use reqwest::header::{self, AsHeaderName};
use url::Url;

use super::Progress;
use super::location::is_loopback;
use crate::disk::size_in_words;
use crate::signature::TAMPERED;
use crate::{Error, LicenseKey, Refusal, Result};

const RETRIES: u32 = 3;
const FIRST_BACKOFF: Duration = Duration::from_millis(200);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: usize = 5;

/// Each such share of a body earns one more second, so a slow line works and a drip does not.
const SLOWEST_BYTES_PER_SECOND: u64 = 8 * 1024;

#[derive(Default)]
pub(super) struct Request<'a> {
    pub(super) path: &'a str,
    pub(super) limit: u64,
    pub(super) etag: Option<&'a str>,
    pub(super) license: Option<&'a LicenseKey>,
    /// Whether the file may need a licence key.
    pub(super) licensed: bool,
    /// Whether caches on the way have to ask the origin.
    pub(super) fresh: bool,
}

pub(super) enum Reply {
    Body {
        bytes: Vec<u8>,
        etag: Option<String>,
    },
    Unchanged,
    Absent,
    Refused(Option<Refusal>),
}

enum Failure {
    Lasting(Error),
    /// Worth another try, after the wait that the server asked for, if it did.
    Passing(Error, Option<Duration>),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Lasting(error)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Route {
    tls: bool,
    loopback: bool,
}

pub(super) struct Http {
    /// How long the server may say nothing.
    pub(super) timeout: Duration,
    pub(super) progress: Option<Box<dyn Progress>>,
    /// Built on first use, since loading the system's certificates takes a while.
    clients: RefCell<HashMap<Route, reqwest::blocking::Client>>,
}

impl Http {
    pub(super) fn new() -> Self {
        Self {
            timeout: Duration::from_secs(15),
            progress: None,
            clients: RefCell::default(),
        }
    }

    pub(super) fn get(&self, url: &Url, request: &Request) -> Result<Reply> {
        let mut retries = 0;
        loop {
            let (error, asked) = match self.attempt(url, request) {
                Ok(reply) => return Ok(reply),
                Err(Failure::Lasting(error)) => return Err(error),
                Err(Failure::Passing(error, asked)) => (error, asked),
            };
            let wait = asked.unwrap_or_default().max(backoff(retries));
            if wait > LONGEST_WAIT {
                return Err(error.with_hint(format!("try again in {} s", wait.as_secs())));
            }
            if retries == RETRIES {
                return Err(error);
            }
            thread::sleep(wait);
            retries += 1;
        }
    }

    fn attempt(&self, url: &Url, request: &Request) -> Result<Reply, Failure> {
        let (response, at_origin) = self.follow(url, request)?;
        let status = response.status();
        let unexpected = || Error::new(format!("{url} answered {status}"));
        match status.as_u16() {
            200 => {
                let etag = text_of(&response, header::ETAG).map(str::to_owned);
                let bytes = self.read_body(url, response, request);
                self.progress.iter().for_each(|progress| progress.finish());
                Ok(Reply::Body {
                    bytes: bytes?,
                    etag,
                })
            }
            304 if request.etag.is_some() => Ok(Reply::Unchanged),
            404 | 410 => Ok(Reply::Absent),
            401 | 403 if at_origin => Ok(Reply::Refused(
                text_of(&response, Refusal::HEADER).and_then(Refusal::named),
            )),
            401 | 403 => Err(unexpected()
                .with_hint("it redirects to another origin, where a licence key is never sent")
                .into()),
            // From 520 on, Cloudflare says that the origin is down or slow.
            408 | 429 | 500 | 502..=504 | 520..=524 => Err(Failure::Passing(
                unexpected().with_hint("the registry is busy or down; try again later"),
                text_of(&response, header::RETRY_AFTER).and_then(retry_after),
            )),
            _ => Err(unexpected().into()),
        }
    }

    /// The final response, and whether every step stayed at the first origin. Only that far does
    /// the licence key go.
    fn follow(&self, start: &Url, request: &Request) -> Result<(Response, bool), Failure> {
        let (mut url, mut at_origin) = (start.clone(), true);
        for _ in 0..=MAX_REDIRECTS {
            let mut get = self.client_for(&url)?.get(url.clone());
            if let Some(etag) = request.etag {
                get = get.header(header::IF_NONE_MATCH, etag);
            }
            if request.fresh {
                get = get.header(header::CACHE_CONTROL, "no-cache");
            }
            if let Some(key) = request.license.filter(|_| at_origin) {
                get = get.bearer_auth(key.expose());
            }
            let response = get
                .send()
                .map_err(|error| self.broken(start, "cannot reach", &error))?;
            let location = text_of(&response, header::LOCATION);
            let Some(location) = location.filter(|_| response.status().is_redirection()) else {
                return Ok((response, at_origin));
            };
            let next = url
                .join(location)
                .ok()
                .filter(|next| may_redirect(&url, next));
            url = next.ok_or_else(|| {
                Error::new(format!("{start} redirects to an address that is not https"))
            })?;
            at_origin &= url.origin() == start.origin();
        }
        Err(Error::new(format!("{start} redirects too many times")).into())
    }

    fn read_body(
        &self,
        url: &Url,
        mut response: Response,
        request: &Request,
    ) -> Result<Vec<u8>, Failure> {
        let (started, total) = (Instant::now(), response.content_length());
        let (mut bytes, mut chunk) = (Vec::new(), vec![0; 64 * 1024]);
        loop {
            let received = bytes.len() as u64;
            if total.unwrap_or(0).max(received) > request.limit {
                let limit = size_in_words(request.limit);
                let message = format!("the reply from {url} is larger than {limit}");
                return Err(Error::new(message).with_hint(TAMPERED).into());
            }
            let earned = Duration::from_secs(received / SLOWEST_BYTES_PER_SECOND);
            if started.elapsed() > self.timeout.saturating_add(earned) {
                return Err(too_slow(format!(
                    "timed out: the reply from {url} comes too slowly ever to end"
                )));
            }
            if let Some(progress) = &self.progress {
                progress.advance(request.path, received, total);
            }
            match response.read(&mut chunk) {
                Ok(0) => return Ok(bytes),
                Ok(count) => bytes.extend_from_slice(&chunk[..count]),
                Err(error) => {
                    let cause = error.get_ref().map_or(&error as _, |inner| inner as _);
                    return Err(self.broken(url, "got a truncated reply from", cause));
                }
            }
        }
    }

    fn broken(&self, url: &Url, what: &str, error: &(dyn std::error::Error + 'static)) -> Failure {
        let causes = || iter::successors(Some(error), |error| error.source());
        let mut own = causes().filter_map(|cause| cause.downcast_ref::<reqwest::Error>());
        if own.any(reqwest::Error::is_timeout) {
            let seconds = self.timeout.as_secs();
            return too_slow(format!("timed out: {url} stalled for {seconds} s"));
        }
        let cause = causes().last().unwrap_or(error);
        let hint = "check the URL, your network and HTTPS_PROXY; to trust a company's own \
            certificates, set SSL_CERT_FILE to their PEM file";
        Failure::Passing(
            Error::new(format!("{what} {url}: {cause}")).with_hint(hint),
            None,
        )
    }

    fn client_for(&self, url: &Url) -> Result<reqwest::blocking::Client> {
        let route = Route {
            tls: url.scheme() == "https",
            loopback: is_loopback(url),
        };
        if let Some(client) = self.clients.borrow().get(&route) {
            return Ok(client.clone());
        }
        // It fails only when a provider is installed already.
        #[expect(
            deprecated,
            reason = "the alternative, AWS-LC, is a large C library to link into every hook"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = reqwest::blocking::Client::builder()
            .user_agent(concat!("hookpack/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .timeout(self.timeout);
        if route.loopback {
            builder = builder.no_proxy();
        }
        if !route.tls {
            builder = builder.tls_certs_only([]);
        }
        let client = builder.build().map_err(|error| {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            Error::new(format!("cannot set up a connection to {url}: {cause}"))
                .with_hint("install the system's CA certificates, or set SSL_CERT_FILE")
        })?;
        self.clients.borrow_mut().insert(route, client.clone());
        Ok(client)
    }
}

fn too_slow(message: String) -> Failure {
    Error::new(message)
        .with_hint("try again; on a slow line, raise HOOKPACK_HTTP_TIMEOUT (seconds)")
        .into()
}

fn text_of(response: &Response, name: impl AsHeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

fn may_redirect(from: &Url, to: &Url) -> bool {
    let stays_local = from.scheme() == "http" && to.scheme() == "http" && is_loopback(to);
    to.scheme() == "https" || stays_local
}

/// Doubles each time, with jitter so that clients that failed together do not return together.
fn backoff(retries: u32) -> Duration {
    let jitter = Duration::from_millis(RandomState::new().hash_one(retries) % 100);
    FIRST_BACKOFF * 2u32.pow(retries) + jitter
}

/// Seconds, or a date.
fn retry_after(text: &str) -> Option<Duration> {
    if let Ok(seconds) = text.trim().parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = DateTimeParser::new().parse_timestamp(text).ok()?;
    Timestamp::now().duration_until(date).try_into().ok()
}
