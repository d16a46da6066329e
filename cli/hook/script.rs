//! Running a pack's own program on one event.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Context as _;
use hookpack_packs::protocol::{Event, Reply, vocabulary};
use hookpack_registry::Pack;

use crate::{consent, exchange};

/// Runs the pack whose files are in `folder`, with `config` as its settings.
pub fn run(
    pack: &Pack,
    folder: &Path,
    config: &toml::Table,
    event: &Event,
    payload: &[u8],
) -> anyhow::Result<Reply> {
    let mut words = consent::command_of(pack)
        .unwrap_or_default()
        .iter()
        .map(|word| -> OsString {
            let file = word.strip_prefix("./").unwrap_or(word);
            if pack.files().contains_key(file) {
                folder.join(file).into()
            } else {
                word.into()
            }
        });
    let program = words.next().context("the pack has no command to run")?;
    let mut command = Command::new(&program);
    command
        .args(words)
        .current_dir(&event.cwd)
        .env("HOOKPACK_PACK_DIR", folder)
        .env("HOOKPACK_CONFIG", serde_json::to_string(config)?)
        // A `__pycache__` would count as an alteration of the pack.
        .env("PYTHONDONTWRITEBYTECODE", "1");
    let output = exchange::run_within(time_limit(pack, event), &mut command, payload)
        .with_context(|| format!("cannot run {}", program.display()))?;
    Ok(Reply::from_program(
        pack.manifest().name.as_str(),
        event,
        &output,
    ))
}

/// A little under the entry's timeout, since the client kills a late hook without telling anyone.
fn time_limit(pack: &Pack, event: &Event) -> Duration {
    let hooks = pack
        .manifest()
        .hooks
        .iter()
        .filter(|hook| hook.event == event.name);
    let seconds = hooks
        .map(|hook| {
            hook.timeout
                .unwrap_or(vocabulary::default_timeout(&event.name))
        })
        .max();
    Duration::from_secs(seconds.unwrap_or_default().max(1))
        .saturating_sub(Duration::from_millis(250))
}
