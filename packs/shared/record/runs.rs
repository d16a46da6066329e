//! Finding the latest run of each cited command.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use jiff::Timestamp;

use super::steps::{Step, settle, steps};
use super::{Activity, Call, Entry, Position, Runner};
use crate::shared::agent::Exit;
use crate::shared::fs::slashed;
use crate::shared::log_summary::Verdicts;
use crate::shared::shell::Invocation;
use crate::shared::state::OWN_FOLDER;

/// What tools leave behind, for projects that have no ignore file.
const OUTPUT_ENDINGS: [&str; 4] = [".log", ".out", ".pyc", ".tmp"];

/// A command, and the name of its folder if that matters.
type Key = (Invocation, Option<String>);

/// A command line as evidence cites it.
#[derive(Debug)]
pub(crate) struct Cited(Vec<Key>);

impl Cited {
    pub(crate) fn parse(text: &str) -> Self {
        let mut steps = steps(text, Exit::Unknown, &|_| true);
        if steps.iter().any(|step| step.matters) {
            steps.retain(|step| step.matters);
        }
        steps.retain(|step| !step.invocation.program().is_empty());
        Self(
            steps
                .into_iter()
                .map(|it| (it.invocation, it.folder))
                .collect(),
        )
    }
}

/// The latest run of a cited command.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Receipt {
    pub at: Timestamp,
    pub by: Runner,
    pub exit: Exit,
    /// A file that was edited after it.
    pub outdated_by: Option<String>,
}

#[derive(Clone, Copy)]
struct Found {
    position: Position,
    at: Timestamp,
    by: Runner,
    exit: Exit,
}

/// The latest run of each of some commands, and the latest edit.
pub(crate) struct RunIndex<'a> {
    root: &'a Path,
    latest: HashMap<Key, Found>,
    /// Failed runs of several commands, none of which can be blamed alone.
    failed_chains: HashMap<Vec<Invocation>, Found>,
    /// Runs of nothing but cited commands. What they write is output, and no edit.
    checks: HashSet<Position>,
    last_edit: Option<(Position, String)>,
}

impl<'a> RunIndex<'a> {
    /// Reads the record backwards, parsing only runs that name a cited program. A change to a file
    /// that `is_exempt`, by its name from the root, outdates no run.
    pub(crate) fn new<'c>(
        entries: &[Entry],
        cited: impl Iterator<Item = &'c Cited>,
        root: &'a Path,
        is_exempt: &dyn Fn(&str) -> bool,
    ) -> Self {
        let mut index = Self {
            root,
            latest: HashMap::new(),
            failed_chains: HashMap::new(),
            checks: HashSet::new(),
            last_edit: None,
        };
        let wanted: HashSet<&Key> = cited.flat_map(|cited| &cited.0).collect();
        let names = wanted
            .iter()
            .map(|(it, _)| names_in(it.program()).next_back());
        let programs: HashSet<&str> = names.flatten().collect();
        for entry in entries.iter().rev() {
            if index.latest.len() == wanted.len() {
                break;
            }
            if let Activity::Ended {
                call,
                exit,
                verdicts,
                ..
            } = &entry.activity
                && let Some(command) = call.command()
                && names_in(command).any(|name| programs.contains(name))
            {
                let found = Found {
                    position: entry.position,
                    at: entry.at,
                    by: call.by,
                    exit: *exit,
                };
                index.add(found, call, verdicts, &wanted);
            }
        }
        let is_edit = |name: &String| {
            let is_output = OUTPUT_ENDINGS.iter().any(|it| name.ends_with(it));
            !is_exempt(name) && !is_output && !Path::new(name).starts_with(OWN_FOLDER)
        };
        let changes = entries.iter().map(Entry::changed);
        let edits = changes
            .filter(|(by, _)| !index.checks.contains(by))
            .filter_map(|(by, paths)| {
                let mut names = paths
                    .iter()
                    .filter_map(|it| it.strip_prefix(root).ok().map(slashed));
                Some((by, names.find(is_edit)?))
            });
        index.last_edit = edits.max_by_key(|(by, _)| *by);
        index
    }

    fn add(&mut self, run: Found, call: &Call, verdicts: &Verdicts, wanted: &HashSet<&Key>) {
        let command = call.command().unwrap_or_default();
        let mut steps = call.steps(run.exit, self.root);
        // What a search or a pager prints is some other run's.
        if call.may_write {
            settle(&mut steps, verdicts);
        }
        let own_folder = call
            .dir
            .file_name()
            .map(|it| it.to_string_lossy().into_owned());
        let mut only_checks = true;
        for step in steps.iter().rev() {
            let folder = step.folder.clone().or_else(|| own_folder.clone());
            let keys = [folder, None].map(|folder| (step.invocation.clone(), folder));
            only_checks &= !step.matters || keys.iter().any(|key| wanted.contains(key));
            for key in keys.into_iter().filter(|key| wanted.contains(key)) {
                self.latest.entry(key).or_insert(Found {
                    exit: step.exit,
                    ..run
                });
            }
        }
        if only_checks {
            self.checks.insert(run.position);
        }
        let chain: Vec<Invocation> = main_commands(steps).collect();
        let is_chain = chain.len() > 1 && !command.contains([';', '|', '\n']);
        if is_chain && matches!(run.exit, Exit::Failed(_)) {
            self.failed_chains.entry(chain).or_insert(run);
        }
    }

    /// For several commands, that of the one which did worst. `None` if any never ran.
    pub(crate) fn receipt(&self, cited: &Cited) -> Option<Receipt> {
        let runs = cited.0.iter().map(|key| self.latest.get(key).copied());
        let mut runs: Vec<Found> = runs.collect::<Option<_>>()?;
        let chain: Vec<Invocation> = cited.0.iter().map(|(it, _)| it.clone()).collect();
        let failed = self.failed_chains.get(&chain);
        runs.extend(failed.filter(|chain| runs.iter().any(|run| run.position == chain.position)));
        let oldest = runs.iter().map(|run| run.position).min()?;
        let worst = runs.into_iter().max_by_key(|run| match run.exit {
            Exit::Passed => 0,
            Exit::Unknown => 1,
            Exit::Failed(_) => 2,
        })?;
        let later_edit = self.last_edit.as_ref().filter(|(by, _)| *by > oldest);
        Some(Receipt {
            at: worst.at,
            by: worst.by,
            exit: worst.exit,
            outdated_by: later_edit.map(|(_, name)| name.clone()),
        })
    }
}

fn main_commands(steps: Vec<Step>) -> impl Iterator<Item = Invocation> {
    let main = steps.into_iter().filter(|step| step.matters);
    main.map(|step| step.invocation)
}

/// The runs of letters in a command, so that `python` is found in `/usr/bin/python3`.
fn names_in(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let names = text.split(|c: char| !c.is_alphabetic());
    names.filter(|name| !name.is_empty())
}
