//! A checklist, judged against a session's receipts. How it was saved makes no difference.
#![no_main]

mod project;

use std::fs;

use hookpack_packs::Context;
use hookpack_packs::evidence_gate::report;
use hookpack_packs::protocol::Event;
use serde_json::{Value, json};

/// Cited commands are only looked for once something has run.
fn record_a_failed_run() {
    let context = project::context("evidence-gate");
    let payload = json!({
        "hook_event_name": "PostToolUseFailure", "session_id": "fuzz", "cwd": context.root(),
        "tool_name": "Bash", "tool_input": {"command": "cargo test"}, "error": "Exit code 1",
    });
    let event = Event::parse(payload.to_string().as_bytes()).unwrap();
    context.builtin().react(&event, &context);
}

fn judged(context: &Context, text: &str) -> Value {
    let path = context.root().join("CHECKLIST.md");
    fs::write(&path, text).unwrap();
    let report = report(context, &[path]).unwrap();
    assert!(report.session.is_some());
    let lines = 1..=text.split(['\n', '\r']).count();
    for criterion in &report.files[0].criteria {
        assert!(lines.contains(&criterion.line), "{criterion:?}");
    }
    json!(report)
}

libfuzzer_sys::fuzz_target!(init: record_a_failed_run(), |text: &str| {
    // An early NUL marks UTF-16, which is refused.
    let text = text.replace('\0', "");
    let context = project::context("evidence-gate");
    let plain = judged(&context, &text);
    if !text.contains('\r') {
        let from_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(judged(&context, &from_windows), plain);
    }
});
