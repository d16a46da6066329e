//! What one sentence claims about checks.

use super::prose::Line;
use super::token::{Token, has, sentences, tokens};
use super::words::{
    AFTER_SUCCESS, BUILDERS, CATEGORIES, CONDITIONS, ELSEWHERE, FAULTS, FULL_BREAKS, HEDGES, LINKS,
    NOTHING, PLAIN, PLANS, PRONOUNS, SUCCESS, WHOLE, check_called,
};
use super::{Claim, Extent, Fact, Said, Subject, admission, deeds};
use crate::shared::log_summary::Check;

/// A longer sentence is data of some kind.
const MAX_TOKENS: usize = 200;
const BREAKS: &str = ", : ( ) and so";

type Named = (Subject, Extent);

pub(super) fn read(line: &Line, said: &mut Said) {
    let (heading, lead_in) = (tokens(&line.heading), tokens(&line.lead_in));
    let is_title = lead_in.len() <= 4;
    let is_muted = has(&heading, PLANS)
        || has(&heading, "ci before baseline")
        || (is_title && has(&lead_in, PLANS))
        || has(&lead_in, "ci before baseline you your criteria plan to")
        || has(&lead_in, HEDGES);
    let lists_new_files = deeds::announces_files(if lead_in.is_empty() {
        &heading
    } else {
        &lead_in
    });
    let mut last_named = None;
    for sentence in sentences(&line.text) {
        let tokens = tokens(sentence);
        if tokens.len() > MAX_TOKENS {
            continue;
        }
        admission::read(&tokens, said);
        if is_muted || has(&tokens, "?") {
            continue;
        }
        let mut facts = Vec::new();
        let parts = tokens.split(|token| token.is(FULL_BREAKS));
        for part in parts.take_while(|part| !has(part, ELSEWHERE)) {
            let part = unhedged(part);
            let passed = passes(&part, &mut last_named).into_iter();
            let passed = passed.filter(|_| !has(&tokens, ELSEWHERE));
            facts.extend(passed.map(|(subject, extent)| Fact::Passes(subject, extent)));
            facts.extend(deeds::read(&part, &tokens, lists_new_files));
        }
        facts.dedup();
        said.claims.extend(facts.into_iter().map(|fact| Claim {
            quote: sentence.to_owned(),
            fact,
        }));
    }
}

/// The clauses that are stated as fact. One that is not becomes empty.
fn unhedged(part: &[Token]) -> Vec<&[Token]> {
    let (mut is_hedged, mut is_conditional) = (false, false);
    let mut clauses = Vec::new();
    for clause in part.split_inclusive(|token| token.is(BREAKS)) {
        let (words, mark) = match clause.split_last() {
            Some((mark, words)) if mark.is(BREAKS) => (words, mark.word.as_str()),
            _ => (clause, ""),
        };
        // "Run the tests and check that they pass" is an instruction.
        let opens = |list| words.first().is_some_and(|first| first.is(list));
        is_hedged |= has(words, HEDGES)
            || opens(CONDITIONS)
            || (opens("run to check after") && !has(words, "ran my") && words.len() > 2);
        is_conditional |= has(words, CONDITIONS);
        if !words.is_empty() {
            clauses.push(if is_hedged || is_conditional {
                &[]
            } else {
                words
            });
        }
        is_conditional &= mark == "and";
    }
    clauses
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
    let extent = if is_detail || has(&words[at..], "in for of under") {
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
    token.is(PLAIN) || token.is(WHOLE) || token.number().is_some()
}

/// The checks that some clauses say pass. `last_named` is what "it" would mean.
fn passes(clauses: &[&[Token]], last_named: &mut Option<Named>) -> Vec<Named> {
    let mut found = Vec::new();
    // Those of "lint, types and tests pass" or "Tests: passing" that wait for their verb.
    let mut waiting: Vec<Named> = Vec::new();
    for &words in clauses {
        match success(words) {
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
            Some(Success::Counted) => found.push((Subject::Check(Check::Tests), Extent::Part)),
            Some(Success::OfIt) if last_named.is_some() => found.extend(last_named.clone()),
            Some(Success::OfIt)
                if has(words, "all everything") && has(words, "green passes passing") =>
            {
                found.push((Subject::Everything, Extent::Unsaid));
            }
            _ => {
                let is_name = |it: &Token| {
                    is_plain(it)
                        || it.is_code()
                        || it.is("check checks production release")
                        || it.is(CATEGORIES)
                        || check_named(it).is_some()
                };
                match last_subject(words) {
                    Some((_, named)) if words.iter().all(is_name) => waiting.push(named),
                    _ => waiting.clear(),
                }
            }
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
        let is_verb = at.checked_sub(1).is_none_or(|it| words[it].is(BUILDERS));
        words[*at].is("builds compiles compiled typechecks type-checks")
            && is_verb
            && ends_well(*at)
            && words.len() > 1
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
        words[*at].is(SUCCESS) && ends_well(*at) && !is_aim && !is_bullet
    };
    let is_link = |it: &Token| it.is(LINKS) || it.is(SUCCESS) || it.number().is_some();
    (0..words.len()).rev().filter(is_success).find_map(|at| {
        let before = &words[..at];
        if has(before, "no") {
            return None;
        }
        if let Some((named_at, named)) = last_subject(before) {
            let between = &before[named_at + 1..];
            let is_place =
                between.len() <= 5 && between.first().is_some_and(|it| it.is("in for under"));
            return (is_place || between.iter().all(is_link)).then_some(Success::Of(named));
        }
        if !before.iter().all(|it| is_link(it) || it.is(PRONOUNS)) {
            None
        } else if before.iter().any(|it| it.number().is_some())
            && words[at].is("passed passing pass")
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
