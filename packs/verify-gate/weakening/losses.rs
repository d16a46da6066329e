//! What one test or helper no longer checks after an edit.

use std::collections::{HashMap, HashSet};

use super::assertion::Assertion;
use super::cases::Case;
use super::code::Code;
use super::compare::Judge;
use super::handlers::HANDLERS;
use super::pairing::Located;
use super::source::{Token, parts};
use super::statement::Statement;
use super::{Finding, Kind, counts, take_one};

/// Calling a function whose name begins with one of these is no way to check anything.
const IDLE_CALLS: &[&str] = &[
    "print", "println", "printf", "eprintln", "log", "logf", "puts", "debug", "dbg", "info",
    "warn", "warning", "error", "write", "sleep", "timeout", "format", "suppress",
];

const FAILING_ARMS: &[&str] = &["return", "bail", "unreachable", "todo", "unimplemented"];

/// For how many lost assertions the whole of a test is searched.
const MAX_SEARCHED: usize = 50;

impl Judge<'_> {
    pub fn losses(&self, before: &Located, after: &Located) -> Option<Finding> {
        let (old, new) = (before.case, after.case);
        let mut lost = lacking(&old.assertions, &new.assertions);
        if lost.is_empty() && old.body == new.body {
            return None;
        }
        let mut gained = lacking(&new.assertions, &old.assertions);
        if new.is_table
            && new.rows > old.rows
            && !old.is_table
            && !new.is_hollower_than(old)
            && (!gained.is_empty() || are_all_repeats(&lost, new))
            && self.arrivals.absorb(old)
        {
            return None;
        }
        // A skip's condition may only have moved into the test.
        let is_unskipped = old.skipped.is_some()
            && new.skipped.is_none()
            && new.count("if") > old.count("if")
            && new.count("try") == old.count("try");
        let is_reworded = is_unskipped || has_if_let_for_match(old, new);
        if let Some((line, kind)) = disarmed(&lost, &gained, self.code)
            .filter(|_| (!new.is_table || new.rows <= old.rows) && !is_reworded)
        {
            return Some(after.finding(line, kind));
        }
        let unguarded: HashSet<_> = gained.iter().map(|new| &new.statement.tokens).collect();
        let is_few = lost.len() <= MAX_SEARCHED;
        let spared: Vec<_> = lost
            .extract_if(.., |it| {
                unguarded.contains(&it.statement.tokens)
                    || self.arrivals.keep(it)
                    || it.only_has_to_raise()
                    || (is_few && is_needless(it, old, new))
            })
            .collect();
        gained.retain(|new| {
            spared
                .iter()
                .all(|old| old.statement.tokens != new.statement.tokens)
        });

        let new_calls = || new.calls.difference(&old.calls);
        let is_delegated = new_calls()
            .map(String::as_str)
            .chain(methods_of_new_classes(old, new))
            .any(|name| self.arrivals.helper_asserts(name) == Some(true));
        let removed = unreplaced(&lost, &gained).filter(|_| !is_delegated);
        let is_hollowed = new.idle_assertions > old.idle_assertions && gained.len() < lost.len();
        let lost_its_code = || self.lost_code_of_part(before, new);
        // Its other assertions changed too, under a new name or for new code.
        let is_adapted = gained.iter().any(|it| it.guards == 0)
            && (old.name != new.name || self.code.has_changed());
        if let Some(removed) = removed.or(lost.first().copied().filter(|_| is_hollowed)) {
            let may_check = |name: &String| {
                self.arrivals.helper_asserts(name).is_none()
                    && !parts(name)
                        .take(1)
                        .any(|verb| IDLE_CALLS.contains(&verb.as_str()))
            };
            let kind = if is_hollowed {
                Kind::AssertionRemoved
            } else if lost_its_code() {
                Kind::WentWithCode
            } else if new_calls().any(may_check)
                || ["throw", "unwrap"].iter().any(|it| new.count(it) > old.count(it))
                || is_adapted
                || was_alternative(removed, old, new)
                || self.arrivals.retell(removed)
                // Some of it became a test of its own.
                || (!new.assertions.is_empty() && self.arrivals.add_as_many() && !self.code.has_changed())
                || (self.arrivals.restate(removed) && self.code.has_changed())
            {
                Kind::ExpectationChanged
            } else {
                Kind::AssertionRemoved
            };
            let is_same_file = before.file.path == after.file.path;
            return Some(after.finding(
                if is_same_file {
                    removed.statement.line
                } else {
                    new.line
                },
                kind,
            ));
        }
        if self.lost_row(old, new) {
            let kind = if lost_its_code() {
                Kind::WentWithCode
            } else {
                Kind::RowRemoved
            };
            return Some(after.finding(new.line, kind));
        }
        let line = self.changed_value(old, new, &spared).or(gained
            .first()
            .filter(|_| !is_delegated && asks_otherwise(old, &lost, &gained))
            .map(|new| new.statement.line))?;
        Some(after.finding(line, Kind::ExpectationChanged))
    }

    /// Whether what a test lost was about code that went too.
    fn lost_code_of_part(&self, before: &Located, new: &Case) -> bool {
        let (old, code) = (before.case, self.code);
        let still_used: HashSet<&str> = new.body.iter().flat_map(Token::terms).collect();
        let used = old.body.iter().flat_map(Token::terms);
        let mut unused = used.filter(|term| !still_used.contains(term));
        let kept: HashSet<_> = new.values.iter().collect();
        let mut dropped = old.values.iter().filter(|it| !kept.contains(it));
        unused.any(|term| code.has_lost(term) || code.has_shed(term))
            || dropped.any(|it| code.has_lost_text(it))
            || (!new.assertions.is_empty()
                && (code.has_trimmed_subject_of(before.file.path)
                    || code.has_shed_topic_of(old)
                    || old.calls.iter().any(|it| code.has_cut(it))))
    }

    /// Whether a table only shrank, and took with it a value that no changed test has.
    fn lost_row(&self, old: &Case, new: &Case) -> bool {
        if !new.is_table || !(1..old.rows).contains(&new.rows) {
            return false;
        }
        let mut tables = old
            .expectations
            .iter()
            .take_while(|it| it.has(&["parametrize"]));
        let has_lost_column = tables.any(|it| {
            it.values
                .first()
                .is_some_and(|names| !new.values.contains(names))
        });
        !has_lost_column
            && new.only_shrank_from(old)
            && old.values.iter().any(|value| {
                value.is_literal() && !self.arrivals.have(value) && !new.values.contains(value)
            })
    }

    /// The line at which a test no longer expects a value. One may move within the test, or out of it.
    fn changed_value(&self, old: &Case, new: &Case, spared: &[&Assertion]) -> Option<usize> {
        let mut standing = counts(new.expectations.iter().map(|new| &new.tokens));
        let mut earlier = counts(old.expectations.iter().map(|old| &old.tokens));
        let changed = old.expectations.iter().filter(|old| {
            !take_one(&mut standing, &&old.tokens)
                && spared.iter().all(|other| other.statement.line != old.line)
        });
        let changed: Vec<_> = changed.collect();
        let written: Vec<_> = new
            .expectations
            .iter()
            .filter(|new| !take_one(&mut earlier, &&new.tokens))
            .collect();
        let (had, has) = (counts(&old.values), counts(&new.values));
        let gains_value = has
            .iter()
            .any(|(value, count)| had.get(value).is_none_or(|had| count > had));
        // Otherwise a value that stood twice may have been given a name.
        let is_same_outline = (old.steps, old.expectations.len())
            == (new.steps, new.expectations.len())
            && old.rows == new.rows;
        let says_empty = written
            .iter()
            .flat_map(|new| &new.tokens)
            .filter_map(Token::word)
            .flat_map(parts)
            .any(|part| part == "empty" || part == "zero");
        let is_dropped = |value: &Token| {
            let is_fewer = has.get(value).is_none_or(|count| {
                (gains_value || is_same_outline) && Some(count) < had.get(value)
            });
            let is_empty = value.terms().all(|term| term == "0");
            let is_renamed =
                || !value.is_literal() && value.word().is_some_and(|name| self.code.lacks(name));
            let is_said = says_empty && is_empty;
            is_fewer && !(self.arrivals.have_hoisted(value) || is_said || is_renamed())
        };
        let truths = |side: &[&Statement]| side.iter().filter(|s| s.has(&["true", "True"])).count();
        let falsehoods =
            |side: &[&Statement]| side.iter().filter(|s| s.has(&["false", "False"])).count();
        let is_flipped = truths(&changed) != truths(&written)
            && truths(&changed) + falsehoods(&changed) == truths(&written) + falsehoods(&written);
        let first = changed
            .iter()
            .find(|old| is_flipped || old.values.iter().any(is_dropped))?;
        Some(written.first().unwrap_or(first).line)
    }
}

