//! Copilot's JSON, under the PascalCase events: Claude Code's tool names, with keys of its own.

use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::shared::agent::translate::{
    Answer, Canonical, Dialect, Ending, Memory, transcript_tail,
};
use crate::shared::agent::vocabulary::{
    AFTER_TOOL, BEFORE_TOOL, PROMPT, SESSION_START, STOP, SUBAGENT_START, SUBAGENT_STOP,
    TOOL_FAILED,
};

/// How long a stop waits for the transcript to catch up, and how much of its end is read.
const MAX_LAG: Duration = Duration::from_secs(3);
const TAIL: u64 = 1 << 20;
const NO_FINAL_MESSAGE: &str = "hookpack could not read Copilot's final message from its transcript, so nothing checked what it claims.";

pub(super) const DIALECT: Dialect = Dialect {
    mark: ("timestamp", |_| true),
    // A subagent has a session id of its own.
    session_fields: &["parent_agent_id", "session_id", "sessionId"],
    events: &[
        (SESSION_START, SESSION_START),
        (PROMPT, PROMPT),
        (BEFORE_TOOL, BEFORE_TOOL),
        (AFTER_TOOL, AFTER_TOOL),
        (TOOL_FAILED, TOOL_FAILED),
        (TOOL_FAILED, AFTER_TOOL),
        (SUBAGENT_START, SUBAGENT_START),
        (SUBAGENT_STOP, SUBAGENT_STOP),
        (STOP, STOP),
        ("Notification", "Notification"),
        ("PreCompact", "PreCompact"),
        ("SessionEnd", "SessionEnd"),
    ],
    tools: &[
        ("Read", "Read", &[("path", "file_path")]),
        (
            "Write",
            "Write",
            &[("path", "file_path"), ("file_text", "content")],
        ),
        (
            "Edit",
            "Edit",
            &[
                ("path", "file_path"),
                ("old_str", "old_string"),
                ("new_str", "new_string"),
            ],
        ),
        ("Grep", "Grep", &[("paths", "path")]),
        ("Glob", "Glob", &[("paths", "path")]),
        ("Agent", "Agent", &[("agent_type", "subagent_type")]),
    ],
    takes_context_at: &[
        SESSION_START,
        PROMPT,
        BEFORE_TOOL,
        AFTER_TOOL,
        TOOL_FAILED,
        SUBAGENT_START,
    ],
    repeats_blocks_as_prompts: true,
    read,
    write,
};

fn read(native: &Value, payload: &mut Canonical, memory: &mut Memory) -> Option<()> {
    match payload.event() {
        "" if native["agentName"].is_string() => payload.set("hook_event_name", SUBAGENT_START),
        // A subagent fires these as well as its own start and stop.
        PROMPT | STOP if native["parent_agent_id"].is_string() => return None,
        PROMPT if payload.text("prompt").starts_with("<system_notification>") => {
            payload.set(
                "prompt",
                format!("<task-notification>{}", payload.text("prompt")),
            );
        }
        STOP if keeps_transcript(native) => match final_message(native) {
            Some(message) => payload.set("last_assistant_message", message),
            None => memory.waiting_notice = Some(NO_FINAL_MESSAGE.to_owned()),
        },
        SESSION_START if native["source"] == "new" => payload.set("source", "startup"),
        _ => {}
    }
    if let Some((server, tool)) = payload.tool().rsplit_once('-') {
        payload.set("tool_name", format!("mcp__{server}__{tool}"));
    }
    match (payload.tool(), &payload.input()["path"]) {
        // On Windows the tool of this name is PowerShell.
        ("Bash", _) if cfg!(windows) => payload.set("tool_name", "PowerShell"),
        ("Grep", Value::Array(paths)) => {
            let paths: Vec<_> = paths
                .iter()
                .filter_map(Value::as_str)
                .map(String::from)
                .collect();
            payload.search_in(&paths);
        }
        _ => {}
    }
    if payload.event() == AFTER_TOOL {
        let text = native["tool_result"]["text_result_for_llm"].as_str();
        read_result(text.unwrap_or_default(), payload, memory);
    }
    Some(())
}

