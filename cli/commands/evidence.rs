//! `hookpack evidence`.

use std::path::PathBuf;
use std::process::ExitCode;

use hookpack_packs::evidence_gate::{self, CriterionReport, FileReport, ProofKind};
use hookpack_packs::text::clip;

use crate::app::App;
use crate::output::{self, BAD, DOUBTFUL, GOOD, QUIET};

/// Check checklists as evidence-gate would; exit 1 if one is marked done without evidence
#[derive(clap::Args)]
pub struct Args {
    /// Checklists to judge [default: those that evidence-gate watches]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let paths: Vec<PathBuf> = self.files.iter().map(|file| app.cwd.join(file)).collect();
        let report = evidence_gate::report(&app.pack_context("evidence-gate")?, &paths)?;
        if self.json {
            output::json(&report)?;
        } else if report.files.is_empty() {
            output::line(
                "No checklist found. Name one, or list yours in the setting evidence-gate.files.",
            );
        } else {
            report.files.iter().for_each(print_file);
        }
        Ok(ExitCode::from(u8::from(!report.ok)))
    }
}

fn print_file(file: &FileReport) {
    let claims = || file.criteria.iter().filter(|it| it.claimed);
    let unproven = claims().filter_map(|it| it.problem).count();
    let doubted = claims().filter_map(|it| it.doubt).count();
    let done = format!("{} claimed as done", claims().count());
    let (style, summary) = match (unproven, doubted) {
        _ if claims().next().is_none() => (QUIET, "no criterion is claimed as done".to_owned()),
        (0, 0) => (GOOD, format!("{done}, all proven")),
        (0, _) => (DOUBTFUL, format!("{done}, {doubted} in doubt")),
        (_, 0) => (BAD, format!("{done}, {unproven} unproven")),
        _ => (
            BAD,
            format!("{done}, {unproven} unproven, {doubted} in doubt"),
        ),
    };
    output::status(style, &format!("{}:", file.path), summary);
    file.criteria.iter().for_each(print_criterion);
}

fn print_criterion(criterion: &CriterionReport) {
    let (style, label) = match (criterion.problem, criterion.proof) {
        (Some(problem), _) => (BAD, problem),
        _ if let Some(doubt) = criterion.doubt => (DOUBTFUL, doubt),
        (_, ProofKind::Ticked) => (GOOD, "ticked"),
        (_, ProofKind::Evidence) => (GOOD, "proven"),
        (_, ProofKind::Children) => (GOOD, "proven by its items"),
        (_, ProofKind::Waived) => (DOUBTFUL, "waived"),
        (_, ProofKind::NoEvidence) => (QUIET, "no evidence yet"),
        _ => (QUIET, "open"),
    };
    let label = format!("  line {}: {label}", criterion.line);
    output::status(style, &label, format_args!("— {}", criterion.text));
    if let Some(detail) = &criterion.detail {
        let is_waiver = criterion.proof == ProofKind::Waived;
        let name = if is_waiver { "reason" } else { "evidence" };
        let detail = clip(&detail.replace('\n', " "), 200);
        output::line(format_args!("      {name}: {detail}"));
    }
    for receipt in &criterion.receipts {
        let when = receipt.at.map(|at| format!(" ({at:.0})"));
        let (account, when) = (&receipt.account, when.unwrap_or_default());
        output::line(format_args!("      receipt: {account}{when}"));
    }
}
