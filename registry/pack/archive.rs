//! A pack as a `.tar.gz`. It is unpacked in memory, so the archive never decides what is written where.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::Path;

use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use semver::Version;
use tar::{EntryType, Header};

use super::{MAX_UNPACKED, Pack, PackFile, Tally, past_limit, paths};
use crate::disk::{self, size_in_words};
use crate::{Error, MIB, PackName, Result, layout};

pub(crate) const MAX_PACKED: u64 = 16 * MIB;

/// Room for tar's own headers and padding, which could otherwise be a bomb themselves.
const MAX_OVERHEAD: u64 = 8 * MIB;

/// The same files always give the same bytes: there are no times or owners, and the order is fixed.
pub(crate) fn encode(pack: &Pack) -> Result<Vec<u8>> {
    let attempt = || -> io::Result<Vec<u8>> {
        let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
        for (path, file) in pack.files() {
            let mut header = Header::new_gnu();
            header.set_entry_type(EntryType::Regular);
            header.set_size(file.bytes.len() as u64);
            header.set_mode(if file.executable { 0o755 } else { 0o644 });
            header.set_mtime(0);
            header.set_uid(0);
            header.set_gid(0);
            tar.append_data(&mut header, path, file.bytes.as_slice())?;
        }
        tar.into_inner()?.finish()
    };
    let bytes = attempt().map_err(|error| Error::new(format!("cannot pack the files: {error}")))?;
    check_packed_size(bytes.len() as u64)?;
    Ok(bytes)
}

pub(crate) fn check_packed_size(size: u64) -> Result<()> {
    if size > MAX_PACKED {
        return Err(past_limit(&format!("{} packed", size_in_words(MAX_PACKED))));
    }
    Ok(())
}

/// A release in a registry's folder.
pub(crate) fn read(folder: &Path, name: &PackName, version: &Version) -> Result<Pack> {
    let path = folder.join(layout::archive_path(name, version));
    decode(&disk::read_required(&path, MAX_PACKED)?).map_err(|error| error.within(path.display()))
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Pack> {
    let damaged = |error: io::Error| Error::new(format!("the archive is damaged: {error}"));
    let mut tar = tar::Archive::new(GzDecoder::new(bytes).take(MAX_UNPACKED + MAX_OVERHEAD));
    let (mut files, mut tally) = (BTreeMap::new(), Tally::default());
    for entry in tar.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let path = String::from_utf8(entry.path_bytes().into_owned())
            .map_err(|_| Error::new("a path in the archive is not UTF-8"))?;
        let kind = entry.header().entry_type();
        if kind.is_dir() {
            paths::check(path.strip_suffix('/').unwrap_or(&path))?;
            continue;
        }
        if !kind.is_file() {
            let is_link = kind.is_symlink() || kind.is_hard_link();
            let what = if is_link { "a link" } else { "a special file" };
            return Err(Error::new(format!(
                "{path:?} in the archive is {what}; a pack holds plain files only"
            )));
        }
        tally.add(entry.size())?;
        let executable = entry.header().mode().map_err(damaged)? & 0o100 != 0;
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes).map_err(damaged)?;
        if files.contains_key(&path) {
            return Err(Error::new(format!("{path:?} is in the archive twice")));
        }
        files.insert(path, PackFile { bytes, executable });
    }
    // Reading to the end checks gzip's checksum, and shows whether the cap cut anything off.
    let mut rest = tar.into_inner();
    io::copy(&mut rest, &mut io::sink()).map_err(damaged)?;
    if rest.limit() == 0 {
        return Err(past_limit(&format!(
            "{} unpacked",
            size_in_words(MAX_UNPACKED)
        )));
    }
    Pack::from_files(files)
}
