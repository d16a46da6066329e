//! Reading the checklists that the agent has changed, and finding what is wrong with its claims.

use std::path::Path;

use jiff::Timestamp;

use super::audit::Audit;
use super::finding::Finding;
use super::memory::{FileMemory, Memory};
use super::{Config, Receipts, files};
use crate::shared::checklist::{Checklist, Criterion, Passage};
use crate::shared::git::{self, Git};
use crate::shared::record::{Author, Entry, Record};
use crate::shared::text::stable_hash;

/// A checklist that the agent has changed.
pub(super) struct Changed {
    pub name: String,
    pub checklist: Checklist,
}

/// The criteria of one file that the agent has claimed.
pub(super) struct Claims<'a> {
    file: &'a str,
    criteria: Vec<Claim<'a>>,
}

struct Claim<'a> {
    criterion: &'a Criterion,
    /// Its evidence, if that was written in this session.
    fresh: Option<&'a Passage>,
    /// The citation for which it was last contradicted.
    disputed: Option<Passage>,
}

pub(super) struct Review<'a> {
    pub root: &'a Path,
    pub config: &'a Config,
    pub record: Record<'a>,
}

impl Review<'_> {
    /// `None` for a file that is as someone else left it. `just_saved` says that this agent wrote it.
    pub(super) fn read(
        &self,
        name: &str,
        just_saved: bool,
        memory: &mut Memory,
    ) -> anyhow::Result<Option<Changed>> {
        let text = files::read(&self.root.join(name))?;
        let seen = stable_hash(&text);
        if !memory.files.contains_key(name) {
            memory.follow_rename(name, seen, self.root);
        }
        let has_moved = memory.has_moved();
        let file = memory.files.entry(name.to_owned()).or_default();
        if seen == file.seen && !file.touched {
            return Ok(None);
        }
        let checklist = self.config.checklist(name, &text);
        if seen != file.seen
            && !just_saved
            && !file.has_open_objections()
            && checklist.criteria.iter().any(|it| it.claim.is_some())
            && let Some(started) = memory.started
            && self.is_someone_elses(name, started, has_moved)?
        {
            *file = FileMemory::inherited(&text, &checklist);
            return Ok(None);
        }
        (file.seen, file.touched) = (seen, true);
        let name = name.to_owned();
        Ok(Some(Changed { name, checklist }))
    }

    /// Whether another session saved the file as it is now, or a pull, a checkout or a move to
    /// another worktree brought it from a commit that is older than this session.
    fn is_someone_elses(
        &self,
        name: &str,
        started: Timestamp,
        has_moved: bool,
    ) -> anyhow::Result<bool> {
        let path = self.root.join(name);
        let entries = self.record.entries()?;
        let by_git = entries
            .iter()
            .rev()
            .find_map(|entry| match entry.command() {
                Some(command) => {
                    (command.contains("git ") || command.contains("gh ")).then_some(true)
                }
                None if entry.changed().0 == entry.position => {
                    entry.changed().1.contains(&path).then_some(false)
                }
                None => None,
            });
        // Git keeps whole seconds, so one from the session's first is old unless the agent committed.
        let commits = |it: &Entry| it.command().is_some_and(|it| it.contains("commit"));
        let first_own = started.as_second() + i64::from(!entries.iter().any(commits));
        Ok(self.author(name) == Some(Author::AnotherSession)
            || (by_git.unwrap_or(has_moved) && self.is_committed_before(name, first_own)?))
    }

    /// Who left a checklist as it is. `None` if the look failed, which a prompt or a block reports.
    pub(super) fn author(&self, name: &str) -> Option<Author> {
        Some(self.record.authors().ok()?.of(&self.root.join(name)))
    }

    fn is_committed_before(&self, name: &str, second: i64) -> anyhow::Result<bool> {
        let log = [
            "--literal-pathspecs",
            "log",
            "-1",
            "--format=%ct",
            "--",
            name,
        ];
        let committed = git::text(self.root, log)?;
        if !committed.is_some_and(|it| it.parse().is_ok_and(|it: i64| it < second)) {
            return Ok(false);
        }
        let status = Git::new(self.root).status(&["--ignored", "--", name])?;
        Ok(status.is_some_and(|it| it.files.is_empty()))
    }

    pub(super) fn audit(&self, claims: &[Claims]) -> anyhow::Result<Audit> {
        if self.config.receipts == Receipts::Off {
            return Ok(Audit::default());
        }
        let criteria = claims.iter().flat_map(|file| &file.criteria);
        let passages = criteria.flat_map(|it| it.fresh.into_iter().chain(&it.disputed));
        Audit::new(passages, self.record, &self.config.watched())
    }
}

impl<'a> Claims<'a> {
    /// Those of each file in which the agent has any.
    pub(super) fn in_all(changed: &'a [Changed], memory: &mut Memory) -> Vec<Self> {
        let claims = changed.iter().filter_map(|Changed { name, checklist }| {
            let file = memory.files.get_mut(name)?;
            let own = file.own_claims(checklist).into_iter();
            let criteria: Vec<_> = own
                .map(|criterion| Claim {
                    criterion,
                    fresh: criterion
                        .evidence()
                        .filter(|_| !file.has_old_evidence(criterion)),
                    disputed: file.disputed_citation(criterion),
                })
                .collect();
            (!criteria.is_empty()).then_some(Self {
                file: name,
                criteria,
            })
        });
        claims.collect()
    }

    /// `coming_check` is the text of a check that is yet to run.
    pub(super) fn findings(
        &self,
        audit: &'a Audit,
        coming_check: &str,
    ) -> impl Iterator<Item = Finding<'a>> {
        self.criteria.iter().filter_map(|claim| {
            let about = |evidence: Option<&Passage>| {
                let checks = evidence.map_or(&[][..], |it| audit.checks(it)).iter();
                Finding::about(
                    self.file,
                    claim.criterion,
                    checks.filter(|it| !it.is_left_to(coming_check)),
                )
            };
            about(claim.fresh).or_else(|| {
                let cites_nothing = audit.checks(claim.fresh?).is_empty();
                about(claim.disputed.as_ref().filter(|_| cites_nothing))?.uncited()
            })
        })
    }
}
