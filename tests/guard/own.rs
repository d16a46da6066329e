//! The agent's own work.

use super::world::bash;
use crate::support::{Agent, Sandbox};

fn project(packs: &str) -> Sandbox {
    let sandbox = Sandbox::with_repo(&[("app.py", "FEE = 1\n")]);
    sandbox.sh(&format!(
        "hookpack install {packs} && git add -A && git commit -qm Hooks"
    ));
    sandbox
}

#[test]
fn it_goes_by_any_command_in_its_turn_and_later_only_by_name() {
    let sandbox = project("command-guard undo");
    let mut agent = Agent::in_turn(&sandbox, "command-guard undo");
    agent.write("probe.py", "print(1)\n");
    agent.write("app.py", "FEE = 2\n");
    let sweeps = [
        "git clean -fd",
        "git reset --hard",
        "rm p*.py",
        "cat probe.py; git clean -f",
    ];
    for command in sweeps {
        bash(&agent, command).assert_silent();
    }
    agent.stop();
    agent.prompt("Go on.");
    for command in sweeps {
        bash(&agent, command).assert_blocks(".py");
    }
    bash(&agent, "rm ./probe.py && git restore app.py").assert_silent();
}

#[test]
fn what_someone_else_touched_stays_guarded() {
    let sandbox = project("command-guard undo");
    sandbox.write("plan.md", "The user's.\n");
    let agent = Agent::in_turn(&sandbox, "command-guard undo");
    agent.bash("mv plan.md old.md");
    agent.write("outline.md", "One.\n");
    sandbox.write("outline.md", "One.\nTwo, by the user.\n");
    bash(&agent, "rm old.md").assert_blocks("old.md");
    bash(&agent, "rm outline.md").assert_blocks("outline.md");
}

#[test]
fn without_undo_nothing_is_its_own() {
    let sandbox = project("command-guard");
    let agent = Agent::in_turn(&sandbox, "command-guard");
    agent.write("probe.py", "print(1)\n");
    bash(&agent, "rm probe.py").assert_blocks("probe.py");
}

#[test]
fn it_may_write_over_its_own_change_and_delete_its_own_copy() {
    let sandbox = project("command-guard undo");
    sandbox.write("plan.md", "The user's.\n");
    let agent = Agent::in_turn(&sandbox, "command-guard undo");
    agent.bash("echo 'FEE = 2' >> app.py");
    agent.bash("cp plan.md copy.md");
    bash(&agent, "echo x > app.py; rm copy.md").assert_silent();
    bash(&agent, "rm copy.md plan.md").assert_blocks("plan.md");
}

#[test]
fn its_own_commits_and_stashes_may_go_in_their_turn() {
    let sandbox = project("command-guard undo");
    let mut agent = Agent::in_turn(&sandbox, "command-guard undo");
    agent.bash("git switch -qc trial");
    agent.write("probe.py", "print(1)\n");
    agent.bash("git add probe.py && git commit -qm Probe && git switch -q -");
    agent.write("app.py", "FEE = 2\n");
    agent.bash("git stash -q");
    bash(&agent, "git branch -D trial").assert_silent();
    bash(&agent, "git stash drop").assert_silent();
    agent.stop();
    agent.prompt("Go on.");
    bash(&agent, "git branch -D trial").assert_blocks("Probe");
    bash(&agent, "git stash drop").assert_blocks("git.drop-stash");
}

#[test]
fn committing_or_stashing_the_users_work_does_not_make_it_the_agents() {
    let sandbox = project("command-guard undo");
    sandbox.write("app.py", "FEE = 9\n");
    let agent = Agent::in_turn(&sandbox, "command-guard undo");
    agent.bash("echo 'TAX = 1' >> app.py");
    agent.bash("git stash -q");
    bash(&agent, "git stash drop").assert_blocks("git.drop-stash");
    agent.bash("git stash pop -q");
    agent.bash("git switch -qc trial && git commit -qam Mixed && git switch -q -");
    bash(&agent, "git branch -D trial").assert_blocks("Mixed");
}

#[test]
fn a_branch_or_a_stash_may_go_once_its_changes_are_here() {
    let sandbox = project("command-guard");
    let agent = Agent::new(&sandbox, "command-guard");
    sandbox.sh(
        "git switch -qc topic && echo 1 > a && git add a && git commit -qm A && git switch -q -",
    );
    sandbox.sh("echo 2 >> app.py && git stash -q");
    bash(&agent, "git branch -D topic").assert_blocks("git.lose-commits");
    bash(&agent, "git stash drop").assert_blocks("git.drop-stash");
    sandbox.sh("git merge -q --squash topic && git commit -qm Squashed && git stash apply -q");
    bash(&agent, "git branch -D topic").assert_silent();
    bash(&agent, "git stash drop").assert_silent();
}
