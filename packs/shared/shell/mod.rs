//! Bash source to a small typed syntax tree. Nothing is expanded or run.
//!
//! `word` and `token` read the text, and `grammar` nests what they found.

mod classify;
mod command;
mod grammar;
mod heredoc;
mod invocation;
mod list;
mod reader;
mod redirect;
#[cfg(test)]
mod tests;
mod token;
mod tree;
mod word;

use std::cell::Cell;
use std::fmt;

pub(crate) use classify::only_reads;
pub(crate) use command::{Call, CommandName};
pub(crate) use invocation::Invocation;
pub(crate) use list::{ListBuilder, Operator};
pub(crate) use tree::*;

/// The longest script that is parsed, in bytes.
pub(crate) const MAX_LENGTH: usize = 1 << 20;

/// No tree is deeper than this, so it is safe to walk and to drop one by recursion.
pub(crate) const MAX_DEPTH: usize = 48;

/// No script has more commands than this. Each takes a kilobyte of memory, however short its text.
pub(crate) const MAX_COMMANDS: usize = 60_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ParseError {
    TooLong,
    TooMany,
    TooDeep,
    /// The text ends while this is open.
    Unclosed(&'static str),
    Syntax,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong => write!(f, "it is over the limit of {} MiB", MAX_LENGTH >> 20),
            Self::TooMany => write!(f, "it has more commands than the limit of {MAX_COMMANDS}"),
            Self::TooDeep => write!(f, "it nests deeper than the limit of {MAX_DEPTH} levels"),
            Self::Unclosed(opener) => write!(f, "a {opener} is never closed"),
            Self::Syntax => f.write_str("it has a syntax error"),
        }
    }
}

impl std::error::Error for ParseError {}

pub(crate) fn parse(source: &str) -> Result<Script, ParseError> {
    read(source, false)
}

/// As [`parse`], but what bash would refuse may still be one of zsh's common forms.
pub(crate) fn parse_with_zsh(source: &str) -> Result<Script, ParseError> {
    parse(source).or_else(|error| match error {
        ParseError::Syntax | ParseError::Unclosed(_) => read(source, true).or(Err(error)),
        _ => Err(error),
    })
}

fn read(source: &str, zsh: bool) -> Result<Script, ParseError> {
    if source.len() > MAX_LENGTH {
        return Err(ParseError::TooLong);
    }
    let mut reader = reader::Reader {
        source,
        at: 0,
        depth: 0,
        tokens: &Cell::new(0),
        zsh,
    };
    reader.script(false)
}
