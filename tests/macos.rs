//! What differs on a Mac. `.ci/macos` runs these on Linux; on a Mac they run with all the rest.

use serde_json::json;

use crate::support::{Agent, Sandbox};

const CASELESS: &str = "/Volumes/Caseless";

/// A project with the gates, undo and uncommitted work, on a disk that ignores case.
fn project() -> (Sandbox, tempfile::TempDir) {
    let mut sandbox = Sandbox::new();
    let is_mac = cfg!(target_os = "macos");
    let disk = if is_mac {
        sandbox.home.clone()
    } else {
        CASELESS.into()
    };
    let folder = tempfile::tempdir_in(disk).unwrap();
    folder.path().clone_into(&mut sandbox.project);
    sandbox.write(".claude/verify.txt", "test -e src/fee.py\n");
    sandbox.write(".gitignore", ".env\n");
    sandbox.write("src/fee.py", "FEE = 1\n");
    sandbox.write(
        "tests/test_fee.py",
        "def test_fee():\n    assert FEE == 1\n",
    );
    sandbox.sh("git init -q --template= && hookpack install command-guard verify-gate undo && git add -A && git commit -qm start");
    sandbox.write("src/deep/plan.md", "Only here.\n");
    sandbox.write(".env", "API_KEY=made-up\n");
    assert!(sandbox.exists("SRC/Fee.py"), "this disk tells case apart");
    (sandbox, folder)
}

#[test]
#[cfg_attr(not(target_os = "macos"), ignore = "run with .ci/macos")]
fn the_guard_sees_through_letter_case_and_private() {
    let (sandbox, _folder) = project();
    let agent = Agent::in_turn(&sandbox, "");
    let judge = |command: &str| agent.proposes("Bash", &json!({"command": command}));
    for (command, rule) in [
        ("rm -rf Src", "files.delete"),
        ("rm SRC/Deep/Plan.MD", "files.delete"),
        ("cat .ENV", "secrets."),
        ("rm .Claude/Settings.json", "gates."),
        ("rm -rf /etc", "files."),
        ("rm -rf /private/etc", "files."),
    ] {
        judge(command).assert_blocks(rule);
    }
    for command in [
        "rm Src/Fee.py",
        "rm -rf /tmp/build-1",
        "rm -rf /private/tmp/build-1",
    ] {
        judge(command).assert_silent();
    }
}

#[test]
#[cfg_attr(not(target_os = "macos"), ignore = "run with .ci/macos")]
fn a_file_that_a_call_spells_in_another_case_is_restored_and_checked() {
    let (sandbox, _folder) = project();
    let mut agent = Agent::in_turn(&sandbox, "undo verify-gate");
    // Linux takes each spelling for a file of its own, and remembers it for a second.
    let forget = "sleep 1.1";
    let told = agent
        .bash(&format!("rm SRC/Deep/Plan.MD; {forget}"))
        .context;
    assert!(told.contains("src/deep/plan.md"), "{told}");
    sandbox.run("undo last").ok();
    assert_eq!(
        sandbox.sh("ls src/deep; cat src/deep/*"),
        "plan.md\nOnly here.\n"
    );

    let write = |path: &str, content: &str| {
        let input = json!({"file_path": sandbox.project.join(path), "content": content});
        agent.proposes("Write", &input);
        sandbox.write(path, content);
        sandbox.sh(forget);
        agent.used("Write", &input, &json!({}));
    };
    write("SRC/FEE.py", "FEE = 200\n");
    let steps = sandbox.run("history --json").ok().json();
    assert_eq!(
        steps[0]["changes"],
        json!([{"path": "src/fee.py", "kind": "modified"}])
    );
    assert_eq!(steps[1]["changes"][0]["kind"], "added");
    write("Tests/Test_Fee.py", "");
    agent.stop().assert_blocks("test_fee");
}

#[test]
#[cfg_attr(not(target_os = "macos"), ignore = "run with .ci/macos")]
fn the_guard_stops_just_what_zsh_would_destroy() {
    for command in [
        "rm -f **/*.md",
        "rm -f **/*.orig(N)",
        "f=src/deep/plan.md; rm -rf ${f:h}",
        "f=src/deep/plan.md; rm -rf ${f:t}",
        "echo x >! src/deep/plan.md",
        "for f (src/fee.py src/deep/plan.md) rm $f",
        "for f (src/fee.py) rm $f",
    ] {
        let sandbox = Sandbox::with_repo(&[("src/fee.py", "FEE = 1\n")]);
        sandbox.write("src/deep/plan.md", "Only here.\n");
        let agent = Agent::new(&sandbox, "command-guard");
        let answer = agent.proposes("Bash", &json!({"command": command}));
        sandbox
            .finish(sandbox.command("zsh").args(["-fc", command]), b"")
            .ok();
        let is_lost = sandbox.sh("cat src/deep/plan.md; true") != "Only here.\n";
        assert_eq!(
            !answer.decision.is_empty(),
            is_lost,
            "{command}: {}",
            answer.reason
        );
    }
}

#[test]
#[cfg_attr(not(target_os = "macos"), ignore = "run with .ci/macos")]
fn zsh_loads_the_completions() {
    let sandbox = Sandbox::new();
    let script = "autoload compinit; compinit -uD; eval \"$(hookpack completions zsh)\"; echo $_comps[hookpack]";
    let loaded = sandbox.finish(sandbox.command("zsh").args(["-fc", script]), b"");
    assert_eq!(loaded.ok().stdout, "_hookpack\n");
}
