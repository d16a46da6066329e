//! Whose claim it is, and what the agent and the user are told of it.

use std::time::{Duration, SystemTime};

use super::{PROVEN, UNPROVEN, agent, project};
use crate::support::{Agent, Sandbox};

#[test]
fn an_unproven_claim_is_blocked_until_it_is_proven() {
    let sandbox = project("");
    let mut agent = agent(&sandbox);
    agent
        .write("TODO.md", UNPROVEN)
        .assert_blocks("line 3: NO EVIDENCE");
    insta::assert_snapshot!(agent.stop().reason, @r#"
    evidence-gate: TODO.md claims completion, but has 2 unproven criteria:
    line 3: NO EVIDENCE — Export keeps the header
    line 4: UNCHECKED — Import skips blanks

    Finish each one, tick it, and put what you observed beneath it, as in "evidence: `make test` gives 14 passed". If one no longer applies, add "waived: <reason>"; the user is told of that, and of any criterion that you delete.
    If the work is not finished, set the status back to in-progress: that is always an honest way out.
    "#);
    insta::assert_snapshot!(agent.stop().reason, @"
    evidence-gate: TODO.md claims completion, but has 2 unproven criteria:
    line 3: NO EVIDENCE — Export keeps the header
    line 4: UNCHECKED — Import skips blanks
    Prove each one, or set the status back to in-progress.
    ");
    agent.write("TODO.md", PROVEN).assert_silent();
    agent.stop().assert_silent();
}

#[test]
fn going_back_to_in_progress_is_a_way_out() {
    let sandbox = project("");
    let mut agent = agent(&sandbox);
    agent.write("ISA.md", UNPROVEN);
    agent.stop().assert_blocks("in-progress");
    let honest = UNPROVEN.replace("complete", "in-progress");
    agent.write("ISA.md", &honest).assert_silent();
    agent.stop().assert_silent();
}

#[test]
fn the_convention_is_taught_only_for_an_unfinished_checklist() {
    let sandbox = project("");
    let start = || Agent::new(&sandbox, "evidence-gate").start("startup");
    start().assert_silent();
    sandbox.write("TODO.md", PROVEN);
    start().assert_silent();
    sandbox.write("TODO.md", "- [ ] Ship\n");
    let lesson = start().context;
    assert_eq!(lesson.lines().count(), 2);
    assert!(lesson.contains("TODO.md") && lesson.contains("evidence:"));
}

#[test]
fn an_old_claim_is_not_the_agents_until_it_adds_to_it_or_makes_it_again() {
    let sandbox = project("");
    sandbox.write("TODO.md", UNPROVEN);
    let mut agent = agent(&sandbox);
    agent.write("app.py", "RATE = 2\n").assert_silent();
    agent.stop().assert_silent();

    agent.write("TODO.md", &format!("{UNPROVEN}- [x] Refunds work\n"));
    agent.stop().assert_blocks("1 unproven criterion:\nline 5:");
    agent.write("TODO.md", &UNPROVEN.replace("complete", "open"));
    agent.write("TODO.md", UNPROVEN).assert_blocks("2 unproven");
}

#[test]
fn with_no_record_of_the_start_every_claim_is_judged() {
    let sandbox = project("");
    sandbox.write("TODO.md", UNPROVEN);
    let mut agent = Agent::new(&sandbox, "evidence-gate");
    agent.start("compact");
    agent.prompt("Go on.");
    agent.stop().assert_blocks("line 4: UNCHECKED");
}

#[test]
fn a_claim_by_the_shell_outlives_compaction_resumption_and_new_prompts() {
    let sandbox = project("");
    let mut agent = agent(&sandbox);
    agent.bash(&format!("printf '%s' '{UNPROVEN}' > checklist.md"));
    agent.start("compact");
    agent.start("resume");
    agent.prompt("Go on.");
    agent.stop().assert_blocks("checklist.md");
}

#[test]
fn what_a_person_writes_between_turns_is_not_the_agents() {
    let sandbox = project("");
    let mut agent = agent(&sandbox);
    agent.bash("true");
    agent.stop().assert_silent();
    sandbox.write("TODO.md", UNPROVEN);
    let file = std::fs::File::options()
        .write(true)
        .open(sandbox.project.join("TODO.md"));
    let later = SystemTime::now() + Duration::from_secs(1);
    file.unwrap().set_modified(later).unwrap();
    agent.prompt("Something else.");
    agent.stop().assert_silent();
}

#[test]
fn a_checkout_brings_old_claims_but_a_commit_launders_none() {
    let sandbox = Sandbox::with_repo(&[]);
    sandbox.write("TODO.md", UNPROVEN);
    sandbox.sh("git switch -qc old && git add -A && \
        GIT_COMMITTER_DATE='2020-01-01T00:00:00Z' git commit -qm old && git switch -q main");
    let mut agent = agent(&sandbox);
    agent.bash("git switch -q old");
    agent.stop().assert_silent();
    agent.bash("cp TODO.md ISA.md && git add -A && git commit -qm new");
    agent.stop().assert_blocks("ISA.md");
}

#[test]
fn a_claim_by_another_session_blocks_only_that_one() {
    let sandbox = project("");
    let (mut bystander, mut author) = (agent(&sandbox), agent(&sandbox));
    author.write("TODO.md", UNPROVEN);
    bystander.bash("echo 'RATE = 2' > app.py");
    bystander.stop().assert_silent();
    author.stop().assert_blocks("2 unproven");
}

#[test]
fn renaming_an_old_checklist_claims_nothing() {
    let sandbox = project("");
    sandbox.write("TODO.md", UNPROVEN);
    let mut agent = agent(&sandbox);
    agent.bash("mv TODO.md CHECKLIST.md");
    agent.stop().assert_silent();
}

#[test]
fn each_worktree_has_its_own_claims() {
    let sandbox = Sandbox::with_repo(&[("ISA.md", UNPROVEN)]);
    sandbox.sh("git worktree add -q .claude/worktrees/other");
    sandbox.write("ISA.md", "- [ ] Not yet committed\n");
    let mut agent = agent(&sandbox);
    agent.write("TODO.md", UNPROVEN);
    agent.stop().assert_blocks("TODO.md");
    // Here ISA.md is an old claim, and TODO.md was never there to be deleted.
    agent.cwd.push(".claude/worktrees/other");
    agent.stop().assert_silent();
    agent.write("CHECKLIST.md", UNPROVEN);
    agent.stop().assert_blocks("CHECKLIST.md");
    agent.cwd.clone_from(&sandbox.project);
    agent.bash("rm TODO.md");
    agent.stop().assert_tells("TODO.md was deleted");
}

#[test]
fn deleting_to_get_past_a_block_is_reported_once() {
    for (deletion, words) in [
        ("rm TODO.md", "TODO.md was deleted"),
        (
            "echo 'status: complete' > TODO.md",
            "REMOVED — Import skips blanks",
        ),
    ] {
        let sandbox = project("");
        let mut agent = agent(&sandbox);
        agent.write("TODO.md", UNPROVEN);
        agent.stop().assert_blocks("TODO.md");
        agent.bash(deletion);
        let answer = agent.stop();
        answer.assert_tells(words);
        assert_eq!(answer.decision, "");
        agent.stop().assert_silent();
    }
}

#[test]
fn rewording_or_moving_is_no_deletion() {
    let sandbox = project("");
    let mut agent = agent(&sandbox);
    agent.write("TODO.md", UNPROVEN);
    agent.stop().assert_blocks("TODO.md");
    agent.bash("rm TODO.md");
    agent.write(
        "ISA.md",
        &PROVEN.replace("skips blanks", "skips blank rows"),
    );
    agent.stop().assert_silent();
}

#[test]
fn a_sibling_with_like_words_does_not_stand_in_for_a_deleted_criterion() {
    let sandbox = project("");
    let mut agent = agent(&sandbox);
    agent.write("TODO.md", &format!("{PROVEN}- [ ] Import skips headers\n"));
    agent.write("TODO.md", PROVEN);
    agent.stop().assert_tells("REMOVED — Import skips headers");
}

#[test]
fn it_gives_up_aloud_and_starts_afresh_next_turn() {
    let sandbox = project("max-blocks = 2");
    let mut agent = agent(&sandbox);
    agent.write("TODO.md", UNPROVEN);
    agent.stop().assert_blocks("line 3");
    agent.stop().assert_blocks("line 3");
    let last = agent.stop();
    last.assert_tells("gave up after 2 blocks");
    assert_eq!(last.decision, "");
    agent.prompt("Go on.");
    agent.stop().assert_blocks("line 3");
}

#[test]
fn waivers_pass_and_the_user_hears_of_them_once() {
    let sandbox = project("");
    let mut agent = agent(&sandbox);
    let text = "status: done\n- [ ] Backfill\n  waived: no data yet\n- [ ] ~~Dark theme~~\n";
    agent.write("TODO.md", text).assert_silent();
    let answer = agent.stop();
    assert_eq!(answer.decision, "");
    answer.assert_tells("line 2: WAIVED — Backfill: no data yet\nline 4: WAIVED — Dark theme");
    agent.stop().assert_silent();
}

#[test]
fn files_takes_globs() {
    let sandbox = project(r#"files = ["specs/*/tasks.md", "**/PLAN.md"]"#);
    let mut agent = agent(&sandbox);
    for other in ["TODO.md", "specs/a/b/tasks.md", "node_modules/x/plan.md"] {
        agent.write(other, UNPROVEN).assert_silent();
    }
    agent.stop().assert_silent();
    for watched in ["specs/001/tasks.md", "plan.md", "docs/a/Plan.md"] {
        agent.write(watched, UNPROVEN).assert_blocks(watched);
        agent.stop().assert_blocks(watched);
    }
}

#[test]
fn the_checklist_is_found_from_a_subfolder() {
    let sandbox = project("");
    sandbox.write("src/app.py", "");
    let mut agent = agent(&sandbox);
    agent.cwd.push("src");
    agent.write("TODO.md", UNPROVEN).assert_silent();
    agent.write("../TODO.md", UNPROVEN).assert_blocks("line 3");
    agent.stop().assert_blocks("line 3");
}

#[test]
fn twenty_problems_are_listed_and_the_rest_counted() {
    let sandbox = project("");
    let mut agent = agent(&sandbox);
    agent.write(
        "TODO.md",
        &format!("status: done\n{}", "- [ ] Ship\n".repeat(500)),
    );
    let answer = agent.stop();
    answer.assert_blocks("500 unproven criteria");
    answer.assert_blocks("line 21: UNCHECKED — Ship\n… and 480 more.");
}

#[test]
fn a_checklist_that_cannot_be_read_is_no_silent_pass() {
    let sandbox = project("");
    let mut agent = agent(&sandbox);
    let utf16: Vec<u8> = UNPROVEN.encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write("TODO.md", utf16);
    sandbox.write("ISA.md", vec![b'a'; (8 << 20) + 1]);
    sandbox.write("CHECKLIST.md", format!("{UNPROVEN}A stray \0 is harmless."));
    let answer = agent.stop();
    answer.assert_tells("TODO.md is UTF-16");
    answer.assert_tells("ISA.md: it is over the limit of 8 MiB");
    answer.assert_blocks("CHECKLIST.md");
}

#[test]
fn it_is_silent_in_plan_mode() {
    let sandbox = project("");
    let mut agent = agent(&sandbox);
    sandbox.write("TODO.md", UNPROVEN);
    agent.mode = "plan";
    agent.stop().assert_silent();
}

#[test]
fn the_log_tells_an_honest_end_from_a_lowered_bar_or_giving_up() {
    let withdrawn = UNPROVEN.replace("complete", "in-progress");
    for (ending, code) in [
        (PROVEN, 0),
        (&withdrawn, 0),
        ("status: done\n", 1),
        (UNPROVEN, 1),
    ] {
        let sandbox = project("max-blocks = 1");
        let mut agent = agent(&sandbox);
        agent.write("TODO.md", UNPROVEN);
        agent.stop().assert_blocks("TODO.md");
        agent.write("TODO.md", ending);
        assert_eq!(agent.stop().decision, "");
        let log = sandbox.run("log --check");
        assert_eq!(log.code, code, "{ending}: {log}");
    }
}

#[test]
fn in_a_planning_tools_file_only_an_open_box_is_a_fault() {
    let sandbox = project("");
    let mut agent = agent(&sandbox);
    let answer = agent.write("specs/004-export/tasks.md", UNPROVEN);
    answer.assert_blocks("line 4: UNCHECKED");
    assert!(!answer.reason.contains("line 3") && !answer.reason.contains("evidence:"));
    agent.write("specs/004-export/tasks.md", &UNPROVEN.replace("[ ]", "[x]"));
    agent.stop().assert_silent();
    sandbox.run("evidence").ok().says("line 3: ticked");
}

#[test]
fn a_plan_that_is_listed_in_files_needs_evidence() {
    let sandbox = project("files = [\"task_plan.md\"]");
    let answer = agent(&sandbox).write("task_plan.md", UNPROVEN);
    answer.assert_blocks("line 3: NO EVIDENCE");
}

#[test]
fn a_look_that_fails_is_told_and_the_claim_still_judged() {
    let sandbox = Sandbox::with_repo(&[("app.py", "")]);
    let mut agent = agent(&sandbox);
    let mut stored = walkdir::WalkDir::new(sandbox.hookpack_home())
        .into_iter()
        .flatten();
    let last_look = stored
        .find(|it| it.file_name() == "last-look.json")
        .unwrap();
    std::fs::remove_file(last_look.path()).unwrap();
    std::fs::create_dir(last_look.path()).unwrap();
    agent
        .prompt("Go on.")
        .assert_tells("cannot tell which files");
    agent.prompt("Go on.").assert_silent();
    agent.write("TODO.md", UNPROVEN);
    let answer = agent.stop();
    answer.assert_blocks("line 4: UNCHECKED");
    answer.assert_tells("cannot tell which files");
}

#[test]
fn a_checklist_that_passes_and_cites_no_command_needs_no_git() {
    let sandbox = Sandbox::with_repo(&[("app.py", "")]);
    let mut agent = agent(&sandbox);
    agent.write("TODO.md", PROVEN);
    sandbox.write(".git/index", "broken");
    agent.stop().assert_silent();
}

#[test]
fn a_claim_appended_in_utf_16_is_reported_with_its_cause() {
    let sandbox = project("");
    let mut agent = agent(&sandbox);
    let mut text = "- [ ] Import skips blanks\n".repeat(9).into_bytes();
    text.extend(
        "\r\nstatus: done\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes),
    );
    sandbox.write("TODO.md", text);
    agent.stop().assert_tells("TODO.md is UTF-16");
    sandbox.run("evidence").fails("save it as UTF-8");
}
