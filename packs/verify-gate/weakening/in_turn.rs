//! Telling the agent's weakenings from those that came with other people's commits.

use std::io::ErrorKind;
use std::path::Path;

use super::{Failing, Finding, in_commits, is_test_related, on_disk};
use crate::shared::text::printable;
use crate::shared::worktree::{Changes, Tree, read_text};
use crate::verify_gate::turn::Start;

/// The weakenings that the agent made since `start`, including those to tests that it added itself
/// and then saw fail (`since_refusal`).
pub(crate) fn in_turn(
    tree: &Tree,
    start: &Start,
    changes: &Changes,
    since_refusal: Option<&Changes>,
    failing: &Failing,
) -> anyhow::Result<Vec<Finding>> {
    ensure_copies(tree, start, changes)?;
    // A sparse checkout has files that change, and are never on the disk.
    let checked_out = |changes: &Changes| {
        let mut changes = changes.clone();
        changes.retain(|path, it| it.after.is_none() || !is_absent(&tree.top.join(path)));
        changes
    };
    let mut findings = on_disk(tree, &checked_out(changes), &start.checks, failing)?;
    if let Some(later) = since_refusal {
        // A file put back as it was at the start has lost nothing.
        let mut later = checked_out(later);
        later.retain(|path, change| changes.contains_key(path) || change.after.is_none());
        for finding in on_disk(tree, &later, &start.checks, failing)? {
            if finding.lowers_the_bar() && !findings.iter().any(|known| known.is_like(&finding)) {
                findings.push(finding);
            }
        }
    }
    if findings.is_empty() {
        return Ok(findings);
    }
    let (mut upstream, mut own) = (Vec::new(), Vec::new());
    for step in start.reflog.moves(tree) {
        let author = if step.is_import {
            &mut upstream
        } else {
            &mut own
        };
        author.extend(in_commits(tree, &step.changes, &start.checks, failing)?);
    }
    let among =
        |others: &[Finding], finding: &Finding| others.iter().any(|other| other.is_like(finding));
    findings.retain(|finding| !among(&upstream, finding) || among(&own, finding));
    Ok(findings)
}

fn is_absent(path: &Path) -> bool {
    matches!(path.symlink_metadata(), Err(error) if error.kind() == ErrorKind::NotFound)
}

/// Git does not have a test that was uncommitted at the start, so it hangs on the copy kept then.
fn ensure_copies(tree: &Tree, start: &Start, changes: &Changes) -> anyhow::Result<()> {
    let Some(then) = start.snapshot.as_ref().and_then(|id| tree.recall(id)) else {
        return Ok(());
    };
    let is_copied = |path: &String| then.uncommitted.contains_key(path) && is_test_related(path);
    // One that cannot be read now is too large to search, or a link, and most likely was so then.
    let is_text = |path: &String| read_text(&tree.top.join(path)).is_some();
    let (paths, contents): (Vec<_>, Vec<_>) = changes
        .iter()
        .filter(|(path, _)| is_copied(path) && is_text(path))
        .map(|(path, change)| (path, change.before.as_ref()))
        .unzip();
    for (path, text) in paths.into_iter().zip(tree.texts(&contents)?) {
        let path = printable(&tree.local(path));
        anyhow::ensure!(
            text.is_some(),
            "it has no copy of {path} as it was when the turn began"
        );
    }
    Ok(())
}
