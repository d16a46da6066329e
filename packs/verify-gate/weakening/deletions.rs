//! Why a test has no counterpart after an edit: others do its work, its code went, it was replaced, or
//! it was simply deleted.

use std::collections::{HashMap, HashSet};

use super::assertion::Assertion;
use super::cases::Case;
use super::compare::{File, Judge};
use super::doubt::Doubts;
use super::losses::lacking;
use super::pairing::{Located, Pairing};
use super::source::{Token, parts, terms};
use super::{Finding, Kind};

/// The share of a test's own words that the changed tests must have, if none stands in its place.
const OWN_WORDS_PERCENT: usize = 50;
/// The share that they must have if one does, and the code changed.
const IN_PLACE_PERCENT: usize = 15;

/// The words of the tests in a file that no edit touched. Those are not what a deleted test was
/// about. Its other words are its *own*.
struct Common<'a> {
    words: HashSet<&'a Token>,
    terms: HashSet<&'a str>,
}

impl<'a> Common<'a> {
    fn of(file: &'a File) -> Self {
        let old_bodies: HashSet<_> = file.before.cases.iter().map(|case| &case.body).collect();
        let cases = file.after.cases.iter();
        let untouched = cases.filter(|case| old_bodies.contains(&case.body));
        let words: HashSet<_> = untouched.flat_map(Case::vocabulary).collect();
        let terms = words.iter().copied().flat_map(Token::terms).collect();
        Self { words, terms }
    }

    fn own_words<'c>(&self, case: &'c Case) -> impl Iterator<Item = &'c Token> {
        case.subject_words().filter(|it| !self.words.contains(it))
    }
}

/// The tests that still run, by each of their assertions, and by their bodies for those that show none.
struct Standing<'a>(HashMap<&'a [Token], Vec<&'a Case>>);

impl<'a> Standing<'a> {
    fn of(cases: impl Iterator<Item = &'a Case>) -> Self {
        let mut by_assertion: HashMap<_, Vec<_>> = HashMap::new();
        for case in cases.filter(|case| !case.is_off()) {
            let assertions = case.assertions.iter().map(|it| &it.statement.tokens[..]);
            for tokens in assertions.chain([&case.body[..]]) {
                by_assertion.entry(tokens).or_default().push(case);
            }
        }
        Self(by_assertion)
    }

    /// Those that have all of a test's assertions and words.
    fn like(&self, old: &'a Case) -> impl Iterator<Item = &Case> {
        let (last, words) = (old.assertions.last(), old.vocabulary());
        let others = self
            .0
            .get(&last.map_or(&old.body, |it| &it.statement.tokens)[..]);
        others
            .into_iter()
            .flatten()
            .copied()
            .take(50)
            .filter(move |other| {
                lacking(&old.assertions, &other.assertions).is_empty()
                    && words.is_subset(&other.vocabulary())
            })
    }

    /// Whether one of those also takes the same steps. With others, it tests another situation.
    /// `groups` are those of its own file.
    fn repeat(&self, old: &'a Case, groups: &HashSet<&str>) -> bool {
        let steps = |case: &Case| {
            let asserting = case.assertions.iter().map(|it| it.statement.tokens.len());
            case.body.len().saturating_sub(asserting.sum())
        };
        // Another of them has another set-up.
        let is_apart =
            |other: &Case| other.group != old.group && groups.contains(other.group.as_str());
        self.like(old)
            .any(|other| steps(other) == steps(old) && !is_apart(other))
    }
}

