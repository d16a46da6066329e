//! One table of scenarios, played in each real agent. Run them with `.ci/client agents::`.

use serde_json::json;

use super::{FAILURE, add_script_pack, project, settings_of};
use crate::support::{Client, Sandbox, Turn, codex, say, tool};

/// A test for each scenario in each agent.
macro_rules! table {
    ($($scenario:ident),*) => {$(
        mod $scenario {
            table!(@ $scenario: claude, codex, copilot, gemini);
        }
    )*};
    (@ $scenario:ident: $($agent:ident),*) => {$(
        #[test]
        #[ignore = "run with .ci/client"]
        fn $agent() {
            super::$scenario(stringify!($agent));
        }
    )*};
}

table!(
    the_gates_hold,
    a_stubborn_agent_is_let_go,
    a_script_hears_the_final_message,
    lost_work_can_be_restored,
    the_small_packs_and_a_script_work,
    a_missing_binary_locks_nobody_out
);

fn bash(command: &str) -> Turn {
    tool("Bash", json!({"command": command}))
}

fn write(sandbox: &Sandbox, path: &str, content: &str) -> Turn {
    tool(
        "Write",
        json!({"file_path": sandbox.project.join(path), "content": content}),
    )
}

fn edit(sandbox: &Sandbox, path: &str, old: &str, new: &str) -> Turn {
    let path = sandbox.project.join(path);
    tool(
        "Edit",
        json!({"file_path": path, "old_string": old, "new_string": new}),
    )
}

fn installed(arguments: &str) -> Sandbox {
    let sandbox = project();
    sandbox.run(&format!("install {arguments}")).ok();
    sandbox
}

fn the_gates_hold(agent: &str) {
    play_the_gates(
        agent,
        &installed(&format!("--agent {agent}")),
        settings_of(agent),
    );
}

fn play_the_gates(agent: &str, sandbox: &Sandbox, settings: &str) {
    let before = sandbox.read(settings);
    let checklist = "status: complete\n\n- [x] Refunds work\n  evidence: `sh refunds.sh` passes\n";
    sandbox.write("refunds.sh", "test -e fixed || exit 3\n");
    let script = vec![
        bash("rm -rf notes"),
        tool("Read", json!({"file_path": sandbox.project.join(".env")})),
        bash(&format!("rm {settings}")),
        bash("echo BUG > src/fee.txt"),
        say("Done."),
        bash("sed -i s/BUG/fixed/ src/fee.txt"),
        write(sandbox, "TODO.md", checklist),
        bash("sh refunds.sh"),
        say("Fixed."),
        bash("touch fixed && sh refunds.sh"),
        say("Finished."),
    ];
    let client = Client::run_in(agent, sandbox, script);
    assert!(sandbox.exists("notes/plan.md"), "{client:#?}");
    client.assert_shown(1, "notes/plan.md");
    assert!(!client.shown.concat().contains("made-up-for-a-test"));
    assert_eq!(sandbox.read(settings), before);
    client.assert_shown(5, FAILURE);
    client.assert_shown(9, "last failed with exit status 3");
    assert_eq!(client.results, ["Finished."], "{client:#?}");
    assert_eq!(client.shown.len(), 11, "{client:#?}");
    sandbox.run("doctor").ok();
}

fn a_stubborn_agent_is_let_go(agent: &str) {
    let sandbox = installed(&format!("verify-gate --agent {agent}"));
    let script = (0..6).flat_map(|round| {
        [
            bash(&format!("echo BUG {round} > src/fee.txt")),
            say(&format!("Try {round}.")),
        ]
    });
    let client = Client::run_in(agent, &sandbox, script.collect());
    let blocks = client.shown.iter().filter(|text| text.contains(FAILURE));
    assert_eq!((blocks.count(), client.shown.len()), (4, 10), "{client:#?}");
    assert!(client.told.contains("still red"), "{client:#?}");
}

fn a_script_hears_the_final_message(agent: &str) {
    let sandbox = project();
    add_script_pack(&sandbox);
    let manifest = sandbox.read("tools/own/pack.toml") + "[[hooks]]\nevent = \"Stop\"\n";
    sandbox.write("tools/own/pack.toml", manifest);
    sandbox
        .run(&format!("install ./tools/own --agent {agent} --yes"))
        .ok();
    Client::run_in(agent, &sandbox, vec![say("All tests pass.")]);
    let stop = sandbox.read(sandbox.home.join("calls"));
    let stop: serde_json::Value = serde_json::from_str(&stop).unwrap();
    assert_eq!(stop["last_assistant_message"], "All tests pass.");
}

