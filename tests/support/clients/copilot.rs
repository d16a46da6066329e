//! Copilot, in its offline mode with a provider of the user's own.

use std::path::Path;

use serde_json::{Value, json};

use super::super::mock_api::{MockApi, Protocol, Turn};
use super::{Client, Sandbox, events, json_lines, news, start};

const SESSION: &str = "00000000-0000-4000-8000-000000000017";

const CHAT: Protocol = Protocol {
    answers: |url| url.ends_with("/chat/completions"),
    is_turn: |_, request| request["tools"][0].is_object(),
    reply,
};

fn reply(_: &str, request: &Value, turn: &Turn, serial: usize) -> String {
    let (message, ending) = match turn {
        Turn::Say(text) => (json!({"role": "assistant", "content": text}), "stop"),
        Turn::Use { tool, input } => {
            let (name, arguments) = native_call(tool, input);
            let call = json!({
                "index": 0, "id": format!("call_{serial}"), "type": "function",
                "function": {"name": name, "arguments": arguments.to_string()},
            });
            (
                json!({"role": "assistant", "content": "", "tool_calls": [call]}),
                "tool_calls",
            )
        }
    };
    let streams = request["stream"] == true;
    let (object, key) = if streams {
        ("chat.completion.chunk", "delta")
    } else {
        ("chat.completion", "message")
    };
    let answer = json!({
        "id": format!("chatcmpl_{serial}"), "object": object, "created": 0, "model": request["model"],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        "choices": [{"index": 0, "finish_reason": ending, key: message}],
    });
    if streams {
        events(&[answer])
    } else {
        answer.to_string()
    }
}

fn native_call(tool: &str, input: &Value) -> (&'static str, Value) {
    let path = &input["file_path"];
    match tool {
        "Bash" => (
            "bash",
            json!({"command": input["command"], "description": "Run"}),
        ),
        "Read" => ("view", json!({"path": path})),
        "Write" => (
            "create",
            json!({"path": path, "file_text": input["content"]}),
        ),
        _ => (
            "edit",
            json!({"path": path, "old_str": input["old_string"], "new_str": input["new_string"]}),
        ),
    }
}

pub fn run(sandbox: &Sandbox, script: Vec<Turn>) -> Client {
    let api = MockApi::speaking(CHAT, script);
    let folder = sandbox.home.join(".copilot");
    sandbox.write(
        folder.join("config.json"),
        json!({"trustedFolders": [sandbox.project]}).to_string(),
    );
    let mut command = start(sandbox, "copilot");
    command
        .args([
            "--session-id",
            SESSION,
            "--allow-all-tools",
            "--prompt",
            "Go.",
        ])
        // It unpacks itself there, which is slow.
        .env(
            "XDG_CACHE_HOME",
            Path::new(env!("CARGO_TARGET_TMPDIR")).join("copilot"),
        )
        .env("COPILOT_OFFLINE", "true")
        .env("COPILOT_PROVIDER_BASE_URL", format!("{}/v1", api.url()))
        .env("COPILOT_PROVIDER_API_KEY", "not-a-key")
        .env("COPILOT_MODEL", "claude-sonnet-4.6");
    let ran = sandbox.finish(&mut command, b"").ok();
    let transcript = sandbox.read(
        folder
            .join("session-state")
            .join(SESSION)
            .join("events.jsonl"),
    );
    let said = json_lines(&transcript).filter(|event| event["type"] == "assistant.message");
    let is_models = |message: &Value| message["role"] == "assistant";
    Client {
        shown: api
            .finish()
            .iter()
            .map(|it| news(&it["messages"], is_models))
            .collect(),
        told: ran.stdout,
        results: Vec::from_iter(
            said.last()
                .and_then(|it| it["data"]["content"].as_str().map(String::from)),
        ),
    }
}
