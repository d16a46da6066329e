use serde_json::{Value, json};

use super::{configure, project, reading, running, writing};
use crate::support::{Agent, Answer, Client, Sandbox, tool};

const RULES: &str = r#"[config.tool-rewrite]
rules = [
  { command = "pytest", add = ["-q"] },
  { command = "git commit", strip = ["--no-verify"] },
  { write = "src/generated/**", redirect-to = "scratch/" },
]
"#;

fn with_rules(rules: &str) -> Sandbox {
    let settings = format!("[config.tool-rewrite]\nrules = [{rules}]\n");
    project("tool-rewrite", &settings, &[])
}

fn propose(sandbox: &Sandbox, command: &str) -> Answer {
    Agent::new(sandbox, "tool-rewrite").proposes("Bash", &json!({"command": command}))
}

fn propose_write(sandbox: &Sandbox, path: &str) -> Answer {
    let input = json!({"file_path": path, "content": "x"});
    Agent::new(sandbox, "tool-rewrite").proposes("Write", &input)
}

fn new_input(answer: &Answer) -> &Value {
    &answer.json["hookSpecificOutput"]["updatedInput"]
}

#[test]
fn a_rewrite_keeps_the_other_fields_tells_the_agent_and_decides_nothing() {
    let sandbox = project("tool-rewrite", RULES, &[]);
    let agent = Agent::new(&sandbox, "tool-rewrite");
    let input = json!({"command": "pytest a && git commit --no-verify -m x", "timeout": 5});
    let answer = agent.proposes("Bash", &input);
    let fixed = json!({"command": "pytest -q a && git commit -m x", "timeout": 5});
    assert_eq!(*new_input(&answer), fixed);
    assert_eq!(answer.decision, "");
    assert_eq!(
        answer.context,
        "tool-rewrite: the user's rules added `-q` to `pytest`, \
         and removed `--no-verify` from `git commit`."
    );
    agent.proposes("Bash", &fixed).assert_silent();
    agent.proposes("PowerShell", &input).assert_silent();
}

#[test]
fn a_write_is_redirected_however_its_path_is_spelled() {
    let sandbox = project("tool-rewrite", RULES, &[("src/generated/old.rs", "")]);
    let whole = sandbox.project.join("src/generated/api/a.rs");
    let mut spellings = vec![whole.to_str().unwrap(), "src/x/../generated/./api/a.rs"];
    if cfg!(unix) {
        sandbox.sh("ln -s src/generated link");
        spellings.push("link/api/a.rs");
    }
    let fixed = json!({"file_path": sandbox.project.join("scratch/api/a.rs"), "content": "x"});
    for path in spellings {
        assert_eq!(*new_input(&propose_write(&sandbox, path)), fixed, "{path}");
    }
    for path in [
        "scratch/api/a.rs",
        "src/generated/../a.rs",
        "../src/generated/a.rs",
    ] {
        propose_write(&sandbox, path).assert_silent();
    }
}

#[test]
fn a_write_that_has_arrived_stays_and_a_file_can_stand_in_for_a_file() {
    let sandbox = with_rules(
        r#"{ write = "*.sql", redirect-to = "drafts" },
           { write = "etc/prod.toml", redirect-to = "etc/dev.toml" }"#,
    );
    for (from, to) in [
        ("db/a.sql", "drafts/db/a.sql"),
        ("etc/prod.toml", "etc/dev.toml"),
    ] {
        let answer = propose_write(&sandbox, from);
        assert_eq!(
            new_input(&answer)["file_path"],
            json!(sandbox.project.join(to))
        );
        propose_write(&sandbox, to).assert_silent();
    }
}

#[test]
fn an_edit_gets_a_copy_to_work_on_but_never_of_a_secret() {
    let sandbox = with_rules(
        r#"{ write = "gen/**", redirect-to = "scratch/" }, { write = ".env", redirect-to = "env" }"#,
    );
    sandbox.write("gen/a", "old");
    sandbox.write(".env", "TOKEN=old");
    let edit = |path: &str| {
        let input = json!({"file_path": path, "old_string": "old", "new_string": "new"});
        Agent::new(&sandbox, "tool-rewrite").proposes("Edit", &input)
    };
    assert_eq!(new_input(&edit("gen/a"))["new_string"], "new");
    assert_eq!(sandbox.read("scratch/a"), "old");
    sandbox.write("scratch/a", "old, and edited since");
    edit("gen/a");
    assert_eq!(sandbox.read("scratch/a"), "old, and edited since");
    edit(".env").assert_blocks("no file to edit there");
    assert!(!sandbox.exists("env"));
}

