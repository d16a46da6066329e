//! The checks as a person or CI runs them.

use std::slice;
use std::time::Duration;

use anyhow::{Context as _, bail};

use super::check::{Check, VERIFY_FILE};
use super::config::Config;
use super::run::Cause;
use super::runner::{CheckRunner, Verdict};
use super::weakening::{self, Finding};
use super::{messages, planning, script, trust};
use crate::shared::git;
use crate::shared::pack::Context;
use crate::shared::worktree::{Changes, Snapshot, Tree};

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

/// A test or check that asks for less than it did.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Weakening {
    /// `file:line: what happened`.
    pub description: String,
    /// False for a changed expected value or snapshot, which is only worth a look.
    pub lowers_the_bar: bool,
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

fn trusted_checks(context: &Context, config: &Config) -> anyhow::Result<Vec<Check>> {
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

/// What was weakened between the point where this branch left `base` and the files as they are.
pub fn weakened_since(context: &Context, base: &str) -> anyhow::Result<Vec<Weakening>> {
    let config: Config = context.strict_config()?;
    let checks = trusted_checks(context, &config)?;
    let fork = git::text(
        &context.root,
        ["merge-base", "--end-of-options", base, "HEAD"],
    )?;
    let fork = fork.with_context(|| {
        format!("git finds no commit that `{base}` and HEAD share; check the name, and in a shallow clone fetch more history")
    })?;
    let mut runner = CheckRunner::new(context, None, 2 * config.allowance());
    let changes = runner
        .tree
        .changes(&Snapshot::of_commit(fork), &runner.tree.snapshot()?)?;
    let mut findings = weakening::on_disk(&runner.tree, &changes, &checks)?;
    let earlier = earlier_check(&runner.tree, &changes, &config)?;
    if let Some(earlier) = earlier.filter(|earlier| !planning::survives(earlier, &checks)) {
        let may_run = trust::allows(context, slice::from_ref(&earlier))?;
        match may_run.then(|| runner.judge(&earlier)).transpose()? {
            Some(Verdict::Red(failure)) => findings.push(Finding::of_check(&earlier, &failure)),
            _ => findings.extend(dropped_steps(&earlier, &checks)),
        }
    }
    let describe = |finding: &Finding| Weakening {
        description: finding.to_string(),
        lowers_the_bar: finding.lowers_the_bar(),
    };
    Ok(findings.iter().map(describe).collect())
}

/// `verify.txt` as it was before the changes, if it is among them.
fn earlier_check(tree: &Tree, changes: &Changes, config: &Config) -> anyhow::Result<Option<Check>> {
    let Some((_, change)) = changes
        .iter()
        .find(|(path, _)| tree.local(path) == VERIFY_FILE)
    else {
        return Ok(None);
    };
    let text = tree.texts(&[change.before.as_ref()])?.remove(0);
    Ok(text
        .filter(|text| !text.is_empty())
        .map(|text| Check::main(script::normalise(&text), config)))
}

fn dropped_steps(earlier: &Check, checks: &[Check]) -> Vec<Finding> {
    let kept: Vec<_> = checks.iter().flat_map(Check::steps).collect();
    let mut steps = earlier.steps();
    steps.retain(|old| kept.iter().all(|new| new.command != old.command));
    steps.iter().map(Finding::of_dropped_step).collect()
}