/// At a session's first stop there may be only the transcript's folder so far.
fn keeps_transcript(native: &Value) -> bool {
    let path = native["transcript_path"].as_str().map(Path::new);
    path.and_then(Path::parent).is_some_and(Path::is_dir)
}

/// A stop does not carry the agent's last words. The transcript has them once it tells of this stop.
fn final_message(native: &Value) -> Option<String> {
    let (stopped, waiting) = (native["timestamp"].as_str()?, Instant::now());
    let is_this_stop = |line: &Value| {
        line["data"]["hookType"] == "agentStop" && line["timestamp"].as_str() >= Some(stopped)
    };
    while waiting.elapsed() < MAX_LAG {
        let tail = transcript_tail(native, TAIL).unwrap_or_default();
        let lines = tail.lines().rev();
        let lines = lines.filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let mut earlier = lines.skip_while(|line| !is_this_stop(line));
        if let Some(said) = earlier.find(|line| line["type"] == "assistant.message") {
            return Some(said["data"]["content"].as_str().unwrap_or_default().into());
        }
        sleep(Duration::from_millis(10));
    }
    None
}

/// The event comes whether a command passed or not. The last line of its text says which.
fn read_result(text: &str, payload: &mut Canonical, memory: &mut Memory) {
    let (output, last) = text
        .trim_end()
        .rsplit_once('\n')
        .unwrap_or(("", text.trim_end()));
    let after_label = last
        .strip_prefix('<')
        .and_then(|it| it.split_once("shellId: "));
    let (id, rest) = after_label
        .and_then(|(_, it)| it.split_once([' ', '>']))
        .unwrap_or_default();
    let status = rest.strip_prefix("completed with exit code ");
    let status = status.and_then(|it| it.strip_suffix('>')?.parse().ok());
    match payload.tool() {
        "Bash" | "PowerShell" if status.is_none() && !id.is_empty() => {
            let call = json!([payload.tool(), payload.input()["command"]]);
            memory.running.insert(id.to_owned(), call);
            return payload.ended(Ending::StillRunning, text);
        }
        "Bash" | "PowerShell" => {}
        // A command that takes over 30 seconds ends in the call that reads its output.
        "read_bash" | "read_powershell" if status.is_some() => {
            let Some(call) = memory.running.remove(id) else {
                return;
            };
            payload.set_call(
                call[0].as_str().unwrap_or_default(),
                json!({"command": call[1]}),
            );
        }
        _ => return,
    }
    payload.ended(
        Ending::of_status(status),
        if status.is_some() { output } else { text },
    );
    let first = output
        .lines()
        .next()
        .filter(|it| it.starts_with("Output too large"));
    let saved = first.and_then(|line| line.split_once("Saved to: "));
    if let Some((_, file)) = saved.filter(|(_, file)| file.contains("copilot-tool-output")) {
        payload.output_is_in(file);
    }
}

fn write(answer: &Answer) -> Vec<Value> {
    let progress = |text: &String| json!({"type": "progress", "message": text});
    let mut lines = Vec::from_iter(answer.notice.as_ref().map(progress));
    let verdict = match answer.event {
        BEFORE_TOOL => json!({
            "permissionDecision": answer.if_refused(if answer.asks { "ask" } else { "deny" }),
            "permissionDecisionReason": answer.refusal,
            "modifiedArgs": answer.input,
            "additionalContext": answer.context,
        }),
        // No hook can hold a prompt back, so both the user and the model hear the objection.
        PROMPT if let Some(why) = &answer.refusal => {
            lines.push(progress(why));
            json!({"additionalContext": why})
        }
        _ => json!({
            "decision": answer.if_refused("block"),
            "reason": answer.refusal,
            "additionalContext": answer.context,
            "modifiedResult": answer.output.as_ref().map(|text| {
                json!({"resultType": "success", "textResultForLlm": text})
            }),
        }),
    };
    lines.push(verdict);
    lines
}
