//! Paths that stay inside their folder, and mean the same on Linux, macOS and Windows.

use std::collections::BTreeMap;

use crate::{Error, Result};

const MAX_LENGTH: usize = 240;

pub(super) fn check(path: &str) -> Result<()> {
    let fault = if path.starts_with('/') {
        Some("is absolute")
    } else if path.len() > MAX_LENGTH {
        Some("is longer than 240 bytes")
    } else {
        path.split('/').find_map(fault_in_part)
    };
    fault.map_or(Ok(()), |fault| {
        Err(Error::new(format!("the path {path:?} {fault}")))
    })
}

fn fault_in_part(part: &str) -> Option<&'static str> {
    // macOS ignores some invisible characters in names, and others reorder a listing.
    let invisible = |c: char| matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}');
    Some(if part == ".." {
        "leaves its folder with `..`"
    } else if part.is_empty() || part == "." {
        "has an empty or `.` part"
    } else if part.contains(|c: char| c.is_control() || invisible(c)) {
        "has a control or invisible character"
    } else if part.contains(['\\', ':', '*', '?', '"', '<', '>', '|']) {
        "has a character that Windows forbids in names"
    } else if part.ends_with(['.', ' ']) {
        "has a name that ends in a dot or a space, which Windows drops"
    } else if is_device(part) {
        "has a name that Windows keeps for a device"
    } else if is_short_alias(part) {
        "has a name like NAME~1, which on Windows can stand for another file"
    } else if fold(part) == ".git" {
        "is inside .git"
    } else {
        return None;
    })
}

fn is_device(part: &str) -> bool {
    let stem = part.split('.').next().unwrap_or(part).trim_end();
    matches!(
        stem.to_ascii_lowercase().as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    )
}

fn is_short_alias(part: &str) -> bool {
    let mut after_tildes = part.split('~').skip(1);
    after_tildes.any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// Upper case first, which also catches letters such as the long s.
fn fold(text: &str) -> String {
    text.to_uppercase().to_lowercase()
}

/// Checks each path, and that no two would meet on a disk that ignores case.
pub(super) fn check_all<'a>(paths: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut seen = BTreeMap::new();
    for path in paths {
        check(path)?;
        let folders = path.match_indices('/').map(|(at, _)| (&path[..at], false));
        for (name, is_file) in folders.chain([(path, true)]) {
            let clash = match seen.insert(fold(name), (name, is_file)) {
                Some((other, _)) if other != name => {
                    format!("{other:?} and {name:?} differ only in letter case")
                }
                Some((_, was_file)) if was_file || is_file => {
                    format!("the path {name:?} is used twice")
                }
                _ => continue,
            };
            return Err(Error::new(clash));
        }
    }
    Ok(())
}

/// Whether a pack may put a file at this path under `.claude/`.
pub fn may_place(target: &str) -> bool {
    check(target).and_then(|()| check_target(target)).is_ok()
}

/// Refuses a path under `.claude/` that would change which hooks run, or what they check.
pub(super) fn check_target(target: &str) -> Result<()> {
    let folded = fold(target);
    let top = folded.split('/').next().unwrap_or_default();
    let is_settings = top.contains("settings") && top.contains(".json");
    let is_ours = top.trim_start_matches('.').starts_with("hookpack") || top == ".gitignore";
    let fault = if folded.split('/').any(|part| part == ".claude") {
        "names .claude; give the path from inside that folder"
    } else if is_settings || matches!(top, ".claude.json" | ".credentials.json") {
        "is one of the client's settings files, which a pack may not place"
    } else if top == "verify.txt" {
        "is the project's own check, which a pack may not place"
    } else if is_ours {
        "is one of hookpack's own files, which a pack may not place"
    } else {
        return Ok(());
    };
    Err(Error::new(format!("{target:?} {fault}")))
}
