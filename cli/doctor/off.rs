//! What the user's own settings and pauses have switched off.

use hookpack_packs::command_guard::{ListedRule, rule_matches, rules};
use hookpack_packs::internal::overrule::Overrules;
use hookpack_packs::internal::pack::GUARD;
use hookpack_packs::text::{closest, count};
use hookpack_registry::PackName;

use super::Report;
use crate::app::App;
use crate::output::{failure, local_time};
use crate::project::Project;

/// The guard's settings that are lists of rules.
const RULE_LISTS: [&str; 3] = ["on", "off", "ask"];

pub fn check(app: &App, project: &Project, report: &mut Report) {
    let (home, root, scope) = (&app.home, &project.paths.root, project.paths.name());
    let paused = Overrules { home, root }.paused();
    for pack in project.lock.packs.keys().map(PackName::as_str) {
        if let Some(until) = paused.get(pack).filter(|_| !project.paths.is_managed) {
            let problem = format!("{pack} is paused until {}", local_time(*until));
            report.problem(problem, "run `hookpack resume`");
        }
        for (key, value) in project.manifest.own_config(pack) {
            let is_off = value.as_str() == Some("off")
                || (key == "subagents" && value.as_bool() == Some(false));
            if is_off {
                report
                    .notes
                    .push(format!("{pack}.{key} is off ({scope} scope)"));
            }
        }
    }
    if project.lock.packs.contains_key(GUARD) {
        let listed = app
            .scoped_context(GUARD, project.paths.scope)
            .and_then(|it| rules(&it));
        if let Some(listed) = report.unless_failed(listed) {
            check_guard(project, &listed, report);
        }
    }
}

fn check_guard(project: &Project, rules: &[ListedRule], report: &mut Report) {
    let (config, scope) = (project.manifest.own_config(GUARD), project.paths.name());
    let unset = |key| {
        format!(
            "run `hookpack config unset {GUARD}.{key}{}`",
            project.paths.flag()
        )
    };
    for key in RULE_LISTS {
        report.unless_failed(check_rule_names(&config, key, rules));
    }
    let is_off = |name: &&str| entries(&config, "off").any(|it| rule_matches(it, name));
    let off: Vec<_> = rules
        .iter()
        .map(|it| it.name.as_str())
        .filter(is_off)
        .collect();
    if rules.iter().all(|it| it.answer == "off") {
        let problem = format!("{GUARD}.off switches every rule off ({scope} scope)");
        report.problem(problem, unset("off"));
    } else if !off.is_empty() {
        let (number, names) = (count(off.len(), "rule"), off.join(", "));
        report
            .notes
            .push(format!("{GUARD} has {number} off ({scope} scope): {names}"));
    }
    if entries(&config, "allow")
        .any(|it| it.contains('*') && it.trim_matches(['*', ' ']).is_empty())
    {
        let problem = format!("{GUARD}.allow lets every command through ({scope} scope)");
        report.problem(problem, unset("allow"));
    }
}

fn entries<'a>(config: &'a toml::Table, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let list = config.get(key).and_then(toml::Value::as_array);
    list.into_iter().flatten().filter_map(toml::Value::as_str)
}

/// Fails if the guard's setting `key` is a list of rules, and one of them does not exist.
pub fn check_rule_names(
    config: &toml::Table,
    key: &str,
    rules: &[ListedRule],
) -> anyhow::Result<()> {
    let names = || rules.iter().map(|it| it.name.as_str());
    let is_unknown = |entry: &&str| !names().any(|name| rule_matches(entry, name));
    let unknown = entries(config, key).find(is_unknown);
    let Some(unknown) = unknown.filter(|_| RULE_LISTS.contains(&key)) else {
        return Ok(());
    };
    let hint = closest(unknown, names())
        .map_or("`hookpack guard rules` lists them".to_owned(), |near| {
            format!("did you mean `{near}`?")
        });
    Err(failure(
        format!("{GUARD}.{key}: no rule is named `{unknown}`"),
        hint,
    ))
}
