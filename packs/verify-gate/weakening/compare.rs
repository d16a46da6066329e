//! Comparing the tests after an edit with others before it.

use std::collections::{HashMap, HashSet};

use super::cases::{self, Case, TestFile};
use super::declaration::language_of_tests;
use super::pairing::Pairing;
use super::source::Token;
use super::statement::Statement;
use super::{Edit, Finding, Kind};

pub(super) struct File<'a> {
    pub path: &'a str,
    pub before: TestFile,
    pub after: TestFile,
}

#[derive(Clone, Copy)]
pub(super) struct Located<'a> {
    pub file: &'a File<'a>,
    pub case: &'a Case,
}

pub(super) fn tests(edits: &[Edit]) -> Vec<Finding> {
    let files: Vec<File> = edits.iter().filter_map(File::read).collect();
    let pairing = Pairing::of(&files);
    let arrivals = Arrivals::of(&files);
    let mut findings: Vec<Finding> = files.iter().flat_map(File::newly_focused).collect();
    for old in pairing
        .old
        .iter()
        .filter(|old| !old.case.is_off && !arrivals.absorb(old))
    {
        findings.push(old.finding(old.case.line, Kind::Deleted));
    }
    findings.extend(
        pairing
            .pairs
            .iter()
            .filter_map(|(old, new)| weakening(old, new, &arrivals)),
    );
    findings
}

impl<'a> File<'a> {
    fn read(edit: &'a Edit) -> Option<Self> {
        let language = language_of_tests(&edit.path)?;
        let [before, after] = [&edit.before, &edit.after].map(|text| cases::read(text, language));
        Some(Self {
            path: &edit.path,
            before,
            after,
        })
    }

    /// The values that stand outside its tests more often than they did.
    fn hoisted(&self) -> impl Iterator<Item = &Token> {
        let gains = surplus(&self.after.literals, &self.before.literals).into_iter();
        gains.filter_map(|(token, count)| (count > 0).then_some(token))
    }

    fn newly_focused(&self) -> impl Iterator<Item = Finding> {
        let is_new = |name: &String| self.before.focused.iter().all(|(_, old)| old != name);
        let added = self
            .after
            .focused
            .iter()
            .filter(move |(_, name)| is_new(name));
        added.map(|(line, name)| Finding::new(self.path, *line, Kind::Focused, name))
    }
}

impl<'a> Located<'a> {
    fn finding(&self, line: usize, kind: Kind) -> Finding {
        Finding::new(self.file.path, line, kind, &self.case.name)
    }

    /// The numbers that it feeds in. With other numbers and another name, a test is another test.
    pub fn inputs(&self) -> impl Iterator<Item = &Token> {
        let is_expected = |token: &Token| {
            self.case
                .expectations
                .iter()
                .any(|statement| statement.tokens.contains(token))
        };
        let is_number = |token: &Token| {
            token
                .word()
                .is_some_and(|word| word.starts_with(|c: char| c.is_ascii_digit()))
        };
        self.case
            .body
            .iter()
            .filter(move |token| is_number(token) && !is_expected(token))
    }

    pub fn vocabulary(&self) -> HashSet<&'a Token> {
        self.case
            .body
            .iter()
            .filter(|token| !matches!(token, Token::Mark(_)))
            .collect()
    }
}

/// Where a test's assertions may have gone: into other tests, or into a table.
struct Arrivals<'a> {
    /// How many more times each assertion stands in running tests than it did.
    assertions: HashMap<&'a [Token], isize>,
    /// All that stands in the tests that are new or changed.
    fresh: HashSet<&'a Token>,
    /// The literals in each file's tables.
    tabled: HashMap<&'a str, HashSet<&'a Token>>,
    /// The literals that each file gained outside its tests.
    hoisted: HashMap<&'a str, HashSet<&'a Token>>,
}

impl<'a> Arrivals<'a> {
    fn of(files: &'a [File<'a>]) -> Self {
        let mut arrivals = Self {
            assertions: HashMap::new(),
            fresh: HashSet::new(),
            tabled: HashMap::new(),
            hoisted: HashMap::new(),
        };
        for file in files {
            for (side, step) in [(&file.before, -1), (&file.after, 1)] {
                let running = side.cases.iter().filter(|case| !case.is_off);
                for assertion in running.flat_map(|case| &case.assertions) {
                    *arrivals.assertions.entry(&assertion.tokens).or_default() += step;
                }
            }
            arrivals.hoisted.insert(file.path, file.hoisted().collect());
            let old_bodies: HashSet<_> = file.before.cases.iter().map(|case| &case.body).collect();
            let fresh = file
                .after
                .cases
                .iter()
                .filter(|case| !old_bodies.contains(&case.body));
            arrivals
                .fresh
                .extend(fresh.clone().flat_map(|case| &case.body));
            // A table may also stand above its test, or be a loop around it.
            let shared = fresh.clone().take(1).flat_map(|_| file.hoisted());
            let tables = fresh.filter(|case| case.is_table);
            arrivals.tabled.insert(
                file.path,
                tables.flat_map(|case| &case.body).chain(shared).collect(),
            );
        }
        arrivals
    }

    fn keep(&self, assertion: &Statement) -> bool {
        self.assertions
            .get(&assertion.tokens[..])
            .is_some_and(|net| *net >= 0)
    }

    /// Whether a test's expected values all stand in a new table.
    fn tabulate(&self, old: &Located) -> bool {
        let tokens = old.case.expectations.iter().flat_map(|s| &s.tokens);
        let mut literals = tokens.filter(|token| token.is_literal()).peekable();
        let tabled = &self.tabled[old.file.path];
        literals.peek().is_some() && literals.all(|literal| tabled.contains(literal))
    }

    /// Whether all that a test checked is now checked by others.
    fn absorb(&self, old: &Located) -> bool {
        let assertions = &old.case.assertions;
        let all_kept = assertions.iter().all(|assertion| self.keep(assertion))
            && old.inputs().all(|input| self.fresh.contains(input));
        self.tabulate(old) || (!assertions.is_empty() && all_kept)
    }
}

