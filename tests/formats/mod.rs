//! What a released hookpack stored still opens. A fixture is never edited or made again.

use std::fs;
use std::path::Path;

use hookpack_registry::Digest;
use serde_json::{Value, json};

use crate::registry::fixture::Host;
use crate::support::{Agent, Client, Sandbox, say, tool};

const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/format-1");
const RECORDED_URL: &str = "http://127.0.0.1:48731";
const ROOT_KEY: &str = "RWQ/pNkrDKPwCDaAutUJAasyG/GkkET0m9+mnMO1CMxJTi6p0hgoCabe";
const LICENSE_KEY: &str = "hk_d373f2501fa4fab019c2d756d368cb6b30c9ee8f";
const SETTINGS_BEFORE_INSTALL: &str =
    "{\n  \"model\": \"opus\",\n  \"hooks\": {\n    \"Stop\": [\n    ]\n  }\n}\n";

/// The fixture's project and user in a sandbox, and its registry on loopback.
fn restored() -> (Sandbox, Host) {
    let (sandbox, fixture) = (Sandbox::with_repo(&[]), Path::new(FORMAT_1));
    let host = Host::serve(&fixture.join("registry"));
    restore(&sandbox, fixture, &host.url());
    (sandbox, host)
}

fn restore(sandbox: &Sandbox, fixture: &Path, registry_url: &str) {
    let project = sandbox.project.to_str().unwrap();
    let digest = Digest::of(project.as_bytes()).to_string();
    let claude = sandbox.project.join(".claude");
    for (from, to) in [("claude", claude), ("state", sandbox.hookpack_home())] {
        let from = fixture.join(from);
        let entries = walkdir::WalkDir::new(&from).into_iter().map(Result::unwrap);
        for file in entries.filter(|entry| entry.file_type().is_file()) {
            let name = file.path().strip_prefix(&from).unwrap().to_str().unwrap();
            let mut bytes = fs::read(file.path()).unwrap();
            if let Ok(text) = str::from_utf8(&bytes) {
                bytes = text
                    .replace("PROJECT_PATH", json!(project).to_string().trim_matches('"'))
                    .replace(RECORDED_URL, registry_url)
                    .into();
            }
            sandbox.write(
                to.join(name.replace("PROJECT_DIGEST", &digest[..32])),
                bytes,
            );
        }
    }
}

fn each(list: &Value, field: &str) -> Value {
    let items = list.as_array().unwrap().iter();
    items.map(|item| item[field].clone()).collect()
}

#[test]
fn the_manifest_and_lock_install_offline_from_the_store() {
    let (sandbox, host) = restored();
    let listed = sandbox.run("list --json").ok().json();
    let names = [
        "command-guard",
        "evidence-gate",
        "lint",
        "style",
        "verify-gate",
    ];
    assert_eq!(each(&listed, "name"), json!(names));
    let timeout = sandbox.run("config get verify-gate.timeout").ok();
    assert_eq!(timeout.stdout, "120\n");

    host.take_requests();
    fs::remove_dir_all(sandbox.project.join(".claude/skills")).unwrap();
    sandbox.run("install --locked --offline").ok();
    let skill = sandbox.read(".claude/skills/style/SKILL.md");
    assert_eq!(skill, "Keep lines short.\n");
    assert!(host.take_requests().is_empty());
}

#[test]
fn the_entries_and_placed_files_are_removed_exactly() {
    let (sandbox, _host) = restored();
    let packs = "command-guard evidence-gate verify-gate lint";
    sandbox.run(&format!("uninstall {packs}")).ok();
    let settings = sandbox.read(".claude/settings.json");
    assert_eq!(settings, SETTINGS_BEFORE_INSTALL);
    assert!(!sandbox.exists(".claude/skills") && !sandbox.exists(".claude/hookpack.lock"));
}

#[test]
fn consent_to_a_script_and_trust_in_a_check_still_hold() {
    let (sandbox, _host) = restored();
    let agent = Agent::new(&sandbox, "lint");
    agent.write("a.txt", "a").assert_tells("lint ran");

    sandbox.run("install verify-gate --scope user").ok();
    sandbox.run("uninstall verify-gate").ok();
    let stop = || {
        let mut agent = Agent::in_turn(&sandbox, "verify-gate --scope user");
        agent.write("a.txt", "b");
        agent.stop()
    };
    stop().assert_silent();
    sandbox.write(".claude/verify.txt", "true\n");
    stop().assert_tells("has changed since you trusted it");
}

#[test]
fn the_registry_resolves_with_the_stored_key_and_licence() {
    let (sandbox, host) = restored();
    let added = sandbox.run("registry list").ok();
    added.says(&host.url()).says("default");
    // 1.1.0 is yanked.
    sandbox.run("upgrade lint").ok().says("lint 1.0.0");
    sandbox
        .run("upgrade lint --latest --yes")
        .ok()
        .says("2.0.0");
    let requests = host.take_requests();
    let mut downloads = requests.iter();
    let download = downloads.find(|it| it.path == "/packs/lint/2.0.0.tar.gz");
    let sent = download.unwrap().header("authorization").unwrap();
    assert_eq!(sent, format!("Bearer {LICENSE_KEY}"));
}

