//! Holding the commands that evidence cites against the receipts.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::files::Patterns;
use crate::shared::agent::Exit;
use crate::shared::checklist::Passage;
use crate::shared::checklist::citation::citations;
use crate::shared::checklist::programs::{Installed, looks_like_command};
use crate::shared::record::{Cited, Receipt, Record, RunIndex};
use crate::shared::text::clip;

/// Many criteria can share a passage, so only its most doubtful checks are kept.
const MAX_CHECKS: usize = 32;

/// One cited command, and what is on record about it.
#[derive(Debug, Clone)]
pub(super) struct Check {
    pub command: String,
    pub receipt: Option<Receipt>,
    claims_success: bool,
}

/// A reason to doubt evidence, the gravest last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Doubt {
    Unknown,
    Stale,
    NotRun,
    Contradicted,
}

impl Check {
    pub(super) fn doubt(&self) -> Option<Doubt> {
        let Some(receipt) = &self.receipt else {
            return Some(Doubt::NotRun);
        };
        match receipt.exit {
            Exit::Failed(_) if self.claims_success => Some(Doubt::Contradicted),
            // A failure that is cited as one is often meant to date from before the fix.
            _ if !self.claims_success => None,
            _ if receipt.outdated_by.is_some() => Some(Doubt::Stale),
            Exit::Unknown => Some(Doubt::Unknown),
            _ => None,
        }
    }

    /// Whether the project's check, which runs at the stop, will settle the doubt.
    pub(super) fn is_left_to(&self, check: &str) -> bool {
        let is_fresh = self
            .receipt
            .as_ref()
            .is_some_and(|run| run.outdated_by.is_none());
        let stands = self.doubt() == Some(Doubt::Contradicted) && is_fresh;
        !stands && check.lines().any(|line| line.trim() == self.command)
    }

    /// What is on record, as a sentence.
    pub(super) fn account(&self) -> String {
        let command = clip(&self.command, 120);
        let Some(receipt) = &self.receipt else {
            return format!("`{command}` has not run in this session");
        };
        let what = match (receipt.exit, &receipt.outdated_by) {
            (Exit::Failed(Some(code)), _) => format!("last failed with exit status {code}"),
            (Exit::Failed(None), _) => "last failed".to_owned(),
            (_, Some(path)) => format!("ran before {path} was edited"),
            (Exit::Unknown, _) => "ran, but its own exit status was not seen".to_owned(),
            (Exit::Passed, _) => "passed".to_owned(),
        };
        format!("`{command}` {what}")
    }
}

#[derive(Default)]
pub(super) struct Audit {
    /// The checks in each passage that has any, by the passage's fingerprint.
    checks: HashMap<u64, Vec<Check>>,
    /// Why it is not known what commands changed.
    pub blind: Option<anyhow::Error>,
}

impl Audit {
    pub(super) fn new<'a>(
        passages: impl Iterator<Item = &'a Passage>,
        record: Record,
        patterns: &Patterns,
    ) -> anyhow::Result<Self> {
        let mut cited_in = HashMap::new();
        for passage in passages {
            let entry = cited_in.entry(passage.fingerprint);
            entry.or_insert_with(|| citations(&passage.text));
        }
        let mut parsed = HashMap::new();
        for citation in cited_in.values().flatten() {
            let entry = parsed.entry(citation.text);
            entry.or_insert_with(|| Cited::parse(citation.text));
        }
        if parsed.is_empty() {
            return Ok(Self::default());
        }
        // A tree that cannot be read hides what commands changed, but not what ran.
        let blind = record.look().err();
        let is_checklist = |name: &str| patterns.matches(name);
        let runs = RunIndex::new(
            &record.entries()?,
            parsed.values(),
            record.root,
            &is_checklist,
        );
        let installed = Installed::default();
        let on_record = parsed.iter().filter_map(|(&text, cited)| {
            let receipt = runs.receipt(cited);
            let is_command = receipt.is_some() || looks_like_command(text, &installed);
            is_command.then_some((text, receipt))
        });
        let on_record: HashMap<_, _> = on_record.collect();
        let checks = cited_in.into_iter().map(|(passage, citations)| {
            let checks = citations.iter().filter_map(|citation| {
                let receipt = on_record.get(citation.text)?.clone();
                Some(Check {
                    command: citation.text.to_owned(),
                    receipt,
                    claims_success: citation.claims_success,
                })
            });
            let mut checks: Vec<Check> = checks.collect();
            checks.sort_by_key(|check| Reverse(check.doubt()));
            checks.truncate(MAX_CHECKS);
            (passage, checks)
        });
        Ok(Self {
            checks: checks.collect(),
            blind,
        })
    }

    pub(super) fn checks(&self, passage: &Passage) -> &[Check] {
        self.checks
            .get(&passage.fingerprint)
            .map_or(&[], Vec::as_slice)
    }
}
