//! Turns that prepare work and then stop to ask. Their check is meant to be red.

use std::collections::HashSet;

use super::check::{Check, VERIFY_FILE};
use crate::shared::checklist::Checklist;
use crate::shared::state::OWN_FOLDER;
use crate::shared::worktree::{Change, Changes, Tree, read_text};

const PLAN_NAMES: &[&str] = &["checklist", "handoff", "isa", "plan", "spec", "todo"];
const PLAN_FOLDERS: &[&str] = &[OWN_FOLDER, "plans", "specs"];

pub(super) fn is_plan(path: &str) -> bool {
    path.to_lowercase().strip_suffix(".md").is_some_and(|stem| {
        let (folders, name) = stem.rsplit_once('/').unwrap_or(("", stem));
        name.split(['-', '_', '.'])
            .any(|word| PLAN_NAMES.contains(&word))
            || folders
                .split('/')
                .any(|folder| PLAN_FOLDERS.contains(&folder))
    })
}

fn is_preparation(tree: &Tree, path: &str, change: &Change) -> bool {
    let local = tree.local(path);
    local == VERIFY_FILE || (is_plan(&local) && !claims_more(tree, path, change))
}

/// Whether a plan calls something done that it did not before. That is a report, and must be true.
fn claims_more(tree: &Tree, path: &str, change: &Change) -> bool {
    let before = tree.text(change.before.as_ref()).unwrap_or_default();
    let known: HashSet<String> = claimed_criteria(&before).collect();
    let now = read_text(&tree.top.join(path));
    now.is_none_or(|now| claimed_criteria(&now).any(|criterion| !known.contains(&criterion)))
}

fn claimed_criteria(text: &str) -> impl Iterator<Item = String> {
    let criteria = Checklist::parse(text).criteria.into_iter();
    criteria.filter_map(|criterion| criterion.claim.map(|_| criterion.text))
}

/// Whether a check still runs all its steps, on all its paths. Further steps may have joined them.
pub(super) fn survives(old: &Check, checks: &[Check]) -> bool {
    let keeps_paths = |new: &&Check| new.paths.is_empty() || new.paths == old.paths;
    // A new `cd` or `export` changes what the old steps do, so it has to come after them.
    let keeps_steps = |new: &Check| {
        let mut steps = new.steps().into_iter();
        old.steps().iter().all(|wanted| {
            let next = steps.find(|step| step.command == wanted.command || step.is_setup);
            next.is_some_and(|step| step.command == wanted.command)
        })
    };
    checks
        .iter()
        .filter(keeps_paths)
        .any(|new| new.script == old.script || keeps_steps(new))
}

/// Whether the turn did nothing but write a plan or add to the checks.
pub(super) fn only_planned(
    tree: &Tree,
    changes: &Changes,
    earlier: &[Check],
    checks: &[Check],
) -> bool {
    (!changes.is_empty() || earlier != checks)
        && changes
            .iter()
            .all(|(path, change)| is_preparation(tree, path, change))
        && earlier.iter().all(|old| survives(old, checks))
}
