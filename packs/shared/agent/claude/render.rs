//! Spelling a [`Reply`] in Claude Code's JSON.

use serde_json::{Map, Value, json};

use super::vocabulary::{self, BEFORE_TOOL, Refusal, WORKTREE_CREATE};
use crate::shared::agent::reply::Verdict;
use crate::shared::agent::{Event, Reply};
use crate::shared::text::clip;

pub const SPECIFIC: &str = "hookSpecificOutput";
pub(super) const WORKTREE_PATH: &str = "worktreePath";
/// Past this many characters the agent swaps a notice or context for a file path.
const MAX_PASSED_WHOLE: usize = 10_000;

pub fn render(reply: &Reply, event: Option<&Event>) -> Option<String> {
    let name = event.map_or(BEFORE_TOOL, |event| &event.name);
    let mut top = reply.extra.clone();
    let mut specific = match top.remove(SPECIFIC) {
        Some(Value::Object(specific)) => specific,
        _ => Map::new(),
    };
    if let Some(Value::String(path)) = specific
        .get(WORKTREE_PATH)
        .filter(|_| name == WORKTREE_CREATE)
    {
        return Some(path.clone());
    }
    let mut set = |key: &str, value: Value| drop(specific.insert(key.into(), value));
    match &reply.verdict {
        None => {}
        Some((Verdict::Block, why)) => {
            top.extend([
                ("decision".into(), json!("block")),
                ("reason".into(), json!(why)),
            ]);
        }
        Some((_, why)) if vocabulary::refusal_at(name) == Refusal::Permission => {
            set("decision", json!({"behavior": "deny", "message": why}));
        }
        Some((verdict, why)) => {
            let asks = *verdict == Verdict::Ask && event.is_none_or(Event::can_ask);
            set(
                "permissionDecision",
                json!(if asks { "ask" } else { "deny" }),
            );
            set("permissionDecisionReason", json!(why));
        }
    }
    if let Some(context) = &reply.context {
        set("additionalContext", json!(clip(context, MAX_PASSED_WHOLE)));
    }
    if let Some(Ok(input)) = reply.new_input.as_deref().map(serde_json::from_str) {
        set("updatedInput", input);
    }
    // The agent ignores a replacement that lacks any of these fields.
    if let Some(stdout) = &reply.new_output {
        let output =
            json!({"stdout": stdout, "stderr": "", "interrupted": false, "isImage": false});
        set("updatedToolOutput", output);
    }
    if let Some(notice) = &reply.notice {
        top.insert(
            "systemMessage".into(),
            json!(clip(notice, MAX_PASSED_WHOLE)),
        );
    }
    if !specific.is_empty() {
        specific.insert("hookEventName".into(), json!(name));
        top.insert(SPECIFIC.into(), specific.into());
    }
    (!top.is_empty()).then(|| Value::Object(top).to_string())
}
