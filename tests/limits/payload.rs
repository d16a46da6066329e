//! A hook's payload: 64 MiB.

use serde_json::json;

use super::{MIB, REFUSAL, WORK};
use crate::support::{Agent, Answer, Sandbox};

/// `fields` as a payload of exactly `size` bytes, with many lines in place of the text `FILL`.
fn payload(sandbox: &Sandbox, event: &str, fields: serde_json::Value, size: usize) -> Vec<u8> {
    let small = String::from_utf8(Agent::new(sandbox, "").payload(event, fields)).unwrap();
    let unit = "one more line of a build's output\\n";
    let text = unit.repeat((size - small.len()) / unit.len());
    let mut payload = small.replace("FILL", &text).into_bytes();
    payload.resize(size, b' ');
    payload
}

#[test]
fn the_guard_asks_about_one_byte_more() {
    let sandbox = Sandbox::new();
    let call = json!({"tool_name": "Write", "tool_input": {"file_path": "a", "content": "FILL"}});
    let payload = payload(&sandbox, "PreToolUse", call, 64 * MIB + 1);
    let ran = REFUSAL.feed(&sandbox, "hook command-guard", &payload).ok();
    Answer::read("PreToolUse", &ran.stdout).assert_blocks("limit of 64 MiB");
}

#[test]
fn endless_input_is_cut_off() {
    let ran = REFUSAL.run(&Sandbox::new(), "hook verify-gate < /dev/zero");
    ran.ok().says("limit of 64 MiB");
}

#[test]
#[ignore = "slow in a debug build"]
fn limit_the_largest_write_is_judged() {
    let sandbox = Sandbox::new();
    let input = json!({"file_path": "a.txt", "content": "FILL"});
    let call = json!({"tool_name": "Write", "tool_input": input});
    let payload = payload(&sandbox, "PreToolUse", call, 64 * MIB);
    for pack in ["command-guard", "tool-rewrite", "verify-gate"] {
        let ran = WORK.feed(&sandbox, &format!("hook {pack}"), &payload).ok();
        Answer::read("PreToolUse", &ran.stdout).assert_silent();
    }
}

#[test]
#[ignore = "slow in a debug build"]
fn limit_the_largest_output_is_trimmed_and_recorded() {
    let sandbox = Sandbox::new();
    let call = json!({
        "tool_name": "Bash", "tool_input": {"command": "make"},
        "tool_response": {"stdout": "FILLerror: the last line", "stderr": ""},
    });
    let payload = payload(&sandbox, "PostToolUse", call, 64 * MIB);
    let trimmed = WORK.feed(&sandbox, "hook output-trim", &payload).ok();
    assert!(trimmed.says("error: the last line").stdout.len() < 20_000);
    for pack in ["evidence-gate", "file-notes", "session-memory"] {
        let ran = WORK.feed(&sandbox, &format!("hook {pack}"), &payload).ok();
        Answer::read("PostToolUse", &ran.stdout).assert_silent();
    }
}
