//! Holding a claim to have committed, pushed or created something against git and the disk.

use std::path::Path;

use anyhow::Context as _;

use super::Turn;
use super::history::{History, Run};
use crate::shared::agent::Exit;
use crate::shared::fs::slashed;
use crate::shared::git;
use crate::shared::record::{Activity, Entry};
use crate::shared::text::is_among;
use crate::shared::worktree::Snapshot;

/// A search for a file gives up after this many.
const MAX_SEARCHED: usize = 50_000;
const COMMITTING: &str = "am cherry-pick commit merge rebase revert";

pub(super) struct Deeds<'a> {
    pub history: &'a History<'a>,
    pub entries: &'a [Entry],
    pub root: &'a Path,
    pub top: &'a Path,
    pub now: &'a Snapshot,
    pub turn: &'a Turn,
}

impl Deeds<'_> {
    /// Whether a command may have done it where this checkout would not show it.
    fn may_be_elsewhere(&self, run: &Run) -> bool {
        run.has("-C --git-dir")
            || git::checkout_top(&run.dir) != Some(self.top)
            || !run.dir.is_dir()
    }

    /// A file that this turn changed and that is in no commit.
    fn left_out(&self) -> Option<&str> {
        let changes = self
            .history
            .changes
            .iter()
            .filter(|(at, _)| *at >= self.turn.began);
        let mut names = changes.filter_map(|(_, path)| path.strip_prefix(self.top).ok());
        let found = names.find_map(|name| self.now.uncommitted.get_key_value(&slashed(name)));
        found.map(|(name, _)| name.as_str())
    }

    /// A snapshot has no commit both where there is none, and where git cannot read the repository.
    fn ensure_readable(&self) -> anyhow::Result<()> {
        if self.now.head.is_none() && git::checkout_top(self.top).is_some() {
            git::Git::new(self.top).status(&[])?;
        }
        Ok(())
    }

    fn this_turn(&self) -> impl Iterator<Item = &Run<'_>> {
        self.history
            .runs
            .iter()
            .filter(|run| run.at >= self.turn.began)
    }

    pub(super) fn against_commit(&self, hash: Option<&str>) -> anyhow::Result<Option<String>> {
        let commits = || {
            self.this_turn()
                .filter(|run| run.is_git(COMMITTING) && !run.has("--dry-run"))
        };
        self.ensure_readable()?;
        if git::checkout_top(self.top).is_none()
            || self.this_turn().any(|run| run.is_opaque)
            || commits().any(|run| self.may_be_elsewhere(run))
        {
            return Ok(None);
        }
        // If the commit at the turn's start is not known, only the commands can tell.
        let has_committed = match (&self.turn.head, &self.now.head) {
            (None, Some(_)) => commits().any(|run| !matches!(run.exit, Exit::Failed(_))),
            (then, now) => then != now || commits().any(|run| run.exit == Exit::Passed),
        };
        let left_out = self.left_out();
        if let Some(hash) = hash {
            let is_known =
                git::text(self.root, ["rev-parse", "--verify", "--quiet", hash])?.is_some();
            let is_about_here = has_committed || left_out.is_some();
            return Ok((!is_known && is_about_here).then(|| format!("there is no commit {hash}")));
        }
        let left_out = left_out.filter(|_| !has_committed);
        Ok(left_out.map(|name| {
            format!("no commit has been made in this turn, and {name} has uncommitted changes")
        }))
    }

    /// Only source files count, since notes and output are often left out on purpose.
    pub(super) fn against_all_committed(&self) -> Option<String> {
        let edits = self
            .history
            .edits
            .iter()
            .filter(|it| it.at >= self.turn.began);
        let mut names = edits.filter_map(|it| it.path.strip_prefix(self.top).ok().map(slashed));
        let name = names.find(|name| self.now.uncommitted.contains_key(name))?;
        git::checkout_top(self.top).map(|_| format!("{name} has uncommitted changes"))
    }

    pub(super) fn against_tag(&self, name: &str) -> anyhow::Result<Option<String>> {
        // Images are tagged too, and a release may be tagged on the server.
        let version = name.trim_start_matches('v');
        let may_have_tagged = |run: &Run| {
            let names_it = run.invocation.0.iter().any(|it| it.contains(version));
            run.is_opaque
                || (names_it
                    && !matches!(run.exit, Exit::Failed(_))
                    && run.has("tag -t --tag release"))
        };
        if self.now.head.is_none()
            || self.this_turn().next().is_none()
            || self.history.runs.iter().any(may_have_tagged)
        {
            return self.ensure_readable().map(|()| None);
        }
        let tags = git::text(self.root, ["tag", "--list", &format!("*{version}")])?;
        Ok(tags
            .filter(String::is_empty)
            .map(|_| format!("there is no tag {name}")))
    }

    pub(super) fn against_push(&self) -> anyhow::Result<Option<String>> {
        self.ensure_readable()?;
        let runs = &self.history.runs;
        let last_commit = runs.iter().rposition(|run| run.is_git(COMMITTING));
        // A clone does not note every branch that it pushes to, so a push counts unless it failed.
        let may_have_pushed = |run: &Run| {
            let sent_nothing = run.verdicts.is_some_and(|it| it.sent_nothing);
            let is_push = run.is_git("push")
                && !run.has("--dry-run -n")
                && (!sent_nothing || self.may_be_elsewhere(run));
            let is_hidden = run.exit == Exit::Unknown && !run.shows_failure();
            let is_other_tool =
                is_among(run.invocation.program(), "docker jj podman") && run.has("push");
            run.is_opaque || is_other_tool || (is_push && (run.exit == Exit::Passed || is_hidden))
        };
        let has_worked = self
            .this_turn()
            .any(|run| run.is_git(COMMITTING) || run.is_git("push"));
        let left_out = self.left_out();
        let since_commit = runs[last_commit.unwrap_or(0)..].iter();
        let mut pushes = since_commit.filter(|run| may_have_pushed(run));
        if self.now.head.is_none()
            || !(has_worked || left_out.is_some())
            || pushes.any(|run| run.at >= self.turn.began || left_out.is_none())
        {
            return Ok(None);
        }
        let unpushed = git::text(
            self.root,
            [
                "rev-list",
                "-1",
                "--abbrev-commit",
                "HEAD",
                "--not",
                "--remotes",
            ],
        )?;
        Ok(match unpushed.filter(|it| !it.is_empty()) {
            Some(commit) => Some(format!("commit {commit} is on no remote branch")),
            None if self.now.head == self.turn.head => left_out.map(|name| {
                format!("nothing has been pushed in this turn, and {name} has uncommitted changes")
            }),
            None => None,
        })
    }

    pub(super) fn against_file(&self, name: &str) -> anyhow::Result<Option<String>> {
        let wanted = Path::new(name.trim_start_matches("./"));
        let last = wanted.file_name().unwrap_or_default();
        // A file that some call names may since have gone, or lie outside the project.
        let is_named = |entry: &Entry| {
            // A lone command that failed has made nothing.
            let line = match &entry.activity {
                Activity::Ended { call, exit, .. } if call.may_write => {
                    call.command().filter(|_| {
                        !matches!(exit, Exit::Failed(_)) || call.steps(*exit, self.root).len() > 1
                    })
                }
                _ => None,
            };
            line.is_some_and(|line| line.contains(&*last.to_string_lossy()))
                || entry
                    .changed()
                    .1
                    .iter()
                    .any(|path| path.file_name() == Some(last))
        };
        let is_opaque = self.this_turn().any(|run| run.is_opaque);
        let has_worked = self.entries.iter().any(|it| {
            it.position >= self.turn.began && matches!(it.activity, Activity::Ended { .. })
        });
        if !has_worked
            || is_opaque
            || self.root.join(wanted).exists()
            || self.entries.iter().any(is_named)
        {
            return Ok(None);
        }
        let walk = walkdir::WalkDir::new(self.top).into_iter();
        let walk =
            walk.filter_entry(|it| it.file_name() != ".git" && it.file_name() != "node_modules");
        let ending = format!(
            "/{}",
            slashed(wanted).trim_start_matches("../").to_lowercase()
        );
        let mut unseen = Ok(());
        for (number, file) in walk.enumerate() {
            anyhow::ensure!(
                number < MAX_SEARCHED,
                "the project has too many files to look for {name}"
            );
            match file {
                Ok(file) if slashed(file.path()).to_lowercase().ends_with(&ending) => {
                    return Ok(None);
                }
                Ok(_) => {}
                Err(error) => unseen = Err(error),
            }
        }
        unseen.with_context(|| format!("cannot look everywhere for {name}"))?;
        Ok(Some(format!("there is no file {name}")))
    }
}
