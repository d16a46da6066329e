//! Each dialect, on payloads written from the agents' contracts, through the entries as installed.

use std::cell::Cell;

use serde_json::{Value, json};

use super::{FAILURE, OTHERS, add_script_pack, project, settings_of};
use crate::support::Sandbox;

#[derive(Clone, Copy)]
enum Moment {
    Prompt,
    Before,
    After,
    Stop,
}

/// A stand-in for one agent. It shares no code with the product.
struct Session<'a> {
    agent: &'a str,
    sandbox: &'a Sandbox,
    clock: Cell<u32>,
    turn: Cell<u32>,
}

impl<'a> Session<'a> {
    fn new(agent: &'a str, sandbox: &'a Sandbox) -> Self {
        let session = Self {
            agent,
            sandbox,
            clock: Cell::new(0),
            turn: Cell::new(0),
        };
        session.prompt("Go.");
        session
    }

    fn event(&self, moment: Moment) -> &'static str {
        (match self.agent {
            "gemini" => ["BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"],
            "cursor" => ["beforeSubmitPrompt", "preToolUse", "postToolUse", "stop"],
            _ => ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"],
        })[moment as usize]
    }

    /// What each entry that the agent would run prints, with the empty answers left out.
    fn outputs(&self, moment: Moment, fields: &Value) -> Vec<String> {
        let (now, root) = (
            self.clock.replace(self.clock.get() + 1),
            &self.sandbox.project,
        );
        let transcript = self.sandbox.home.join("transcript");
        let mut payload = match self.agent {
            "codex" => {
                json!({"session_id": "s", "cwd": root, "model": "m", "turn_id": self.turn.get().to_string(), "transcript_path": transcript, "permission_mode": "default"})
            }
            "cursor" => {
                json!({"conversation_id": "s", "cwd": "", "workspace_roots": [root], "generation_id": now.to_string(), "cursor_version": "3"})
            }
            _ => {
                json!({"session_id": "s", "cwd": root, "timestamp": format!("2026-01-01T00:00:00.{now:03}Z")})
            }
        };
        payload["hook_event_name"] = self.event(moment).into();
        payload
            .as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        let mut places = vec![(settings_of(self.agent), self.event(moment))];
        if ["copilot", "cursor"].contains(&self.agent) {
            let claudes = ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"];
            places.push((settings_of("claude"), claudes[moment as usize]));
        }
        let run = |(file, event): (&str, &str)| {
            let bytes = std::fs::read(root.join(file)).ok()?;
            let entry = &serde_json::from_slice::<Value>(&bytes).unwrap()["hooks"][event][0];
            let line = entry["command"]
                .as_str()
                .or(entry["hooks"][0]["command"].as_str())?;
            let mut shell = self.sandbox.command("sh");
            let ran = self
                .sandbox
                .finish(shell.args(["-c", line]), payload.to_string().as_bytes());
            Some(ran.ok().stdout).filter(|text| !text.is_empty())
        };
        places.into_iter().filter_map(run).collect()
    }

    /// The one answer, or `Null`.
    #[track_caller]
    fn fire(&self, moment: Moment, fields: &Value) -> Value {
        let outputs = self.outputs(moment, fields);
        assert!(outputs.len() < 2, "answered twice: {outputs:?}");
        let last = outputs.first().and_then(|text| text.lines().last());
        last.map_or(Value::Null, |line| serde_json::from_str(line).unwrap())
    }

    fn prompt(&self, text: &str) {
        self.turn.set(self.turn.get() + 1);
        self.outputs(Moment::Prompt, &json!({"prompt": text}));
    }

    fn shell(&self, command: &str) -> Value {
        let name = match self.agent {
            "gemini" => "run_shell_command",
            "cursor" => "Shell",
            _ => "Bash",
        };
        let mut call = json!({"tool_name": name, "tool_input": {"command": command}});
        if self.agent == "codex" {
            call["tool_use_id"] = format!("exec-{}", self.clock.get()).into();
        }
        call
    }

    /// Why the call is held back, in the one place where this agent looks.
    #[track_caller]
    fn refusal(&self, call: &Value) -> Option<String> {
        let answer = self.fire(Moment::Before, call);
        let (verdict, word, reason) = match self.agent {
            "codex" => (
                "/hookSpecificOutput/permissionDecision",
                "deny",
                "/hookSpecificOutput/permissionDecisionReason",
            ),
            "copilot" => ("/permissionDecision", "ask", "/permissionDecisionReason"),
            "gemini" => ("/decision", "deny", "/reason"),
            _ => ("/permission", "deny", "/user_message"),
        };
        let verdict = answer.pointer(verdict)?;
        assert!(verdict == word || verdict == "deny", "{answer}");
        answer.pointer(reason)?.as_str().map(String::from)
    }

    /// Really runs a harmless command. The agent reports `status`, or does not say.
    fn run(&self, command: &str, status: Option<i32>) {
        let mut call = self.shell(command);
        assert_eq!(self.refusal(&call), None);
        self.sandbox.sh(&format!("{command}; true"));
        let line = |text: String| status.map_or(String::new(), |_| text);
        let code = status.unwrap_or_default();
        match self.agent {
            "codex" => {
                let item =
                    json!({"payload": {"item": {"id": call["tool_use_id"], "exit_code": code}}});
                self.sandbox.write(
                    self.sandbox.home.join("transcript"),
                    line(format!("{{}}\n{item}\n")),
                );
                call["tool_response"] = "out\n".into();
            }
            "copilot" => {
                let text = format!(
                    "out{}",
                    line(format!("\n<shellId: 1 completed with exit code {code}>"))
                );
                call["tool_result"] =
                    json!({"result_type": "success", "text_result_for_llm": text});
            }
            "gemini" => {
                let failed = if code == 0 {
                    String::new()
                } else {
                    format!("\nExit Code: {code}")
                };
                let text = line(format!("Output: out{failed}\nProcess Group PGID: 7"));
                let text = format!("<untrusted_context>\n{text}\n</untrusted_context>");
                call["tool_response"] = json!({"llmContent": text, "returnDisplay": "out"});
            }
            _ => {
                call["tool_output"] = json!({"stdout": "out", "exitCode": status})
                    .to_string()
                    .into();
            }
        }
        self.fire(Moment::After, &call);
    }

    /// The reason of a block, which then comes back as a prompt where it does.
    fn stop(&self) -> Option<String> {
        let answer = self.fire(Moment::Stop, &json!({"stop_hook_active": false}));
        assert!(answer["hookSpecificOutput"].is_null(), "{answer}");
        let reason = match self.agent {
            "cursor" => answer["followup_message"].as_str(),
            _ => answer["reason"]
                .as_str()
                .filter(|_| answer["decision"] == "block"),
        }?;
        if self.agent != "codex" {
            self.prompt(reason);
        }
        Some(reason.to_owned())
    }
}

