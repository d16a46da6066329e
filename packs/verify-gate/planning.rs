//! Turns that prepare work and then stop to ask. Their check is meant to be red.

use super::bar::Reflog;
use super::bench::Bench;
use super::check::{Check, VERIFY_FILE};
use super::tree::{Changes, Tree};
use super::turn;
use crate::context::Context;
use crate::protocol::Event;

const PLAN_NAMES: &[&str] = &["checklist", "handoff", "isa", "plan", "spec", "todo"];
const PLAN_FOLDERS: &[&str] = &[".claude", "plans", "specs"];

fn is_preparation(path: &str) -> bool {
    let lower = path.to_lowercase();
    let is_plan = lower.strip_suffix(".md").is_some_and(|stem| {
        let (folders, name) = stem.rsplit_once('/').unwrap_or(("", stem));
        name.split(['-', '_', '.'])
            .any(|word| PLAN_NAMES.contains(&word))
            || folders
                .split('/')
                .any(|folder| PLAN_FOLDERS.contains(&folder))
    });
    is_plan || path == VERIFY_FILE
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
        && changes.keys().all(|path| is_preparation(&tree.local(path)))
        && earlier.iter().all(|old| survives(old, checks))
}

/// The same for a turn that began with no check, and so with no snapshot: file times have to tell.
pub(super) fn only_set_up(event: &Event, context: &Context, bench: &Bench) -> bool {
    let (Some(prompted), Some(live)) = (turn::unchecked_prompt(event, context), &bench.live) else {
        return false;
    };
    let tree = &bench.tree;
    let fresh = live
        .uncommitted
        .iter()
        .filter(|(path, change)| change.after.is_none() || tree.was_written_since(path, prompted));
    let fresh: Vec<String> = fresh.map(|(path, _)| tree.local(path)).collect();
    !fresh.is_empty()
        && fresh.iter().all(|path| is_preparation(path))
        && !Reflog::moved_since(tree, prompted)
}
