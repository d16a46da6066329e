//! Gemini, without a terminal.

use serde_json::{Value, json};

use super::super::mock_api::{MockApi, Protocol, Turn};
use super::{Client, Sandbox, events, json_lines, news, start};

const GENERATE: Protocol = Protocol {
    answers: |url| url.contains("/models/"),
    is_turn: |url, _| url.contains(":streamGenerateContent"),
    reply,
};

fn reply(url: &str, request: &Value, turn: &Turn, _: usize) -> String {
    let is_turn = (GENERATE.is_turn)(url, request);
    let part = match turn {
        // The client's own errands want JSON, and ask again until they get some.
        _ if !is_turn => json!({"text": "{}"}),
        Turn::Say(text) => json!({"text": text}),
        Turn::Use { tool, input } => {
            let mut args = input.clone();
            let name = match tool.as_str() {
                "Bash" => "run_shell_command",
                "Read" => "read_file",
                "Write" => "write_file",
                _ => {
                    args["instruction"] = json!("Make the change.");
                    "replace"
                }
            };
            json!({"functionCall": {"name": name, "args": args}})
        }
    };
    let answer = json!({
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
        "totalTokens": 1,
    });
    if is_turn {
        events(&[answer])
    } else {
        answer.to_string()
    }
}

pub fn run(sandbox: &Sandbox, script: Vec<Turn>) -> Client {
    let api = MockApi::speaking(GENERATE, script);
    let folder = sandbox.home.join(".gemini");
    let file = folder.join("settings.json");
    let old = std::fs::read(&file).unwrap_or_else(|_| b"{}".into());
    let mut settings: Value = serde_json::from_slice(&old).unwrap();
    settings["security"] = json!({"auth": {"selectedType": "gemini-api-key"}});
    sandbox.write(file, settings.to_string());
    let trusted = json!({sandbox.project.to_str().unwrap(): "TRUST_FOLDER"});
    sandbox.write(folder.join("trustedFolders.json"), trusted.to_string());
    let mut command = start(sandbox, "gemini");
    command
        .args(["--output-format", "stream-json", "--approval-mode", "yolo"])
        .args(["--model", "gemini-3.1-pro-preview", "--prompt", "Go."])
        .env("GEMINI_API_KEY", "not-a-key")
        .env("GOOGLE_GEMINI_BASE_URL", api.url());
    let ran = sandbox.finish(&mut command, b"").ok();
    let said = json_lines(&ran.stdout).filter(|event| event["role"] == "assistant");
    let is_models = |content: &Value| content["role"] == "model";
    Client {
        shown: api
            .finish()
            .iter()
            .map(|it| news(&it["contents"], is_models))
            .collect(),
        results: Vec::from_iter(
            said.last()
                .and_then(|it| it["content"].as_str().map(String::from)),
        ),
        told: ran.stderr,
    }
}
