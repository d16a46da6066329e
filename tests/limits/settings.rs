//! A settings file: 8 MiB, and 128 levels.

use super::{MIB, REFUSAL, WORK, filled};
use crate::support::Sandbox;

const SETTINGS: &str = ".claude/settings.json";
const HANDLER: &str = r#"{"type":"command","command":"x"},"#;
/// What is left for the entries that install adds.
const NEARLY_FULL: usize = 8 * MIB - 2048;

#[track_caller]
fn assert_round_trip(text: &str) {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, text);
    WORK.run(&sandbox, "install command-guard").ok();
    assert!(
        sandbox
            .read(SETTINGS)
            .contains("hookpack hook command-guard")
    );
    WORK.run(&sandbox, "uninstall command-guard").ok();
    assert!(sandbox.read(SETTINGS) == text);
}

#[test]
fn the_deepest_nesting_is_kept() {
    let (open, close) = ("[".repeat(127), "]".repeat(127));
    assert_round_trip(&format!("{{\"a\": {open}{close}}}"));
}

#[test]
fn nesting_as_deep_as_the_size_allows_is_refused() {
    let sandbox = Sandbox::new();
    let (open, close) = ("[".repeat(3 * MIB), "]".repeat(3 * MIB));
    sandbox.write(SETTINGS, format!("{{\"a\": {open}{close}}}"));
    REFUSAL.run(&sandbox, "install").fails("limit of 128");
}

#[test]
fn a_file_far_over_the_limit_is_not_read() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, "");
    sandbox.sh(&format!("truncate -s 4G {SETTINGS}"));
    REFUSAL.run(&sandbox, "install").fails("limit of 8 MiB");
}

#[test]
#[ignore = "slow in a debug build"]
fn limit_a_file_that_install_would_take_over_it_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, filled(8 * MIB, "{\"a\": \"", "x", "\"}"));
    let before = sandbox.snapshot();
    REFUSAL.run(&sandbox, "install").fails("limit of 8 MiB");
    assert!(sandbox.snapshot() == before);
}

#[test]
#[ignore = "slow in a debug build"]
fn limit_many_groups() {
    let group = format!(r#"{{"hooks":[{HANDLER}{{}}]}},"#);
    let head = r#"{"hooks":{"PreToolUse":["#;
    assert_round_trip(&filled(NEARLY_FULL, head, &group, "{}]}}"));
}

#[test]
#[ignore = "slow in a debug build"]
fn limit_many_handlers_under_a_long_event_and_matcher() {
    let long = "x".repeat(2 * MIB);
    let head = format!(r#"{{"hooks":{{"{long}":[{{"matcher":"{long}","hooks":["#);
    let another_packs = r#"{"type":"command","command":"hookpack hook other"},"#;
    let handlers = [HANDLER, another_packs].concat();
    assert_round_trip(&filled(NEARLY_FULL, &head, &handlers, "{}]}]}}"));
}
