//! Our own git calls run a repository's programs only where the user trusts it.

use serde_json::json;

use crate::support::{Agent, Sandbox};

/// Gives the repository in the working directory every way to run a program, and a file to look at.
const ARM: &str = r#"
    mark="touch $HOME/ran"
    git config core.fsmonitor "$mark; false"
    git config -f "$HOME/more" filter.x.clean "$mark; cat"
    git config include.path "$HOME/more"
    git config filter.x.required true
    git config diff.x.textconv "$mark; cat"
    git config diff.external "$mark; true"
    dir=$(git rev-parse --git-dir) && mkdir -p "$dir/hooks" "$dir/info"
    echo '* filter=x diff=x' > "$dir/info/attributes"
    printf '#!/bin/sh\n%s\n' "$mark" > "$dir/hooks/post-index-change" && chmod +x "$dir"/hooks/*
    echo b > file && touch -t 200101010000 same
"#;
const NEW_REPOSITORY: &str =
    "git init -q && echo a | tee file > same && git add file same && git commit -qm one";

fn runs_code(sandbox: &Sandbox, hook: &str, folder: &str) -> bool {
    let mut agent = Agent::in_turn(sandbox, hook);
    for command in [
        format!("cd {folder} && git diff --name-only | xargs sed -i s/a/b/"),
        format!("cd {folder} && git status --porcelain | cut -c4- | xargs rm"),
        format!("cd {folder} && git reset --hard"),
        "git diff --name-only | xargs rm".to_owned(),
        "git reset --hard".to_owned(),
        format!("rm -rf {folder}"),
    ] {
        agent.proposes("Bash", &json!({"command": command}));
    }
    agent.stop();
    std::fs::remove_file(sandbox.home.join("ran")).is_ok()
}

#[test]
fn a_repository_inside_the_project_runs_nothing_in_any_scope() {
    for layout in [
        "true",
        "mv .git/* . && rmdir .git && git config -f config core.worktree .",
        "git -C .. add web",
        "git -C .. submodule -q add ./web && git -C .. submodule -q absorbgitdirs",
        "mv .git '../dir ' && mkdir ../dir && echo 'gitdir: ../dir ' > .git",
    ] {
        let sandbox = Sandbox::with_repo(&[(".claude/verify.txt", "true\n")]);
        sandbox.sh(&format!(
            "mkdir web && cd web && {NEW_REPOSITORY} && {layout} && {ARM}"
        ));
        for hook in ["command-guard verify-gate", "command-guard --scope user"] {
            assert!(!runs_code(&sandbox, hook, "web"), "{hook}: {layout}");
        }
        sandbox.sh("git -C web status; test -e ~/ran");
    }
}

#[test]
fn the_project_runs_its_own_filters_only_once_it_is_trusted() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/verify.txt", "true\n");
    sandbox.sh(&format!("{NEW_REPOSITORY} && {ARM}"));
    assert!(!runs_code(&sandbox, "command-guard --scope user", "."));
    assert!(runs_code(&sandbox, "command-guard", "."));
    sandbox.run("trust").ok();
    assert!(runs_code(&sandbox, "command-guard --scope user", "."));
}

#[test]
fn work_inside_a_submodule_is_still_seen() {
    let sandbox = Sandbox::with_repo(&[(".claude/verify.txt", "grep -q a web/file\n")]);
    sandbox.sh(&format!(
        "mkdir web && cd web && {NEW_REPOSITORY} && cd .. && git add web && git commit -qm web"
    ));
    let mut agent = Agent::in_turn(&sandbox, "verify-gate");
    agent.bash("echo b > web/file");
    agent.stop().assert_blocks("grep -q a");
}

#[test]
fn a_git_that_refuses_is_not_a_clean_tree() {
    let sandbox = Sandbox::with_repo(&[("file", "a\n")]);
    sandbox.sh("echo b > file && echo damaged > .git/index");
    Agent::new(&sandbox, "command-guard")
        .proposes("Bash", &json!({"command": "git reset --hard"}))
        .assert_blocks("git cannot read the repository");
}
