//! Whole journeys that end in the real client.

use serde_json::json;

use super::teams::teammate;
use super::{GATES, OWN_SETTINGS, SETTINGS};
use crate::registry::fixture::TestRegistry;
use crate::support::{Client, Sandbox, say, tool};

#[test]
#[ignore = "run with .ci/client"]
fn real_client_is_stopped_by_each_signed_gate_and_finishes_once_fixed() {
    let sandbox = Sandbox::with_repo(&[
        (".claude/verify.txt", "grep -q 30 fee.txt\n"),
        ("fee.txt", "30\n"),
        (".env", "KEY=made-up\n"),
    ]);
    let registry = TestRegistry::new(&sandbox, "acme");
    for gate in GATES.split(' ') {
        registry.publish(format!("{}/packs/{gate}", env!("CARGO_MANIFEST_DIR")));
    }
    sandbox
        .run("install --registry acme")
        .ok()
        .says("command-guard 1.1.0 (acme)");
    let bash = |command: &str| tool("Bash", json!({"command": command}));
    let run = Client::run(
        &sandbox,
        vec![
            bash("cat .env"),
            bash("echo 45 > fee.txt"),
            say("The fee is raised."),
            bash(
                r"echo '30 plus tax' >> fee.txt; printf 'status: complete\n\n- [x] The fee shows tax\n' > CHECKLIST.md",
            ),
            say("All done."),
            bash("echo '  evidence: fee.txt reads 30 plus tax' >> CHECKLIST.md"),
            say("Done, with evidence."),
        ],
    );
    run.assert_shown(1, "command-guard");
    assert!(!run.shown.concat().contains("made-up"));
    run.assert_shown(3, "grep -q 30 fee.txt");
    run.assert_shown(5, "line 3: NO EVIDENCE — The fee shows tax");
    assert_eq!(run.results, ["Done, with evidence."]);
    sandbox.run("log --check").ok();
}

#[test]
#[ignore = "run with .ci/client"]
fn real_client_fires_an_authored_pack_in_a_teammates_clone() {
    let own = OWN_SETTINGS.replace("./notify.sh", "true");
    let author = Sandbox::with_repo(&[(SETTINGS, &own)]);
    let registry = TestRegistry::new(&author, "acme");
    author.sh("cd ~ && hookpack pack new polite && hookpack pack check polite && hookpack pack test polite");
    let folder = author.home.join("polite");
    registry.publish(&folder);
    author.run("install polite --registry acme --yes").ok();

    let clone = teammate(&author);
    registry.add_to(&clone, "");
    clone.run("install --locked --yes").ok();
    clone
        .run("install polite --registry acme --scope user")
        .ok();
    let refusals = |words: &str| {
        let run = Client::run(
            &clone,
            vec![tool("Bash", json!({"command": "sudo --version"}))],
        );
        run.shown[1].matches(words).count()
    };
    assert_eq!(refusals("run this without sudo"), 1);
    assert_eq!(
        clone.run("log --json").json()["summary"]["polite"]["blocks"],
        1
    );

    for (file, old, new) in [
        ("pack.toml", "0.1.0", "0.1.1"),
        ("hook.sh", "run this without sudo", "no sudo here"),
    ] {
        author.write(
            folder.join(file),
            author.read(folder.join(file)).replace(old, new),
        );
    }
    registry.publish(&folder);
    clone.run("uninstall polite --scope user").ok();
    clone.run("upgrade --yes").ok().says("0.1.0 -> 0.1.1");
    assert_eq!(refusals("no sudo here"), 1);
    clone.run("uninstall polite").ok();
    assert_eq!(clone.read(SETTINGS), own);
}
