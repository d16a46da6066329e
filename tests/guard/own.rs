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
