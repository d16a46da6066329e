//! A stand-in for the client that plays one conversation against the installed entries.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use super::Sandbox;
use super::entries::{self, Entry};

#[expect(clippy::struct_field_names, reason = "the ids have the client's names")]
pub struct Agent<'a> {
    sandbox: &'a Sandbox,
    /// What follows `hookpack hook`: the packs under test, and any flags. Empty for all that is installed.
    hook: String,
    pub session_id: String,
    pub cwd: PathBuf,
    pub mode: &'static str,
    /// Set this to act as a subagent.
    pub agent_id: Option<String>,
    prompt_id: Option<String>,
    /// The call that was proposed and has not returned.
    call_id: Mutex<Option<String>>,
    blocked: bool,
}

/// A hook's reply, taken apart.
#[derive(Debug, Default, PartialEq)]
pub struct Answer {
    /// `block`, `deny`, `ask` or empty.
    pub decision: String,
    pub reason: String,
    /// For the agent.
    pub context: String,
    /// For the user.
    pub notice: String,
    pub json: Value,
}

fn fresh_id(kind: &str) -> String {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    format!("{kind}-{}", NEXT.fetch_add(1, Ordering::Relaxed))
}

impl<'a> Agent<'a> {
    /// A conversation in which no event has fired yet.
    pub fn new(sandbox: &'a Sandbox, hook: &str) -> Self {
        Self {
            sandbox,
            hook: hook.into(),
            session_id: fresh_id("session"),
            cwd: sandbox.project.clone(),
            mode: "default",
            agent_id: None,
            prompt_id: None,
            call_id: Mutex::default(),
            blocked: false,
        }
    }

    /// A conversation that has started and had its first prompt.
    pub fn in_turn(sandbox: &'a Sandbox, hook: &str) -> Self {
        let mut agent = Self::new(sandbox, hook);
        agent.start("startup");
        agent.prompt("Go.");
        agent
    }

    pub fn payload(&self, event: &str, fields: Value) -> Vec<u8> {
        let mut payload = json!({
            "hook_event_name": event, "session_id": self.session_id, "cwd": self.cwd,
            "permission_mode": self.mode,
        });
        if let Some(id) = &self.prompt_id {
            payload["prompt_id"] = json!(id);
        }
        if let Some(id) = &self.agent_id {
            payload["agent_id"] = json!(id);
            payload["agent_type"] = json!("general-purpose");
        }
        let Value::Object(fields) = fields else {
            panic!("fields must be an object")
        };
        payload.as_object_mut().unwrap().extend(fields);
        serde_json::to_vec(&payload).unwrap()
    }

    /// The hook as the client would start it.
    pub fn command(&self) -> Command {
        self.command_with(&self.hook)
    }

    fn command_with(&self, arguments: &str) -> Command {
        let mut command = self.sandbox.hookpack(&format!("hook {arguments}"));
        command
            .current_dir(&self.cwd)
            .env("CLAUDE_PROJECT_DIR", &self.sandbox.project);
        command
    }

    #[track_caller]
    pub fn fire(&self, event: &str, fields: Value) -> Answer {
        let payload = self.payload(event, fields);
        let mut answer = Answer::default();
        for Entry { arguments } in entries::firing(self.sandbox, &self.hook, &payload) {
            let ran = self
                .sandbox
                .finish(&mut self.command_with(&arguments), &payload);
            answer.add(Answer::read(event, &ran.ok().stdout));
        }
        answer
    }

    pub fn start(&self, source: &str) -> Answer {
        self.fire("SessionStart", json!({"source": source}))
    }

    pub fn prompt(&mut self, text: &str) -> Answer {
        (self.prompt_id, self.blocked) = (Some(fresh_id("prompt")), false);
        self.fire("UserPromptSubmit", json!({"prompt": text}))
    }

    /// PreToolUse alone: nothing is run.
    pub fn proposes(&self, tool: &str, input: &Value) -> Answer {
        let id = self.call_id.lock().unwrap().insert(fresh_id("use")).clone();
        self.fire(
            "PreToolUse",
            json!({"tool_name": tool, "tool_input": input, "tool_use_id": id}),
        )
    }

