//! `install --agent`, and taking it out again.

use serde_json::Value;

use super::{OTHERS, project, settings_of};
use crate::support::Sandbox;

const ALL: &str = "--agent claude --agent codex --agent copilot --agent gemini --agent cursor";
const MANIFEST: &str = ".claude/hookpack.toml";

#[test]
fn uninstall_leaves_no_trace_of_any_agent() {
    let sandbox = Sandbox::with_repo(&[(".github/workflows/ci.yml", "")]);
    let before = sandbox.snapshot();
    sandbox
        .run(&format!("install {ALL} --dry-run"))
        .ok()
        .says("+++ .cursor/hooks.json");
    assert_eq!(sandbox.snapshot(), before);
    sandbox
        .run(&format!("install command-guard session-memory {ALL}"))
        .ok();
    let listed = r#"agents = ["claude", "codex", "copilot", "gemini", "cursor"]"#;
    assert!(
        sandbox
            .read(MANIFEST)
            .starts_with(&format!("format = 2\n{listed}\n"))
    );
    assert!(sandbox.exists(".agents/skills/handoff/SKILL.md"));
    let cursor: Value = serde_json::from_str(&sandbox.read(settings_of("cursor"))).unwrap();
    assert_eq!(cursor["version"], 1);
    assert_eq!(
        cursor["hooks"]["preToolUse"][0]["command"],
        "hookpack hook command-guard --agent cursor"
    );
    let gemini: Value = serde_json::from_str(&sandbox.read(settings_of("gemini"))).unwrap();
    assert_eq!(
        gemini["hooks"]["BeforeTool"][0]["hooks"][0]["timeout"],
        30_000
    );
    sandbox.run("install --locked").ok();
    sandbox.run("uninstall --all").ok();
    assert_eq!(sandbox.snapshot(), before);
}

