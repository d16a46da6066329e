//! Checklists judged for a person or for CI: every criterion, with its proof and receipts.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Serialize;

use super::audit::{Audit, Check};
use super::checklist::{Checklist, Criterion, Proof};
use super::finding::Finding;
use super::memory::{FileMemory, Memory};
use super::{Config, Receipts, files, spelled_from};
use crate::context::Context;
use crate::receipts::{Exit, Journal, Runner};
use crate::text::clip;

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
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ProofKind {
    Evidence,
    Children,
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
    let journal = Journal::latest(context)?.filter(|_| config.receipts != Receipts::Off);
    let (mut memory, audit) = match &journal {
        Some(journal) => {
            let criteria = checklists.iter().flat_map(|(_, file)| &file.criteria);
            let passages = criteria.filter_map(Criterion::evidence);
            let audit = Audit::new(passages, || journal.entries(), root, &config.files)?;
            (context.home.session(journal.session()).load()?, audit)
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
        session: journal.map(|journal| journal.session().to_owned()),
        files,
    })
}

fn read_all(
    root: &Path,
    paths: &[PathBuf],
    config: &Config,
) -> anyhow::Result<Vec<(String, Checklist)>> {
    let paths: Vec<PathBuf> = if paths.is_empty() {
        let names = config.files.find(root)?;
        names.iter().map(|name| root.join(name)).collect()
    } else {
        paths
            .iter()
            .map(|it| spelled_from(root, it.clone()))
            .collect()
    };
    let read = |path: &PathBuf| {
        let name = files::name_of(path.strip_prefix(root).unwrap_or(path));
        let text = files::read(path, &name)?;
        Ok((name, Checklist::parse(&text)))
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
    let problem = finding.filter(|it| claimed && it.kind.blocks(receipts));
    let (proof, detail) = match &criterion.proof {
        Proof::Evidence(passage) => (ProofKind::Evidence, Some(&*passage.text)),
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
        problem: problem.map(|finding| finding.kind.label()),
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
            edited_since: receipt.and_then(|it| it.outdated_by.as_deref().map(files::name_of)),
            account: check.account(),
        }
    }
}
