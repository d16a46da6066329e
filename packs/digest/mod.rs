//! Cutting a log down to what its reader needs: the faults, their context, the start and the end.
//!
//! It knows no runner's format, only the habits that runners share. Memory is bounded whatever the
//! size of the log.

mod choose;
mod kind;
mod scan;

use std::io::{self, BufRead, Read};

use crate::text::{clip, printable};

/// The rest of a longer line is not read.
const MAX_LINE_BYTES: u64 = 16 << 10;
const MAX_LINE_CHARS: usize = 320;

/// At most `budget` characters of a log, in its own order, with `…` for the lines left out.
/// For text in memory, pass `text.as_bytes()`.
pub(crate) fn digest(mut log: impl BufRead, budget: usize) -> io::Result<String> {
    let mut scan = scan::Scan::default();
    let mut bytes = Vec::new();
    while log
        .by_ref()
        .take(MAX_LINE_BYTES)
        .read_until(b'\n', &mut bytes)?
        > 0
    {
        if !bytes.ends_with(b"\n") {
            log.skip_until(b'\n')?;
        }
        let line = as_shown(&bytes);
        if !line.is_empty() {
            scan.push(line);
        }
        bytes.clear();
    }
    Ok(choose::digest(&scan, budget))
}

/// A line as a terminal would leave it: no colours, and only the last state of a progress bar.
fn as_shown(bytes: &[u8]) -> String {
    let bytes = bytes.trim_ascii_end();
    let bytes = &bytes[memchr::memrchr(b'\r', bytes).map_or(0, |at| at + 1)..];
    let mut line = String::from_utf8_lossy(bytes).into_owned();
    if !bytes.iter().all(|byte| (b' '..=b'~').contains(byte)) {
        let plain = strip_ansi_escapes::strip_str(line.replace('\t', "  "));
        line = printable(plain.trim_end());
    }
    if line.len() > MAX_LINE_CHARS {
        line = without_middle(&line);
    }
    line
}

/// Both ends of a long line, since `expected … but got …` has its point at the end.
fn without_middle(line: &str) -> String {
    let kept_end = MAX_LINE_CHARS / 3;
    let end = line
        .char_indices()
        .nth_back(kept_end)
        .map_or(0, |(at, _)| at);
    clip(&line[..end], MAX_LINE_CHARS - kept_end) + &line[end..]
}
