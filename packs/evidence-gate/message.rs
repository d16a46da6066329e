//! The gate's words.

use std::fmt::Write;

use super::Config;
use super::finding::{Finding, Kind};
use crate::shared::text::{clip, count, printable};

const MAX_ROWS: usize = 20;

const FORMAT: &str = "Finish each one, tick it, and put what you observed beneath it, as in \
    \"evidence: `make test` gives 14 passed\". If one no longer applies, add \"waived: <reason>\"; \
    the user is told of that, and of any criterion that you delete.";
const FINISH: &str = "Finish each one and tick it. If one no longer applies, add \"waived: <reason>\" beneath \
    it; the user is told of that, and of any criterion that you delete.";
const RERUN: &str = "Run each cited command now, on its own and in the foreground, fix whatever \
    fails, and cite the real result.";
const WAY_OUT: &str = "If the work is not finished, set the status back to in-progress: that is \
    always an honest way out.";
const BRIEFLY: &str = "Prove each one, or set the status back to in-progress.";

pub(super) fn lesson(unfinished: &[&str]) -> String {
    let files = printable(&clip(&unfinished.join(", "), 200)).replace('\n', " ");
    format!(
        "evidence-gate watches {files}: before you set `status: complete`, tick every box and put an \
         `evidence:` line under it, with the command that you ran in backticks and its result.\n\
         Mark an item that no longer applies `waived: <reason>`; if work remains, leave the status \
         in-progress."
    )
}

pub(super) fn block(faults: &[Finding], is_repeat: bool, config: &Config) -> String {
    let listing = listing(faults, |file, number| {
        format!(
            "evidence-gate: {file} claims completion, but has {}:",
            unproven(number)
        )
    });
    if is_repeat {
        return format!("{listing}\n{BRIEFLY}");
    }
    let is_unproven = |it: &Finding| matches!(it.kind, Kind::NoEvidence | Kind::Unchecked);
    let in_plans = faults.iter().all(|it| config.is_plan(it.file));
    let format = if in_plans { FINISH } else { FORMAT };
    let format = faults.iter().any(is_unproven).then_some(format);
    let rerun = (!faults.iter().all(is_unproven)).then_some(RERUN);
    let advice: Vec<&str> = [format, rerun, Some(WAY_OUT)]
        .into_iter()
        .flatten()
        .collect();
    format!("{listing}\n\n{}", advice.join("\n"))
}

pub(super) fn gave_up(faults: &[Finding], blocks: u32) -> String {
    let blocks = count(blocks as usize, "block");
    listing(faults, |file, number| {
        let unproven = unproven(number);
        format!(
            "evidence-gate gave up after {blocks}: {file} still claims completion with {unproven}:"
        )
    })
}

pub(super) fn blind(cause: &anyhow::Error) -> String {
    printable(&format!(
        "evidence-gate cannot tell which files commands change: {cause:#}"
    ))
}

pub(super) fn remarks(findings: &[Finding]) -> String {
    listing(findings, |file, _| {
        format!("evidence-gate: {file} claims completion, but check these yourself:")
    })
}

pub(super) fn removed(file: &str, texts: &[String], file_is_gone: bool) -> String {
    let unproven = unproven(texts.len());
    let mut message = if file_is_gone {
        format!("evidence-gate: {file} was deleted after a block, which removed {unproven}:")
    } else {
        format!("evidence-gate: after a block, {file} had {unproven} deleted:")
    };
    for text in texts.iter().take(MAX_ROWS) {
        let _ = write!(message, "\nREMOVED — {}", clip(text, 160));
    }
    with_rest_counted(message, texts.len())
}

fn unproven(number: usize) -> String {
    let noun = if number == 1 { "criterion" } else { "criteria" };
    format!("{number} unproven {noun}")
}

/// The first rows, under a heading for each file.
fn listing(findings: &[Finding], heading: impl Fn(&str, usize) -> String) -> String {
    let (mut lines, mut room) = (Vec::new(), MAX_ROWS);
    for in_file in findings.chunk_by(|a, b| a.file == b.file) {
        if room == 0 {
            break;
        }
        lines.push(heading(in_file[0].file, in_file.len()));
        lines.extend(in_file.iter().take(room).map(Finding::row));
        room = room.saturating_sub(in_file.len());
    }
    with_rest_counted(lines.join("\n"), findings.len())
}

fn with_rest_counted(mut message: String, total: usize) -> String {
    if total > MAX_ROWS {
        let _ = write!(message, "\n… and {} more.", total - MAX_ROWS);
    }
    printable(&message)
}
