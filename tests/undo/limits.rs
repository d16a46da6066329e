//! What is not kept, and how the user hears of it.

use super::*;

#[test]
fn a_file_that_is_too_large_is_named_once_and_never_deleted() {
    let sandbox = project();
    sandbox.run("config set undo.max-file-mib 1").ok();
    let agent = agent(&sandbox);
    agent
        .bash("head -c 2000000 /dev/zero >model.bin; echo 1 >small.txt")
        .assert_tells("model.bin");
    agent.bash("make -v").assert_silent();
    sandbox.run("undo last").fails("model.bin stays as it is");
    assert!(sandbox.exists("model.bin") && !sandbox.exists("small.txt"));
    assert_eq!(agent.bash("mv model.bin old.bin").context, "");
}

#[test]
fn the_oldest_steps_make_room() {
    let sandbox = project();
    sandbox.run("config set undo.max-store-mib 1").ok();
    let agent = agent(&sandbox);
    let mut before = files(&sandbox);
    for _ in 0..8 {
        before = files(&sandbox);
        agent.bash("head -c 250000 /dev/urandom >data/weights");
    }
    let stored = sandbox.sh("cat \"$HOOKPACK_HOME\"/undo/*/copies/* | wc -c");
    assert!(stored.trim().parse::<u64>().unwrap() < 1 << 20);
    assert!(steps(&sandbox).len() < 8);
    sandbox.run("undo last").ok();
    assert_eq!(files(&sandbox), before);
}

#[test]
fn in_the_home_folder_only_named_files_are_kept() {
    let sandbox = Sandbox::new();
    sandbox.sh("hookpack install undo --scope user; echo 1 >~/a.txt; echo 2 >~/b.txt");
    let mut agent = Agent::new(&sandbox, "undo --scope user");
    agent.cwd.clone_from(&sandbox.home);
    agent
        .prompt("Go.")
        .assert_tells("only the files that a call names");
    agent.prompt("Go on.").assert_silent();
    assert!(agent.bash("rm a.txt").context.contains("a.txt"));
    assert_eq!(
        sandbox
            .sh("ls \"$HOOKPACK_HOME\"/undo/*/copies | wc -l")
            .trim(),
        "1"
    );
    assert_eq!(
        sandbox.sh("cd; hookpack undo last >/dev/null; cat a.txt"),
        "1\n"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn without_hard_links_doctor_says_so_and_committed_files_still_come_back() {
    let sandbox = project();
    assert!(!sandbox.run("doctor").stdout.contains("hard-link"));
    let elsewhere = tempfile::tempdir_in("/dev/shm").unwrap();
    fs::remove_dir_all(sandbox.hookpack_home()).unwrap();
    std::os::unix::fs::symlink(elsewhere.path(), sandbox.hookpack_home()).unwrap();
    sandbox.run("doctor").says("undo cannot hard-link");
    let agent = agent(&sandbox);
    agent.bash("rm src/lib.py").assert_silent();
    sandbox.run("undo last").ok();
    assert_eq!(sandbox.read("src/lib.py"), "FEE = 1\n");
    agent.bash("rm -rf .git").assert_tells("no copy");
}