#[test]
fn a_new_user_installs_from_the_registry() {
    let (sandbox, folder) = (Sandbox::new(), Path::new(FORMAT_1).join("registry"));
    let host = Host::serve(&folder);
    let add = format!("registry add acme {} --key {ROOT_KEY}", host.url());
    sandbox.run(&add).ok();
    let installed = sandbox.run("install lint@1 --registry acme --yes").ok();
    installed.says("lint 1.0.0").says("style 1.0.0");
}

#[test]
fn the_memory_and_the_log_are_read_whole() {
    let (sandbox, _host) = restored();
    let memory = sandbox.run("memory list").ok();
    memory.says("Prices are in cents.").says("Round refunds");
    sandbox.run("memory add More.").ok().says("note 3");

    let log = sandbox.run("log --json").ok().json();
    let outcomes = json!(["passed", "asked", "noted"]);
    assert_eq!(each(&log["entries"], "outcome"), outcomes);
    assert_eq!(log["entries"][1]["subject"], "git commit --no-verify");
}

#[test]
fn an_entry_for_each_pack_keeps_working_until_upgrade_converts_it() {
    let (sandbox, _host) = restored();
    sandbox.write(".claude/verify.txt", "test ! -e broken\n");
    let blocks_on_red = |file: &str| {
        let mut agent = Agent::in_turn(&sandbox, "");
        agent.write("broken", file);
        agent.stop().assert_blocks("verify-gate");
        sandbox.sh("rm broken");
    };
    let before = sandbox.snapshot();
    sandbox.run("install").ok();
    sandbox.run("doctor").ok();
    assert_eq!(sandbox.snapshot(), before);
    blocks_on_red("as released");

    sandbox.run("upgrade command-guard").ok();
    let settings = sandbox.read(".claude/settings.json");
    assert!(
        settings.contains("hookpack hook verify-gate evidence-gate lint"),
        "{settings}"
    );
    assert!(sandbox.read(".claude/hookpack.lock").contains("format = 2"));
    sandbox.run("install --locked").ok();
    sandbox.run("doctor").ok();
    blocks_on_red("converted");
    sandbox
        .run("uninstall command-guard evidence-gate verify-gate lint")
        .ok();
    assert_eq!(
        sandbox.read(".claude/settings.json"),
        SETTINGS_BEFORE_INSTALL
    );
}

#[test]
#[ignore = "drives the real client: run .ci/client"]
fn real_client_is_gated_by_an_entry_for_each_pack() {
    let (sandbox, _host) = restored();
    sandbox.write(".claude/verify.txt", "test ! -e broken\n");
    sandbox.write(".env", "API_KEY=made-up\n");
    let bash = |command: &str| tool("Bash", json!({"command": command}));
    let script = vec![
        bash("cat .env"),
        bash("touch broken"),
        say("Done."),
        bash("mv broken fixed"),
        say("Fixed."),
    ];
    let client = Client::run(&sandbox, script);
    client.assert_shown(1, "command-guard");
    client.assert_shown(3, "verify-gate (block 1 of 4)");
    assert_eq!(client.results, ["Fixed."]);
}

#[test]
fn format_2_keeps_its_entries_its_consent_and_its_allowed_call() {
    let sandbox = Sandbox::with_repo(&[]);
    restore(
        &sandbox,
        &Path::new(FORMAT_1).with_file_name("format-2"),
        "",
    );
    sandbox.write("mine.txt", "uncommitted");
    let agent = Agent::new(&sandbox, "");
    let decision = |command| {
        agent
            .proposes("Bash", &json!({"command": command}))
            .decision
    };
    assert_eq!(decision("rm mine.txt"), "");
    assert_ne!(decision("rm -f mine.txt"), "");
    assert_eq!(decision("sudo ls"), "deny");
    sandbox.run("uninstall --all").ok();
    assert!(!sandbox.exists(".claude/settings.json"));
}

/// A team's lock pins these, so `install --locked` would fail for everyone after a change.
#[test]
fn the_skills_of_built_in_packs_are_as_released() {
    for (pack, skill, digest) in [
        ("lock-in", "lock-in", "3119d9f37a68cfeaef002c7744f11956"),
        (
            "session-memory",
            "handoff",
            "8da050d2cf6f1501f5087fb3e20f4e0b",
        ),
        (
            "session-memory",
            "pickup",
            "be8790cfe2bbcd43eb5040857a94124c",
        ),
    ] {
        let mut files = hookpack_packs::Builtin::named(pack).unwrap().files();
        let (_, text) = files
            .find(|(path, _)| *path == format!("skills/{skill}/SKILL.md"))
            .unwrap();
        assert_eq!(
            hookpack_packs::internal::fs::fingerprint(text),
            digest,
            "{skill}"
        );
    }
}
