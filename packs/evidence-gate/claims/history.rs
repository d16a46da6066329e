//! A session's record as the commands that ran and the edits that could change what a check finds.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::super::files::is_gone;
use crate::shared::agent::Exit;
use crate::shared::fs::{read_hint, slashed};
use crate::shared::git::Checkout;
use crate::shared::log_summary::{Check, Verdict, Verdicts};
use crate::shared::record::purpose::{Purpose, Purposes, sounds_like_check};
use crate::shared::record::{Action, Activity, Call, Entry, LogicSwap, Position, Runner, Step};
use crate::shared::shell::Invocation;
use crate::shared::text::is_among;

const SOURCES: &str = "c cc cjs cpp cs cts dart ex exs go h hpp java js jsx kt lua mjs mts php py pyi rb rs scala \
    svelte swift ts tsx vue zig";
/// Folders whose code the project's checks seldom read.
const ASIDE: &str =
    "bench benches benchmarks demo doc docs example examples scratch script scripts temp tmp tools";
/// How the names of throwaway scripts begin.
const THROWAWAY: &str = "debug probe repro scratch temp tmp try";
/// Files that show that a commit or a push may run checks.
const HOOK_FILES: [&str; 3] = [".husky", ".pre-commit-config.yaml", "lefthook.yml"];

/// One command of a command line, or a call of a tool that the gate cannot see into.
#[expect(
    clippy::struct_excessive_bools,
    reason = "each holds or not, whatever the others"
)]
pub(super) struct Run<'a> {
    pub at: Position,
    pub invocation: Invocation,
    pub purpose: Purpose,
    pub dir: PathBuf,
    /// It is no command, so it may have done anything.
    pub is_opaque: bool,
    /// Its own, where the line's tells.
    pub exit: Exit,
    /// What the whole line printed.
    pub verdicts: Option<&'a Verdicts>,
    /// No other command on its line may be a check.
    pub is_alone: bool,
    /// It went on in the background.
    pub unfinished: bool,
    /// A filter on its line may have left out the end of its output.
    pub is_filtered: bool,
    /// A filter may have left out any line.
    pub is_searched: bool,
}

/// A change to the logic in a source file.
pub(super) struct Edit {
    pub at: Position,
    pub path: PathBuf,
    /// From the project's root.
    pub name: String,
    /// The record has only the file's name, and not what changed in it.
    pub is_unread: bool,
}

pub(super) struct History<'a> {
    pub runs: Vec<Run<'a>>,
    pub edits: Vec<Edit>,
    /// From an edit to the one that undid it.
    pub detours: Vec<(Position, Position)>,
    /// Every file that the session changed, with the call that did it.
    pub changes: Vec<(Position, &'a Path)>,
}

impl Run<'_> {
    pub(super) fn shown(&self, check: Check) -> Option<Verdict> {
        self.verdicts?.of(check)
    }

    pub(super) fn shows_failure(&self) -> bool {
        self.verdicts.and_then(Verdicts::overall) == Some(Verdict::Failed)
    }

    /// Whether it exited with a failure or, with its status unknown, ran alone and printed one.
    pub(super) fn ended_in_failure(&self) -> bool {
        matches!(self.exit, Exit::Failed(_))
            || (self.exit == Exit::Unknown && self.is_alone && self.shows_failure())
    }

    /// Whether it prints a document or source code, in which a summary is only quoted.
    pub(super) fn prints_document(&self) -> bool {
        let is_document = |word: &String| {
            let extension = word.rsplit_once('.').map_or("", |(_, it)| it);
            is_among(extension, "md mdx rst") || is_among(extension, SOURCES)
        };
        is_among(self.invocation.program(), "cat grep head rg sed tail")
            && self.invocation.arguments().iter().any(is_document)
    }

    /// Whether it is a `sed` that names nothing but white space.
    fn trims_space(&self) -> bool {
        let is_blank = |script: &String| {
            let marks = ["[:space:]", "[:blank:]", "\\s", "\\t", "\\r", "/g"];
            let rest = marks
                .iter()
                .fold(script.clone(), |rest, it| rest.replace(it, ""));
            rest.strip_prefix("s/")
                .is_some_and(|it| it.contains('$') && it.chars().all(|c| " /[]*+$\\".contains(c)))
        };
        let mut scripts = self
            .invocation
            .arguments()
            .iter()
            .filter(|it| it.starts_with("s/"))
            .peekable();
        is_among(self.invocation.program(), "perl sed")
            && scripts.peek().is_some()
            && scripts.all(is_blank)
    }

    /// Whether it is git, with one of these subcommands.
    pub(super) fn is_git(&self, subcommands: &str) -> bool {
        let mut words = self.invocation.arguments().iter();
        self.invocation.program() == "git" && words.any(|it| is_among(it, subcommands))
    }

    pub(super) fn has(&self, arguments: &str) -> bool {
        let mut words = self.invocation.arguments().iter();
        words.any(|word| arguments.split(' ').any(|it| it == word))
    }

    /// Whether it may put files back as they were, as after trying a test without the fix.
    pub(super) fn restores(&self) -> bool {
        let is_copy = |it: &String| {
            [".bak", ".orig", "/tmp/"]
                .iter()
                .any(|part| it.contains(part))
        };
        let copies_back = is_among(self.invocation.program(), "cp mv")
            && self.invocation.arguments().first().is_some_and(is_copy);
        copies_back
            || (self.is_git("apply checkout pop reset restore revert switch") && !self.has("-b -c"))
    }
}

