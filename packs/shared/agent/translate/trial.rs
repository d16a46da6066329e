//! Made-up events in an agent's own dialect, for trying its entries without it.

use std::path::Path;

use serde_json::{Value, json};

use super::Answer;
use crate::shared::agent::vocabulary::BEFORE_TOOL;
use crate::shared::agent::{Agent, Reply};

impl Agent {
    /// The payload for one of Claude Code's events; before a call, the call runs `command`.
    /// `None` for Claude Code itself.
    pub fn sample(self, event: &str, cwd: &Path, command: &str) -> Option<Vec<u8>> {
        let mut tools = self.profile().dialect?.tools.iter();
        let shell = tools.find(|tool| ["Bash", "PowerShell"].contains(&tool.1));
        let mut payload = json!({
            "hook_event_name": self.events_for(event).first()?,
            "session_id": "trial",
            "cwd": cwd.to_string_lossy(),
        });
        if event == BEFORE_TOOL {
            payload["tool_name"] = shell.map_or("Bash", |tool| tool.0).into();
            payload["tool_input"] = json!({"command": command});
        }
        Some(payload.to_string().into_bytes())
    }

    /// Whether a hook's output has a reason where this agent looks for a refusal's.
    pub fn is_held_back_by(self, event: &str, stdout: &[u8]) -> bool {
        let last_line = |text: &str| serde_json::from_str(text.lines().last()?).ok();
        let refusal = self.lines_for(&Answer::at(event, &Reply::deny("why")));
        let found = last_line(&String::from_utf8_lossy(stdout));
        let both = refusal.as_deref().and_then(last_line).zip(found);
        both.is_some_and(|(refusal, found)| has_keys_of(&found, &refusal))
    }
}

fn has_keys_of(found: &Value, model: &Value) -> bool {
    match model {
        Value::Object(model) => model.iter().all(|(key, it)| has_keys_of(&found[key], it)),
        _ => !found.is_null(),
    }
}
