//! `hookpack verify`.

use std::process::ExitCode;

use hookpack_packs::Context;
use hookpack_packs::verify_gate::{self, Report, Status};

use crate::app::App;
use crate::output::{self, BAD, DOUBTFUL, GOOD};

/// Run the project's check as verify-gate would
#[derive(clap::Args)]
pub struct Args {
    /// Succeed only if the check fails, to prove that it tests work not yet done
    #[arg(long)]
    expect_fail: bool,
    /// Also report tests weakened since this branch left REF
    #[arg(long, value_name = "REF")]
    base: Option<String>,
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let context = app.pack_context("verify-gate")?;
        let advice = verify_gate::advice(&context);
        advice.warnings.iter().for_each(output::warning);
        let bar_holds = match &self.base {
            Some(base) => report_weakenings(&context, base)?,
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
        Ok(if as_hoped && bar_holds {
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

/// Whether the bar is as high as it was.
fn report_weakenings(context: &Context, base: &str) -> anyhow::Result<bool> {
    let weakenings = verify_gate::weakened_since(context, base)?;
    for weakening in &weakenings {
        let (style, label) = if weakening.lowers_the_bar {
            (BAD, "weakened")
        } else {
            (DOUBTFUL, "changed")
        };
        output::status(style, label, &weakening.description);
    }
    let holds = !weakenings.iter().any(|weakening| weakening.lowers_the_bar);
    if holds {
        output::status(
            GOOD,
            "intact",
            format_args!("the tests ask no less than at {base}"),
        );
    }
    Ok(holds)
}
