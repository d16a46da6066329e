//! Asking the user a question.

use std::io::{self, IsTerminal, Write};

use anyhow::ensure;
use hookpack_packs::text::printable;

use crate::output::failure;

/// Succeeds on a yes. With nobody at a terminal it fails with `need`, and names the flag.
pub fn confirm(question: &str, need: &str) -> anyhow::Result<()> {
    if !has_terminal() {
        return Err(failure(
            need,
            "if you agree, run the command again with --yes",
        ));
    }
    let answer = line(&format!("{question} [y/N]"))?;
    ensure!(
        matches!(answer.to_lowercase().as_str(), "y" | "yes"),
        "cancelled; nothing was changed"
    );
    Ok(())
}

pub fn has_terminal() -> bool {
    io::stdin().is_terminal()
}

/// Asks at the terminal, where Enter alone is a yes.
pub fn agrees(question: &str) -> anyhow::Result<bool> {
    let answer = line(&format!("{question} [Y/n]"))?;
    Ok(matches!(answer.to_lowercase().as_str(), "" | "y" | "yes"))
}

/// One line from the terminal. The end of the input cancels the command.
pub fn line(question: &str) -> anyhow::Result<String> {
    write!(io::stderr(), "{} ", printable(question))?;
    let mut answer = String::new();
    let length = io::stdin().read_line(&mut answer)?;
    ensure!(length > 0, "cancelled; nothing was changed");
    Ok(answer.trim().to_owned())
}

/// What the user said on the command line about going ahead.
#[derive(Clone, Copy, Default)]
pub struct ApplyOptions {
    pub dry_run: bool,
    pub yes: bool,
}
