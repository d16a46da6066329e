//! OpenAI's Codex CLI, as measured on 0.177.3.

mod dialect;
mod trust;

use super::Profile;
use super::settings::{Missing, Shape};

pub(super) const PROFILE: Profile = Profile {
    name: "codex",
    title: "Codex",
    programs: &["codex"],
    folder: ".codex",
    user_folder: ".codex",
    folder_variable: "CODEX_HOME",
    settings: "hooks.json",
    user_settings: "hooks.json",
    shape: Shape {
        only_keys: &["hooks", "description"],
        missing: Missing::TellAtPrompt,
        ..Shape::PLAIN
    },
    switch_files: &[".codex/config.toml"],
    credentials: &["CODEX_API_KEY", "OPENAI_API_KEY"],
    dialect: Some(&dialect::DIALECT),
    asks: false,
    replaces_output: false,
    runs_hooks_at_once: true,
    starts_hooks_in_place: true,
    reviews_entries: true,
    reads_claudes_skills: (false, false),
    trust_step: Some(
        "start `codex` in the project, choose \"Trust and continue\", and at \"Hooks need review\" \
         choose \"Trust all and continue\"",
    ),
    obstacles: trust::obstacles,
    limits: &[
        ("command-guard", "it refuses where it would ask"),
        (
            "command-guard",
            "it cannot see what is typed into a running command",
        ),
        (
            "verify-gate evidence-gate",
            "`codex exec` shows none of their notices",
        ),
        (
            "evidence-gate",
            "with --ephemeral, no command counts as passed",
        ),
        (
            "output-trim",
            "it cannot shorten output, and only adds a summary to a failed command's",
        ),
        (
            "session-memory lock-in",
            "skills are typed as $NAME, and take no arguments",
        ),
        ("lock-in", "its reviewer subagent is not offered"),
    ],
    ..super::claude::PROFILE
};
