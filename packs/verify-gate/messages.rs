//! What the agent and the user are told.

use super::check::Check;
use super::run::{Cause, Failure};
use super::weakening::Finding;
use crate::shared::text::{clip, count};

const FINDINGS_SHOWN: usize = 10;
const MEND: &str = "Fix the cause, then finish. Do not weaken, skip or delete tests, and do not \
    edit the check, to make it pass. If you cannot fix it, say so plainly.";
const INSTALL: &str = "Install or restore what is missing, then finish. Do not weaken or skip the \
    check. If you cannot get it to run, say so plainly.";
const SPEED_UP: &str = "The usual cause is a watch mode or a server that never exits: make the \
    command run once. Otherwise look for a test that hangs, and do not skip it. If the suite just \
    needs longer, ask the user to raise the timeout: `hookpack config set verify-gate.timeout SECONDS`.";
pub(super) const TRY_AGAIN: &str =
    "Nothing is known to be wrong with your work. Finish again, and the gate will try afresh.";
pub(super) const RED_BEFORE: &str = "The check was already red before this turn, so your changes \
    may not be the cause. If the failure is not yours to fix, tell the user.";

/// `` `cargo test` (.claude/verify.txt:2) failed with exit status 101 ``
pub(super) fn headline(check: &Check, failure: &Failure) -> String {
    let what = match failure.cause {
        Cause::Failed(Some(141)) => {
            "failed with exit status 141 (a pipe was closed early)".to_owned()
        }
        Cause::Failed(Some(code)) => format!("failed with exit status {code}"),
        Cause::Failed(None) => "was killed by a signal".to_owned(),
        Cause::NotRunnable => "could not run: a command is missing or not executable".to_owned(),
        Cause::TimedOut(seconds) => format!("timed out after {seconds} s"),
    };
    format!(
        "`{}` ({}) {what}",
        clip(&failure.step.command, 200),
        check.place(&failure.step)
    )
}

pub(super) fn output(failure: &Failure) -> String {
    let digest = if failure.digest.is_empty() {
        "(no output)"
    } else {
        &failure.digest
    };
    format!("{digest}\n\nFull log: {}", failure.log.display())
}

pub(super) fn next_step(failure: &Failure) -> &'static str {
    match failure.cause {
        Cause::Failed(_) => MEND,
        Cause::NotRunnable => INSTALL,
        Cause::TimedOut(_) => SPEED_UP,
    }
}

pub(super) fn no_time(check: &Check) -> String {
    format!(
        "{} could not run to its end: the time went on waiting for another run in this tree",
        check.label()
    )
}

pub(super) fn entry_too_short(check: &Check) -> String {
    format!(
        "{} could not run to its end: the hook's entry in the settings has a shorter timeout than the check; `hookpack install` brings it up to date",
        check.label()
    )
}

pub(super) fn flaky(check: &Check, failure: &Failure) -> String {
    format!(
        "flaky: {}, then passed on a retry. Log of the failure: {}",
        headline(check, failure),
        failure.log.display()
    )
}

pub(super) fn gave_up(blocks: u32, state: &str, headline: &str) -> String {
    let blocks = count(blocks as usize, "block");
    format!("verify-gate let the agent stop after {blocks}, but the check {state}: {headline}")
}

pub(super) fn objection(findings: &[Finding]) -> String {
    format!(
        "{}\n\nPut these back and fix the code instead. If the user asked for this, or it is right \
         for another reason, say why and finish. The user is told either way.",
        list(
            "verify-gate: the check passes, but the bar was lowered:",
            findings
        )
    )
}

pub(super) fn list(heading: &str, findings: &[Finding]) -> String {
    let mut lines = vec![heading.to_owned()];
    lines.extend(
        findings
            .iter()
            .take(FINDINGS_SHOWN)
            .map(|finding| format!("  {finding}")),
    );
    if findings.len() > FINDINGS_SHOWN {
        lines.push(format!("  and {} more", findings.len() - FINDINGS_SHOWN));
    }
    lines.join("\n")
}
