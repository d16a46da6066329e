//! How settings entries name this program.

mod npm;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use hookpack_packs::protocol::Scope;
use semver::Version;

pub use self::npm::{check_native, in_node_modules};
use crate::output::failure;
use crate::prompt::ApplyOptions;
use hookpack_packs::internal::agent::settings::HookCommand;
use hookpack_packs::internal::process::{self, Limits};

pub const BARE: &str = "hookpack";

/// The bare name in a file that a team shares, and the binary's path in a personal one.
pub fn program_for(scope: Scope) -> anyhow::Result<String> {
    if scope == Scope::Project {
        return Ok(BARE.to_owned());
    }
    let own = own_path()?;
    if in_node_modules(&own) {
        let copy = npm::lasting_copy().ok_or_else(|| {
            failure(
                "hooks cannot be pointed into node_modules, and there is no up-to-date hookpack outside it",
                format!("run `hookpack install --scope {scope}`, which offers to make a copy"),
            )
        })?;
        return entry_text(&copy);
    }
    // A package manager's link on PATH outlives the versioned folder that it points into.
    let link = on_path().filter(|found| dunce::canonicalize(found).is_ok_and(|real| real == own));
    entry_text(&link.unwrap_or(own))
}

/// As [`program_for`], after seeing to it that the hooks will find a native binary that lasts.
pub fn provide(scope: Scope, options: ApplyOptions) -> anyhow::Result<String> {
    let own = own_path()?;
    let copy = in_node_modules(&own)
        .then(|| npm::move_out(&own, options))
        .transpose()?;
    if scope == Scope::Project && !options.dry_run {
        on_path().as_deref().map_or(Ok(()), check_native)?;
        copy.as_deref().map_or(Ok(()), npm::check_first_on_path)?;
    }
    match copy {
        Some(copy) if scope != Scope::Project => entry_text(&copy),
        _ => program_for(scope),
    }
}

fn entry_text(path: &Path) -> anyhow::Result<String> {
    let text = path
        .to_str()
        .filter(|text| HookCommand::names_hookpack(text));
    let text = text.ok_or_else(|| {
        failure(
            format!("hooks cannot be pointed at {}", path.display()),
            "name the binary `hookpack`",
        )
    })?;
    // Git Bash, which runs hooks on Windows, takes a backslash for an escape.
    Ok(text.replace(std::path::MAIN_SEPARATOR, "/"))
}

pub fn own_path() -> anyhow::Result<PathBuf> {
    env::current_exe()
        .and_then(dunce::canonicalize)
        .context("cannot find this program's own file")
}

/// The hookpack that the user's shell would start, without what npx adds to PATH for one run.
pub fn on_path() -> Option<PathBuf> {
    let by_npm = own_path().is_ok_and(|own| in_node_modules(&own));
    which::which_all(BARE)
        .ok()?
        .find(|found| !(by_npm && in_node_modules(found)))
        .filter(|found| found.is_absolute())
}

/// What another hookpack says that its version is.
pub fn version_of(program: &Path) -> Option<Version> {
    let output = process::run_with_input(
        process::command(program).arg("--version"),
        b"",
        Limits::default(),
    )
    .ok()?;
    String::from_utf8_lossy(&output.stdout)
        .strip_prefix(BARE)?
        .trim()
        .parse()
        .ok()
}
