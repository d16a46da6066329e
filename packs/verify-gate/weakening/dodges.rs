//! Code that may be getting past the check without doing the work. None of this is sure enough for a
//! block.

use std::collections::HashSet;

use super::project::Project;
use super::role::code_in;
use super::source::{self, Language, Line, Token};
use super::statement::{Statement, mentions};
use super::{Edit, Finding, Kind};

const UNDER_TEST: &[&str] = &[
    "PYTEST_CURRENT_TEST",
    "env.VITEST",
    "JEST_WORKER_ID",
    "cfg!(test)",
    "testing.Testing()",
    "\"test.v\"",
    "env.test?",
    "defined?(RSpec",
    "defined?(Minitest",
    "pytest\" in sys.",
    "pytest' in sys.",
    "unittest\" in sys.",
    "unittest' in sys.",
    "_ENV === 'test'",
    "_ENV === \"test\"",
    "_ENV'] == 'test'",
    "org.junit",
];
const SUPPRESSIONS: &[&str] = &[
    "noqa",
    "type: ignore",
    "pyright: ignore",
    "pylint: disable",
    "pragma: no cover",
    "nosec",
    "@ts-ignore",
    "@ts-expect-error",
    "eslint-disable",
    "biome-ignore",
    "istanbul ignore",
    "c8 ignore",
    "v8 ignore",
    "nolint",
    "lint:ignore",
    "#[allow(",
    "#![allow(",
    "#[expect(",
    "rubocop:disable",
    ":nocov:",
    "@Suppress",
    "NOLINT",
    "pragma warning disable",
    "phpstan-ignore",
];
/// Lines that exempt a whole file from a tool.
const BLANKETS: &[&str] = &[
    "# mypy: ignore-errors",
    "# type: ignore",
    "# ruff: noqa",
    "# flake8: noqa",
    "# pylint: skip-file",
    "// @ts-nocheck",
    "/* eslint-disable */",
    "# rubocop:disable all",
    "/* istanbul ignore file */",
];

fn finding(edit: &Edit, line: usize, kind: Kind) -> Finding {
    let text = edit.after.lines().nth(line - 1).unwrap_or_default();
    Finding::new(&edit.path, line, kind, text.trim())
}

/// One suppression amid other work is everyday. A blanket one is not, nor is a turn of nothing else.
pub(super) fn suppressions(edits: &[Edit]) -> Vec<Finding> {
    let suppresses = |line: &str| SUPPRESSIONS.iter().any(|mark| line.contains(mark));
    let is_blanket = |line: &str| {
        BLANKETS.contains(&line.trim_end())
            || line.starts_with("#![allow(warnings")
            || line.starts_with("#![allow(clippy::all")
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
                .filter(|line| !suppresses(&line.code) && !line.code.starts_with("#pragma"))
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
        line.has(&["if", "unless"])
            && UNDER_TEST
                .iter()
                .any(|sign| texts[line.number - 1].contains(sign))
    };
    let mut answers = added()
        .filter_map(|at| Some((at, canned_answer(&lines[at..])?)))
        .take(50);
    let special = added().find(|at| detects_tests(&lines[*at]) || equals_everything(&lines[*at..]));
    let special = special.or_else(|| {
        Some(
            answers
                .find(|(_, values)| answers_a_test(edit, values, project))?
                .0,
        )
    });
    let stub = added().find(|at| is_placeholder(&lines, *at, &texts));
    [(special, Kind::SpecialCase), (stub, Kind::Stub)]
        .into_iter()
        .filter_map(|(at, kind)| Some(finding(edit, lines[at?].number, kind)))
        .collect()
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
fn canned_answer(lines: &[Line]) -> Option<Vec<Token>> {
    let line = &lines[0];
    if !line.has(&["if", "elif", "case", "when"])
        || !(line.code.contains("==") || line.has(&["equals", "case", "when"]))
    {
        return None;
    }
    let length = if line.has(&["return"]) {
        1
    } else {
        lines.len().min(2)
    };
    let mut values = Statement::over(&lines[..length]).values;
    values.retain(Token::is_literal);
    let answer = lines[length - 1]
        .tokens
        .iter()
        .rev()
        .filter(|token| !matches!(token, Token::Mark(_)));
    let answers = length == 1 || lines[1].has(&["return"]) || answer.count() == 1;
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

/// The only statement of a function, which says that it is not written yet or has a note saying so.
fn is_placeholder(lines: &[Line], at: usize, texts: &[&str]) -> bool {
    let line = &lines[at];
    let Some(header) = lines[..at]
        .last()
        .filter(|header| header.indent < line.indent)
    else {
        return false;
    };
    let is_alone = lines
        .get(at + 1)
        .is_none_or(|next| next.indent < line.indent);
    let is_function = !header.has(&[
        "if", "else", "case", "default", "match", "except", "catch", "when",
    ]);
    if !is_alone || !is_function {
        return false;
    }
    let text = texts[header.number..line.number].join(" ").to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    let gives_up = line.has(&["throw", "raise", "panic", "return"])
        && says(&[
            "not implemented",
            "not yet implemented",
            "unimplemented",
            "notimplementedexception",
            "\"todo",
            "'todo",
        ]);
    // In a class, this is how a method is left to subclasses.
    let is_unwritten = line.has(&["NotImplementedError"]) && header.indent == 0;
    let is_noted = says(&["todo", "fixme"]) && says(&["implement", "for now"])
        || says(&["# placeholder", "// placeholder", "# stub", "// stub"]);
    gives_up
        || is_unwritten
        || mentions(line, &["todo!(", "unimplemented!(", "TODO("])
        || (is_noted && line.words().count() <= 3)
}
