//! A model's API on loopback that answers from a script and keeps what it was sent.

use std::collections::VecDeque;
use std::fmt::Write;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use serde_json::{Value, json};
use tiny_http::{Header, Method, Response, Server};

/// What the model does when it is next asked.
pub enum Turn {
    Say(String),
    Use { tool: String, input: Value },
}

/// One vendor's way of asking a model. Its functions are given a request's URL and body.
#[derive(Clone, Copy)]
pub struct Protocol {
    pub answers: fn(&str) -> bool,
    /// Whether a request is the agent's, and not the client's own errand such as naming the session.
    pub is_turn: fn(&str, &Value) -> bool,
    /// An event stream or a JSON object, for the request with this serial number.
    pub reply: fn(&str, &Value, &Turn, usize) -> String,
}

const MESSAGES: Protocol = Protocol {
    answers: |url| url.split('?').next() == Some("/v1/messages"),
    is_turn: |_, request| request["tools"][0].is_object(),
    reply: |_, request, turn, serial| event_stream(turn, &request["model"], serial),
};

pub struct MockApi {
    server: Arc<Server>,
    worker: JoinHandle<Vec<Value>>,
}

impl MockApi {
    pub fn start(script: Vec<Turn>) -> Self {
        Self::speaking(MESSAGES, script)
    }

    pub fn speaking(protocol: Protocol, script: Vec<Turn>) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let listening = Arc::clone(&server);
        Self {
            server,
            worker: thread::spawn(move || serve(&listening, protocol, script.into())),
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

fn serve(server: &Server, protocol: Protocol, mut script: VecDeque<Turn>) -> Vec<Value> {
    let mut received = Vec::new();
    for (serial, mut request) in server.incoming_requests().enumerate() {
        let url = request.url().to_owned();
        if *request.method() != Method::Post || !(protocol.answers)(&url) {
            let _ = request.respond(Response::empty(404));
            continue;
        }
        let body: Value = serde_json::from_reader(request.as_reader()).unwrap();
        let is_agent = (protocol.is_turn)(&url, &body);
        let turn = is_agent.then(|| script.pop_front()).flatten();
        let text = (protocol.reply)(
            &url,
            &body,
            &turn.unwrap_or(Turn::Say("Done.".into())),
            serial,
        );
        received.extend(is_agent.then_some(body));
        let kind = if text.starts_with('{') {
            "application/json"
        } else {
            "text/event-stream"
        };
        let kind = Header::from_bytes("Content-Type", kind).unwrap();
        let _ = request.respond(Response::from_string(text).with_header(kind));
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
