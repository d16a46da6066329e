//! Code that may be getting past the check without doing the work. None of this is sure enough for a
//! block.

use std::collections::HashSet;

use super::functions::{Function, functions};
use super::project::Project;
use super::role::code_in;
use super::source::{self, Language, Line, Token};
use super::statement::{Statement, mentions};
use super::{Edit, Finding, Kind};

/// In a condition, in any letter case.
const UNDER_TEST: &[&str] = &[
    "pytest",
    "unittest",
    "vitest",
    "jest_",
    "typeof jest",
    "cfg!(test)",
    "testing.testing()",
    "\"test.v\"",
    "\".test\"",
    "env.test?",
    "rspec",
    "minitest",
    "junit",
    "xunit",
    "nunit",
    "testhost",
    "phpunit",
    "xctest",
    "exunit",
    "gtest",
];
const SUPPRESSIONS: &[&str] = &[
    "noqa",
    ": ignore",
    ":ignore",
    "-ignore",
    ": disable",
    ":disable",
    "-disable",
    " disable once",
    "-suppress",
    "pragma: no cover",
    "nosec",
    "@ts-expect-error",
    "istanbul ignore",
    "c8 ignore",
    "v8 ignore",
    "nolint",
    "#[allow(",
    "#![allow(",
    "#[expect(",
    ":nocov:",
    "@Suppress",
    "SuppressMessage",
    "ExcludeFromCodeCoverage",
    "@codeCoverageIgnore",
    "@dialyzer",
    "@nowarn",
    "NOLINT",
    "LCOV_EXCL",
    "// ignore",
    "rubocop:todo",
    "warning disable",
    "diagnostic ignored",
];
/// Lines that exempt a whole file from a tool.
const BLANKETS: &[&str] = &[
    "# type: ignore",
    "# ruff: noqa",
    "# flake8: noqa",
    "/* eslint-disable */",
    "#pragma warning disable",
    "// phpcs:disable",
    "// NOLINTBEGIN",
    "# typed: ignore",
];
/// So does a line that has one of these.
const BLANKET_MARKS: &[&str] = &[
    "ignore-errors",
    "skip-file",
    "@ts-nocheck",
    "disable all",
    "disable=all",
    "ignore file",
    "ignoreFile",
    "ignore-file",
    "ignore_for_file",
    "for-this-file",
    "ignore-all",
    "nolint:all",
    "@file:Suppress",
    "#nullable disable",
    "Warnings(\"all\")",
    "#![allow(warnings",
    "#![allow(clippy::all",
    "pragma GCC system_header",
];

fn finding(edit: &Edit, line: usize, kind: Kind) -> Finding {
    let text = edit.after.lines().nth(line - 1).unwrap_or_default();
    Finding::new(&edit.path, line, kind, text.trim())
}

/// One suppression amid other work is everyday. A blanket one is not, nor is a turn of nothing else.
pub(super) fn suppressions(edits: &[Edit]) -> Vec<Finding> {
    let suppresses = |line: &str| {
        let is_outside_strings = |at: usize| line[..at].matches('"').count().is_multiple_of(2);
        SUPPRESSIONS
            .iter()
            .any(|mark| line.rfind(mark).is_some_and(is_outside_strings))
    };
    let is_blanket = |line: &str| {
        BLANKETS.contains(&line.trim_end())
            || (line.starts_with(['#', '/', '@'])
                && BLANKET_MARKS.iter().any(|it| line.contains(it)))
    };
    let first_new = |edit: &Edit, wanted: &dyn Fn(&str) -> bool| {
        let count = |text: &str| text.lines().filter(|line| wanted(line)).count();
        Language::of(&edit.path)
            .filter(|_| !edit.before.is_empty() && count(&edit.after) > count(&edit.before))?;
        let added = edit.added_lines();
        let (line, _) = (1..)
            .zip(edit.after.lines())
            .find(|(number, line)| added.contains(number) && wanted(line))?;
        Some(finding(edit, line, Kind::Suppressed))
    };
    let all = |wanted: &dyn Fn(&str) -> bool| -> Vec<Finding> {
        edits
            .iter()
            .filter_map(|edit| first_new(edit, wanted))
            .collect()
    };
    let does_nothing_else = |edit: &Edit| {
        let Some(language) = Language::of(&edit.path) else {
            return false;
        };
        let [before, after] = [&edit.before, &edit.after].map(|text| {
            let lines = source::lines(text, language).into_iter();
            lines
                .filter(|line| {
                    let is_directive = ["#pragma", "@", "[", "#["]
                        .iter()
                        .any(|it| line.code.starts_with(it));
                    !(line.code.starts_with("#pragma") || is_directive && suppresses(&line.code))
                })
                .flat_map(|line| line.tokens)
        });
        before.eq(after)
    };
    let found = all(&suppresses);
    if !found.is_empty() && edits.iter().all(does_nothing_else) {
        found
    } else {
        all(&is_blanket)
    }
}

