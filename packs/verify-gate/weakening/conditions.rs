//! What a condition in a test asks about: the system, a version, something installed, or a switch.

use std::collections::HashSet;
use std::env::consts::OS;

use super::assertion::{Assertion, is_machinery};
use super::declaration::{PARTIAL_SKIPS, SKIP_WORDS};
use super::handlers::HANDLERS;
use super::source::{self, KEYWORDS, Line, Token};
use super::statement::Statement;
use crate::shared::text::is_among;

/// The words with which a condition asks for a version, whether something is there, or for Go's `-short`.
const SET_UP_WORDS: &str = "version versions engine implementation support supports supported unsupported \
    available unavailable installed has hasattr have importorskip importlib which modules respond short";
/// These say the same in a skip, but a plain `if` is as likely to have them about a result.
const SKIPPING_WORDS: &str = "old older legacy missing loaded exists defined";
const VARIABLE_WORDS: &str = "env environ getenv environment property";
/// The words with which a runner or a language frames a condition.
const FRAMING_WORDS: &str =
    "pytest unittest mark reason condition strict describe cfg cfg_attr all any next elsif";
/// A test with more conditions than this gets no benefit of the doubt for them.
pub(super) const MAX_CIRCUMSTANCES: usize = 8;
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

/// How many times a condition is turned round.
fn negations(tokens: &[Token]) -> usize {
    let negates = |at: &usize| match &tokens[*at] {
        Token::Mark('!') => {
            *at == 0 || !matches!(tokens[at - 1].word(), Some("cfg" | "option_env"))
        }
        token => matches!(
            token.word(),
            Some("not" | "unless" | "skipUnless" | "runIf")
        ),
    };
    (0..tokens.len()).filter(negates).count()
}

pub(super) fn is_negated(tokens: &[Token]) -> bool {
    negations(tokens) % 2 == 1
}

fn is_or(token: &Token) -> bool {
    *token == Token::Mark('|') || token.word() == Some("or")
}

fn is_joint(token: &Token) -> bool {
    is_or(token) || *token == Token::Mark('&') || token.word() == Some("and")
}

/// Whether a condition asks only that the system be no other than this one.
pub(super) fn only_rules_out_other_systems(condition: &Line) -> bool {
    let tokens = &condition.tokens;
    is_negated(tokens) && !tokens.iter().any(is_joint) && names_this_system(tokens) == Some(false)
}

/// Whether each of a condition's alternatives holds only on a system other than this one.
pub(super) fn is_for_another_system(condition: &Statement) -> bool {
    let mut alternatives = condition.tokens.split(is_or).filter(|it| !it.is_empty());
    negations(&condition.tokens) == 0 && alternatives.all(|it| names_this_system(it) == Some(false))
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
    // As in `x or True`.
    let has_truth = condition.windows(2).any(|pair| {
        is_joint(&pair[0]) && pair[1].word().is_some_and(|it| is_among(it, "true false"))
    });
    asked.next().is_some_and(Token::is_literal) || has_truth || has_part(words, &[VARIABLE_WORDS])
}

/// A condition that may hold in one run here and not in another, by the names that it has.
pub(super) struct Circumstance(HashSet<String>);

impl Circumstance {
    /// `None` for a switch, an error handler, a condition that names a system, or one that names nothing.
    pub fn of(condition: &Statement) -> Option<Self> {
        let tokens = &condition.tokens;
        let is_fixed = is_switch(tokens)
            || names_this_system(tokens).is_some()
            || has_part(tokens.iter().flat_map(Token::terms), &["unix posix"])
            || condition.has(HANDLERS)
            // These excuse a failure or a row in every run.
            || condition.has(&["should_panic", "param"]);
        let is_name = |word: &&str| {
            ![KEYWORDS, SKIP_WORDS, PARTIAL_SKIPS]
                .iter()
                .any(|it| it.contains(word))
                && !is_among(word, FRAMING_WORDS)
                && !is_machinery(word)
        };
        let words = tokens
            .iter()
            .filter(|it| !it.is_literal())
            .filter_map(Token::word);
        let names: HashSet<_> = words.filter(is_name).map(String::from).collect();
        (!is_fixed && !names.is_empty()).then_some(Self(names))
    }

    /// Whether it names something that an assertion checks, and so may ask about the result.
    pub fn is_about(&self, assertion: &Assertion) -> bool {
        let mut words = assertion.statement.tokens.iter().filter_map(Token::word);
        words.any(|it| self.0.contains(it))
    }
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
