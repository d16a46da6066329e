//! What some clauses claim about checks.

use super::token::{Token, has};
use super::words::{
    AFTER_SUCCESS, BUILDERS, CATEGORIES, FAULTS, LINKS, NOTHING, PLAIN, PRONOUNS, RESULTS, RUNNERS,
    SUCCESS, WHOLE, check_called,
};
use super::{Extent, Subject};
use crate::shared::log_summary::Check;

type Named = (Subject, Extent);

/// What the words before a clause lend to it.
pub(super) struct Setting {
    /// What "it" would mean.
    last_named: Option<Named>,
    /// The check that the line's heading names, until the line's first clause is read.
    titled: Option<Named>,
    /// The line is in a list of results.
    lists_results: bool,
}

impl Setting {
    pub(super) fn under(title: &[Token]) -> Self {
        let is_short = title.iter().all(|it| is_name(it) || it.is(":"));
        Self {
            last_named: None,
            titled: last_subject(title)
                .filter(|_| is_short)
                .map(|(_, named)| named),
            lists_results: has(title, RESULTS),
        }
    }
}

fn check_named(token: &Token) -> Option<Check> {
    check_called(&token.word)
}

/// The last check that `words` name, and where.
fn last_subject(words: &[Token]) -> Option<(usize, Named)> {
    let by_name = words.iter().rposition(|token| check_named(token).is_some());
    let at = by_name.or_else(|| words.iter().rposition(|it| it.is_code() || it.is("checks")))?;
    let subject = match check_named(&words[at]) {
        Some(check) => Subject::Check(check),
        None if words[at].is_code() => Subject::Command(words[at].written.clone()),
        None if words[..at].iter().all(is_plain) => Subject::Everything,
        None => return None,
    };
    let mut before = words[..at]
        .iter()
        .rev()
        .filter(|it| check_named(it).is_none());
    let qualifier = before
        .find(|it| it.number().is_none())
        .filter(|it| !is_plain(it));
    let is_detail =
        qualifier.is_some_and(|it| !it.is(CATEGORIES)) && subject == Subject::Check(Check::Tests);
    let count = words[..at].iter().rev().find_map(Token::number);
    let is_in_part = has(&words[at..], "in for of under")
        && !has(
            &words[at..],
            "app application codebase crate project repo repository solution suite workspace",
        );
    let extent = if is_detail || is_in_part {
        Extent::Detail
    } else if qualifier.is_some() {
        Extent::Part
    } else if has(words, WHOLE) {
        Extent::Whole(count)
    } else if count.is_some() {
        Extent::Part
    } else {
        Extent::Unsaid
    };
    Some((at, (subject, extent)))
}

fn is_plain(token: &Token) -> bool {
    token.is(PLAIN) || token.is(RUNNERS) || token.is(WHOLE) || token.number().is_some()
}

/// Whether it can be a part of a check's name.
fn is_name(token: &Token) -> bool {
    is_plain(token)
        || token.is_code()
        || token.is("assertions by check checker checks production release reports result results running runs skipped status tested total with")
        || token.is(CATEGORIES)
        || check_named(token).is_some()
}

/// The check that `words` name, if they do nothing else.
fn only_named(words: &[Token]) -> Option<Named> {
    last_subject(words)
        .filter(|_| words.iter().all(is_name))
        .map(|(_, named)| named)
}

/// "✓ Lint". Outside a list of results, "✓ Tests" may only say that some were written.
fn ticked(words: &[Token], lists_results: bool) -> Option<Named> {
    let (_, name) = words.split_first().filter(|(first, _)| first.is("✓"))?;
    let is_thing = has(
        name,
        "example examples spec specs suite test tests type types",
    ) || name.iter().any(Token::is_code);
    only_named(name).filter(|_| lists_results || !is_thing)
}

/// The check of "the fix passes all tests".
fn object_of_pass(words: &[Token]) -> Option<Named> {
    let at = words.iter().position(|it| it.is("pass passes passed"))?;
    let is_doer = |it: &Token| it.is(BUILDERS) || it.is("✓ all i my new the this");
    let (doer, object) = (&words[..at], &words[at + 1..]);
    let object = object.split(|it| it.is(AFTER_SUCCESS)).next()?;
    // "Pass `--fix`" and "passes the type" are about arguments.
    let is_argument = object
        .last()
        .is_some_and(|it| it.is_code() || it.is("example spec test type types"));
    // Whatever passes "all" the tests is no argument of a call.
    let is_apt =
        doer.iter().all(is_doer) || (doer.len() <= 5 && has(object, WHOLE) && !has(doer, "to"));
    only_named(object).filter(|_| is_apt && !is_argument && !has(object, "a"))
}