impl<'a> History<'a> {
    pub(super) fn new(entries: &'a [Entry], root: &Path, checkout: Option<Checkout>) -> Self {
        let mut history = Self {
            runs: Vec::new(),
            edits: Vec::new(),
            detours: Vec::new(),
            changes: Vec::new(),
        };
        let mut reader = Reader {
            root,
            has_hooks: checkout.is_some_and(has_hooks),
            purposes: Purposes::default(),
        };
        let (mut swaps, mut last_line) = (HashMap::new(), "");
        for entry in entries {
            if let Activity::Ended {
                call,
                exit,
                verdicts,
                logic,
                unfinished,
                ..
            } = &entry.activity
            {
                let runs = reader.runs(entry.position, call, *exit, verdicts);
                history.follow_log(&runs, last_line);
                let unfinished = *unfinished;
                history
                    .runs
                    .extend(runs.into_iter().map(|run| Run { unfinished, ..run }));
                last_line = call.command().unwrap_or_default();
                swaps.extend(logic.map(|swap| (entry.position, swap)));
            }
            let (by, paths) = entry.changed();
            let inside = paths.iter().filter(|path| path.starts_with(root));
            history
                .changes
                .extend(inside.map(|path| (by, path.as_path())));
        }
        history.changes.sort_unstable();
        history.changes.dedup();
        history.find_edits(root, &swaps);
        history
    }

    /// Gives the last command the summary that `runs` show, if they only print the log that its `line` wrote.
    fn follow_log(&mut self, runs: &[Run<'a>], line: &str) {
        let is_log = |word: &String| {
            !word.starts_with('-') && word.contains(['.', '/']) && line.contains(&**word)
        };
        if let ([pager], Some(last)) = (runs, self.runs.last_mut())
            && is_among(pager.invocation.program(), "cat tail")
            && pager.invocation.arguments().iter().any(is_log)
            && last.exit == Exit::Unknown
        {
            last.verdicts = last.verdicts.or(pager.verdicts);
        }
    }

    fn find_edits(&mut self, root: &Path, swaps: &HashMap<Position, LogicSwap>) {
        for &(at, path) in &self.changes {
            let name = slashed(path.strip_prefix(root).unwrap_or(path));
            let swap = swaps.get(&at);
            // What a check, a formatter or git writes is not the agent's own change of mind.
            let line = &self.runs[self.runs.partition_point(|run| run.at < at)..];
            let mut line = line.iter().take_while(|run| run.at == at);
            let is_by_tool = line.any(|run| {
                run.purpose.is_check
                    || run.purpose.formats
                    || run.trims_space()
                    || run.invocation.program() == "git"
            });
            if !is_source(&name)
                || is_by_tool
                || swap.is_some_and(|it| it.changes_nothing())
                || is_gone(path)
            {
                continue;
            }
            let last = self.edits.iter().rposition(|edit| edit.path == path);
            let is_undone = |last: &usize| {
                swap.zip(swaps.get(&self.edits[*last].at))
                    .is_some_and(|(new, old)| new.undoes(*old))
            };
            match last.filter(is_undone) {
                Some(last) => self.detours.push((self.edits.remove(last).at, at)),
                None => self.edits.push(Edit {
                    at,
                    path: path.to_owned(),
                    name,
                    is_unread: swap.is_none(),
                }),
            }
        }
    }
}

fn is_source(name: &str) -> bool {
    let first_word = name.split(['.', '_', '-']).next().unwrap_or_default();
    let is_aside = name.starts_with('.')
        || is_among(first_word, THROWAWAY)
        || name
            .split_once('/')
            .is_some_and(|(top, _)| is_among(top, ASIDE));
    !is_aside
        && name
            .rsplit_once('.')
            .is_some_and(|(_, extension)| is_among(extension, SOURCES))
}

fn has_hooks(checkout: Checkout) -> bool {
    let git = checkout.common_dir();
    let has = |name| !is_gone(&git.join("hooks").join(name));
    has("pre-commit")
        || has("pre-push")
        || HOOK_FILES
            .iter()
            .any(|name| !is_gone(&checkout.top.join(name)))
        || read_hint(&git.join("config"))
            .to_lowercase()
            .contains("hookspath")
}

struct Reader<'a> {
    root: &'a Path,
    has_hooks: bool,
    purposes: Purposes,
}

