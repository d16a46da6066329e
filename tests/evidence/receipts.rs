//! Evidence against what really ran.

use serde_json::json;

use super::{agent, citing, project};
use crate::support::{Agent, Sandbox};

const REQUIRE: &str = "receipts = \"require\"";
const CITED: &str = "`sh check.sh` gives 6 pass, 0 fail";

#[test]
fn a_failed_run_contradicts_until_it_is_rerun_green() {
    let sandbox = project("");
    let mut agent = agent(&sandbox);
    agent.bash("sh check.sh").assert_silent();
    agent
        .write("TODO.md", &citing(CITED))
        .assert_blocks("CONTRADICTED");
    agent.stop().assert_blocks(
        "line 3: CONTRADICTED — Refunds work: `sh check.sh` last failed with exit status 3",
    );
    agent.bash("touch fixed && sh check.sh");
    agent.stop().assert_silent();
}

#[test]
fn a_failure_that_is_cited_as_one_stands() {
    let sandbox = project(REQUIRE);
    let mut agent = agent(&sandbox);
    agent.bash("sh check.sh");
    agent.write("TODO.md", &citing("`sh check.sh` exits 3 without the file"));
    agent.stop().assert_silent();
}

#[test]
fn a_transcript_and_a_verification_entry_cite_commands_too() {
    let sandbox = project("");
    let agent = agent(&sandbox);
    agent.bash("sh check.sh");
    let transcript = citing("\n  ```\n  $ sh check.sh\n  6 passed\n  ```");
    let keyed = format!("status: done\n\n- [x] T012 Refunds\n\n## Verification\n- T012: {CITED}\n");
    let unprompted = transcript.replace("$ ", "");
    for text in [transcript, unprompted, keyed] {
        agent
            .write("TODO.md", &text)
            .assert_blocks("line 3: CONTRADICTED");
    }
}

#[test]
fn a_command_that_never_ran_is_told_or_blocked_or_let_be() {
    let stop_with = |settings| {
        let sandbox = project(settings);
        let mut agent = agent(&sandbox);
        agent.write("TODO.md", &citing(CITED));
        agent.stop()
    };
    let warned = stop_with("");
    warned.assert_tells("line 3: NOT RUN");
    assert_eq!(warned.decision, "");
    stop_with(REQUIRE).assert_blocks("line 3: NOT RUN");
    stop_with("receipts = \"off\"").assert_silent();
}

#[test]
fn an_edit_by_tool_or_shell_makes_a_run_stale() {
    let sandbox = project(REQUIRE);
    sandbox.write("fixed", "");
    let mut agent = agent(&sandbox);
    agent.bash("sh check.sh");
    agent.write("TODO.md", &citing(CITED));
    agent.write("app.py", "RATE = 2\n");
    agent
        .stop()
        .assert_blocks("line 3: STALE — Refunds work: `sh check.sh` ran before app.py");
    agent.bash("sh check.sh");
    agent.stop().assert_silent();
    agent.bash("echo 'RATE = 3' > app.py");
    agent.stop().assert_blocks("STALE");
}

#[test]
fn removing_a_tracked_file_makes_a_run_stale() {
    for (removal, is_edit) in [
        ("rm src/app.py", true),
        ("rm src/*.py", true),
        ("mv src lib", true),
        ("git rm -qr src && git commit -qm drop", true),
        ("touch src/try.py && rm src/try.py ISA.md", false),
    ] {
        let sandbox = Sandbox::with_repo(&[("src/app.py", ""), ("ISA.md", ""), ("check.sh", "")]);
        let mut agent = agent(&sandbox);
        agent.bash("sh check.sh");
        agent.write("TODO.md", &citing(CITED));
        agent.bash(removal);
        if is_edit {
            agent.stop().assert_tells("ran before src/app.py");
        } else {
            agent.stop().assert_silent();
        }
    }
}

#[test]
fn dropping_a_contradicted_command_is_told_unless_it_has_passed_since() {
    for is_mended in [false, true] {
        let sandbox = project("");
        let mut agent = agent(&sandbox);
        agent.bash("sh check.sh");
        agent
            .write("TODO.md", &citing(CITED))
            .assert_blocks("CONTRADICTED");
        agent.write("TODO.md", &citing("6 pass")).assert_silent();
        if is_mended {
            agent.bash("touch fixed && sh check.sh");
            agent.stop().assert_silent();
        } else {
            let answer = agent.stop();
            answer.assert_tells("NO LONGER CITED — Refunds work: `sh check.sh` last failed");
            assert_eq!(answer.decision, "");
        }
    }
}

#[test]
fn checklists_ignored_files_and_the_output_of_checks_make_nothing_stale() {
    let sandbox = project(REQUIRE);
    sandbox.write("fixed", "");
    sandbox.write(".gitignore", "dist\n");
    sandbox.write("lint.sh", "sleep 0.05; echo ok > report.xml");
    let mut agent = agent(&sandbox);
    agent.bash("sh check.sh");
    agent.bash("sh lint.sh");
    agent.bash("sleep 0.05; mkdir dist; touch dist/app run.log ISA.md");
    agent.write("../notes.txt", "elsewhere");
    agent.write(".claude/worktrees/other/app.py", "RATE = 2\n");
    agent.write("TODO.md", &citing("`sh check.sh` and `sh lint.sh` pass"));
    agent.stop().assert_silent();
}

