//! Install and uninstall of the built-in packs.

use super::{GATES, LOCK, MANIFEST, OWN_SETTINGS, SETTINGS, shows};
use crate::support::Sandbox;

#[test]
fn bare_install_puts_in_the_gates_from_a_subfolder_and_uninstall_leaves_nothing() {
    let sandbox = Sandbox::with_repo(&[
        ("Cargo.toml", "[package]\nname = \"app\"\n"),
        ("src/lib.rs", ""),
    ]);
    let before = sandbox.snapshot();
    shows!(sandbox.run("-C src install"), @"
    exit 0
    Installed command-guard 1.1.0 (built in)
    Installed evidence-gate 1.1.0 (built in)
    Installed verify-gate 1.1.0 (built in)
    Wrote .claude/settings.json, .claude/hookpack.toml, .claude/hookpack.lock
    Next: put the commands that must pass in .claude/verify.txt, one a line. This project suggests:
        cargo test
    Next: run `hookpack doctor` to check the hooks, and commit .claude/ to share them
    ");
    shows!(sandbox.read(MANIFEST), @r#"
    format = 1

    [packs]
    command-guard = "^1.1.0"
    evidence-gate = "^1.1.0"
    verify-gate = "^1.1.0"
    "#);
    shows!(sandbox.run("list"), @"
    exit 0
    PACK           VERSION  SCOPE    SOURCE    NOTE
    command-guard  1.1.0    project  built in
    evidence-gate  1.1.0    project  built in
    verify-gate    1.1.0    project  built in
    ");
    let installed = sandbox.snapshot();
    sandbox.run("install").ok().says("Up to date");
    sandbox.run("install --locked").ok();
    assert_eq!(sandbox.snapshot(), installed);
    shows!(sandbox.run(&format!("uninstall {GATES}")), @"
    exit 0
    Removed command-guard
    Removed evidence-gate
    Removed verify-gate
    Deleted .claude/settings.json, .claude/hookpack.toml, .claude/hookpack.lock
    ");
    assert_eq!(sandbox.snapshot(), before);
}

#[test]
fn dry_run_prints_a_diff_and_writes_nothing() {
    let sandbox = Sandbox::with_repo(&[(SETTINGS, OWN_SETTINGS)]);
    let before = sandbox.snapshot();
    shows!(sandbox.run("install command-guard --dry-run"), @r#"
    exit 0
    --- .claude/settings.json
    +++ .claude/settings.json
    @@ -3,6 +3,40 @@
     	"hooks": {
     		"Stop": [
     			{ "hooks": [{ "type": "command", "command": "./notify.sh" }] }
    +		],
    +		"PreToolUse": [
    +			{
    +				"matcher": "^(Bash|PowerShell|Monitor|Read|Grep|Edit|Write|NotebookEdit|ExitWorktree|mcp__.*)$",
    +				"hooks": [
    +					{
    +						"type": "command",
    +						"command": "hookpack hook command-guard || echo '{\"systemMessage\":\"hookpack did not run\"}'",
    +						"timeout": 30
    +					}
    +				]
    +			}
    +		],
    +		"PreSkillShellCommand": [
    +			{
    +				"hooks": [
    +					{
    +						"type": "command",
    +						"command": "hookpack hook command-guard",
    +						"timeout": 30
    +					}
    +				]
    +			}
    +		],
    +		"UserPromptSubmit": [
    +			{
    +				"hooks": [
    +					{
    +						"type": "command",
    +						"command": "hookpack hook command-guard || echo '{\"systemMessage\":\"hookpack did not run, so the gates that these settings ask for are off. Install hookpack and put it on PATH, then run: hookpack doctor\"}'",
    +						"timeout": 30
    +					}
    +				]
    +			}
     		]
     	}
     }
    --- /dev/null
    +++ .claude/hookpack.toml
    @@ -0,0 +1,4 @@
    +format = 1
    +
    +[packs]
    +command-guard = "^1.1.0"
    --- /dev/null
    +++ .claude/hookpack.lock
    @@ -0,0 +1,13 @@
    +# Written by hookpack. To change it, use install, upgrade or uninstall.
    +format = 2
    +
    +[settings]
    +created = [
    +    "PreSkillShellCommand",
    +    "PreToolUse",
    +    "UserPromptSubmit",
    +]
    +
    +[packs.command-guard]
    +version = "1.1.0"
    +source = "built-in"
    Dry run: nothing was written
    "#);
    assert_eq!(sandbox.snapshot(), before);
    sandbox.run("install command-guard").ok();
    let installed = sandbox.snapshot();
    sandbox
        .run("uninstall command-guard --dry-run")
        .ok()
        .says("-\t\t\"PreToolUse\"");
    assert_eq!(sandbox.snapshot(), installed);
}

#[test]
fn what_the_user_changed_in_between_is_kept() {
    let sandbox = Sandbox::with_repo(&[(SETTINGS, OWN_SETTINGS)]);
    sandbox.run("install").ok();
    sandbox.write(SETTINGS, sandbox.read(SETTINGS).replace("opus", "sonnet"));
    sandbox.run("uninstall verify-gate").ok();
    assert!(
        sandbox
            .read(SETTINGS)
            .contains("hookpack hook evidence-gate")
    );
    sandbox.run("uninstall command-guard evidence-gate").ok();
    assert_eq!(
        sandbox.read(SETTINGS),
        OWN_SETTINGS.replace("opus", "sonnet")
    );
}

#[test]
fn a_file_that_cannot_be_merged_is_refused_with_its_position() {
    let deep = format!("{{\"a\": {}{}}}", "[".repeat(128), "]".repeat(128));
    let huge = format!("{{\"a\": \"{}\"}}", "x".repeat(8 << 20));
    let cases: [&[u8]; 10] = [
        b"{\n  // ours\n  \"model\": \"opus\"\n}",
        "\u{feff}{\"é\": [1,\r\n]}".as_bytes(),
        b"{\n  \"model\": \"op",
        b"{\"hooks\": {},\n \"hooks\": {}}",
        b"{\"hooks\": []}",
        b"{\"hooks\": {\n  \"Stop\": {}}}",
        b"{\"hooks\": {\"Stop\": [], \"Stop\": []}}",
        b"{\"model\": \"caf\xe9\"}",
        deep.as_bytes(),
        huge.as_bytes(),
    ];
    let messages = cases.map(|content| {
        let sandbox = Sandbox::new();
        sandbox.write(SETTINGS, content);
        let before = sandbox.snapshot();
        let ran = sandbox.run("install");
        assert_eq!((ran.code, sandbox.snapshot()), (1, before));
        assert!(cfg!(windows) || !sandbox.hookpack_home().exists());
        ran.stderr
    });
    shows!(messages.concat(), @"
    error: .claude/settings.json, line 2, column 3: a comment is not strict JSON
    hint: remove the comment; Claude Code silently ignores every hook in a file like this
    error: .claude/settings.json, line 1, column 9: a trailing comma is not strict JSON
    hint: remove the comma; Claude Code silently ignores every hook in a file like this
    error: .claude/settings.json, line 2, column 14: not valid JSON: EOF while parsing a string
    hint: fix the JSON; Claude Code silently ignores every hook in a file like this
    error: .claude/settings.json, line 2, column 2: `hooks` appears twice
    hint: merge the two; Claude Code reads only the last
    error: .claude/settings.json, line 1, column 11: `hooks` is not an object
    hint: make it an object of events, or remove it
    error: .claude/settings.json, line 2, column 11: `hooks.Stop` is not an array
    hint: put its matcher groups between [ and ]
    error: .claude/settings.json, line 1, column 24: `Stop` appears twice
    hint: merge the two; Claude Code reads only the last
    error: .claude/settings.json, line 1, column 15: this is not UTF-8 text
    hint: save the file as UTF-8
    error: .claude/settings.json, line 1, column 134: nesting is over the limit of 128 levels
    hint: flatten this value
    error: cannot read .claude/settings.json: it is over the limit of 8 MiB; make it smaller
    ");
}

#[test]
fn a_malformed_entry_is_kept_with_a_warning_only_where_the_client_would_drop_the_file() {
    let warnings = [
        r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "command"}]}]}}"#,
        r#"{"hooks": {"PreToolUse": [{"type": "command", "command": "./a.sh"}]}}"#,
        r#"{"model": 5}"#,
        r#"{"hooks": {"Stop": [{"hooks": [{"type": "command"}]}], "Notification": 5}}"#,
    ]
    .map(|settings| {
        let sandbox = Sandbox::with_repo(&[(SETTINGS, settings)]);
        let warning = sandbox.run("install command-guard").ok().stderr;
        sandbox.run("uninstall command-guard").ok();
        assert_eq!(sandbox.read(SETTINGS), settings);
        warning
    });
    assert_eq!(warnings[3], "");
    shows!(warnings.concat(), @"
    warning: .claude/settings.json, line 1, column 38: a hook under PreToolUse has no `command` string, so Claude Code will ignore this whole file, with every hook in it
    fix or remove it
    warning: .claude/settings.json, line 1, column 27: an entry under PreToolUse has no `hooks` array, so Claude Code will ignore this whole file, with every hook in it
    fix or remove it
    warning: .claude/settings.json, line 1, column 11: `model` is not a string, so Claude Code will ignore this whole file, with every hook in it
    fix or remove it
    ");
}

