//! Codex, through its app server: the one place where it reports what its hooks said.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use super::super::mock_api::{MockApi, Protocol, Turn};
use super::{Client, Sandbox, events, news, path, start};

const RESPONSES: Protocol = Protocol {
    answers: |url| url.ends_with("/responses"),
    is_turn: |_, _| true,
    reply,
};

fn reply(_: &str, request: &Value, turn: &Turn, serial: usize) -> String {
    let item = match turn {
        Turn::Say(text) => json!({
            "type": "message", "id": format!("msg_{serial}"), "role": "assistant",
            "content": [{"type": "output_text", "text": text}],
        }),
        // The model reaches its tools through JavaScript.
        Turn::Use { tool, input } => {
            let (name, argument) = native_call(tool, input);
            json!({
                "type": "custom_tool_call", "call_id": format!("call_{serial}"), "name": "exec",
                "input": format!("text(await tools.{name}({argument}));"),
            })
        }
    };
    let usage = json!({"input_tokens": 1, "output_tokens": 1, "total_tokens": 2});
    let response =
        json!({"id": format!("resp_{serial}"), "model": request["model"], "usage": usage});
    events(&[
        json!({"type": "response.created", "response": response}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": response}),
    ])
}

fn native_call(tool: &str, input: &Value) -> (&'static str, Value) {
    let text = |key: &str| input[key].as_str().unwrap();
    let marked = |mark: &str, key| -> String {
        text(key)
            .lines()
            .flat_map(|line| [mark, line, "\n"])
            .collect()
    };
    let section = match tool {
        "Bash" => return ("exec_command", json!({"cmd": input["command"]})),
        "Read" => {
            return (
                "exec_command",
                json!({"cmd": format!("cat {}", text("file_path"))}),
            );
        }
        "Write" => format!(
            "*** Add File: {}\n{}",
            text("file_path"),
            marked("+", "content")
        ),
        "Edit" => {
            let hunk = marked("-", "old_string") + &marked("+", "new_string");
            format!("*** Update File: {}\n@@\n{hunk}", text("file_path"))
        }
        _ => text("patch").to_owned(),
    };
    (
        "apply_patch",
        format!("*** Begin Patch\n{section}*** End Patch\n").into(),
    )
}

struct Server {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
    heard: Vec<Value>,
}

impl Server {
    fn start(sandbox: &Sandbox, url: &str) -> Self {
        // Commands run in a login shell, which may reset PATH.
        sandbox.write(
            sandbox.home.join(".bash_profile"),
            format!("PATH='{}'\n", path()),
        );
        std::fs::create_dir_all(sandbox.home.join(".codex")).unwrap();
        let settings = [
            "model_provider=\"mock\"",
            &format!(
                "model_providers.mock={{name=\"mock\",base_url=\"{url}/v1\",env_key=\"OPENAI_API_KEY\"}}"
            ),
            "approval_policy=\"never\"",
            "sandbox_mode=\"danger-full-access\"",
        ];
        let mut child = start(sandbox, "codex")
            .arg("app-server")
            .args(settings.iter().flat_map(|setting| ["-c", setting]))
            .env("OPENAI_API_KEY", "not-a-key")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut server = Self {
            child,
            lines,
            heard: Vec::new(),
        };
        server.call(
            "initialize",
            &json!({"clientInfo": {"name": "test", "version": "1"}}),
        );
        server.send(&json!({"method": "initialized"}));
        server
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn wait_for(&mut self, key: &str, value: &Value) -> Value {
        for line in self.lines.by_ref() {
            let message: Value = serde_json::from_str(&line.unwrap()).unwrap();
            self.heard.push(message.clone());
            if message[key] == *value {
                return message;
            }
        }
        panic!("Codex ended early: {:#?}", self.heard);
    }

    fn call(&mut self, method: &str, params: &Value) -> Value {
        let id = json!(format!("call-{}", self.heard.len()));
        self.send(&json!({"id": id, "method": method, "params": params}));
        let answer = self.wait_for("id", &id);
        assert!(answer["error"].is_null(), "{answer}");
        answer["result"].clone()
    }

    fn configure(&mut self, key: &str, value: &Value) {
        let edit = json!({"keyPath": key, "value": value, "mergeStrategy": "upsert"});
        self.call(
            "config/batchWrite",
            &json!({"edits": [edit], "reloadUserConfig": true}),
        );
    }

    fn finish(mut self) -> Vec<Value> {
        drop(self.child.stdin.take());
        self.lines.count();
        self.child.wait().unwrap();
        self.heard
    }
}

/// Saves what trusting the folder and all its hooks would.
pub fn trust(sandbox: &Sandbox) {
    let api = MockApi::speaking(RESPONSES, Vec::new());
    let mut server = Server::start(sandbox, &api.url());
    let project = sandbox.project.to_str().unwrap();
    server.configure("projects", &json!({project: {"trust_level": "trusted"}}));
    let listed = server.call("hooks/list", &json!({"cwds": [project]}));
    let hooks = listed["data"][0]["hooks"].as_array().unwrap().iter();
    let state = hooks.map(|it| {
        (
            it["key"].as_str().unwrap(),
            json!({"trusted_hash": it["currentHash"]}),
        )
    });
    server.configure("hooks.state", &state.collect());
    server.finish();
    api.finish();
}

/// Plays `script` with whatever trust has been saved.
pub fn run(sandbox: &Sandbox, script: Vec<Turn>) -> Client {
    let api = MockApi::speaking(RESPONSES, script);
    let mut server = Server::start(sandbox, &api.url());
    let thread = server.call("thread/start", &json!({}))["thread"]["id"].clone();
    let prompt = json!({"threadId": thread, "input": [{"type": "text", "text": "Go."}]});
    server.call("turn/start", &prompt);
    let end = server.wait_for("method", &json!("turn/completed"));
    let items = end["params"]["turn"]["items"].as_array().unwrap();
    let said = items.iter().rfind(|item| item["type"] == "agentMessage");
    let heard = server.finish();
    let runs = heard.iter().filter(|it| it["method"] == "hook/completed");
    let mut told = Vec::new();
    for run in runs.map(|message| &message["params"]["run"]) {
        let is_missing = run["entries"][0]["text"] == "hook exited with code 127";
        assert!(
            run["status"] != "failed" || is_missing,
            "Codex dropped an answer: {run}"
        );
        let entries = run["entries"].as_array().unwrap().iter();
        let warnings = entries.filter(|entry| entry["kind"] == "warning");
        told.extend(warnings.filter_map(|entry| entry["text"].as_str()));
    }
    let is_models =
        |item: &Value| item["role"] == "assistant" || item["type"] == "custom_tool_call";
    Client {
        shown: api
            .finish()
            .iter()
            .map(|it| news(&it["input"], is_models))
            .collect(),
        told: told.join("\n"),
        results: Vec::from_iter(said.and_then(|it| it["text"].as_str().map(String::from))),
    }
}
