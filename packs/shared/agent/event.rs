//! What happened in an agent, in terms that do not depend on its JSON.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Agent;

/// The largest payload that a hook reads, in bytes.
pub const MAX_PAYLOAD: usize = 64 << 20;

#[derive(Debug)]
#[non_exhaustive]
pub enum PayloadError {
    TooLarge,
    /// Not JSON, or without the name of an event.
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

/// One call of a hook.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Event {
    /// The event's name, such as `PreToolUse`.
    pub name: String,
    pub session_id: String,
    /// Where the agent is now. It follows `cd` and worktrees.
    pub cwd: PathBuf,
    /// Identifies the turn, across Stop blocks. Absent before the first prompt and in old clients.
    pub(crate) prompt_id: Option<String>,
    pub(crate) mode: Mode,
    /// Set inside a subagent.
    pub(crate) subagent_id: Option<String>,
    /// The prompt's text on a prompt, and the agent's final message on a stop, if the agent sends it.
    pub(crate) message: Option<String>,
    pub(super) agent: Agent,
    /// What a hook's matcher is compared with, such as the tool's name.
    pub(super) matched: Option<String>,
    /// The agent would put a question to a person, rather than refuse or wave it through.
    pub(super) can_ask: bool,
    pub(crate) kind: EventKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// The agent may read but not edit.
    Plan,
    /// Nobody is there to answer a permission prompt.
    Unattended,
    Ordinary,
}

#[derive(Debug, Clone)]
pub(crate) enum EventKind {
    SessionStart(StartSource),
    /// A turn opens. `by_person` is false when a finished background task opened it.
    Prompt {
        by_person: bool,
    },
    /// A tool is about to run, or a skill is about to run a shell command.
    BeforeTool(ToolCall),
    /// A tool returned or failed; the result says which.
    AfterTool(ToolCall, ToolResult),
    SubagentStart,
    /// The agent wants to stop; a subagent, if the event has a `subagent_id`.
    Stop(Stop),
    /// The summariser of a compaction stopped, which the client reports as a nameless subagent.
    CompactionStop,
    /// The agent calls for a person; `matched` says why.
    Notification,
    /// The model's API failed, which ends the turn without a stop.
    ApiError,
    SessionEnd,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum StartSource {
    /// A conversation with no past: at start-up or after `/clear`.
    Fresh,
    Resumed,
    Compacted,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Stop {
    /// Some hook has already blocked a stop in this turn.
    pub after_block: bool,
    /// Shells or subagents are still running.
    pub background_work: bool,
}

/// A tool's input, with each field as it was sent.
pub(super) type RawInput = BTreeMap<String, Box<RawValue>>;

#[derive(Debug, Clone)]
pub(crate) struct ToolCall {
    /// The same before and after the call, if the agent gives one.
    pub id: Option<String>,
    pub name: String,
    pub tool: Tool,
    /// The input as sent, so that a rewrite keeps the fields that it does not know.
    pub(super) input: Option<Box<RawValue>>,
}

/// A tool and its input. Paths are as the agent gave them: maybe relative, maybe with `~`.
#[derive(Debug, Clone)]
pub(crate) enum Tool {
    /// Bash, PowerShell, Monitor or a skill's command.
    Shell {
        dialect: ShellKind,
        command: String,
        background: bool,
    },
    Read {
        path: PathBuf,
    },
    Grep {
        pattern: String,
        path: Option<PathBuf>,
        glob: Option<String>,
        shows_content: bool,
    },
    /// An edit tool, or a patch.
    Edit(Vec<FileChange>),
    /// A tool of an MCP server, with its arguments as a JSON object.
    Server {
        server: String,
        tool: String,
        arguments: String,
    },
    /// The agent leaves its worktree and removes it, with whatever is not merged.
    DiscardWorktree,
    /// A known tool whose input is not as expected, with the cause. It may do anything.
    Unreadable(String),
    Other,
}

#[derive(Debug, Clone)]
pub(crate) struct FileChange {
    pub path: PathBuf,
    pub kind: ChangeKind,
}

#[derive(Debug, Clone)]
pub(crate) enum ChangeKind {
    /// The file gets this content, whatever it had.
    Write(String),
    Replace {
        old: String,
        new: String,
        every: bool,
    },
    /// A part of it changes, in a way that the call does not spell out.
    Amend,
    Delete,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ShellKind {
    Bash,
    PowerShell,
}

/// How a call ended, as a whole.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Exit {
    Passed,
    /// With the exit status, if there was one.
    Failed(Option<i32>),
    /// It went to the background, timed out or was interrupted, or the agent does not say.
    #[default]
    Unknown,
}

#[derive(Debug, Default, Clone)]
pub(crate) struct ToolResult {
    pub exit: Exit,
    /// A shell command's two streams together; only their start, when `full_output` is set.
    pub output: String,
    /// Where the agent kept output that was too long to pass.
    pub full_output: Option<PathBuf>,
    /// How many characters the agent says that it cut from the output.
    pub cut_chars: usize,
    /// The command was sent to the background, timed out or was interrupted.
    pub unfinished: bool,
    /// The output is text, and a reply may put other text in its place.
    pub replaceable: bool,
}

impl Tool {
    /// The files that an edit names.
    pub(crate) fn written_paths(&self) -> impl Iterator<Item = &Path> {
        let changes = match self {
            Self::Edit(changes) => changes.as_slice(),
            _ => &[],
        };
        changes.iter().map(|change| change.path.as_path())
    }
}

impl Event {
    pub(crate) fn call(&self) -> Option<&ToolCall> {
        match &self.kind {
            EventKind::BeforeTool(call) | EventKind::AfterTool(call, _) => Some(call),
            _ => None,
        }
    }

    /// The shell command or the path that a tool event is about.
    pub fn subject(&self) -> Option<Cow<'_, str>> {
        match &self.call()?.tool {
            Tool::Shell { command, .. } => Some(command.into()),
            Tool::Read { path } => Some(path.to_string_lossy()),
            tool => tool.written_paths().next().map(Path::to_string_lossy),
        }
    }

    pub(crate) fn can_ask(&self) -> bool {
        self.can_ask
    }

    /// Whether the agent shows the user a notice given now.
    pub(crate) fn shows_notices(&self) -> bool {
        !matches!(
            self.kind,
            EventKind::SessionStart(_) | EventKind::SessionEnd
        )
    }
}
