//! When the check runs, and whose a change is.

use serde_json::json;

use super::*;

#[test]
fn a_tree_that_passed_is_not_run_again() {
    let sandbox = project(&[]);
    let mut agent = agent(&sandbox);
    for text in ["one", "two", "one"] {
        agent.write(SOURCE, text);
        agent.stop().assert_silent();
        agent.prompt("Go on.");
    }
    agent.bash("git commit -qam one");
    agent.stop().assert_silent();
    assert_eq!(runs(&sandbox), 2);
}

#[test]
fn the_users_change_between_turns_is_not_the_agents() {
    let sandbox = project(&[]);
    let mut agent = having_written(&sandbox, "fine");
    agent.stop().assert_silent();
    sandbox.write(SOURCE, "BUG");
    agent.prompt("What does it do?");
    agent.bash("git commit -qam saved");
    agent.stop().assert_silent();
    // Nor after an interrupt of a turn that only read.
    agent.prompt("Look around.");
    agent.bash("ls src");
    sandbox.write(SOURCE, "another BUG");
    sandbox.write(VERIFY, "sh check.sh -v");
    agent.prompt("And now?");
    agent.stop().assert_silent();
    assert_eq!(runs(&sandbox), 1);
}

#[test]
fn an_interrupt_forgets_nothing() {
    let sandbox = project(&[]);
    let mut agent = having_written(&sandbox, "BUG");
    agent.prompt("Wait, a question.");
    agent.stop().assert_blocks(FAILURE);
    agent.prompt("Wait again.");
    agent.stop().assert_blocks(FAILURE);
}

#[test]
fn a_background_tasks_change_is_judged() {
    for (tasks, prompt) in [
        (json!([]), "<task-notification>done"),
        (json!([{}]), "Well?"),
    ] {
        let sandbox = project(&[]);
        let mut agent = agent(&sandbox);
        agent
            .fire("Stop", json!({"background_tasks": tasks}))
            .assert_silent();
        sandbox.write(SOURCE, "BUG");
        agent.prompt(prompt);
        agent.stop().assert_blocks(FAILURE);
    }
}

#[test]
fn plan_mode_and_compaction_put_the_verdict_off() {
    let sandbox = project(&[]);
    let mut agent = having_written(&sandbox, "BUG");
    agent
        .fire("SubagentStop", json!({"agent_id": "a", "agent_type": ""}))
        .assert_silent();
    agent.mode = "plan";
    agent.stop().assert_silent();
    agent.mode = "default";
    agent.prompt("Go ahead.");
    agent.stop().assert_blocks(FAILURE);
}

#[test]
fn with_no_record_of_the_start_it_runs() {
    let sandbox = project(&[(SOURCE, "BUG")]);
    Agent::new(&sandbox, "verify-gate")
        .stop()
        .assert_blocks(FAILURE);
}

#[test]
fn when_always_blocks_an_idle_turn() {
    let sandbox = configured("when = 'always'");
    sandbox.write(SOURCE, "BUG");
    agent(&sandbox).stop().assert_blocks(FAILURE);
}

#[test]
fn a_reader_is_not_blamed_for_a_writer_beside_it() {
    let sandbox = project(&[]);
    let (mut parent, mut other_session) = (agent(&sandbox), agent(&sandbox));
    let [mut reader, mut writer] = ["reader", "writer"].map(|id| subagent(&sandbox, &parent, id));
    writer.write(SOURCE, "BUG");
    reader.bash("grep -r fee . | head");
    reader.stop().assert_silent();
    other_session.stop().assert_silent();
    writer.stop().assert_blocks(FAILURE);
    parent.stop().assert_blocks(FAILURE);
}