#[test]
fn the_users_bytes_come_back_exactly() {
    let own = r#"{"hooks": [{"type": "command", "command": "./mine.sh"}]}"#;
    let files = [
        ("gemini", "// Ours\r\n{\r\n\t\"url\": \"http://x/*\", /* é\r\n */\r\n\t\"hooks\": { // none yet\r\n\t} // end\r\n}".to_owned()),
        ("gemini", "{ /* empty */ }\n".into()),
        ("gemini", "// nothing else".into()),
        ("codex", format!(r#"{{"hooks":{{"Stop":[{own}]}}}}"#)),
        ("cursor", r#"{"version": 1, "hooks": {"stop": [{"command": "./mine.sh"}]}}"#.into()),
        ("cursor", "{\n}\n".into()),
        ("cursor", r#"{"hooks": {}}"#.into()),
    ];
    for (agent, original) in files {
        let sandbox = Sandbox::with_repo(&[(settings_of(agent), &original)]);
        sandbox.run(&format!("install --agent {agent}")).ok();
        let installed = sandbox.read(settings_of(agent));
        let mut rest = installed.bytes();
        assert!(
            original.bytes().all(|byte| rest.any(|it| it == byte)),
            "{installed}"
        );
        assert!(
            installed.contains(&format!("--agent {agent}"))
                && !sandbox.exists(".claude/settings.json")
        );
        sandbox.run("uninstall --all").ok();
        assert_eq!(sandbox.read(settings_of(agent)), original);
    }
}

#[test]
fn what_the_user_adds_later_stays() {
    let sandbox = Sandbox::with_repo(&[]);
    sandbox
        .run("install command-guard --agent gemini --agent cursor")
        .ok();
    let (gemini, cursor) = (settings_of("gemini"), settings_of("cursor"));
    sandbox.write(
        gemini,
        sandbox
            .read(gemini)
            .replacen("\"type\"", "// why\n\"type\"", 1),
    );
    let own = r#""hooks": {"stop": [{"command": "./mine.sh"}],"#;
    sandbox.write(cursor, sandbox.read(cursor).replace("\"hooks\": {", own));
    sandbox.run("uninstall --all").ok();
    assert_eq!(sandbox.read(gemini).trim(), "// why");
    let left: Value = serde_json::from_str(&sandbox.read(cursor)).unwrap();
    assert_eq!(
        left,
        serde_json::json!({"version": 1, "hooks": {"stop": [{"command": "./mine.sh"}]}})
    );
}

#[test]
fn an_agent_joins_and_leaves_a_project() {
    let sandbox = project();
    sandbox.run("install").ok();
    let before = sandbox.snapshot();
    let ran = sandbox.run("install --agent gemini").ok();
    ran.says("command-guard: it refuses where it would ask")
        .says("Trust folder");
    assert!(
        sandbox
            .read(MANIFEST)
            .contains(r#"agents = ["claude", "gemini"]"#)
    );
    assert!(!sandbox.home.join(".gemini").exists());
    sandbox
        .run("uninstall --agent codex")
        .fails("nothing is installed for Codex");
    sandbox.run("uninstall --agent gemini").ok();
    assert_eq!(sandbox.snapshot(), before);
    sandbox.run("uninstall --agent claude").fails("no agent");
    sandbox
        .run("install --agent codex --scope local")
        .fails("--scope user");
    sandbox
        .run("install --agent codx")
        .says("use one of claude, codex");
    sandbox
        .run("info output-trim")
        .ok()
        .says("in Codex: it cannot shorten output");
}

#[test]
fn one_bad_file_stops_the_whole_plan() {
    let sandbox = Sandbox::with_repo(&[(settings_of("codex"), "{ // mine\n}")]);
    let before = sandbox.snapshot();
    sandbox
        .run(&format!("install {ALL}"))
        .fails(".codex/hooks.json, line 1, column 3")
        .says("Codex silently");
    assert_eq!(sandbox.snapshot(), before);
    sandbox.write(settings_of("codex"), r#"{"$schema": "x"}"#);
    sandbox
        .run("install --agent codex")
        .ok()
        .says("Codex ignores every hook in a file with `$schema`");
}

#[test]
fn codex_entries_stay_as_they_are_when_packs_and_settings_change() {
    let sandbox = project();
    sandbox.run("install --agent codex").ok();
    let before = sandbox.read(settings_of("codex"));
    for change in [
        "install tool-rewrite output-trim",
        "config set verify-gate.timeout 900",
        "uninstall command-guard",
    ] {
        sandbox.run(change).ok();
        assert_eq!(sandbox.read(settings_of("codex")), before, "{change}");
    }
}

#[test]
fn user_scope_goes_into_each_agents_own_folder() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&format!("install command-guard {ALL} --scope user"))
        .ok();
    let files = [
        ".codex/hooks.json",
        ".copilot/hooks/hookpack.json",
        ".gemini/settings.json",
        ".cursor/hooks.json",
    ];
    for (agent, file) in OTHERS.into_iter().zip(files) {
        assert!(
            sandbox
                .read(sandbox.home.join(file))
                .contains(&format!("--scope user --agent {agent}"))
        );
    }
    sandbox.run("uninstall --all --scope user").ok();
    assert!(
        OTHERS
            .iter()
            .all(|agent| !sandbox.home.join(format!(".{agent}")).exists())
    );
}

#[cfg(unix)]
#[test]
fn doctor_fires_each_gate_in_each_dialect_and_checks_trust() {
    let sandbox = project();
    sandbox.run(&format!("install {ALL}")).ok();
    let ran = sandbox.run("doctor");
    for title in ["Codex", "Copilot", "Gemini", "Cursor"] {
        for held in ["an unproven checklist", "a failing check", "reading .env"] {
            ran.says(&format!("blocks {held} (project scope, {title})"));
        }
    }
    sandbox.write(sandbox.home.join(".copilot/config.json"), "// Managed\n{}");
    sandbox.write(
        sandbox.home.join(".gemini/settings.json"),
        r#"{"hooksConfig": {"enabled": false}}"#,
    );
    let trusted = format!(
        "[projects.{:?}]\ntrust_level = \"trusted\"\n",
        sandbox.project.to_str().unwrap()
    );
    sandbox.write(sandbox.home.join(".codex/config.toml"), trusted);
    sandbox.write(settings_of("cursor"), "{}");
    sandbox
        .run("doctor")
        .fails("you have not trusted this project in Copilot")
        .says("you have not trusted the entries for")
        .says("`hooksConfig.enabled`")
        .says(".cursor/hooks.json differs from the lock at");
}
