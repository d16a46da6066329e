//! What one line of a log is, going by the habits that test runners and compilers share.

use super::marks::{
    ASIDE_PARTS, ASIDE_STARTS, CLUTTER_PARTS, COMPARISON_PARTS, ERROR_PARTS, FAILURE_PARTS,
    FAILURE_STARTS, PROGRESS_PARTS, PROGRESS_STARTS,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// Names a test that failed.
    Failure,
    /// A compiler's error, an exception or a crash.
    Error,
    /// A count of what failed.
    Tally,
    /// Expected against actual, or a line of their difference.
    Comparison,
    /// A place in the project's own files.
    Location,
    /// Speaks of failing, as a program's own logging may.
    Mention,
    Plain,
    /// Opens a warning, or output that a test printed.
    Aside,
    /// A test that passed, or other progress.
    Progress,
    /// A rule, a caret, a frame in a library, or boilerplate.
    Clutter,
}

impl Kind {
    /// `line` is trimmed.
    pub fn of(line: &str) -> Self {
        let starts = |marks: &[&str]| marks.iter().any(|mark| line.starts_with(mark));
        let has = |parts: &[&str]| parts.iter().any(|part| line.contains(part));
        let is_mixed =
            line.contains("FAILED") && line.starts_with(|c: char| c.is_ascii() && c != 'o');
        if matches!(line, "PASS" | "| PASS |" | "ok")
            || ((starts(PROGRESS_STARTS) || has(PROGRESS_PARTS)) && !is_mixed)
        {
            return Self::Progress;
        }
        let lower = line.to_ascii_lowercase();
        let says = |parts: &[&str]| parts.iter().any(|part| lower.contains(part));
        let words: Vec<&str> = lower
            .split(|c: char| !c.is_alphanumeric())
            .filter(|w| !w.is_empty())
            .collect();
        let tally = tally(&lower);
        let is_error = says(ERROR_PARTS) || names_exception(line) || is_lint(line);
        if words.is_empty() || matches!(words[..], ["error" | "info"]) {
            Self::Clutter
        } else if starts(FAILURE_STARTS)
            && !(tally.is_some() && words[0].parse::<u32>().is_ok())
            && !starts(ASIDE_STARTS)
        {
            Self::Failure
        } else if starts(ASIDE_STARTS) || (says(ASIDE_PARTS) && !is_error && tally != Some(true)) {
            Self::Aside
        } else if is_quoted_source(line) {
            Self::Plain
        } else if tally == Some(true) {
            Self::Tally
        } else if has(FAILURE_PARTS)
            || (words.len() > 1 && is_failure_heading(line) && !is_logged(line))
        {
            Self::Failure
        } else if says(CLUTTER_PARTS) && (!is_error || line.starts_with(['a', '['])) {
            Self::Clutter
        } else if is_error && !is_logged(line) {
            Self::Error
        } else if has_location(line) && (line.starts_with("at ") || !says(COMPARISON_PARTS)) {
            Self::Location
        } else if says(COMPARISON_PARTS) || is_difference(line) {
            Self::Comparison
        } else if tally.is_none() && words.iter().any(|word| is_bad_news(word)) {
            Self::Mention
        } else {
            Self::Plain
        }
    }
}

fn is_bad_news(word: &str) -> bool {
    word.starts_with("fail")
        || matches!(
            word,
            "error"
                | "errors"
                | "err"
                | "fatal"
                | "aborted"
                | "killed"
                | "denied"
                | "cannot"
                | "missing"
                | "invalid"
        )
}

