//! The small signs that people put on a line: boxes, strikes and labels.

use std::borrow::Cow;

use super::ids;
use crate::shared::text::is_among;

/// Words after which `evidence:` or `waived:` is part of a sentence.
const NO_LABEL_AFTER: &str = "a add an any attach collect for gather missing need needs no not of \
    provide record require requires some the without";
/// Words that, after a struck title, say why it was struck.
const STRUCK_BECAUSE: &str = "because canceled cancelled covered cut deferred descoped done \
    dropped duplicate moved n no not obsolete out postponed removed replaced see skipped \
    superseded unnecessary waived won";

/// The runs of letters and digits in `text`.
pub(crate) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(is_decoration).filter(|word| !word.is_empty())
}

/// Punctuation, space or emoji. Unicode counts the information sign as a letter.
pub(crate) fn is_decoration(c: char) -> bool {
    !c.is_alphanumeric() || c == 'ℹ'
}

pub(crate) fn after_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// Whether the box that opens `text` is ticked, and what follows it.
pub(crate) fn checkbox(text: &str) -> Option<(bool, &str)> {
    let text = text.strip_prefix("~~").unwrap_or(text);
    let (mark, rest) = text.strip_prefix('[')?.split_once(']')?;
    let ticked = match mark.trim().trim_end_matches('\u{fe0f}') {
        "x" | "X" | "✓" | "✔" | "✅" => true,
        "" | "-" | "~" | "/" | ">" | "?" | "!" | "_" => false,
        _ => return None,
    };
    Some((ticked, rest.trim_start()))
}

/// The text after a list marker, if a box follows it.
pub(crate) fn after_bullet(text: &str) -> Option<&str> {
    let unnumbered = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let item = if unnumbered.len() < text.len() {
        unnumbered.strip_prefix(['.', ')'])
    } else {
        text.strip_prefix(['-', '*', '+', '•'])
    };
    item.map(str::trim_start)
        .filter(|item| checkbox(item).is_some())
}

/// Whether an item is struck through as a whole, as opposed to having one word corrected.
pub(crate) fn is_struck(item: &str) -> bool {
    let mut parts = item.splitn(3, "~~");
    let (Some(before), Some(_), Some(after)) = (parts.next(), parts.next(), parts.next()) else {
        return false;
    };
    let before = checkbox(before).map_or(before, |(_, rest)| rest);
    let before = ids::leading(before).map_or(before, |(_, rest)| rest);
    let after = after.trim_start();
    // A short word before the strike is a tag, such as `[P]` or `[US1]`.
    let only_tags = before
        .split_whitespace()
        .all(|word| word.starts_with('[') || words(word).next().is_none());
    let remark = after.starts_with(|c| is_decoration(c) && !matches!(c, '`' | '→'))
        || words(after)
            .next()
            .is_none_or(|word| is_among(word, STRUCK_BECAUSE));
    only_tags && remark && !after.starts_with("->")
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Label {
    Evidence,
    Waived,
}

/// The text before the first label, then each label with its value.
pub(crate) fn labelled(text: &str) -> (&str, Vec<(Label, &str)>) {
    let mut found = Vec::new();
    let (mut in_code, mut resume) = (false, 0);
    for (at, byte) in text.bytes().enumerate() {
        in_code ^= byte == b'`';
        if matches!(byte, b'e' | b'E' | b'w' | b'W')
            && !in_code
            && at >= resume
            && let Some((label, value)) = label_at(text, at)
        {
            resume = text.len() - value.len();
            found.push((at, label, resume));
        }
    }
    let start_of = |index: usize| found.get(index).map_or(text.len(), |(at, ..)| *at);
    let values = found.iter().enumerate().map(|(index, &(at, label, from))| {
        let value = text[from..start_of(index + 1)].trim();
        let bracketed = text[..at].ends_with(['(', '[']);
        let inside = value.strip_suffix([')', ']']).filter(|_| bracketed);
        (label, inside.unwrap_or(value))
    });
    (&text[..start_of(0)], values.collect())
}

/// A line that opens with a label in backticks, without them.
pub(crate) fn with_label_unquoted(line: &str) -> Cow<'_, str> {
    match line.strip_prefix('`').and_then(|rest| label_at(rest, 0)) {
        Some(_) => line.replacen('`', "", 2).into(),
        None => line.into(),
    }
}

fn label_at(text: &str, at: usize) -> Option<(Label, &str)> {
    let (before, word) = text.split_at(at);
    let (label, rest) = match after_prefix(word, "evidence") {
        Some(rest) => (Label::Evidence, rest),
        None => (Label::Waived, after_prefix(word, "waived")?),
    };
    let last_word = before.trim_end().rsplit(is_decoration).next()?;
    if before.ends_with(char::is_alphanumeric) || is_among(last_word, NO_LABEL_AFTER) {
        return None;
    }
    let rest = without_aside(rest.trim_start_matches([' ', '*', '_']));
    let opens_line = words(before).next_back().is_none();
    let value = match rest.strip_prefix([':', '：']) {
        None if opens_line && rest.is_empty() => rest,
        None if opens_line => rest
            .strip_prefix(['—', '–', '=', '→'])
            .or_else(|| rest.strip_prefix("- "))?,
        value => value?,
    };
    Some((label, value.trim_start_matches('*')))
}

/// Skips the short aside in `Evidence (manual): ...`.
fn without_aside(text: &str) -> &str {
    let end = text.bytes().take(40).position(|byte| byte == b')');
    end.filter(|_| text.starts_with('('))
        .map_or(text, |end| &text[end + 1..])
}
