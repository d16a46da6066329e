//! A patch from Codex becomes a payload that the packs can read.
#![no_main]

use hookpack_packs::internal::agent::{Exchange, Memory};
use hookpack_packs::protocol::Event;
use serde_json::json;

libfuzzer_sys::fuzz_target!(|patch: &str| {
    let native = json!({
        "hook_event_name": "PreToolUse", "session_id": "fuzz", "cwd": "/project",
        "tool_name": "apply_patch", "tool_input": {"command": patch},
    });
    let opened = Exchange::open(native.to_string().as_bytes(), "codex".parse().ok());
    let payload = opened.unwrap().unwrap().translate(&mut Memory::default());
    Event::parse(&payload.unwrap()).unwrap();
});
