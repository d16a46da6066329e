//! From the root key to the current index.

use std::thread;
use std::time::Duration;

use jiff::Timestamp;

use super::http::{Reply, Request};
use super::seen::{Mark, Seen};
use super::{Client, missing};
use crate::document::{Document, KeyList};
use crate::layout::Series;
use crate::signature::{MAX_SIGNATURE, Signature};
use crate::{Error, Index, PublicKey, Result};

/// When a folder is copied to its host, the two top signatures arrive one after the other.
const COPY_GAP: Duration = Duration::from_millis(250);

/// A top signature as the registry has it now.
struct Head {
    signature: Signature,
    etag: Option<String>,
}

impl Client {
    /// The current index, or when offline the last one seen. An expired one is refused.
    pub fn index(&self) -> Result<Index> {
        let mut seen = Seen::open(&self.cache, &self.key)?;
        let (mut keys, mut head) = self.keys_and_index_head(&mut seen)?;
        let signer = keys.index_key_for(&head.signature);
        if !signer.is_ok_and(|key| head.signature.names(key)) {
            // The index key may have been replaced between the two requests.
            thread::sleep(COPY_GAP);
            (keys, head) = self.keys_and_index_head(&mut seen)?;
        }
        let signer = keys.index_key_for(&head.signature)?;
        let index: Index = self.document(&mut seen, head, signer)?;
        if index.expires <= Timestamp::now() {
            let message = format!("the index expired at {:.0}", index.expires);
            return Err(Error::new(message).with_hint(
                "check your clock, or ask the operator to run `hookpack registry refresh`; `hookpack install --locked` still works",
            ));
        }
        Ok(index)
    }

    fn keys_and_index_head(&self, seen: &mut Seen) -> Result<(KeyList, Head)> {
        let head = self.head(seen, Series::Keys)?;
        let keys = self.document(seen, head, &self.key)?;
        Ok((keys, self.head(seen, Series::Index)?))
    }

    fn head(&self, seen: &Seen, series: Series) -> Result<Head> {
        let (path, known) = (series.signature_path(), seen.mark(series));
        let known_here = known.filter(|mark| mark.url == self.url.to_string());
        let request = Request {
            path: &path,
            limit: MAX_SIGNATURE,
            etag: known_here.and_then(|mark| mark.etag.as_deref()),
            fresh: true,
            ..Request::default()
        };
        let reply = if self.offline && known.is_some() {
            Reply::Unchanged
        } else {
            self.get(&request)?
        };
        let (bytes, etag) = match (reply, known) {
            (Reply::Body { bytes, etag }, _) => (bytes, etag),
            (Reply::Unchanged, Some(mark)) => (
                mark.signature.clone().into_bytes(),
                request.etag.map(str::to_owned),
            ),
            _ => return Err(missing(&format!("the signature {path}"), &self.url)),
        };
        let signature = Signature::decode(&bytes, &path)?;
        Ok(Head { signature, etag })
    }

    /// The document that `head` names, verified, and no older than any seen from this signer.
    fn document<D: Document>(&self, seen: &mut Seen, head: Head, signer: &PublicKey) -> Result<D> {
        let Head { signature, etag } = head;
        let (series, serial) = (D::SERIES, signature.serial(D::SERIES)?);
        let path = series.path(serial);
        signature.check_claims(signer, &path)?;
        let floor = seen.mark(series).filter(|mark| mark.signer == *signer);
        if let Some(floor) = floor
            .map(|mark| mark.serial)
            .filter(|floor| serial < *floor)
        {
            return Err(rollback(series, serial, floor));
        }
        // A folder on this machine is as quick to read as the copy.
        let use_copy = self.offline || self.url.folder().is_none();
        let copy = floor.filter(|mark| use_copy && mark.serial == serial);
        let copy = copy.and_then(|_| D::verified(&seen.copy::<D>()?, &signature, signer).ok());
        let document = if let Some(document) = copy {
            document
        } else {
            let bytes = self.download(&path, D::LIMIT, &path)?;
            let document = D::verified(&bytes, &signature, signer)?;
            seen.keep_copy(series, &bytes)?;
            document
        };
        let mark = Mark {
            serial,
            signer: signer.clone(),
            signature: signature.text().to_owned(),
            url: self.url.to_string(),
            etag,
        };
        seen.record(series, mark)?;
        Ok(document)
    }
}

fn rollback(series: Series, serial: u64, floor: u64) -> Error {
    let noun = series.noun();
    Error::new(format!(
        "the {noun} is older than one already seen (serial {serial}, after {floor})"
    ))
    .with_hint(
        "a cache may be behind, or old files are being replayed; try again, then tell the operator",
    )
}