fn in_each(packs: &str, scenario: impl Fn(&Session)) {
    for agent in OTHERS {
        let sandbox = project();
        add_script_pack(&sandbox);
        sandbox
            .run(&format!(
                "install {packs} --agent claude --agent {agent} --yes"
            ))
            .ok();
        scenario(&Session::new(agent, &sandbox));
    }
}

#[test]
fn the_guard_sees_each_agents_tools_and_keeps_its_hook_file() {
    in_each("command-guard", |session| {
        let (agent, settings) = (session.agent, settings_of(session.agent));
        assert_eq!(session.refusal(&session.shell("ls")), None);
        let call = |name: &str, input: Value| json!({"tool_name": name, "tool_input": input});
        let patch = |sections: &str| {
            format!("*** Begin Patch\n*** Add File: a\n+a\n{sections}*** End Patch\n")
        };
        let mut calls = vec![
            (session.shell("rm -rf notes"), "notes/plan.md"),
            (
                session.shell(&format!("echo '{{}}' > {settings}")),
                settings,
            ),
            (
                session.shell(&format!("rm -r {}", settings.split('/').next().unwrap())),
                "",
            ),
        ];
        calls.extend(match agent {
            "codex" => vec![
                (call("apply_patch", json!({"command": patch("*** Delete File: notes/plan.md\n")})), "notes/plan.md"),
                (call("apply_patch", json!({"command": patch(&format!("*** Update File: {settings}\n*** Move to: b\n"))})), settings),
                (call("apply_patch", json!({"command": "no patch"})), "could not check"),
                (session.shell("echo 'features.hooks = false' >> .codex/config.toml"), "config.toml"),
                (session.shell("rm ~/.codex/config.toml"), "config.toml"),
            ],
            "copilot" => vec![
                (call("Read", json!({"path": ".env"})), ".env"),
                (call("Grep", json!({"pattern": "KEY", "paths": ["src", ".env"], "output_mode": "content"})), ".env"),
                (call("Edit", json!(patch("*** Delete File: notes/plan.md\n"))), "notes/plan.md"),
                (call("Write", json!({"path": settings, "file_text": "{}"})), settings),
            ],
            "gemini" => vec![
                (call("read_many_files", json!({"include": [".env"]})), ".env"),
                (call("run_shell_command", json!({"command": "rm plan.md", "dir_path": "notes"})), "plan.md"),
                (call("replace", json!({"file_path": settings, "old_string": "{", "new_string": "{\"hooksConfig\": {\"enabled\": false},"})), settings),
            ],
            _ => vec![
                (call("Read", json!({"file_path": ".env"})), ".env"),
                (call("Delete", json!({"file_path": "notes/plan.md"})), "notes/plan.md"),
                (call("Write", json!({"file_path": settings})), settings),
            ],
        });
        session.sandbox.write(
            session.sandbox.home.join(".codex/config.toml"),
            "model = \"m\"\n",
        );
        session
            .sandbox
            .sh(&format!("git add -f {settings} && git commit -qm hooks"));
        for (call, named) in calls {
            let reason = session.refusal(&call);
            assert!(
                reason.as_ref().is_some_and(|it| it.contains(named)),
                "{agent} {call}: {reason:?}"
            );
        }
    });
}

