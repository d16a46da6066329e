//! What is behind `hookpack history` and `hookpack undo`.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context as _, ensure};

use super::calls::{Kind, Running, Stage};
use super::keeper::Keeper;
use super::restore::Plan;
use crate::shared::history::{History, Step, is_within, shown};
use crate::shared::pack::Context;
use crate::shared::state::Home;

/// A command has no deadline, so it copies all that a hook had no time for.
const PATIENCE: Duration = Duration::from_hours(1);
/// Stands in for a session where a person is at work.
const NO_SESSION: &str = "person";

pub struct Request {
    /// An id, or `last`.
    pub step: String,
    /// Only the files at or beneath these names; all, if there are none.
    pub names: Vec<String>,
    pub onward: bool,
    pub force: bool,
    pub dry_run: bool,
}

fn keeper(context: &Context) -> anyhow::Result<Keeper<'_>> {
    let mut keeper = Keeper::open(
        context,
        context.builtin.config(&context.config).0,
        NO_SESSION,
    )?;
    context.record(NO_SESSION).forget_look();
    // A call that was cut off has no step yet.
    if keeper
        .state
        .running
        .iter()
        .any(|it| it.stage != Stage::Overtaken)
    {
        keeper.look(&[], false)?;
        // No undo is running while the lock is ours.
        keeper.state.running.retain(|call| call.kind != Kind::Undo);
        keeper.save()?;
    }
    keeper.patience = PATIENCE;
    Ok(keeper)
}

/// The project's history, brought up to date.
pub fn history(context: &Context) -> anyhow::Result<History> {
    let history = History::of(&context.home, &context.root);
    if history.folder().exists() {
        keeper(context)?;
    }
    Ok(history)
}

/// The step with this id, and the files of the steps after it.
fn find(history: &History, id: &str) -> anyhow::Result<(Step, Vec<String>)> {
    let mut files = history.step_files()?;
    ensure!(
        !files.is_empty(),
        "this project has no steps; undo keeps them once `hookpack install undo` has been run and an agent changes a file"
    );
    let at = files
        .iter()
        .rposition(|file| id == "last" || Step::id_in(file).eq_ignore_ascii_case(id));
    let at =
        at.with_context(|| format!("no step has the id `{id}`; `hookpack history` lists them"))?;
    let later = files.split_off(at + 1);
    Ok((history.read_step(&files[at])?, later))
}

/// Takes steps back, unless it is a dry run or a file was changed since. Returns what it planned.
pub fn take_back(context: &Context, request: &Request) -> anyhow::Result<Plan> {
    let mut keeper = keeper(context)?;
    let (first, later) = find(&keeper.history, &request.step)?;
    let text = format!(
        "hookpack undo {}{}",
        first.id,
        if request.onward { " --onward" } else { "" }
    );
    let mut plan = Plan::default();
    for file in later.iter().rev().filter(|_| request.onward) {
        match keeper.history.read_step(file)? {
            step if step.session != first.session => {}
            step if step.is_certain => plan.steps.push(step),
            step => plan.left_out.push(step.id),
        }
    }
    plan.steps.push(first);
    for name in &request.names {
        let mut changes = plan.steps.iter().flat_map(|step| &step.changes);
        ensure!(
            changes.any(|change| change.is_among(std::slice::from_ref(name))),
            "step {} did not change {}; `hookpack history` shows what it did",
            request.step,
            shown(name)
        );
    }
    for step in &mut plan.steps {
        step.changes
            .retain(|change| change.is_among(&request.names));
    }
    let names = plan
        .steps
        .iter()
        .flat_map(|step| &step.changes)
        .map(|it| it.path.clone());
    // An agent that runs this is in the middle of a call.
    let caller = keeper
        .state
        .running
        .iter()
        .rfind(|it| it.stage == Stage::Open && it.text.contains("hookpack undo"));
    let call = Running::of(
        caller.and_then(|it| it.session.clone()),
        &text,
        names.collect(),
        Kind::Undo,
    );
    context.record(NO_SESSION).forget_look();
    keeper.look(std::slice::from_ref(&call), false)?;
    keeper.save()?;
    plan.work_out(&keeper)?;
    if request.dry_run || plan.changes.is_empty() || !(plan.conflicts.is_empty() || request.force) {
        return Ok(plan);
    }
    keeper.state.running.push(call.clone());
    keeper.save()?;
    let applied = plan.apply(&keeper.history);
    context.record(NO_SESSION).forget_look();
    let recorded = keeper.end(&call, false);
    // What was done so far is now the last step, so `last` would take that back.
    applied.with_context(|| {
        let paths = if request.names.is_empty() {
            ""
        } else {
            " with the same paths"
        };
        format!("stopped part way, with nothing lost; fix the cause and run `{text}`{paths}")
    })?;
    recorded.map(|()| plan)
}

/// Stops reporting what a step destroyed. Returns how many files that was.
pub fn accept(context: &Context, step: &str, names: &[String]) -> anyhow::Result<usize> {
    let keeper = keeper(context)?;
    let found = find(&keeper.history, step).map(|(step, _)| step.id);
    let (id, mut count) = (found.as_deref().unwrap_or(step), 0);
    keeper.change_losses(|losses| {
        let is_named = |path: &str| names.is_empty() || names.iter().any(|it| is_within(path, it));
        for loss in losses
            .iter_mut()
            .filter(|it| it.stands && it.step == id && is_named(&it.path))
        {
            (loss.stands, count) = (false, count + 1);
        }
    })?;
    // A loss outlives its step.
    if count == 0 {
        found?;
    }
    Ok(count)
}

fn remove(folder: &Path) -> anyhow::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", folder.display())),
    }
}

/// Removes the project's steps and copies.
pub fn clear(context: &Context) -> anyhow::Result<()> {
    let history = History::of(&context.home, &context.root);
    let _lock = history.folder.lock("history")?;
    remove(history.folder())
}

/// Removes those of every project.
pub fn clear_all(home: &Home) -> anyhow::Result<()> {
    remove(History::of_all(home).path())
}

/// What to tell the user if the project's git objects cannot be hard-linked into the store.
pub fn link_fault(context: &Context) -> Option<String> {
    let history = History::of(&context.home, &context.root);
    let fault = history.commits().try_link(context.checkout()?).err()?;
    Some(format!(
        "undo cannot hard-link git's objects into {} ({fault:#}), so committed files cannot come back once \
         .git is deleted; push your commits, or set HOOKPACK_HOME to a folder on the project's file system",
        History::of_all(&context.home).path().display()
    ))
}
