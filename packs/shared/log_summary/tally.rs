//! Reading the line of counts with which a runner ends.

use super::verdict::Check;
use crate::shared::text::is_among;

pub(super) const GOOD: &str = "pass passed passes passing successful succeeded";
const BAD_TESTS: &str = "fail failed fails failing failure failures";
const BAD_LINT: &str = "offense offenses issue issues violation violations";
const ERRORS: &str = "error errors";
const TESTS: &str = "test tests example examples spec specs runs assertions";
/// The other words that summaries are made of.
const FILLERS: &str = "a and checked completed deselected detected duration executed file files filtered \
    finished flaky found ignored in info inspected locally measured ms of ok out pending problem problems ran \
    result run s seconds skipped skips source suites summary todo total unexpected warning warnings with \
    xfailed xpassed";

pub(super) struct Tally {
    pub kind: Option<Check>,
    pub passed: Option<u32>,
    pub failed: u32,
}

/// A line of counts, such as `2 failed, 40 passed` or `Failures: 0`. A program's own log has such
/// counts too, so the line must have more of them than it has words that no summary uses.
pub(super) fn tally(line: &str) -> Option<Tally> {
    if !line.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let lower = line.to_ascii_lowercase().replace('=', ": ");
    let words = lower.split([' ', ',', ';', '|', '(', ')', '[', ']']);
    let words: Vec<&str> = words
        .filter(|word| word.contains(|c: char| c.is_ascii_alphanumeric()))
        .collect();
    let number = |at: usize| words.get(at)?.trim_end_matches('.').parse::<u32>().ok();
    let (mut kind, mut passed, mut failed) = (None, None, None);
    let (mut counts, mut strange) = (0, 0);
    for (at, word) in words.iter().enumerate() {
        let label = word.trim_end_matches(['.', ':', '!']);
        let is = |list| is_among(label, list);
        let before = || {
            let at = at.checked_sub(1)?;
            number(at).or_else(|| number(at.checked_sub(1).filter(|_| is_among(words[at], TESTS))?))
        };
        // "succeeded 25, failed 0" has each count after its label.
        let leads = |count: &u32| {
            [format!("{word} {count},"), format!(", {word} {count}")]
                .iter()
                .any(|it| lower.contains(it))
        };
        let after =
            number(at + 1).filter(|count| word.ends_with(':') || words.len() == 2 || leads(count));
        let count = after.or_else(before);
        let is_bad = is(BAD_TESTS) || is(BAD_LINT) || is(ERRORS);
        if !(is_bad || is(GOOD) || is(TESTS) || is(FILLERS)) {
            strange += usize::from(label.starts_with(char::is_alphabetic));
        } else if let Some(count) = count {
            counts += 1;
            if is_bad {
                failed = failed.max(Some(count));
            } else if label.starts_with("pass") {
                passed = Some(count);
            }
            if is(BAD_LINT) || label.starts_with("problem") {
                kind = Some(Check::Lint);
            } else if is(BAD_TESTS) || is(TESTS) || label.starts_with("pass") {
                kind = Some(Check::Tests);
            }
        }
    }
    (strange < counts && (failed.is_some() || passed.is_some_and(|count| count > 0))).then(|| {
        Tally {
            kind,
            passed,
            failed: failed.unwrap_or(0),
        }
    })
}
