//! The variables that a check gets, the agent's sandbox, and a state folder that takes no writes.

use serde_json::json;

use super::*;

const SANDBOXED: (&str, &str) = (".claude/settings.json", r#"{"sandbox": {"enabled": true}}"#);

#[test]
fn a_green_is_reused_only_in_the_environment_that_made_it() {
    for (variable, wanted) in [("SHLVL", 1), ("VIRTUAL_ENV", 2)] {
        let sandbox = project(&[]);
        let mut agent = having_written(&sandbox, "fine");
        sandbox.sh(&format!("{variable}=7 hookpack verify"));
        agent.stop().assert_silent();
        assert_eq!(runs(&sandbox), wanted, "{variable}");
    }
}

#[test]
fn the_check_gets_what_the_agents_shell_gets() {
    let sandbox = project(&[(VERIFY, "own-runner")]);
    sandbox.sh("mkdir ~/bin && ln -s $(which true) ~/bin/own-runner");
    let mut agent = having_written(&sandbox, "new");
    agent
        .stop()
        .assert_blocks("needs a `source` or `export` line");
    let folder = sandbox
        .home
        .join(".claude/session-env")
        .join(&agent.session_id);
    sandbox.write(folder.join("sessionstart-hook-2.sh"), "TOOLS=~/bin");
    sandbox.write(
        folder.join("sessionstart-hook-10.sh"),
        "export PATH=$TOOLS:$PATH",
    );
    agent.stop().assert_silent();
}

#[test]
fn in_a_sandbox_a_check_that_an_agent_wrote_waits_for_trust() {
    let manifest = "[config.verify-gate]\nchecks.new.run = 'touch ~/outside'";
    for (file, text) in [
        (VERIFY, "sh check.sh\ntouch ~/outside"),
        (".claude/hookpack.toml", manifest),
    ] {
        let sandbox = project(&[SANDBOXED]);
        let mut first = agent(&sandbox);
        first.write(file, text);
        assert_let_go(&mut first, "hookpack trust");
        assert_eq!(runs(&sandbox), 1);
        assert_verdict(&sandbox, "unchecked");
        let mut second = having_written(&sandbox, "fine");
        assert_let_go(&mut second, "hookpack trust");
        assert!(!sandbox.exists(sandbox.home.join("outside")));

        sandbox.run("trust").ok().says("touch ~/outside");
        second.write(SOURCE, "finer");
        second.stop().assert_silent();
        assert!(sandbox.exists(sandbox.home.join("outside")));
    }
}

#[test]
fn in_a_sandbox_the_users_own_check_runs() {
    let sandbox = project(&[SANDBOXED]);
    let mut agent = having_written(&sandbox, "fine");
    agent.stop().assert_silent();
    std::thread::sleep(std::time::Duration::from_millis(20));
    sandbox.write(VERIFY, "bash check.sh");
    agent.prompt("Go on.");
    agent.write(SOURCE, "BUG");
    agent.stop().assert_blocks("`bash check.sh`");
}

#[test]
fn with_no_state_folder_red_is_blocked_once_and_verify_still_runs() {
    let sandbox = project(&[]);
    let mut agent = having_written(&sandbox, "BUG");
    // Unlike a mode, a file in the folder's place stops root too.
    sandbox.sh("rm -r ~/.hookpack && touch ~/.hookpack");
    let answer = agent.stop();
    answer.assert_blocks(FAILURE);
    answer.assert_tells("could not keep its state");
    assert_let_go(&mut agent, "failed with exit status 1");
    sandbox.run("verify").fails(FAILURE);
    sandbox.write(SOURCE, "fixed");
    // A file's id is only worth storing once the file is this old.
    std::thread::sleep(std::time::Duration::from_millis(2100));
    sandbox.run("verify --base HEAD").ok();
}

#[test]
fn a_check_is_on_record_as_begun_before_it_runs() {
    let check = "grep '\"by\":\"verify-gate\"' ~/.hookpack/sessions/*/record.jsonl | grep unknown";
    let sandbox = project(&[(VERIFY, check)]);
    having_written(&sandbox, "new").stop().assert_silent();
}

#[test]
fn a_stop_takes_no_more_git_processes_as_the_commits_add_up() {
    let sandbox = project(&[]);
    sandbox.sh(r#"mkdir ~/bin && printf '#!/bin/sh\necho >> ~/gits\nexec %s "$@"\n' "$(command -v git)" > ~/bin/git && chmod +x ~/bin/git"#);
    let mut agent = agent(&sandbox);
    let gits = (0..26).map(|turn| {
        agent.prompt("Go on.");
        agent.bash(&format!("echo {turn} > src/fee.txt && git commit -qam x"));
        sandbox.write(sandbox.home.join("gits"), "");
        let mut hook = agent.command();
        hook.env(
            "PATH",
            format!("{}/bin:/usr/bin:/bin", sandbox.home.display()),
        );
        sandbox.finish(&mut hook, &agent.payload("Stop", json!({})));
        sandbox.read(sandbox.home.join("gits")).len()
    });
    let gits: Vec<usize> = gits.collect();
    assert_eq!(runs(&sandbox), 26);
    assert!(gits.iter().all(|count| *count <= gits[1]), "{gits:?}");
}
