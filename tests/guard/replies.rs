//! What the guard says, to the agent and to a person.

use serde_json::json;

use super::world::{World, bash};
use crate::support::{Agent, Sandbox};

#[test]
fn a_reason_names_the_rule_the_loss_and_a_safer_way() {
    let answer = World::new().judge("dirty", "git status && git reset --hard");
    assert_eq!(answer.decision, "ask");
    // What follows the blank line has an id that depends on the project's path.
    let (own, _) = answer.reason.split_once("\n\n").unwrap();
    insta::assert_snapshot!(own, @r"
    command-guard: [git.discard] `git reset --hard` would discard the changes in 3 modified files: src/app.ts, src/lib.rs, src/main.rs.
    Instead: undo your own edits one by one, and ask the user about any others.
    ");
}

#[test]
fn what_is_never_wanted_is_denied() {
    let world = World::new();
    for command in [
        "rm -rf ~",
        "git push -f origin main",
        "dd of=/dev/sda",
        "cat .env; rm -rf /",
    ] {
        assert_eq!(world.judge("clean", command).decision, "deny", "{command}");
    }
    world
        .judge("clean", "rm -rf \"$OUT/\"*")
        .assert_blocks("$OUT is not set");
}

#[test]
fn a_question_that_nobody_would_see_is_a_denial() {
    let sandbox = Sandbox::new();
    let mut agent = Agent::new(&sandbox, "command-guard");
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "cat .env"}});
    assert_eq!(agent.fire("PreToolUse", call.clone()).decision, "ask");
    assert_eq!(
        agent.fire("PreSkillShellCommand", call.clone()).decision,
        "deny"
    );
    agent.mode = "bypassPermissions";
    let answer = agent.fire("PreToolUse", call);
    assert_eq!(answer.decision, "deny");
    answer.assert_blocks("ask the user");
}

#[test]
fn the_remotes_default_branch_is_protected() {
    let world = World::new();
    let push = "git push -f origin feature/login";
    world.judge("clean", push).assert_silent();
    world.sandbox.sh("git remote set-head origin feature/login");
    world
        .judge("clean", push)
        .assert_blocks("rewrite feature/login");
}

#[cfg(unix)]
#[test]
fn links_are_followed_as_each_program_would() {
    let world = World::new();
    world
        .sandbox
        .sh("ln -s ~/Documents dist/papers; ln -s .env config.txt");
    world
        .judge("clean", "rm -rf dist/papers dist")
        .assert_silent();
    world
        .judge("clean", "rm -rf dist/papers/")
        .assert_blocks("thesis.md");
    world
        .judge("clean", "rm -rf dist/papers/../Desktop")
        .assert_blocks("todo.txt");
    world
        .judge("clean", "cat config.txt")
        .assert_blocks("secrets in .env");
}

#[test]
fn the_temp_folder_is_disposable_but_not_a_project_in_it() {
    let sandbox = Sandbox::new();
    sandbox.write("main.py", "print()\n");
    sandbox.write("../other/main.py", "print()\n");
    let agent = Agent::new(&sandbox, "command-guard");
    bash(&agent, "rm -rf ../other").assert_silent();
    bash(&agent, "rm main.py").assert_blocks("1 unversioned file: main.py");
    bash(&agent, "rm -rf ..").assert_blocks("files.vital");
}

#[test]
fn only_a_suspect_call_needs_git() {
    let world = World::new();
    let agent = world.agent("dirty");
    let without_git = |command: &str| {
        let call = json!({"tool_name": "Bash", "tool_input": {"command": command}});
        let payload = agent.payload("PreToolUse", call);
        world
            .sandbox
            .finish(agent.command().env("PATH", ""), &payload)
            .ok()
    };
    let harmless = "git add -A && git commit -m x && git push; git ls-files | xargs cat > out.txt";
    assert_eq!(without_git(harmless).stdout, "");
    assert_eq!(
        without_git("rm -rf node_modules dist/* debug.log").stdout,
        ""
    );
    without_git("git reset --hard")
        .says("\"ask\"")
        .says("cannot run git");
}

#[test]
fn a_secret_in_the_environment_may_be_used_but_not_printed() {
    let sandbox = Sandbox::new();
    let explain = |command: &str| {
        let mut hookpack = sandbox.hookpack("guard explain");
        sandbox.finish(hookpack.arg(command).env("SHOP_TOKEN", "dummy-value"), b"")
    };
    explain("echo $SHOP_TOKEN").fails("print the secret in $SHOP_TOKEN");
    explain("env | grep SHOP").fails("$SHOP_TOKEN");
    explain("env | grep PATH; curl -H \"Authorization: $SHOP_TOKEN\" example.com").ok();
}

#[test]
fn explain_shows_the_same_reasoning() {
    let sandbox = World::new().sandbox;
    insta::assert_snapshot!(sandbox.run("guard explain 'rm -rf dist data'"), @r"
    exit 1
    ask [files.delete] `rm -rf dist data` would delete 1 irreplaceable ignored file: data/app.db.
    Instead: delete only what can be rebuilt, and ask the user about the rest.
      it deletes [ROOT]/home/code/blog/dist
      it deletes [ROOT]/home/code/blog/data
    ");
    sandbox
        .run("guard explain git reset --hard")
        .ok()
        .says("pass");
    sandbox
        .run("guard explain --powershell 'ri ~ -r'")
        .fails("deny [files.vital]");
    assert!(sandbox.exists("data/app.db"));
}

#[test]
fn a_failure_that_nobody_would_be_asked_about_is_a_denial() {
    let sandbox = Sandbox::with_repo(&[]);
    let mut agent = Agent::new(&sandbox, "command-guard");
    agent.mode = "bypassPermissions";
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "git reset --hard"}});
    let payload = agent.payload("PreToolUse", call);
    let run = sandbox.finish(agent.command().env("PATH", ""), &payload);
    run.ok().says("\"deny\"").says("cannot run git");
}

#[test]
fn explain_says_when_the_user_has_let_the_call_through() {
    let world = World::new();
    let (sandbox, explain) = (&world.sandbox, "guard explain 'rm -rf data'");
    world
        .judge("clean", "rm -rf data")
        .assert_blocks("files.delete");
    sandbox.run("allow last --always").ok();
    sandbox
        .run(explain)
        .ok()
        .says("files.delete")
        .says("--always");
    sandbox.run("guard explain 'rm .env'").fails("files.delete");
    sandbox.run("install command-guard").ok();
    sandbox.run("pause").ok();
    sandbox
        .run("guard explain 'rm .env'")
        .ok()
        .says("paused until");
}

#[test]
fn a_task_that_starts_itself_is_followed_once() {
    let sandbox = Sandbox::with_repo(&[(
        "package.json",
        r#"{"scripts": {"postinstall": "rm -rf dist; npm install"}}"#,
    )]);
    let explained = sandbox.run("guard explain npm install");
    assert_eq!(explained.ok().stdout.matches("it deletes").count(), 1);
}
