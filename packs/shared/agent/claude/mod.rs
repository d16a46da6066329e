//! Claude Code.

mod lint;
pub mod matcher;
mod payload;
mod render;
pub mod sample;
mod script_reply;
pub mod vocabulary;

pub(super) use payload::retargeted;

pub(super) const PROFILE: super::Profile = super::Profile {
    title: "Claude Code",
    folder: ".claude",
    folder_variable: "CLAUDE_CONFIG_DIR",
    start_variable: "CLAUDE_PROJECT_DIR",
    bash_variable: "CLAUDE_CODE_GIT_BASH_PATH",
    settings: "settings.json",
    local_settings: "settings.local.json",
    managed_settings: if cfg!(windows) {
        r"C:\Program Files\ClaudeCode\managed-settings.json"
    } else if cfg!(target_os = "macos") {
        "/Library/Application Support/ClaudeCode/managed-settings.json"
    } else {
        "/etc/claude-code/managed-settings.json"
    },
    worktrees: "worktrees",
    credentials: &[
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_AUTH_TOKEN",
        "ANTHROPIC_AWS_API_KEY",
        "ANTHROPIC_CUSTOM_HEADERS",
        "ANTHROPIC_FOUNDRY_API_KEY",
        "ANTHROPIC_FOUNDRY_AUTH_TOKEN",
        "AWS_BEARER_TOKEN_BEDROCK",
        "CLAUDE_CODE_CLIENT_KEY",
        "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE",
        "CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
        "CLAUDE_CODE_OAUTH_TOKEN",
        "CLAUDE_CODE_SESSION_ACCESS_TOKEN",
    ],
    parse: payload::parse,
    render: render::render,
};
