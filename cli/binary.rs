//! How settings entries name this program.

use std::path::PathBuf;

use anyhow::Context as _;
use hookpack_packs::protocol::Scope;

use crate::output::failure;
use crate::project::settings::HookCommand;

pub const BARE: &str = "hookpack";

/// The bare name in a file that a team shares, and this binary's own path in a personal one.
pub fn program_for(scope: Scope) -> anyhow::Result<String> {
    if scope == Scope::Project {
        return Ok(BARE.to_owned());
    }
    let own = own_path()?;
    // A package manager's link on PATH outlives the versioned folder that it points into.
    let lasting =
        on_path().filter(|found| dunce::canonicalize(found).is_ok_and(|real| real == own));
    let path = lasting.unwrap_or(own);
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
    std::env::current_exe()
        .and_then(dunce::canonicalize)
        .context("cannot find this program's own file")
}

/// The hookpack that a shell would start.
pub fn on_path() -> Option<PathBuf> {
    which::which(BARE).ok().filter(|found| found.is_absolute())
}
