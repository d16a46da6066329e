//! Reading a registry. Nothing is kept or handed on until it is verified.

mod http;
mod location;
mod revalidate;
mod seen;

use std::cmp::Ordering;
use std::path::PathBuf;
use std::time::Duration;

use semver::Version;

use self::http::{Http, Reply, Request};
pub use self::location::RegistryUrl;
use crate::pack::archive::{self, MAX_PACKED};
use crate::signature::{MAX_SIGNATURE, Signature, TAMPERED};
use crate::{
    Digest, Error, License, LicenseKey, PackName, PublicKey, Refusal, Result, Store, StoredPack,
    disk, layout,
};

const LICENSE_ROUTE: &str = "v1/license";
const MAX_LICENSE_REPLY: u64 = 64 * 1024;

/// Told how a download is going.
pub trait Progress {
    fn advance(&self, path: &str, received: u64, total: Option<u64>);
    fn finish(&self);
}

pub struct Client {
    name: String,
    url: RegistryUrl,
    key: PublicKey,
    cache: PathBuf,
    store: Store,
    offline: bool,
    license: Option<LicenseKey>,
    http: Http,
}

impl Client {
    /// `name` is what the user calls the registry. Many registries can share one `cache` folder.
    pub fn new(name: &str, url: RegistryUrl, key: PublicKey, cache: PathBuf, store: Store) -> Self {
        Self {
            name: name.to_owned(),
            url,
            key,
            cache,
            store,
            offline: false,
            license: None,
            http: Http::new(),
        }
    }

    /// Makes it work from the cache and the store, without the network.
    #[must_use]
    pub fn offline(mut self, offline: bool) -> Self {
        self.offline = offline;
        self
    }

    #[must_use]
    pub fn with_license(mut self, key: Option<LicenseKey>) -> Self {
        self.license = key;
        self
    }

    /// How long a server may say nothing.
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.http.timeout = timeout;
        self
    }

    #[must_use]
    pub fn with_progress(mut self, progress: impl Progress + 'static) -> Self {
        self.http.progress = Some(Box::new(progress));
        self
    }

    /// A release, from the store or else the registry. It needs no index.
    pub fn fetch(
        &self,
        name: &PackName,
        version: &Version,
        sha256: Digest,
        size: Option<u64>,
    ) -> Result<StoredPack> {
        let path = layout::archive_path(name, version);
        let attempt = || {
            let stored = self
                .store
                .signed(sha256, &self.key)
                .filter(|(bytes, signature)| {
                    Digest::of(bytes) == sha256 && signature.verify(&self.key, &path, bytes).is_ok()
                });
            let (bytes, signature) = match stored {
                Some(stored) => stored,
                None => self.download_release(&path, sha256, size)?,
            };
            let pack = archive::decode(&bytes)?;
            let inner = pack.manifest();
            if (&inner.name, &inner.version) != (name, version) {
                let message = format!("the archive holds {} {}", inner.name, inner.version);
                return Err(Error::new(message).with_hint(TAMPERED));
            }
            self.store.insert(pack, &bytes, &self.key, &signature)
        };
        attempt().map_err(|error| error.within(format_args!("{name} {version} from {}", self.name)))
    }

    /// Asks the registry whether the licence key is in force.
    pub fn license(&self) -> Result<License> {
        let reply = self.get(&Request {
            path: LICENSE_ROUTE,
            limit: MAX_LICENSE_REPLY,
            license: self.license.as_ref(),
            licensed: true,
            fresh: true,
            ..Request::default()
        });
        let license = reply.and_then(|reply| match reply {
            Reply::Body { bytes, .. } => serde_json::from_slice(&bytes).map_err(|_| no_licenses()),
            _ => Err(no_licenses()),
        });
        license.map_err(|error| error.within(format_args!("registry {}", self.name)))
    }

    fn download_release(
        &self,
        path: &str,
        sha256: Digest,
        size: Option<u64>,
    ) -> Result<(Vec<u8>, Signature)> {
        if self.offline && self.url.folder().is_none() {
            return Err(
                Error::new("it is not in the store, and --offline forbids a download")
                    .with_hint("run once without --offline"),
            );
        }
        archive::check_packed_size(size.unwrap_or(0))?;
        let signature_path = layout::signature_path(path);
        let described = format!("the signature {signature_path}");
        let signature = self.download(&signature_path, MAX_SIGNATURE, &described)?;
        let signature = Signature::decode(&signature, &signature_path)?;
        signature.check_claims(&self.key, path)?;
        let request = Request {
            path,
            limit: size.unwrap_or(MAX_PACKED),
            license: self.license.as_ref(),
            licensed: true,
            ..Request::default()
        };
        let bytes = self.body(&request, "the archive")?;
        check_archive(&bytes, sha256, size)?;
        signature.verify(&self.key, path, &bytes)?;
        Ok((bytes, signature))
    }

    /// A file that is open to anyone, and so is asked for without the licence key.
    fn download(&self, path: &str, limit: u64, described: &str) -> Result<Vec<u8>> {
        let request = Request {
            path,
            limit,
            ..Request::default()
        };
        self.body(&request, described)
    }

    fn body(&self, request: &Request, described: &str) -> Result<Vec<u8>> {
        match self.get(request)? {
            Reply::Body { bytes, .. } => Ok(bytes),
            _ => Err(missing(described, &self.url)),
        }
    }

    /// Turns a refusal into its error.
    fn get(&self, request: &Request) -> Result<Reply> {
        if let Some(folder) = self.url.folder() {
            let bytes = disk::read(&folder.join(request.path), request.limit)?;
            return Ok(bytes.map_or(Reply::Absent, |bytes| Reply::Body { bytes, etag: None }));
        }
        if self.offline {
            return Err(
                Error::new("its index is not cached, and --offline forbids a download")
                    .with_hint("run once without --offline"),
            );
        }
        let url = self.url.join(request.path);
        // The index names the shop. A refusal of the index itself must not ask for it again.
        let shop = || request.licensed.then(|| self.index().ok()?.shop_url)?;
        match self.http.get(&url, request)? {
            Reply::Refused(Some(refusal)) => Err(refusal.explain(&self.name, shop())),
            Reply::Refused(None) if request.license.is_some() => {
                Err(Refusal::Unknown.explain(&self.name, shop()))
            }
            Reply::Refused(None) if let shop @ Some(_) = shop() => {
                Err(Refusal::Missing.explain(&self.name, shop))
            }
            Reply::Refused(None) => Err(Error::new(format!("access to {url} is denied"))
                .with_hint("check the URL; a licensed pack needs `hookpack login`")),
            reply => Ok(reply),
        }
    }
}

fn check_archive(bytes: &[u8], sha256: Digest, size: Option<u64>) -> Result<()> {
    let (length, found) = (bytes.len() as u64, Digest::of(bytes));
    let size = size.unwrap_or(length);
    let message = match length.cmp(&size) {
        Ordering::Equal if found == sha256 => return Ok(()),
        Ordering::Less => {
            format!("the archive is truncated: its size is {length} bytes, not {size}")
        }
        _ => format!("the archive was altered: its SHA-256 is {found}, not {sha256}"),
    };
    Err(Error::new(message).with_hint(TAMPERED))
}

fn missing(described: &str, url: &RegistryUrl) -> Error {
    Error::new(format!("{described} is missing from {url}"))
        .with_hint("check the URL with `hookpack registry list`, then tell the operator")
}

fn no_licenses() -> Error {
    Error::new("it does not check licence keys")
        .with_hint("a registry of free packs needs no login; choose another with --registry")
}
