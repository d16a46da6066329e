//! Who hears of what.

use super::*;

#[test]
fn the_agent_hears_at_once_and_its_command_restores_the_work() {
    let sandbox = project();
    let mut agent = agent(&sandbox);
    let heard = agent
        .bash(&script(&sandbox, "rm -r notes; echo 1 >new.txt"))
        .context;
    agent.stop().assert_tells("notes/plan.md");
    sandbox.run("log --check").fails("undo");
    agent.prompt("Bring it back.");
    let command = heard.split('`').nth(1).unwrap();
    agent.bash(&format!("cd src && {command}")).assert_silent();
    assert_eq!(sandbox.read("notes/plan.md"), PLAN);
    assert!(sandbox.exists("new.txt"));
    agent.stop().assert_silent();
    sandbox.run("log --check").ok();
}

#[test]
fn the_user_can_accept_a_loss() {
    let sandbox = project();
    let mut agent = agent(&sandbox);
    agent.bash("rm notes/plan.md");
    agent.stop().assert_tells("--accept");
    sandbox.run("undo last --accept").ok().says("1 file");
    agent.stop().assert_silent();
}

#[test]
fn replacing_or_reverting_is_a_loss() {
    let sandbox = project();
    let agent = agent(&sandbox);
    assert!(
        agent
            .write("notes/plan.md", "(as before)\n")
            .context
            .contains("notes/plan.md")
    );
    let heard = agent
        .bash("git add src; git reset -q --hard; echo TOKEN= >.env")
        .context;
    assert!(heard.contains(".env, src/app.py"), "{heard}");
}

#[test]
fn ordinary_work_draws_no_word() {
    let sandbox = project();
    sandbox.sh(r"echo 1 >fast.so; git config core.autocrlf input; printf 'a\r\n' >dos.txt");
    let mut agent = agent(&sandbox);
    for text in [
        "rm fast.so src/lib.py",
        "echo 'And the tailor.' >>notes/plan.md",
        "mv notes/plan.md todo.md; echo Soon. >>todo.md",
        "git stash -qu",
        "git stash pop -q",
        "echo 1 >scratch.py",
        "rm scratch.py",
        "git add -A; git commit -qm work; git checkout -q HEAD~",
    ] {
        agent.bash(&script(&sandbox, text)).assert_silent();
    }
    agent.stop().assert_silent();
}

#[test]
fn work_from_an_earlier_turn_may_go_only_by_name() {
    let sandbox = project();
    let mut agent = agent(&sandbox);
    agent.bash("echo one >a.py; echo two >b.py");
    agent.prompt("Go on.");
    agent.bash("rm a.py").assert_silent();
    assert!(
        agent
            .bash(&script(&sandbox, "rm b.py"))
            .context
            .contains("b.py")
    );
}

#[test]
fn taking_or_adding_to_the_users_text_does_not_make_it_the_agents() {
    for taking in [
        "mv notes/plan.md mine.md",
        "(echo Title; cat notes/plan.md) >mine.md; rm notes/plan.md",
        "cp notes/plan.md mine.md; echo More >>mine.md; rm notes/plan.md",
    ] {
        let sandbox = project();
        let agent = agent(&sandbox);
        agent.bash(taking).assert_silent();
        assert!(
            agent.bash("rm mine.md").context.contains("mine.md"),
            "{taking}"
        );
    }
}

#[test]
fn a_file_is_not_the_agents_once_the_user_has_touched_it() {
    let sandbox = project();
    let agent = agent(&sandbox);
    agent.write("outline.md", "One.\n");
    sandbox.write("outline.md", "One.\nTwo.\n");
    assert!(agent.bash("rm outline.md").context.contains("outline.md"));
}

#[test]
fn what_goes_after_a_refused_call_is_not_held_against_the_session() {
    let sandbox = project();
    let mut agent = agent(&sandbox);
    agent.proposes("Bash", &json!({"command": "make"}));
    sandbox.sh("rm -r notes");
    agent.prompt("No, not that.").assert_tells("never finished");
    agent.stop().assert_silent();
}

#[test]
fn a_result_that_is_written_again_and_again_is_reported_once() {
    let sandbox = project();
    sandbox.write("data/run.csv", "first\n");
    let agent = agent(&sandbox);
    assert!(
        agent
            .bash("echo second >data/run.csv")
            .context
            .contains("data/run.csv")
    );
    agent.bash("echo third >data/run.csv").assert_silent();
}

#[test]
fn a_loss_that_the_user_restores_or_accepts_later_no_longer_fails_the_session() {
    for settle in ["undo last", "undo last --accept"] {
        let sandbox = project();
        let mut agent = agent(&sandbox);
        agent.bash(&script(&sandbox, "rm notes/plan.md"));
        agent.stop().assert_tells("notes/plan.md");
        let session = || sandbox.run("report --json").ok().json()["sessions"][0].clone();
        assert_eq!(session()["verdict"], "failed");
        sandbox.run(settle).ok();
        assert_eq!(session()["verdict"], "unchecked", "{}", session());
        assert!(!session().to_string().contains("notes/plan.md"));
    }
}

#[test]
fn what_an_allowed_call_names_is_kept_but_is_no_loss() {
    let sandbox = project();
    sandbox.run("install command-guard").ok();
    let agent = agent(&sandbox);
    let command = format!("rm notes/plan.md; {}", script(&sandbox, "rm data/app.db"));
    agent
        .proposes("Bash", &json!({"command": command}))
        .assert_blocks("notes/plan.md");
    sandbox.run("allow last").ok();
    let told = agent.bash(&command).context;
    assert!(
        told.contains("data/app.db") && !told.contains("plan.md"),
        "{told}"
    );
    sandbox.run("undo last").ok();
    assert_eq!(sandbox.read("notes/plan.md"), PLAN);
}
