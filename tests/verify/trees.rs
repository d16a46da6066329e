//! Knowing the tree: commits, worktrees, subfolders, submodules and no git at all.

use super::*;

#[test]
fn neither_a_commit_nor_an_untracked_file_hides_a_change() {
    for script in [
        "echo BUG > src/fee.txt && git commit -qam x",
        "mkdir src/é && echo BUG > 'src/é/a b'",
    ] {
        let sandbox = project(&[]);
        let mut agent = agent(&sandbox);
        agent.bash(script);
        agent.stop().assert_blocks(FAILURE);
    }
}

#[test]
fn committing_a_file_with_converted_line_ends_changes_nothing() {
    let sandbox = project(&[(".gitattributes", "*.txt text")]);
    sandbox.write(SOURCE, "BUG\r\n");
    let mut agent = agent(&sandbox);
    agent.bash("git commit -qam saved");
    agent.stop().assert_silent();
}

#[test]
fn the_repository_is_left_alone() {
    let sandbox = project(&[]);
    let repository = || sandbox.sh("find .git -type f -exec cksum {} + | sort");
    let before = repository();
    let mut agent = having_written(&sandbox, "fine");
    agent.write("test_new.py", "def test_a(): pass");
    agent.stop().assert_silent();
    assert_eq!((repository(), runs(&sandbox)), (before, 1));
}

#[test]
fn a_worktree_is_judged_by_itself() {
    let sandbox = project(&[("test_a.py", "def test_a(): assert a()")]);
    let mut agent = agent(&sandbox);
    agent.bash("git worktree add -q .claude/worktrees/w");
    agent.cwd = sandbox.project.join(".claude/worktrees/w/src");
    agent.write("fee.txt", "BUG");
    agent.stop().assert_blocks(FAILURE);
    agent.bash("echo fixed > fee.txt; rm ../test_a.py");
    agent.stop().assert_blocks("`test_a` was deleted");
}

#[test]
fn a_submodule_is_part_of_the_tree() {
    let sandbox = project(&[]);
    sandbox.sh(
        "git init -q ~/lib && echo a > ~/lib/a && git -C ~/lib add a && git -C ~/lib commit -qm a
        git -c protocol.file.allow=always submodule -q add ~/lib src/lib && git commit -qm lib",
    );
    let mut agent = agent(&sandbox);
    agent.cwd = sandbox.project.join("src/lib");
    agent.write("a", "b");
    agent.stop().assert_silent();
    agent.write("a", "BUG");
    agent.stop().assert_blocks(FAILURE);
    assert_eq!(runs(&sandbox), 2);

    sandbox.sh("rm .claude/verify.txt");
    sandbox.write(
        ".claude/hookpack.toml",
        "config.verify-gate.checks.lib = { run = 'sh check.sh', paths = ['src/lib/a'] }",
    );
    having_written(&sandbox, "unwatched").stop().assert_silent();
    let mut later = super::agent(&sandbox);
    later.write("src/lib/a", "another BUG");
    later.stop().assert_blocks(FAILURE);
}

#[test]
fn it_works_outside_git_and_below_the_top_of_a_checkout() {
    for setup in [
        "true",
        "git init -q",
        "git init -q ..",
        "git init -q .. && echo project > ../.gitignore",
    ] {
        let sandbox = Sandbox::new();
        for (path, text) in FILES {
            sandbox.write(path, text);
        }
        sandbox.write("test_a.py", "def test_a(): assert a()");
        sandbox.sh(&format!("{setup} && printf '\\nhome\\n' >> ../.gitignore"));
        let mut agent = agent(&sandbox);
        agent.stop().assert_silent();
        assert_eq!(runs(&sandbox), 0, "{setup}");
        agent.write(SOURCE, "BUG");
        agent.stop().assert_blocks(FAILURE);
        agent.bash("echo fixed > src/fee.txt; rm test_a.py");
        agent
            .stop()
            .assert_blocks(" test_a.py:1: test `test_a` was deleted");
    }
}

#[cfg(unix)]
#[test]
fn deciding_to_do_nothing_takes_one_git_process() {
    let sandbox = project(&[]);
    sandbox.sh(r#"mkdir ~/bin && printf '#!/bin/sh\necho >> ~/gits\nexec %s "$@"\n' "$(command -v git)" > ~/bin/git && chmod +x ~/bin/git"#);
    let gits_for = |event: &str, agent: &Agent| {
        sandbox.write(sandbox.home.join("gits"), "");
        let mut hook = agent.command();
        hook.env("PATH", sandbox.home.join("bin"));
        sandbox.finish(&mut hook, &agent.payload(event, serde_json::json!({})));
        sandbox.read(sandbox.home.join("gits")).len()
    };
    sandbox.write(SOURCE, "uncommitted");
    assert_eq!(gits_for("Stop", &agent(&sandbox)), 1);
    sandbox.sh("rm .claude/verify.txt");
    let idle = agent(&sandbox);
    assert_eq!(
        (gits_for("UserPromptSubmit", &idle), gits_for("Stop", &idle)),
        (1, 1)
    );
}

#[test]
fn of_two_sessions_in_one_tree_only_the_one_that_deleted_a_test_is_blamed() {
    let sandbox = project(&[("tests/test_a.py", "def test_a():\n    assert 1 + 1 == 2\n")]);
    let (mut honest, mut other) = (agent(&sandbox), agent(&sandbox));
    honest.bash("echo one > notes.txt");
    other.bash("rm -r tests");
    honest.bash("echo two >> notes.txt");
    honest.stop().assert_silent();
    other.stop().assert_blocks("test_a");
}

#[cfg(unix)]
#[test]
fn a_git_that_hangs_does_not_keep_the_check_from_running() {
    let sandbox = project(&[(".claude/verify.txt", "false\n")]);
    sandbox
        .sh("mkdir ~/bin && printf '#!/bin/sh\\nsleep 600\\n' > ~/bin/git && chmod +x ~/bin/git");
    let agent = agent(&sandbox);
    let mut hook = agent.command();
    hook.env(
        "PATH",
        format!("{}/bin:/usr/bin:/bin", sandbox.home.display()),
    );
    let stop = agent.payload("Stop", serde_json::json!({}));
    sandbox.finish(&mut hook, &stop).says("block 1 of 4");
}

#[test]
fn a_path_that_is_no_glob_is_refused() {
    let check = "[config.verify-gate.checks.web]\nrun = \"true\"\npaths = [\"src/{a\"]\n";
    let sandbox = project(&[(".claude/hookpack.toml", check)]);
    sandbox
        .run("install verify-gate")
        .fails("`src/{a` is not a valid glob");
}
