//! The gate in the real client.

use serde_json::json;

use super::{CHECK, PROVEN, UNPROVEN, citing};
use crate::support::{Client, Sandbox, say, tool};

fn installed(packs: &str) -> Sandbox {
    let sandbox = Sandbox::with_repo(&[("check.sh", CHECK), ("api/app.py", "")]);
    sandbox.run(&format!("install {packs}")).ok();
    sandbox
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_is_taught_blocked_and_let_go_with_evidence() {
    let sandbox = installed("evidence-gate");
    sandbox.write("TODO.md", "- [ ] Import skips blanks\n");
    let write = |text| {
        tool(
            "Bash",
            json!({"command": format!("printf '%s' '{text}' > TODO.md")}),
        )
    };
    let script = vec![write(UNPROVEN), say("Done."), write(PROVEN), say("Proven.")];
    let client = Client::run(&sandbox, script);
    client.assert_shown(0, "evidence-gate watches TODO.md");
    client.assert_shown(2, "line 3: NO EVIDENCE — Export keeps the header");
    client.assert_shown(2, "line 4: UNCHECKED — Import skips blanks");
    assert_eq!(client.results, ["Proven."]);
    assert_eq!((client.shown.len(), client.told.as_str()), (4, ""));
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_cites_a_failed_run_and_finishes_after_a_green_one() {
    let sandbox = installed("evidence-gate");
    let bash = |command| tool("Bash", json!({"command": command}));
    let content = citing("`sh ../check.sh` gives 6 pass, 0 fail");
    let checklist = json!({"file_path": sandbox.project.join("TODO.md"), "content": content});
    let script = vec![
        bash("(cd api && sh ../check.sh)"),
        tool("Write", checklist),
        say("Done."),
        bash("cd api && touch fixed && sh ../check.sh"),
        say("Green."),
    ];
    let client = Client::run(&sandbox, script);
    client.assert_shown(2, "line 3: CONTRADICTED");
    client.assert_shown(3, "last failed with exit status 3");
    assert_eq!(client.results, ["Green."]);
    assert_eq!((client.shown.len(), client.told.as_str()), (5, ""));
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_may_cite_the_check_that_verify_gate_runs_at_the_same_stop() {
    let sandbox = installed("evidence-gate verify-gate");
    sandbox
        .run("config set evidence-gate.receipts require")
        .ok();
    sandbox.write(".claude/verify.txt", "sh check.sh\n");
    let write = |name, content: &str| {
        tool(
            "Write",
            json!({"file_path": sandbox.project.join(name), "content": content}),
        )
    };
    let checklist = citing("`sh check.sh` passes");
    let script = vec![
        write("fixed", "yes"),
        write("TODO.md", &checklist),
        say("Done."),
    ];
    let client = Client::run(&sandbox, script);
    assert_eq!(client.results, ["Done."]);
    assert!(!client.told.contains("evidence-gate"), "{client:#?}");
    sandbox.run("evidence").ok().says("`sh check.sh` passed");
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_is_blocked_once_for_a_failure_that_a_pipe_hid() {
    let sandbox = installed("evidence-gate");
    let runner = "test -e fixed && echo '3 passed in 0.1s' || echo '1 failed, 2 passed in 0.1s'\n";
    sandbox.write("run-tests.sh", runner);
    let bash = |command| tool("Bash", json!({"command": command}));
    let script = vec![
        bash("sh run-tests.sh | tail -3"),
        say("All tests pass."),
        bash("touch fixed && sh run-tests.sh | tail -3"),
        say("Now all tests pass."),
    ];
    let client = Client::run(&sandbox, script);
    client.assert_shown(2, "but the last run of `run-tests.sh` failed");
    assert_eq!(client.results, ["Now all tests pass."]);
    assert_eq!((client.shown.len(), client.told.as_str()), (4, ""));
}
