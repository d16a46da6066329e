//! Reading the client's JSON into an [`Event`].

use std::fmt;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::event::{
    Dialect, Event, EventKind, Mode, StartSource, Stop, Tool, ToolCall, ToolFailure, ToolResult,
};

/// The largest payload that a hook reads, in bytes.
pub const MAX_PAYLOAD: usize = 64 << 20;

#[derive(Debug)]
#[non_exhaustive]
pub enum PayloadError {
    TooLarge,
    /// Not a hook payload at all. Gates stay silent: no client is listening.
    Malformed,
}

impl fmt::Display for PayloadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => write!(
                f,
                "the payload is over the limit of {} MiB",
                MAX_PAYLOAD >> 20
            ),
            Self::Malformed => f.write_str("stdin is not a hook payload"),
        }
    }
}

impl std::error::Error for PayloadError {}

#[derive(Deserialize)]
struct Payload<'a> {
    hook_event_name: String,
    session_id: Option<String>,
    cwd: Option<PathBuf>,
    prompt_id: Option<String>,
    permission_mode: Option<String>,
    agent_id: Option<String>,
    agent_type: Option<String>,
    source: Option<String>,
    prompt: Option<String>,
    tool_name: Option<String>,
    tool_input: Option<Box<RawValue>>,
    #[serde(borrow)]
    tool_response: Option<&'a RawValue>,
    error: Option<String>,
    is_interrupt: Option<bool>,
    stop_hook_active: Option<bool>,
    background_tasks: Option<Vec<IgnoredAny>>,
}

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
    pattern: Option<String>,
    path: Option<PathBuf>,
    glob: Option<String>,
    output_mode: Option<String>,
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

impl Event {
    pub fn parse(bytes: &[u8]) -> Result<Self, PayloadError> {
        if bytes.len() > MAX_PAYLOAD {
            return Err(PayloadError::TooLarge);
        }
        let text = String::from_utf8_lossy(bytes);
        let text = without_lone_surrogates(text.trim_start_matches('\u{feff}'));
        let mut payload: Payload =
            serde_json::from_str(&text).map_err(|_| PayloadError::Malformed)?;
        let kind = payload.kind()?;
        Ok(Self {
            name: payload.hook_event_name,
            session_id: payload.session_id.unwrap_or_default(),
            cwd: payload
                .cwd
                .or_else(|| std::env::current_dir().ok())
                .unwrap_or_default(),
            prompt_id: payload.prompt_id,
            mode: match payload.permission_mode.as_deref() {
                Some("plan") => Mode::Plan,
                Some("bypassPermissions" | "dontAsk") => Mode::Unattended,
                _ => Mode::Ordinary,
            },
            agent_id: payload.agent_id,
            kind,
        })
    }
}

/// The client cuts text by UTF-16 units, which can leave half an emoji: valid JSON, but no `String`.
fn without_lone_surrogates(json: &str) -> std::borrow::Cow<'_, str> {
    let unit = |at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut mended = std::borrow::Cow::Borrowed(json);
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
            Some(0xd800..=0xdfff) => mended.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
    mended
}

