//! The agent's own work, which it may destroy as long as undo holds a copy.

use std::path::{Path, PathBuf};

use super::Judge;
use crate::command_guard::effect::{Effect, GitAction, Target};
use crate::command_guard::paths;
use crate::shared::history::History;

/// The paths that an effect is aimed at, as opposed to those that it finds beneath them.
pub(super) fn aimed_at(effect: &Effect) -> Vec<PathBuf> {
    let targets = match effect {
        Effect::Delete { target, .. }
        | Effect::Write { target, .. }
        | Effect::Query {
            database: Some(target),
            ..
        } => std::slice::from_ref(target),
        Effect::Git {
            action: GitAction::Discard(discard),
            ..
        } => &discard.paths,
        Effect::Git {
            action: GitAction::Clean(clean),
            ..
        } => return clean.paths.clone(),
        _ => &[],
    };
    let local = targets.iter().filter_map(|target| match target {
        Target::Local(path) => Some(path.clone()),
        _ => None,
    });
    local.collect()
}

impl Judge<'_> {
    pub(super) fn is_own_work(&self, file: &Path) -> bool {
        let Some(session) = self.guard.session else {
            return false;
        };
        let context = self.guard.context;
        let own = self
            .own_work
            .get_or_init(|| History::of(&context.home, &context.root).own_work(session));
        own.of(file)
            .is_some_and(|made| made.may_go(self.is_named(file)))
    }

    /// A file that a glob or a script comes upon is aimed at too, but the call does not spell its name.
    fn is_named(&self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        self.guard
            .command
            .is_none_or(|command| command.contains(&*name))
            && self.aimed_at.iter().any(|path| paths::entry(path) == file)
    }
}
