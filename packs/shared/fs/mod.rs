//! Files: reading one within a limit, spelling its path, and matching its name.

mod glob;
mod path;

use std::path::Path;
use std::{fs, io};

use anyhow::{Context as _, ensure};
use sha2::{Digest, Sha256};

pub(crate) use glob::{Anchor, Glob};
pub use path::{absolute, is_in_project, names_in_project, real, slashed, tidy};

/// The limit for a file that people write by hand, in bytes.
pub const MAX_DOCUMENT: u64 = 8 << 20;

/// `None` if there is no file. A clone may have linked the path to a device, or to something huge.
pub fn read(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    use io::ErrorKind::{NotADirectory, NotFound};
    let refuse = |why: String| Err(io::Error::other(why));
    match fs::metadata(path) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
        Ok(found) if !found.is_file() => refuse("it is not a plain file; move it away".into()),
        Ok(found) if found.len() > limit => refuse(match limit >> 20 {
            0 => format!(
                "it is over the limit of {} KiB; make it smaller",
                limit >> 10
            ),
            mib => format!("it is over the limit of {mib} MiB; make it smaller"),
        }),
        _ => fs::read(path).map(Some),
    }
}

/// A file's text without its BOM; `None` if there is no file. An error names the file.
pub fn read_text(path: &Path, limit: u64) -> anyhow::Result<Option<String>> {
    let bytes = read(path, limit).with_context(|| format!("cannot read {}", path.display()))?;
    let Some(bytes) = bytes else {
        return Ok(None);
    };
    ensure!(
        !bytes.iter().take(64).any(|&byte| byte == 0),
        "{} is UTF-16 or not text; save it as UTF-8",
        path.display()
    );
    let text = String::from_utf8_lossy(&bytes);
    Ok(Some(text.trim_start_matches('\u{feff}').to_owned()))
}

/// The text of a file that is only a hint, and so counts as empty if it cannot be read.
pub fn read_hint(path: &Path) -> String {
    let text = read_text(path, MAX_DOCUMENT);
    text.ok().flatten().unwrap_or_default()
}

/// A name for any content, safe as a file name.
pub fn fingerprint(content: impl AsRef<[u8]>) -> String {
    hex::encode(&Sha256::digest(content)[..16])
}