impl Payload<'_> {
    fn kind(&mut self) -> Result<EventKind, PayloadError> {
        Ok(match self.hook_event_name.as_str() {
            "SessionStart" => EventKind::SessionStart(match self.source.as_deref() {
                Some("resume" | "fork") => StartSource::Resumed,
                Some("compact") => StartSource::Compacted,
                _ => StartSource::Fresh,
            }),
            "UserPromptSubmit" => {
                let prompt = self.prompt.as_deref().unwrap_or_default();
                EventKind::Prompt {
                    by_person: !prompt.starts_with("<task-notification>"),
                }
            }
            "PreToolUse" | "PreSkillShellCommand" => EventKind::BeforeTool(self.call()?),
            "PostToolUse" => {
                let call = self.call()?;
                let is_shell = matches!(call.tool, Tool::Shell { .. });
                EventKind::AfterTool(
                    call,
                    if is_shell {
                        self.result()
                    } else {
                        ToolResult::default()
                    },
                )
            }
            "PostToolUseFailure" => EventKind::ToolFailed(self.call()?, self.failure()),
            "SubagentStart" => EventKind::SubagentStart,
            "SubagentStop" if self.agent_type.as_deref() == Some("") => EventKind::CompactionStop,
            "Stop" | "SubagentStop" => EventKind::Stop(Stop {
                after_block: self.stop_hook_active == Some(true),
                background_work: self
                    .background_tasks
                    .as_ref()
                    .is_some_and(|tasks| !tasks.is_empty()),
            }),
            "SessionEnd" => EventKind::SessionEnd,
            _ => EventKind::Other,
        })
    }

    fn call(&mut self) -> Result<ToolCall, PayloadError> {
        let name = self.tool_name.as_deref().unwrap_or_default();
        let known = matches!(
            name,
            "Bash" | "PowerShell" | "Monitor" | "Read" | "Grep" | "Write" | "Edit" | "NotebookEdit"
        );
        let input = match &self.tool_input {
            Some(raw) if known => {
                serde_json::from_str(raw.get()).map_err(|_| PayloadError::Malformed)?
            }
            _ => Input::default(),
        };
        Ok(ToolCall {
            tool: input.into_tool(name).unwrap_or(Tool::Other),

            input: self.tool_input.take(),
        })
    }

    fn result(&self) -> ToolResult {
        let response = self
            .tool_response
            .and_then(|raw| serde_json::from_str(raw.get()).ok());
        let mut response: ShellResponse = response.unwrap_or_default();
        if !response.stderr.is_empty() {
            response.stdout = format!("{}\n{}", response.stdout, response.stderr);
        }
        ToolResult {
            output: response.stdout,
            full_output: response.persisted_output_path,
            unfinished: response.interrupted
                || response.background_task_id.is_some()
                || response.timed_out_after_ms.is_some(),
            excused_failure: response.exit_meaning.is_some()
                || response.return_code_interpretation.is_some(),
            is_image: response.is_image,
        }
    }

    fn failure(&self) -> ToolFailure {
        let error = self.error.as_deref().unwrap_or_default();
        let (first, rest) = error.split_once('\n').unwrap_or((error, ""));
        let exit_code = first
            .strip_prefix("Exit code ")
            .and_then(|code| code.trim().parse().ok());
        let cut = |line: &str| {
            line.strip_prefix("... [")?
                .strip_suffix(" characters truncated] ...")?
                .parse()
                .ok()
        };
        ToolFailure {
            exit_code,
            cut_chars: error.lines().find_map(cut).unwrap_or(0),
            output: if exit_code.is_some() { rest } else { error }.to_owned(),
            interrupted: self.is_interrupt == Some(true),
        }
    }
}

impl Input {
    fn into_tool(self, name: &str) -> Option<Tool> {
        Some(match name {
            "Bash" | "Monitor" | "PowerShell" => Tool::Shell {
                dialect: if name == "PowerShell" {
                    Dialect::PowerShell
                } else {
                    Dialect::Bash
                },
                command: self.command?,
                background: name == "Monitor" || self.run_in_background == Some(true),
            },
            "Read" => Tool::Read {
                path: self.file_path?,
            },
            "Grep" => Tool::Grep {
                pattern: self.pattern.unwrap_or_default(),
                path: self.path,
                glob: self.glob,
                shows_content: self.output_mode.as_deref() == Some("content"),
            },
            "Write" => Tool::Write {
                path: self.file_path?,
                content: self.content.unwrap_or_default(),
            },
            "Edit" => Tool::Edit {
                path: self.file_path?,
                old: self.old_string.unwrap_or_default(),
                new: self.new_string.unwrap_or_default(),
                every: self.replace_all == Some(true),
            },
            "NotebookEdit" => Tool::NotebookEdit {
                path: self.notebook_path?,
            },
            _ => return None,
        })
    }
}
