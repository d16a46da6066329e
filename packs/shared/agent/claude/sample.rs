//! Made-up payloads, for trying a hook without the client.

use std::path::Path;

use serde_json::{Map, Value, json};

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

fn event<const N: usize>(name: &str, fields: [(&str, Value); N], cwd: &Path) -> Vec<u8> {
    let fields = fields.into_iter().chain([("hook_event_name", name.into())]);
    complete(
        fields.map(|(key, value)| (key.to_owned(), value)).collect(),
        cwd,
    )
}
