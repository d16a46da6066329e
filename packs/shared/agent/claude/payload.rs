//! Reading Claude Code's JSON into an [`Event`].

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::{RawValue, to_raw_value};

use super::vocabulary::{self, BEFORE_TOOL};
use crate::shared::agent::event::RawInput;
use crate::shared::agent::translate::{AGENT_FIELD, FURTHER_CALLS};
use crate::shared::agent::{
    Agent, ChangeKind, Event, EventKind, Exit, FileChange, Mode, PayloadError, ShellKind,
    StartSource, Stop, Tool, ToolCall, ToolResult,
};

/// Fields are read one by one, so that one of an unexpected type does not cost the event.
#[derive(Deserialize)]
struct Payload<'a>(#[serde(borrow)] HashMap<String, &'a RawValue>);

#[derive(Default, Deserialize)]
struct Input {
    command: Option<String>,
    run_in_background: Option<bool>,
    file_path: Option<PathBuf>,
    notebook_path: Option<PathBuf>,
    content: Option<String>,
    old_string: Option<String>,
    new_string: Option<String>,
    replace_all: Option<bool>,
    /// Only in a call that is translated from another agent's.
    deletes: Option<bool>,
    pattern: Option<String>,
    path: Option<PathBuf>,
    glob: Option<String>,
    output_mode: Option<String>,
    action: Option<String>,
    discard_changes: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ShellResponse {
    stdout: String,
    stderr: String,
    interrupted: bool,
    is_image: bool,
    background_task_id: Option<IgnoredAny>,
    timed_out_after_ms: Option<IgnoredAny>,
    exit_meaning: Option<IgnoredAny>,
    return_code_interpretation: Option<IgnoredAny>,
    persisted_output_path: Option<PathBuf>,
}

pub fn parse(text: &str) -> Result<Event, PayloadError> {
    let text = without_lone_surrogates(text);
    let payload: Payload = serde_json::from_str(&text).map_err(|_| PayloadError::Malformed)?;
    let name = payload.text("hook_event_name");
    let name = name.ok_or(PayloadError::Malformed)?;
    let mode = match payload.text("permission_mode").as_deref() {
        Some("plan") => Mode::Plan,
        Some("bypassPermissions" | "dontAsk") => Mode::Unattended,
        _ => Mode::Ordinary,
    };
    let agent = payload.agent();
    let cwd = payload.get("cwd").or_else(|| std::env::current_dir().ok());
    let message = payload.text(match name.as_str() {
        "UserPromptSubmit" => "prompt",
        _ => "last_assistant_message",
    });
    Ok(Event {
        session_id: payload.text("session_id").unwrap_or_default(),
        cwd: cwd.unwrap_or_default(),
        prompt_id: payload.text("prompt_id"),
        subagent_id: payload.text("agent_id"),
        agent,
        matched: vocabulary::matched_field(&name).and_then(|field| payload.text(field)),
        can_ask: name == BEFORE_TOOL && mode != Mode::Unattended && agent.profile().asks,
        kind: payload.kind(&name, message.as_deref()),
        message,
        mode,
        name,
    })
}

/// The client cuts text by UTF-16 units, which can leave half an emoji: valid JSON, but no `String`.
pub fn without_lone_surrogates(json: &str) -> std::borrow::Cow<'_, str> {
    let unit = |at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut fixed = std::borrow::Cow::Borrowed(json);
    let mut next = 0;
    // Not memchr, whose first use asks the processor for its features: slow in a virtual machine.
    for (at, _) in json.match_indices('\\') {
        if at < next {
            continue;
        }
        next = at + 2;
        match unit(at) {
            Some(0xd800..=0xdbff) if matches!(unit(at + 6), Some(0xdc00..=0xdfff)) => {
                next = at + 12;
            }
            Some(0xd800..=0xdfff) => fixed.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
    fixed
}

impl<'a> Payload<'a> {
    fn get<T: Deserialize<'a>>(&self, field: &str) -> Option<T> {
        serde_json::from_str(self.0.get(field)?.get()).ok()
    }

    fn text(&self, field: &str) -> Option<String> {
        self.get(field)
    }

    fn agent(&self) -> Agent {
        self.get(AGENT_FIELD).unwrap_or_default()
    }

    fn kind(&self, event: &str, message: Option<&str>) -> EventKind {
        match event {
            "SessionStart" => EventKind::SessionStart(match self.text("source").as_deref() {
                Some("resume" | "fork") => StartSource::Resumed,
                Some("compact") => StartSource::Compacted,
                _ => StartSource::Fresh,
            }),
            "UserPromptSubmit" => EventKind::Prompt {
                by_person: !message.is_some_and(|text| text.starts_with("<task-notification>")),
            },
            "PreToolUse" | "PreSkillShellCommand" => EventKind::BeforeTool(self.call()),
            "PostToolUse" => {
                let call = self.call();
                let result = self.result(&call.tool);
                EventKind::AfterTool(call, result)
            }
            "PostToolUseFailure" => EventKind::AfterTool(self.call(), self.failure()),
            "SubagentStart" => EventKind::SubagentStart,
            "SubagentStop" if self.text("agent_type").as_deref() == Some("") => {
                EventKind::CompactionStop
            }
            "Stop" | "SubagentStop" => {
                let tasks: Option<Vec<IgnoredAny>> = self.get("background_tasks");
                EventKind::Stop(Stop {
                    after_block: self.get("stop_hook_active") == Some(true),
                    background_work: tasks.is_some_and(|tasks| !tasks.is_empty()),
                })
            }
            "Notification" => EventKind::Notification,
            "StopFailure" => EventKind::ApiError,
            "SessionEnd" => EventKind::SessionEnd,
            _ => EventKind::Other,
        }
    }

    fn call(&self) -> ToolCall {
        let name = self.text("tool_name").unwrap_or_default();
        let input = self.0.get("tool_input").copied();
        let mut tool = tool(&name, input.map_or("{}", RawValue::get))
            .unwrap_or_else(|cause| Tool::Unreadable(format!("{name}'s input {cause}")));
        if let Tool::Edit(changes) = &mut tool {
            for further in self.get::<Vec<Payload>>(FURTHER_CALLS).unwrap_or_default() {
                if let Tool::Edit(more) = further.call().tool {
                    changes.extend(more);
                }
            }
        }
        ToolCall {
            id: self.text("tool_use_id"),
            tool,
            input: input.map(RawValue::to_owned),
            name,
        }
    }

    /// The event after a tool also comes for a command that is still running, or `grep` with no match.
    fn result(&self, tool: &Tool) -> ToolResult {
        let &Tool::Shell { background, .. } = tool else {
            return ToolResult {
                exit: Exit::Passed,
                ..ToolResult::default()
            };
        };
        let Some(mut response) = self.get::<ShellResponse>("tool_response") else {
            return ToolResult::default();
        };
        if !response.stderr.is_empty() {
            response.stdout = format!("{}\n{}", response.stdout, response.stderr);
        }
        let unfinished = background
            || response.interrupted
            || response.background_task_id.is_some()
            || response.timed_out_after_ms.is_some();
        let is_excused =
            response.exit_meaning.is_some() || response.return_code_interpretation.is_some();
        ToolResult {
            exit: if unfinished || is_excused {
                Exit::Unknown
            } else {
                Exit::Passed
            },
            output: response.stdout,
            full_output: response.persisted_output_path,
            cut_chars: 0,
            unfinished,
            replaceable: !response.is_image && self.agent().profile().replaces_output,
        }
    }

    fn failure(&self) -> ToolResult {
        let error = self.text("error").unwrap_or_default();
        let (first, rest) = error.split_once('\n').unwrap_or((&error, ""));
        let code = first.strip_prefix("Exit code ");
        let code = code.and_then(|code| code.trim().parse().ok());
        let cut = |line: &str| {
            let count = line.strip_prefix("... [")?;
            count
                .strip_suffix(" characters truncated] ...")?
                .parse()
                .ok()
        };
        let unfinished = self.get("is_interrupt") == Some(true);
        ToolResult {
            exit: if unfinished {
                Exit::Unknown
            } else {
                Exit::Failed(code)
            },
            cut_chars: error.lines().find_map(cut).unwrap_or(0),
            output: if code.is_some() { rest } else { &error }.to_owned(),
            unfinished,
            ..ToolResult::default()
        }
    }
}

fn tool(name: &str, input: &str) -> Result<Tool, String> {
    let read = || serde_json::from_str::<Input>(input).map_err(|error| format!("is odd: {error}"));
    let path = |path: Option<PathBuf>| path.ok_or("names no file");
    let edit = |path, kind| Tool::Edit(vec![FileChange { path, kind }]);
    Ok(match name {
        "Bash" | "Monitor" | "PowerShell" => {
            let input = read()?;
            // Monitor can also listen to a socket, and then runs nothing.
            if name == "Monitor" && input.command.is_none() {
                return Ok(Tool::Other);
            }
            Tool::Shell {
                dialect: if name == "PowerShell" {
                    ShellKind::PowerShell
                } else {
                    ShellKind::Bash
                },
                command: input.command.ok_or("has no command")?,
                background: name == "Monitor" || input.run_in_background == Some(true),
            }
        }
        "Read" => Tool::Read {
            path: path(read()?.file_path)?,
        },
        "Grep" => {
            let input = read()?;
            Tool::Grep {
                pattern: input.pattern.unwrap_or_default(),
                path: input.path,
                glob: input.glob,
                shows_content: input.output_mode.as_deref() == Some("content"),
            }
        }
        "Write" => {
            let input = read()?;
            let kind = match input.deletes {
                Some(true) => ChangeKind::Delete,
                _ => ChangeKind::Write(input.content.unwrap_or_default()),
            };
            edit(path(input.file_path)?, kind)
        }
        "Edit" => {
            let input = read()?;
            let kind = input
                .old_string
                .map_or(ChangeKind::Amend, |old| ChangeKind::Replace {
                    old,
                    new: input.new_string.unwrap_or_default(),
                    every: input.replace_all == Some(true),
                });
            edit(path(input.file_path)?, kind)
        }
        "NotebookEdit" => edit(path(read()?.notebook_path)?, ChangeKind::Amend),
        "ExitWorktree" => match read()? {
            Input {
                action: Some(action),
                discard_changes: Some(true),
                ..
            } if action == "remove" => Tool::DiscardWorktree,
            _ => Tool::Other,
        },
        _ => match name
            .strip_prefix("mcp__")
            .and_then(|it| it.split_once("__"))
        {
            Some((server, tool)) => Tool::Server {
                server: server.to_owned(),
                tool: tool.to_owned(),
                arguments: input.to_owned(),
            },
            None => Tool::Other,
        },
    })
}

/// The call's input with another command or path. Every other field is kept as it came.
pub(crate) fn retargeted(call: &ToolCall, target: &str) -> Option<Box<RawValue>> {
    let field = match (&call.tool, call.name.as_str()) {
        (Tool::Shell { .. }, _) => "command",
        (_, "NotebookEdit") => "notebook_path",
        _ => "file_path",
    };
    let mut input: RawInput = serde_json::from_str(call.input.as_ref()?.get()).ok()?;
    input.insert(field.to_owned(), to_raw_value(target).ok()?);
    to_raw_value(&input).ok()
}