#[test]
fn the_budget_of_blocks_lasts_a_turn_though_each_block_comes_back_as_a_prompt() {
    in_each("verify-gate", |session| {
        let round = |_: &u32| {
            session.run("echo BUG >> src/fee.txt", Some(0));
            session
                .stop()
                .is_some_and(|reason| reason.contains(FAILURE))
        };
        assert_eq!((0..6).take_while(round).count(), 4, "{}", session.agent);
        session.prompt("Try again.");
        assert!(round(&0), "{}", session.agent);
    });
}

#[test]
fn only_a_status_of_zero_counts_as_a_pass() {
    in_each("evidence-gate", |session| {
        let checklist = "status: complete\n\n- [x] Fees add up\n  evidence: `sh check.sh` passes\n";
        session.run(&format!("printf %s '{checklist}' > TODO.md"), Some(0));
        session.run("sh check.sh", Some(3));
        let reason = session.stop().unwrap_or_default();
        assert!(
            reason.contains("exit status 3"),
            "{}: {reason}",
            session.agent
        );
        session.run("sh check.sh", None);
        session.stop();
        session.sandbox.run("log --json").says("OUTCOME UNKNOWN");
        session.run("sh check.sh", Some(0));
        assert_eq!(session.stop(), None, "{}", session.agent);
    });
}

#[test]
fn copilot_tells_of_a_long_commands_end_in_a_later_call() {
    let sandbox = project();
    sandbox.run("install evidence-gate --agent copilot").ok();
    let session = Session::new("copilot", &sandbox);
    session.run(
        "echo '- [x] Fees add up\n  evidence: `sh check.sh` passes\n\nstatus: complete' > TODO.md",
        Some(0),
    );
    let result = |mut call: Value, text: &str| {
        call["tool_result"] = json!({"text_result_for_llm": text});
        session.fire(Moment::After, &call);
    };
    result(
        session.shell("sh check.sh"),
        "<command with shellId: 4 is still running after 30 seconds.>",
    );
    let read = json!({"tool_name": "read_bash", "tool_input": {"shellId": "4"}});
    result(read, "late\n<shellId: 4 completed with exit code 5>");
    assert!(session.stop().unwrap().contains("exit status 5"));
}

#[test]
fn claude_codes_file_alone_gates_copilot_and_cursor() {
    for agent in ["copilot", "cursor"] {
        let sandbox = project();
        sandbox.run("install").ok();
        let session = Session::new(agent, &sandbox);
        assert!(session.refusal(&session.shell("rm -rf notes")).is_some());
        session.run("echo BUG > src/fee.txt", Some(0));
        assert!(session.stop().unwrap().contains(FAILURE));
    }
}

