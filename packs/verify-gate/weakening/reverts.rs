//! A test may go with the change to the code that brought it in. Only git's history shows that.

use std::collections::HashMap;

use super::role::code_in;
use super::{Edit, Failing, Finding, Kind, examine, is_test_or_code};
use crate::shared::git::{self, Git};
use crate::shared::worktree::{Tree, committed_changes};

/// How far back to look, and how many of the commits that changed the tests are read.
const RECENT: &str = "--max-count=300";
const COMMITS_READ: usize = 6;
const MAX_FILES: usize = 50;
/// The share of a commit's changes to lines of code that have to be taken back.
const UNDONE_PERCENT: usize = 75;

/// Turns the loss of what a commit added to the tests into a notice, if the edits undo that
/// commit's code. History that cannot be read excuses nothing.
pub(super) fn excuse(tree: &Tree, edits: &[Edit], findings: &mut [Finding]) {
    let mut losses: Vec<_> = findings.iter_mut().filter(|it| it.may_be_loss()).collect();
    if losses.is_empty() {
        return;
    }
    let done = changed_lines(edits);
    if done.is_empty() {
        return;
    }
    for commit in commits(tree, &losses).unwrap_or_default() {
        let Some(undoing) = undoing(tree, &commit) else {
            continue;
        };
        let needed = changed_lines(&undoing);
        let is_done = |(line, step): &(&(&str, &str), &isize)| {
            done.get(*line)
                .is_some_and(|it| it.signum() == step.signum())
        };
        if 100 * needed.iter().filter(is_done).count() < UNDONE_PERCENT * needed.len().max(1) {
            continue;
        }
        let brought = examine(tree, &undoing, &[], &Failing::none());
        for loss in &mut losses {
            let is_it = |it: &Finding| it.is_about_same_test(loss);
            if brought.iter().any(is_it) {
                loss.kind = Kind::WentWithCode;
            }
        }
    }
}

/// How many more times each line of code stands in its file than it did, where that is not 0.
fn changed_lines(edits: &[Edit]) -> HashMap<(&str, &str), isize> {
    let mut net = HashMap::new();
    for edit in edits {
        for (text, step) in [(&edit.before, -1), (&edit.after, 1)] {
            let lines = code_in(&edit.path, text).lines().map(str::trim);
            let is_code = |line: &&str| !line.is_empty() && !line.starts_with(['#', '/', '*']);
            for line in lines.filter(is_code) {
                *net.entry((edit.path.as_str(), line)).or_default() += step;
            }
        }
    }
    net.retain(|_, step| *step != 0);
    net
}

/// The latest commits that changed the files with losses.
fn commits(tree: &Tree, losses: &[&mut Finding]) -> Option<Vec<String>> {
    let recent =
        git::text(&tree.top, ["rev-list", "--no-merges", RECENT, "HEAD", "--"]).ok()?? + "\n";
    let git = Git {
        input: recent.as_bytes(),
        ..Git::new(&tree.top)
    };
    let mut args = ["diff-tree", "--stdin", "-r", "-s", "--"]
        .map(String::from)
        .to_vec();
    let paths = losses.iter().take(MAX_FILES);
    args.extend(paths.map(|it| format!(":(glob)**/{}", it.path)));
    let listing = String::from_utf8(git.output(args).ok()??).ok()?;
    Some(
        listing
            .lines()
            .take(COMMITS_READ)
            .map(String::from)
            .collect(),
    )
}

/// The edits that would take a commit back.
fn undoing(tree: &Tree, commit: &str) -> Option<Vec<Edit>> {
    let mut changes =
        committed_changes(&tree.top, Some(commit), Some(&format!("{commit}^"))).ok()?;
    changes.retain(|path, _| is_test_or_code(path));
    if changes.len() > MAX_FILES {
        return None;
    }
    let blobs = changes
        .values()
        .flat_map(|it| [it.before.as_ref(), it.after.as_ref()]);
    let mut texts = tree.texts(&blobs.collect::<Vec<_>>()).ok()?.into_iter();
    let edit = |path: &String| {
        Some(Edit::new(
            tree.local(path),
            &texts.next()??,
            &texts.next()??,
        ))
    };
    changes.keys().map(edit).collect()
}
