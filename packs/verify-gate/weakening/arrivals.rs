//! Where a test's assertions may have gone: into other tests, a table or a helper.

use std::collections::{HashMap, HashSet};

use super::assertion::Assertion;
use super::cases::Case;
use super::compare::File;
use super::source::{Token, parts};
use super::{counts, take_one};

/// A function with one of these in its name is taken to assert, if it cannot be seen.
const CHECKING: &[&str] = &[
    "check", "verify", "must", "ensure", "validate", "expect", "require", "should", "compare",
];

/// The share of a deleted test's words that the changed tests must have for it to count as reworked.
const REWORKED_PERCENT: usize = 60;
/// The same if there are fewer assertions, but a new table.
const TABLED_PERCENT: usize = 85;
/// With this many new tests, a file is being rewritten, and its inputs may change.
const SWEEPING: usize = 3;

#[derive(Default)]
pub(super) struct Arrivals<'a> {
    /// How many more times each assertion stands in running tests and helpers than it did.
    assertions: HashMap<&'a [Token], isize>,
    /// The sum of those.
    growth: isize,
    /// The values in the tests that are new or changed.
    values: HashSet<&'a Token>,
    /// The cells of their tables that are written as text, as in `"15, 0"`.
    cells: HashSet<&'a str>,
    /// How many tests are new, and whether one of them is a table.
    new_tests: usize,
    has_new_table: bool,
    /// All their words.
    words: HashSet<&'a Token>,
    /// The assertions of the new tests, with a gap for each value.
    shapes: HashSet<Vec<Option<&'a Token>>>,
    /// What those tests, and such helpers, call.
    calls: HashSet<&'a str>,
    /// The values that were gained outside tests, as in constants, shared tables and helpers.
    hoisted: HashSet<&'a Token>,
    /// Whether each helper in view asserts, or calls something that may.
    helpers: HashMap<&'a str, bool>,
}