impl Reader<'_> {
    fn runs<'e>(
        &mut self,
        at: Position,
        call: &Call,
        exit: Exit,
        verdicts: &'e Verdicts,
    ) -> Vec<Run<'e>> {
        let run = |invocation, purpose, dir, exit| Run {
            at,
            invocation,
            purpose,
            dir,
            is_opaque: call.command().is_none(),
            exit,
            verdicts: Some(verdicts).filter(|it| !it.is_empty()),
            is_alone: true,
            unfinished: false,
            is_filtered: false,
            is_searched: false,
        };
        let line = match &call.action {
            Action::Command(line) => line,
            Action::Edit(_) => return Vec::new(),
            Action::Tool(name) => {
                let purpose = Purpose {
                    is_check: true,
                    ..Purpose::unknown()
                };
                return vec![run(
                    Invocation(vec![name.clone()]),
                    purpose,
                    call.dir.clone(),
                    Exit::Unknown,
                )];
            }
        };
        let (mut runs, is_checking) = (Vec::new(), sounds_like_check(line));
        let steps = call.steps(exit, self.root);
        let has_filter = |names| {
            steps
                .iter()
                .any(|it| !it.matters && is_among(it.invocation.program(), names))
        };
        let is_searched = has_filter("awk grep rg sed");
        let is_filtered = is_searched || has_filter("head");
        for Step {
            invocation,
            folder,
            exit,
            matters,
        } in steps
        {
            let folder = folder.filter(|name| !call.dir.ends_with(name));
            let dir = folder.map_or(call.dir.clone(), |name| call.dir.join(name));
            let purpose = self.purposes.of(&invocation, &dir, is_checking);
            let mut run = run(invocation, purpose.clone(), dir, exit);
            if self.has_hooks && run.is_git("commit push") && !run.has("--no-verify -n") {
                run.purpose = Purpose::unknown();
            }
            run.purpose.is_check |= call.by == Runner::Gate;
            // A filter is left out, but not a check that reads from a pipe.
            runs.extend((matters || !run.purpose.sure.is_empty()).then_some(run));
        }
        // Of `a && b` that failed, the last either failed or never ran.
        let is_chain = !line.contains([';', '|', '\n']) && line.contains("&&");
        let is_check = |run: &Run| Check::ALL.iter().any(|&check| run.purpose.may_run(check));
        let is_alone = runs.iter().filter(|run| is_check(run)).count() <= 1;
        if is_chain
            && matches!(exit, Exit::Failed(_))
            && let Some(last) = runs.last_mut()
        {
            last.exit = exit;
        }
        for run in &mut runs {
            (run.is_alone, run.is_filtered, run.is_searched) = (is_alone, is_filtered, is_searched);
        }
        runs
    }
}
