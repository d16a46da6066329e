use std::thread;

use super::{project, running, writing};
use crate::support::{Agent, Client, Sandbox, say, tool};

const PACK: &str = "session-memory";

fn remembering(settings: &str) -> Sandbox {
    project(PACK, &format!("[config.{PACK}]\n{settings}"), &[])
}

fn commit(subject: &str) -> String {
    format!("git commit -q --allow-empty -m '{subject}'")
}

fn briefing(sandbox: &Sandbox) -> String {
    Agent::new(sandbox, PACK).start("startup").context
}

/// The subjects in each breadcrumb, oldest first.
fn breadcrumbs(sandbox: &Sandbox) -> Vec<String> {
    let listed = sandbox.run("memory list").ok().stdout;
    let subjects = listed
        .lines()
        .filter_map(|line| line.split_once(" up to ")?.1.split_once(": "));
    subjects.map(|(_, subjects)| subjects.to_owned()).collect()
}

#[test]
fn notes_are_added_listed_injected_and_forgotten() {
    let sandbox = remembering("");
    Agent::new(&sandbox, PACK).start("startup").assert_silent();
    sandbox.run("memory add 'Use pnpm'").ok().says("note 1");
    sandbox.run("memory add -- --force is banned").ok();
    sandbox.run("memory add ' Use pnpm '").ok().says("note 1");
    assert_eq!(
        sandbox.run("memory list").stdout,
        "ID  NOTE\n1   Use pnpm\n2   --force is banned\n"
    );
    for source in ["startup", "resume", "clear", "compact"] {
        assert!(
            Agent::new(&sandbox, PACK)
                .start(source)
                .context
                .contains("[1] Use pnpm")
        );
    }
    sandbox
        .run("memory forget 2")
        .ok()
        .says("--force is banned");
    assert!(!briefing(&sandbox).contains("banned"));
    sandbox.run("memory add Third").ok().says("note 3");
    sandbox
        .run("memory forget 2")
        .fails("no note or breadcrumb has the id `2`");
    sandbox.run("memory add ' '").fails("empty");
    sandbox
        .run(&format!("memory add {}", "x".repeat(10_001)))
        .fails("limit");
}

#[test]
fn worktrees_share_notes_and_other_projects_do_not() {
    let sandbox = remembering("");
    sandbox.sh("git worktree add -q ../side && mkdir ../side/deep && git init -q ../other");
    sandbox.run("-C ../side/deep memory add Shared").ok();
    assert!(briefing(&sandbox).contains("Shared"));
    sandbox.run("-C ../other memory list").ok().says("No notes");
}

#[test]
fn a_project_keeps_its_notes_and_first_commit_through_git_init() {
    let sandbox = Sandbox::new();
    sandbox
        .run("memory add Early")
        .ok()
        .says("hookpack install session-memory");
    let mut agent = Agent::in_turn(&sandbox, PACK);
    agent.stop().assert_silent();
    sandbox.sh(&format!("git init -q && {}", commit("First")));
    agent.stop().assert_silent();
    let text = briefing(&sandbox);
    assert!(
        text.contains("Early") && text.contains("1 commit on main"),
        "{text}"
    );
}

#[test]
fn the_budget_holds_the_newest_notes_and_a_breadcrumb() {
    let sandbox = remembering("max-chars = 500");
    Agent::in_turn(&sandbox, PACK).bash(&commit("Shipped"));
    for number in 1..=20 {
        sandbox
            .run(&format!("memory add 'Nöte {number} of twenty'"))
            .ok();
    }
    sandbox
        .run(&format!("memory add {}", "é".repeat(3000)))
        .ok();
    let text = briefing(&sandbox);
    assert!(
        text.chars().count() <= 500 && !text.contains("Nöte 1 "),
        "{text}"
    );
    for words in ["éé…", "Nöte 20", "Shipped", "hookpack memory list"] {
        assert!(text.contains(words), "no {words:?} in:\n{text}");
    }
}

