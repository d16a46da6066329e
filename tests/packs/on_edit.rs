//! on-edit.

use super::{MANIFEST, project, writing};
use crate::support::{Agent, Client, Sandbox, say, tool};

/// The formatter drops the word `messy`, and the linter objects to `BUG`.
const RULES: &str = r#"[config.on-edit]
rules = [{ paths = ["*.py"], run = "perl -pi -e 's/messy//' {files} && ! grep -Hn BUG {files}" }]
"#;

#[test]
fn it_is_silent_on_success_and_tells_of_a_rewrite_or_a_failure() {
    let sandbox = project("on-edit", RULES, &[]);
    let agent = Agent::in_turn(&sandbox, "on-edit");
    agent.write("a.py", "clean").assert_silent();
    agent.write("a.md", "messy BUG").assert_silent();
    assert!(
        agent
            .write("a.py", "messy x")
            .context
            .contains("rewrote a.py")
    );
    assert_eq!(sandbox.read("a.py"), " x");
    assert!(agent.write("a.py", "BUG").context.contains("a.py:1:BUG"));
}

#[test]
fn after_a_command_it_takes_only_the_files_that_were_written_and_names_stay_text() {
    let sandbox = project("on-edit", RULES, &[]);
    sandbox.write("mine.py", "messy");
    // Otherwise it could share a tick of the clock with the call's start.
    sandbox.sh("touch -t 202001010000 mine.py");
    let agent = Agent::in_turn(&sandbox, "on-edit");
    agent.bash("echo messy > './-a $(touch oops).py'");
    assert_eq!(sandbox.read("-a $(touch oops).py"), "\n");
    assert_eq!(sandbox.read("mine.py"), "messy");
    assert!(!sandbox.exists("oops"));
}

#[test]
fn a_missing_tool_is_told_to_the_user_once_a_turn() {
    let sandbox = project("on-edit", &RULES.replace("perl", "no-such-tool"), &[]);
    let agent = Agent::in_turn(&sandbox, "on-edit");
    agent.write("a.py", "x").assert_tells("no-such-tool");
    agent.write("a.py", "y").assert_silent();
}

#[test]
fn installing_writes_rules_only_on_a_yes_and_never_in_user_scope() {
    let sandbox = Sandbox::with_repo(&[("ruff.toml", "")]);
    sandbox.run("install on-edit").ok().says("ruff format");
    assert!(!sandbox.read(MANIFEST).contains("ruff"));
    sandbox.run("install on-edit --yes").ok();
    sandbox
        .run("config get on-edit.rules")
        .ok()
        .says("ruff format");
    let own = sandbox.run("install on-edit --yes --scope user").ok();
    assert!(!own.to_string().contains("ruff"));
}

#[test]
fn in_user_scope_it_runs_none_of_the_repositorys_rules() {
    let sandbox = Sandbox::with_repo(&[(MANIFEST, RULES)]);
    sandbox.run("install on-edit --scope user").ok();
    let agent = Agent::in_turn(&sandbox, "on-edit --scope user");
    agent.write("a.py", "messy").assert_silent();
    assert_eq!(sandbox.read("a.py"), "messy");
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_hears_what_on_edit_found() {
    let sandbox = project("on-edit", RULES, &[]);
    let write = tool("Write", writing(&sandbox, "a.py", "messy BUG"));
    let client = Client::run(&sandbox, vec![write, say("Seen.")]);
    client.assert_shown(1, "a.py:1: BUG");
    client.assert_shown(1, "rewrote a.py");
}
