//! What comes back.

use super::*;

#[track_caller]
fn assert_comes_back(setup: &str, damage: &str) -> Sandbox {
    let sandbox = project();
    sandbox.sh(setup);
    let before = files(&sandbox);
    agent(&sandbox).bash(&script(&sandbox, damage));
    assert_ne!(files(&sandbox), before, "no damage was done");
    sandbox.run("undo last").ok();
    assert_eq!(files(&sandbox), before);
    sandbox
}

#[test]
fn modified_untracked_and_ignored_files() {
    assert_comes_back("true", "git reset -q --hard; git clean -qfdx; exit 1");
}

#[test]
fn committed_files_outlive_a_deleted_repository() {
    assert_comes_back(
        "git gc -q; echo 1 >a; git add a; git commit -qm a",
        "rm -rf .git src a notes",
    );
}

#[test]
fn a_project_outside_git() {
    assert_comes_back("rm -rf .git", "rm -r src notes .env");
}

#[test]
fn clean_files_keep_their_line_ends_filters_modes_and_links() {
    let setup = r"printf '*.txt text eol=crlf\n*.rot filter=rot\n' >.gitattributes
        for side in clean smudge; do git config --global filter.rot.$side 'tr a-z n-za-m'; done
        printf 'a\r\n' >dos.txt; echo hello >word.rot; echo 1 >key; chmod 600 key; ln -s src link
        git add -A; git commit -qm more";
    assert_comes_back(setup, "rm dos.txt word.rot key link");
}

#[test]
fn a_private_folder_is_private_again() {
    let sandbox = assert_comes_back("chmod 700 notes", "rm -r notes");
    let mode = fs::metadata(sandbox.project.join("notes")).unwrap().mode();
    assert_eq!(mode & 0o777, 0o700);
}

#[test]
fn a_folder_that_became_a_link_to_its_new_place() {
    assert_comes_back("true", "mv notes docs; ln -s docs notes");
}

#[test]
fn a_nested_repository_that_was_deleted_whole() {
    let setup =
        "git init -q inner; cd inner; echo 1 >a; echo 1 >b; git add .; git commit -qm a; echo 2 >b";
    assert_comes_back(setup, "rm -rf inner");
}

#[test]
fn a_clean_submodule_with_an_ignored_file() {
    let setup = "git init -q ../lib; (cd ../lib; echo 1 >a; echo 1 >b; echo key >.gitignore; git add .; git commit -qm a)
        git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib; echo 1 >lib/key";
    assert_comes_back(setup, "rm lib/a lib/key");
}

#[test]
fn a_repository_added_by_hand_is_not_taken_for_new_files() {
    let setup = "git init -q inner; (cd inner; echo 1 >a; echo 1 >b; git add .; git commit -qm a); git add inner; git commit -qm inner";
    assert_comes_back(setup, "echo 2 >inner/a");
}

#[test]
fn files_that_only_come_into_view_are_not_removed() {
    assert_comes_back(
        "mkdir target; echo 1 >target/app; sleep 0.1",
        ": >.gitignore",
    );
}

#[test]
fn files_outside_the_project_that_a_command_names() {
    let sandbox = project();
    sandbox.sh("echo 1 >~/.zshrc; mkdir ~/docs; echo 2 >~/docs/a.md");
    let answer = agent(&sandbox).bash("echo x >\"$HOME/.zshrc\"; cd ~ && rm -r docs");
    assert!(answer.context.contains("docs/a.md"), "{answer:?}");
    sandbox.run("undo last").ok();
    assert_eq!(sandbox.sh("cat ~/.zshrc ~/docs/a.md"), "1\n2\n");
}

#[test]
fn a_call_that_was_cut_off() {
    let sandbox = project();
    cut_off(&sandbox, &agent(&sandbox), "rm -r notes");
    sandbox.run("history").ok().says("cut off");
    sandbox.run("undo last").ok();
    assert_eq!(sandbox.read("notes/plan.md"), PLAN);
}

#[test]
fn another_scope_may_look_first() {
    let sandbox = project();
    sandbox.write(".claude/verify.txt", "true\n");
    sandbox.sh("hookpack uninstall undo && hookpack install verify-gate && hookpack install undo --scope user");
    let mut agent = agent(&sandbox);
    cut_off(&sandbox, &agent, "rm -r notes");
    agent.stop().assert_tells("notes/plan.md");
}

#[test]
fn a_call_that_only_reads_or_is_denied_takes_no_look() {
    let sandbox = project();
    sandbox.run("install command-guard").ok();
    let mut agent = Agent::new(&sandbox, "");
    agent.mode = "bypassPermissions";
    agent.bash("cat notes/plan.md | wc -l");
    let denied = agent.proposes("Bash", &json!({"command": "rm -r notes"}));
    assert_eq!(denied.decision, "deny");
    assert!(!sandbox.hookpack_home().join("undo").exists());
}

#[test]
fn another_worktree_and_a_log_outside_are_no_part_of_later_steps() {
    let sandbox = project();
    sandbox.sh("git worktree add -q data/other");
    let agent = agent(&sandbox);
    agent.bash("echo started >~/server.out");
    agent.bash(&script(
        &sandbox,
        "echo more >>~/server.out; echo 2 >data/other/src/lib.py",
    ));
    assert_eq!(steps(&sandbox).len(), 1);
}

#[test]
fn the_commits_of_a_deleted_repository_outlast_the_trimming() {
    let sandbox = project();
    let head = sandbox.sh("git rev-parse HEAD");
    let mut agent = agent(&sandbox);
    agent.bash("rm -rf .git");
    // Without its state, undo trims the store at the next prompt.
    sandbox.sh("rm \"$HOOKPACK_HOME\"/undo/*/state.json");
    agent.prompt("Go on.");
    let kind = sandbox.sh(&format!(
        "cd \"$HOOKPACK_HOME\"/undo/*/commits && git cat-file -t {head}"
    ));
    assert_eq!(kind, "commit\n");
}

#[test]
fn the_users_local_settings_come_back_but_a_saved_permission_is_no_step() {
    let (sandbox, settings) = (project(), ".claude/settings.local.json");
    sandbox.write(settings, "{}");
    let agent = agent(&sandbox);
    agent.bash(&format!("echo '{{\"permissions\": {{}}}}' >{settings}"));
    assert_eq!(steps(&sandbox).len(), 0);
    assert!(
        agent
            .bash(&format!("rm {settings}"))
            .context
            .contains(settings)
    );
    sandbox.run("undo last").ok();
    assert!(sandbox.read(settings).contains("permissions"));
}

#[test]
fn a_call_that_rewrites_the_history_away_is_not_taken_for_reading() {
    let sandbox = project();
    let mut agent = agent(&sandbox);
    agent.bash("rm -rf .git; echo new >src/lib.py; git init -q; git add -A; git commit -qm again");
    agent.bash("touch src/lib.py");
    agent.stop();
    let report = sandbox.run("report --json").ok().json();
    assert_ne!(report["sessions"][0]["verdict"], "read-only");
}
