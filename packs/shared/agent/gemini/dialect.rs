//! Gemini's JSON: names of its own for events and tools, and no id for a turn or a call.

use serde_json::{Value, json};

use crate::shared::agent::translate::{Answer, Canonical, Dialect, Ending, Memory};
use crate::shared::agent::vocabulary::{
    AFTER_TOOL, BEFORE_TOOL, PROMPT, SESSION_START, STOP, TOOL_FAILED,
};

const SHELL: &str = "run_shell_command";
/// What may follow a command's output, a line each.
const LABELS: [&str; 5] = [
    "Error",
    "Exit Code",
    "Signal",
    "Background PIDs",
    "Process Group PGID",
];

const EVENTS: &[(&str, &str)] = &[
    (SESSION_START, SESSION_START),
    (PROMPT, "BeforeAgent"),
    (BEFORE_TOOL, "BeforeTool"),
    (AFTER_TOOL, "AfterTool"),
    (TOOL_FAILED, "AfterTool"),
    (STOP, "AfterAgent"),
    ("Notification", "Notification"),
    ("SessionEnd", "SessionEnd"),
];

pub(super) const DIALECT: Dialect = Dialect {
    mark: ("timestamp", |payload| {
        let is_own = |(_, own): &(_, &str)| payload["hook_event_name"] == *own;
        payload["transcript_path"].is_string() && EVENTS.iter().any(is_own)
    }),
    session_fields: &["session_id"],
    events: EVENTS,
    tools: &[
        (
            SHELL,
            if cfg!(windows) { "PowerShell" } else { "Bash" },
            &[("is_background", "run_in_background")],
        ),
        ("write_file", "Write", &[]),
        ("replace", "Edit", &[("allow_multiple", "replace_all")]),
        ("read_file", "Read", &[]),
        ("read_many_files", "Grep", &[]),
        (
            "grep_search",
            "Grep",
            &[("dir_path", "path"), ("include_pattern", "glob")],
        ),
        ("glob", "Glob", &[("dir_path", "path")]),
        ("invoke_agent", "Agent", &[("agent_name", "subagent_type")]),
        ("web_fetch", "WebFetch", &[]),
        ("google_web_search", "WebSearch", &[]),
    ],
    takes_context_at: &[SESSION_START, PROMPT, AFTER_TOOL, TOOL_FAILED],
    repeats_blocks_as_prompts: true,
    read,
    write,
};

#[expect(clippy::unnecessary_wraps, reason = "other dialects drop some events")]
fn read(native: &Value, payload: &mut Canonical, memory: &mut Memory) -> Option<()> {
    let (input, mcp) = (&native["tool_input"], &native["mcp_context"]);
    if let (Some(server), Some(tool)) = (mcp["server_name"].as_str(), mcp["tool_name"].as_str()) {
        payload.set("tool_name", format!("mcp__{server}__{tool}"));
    }
    let is_shell = native["tool_name"] == SHELL;
    if is_shell {
        payload.enter(&input["dir_path"]);
    }
    if payload.tool() == "Grep" && input["names_only"] != true {
        payload.set_input("output_mode", "content");
    }
    if native["tool_name"] == "read_many_files" {
        let places: Result<Vec<_>, _> = serde_json::from_value(input["include"].clone());
        payload.search_in(&places.unwrap_or_default());
    }
    let response = &native["tool_response"];
    match payload.event() {
        AFTER_TOOL if !response["error"].is_null() => {
            let message = response["error"]["message"].as_str();
            payload.ended(Ending::Failed(None), message.unwrap_or_default());
        }
        AFTER_TOOL if is_shell => {
            let (ending, output) = shell_result(response);
            payload.ended(ending, output);
        }
        // The text grows with each stop of a turn.
        STOP => {
            let all = payload.text("prompt_response");
            let latest = all.get(memory.said_earlier..).unwrap_or(all).to_owned();
            payload.set("last_assistant_message", latest);
        }
        "Notification" if native["notification_type"] == "ToolPermission" => {
            payload.set("notification_type", "permission_prompt");
        }
        _ => {}
    }
    Some(())
}

/// A command passed if its report has the usual form, and tells of no status, signal or error.
fn shell_result(response: &Value) -> (Ending, &str) {
    let text = response["llmContent"].as_str().unwrap_or_default();
    let text = text.strip_prefix("<untrusted_context>").unwrap_or(text);
    let text = text
        .strip_suffix("</untrusted_context>")
        .unwrap_or(text)
        .trim();
    let Some(mut output) = text.strip_prefix("Output: ") else {
        let is_running = text.starts_with("Command") && text.contains("background");
        return (
            if is_running {
                Ending::StillRunning
            } else {
                Ending::Unknown
            },
            text,
        );
    };
    let mut ending = Ending::Unknown;
    // Output can imitate those lines, but the bare output is given too.
    while response["returnDisplay"] != output
        && let Some((before, line)) = output.rsplit_once('\n')
        && let Some((label, value)) = line.split_once(": ").filter(|it| LABELS.contains(&it.0))
    {
        output = before;
        ending = match (label, ending) {
            ("Process Group PGID", Ending::Unknown) => Ending::Passed,
            ("Exit Code", Ending::Passed) if value != "0" => Ending::of_status(value.parse().ok()),
            ("Signal" | "Error", Ending::Passed) => Ending::Failed(None),
            _ => ending,
        };
    }
    (ending, output)
}

fn write(answer: &Answer) -> Vec<Value> {
    vec![json!({
        "systemMessage": answer.notice,
        "decision": answer.if_refused(if answer.event == STOP { "block" } else { "deny" }),
        "reason": answer.refusal,
        "hookSpecificOutput": {"tool_input": answer.input, "additionalContext": answer.context},
    })]
}
