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
          openbsd dragonfly solaris illumos aix plan9",
    ),
    ("linux", "linux"),
    ("windows", "windows win win32 nt"),
    ("macos", "darwin macos mac"),
];

/// Whether a condition asks only that the system be no other than this one.
pub(super) fn only_rules_out_other_systems(condition: &Line) -> bool {
    let is_negated = condition.code.contains('!') != condition.has(&["not", "unless"]);
    let is_single = !condition.has(&["and", "or"]) && !condition.code.contains(['&', '|']);
    is_negated && is_single && names_only_other_systems(&condition.tokens)
}

/// Whether each of a condition's alternatives holds only on a system other than this one.
pub(super) fn is_for_another_system(condition: &Statement) -> bool {
    let is_or = |token: &Token| *token == Token::Mark('|') || token.word() == Some("or");
    let is_negated = condition.has(&["not", "unless", "skipUnless", "runIf"])
        || condition.tokens.windows(2).any(|pair| {
            pair[1] == Token::Mark('!') && !matches!(pair[0].word(), Some("cfg" | "option_env"))
        });
    let mut alternatives = condition.tokens.split(is_or).filter(|it| !it.is_empty());
    !is_negated && alternatives.all(names_only_other_systems)
}

fn names_only_other_systems(tokens: &[Token]) -> bool {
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
    !named.is_empty() && !named.contains(&OS) && !words.iter().any(|word| word == OS)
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
pub(super) fn is_switch(condition: &Statement) -> bool {
    let says = |it: &&Token| !matches!(it, Token::Mark(_)) && it.word() != Some("not");
    let tokens = condition.tokens.iter().filter(says);
    let mut asked = tokens
        .skip_while(|it| !PARTIAL_SKIPS.contains(&it.text()))
        .skip(1)
        .filter(|it| it.word().is_some());
    let words = condition.tokens.iter().filter_map(Token::word);
    asked.next().is_some_and(Token::is_literal) || has_part(words, &[VARIABLE_WORDS])
}

/// Whether an `if` has a word for a version or for being there, and none for a constant or a switch.
pub(super) fn mentions_set_up(condition: &Line) -> bool {
    let has = |list| has_part(condition.words(), &[list]);
    let is_mixed = condition.has(&["true", "True", "false", "False"]) || has(VARIABLE_WORDS);
    has(SET_UP_WORDS) && !is_mixed
}

/// Whether a word of one of the names is in one of the lists.
fn has_part<'a>(names: impl Iterator<Item = &'a str>, lists: &[&str]) -> bool {
    let mut parts = names.flat_map(source::parts);
    parts.any(|part| lists.iter().any(|list| is_among(&part, list)))
}
