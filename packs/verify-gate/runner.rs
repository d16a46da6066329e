//! Getting verdicts on checks: from memory where the tree allows, else by running them, one process
//! at a time in each tree and within one allowance of time.

use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::time::{Duration, Instant, SystemTime};

use super::check::Check;
use super::environment::Environment;
use super::memory::{Memory, Remembered};
use super::run::{self, Cause, Failure};
use super::{planning, weakening};
use crate::shared::agent::Exit;
use crate::shared::pack::Context;
use crate::shared::process::poll;
use crate::shared::state::StateDir;
use crate::shared::worktree::{Snapshot, Tree};

const OUTPUTS_KEPT: usize = 1_000;
const REPORT_ENDINGS: &[&str] = &[
    ".log",
    ".xml",
    ".out",
    ".info",
    ".lcov",
    ".profraw",
    ".pyc",
    ".tsbuildinfo",
    ".coverage",
    "cache",
];

pub(super) enum Verdict {
    Green,
    /// It passed on a retry, after this failure.
    Flaky(Failure),
    Red(Failure),
    /// The allowance went on waiting for another run, or on other checks.
    NoTime,
}

pub(super) struct CheckRunner<'a> {
    context: &'a Context,
    session: Option<&'a str>,
    folder: StateDir,
    environment: Environment,
    pub tree: Tree,
    /// The tree as last seen; `None` if it cannot be read, and then nothing is remembered.
    pub live: Option<Snapshot>,
    /// Why it could not be read at first.
    pub unreadable: Option<anyhow::Error>,
    /// Something other than a check wrote to the tree while one ran.
    pub disturbed: bool,
    /// How long the last attempt at a check took.
    pub took: Duration,
    time_left: Duration,
    lock: Option<File>,
}

impl<'a> CheckRunner<'a> {
    pub fn new(context: &'a Context, session: Option<&'a str>, allowance: Duration) -> Self {
        let tree = context.tree();
        let live = session.map_or_else(|| tree.snapshot(), |it| context.record(it).look());
        let live = kept(&tree, live);
        Self {
            context,
            session,
            folder: context.home.tree(&context.root),
            environment: Environment::of(context, session),
            live: live.as_ref().ok().cloned(),
            unreadable: live.err(),
            tree,
            disturbed: false,
            took: Duration::ZERO,
            time_left: allowance,
            lock: None,
        }
    }

    /// The check's verdict on the tree as it is, without a run if the answer is known.
    pub fn judge(&mut self, check: &Check) -> anyhow::Result<Verdict> {
        if let Some(verdict) = self.known(check) {
            return Ok(verdict);
        }
        let has_lock = self.lock_tree()?;
        match self.known(check) {
            Some(verdict) => Ok(verdict),
            None if has_lock => self.run(check),
            None => Ok(Verdict::NoTime),
        }
    }

    /// An ordinary failure is never reused: the fix may lie in an ignored file, or in a service.
    fn known(&self, check: &Check) -> Option<Verdict> {
        let memory = self.memory();
        let result = memory.on_tree(check, &self.tree, self.live.as_ref()?)?;
        if result.environment != self.environment.id {
            return None;
        }
        match result.failure.clone() {
            None => {
                // The run stands for this session too, so evidence may cite it.
                let steps = check.steps().into_iter().filter(|step| !step.is_setup);
                for (step, session) in steps.zip(self.session.into_iter().cycle()) {
                    let _ =
                        self.context
                            .record(session)
                            .note_check(&step.command, Exit::Passed, None);
                }
                Some(Verdict::Green)
            }
            Some(failure) => {
                (failure.cause == Cause::TimedOut(check.timeout)).then_some(Verdict::Red(failure))
            }
        }
    }

    pub fn was_red(&self, check: &Check, snapshot: &str) -> bool {
        self.tree.recall(snapshot).is_some_and(|then| {
            let memory = self.memory();
            let result = memory.on_tree(check, &self.tree, &then);
            result.is_some_and(|it| it.failure.is_some())
        })
    }

    /// Without its memory the gate runs more often, but is no less right.
    fn memory(&self) -> Memory {
        self.folder.load().unwrap_or_default()
    }

    /// Waits until no other process runs checks in this tree, or the time is up.
    fn lock_tree(&mut self) -> anyhow::Result<bool> {
        if self.lock.is_some() {
            return Ok(true);
        }
        let Ok(file) = self.folder.lock_file("verify-run") else {
            // The state folder is closed to this process. A run beside another is better than none.
            return Ok(true);
        };
        let started = Instant::now();
        let mut waited = false;
        let locked = poll(started + self.time_left, || match file.try_lock() {
            Ok(()) => Ok(Some(())),
            Err(TryLockError::Error(error)) => Err(error),
            Err(TryLockError::WouldBlock) => {
                waited = true;
                Ok(None)
            }
        })?;
        if waited {
            self.time_left = self.time_left.saturating_sub(started.elapsed());
            self.live = kept(&self.tree, self.tree.snapshot()).ok();
        }
        self.lock = locked.map(|()| file);
        Ok(self.lock.is_some())
    }

