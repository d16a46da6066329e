//! Following each test from before an edit to after it, through moves and renames.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::cases::TestFile;
use super::compare::{File, Located};
use super::source::Token;

/// The share of its words that a test must keep to count as the same test under a new name.
const SIMILAR_PERCENT: usize = 60;
/// Beyond this many pairs, only a test with the same name or the same body is recognised.
const MAX_COMPARISONS: usize = 250_000;

/// The tests that have a counterpart, and on each side those that have none.
pub(super) struct Pairing<'a> {
    pub old: Vec<Located<'a>>,
    new: Vec<Located<'a>>,
    pub pairs: Vec<(Located<'a>, Located<'a>)>,
}

impl<'a> Pairing<'a> {
    pub fn of(files: &'a [File<'a>]) -> Self {
        let all = |side: fn(&'a File<'a>) -> &'a TestFile| {
            let located = |file| {
                side(file)
                    .cases
                    .iter()
                    .map(move |case| Located { file, case })
            };
            files.iter().flat_map(located).collect()
        };
        let mut pairing = Self {
            old: all(|file| &file.before),
            new: all(|file| &file.after),
            pairs: Vec::new(),
        };
        pairing.by(|at| (at.file.path, &at.case.name, &at.case.body));
        pairing.by(|at| (&at.case.name, &at.case.body));
        pairing.by(|at| (at.file.path, &at.case.name));
        pairing.by(|at| &at.case.body);
        pairing.by(|at| &at.case.name);
        pairing.by_likeness();

        pairing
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
        let mut vocabularies: Vec<_> = self.new.iter().map(Located::vocabulary).collect();
        self.old.retain(|old| {
            let words = old.vocabulary();
            let inputs: Vec<_> = old.inputs().collect();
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