#[test]
fn the_shells_writes_are_redirected_and_its_reads_are_not() {
    let sandbox = project("tool-rewrite", RULES, &[("src/generated/a", "old\n")]);
    let answer = propose(
        &sandbox,
        "cd src && cat generated/a >'generated/b c'; echo new | tee -a generated/d/e",
    );
    sandbox.sh(new_input(&answer)["command"].as_str().unwrap());
    assert_eq!(sandbox.read("scratch/b c"), "old\n");
    assert_eq!(sandbox.read("scratch/d/e"), "new\n");
    assert_eq!(sandbox.sh("ls src/generated"), "a\n");
    propose(&sandbox, "cd \"$OTHER\" && echo >src/generated/a").assert_silent();
    propose(&sandbox, "echo '> src/generated/a'").assert_silent();
}

#[test]
fn no_rewrite_makes_a_call_that_the_guard_would_stop() {
    let sandbox = with_rules(
        r#"{ command = "git commit", add = ["--no-verify"] },
           { write = "notes/*", redirect-to = ".claude/" }"#,
    );
    let answer = propose(&sandbox, "git commit -m x");
    answer.assert_tells("command-guard would stop the result");
    assert!(new_input(&answer).is_null());
    let answer = propose_write(&sandbox, "notes/settings.json");
    answer.assert_blocks("command-guard would stop the result");
    assert!(new_input(&answer).is_null());
}

#[test]
fn the_guard_of_every_scope_has_a_say() {
    let sandbox = with_rules(r#"{ command = "git commit", add = ["--no-verify"] }"#);
    configure(
        &sandbox,
        "[config.command-guard]\nallow = [\"git commit *\"]\n",
    );
    let answer = propose(&sandbox, "git commit -m x");
    assert_eq!(new_input(&answer)["command"], "git commit --no-verify -m x");
    sandbox.run("install command-guard --scope user").ok();
    assert!(new_input(&propose(&sandbox, "git commit -m x")).is_null());
}

#[test]
fn rules_that_never_settle_change_nothing() {
    let sandbox = with_rules(
        r#"{ write = "b/**", redirect-to = "c/" }, { write = "a/**", redirect-to = "b/" }"#,
    );
    let answer = propose_write(&sandbox, "a/x");
    answer.assert_tells("would change this call again");
    assert!(new_input(&answer).is_null());
}

#[test]
fn a_bad_rule_is_reported_with_its_line() {
    let sandbox = with_rules(r#"{ command = "pytest", ad = ["-q"] }"#);
    let answer = propose(&sandbox, "pytest");
    answer.assert_tells("hookpack.toml, line ");
    answer.assert_tells("unknown field `ad`");
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_runs_the_rewritten_call() {
    let files = [
        ("pytest", "echo \"given: $*\"\n"),
        ("src/generated/b.rs", "old\n"),
    ];
    let sandbox = project("tool-rewrite", RULES, &files);
    let protected = sandbox.project.join("src/generated/b.rs");
    let edit = json!({"file_path": protected, "old_string": "old", "new_string": "new"});
    let client = Client::run(
        &sandbox,
        vec![
            tool("Bash", running("sh pytest unit | cat")),
            tool(
                "Write",
                writing(&sandbox, "src/generated/a.rs", "fn a() {}\n"),
            ),
            tool("Read", reading(&sandbox, "src/generated/b.rs")),
            tool("Edit", edit),
        ],
    );
    client.assert_shown(1, "given: -q unit");
    client.assert_shown(1, "added `-q` to `pytest`");
    client.assert_shown(2, "the write to src/generated/a.rs into scratch/a.rs");
    assert_eq!(sandbox.read("scratch/b.rs"), "new\n");
    assert_eq!(sandbox.read("scratch/a.rs"), "fn a() {}\n");
    assert!(!sandbox.exists("src/generated/a.rs"));
    assert_eq!(sandbox.read(protected), "old\n");
}
