//! Settings that turn every hook off.

use std::path::{Path, PathBuf};
use std::{env, fs};

use hookpack_packs::internal::agent::Agent;
use hookpack_packs::internal::agent::vocabulary::NO_HOOKS_VARIABLES;
use hookpack_packs::internal::fs::{MAX_DOCUMENT, list, read_text};
use serde_json::{Map, Value};

use super::Report;
use crate::output::failure;
use crate::project::Project;

const POLICY: &str = Agent::Claude.profile().managed_settings;
const POLICY_SWITCHES: [&str; 3] = [
    "disableAllHooks",
    "allowManagedHooksOnly",
    "strictPluginOnlyCustomization",
];
const ASK_ADMINISTRATOR: &str = "ask your administrator to allow them";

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
    for name in NO_HOOKS_VARIABLES {
        let value = env::var(name).unwrap_or_default().to_lowercase();
        if matches!(value.trim(), "1" | "true" | "yes" | "on") {
            let problem = format!(
                "{name} is set, so {} runs none of these hooks",
                Agent::Claude
            );
            report.problem(problem, "unset that variable");
        }
    }
    if projects.iter().any(|it| !it.lock.packs.is_empty()) {
        check_policy(POLICY.as_ref(), report);
    }
}

fn check_policy(main_file: &Path, report: &mut Report) {
    let files = report.unless_failed(policy_files(main_file));
    let read = |file| Some((report.unless_failed(read_policy(file))?, file));
    let policies: Vec<_> = files
        .iter()
        .flatten()
        .map(PathBuf::as_path)
        .filter_map(read)
        .collect();
    for switch in POLICY_SWITCHES {
        let mut stated = policies
            .iter()
            .rev()
            .filter_map(|(policy, file)| Some((policy.get(switch)?, file)));
        // A later value replaces an earlier one, but lists add up.
        let deciding = stated.find(|(value, _)| {
            value
                .as_array()
                .is_none_or(|list| list.contains(&"hooks".into()))
        });
        if let Some((_, file)) = deciding.filter(|(value, _)| **value != false) {
            let problem = format!(
                "{} sets {switch}, so these hooks do not run",
                file.display()
            );
            report.problem(problem, ASK_ADMINISTRATOR);
        }
    }
}

/// The administrator's file and then its drop-ins, in the order in which they are read.
fn policy_files(main_file: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let entries = list(&main_file.with_extension("d"))?;
    let shown = entries
        .iter()
        .filter(|it| !it.file_name().to_string_lossy().starts_with('.'));
    let mut files: Vec<_> = shown.map(fs::DirEntry::path).collect();
    files.retain(|file| file.extension().is_some_and(|it| it == "json"));
    files.sort();
    files.insert(0, main_file.to_owned());
    Ok(files)
}

fn read_policy(file: &Path) -> anyhow::Result<Map<String, Value>> {
    let text = read_text(file, MAX_DOCUMENT)?.filter(|text| !text.trim().is_empty());
    serde_json::from_str(text.as_deref().unwrap_or("{}")).map_err(|error| {
        let problem = format!(
            "cannot tell whether {} allows hooks: {error}",
            file.display()
        );
        failure(problem, "ask your administrator to fix it")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_drop_in_that_sets_a_switch_decides() {
        let (strict, managed) = (POLICY_SWITCHES[2], POLICY_SWITCHES[1]);
        for (key, values, expected) in [
            (managed, ["false", "false", "true"], Some("20.json sets")),
            (managed, ["true", "true", "false"], None),
            (
                strict,
                ["false", r#"["hooks"]"#, r#"["mcp"]"#],
                Some("10.json sets"),
            ),
            (strict, [r#"["skills"]"#, "[]", "[]"], None),
            (strict, ["false", "false", "tru"], Some("cannot tell")),
        ] {
            let folder = tempfile::tempdir().unwrap();
            fs::create_dir(folder.path().join("policy.d")).unwrap();
            let names = ["policy.json", "policy.d/10.json", "policy.d/20.json"];
            for (name, value) in names.into_iter().zip(values) {
                fs::write(folder.path().join(name), format!("{{\"{key}\": {value}}}")).unwrap();
            }
            let mut report = Report::default();
            check_policy(&folder.path().join(names[0]), &mut report);
            let found = report.problems.iter().map(|it| &it.problem);
            let matches: Vec<_> = found
                .map(|it| it.contains(expected.unwrap_or_default()))
                .collect();
            assert_eq!(
                matches,
                Vec::from_iter(expected.map(|_| true)),
                "{values:?}"
            );
        }
    }
}
