//! The agent's own work, which it may destroy as long as undo holds a copy.

use std::path::{Path, PathBuf};

use super::turn::Turn;
use super::{Judge, Judged};
use crate::command_guard::effect::{Effect, GitAction, Target};
use crate::command_guard::paths;
use crate::shared::git;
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
        own.of(file).map_or_else(
            || self.turn().is_spare_copy(file, self.guard.cwd),
            |made| made.may_go(self.is_named(file)),
        )
    }

    fn turn(&self) -> &Turn {
        self.turn.get_or_init(|| Turn::read(self.guard))
    }

    /// Whether these commits were made in this turn, and hold nothing but what the session wrote in it.
    pub(super) fn are_own_commits(&self, root: &Path, commits: &[&str]) -> Judged<bool> {
        let turn = self.turn();
        if turn.is_empty() || commits.is_empty() {
            return Ok(false);
        }
        let log = "log --no-walk --ignore-missing --no-show-signature --first-parent -m --root --raw --no-abbrev --no-renames -z --format=%ct";
        let args = log.split(' ').chain(commits.iter().copied()).chain(["--"]);
        let text = git::text(root, args)?.unwrap_or_default();
        let mut fields = text.split('\0').map(str::trim).filter(|it| !it.is_empty());
        while let Some(field) = fields.next() {
            let is_own = match field.split(' ').collect::<Vec<_>>()[..] {
                [time] => time.parse().is_ok_and(|time| turn.includes(time)),
                [_, _, old, new, kind] => fields.next().is_some_and(|name| {
                    kind == "D" || turn.wrote(&root.join(name), (kind != "A").then_some(old), new)
                }),
                _ => false,
            };
            if !is_own {
                return Ok(false);
            }
        }
        Ok(!text.is_empty())
    }

    /// `commits`, each as `hash subject`, or none if they are all the session's own.
    pub(super) fn unless_own(&self, root: &Path, commits: Vec<String>) -> Judged<Vec<String>> {
        let hashes: Vec<_> = commits
            .iter()
            .filter_map(|it| it.split(' ').next())
            .collect();
        Ok(if self.are_own_commits(root, &hashes)? {
            Vec::new()
        } else {
            commits
        })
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
