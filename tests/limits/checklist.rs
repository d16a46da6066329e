//! A checklist: 8 MiB. Each ends in an unproven claim, which shows that all of it was judged.

use serde_json::json;

use super::{Cap, MIB, REFUSAL, WORK, filled};
use crate::support::{Answer, Sandbox};

fn stop(cap: &Cap, sandbox: &Sandbox) -> Answer {
    cap.fire(sandbox, "evidence-gate", "Stop", json!({}))
}

#[track_caller]
fn assert_judged_to_the_end(head: &str, unit: &str) {
    let sandbox = Sandbox::new();
    let tail = "\n\n# Last\nstatus: done\n- [ ] the last one\n";
    sandbox.write("TODO.md", filled(8 * MIB, head, unit, tail));
    stop(&WORK, &sandbox).assert_blocks("the last one");
}

#[test]
fn a_file_far_over_the_limit_is_not_read() {
    let sandbox = Sandbox::new();
    sandbox.sh("truncate -s 4G TODO.md");
    stop(&REFUSAL, &sandbox).assert_tells("limit of 8 MiB");
    REFUSAL.run(&sandbox, "evidence").fails("limit of 8 MiB");
}

#[test]
#[ignore = "slow in a debug build"]
fn limit_many_proven_criteria() {
    let unit = "- [x] Refunds round\n  evidence: `cargo test` gives 14 passed\n";
    assert_judged_to_the_end("status: done\n\n", unit);
}

#[test]
#[ignore = "slow in a debug build"]
fn limit_one_long_passage_of_evidence() {
    let head = "status: done\n\n- [x] Refunds round\n  evidence: by hand\n";
    assert_judged_to_the_end(head, "  and *this* [too](a) held\n");
}

#[test]
#[ignore = "slow in a debug build"]
fn limit_nesting_as_deep_as_the_size_allows() {
    assert_judged_to_the_end("", "> - ");
}
