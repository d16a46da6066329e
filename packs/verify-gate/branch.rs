//! What a branch has weakened, for `hookpack verify --base`.

use std::slice;

use anyhow::Context as _;

use super::check::{Check, VERIFY_FILE};
use super::cli::trusted_checks;
use super::config::Config;
use super::runner::{CheckRunner, Verdict};
use super::weakening::{self, Failing, Finding};
use super::{planning, script, trust};
use crate::shared::git;
use crate::shared::pack::Context;
use crate::shared::worktree::{Changes, Snapshot, Tree};

/// A test or check that asks for less than it did.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Weakening {
    /// `file:line: what happened`.
    pub description: String,
    /// False for a changed expected value or snapshot, which is only worth a look.
    pub lowers_the_bar: bool,
    /// It would lower the bar if its test had been failing, which only a session can know.
    pub is_doubtful: bool,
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
    let mut findings = weakening::on_disk(&runner.tree, &changes, &checks, &Failing::none())?;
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
        lowers_the_bar: finding.lowers_the_bar() || finding.is_unknown(),
        is_doubtful: finding.is_doubtful(),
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
    let text = text.with_context(|| format!("cannot read the earlier {VERIFY_FILE} from git"))?;
    Ok((!text.is_empty()).then(|| Check::main(script::normalise(&text), config)))
}

fn dropped_steps(earlier: &Check, checks: &[Check]) -> Vec<Finding> {
    let kept: Vec<_> = checks.iter().flat_map(Check::steps).collect();
    let mut steps = earlier.steps();
    steps.retain(|old| kept.iter().all(|new| new.command != old.command));
    steps.iter().map(Finding::of_dropped_step).collect()
}
