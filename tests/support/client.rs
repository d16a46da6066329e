//! Drives the real Claude Code client against a scripted model. Run these tests with `.ci/client`.
//!
//! The scripted tool calls really run, so they must be harmless even if every gate fails.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::{env, fs};

use serde_json::{Value, json};

use super::mock_api::{MockApi, Turn};
use super::sandbox::Sandbox;

pub fn say(text: &str) -> Turn {
    Turn::Say(text.into())
}

pub fn tool(name: &str, input: Value) -> Turn {
    Turn::Use {
        tool: name.into(),
        input,
    }
}

/// What came of one run of the client.
#[derive(Debug)]
pub struct Client {
    /// For each request to the model, the text that was new in it.
    pub shown: Vec<String>,
    /// Every notice that the user was given.
    pub told: String,
    /// The agent's last words in each turn.
    pub results: Vec<String>,
}

impl Client {
    /// Plays `script` in answer to one prompt.
    pub fn run(sandbox: &Sandbox, script: Vec<Turn>) -> Self {
        Self::converse(sandbox, &["Go."], script)
    }

    /// Sends each prompt once the one before has its result.
    pub fn converse(sandbox: &Sandbox, prompts: &[&str], script: Vec<Turn>) -> Self {
        assert_no_network();
        let client = env::var_os("HOOKPACK_TEST_CLIENT").expect("run this test with .ci/client");
        let api = MockApi::start(script);
        let mut child = sandbox
            .command("timeout")
            .args(["--kill-after=5", "180"])
            .arg(client)
            .args([
                "-p",
                "--verbose",
                "--input-format=stream-json",
                "--output-format=stream-json",
            ])
            .arg("--allowedTools=Bash,Read,Write,Edit,Grep,Agent,Skill,Monitor")
            .env("PATH", Sandbox::client_path())
            .env("SHELL", "/bin/bash")
            .env("ANTHROPIC_BASE_URL", api.url())
            .env("ANTHROPIC_API_KEY", "not-a-key")
            .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut input = child.stdin.take().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut stream =
            lines.filter_map(|line| serde_json::from_str::<Value>(&line.unwrap()).ok());
        let mut events = Vec::new();
        for prompt in prompts {
            writeln!(
                input,
                "{}",
                json!({"type": "user", "message": {"role": "user", "content": prompt}})
            )
            .unwrap();
            for event in stream.by_ref() {
                let ends_turn = event["type"] == "result";
                events.push(event);
                if ends_turn {
                    break;
                }
            }
        }
        drop(input);
        events.extend(stream);
        assert!(
            child.wait().unwrap().success(),
            "the client failed: {events:#?}"
        );
        let field = |key: &str, kind: &str, wanted: &str| -> Vec<String> {
            let chosen = events.iter().filter(|event| event[key] == kind);
            chosen
                .filter_map(|event| event[wanted].as_str().map(String::from))
                .collect()
        };
        Self {
            shown: api.finish().iter().map(news).collect(),
            told: field("subtype", "informational", "content").join("\n"),
            results: field("type", "result", "result"),
        }
    }

    /// Asserts that request number `request`, from 0, brought these words to the model.
    #[track_caller]
    pub fn assert_shown(&self, request: usize, words: &str) {
        let shown = self
            .shown
            .get(request)
            .is_some_and(|text| text.contains(words));
        assert!(shown, "request {request} lacks {words:?}: {self:#?}");
    }
}

/// The client only ever runs where loopback is the whole network.
pub(super) fn assert_no_network() {
    let routes = fs::read_to_string("/proc/self/net/route").unwrap();
    let own = fs::read_link("/proc/self/ns/net").unwrap();
    let outer = env::var_os("HOOKPACK_TEST_OUTER_NETWORK");
    let isolated = outer.is_some_and(|outer| own != outer) && routes.lines().count() <= 1;
    assert!(
        isolated,
        "not in a network namespace of its own: run this test with .ci/client"
    );
}

/// The text of the messages that follow the model's last turn.
fn news(request: &Value) -> String {
    let messages = request["messages"].as_array().unwrap();
    let fresh = messages
        .rsplit(|message| message["role"] == "assistant")
        .next()
        .unwrap();
    fresh.iter().map(text_of).collect()
}

fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(parts) => parts.iter().map(text_of).collect(),
        Value::Object(_) => text_of(&value["text"]) + &text_of(&value["content"]),
        _ => String::new(),
    }
}