#[test]
fn a_script_gets_claude_codes_payload_once_and_a_rewrite_goes_back_in_the_agents_terms() {
    in_each("./tools/own tool-rewrite", |session| {
        let rules = r#"[{ write = "made/**", redirect-to = "scratch/" }]"#;
        session
            .sandbox
            .run(&format!("config set tool-rewrite.rules '{rules}'"))
            .ok();
        let patch = |files: &[&str]| {
            let sections: Vec<_> = files
                .iter()
                .map(|it| format!("*** Add File: {it}\n+a\n"))
                .collect();
            format!("*** Begin Patch\n{}*** End Patch\n", sections.concat())
        };
        let call = |path: &str| match session.agent {
            "codex" => (
                "apply_patch",
                json!({"command": patch(&[path])}),
                "/hookSpecificOutput/updatedInput",
            ),
            "copilot" => (
                "Write",
                json!({"path": path, "file_text": "a\n"}),
                "/modifiedArgs",
            ),
            "gemini" => (
                "write_file",
                json!({"file_path": path, "content": "a\n"}),
                "/hookSpecificOutput/tool_input",
            ),
            _ => (
                "Write",
                json!({"path": path, "contents": "a\n"}),
                "/updated_input",
            ),
        };
        let (name, input, place) = call("made/a");
        let answer = session.fire(
            Moment::Before,
            &json!({"tool_name": name, "tool_input": input}),
        );
        let root = &session.sandbox.project;
        let (_, moved, _) = call(root.join("scratch/a").to_str().unwrap());
        assert_eq!(answer.pointer(place), Some(&moved), "{answer}");
        let seen = session.sandbox.read(session.sandbox.home.join("calls"));
        let seen: Value = serde_json::from_str(&seen).unwrap();
        assert_eq!(
            [&seen["hook_event_name"], &seen["tool_name"]],
            ["PreToolUse", "Write"]
        );
        assert_eq!(
            seen["tool_input"],
            json!({"file_path": root.join("made/a"), "content": "a\n"})
        );
        for (second, reason) in [("locked.txt", "That file is locked"), ("made/b", "patch")] {
            let both = json!({"tool_name": "apply_patch", "tool_input": {"command": patch(&["a", second])}});
            assert!(session.agent != "codex" || session.refusal(&both).unwrap().contains(reason));
        }
    });
}

#[test]
fn without_the_binary_every_entry_succeeds_and_the_prompt_says_what_to_install() {
    in_each("command-guard verify-gate", |session| {
        for file in [settings_of("claude"), settings_of(session.agent)] {
            let entries = session.sandbox.read(file);
            session.sandbox.write(
                file,
                entries.replace("\"hookpack hook", "\"/nowhere/hookpack hook"),
            );
        }
        // Codex and Cursor carry on after a failure, and Cursor has no way to tell the user.
        let moments: &[Moment] = match session.agent {
            "codex" => &[],
            "copilot" => &[Moment::Before],
            "gemini" => &[Moment::Before, Moment::After, Moment::Stop],
            _ => return,
        };
        for moment in moments {
            let said = session.outputs(*moment, &json!({})).concat();
            assert!(said.contains("hookpack did not run"), "{said}");
        }
        let said = session.outputs(Moment::Prompt, &json!({}));
        assert!(!said.is_empty() && said.iter().all(|it| it.contains("Install hookpack")));
    });
}

#[test]
fn copilots_final_message_is_waited_for_and_missed_aloud() {
    let sandbox = project();
    sandbox.run("install evidence-gate --agent copilot").ok();
    let session = Session::new("copilot", &sandbox);
    let transcript = sandbox.home.join("events.jsonl");
    let stop = json!({"transcript_path": transcript});
    session.run("touch src/new.py", Some(0));
    let said = session.outputs(Moment::Stop, &stop).concat();
    assert!(said.contains("could not read Copilot's final"), "{said}");

    let lines = [
        json!({"type": "assistant.message", "data": {"content": "All tests pass."}}),
        json!({"timestamp": "2027", "data": {"hookType": "agentStop"}}),
    ];
    let answer = std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(std::time::Duration::from_millis(300));
            sandbox.write(&transcript, format!("{}\n{}\n", lines[0], lines[1]));
        });
        session.fire(Moment::Stop, &stop)
    });
    assert_eq!(answer["decision"], "block", "{answer}");
}

#[test]
fn a_check_gets_no_more_time_than_the_agents_own_entry_has() {
    let sandbox = project();
    sandbox.write(".claude/verify.txt", "sleep 60\n");
    sandbox.run("install verify-gate --agent gemini").ok();
    let mut settings: Value = serde_json::from_str(&sandbox.read(settings_of("gemini"))).unwrap();
    settings["hooks"]["AfterAgent"][0]["hooks"][0]["timeout"] = 4000.into();
    sandbox.write(settings_of("gemini"), settings.to_string());
    let session = Session::new("gemini", &sandbox);
    session.run("touch src/new.py", Some(0));
    let said = session.outputs(Moment::Stop, &json!({})).concat();
    assert!(said.contains("`hookpack install`"), "{said}");
}
