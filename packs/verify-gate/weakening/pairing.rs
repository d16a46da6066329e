//! Following each test from before an edit to after it, through moves and renames.

use std::collections::{BTreeMap, HashMap, HashSet};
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

impl<'a> Located<'a> {
    fn position(&self) -> (&'a str, usize) {
        (self.file.path, self.case.line)
    }

    pub fn finding(&self, line: usize, kind: Kind) -> Finding {
        Finding::new(self.file.path, line, kind, &self.case.name)
    }
}

/// The tests that have a counterpart, and on each side those that have none.
pub(super) struct Pairing<'a> {
    pub old: Vec<Located<'a>>,
    pub new: Vec<Located<'a>>,
    pub pairs: Vec<(Located<'a>, Located<'a>)>,
    /// The old tests in whose place a new one stands, by file and line.
    overwritten: HashSet<(&'a str, usize)>,
}

/// What stands next to a test that has no counterpart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place<'a> {
    Below(usize),
    Above(usize),
    Top(&'a str),
    Bottom(&'a str),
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
            overwritten: HashSet::new(),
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
        // Numbered tests change names when one is put in between.
        pairing.by(|at| (at.file.path, &at.case.group, &at.case.body));
        pairing.by(|at| (at.file.path, &at.case.group, &at.case.name));
        pairing.by(|at| (at.file.path, &at.case.name));
        pairing.by(|at| &at.case.body);
        pairing.by(|at| &at.case.name);
        pairing.note_overwritten();
        pairing.by_likeness();
        pairing
    }

    fn note_overwritten(&mut self) {
        let [old, new] = [0, 1].map(|side| {
            let paired = self.pairs.iter().map(|pair| [pair.0, pair.1][side]);
            let paired: BTreeMap<_, _> = paired.map(|it| it.position()).zip(0..).collect();
            move |test: &Located<'a>| {
                let (at, path) = (test.position(), test.file.path);
                let previous = paired.range((path, 0)..at).next_back();
                let next = paired.range(at..(path, usize::MAX)).next();
                [
                    previous.map_or(Place::Top(path), |(_, pair)| Place::Below(*pair)),
                    next.map_or(Place::Bottom(path), |(_, pair)| Place::Above(*pair)),
                ]
            }
        });
        let running = self.new.iter().filter(|it| !it.case.is_idle());
        let taken: HashSet<_> = running.flat_map(new).collect();
        let is_taken = |test: &&Located<'a>| old(test).iter().any(|it| taken.contains(it));
        self.overwritten = self
            .old
            .iter()
            .filter(is_taken)
            .map(Located::position)
            .collect();
    }

    /// Whether a new test stands where an old one stood.
    pub fn is_overwritten(&self, old: &Located) -> bool {
        self.overwritten.contains(&old.position())
    }

    /// Whether a new test, or one with new values, calls what a deleted one did in much the same words.
    pub fn has_successor(&self, old: &Located) -> bool {
        let words = old.case.vocabulary();
        let succeeds = |new: &Located| {
            !new.case.is_off()
                && !new.case.calls.is_disjoint(&old.case.calls)
                && 100 * words.intersection(&new.case.vocabulary()).count()
                    >= SUCCESSOR_PERCENT * words.len()
        };
        let adapted = self
            .pairs
            .iter()
            .filter(|(was, is)| is.file.path == old.file.path && was.case.values != is.case.values);
        self.new
            .iter()
            .chain(adapted.map(|(_, is)| is))
            .take(self.affordable())
            .any(succeeds)
    }

    /// Whether a new test has nearly the name of a deleted one.
    pub fn has_namesake(&self, old: &Located) -> bool {
        let topic = old.case.topic();
        let running = self.new.iter().filter(|new| !new.case.is_idle());
        running
            .take(self.affordable())
            .any(|new| likeness(&topic, &new.case.topic()) >= SIMILAR_PERCENT)
    }

    /// Whether several tests went and came, unlike when one that fails is put out of the way.
    pub fn is_rearranged(&self) -> bool {
        self.old.len() >= REWRITTEN_TESTS && 2 * self.new.len() >= self.old.len()
    }

    /// With how many new tests each deleted one may be compared.
    fn affordable(&self) -> usize {
        MAX_COMPARISONS / 10 / self.old.len().max(1)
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
                .filter(|it| !it.is_off() && !it.assertions.is_empty())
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
            // Elsewhere, a like test with other values or calls is one more test of the kind.
            let inputs: Vec<_> = if self.overwritten.contains(&old.position()) {
                old.case.inputs().collect()
            } else {
                let is_called = |it: &&Token| old.case.calls.contains(it.text());
                old.case
                    .values
                    .iter()
                    .chain(words.iter().copied().filter(is_called))
                    .collect()
            };
            let score = |others: &HashSet<&Token>| {
                if !inputs.iter().all(|input| others.contains(input)) {
                    return 0;
                }
                likeness(&words, others)
            };
            let best = vocabularies
                .iter()
                .map(score)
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

/// The percentage of their words that two sets share.
fn likeness<T: Hash + Eq>(one: &HashSet<T>, other: &HashSet<T>) -> usize {
    200 * one.intersection(other).count() / (one.len() + other.len()).max(1)
}
