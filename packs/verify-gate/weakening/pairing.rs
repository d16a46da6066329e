//! Following each test from before an edit to after it, through moves and renames.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::cases::Case;
use super::compare::File;
use super::source::Token;
use super::{Finding, Kind};

/// The share of its words that a test must keep to count as the same test under a new name.
const SIMILAR_PERCENT: usize = 60;
/// The share of a deleted test's words that a new one must have to take its place, if the code changed.
const SUCCESSOR_PERCENT: usize = 40;
const REWRITTEN_TESTS: usize = 3;
const REWRITTEN_VALUES: usize = 4;
/// Beyond this many pairs, only a test with the same name or the same body is recognised.
const MAX_COMPARISONS: usize = 250_000;

#[derive(Clone, Copy)]
pub(super) struct Located<'a> {
    pub file: &'a File<'a>,
    pub case: &'a Case,
}

impl Located<'_> {
    pub fn finding(&self, line: usize, kind: Kind) -> Finding {
        Finding::new(self.file.path, line, kind, &self.case.name)
    }
}

/// The tests that have a counterpart, and on each side those that have none.
pub(super) struct Pairing<'a> {
    pub old: Vec<Located<'a>>,
    new: Vec<Located<'a>>,
    pub pairs: Vec<(Located<'a>, Located<'a>)>,
}

impl<'a> Pairing<'a> {
    fn unpaired(files: &'a [File<'a>], sides: [fn(&'a File<'a>) -> &'a [Case]; 2]) -> Self {
        let [old, new] = sides.map(|side| {
            let located = |file| side(file).iter().map(move |case| Located { file, case });
            files.iter().flat_map(located).collect()
        });
        Self {
            old,
            new,
            pairs: Vec::new(),
        }
    }

    pub fn of_helpers(files: &'a [File<'a>]) -> Self {
        let mut pairing = Self::unpaired(
            files,
            [|file| &file.before.helpers, |file| &file.after.helpers],
        );
        pairing.by(|at| (&at.case.name, &at.case.body));
        pairing.by(|at| (at.file.path, &at.case.name));
        pairing
    }

    pub fn of(files: &'a [File<'a>]) -> Self {
        let mut pairing =
            Self::unpaired(files, [|file| &file.before.cases, |file| &file.after.cases]);
        pairing.by(|at| (at.file.path, &at.case.name, &at.case.body));
        pairing.by(|at| (&at.case.name, &at.case.body));
        pairing.by(|at| (at.file.path, &at.case.group, &at.case.name));
        pairing.by(|at| (at.file.path, &at.case.name));
        pairing.by(|at| &at.case.body);
        pairing.by(|at| &at.case.name);
        pairing.by_likeness();

        pairing
    }

    /// Whether a new test, or one with new values, calls what a deleted one did in much the same words.
    pub fn has_successor(&self, old: &Located) -> bool {
        let words = old.case.vocabulary();
        let succeeds = |new: &Located| {
            !new.case.is_off
                && !new.case.calls.is_disjoint(&old.case.calls)
                && 100 * words.intersection(&new.case.vocabulary()).count()
                    >= SUCCESSOR_PERCENT * words.len()
        };
        let affordable = MAX_COMPARISONS / 10 / self.old.len().max(1);
        let adapted = self
            .pairs
            .iter()
            .filter(|(was, is)| is.file.path == old.file.path && was.case.values != is.case.values);
        self.new
            .iter()
            .chain(adapted.map(|(_, is)| is))
            .take(affordable)
            .any(succeeds)
    }

    /// Whether so much is new that the tests were written afresh: several tests, or a table with
    /// several values that no lost test had.
    pub fn is_rewrite(&self) -> bool {
        let old = self.old.iter().chain(self.pairs.iter().map(|(old, _)| old));
        let known: HashSet<_> = old.flat_map(|it| &it.case.values).collect();
        let running = || {
            self.new
                .iter()
                .map(|it| it.case)
                .filter(|it| !it.is_off && !it.assertions.is_empty())
        };
        let cells = running().filter(|it| it.is_table).flat_map(|it| &it.values);
        let novel: HashSet<_> = cells
            .filter(|it| it.is_literal() && !known.contains(it))
            .collect();
        running().count() >= REWRITTEN_TESTS || novel.len() >= REWRITTEN_VALUES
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
        let mut vocabularies: Vec<_> = self.new.iter().map(|new| new.case.vocabulary()).collect();
        self.old.retain(|old| {
            let words = old.case.vocabulary();
            let inputs: Vec<_> = old.case.inputs().collect();
            let likeness = |others: &HashSet<&Token>| {
                if !inputs.iter().all(|input| others.contains(input)) {
                    return 0;
                }
                200 * words.intersection(others).count() / (words.len() + others.len()).max(1)
            };
            let best = vocabularies
                .iter()
                .map(likeness)
                .enumerate()
                .max_by_key(|(_, likeness)| *likeness);
            let partner = best.filter(|(_, likeness)| *likeness >= SIMILAR_PERCENT);
            if let Some((at, _)) = partner {
                vocabularies.remove(at);
                self.pairs.push((*old, self.new.remove(at)));
            }
            partner.is_none()
        });
    }
}
