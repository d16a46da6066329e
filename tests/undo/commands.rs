//! `hookpack history` and `hookpack undo`.

use super::*;

#[test]
fn history_shows_the_calls_that_changed_files_and_hides_secrets() {
    let sandbox = project();
    let agent = agent(&sandbox);
    agent.bash("make -v");
    agent.write("src/lib.py", "FEE = 2\n");
    agent.bash("API_TOKEN=s3cr3tvalue; rm .env; echo \"password=$API_TOKEN\" >notes/a.txt");
    let all = steps(&sandbox);
    assert_eq!(
        (all.len(), &all[1]["call"]),
        (2, &json!("Write src/lib.py"))
    );
    assert_eq!(all[1]["session"], agent.session_id);
    assert_eq!(
        all[1]["changes"],
        json!([{"path": "src/lib.py", "kind": "modified"}])
    );
    let shown = sandbox.run("history --patch").ok();
    shown
        .says("-FEE = 1\n+FEE = 2")
        .says("deleted  .env  (lost work");
    assert!(
        !shown.stdout.contains("made-up") && !shown.stdout.contains("s3cr3t"),
        "{shown}"
    );
    assert!(!sandbox.run("history src").ok().stdout.contains(".env"));
    sandbox
        .run("history --session other")
        .ok()
        .says("No step matches");
}

#[test]
fn onward_spares_the_user_and_other_sessions() {
    let sandbox = project();
    let (mut agent, other) = (agent(&sandbox), agent(&sandbox));
    agent.write("src/lib.py", "FEE = 2\n");
    other.write("theirs.py", "1\n");
    agent.proposes("Bash", &json!({"command": "make"}));
    sandbox.write(
        "mine.md",
        "The user's, while the call waited and was refused.\n",
    );
    agent.prompt("Not that.");
    agent.write("src/lib.py", "FEE = 3\n");
    sandbox
        .run(&format!("undo {} --onward", first_step(&sandbox)))
        .ok()
        .says("is left out");
    assert_eq!(sandbox.read("src/lib.py"), "FEE = 1\n");
    assert!(sandbox.exists("theirs.py") && sandbox.exists("mine.md"));
}

#[test]
fn onward_refuses_to_take_back_a_users_edit_between_two_steps() {
    let sandbox = project();
    let agent = agent(&sandbox);
    agent.bash("echo A = 1 >>src/lib.py");
    sandbox.sh("echo MINE = 1 >>src/lib.py");
    agent.bash("echo B = 1 >>src/lib.py");
    sandbox
        .run(&format!("undo {} --onward", first_step(&sandbox)))
        .fails("src/lib.py");
}

#[test]
fn a_later_change_needs_force_and_can_itself_be_brought_back() {
    let sandbox = project();
    agent(&sandbox).bash("echo bad >src/app.py; rm -r notes");
    sandbox.write("src/app.py", "fixed by hand\n");
    let before = files(&sandbox);
    sandbox.run("undo last").fails("src/app.py");
    sandbox
        .run("undo last --force --dry-run")
        .ok()
        .says("Would restore notes/plan.md");
    assert_eq!(files(&sandbox), before);
    sandbox.run("undo last --force").ok();
    assert!(sandbox.read("src/app.py").contains("half"));
    sandbox.run("undo last").ok();
    assert_eq!(files(&sandbox), before);
}

#[test]
fn the_repository_is_left_alone() {
    let sandbox = project();
    sandbox.sh("git add notes; rm ~/.gitconfig");
    let describe = || sandbox.sh("find .git -type f | sort | xargs cksum");
    let before = describe();
    agent(&sandbox).bash("rm -r notes src");
    sandbox.run("undo last").ok();
    assert_eq!(describe(), before);
}

#[test]
fn an_undo_that_fails_part_way_can_be_finished() {
    let sandbox = project();
    sandbox.write("z.txt", "a line\n".repeat(100_000));
    let before = files(&sandbox);
    agent(&sandbox).bash("rm -r notes z.txt");
    let id = first_step(&sandbox);
    // Past this size a write fails, as on a full disk.
    let said = sandbox.sh(&format!(
        "trap '' XFSZ; ulimit -f 100; ! hookpack undo {id} 2>&1"
    ));
    assert!(
        said.contains(&format!("run `hookpack undo {id}`"))
            && sandbox.exists("notes")
            && !sandbox.exists("z.txt"),
        "{said}"
    );
    sandbox.run(&format!("undo {id}")).ok();
    assert_eq!(files(&sandbox), before);
}

#[test]
fn wrong_steps_and_paths_are_named() {
    let sandbox = project();
    sandbox.run("undo last").fails("no steps");
    agent(&sandbox).bash("rm -r notes");
    sandbox
        .run("undo zzzzz")
        .fails("no step has the id `zzzzz`");
    sandbox.run("undo last src").fails("did not change src");
}

#[test]
fn clear_leaves_no_copy_and_the_session_goes_on() {
    let sandbox = project();
    let agent = agent(&sandbox);
    agent.bash("rm .env");
    sandbox.run("history --clear").ok();
    assert_eq!(sandbox.sh("ls -A \"$HOOKPACK_HOME/undo\""), "");
    agent.bash("rm -r notes");
    assert_eq!(steps(&sandbox).len(), 1);
}

#[test]
fn steps_that_cannot_be_read_are_not_taken_for_none_and_keep_their_copies() {
    for steps in ["steps", "steps/*"] {
        let sandbox = project();
        agent(&sandbox).bash("rm -r notes");
        // A link to itself fails every read, even root's.
        let steps = sandbox.sh(&format!("printf %s \"$HOOKPACK_HOME\"/undo/*/{steps}"));
        sandbox.sh(&format!("mv '{steps}' ~/kept; ln -s '{steps}' '{steps}'"));
        sandbox.run("history").fails("steps");
        // Without its state, undo trims the store at the next prompt.
        sandbox.sh("rm \"$HOOKPACK_HOME\"/undo/*/state.json");
        let told = crate::support::Agent::new(&sandbox, "").prompt("Go on.");
        told.assert_tells("undo could not run");
        sandbox.sh(&format!("rm '{steps}'; mv ~/kept '{steps}'"));
        sandbox.run("undo last").ok();
        assert_eq!(sandbox.read("notes/plan.md"), super::PLAN);
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs strace; .ci/run has it"]
fn injected_kills_and_full_disks_during_an_undo_lose_nothing() {
    let mut struck = 0;
    for fault in ["signal=KILL", "error=ENOSPC"] {
        for calls in ["write", "/^rename"] {
            for nth in 1..=12 {
                let sandbox = project();
                let before = files(&sandbox);
                agent(&sandbox)
                    .bash("rm -r notes data src/lib.py; echo new | tee src/app.py >new.txt");
                let undo = format!("undo {}", first_step(&sandbox));
                let inject = format!("inject={calls}:{fault}:when={nth}");
                let mut strace = sandbox.command("strace");
                strace.args(["-o", "/dev/null", "-e", &inject, "hookpack"]);
                struck += usize::from(sandbox.finish(strace.args(undo.split(' ')), b"").code != 0);
                sandbox.run(&undo).ok();
                let mut after = files(&sandbox);
                // A kill can leave a draft behind.
                after.retain(|path, _| !path.to_string_lossy().contains(".hookpack-undo-"));
                assert_eq!(after, before, "{inject}");
            }
        }
    }
    assert!(struck > 20, "{struck}");
}
