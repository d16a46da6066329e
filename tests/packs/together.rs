//! All eight packs in one project.

use super::output_trim::BUILD;
use super::{MANIFEST, configure, reading, running, writing};
use crate::support::{Client, Sandbox, say, tool};

const PACKS: &str = "command-guard evidence-gate file-notes lock-in output-trim session-memory \
                     tool-rewrite verify-gate";
const OWN_SETTINGS: &str = "{\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"true\"}]}]}\r\n}";
const SETTINGS: &str = r#"[config.tool-rewrite]
rules = [{ command = "build", add = ["500"] }]

[config.file-notes.notes]
"src/legacy/**" = "Deprecated: new code goes in src/v2."
"#;

/// Installs every pack, does the `work`, and asserts that uninstalling leaves `.claude` as it was.
fn with_every_pack(work: impl FnOnce(&Sandbox)) {
    let sandbox = Sandbox::with_repo(&[
        (".claude/settings.json", OWN_SETTINGS),
        (".claude/skills/own/SKILL.md", "Mine.\n"),
        (".claude/verify.txt", "grep -q green state\n"),
        (".env", "TOKEN=made-up\n"),
        ("build", BUILD),
        ("src/legacy/a.rs", "fn a() {}\n"),
        ("state", "green\n"),
    ]);
    let clients_files = || {
        let mut files = sandbox.snapshot();
        files.retain(|(path, _)| path.starts_with(sandbox.project.join(".claude")));
        files
    };
    let before = clients_files();
    sandbox.run(&format!("install {PACKS}")).ok();
    let manifest = sandbox.read(MANIFEST);
    configure(&sandbox, SETTINGS);
    work(&sandbox);
    sandbox.write(MANIFEST, manifest);
    sandbox.run(&format!("uninstall {PACKS}")).ok();
    assert_eq!(clients_files(), before);
}

#[test]
fn every_pack_installs_passes_the_doctor_and_uninstalls() {
    with_every_pack(|sandbox| drop(sandbox.run("doctor").ok()));
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_works_with_all_eight_packs() {
    with_every_pack(|sandbox| {
        sandbox.run("memory add 'Staging is read-only'").ok();
        let claim = "Status: complete\n\n- [x] It is green\n";
        let proof = format!("{claim}  evidence: `grep green state` found it\n");
        let script = vec![
            tool("Bash", running("sh build")),
            tool("Read", reading(sandbox, "src/legacy/a.rs")),
            tool("Read", reading(sandbox, ".env")),
            tool("Bash", running("echo red > state")),
            say("Finished."),
            tool(
                "Bash",
                running("echo green >> state && git commit -qm 'Turn green' state"),
            ),
            tool("Write", writing(sandbox, "CHECKLIST.md", claim)),
            tool("Bash", running("grep green state")),
            tool("Write", writing(sandbox, "CHECKLIST.md", &proof)),
            say("Really finished."),
        ];
        let client = Client::converse(sandbox, &["/lock-in go green"], script);
        for (request, words) in [
            (0, "Ask the hard questions"),
            (0, "Staging is read-only"),
            (1, "added `500` to `build`"),
            (1, "output-trim kept the errors"),
            (2, "new code goes in src/v2"),
            (3, "command-guard"),
            (5, "verify-gate (block 1"),
            (7, "line 3:"),
        ] {
            client.assert_shown(request, words);
        }
        assert!(!client.shown.concat().contains("made-up"));
        assert_eq!(client.results, ["Really finished."], "{client:#?}");
        sandbox.run("memory list").says("Turn green");
    });
}
