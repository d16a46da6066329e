//! What the session has made since the user's last prompt, as undo's steps tell it.

use std::io;
use std::path::Path;

use jiff::Timestamp;

use crate::command_guard::guard::Guard;
use crate::command_guard::options::among;
use crate::shared::history::{FileChange, Held, History, Step, Version};
use crate::shared::record::Session;
use crate::shared::worktree::hash_into;

/// A call with one of these words may have brought in text that someone else wrote.
const FETCHING: &str =
    "stash cherry-pick merge pull rebase apply am revert reset restore checkout switch mv cp patch";
const MOST_STEPS: usize = 500;

/// If anything here cannot be read, there are no steps, and so nothing is the session's own.
pub(super) struct Turn {
    history: History,
    session: Option<String>,
    start: Timestamp,
    /// Oldest first.
    steps: Vec<Step>,
}

fn is(version: Option<&Version>, id: &str) -> bool {
    version.is_some_and(|it| it.id == id)
}

fn may_fetch(call: &str) -> bool {
    let words: Vec<_> = call.split_whitespace().chain([""]).collect();
    // `git checkout -b NAME` changes no file.
    words
        .windows(2)
        .any(|pair| among(FETCHING, pair[0]) && !among("-b -qb -c -qc", pair[1]))
}

impl Turn {
    pub fn read(guard: &Guard<'_>) -> Self {
        let context = guard.context;
        let history = History::of(&context.home, &context.root);
        let session = guard
            .session
            .and_then(|id| Session::named(&context.home, id).ok()?);
        let start = session.as_ref().map_or(Timestamp::MAX, |it| it.active);
        let steps = history
            .steps()
            .take(MOST_STEPS)
            .take_while(|step| !step.as_ref().is_ok_and(|it| it.time < start));
        let mut steps: Vec<_> = steps.collect::<Result<_, _>>().unwrap_or_default();
        steps.reverse();
        Self {
            history,
            session: session.map(|it| it.id),
            start,
            steps,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Whether a commit's time, in seconds since 1970, lies in the turn.
    pub fn includes(&self, second: i64) -> bool {
        second >= self.start.as_second()
    }

    fn is_own(&self, step: &Step) -> bool {
        step.is_certain && step.session == self.session
    }

    /// Whether the session alone took a file from the blob `old` to `new`, and undo holds the result.
    pub fn wrote(&self, file: &Path, old: Option<&str>, new: &str) -> bool {
        let name = self.history.name_of(file);
        let (mut steps, mut wanted) = (&self.steps[..], new);
        loop {
            let has_it = |step: &Step| {
                step.changes
                    .iter()
                    .flat_map(FileChange::versions)
                    .any(|it| it.id == wanted)
            };
            let Some(at) = steps.iter().position(has_it) else {
                return false;
            };
            let step = &steps[at];
            let made = step
                .changes
                .iter()
                .find(|it| it.path == name && is(it.after.as_ref(), wanted));
            let Some(made) = made.filter(|it| it.versions().all(|it| it.held != Held::Nowhere))
            else {
                return false;
            };
            if !self.is_own(step) || may_fetch(&step.call) {
                return false;
            }
            match made.before.as_ref().map(|it| it.id.as_str()) {
                before if before == old => return true,
                None => return false,
                Some(before) => (steps, wanted) = (&steps[..at], before),
            }
        }
    }

    /// Whether the session made `file` with a plain `cp`, and the original still has the same text.
    pub fn is_spare_copy(&self, file: &Path, cwd: &Path) -> bool {
        let name = self.history.name_of(file);
        let id_of = |file: &Path| hash_into(file, &mut io::sink()).ok();
        let latest = self
            .steps
            .iter()
            .rev()
            .find_map(|step| Some((step, step.changes.iter().find(|it| it.path == name)?)));
        latest.is_some_and(|(step, change)| {
            let words = shlex::split(&step.call).unwrap_or_default();
            let mut operands = words.iter().skip_while(|word| *word != "cp").skip(1);
            let original = operands
                .find(|word| !word.starts_with('-'))
                .map(|it| cwd.join(it));
            // Two files that were both made in this turn must not vouch for each other.
            let is_older = |original: &Path| {
                let name = self.history.name_of(original);
                !self
                    .steps
                    .iter()
                    .flat_map(|it| &it.changes)
                    .any(|it| it.path == name)
            };
            self.is_own(step)
                && change.before.is_none()
                && original.is_some_and(|it| {
                    is_older(&it) && id_of(&it).is_some_and(|id| id_of(file) == Some(id))
                })
        })
    }
}
