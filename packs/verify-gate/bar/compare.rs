//! Following each test from before an edit to after it, through moves and renames.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::cases::{self, Case, Statement, TestFile};
use super::source::Token;
use super::{Edit, Finding, Kind};

/// The share of its words that a test must keep to count as the same test under a new name.
const SIMILAR_PERCENT: usize = 60;
/// Beyond this many pairs, only a test with the same name or the same body is recognised.
const MAX_COMPARISONS: usize = 250_000;

struct File<'a> {
    path: &'a str,
    before: TestFile,
    after: TestFile,
}

#[derive(Clone, Copy)]
struct Located<'a> {
    file: &'a File<'a>,
    case: &'a Case,
}

/// The tests that are yet to be paired, and the pairs so far.
struct Pairing<'a> {
    old: Vec<Located<'a>>,
    new: Vec<Located<'a>>,
    pairs: Vec<(Located<'a>, Located<'a>)>,
}

pub(super) fn tests(edits: &[Edit]) -> Vec<Finding> {
    let files: Vec<File> = edits.iter().filter_map(File::read).collect();
    let mut pairing = Pairing::of(&files);
    pairing.by(|at| (at.file.path, &at.case.name, &at.case.body));
    pairing.by(|at| (&at.case.name, &at.case.body));
    pairing.by(|at| (at.file.path, &at.case.name));
    pairing.by(|at| &at.case.body);
    pairing.by(|at| &at.case.name);
    pairing.by_likeness();

    let arrivals = Arrivals::of(&files);
    let mut findings: Vec<Finding> = files.iter().flat_map(File::newly_focused).collect();
    for old in pairing
        .old
        .iter()
        .filter(|old| old.case.skipped.is_none() && !arrivals.absorb(old))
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
        let language = cases::language_of_tests(&edit.path)?;
        let [before, after] = [&edit.before, &edit.after].map(|text| cases::read(text, language));
        Some(Self {
            path: &edit.path,
            before,
            after,
        })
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

impl Located<'_> {
    fn finding(&self, line: usize, kind: Kind) -> Finding {
        Finding::new(self.file.path, line, kind, &self.case.name)
    }

    fn vocabulary(&self) -> HashSet<&Token> {
        self.case
            .body
            .iter()
            .filter(|token| !matches!(token, Token::Mark(_)))
            .collect()
    }
}

impl<'a> Pairing<'a> {
    fn of(files: &'a [File<'a>]) -> Self {
        let all = |side: fn(&'a File<'a>) -> &'a TestFile| {
            let located = |file| {
                side(file)
                    .cases
                    .iter()
                    .map(move |case| Located { file, case })
            };
            files.iter().flat_map(located).collect()
        };
        Self {
            old: all(|file| &file.before),
            new: all(|file| &file.after),
            pairs: Vec::new(),
        }
    }

    /// Pairs, in order, the tests that agree on a key.
    fn by<K: Hash + Eq>(&mut self, key: impl Fn(Located<'a>) -> K) {
        let mut waiting: HashMap<K, Vec<usize>> = HashMap::new();
        for (at, new) in self.new.iter().enumerate().rev() {
            waiting.entry(key(*new)).or_default().push(at);
        }
        let mut new: Vec<_> = self.new.drain(..).map(Some).collect();
        self.old.retain(|old| {
            let partner = waiting
                .get_mut(&key(*old))
                .and_then(Vec::pop)
                .and_then(|at| new[at].take());
            self.pairs.extend(partner.map(|new| (*old, new)));
            partner.is_none()
        });
        self.new.extend(new.into_iter().flatten());
    }

    fn by_likeness(&mut self) {
        if self.old.len() * self.new.len() > MAX_COMPARISONS {
            return;
        }
        self.old.retain(|old| {
            let words = old.vocabulary();
            let likeness = |new: &Located| {
                let others = new.vocabulary();
                200 * words.intersection(&others).count() / (words.len() + others.len()).max(1)
            };
            let best = self
                .new
                .iter()
                .map(likeness)
                .enumerate()
                .max_by_key(|(_, likeness)| *likeness);
            let partner = best.filter(|(_, likeness)| *likeness >= SIMILAR_PERCENT);
            self.pairs
                .extend(partner.map(|(at, _)| (*old, self.new.remove(at))));
            partner.is_none()
        });
    }
}

/// Where a test's assertions may have gone: into other tests, or into a table.
struct Arrivals<'a> {
    /// How many more times each assertion stands in running tests than it did.
    assertions: HashMap<&'a [Token], isize>,
    /// The literals in each file's tables.
    tabled: HashMap<&'a str, HashSet<&'a Token>>,
}

impl<'a> Arrivals<'a> {
    fn of(files: &'a [File<'a>]) -> Self {
        let mut arrivals = Self {
            assertions: HashMap::new(),
            tabled: HashMap::new(),
        };
        for file in files {
            for (side, step) in [(&file.before, -1), (&file.after, 1)] {
                let running = side.cases.iter().filter(|case| case.skipped.is_none());
                for assertion in running.flat_map(|case| &case.assertions) {
                    *arrivals.assertions.entry(&assertion.tokens).or_default() += step;
                }
            }
            let old_bodies: HashSet<_> = file.before.cases.iter().map(|case| &case.body).collect();
            let tables = file
                .after
                .cases
                .iter()
                .filter(|case| case.is_table && !old_bodies.contains(&case.body));
            arrivals
                .tabled
                .insert(file.path, tables.flat_map(|case| &case.body).collect());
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
        self.tabulate(old)
            || (!assertions.is_empty() && assertions.iter().all(|assertion| self.keep(assertion)))
    }
}

/// The statements of `these` that `those` lack, counting repeats.
fn lacking<'a>(these: &'a [Statement], those: &[Statement]) -> Vec<&'a Statement> {
    let mut spare: HashMap<&[Token], usize> = HashMap::new();
    for statement in those {
        *spare.entry(&statement.tokens).or_default() += 1;
    }
    let mut take = |tokens: &[Token]| {
        spare
            .get_mut(tokens)
            .filter(|left| **left > 0)
            .map(|left| *left -= 1)
    };
    these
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
    match (old.case.skipped, new.case.skipped) {
        (None, Some(line)) => return Some(new.finding(line, Kind::Skipped)),
        (Some(_), _) => return None,
        (None, None) => {}
    }
    let went_to_helper = new.file.after.helper_assertions > new.file.before.helper_assertions;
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
    let line = changed_expectation(old.case, new.case, arrivals)?;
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

/// The line at which the test no longer demands something. A value may move within the test.
fn changed_expectation(old: &Case, new: &Case, arrivals: &Arrivals) -> Option<usize> {
    let mut surplus: HashMap<&Token, isize> = HashMap::new();
    for (case, step) in [(old, 1), (new, -1)] {
        for token in &case.body {
            *surplus.entry(token).or_default() += step;
        }
    }
    let is_dropped = |demand: &Token| surplus.get(demand).is_some_and(|count| *count > 0);
    let mut changed = lacking(&old.expectations, &new.expectations).into_iter();
    let first = changed
        .find(|statement| !arrivals.keep(statement) && demands(statement).any(is_dropped))?;
    let replacements = lacking(&new.expectations, &old.expectations);
    Some(
        replacements
            .first()
            .map_or(first.line, |statement| statement.line),
    )
}
