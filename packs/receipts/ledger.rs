//! Finding the latest run of each cited command.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::edits::{self, Edit};
use super::invocation::Invocation;
use super::journal::{Act, Entry, Exit, Run, Runner};
use super::removals;
use super::steps::{Step, steps};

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
    pub outdated_by: Option<PathBuf>,
}

#[derive(Clone, Copy)]
struct Found {
    /// Its place in the journal.
    index: usize,
    by: Runner,
    exit: Exit,
}

pub(crate) struct Ledger<'a> {
    entries: &'a [Entry],
    root: &'a Path,
    is_checklist: &'a dyn Fn(&Path) -> bool,
    latest: HashMap<Key, Found>,
    /// Failed runs of several commands, none of which can be blamed alone.
    failed_chains: HashMap<Vec<Invocation>, Found>,
    /// Runs of nothing but cited commands. What they write is output, and no edit.
    checks: HashSet<usize>,
    announced: OnceCell<HashSet<Invocation>>,
    last_tool_edit: OnceCell<Option<Edit>>,
    last_shell_edit: OnceCell<Option<Edit>>,
}

impl<'a> Ledger<'a> {
    /// Reads the journal backwards, parsing only runs that name a cited program.
    pub(crate) fn new<'c>(
        entries: &'a [Entry],
        cited: impl Iterator<Item = &'c Cited>,
        root: &'a Path,
        is_checklist: &'a dyn Fn(&Path) -> bool,
    ) -> Self {
        let mut ledger = Self {
            entries,
            root,
            is_checklist,
            latest: HashMap::new(),
            failed_chains: HashMap::new(),
            checks: HashSet::new(),
            announced: OnceCell::new(),
            last_tool_edit: OnceCell::new(),
            last_shell_edit: OnceCell::new(),
        };
        let wanted: HashSet<&Key> = cited.flat_map(|cited| &cited.0).collect();
        let names = wanted
            .iter()
            .map(|(it, _)| names_in(it.program()).next_back());
        let programs: HashSet<&str> = names.flatten().collect();
        for (index, entry) in entries.iter().enumerate().rev() {
            if ledger.latest.len() == wanted.len() {
                break;
            }
            if let Act::Ran(run) = &entry.act
                && names_in(&run.command).any(|name| programs.contains(name))
            {
                ledger.add(index, run, &wanted);
            }
        }
        ledger
    }

    fn add(&mut self, index: usize, run: &Run, wanted: &HashSet<&Key>) {
        // The folder on record is the one that the line ended in, so a `cd` may lie behind it.
        let exists = |path: &Path| {
            let from = |dir: &Path| dir.join(path).exists();
            from(&run.dir) || run.dir.ends_with(path) || from(self.root)
        };
        let steps = steps(&run.command, run.exit, &exists);
        let own_folder = run
            .dir
            .file_name()
            .map(|it| it.to_string_lossy().into_owned());
        let found = |exit| Found {
            index,
            by: run.by,
            exit,
        };
        let mut only_checks = true;
        for step in steps.iter().rev() {
            let folder = step.folder.clone().or_else(|| own_folder.clone());
            let keys = [folder, None].map(|folder| (step.invocation.clone(), folder));
            only_checks &= !step.matters || keys.iter().any(|key| wanted.contains(key));
            for key in keys.into_iter().filter(|key| wanted.contains(key)) {
                self.latest.entry(key).or_insert(found(step.exit));
            }
        }
        if only_checks {
            self.checks.insert(index);
        }
        let chain: Vec<Invocation> = main_commands(steps).collect();
        let is_chain = chain.len() > 1 && !run.command.contains([';', '|', '\n']);
        if is_chain && matches!(run.exit, Exit::Failed(_)) {
            self.failed_chains.entry(chain).or_insert(found(run.exit));
        }
    }

    /// For several commands, that of the one which did worst. `None` if any never ran.
    pub(crate) fn receipt(&self, cited: &Cited) -> Option<Receipt> {
        let runs = cited.0.iter().map(|key| self.latest.get(key).copied());
        let mut runs: Vec<Found> = runs.collect::<Option<_>>()?;
        let chain: Vec<Invocation> = cited.0.iter().map(|(it, _)| it.clone()).collect();
        let failed = self.failed_chains.get(&chain);
        runs.extend(failed.filter(|chain| runs.iter().any(|run| run.index == chain.index)));
        let oldest = runs.iter().map(|run| run.index).min()?;
        let worst = runs.into_iter().max_by_key(|run| match run.exit {
            Exit::Passed => 0,
            Exit::Unknown => 1,
            Exit::Failed(_) => 2,
        })?;
        Some(Receipt {
            at: self.entries[worst.index].at,
            by: worst.by,
            exit: worst.exit,
            outdated_by: self.edit_after(oldest).map(|edit| edit.path.clone()),
        })
    }

    fn edit_after(&self, index: usize) -> Option<&Edit> {
        let is_later = |edit: &&Edit| edit.index > index;
        let by_tool = || edits::by_tool(self.entries, self.root, self.is_checklist);
        let by_shell = || {
            let oldest = self.latest.values().map(|run| run.index).min()?;
            let may_edit = |index| index > oldest && !self.checks.contains(&index);
            let searches = [edits::by_shell, removals::latest];
            let found =
                searches.map(|find| find(self.entries, &may_edit, self.root, self.is_checklist));
            found.into_iter().flatten().max_by_key(|edit| edit.index)
        };
        let tool_edit = self.last_tool_edit.get_or_init(by_tool).as_ref();
        tool_edit.filter(is_later).or_else(|| {
            let shell_edit = self.last_shell_edit.get_or_init(by_shell).as_ref();
            shell_edit.filter(is_later)
        })
    }

    /// Whether verify-gate runs all of it when the agent stops.
    pub(crate) fn is_announced(&self, cited: &Cited) -> bool {
        let announced = self.announced.get_or_init(|| {
            // A check of several commands is announced one command at a time.
            let newest_first = self.entries.iter().rev().map(|it| match &it.act {
                Act::Announced { command } => Some(command),
                _ => None,
            });
            let latest = newest_first.skip_while(Option::is_none).map_while(|it| it);
            let parsed = latest.map(|command| steps(command, Exit::Unknown, &|_| true));
            parsed.flat_map(main_commands).collect()
        });
        cited.0.iter().all(|(it, _)| announced.contains(it))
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
