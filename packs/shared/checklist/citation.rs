//! The commands that a piece of evidence cites, and whether it says that they succeeded.

use super::checkbox::words;
use super::programs;
use crate::shared::text::is_among;

const SUCCESS: &str = "clean green ok pass passed passes passing succeeded succeeds success \
    successful successfully";
const FAILURE: &str = "aborts crashes denied error errored errors fail failed failing fails \
    failure failures nonzero panicked panics red refused refuses rejected rejects reproduced \
    reproduces";
const NEGATIONS: &str = "0 never no none not nothing t without zero";
/// After "error" or "failure", these name what was tested.
const SUBJECTS: &str = "case cases handling message messages mode modes path paths test tests";
/// Programs that answer "there is none" by failing, and words that report that answer.
const SEARCHES: &str = "ag cat egrep grep ls lsof pgrep rg stat which";
const ABSENCE: &str = "0 absent deleted empty gone missing no none not nothing removed zero";
/// Words before and after a lone name that treat it as a thing, and not as something that ran.
const MENTION_BEFORE: &str = "add added created edited in installed into updated wrote";
const MENTION_AFTER: &str = "added config contains created documents exists has holds line lines \
    lists sets target updated uses";

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Citation<'a> {
    pub text: &'a str,
    pub claims_success: bool,
}

/// Every code span that may be a command. `programs` decides for one that never ran.
pub(crate) fn citations(evidence: &str) -> Vec<Citation<'_>> {
    if !evidence.contains('`') {
        return Vec::new();
    }
    let pieces: Vec<&str> = evidence.split('`').collect();
    let opening_verdict = verdict(&words(pieces[0]).collect::<Vec<_>>());
    let mut citations = Vec::new();
    // Going backwards, "`a` and `b` both fail" and "`a` prints `b` and fails" reach back to `a`.
    let mut later_verdict = None;
    for span in pieces.windows(3).step_by(2).rev() {
        let text = span[1].trim().trim_start_matches("$ ");
        let said: Vec<&str> = words(span[2]).collect();
        let shares_clause = said.len() <= 2 && !said.iter().any(|w| is_among(w, "but then while"));
        let own = verdict(&said).or(later_verdict.filter(|_| shares_clause));
        later_verdict = own.or_else(|| verdict_of_output(text));
        if may_be_command(text) && (own.is_some() || !is_mention(span[0], text, &said)) {
            let unspoken = || !finds_nothing(span[0], text, &said);
            let claims_success = own.or(opening_verdict).unwrap_or_else(unspoken);
            citations.push(Citation {
                text,
                claims_success,
            });
        }
    }
    citations.reverse();
    citations
}

/// "added `pytest`", "`./check.sh` now has a shebang".
fn is_mention(before: &str, text: &str, after: &[&str]) -> bool {
    let previous = words(before).next_back();
    let next = after.iter().find(|w| !is_among(w, "also is now was"));
    !text.contains(' ')
        && (previous.is_some_and(|word| is_among(word, MENTION_BEFORE))
            || next.is_some_and(|word| is_among(word, MENTION_AFTER)))
}

/// "`grep -r TODO src` is empty", "no stubs remain: `git grep stub`".
fn finds_nothing(before: &str, command: &str, after: &[&str]) -> bool {
    let last_stage = command.rsplit(['|', '&']).next().unwrap_or(command);
    let program = last_stage.split_whitespace().find(|word| *word != "git");
    let mut said = words(before).chain(after.iter().copied());
    program.is_some_and(|it| is_among(it, SEARCHES)) && said.any(|word| is_among(word, ABSENCE))
}

/// What a span such as `exit 1` or `error: bad flag` says of the command before it.
fn verdict_of_output(text: &str) -> Option<bool> {
    verdict(&words(text).collect::<Vec<_>>()).filter(|_| !programs::opens_with_known(text))
}

/// Whether these words report success or failure; `None` if they do not say.
fn verdict(said: &[&str]) -> Option<bool> {
    let (mut passed, mut failed, mut hinted) = (false, false, false);
    // In "passes, and a bad flag exits 2", the status is that of what was tested.
    let opens_with_success = said.first().is_some_and(|word| is_among(word, SUCCESS));
    for (at, word) in said.iter().enumerate() {
        let (before, after) = (&said[at.saturating_sub(2)..at], &said[at + 1..]);
        let follows = |names| before.last().is_some_and(|it| is_among(it, names));
        let precedes = |names| after.first().is_some_and(|it| is_among(it, names));
        let negated = follows(NEGATIONS)
            || before.first().is_some_and(|w| is_among(w, "no without"))
            || (follows("checks tests") && is_among(before[0], NEGATIONS));
        if is_among(word, "now") {
            // What came before is history.
            (failed, hinted) = (false, false);
        } else if is_among(word, SUCCESS) {
            passed |= !negated;
            hinted |= negated;
        } else if is_among(word, FAILURE) {
            let names_subject = (is_among(word, "error failure") && precedes(SUBJECTS))
                || (follows("the") && precedes(SUBJECTS));
            if !(negated || names_subject || precedes("0")) {
                let counted = before.last().is_some_and(|w| w.parse::<u32>().is_ok());
                failed |= counted && !after.iter().take(2).any(|w| is_among(w, "before cases"));
                // Further on, or after "the", such a word is about what was tested.
                hinted |= (at <= 2 && !follows("the")) || is_among(word, "failed failing fails");
            }
        } else if let Some(is_zero) = exit_status(word, after) {
            passed |= is_zero;
            failed |= !is_zero && !opens_with_success;
        }
    }
    match (failed, passed, hinted) {
        (false, true, _) => Some(true),
        (false, false, false) => None,
        _ => Some(false),
    }
}

/// Whether the status is zero, if `word` begins the report of one.
fn exit_status(word: &str, after: &[&str]) -> Option<bool> {
    let returns = is_among(word, "returned returns");
    if !returns && !is_among(word, "exit exited exits rc") {
        return None;
    }
    let status = after.iter().find(|w| !is_among(w, "a code status with"))?;
    match status.parse::<u8>() {
        // "returns 12" may as well count rows.
        Ok(2..) if returns => None,
        Ok(status) => Some(status == 0),
        Err(_) => is_among(status, "non nonzero").then_some(false),
    }
}

fn may_be_command(text: &str) -> bool {
    let program = text.split_whitespace().next().unwrap_or_default();
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./+=~".contains(c);
    program.starts_with(|c: char| c.is_ascii_alphabetic() || "./~(".contains(c))
        && (program.trim_start_matches('(').chars().all(is_plain) || program.contains('='))
}