#[test]
fn the_manifest_keeps_its_comments_line_ends_and_bom() {
    let manifest =
        "\u{feff}# Ours\r\n[packs]\r\n# the important one\r\nverify-gate = \"^1\" # slow\r\n";
    let sandbox = Sandbox::with_repo(&[(MANIFEST, manifest)]);
    sandbox.run("install command-guard").ok();
    assert_eq!(
        sandbox.read(MANIFEST),
        manifest.replace("[packs]", "[packs]\r\ncommand-guard = \"^1.1.0\"")
    );
    sandbox.write(LOCK, sandbox.read(LOCK).replace('\n', "\r\n"));
    sandbox.run("install --locked").ok();
    sandbox.run("uninstall verify-gate").ok();
    assert_eq!(
        sandbox.read(MANIFEST),
        "\u{feff}# Ours\r\n[packs]\r\ncommand-guard = \"^1.1.0\"\r\n# the important one\r\n"
    );
}

#[test]
fn bare_install_makes_the_project_match_its_manifest() {
    let sandbox = Sandbox::with_repo(&[(SETTINGS, OWN_SETTINGS)]);
    sandbox.run("install").ok();
    sandbox.write(MANIFEST, "[packs]\ncommand-guard = \"*\"\n");
    sandbox.run("install").ok().says("Removed verify-gate");
    assert!(!sandbox.read(SETTINGS).contains("-gate"));
    sandbox.run("uninstall command-guard").ok();
    assert_eq!(sandbox.read(SETTINGS), OWN_SETTINGS);
}

