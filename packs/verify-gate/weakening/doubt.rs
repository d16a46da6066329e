//! Losses that the rest of an edit may explain. They are told, and block only if the test was
//! failing (see `failing`).

use std::collections::HashMap;

use super::assertion::is_machinery;
use super::cases::Case;
use super::code::Code;
use super::pairing::Pairing;
use super::source::Token;
use super::{Finding, Kind, counts, take_one};

/// With this many other tests changed or gone for a good reason, the tests are being overhauled.
const OVERHAULED_TESTS: usize = 4;
/// With this many new tests and no new code, they are being rearranged.
const REARRANGED_TESTS: usize = 2;

pub(super) struct Doubts<'a> {
    code: &'a Code<'a>,
    /// How many running tests are new, and how many are new or changed. One that moved is neither.
    new_tests: usize,
    written_tests: usize,
}

impl<'a> Doubts<'a> {
    pub fn new(pairing: &Pairing, code: &'a Code<'a>) -> Self {
        let new_tests = pairing.new.iter().filter(|it| !it.case.is_idle()).count();
        let pairs = pairing.pairs.iter();
        let changed =
            pairs.filter(|(old, new)| old.case.body != new.case.body && !new.case.is_off());
        Self {
            code,
            new_tests,
            written_tests: new_tests + changed.count(),
        }
    }

    /// `lost` are the words that went with a test, or with a part of it.
    pub fn of(&self, old: &Case, lost: &[&Token]) -> Option<Kind> {
        if (self.written_tests > 0 || self.code.is_reworked()) && self.code.has_touched(old, lost) {
            return Some(Kind::LostWithChange);
        }
        let is_rearranged = self.new_tests >= REARRANGED_TESTS && !self.code.has_changed();
        is_rearranged.then_some(Kind::LostInOverhaul)
    }

    /// Whether a shortened test can still fail, and the code may have given up what it lost.
    pub fn may_have_followed_code(&self, new: &Case) -> bool {
        new.assertions.iter().any(|it| it.guards == 0) && self.code.is_reworked()
    }

    /// The same as `of`, for a test that lost an assertion or a row.
    pub fn of_part(&self, old: &Case, new: &Case) -> Option<Kind> {
        if self.may_have_followed_code(new) {
            return Some(Kind::LostWithChange);
        }
        if self.written_tests == 1 && new.only_shrank_from(old) {
            return None;
        }
        let mut has = counts(&new.body);
        let lost = old.body.iter().filter(|it| !take_one(&mut has, it));
        let lost: Vec<_> = lost
            .filter(|it| !it.word().is_some_and(is_machinery))
            .collect();
        self.of(old, &lost)
    }
}

/// Where many tests were rewritten, text cannot tell what became of each assertion. So a few losses
/// among them are told, and do not block. `changed` counts each file's changed and missing tests.
pub(super) fn excuse_in_overhaul(findings: &mut [Finding], changed: &HashMap<&str, usize>) {
    let losses: Vec<_> = findings.iter_mut().filter(|it| it.is_loss()).collect();
    let others = changed.values().sum::<usize>().saturating_sub(losses.len());
    if others < losses.len().max(OVERHAULED_TESTS) {
        return;
    }
    for loss in losses {
        // A file in which nothing else changed has no part in it.
        if changed.get(loss.path.as_str()) > Some(&1) {
            loss.kind = Kind::LostInOverhaul;
        }
    }
}
