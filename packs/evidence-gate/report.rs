//! Checklists judged for a person or for CI: every criterion, with its proof and receipts.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Serialize;

use super::audit::{Audit, Check};
use super::finding::{Finding, Kind};
use super::memory::{FileMemory, Memory};
use super::{Config, Receipts, files};
use crate::shared::agent::Exit;
use crate::shared::checklist::{Checklist, Criterion, Proof};
use crate::shared::fs::{names_in_project, slashed, tidy};
use crate::shared::pack::Context;
use crate::shared::record::{Runner, latest_session};
use crate::shared::text::clip;

/// Many criteria can share one passage, so the whole of it is not repeated for each.
const MAX_PROOF_SHOWN: usize = 2000;

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    format: u32,
    /// No claim is unproven.
    pub ok: bool,
    /// The session that the receipts come from.
    pub session: Option<String>,
    pub files: Vec<FileReport>,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct FileReport {
    pub path: String,
    pub criteria: Vec<CriterionReport>,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct CriterionReport {
    pub line: usize,
    pub text: String,
    /// A status of done governs it.
    pub claimed: bool,
    pub proof: ProofKind,
    /// The evidence, or the reason for a waiver.
    pub detail: Option<String>,
    pub receipts: Vec<ReceiptReport>,
    /// The label under which the gate would block on it, such as `NO EVIDENCE`.
    pub problem: Option<&'static str>,
    /// The label under which the gate would tell the user to check it, such as `NOT RUN`.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doubt: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ProofKind {
    Evidence,
    Children,
    /// It is ticked in a planning tool's file, where that is enough.
    Ticked,
    Waived,
    NoEvidence,
    Unchecked,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ReceiptReport {
    command: String,
    outcome: RunOutcome,
    exit_status: Option<i32>,
    pub at: Option<Timestamp>,
    by: Option<Runner>,
    /// A file that was edited after the run.
    edited_since: Option<String>,
    /// All of the above but the time, as a sentence.
    #[serde(skip)]
    pub account: String,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
enum RunOutcome {
    Passed,
    Failed,
    Unknown,
    NotRun,
}

/// Judges `paths`, which are absolute, or else the project's checklists. Unlike the hook, it
/// judges every claim, whoever made it.
pub fn report(context: &Context, paths: &[PathBuf]) -> anyhow::Result<Report> {
    let config: Config = context.strict_config()?;
    let root = context.root();
    let checklists = read_all(root, paths, &config)?;
    let session = latest_session(&context.home, root)?.filter(|_| config.receipts != Receipts::Off);
    let (mut memory, audit) = match &session {
        Some(session) => {
            let criteria = checklists.iter().flat_map(|(_, file)| &file.criteria);
            let passages = criteria.filter_map(Criterion::evidence);
            let audit = Audit::new(passages, context.record(session), &config.watched())?;
            if let Some(cause) = audit.blind {
                return Err(
                    cause.context("cannot tell what has changed since the cited commands ran")
                );
            }
            (context.home.session(session).load()?, audit)
        }
        None => (Memory::default(), Audit::default()),
    };
    memory.enter(root);
    let files = checklists.into_iter().map(|(path, checklist)| {
        let past = memory.files.get(&path);
        let judged = |criterion| judged(criterion, past, &audit, config.receipts);
        let criteria = checklist.criteria.iter().map(judged).collect();
        FileReport { path, criteria }
    });
    let files: Vec<FileReport> = files.collect();
    let mut criteria = files.iter().flat_map(|file| &file.criteria);
    Ok(Report {
        format: 1,
        ok: criteria.all(|criterion| criterion.problem.is_none()),
        session,
        files,
    })
}

fn read_all(
    root: &Path,
    paths: &[PathBuf],
    config: &Config,
) -> anyhow::Result<Vec<(String, Checklist)>> {
    let paths: Vec<PathBuf> = if paths.is_empty() {
        let names = config.watched().find(root)?;
        names.iter().map(|name| root.join(name)).collect()
    } else {
        paths.iter().map(|it| tidy(it)).collect()
    };
    let read = |path: &PathBuf| {
        let name = names_in_project(root, path).into_iter().next();
        let (name, text) = (name.unwrap_or_else(|| slashed(path)), files::read(path)?);
        let checklist = config.checklist(&name, &text);
        Ok((name, checklist))
    };
    paths.iter().map(read).collect()
}

fn judged(
    criterion: &Criterion,
    past: Option<&FileMemory>,
    audit: &Audit,
    receipts: Receipts,
) -> CriterionReport {
    let claimed = criterion.claim.is_some();
    let checks = criterion.evidence().map_or(&[][..], |it| audit.checks(it));
    // The latest session can neither confirm nor refute what was written before it.
    let is_fresh = !past.is_some_and(|past| past.has_old_evidence(criterion));
    let finding = Finding::about("", criterion, checks.iter().filter(|_| is_fresh));
    let kind = finding.map(|finding| finding.kind);
    let problem = kind.filter(|kind| claimed && kind.blocks(receipts));
    let doubt = kind.filter(|kind| problem.is_none() && matches!(kind, Kind::Doubted(_)));
    let (proof, detail) = match &criterion.proof {
        Proof::Evidence(passage) => (ProofKind::Evidence, Some(&*passage.text)),
        Proof::Ticked => (ProofKind::Ticked, None),
        Proof::Children => (ProofKind::Children, None),
        Proof::Waived(reason) => (ProofKind::Waived, Some(reason.as_str())),
        Proof::Struck => (ProofKind::Waived, Some("struck through")),
        Proof::NoEvidence => (ProofKind::NoEvidence, None),
        Proof::Unchecked => (ProofKind::Unchecked, None),
    };
    let shown = checks.iter().filter(|it| is_fresh || it.receipt.is_some());
    CriterionReport {
        line: criterion.line,
        text: criterion.text.clone(),
        claimed,
        proof,
        detail: detail.map(|text| clip(text, MAX_PROOF_SHOWN)),
        receipts: shown.map(ReceiptReport::new).collect(),
        problem: problem.map(Kind::label),
        doubt: doubt.map(Kind::label),
    }
}

impl ReceiptReport {
    fn new(check: &Check) -> Self {
        let receipt = check.receipt.as_ref();
        let (outcome, exit_status) = match receipt.map(|it| it.exit) {
            Some(Exit::Passed) => (RunOutcome::Passed, Some(0)),
            Some(Exit::Failed(status)) => (RunOutcome::Failed, status),
            Some(Exit::Unknown) => (RunOutcome::Unknown, None),
            None => (RunOutcome::NotRun, None),
        };
        Self {
            command: check.command.clone(),
            outcome,
            exit_status,
            at: receipt.map(|it| it.at),
            by: receipt.map(|it| it.by),
            edited_since: receipt.and_then(|it| it.outdated_by.clone()),
            account: check.account(),
        }
    }
}
