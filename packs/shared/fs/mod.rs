//! Files: reading one within a limit, spelling its path, and matching its name.

mod glob;
mod path;

use std::path::Path;
use std::{fs, io};

use anyhow::{Context as _, anyhow};
use sha2::{Digest, Sha256};

pub(crate) use glob::{Anchor, Glob};
pub use path::{absolute, entry, is_in_project, names_in_project, real, slashed, tidy};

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

/// What is in a folder, in no order. One that does not exist is empty.
pub fn list(folder: &Path) -> anyhow::Result<Vec<fs::DirEntry>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        listed => listed.and_then(Iterator::collect),
    };
    entries.with_context(|| format!("cannot list {}", folder.display()))
}

/// Bytes as text, without a BOM. No other encoding is guessed at, since a guess could change a verdict.
pub fn decode(bytes: &[u8]) -> Result<&str, NotText> {
    let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    // ASCII in UTF-16 is valid UTF-8 with a NUL in every other byte. One stray NUL does no harm.
    let mut nuls = valid.match_indices('\0').map(|(at, _)| at);
    let at = nuls
        .find(|at| bytes.get(at + 2) == Some(&0))
        .unwrap_or(valid.len());
    if at == bytes.len() {
        return Ok(valid.trim_start_matches('\u{feff}'));
    }
    let line = 1 + valid[..at].matches('\n').count();
    Err(if bytes.contains(&0) {
        NotText::Wide(line)
    } else {
        NotText::Narrow(line)
    })
}

/// Why some bytes are not UTF-8 text, with the first line that is not.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotText {
    #[error(
        "is UTF-16 or not text from line {0} on, as after PowerShell 5's `>` or `>>`; save it as UTF-8"
    )]
    Wide(usize),
    #[error("is not UTF-8 at line {0}, but perhaps Windows-1252; save it as UTF-8")]
    Narrow(usize),
}

/// A file's text; `None` if there is no file. An error names the file.
pub fn read_text(path: &Path, limit: u64) -> anyhow::Result<Option<String>> {
    let bytes = read(path, limit).with_context(|| format!("cannot read {}", path.display()))?;
    let text = bytes.as_deref().map(decode).transpose();
    let text = text.map_err(|cause| anyhow!("{} {cause}", path.display()))?;
    Ok(text.map(String::from))
}

/// What is legible of a file that is only a hint, and so counts as empty if it cannot be read.
pub fn read_hint(path: &Path) -> String {
    let bytes = read(path, MAX_DOCUMENT).ok().flatten().unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    text.trim_start_matches('\u{feff}').to_owned()
}

/// A name for any content, safe as a file name.
pub fn fingerprint(content: impl AsRef<[u8]>) -> String {
    hex::encode(&Sha256::digest(content)[..16])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn text_is_read_whole_or_refused_at_its_first_foreign_line(
            lines in prop::collection::vec("[a-zé✓ ]{0,90}\r?\n", 0..9),
        ) {
            let (text, next) = (lines.concat(), lines.len() + 1);
            let marked = format!("\u{feff}{text}");
            prop_assert_eq!(decode(marked.as_bytes()), Ok(&*text));
            for (end, fault) in [
                (&b"-\0 \0"[..], NotText::Wide(next)),
                (b"\xff\xfe-\0", NotText::Wide(next)),
                (b"caf\xe9", NotText::Narrow(next)),
            ] {
                let bytes = [text.as_bytes(), end].concat();
                prop_assert_eq!(decode(&bytes), Err(fault));
            }
        }
    }
}