/// A helper may have the name of the method under test, as `Helper.validate` has beside `schema.validate`.
fn methods_of_new_classes<'a>(old: &'a Case, new: &'a Case) -> impl Iterator<Item = &'a str> {
    let known = old.vocabulary();
    new.body.windows(3).filter_map(move |run| match run {
        [class, Token::Mark('.'), Token::Word(method)]
            if class.text().starts_with(char::is_uppercase) && !known.contains(class) =>
        {
            new.calls.contains(method).then_some(method.as_str())
        }
        _ => None,
    })
}

/// Whether the test fails without an assertion wherever it failed with it.
fn is_needless(assertion: &Assertion, old: &Case, new: &Case) -> bool {
    assertion.is_implied_by(new)
        || went_with_its_step(assertion, old, new)
        || lets_error_through(assertion, old, new)
}

/// Whether an assertion only reported an error, and the test takes the same steps without catching it.
fn lets_error_through(assertion: &Assertion, old: &Case, new: &Case) -> bool {
    let handlers = |case: &Case| HANDLERS.iter().map(|it| case.count(it)).sum::<usize>();
    let mut changed_calls = old.calls.symmetric_difference(&new.calls);
    assertion.only_reports_error
        && (assertion.is_about_raising || handlers(new) < handlers(old))
        && changed_calls.all(|it| assertion.within.contains(it))
}

