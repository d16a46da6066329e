//! Finding where the bar was lowered: tests deleted, skipped, deselected or emptied.

mod cases;
mod compare;
mod declaration;
mod finding;
mod flags;
mod in_turn;
mod modules;
mod pairing;
mod reflog;
mod scripts;
mod selection;
mod settings;
mod source;
mod statement;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use self::declaration::language_of_tests;
pub(super) use self::finding::Finding;
use self::finding::Kind;
pub(super) use self::in_turn::in_turn;
pub(super) use self::reflog::Reflog;

use super::check::Check;
use super::script;
use crate::shared::worktree::{Changes, Tree, read_text};

/// Code in these folders is other people's, input to tests, or put out of a runner's way.
const FOREIGN: &[&str] = &[
    "node_modules",
    "vendor",
    "third_party",
    "fixtures",
    "__fixtures__",
    "testdata",
    "attic",
    "disabled",
    "quarantine",
];

/// One file before and after. A file that does not exist has no text.
struct Edit {
    /// From the project's root.
    path: String,
    before: String,
    after: String,
}

impl Edit {
    fn name(&self) -> &str {
        file_name(&self.path)
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn is_snapshot(path: &str) -> bool {
    let mut parts = file_name(path).split('.').skip(1);
    parts.any(|part| {
        matches!(
            part,
            "snap" | "golden" | "ambr" | "approved" | "verified" | "expected"
        )
    }) || path
        .split('/')
        .any(|part| matches!(part, "__snapshots__" | "golden"))
}

/// Whether an edit to this file could weaken the tests, so that its earlier text is worth having.
pub(super) fn is_test_related(path: &str) -> bool {
    language_of_tests(path).is_some()
        || is_snapshot(path)
        || selection::is_config(path)
        || scripts::is_script(path)
}

/// The weakenings among `changes`, which end at the files now on disk.
pub(super) fn on_disk(
    tree: &Tree,
    changes: &Changes,
    checks: &[Check],
) -> anyhow::Result<Vec<Finding>> {
    let now = |path: &str| read_text(&tree.top.join(path));
    Ok(examine(tree, &edits(tree, changes, now)?, checks))
}

fn in_commits(tree: &Tree, changes: &Changes, checks: &[Check]) -> anyhow::Result<Vec<Finding>> {
    let relevant = || changes.iter().filter(|(path, _)| is_relevant(tree, path));
    let texts = tree.texts(
        &relevant()
            .map(|(_, change)| change.after.as_ref())
            .collect::<Vec<_>>(),
    )?;
    let mut texts: HashMap<_, _> = relevant()
        .map(|(path, _)| path.as_str())
        .zip(texts)
        .collect();
    let then = |path: &str| texts.remove(path).flatten();
    Ok(examine(tree, &edits(tree, changes, then)?, checks))
}

fn is_relevant(tree: &Tree, path: &str) -> bool {
    is_test_related(path)
        && (is_snapshot(path)
            || !tree
                .local(path)
                .split('/')
                .any(|folder| FOREIGN.contains(&folder)))
}

fn edits(
    tree: &Tree,
    changes: &Changes,
    mut after: impl FnMut(&str) -> Option<String>,
) -> anyhow::Result<Vec<Edit>> {
    let relevant: Vec<_> = changes
        .iter()
        .filter(|(path, _)| is_relevant(tree, path))
        .collect();
    let before: Vec<_> = relevant
        .iter()
        .map(|(_, change)| change.before.as_ref())
        .collect();
    let mut edits = Vec::new();
    for ((path, _), before) in relevant.iter().zip(tree.texts(&before)?) {
        if let (Some(before), Some(after)) = (before, after(path)) {
            edits.push(Edit {
                path: tree.local(path),
                before: script::normalise(&before),
                after: script::normalise(&after),
            });
        }
    }
    Ok(edits)
}

fn examine(tree: &Tree, edits: &[Edit], checks: &[Check]) -> Vec<Finding> {
    let test_files = || {
        let files = tree.files().map(|path| tree.local(&path));
        files
            .filter(|path| language_of_tests(path).is_some())
            .collect()
    };
    let commands: Vec<&str> = checks.iter().flat_map(Check::lines).collect();
    weakenings(edits, &commands.join("\n"), &test_files)
}

/// `commands` is the text of the checks, and `test_files` lists the project's tests if asked.
fn weakenings(
    edits: &[Edit],
    commands: &str,
    test_files: &dyn Fn() -> Vec<String>,
) -> Vec<Finding> {
    let mut findings = compare::tests(edits);
    for edit in edits.iter().filter(|edit| edit.before != edit.after) {
        findings.extend(selection::narrowed(edit, commands, test_files));
        findings.extend(scripts::emptied(edit, commands));
        findings.extend(changed_snapshot(edit, edits));
        findings.extend(modules::detached(edit, edits));
    }
    findings.sort();
    findings.dedup_by(|a, b| a.is_beside(b));
    findings
}

/// A snapshot that lost or changed a line. One that only grew, or moved, says nothing new.
fn changed_snapshot(edit: &Edit, edits: &[Edit]) -> Option<Finding> {
    if !is_snapshot(&edit.path)
        || edit.before.is_empty()
        || edits.iter().any(|other| other.after == edit.before)
    {
        return None;
    }
    let mut kept = edit.after.lines();
    // Where a snapshot came from and what it is called change when its test moves.
    let is_label = |line: &str| {
        ["exports[", "source: ", "assertion_line: ", "# name: "]
            .iter()
            .any(|label| line.starts_with(label))
            && !line.ends_with(';')
    };
    let lost = edit
        .before
        .lines()
        .position(|old| !is_label(old) && !kept.any(|new| new == old))?;
    Some(Finding::new(
        &edit.path,
        lost + 1,
        Kind::SnapshotChanged,
        edit.name(),
    ))
}