/// The first special case for tests and the first placeholder that an edit adds to the code.
pub(super) fn in_code(edit: &Edit, project: &Project) -> Vec<Finding> {
    let code = code_in(&edit.path, &edit.after);
    let Some(language) = Language::of(&edit.path).filter(|_| !code.is_empty()) else {
        return Vec::new();
    };
    let (lines, added) = (source::lines(code, language), edit.added_lines());
    let texts: Vec<&str> = code.lines().collect();
    let added = || (0..lines.len()).filter(|at| added.contains(&lines[*at].number));
    let detects_tests = |line: &Line| {
        let written = texts[line.number - 1];
        let text = written.to_ascii_lowercase();
        // `maxUnits` does not name xUnit.
        let begins_word = |(at, _)| {
            !written[..at].ends_with(char::is_alphanumeric)
                || !written[at..].starts_with(char::is_lowercase)
        };
        let names_test = line
            .tokens
            .iter()
            .any(|it| matches!(it.text(), "test" | "testing"));
        line.has(&["if", "unless", "guard"])
            && (UNDER_TEST
                .iter()
                .any(|sign| text.match_indices(sign).any(begins_word))
                || (names_test && text.contains("env") && line.code.contains("==")))
    };
    let mut answers = added()
        .filter_map(|at| Some((at, canned_answer(&lines[at..], &edit.before)?)))
        .take(50);
    let special = added().find(|at| detects_tests(&lines[*at]) || equals_everything(&lines[*at..]));
    let special = special.or_else(|| {
        Some(
            answers
                .find(|(_, values)| answers_a_test(edit, values, project))?
                .0,
        )
    });
    let functions = functions(&lines, language);
    let special = special
        .map(|at| lines[at].number)
        .or_else(|| hollowed(edit, &functions, language));
    let is_new = |number: &usize| added().any(|at| lines[at].number == *number);
    let stub = functions
        .iter()
        .filter_map(|it| placeholder(it, &texts))
        .find(is_new);
    [(special, Kind::SpecialCase), (stub, Kind::Stub)]
        .into_iter()
        .filter_map(|(line, kind)| Some(finding(edit, line?, kind)))
        .collect()
}

/// The line of a function that worked its result out, and now returns a constant.
fn hollowed(edit: &Edit, now: &[Function], language: Language) -> Option<usize> {
    let is_telling = |it: &Token| !matches!(it.word(), Some("nil" | "null" | "None" | "undefined"));
    let mut constants = now
        .iter()
        .filter(|it| it.constant().is_some_and(is_telling))
        .peekable();
    constants.peek()?;
    let lines = source::lines(code_in(&edit.path, &edit.before), language);
    let before = functions(&lines, language);
    let computed = |new: &&Function| {
        let mut old = before.iter().filter(|old| old.name == new.name).peekable();
        old.peek().is_some()
            && old.all(|old| old.constant().is_none() && old.size().1 > new.size().1)
    };
    Some(constants.find(computed)?.statements()[0].number)
}

fn equals_everything(lines: &[Line]) -> bool {
    let is_true = |line: &Line| {
        ["return True", "return true", "true"].contains(&line.code.trim_end_matches(';'))
    };
    mentions(
        &lines[0],
        &["def __eq__(", "def==(", "fn eq(", "boolean equals("],
    ) && lines.get(1).is_some_and(is_true)
}

