use std::thread;

use serde_json::json;

use super::{project, reading, running};
use crate::support::{Agent, Answer, Client, Sandbox, say, tool};

const NOTE: &str = "Deprecated: new code goes in src/v2.";

fn annotated(more: &str) -> Sandbox {
    let settings = format!("[config.file-notes.notes]\n\"src/legacy/**\" = \"{NOTE}\"\n{more}");
    project(
        "file-notes",
        &settings,
        &[("src/legacy/a.rs", "a"), ("src/legacy/b.rs", "b")],
    )
}

fn reads(agent: &Agent, path: &str) -> Answer {
    agent.used(
        "Read",
        &json!({"file_path": agent.cwd.join(path)}),
        &json!({}),
    )
}

#[test]
fn a_note_comes_once_a_session_and_again_after_a_compaction() {
    let sandbox = annotated("");
    let agent = Agent::in_turn(&sandbox, "file-notes");
    reads(&agent, "src/v2/a.rs").assert_silent();
    assert_eq!(
        reads(&agent, "src/legacy/a.rs").context,
        format!("file-notes, on src/legacy/a.rs (src/legacy/**): {NOTE}")
    );
    agent.start("resume");
    agent.write("src/legacy/b.rs", "").assert_silent();
    agent.start("compact").assert_silent();
    assert!(agent.write("src/legacy/b.rs", "").context.contains(NOTE));
    let next = Agent::in_turn(&sandbox, "file-notes");
    assert!(reads(&next, "src/legacy/a.rs").context.contains(NOTE));
}

#[test]
fn each_note_counts_for_itself() {
    let sandbox = annotated("\"*.sql\" = \"Never edit a migration.\"");
    let mut agent = Agent::new(&sandbox, "file-notes");
    agent.cwd.push("src");
    assert!(reads(&agent, "legacy/a.rs").context.contains(NOTE));
    let context = reads(&agent, "legacy/up.sql").context;
    assert!(
        context.contains("migration") && !context.contains(NOTE),
        "{context}"
    );
}

#[test]
fn a_subagent_does_not_use_up_its_parents_note() {
    let sandbox = annotated("");
    let mut agent = Agent::new(&sandbox, "file-notes");
    for id in [Some("a1".to_owned()), None] {
        agent.agent_id = id;
        assert!(reads(&agent, "src/legacy/a.rs").context.contains(NOTE));
    }
}

#[test]
fn reads_side_by_side_bring_the_note_once() {
    let sandbox = annotated("");
    let agent = Agent::new(&sandbox, "file-notes");
    let noted = thread::scope(|scope| {
        let calls = [(); 8].map(|()| scope.spawn(|| reads(&agent, "src/legacy/a.rs")));
        calls.map(|call| call.join().unwrap().context.contains(NOTE))
    });
    assert_eq!(noted.iter().filter(|&&it| it).count(), 1);
}

#[test]
fn the_shell_reads_files_too() {
    let sandbox = annotated("");
    let agent = Agent::new(&sandbox, "file-notes");
    agent
        .bash("echo cat src/legacy/a.rs; ls src/legacy/a.rs")
        .assert_silent();
    assert!(
        agent
            .bash("sed -n 1p src/legacy/a.rs")
            .context
            .contains(NOTE)
    );
}

#[test]
fn a_note_too_long_to_share_a_reply_comes_with_the_next() {
    let sandbox = annotated(&format!("\"*.rs\" = \"{}\"", "x".repeat(9000)));
    let agent = Agent::new(&sandbox, "file-notes");
    assert!(reads(&agent, "src/legacy/a.rs").context.ends_with('x'));
    assert!(reads(&agent, "src/legacy/a.rs").context.ends_with(NOTE));
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_shows_the_model_the_note() {
    let sandbox = annotated("");
    let script = vec![
        tool("Read", reading(&sandbox, "src/legacy/a.rs")),
        tool("Read", reading(&sandbox, "src/legacy/b.rs")),
        say("Read."),
        say("<summary>Two files were read.</summary>"),
        tool("Bash", running("cat src/legacy/a.rs")),
    ];
    let client = Client::converse(&sandbox, &["Go.", "/compact", "Again."], script);
    let noted: Vec<bool> = client.shown.iter().map(|it| it.contains(NOTE)).collect();
    assert_eq!(
        noted,
        [false, true, false, false, false, true],
        "{client:#?}"
    );
}