impl<'a> Arrivals<'a> {
    pub fn of(files: &'a [File<'a>]) -> Self {
        let mut arrivals = Self::default();
        let sides = files.iter().flat_map(|file| [&file.before, &file.after]);
        let callers = sides.flat_map(|side| side.cases.iter().chain(&side.helpers));
        let mut called: HashSet<_> = callers.flat_map(|case| &case.calls).collect();
        called.extend(
            files
                .iter()
                .flat_map(|file| &file.before.helpers)
                .map(|helper| &helper.name),
        );
        for file in files {
            for (side, step) in [(&file.before, -1), (&file.after, 1)] {
                // A test that merely lost its mark looks like a helper, but nothing calls it.
                let helpers = side
                    .helpers
                    .iter()
                    .filter(|helper| called.contains(&helper.name));
                let running = side
                    .cases
                    .iter()
                    .chain(helpers)
                    .filter(|case| !case.is_off());
                for assertion in running.flat_map(|case| &case.assertions) {
                    *arrivals
                        .assertions
                        .entry(&assertion.statement.tokens)
                        .or_default() += step;
                }
            }
            let former_tests =
                file.after.helpers.iter().filter(|helper| {
                    !helper.assertions.is_empty() && !called.contains(&helper.name)
                });
            let unused = former_tests.flat_map(|helper| &helper.values);
            let mut old = counts(file.before.literals.iter().chain(unused));
            arrivals.hoisted.extend(
                file.after
                    .literals
                    .iter()
                    .filter(|value| !take_one(&mut old, value)),
            );
            let old_bodies: HashSet<_> = file.before.cases.iter().map(|case| &case.body).collect();
            let old_names: HashSet<_> = file.before.cases.iter().map(|case| &case.name).collect();
            let is_fresh = |case: &&Case| !case.is_off() && !old_bodies.contains(&case.body);
            for case in file.after.cases.iter().filter(is_fresh) {
                arrivals.values.extend(&case.values);
                arrivals.words.extend(case.vocabulary());
                if case.is_table {
                    let texts = case.values.iter().map(Token::text);
                    let cells = texts.flat_map(|text| text.split([',', '|', '\n']));
                    arrivals
                        .cells
                        .extend(cells.map(|cell| cell.trim().trim_matches(['\'', '"'])));
                }
                if !old_names.contains(&case.name) {
                    arrivals.new_tests += 1;
                    arrivals.has_new_table |= case.is_table;
                    arrivals
                        .shapes
                        .extend(case.assertions.iter().map(|new| new.shape().collect()));
                }
                arrivals.calls.extend(case.calls.iter().map(String::as_str));
            }
            for helper in &file.after.helpers {
                let passes_test_on = helper
                    .body
                    .iter()
                    .filter(|token| token.word() == Some("t"))
                    .count()
                    > 2;
                let asserts = !helper.assertions.is_empty()
                    || passes_test_on
                    || helper.calls.iter().any(|name| sounds_like_check(name));
                *arrivals.helpers.entry(&helper.name).or_default() |= asserts;
            }
        }
        arrivals.growth = arrivals.assertions.values().sum();
        for helper in files.iter().flat_map(|file| &file.after.helpers) {
            if arrivals.calls.contains(helper.name.as_str()) {
                arrivals
                    .calls
                    .extend(helper.calls.iter().map(String::as_str));
                arrivals.words.extend(helper.vocabulary());
            }
        }
        arrivals
    }

    /// Whether an assertion stands in the tests as often as it did.
    pub fn keep(&self, assertion: &Assertion) -> bool {
        let net = self.assertions.get(&assertion.statement.tokens[..]);
        net.is_some_and(|net| *net >= 0)
    }

    pub fn have_hoisted(&self, value: &Token) -> bool {
        self.hoisted.contains(value)
    }

    pub fn have(&self, value: &Token) -> bool {
        self.values.contains(value) || self.have_hoisted(value) || self.cells.contains(value.text())
    }

    /// Whether all that a test checked is now checked by others: they have its very assertions, or
    /// they call what it called with all of its values.
    pub fn absorb(&self, old: &Case) -> bool {
        let has_all_values = old.values.iter().all(|value| self.have(value));
        let calls = old
            .calls
            .iter()
            .filter(|name| self.calls.contains(name.as_str()))
            .count();
        let is_retold = old.values.iter().any(Token::is_literal)
            && !self.calls.is_empty()
            && 2 * calls >= old.calls.len();
        let is_moved = !old.assertions.is_empty()
            && old.assertions.iter().all(|assertion| self.keep(assertion));
        (is_retold && has_all_values) || (is_moved && old.inputs().all(|input| self.have(input)))
    }

    /// Whether any test is new or changed. Otherwise, values outside tests are only left over.
    pub fn are_tests(&self) -> bool {
        !self.words.is_empty()
    }

    /// Whether there are new tests, and no fewer assertions than before.
    pub fn add_as_many(&self) -> bool {
        self.growth >= 0 && self.new_tests > 0
    }

    pub fn call_all_of(&self, old: &Case) -> bool {
        old.calls.iter().all(|it| self.calls.contains(it.as_str()))
    }

    /// The percentage of some words that the changed tests have. `None` for no words.
    pub fn share_of<'w>(&self, words: impl Iterator<Item = &'w Token>) -> Option<usize> {
        let are_kept: Vec<_> = words
            .map(|word| self.words.contains(word) || self.have(word))
            .collect();
        (100 * are_kept.iter().filter(|it| **it).count()).checked_div(are_kept.len())
    }

    /// Whether the changed tests have most of a test's words, and there is a sign that they stand in
    /// for it.
    pub fn rework(&self, old: &Case) -> bool {
        let percent = self.share_of(old.subject_words()).unwrap_or(0);
        let has = |value: &Token| self.have(value) || matches!(value.word(), Some("0" | "1"));
        let mut numbers = old
            .values
            .iter()
            .filter(|it| it.word().is_some() && it.is_literal());
        let is_sweeping = self.new_tests >= SWEEPING
            && old.calls.iter().any(|it| self.calls.contains(it.as_str()));
        (self.growth >= 0 && percent >= REWORKED_PERCENT && (is_sweeping || old.inputs().all(has)))
            || (self.has_new_table && percent >= TABLED_PERCENT && numbers.all(has))
    }

    /// Whether another test took over an assertion's values, while the number of assertions held.
    pub fn retell(&self, assertion: &Assertion) -> bool {
        let values = &assertion.statement.values;
        self.add_as_many()
            && values.iter().any(|value| value.text().len() > 2)
            && values.iter().all(|value| self.have(value))
    }

    /// Whether a new test has this assertion, perhaps with other values.
    pub fn restate(&self, assertion: &'a Assertion) -> bool {
        self.shapes.contains(&assertion.shape().collect::<Vec<_>>())
    }

    /// Whether a function asserts, as far as can be told. `None` if it is not in view.
    pub fn helper_asserts(&self, name: &str) -> Option<bool> {
        self.helpers
            .get(name)
            .copied()
            .or(sounds_like_check(name).then_some(true))
    }
}

fn sounds_like_check(name: &str) -> bool {
    parts(name).any(|part| CHECKING.contains(&part.as_str()))
}