#[test]
fn named_checks_follow_their_own_paths() {
    let sandbox = configured(
        "checks.web = { run = 'echo >> ~/runs; ! grep -r BUG web', paths = ['web/**'], subagents = false }
         checks.api = { run = 'echo >> ~/api', paths = ['api'] }",
    );
    sandbox.sh("rm .claude/verify.txt");
    let mut agent = agent(&sandbox);
    agent.write("api/a", "one");
    let mut child = subagent(&sandbox, &agent, "child");
    child.write("web/a", "BUG");
    child.stop().assert_silent();
    assert_eq!(runs(&sandbox), 0);
    agent.stop().assert_blocks("check `web`");
    agent.write("web/a", "fixed");
    agent.stop().assert_silent();
    assert_eq!(
        (runs(&sandbox), sandbox.read(sandbox.home.join("api")).len()),
        (2, 1)
    );
}

#[test]
fn a_turn_that_only_plans_may_stop_to_ask() {
    for has_check in [true, false] {
        let sandbox = project(&[]);
        if !has_check {
            sandbox.sh("git rm -q .claude/verify.txt && git commit -qm none && mkdir .claude");
        }
        let mut agent = agent(&sandbox);
        agent.write("ISA.md", "- [ ] refunds");
        agent.write(VERIFY, "sh check.sh\ntest -e src/refunds\n");
        agent.bash("hookpack verify --expect-fail");
        assert_let_go(&mut agent, "`test -e src/refunds`");
        agent.prompt("Build it.");
        agent.write(SOURCE, "half");
        agent.stop().assert_blocks("already red before");
    }
}

#[test]
fn a_claim_of_done_is_no_plan() {
    let sandbox = project(&[(SOURCE, "BUG")]);
    let done = "## Fees\nStatus: complete\n- [x] fees\n";
    sandbox.write("CHECKLIST.md", done);
    let mut agent = agent(&sandbox);
    agent.write(
        "CHECKLIST.md",
        &format!("{done}## Refunds\n- [ ] refunds\n"),
    );
    assert_let_go(&mut agent, "only wrote a plan");
    agent.prompt("Go on.");
    agent.write(
        "CHECKLIST.md",
        &format!("{done}## Refunds\nStatus: complete\n- [x] refunds\n"),
    );
    agent.stop().assert_blocks(FAILURE);
}

#[test]
fn when_always_blocks_a_turn_that_only_plans() {
    let sandbox = configured("when = 'always'");
    sandbox.write(SOURCE, "BUG");
    let mut parent = agent(&sandbox);
    let mut child = subagent(&sandbox, &parent, "planner");
    child.write("PLAN.md", "- [ ] refunds");
    child.stop().assert_blocks(FAILURE);
    parent.stop().assert_blocks(FAILURE);
}

#[test]
fn a_change_made_with_no_tool_event_is_judged() {
    let sandbox = project(&[]);
    let mut agent = agent(&sandbox);
    sandbox.write(SOURCE, "BUG");
    agent.stop().assert_blocks(FAILURE);
}

#[test]
fn green_is_not_remembered_for_a_tree_that_changed_during_the_run() {
    let meddling = [
        "sh check.sh && echo BUG > src/fee.txt",
        "sh check.sh && echo BUG > src/late.txt",
        "if [ -e ~/runs ]; then echo BUG; false; else cp src/fee.txt ~; sleep 0.02; echo x > src/fee.txt; sh check.sh; cp ~/fee.txt src; fi",
    ];
    for check in meddling {
        let sandbox = project(&[(VERIFY, check)]);
        let mut agent = having_written(&sandbox, "fine");
        agent.stop().assert_silent();
        agent.prompt("A question.");
        agent.stop().assert_blocks("BUG");
    }
}

#[test]
fn a_checks_own_report_causes_no_rerun() {
    let sandbox = project(&[(VERIFY, "sh check.sh && echo $$ > report-$$.xml")]);
    let mut agent = having_written(&sandbox, "fine");
    agent.stop().assert_silent();
    agent.prompt("A question.");
    agent.stop().assert_silent();
    assert_eq!(runs(&sandbox), 1);
}
