//! `hookpack verify`.

use std::process::ExitCode;

use hookpack_packs::Context;
use hookpack_packs::verify_gate::{self, Report, Status, Weakening};

use crate::app::App;
use crate::output::{self, BAD, DOUBTFUL, GOOD};

/// Run the project's check as verify-gate would
#[derive(clap::Args)]
pub struct Args {
    /// Succeed only if the check fails, to prove that it tests work not yet done
    #[arg(long)]
    expect_fail: bool,
    /// Also fail if tests were deleted, skipped or weakened since this branch forked from REF
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// With --base, accept changes to the tests up to COMMIT, which someone has reviewed
    #[arg(long, value_name = "COMMIT", requires = "base")]
    accept: Option<String>,
    /// With --base, also fail on changes that are listed as doubtful
    #[arg(long, requires = "base")]
    strict: bool,
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let context = app.pack_context("verify-gate")?;
        let advice = verify_gate::advice(&context);
        advice.warnings.iter().for_each(output::warning);
        let tests_hold = match &self.base {
            Some(base) => report_weakenings(&context, base, self.accept.as_deref(), self.strict)?,
            None => true,
        };
        let mut statuses = Vec::new();
        verify_gate::run_checks(&context, |report| {
            show(&report);
            statuses.push(report.status);
        })?;
        if statuses.is_empty() {
            return Err(no_check(&advice.proposal));
        }
        let as_hoped = if self.expect_fail {
            expect_failure(&statuses)?;
            true
        } else {
            statuses
                .iter()
                .all(|status| matches!(status, Status::Passed | Status::Flaky))
        };
        Ok(if as_hoped && tests_hold {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }
}

fn no_check(proposal: &[String]) -> anyhow::Error {
    let mut hint = "write the commands that must pass in .claude/verify.txt, one a line".to_owned();
    if !proposal.is_empty() {
        hint = format!("{hint}, such as:\n  {}", proposal.join("\n  "));
    }
    output::failure("this project has no check", hint)
}

fn show(report: &Report) {
    let (style, label) = match report.status {
        Status::Passed => (GOOD, "passed"),
        Status::Flaky => (DOUBTFUL, "flaky"),
        Status::Failed => (BAD, "failed"),
        _ => (BAD, "no result"),
    };
    output::status(
        style,
        label,
        format_args!("{} in {:.1} s", report.check, report.took.as_secs_f64()),
    );
    if !report.details.is_empty() {
        output::line(&report.details);
    }
    if let Some(advice) = &report.timeout_advice {
        output::warning(advice);
    }
}

fn expect_failure(statuses: &[Status]) -> anyhow::Result<()> {
    if statuses.contains(&Status::Failed) {
        output::line("The check fails, as expected.");
        Ok(())
    } else if statuses.contains(&Status::Inconclusive) {
        Err(output::failure(
            "the check did not run to its end, which proves nothing",
            "make it run, and fail because the feature is missing",
        ))
    } else {
        Err(output::failure(
            "the check already passes, so it does not test the work ahead",
            "add a test, or a line in .claude/verify.txt, that fails until the work is done",
        ))
    }
}

/// Whether the tests ask as much as at `base`, or at least as much as at the `reviewed` commit.
fn report_weakenings(
    context: &Context,
    base: &str,
    reviewed: Option<&str>,
    is_strict: bool,
) -> anyhow::Result<bool> {
    let any_weaker = |found: &[Weakening]| found.iter().any(|weakening| weakening.lowers_the_bar);
    let since = |commit: &str| -> anyhow::Result<_> {
        let mut found = verify_gate::weakened_since(context, commit)?;
        for weakening in &mut found {
            weakening.lowers_the_bar |= is_strict && weakening.is_doubtful;
        }
        Ok(found)
    };
    let found = since(base)?;
    let unreviewed = reviewed.map(since).transpose()?;
    if !any_weaker(&found) {
        list(&found, false);
        output::status(
            GOOD,
            "intact",
            format_args!("no test was weakened since {base}"),
        );
        return Ok(true);
    }
    let is_accepted = unreviewed
        .as_deref()
        .is_some_and(|later| !any_weaker(later));
    if is_accepted {
        list(&found, true);
    } else {
        list(&unreviewed.unwrap_or(found), false);
        output::line(
            "If this is right, have it reviewed, and add `--accept COMMIT` with the commit that was reviewed.",
        );
    }
    Ok(is_accepted)
}

fn list(weakenings: &[Weakening], is_accepted: bool) {
    for weakening in weakenings {
        let (style, label) = match (weakening.lowers_the_bar, is_accepted) {
            (true, false) => (BAD, "weakened"),
            (true, true) => (DOUBTFUL, "accepted"),
            (false, _) if weakening.is_doubtful => (DOUBTFUL, "doubtful"),
            (false, _) => (DOUBTFUL, "changed"),
        };
        output::status(style, label, &weakening.description);
    }
}
