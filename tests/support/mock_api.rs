//! A Messages API on loopback that answers from a script and keeps what it was sent.

use std::collections::VecDeque;
use std::fmt::Write;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

/// What the model does when it is next asked.
pub enum Turn {
    Say(String),
    Use { tool: String, input: Value },
}

pub struct MockApi {
    server: Arc<Server>,
    worker: JoinHandle<Vec<Value>>,
}

impl MockApi {
    pub fn start(script: Vec<Turn>) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let listening = Arc::clone(&server);
        Self {
            server,
            worker: thread::spawn(move || serve(&listening, script.into())),
        }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// The body of each request that took a turn from the script.
    pub fn finish(self) -> Vec<Value> {
        self.server.unblock();
        self.worker.join().unwrap()
    }
}

fn serve(server: &Server, mut script: VecDeque<Turn>) -> Vec<Value> {
    let mut received = Vec::new();
    for (serial, mut request) in server.incoming_requests().enumerate() {
        if request.url().split('?').next() != Some("/v1/messages") {
            let _ = request.respond(Response::empty(404));
            continue;
        }
        let body: Value = serde_json::from_reader(request.as_reader()).unwrap();
        // A request without tools is the client's own errand, such as naming the session.
        let is_agent = body["tools"]
            .as_array()
            .is_some_and(|tools| !tools.is_empty());
        let turn = is_agent.then(|| script.pop_front()).flatten();
        let events = event_stream(
            &turn.unwrap_or(Turn::Say("Done.".into())),
            &body["model"],
            serial,
        );
        received.extend(is_agent.then_some(body));
        let kind = Header::from_bytes("Content-Type", "text/event-stream").unwrap();
        let _ = request.respond(Response::from_string(events).with_header(kind));
    }
    received
}

fn event_stream(turn: &Turn, model: &Value, serial: usize) -> String {
    let (opening, content, ending) = match turn {
        Turn::Say(text) => (
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": text}),
            "end_turn",
        ),
        Turn::Use { tool, input } => (
            json!({"type": "tool_use", "id": format!("toolu_{serial:024}"), "name": tool, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            "tool_use",
        ),
    };
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let message = json!({
        "id": format!("msg_{serial:024}"), "type": "message", "role": "assistant",
        "model": model, "content": [], "usage": usage,
    });
    let mut stream = String::new();
    for (kind, mut data) in [
        ("message_start", json!({"message": message})),
        (
            "content_block_start",
            json!({"index": 0, "content_block": opening}),
        ),
        ("content_block_delta", json!({"index": 0, "delta": content})),
        ("content_block_stop", json!({"index": 0})),
        (
            "message_delta",
            json!({"delta": {"stop_reason": ending}, "usage": usage}),
        ),
        ("message_stop", json!({})),
    ] {
        data["type"] = json!(kind);
        writeln!(stream, "event: {kind}\ndata: {data}\n").unwrap();
    }
    stream
}
