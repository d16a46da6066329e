//! GitHub's Copilot CLI, as measured on 1.0.102. It runs a project's entries for Claude Code too.

mod dialect;

use std::path::Path;

use super::settings::{Missing, Shape, read_commented};
use super::{Obstacle, Profile, Setup};

pub(super) const PROFILE: Profile = Profile {
    name: "copilot",
    title: "Copilot",
    programs: &["copilot"],
    folder: ".github/hooks",
    user_folder: ".copilot",
    folder_variable: "COPILOT_HOME",
    settings: "hookpack.json",
    user_settings: "hooks/hookpack.json",
    shape: Shape {
        is_flat: true,
        timeout_key: "timeoutSec",
        missing: Missing::ProgressLine,
        ..Shape::PLAIN
    },
    switch_files: &[
        ".copilot/config.json",
        ".copilot/settings.json",
        ".github/copilot/settings.json",
        ".github/copilot/settings.local.json",
    ],
    credentials: &["COPILOT_GITHUB_TOKEN", "COPILOT_PROVIDER_API_KEY"],
    dialect: Some(&dialect::DIALECT),
    asks: true,
    replaces_output: true,
    runs_hooks_at_once: false,
    reads_claudes_skills: (true, false),
    trust_step: Some(
        "start `copilot` in the project, and choose \"Yes, and remember this folder\"",
    ),
    obstacles,
    limits: &[(
        "file-notes session-memory",
        "notes are not repeated after the conversation is compacted",
    )],
    ..super::claude::PROFILE
};

/// The user's own hooks run in any folder.
fn obstacles(setup: &Setup) -> anyhow::Result<Vec<Obstacle>> {
    let config = read_commented(&setup.user_folder.join("config.json"))?;
    let trusted = config["trustedFolders"].as_array().into_iter().flatten();
    let mut trusted = trusted.filter_map(|folder| folder.as_str().map(Path::new));
    let runs = setup.is_users || trusted.any(|folder| setup.project.starts_with(folder));
    Ok(Vec::from_iter(
        (!runs).then(|| Obstacle::Untrusted("this project".into())),
    ))
}
