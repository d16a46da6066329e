//! Paths as text, and as they are on the disk.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::bail;

use crate::shared::agent::Agent;
pub(super) use crate::shared::fs::entry;
use crate::shared::state::OWN_FOLDER;

const MOST_READ: u64 = 256 << 10;

/// The start of a file's text; nothing, if there is no such file.
pub(super) fn try_head(path: &Path) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    let read = path.metadata().and_then(|found| {
        if found.is_file() {
            File::open(path)?.take(MOST_READ).read_to_end(&mut bytes)?;
        }
        Ok(())
    });
    match read {
        Err(error) if !is_absence(&error) => bail!("cannot read {}: {error}", path.display()),
        _ => Ok(String::from_utf8_lossy(&bytes)
            .trim_start_matches('\u{feff}')
            .to_owned()),
    }
}

/// As [`try_head`], for callers to whom an unreadable file may count as empty.
pub(super) fn head(path: &Path) -> String {
    try_head(path).unwrap_or_default()
}

/// Whether a file's text opens by saying that a program made it.
pub(super) fn says_generated(text: &str) -> bool {
    let mut opening = text.lines().take(5);
    opening.any(|line| super::rulebook::any_of("*{generated,do not edit}*", line))
}

/// Whether an error means that nothing is at the path, and not that it could not be looked at.
pub(super) fn is_absence(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    matches!(
        error.kind(),
        NotFound | NotADirectory | InvalidFilename | InvalidInput
    )
}

pub(super) fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

pub(super) fn join(dir: &str, path: &str) -> String {
    if path.starts_with('/') || has_drive(path) {
        return path.to_owned();
    }
    format!("{}/{path}", dir.trim_end_matches('/'))
}

pub(super) fn file_name(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub(super) fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// The names of the folders that hold an agent's settings, or hookpack's own files.
pub(super) fn gate_folders() -> impl Iterator<Item = &'static str> {
    let agents = Agent::ALL.map(|agent| agent.profile().folder);
    agents.into_iter().chain([OWN_FOLDER])
}

pub(super) fn is_gate_folder(path: &Path) -> bool {
    gate_folders().any(|name| path.ends_with(name))
}

/// Whether some agent reads its settings from a file of this name.
pub(super) fn is_settings_name(name: &str) -> bool {
    Agent::ALL.map(Agent::profile).iter().any(|agent| {
        [
            agent.settings,
            agent.local_settings,
            file_name(agent.managed_settings),
        ]
        .contains(&name)
    })
}
