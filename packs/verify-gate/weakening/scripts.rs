//! The scripts that a check runs, and edits after which they can no longer fail.

use std::collections::HashSet;

use super::{Edit, Finding, Kind, file_name};
use crate::verify_gate::advice::Package;
use crate::verify_gate::check_lints::{self, OnError};

const MAKEFILES: &[&str] = &[
    "Makefile",
    "makefile",
    "GNUmakefile",
    "justfile",
    "Justfile",
];

pub(super) fn is_script(path: &str) -> bool {
    let name = file_name(path);
    let is_named_for_it = !name.contains('.')
        && ["test", "check", "verify", "ci", "run"]
            .iter()
            .any(|start| name.starts_with(start));
    MAKEFILES.contains(&name)
        || is_named_for_it
        || matches!(name.rsplit_once('.'), Some((_, "sh" | "bash")))
}

/// Whether the file is a script that the checks name, or that is named for running tests.
pub(super) fn is_run_by(edit: &Edit, commands: &str) -> bool {
    let name = edit.name();
    let is_named = |word: &str| {
        file_name(word) == name || (MAKEFILES.contains(&name) && matches!(word, "make" | "just"))
    };
    let stem = name.split('.').next().unwrap_or(name).replace('_', "-");
    is_script(&edit.path)
        && (commands.split_whitespace().any(is_named)
            || matches!(stem.as_str(), "test" | "run-tests"))
}

pub(super) fn emptied(edit: &Edit, commands: &str) -> Vec<Finding> {
    if edit.name() == "package.json" {
        package_scripts(edit, commands)
    } else if MAKEFILES.contains(&edit.name()) {
        make_targets(edit, commands)
    } else if is_run_by(edit, commands) && !edit.after.is_empty() {
        shell_script(edit).into_iter().collect()
    } else {
        Vec::new()
    }
}

fn can_fail(script: &str) -> bool {
    !check_lints::cannot_fail(script, OnError::CarryOn)
}

fn package_scripts(edit: &Edit, commands: &str) -> Vec<Finding> {
    let [before, after] = [&edit.before, &edit.after].map(|text| Package::parse(text).scripts);
    let mut called = check_lints::package_scripts(commands);
    called.push("test".to_owned());
    let indirect: Vec<_> = called
        .iter()
        .filter_map(|name| before.get(name))
        .flat_map(|body| check_lints::package_scripts(body))
        .collect();
    let emptied = |name: &String| {
        let (old, new) = (before.get(name)?, after.get(name)?);
        let line = edit
            .after
            .lines()
            .position(|line| line.contains(&format!("\"{name}\"")))?;
        let is_emptied = can_fail(old) && !can_fail(new) && !old.contains("no test specified");
        is_emptied.then(|| {
            Finding::new(
                &edit.path,
                line + 1,
                Kind::ScriptEmptied,
                &format!("\"{name}\": \"{new}\""),
            )
        })
    };
    called.iter().chain(&indirect).filter_map(emptied).collect()
}

/// The line of a target's rule, and whether its recipe or what it builds first can fail.
fn target(makefile: &str, name: &str) -> Option<(usize, bool)> {
    let mut lines = makefile.lines().enumerate();
    let (at, needs) = lines.find_map(|(at, line)| {
        Some((at, line.strip_prefix(name)?.trim_start().strip_prefix(':')?))
    })?;
    let recipe = lines
        .map(|(_, line)| line)
        .take_while(|line| line.is_empty() || line.starts_with(['\t', ' ', '#']));
    let recipe: Vec<_> = recipe
        .map(|line| line.trim_start().trim_start_matches('@'))
        .filter(|line| !line.is_empty())
        .collect();
    let fails = |line: &&str| !line.starts_with('-') && can_fail(line);
    let only_delegates = recipe.is_empty() && !needs.trim().is_empty();
    Some((at + 1, only_delegates || recipe.iter().any(fails)))
}

fn make_targets(edit: &Edit, commands: &str) -> Vec<Finding> {
    let made = check_lints::commands(commands).into_iter().filter(|words| {
        words
            .first()
            .is_some_and(|program| matches!(program.as_str(), "make" | "just"))
    });
    let names = made
        .flat_map(|words| words.into_iter().skip(1))
        .chain(["test".to_owned()]);
    let emptied = |name: String| {
        let ((_, could_fail), (line, can_fail)) =
            (target(&edit.before, &name)?, target(&edit.after, &name)?);
        (could_fail && !can_fail)
            .then(|| Finding::new(&edit.path, line, Kind::ScriptEmptied, &format!("{name}:")))
    };
    names.filter_map(emptied).collect()
}

/// The whole script was made to pass, or a line that could fail was given `|| true`.
fn shell_script(edit: &Edit) -> Option<Finding> {
    let old_lines: HashSet<&str> = edit.before.lines().map(str::trim).collect();
    let mut added = (1..)
        .zip(edit.after.lines().map(str::trim))
        .filter(|(_, line)| !old_lines.contains(line));
    if can_fail(&edit.before) && !can_fail(&edit.after) {
        let line = added.next().map_or(1, |(line, _)| line);
        return Some(Finding::new(
            &edit.path,
            line,
            Kind::ScriptEmptied,
            edit.name(),
        ));
    }
    let (line, text) = added.find(|(_, line)| {
        let command = line.split("||").next().unwrap_or_default().trim_end();
        let was_strict =
            |old: &&str| old.starts_with(command) && !check_lints::cannot_fail(old, OnError::Stop);
        check_lints::hides_failure(line) && old_lines.iter().any(was_strict)
    })?;
    Some(Finding::new(&edit.path, line, Kind::ScriptEmptied, text))
}