/// The statements of `statements` that `others` lack, counting repeats.
fn lacking<'a>(statements: &'a [Statement], others: &[Statement]) -> Vec<&'a Statement> {
    let mut spare: HashMap<&[Token], usize> = HashMap::new();
    for statement in others {
        *spare.entry(&statement.tokens).or_default() += 1;
    }
    let mut take = |tokens: &[Token]| {
        spare
            .get_mut(tokens)
            .filter(|left| **left > 0)
            .map(|left| *left -= 1)
    };
    statements
        .iter()
        .filter(|statement| take(&statement.tokens).is_none())
        .collect()
}

/// What a statement demands, apart from the names that it uses: values, comparisons and matchers.
fn demands(statement: &Statement) -> impl Iterator<Item = &Token> {
    statement.tokens.iter().filter(|token| match token {
        Token::Mark(mark) => matches!(mark, '=' | '!' | '<' | '>' | '-'),
        Token::Word(word)
            if word == "not" || word.starts_with("assert") || word.starts_with("toBe") =>
        {
            true
        }
        token => token.is_literal(),
    })
}

fn weakening(old: &Located, new: &Located, arrivals: &Arrivals) -> Option<Finding> {
    if old.case.is_off {
        return None;
    }
    if let Some(line) = new.case.skipped
        && (old.case.skipped.is_none() || new.case.is_off)
    {
        return Some(new.finding(line, Kind::Skipped));
    }
    let went_to_helper = new.file.after.helper_assertions > new.file.before.helper_assertions
        && new
            .vocabulary()
            .difference(&old.vocabulary())
            .any(|token| !token.is_literal());
    let became_table = new.case.is_table && !old.case.is_table && arrivals.tabulate(old);
    if went_to_helper
        || became_table
        || (old.case.body == new.case.body
            && old.case.assertions.len() == new.case.assertions.len())
    {
        return None;
    }
    if let Some(lost) = lost_assertion(old.case, new.case, arrivals) {
        let line = if old.file.path == new.file.path {
            lost.line
        } else {
            new.case.line
        };
        return Some(new.finding(line, Kind::AssertionRemoved));
    }
    if lost_row(old.case, new.case, arrivals) {
        return Some(new.finding(new.case.line, Kind::RowRemoved));
    }
    let line = changed_expectation(old.case, new, arrivals)?;
    Some(new.finding(line, Kind::ExpectationChanged))
}

/// Several assertions may be folded into one, as long as their values come along.
fn lost_assertion<'a>(old: &'a Case, new: &Case, arrivals: &Arrivals) -> Option<&'a Statement> {
    let gained = lacking(&new.assertions, &old.assertions);
    let mut lost = lacking(&old.assertions, &new.assertions);
    lost.retain(|assertion| !arrivals.keep(assertion));
    let values = |case: &Case| case.body.iter().filter(|token| token.is_literal()).count();
    let is_thinner = gained.is_empty() || (gained.len() < lost.len() && values(new) < values(old));
    lost.first().copied().filter(|_| is_thinner)
}

/// How many more times each token stands in `tokens` than in `others`.
fn surplus<'a>(tokens: &'a [Token], others: &'a [Token]) -> HashMap<&'a Token, isize> {
    let mut surplus = HashMap::new();
    for (side, step) in [(tokens, 1), (others, -1)] {
        for token in side {
            *surplus.entry(token).or_default() += step;
        }
    }
    surplus
}

/// Whether a table only shrank, and took with it a value that no changed test has.
fn lost_row(old: &Case, new: &Case, arrivals: &Arrivals) -> bool {
    let surplus = surplus(&old.body, &new.body);
    let is_gone = |token: &&Token| token.is_literal() && !arrivals.fresh.contains(token);
    new.is_table
        && (1..old.rows).contains(&new.rows)
        && surplus.values().all(|count| *count >= 0)
        && surplus.keys().any(is_gone)
}

/// The line at which the test no longer demands something. A value may move within the test, or
/// into a constant.
fn changed_expectation(old: &Case, new: &Located, arrivals: &Arrivals) -> Option<usize> {
    let (hoisted, new) = (&arrivals.hoisted[new.file.path], new.case);
    let surplus = surplus(&old.body, &new.body);
    let is_dropped = |demand: &Token| {
        surplus.get(demand).is_some_and(|count| *count > 0) && !hoisted.contains(demand)
    };
    let equalities = |case: &Case| case.expectations.iter().filter(|s| s.is_equality()).count();
    let keeps_equalities = equalities(new) >= equalities(old);
    let asks_less = |statement: &Statement| {
        // One way to say "equal" is as good as another.
        let is_reworded = keeps_equalities && statement.is_equality();
        let counts =
            |demand: &&Token| !is_reworded || demand.is_literal() || **demand == Token::Mark('-');
        demands(statement).filter(counts).any(is_dropped)
    };
    let mut changed = lacking(&old.expectations, &new.expectations).into_iter();
    let first = changed.find(|statement| !arrivals.keep(statement) && asks_less(statement))?;
    let replacements = lacking(&new.expectations, &old.expectations);
    Some(
        replacements
            .first()
            .map_or(first.line, |statement| statement.line),
    )
}
