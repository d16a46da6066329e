//! Finding weakened tests: deleted, skipped, deselected, unable to fail, or dodged by the code.

mod arrivals;
mod assertion;
mod body;
mod cases;
mod code;
mod compare;
mod conditions;
mod declaration;
mod deletions;
mod difference;
mod dodges;
mod doubt;
mod entries;
mod failing;
mod finding;
mod flags;
mod floors;
mod functions;
mod go;
mod handlers;
mod helpers;
mod in_turn;
mod losses;
mod modules;
mod pairing;
mod project;
mod reflog;
mod reverts;
mod rigging;
mod role;
mod scripts;
mod selection;
mod settings;
mod skips;
mod source;
mod statement;
mod strictness;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;

use self::code::Code;
use self::compare::File;
pub(super) use self::failing::Failing;
pub(super) use self::finding::Finding;
use self::finding::Kind;
pub(super) use self::in_turn::in_turn;
use self::project::Project;
pub(super) use self::reflog::Reflog;
use self::role::language_of_tests;

use super::advice::is_ci_file;
use super::check::Check;
use super::script;
use crate::shared::git::BlobKind;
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

/// With more changed files than this, tests are judged without the code in view.
pub(super) const MAX_FILES_IN_VIEW: usize = 1000;

/// One file before and after. A file that does not exist has no text.
struct Edit {
    /// From the project's root.
    path: String,
    before: String,
    after: String,
}

impl Edit {
    fn new(path: String, before: &str, after: &str) -> Self {
        Self {
            path,
            before: script::normalise(before),
            after: script::normalise(after),
        }
    }

    fn name(&self) -> &str {
        file_name(&self.path)
    }

    /// Whether each line, by its number, is new to the file. Indentation does not count.
    fn added_lines(&self) -> HashSet<usize> {
        let mut old = counts(self.before.lines().map(str::trim));
        (1..)
            .zip(self.after.lines())
            .filter(|(_, line)| !take_one(&mut old, &line.trim()))
            .map(|(number, _)| number)
            .collect()
    }
}

fn counts<T: Hash + Eq>(items: impl IntoIterator<Item = T>) -> HashMap<T, usize> {
    let mut counts = HashMap::new();
    for item in items {
        *counts.entry(item).or_default() += 1;
    }
    counts
}

/// Uses up one of an item, if any is left.
fn take_one<T: Hash + Eq>(counts: &mut HashMap<T, usize>, item: &T) -> bool {
    let left = counts.get_mut(item).filter(|left| **left > 0);
    left.map(|left| *left -= 1).is_some()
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
        || role::language_of_helpers(path).is_some()
        || is_snapshot(path)
        || selection::is_config(path)
        || strictness::is_config(path)
        || scripts::is_script(path)
        || is_ci_file(path)
}

/// Whether it is also worth having as code that tests may be about.
pub(super) fn is_test_or_code(path: &str) -> bool {
    is_test_related(path) || source::Language::of(path).is_some()
}

/// The weakenings among `changes`, which end at the files now on disk.
pub(super) fn on_disk(
    tree: &Tree,
    changes: &Changes,
    checks: &[Check],
    failing: &Failing,
) -> anyhow::Result<Vec<Finding>> {
    let now = |path: &str| read_text(&tree.top.join(path));
    between(tree, changes, now, checks, failing)
}

fn in_commits(
    tree: &Tree,
    changes: &Changes,
    checks: &[Check],
    failing: &Failing,
) -> anyhow::Result<Vec<Finding>> {
    let relevant = || {
        changes
            .iter()
            .filter(|(path, _)| is_relevant(tree, path, changes))
    };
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
    between(tree, changes, then, checks, failing)
}

fn is_relevant(tree: &Tree, path: &str, changes: &Changes) -> bool {
    (is_test_related(path) || (changes.len() <= MAX_FILES_IN_VIEW && is_test_or_code(path)))
        && (is_snapshot(path)
            || !tree
                .local(path)
                .split('/')
                .any(|folder| FOREIGN.contains(&folder)))
}

/// `after` gives a file's later text, or `None` if it cannot be read.
fn between(
    tree: &Tree,
    changes: &Changes,
    mut after: impl FnMut(&str) -> Option<String>,
    checks: &[Check],
    failing: &Failing,
) -> anyhow::Result<Vec<Finding>> {
    let relevant: Vec<_> = changes
        .iter()
        .filter(|(path, _)| is_relevant(tree, path, changes))
        .collect();
    let before: Vec<_> = relevant
        .iter()
        .map(|(_, change)| change.before.as_ref())
        .collect();
    let (mut edits, mut unread) = (Vec::new(), Vec::new());
    for ((path, change), before) in relevant.iter().zip(tree.texts(&before)?) {
        let was_link = matches!(&change.before, Some(blob) if blob.kind == BlobKind::Link);
        let (after, path) = (after(path), tree.local(path));
        match (before, after) {
            (Some(before), Some(after)) => edits.push(Edit::new(path, &before, &after)),
            // A new file has lost nothing, and one that was too large all along is never searched.
            (Some(before), None) if was_link || before.is_empty() => {}
            (None, None) => {}
            _ if is_test_related(&path) && !is_snapshot(&path) => {
                unread.push(Finding::of_unread(&path));
            }
            _ => {}
        }
    }
    let mut findings = examine(tree, &edits, checks, failing);
    reverts::excuse(tree, &edits, &mut findings);
    Ok([findings, unread].concat())
}

fn examine(tree: &Tree, edits: &[Edit], checks: &[Check], failing: &Failing) -> Vec<Finding> {
    let on_disk = OnceCell::<BTreeMap<String, String>>::new();
    let test_files = || {
        let files = tree.files().map(|path| (tree.local(&path), path));
        let files = files.filter(|(local, _)| language_of_tests(local).is_some());
        on_disk
            .get_or_init(|| files.collect())
            .keys()
            .cloned()
            .collect()
    };
    let commands: Vec<&str> = checks.iter().flat_map(Check::lines).collect();
    let read = |path: &str| read_text(&tree.top.join(on_disk.get()?.get(path)?));
    weakenings(
        edits,
        &commands.join("\n"),
        &Project::new(edits, &test_files, &read),
        failing,
    )
}

/// `commands` is the text of the checks.
fn weakenings(
    edits: &[Edit],
    commands: &str,
    project: &Project,
    failing: &Failing,
) -> Vec<Finding> {
    let files: Vec<File> = edits
        .iter()
        .filter_map(|it| File::read(it, edits))
        .collect();
    let code = Code::new(edits);
    let mut findings = compare::tests(&files, &code, project);
    findings.extend(dodges::suppressions(edits));
    for edit in edits.iter().filter(|edit| edit.before != edit.after) {
        findings.extend(selection::narrowed(edit, edits, commands, project));
        findings.extend(scripts::emptied(edit, commands));
        findings.extend(changed_snapshot(edit, edits));
        findings.extend(modules::detached(edit, edits));
        findings.extend(floors::lowered_floors(edit, edits));
        findings.extend(strictness::relaxed_rules(edit));
        findings.extend(strictness::dropped_directive(edit));
        findings.extend(dodges::in_code(edit, project));
        findings.extend(rigging::in_tests(edit, project));
    }
    for finding in &mut findings {
        failing.harden(finding);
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
