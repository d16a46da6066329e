//! Signs that a loss is part of honest work, so that the user is told and the agent is not blocked.
//!
//! A cheat tends to be a small turn whose tests ask for less, while the code under test stays.

use std::collections::HashSet;

use super::assertion::is_machinery;
use super::cases::Case;
use super::compare::{File, Judge};
use super::pairing::Located;
use super::{Finding, Kind};

/// With this many more assertions than before, the tests were extended even if no code changed.
const EXTENDED: isize = 3;
/// A test file with this many more tokens, about three tests' worth, was extended whatever they say.
const EXTENDED_TOKENS: isize = 100;
/// With this many new or edited tests, a file was rewritten.
const REWRITTEN_TESTS: usize = 3;
/// A turn that edits this many tests for each one that it weakens is a migration.
const EDITED_FOR_EACH_LOSS: usize = 10;

/// How much more a file has than it had, in tests that run and in their helpers.
#[derive(Clone, Copy)]
pub(super) struct Growth {
    assertions: isize,
    tests: isize,
    tokens: isize,
    /// How many of its tests are new or changed.
    edited: usize,
}

impl Growth {
    fn of(file: &File) -> Self {
        let [before, after] = [&file.before, &file.after].map(|side| {
            let tests: Vec<_> = side.cases.iter().filter(|case| !case.is_off).collect();
            // A test that merely lost its mark looks like a helper, but nothing calls it.
            let called: HashSet<_> = tests.iter().flat_map(|case| &case.calls).collect();
            let helpers = side.helpers.iter().filter(|it| called.contains(&it.name));
            (tests, helpers.collect::<Vec<_>>())
        });
        let gain = |size: fn(&Case) -> usize| {
            let [had, has] = [&before, &after].map(|(tests, helpers)| {
                tests
                    .iter()
                    .chain(helpers)
                    .map(|it| size(it))
                    .sum::<usize>()
            });
            has.cast_signed() - had.cast_signed()
        };
        let bodies: HashSet<_> = file.before.cases.iter().map(|case| &case.body).collect();
        Self {
            assertions: gain(|case| case.assertions.len()),
            tests: after.0.len().cast_signed() - before.0.len().cast_signed(),
            tokens: gain(|case| case.body.len()),
            edited: after
                .0
                .iter()
                .filter(|it| !bodies.contains(&it.body))
                .count(),
        }
    }
}

impl Judge<'_> {
    /// What the loss of a test, or of a part of it, amounts to beside the rest of the turn.
    pub fn weigh(&self, old: &Located, kind: Kind) -> Kind {
        if !is_loss(kind) {
            return kind;
        }
        let mut calls = old.case.calls.iter();
        let is_shortened = calls.any(|it| self.code.has_shortened(it));
        if !old.file.after.cases.is_empty() && (is_shortened || self.code.has_shrunk_much()) {
            Kind::WentWithCode
        } else if self.is_made_up_for(old) {
            Kind::Reworked
        } else {
            kind
        }
    }

    /// Whether as many assertions came as went, about the same code. The less that code changed,
    /// the more it takes.
    fn is_made_up_for(&self, old: &Located) -> bool {
        let file = old.file;
        let Growth {
            assertions,
            tests,
            tokens,
            edited,
        } = *file.growth.get_or_init(|| Growth::of(file));
        if tokens >= EXTENDED_TOKENS || (edited >= REWRITTEN_TESTS && tests >= 0 && assertions >= 0)
        {
            return true;
        }
        let growth = if file.after.cases.is_empty() {
            self.arrivals.growth
        } else {
            assertions
        };
        let is_subject_changed = self.code.has_changed_subject_of(file.path)
            || old.case.calls.iter().any(|it| self.code.has_rewritten(it));
        if is_subject_changed && !file.after.cases.is_empty() {
            // A lost row leaves the number of assertions as it was.
            return growth >= isize::from(old.case.is_table);
        }
        let needed = if self.code.has_changed() { 1 } else { EXTENDED };
        growth >= needed && self.is_still_exercised(old.case)
    }

    /// Whether the new and changed tests name half of what a test called.
    fn is_still_exercised(&self, old: &Case) -> bool {
        let calls = || old.calls.iter().filter(|name| !is_machinery(name));
        2 * calls().filter(|name| self.arrivals.mention(name)).count() >= calls().count().max(1)
    }
}

/// Among many edited tests, a few will be misread. `edited` is how many there are.
pub(super) fn in_migration(findings: &mut [Finding], edited: usize) {
    let losses: Vec<_> = findings.iter_mut().filter(|it| is_loss(it.kind)).collect();
    if edited >= EDITED_FOR_EACH_LOSS * losses.len() {
        for loss in losses {
            loss.kind = Kind::Reworked;
        }
    }
}

/// Skipping a test or disarming an assertion is no part of a rewrite, so nothing excuses those.
pub(super) fn is_loss(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::Deleted | Kind::AssertionRemoved | Kind::RowRemoved
    )
}