#[test]
fn a_session_has_one_breadcrumb_that_follows_its_history() {
    let sandbox = remembering("");
    let mut agent = Agent::in_turn(&sandbox, PACK);
    for (command, expected) in [
        (commit("One"), &["One"][..]),
        (commit("Tow"), &["One; Tow"]),
        (commit("Two") + " --amend", &["One; Two"]),
        ("git reset -q HEAD~".into(), &["One"]),
        ("git reset -q HEAD~".into(), &[]),
    ] {
        agent.prompt("More.");
        sandbox.sh(&command);
        agent.start("compact");
        agent.stop().assert_silent();
        assert_eq!(breadcrumbs(&sandbox), expected, "{command}");
    }
}

#[test]
fn commits_pulled_checked_out_or_made_between_turns_leave_no_breadcrumb() {
    let sandbox = remembering("");
    sandbox.sh("git clone -q . ../upstream");
    let mut agent = Agent::in_turn(&sandbox, PACK);
    let theirs = format!("(cd ../upstream && {})", commit("Theirs"));
    agent.bash(&format!("{theirs} && git pull -q ../upstream"));
    agent.stop();
    sandbox.sh(&commit("By a person"));
    agent.prompt("Go on.");
    agent.bash("git checkout -q HEAD~2 && git checkout -q main");
    agent.bash(&format!(
        "{theirs} && git pull -q --no-rebase --no-edit ../upstream"
    ));
    agent.stop();
    Agent::new(&sandbox, PACK).stop().assert_silent();
    assert_eq!(sandbox.sh("git rev-list --count HEAD"), "5\n");
    assert_eq!(breadcrumbs(&sandbox), [""; 0]);
}

#[test]
fn sessions_in_one_checkout_keep_their_own_commits() {
    let sandbox = remembering("");
    let mut agents = [(); 3].map(|()| Agent::in_turn(&sandbox, PACK));
    agents[1].bash(&commit("One"));
    agents[2].bash(&commit("Two"));
    for agent in &mut agents {
        agent.stop();
    }
    assert_eq!(breadcrumbs(&sandbox), ["One", "Two"]);
}

#[test]
fn concurrent_sessions_lose_nothing() {
    let sandbox = &remembering("");
    sandbox.sh("for n in 0 1 2 3 4 5; do git worktree add -q ../tree$n; done");
    thread::scope(|scope| {
        for number in 0..6 {
            scope.spawn(move || {
                let mut agent = Agent::in_turn(sandbox, PACK);
                agent.cwd = sandbox.root.join(format!("tree{number}"));
                sandbox.sh(&format!(
                    "cd ../tree{number} && {}",
                    commit(&format!("Work {number}"))
                ));
                agent.stop().assert_silent();
                sandbox.run(&format!("memory add Fact {number}")).ok();
            });
        }
    });
    let listed = sandbox.run("memory list");
    for number in 0..6 {
        listed
            .says(&format!("Work {number}"))
            .says(&format!("Fact {number}"));
    }
    assert_eq!(briefing(sandbox).matches("Work ").count(), 5);
}

#[test]
fn a_damaged_memory_is_reported_and_never_replaced() {
    let sandbox = remembering("");
    sandbox.run("memory add Precious").ok();
    let file = sandbox.sh("ls \"$HOOKPACK_HOME\"/memory/*/memory.json");
    let damaged = sandbox.read(file.trim()) + ",";
    sandbox.write(file.trim(), &damaged);
    sandbox.run("memory add More").fails("damaged");
    assert!(briefing(&sandbox).contains("could not run"));
    assert_eq!(sandbox.read(file.trim()), damaged);
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_hands_off_and_picks_up_with_its_memory() {
    let sandbox = remembering("");
    sandbox.run("memory add 'Staging is read-only'").ok();
    let script = vec![
        tool("Bash", running(&commit("Add the parser"))),
        say("Committed."),
        tool(
            "Write",
            writing(&sandbox, "HANDOFF.md", "## Next step\nTest the parser.\n"),
        ),
        say("Saved."),
    ];
    let prompts = ["Go.", "/handoff the parser", "/clear", "/pickup"];
    let client = Client::converse(&sandbox, &prompts, script);
    client.assert_shown(0, "Staging is read-only");
    client.assert_shown(2, "stressed, if anything: the parser");
    assert!(sandbox.exists("HANDOFF.md"));
    for words in [
        "Resume the work described in",
        "Staging is read-only",
        "Add the parser",
    ] {
        client.assert_shown(4, words);
    }
}
