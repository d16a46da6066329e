//! The user's permission for a user-scope gate to run a repository's checks.

use std::path::Path;

use super::check::{Check, VERIFY_FILE};
use super::config::Config;
use super::sandbox;
use crate::shared::agent::{Outcome, Reply};
use crate::shared::fs::real;
use crate::shared::git::Checkout;
use crate::shared::pack::Context;
use crate::shared::state::{Scope, Trusted};

fn key(root: &Path) -> String {
    real(root).to_string_lossy().into_owned()
}

/// Named checks come from the user's own manifest, so only `verify.txt` is the repository's word.
fn definition(checks: &[Check]) -> String {
    let main = checks.iter().find(|check| check.name.is_none());
    main.map(Check::definition).unwrap_or_default()
}

/// What was trusted for this project.
fn granted(context: &Context) -> anyhow::Result<Vec<String>> {
    let Trusted(mut trusted) = context.home.config().load()?;
    let roots = [
        Some(context.root.clone()),
        Checkout::at(&context.root).and_then(Checkout::main_checkout),
    ];
    Ok(roots
        .iter()
        .flatten()
        .filter_map(|root| trusted.remove(&key(root)))
        .collect())
}

/// In the other scopes the user has already let the project's settings run commands.
pub(super) fn allows(context: &Context, checks: &[Check]) -> anyhow::Result<bool> {
    Ok(context.scope != Scope::User || granted(context)?.contains(&definition(checks)))
}

/// Says nothing, but leaves the event to the same gate in another scope, which may be allowed to run it.
pub(super) fn withheld() -> Reply {
    Reply::silent().with_outcome(Outcome::CouldNotRun)
}

/// Why the checks may not run, and what to do about it.
pub(super) fn refusal(context: &Context) -> anyhow::Result<String> {
    let root = context.root.display();
    Ok(if granted(context)?.is_empty() {
        format!(
            "you have not trusted the check in {root}. Read {VERIFY_FILE}, then run `hookpack trust` there."
        )
    } else {
        format!(
            "{VERIFY_FILE} has changed since you trusted it in {root}. Read it, then run `hookpack trust` there again."
        )
    })
}

/// Lets the gate of `context`'s scope run this project's checks as they now stand, and returns their
/// commands. With no check, nothing is trusted.
pub fn trust(context: &Context) -> anyhow::Result<Vec<String>> {
    let (config, _) = context.builtin.config::<Config>(&context.config);
    let checks = Check::all(&context.root, &config)?;
    sandbox::approve(context, &checks)?;
    if !checks.is_empty() && context.scope == Scope::User {
        let grant =
            |trusted: &mut Trusted| trusted.0.insert(key(&context.root), definition(&checks));
        context.home.config().update(grant)?;
    }
    Ok(checks
        .iter()
        .flat_map(Check::lines)
        .map(String::from)
        .collect())
}
