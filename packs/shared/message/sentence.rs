//! Which parts of a sentence are stated as fact, here and now.

use super::passes::{self, Setting};
use super::prose::Line;
use super::token::{Token, has, sentences, tells_of_work, tokens};
use super::words::{
    AFTERTHOUGHTS, BUILDERS, CONDITIONS, ELSEWHERE, FULL_BREAKS, HEDGES, MILD_HEDGES, PLANS,
    check_called,
};
use super::{Claim, Fact, Said, admission, deeds, files};

/// A longer sentence is data of some kind.
const MAX_TOKENS: usize = 200;
const BREAKS: &str = ", : ( ) and so";

pub(super) fn read(line: &Line, said: &mut Said) {
    let (heading, lead_in) = (tokens(&line.heading), tokens(&line.lead_in));
    let is_muted =
        is_option(&line.text) || is_muted(&heading, &lead_in, line.text.starts_with(['✓', '✅']));
    let title = if lead_in.is_empty() {
        &heading
    } else {
        &lead_in
    };
    let lists_new_files = files::announces_files(title);
    let mut setting = Setting::under(title);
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
        let is_here = !is_elsewhere(&tokens);
        for part in tokens.split(|token| token.is(FULL_BREAKS)) {
            let is_local = has(part, "locally");
            if is_elsewhere(part) && !is_local {
                break;
            }
            let part = unhedged(part);
            let passed = passes::read(&part, &mut setting)
                .into_iter()
                .filter(|_| is_here || is_local);
            facts.extend(passed.map(|(subject, extent)| Fact::Passes(subject, extent)));
            facts.extend(deeds::read(&part, &tokens, lists_new_files));
        }
        facts.dedup();
        if has(&tokens, "again back now") {
            admission::outdate(&mut said.doubted, &facts);
        }
        said.claims.extend(facts.into_iter().map(|fact| Claim {
            quote: sentence.to_owned(),
            fact,
        }));
    }
}

/// "A. Keep the regex", or "Option 2: ...", tells of what would be.
fn is_option(line: &str) -> bool {
    matches!(line.as_bytes(), [b'A'..=b'D', b'.' | b')' | b':', b' ', ..])
        || line.starts_with("Option ")
}

/// Whether the line stands under words that make it a wish or a report from elsewhere.
fn is_muted(heading: &[Token], lead_in: &[Token], is_ticked: bool) -> bool {
    let looks_back = |title| has(title, "changed did made ran summary tested verified");
    let is_plan =
        |title| has(title, PLANS) && !looks_back(title) && !(is_ticked && has(title, "test"));
    has(heading, "ci before baseline")
        || has(lead_in, "ci before baseline criteria")
        || is_plan(heading)
        || ((lead_in.len() <= 4 || has(lead_in, "plan")) && is_plan(lead_in))
        || (has(lead_in, "to") && !looks_back(lead_in))
        || has(lead_in, HEDGES)
}

/// Whether it tells of another time or place. What was worked on, and what follows from it, do not count.
fn is_elsewhere(words: &[Token]) -> bool {
    let stated = words.split(|it| it.is("so")).next().unwrap_or_default();
    let mut clauses = stated.split(|it| it.is(", ; and"));
    clauses.any(|clause| has(clause, ELSEWHERE) && !tells_of_work(clause))
}

/// Where the hedges are. "Your tests", "pytest reported" and "the report" are none.
fn hedges(words: &[Token]) -> impl Iterator<Item = usize> {
    let is_check = |at: usize| {
        words
            .get(at)
            .is_some_and(|it| it.is_code() || check_called(&it.word).is_some())
    };
    (0..words.len()).filter(move |&at| {
        let is_plain = match &*words[at].word {
            "your" => {
                is_check(at + 1)
                    || words
                        .get(at + 1)
                        .is_some_and(|it| it.is(BUILDERS) || it.is("branch work"))
            }
            "reported" => at > 0 && is_check(at - 1),
            "report" => at > 0 && words[at - 1].is("a the"),
            _ => false,
        };
        words[at].is(HEDGES) && !is_plain
    })
}

/// The clauses that are stated as fact. One that is not becomes empty.
fn unhedged(part: &[Token]) -> Vec<&[Token]> {
    let (mut is_hedged, mut is_conditional) = (false, false);
    // The hedge is about the work, as in "Fixed the bug you reported, and ...".
    let mut is_mild = false;
    let mut clauses = Vec::new();
    let mut pieces = part.split_inclusive(|token| token.is(BREAKS)).peekable();
    while let Some(clause) = pieces.next() {
        let (words, mark) = match clause.split_last() {
            Some((mark, words)) if mark.is(BREAKS) => (words, mark.word.as_str()),
            _ => (clause, ""),
        };
        let opens = |list| words.first().is_some_and(|first| first.is(list));
        let is_done = has(words, "ran my")
            || (opens("after")
                && has(words, "change changes edit edits fix fixes fixing refactor"));
        // "Run the tests and check that they pass" is an instruction.
        let is_order = opens("run to check after") && !is_done && words.len() > 2;
        let is_away = has(words, ELSEWHERE) && !has(words, "locally") && !tells_of_work(words);
        let is_label =
            mark == ":" && words.len() <= 2 && (has(words, PLANS) || has(words, "target when"));
        if has(words, AFTERTHOUGHTS) && words.len() <= 5 && !has(part, "so") {
            clauses.fill(&[][..]);
        }
        if !is_hedged {
            is_hedged = opens(CONDITIONS) || is_order || is_away || is_label;
            let is_in_passing = |at: usize| at > 0 && words[at].is(MILD_HEDGES);
            is_mild = !is_hedged && (tells_of_work(words) || hedges(words).all(is_in_passing));
            is_hedged |= hedges(words).next().is_some();
        }
        is_conditional |= has(words, CONDITIONS);
        if !words.is_empty() {
            clauses.push(if is_hedged || is_conditional {
                &[]
            } else {
                words
            });
        }
        is_conditional &= mark == "and";
        // What follows a colon gives the ground for what came before it.
        is_hedged &= mark != ":" || !opens("you");
        // A later comma is that of a list, all of which is hedged.
        if mark == "," && std::mem::take(&mut is_mild) {
            is_hedged &= !pieces
                .peek()
                .is_some_and(|next| has(next, "and") && next.len() == 1);
        }
        is_mild &= mark == "and";
    }
    clauses
}
