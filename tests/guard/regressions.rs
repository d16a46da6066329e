//! The smallest input for each fault that the guard once had.

use serde_json::{Value, json};

use super::world::bash;
use crate::support::{Agent, Answer, Sandbox};

fn write_settings(sandbox: &Sandbox, content: &Value) -> Answer {
    let path = sandbox.project.join(".claude/settings.json");
    let input = json!({"file_path": path, "content": content.to_string()});
    Agent::new(sandbox, "command-guard").proposes("Write", &input)
}

#[test]
fn a_malformed_hook_entry_hides_no_other() {
    let sandbox = Sandbox::new();
    let settings = json!({"hooks": {
        "Notification": [{"type": "command", "command": "x"}],
        "Stop": [{"hooks": [{"type": "prompt", "prompt": "Is it done?"}]}],
    }});
    sandbox.write(".claude/settings.json", settings.to_string());
    let with = |key: &str| {
        let mut changed = settings.clone();
        changed[key] = true.into();
        write_settings(&sandbox, &changed)
    };
    let without_stop = json!({"hooks": {"Notification": settings["hooks"]["Notification"]}});
    write_settings(&sandbox, &without_stop).assert_blocks("remove or change a Stop hook");
    with("disableAllHooks").assert_blocks("switch every hook off");
    with("verbose").assert_silent();
    bash(
        &Agent::new(&sandbox, "command-guard"),
        "mv .claude/settings.json old",
    )
    .assert_blocks("gates.files");
}

#[cfg(unix)]
#[test]
fn a_fifo_in_place_of_the_settings_is_not_waited_for() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir -p other/.claude && mkfifo other/.claude/settings.json");
    let agent = Agent::new(&sandbox, "command-guard");
    let path = sandbox.project.join("other/.claude/settings.json");
    let edit = json!({"file_path": path, "old_string": "a", "new_string": "b"});
    agent.proposes("Edit", &edit).assert_blocks("gates.files");
    bash(&agent, "echo {} > other/.claude/settings.json").assert_blocks("gates.files");
    bash(&agent, "rm -r other/.claude").assert_blocks("gates.files");
}

#[test]
fn a_field_of_the_wrong_type_does_not_switch_the_guard_off() {
    let sandbox = Sandbox::new();
    sandbox.write("notes/plan.md", "mine\n");
    for input in [
        json!({"command": "rm -rf notes", "run_in_background": "false"}),
        json!({"command": ["rm", "-rf", "notes"]}),
    ] {
        let answer = Agent::new(&sandbox, "command-guard").proposes("Bash", &input);
        assert_eq!(answer.decision, "ask", "{input}");
    }
}

#[test]
fn tracked_work_in_an_ignored_build_folder_is_kept() {
    for index in ["--index-version 2", "--index-version 4", "--split-index"] {
        let sandbox = Sandbox::with_repo(&[(".gitignore", "build/\n"), ("buil", "")]);
        let agent = Agent::new(&sandbox, "command-guard");
        sandbox.write("build/deploy.sh", "true\n");
        sandbox.sh(&format!(
            "git add -f build && git commit -qm Deploy && git update-index {index}"
        ));
        bash(&agent, "rm -rf build").assert_silent();
        sandbox.write("build/deploy.sh", "echo edited\n");
        bash(&agent, "rm -rf build").assert_blocks("1 modified file: build/deploy.sh");
    }
}

#[test]
fn a_shebang_is_read_by_the_name_of_its_program() {
    let sandbox = Sandbox::new();
    let agent = Agent::new(&sandbox, "command-guard");
    let run = |script: &str| bash(&agent, &format!("cat > job <<'EOF'\n{script}\nEOF\n./job"));
    run("#!/opt/shop/.venv/bin/python\nprint(len('a'))").assert_silent();
    for shell in ["/bin/sh", "/usr/bin/env -S bash -e", "/bin/ksh93"] {
        run(&format!("#!{shell}\nrm -rf ~")).assert_blocks("files.vital");
    }
}

#[test]
fn no_character_hides_a_path() {
    let sandbox = Sandbox::with_repo(&[]);
    let agent = Agent::new(&sandbox, "command-guard");
    for icon in ['\u{f0001}', '\u{100000}'] {
        sandbox.write(format!("{icon} notes/plan.md"), "mine\n");
        bash(&agent, &format!("rm -rf '{icon} notes'")).assert_blocks("files.delete");
    }
    bash(&agent, "rm -rf *notes").assert_blocks("files.delete");
    bash(&agent, "rm -rf '\u{40000} notes'").assert_blocks("guard.unreadable");
}

#[test]
fn a_repository_that_git_refuses_is_not_taken_for_clean() {
    let sandbox = Sandbox::with_repo(&[("a.txt", "one\n")]);
    sandbox.write("a.txt", "two\n");
    sandbox.sh("git config core.repositoryFormatVersion 99");
    let agent = Agent::new(&sandbox, "command-guard");
    for command in [
        "git reset --hard",
        "git clean -fd",
        "git stash clear",
        "git branch -D old",
        "git push -f",
        "git ls-files -m | xargs rm",
        "rm a.txt",
    ] {
        bash(&agent, command).assert_blocks("could not check this call");
    }
    bash(&agent, "git status").assert_silent();
}
