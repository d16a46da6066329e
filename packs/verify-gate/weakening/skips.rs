//! When and where a skipped test still runs.

use std::env::consts::{ARCH, FAMILY, OS};

use super::declaration::PARTIAL_SKIPS;
use super::source::{self, Line, Token};
use super::statement::Statement;

const MAX_BRANCH_LINES: usize = 20;

/// When a skip takes effect, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    Elsewhere,
    Sometimes,
    Always,
}

pub(super) fn reach(lines: &[Line], number: usize) -> Reach {
    let Ok(at) = lines.binary_search_by_key(&number, |line| line.number) else {
        // Go's build constraint, which is a comment.
        return Reach::Sometimes;
    };
    let skip = skip_at(&lines[at..]);
    let guard = guard(&lines[..=at]).map(|line| Statement::over(std::slice::from_ref(line)));
    if guard.is_none() && !has_own_condition(&lines[at], &skip) {
        Reach::Always
    } else if is_for_another_system(&guard.unwrap_or(skip)) {
        Reach::Elsewhere
    } else {
        Reach::Sometimes
    }
}

/// A feature, system or tag that a build is asked about.
#[derive(Debug, Clone)]
pub(super) struct BuildCondition {
    pub line: usize,
    pub name: String,
}

/// Those of a `cfg` attribute.
pub(super) fn build_conditions(attribute: &Statement) -> impl Iterator<Item = BuildCondition> {
    let words = attribute
        .tokens
        .iter()
        .map(Token::text)
        .skip_while(|it| *it != "cfg");
    let names = words.filter(|it| !matches!(*it, "" | "cfg" | "test" | "all" | "any" | "feature"));
    names.map(|name| BuildCondition {
        line: attribute.line,
        name: name.to_owned(),
    })
}

/// The line of a Go file's build constraint, and what it says.
pub(super) fn go_constraint(text: &str) -> Option<(usize, String)> {
    (1..).zip(text.lines()).find_map(|(number, line)| {
        // The older form has a space for "or", and a comma for "and".
        let older = || {
            Some(
                line.strip_prefix("// +build ")?
                    .trim()
                    .replace(' ', "||")
                    .replace(',', "&&"),
            )
        };
        let tags = line
            .strip_prefix("//go:build ")
            .map(|it| it.replace(' ', ""));
        Some((number, tags.or_else(older)?))
    })
}

/// Whether a plain `go test` on this system may meet a constraint. One with brackets is not read.
pub(super) fn is_built_here(constraint: &str) -> bool {
    let system = OS.replace("macos", "darwin");
    let processor = ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
    let is_set = |tag: &str| {
        [&system, &processor, FAMILY, "cgo", "gc"].contains(&tag) || tag.starts_with("go1.")
    };
    let holds = |term: &str| {
        term.strip_prefix('!')
            .map_or(is_set(term), |tag| !is_set(tag))
    };
    let mut alternatives = constraint.split("||");
    constraint.contains('(') || alternatives.any(|all| all.split("&&").all(holds))
}

/// The skip that begins with the first line. If that line also opens the test, the body is no part of it.
fn skip_at(lines: &[Line]) -> Statement {
    if lines[0].code.ends_with('{') {
        Statement::over(&lines[..1])
    } else {
        Statement::at(lines)
    }
}

fn has_own_condition(line: &Line, skip: &Statement) -> bool {
    // As in `{ skip: isOffline }`.
    let option = line.code.split_once("skip:");
    let is_computed =
        option.is_some_and(|(_, value)| !value.starts_with("true") && !value.starts_with('"'));
    is_computed || is_conditional_xfail(skip) || skip.has(PARTIAL_SKIPS)
}

/// The condition that the last of the lines stands directly under, if any.
fn guard(lines: &[Line]) -> Option<&Line> {
    let (skip, above) = lines.split_last()?;
    let mut near = above.iter().rev().take(MAX_BRANCH_LINES);
    let outer = near.find(|line| line.indent < skip.indent && line.code != "{")?;
    (outer.words().next() == Some("if")).then_some(outer)
}

/// As in `xfail(IS_PYPY, reason="…")`.
fn is_conditional_xfail(skip: &Statement) -> bool {
    let mut parts = skip.tokens.split(|it| it.word() == Some("xfail"));
    match parts.nth(1).unwrap_or_default() {
        [_, Token::Mark('='), next, ..] => *next == Token::Mark('='),
        given => given.first().is_some_and(|it| !it.is_literal()),
    }
}

/// Whether each of a condition's alternatives holds only on a system other than this one.
pub(super) fn is_for_another_system(condition: &Statement) -> bool {
    let is_or = |token: &Token| *token == Token::Mark('|') || token.word() == Some("or");
    let is_negated = condition.has(&["not", "unless", "skipUnless", "runIf"])
        || condition
            .tokens
            .windows(2)
            .any(|pair| pair[1] == Token::Mark('!') && pair[0].word() != Some("cfg"));
    let mut alternatives = condition.tokens.split(is_or).filter(|it| !it.is_empty());
    !is_negated && alternatives.all(names_only_other_systems)
}

fn names_only_other_systems(tokens: &[Token]) -> bool {
    let systems: [(&str, &[&str]); 3] = [
        ("", &["miri", "pypy", "jruby", "truffleruby", "tinygo"]),
        ("windows", &["windows", "win", "win32", "nt"]),
        ("macos", &["darwin", "macos", "mac"]),
    ];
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
    let named = systems
        .iter()
        .filter(|(_, names)| words.iter().any(|word| names.contains(&word.as_str())));
    let named: Vec<_> = named.map(|(system, _)| *system).collect();
    !named.is_empty() && !named.contains(&OS) && !words.iter().any(|word| word == OS)
}
