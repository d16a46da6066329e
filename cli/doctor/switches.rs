//! Settings that turn every hook off.

use std::fs;

use super::Report;
use crate::project::Project;
use crate::project::settings::Settings;

const POLICY: &str = if cfg!(windows) {
    r"C:\Program Files\ClaudeCode\managed-settings.json"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

/// `projects` are narrowest first, which is the order in which their settings win.
pub fn check(projects: &[Project], report: &mut Report) {
    let stated = projects
        .iter()
        .filter_map(|project| Some((project, project.settings().ok()?.switch("disableAllHooks")?)));
    for (project, _) in stated.take_while(|(_, disabled)| *disabled) {
        report.problem(
            format!(
                "{} sets disableAllHooks, so no hook runs",
                project.settings_file.name
            ),
            "remove that setting",
        );
    }
    let policy = fs::read(POLICY).unwrap_or_default();
    for switch in ["disableAllHooks", "allowManagedHooksOnly"] {
        if Settings::parse(&policy).is_ok_and(|policy| policy.switch(switch) == Some(true)) {
            report.problem(
                format!("{POLICY} sets {switch}, so these hooks do not run"),
                "ask your administrator to allow them",
            );
        }
    }
}