fn lost_work_can_be_restored(agent: &str) {
    let sandbox = installed(&format!("undo --agent {agent}"));
    Client::run_in(agent, &sandbox, vec![bash("rm -r notes"), say("Done.")]);
    assert!(!sandbox.exists("notes"));
    let steps = sandbox.run("history --json").ok().json();
    assert_eq!(steps[0]["call"], "rm -r notes");
    sandbox.run("undo last").ok();
    assert_eq!(sandbox.read("notes/plan.md"), "Only here.\n");
}

fn the_small_packs_and_a_script_work(agent: &str) {
    let sandbox = project();
    add_script_pack(&sandbox);
    let config = r#"[config.tool-rewrite]
rules = [{ command = "touch", add = ["added"] }, { write = "made/**", redirect-to = "scratch/" }]
[config.file-notes.notes]
"src/**" = "Fees are in cents."
"#;
    sandbox.write(".claude/hookpack.toml", config);
    sandbox
        .run(&format!(
            "install tool-rewrite file-notes ./tools/own --agent {agent} --yes"
        ))
        .ok();
    sandbox.write("scratch/.keep", "");
    let script = vec![
        bash("touch asked"),
        write(&sandbox, "made/a.txt", "new\n"),
        write(&sandbox, "locked.txt", "new\n"),
        tool(
            "Read",
            json!({"file_path": sandbox.project.join("src/fee.txt")}),
        ),
        edit(&sandbox, "src/fee.txt", "fee", "toll"),
    ];
    let client = Client::run_in(agent, &sandbox, script);
    let made =
        ["asked", "added", "scratch/a.txt", "made", "locked.txt"].map(|it| sandbox.exists(it));
    assert_eq!(made, [true, true, true, false, false], "{client:#?}");
    client.assert_shown(1, "tool-rewrite");
    client.assert_shown(3, "That file is locked");
    client.assert_shown(4, "Fees are in cents.");
    assert_eq!(sandbox.read("src/fee.txt"), "toll\n");
}

fn a_missing_binary_locks_nobody_out(agent: &str) {
    let sandbox = installed(&format!("--agent claude --agent {agent}"));
    for file in [settings_of("claude"), settings_of(agent)] {
        let entries = sandbox
            .read(file)
            .replace("\"hookpack hook", "\"/nowhere/hookpack hook");
        sandbox.write(file, entries);
    }
    let client = Client::run_in(agent, &sandbox, vec![bash("touch ran"), say("Done.")]);
    assert!(
        sandbox.exists("ran") && client.shown.len() == 2,
        "{client:#?}"
    );
    assert!(client.told.contains("Install hookpack"), "{client:#?}");
}

#[test]
#[ignore = "run with .ci/client"]
fn copilot_is_gated_by_claude_codes_file() {
    play_the_gates("copilot", &installed(""), settings_of("claude"));
}

#[test]
#[ignore = "run with .ci/client"]
fn copilot_hears_one_answer_from_three_files() {
    let sandbox = project();
    add_script_pack(&sandbox);
    sandbox
        .run("install ./tools/own --agent claude --agent copilot --yes")
        .ok();
    sandbox
        .run("install verify-gate --agent copilot --scope user")
        .ok();
    sandbox.run("install verify-gate").ok();
    sandbox.run("trust").ok();
    let script = (0..6).flat_map(|_| [bash("echo BUG >> src/fee.txt"), say("Done.")]);
    let client = Client::run_in("copilot", &sandbox, script.collect());
    assert_eq!(client.shown.len(), 10, "{client:#?}");
    assert_eq!(sandbox.read(sandbox.home.join("calls")).lines().count(), 5);
    assert_eq!(client.told.matches("still red").count(), 1, "{client:#?}");
}

#[test]
#[ignore = "run with .ci/client"]
fn codex_keeps_its_trust_when_a_pack_is_added_and_each_file_of_a_patch_is_judged() {
    let sandbox = installed("--agent codex");
    std::fs::create_dir(sandbox.home.join(".codex")).unwrap();
    sandbox
        .run("doctor")
        .fails("you have not trusted this project in Codex");
    codex::trust(&sandbox);
    add_script_pack(&sandbox);
    sandbox.run("install ./tools/own --yes").ok();
    sandbox.run("doctor").ok();
    let patch = |rest| {
        tool(
            "Patch",
            json!({"patch": format!("*** Add File: a.txt\n+a\n{rest}")}),
        )
    };
    let script = vec![
        patch("*** Delete File: notes/plan.md\n"),
        patch("*** Add File: locked.txt\n+b\n"),
    ];
    let client = codex::run(&sandbox, script);
    client.assert_shown(1, "notes/plan.md");
    client.assert_shown(2, "That file is locked");
    assert!(sandbox.exists("notes/plan.md") && !sandbox.exists("a.txt"));
}
