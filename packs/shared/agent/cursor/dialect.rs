//! Cursor's JSON, as its documentation gives it. This has never been run against Cursor.

use serde_json::{Value, json};

use crate::shared::agent::translate::{Answer, Canonical, Dialect, Ending, Memory};
use crate::shared::agent::vocabulary::{
    AFTER_TOOL, BEFORE_TOOL, PROMPT, SESSION_START, STOP, TOOL_FAILED,
};

pub(super) const DIALECT: Dialect = Dialect {
    mark: ("cursor_version", |_| true),
    session_fields: &["conversation_id", "session_id"],
    events: &[
        (SESSION_START, "sessionStart"),
        (PROMPT, "beforeSubmitPrompt"),
        (BEFORE_TOOL, "preToolUse"),
        (AFTER_TOOL, "postToolUse"),
        (TOOL_FAILED, "postToolUseFailure"),
        (TOOL_FAILED, "postToolUse"),
        (STOP, "stop"),
        ("PreCompact", "preCompact"),
        ("SessionEnd", "sessionEnd"),
    ],
    tools: &[
        (
            "Shell",
            if cfg!(windows) { "PowerShell" } else { "Bash" },
            &[],
        ),
        ("Read", "Read", &[("path", "file_path")]),
        (
            "Write",
            "Write",
            &[("path", "file_path"), ("contents", "content")],
        ),
        ("Delete", "Write", &[("path", "file_path")]),
        ("Grep", "Grep", &[("file_path", "path")]),
        ("Task", "Agent", &[]),
    ],
    takes_context_at: &[SESSION_START, AFTER_TOOL],
    repeats_blocks_as_prompts: true,
    read,
    write,
};

fn read(native: &Value, payload: &mut Canonical, _: &mut Memory) -> Option<()> {
    if payload.text("cwd").is_empty() {
        payload.set("cwd", native["workspace_roots"][0].clone());
    }
    let (tool, input) = (native["tool_name"].as_str(), &native["tool_input"]);
    match tool.unwrap_or_default() {
        "Shell" if input["working_directory"].is_string() => {
            payload.enter(&input["working_directory"]);
        }
        "Shell" => payload.enter(&input["cwd"]),
        // It stands for every kind of edit.
        "Write" if payload.input()["content"].is_null() => payload.set("tool_name", "Edit"),
        "Delete" => payload.set_input("deletes", true),
        "Grep" if input["output_mode"].is_null() => payload.set_input("output_mode", "content"),
        name if let Some(name) = name.strip_prefix("MCP:") => {
            payload.set("tool_name", format!("mcp__unknown__{name}"));
        }
        _ => {}
    }
    match payload.event() {
        AFTER_TOOL if tool == Some("Shell") => {
            let text = native["tool_output"].as_str().unwrap_or_default();
            let result: Value = serde_json::from_str(text).unwrap_or_default();
            let output = result["stdout"].as_str().or(result["output"].as_str());
            payload.ended(
                Ending::of_status(result["exitCode"].as_i64()),
                output.unwrap_or(text),
            );
        }
        TOOL_FAILED => payload.set("error", native["error_message"].clone()),
        // The user has stopped the agent, or it has broken down.
        STOP if native["status"] == "aborted" || native["status"] == "error" => return None,
        STOP => payload.set("stop_hook_active", native["loop_count"].as_u64() > Some(0)),
        SESSION_START => payload.set("source", "startup"),
        _ => {}
    }
    Some(())
}

fn write(answer: &Answer) -> Vec<Value> {
    vec![match answer.event {
        BEFORE_TOOL => json!({
            "permission": answer.if_refused("deny"),
            // The model may be given either one.
            "user_message": answer.refusal,
            "agent_message": answer.refusal,
            "updated_input": answer.input,
        }),
        PROMPT => json!({
            "continue": answer.refusal.as_ref().map(|_| false),
            "user_message": answer.refusal,
        }),
        _ => json!({"followup_message": answer.refusal, "additional_context": answer.context}),
    }]
}
