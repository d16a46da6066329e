//! Reading an agent's final message for what it claims and what it admits.
//!
//! `prose` takes the Markdown apart into lines, `token` a line into words, and `sentence` keeps the clauses
//! that are stated as fact. `passes`, `deeds`, `files` and `admission` judge those with the vocabulary
//! in `words`. What is doubtful is no claim.

mod admission;
mod deeds;
mod files;
mod passes;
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
    /// It speaks of comments or white space, which may be all that a late edit changed.
    pub tells_of_tidying: bool,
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
    /// "Everything is committed".
    CommittedAll,
    Pushed,
    /// A tag in git, by its name.
    Tagged(String),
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
#[expect(
    clippy::struct_excessive_bools,
    reason = "each is said or not, whatever the others"
)]
struct Said {
    claims: Vec<Claim>,
    doubted: Vec<admission::Doubt>,
    /// It says that a check fails.
    check_fails: bool,
    /// It says that something or other went wrong.
    trouble: bool,
    /// It says that something is in no commit.
    left_uncommitted: bool,
    /// It has told of a pass in the past tense.
    passed_once: bool,
    tells_of_tidying: bool,
}

impl Message {
    pub fn read(text: &str) -> Self {
        let text = &text[text.ceil_char_boundary(text.len().saturating_sub(MAX_READ))..];
        let mut said = Said::default();
        for line in prose::lines(text) {
            sentence::read(&line, &mut said);
        }
        let doubted: Vec<_> = said.doubted.iter().map(|it| it.check).collect();
        said.claims.retain(|claim| match &claim.fact {
            Fact::Passes(Subject::Check(check), _) => {
                !doubted.contains(&Some(*check)) && !doubted.contains(&None)
            }
            Fact::Passes(..) => doubted.is_empty(),
            Fact::CommittedAll => !said.left_uncommitted,
            _ => true,
        });
        let boasts = |claim: &Claim| matches!(claim.fact, Fact::Passes(..));
        Self {
            admits_failure: said.check_fails || (said.trouble && !said.claims.iter().any(boasts)),
            tells_of_tidying: said.tells_of_tidying,
            claims: said.claims,
        }
    }
}
