//! Files that a command deleted or moved away, which leave no time behind to be found by.

use std::path::{Path, PathBuf};

use super::edits::Edit;
use super::invocation::Invocation;
use super::journal::{Act, Entry, Run};
use super::steps::steps;
use crate::git;

const REMOVERS: [&str; 3] = ["mv", "rm", "unlink"];
/// Each costs a git process.
const MAX_RUNS_ASKED: usize = 8;

/// The latest removal of a file that git tracked. Clearing away scratch files is no edit.
pub(super) fn latest(
    entries: &[Entry],
    may_edit: &dyn Fn(usize) -> bool,
    root: &Path,
    is_checklist: &dyn Fn(&Path) -> bool,
) -> Option<Edit> {
    let suspects = (1..entries.len()).rev().filter(|&index| may_edit(index));
    let removals = suspects.filter_map(|index| match &entries[index].act {
        Act::Ran(run) => Some((index, targets(run, root))).filter(|(_, it)| !it.is_empty()),
        _ => None,
    });
    removals.take(MAX_RUNS_ASKED).find_map(|(index, targets)| {
        // The removal may have been committed since, so git is asked about the time before it.
        let before = entries[index - 1].at.as_second() - 1;
        let tree = format!("--with-tree=HEAD@{{{before} +0000}}");
        let question = ["ls-files", "-z", &tree, "--"].map(PathBuf::from);
        let tracked = git::ask_text(root, question.iter().chain(&targets)).ok()??;
        let mut paths = tracked.split_terminator('\0').map(PathBuf::from);
        let path =
            paths.find(|it| !is_checklist(it) && root.join(it).symlink_metadata().is_err())?;
        Some(Edit { index, path })
    })
}

/// The paths and globs inside the project that `run` hands to a remover.
fn targets(run: &Run, root: &Path) -> Vec<PathBuf> {
    let mut words = run.command.split(|c: char| !c.is_alphabetic());
    if !words.any(|word| REMOVERS.contains(&word)) {
        return Vec::new();
    }
    let steps = steps(&run.command, run.exit, &|_| true);
    let named = steps.iter().flat_map(|step| operands(&step.invocation));
    let paths = named.map(|name| run.dir.join(name));
    let inside = |path: &PathBuf| path.starts_with(root) && path.iter().all(|part| part != "..");
    paths.filter(inside).collect()
}

fn operands(invocation: &Invocation) -> impl Iterator<Item = &String> {
    let mut words = invocation.0.iter().skip_while(|word| *word == "git");
    let removes = words.next().is_some_and(|it| REMOVERS.contains(&&**it));
    words.filter(move |word| removes && !word.starts_with('-'))
}
