//! Claude Code.

mod lint;
pub mod matcher;
mod payload;
mod render;
pub mod sample;
mod script_reply;
pub mod vocabulary;

pub(super) use payload::{parse, retargeted, without_lone_surrogates};
pub(super) use render::{SPECIFIC, render};

/// The other agents' profiles say only how they differ from this one.
pub(super) const PROFILE: super::Profile = super::Profile {
    name: "claude",
    title: "Claude Code",
    programs: &["claude"],
    folder: ".claude",
    user_folder: ".claude",
    folder_variable: "CLAUDE_CONFIG_DIR",
    start_variable: "CLAUDE_PROJECT_DIR",
    bash_variable: "CLAUDE_CODE_GIT_BASH_PATH",
    settings: "settings.json",
    user_settings: "settings.json",
    shape: super::settings::Shape::PLAIN,
    switch_files: &[],
    variable_moves_home: false,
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
    dialect: None,
    asks: true,
    replaces_output: true,
    runs_hooks_at_once: true,
    starts_hooks_in_place: false,
    reviews_entries: false,
    reads_claudes_skills: (true, true),
    trust_step: None,
    obstacles: |_| Ok(Vec::new()),
    limits: &[],
};
