//! Google's Gemini CLI, as measured on 0.72.0.

mod dialect;

use std::path::Path;

use super::settings::{HookCommand, Missing, Shape, read_commented};
use super::{Obstacle, Profile, Setup};

pub(super) const PROFILE: Profile = Profile {
    name: "gemini",
    title: "Gemini",
    programs: &["gemini"],
    folder: ".gemini",
    user_folder: ".gemini",
    folder_variable: "GEMINI_CLI_HOME",
    variable_moves_home: true,
    settings: "settings.json",
    user_settings: "settings.json",
    shape: Shape {
        has_comments: true,
        switch_keys: &["hooksConfig", "security"],
        ticks_per_second: 1000,
        missing: Missing::TellAlways,
        ..Shape::PLAIN
    },
    switch_files: &[".gemini/trustedFolders.json"],
    credentials: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    dialect: Some(&dialect::DIALECT),
    asks: false,
    replaces_output: false,
    reads_claudes_skills: (false, false),
    trust_step: Some("start `gemini` at the project's root, and choose \"Trust folder\""),
    obstacles,
    limits: &[
        (
            "*",
            "a project's hooks do not run in a session that starts in a subfolder",
        ),
        ("command-guard", "it refuses where it would ask"),
        (
            "output-trim",
            "it cannot shorten output, and only adds a summary to a failed command's",
        ),
        (
            "file-notes session-memory",
            "notes are not repeated after the conversation is compacted",
        ),
        (
            "session-memory lock-in",
            "the model may start the skills by itself",
        ),
        ("lock-in", "its reviewer subagent is not offered"),
    ],
    ..super::claude::PROFILE
};

fn obstacles(setup: &Setup) -> anyhow::Result<Vec<Obstacle>> {
    let mut found = Vec::new();
    let mut trust_is_asked = true;
    for folder in [setup.user_folder, &setup.project.join(PROFILE.folder)] {
        let file = folder.join(PROFILE.settings);
        let settings = read_commented(&file)?;
        trust_is_asked &= settings["security"]["folderTrust"]["enabled"] != false;
        let switches = &settings["hooksConfig"];
        let disabled = switches["disabled"].as_array().into_iter().flatten();
        let mut disabled = disabled.filter_map(|it| HookCommand::parse(it.as_str()?));
        let keys = [
            ("enabled", switches["enabled"] == false),
            ("disabled", disabled.next().is_some()),
        ];
        found.extend(
            keys.into_iter()
                .filter(|(_, is_set)| *is_set)
                .map(|(key, _)| {
                    Obstacle::SwitchedOff(format!("`hooksConfig.{key}` in {}", file.display()))
                }),
        );
    }
    let rules = read_commented(&setup.user_folder.join("trustedFolders.json"))?;
    let rules = rules.as_object().into_iter().flatten();
    let rules = rules.filter_map(|(folder, rule)| match (Path::new(folder), rule.as_str()?) {
        (folder, "TRUST_PARENT") => Some((folder.parent()?, true)),
        (folder, rule) => Some((folder, rule == "TRUST_FOLDER")),
    });
    let nearest = rules
        .filter(|(folder, _)| setup.project.starts_with(folder))
        .max();
    if trust_is_asked && !setup.is_users && !nearest.is_some_and(|(_, trusted)| trusted) {
        found.push(Obstacle::Untrusted("this project".into()));
    }
    Ok(found)
}
