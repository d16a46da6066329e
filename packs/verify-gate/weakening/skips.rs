//! When and where a skipped test still runs.

use std::env::consts::{ARCH, FAMILY, OS};

use super::cases::Case;
use super::conditions::{
    Circumstance, MAX_CIRCUMSTANCES, asks_for_support, is_for_another_system, is_switch,
};
use super::declaration::PARTIAL_SKIPS;
use super::source::{Line, Token};
use super::statement::Statement;
use crate::shared::text::is_among;

const MAX_BRANCH_LINES: usize = 20;
const BRANCHES: &str = "if elif elsif else unless except catch rescue";

/// When a skip takes effect, from the least to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    /// On a system other than this one.
    Elsewhere,
    /// In some versions, or if something is missing.
    Unsupported,
    /// Under another condition that may vary, such as which database is in use.
    Circumstantial,
    /// Under a switch, or a condition about the test's own result.
    Sometimes,
    Always,
}

impl Reach {
    /// The most that the same skip counts for. It depends on what the test asserts, which may change.
    pub fn at_most(self) -> Self {
        match self {
            Self::Circumstantial => Self::Sometimes,
            reach => reach,
        }
    }
}

/// A skip as it is written. Many tests may share one.
pub(super) struct Skip {
    pub reach: Reach,
    /// If it is taken `Sometimes` under one condition which may vary, that condition.
    circumstance: Option<Circumstance>,
}

impl Skip {
    pub fn at(lines: &[Line], number: usize) -> Self {
        let plain = |reach| Self {
            reach,
            circumstance: None,
        };
        let Ok(at) = lines.binary_search_by_key(&number, |line| line.number) else {
            return plain(Reach::Sometimes);
        };
        // Which classes pytest looks into is a setting.
        if lines[at].code.starts_with("class ") {
            return plain(Reach::Sometimes);
        }
        let skip = skip_at(&lines[at..]);
        let guard = guard(&lines[..=at]);
        let own = has_own_condition(&lines[at], &skip).then_some(&skip);
        let conditions: Vec<_> = guard.iter().chain(own).collect();
        let any = |holds: fn(&Statement) -> bool| conditions.iter().any(|it| holds(it));
        match conditions[..] {
            [] => plain(Reach::Always),
            _ if any(is_for_another_system) => plain(Reach::Elsewhere),
            _ if !any(|it| is_switch(&it.tokens))
                && (any(asks_for_support) || asks_for_support(&skip)) =>
            {
                plain(Reach::Unsupported)
            }
            [condition] => Self {
                reach: Reach::Sometimes,
                circumstance: Circumstance::of(condition),
            },
            _ => plain(Reach::Sometimes),
        }
    }

    /// Its reach for one test, which is less if it does not ask about that test's result.
    pub fn reach_for(&self, case: &Case) -> Reach {
        let is_apart = |circumstance: &Circumstance| {
            case.skips.len() <= MAX_CIRCUMSTANCES
                && !case.assertions.iter().any(|it| circumstance.is_about(it))
        };
        if self.circumstance.as_ref().is_some_and(is_apart) {
            Reach::Circumstantial
        } else {
            self.reach
        }
    }
}

/// That of a Go build constraint which does not hold here.
pub(super) fn reach_of_constraint(constraint: &str) -> Reach {
    let mut tags = constraint
        .split(['!', '&', '|'])
        .filter(|it| !it.is_empty());
    if tags.all(|it| it.starts_with("go1.")) {
        Reach::Unsupported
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

/// The condition or error handler that the last of the lines stands directly under, if any.
fn guard(lines: &[Line]) -> Option<Statement> {
    let (skip, above) = lines.split_last()?;
    let near = &above[above.len().saturating_sub(MAX_BRANCH_LINES)..];
    let is_outer = |line: &Line| line.indent < skip.indent && !line.code.starts_with(['{', ')']);
    let outer = &near[near.iter().rposition(is_outer)?..];
    let is_branch = outer[0]
        .words()
        .next()
        .is_some_and(|it| is_among(it, BRANCHES));
    is_branch.then(|| Statement::at(outer))
}

/// As in `xfail(IS_PYPY, reason="…")`.
fn is_conditional_xfail(skip: &Statement) -> bool {
    let mut parts = skip.tokens.split(|it| it.word() == Some("xfail"));
    match parts.nth(1).unwrap_or_default() {
        [_, Token::Mark('='), next, ..] => *next == Token::Mark('='),
        given => given.first().is_some_and(|it| !it.is_literal()),
    }
}
