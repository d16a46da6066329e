//! The commands that a piece of evidence cites, and whether it says that they succeeded.

use super::marks::{is_among, words};

/// Programs that people cite on their own.
const RUNNERS: &str = "ctest eslint jest just make mocha mvn mypy nox phpunit pyright pytest rake \
    rspec rubocop tox tsc vitest";
/// Programs that are commands whenever they have arguments, whether or not they are installed.
const TOOLS: &str = "bash bazel bun bundle cargo cmake composer curl dart deno docker dotnet \
    flutter git go gradle grep helm kubectl mix node npm npx php pip pnpm poetry python python3 rg \
    ruby ruff sh swift terraform uv yarn zig";
/// Installed programs whose names more often begin a line of output.
const ENGLISH: &str = "as at done file from host id import install join last let link login more \
    open patch print sort sum test time top type users which who write yes";
const SUCCESS: &str = "clean green ok pass passed passes passing succeeded succeeds success \
    successful successfully";
const FAILURE: &str = "aborts crashes denied error errored errors fail failed failing fails \
    failure failures nonzero nothing red refused refuses rejected rejects";
const NEGATIONS: &str = "0 never no not t without zero";

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Citation<'a> {
    pub text: &'a str,
    pub claims_success: bool,
}

/// Every code span that may be a command. [`looks_like_command`] decides for one that never ran.
pub(super) fn citations(evidence: &str) -> Vec<Citation<'_>> {
    let mut pieces = evidence.split('`');
    let opening = pieces.next().unwrap_or_default();
    // Each span, with what is said from there to the next one.
    let mut spans: Vec<(&str, Vec<&str>)> = Vec::new();
    while let (Some(code), Some(after)) = (pieces.next(), pieces.next()) {
        let code = code.trim().trim_start_matches("$ ");
        spans.push((code, words(after).collect()));
    }
    // Going backwards, "`a` and `b` both fail" and "`a` prints `b` and fails" reach back to `a`.
    let mut citations = Vec::new();
    let mut later_verdict = None;
    let opening_verdict = verdict(&words(opening).collect::<Vec<_>>());
    for (text, said) in spans.iter().rev() {
        let shares_clause = said.len() <= 2 && !said.iter().any(|w| is_among(w, "but then while"));
        let own = verdict(said).or(later_verdict.filter(|_| shares_clause));
        later_verdict = own.or_else(|| verdict_of_output(text));
        if may_be_command(text) {
            let claims_success = own.or(opening_verdict).unwrap_or(true);
            citations.push(Citation {
                text,
                claims_success,
            });
        }
    }
    citations.reverse();
    citations
}

/// What a span such as `exit 1` or `error: bad flag` says of the command before it.
fn verdict_of_output(text: &str) -> Option<bool> {
    let said: Vec<&str> = words(text).collect();
    verdict(&said).filter(|_| !is_among(said[0], TOOLS) && !is_among(said[0], RUNNERS))
}

/// Whether these words report success or failure; `None` if they do not say.
fn verdict(said: &[&str]) -> Option<bool> {
    let (mut passed, mut failed, mut hinted) = (false, false, false);
    for (at, word) in said.iter().enumerate() {
        let (before, after) = (&said[at.saturating_sub(2)..at], &said[at + 1..]);
        let negated = before.last().is_some_and(|w| is_among(w, NEGATIONS))
            || before.first().is_some_and(|w| is_among(w, "no without"));
        if is_among(word, "now") {
            // What came before is history.
            (failed, hinted) = (false, false);
        } else if is_among(word, SUCCESS) {
            passed |= !negated;
            hinted |= negated;
        } else if is_among(word, FAILURE) && !negated && after.first() != Some(&"0") {
            let counted = before.last().is_some_and(|w| w.parse::<u32>().is_ok());
            failed |= counted
                && !after
                    .iter()
                    .take(2)
                    .any(|w| is_among(w, "before cases paths"));
            // Further on, or after "the", such a word is about what was tested.
            let is_subject = at > 2 || before.last().is_some_and(|w| is_among(w, "the"));
            hinted |= !is_subject || is_among(word, "failed failing fails");
        } else if is_among(word, "exit exited exits returned returns") {
            let status = after.iter().find(|w| !is_among(w, "a code status with"));
            passed |= status == Some(&"0");
            let is_failure = |w: &&str| is_among(w, "non") || w.parse::<u8>().is_ok_and(|n| n > 0);
            let surely_status = !word.starts_with(['r', 'R']) || status == Some(&"1");
            failed |= surely_status && status.is_some_and(is_failure);
        } else if is_among(word, "differences hits match matches results") {
            hinted |= negated;
        }
    }
    match (failed, passed, hinted) {
        (false, true, _) => Some(true),
        (false, false, false) => None,
        _ => Some(false),
    }
}

fn may_be_command(text: &str) -> bool {
    let program = text.split_whitespace().next().unwrap_or_default();
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./+=~".contains(c);
    program.starts_with(|c: char| c.is_ascii_alphabetic() || "./~(".contains(c))
        && (program.trim_start_matches('(').chars().all(is_plain) || program.contains('='))
}

/// Tells a command from a file name, an identifier or a line of output.
pub(super) fn looks_like_command(text: &str) -> bool {
    let mut words = text
        .split_whitespace()
        .skip_while(|word| word.contains('='));
    let Some(program) = words.next().map(|word| word.trim_start_matches('(')) else {
        return false;
    };
    let arguments: Vec<&str> = words.collect();
    let is_lower_case = !program.contains(char::is_uppercase);
    let is_runner = is_lower_case && is_among(program, RUNNERS);
    let Some(first) = arguments.first() else {
        let ending = program.strip_prefix("./").map(|path| path.rsplit_once('.'));
        let is_script = ending.is_some_and(|end| end.is_none_or(|(_, end)| end == "sh"));
        return is_runner || (is_script && !program.ends_with('/'));
    };
    // `go 1.22`, `make: *** Error 1`, `retries = 3`, `src/a.rs -> src/b.rs`.
    if first.starts_with(|c: char| c.is_ascii_digit() || "=:{(".contains(c)) || *first == "->" {
        return program == "timeout" && arguments.len() > 1 && !first.starts_with(['=', ':']);
    }
    let is_flag = |word: &&str| {
        word.starts_with('-')
            && word
                .trim_start_matches('-')
                .starts_with(char::is_alphabetic)
    };
    let is_installed = || !is_among(program, ENGLISH) && which::which(program).is_ok();
    is_runner
        || program.starts_with("./")
        || program.strip_suffix(".sh").is_some()
        || arguments.iter().any(is_flag)
        || (is_lower_case && (is_among(program, TOOLS) || program == "cd" || is_installed()))
}