#[test]
fn mistakes_get_a_hint() {
    let sandbox = Sandbox::with_repo(&[]);
    sandbox.run("install verify-gate").ok();
    let runs = [
        "install verfy-gate",
        "install verify-gate@^9",
        "uninstall verfy-gate",
        "install x --registry acme",
        "install Bad/Name",
    ];
    shows!(runs.map(|args| sandbox.run(args).to_string()).concat(), @r#"
    exit 1
    --- stderr
    error: no built-in pack is named verfy-gate
    hint: did you mean `verify-gate`?
    exit 1
    --- stderr
    error: no version of verify-gate matches ^9 (built in)
    hint: this hookpack has 1.1.0 built in; upgrade hookpack, or run `hookpack install verify-gate@1.1.0`
    exit 1
    --- stderr
    error: verfy-gate is not installed in project scope
    hint: did you mean `verify-gate`?
    exit 1
    --- stderr
    error: no registry is named acme
    hint: add one with `hookpack registry add NAME URL --key PUBLIC_KEY`
    exit 2
    --- stderr
    error: invalid value 'Bad/Name' for '[PACK[@REQ]]...': "Bad/Name" is not a pack name: use up to 64 lower-case letters, digits and hyphens, starting with a letter

    For more information, try '--help'.
    "#);
    sandbox.write(MANIFEST, "[packs]\nverify-gate = \"one\"\n");
    shows!(sandbox.run("install"), @r#"
    exit 1
    --- stderr
    error: .claude/hookpack.toml, line 2: "one" is not a version requirement: unexpected character 'o' while parsing major version number
    hint: fix that line; the sections are [packs], [registries] and [config.PACK]
    "#);
    sandbox.write(MANIFEST, "[packs]\nverfy-gate = \"1\"\n");
    sandbox
        .run("install")
        .fails("hookpack.toml, line 2: no built-in pack");
    sandbox.write(MANIFEST, "packs = 1\nformat = 3\n");
    sandbox
        .run("install")
        .fails("line 2: format 3 needs a newer hookpack");
    sandbox.run("-C ../home install").fails("--scope user");
}

#[cfg(unix)]
#[test]
fn links_and_modes_survive_but_a_tracked_link_out_of_the_project_is_refused() {
    let sandbox = Sandbox::with_repo(&[]);
    let real = sandbox.home.join("dotfiles/settings.json");
    sandbox.write(&real, OWN_SETTINGS);
    sandbox.sh("chmod 640 ~/dotfiles/settings.json; mkdir .claude; ln -s ../../home/dotfiles/settings.json .claude/");
    sandbox
        .run("install")
        .ok()
        .says("(really [ROOT]/home/dotfiles/settings.json)");
    assert!(
        sandbox
            .sh("test -L .claude/settings.json && ls -l ~/dotfiles/settings.json")
            .starts_with("-rw-r-----")
    );
    sandbox.run(&format!("uninstall {GATES}")).ok();
    assert_eq!(sandbox.read(&real), OWN_SETTINGS);

    sandbox.sh("git add .claude");
    sandbox.run("install").fails("a link that git tracks");
    sandbox.sh("git rm -rqf .claude; ln -s ../home/dotfiles .claude; git add .claude");
    sandbox.run("install").fails("a link that git tracks");
    assert_eq!(sandbox.sh("ls ~/dotfiles"), "settings.json\n");
    assert_eq!(sandbox.read(&real), OWN_SETTINGS);
}

#[test]
fn completions_name_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        Sandbox::new()
            .run(&format!("completions {shell}"))
            .ok()
            .says("uninstall");
    }
}

#[test]
fn settings_that_outlive_their_pack_do_not_keep_the_gates_from_coming_back() {
    let sandbox = Sandbox::with_repo(&[]);
    sandbox.sh("hookpack install verify-gate && hookpack config set verify-gate.timeout 9 && hookpack uninstall verify-gate");
    sandbox.run("install").ok().says("Installed command-guard");
    assert!(sandbox.read(SETTINGS).contains("\"timeout\": 39"));
}

#[test]
fn a_projects_entries_keep_their_path_for_as_long_as_it_exists() {
    let sandbox = Sandbox::with_repo(&[]);
    sandbox.run("install command-guard").ok();
    let (bare, tool) = (sandbox.read(SETTINGS), sandbox.home.join("hookpack"));
    sandbox.write(&tool, "");
    let path = tool.to_string_lossy().replace('\\', "/");
    sandbox.write(
        SETTINGS,
        bare.replace("\"hookpack hook", &format!("\"{path} hook")),
    );
    sandbox.run("install --locked").ok();
    std::fs::remove_file(tool).unwrap();
    sandbox.run("install").ok();
    assert_eq!(sandbox.read(SETTINGS), bare);
}