/// The checks that some clauses say pass.
pub(super) fn read(clauses: &[&[Token]], setting: &mut Setting) -> Vec<Named> {
    let mut found = Vec::new();
    // Those of "lint, types and tests pass" or "Tests: passing" that wait for their verb.
    let mut waiting: Vec<Named> = Vec::new();
    // "Passes lint and the tests" has its verb first.
    let mut has_verb = false;
    let last_named = &mut setting.last_named;
    for &words in clauses {
        let titled = setting.titled.take();
        let object = object_of_pass(words).or_else(|| only_named(words).filter(|_| has_verb));
        has_verb = object.is_some();
        let alone = || ticked(words, setting.lists_results).filter(|_| clauses.len() == 1);
        match success(words).or_else(|| object.or_else(alone).map(Success::Of)) {
            Some(Success::Of(named)) => {
                waiting.push(named);
                let is_detail = has(words, "changed changes code file files module new touched")
                    && has(words, "in on for from");
                let narrowed =
                    |(subject, extent)| (subject, if is_detail { Extent::Detail } else { extent });
                found.extend(waiting.drain(..).map(narrowed));
            }
            Some(Success::Counted | Success::Bare | Success::OfIt) if !waiting.is_empty() => {
                found.append(&mut waiting);
            }
            Some(Success::Bare | Success::OfIt) if titled.is_some() && clauses.len() == 1 => {
                found.extend(titled);
            }
            Some(Success::Counted) => found.push((Subject::Check(Check::Tests), Extent::Part)),
            Some(Success::OfIt) if last_named.is_some() => found.extend(last_named.clone()),
            Some(Success::OfIt)
                if has(words, "all everything") && has(words, "green passes passing") =>
            {
                found.push((Subject::Everything, Extent::Unsaid));
            }
            _ if words.is_empty() || !words.iter().all(is_name) => waiting.clear(),
            _ => waiting.extend(only_named(words)),
        }
        let is_name_in_code =
            |named: &Named| matches!(&named.0, Subject::Command(it) if !it.contains(' '));
        let named = last_subject(words).map(|(_, named)| named);
        *last_named = named
            .filter(|it| !is_name_in_code(it))
            .or(last_named.take());
    }
    found
}

enum Success {
    Of(Named),
    /// "It passes".
    OfIt,
    /// "42 passed".
    Counted,
    /// "Passing", or a tick.
    Bare,
}

fn success(words: &[Token]) -> Option<Success> {
    let ends_well = |at: usize| {
        let next = words.get(at + 1);
        next.is_none_or(|it| it.is(AFTER_SUCCESS) || it.number().is_some())
    };
    if let Some(success) = no_faults(words) {
        return Some(success);
    }
    if has(words, "not never cannot neither nor none") || has(words, "✗") {
        return None;
    }
    let builds = |at: &usize| {
        let is_verb = at.checked_sub(1).is_none_or(|it| {
            words[it].is(BUILDERS)
                || words[it].is("implementation program repo rewrite tree version")
        });
        (words[*at].is("builds compiles compiled typechecks type-checks")
            || (words[*at].is("build compile")
                && *at > 0
                && words[at - 1].is("changes crates packages")))
            && is_verb
            && ends_well(*at)
            && (words.len() > 1 || words[0].is("compiles"))
            && !words
                .get(at + 1)
                .is_some_and(|it| it.is("on in for against at under as"))
    };
    if let Some(at) = (0..words.len()).find(builds) {
        let check = check_named(&words[at]).unwrap_or(Check::Build);
        return Some(Success::Of((Subject::Check(check), Extent::Unsaid)));
    }
    let is_success = |at: &usize| {
        let is_aim = *at > 0 && words[at - 1].is("to") && !has(words, "back continue continues");
        // A tick that opens a clause says only that the rest is done.
        let is_bullet =
            *at == 0 && words[0].is("✓") && words.get(1).is_some_and(|it| it.number().is_none());
        (words[*at].is(SUCCESS) || words[*at].is_full_score())
            && ends_well(*at)
            && !is_aim
            && !is_bullet
    };
    let is_link = |it: &Token| {
        it.is(LINKS)
            || it.is(SUCCESS)
            || it.number().is_some()
            || it.is("actually cleanly consistently finally indeed locally reliably")
    };
    (0..words.len()).rev().filter(is_success).find_map(|at| {
        let before = &words[..at];
        if has(before, "no") {
            return None;
        }
        if let Some((named_at, named)) = last_subject(before) {
            let between = &before[named_at + 1..];
            let is_place = between.len() <= 5
                && between
                    .first()
                    .is_some_and(|it| it.is("across for in under"));
            // "The tests that I added pass", or "the tests that were failing now pass".
            let is_described = between.len() <= 5
                && between.first().is_some_and(|it| it.is("i that which"))
                && has(between, "i now");
            if is_described && named.0 == Subject::Check(Check::Tests) {
                return Some(Success::Of((named.0, Extent::Detail)));
            }
            return (is_place || between.iter().all(is_link)).then_some(Success::Of(named));
        }
        if !before.iter().all(|it| is_link(it) || it.is(PRONOUNS)) {
            None
        } else if before.iter().any(|it| it.number().is_some())
            && words[at].is("green passed passing pass")
        {
            Some(Success::Counted)
        } else if has(before, PRONOUNS) {
            Some(Success::OfIt)
        } else {
            Some(Success::Bare)
        }
    })
}

/// "No type errors", or "RuboCop found no offenses".
fn no_faults(words: &[Token]) -> Option<Success> {
    let none = words.iter().position(|it| it.is(NOTHING))?;
    let (before, after) = (&words[..none], &words[none + 1..]);
    let reports = |it: &Token| it.is(LINKS) || it.is("found finds reports shows gives with there");
    match after {
        [name, fault, ..]
            if fault.is(FAULTS) && before.iter().all(|it| reports(it) || it.is("✓")) =>
        {
            Some(Success::Of((
                Subject::Check(check_named(name)?),
                Extent::Unsaid,
            )))
        }
        [fault, from, name]
            if fault.is(FAULTS) && from.is("from") && before.iter().all(reports) =>
        {
            only_named(std::slice::from_ref(name)).map(Success::Of)
        }
        [fault, ..] if fault.is(FAULTS) => match last_subject(before) {
            Some((at, named)) => before[at + 1..]
                .iter()
                .all(reports)
                .then_some(Success::Of(named)),
            None => before.iter().all(|it| it.is("✓")).then_some(Success::Bare),
        },
        _ => None,
    }
}