/// Whether a line that counts failures (`2 failed`, `Failures: 0`) counts any.
fn tally(lower: &str) -> Option<bool> {
    let words: Vec<&str> = lower
        .split([' ', ',', ';', '(', ')', '=', '\t'])
        .filter(|w| !w.is_empty())
        .collect();
    let counted = |word: &str| {
        let word = word.trim_end_matches(['.', ':']);
        matches!(
            word,
            "failed"
                | "failing"
                | "fail"
                | "failure"
                | "failures"
                | "errors"
                | "error"
                | "problem"
                | "problems"
        )
    };
    let counts = words.windows(2).enumerate().filter_map(|(at, pair)| {
        let labels = matches!(
            pair[0],
            "failures:" | "errors:" | "failed:" | "failures" | "errors"
        ) || (pair[0] == "fail" && at + 2 == words.len());
        if labels && let Ok(number) = pair[1].parse::<u32>() {
            return Some(number);
        }
        let follows_label = at > 0 && pair[1].ends_with(':');
        pair[0]
            .parse::<u32>()
            .ok()
            .filter(|_| counted(pair[1]) && !follows_label)
    });
    counts.map(|number| number > 0).reduce(|a, b| a || b)
}

/// `FAIL name`, `1) name`, `____ name ____` or `---- name stdout ----`.
fn is_failure_heading(line: &str) -> bool {
    let mut words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
    let numbered = line
        .split_once(") ")
        .is_some_and(|(number, _)| number.parse::<u16>().is_ok());
    numbered
        || words.any(|word| matches!(word, "FAIL" | "FAILED" | "FAILURE"))
        || (line.starts_with("__") && line.ends_with("__") && line.contains(' '))
        || line.ends_with("stdout ----")
}

/// A line that begins with an exception's class, such as `java.io.IOException`.
fn names_exception(line: &str) -> bool {
    let first = line.split([' ', ':']).next().unwrap_or_default();
    first.ends_with("Error") || first.ends_with("Exception")
}

/// `path:3:1: E501 message`, the form of most linters.
fn is_lint(line: &str) -> bool {
    line.split_once(": ").is_some_and(|(place, message)| {
        let is_remark = ["warning", "note", "info"]
            .iter()
            .any(|word| message.starts_with(word));
        !is_remark && !place.contains(' ') && place.matches(':').count() == 2 && has_location(place)
    })
}

/// A line of a program's own log, which begins with the date or the time.
fn is_logged(line: &str) -> bool {
    let start = line.trim_start_matches('[').as_bytes();
    matches!(
        start,
        [b'1' | b'2', _, _, b'0'..=b'9', b'-' | b'/', ..]
            | [b'0'..=b'2', b'0'..=b'9', b':', _, _, b':', ..]
    )
}

/// `12 | code`: the excerpt around a fault, whose words are not the runner's.
fn is_quoted_source(line: &str) -> bool {
    let numbered = line.trim_start_matches(['>', ' ']).split_once('|');
    numbered.is_some_and(|(number, _)| number.trim_end().parse::<u32>().is_ok())
}

fn is_difference(line: &str) -> bool {
    let one_sign = line.starts_with(['+', '-']) && !line[1..].starts_with(['+', '-']);
    one_sign
        || ["E  ", "> ", "< ", "→"]
            .iter()
            .any(|mark| line.starts_with(mark))
}

/// `name.ext:12`, `name.ext(12,`, `at name line 12` or Python's `File "name", line 12`.
fn has_location(line: &str) -> bool {
    let numbered = line.match_indices([':', '(']).any(|(at, _)| {
        let extension = line[..at].rsplit_once('.').map_or("", |(_, end)| end);
        line[at + 1..]
            .trim_start_matches("line ")
            .starts_with(|c: char| c.is_ascii_digit())
            && (1..=6).contains(&extension.len())
            && extension.bytes().all(|byte| byte.is_ascii_lowercase())
    });
    numbered || line.starts_with("File \"") || (line.contains(" at ") && line.contains(" line "))
}

/// A path alone, under which a linter lists that file's faults.
pub(super) fn is_file_heading(line: &str) -> bool {
    !line.contains(' ') && line.contains(['/', '\\']) && line.contains('.')
}