impl Judge<'_> {
    /// `gone` are tests of one file.
    pub fn deletions(&self, gone: &[Located], pairing: &Pairing, doubts: &Doubts) -> Vec<Finding> {
        let file = gone[0].file;
        let common = Common::of(file);
        let mut gone: Vec<_> = gone
            .iter()
            .filter(|old| !old.case.is_idle() && !self.is_taken_over(old, &common, pairing))
            .collect();
        if gone.is_empty() {
            return Vec::new();
        }
        let near = self.project.unchanged_tests_near(file.path);
        let standing = Standing::of(
            near.iter()
                .flat_map(|it| &it.cases)
                .chain(&file.after.cases),
        );
        let groups = file
            .after
            .cases
            .iter()
            .map(|it| it.group.as_str())
            .collect();
        gone.retain(|old| !standing.repeat(old.case, &groups));

        let lost_its_code = |old: &&Located| self.lost_its_code(old.case, &common);
        let with_code: Vec<_> = gone.iter().map(lost_its_code).collect();
        let has_tests_left = !file.after.cases.is_empty();
        let all_went = self.code.has_lost_subject_of(file.path)
            || (has_tests_left && self.code.has_trimmed_subject_of(file.path))
            || 2 * with_code.iter().filter(|it| **it).count() > gone.len().max(2);
        let judge = |(old, went_with_code): (&&Located, bool)| {
            let lost_a_branch =
                || has_tests_left && old.case.calls.iter().any(|it| self.code.has_cut(it));
            let kind = if all_went || went_with_code || lost_a_branch() {
                Kind::WentWithCode
            } else if self.is_replaced(old, &common, pairing)
                || standing.like(old.case).next().is_some()
            {
                Kind::Replaced
            } else {
                let own: Vec<_> = common.own_words(old.case).collect();
                doubts.of(old.case, &own).unwrap_or(Kind::Deleted)
            };
            old.finding(old.case.line, kind)
        };
        gone.iter().zip(with_code).map(judge).collect()
    }

    /// Whether the changed tests check all that it did.
    fn is_taken_over(&self, old: &Located, common: &Common, pairing: &Pairing) -> bool {
        // That an input gives nothing is no value, so a new test may have them all and say otherwise.
        let is_turned_round = || {
            let mut blanks = old.case.assertions.iter().filter(|it| it.expects_nothing());
            blanks.any(|it| !self.arrivals.keep(it)) && self.code.has_changed()
        };
        let is_elsewhere = || {
            let own = self.arrivals.share_of(common.own_words(old.case));
            if pairing.is_rearranged() {
                own.is_none_or(|it| it >= OWN_WORDS_PERCENT)
            } else {
                own.is_none_or(|it| it == 100) && self.arrivals.call_all_of(old.case)
            }
        };
        self.arrivals.absorb(old.case)
            && (pairing.is_overwritten(old) || is_elsewhere())
            && !is_turned_round()
    }

    fn lost_its_code(&self, old: &Case, common: &Common) -> bool {
        let names = terms(&old.name)
            .chain(terms(&old.group))
            .filter(|term| parts(term).count() > 1 || term.starts_with(char::is_uppercase));
        let mut used = old.body.iter().flat_map(Token::terms).chain(names);
        let mut own = common.own_words(old).flat_map(Token::terms);
        // As when support for an old version is dropped.
        let marks = old.decorators.iter().map(String::as_str);
        let mut conditions = marks.chain(old.build_conditions.iter().map(|it| it.name.as_str()));
        used.any(|term| !common.terms.contains(term) && self.code.has_lost(term))
            || old.values.iter().any(|it| self.code.has_lost_text(it))
            || own.any(|term| self.code.has_shed(term))
            || conditions.any(|it| {
                self.code.has_lost(it) || self.code.has_lost_text(&Token::Text(it.to_owned()))
            })
            || self.code.has_shed_topic_of(old)
            || (old.assertions.iter().any(Assertion::expects_error) && self.code.has_lost_refusal())
    }

    /// Tests of one file resemble each other, so a new one that is like it says little, unless it
    /// stands in the same place, or the tests were rearranged on a larger scale.
    fn is_replaced(&self, old: &Located, common: &Common, pairing: &Pairing) -> bool {
        let (case, arrivals) = (old.case, &self.arrivals);
        let is_in_place = pairing.is_overwritten(old);
        let own = arrivals.share_of(common.own_words(case));
        let has_heir = || {
            arrivals.rework(case)
                || arrivals.absorb(case)
                || ((self.code.has_changed() || pairing.is_rewrite()) && pairing.has_successor(old))
        };
        let is_rearranged = old.file.after.cases.is_empty() || pairing.is_rearranged();
        // A function of the project's own may declare it now, or it is a row or a subtest.
        arrivals.have(&Token::Text(case.name.clone()))
            || pairing.has_namesake(old)
            || (own >= Some(OWN_WORDS_PERCENT)
                && arrivals.are_tests()
                && (self.code.has_changed() || case.inputs().all(|it| arrivals.have(it))))
            || ((is_in_place || is_rearranged) && has_heir())
            || (is_in_place
                && self.code.has_changed()
                && own.is_none_or(|it| it >= IN_PLACE_PERCENT))
    }
}