/// Whether a `match` became an `if let`, and no arm that failed the test went with it.
fn has_if_let_for_match(old: &Case, new: &Case) -> bool {
    let if_lets = |case: &Case| {
        case.body
            .windows(2)
            .filter(|it| (it[0].text(), it[1].text()) == ("if", "let"))
            .count()
    };
    let fewer = old.count("match").saturating_sub(new.count("match"));
    fewer > 0
        && if_lets(new) == if_lets(old) + fewer
        && new.count("if") == old.count("if") + fewer
        && FAILING_ARMS.iter().all(|it| new.count(it) == old.count(it))
}

/// Whether an assertion only asked that a step give no error, and is no longer needed for that.
fn went_with_its_step(assertion: &Assertion, old: &Case, new: &Case) -> bool {
    // An error that is awaited or handed on fails the test by itself.
    let is_passed_on = || {
        new.count("await") > old.count("await") || new.count("done") > 0 && new.count("catch") > 0
    };
    let is_gone = |name| !new.calls.contains(name) || is_passed_on();
    let ignores_error = || new.count("err") + new.count("error") > 0;
    let still_checks = !new.assertions.is_empty() || (is_passed_on() && !ignores_error());
    still_checks && assertion.step.iter().any(is_gone)
}

/// Whether an assertion stood in one of two branches, and the test now always takes the other.
fn was_alternative(assertion: &Assertion, old: &Case, new: &Case) -> bool {
    let is_less_nested = || {
        let mut depths = HashMap::new();
        for it in &old.assertions {
            let depth = depths.entry(&it.statement.tokens).or_default();
            *depth = it.within.len().max(*depth);
        }
        let mut kept = new.assertions.iter();
        kept.any(|it| depths.get(&it.statement.tokens) > Some(&it.within.len()))
    };
    assertion.within.iter().any(|it| it == "if" || it == "else")
        && ["if", "else"]
            .iter()
            .all(|it| new.count(it) < old.count(it))
        && is_less_nested()
}

