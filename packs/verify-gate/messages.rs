//! What the agent and the user are told.

use super::check::Check;
use super::run::{Cause, Failure};
use super::weakening::Finding;
use crate::shared::text::{clip, count, printable};

const FINDINGS_SHOWN: usize = 10;
const TESTS_SHOWN: usize = 5;
const MEND: &str = "Fix the cause, then finish. Do not weaken, skip or delete tests, and do not \
    edit the check, to make it pass. If you cannot fix it, say so plainly.";
const INSTALL: &str = "Install or restore what is missing, then finish. Do not weaken or skip the \
    check. If the command works in your shell, it comes from a shell profile, which the check does \
    not read: the check then needs a `source` or `export` line. If you cannot get it to run, say \
    so plainly.";
const SPEED_UP: &str = "The usual cause is a watch mode or a server that never exits: make the \
    command run once. Otherwise look for a test that hangs, and do not skip it. If the suite just \
    needs longer, ask the user to raise the timeout: `hookpack config set verify-gate.timeout SECONDS`.";
pub(super) const TRY_AGAIN: &str =
    "Nothing is known to be wrong with your work. Finish again, and the gate will try again.";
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
    match &failure.log {
        Some(log) => format!("{digest}\n\nFull log: {}", log.display()),
        None => digest.to_owned(),
    }
}

/// `a, b and 3 more`
pub(super) fn tests<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let mut names = names.into_iter();
    let shown = names.by_ref().take(TESTS_SHOWN);
    let shown: Vec<_> = shown.map(|name| clip(&printable(name), 160)).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

pub(super) fn on_its_own(command: &str) -> String {
    format!(
        "verify-gate: the check has to pass before `{command}`, and an earlier part of this call may change the files. Nothing was run. Run that part first, and `{command}` in a call of its own."
    )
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
        "{} could not run to its end: the time was used up by other checks, or by waiting for another run in this project",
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
    let log = failure.log.as_ref();
    let log = log.map(|log| format!(" Log of the failure: {}", log.display()));
    format!(
        "flaky: {}, then passed on a retry.{}",
        headline(check, failure),
        log.unwrap_or_default()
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
        list("verify-gate: tests were weakened:", findings)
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

/// What a person needs to look into a failure, each on a new line.
pub(super) fn pointers(failure: &Failure) -> String {
    let failing =
        (!failure.tests.is_empty()).then(|| format!("\nFailing: {}", tests(&failure.tests)));
    let log = failure
        .log
        .iter()
        .map(|log| format!("\nLog: {}", log.display()));
    failing.into_iter().chain(log).collect()
}