    /// Runs the check, whatever is remembered.
    pub fn run(&mut self, check: &Check) -> anyhow::Result<Verdict> {
        if !self.lock_tree()? {
            return Ok(Verdict::NoTime);
        }
        let started = SystemTime::now();
        let verdict = self.attempts(check)?;
        // If this fails, nobody can tell what was written during the run, so the check stays due.
        self.disturbed |= self.remember(check, &verdict, started).is_err();
        Ok(verdict)
    }

    fn attempts(&mut self, check: &Check) -> anyhow::Result<Verdict> {
        let timeout = Duration::from_secs(check.timeout.into());
        let mut last_failure = None;
        for _ in 0..=check.retries {
            let (limit, started) = (timeout.min(self.time_left), Instant::now());
            if limit.is_zero() {
                break;
            }
            let failure =
                run::attempt(self.context, self.session, &self.environment, check, limit)?;
            self.took = started.elapsed().min(limit);
            self.time_left = self.time_left.saturating_sub(self.took);
            let Some(failure) = failure else {
                return Ok(last_failure.map_or(Verdict::Green, Verdict::Flaky));
            };
            match failure.cause {
                Cause::Failed(_) => last_failure = Some(failure),
                // A run that was given much less than its timeout has not shown that it hangs.
                Cause::TimedOut(_) if limit < timeout * 9 / 10 => break,
                Cause::TimedOut(_) | Cause::NotRunnable => return Ok(Verdict::Red(failure)),
            }
        }
        Ok(last_failure.map_or(Verdict::NoTime, Verdict::Red))
    }

    fn remember(
        &mut self,
        check: &Check,
        verdict: &Verdict,
        started: SystemTime,
    ) -> anyhow::Result<()> {
        let Some(before) = self.live.take() else {
            return Ok(());
        };
        let after = kept(&self.tree, self.tree.snapshot())?;
        let mut changes = self.tree.changes(&before, &after)?;
        changes.retain(|path, _| check.concerns(&self.tree, path));
        let mut written: BTreeSet<String> = self
            .tree
            .written_since(started)
            .filter(|path| check.concerns(&self.tree, path))
            .collect();
        written.extend(changes.keys().cloned());
        // What the last run wrote too is the check's own output, and so is a report.
        let disturbed = self.folder.update(|memory: &mut Memory| {
            let disturbed = written
                .difference(&memory.outputs)
                .any(|path| !is_report(path, &after));
            memory.outputs = written.into_iter().take(OUTPUTS_KEPT).collect();
            let failure = match verdict {
                Verdict::Red(failure) => Some(failure.clone()),
                Verdict::Green | Verdict::Flaky(_) if changes.is_empty() && !disturbed => None,
                _ => return disturbed,
            };
            let mut result = Remembered::new(check, &self.tree, &after);
            result.by_hand = self.session.is_none();
            result.environment.clone_from(&self.environment.id);
            result.failure = failure;
            memory.add(result);
            disturbed
        })?;
        self.disturbed |= disturbed;
        self.live = Some(after);
        Ok(())
    }
}

/// Keeps a snapshot for later turns, with the text of its tests, code and plans to compare with.
pub(super) fn kept(tree: &Tree, snapshot: anyhow::Result<Snapshot>) -> anyhow::Result<Snapshot> {
    let snapshot = snapshot?;
    // Outside git every file is uncommitted, and copying all of a large tree's code would be slow.
    let worth_keeping: fn(&str) -> bool =
        if snapshot.uncommitted.len() <= weakening::MAX_FILES_IN_VIEW {
            |path| weakening::is_test_or_code(path) || planning::is_plan(path)
        } else {
            |path| weakening::is_test_related(path) || planning::is_plan(path)
        };
    tree.keep(&snapshot, worth_keeping)?;
    Ok(snapshot)
}

/// Whether a file is of a kind that tools write, and that no check reads.
fn is_report(path: &str, tree: &Snapshot) -> bool {
    let is_new = tree
        .uncommitted
        .get(path)
        .is_some_and(|file| file.before.is_none());
    is_new
        && (path.contains("coverage/")
            || REPORT_ENDINGS.iter().any(|ending| path.ends_with(ending)))
}