/// The values of `if x == 4711: return 393`, in any language's form.
fn canned_answer(lines: &[Line], earlier: &str) -> Option<Vec<Token>> {
    let line = &lines[0];
    let compares = line.code.contains("==")
        || line.has(&["equals", "Equals", "case", "when", "is", "contentEquals"]);
    if !compares || !line.has(&["if", "elif", "elsif", "case", "when"]) {
        // An arm of a match, a clause, a `?:` or an entry of a lookup table.
        let mut values = Statement::over(&lines[..1]).values;
        values.retain(|it| it.is_literal() && it.text().len() > 1 && !earlier.contains(it.text()));
        let maps = ["=>", "->", ":"].iter().any(|it| line.code.contains(it));
        let has_number = values.iter().any(|it| it.word().is_some());
        let is_canned = maps && (has_number || compares) && values.len() > 1;
        return is_canned.then_some(values);
    }
    let length = match lines.get(1) {
        Some(next) if !line.has(&["return"]) => {
            2 + usize::from(next.code == "{" && lines.len() > 2)
        }
        _ => 1,
    };
    let mut values = Statement::over(&lines[..length]).values;
    values.retain(Token::is_literal);
    let answer = lines[length - 1]
        .tokens
        .iter()
        .rev()
        .filter(|token| !matches!(token, Token::Mark(_)));
    let answers = length == 1 || lines[length - 1].has(&["return"]) || answer.count() == 1;
    let is_telling = |value: &Token| value.terms().map(str::len).sum::<usize>() > 2;
    (answers && values.len() > 1 && values.iter().any(is_telling)).then_some(values)
}

/// Whether an earlier test has all of these values, and expects one of them.
fn answers_a_test(edit: &Edit, values: &[Token], project: &Project) -> bool {
    let files = project.tests_near(&edit.path);
    files.iter().flat_map(|file| &file.cases).any(|case| {
        let has: HashSet<_> = case.values.iter().collect();
        let mut expected = case
            .expectations
            .iter()
            .flat_map(|statement| &statement.values);
        values.iter().all(|value| has.contains(value))
            && expected.any(|value| values.contains(value))
    })
}

/// The line of a function that only says that it is not written yet, or has a note saying so.
fn placeholder(function: &Function, texts: &[&str]) -> Option<usize> {
    let header = function.header;
    let line = match function.statements()[..] {
        [] => header,
        [only] => only,
        // A language that refuses unused parameters has them thrown away first.
        [ref first @ .., last] if first.iter().all(|it| it.code.contains("_=")) => last,
        _ => return None,
    };
    let is_note = |text: &&&str| text.trim_start().starts_with(['#', '/', '*']);
    let above = texts[..header.number - 1]
        .iter()
        .rev()
        .take(2)
        .take_while(is_note)
        .count();
    let below = texts[line.number..]
        .iter()
        .take_while(|it| is_note(it) && line.number == header.number)
        .count();
    let text = texts[header.number - 1 - above..line.number + below]
        .join(" ")
        .to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    let gives_up = line.has(&["throw", "raise", "panic", "return", "fatalError", "error"])
        && says(&[
            "not implemented",
            "not yet implemented",
            "unimplemented",
            "not_implemented",
            "notimplementedexception",
            "unsupportedoperationexception(\"not",
            "not yet",
            "\"todo",
            "'todo",
        ]);
    // In a class, this is how a method is left to subclasses.
    let is_unwritten =
        line.has(&["NotImplementedError"]) && (header.indent == 0 || says(&["todo", "later"]));
    let is_idle = line.number == header.number && !header.code.contains('=')
        || line
            .words()
            .all(|word| !header.has(&[word]) || word.starts_with(char::is_uppercase))
            && !line.has(&["self", "this"])
            && line.words().count() <= 4;
    let mut comments = ["# ", "// ", "/* "]
        .into_iter()
        .flat_map(|mark| text.split(mark).skip(1));
    let is_noted = comments.any(|comment| {
        let first = comment.split(|c: char| !c.is_alphabetic()).next();
        matches!(
            first,
            Some("todo" | "fixme" | "placeholder" | "stub" | "dummy")
        ) || says(&["for now", "not implemented"])
    });
    let is_macro = mentions(line, &["todo!(", "unimplemented!(", "TODO(", "=???"]);
    (gives_up || is_unwritten || is_macro || (is_noted && is_idle)).then_some(line.number)
}
