//! Whether the user has trusted the project in Codex, and reviewed each entry as it is now.

use std::path::Path;

use anyhow::Context as _;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::shared::agent::settings::HookCommand;
use crate::shared::agent::{Obstacle, Setup};
use crate::shared::fs::{MAX_DOCUMENT, read_text};

const CONFIG: &str = "config.toml";

pub(super) fn obstacles(setup: &Setup) -> anyhow::Result<Vec<Obstacle>> {
    let files = [
        setup.project.join(super::PROFILE.folder).join(CONFIG),
        setup.user_folder.join(CONFIG),
    ];
    let (own, users) = (config(&files[0])?, config(&files[1])?);
    let mut found = Vec::new();
    let switches = [&own, &users].map(|config| config["features"]["hooks"].as_bool());
    let mut switches = files.iter().zip(switches);
    if let Some((file, Some(false))) = switches.find(|(_, switch)| switch.is_some()) {
        let setting = format!("`hooks = false` under [features] in {}", file.display());
        found.push(Obstacle::SwitchedOff(setting));
    }
    let is_trusted =
        |dir: &Path| users["projects"][&*dir.to_string_lossy()]["trust_level"] == "trusted";
    if !setup.is_users && !setup.project.ancestors().any(is_trusted) {
        found.push(Obstacle::Untrusted("this project".into()));
        return Ok(found);
    }
    let document: Value = serde_json::from_slice(setup.bytes).unwrap_or_default();
    let mut unreviewed = Vec::new();
    for (event, groups) in document["hooks"].as_object().into_iter().flatten() {
        for (at, group) in numbered(groups) {
            for (index, handler) in numbered(&group["hooks"]) {
                let key = format!("{}:{}:{at}:{index}", setup.file.display(), snake(event));
                let state = &users["hooks"]["state"][&key];
                if handler["command"]
                    .as_str()
                    .and_then(HookCommand::parse)
                    .is_none()
                {
                    continue;
                }
                if state["enabled"] == false {
                    let setting = format!("`enabled = false` for {key} in {}", files[1].display());
                    found.push(Obstacle::SwitchedOff(setting));
                } else if state["trusted_hash"] != hash(event, group, handler) {
                    unreviewed.push(event.as_str());
                }
            }
        }
    }
    if !unreviewed.is_empty() {
        let entries = format!("the entries for {}", unreviewed.join(", "));
        found.push(Obstacle::Untrusted(entries));
    }
    Ok(found)
}

fn config(file: &Path) -> anyhow::Result<Value> {
    let text = read_text(file, MAX_DOCUMENT)?.unwrap_or_default();
    toml::from_str(&text).with_context(|| format!("Codex cannot read {}", file.display()))
}

fn numbered(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
    list.as_array().into_iter().flatten().enumerate()
}

fn snake(event: &str) -> String {
    let mut name = String::new();
    for letter in event.chars() {
        name.extend((letter.is_uppercase() && !name.is_empty()).then_some('_'));
        name.push(letter.to_ascii_lowercase());
    }
    name
}

/// Codex hashes a handler as compact JSON with sorted keys, and with its defaults filled in.
fn hash(event: &str, group: &Value, handler: &Value) -> String {
    let mut filled = json!({"async": false, "timeout": 600});
    for key in ["async", "command", "statusMessage", "timeout", "type"] {
        if let Some(value) = handler.get(key) {
            filled[key] = value.clone();
        }
    }
    let mut whole = json!({"event_name": snake(event), "hooks": [filled]});
    if let Some(matcher) = group.get("matcher") {
        whole["matcher"] = matcher.clone();
    }
    whole.sort_all_objects();
    format!("sha256:{}", hex::encode(Sha256::digest(whole.to_string())))
}
