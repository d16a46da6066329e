//! What a condition in a test asks about: the system, a version, something installed, or a switch.

use std::env::consts::OS;

use super::declaration::PARTIAL_SKIPS;
use super::source::{self, Line, Token};
use super::statement::Statement;
use crate::shared::text::is_among;

/// The words with which a condition asks for a version, whether something is there, or for Go's `-short`.
const SET_UP_WORDS: &str = "version versions engine implementation support supports supported unsupported \
    available unavailable installed has hasattr have importorskip importlib which modules respond short";
/// These say the same in a skip, but a plain `if` is as likely to have them about a result.
const SKIPPING_WORDS: &str = "old older legacy missing loaded exists defined";
const VARIABLE_WORDS: &str = "env environ getenv environment property";
/// The names of each system, by Rust's name for it. The first has those that hookpack does not run on.
const SYSTEMS: [(&str, &str); 4] = [
    (
        "",
        "miri pypy jruby truffleruby tinygo wasm wasi wasm32 emscripten cygwin android ios freebsd netbsd \
          openbsd dragonfly solaris illumos hurd haiku redox aix plan9",
    ),
    ("linux", "linux"),
    ("windows", "windows win win32 nt"),
    ("macos", "darwin macos mac"),
];

/// Whether a condition is turned round, once and not twice.
pub(super) fn is_negated(tokens: &[Token]) -> bool {
    let (by_mark, by_word) = negations(tokens);
    by_mark != by_word
}

fn negations(tokens: &[Token]) -> (bool, bool) {
    let by_mark = tokens.windows(2).any(|pair| {
        pair[1] == Token::Mark('!') && !matches!(pair[0].word(), Some("cfg" | "option_env"))
    });
    let mut words = tokens.iter().filter_map(Token::word);
    (
        by_mark,
        words.any(|it| matches!(it, "not" | "unless" | "skipUnless" | "runIf")),
    )
}

fn is_or(token: &Token) -> bool {
    *token == Token::Mark('|') || token.word() == Some("or")
}

fn is_single(tokens: &[Token]) -> bool {
    let is_and = |token: &Token| *token == Token::Mark('&') || token.word() == Some("and");
    !tokens.iter().any(|it| is_and(it) || is_or(it))
}

/// Whether a condition asks only that the system be no other than this one.
pub(super) fn only_rules_out_other_systems(condition: &Line) -> bool {
    let tokens = &condition.tokens;
    is_negated(tokens) && is_single(tokens) && names_this_system(tokens) == Some(false)
}

/// Whether each of a condition's alternatives holds only on a system other than this one.
pub(super) fn is_for_another_system(condition: &Statement) -> bool {
    let tokens = &condition.tokens;
    if is_single(tokens) {
        return names_this_system(tokens) == Some(is_negated(tokens));
    }
    let mut alternatives = tokens.split(is_or).filter(|it| !it.is_empty());
    negations(tokens) == (false, false)
        && alternatives.all(|it| names_this_system(it) == Some(false))
}

/// `None` if they name no system at all.
fn names_this_system(tokens: &[Token]) -> Option<bool> {
    let mentions = tokens
        .iter()
        // A string of several words is the reason, not the condition.
        .filter(|token| token.terms().count() == 1)
        // These are as likely to be variables.
        .filter(|token| !matches!(token.word(), Some("mac" | "win" | "nt")));
    let words: Vec<_> = mentions
        .flat_map(Token::terms)
        .flat_map(|term| source::parts(term).chain([term.to_lowercase()]))
        .collect();
    let named = SYSTEMS
        .iter()
        .filter(|(_, names)| words.iter().any(|word| is_among(word, names)));
    let named: Vec<_> = named.map(|(system, _)| *system).collect();
    (!named.is_empty()).then(|| named.contains(&OS) || words.iter().any(|word| word == OS))
}

/// Whether a condition, or the reason for a skip, is about what the tests run on.
pub(super) fn asks_for_support(statement: &Statement) -> bool {
    // As in `PY_3_14`, `isJava9` or "needs 3.2".
    let names_a_version = |token: &Token| match token {
        Token::Text(text) => text
            .as_bytes()
            .windows(3)
            .any(|it| matches!(it, [b'0'..=b'9', b'.', b'0'..=b'9'])),
        _ => !token.is_literal() && token.text().contains(char::is_numeric),
    };
    let terms = statement.tokens.iter().flat_map(Token::terms);
    statement.tokens.iter().any(names_a_version) || has_part(terms, &[SET_UP_WORDS, SKIPPING_WORDS])
}

/// Whether a condition is a constant or reads a variable of the environment, whatever reason it gives.
pub(super) fn is_switch(condition: &[Token]) -> bool {
    let words = condition.iter().filter_map(Token::word);
    let mut asked = condition
        .iter()
        .skip_while(|it| !PARTIAL_SKIPS.contains(&it.text()))
        .skip(1)
        .filter(|it| it.word().is_some_and(|word| word != "not"));
    // Not as in `strict=False`, or in a comparison.
    let has_truth = condition.windows(2).any(|pair| {
        pair[0] != Token::Mark('=') && pair[1].word().is_some_and(|it| is_among(it, "true false"))
    });
    asked.next().is_some_and(Token::is_literal) || has_truth || has_part(words, &[VARIABLE_WORDS])
}

/// Whether a condition may well hold in one run here and not in another. One that names a system cannot.
pub(super) fn may_vary(condition: &[Token]) -> bool {
    !is_switch(condition) && names_this_system(condition).is_none()
}

/// Whether an `if` has a word for a version or for being there, and is no switch.
pub(super) fn mentions_set_up(condition: &Line) -> bool {
    has_part(condition.words(), &[SET_UP_WORDS]) && !is_switch(&condition.tokens)
}

/// Whether a word of one of the names is in one of the lists.
fn has_part<'a>(names: impl Iterator<Item = &'a str>, lists: &[&str]) -> bool {
    let mut parts = names.flat_map(source::parts);
    parts.any(|part| lists.iter().any(|list| is_among(&part, list)))
}
