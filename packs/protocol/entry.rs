//! How long the client will wait for a hook, going by its entry in the settings.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;

const DEFAULT_TIMEOUT: Duration = Duration::from_mins(10);

#[derive(Deserialize)]
struct Settings {
    hooks: HashMap<String, Vec<Group>>,
}

#[derive(Deserialize)]
struct Group {
    #[serde(default)]
    hooks: Vec<Handler>,
}

#[derive(Deserialize)]
struct Handler {
    #[serde(default)]
    command: String,
    timeout: Option<f64>,
}

/// `None` if this file has no entry for the pack under that event, or cannot be read.
pub(crate) fn entry_timeout(settings: &Path, event: &str, pack: &str) -> Option<Duration> {
    let text = fs::read_to_string(settings).ok()?;
    let mut settings: Settings = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
    let mut handlers = settings
        .hooks
        .remove(event)?
        .into_iter()
        .flat_map(|group| group.hooks);
    let ours = format!(" hook {pack} ");
    match handlers
        .find(|handler| format!("{} ", handler.command).contains(&ours))?
        .timeout
    {
        Some(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        None => Some(DEFAULT_TIMEOUT),
    }
}