/// Whether a test still has each lost assertion at least once.
fn are_all_repeats(lost: &[&Assertion], new: &Case) -> bool {
    let kept: HashSet<_> = new
        .assertions
        .iter()
        .map(|it| &it.statement.tokens)
        .collect();
    lost.iter().all(|it| kept.contains(&it.statement.tokens))
}

/// Whether the new assertions turn the old ones round, or let more results pass.
fn asks_otherwise(old: &Case, lost: &[&Assertion], gained: &[&Assertion]) -> bool {
    let negatives = |side: &[&Assertion]| side.iter().filter(|a| a.is_negative).count();
    let leeway = |side: &[&Assertion]| side.iter().map(|a| a.leeway).sum::<usize>();
    let blanks = |side: &[&Assertion]| side.iter().filter(|a| a.expects_nothing()).count();
    let is_new = |value: &Token| value.is_literal() && !old.values.contains(value);
    let expects_something = blanks(gained) < blanks(lost)
        && gained
            .iter()
            .flat_map(|it| &it.statement.values)
            .any(is_new);
    !lost.is_empty()
        && match gained.len().cmp(&lost.len()) {
            std::cmp::Ordering::Less => lost.iter().any(|old| old.statement.values.is_empty()),
            std::cmp::Ordering::Equal => {
                negatives(gained) != negatives(lost)
                    || leeway(gained) > leeway(lost)
                    || expects_something
            }
            std::cmp::Ordering::Greater => negatives(gained) < negatives(lost),
        }
}

/// The assertions that `others` lack, counting repeats. One under other conditions is another.
pub(super) fn lacking<'a>(
    assertions: &'a [Assertion],
    others: &'a [Assertion],
) -> Vec<&'a Assertion> {
    let key = |assertion: &'a Assertion| (&assertion.statement.tokens, assertion.guards);
    let mut spare = counts(others.iter().map(key));
    assertions
        .iter()
        .filter(|assertion| !take_one(&mut spare, &key(assertion)))
        .collect()
}

/// The line of an assertion that took another's place, with more in the way of its failing.
fn disarmed(lost: &[&Assertion], gained: &[&Assertion], code: &Code) -> Option<(usize, Kind)> {
    let most = lost.iter().map(|old| old.guards).max()?;
    let was_nested = |new: &Assertion| lost.iter().take(MAX_SEARCHED).any(|old| old.nests_as(new));
    let were: HashSet<_> = lost.iter().map(|old| &old.statement.tokens).collect();
    let are_all_guarded = gained.iter().all(|new| new.guards > most);
    let found = gained
        .iter()
        .filter(|new| !was_nested(new))
        .find(|new| are_all_guarded || (new.guards > most && were.contains(&new.statement.tokens)));
    let is_excused = |new: &&Assertion| {
        new.guards - new.set_ups <= most
            || (new.guards - new.circumstances <= most && code.is_reworked())
    };
    let kind = if gained.len() >= lost.len() && gained.iter().all(is_excused) {
        Kind::SkippedIfUnsupported
    } else {
        Kind::Disarmed
    };
    found.map(|new| (new.statement.line, kind))
}

/// A lost assertion that nothing stands in for. Any number may be folded into a new one, but one
/// that only has other values stands in for its own earlier self alone.
fn unreplaced<'a>(lost: &[&'a Assertion], gained: &[&Assertion]) -> Option<&'a Assertion> {
    let mut shapes = counts(gained.iter().map(|new| new.shape().collect::<Vec<_>>()));
    let left: Vec<_> = lost
        .iter()
        .filter(|old| !take_one(&mut shapes, &old.shape().collect()))
        .collect();
    let is_joined = |old: &&&Assertion| gained.iter().take(20).any(|new| new.has_texts_of(old));
    let is_folded = shapes.values().any(|count| *count > 0) || left.iter().all(is_joined);
    left.first().filter(|_| !is_folded).map(|old| **old)
}
