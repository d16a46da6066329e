//! The latest change to the project's files, checklists apart.

use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use jiff::{SignedDuration, Timestamp};

use super::journal::{Act, Entry, Run, Runner};

const MAX_WALKED: usize = 100_000;
/// How far the time that a file is stamped with can lag the clock.
const FILE_CLOCK_TICK: SignedDuration = SignedDuration::from_millis(10);
/// What tools leave behind, for projects that have no ignore file.
const GENERATED_FOLDERS: [&str; 4] = ["__pycache__", "coverage", "node_modules", "target"];
const GENERATED_ENDINGS: [&str; 4] = ["log", "out", "pyc", "tmp"];
const READERS: [&str; 9] = [
    "cat",
    "git diff",
    "git log",
    "git status",
    "grep",
    "head",
    "ls",
    "rg",
    "tail",
];

pub(super) struct Edit {
    /// The place in the journal of the act that made it.
    pub index: usize,
    /// From the project's root.
    pub path: PathBuf,
}

pub(super) fn by_tool(
    entries: &[Entry],
    root: &Path,
    is_checklist: &dyn Fn(&Path) -> bool,
) -> Option<Edit> {
    let mut newest_first = entries.iter().enumerate().rev();
    newest_first.find_map(|(index, entry)| {
        let Act::Edited { path } = &entry.act else {
            return None;
        };
        let path = path.strip_prefix(root).ok()?.to_owned();
        // The client's folder holds plans, settings and other worktrees.
        (!is_checklist(&path) && !path.starts_with(".claude")).then_some(Edit { index, path })
    })
}

/// No event lists what a command wrote, so a file is put down to the act during which it changed.
pub(super) fn by_shell(
    entries: &[Entry],
    may_edit: &dyn Fn(usize) -> bool,
    root: &Path,
    is_checklist: &dyn Fn(&Path) -> bool,
) -> Option<Edit> {
    let is_suspect = |index: usize| {
        let act = entries.get(index).map(|entry| &entry.act);
        may_edit(index) && matches!(act, Some(Act::Ran(run)) if may_write(run))
    };
    if !(0..entries.len()).any(is_suspect) {
        return None;
    }
    let mut walk = WalkBuilder::new(root);
    walk.require_git(false).filter_entry(|it| !is_generated(it));
    let edits = walk.build().take(MAX_WALKED).flatten().filter_map(|file| {
        let metadata = file.metadata().ok().filter(std::fs::Metadata::is_file)?;
        let changed = Timestamp::try_from(metadata.modified().ok()?).ok()?;
        let path = file.path().strip_prefix(root).ok()?;
        let index = act_that_changed(entries, path, changed);
        (is_suspect(index) && !is_checklist(path)).then(|| Edit {
            index,
            path: path.to_owned(),
        })
    });
    edits.max_by_key(|edit| edit.index)
}

/// Spares the walk after an agent has only looked around.
fn may_write(run: &Run) -> bool {
    let opens_with = |reader: &&str| {
        let rest = run.command.strip_prefix(reader);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
    };
    let only_reads = READERS.iter().any(opens_with)
        && !run.command.contains(['>', '|', '&', ';', '(', '`', '\n']);
    run.by == Runner::Agent && !only_reads
}

fn act_that_changed(entries: &[Entry], path: &Path, changed: Timestamp) -> usize {
    let index = entries.partition_point(|entry| entry.at < changed);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // Within a tick the time cannot tell two acts apart, but the later one may name the file.
    let is_next = matches!(
        entries.get(index..),
        Some([this, Entry { act: Act::Ran(next), .. }, ..])
            if this.at.duration_since(changed) < FILE_CLOCK_TICK && next.command.contains(&*name)
    );
    index + usize::from(is_next)
}

fn is_generated(entry: &DirEntry) -> bool {
    let ending = entry.path().extension().unwrap_or_default();
    GENERATED_FOLDERS.iter().any(|it| entry.file_name() == *it)
        || GENERATED_ENDINGS.iter().any(|it| ending == *it)
}
