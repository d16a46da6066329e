//! The parts of a Python or JavaScript file that do not simply run: functions and branches.

use std::ops::Range;

use super::tokens::Token::{Mark, Name};
use super::tokens::{Syntax, Token, expression, nesting};
use crate::command_guard::options::among;

/// These call the function that they are given at once. Most others keep it for a request or a test.
const CALLS_BACK: &str = "then finally forEach map transaction serialize connect";
/// No signature is longer, in tokens.
const LONGEST_SIGNATURE: usize = 64;

/// Ranges are of tokens.
#[derive(Clone)]
pub(super) struct Block<'a> {
    pub kind: Kind<'a>,
    /// The parameters, or the condition.
    pub head: Range<usize>,
    pub body: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind<'a> {
    Function(&'a str),
    /// A function with no name.
    Callback {
        runs: bool,
    },
    If,
    /// `else`, with or without a condition.
    Else,
    Case,
}

pub(super) struct Source<'a> {
    pub syntax: Syntax,
    pub tokens: Vec<Token<'a>>,
    pub offsets: Vec<usize>,
}

impl<'a> Source<'a> {
    /// The block that begins at token number `at`.
    pub fn block_at(&self, at: usize) -> Option<Block<'a>> {
        match self.syntax {
            Syntax::Python => self.indented(at),
            Syntax::JavaScript => self.braced(at),
            Syntax::Other => None,
        }
    }

    /// The column of a token that begins a line.
    fn indent(&self, at: usize) -> Option<usize> {
        match at.checked_sub(1) {
            _ if self.tokens[at] == Mark('\n') => None,
            Some(before) => (self.tokens[before] == Mark('\n'))
                .then(|| self.offsets[at] - self.offsets[before] - 1),
            None => Some(0),
        }
    }

    /// The first token from `from` on that closes an outer bracket, or is outside any and `ends`.
    fn until(&self, from: usize, ends: impl Fn(usize) -> bool) -> usize {
        let mut level = 0;
        let end = (from..self.tokens.len()).find(|&at| {
            let is_end = level == 0 && ends(at);
            level += nesting(&self.tokens[at]);
            is_end || level < 0
        });
        end.unwrap_or(self.tokens.len())
    }

    /// What stands inside the bracket at `open`.
    fn inside(&self, open: usize) -> Range<usize> {
        open + 1..self.until(open + 1, |_| false)
    }

    fn indented(&self, at: usize) -> Option<Block<'a>> {
        let indent = self.indent(at)?;
        let at = at + usize::from(self.tokens[at] == Name("async"));
        let kind = match self.tokens[at..] {
            [Name("def"), Name(name), Mark('('), ..] => Kind::Function(name),
            [Name("if"), ..] => Kind::If,
            [Name("elif" | "else"), ..] => Kind::Else,
            [Name("case"), ..] => Kind::Case,
            _ => return None,
        };
        let colon = at + expression(&self.tokens[at..], ":\n").len();
        (self.tokens.get(colon) == Some(&Mark(':'))).then_some(())?;
        let end = self.until(colon, |at| self.indent(at).is_some_and(|own| own <= indent));
        let head = match kind {
            Kind::Function(_) => self.inside(at + 2),
            _ => at + 1..colon,
        };
        let body = colon + 1..end.max(colon + 1);
        Some(Block { kind, head, body })
    }

    fn braced(&self, at: usize) -> Option<Block<'a>> {
        let (kind, open) = match self.tokens[at..] {
            [Name("if"), Mark('('), ..] => (Kind::If, at + 1),
            [Name("else"), Name("if"), Mark('('), ..] => (Kind::Else, at + 2),
            [Name("else"), ..] => return Some(self.block(Kind::Else, at..at, at + 1)),
            [Name("case"), Token::Text(..), Mark(':'), ..] => {
                let is_next = |at: usize| matches!(self.tokens[at], Name("case" | "default"));
                let (kind, head, body) = (
                    Kind::Case,
                    at + 1..at + 2,
                    at + 3..self.until(at + 3, is_next),
                );
                return Some(Block { kind, head, body });
            }
            [Mark('='), Mark('>'), ..] => {
                return Some(self.block(self.callback(at), at..at, at + 2));
            }
            [Name(name), Mark('='), Name(_), Mark('='), Mark('>'), ..] => {
                return Some(self.block(Kind::Function(name), at + 2..at + 3, at + 5));
            }
            [Name("function"), Mark('('), ..] => (self.callback(at), at + 1),
            [
                Name("for" | "while" | "switch" | "catch" | "async" | "await" | "return"),
                ..,
            ] => return None,
            [
                Name(name),
                Mark('='),
                Name("async"),
                Name("function"),
                Mark('('),
                ..,
            ] => (Kind::Function(name), at + 4),
            [
                Name(name),
                Mark('='),
                Name("async" | "function"),
                Mark('('),
                ..,
            ] => (Kind::Function(name), at + 3),
            [Name(name), Mark('='), Mark('('), ..] => (Kind::Function(name), at + 2),
            [Name(name), Mark('('), ..] => (Kind::Function(name), at + 1),
            _ => return None,
        };
        if matches!(kind, Kind::If | Kind::Else) {
            let head = self.inside(open);
            return Some(self.block(kind, head.clone(), head.end + 1));
        }
        let close = open + 1 + expression(&self.tokens[open + 1..], "").len();
        let after = self
            .tokens
            .get(close + 1..)
            .filter(|_| self.tokens[close] == Mark(')'))?;
        // TypeScript may give the type of the result here.
        let typed = if after.first() == Some(&Mark(':')) {
            LONGEST_SIGNATURE
        } else {
            0
        };
        let stop = |token: &Token<'_>| matches!(token, Mark('{' | '=' | '\n' | ';' | ')'));
        let next = after.iter().take(typed + 1).position(stop)?;
        let start = match after[next..] {
            [Mark('{'), ..] => next,
            [Mark('='), Mark('>'), ..] => next + 2,
            _ => return None,
        };
        Some(self.block(kind, open + 1..close, close + 1 + start))
    }

    /// A block whose body is the braces at `start`, or else one statement.
    fn block(&self, kind: Kind<'a>, head: Range<usize>, start: usize) -> Block<'a> {
        let end = self.tokens.len();
        let start = (start..end)
            .find(|&at| self.tokens[at] != Mark('\n'))
            .unwrap_or(end);
        let body = match self.tokens.get(start) {
            Some(Mark('{')) => self.inside(start),
            _ => {
                start..self.until(start, |at| {
                    matches!(self.tokens[at], Mark(';' | ',' | '\n'))
                })
            }
        };
        Block { kind, head, body }
    }

    /// It runs if it is called where it stands, or handed to something that calls it at once.
    fn callback(&self, at: usize) -> Kind<'a> {
        let mut level = 0;
        let open = (at.saturating_sub(LONGEST_SIGNATURE)..at).rfind(|&at| {
            level += nesting(&self.tokens[at]);
            level > 0
        });
        let runs = open.is_some_and(|open| match self.tokens[..=open] {
            [.., Name(callee), Mark('(')] => {
                among(CALLS_BACK, callee) || among("await void", callee)
            }
            [.., Mark('(')] => true,
            _ => false,
        });
        Kind::Callback { runs }
    }
}
