//! Cursor, from its documentation alone: it needs an account, so this has never been run against it.
//! It runs the entries for Claude Code too.

mod dialect;

use super::settings::{Missing, Shape};
use super::{Obstacle, Profile};

pub(super) const PROFILE: Profile = Profile {
    name: "cursor",
    title: "Cursor",
    programs: &["cursor", "cursor-agent"],
    folder: ".cursor",
    user_folder: ".cursor",
    folder_variable: "",
    settings: "hooks.json",
    user_settings: "hooks.json",
    shape: Shape {
        is_flat: true,
        switch_keys: &["version"],
        // Its default of 5 is less than the two gates may block together.
        extra_key: Some(("stop", "loop_limit", "16")),
        missing: Missing::Silent,
        ..Shape::PLAIN
    },
    credentials: &["CURSOR_API_KEY"],
    dialect: Some(&dialect::DIALECT),
    asks: false,
    replaces_output: false,
    trust_step: Some("trust the workspace when Cursor asks; a headless run needs --trust"),
    obstacles: |_| Ok(vec![Obstacle::Unknown]),
    limits: &[
        ("*", "hookpack has never been run against it"),
        ("*", "notices reach only `hookpack log`"),
        ("command-guard", "it refuses where it would ask"),
        (
            "evidence-gate",
            "it cannot read the final message, and checks only checklists",
        ),
        (
            "output-trim",
            "it cannot shorten output, and only adds a summary to a failed command's",
        ),
        (
            "file-notes session-memory",
            "notes are not repeated after the conversation is compacted",
        ),
    ],
    ..super::claude::PROFILE
};
