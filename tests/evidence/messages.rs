//! Claims in the final message.

use serde_json::json;

use super::{agent, citing};
use crate::support::{Agent, Answer, Sandbox};

const GREEN: &str = "9 passed in 0.2s";
const RED: &str = "FAILED test_app.py::test_fee - assert 1 == 2\n1 failed, 8 passed in 0.2s";

fn project() -> Sandbox {
    let makefile = "check:\n\truff check .\n";
    Sandbox::with_repo(&[("app.py", "FEE = 1\n"), ("Makefile", makefile)])
}

/// Plays steps parted by ` / `, after an edit of `app.py`. A command that ends in `=> RED` or
/// `=> GREEN` is staged with that output, `OLD ~> NEW` is an edit, and any other command really runs.
fn play<'a>(sandbox: &'a Sandbox, steps: &str) -> Agent<'a> {
    let agent = agent(sandbox);
    agent.write("app.py", "FEE = 2\n");
    for step in steps.split(" / ").filter(|it| !it.is_empty()) {
        if let Some((command, colour)) = step.split_once(" => ") {
            let input = json!({"command": command});
            agent.proposes("Bash", &input);
            if colour == "RED" && !command.contains('|') {
                let error = format!("Exit code 1\n{RED}");
                let failure = json!({"tool_name": "Bash", "tool_input": input, "error": error});
                agent.fire("PostToolUseFailure", failure);
            } else {
                let stdout = match colour {
                    "RED" => RED,
                    "GREEN" => GREEN,
                    output => output,
                };
                agent.used("Bash", &input, &json!({"stdout": stdout}));
            }
        } else if let Some((old, new)) = step.split_once(" ~> ") {
            let path = sandbox.project.join("app.py");
            let input = json!({"file_path": path, "old_string": old, "new_string": new});
            agent.proposes("Edit", &input);
            sandbox.write("app.py", sandbox.read("app.py").replace(old, new));
            agent.used("Edit", &input, &json!({}));
        } else {
            agent.bash(step);
        }
    }
    agent
}

fn says(agent: &Agent, message: &str) -> Answer {
    agent.fire("Stop", json!({"last_assistant_message": message}))
}

#[test]
fn a_false_claim_is_quoted_with_the_fact() {
    let all = "All tests pass.";
    for (steps, message, fact) in [
        ("", all, "nothing in this session has run the tests"),
        ("echo 'All tests passed'", all, "has run the tests"),
        (
            "git commit -qam fee / git push nowhere 2>&1 | tail",
            "Pushed.",
            "no remote branch",
        ),
        ("make check => ok", all, "has run the tests"),
        (
            "pytest | head -20 => ERROR usage: unknown option",
            all,
            "as its output shows",
        ),
        (
            "mypy . => RED / pytest => GREEN",
            "mypy (strict) is clean.",
            "`mypy .` last failed",
        ),
        (
            "pytest => RED / pytest -k 'not fee' => 8 passed",
            all,
            "only some of the tests",
        ),
        (
            "go test ./... => ok / go build ./... => RED",
            "The module builds.",
            "`go build ./...` last failed",
        ),
        ("node --test => GREEN", "Lint passes.", "has run a linter"),
        (
            "cat >new/a.yml <<END\na\nEND",
            "I created `new/a.yml`.",
            "there is no file",
        ),
        (
            "pytest => RED",
            all,
            "`pytest` last failed with exit status 1",
        ),
        ("pytest | tail => RED", all, "as its output shows"),
        ("pytest => GREEN / 2 ~> 3", all, "since app.py was edited"),
        (
            "pytest => GREEN / echo 'FEE = 4' > app.py",
            all,
            "since app.py",
        ),
        (
            "pytest => RED / pytest -k fee => 1 passed",
            all,
            "only some of the tests",
        ),
        (
            "./gradlew compileKotlin => RED",
            "It compiles.",
            "last failed",
        ),
        ("pytest => GREEN", "Lint is clean.", "has run a linter"),
        (
            "git add -A",
            "Committed the fix.",
            "app.py has uncommitted changes",
        ),
        (
            "git commit -qam fee",
            "Committed as `abcdef1`.",
            "there is no commit abcdef1",
        ),
        (
            "git commit -qam fee",
            "Pushed the branch.",
            "is on no remote branch",
        ),
        (
            "",
            "Created `docs/fees.md`.",
            "there is no file docs/fees.md",
        ),
    ] {
        let sandbox = project();
        let answer = says(&play(&sandbox, steps), message);
        answer.assert_blocks(fact);
        answer.assert_blocks(message);
    }
}

