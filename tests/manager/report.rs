//! `hookpack report`.

use serde_json::json;

use crate::support::{Agent, Sandbox};

fn project() -> Sandbox {
    let check = "if [ -e broken ]; then echo 'FAILED test_refund'; exit 1; fi\n";
    let sandbox = Sandbox::with_repo(&[(".claude/verify.txt", check)]);
    sandbox.run("install verify-gate command-guard undo").ok();
    sandbox.sh("git add -A && git commit -qm hooks");
    sandbox
}

fn session<'a>(sandbox: &'a Sandbox, task: &str) -> Agent<'a> {
    let mut agent = Agent::new(sandbox, "");
    agent.prompt(task);
    agent
}

fn verdicts(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    let report = sandbox.run(&format!("report --json {flags}")).json();
    let rows = report["sessions"].as_array().unwrap().iter();
    rows.map(|row| row["verdict"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_later_good_session_hides_no_earlier_one() {
    let sandbox = project();
    sandbox.run("report --check").fails("No hook has run");
    session(&sandbox, "Explain it").stop();
    sandbox.run("report --check").ok();
    let mut red = session(&sandbox, "Fix refunds");
    red.write("broken", "");
    red.stop().assert_blocks("test_refund");
    sandbox.sh("rm broken");
    session(&sandbox, "Add tax").write("tax.py", "TAX = 1\n");
    let mut green = session(&sandbox, "Raise the fee");
    green.write("fee.py", "FEE = 2\n");
    green.stop();

    assert_eq!(
        verdicts(&sandbox, ""),
        ["verified", "unchecked", "failed", "read-only"]
    );
    let report = sandbox.run("report --check");
    report.fails("4 sessions: 1 failed, 1 unchecked, 1 verified, 1 read-only.");
    for words in ["Fix refunds", "FAILED test_refund", ".log", "cut off"] {
        report.says(words);
    }
    sandbox
        .run(&format!("report --check --session {}", green.session_id))
        .ok();
    sandbox.run("report --session nope").fails("no session");
    assert_eq!(verdicts(&sandbox, "--since 2h").len(), 4);
    assert_eq!(verdicts(&sandbox, "--since 2020-01-31").len(), 4);
    sandbox
        .run("report --check --since 2999-01-31T18:00Z")
        .fails("No hook has run");
}

#[test]
fn a_gate_that_gave_up_names_the_failing_test_and_its_log() {
    let sandbox = project();
    sandbox.write(
        ".claude/verify.txt",
        "echo 'FAILED tests/test_shop.py::test_'refund; exit 1\n",
    );
    let mut agent = session(&sandbox, "Fix refunds");
    agent.write("a.py", "");
    while agent.stop().decision == "block" {}
    let report = sandbox.run("report").ok();
    report
        .says("gave up")
        .says("Failing: ")
        .says("test_shop.py::test_refund");
    let log = report
        .stdout
        .lines()
        .find_map(|line| line.trim().strip_prefix("Log: "));
    assert!(sandbox.read(log.unwrap()).contains("FAILED"));
}

#[test]
fn the_commands_that_it_gives_work() {
    let sandbox = project();
    sandbox.sh("echo mine > plan.md; echo more > other.md; echo plan.md > list");
    let mut agent = session(&sandbox, "Tidy up");
    agent
        .proposes("Bash", &json!({"command": "rm other.md"}))
        .assert_blocks("other.md");
    agent.bash("python3 -c \"import os; os.remove(open('list').read().strip())\"");
    agent.stop();
    assert!(!sandbox.exists("plan.md"));

    let report = sandbox.run("report").ok();
    let commands: Vec<_> = report
        .stdout
        .lines()
        .filter_map(|line| line.strip_prefix("    $ hookpack "))
        .collect();
    assert_eq!(commands.len(), 2, "{report}");
    for command in commands {
        sandbox.run(command).ok();
    }
    assert_eq!(sandbox.read("plan.md"), "mine\n");
    assert_eq!(
        agent
            .proposes("Bash", &json!({"command": "rm other.md"}))
            .decision,
        ""
    );
}

#[test]
fn what_people_wrote_stays_text_and_secrets_stay_masked() {
    let sandbox = project();
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let mut agent = session(&sandbox, &format!("<img src=x> | `@all` \u{1b}[2J {token}"));
    agent.write("page.html", &format!("<script>a()</script> {token}\n"));
    agent.stop();
    sandbox.run("report --html ../report.html").ok();
    let (page, markdown) = (
        sandbox.read("../report.html"),
        sandbox.run("report --markdown").stdout,
    );
    assert!(
        page.contains("+&lt;script&gt;a()") && !page.contains("<script") && !page.contains("<img")
    );
    assert!(
        markdown.contains("| `` <img src=x> \\| `@all` "),
        "{markdown}"
    );
    for text in [page, markdown, sandbox.run("report").stdout] {
        assert!(!text.contains(&token) && !text.contains('\u{1b}'), "{text}");
    }
}

#[test]
fn a_session_whose_state_is_gone_is_not_left_out() {
    let sandbox = project();
    session(&sandbox, "Add tax").write("tax.py", "TAX = 1\n");
    std::fs::remove_dir_all(sandbox.hookpack_home().join("sessions")).unwrap();
    session(&sandbox, "Explain it").stop();
    assert_eq!(verdicts(&sandbox, ""), ["read-only", "unchecked"]);
}
