//! What happened in the client, in terms that do not depend on its JSON.

use std::path::PathBuf;

use serde_json::value::RawValue;

/// One call of a hook.
#[derive(Debug)]
#[non_exhaustive]
pub struct Event {
    /// The client's name for the event, such as `PreToolUse`.
    pub name: String,
    pub session_id: String,
    /// Where the agent is now. It follows `cd` and worktrees.
    pub cwd: PathBuf,
    /// Identifies the turn, across Stop blocks. Absent before the first prompt and in old clients.
    pub(crate) prompt_id: Option<String>,
    pub(crate) mode: Mode,
    /// Set inside a subagent.
    pub(crate) agent_id: Option<String>,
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

#[derive(Debug)]
pub(crate) enum EventKind {
    SessionStart(StartSource),
    /// A turn opens. `by_person` is false when a finished background task opened it.
    Prompt {
        by_person: bool,
    },
    /// A tool is about to run, or a skill is about to run a shell command.
    BeforeTool(ToolCall),
    /// A tool returned. For a shell command this does not prove success.
    AfterTool(ToolCall, ToolResult),
    ToolFailed(ToolCall, ToolFailure),
    SubagentStart,
    /// The agent wants to stop; a subagent, if the event has an `agent_id`.
    Stop(Stop),
    /// The summariser of a compaction stopped, which the client reports as a nameless subagent.
    CompactionStop,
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

#[derive(Debug)]
pub(crate) struct ToolCall {
    pub tool: Tool,
    /// The input as sent, so that a rewrite keeps the fields that it does not know.
    pub(super) input: Option<Box<RawValue>>,
}

/// A tool and its input. Paths are as the agent gave them: maybe relative, maybe with `~`.
#[derive(Debug)]
pub(crate) enum Tool {
    /// Bash, PowerShell, Monitor or a skill's command.
    Shell {
        dialect: Dialect,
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
    Write {
        path: PathBuf,
        content: String,
    },
    Edit {
        path: PathBuf,
        old: String,
        new: String,
        every: bool,
    },
    NotebookEdit {
        path: PathBuf,
    },
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Bash,
    PowerShell,
}

/// What a shell tool returned; empty for other tools.
#[derive(Debug, Default)]
pub(crate) struct ToolResult {
    /// Both streams together: the first 30,000 characters, when `full_output` is set.
    pub output: String,
    /// Where the client kept output that was too long to pass.
    pub full_output: Option<PathBuf>,
    /// The command was sent to the background, timed out or was interrupted.
    pub unfinished: bool,
    /// It exited non-zero in a way that the client finds harmless, as `grep` does with no match.
    pub excused_failure: bool,
    pub is_image: bool,
}

#[derive(Debug)]
pub(crate) struct ToolFailure {
    pub exit_code: Option<i32>,
    /// The output. The client has already cut the middle and the end from a long one.
    pub output: String,
    /// How many characters the client says that it cut.
    pub cut_chars: usize,
    pub interrupted: bool,
}

impl Tool {
    /// The file that this call changes.
    pub(crate) fn written_path(&self) -> Option<&std::path::Path> {
        match self {
            Self::Write { path, .. } | Self::Edit { path, .. } | Self::NotebookEdit { path } => {
                Some(path)
            }
            _ => None,
        }
    }
}

impl Event {
    pub(crate) fn call(&self) -> Option<&ToolCall> {
        match &self.kind {
            EventKind::BeforeTool(call)
            | EventKind::AfterTool(call, _)
            | EventKind::ToolFailed(call, _) => Some(call),
            _ => None,
        }
    }

    /// The shell command or the path that a tool event is about.
    pub fn subject(&self) -> Option<std::borrow::Cow<'_, str>> {
        match &self.call()?.tool {
            Tool::Shell { command, .. } => Some(command.into()),
            Tool::Read { path } => Some(path.to_string_lossy()),
            tool => tool.written_path().map(std::path::Path::to_string_lossy),
        }
    }

    /// Whether the client would put a question to a person, rather than refuse or wave it through.
    pub(crate) fn can_ask(&self) -> bool {
        self.name == "PreToolUse" && self.mode != Mode::Unattended
    }

    /// Whether the client shows the user a notice given now.
    pub(crate) fn shows_notices(&self) -> bool {
        !matches!(
            self.kind,
            EventKind::SessionStart(_) | EventKind::SessionEnd
        )
    }
}
