//! Reading the checklists that the agent has changed, and finding what is wrong with its claims.

use std::path::Path;

use jiff::Timestamp;

use super::audit::Audit;
use super::authors::Authors;
use super::checklist::{Checklist, Criterion, Passage, fingerprint};
use super::finding::Finding;
use super::memory::{FileMemory, Memory};
use super::{Config, Receipts, files};
use crate::git;
use crate::receipts::{Act, Entry, Journal};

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
    pub journal: &'a Journal<'a>,
    pub authors: Authors<'a>,
}

impl Review<'_> {
    /// `None` for a file that is as someone else left it. `just_saved` says that this agent wrote it.
    pub(super) fn read(
        &self,
        name: &str,
        just_saved: bool,
        memory: &mut Memory,
    ) -> anyhow::Result<Option<Changed>> {
        let text = files::read(&self.root.join(name), name)?;
        let seen = fingerprint(&text);
        if !memory.files.contains_key(name) {
            memory.follow_rename(name, seen, self.root);
        }
        let has_moved = memory.has_moved();
        let file = memory.files.entry(name.to_owned()).or_default();
        if seen == file.seen && !file.touched {
            return Ok(None);
        }
        let checklist = Checklist::parse(&text);
        if seen != file.seen
            && !just_saved
            && !file.owes()
            && checklist.criteria.iter().any(|it| it.claim.is_some())
            && let Some(started) = memory.started
            && self.is_someone_elses(name, seen, started, has_moved)?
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
        seen: u64,
        started: Timestamp,
        has_moved: bool,
    ) -> anyhow::Result<bool> {
        let path = self.root.join(name);
        let entries = self.journal.entries()?;
        let by_git = entries.iter().rev().find_map(|entry| match &entry.act {
            Act::Edited { path: edited } if *edited == path => Some(false),
            Act::Ran(run) if run.command.contains("git ") || run.command.contains("gh ") => {
                Some(true)
            }
            _ => None,
        });
        // Git keeps whole seconds, so one from the session's first is old unless the agent committed.
        let commits =
            |it: &Entry| matches!(&it.act, Act::Ran(run) if run.command.contains("commit"));
        let first_own = started.as_second() + i64::from(!entries.iter().any(commits));
        Ok(self.authors.is_anothers(name, seen)?
            || (by_git.unwrap_or(has_moved) && self.is_committed_before(name, first_own)))
    }

    fn is_committed_before(&self, name: &str, second: i64) -> bool {
        let ask = |question: &[&str]| {
            let args = [&["--literal-pathspecs"], question, &["--", name]].concat();
            git::ask_text(self.root, args).ok().flatten()
        };
        let committed = ask(&["log", "-1", "--format=%ct"]).and_then(|it| it.parse::<i64>().ok());
        committed.is_some_and(|it| it < second)
            && ask(&["status", "--porcelain", "--ignored"]).is_some_and(|it| it.is_empty())
    }

    pub(super) fn audit(&self, claims: &[Claims]) -> anyhow::Result<Audit> {
        if self.config.receipts == Receipts::Off {
            return Ok(Audit::default());
        }
        let criteria = claims.iter().flat_map(|file| &file.criteria);
        let passages = criteria.flat_map(|it| it.fresh.into_iter().chain(&it.disputed));
        let entries = || self.journal.entries();
        Audit::new(passages, entries, self.root, &self.config.files)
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

    pub(super) fn findings(&self, audit: &'a Audit) -> impl Iterator<Item = Finding<'a>> {
        self.criteria.iter().filter_map(|claim| {
            let about = |evidence: Option<&Passage>| {
                let checks = evidence.map_or(&[][..], |it| audit.checks(it)).iter();
                let unsettled = checks.filter(|check| !check.is_left_to_verify_gate());
                Finding::about(self.file, claim.criterion, unsettled)
            };
            about(claim.fresh).or_else(|| {
                let cites_nothing = audit.checks(claim.fresh?).is_empty();
                about(claim.disputed.as_ref().filter(|_| cites_nothing))?.uncited()
            })
        })
    }
}
