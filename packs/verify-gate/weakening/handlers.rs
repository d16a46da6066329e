//! Error handlers in a test that keep its assertions from failing it.

use std::ops::Range;

use super::body::under;
use super::cases::Case;
use super::source::{Language, Line, Token};
use super::statement;

pub(super) const HANDLERS: &[&str] = &["catch", "except", "rescue"];
/// A handler for one of these also catches a failed assertion, or whatever else goes wrong.
const BROAD_ERRORS: &[&str] = &[
    "Exception",
    "BaseException",
    "Throwable",
    "Error",
    "StandardError",
];
/// So does one for a type whose name has one of these.
const FAILED_ASSERTIONS: &[&str] = &[
    "Assert",
    "Expectation",
    "Xunit",
    "EqualException",
    "TestFail",
    "ComparisonFailure",
    "failureException",
];

/// If a statement catches every error and does nothing about it, guards what it covers.
pub(super) fn guard_covered(
    case: &mut Case,
    body: &[Line],
    span: Range<usize>,
    language: Language,
) {
    let (at, length) = (span.start, span.len());
    let is_handler = |token: &Token| match token.word() {
        Some("except") => language == Language::Python,
        // Ruby's takes what is thrown on purpose, and no error.
        Some("catch") => language != Language::Ruby,
        word => word.is_some_and(|it| HANDLERS.contains(&it)),
    };
    let lines = &body[at..];
    let Some(start) = lines[..length]
        .iter()
        .position(|line| line.tokens.iter().any(is_handler))
    else {
        return;
    };
    let line = &lines[start];
    let clause: Vec<_> = line
        .tokens
        .iter()
        .skip_while(|token| !is_handler(token))
        .filter_map(Token::word)
        .collect();
    let is_failure = |word: &str| FAILED_ASSERTIONS.iter().any(|it| word.contains(it));
    // C# narrows a handler with `when (error.Message == …)`.
    let is_filtered = line
        .code
        .split_once(")when(")
        .is_some_and(|(_, filter)| filter.contains("=="));
    let is_narrow = clause
        .iter()
        .any(|word| word.starts_with(char::is_uppercase))
        && !clause
            .iter()
            .any(|word| (BROAD_ERRORS.contains(word) && !is_filtered) || is_failure(word));
    let reacts = |word: &str| {
        (statement::is_assertion_word(word) && !word.ends_with("Exception"))
            || matches!(
                word,
                "raise" | "throw" | "fail" | "flunk" | "done" | "reject" | "skip" | "Fail"
            )
    };
    let handler = under(&lines[start..]);
    // A handler that keeps the error has it looked at later.
    let keeps = |line: &Line| line.code.contains('=') && !line.code.contains('(');
    if is_narrow
        || clause.iter().copied().any(reacts)
        || handler
            .iter()
            .any(|line| line.words().any(reacts) || keeps(line))
    {
        return;
    }
    let given: Vec<_> = body[0]
        .words()
        .skip_while(|it| *it != case.name)
        .skip(1)
        .collect();
    let runs_given = |line: &Line| {
        let first = line
            .words()
            .find(|word| !matches!(*word, "return" | "await" | "try"));
        first.is_some_and(|word| word == "yield" || given.contains(&word))
    };
    case.swallows =
        body[1..].iter().any(runs_given) && !body.iter().any(|line| line.words().any(reacts));
    let opens = |other: &&Line| {
        other.indent <= line.indent
            && !other.code.starts_with(['{', '}'])
            && !other.tokens.first().is_some_and(is_handler)
    };
    let from = body[..=at]
        .iter()
        .rev()
        .find(opens)
        .map_or(0, |line| line.number);
    let covered = case.assertions.iter_mut().rev();
    for assertion in covered.take_while(|assertion| assertion.statement.line >= from) {
        assertion.guards += 1;
    }
}