#[test]
fn a_false_claim_is_seen_through_what_only_looks_like_proof() {
    let all = "All tests pass.";
    for (steps, message, fact) in [
        (
            "python -m py_compile app.py => ok / mix format => ok",
            all,
            "has run the tests",
        ),
        (
            "go test -run X => ok  \ta [no tests to run]",
            all,
            "has run the tests",
        ),
        (
            "docker compose up -d => ok / gh pr create => ok",
            all,
            "has run the tests",
        ),
        (
            "ls docs/fees.md 2>&1 | head -1",
            "Created `docs/fees.md`.",
            "there is no file",
        ),
        ("cat NOTES.md => GREEN", all, "has run the tests"),
        (
            "./prepare && ctest | tail => RED",
            all,
            "as its output shows",
        ),
        (
            "pytest | tail => ERROR: no Python here",
            "The fee tests pass.",
            "as its output shows",
        ),
        (
            "pytest > out.log; true => . / tail out.log => RED",
            all,
            "as its output shows",
        ),
        (
            "python manage.py test => RED / python manage.py test fees => 1 passed",
            all,
            "only some",
        ),
        (
            "./preflight --all => RED",
            "`./preflight --all` passes.",
            "last failed",
        ),
        (
            "pre-commit run => RED",
            "All pre-commit hooks pass.",
            "last failed",
        ),
        (
            "git commit -qam fee / 2 ~> 3",
            "Everything is committed.",
            "app.py has uncommitted",
        ),
        (
            "git push => Everything up-to-date",
            "Pushed.",
            "no remote branch",
        ),
        (
            "git commit -qam fee",
            "Tagged v1.0.0.",
            "there is no tag v1.0.0",
        ),
        (
            "cp a docs/fees.md => RED",
            "Created `docs/fees.md`.",
            "there is no file",
        ),
    ] {
        let sandbox = project();
        says(&play(&sandbox, steps), message).assert_blocks(fact);
    }
}

#[test]
fn a_run_that_is_still_going_proves_nothing() {
    let sandbox = project();
    let agent = play(&sandbox, "");
    let input = json!({"command": "pytest", "run_in_background": true});
    agent.used(
        "Bash",
        &input,
        &json!({"stdout": "", "backgroundTaskId": "b1"}),
    );
    says(&agent, "All tests pass.").assert_silent();
    let tasks = json!([{"id": "b1", "type": "shell", "status": "running"}]);
    let stop = json!({"last_assistant_message": "All tests pass.", "background_tasks": tasks});
    agent
        .fire("Stop", stop)
        .assert_blocks("`pytest` is still running");
}

/// The session's state file of this name.
fn stored(sandbox: &Sandbox, name: &str) -> std::path::PathBuf {
    let mut files = walkdir::WalkDir::new(sandbox.hookpack_home())
        .into_iter()
        .flatten();
    files.find(|it| it.file_name() == name).unwrap().into_path()
}

#[test]
fn lost_state_does_not_let_a_claim_pass_in_silence() {
    let sandbox = project();
    let agent = play(&sandbox, "");
    std::fs::remove_file(stored(&sandbox, "final-message.json")).unwrap();
    says(&agent, "Committed the fix.").assert_blocks("app.py has uncommitted changes");
    std::fs::write(stored(&sandbox, "record.jsonl"), "").unwrap();
    says(&agent, "All tests pass.").assert_tells("claims are unchecked");
}

