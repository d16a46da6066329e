//! What `install` and `doctor` say about a project's check. Nothing here runs or writes anything.

mod candidate;
mod ci;
mod proposal;
mod purpose;
mod stated;
#[cfg(test)]
mod tests;

use std::path::Path;

use super::check::{Check, VERIFY_FILE, parse_path};
use super::check_lints::{self, OnError};
use super::config::Config;
use super::trust;
use crate::shared::fs::slashed;
use crate::shared::pack::Context;
use crate::shared::recipes::{Line, Recipes};
use crate::shared::text::printable;

pub(super) use ci::is_ci_file;
use proposal::{Part, propose};

#[derive(Debug, Default, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Advice {
    /// A `verify.txt` or a named check exists.
    pub has_check: bool,
    /// The gate is in user scope, and will not run the check before `hookpack trust`.
    pub untrusted: bool,
    /// Lines for a `verify.txt`, from the project's own files, when there is no check.
    pub proposal: Vec<String>,
    /// What would keep the check, or the proposed one, from doing its job.
    pub warnings: Vec<String>,
    /// Not API. The proposal by folder, with the place where each command was found.
    #[doc(hidden)]
    pub parts: Vec<Part>,
}

pub fn advice(context: &Context) -> Advice {
    let root = &context.root;
    let (config, _) = context.builtin.config::<Config>(&context.config);
    let mut advice = Advice {
        has_check: Check::any(root, &config),
        ..Advice::default()
    };
    if !advice.has_check {
        advice.parts = propose(root);
        for part in &advice.parts {
            let lines = part.commands.iter().map(|it| part.line(&it.command));
            advice.proposal.extend(lines);
        }
        let lines = advice.proposal.iter();
        advice.warnings = lines.flat_map(|line| task_warnings(line, root)).collect();
        return advice;
    }
    advice.warnings = match Check::all(root, &config) {
        Ok(checks) if checks.is_empty() => {
            vec![format!("{VERIFY_FILE} holds no command, so it cannot fail")]
        }
        Ok(checks) => {
            advice.untrusted = !trust::allows(context, &checks).unwrap_or(false);
            checks
                .iter()
                .flat_map(|check| [warnings(check, root), path_warnings(check, context)].concat())
                .collect()
        }
        Err(error) => vec![format!("{error:#}")],
    };
    advice
}

/// A warning for each of a check's `paths` that no file matches.
fn path_warnings(check: &Check, context: &Context) -> Vec<String> {
    let wanted = check.paths.iter().filter(|it| !it.starts_with('!'));
    let mut idle: Vec<_> = wanted
        .filter_map(|path| Some((path, parse_path(path).ok()?)))
        .collect();
    if idle.is_empty() {
        return Vec::new();
    }
    let tree = context.tree();
    let mut files = tree.files().map(|file| tree.local(&file));
    while !idle.is_empty()
        && let Some(file) = files.next()
    {
        idle.retain(|(_, glob)| !glob.matches(&file));
    }
    let warning = |(path, _): (&String, _)| {
        let (label, path) = (check.label(), printable(path));
        format!(
            "{label}: `{path}` in its paths matches nothing, so it never makes the check run; write paths from the project's root, with `/`"
        )
    };
    idle.into_iter().map(warning).collect()
}

fn warnings(check: &Check, root: &Path) -> Vec<String> {
    let steps = check.steps();
    let toothless = steps
        .iter()
        .all(|step| step.is_setup || check_lints::cannot_fail(&step.command, OnError::Stop));
    let mut warnings = Vec::new();
    for step in steps.iter().filter(|step| !step.is_setup) {
        let (place, command) = (check.place(step), &step.command);
        if toothless || check_lints::hides_failure(command) {
            warnings.push(format!(
                "{place}: `{command}` cannot fail, so it checks nothing"
            ));
        } else if check_lints::watches(command) {
            warnings.push(format!("{place}: `{command}` {NEVER_ENDS}"));
        }
        warnings.extend(task_warnings(command, root));
    }
    warnings
}

const NEVER_ENDS: &str = "looks like a watch mode, which never ends; make it run once";

/// What is wrong with the tasks that a command runs.
fn task_warnings(command: &str, root: &Path) -> Vec<String> {
    let run = Recipes::on_disk().follow(root, command);
    let warning = |line: &Line, fault: &str| {
        let file = slashed(line.file.strip_prefix(root).unwrap_or(&line.file));
        format!(
            "{file}: the script `{}` (`{}`) {fault}",
            line.target, line.text
        )
    };
    let cannot_fail = |line: &Line| {
        let on_error = if line.errexit {
            OnError::Stop
        } else {
            OnError::CarryOn
        };
        line.ignores_failure || check_lints::cannot_fail(&line.text, on_error)
    };
    let is_toothless = !run.incomplete && run.lines.iter().all(cannot_fail);
    let toothless = run.lines.last().filter(|_| is_toothless);
    let toothless = toothless.map(|line| warning(line, "cannot fail, so it checks nothing"));
    let watching = run
        .lines
        .iter()
        .filter(|line| check_lints::watches(&line.text));
    watching
        .map(|line| warning(line, NEVER_ENDS))
        .chain(toothless)
        .collect()
}
