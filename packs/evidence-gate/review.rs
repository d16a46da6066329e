//! Reading the checklists that the agent has changed, and finding what is wrong with its claims.

use std::path::Path;

use jiff::Timestamp;

use super::audit::Audit;
use super::checklist::{Checklist, Criterion, fingerprint};
use super::finding::Finding;
use super::memory::{FileMemory, Memory};
use super::{Config, Receipts, files};
use crate::git;
use crate::receipts::{Act, Journal};

/// A checklist that the agent has changed.
pub(super) struct Changed {
    pub name: String,
    pub checklist: Checklist,
}

/// The criteria of one file that the agent has claimed.
pub(super) struct Claims<'a> {
    file: &'a str,
    /// Each with whether its evidence was written in this session.
    criteria: Vec<(&'a Criterion, bool)>,
}

pub(super) struct Review<'a> {
    pub root: &'a Path,
    pub config: &'a Config,
    pub journal: &'a Journal<'a>,
}

impl Review<'_> {
    /// `None` for a file that is as someone else left it.
    pub(super) fn read(&self, name: &str, memory: &mut Memory) -> anyhow::Result<Option<Changed>> {
        let text = files::read(&self.root.join(name), name)?;
        let seen = fingerprint(&text);
        let file = memory.files.entry(name.to_owned()).or_default();
        if seen == file.seen && !file.touched {
            return Ok(None);
        }
        let checklist = Checklist::parse(&text);
        if seen != file.seen
            && !file.owes()
            && checklist.criteria.iter().any(|it| it.claim.is_some())
            && let Some(started) = memory.started
            && self.came_from_history(name, started)?
        {
            *file = FileMemory::inherited(&text, &checklist);
            return Ok(None);
        }
        (file.seen, file.touched) = (seen, true);
        let name = name.to_owned();
        Ok(Some(Changed { name, checklist }))
    }

    /// Whether a pull or a checkout brought the file, from a commit that is older than the session.
    fn came_from_history(&self, name: &str, started: Timestamp) -> anyhow::Result<bool> {
        let path = self.root.join(name);
        let entries = self.journal.entries()?;
        let by_git = entries.iter().rev().find_map(|entry| match &entry.act {
            Act::Edited { path: edited } if *edited == path => Some(false),
            Act::Ran(run) if run.command.contains("git ") || run.command.contains("gh ") => {
                Some(true)
            }
            _ => None,
        });
        if by_git != Some(true) {
            return Ok(false);
        }
        let ask = |question: &[&str]| {
            let args = [&["--literal-pathspecs"], question, &["--", name]].concat();
            git::ask_text(self.root, args).ok().flatten()
        };
        let committed = ask(&["log", "-1", "--format=%ct"]).and_then(|it| it.parse::<i64>().ok());
        Ok(committed.is_some_and(|second| second < started.as_second())
            && ask(&["status", "--porcelain", "--ignored"]).is_some_and(|it| it.is_empty()))
    }

    pub(super) fn audit(&self, claims: &[Claims]) -> anyhow::Result<Audit> {
        if self.config.receipts == Receipts::Off {
            return Ok(Audit::default());
        }
        let criteria = claims.iter().flat_map(|file| &file.criteria);
        let fresh = criteria.filter(|(_, is_fresh)| *is_fresh);
        let passages = fresh.filter_map(|(criterion, _)| criterion.evidence());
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
            let criteria: Vec<_> = own.map(|it| (it, !file.has_old_evidence(it))).collect();
            (!criteria.is_empty()).then_some(Self {
                file: name,
                criteria,
            })
        });
        claims.collect()
    }

    pub(super) fn findings(&self, audit: &'a Audit) -> impl Iterator<Item = Finding<'a>> {
        self.criteria.iter().filter_map(|&(criterion, is_fresh)| {
            let evidence = criterion.evidence().filter(|_| is_fresh);
            let checks = evidence.into_iter().flat_map(|it| audit.checks(it));
            let unsettled = checks.filter(|check| !check.is_left_to_verify_gate());
            Finding::about(self.file, criterion, unsettled)
        })
    }
}
