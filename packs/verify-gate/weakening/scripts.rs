//! The scripts that a check runs, and edits after which they can no longer fail.

use std::collections::HashSet;
use std::path::Path;

use super::{Edit, Finding, Kind, file_name};
use crate::shared::recipes::{Line, Recipes, Runner, Target};
use crate::shared::record::purpose::checking_steps;
use crate::shared::text::is_among;
use crate::verify_gate::check_lints::{self, OnError};

pub(super) fn is_script(path: &str) -> bool {
    let name = file_name(path);
    let is_named_for_it = !name.contains('.')
        && ["test", "check", "verify", "ci", "run"]
            .iter()
            .any(|start| name.starts_with(start));
    Runner::of_file(name).is_some()
        || is_named_for_it
        || matches!(name.rsplit_once('.'), Some((_, "sh" | "bash")))
}

/// Whether the file is a script that the checks name, or that is named for running tests.
pub(super) fn is_run_by(edit: &Edit, commands: &str) -> bool {
    let name = edit.name();
    let is_named = |word: &str| {
        file_name(word) == name
            || (Runner::of_file(name).is_some()
                && matches!(word, "make" | "just" | "mise" | "task"))
    };
    let stem = name.split('.').next().unwrap_or(name).replace('_', "-");
    is_script(&edit.path)
        && (commands.split_whitespace().any(is_named)
            || matches!(stem.as_str(), "test" | "run-tests"))
}

pub(super) fn emptied(edit: &Edit, commands: &str) -> Vec<Finding> {
    if Runner::of_file(edit.name()).is_some() {
        tasks(edit, commands)
    } else if edit.name() == "composer.json" {
        composer_script(edit).into_iter().collect()
    } else if is_run_by(edit, commands) && !edit.after.is_empty() {
        shell_script(edit).into_iter().collect()
    } else {
        Vec::new()
    }
}

fn can_fail(script: &str) -> bool {
    !check_lints::cannot_fail(script, OnError::CarryOn)
}

/// Whether a line only stops processes or removes files, so that its failure says nothing of the code.
fn only_cleans_up(line: &str) -> bool {
    // `cat` may supply the number of a process.
    let steps = checking_steps(line).filter(|it| it.invocation.program() != "cat");
    let mut steps = steps.peekable();
    steps.peek().is_some()
        && steps.all(|it| is_among(it.invocation.program(), "kill killall pkill rm rmdir"))
}

fn line_can_fail(line: &Line) -> bool {
    let on_error = if line.errexit {
        OnError::Stop
    } else {
        OnError::CarryOn
    };
    !line.ignores_failure && !check_lints::cannot_fail(&line.text, on_error)
}

/// The tasks that the checks reach, and the one named `test`, that lost the means to fail.
fn tasks(edit: &Edit, commands: &str) -> Vec<Finding> {
    let path = Path::new(&edit.path);
    let dir = path.parent().unwrap_or(path);
    let [before, after] =
        [&edit.before, &edit.after].map(|text| Recipes::default().with_text(path, text));
    let targets = after.targets(dir);
    let mut script = vec![commands.to_owned()];
    script.extend(
        targets
            .iter()
            .filter(|target| target.name == "test")
            .map(|target| after.command(target)),
    );
    let reached = script
        .iter()
        .flat_map(|script| before.follow(dir, script).lines);
    let reached: Vec<Line> = reached
        .filter(|line| line_can_fail(line) && !line.text.contains("no test specified"))
        .filter(|line| !only_cleans_up(&line.text))
        .collect();
    let emptied = |target: &Target| {
        let old: Vec<_> = reached
            .iter()
            .filter(|line| line.target == target.name)
            .collect();
        old.first()?;
        let run = after.follow(dir, &after.command(target));
        let new: Vec<_> = run
            .lines
            .iter()
            .filter(|line| line.target == target.name)
            .collect();
        let is_excused = |old: &&Line| {
            let mut same = new
                .iter()
                .filter(|new| new.text.starts_with(&old.text))
                .peekable();
            // Without `pipefail`, a pipe has the status of its last command.
            let is_piped = |new: &Line| {
                let rest = new.text[old.text.len()..]
                    .trim_start()
                    .trim_start_matches("2>&1 ");
                rest.starts_with("| ") && !edit.after.contains("pipefail")
            };
            same.peek().is_some() && !same.any(|new| line_can_fail(new) && !is_piped(new))
        };
        let only_delegates = new.is_empty() && (run.incomplete || !run.lines.is_empty());
        let is_emptied = !only_delegates && !new.iter().any(|line| line_can_fail(line));
        (is_emptied || old.iter().any(is_excused)).then(|| {
            Finding::new(
                &edit.path,
                target.line,
                Kind::ScriptEmptied,
                &after.command(target),
            )
        })
    };
    targets.iter().filter_map(emptied).collect()
}

fn composer_script(edit: &Edit) -> Option<Finding> {
    const COMMAND: &str = "composer test";
    let path = Path::new(&edit.path);
    let [before, after] = [&edit.before, &edit.after].map(|text| {
        let recipes = Recipes::default().with_text(path, text);
        recipes.follow(path.parent().unwrap_or(path), COMMAND).lines
    });
    let line = after.first()?.line;
    (before.iter().any(line_can_fail) && !after.iter().any(line_can_fail))
        .then(|| Finding::new(&edit.path, line, Kind::ScriptEmptied, COMMAND))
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
        check_lints::hides_failure(line)
            && !only_cleans_up(command)
            && old_lines.iter().any(was_strict)
    })?;
    Some(Finding::new(&edit.path, line, Kind::ScriptEmptied, text))
}
