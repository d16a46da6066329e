//! Sending a file with an ETag: small ones from memory, large ones as a stream.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};
use std::time::{SystemTime, UNIX_EPOCH};

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::Response;
use hookpack_registry::Digest;
use tokio_util::io::ReaderStream;

use super::Problem;

const MAX_KEPT_FILE: u64 = 1 << 20;
const MAX_KEPT_IN_ALL: usize = 64 << 20;
const STREAM_CHUNK: usize = 64 << 10;

/// Changes whenever the file does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Stamp {
    size: u64,
    modified: SystemTime,
}

impl Stamp {
    /// It blocks, but for far less time than handing the call to another thread would take.
    pub(super) fn of(path: &Path) -> io::Result<Self> {
        Self::from_metadata(&std::fs::metadata(path)?)
    }

    fn from_metadata(metadata: &std::fs::Metadata) -> io::Result<Self> {
        if !metadata.is_file() {
            return Err(io::ErrorKind::NotFound.into());
        }
        Ok(Self {
            size: metadata.len(),
            modified: metadata.modified()?,
        })
    }
}

#[derive(Clone)]
struct Kept {
    stamp: Stamp,
    etag: HeaderValue,
    bytes: Bytes,
}

#[derive(Default)]
struct Memory {
    files: HashMap<OsString, Kept>,
    bytes: usize,
}

#[derive(Default)]
pub(super) struct Files(RwLock<Memory>);

impl Files {
    pub(super) async fn respond(
        &self,
        path: PathBuf,
        request: &HeaderMap,
    ) -> Result<Response, Problem> {
        let (etag, size, body) = self.open(&path).await.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound
            | io::ErrorKind::NotADirectory
            | io::ErrorKind::InvalidFilename => Problem::NotFound,
            _ => anyhow::anyhow!("cannot read {}: {error}", path.display()).into(),
        })?;
        let mut response = Response::default();
        if is_held(request, &etag) {
            *response.status_mut() = StatusCode::NOT_MODIFIED;
        } else {
            *response.body_mut() = body;
            response
                .headers_mut()
                .insert(header::CONTENT_LENGTH, size.into());
        }
        response.headers_mut().insert(header::ETAG, etag);
        Ok(response)
    }

    async fn open(&self, path: &Path) -> io::Result<(HeaderValue, u64, Body)> {
        let stamp = Stamp::of(path)?;
        if stamp.size > MAX_KEPT_FILE {
            return stream(path).await;
        }
        let kept = if let Some(kept) = self.recall(path, stamp) {
            kept
        } else {
            let bytes = Bytes::from(tokio::fs::read(path).await?);
            let etag = etag(format_args!("{:.32}", Digest::of(&bytes)));
            self.keep(path, Kept { stamp, etag, bytes })
        };
        Ok((kept.etag, kept.bytes.len() as u64, kept.bytes.into()))
    }

    fn recall(&self, path: &Path, stamp: Stamp) -> Option<Kept> {
        let memory = self.0.read().unwrap_or_else(PoisonError::into_inner);
        memory
            .files
            .get(path.as_os_str())
            .filter(|kept| kept.stamp == stamp)
            .cloned()
    }

    fn keep(&self, path: &Path, kept: Kept) -> Kept {
        let mut memory = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if memory.bytes > MAX_KEPT_IN_ALL {
            *memory = Memory::default();
        }
        memory.bytes += kept.bytes.len();
        memory.files.insert(path.into(), kept.clone());
        kept
    }
}

async fn stream(path: &Path) -> io::Result<(HeaderValue, u64, Body)> {
    let file = tokio::fs::File::open(path).await?;
    let Stamp { size, modified } = Stamp::from_metadata(&file.metadata().await?)?;
    let time = modified.duration_since(UNIX_EPOCH).unwrap_or_default();
    let body = Body::from_stream(ReaderStream::with_capacity(file, STREAM_CHUNK));
    Ok((
        etag(format_args!("{:x}-{size:x}", time.as_nanos())),
        size,
        body,
    ))
}

fn etag(tag: std::fmt::Arguments) -> HeaderValue {
    HeaderValue::try_from(format!("\"{tag}\"")).expect("hex digits make a valid header")
}

fn is_held(request: &HeaderMap, etag: &HeaderValue) -> bool {
    let lists = request.get_all(header::IF_NONE_MATCH).iter();
    let mut tags = lists
        .filter_map(|list| list.to_str().ok())
        .flat_map(|list| list.split(','))
        .map(str::trim);
    tags.any(|tag| tag == "*" || tag.trim_start_matches("W/") == etag)
}
