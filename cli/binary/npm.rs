//! Keeping hooks out of npm's folders, which are emptied without notice, and clear of its
//! launcher, which would start Node before every tool call.

use std::env::{self, consts::EXE_SUFFIX};
use std::path::{self, Path, PathBuf};
use std::{fs, io};

use anyhow::Context as _;

use super::{BARE, on_path, version_of};
use crate::output::{self, failure};
use crate::prompt;
use crate::prompt::ApplyOptions;
use crate::sources::HOOKPACK_VERSION;

/// True of what npx, bunx and their kin unpack, and of the folders that they add to PATH.
pub fn in_node_modules(path: &Path) -> bool {
    path.iter().any(|part| part == "node_modules")
}

/// A global install leaves a link to the launcher, or on Windows a script beside `node_modules`.
fn is_launcher(program: &Path) -> bool {
    dunce::canonicalize(program).is_ok_and(|real| in_node_modules(&real))
        || program
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("cmd"))
}

/// Fails if hooks that run this program would go through Node.
pub fn check_native(program: &Path) -> anyhow::Result<()> {
    if !is_launcher(program) {
        return Ok(());
    }
    Err(failure(
        format!(
            "{} is npm's launcher, so every hook would start Node",
            program.display()
        ),
        "remove it with `npm uninstall --global hookpack`, or put the native binary before it on PATH",
    ))
}

/// A project's entries have only the bare name to find the binary by.
pub(super) fn check_first_on_path(copy: &Path) -> anyhow::Result<()> {
    let folder = copy.parent().unwrap_or(copy).display();
    let message = match on_path() {
        Some(found) if is_fit(&found) => return Ok(()),
        Some(found) => format!("the hooks would run {}, which is older", found.display()),
        None => format!("{folder} is not on PATH, so Claude Code would skip the hooks"),
    };
    Err(failure(
        message,
        format!(
            "put {folder} first on PATH in your shell's profile and run this again, or use --scope local, which needs no PATH"
        ),
    ))
}

fn is_fit(program: &Path) -> bool {
    !is_launcher(program) && version_of(program).is_some_and(|found| found >= *HOOKPACK_VERSION)
}

/// Where `install.sh` and `install.ps1` would put the binary.
fn destination() -> anyhow::Result<PathBuf> {
    let folder = env::var_os("HOOKPACK_INSTALL_DIR")
        .filter(|folder| !folder.is_empty())
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".local").join("bin")))
        .context("cannot find your home folder; set HOOKPACK_INSTALL_DIR")?;
    Ok(path::absolute(folder)?.join(format!("{BARE}{EXE_SUFFIX}")))
}

/// A native hookpack outside npm's folders that is at least as new as this one.
pub(super) fn lasting_copy() -> Option<PathBuf> {
    let mut places = on_path().into_iter().chain(destination().ok());
    places.find(|paths| is_fit(paths))
}

/// Returns the lasting copy, which is made with the user's consent if there is none.
pub(super) fn move_out(own: &Path, options: ApplyOptions) -> anyhow::Result<PathBuf> {
    if let Some(copy) = lasting_copy() {
        return Ok(copy);
    }
    let copy = destination()?;
    let over = if copy.exists() { "over" } else { "to" };
    let what = format!("hookpack {} {over} {}", *HOOKPACK_VERSION, copy.display());
    if options.dry_run {
        output::status(output::QUIET, "Would copy", what);
        return Ok(copy);
    }
    if !options.yes {
        let why = "hooks need a binary that outlasts npm's folders";
        prompt::confirm(
            &format!("Since {why}, copy {what}?"),
            &format!("{why}, and copying {what} needs your consent"),
        )?;
    }
    copy_program(own, &copy).map_err(|error| {
        failure(
            format!("cannot copy {what}: {error}"),
            "set HOOKPACK_INSTALL_DIR to a folder of your own",
        )
    })?;
    output::status(output::GOOD, "Copied", what);
    Ok(copy)
}

/// In one rename, since hooks may be running the old one.
fn copy_program(from: &Path, to: &Path) -> io::Result<()> {
    let folder = to.parent().unwrap_or(to);
    fs::create_dir_all(folder)?;
    let staged = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    fs::copy(from, &staged)?;
    Ok(staged.persist(to)?)
}
