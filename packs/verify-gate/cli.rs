//! The checks as a person or CI runs them.

use std::time::Duration;

use anyhow::bail;

use super::check::Check;
use super::config::Config;
use super::run::Cause;
use super::runner::{CheckRunner, Verdict};
use super::{messages, trust};
use crate::shared::pack::Context;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    Passed,
    /// It passed on a retry.
    Flaky,
    Failed,
    /// It timed out, or a command is missing: that proves nothing either way.
    Inconclusive,
}

/// How one check went.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Report {
    pub check: String,
    pub status: Status,
    pub took: Duration,
    /// What failed, the digest and the log's path; empty for a clean pass.
    pub details: String,
    /// A longer timeout, if the check came close to its own.
    pub timeout_advice: Option<String>,
}

/// Runs every check as the gate would, whatever is remembered, and reports each as it ends.
pub fn run_checks(context: &Context, mut report: impl FnMut(Report)) -> anyhow::Result<()> {
    let config: Config = context.strict_config()?;
    let checks = trusted_checks(context, &config)?;
    // Unlike a hook, this has nobody timing it, so it can afford to wait out another run.
    let mut runner = CheckRunner::new(context, None, 2 * config.allowance());
    for check in &checks {
        let (status, details) = match runner.run(check)? {
            Verdict::Green => (Status::Passed, String::new()),
            Verdict::Flaky(failure) => (Status::Flaky, messages::flaky(check, &failure)),
            Verdict::NoTime => (Status::Inconclusive, messages::no_time(check)),
            Verdict::Red(failure) => {
                let status = if matches!(failure.cause, Cause::Failed(_)) {
                    Status::Failed
                } else {
                    Status::Inconclusive
                };
                (
                    status,
                    format!(
                        "{}\n\n{}",
                        messages::headline(check, &failure),
                        messages::output(&failure)
                    ),
                )
            }
        };
        let timeout_advice = timeout_advice(check, runner.took);
        report(Report {
            check: check.label(),
            status,
            took: runner.took,
            details,
            timeout_advice,
        });
    }
    Ok(())
}

pub(super) fn trusted_checks(context: &Context, config: &Config) -> anyhow::Result<Vec<Check>> {
    let checks = Check::all(&context.root, config)?;
    if !checks.is_empty() && !trust::allows(context, &checks)? {
        bail!(trust::refusal(context)?);
    }
    Ok(checks)
}

fn timeout_advice(check: &Check, took: Duration) -> Option<String> {
    let timeout = u64::from(check.timeout);
    let suggested = (2 * took.as_secs() + 1)
        .max(timeout + 1)
        .next_multiple_of(10);
    let how = match &check.name {
        None => format!("`hookpack config set verify-gate.timeout {suggested}`"),
        Some(name) => format!(
            "set `timeout = {suggested}` in [config.verify-gate.checks.{name}], then run `hookpack install`"
        ),
    };
    let label = check.label();
    (2 * took >= Duration::from_secs(timeout)).then(|| {
        format!("{label} used over half of its timeout of {timeout} s. Unless it hangs or is in watch mode, raise it: {how}")
    })
}
