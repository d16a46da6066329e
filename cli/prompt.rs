//! Asking the user a yes-or-no question.

use std::io::{self, IsTerminal, Write};

use anyhow::ensure;
use hookpack_packs::text::printable;

use crate::output::failure;

/// Succeeds on a yes. With nobody at a terminal it fails with `need`, and names the flag.
pub fn confirm(question: &str, need: &str) -> anyhow::Result<()> {
    if !io::stdin().is_terminal() {
        return Err(failure(
            need,
            "if you agree, run the command again with --yes",
        ));
    }
    write!(io::stderr(), "{} [y/N] ", printable(question))?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    ensure!(
        matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"),
        "cancelled; nothing was changed"
    );
    Ok(())
}

/// What the user said on the command line about going ahead.
#[derive(Clone, Copy, Default)]
pub struct ApplyOptions {
    pub dry_run: bool,
    pub yes: bool,
}
