//! Claude Code's events and tools by name. Packs are written in these, for every agent.

pub use super::matcher::plain_names;

pub const SESSION_START: &str = "SessionStart";
pub const PROMPT: &str = "UserPromptSubmit";
pub const BEFORE_TOOL: &str = "PreToolUse";
pub const BEFORE_SKILL_COMMAND: &str = "PreSkillShellCommand";
pub const AFTER_TOOL: &str = "PostToolUse";
pub const TOOL_FAILED: &str = "PostToolUseFailure";
pub const SUBAGENT_START: &str = "SubagentStart";
pub const SUBAGENT_STOP: &str = "SubagentStop";
pub const STOP: &str = "Stop";
/// Its hook answers with the new worktree's path, as plain text.
pub(super) const WORKTREE_CREATE: &str = "WorktreeCreate";

/// With one of these set, the client runs no hook of a user's or a project's.
pub const NO_HOOKS_VARIABLES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];

/// What a hook's exit status 2 does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Refusal {
    Deny,
    Permission,
    Block,
    /// The agent is told, but nothing is held back.
    Feedback,
    /// Only the user is told.
    Notice,
}

/// What an event's matcher is compared with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Matched {
    /// The client ignores a matcher here.
    Nothing,
    Tool,
    /// Another field of the event, such as `source`.
    Other,
}

const EVENTS: [(&str, Matched, Refusal); 31] = [
    ("ConfigChange", Matched::Other, Refusal::Block),
    ("CwdChanged", Matched::Nothing, Refusal::Notice),
    ("Elicitation", Matched::Other, Refusal::Block),
    ("ElicitationResult", Matched::Other, Refusal::Block),
    ("FileChanged", Matched::Other, Refusal::Notice),
    ("InstructionsLoaded", Matched::Other, Refusal::Notice),
    ("MessageDisplay", Matched::Nothing, Refusal::Notice),
    ("Notification", Matched::Other, Refusal::Notice),
    ("PermissionDenied", Matched::Tool, Refusal::Notice),
    ("PermissionRequest", Matched::Tool, Refusal::Permission),
    ("PostCompact", Matched::Other, Refusal::Notice),
    ("PostToolBatch", Matched::Nothing, Refusal::Block),
    ("PostToolUse", Matched::Tool, Refusal::Block),
    ("PostToolUseFailure", Matched::Tool, Refusal::Feedback),
    ("PreCompact", Matched::Other, Refusal::Block),
    ("PreSkillShellCommand", Matched::Tool, Refusal::Deny),
    ("PreToolUse", Matched::Tool, Refusal::Deny),
    ("SessionEnd", Matched::Other, Refusal::Notice),
    ("SessionStart", Matched::Other, Refusal::Notice),
    ("Setup", Matched::Other, Refusal::Notice),
    ("Stop", Matched::Nothing, Refusal::Block),
    ("StopFailure", Matched::Other, Refusal::Notice),
    ("SubagentStart", Matched::Other, Refusal::Notice),
    ("SubagentStop", Matched::Other, Refusal::Block),
    ("TaskCompleted", Matched::Nothing, Refusal::Block),
    ("TaskCreated", Matched::Nothing, Refusal::Block),
    ("TeammateIdle", Matched::Nothing, Refusal::Block),
    ("UserPromptExpansion", Matched::Other, Refusal::Block),
    ("UserPromptSubmit", Matched::Nothing, Refusal::Block),
    ("WorktreeCreate", Matched::Nothing, Refusal::Block),
    ("WorktreeRemove", Matched::Nothing, Refusal::Notice),
];

/// Every event that the client is known to fire.
pub fn events() -> impl Iterator<Item = (&'static str, Matched)> {
    EVENTS.iter().map(|&(name, matched, _)| (name, matched))
}

/// The client's own tools. Others come from MCP servers, as `mcp__SERVER__TOOL`.
pub fn tools() -> impl Iterator<Item = &'static str> {
    "Agent AskUserQuestion Bash Edit EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree Glob Grep Monitor \
     NotebookEdit PowerShell Read Skill Task TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TodoWrite \
     WebFetch WebSearch Write"
        .split(' ')
}

/// The field of the payload that an event's matcher is compared with, where that is known.
pub(super) fn matched_field(event: &str) -> Option<&'static str> {
    Some(match event {
        "ConfigChange" | SESSION_START => "source",
        "Elicitation" | "ElicitationResult" => "mcp_server_name",
        "InstructionsLoaded" => "load_reason",
        "Notification" => "notification_type",
        "PostCompact" | "PreCompact" | "Setup" => "trigger",
        "SessionEnd" => "reason",
        "StopFailure" => "error",
        "SubagentStart" | SUBAGENT_STOP => "agent_type",
        "UserPromptExpansion" => "command_name",
        _ if events().any(|known| known == (event, Matched::Tool)) => "tool_name",
        _ => return None,
    })
}

pub(super) fn refusal_at(event: &str) -> Refusal {
    EVENTS
        .iter()
        .find(|(name, ..)| *name == event)
        .map_or(Refusal::Block, |&(.., refusal)| refusal)
}

/// Whether a hook's plain stdout reaches the agent.
pub(super) fn takes_plain_context(event: &str) -> bool {
    matches!(
        event,
        "SessionStart" | "UserPromptSubmit" | "UserPromptExpansion"
    )
}

/// The seconds that the client gives an entry with no `timeout`.
pub fn default_timeout(event: &str) -> u64 {
    match event {
        "SessionEnd" => 1,
        "UserPromptSubmit" => 30,
        _ => 600,
    }
}

/// Where a plugin lists its hooks, and the variable by which they name the plugin's folder.
pub const PLUGIN_HOOKS: &str = "hooks/hooks.json";
pub const PLUGIN_VARIABLE: &str = "CLAUDE_PLUGIN_ROOT";
