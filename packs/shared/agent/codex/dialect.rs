//! Codex's JSON: close to Claude Code's, but one key that it does not know voids a whole answer.

use serde_json::{Value, json};

use crate::shared::agent::translate::{
    Answer, Canonical, Dialect, Ending, Memory, transcript_tail,
};
use crate::shared::agent::vocabulary::{
    AFTER_TOOL, BEFORE_TOOL, PROMPT, SESSION_START, STOP, SUBAGENT_START, SUBAGENT_STOP,
    TOOL_FAILED,
};

/// How much of the transcript's end is searched for a call, at the first try and at the second.
const TAILS: [u64; 2] = [64 << 10, 16 << 20];

pub(super) const DIALECT: Dialect = Dialect {
    mark: ("turn_id", |payload| payload["model"].is_string()),
    session_fields: &["session_id"],
    events: &[
        (SESSION_START, SESSION_START),
        (PROMPT, PROMPT),
        (BEFORE_TOOL, BEFORE_TOOL),
        (AFTER_TOOL, AFTER_TOOL),
        (TOOL_FAILED, AFTER_TOOL),
        (SUBAGENT_START, SUBAGENT_START),
        (SUBAGENT_STOP, SUBAGENT_STOP),
        (STOP, STOP),
        ("PreCompact", "PreCompact"),
        ("PostCompact", "PostCompact"),
        ("SessionEnd", "SessionEnd"),
    ],
    tools: &[(
        "collaborationspawn_agent",
        "Agent",
        &[("message", "prompt")],
    )],
    takes_context_at: &[
        SESSION_START,
        PROMPT,
        BEFORE_TOOL,
        AFTER_TOOL,
        TOOL_FAILED,
        SUBAGENT_START,
    ],
    repeats_blocks_as_prompts: false,
    read,
    write,
};

#[expect(clippy::unnecessary_wraps, reason = "other dialects drop some events")]
fn read(native: &Value, payload: &mut Canonical, _: &mut Memory) -> Option<()> {
    payload.set("prompt_id", native["turn_id"].clone());
    if payload.event() == AFTER_TOOL && payload.tool() == "Bash" {
        let output = native["tool_response"].as_str().unwrap_or_default();
        payload.ended(Ending::of_status(exit_status(native)), output);
    }
    Some(())
}

/// The event comes whether a command passed or not. Only the transcript says which.
fn exit_status(native: &Value) -> Option<i64> {
    let id = native["tool_use_id"].as_str()?;
    TAILS.into_iter().find_map(|size| {
        let tail = transcript_tail(native, size)?;
        let mut lines = tail.lines().rev().filter(|line| line.contains(id));
        lines.find_map(|line| {
            let item = &serde_json::from_str::<Value>(line).ok()?["payload"]["item"];
            item["exit_code"].as_i64().filter(|_| item["id"] == id)
        })
    })
}

fn write(answer: &Answer) -> Vec<Value> {
    let event = match answer.event {
        TOOL_FAILED => AFTER_TOOL,
        event => event,
    };
    vec![if event == BEFORE_TOOL {
        // A rewrite needs `allow`, which in Codex skips no approval.
        let allows = answer.input.as_ref().map(|_| "allow");
        json!({"systemMessage": answer.notice, "hookSpecificOutput": {
            "hookEventName": event,
            "permissionDecision": answer.if_refused("deny").or(allows),
            "permissionDecisionReason": answer.refusal,
            "updatedInput": answer.input,
            "additionalContext": answer.context,
        }})
    } else {
        json!({
            "systemMessage": answer.notice,
            "decision": answer.if_refused("block"),
            "reason": answer.refusal,
            "hookSpecificOutput": {"hookEventName": event, "additionalContext": answer.context},
        })
    }]
}
