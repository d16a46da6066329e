//! Reading an agent's final message for what it claims and what it admits.
//!
//! `prose` takes the Markdown apart into sentences, `token` a sentence into words, and `sentence`,
//! `deeds` and `admission` judge those with the vocabulary in `words`. What is doubtful is no claim.

mod admission;
mod deeds;
mod prose;
mod sentence;
#[cfg(test)]
mod tests;
mod token;
mod words;

use crate::shared::log_summary::Check;

/// Only this much of the end of a message is read, in bytes.
const MAX_READ: usize = 64 << 10;

#[derive(Debug, Default)]
pub struct Message {
    /// In the order made. None is about a check of which the message also admits something.
    pub claims: Vec<Claim>,
    /// It says that a check fails, or that the work could not be done.
    pub admits_failure: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Claim {
    /// The sentence that makes it, without its markup.
    pub quote: String,
    pub fact: Fact,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fact {
    Passes(Subject, Extent),
    /// With the commit's hash, if it gives one.
    Committed(Option<String>),
    Pushed,
    /// A file, by the name or path given.
    Created(String),
}

/// What is said to pass.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Subject {
    Check(Check),
    /// A command, as quoted.
    Command(String),
    /// "All checks", or "everything".
    Everything,
}

/// How much of a check is said to pass.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// "All tests", with their number if it is given.
    Whole(Option<u32>),
    /// "The tests".
    Unsaid,
    /// "The unit tests", or "12 tests".
    Part,
    /// "The parser's tests", or "in the files that I changed". It may be so though the whole fails.
    Detail,
}

/// What a message's sentences say, before one is held against another.
#[derive(Default)]
struct Said {
    claims: Vec<Claim>,
    /// The checks that it says fail, or did not run. `None` is one that it does not name.
    doubted: Vec<Option<Check>>,
    /// It says that a check fails.
    check_fails: bool,
    /// It says that something or other went wrong.
    trouble: bool,
}

impl Message {
    pub fn read(text: &str) -> Self {
        let text = &text[text.ceil_char_boundary(text.len().saturating_sub(MAX_READ))..];
        let mut said = Said::default();
        for line in prose::lines(text) {
            sentence::read(&line, &mut said);
        }
        let doubted = said.doubted;
        said.claims.retain(|claim| match &claim.fact {
            Fact::Passes(Subject::Check(check), _) => {
                !doubted.contains(&Some(*check)) && !doubted.contains(&None)
            }
            Fact::Passes(..) => doubted.is_empty(),
            _ => true,
        });
        let boasts = |claim: &Claim| matches!(claim.fact, Fact::Passes(..));
        Self {
            admits_failure: said.check_fails || (said.trouble && !said.claims.iter().any(boasts)),
            claims: said.claims,
        }
    }
}
