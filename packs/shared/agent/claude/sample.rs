//! Made-up payloads, for trying a hook without the client.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::vocabulary::SESSION_START;
use crate::shared::fs::decode;

/// A payload from its own `fields`, with those that every event has filled in where they are missing.
pub fn complete(mut fields: Map<String, Value>, cwd: &Path) -> Vec<u8> {
    let common = [
        ("session_id", "trial"),
        ("prompt_id", "trial"),
        ("permission_mode", "default"),
        ("cwd", &cwd.to_string_lossy()),
    ];
    for (key, value) in common {
        fields.entry(key).or_insert(value.into());
    }
    Value::Object(fields).to_string().into_bytes()
}

/// The agent wants to stop.
pub fn stop(cwd: &Path) -> Vec<u8> {
    event("Stop", [("stop_hook_active", json!(false))], cwd)
}

/// The agent is about to read a file.
pub fn read(cwd: &Path, file: &str) -> Vec<u8> {
    let input = json!({"file_path": cwd.join(file).to_string_lossy()});
    event(
        "PreToolUse",
        [("tool_name", json!("Read")), ("tool_input", input)],
        cwd,
    )
}

/// Has the client run its start-up hooks and exit, with no prompt and no model.
pub const START_ONLY: &str = "--init-only";

/// A settings file in which `command` is all that runs at start-up. `None` if it is not a JSON object.
pub fn with_start_hook(settings: &[u8], command: &str) -> Option<String> {
    let mut settings: Map<String, Value> = serde_json::from_str(decode(settings).ok()?).ok()?;
    let hooks = settings
        .entry("hooks")
        .or_insert(json!({}))
        .as_object_mut()?;
    hooks.retain(|event, _| !matches!(event.as_str(), "Setup" | "SessionEnd"));
    let handler = json!({"type": "command", "command": command});
    hooks.insert(SESSION_START.into(), json!([{"hooks": [handler]}]));
    Some(Value::Object(settings).to_string())
}

fn event<const N: usize>(name: &str, fields: [(&str, Value); N], cwd: &Path) -> Vec<u8> {
    let fields = fields.into_iter().chain([("hook_event_name", name.into())]);
    complete(
        fields.map(|(key, value)| (key.to_owned(), value)).collect(),
        cwd,
    )
}
