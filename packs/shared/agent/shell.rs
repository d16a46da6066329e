//! What Claude Code puts around the agent's shell commands: variables, and maybe a sandbox.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::Agent;
use super::claude::PROFILE;
use super::settings::Settings;
use crate::shared::fs::read_hint;

/// The events whose hooks may write a script, in the order in which the scripts are read.
const SCRIPT_EVENTS: [&str; 4] = ["setup", "sessionstart", "cwdchanged", "filechanged"];
/// It sets these for its shell, and not for its hooks.
const SHELL_VARIABLES: [&str; 2] = [
    "COREPACK_ENABLE_AUTO_PIN",
    "NoDefaultCurrentDirectoryInExePath",
];

impl Agent {
    /// The scripts that the agent's shell reads before each command. `folder` is the user's own.
    pub(crate) fn shell_scripts(folder: &Path, session: &str) -> Vec<PathBuf> {
        let listing = fs::read_dir(folder.join("session-env").join(session));
        let ranked = |file: fs::DirEntry| {
            let name = file.file_name().into_string().ok()?;
            let (event, number) = name.strip_suffix(".sh")?.split_once("-hook-")?;
            let rank = SCRIPT_EVENTS.iter().position(|it| *it == event)?;
            Some((rank, number.parse::<u32>().ok()?, file.path()))
        };
        let files = listing.into_iter().flatten().flatten();
        let mut by_hooks: Vec<_> = files.filter_map(ranked).collect();
        by_hooks.sort();
        let by_user = env::var_os("CLAUDE_ENV_FILE").map(PathBuf::from);
        let all = by_user
            .into_iter()
            .chain(by_hooks.into_iter().map(|it| it.2));
        all.filter(|file| file.is_file()).collect()
    }

    /// Whether a variable is there for the agent's sake, and not the project's.
    pub(crate) fn owns_variable(name: &str) -> bool {
        name.starts_with("CLAUDE")
            || SHELL_VARIABLES.contains(&name)
            || Self::credentials().any(|it| it == name)
    }

    /// Whether the settings confine the agent's commands in the project where it was started.
    pub fn is_sandboxed(folder: &Path, project: &Path) -> bool {
        let project = project.join(PROFILE.folder);
        let strongest_first = [
            PROFILE.managed_settings.into(),
            project.join(PROFILE.local_settings),
            project.join(PROFILE.settings),
            folder.join(PROFILE.settings),
        ];
        let says = |file: &PathBuf| {
            let text = read_hint(file);
            let root = Settings::parse(text.as_bytes()).ok()?.root?;
            root.get("sandbox")?.get("enabled")?.read()
        };
        strongest_first.iter().find_map(says) == Some(true)
    }
}