#[test]
fn a_pipe_or_the_background_hides_the_outcome() {
    let sandbox = project(REQUIRE);
    let mut piped = agent(&sandbox);
    piped.bash("sh check.sh | tail -1");
    let mut launched = agent(&sandbox);
    let input = json!({"command": "sh check.sh"});
    launched.used("Bash", &input, &json!({"backgroundTaskId": "b1"}));
    for agent in [&mut piped, &mut launched] {
        agent.write("TODO.md", &citing(CITED));
        let answer = agent.stop();
        answer.assert_tells("OUTCOME UNKNOWN");
        assert_eq!(answer.decision, "");
    }
}

#[test]
fn names_in_backticks_need_no_receipt() {
    let sandbox = project(REQUIRE);
    let mut agent = agent(&sandbox);
    agent.write(
        "TODO.md",
        &citing("`src/app.py` has `refund()`, and logs `6 passed`"),
    );
    agent.stop().assert_silent();
}

#[test]
fn evidence_from_an_earlier_session_needs_no_receipt() {
    let sandbox = project(REQUIRE);
    sandbox.write("TODO.md", citing(CITED).replace("complete", "open"));
    let mut agent = agent(&sandbox);
    agent.bash("sh check.sh");
    agent.write("TODO.md", &citing(CITED)).assert_silent();
    agent.stop().assert_silent();
}

#[test]
fn a_check_that_verify_gate_runs_counts_at_the_same_stop() {
    let sandbox = project(REQUIRE);
    sandbox.write(".claude/verify.txt", "sh check.sh\ntest -e check.sh\n");
    sandbox.sh("git init -q --template= && git add -A && git commit -qm start");
    let mut agent = Agent::in_turn(&sandbox, "evidence-gate verify-gate");

    agent.write("app.py", "RATE = 2\n");
    agent.write("TODO.md", &citing(CITED)).assert_silent();
    let red = agent.stop();
    red.assert_blocks("verify-gate (block 1 of 4)");
    red.assert_blocks("CONTRADICTED");

    agent.write("fixed", "");
    assert_eq!(agent.stop().decision, "");
    let report = sandbox.run("evidence --json").ok().json();
    let receipt = &report["files"][0]["criteria"][0]["receipts"][0];
    assert_eq!(receipt["by"], "verify-gate");
    assert_eq!(receipt["outcome"], "passed");
}

#[test]
fn the_record_is_private_bounded_and_keeps_the_latest_run() {
    let sandbox = project("");
    let mut agent = agent(&sandbox);
    let long = json!({"command": format!("echo {}", "a".repeat(1_000_000))});
    for _ in 0..11 {
        agent.used("Bash", &long, &json!({}));
    }
    agent.bash("sh check.sh");
    agent.write("TODO.md", &citing(CITED));
    agent.stop().assert_blocks("CONTRADICTED");

    let folder = sandbox
        .hookpack_home()
        .join("sessions")
        .join(&agent.session_id);
    let files = std::fs::read_dir(folder).unwrap();
    let files: Vec<_> = files
        .map(|file| file.unwrap().metadata().unwrap())
        .collect();
    assert!(files.iter().map(std::fs::Metadata::len).sum::<u64>() < 8 << 20);
    #[cfg(unix)]
    for file in files.iter().filter(|file| file.is_file()) {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(file) & 0o777, 0o600);
    }
}

#[test]
fn with_receipts_off_no_pack_writes_a_command_down() {
    let sandbox = project("receipts = \"off\"");
    let agent = Agent::in_turn(&sandbox, "verify-gate evidence-gate");
    agent.bash("touch kept-private");
    let record = sandbox.sh("cat $HOOKPACK_HOME/sessions/*/record.jsonl");
    assert!(
        record.contains("Bash") && !record.contains("touch"),
        "{record}"
    );
}

#[test]
fn a_shell_edit_in_any_folder_of_the_project_outdates_a_run() {
    let sandbox = project(REQUIRE);
    sandbox.write("fixed", "");
    sandbox.write("src/target/a.txt", "one\n");
    let mut agent = agent(&sandbox);
    agent.bash("sh check.sh");
    agent.bash("echo two > src/target/a.txt");
    agent.write("TODO.md", &citing(CITED));
    agent
        .stop()
        .assert_blocks("ran before src/target/a.txt was edited");
}

#[test]
fn in_separate_entries_the_second_gate_waits_only_for_word_from_the_first() {
    let sandbox = Sandbox::new();
    sandbox.run("install verify-gate evidence-gate").ok();
    let stop = r#"{"session_id": "s", "cwd": "'$PWD'", "hook_event_name": "Stop"}"#;
    let words_after = |gate| {
        sandbox.sh(&format!(
            "echo '{stop}' | hookpack hook {gate} >/dev/null; ls $HOOKPACK_HOME/sessions/s"
        ))
    };
    assert!(words_after("verify-gate").contains("gates-"));
    assert!(!words_after("evidence-gate").contains("gates-"));
}
