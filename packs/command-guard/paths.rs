//! Paths as text, and as they are on the disk.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::shared::agent::Agent;
use crate::shared::fs::{real, slashed};
use crate::shared::state::OWN_FOLDER;

const MOST_READ: u64 = 256 << 10;

/// The start of a file's text. An unreadable file shows nothing, to the guard or to the agent.
pub(super) fn head(path: &Path) -> String {
    let mut bytes = Vec::new();
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(MOST_READ).read_to_end(&mut bytes));
    }
    String::from_utf8_lossy(&bytes)
        .trim_start_matches('\u{feff}')
        .to_owned()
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

/// As [`real`], but a link at the end stays a link unless a slash follows it, as for `rm`.
/// Any other name gets the disk's own spelling, which git uses: `src` for `Src`, where case is ignored.
pub(super) fn entry(path: &Path) -> PathBuf {
    let written = slashed(path);
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name))
            if !written.trim_end_matches('.').ends_with('/') && path.is_symlink() =>
        {
            real(parent).join(name)
        }
        _ => real(path),
    }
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
