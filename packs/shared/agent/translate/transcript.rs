//! Reading the end of an agent's transcript, for what its payloads leave out.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use serde_json::Value;

/// About the last `size` bytes of the transcript that a payload names. The first line may be cut.
pub(in crate::shared::agent) fn transcript_tail(native: &Value, size: u64) -> Option<String> {
    let path = Path::new(native["transcript_path"].as_str()?);
    let mut file = path.is_file().then(|| File::open(path))?.ok()?;
    let start = file.metadata().ok()?.len().saturating_sub(size);
    file.seek(SeekFrom::Start(start)).ok()?;
    let mut tail = Vec::new();
    file.take(2 * size).read_to_end(&mut tail).ok()?;
    Some(String::from_utf8_lossy(&tail).into_owned())
}