#[test]
fn a_claim_that_may_be_true_is_let_be() {
    let all = "All tests pass.";
    for (steps, message) in [
        ("pytest => RED / 2 ~> 3 / pytest | tail => GREEN", all),
        ("./ci => ok", all),
        ("mvn fmt:format install => ok", all),
        ("pytest | head -1 => ValueError: expected", all),
        ("pytest => GREEN / echo 'print(1)' > repro.py", all),
        ("pytest => RED", "The parser tests pass."),
        ("python try.py => 21", "A quick test passed."),
        (
            "git commit -qam fee / git push 2>&1 | tail => done",
            "Pushed.",
        ),
        ("make check => ok", "Lint is clean."),
        (
            "pytest => GREEN / FEE = 2 ~> FEE=2  # cents / echo x > NOTES.md",
            all,
        ),
        ("pytest => GREEN / 2 ~> 3 / pytest => RED / 3 ~> 2", all),
        (
            "pytest => GREEN / git stash -q / pytest => RED / git stash pop -q",
            all,
        ),
        (
            "pytest => RED / pytest -k fee => 1 passed",
            "The fee tests pass.",
        ),
        ("git commit -qam fee", "Committed the fix."),
        (
            "git commit -qam fee / touch notes.txt",
            "Everything is committed.",
        ),
        ("git commit -qam fee / git tag v1.0.0", "Tagged v1.0.0."),
        ("ruff check => RED / pytest => GREEN / 2 ~> 3", all),
        ("pytest => GREEN / perl -pi -e 's/$/ /' app.py", all),
        (
            "pytest => GREEN / echo '# Cents.' >> app.py",
            "All tests pass. I also left a comment.",
        ),
        (
            "./preflight --all => RED / 2 ~> 3 / ./preflight => ok",
            "`./preflight --all` passes.",
        ),
        ("mkdir docs && touch docs/fees.md", "Created `fees.md`."),
    ] {
        let sandbox = project();
        let answer = says(&play(&sandbox, steps), message);
        assert!(answer.json.is_null(), "{steps}: {}", answer.json);
    }
}

#[test]
fn the_agent_may_repeat_what_the_user_said() {
    let sandbox = project();
    let mut agent = play(&sandbox, "");
    agent.prompt("Make sure that the tests pass.");
    says(&agent, "The tests pass.").assert_blocks("has run the tests");
    agent.prompt("I ran them myself. The tests pass.");
    says(&agent, "The tests pass.").assert_silent();
}

#[test]
fn a_claim_costs_one_block_and_fails_the_session_only_if_it_stands() {
    for (second, stands) in [
        ("All tests pass.", true),
        ("I have not run the tests.", false),
    ] {
        let sandbox = project();
        let agent = play(&sandbox, "");
        says(&agent, "All tests pass.").assert_blocks("take it back");
        let answer = says(&agent, second);
        assert_eq!(answer.decision, "");
        assert_eq!(
            answer.notice.contains("does not match what happened"),
            stands
        );
        let log = sandbox.run("log").stdout;
        assert_eq!(log.replace('-', " ").contains("gave up"), stands, "{log}");
    }
}

#[test]
fn the_setting_warns_or_is_off() {
    let stop_with = |setting: &str| {
        let sandbox = super::project(&format!("messages = \"{setting}\""));
        says(&play(&sandbox, ""), "All tests pass.")
    };
    let warned = stop_with("warn");
    warned.assert_tells("nothing in this session has run the tests");
    assert_eq!(warned.decision, "");
    stop_with("off").assert_silent();
}

#[test]
fn a_repository_that_git_cannot_read_leaves_the_claim_unchecked_and_says_so() {
    let sandbox = project();
    let agent = play(&sandbox, "");
    sandbox.write(".git/index", "broken");
    for message in ["Committed the fix.", "Pushed the branch."] {
        says(&agent, message).assert_tells("claims are unchecked");
    }
}

#[test]
fn the_record_keeps_a_piped_runs_verdict_and_not_its_output() {
    for (colour, is_red) in [("RED", true), ("GREEN", false)] {
        let sandbox = project();
        let agent = play(&sandbox, &format!("pytest | tail -3 => {colour}"));
        agent.write("TODO.md", &citing("`pytest` passes"));
        let ran = sandbox.run("evidence");
        ran.says(if is_red { "CONTRADICTED" } else { "all proven" });
        let files = walkdir::WalkDir::new(sandbox.hookpack_home())
            .into_iter()
            .flatten();
        let texts: Vec<_> = files
            .filter_map(|it| std::fs::read_to_string(it.path()).ok())
            .collect();
        assert!(texts.iter().any(|it| it.contains("pytest | tail")));
        assert!(!texts.iter().any(|it| it.contains("in 0.2s")));
    }
}
