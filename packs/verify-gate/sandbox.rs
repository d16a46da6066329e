//! A check runs outside the agent's sandbox. So in a sandboxed session, one that an agent wrote or
//! changed waits for `hookpack trust`.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::check::Check;
use crate::shared::agent::Agent;
use crate::shared::fs::{real, slashed};
use crate::shared::git::Checkout;
use crate::shared::pack::Context;
use crate::shared::record::Author;
use crate::shared::state::Stored;

/// For each project and scope, the definitions of its checks at the last `hookpack trust`.
#[derive(Default, Serialize, Deserialize)]
struct Approved(BTreeMap<String, BTreeSet<String>>);

impl Stored for Approved {
    const NAME: &'static str = "approved-checks";
    const PRECIOUS: bool = true;
}

/// The definitions that a session found in place, with no agent as their author.
#[derive(Default, Serialize, Deserialize)]
struct Inherited(BTreeSet<String>);

impl Stored for Inherited {
    const NAME: &'static str = "verify-inherited-checks";
}

fn is_on(context: &Context) -> bool {
    let project = context.home.start_dir().unwrap_or(&context.root);
    Agent::is_sandboxed(context.home.client_dir(), project)
}

/// A project's worktrees share its approvals.
fn key(context: &Context) -> String {
    let main = Checkout::at(&context.root).and_then(Checkout::main_checkout);
    let root = real(main.as_ref().unwrap_or(&context.root));
    format!("{} {}", context.scope, slashed(&root))
}

pub(super) fn approve(context: &Context, checks: &[Check]) -> anyhow::Result<()> {
    let definitions = checks.iter().map(Check::definition).collect();
    context.home.config().update(|Approved(approved)| {
        approved.insert(key(context), definitions);
    })
}

/// Takes note of the checks that people wrote. It is for when a turn opens with nothing unjudged.
pub(super) fn inherit(context: &Context, session: &str, checks: &[Check]) -> anyhow::Result<()> {
    if checks.is_empty() || !is_on(context) {
        return Ok(());
    }
    let authors = context.record(session).authors()?;
    let by_people = checks
        .iter()
        .filter(|check| authors.of(&context.root.join(check.file())) == Author::Nobody);
    let folder = context.home.session(session);
    folder.update(|Inherited(known)| known.extend(by_people.map(Check::definition)))
}

/// Takes out the checks that have to wait, and returns them.
pub(super) fn hold_back(
    context: &Context,
    session: &str,
    checks: &mut Vec<Check>,
) -> anyhow::Result<Vec<Check>> {
    if checks.is_empty() || !is_on(context) {
        return Ok(Vec::new());
    }
    let Inherited(mut allowed) = context.home.session(session).load()?;
    let Approved(mut approved) = context.home.config().load()?;
    allowed.extend(approved.remove(&key(context)).into_iter().flatten());
    let waits = |check: &mut Check| !allowed.contains(&check.definition());
    Ok(checks.extract_if(.., waits).collect())
}
