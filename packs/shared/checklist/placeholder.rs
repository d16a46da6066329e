//! Telling a value that says something from one that only fills the space.

use super::checkbox::{after_prefix, is_decoration, words};
use crate::shared::text::is_among;

/// Values that say nothing, with their words run together.
const EMPTY: &str = "comingsoon empty evidence fixme inprogress later link loremipsum missing na \
    nil noevidence none noneyet notapplicable notavailable nothing notrun nottested notverified \
    notyet null output pending placeholder reason skipped soon tba tbc tbd todo unknown untested \
    unverified url wip x xx xxx xxxx";
/// Openings that put the matter off, whatever follows.
const PUT_OFF: [&str; 12] = [
    "to be added",
    "to be confirmed",
    "to be determined",
    "to be done",
    "to be filled",
    "to be provided",
    "to be verified",
    "to come",
    "to follow",
    "will add",
    "will provide",
    "will be added",
];
const INSTRUCTIONS: &str = "add attach describe fill insert link paste put run write your";

/// Whether `value` fails to give a reason for a waiver.
pub(crate) fn is_no_reason(value: &str) -> bool {
    let value = value.trim_matches(|c: char| c.is_whitespace() || "`\"'*_.".contains(c));
    let run_together: String = words(value).take(4).collect();
    run_together.is_empty() || is_among(&run_together, EMPTY) || is_slot(value) || is_to_do(value)
}

/// Whether `value` fails as evidence. "n/a: docs only" is a reason, but proves nothing.
pub(crate) fn is_no_evidence(value: &str) -> bool {
    let text = value.trim_start_matches(is_decoration);
    let opens_with = |opening: &str| after_prefix(text, opening);
    let excused = |opening| opens_with(opening).is_some_and(is_remark);
    let awaited = ["pending ", "awaiting ", "not yet "]
        .into_iter()
        .filter_map(opens_with)
        .any(|rest| words(rest).count() <= 2 && !rest.contains(|c: char| c.is_ascii_digit()));
    is_no_reason(value)
        || awaited
        || ["n/a", "pending", "not applicable"]
            .into_iter()
            .any(excused)
        || PUT_OFF.into_iter().any(|start| opens_with(start).is_some())
}

/// Whether `value` only points at what follows it.
pub(crate) fn is_lead_in(value: &str) -> bool {
    words(value).all(|word| is_among(word, "as below follows output see"))
}

/// `<paste output>`, `{{link}}`, `[command and result]`, `(add output here)`.
fn is_slot(value: &str) -> bool {
    let enclosed = |open, close| {
        let inside = value.strip_prefix(open)?.strip_suffix(close)?;
        Some(inside.trim_start_matches(open).trim_end_matches(close))
    };
    let instructs = || {
        words(value)
            .next()
            .is_some_and(|w| is_among(w, INSTRUCTIONS))
    };
    let is_data = |inside: &str| inside.contains(|c: char| c.is_ascii_digit() || "=\"".contains(c));
    let brackets = [('<', '>'), ('{', '}'), ('[', ']')];
    match brackets.iter().find_map(|&(open, end)| enclosed(open, end)) {
        Some(inside) if inside.contains("://") || inside.contains("</") => false,
        Some(inside) => !is_data(inside) || instructs(),
        None => {
            words(value)
                .next_back()
                .is_some_and(|w| is_among(w, "here"))
                && instructs()
        }
    }
}

/// `TBD after the release` and `TODO: add the log`, but not `TODO.txt is down to 6 entries`.
fn is_to_do(value: &str) -> bool {
    let text = value.trim_start_matches(is_decoration);
    let (first, rest) = text.split_at(text.find(is_decoration).unwrap_or(text.len()));
    let goes_on = |verbs| rest.starts_with(' ') && words(rest).take(1).any(|w| is_among(w, verbs));
    is_among(first, "fixme tba tbc tbd todo wip")
        && (is_remark(rest) || goes_on(INSTRUCTIONS) || goes_on("after later once until when"))
}

fn is_remark(rest: &str) -> bool {
    let rest = rest.trim_start_matches(['`', ' ', ']', ')']);
    rest.starts_with([':', ',', ';', '(', '—', '–'])
        || rest.starts_with("- ")
        || rest.starts_with(". ")
}
