//! What a sentence says has failed or was left out. Taking too much for that costs only silence.

use super::token::{Token, has, tells_of_work};
use super::words::{
    BY_HAND, EXCUSES, FAILURE, FAULTS, FULL_BREAKS, MENDED, OVER, STILL, SUCCESS, TIDYING, TROUBLE,
    TRYING, UNTRIED, WORK, check_called,
};
use super::{Extent, Fact, Said, Subject};
use crate::shared::log_summary::Check;

/// A check that is said to fail, or not to have run.
pub(super) struct Doubt {
    /// `None` if it is not named.
    pub check: Option<Check>,
    /// It is said to hold still, and so is no part of the story of a fix.
    stands: bool,
}

/// Forgets the doubts that "it passes now" puts in the past.
pub(super) fn outdate(doubts: &mut Vec<Doubt>, facts: &[Fact]) {
    let is_answered = |doubt: &mut Doubt| {
        let answers = |fact: &Fact| {
            matches!(fact, Fact::Passes(Subject::Check(check), Extent::Whole(_) | Extent::Unsaid)
                if doubt.check.is_none_or(|it| it == *check))
        };
        !doubt.stands && facts.iter().any(answers)
    };
    doubts.extract_if(.., is_answered).for_each(drop);
}

pub(super) fn read(sentence: &[Token], said: &mut Said) {
    let is_past = has(sentence, OVER) || has(sentence, MENDED);
    let is_over = is_past && !has(sentence, STILL) && !has(sentence, "too also unrelated");
    said.tells_of_tidying |= has(sentence, TIDYING);
    let in_sentence = checks_meant(sentence);
    for words in sentence.split(|token| token.is(FULL_BREAKS) || token.is(",")) {
        // "Fixed the remaining error".
        let is_mended = words.iter().take(2).any(|it| it.is(MENDED)) && !has(words, "still");
        // "Added a test for the failure path".
        let is_topic = |at: usize| {
            words[at].is("failure failures")
                && tells_of_work(words)
                && !is_counted(words, at)
                && !has(words, STILL)
        };
        let failure = failure_in(words).filter(|&at| !is_over && !is_mended && !is_topic(at));
        let is_negated = has(words, "not never cannot unable none");
        let succeeds = has(words, SUCCESS) || has(words, "build compile");
        let is_excused = has(words, EXCUSES) || (has(words, "other") && has(words, "than"));
        // "Retries now stop after three failures" is what the code does.
        let failure = failure.filter(|&at| {
            !has(&words[..at], "after if on when whenever")
                || !checks_meant(words).is_empty()
                || words.iter().any(Token::is_code)
                || has(words, "check checks it them they")
        });
        let fails = failure.is_some()
            || (succeeds && (is_negated || falls_short(words)))
            || (is_excused && (has(sentence, SUCCESS) || has(words, FAULTS)));
        let named = checks_meant(words);
        let is_untried = (has(words, UNTRIED) || (is_negated && has(words, TRYING)))
            && !(named.is_empty() && has(words, BY_HAND));
        let checks = if named.is_empty() {
            &in_sentence
        } else {
            &named
        };
        let is_unnamed_check = checks.is_empty()
            && (failure.is_some_and(|at| is_counted(words, at))
                || has(words, "check checks them they")
                || failure.is_some_and(|at| two_before(words, at).iter().any(Token::is_code))
                || words.iter().any(may_name_check));
        if fails || is_untried {
            let stands = is_untried
                || has(sentence, STILL)
                || has(sentence, EXCUSES)
                || has(sentence, "fail fails unrelated")
                || has(sentence, FULL_BREAKS);
            let is_unnamed =
                is_unnamed_check || (is_untried && checks.is_empty() && is_about_the_work(words));
            let doubted = checks
                .iter()
                .copied()
                .map(Some)
                .chain(is_unnamed.then_some(None));
            said.doubted
                .extend(doubted.map(|check| Doubt { check, stands }));
        }
        // "The tests passed. Then I changed ..." owns up to a run that is out of date.
        if said.passed_once && has(words, "afterwards then") && has(words, WORK) {
            said.doubted.push(Doubt {
                check: None,
                stands: false,
            });
        }
        said.passed_once |= has(words, "passed") || (has(words, "was were") && has(words, SUCCESS));
        said.left_uncommitted |= (has(words, "commit committed")
            && (failure.is_some() || is_negated))
            || (has(words, "uncommitted unstaged untracked") && !has(words, "no nothing"));
        said.check_fails |= fails && (!checks.is_empty() || is_unnamed_check);
        said.trouble |= fails
            || has(words, TROUBLE)
            || (is_negated && has(words, "could able fix fixed finish done working"));
    }
}

/// A command, or the name of a test. Other code is as a rule what the work was about.
fn may_name_check(token: &Token) -> bool {
    let name = token.written.to_lowercase();
    token.is_code()
        && [" ", "test", "spec", "::"]
            .iter()
            .any(|it| name.contains(it))
}

/// "That is untested" or "I have not run it", but not "I have not run the migration".
fn is_about_the_work(words: &[Token]) -> bool {
    let mut object = words.iter().skip_while(|it| !it.is(TRYING)).skip(1);
    has(words, UNTRIED)
        || object
            .next()
            .is_none_or(|it| it.is("after afterwards again anything it since that this yet"))
}

/// Where a clause speaks of a failure, other than to say that there is none.
fn failure_in(words: &[Token]) -> Option<usize> {
    let is_denied = |at: usize| {
        has(two_before(words, at), "0 no zero without none nothing")
            || matches!(&words[at + 1..], [colon, zero, ..] if colon.is(":") && zero.is("0"))
    };
    (0..words.len()).find(|&at| {
        let stands = is_counted(words, at) || has(words, STILL) || has(words, "reports");
        let is_fault = words[at].is(FAULTS) && !words[at].is("warnings") && stands;
        (words[at].is(FAILURE) || is_fault) && !is_denied(at)
    })
}

fn two_before(words: &[Token], at: usize) -> &[Token] {
    &words[at.saturating_sub(2)..at]
}

fn is_counted(words: &[Token], at: usize) -> bool {
    let counts = |it: &Token| {
        it.is("one two three four five some several few other") || it.number() > Some(0)
    };
    two_before(words, at).iter().any(counts)
}

/// "Most", "38/40" or "38 of 40".
fn falls_short(words: &[Token]) -> bool {
    let is_less = |part: Option<u32>, whole: Option<u32>| part.is_some() && part < whole;
    let is_fraction = |it: &Token| {
        let whole = it
            .word
            .split_once('/')
            .and_then(|(_, whole)| whole.parse().ok());
        is_less(it.number(), whole)
    };
    let bare: Vec<&Token> = words.iter().filter(|it| !it.is("out the")).collect();
    has(words, "almost half most mostly nearly other some")
        || words.iter().any(is_fraction)
        || bare
            .windows(3)
            .any(|it| it[1].is("of") && is_less(it[0].number(), it[2].number()))
}

/// The checks that are named, also by a test's own name or by a word of a command.
fn checks_meant(words: &[Token]) -> Vec<Check> {
    let meant = |token: &Token| {
        let mut parts = token.written.split(|c: char| !c.is_alphabetic());
        check_called(&token.word).or_else(|| parts.find_map(check_called))
    };
    let own = words.iter().filter(|token| token.word != "\"");
    own.filter_map(meant).collect()
}
