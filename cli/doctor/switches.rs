//! Settings that turn every hook off.

use hookpack_packs::internal::agent::Agent;
use hookpack_packs::internal::fs::read_hint;

use super::Report;
use crate::project::Project;
use hookpack_packs::internal::agent::settings::Settings;

const POLICY: &str = Agent::Claude.profile().managed_settings;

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
    let policy = read_hint(POLICY.as_ref()).into_bytes();
    for switch in ["disableAllHooks", "allowManagedHooksOnly"] {
        if Settings::parse(&policy).is_ok_and(|policy| policy.switch(switch) == Some(true)) {
            report.problem(
                format!("{POLICY} sets {switch}, so these hooks do not run"),
                "ask your administrator to allow them",
            );
        }
    }
}