    fn returning_call(&self) -> String {
        let id = self.call_id.lock().unwrap().take();
        id.unwrap_or_else(|| fresh_id("use"))
    }

    /// PostToolUse alone.
    pub fn used(&self, tool: &str, input: &Value, response: &Value) -> Answer {
        let call = json!({"tool_name": tool, "tool_input": input, "tool_response": response, "tool_use_id": self.returning_call()});
        self.fire("PostToolUse", call)
    }

    /// Writes a file as the Write tool would, and returns the answer to PostToolUse.
    pub fn write(&self, path: &str, content: &str) -> Answer {
        let path = self.cwd.join(path);
        let input = json!({"file_path": path, "content": content});
        self.proposes("Write", &input);
        self.sandbox.write(&path, content);
        self.used("Write", &input, &json!({}))
    }

    /// Really runs a harmless command, and returns the answer to the event that follows it.
    pub fn bash(&self, script: &str) -> Answer {
        let input = json!({"command": script});
        self.proposes("Bash", &input);
        let mut shell = self.sandbox.command("bash");
        let ran = self
            .sandbox
            .finish(shell.args(["-c", script]).current_dir(&self.cwd), b"");
        let output = ran.stdout + &ran.stderr;
        if ran.code == 0 {
            return self.used(
                "Bash",
                &input,
                &json!({"stdout": output, "stderr": "", "interrupted": false}),
            );
        }
        let error = format!("Exit code {}\n{output}", ran.code);
        self.fire(
            "PostToolUseFailure",
            json!({"tool_name": "Bash", "tool_input": input, "error": error, "tool_use_id": self.returning_call()}),
        )
    }

    #[track_caller]
    pub fn stop(&mut self) -> Answer {
        let event = if self.agent_id.is_some() {
            "SubagentStop"
        } else {
            "Stop"
        };
        let answer = self.fire(
            event,
            json!({"stop_hook_active": self.blocked, "background_tasks": []}),
        );
        self.blocked |= answer.decision == "block";
        answer
    }
}

impl Answer {
    /// Reads a hook's stdout, failing on anything that the client would drop.
    #[track_caller]
    pub fn read(event: &str, stdout: &str) -> Self {
        if stdout.is_empty() {
            return Self::default();
        }
        let json: Value = serde_json::from_str(stdout).unwrap();
        let specific = &json["hookSpecificOutput"];
        assert!(
            specific.is_null() || specific["hookEventName"] == event,
            "{stdout}"
        );
        assert_ne!(specific["permissionDecision"], "allow");
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        Self {
            decision: text(&json["decision"]) + &text(&specific["permissionDecision"]),
            reason: text(&json["reason"]) + &text(&specific["permissionDecisionReason"]),
            context: text(&specific["additionalContext"]),
            notice: text(&json["systemMessage"]),
            json,
        }
    }

    /// Adds what another entry said to the same event.
    fn add(&mut self, other: Self) {
        if self.decision.is_empty() || other.decision == "deny" {
            self.decision = other.decision;
        }
        self.reason += &other.reason;
        self.context += &other.context;
        self.notice += &other.notice;
        if !other.json.is_null() {
            self.json = other.json;
        }
    }

    #[track_caller]
    pub fn assert_silent(&self) {
        assert!(self.json.is_null(), "not silent: {}", self.json);
    }

    /// Asserts that the agent is held back, with these words in the reason.
    #[track_caller]
    pub fn assert_blocks(&self, words: &str) {
        assert!(
            !self.decision.is_empty() && self.reason.contains(words),
            "no block with {words:?}: {}",
            self.json
        );
    }

    /// Asserts that the user is told these words.
    #[track_caller]
    pub fn assert_tells(&self, words: &str) {
        assert!(
            self.notice.contains(words),
            "the user is not told {words:?}: {}",
            self.json
        );
    }
}
