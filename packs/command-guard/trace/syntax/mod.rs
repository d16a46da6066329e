//! The Windows shells are read into the same syntax tree as bash, and followed by the same code.

mod cmd;
mod powershell;

use super::Language;
use crate::shared::shell::{self, ParseError, Script};

pub(super) fn parse(language: Language, text: &str) -> Result<Script, ParseError> {
    match language {
        Language::Bash => shell::parse_with_zsh(text),
        Language::PowerShell => powershell::parse(text),
        Language::Cmd => cmd::parse(text),
    }
}
