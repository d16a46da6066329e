use serde_json::{Value, json};

use super::{project, running};
use crate::support::{Agent, Answer, Client, Sandbox, tool};

/// A build that prints `$1` lines on either side of one error.
pub(super) const BUILD: &str = "echo 'build begins'
seq -f 'compiling unit %g' $1
echo 'error: cannot find symbol frobnicate'
echo '  --> src/lib.rs:7:3'
seq -f 'linking part %g' $1
echo 'build ends'
";

fn builder(settings: &str) -> Sandbox {
    let settings = format!("[config.output-trim]\n{settings}");
    project("output-trim", &settings, &[("build", BUILD)])
}

fn replacement(answer: &Answer) -> &str {
    let output = &answer.json["hookSpecificOutput"]["updatedToolOutput"]["stdout"];
    output.as_str().unwrap_or_default()
}

/// The text of the file that ends the first line.
fn named_file(sandbox: &Sandbox, text: &str) -> String {
    sandbox.read(text.lines().next().unwrap().rsplit_once(": ").unwrap().1)
}

#[track_caller]
fn assert_is_digest(text: &str) {
    for words in ["build begins", "frobnicate", "src/lib.rs:7:3", "build ends"] {
        assert!(text.contains(words), "no {words:?} in:\n{text}");
    }
}

fn after(sandbox: &Sandbox, response: &Value) -> Answer {
    Agent::new(sandbox, "output-trim").used("Bash", &json!({"command": "make"}), response)
}

#[test]
fn long_output_gives_way_to_a_digest_and_a_path() {
    let sandbox = builder("max-chars = 600");
    let answer = Agent::new(&sandbox, "output-trim").bash("sh build 500");
    let text = replacement(&answer);
    assert_is_digest(text);
    assert!(text.chars().count() <= 600, "{text}");
    assert_eq!(named_file(&sandbox, text), sandbox.sh("sh build 500"));
}

#[test]
fn the_limit_counts_characters() {
    let sandbox = builder("max-chars = 1000");
    after(&sandbox, &json!({"stdout": "é\n".repeat(500)})).assert_silent();
    let answer = after(&sandbox, &json!({"stdout": "é\n".repeat(501)}));
    assert!(replacement(&answer).starts_with("output-trim"));
}

#[test]
fn what_the_client_kept_on_disk_is_read_to_its_end() {
    let sandbox = builder("");
    let log = sandbox.sh("sh build 9000 | tee log");
    let path = sandbox.project.join("log");
    let response = json!({"stdout": log[..30_000], "persistedOutputPath": path});
    let answer = after(&sandbox, &response);
    assert_is_digest(replacement(&answer));
    assert_eq!(named_file(&sandbox, replacement(&answer)), log);

    std::fs::remove_file(path).unwrap();
    assert!(replacement(&after(&sandbox, &response)).contains("only the first part"));
}

#[test]
fn content_images_and_unfinished_commands_are_left_alone() {
    let sandbox = builder("content = [\"seq\"]");
    let log = sandbox.sh("sh build 500 | tee log");
    let agent = Agent::new(&sandbox, "output-trim");
    for command in [
        "cat log",
        "git diff --no-index build log",
        "seq 9000",
        "sh build 5",
    ] {
        agent.bash(command).assert_silent();
    }
    after(&sandbox, &json!({"stdout": log, "isImage": true})).assert_silent();
    after(&sandbox, &json!({"stdout": log, "backgroundTaskId": "b1"})).assert_silent();
}

#[test]
fn a_failure_gets_the_digest_as_context() {
    let sandbox = builder("");
    let agent = Agent::new(&sandbox, "output-trim");
    let answer = agent.bash("sh build 500; exit 1");
    assert_is_digest(&answer.context);
    assert_eq!(replacement(&answer), "");
    assert_eq!(
        named_file(&sandbox, &answer.context),
        sandbox.sh("sh build 500")
    );
    agent.bash("sh build 5; exit 1").assert_silent();
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_shows_the_model_the_trimmed_output() {
    let sandbox = builder("");
    let commands = ["sh build 500", "sh build 9000", "sh build 9000; exit 1"];
    let client = Client::run(
        &sandbox,
        commands.map(|it| tool("Bash", running(it))).into(),
    );
    for shown in &client.shown[1..=2] {
        assert_is_digest(shown);
        assert!(
            !shown.contains("unit 250\n") && !shown.contains("Output too large"),
            "{shown}"
        );
    }
    client.assert_shown(
        3,
        "a digest of the failed command's output. The client cut it first",
    );
}
