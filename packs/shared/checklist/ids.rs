//! Ids such as `ISC-3` and `T012`, by which a Verification section refers to criteria.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::checkbox::{after_prefix, is_decoration};

const RANGE_SIGNS: [&str; 8] = ["...", "..", "…", "–", "-", "to ", "through ", "thru "];
const LIST_SIGNS: [&str; 6] = [", and ", ",", "/", "&", "+", "and "];

/// Ordered so that the ids of one series lie together, by number.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id {
    series: String,
    number: u32,
    /// The `.1` of `ISC-3.1`, or the `a` of `T012a`.
    part: String,
}

impl Id {
    /// Whether any of `known` is of the same series.
    pub(crate) fn is_like(&self, known: &BTreeSet<Self>) -> bool {
        let neighbours = [known.range(..self).next_back(), known.range(self..).next()];
        let mut neighbours = neighbours.into_iter().flatten();
        neighbours.any(|id| id.series == self.series)
    }
}

/// The id that opens `text`, and what follows it.
pub(crate) fn leading(text: &str) -> Option<(Id, &str)> {
    let text = text.trim_start_matches(is_decoration);
    let digits = text.find(|c: char| !c.is_ascii_alphabetic() && !matches!(c, '-' | '_'))?;
    let (series, rest) = text.split_at(digits);
    if !(1..=12).contains(&series.len()) {
        return None;
    }
    numbered(&series.replace(['-', '_'], "").to_ascii_uppercase(), rest)
}

fn numbered<'a>(series: &str, text: &'a str) -> Option<(Id, &'a str)> {
    let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = text[..text.len() - after_number.len()].parse().ok()?;
    let mut rest = after_number.trim_start_matches(char::is_alphanumeric);
    while let Some(part) = rest.strip_prefix('.')
        && part.starts_with(|c: char| c.is_ascii_digit())
    {
        rest = part.trim_start_matches(char::is_alphanumeric);
    }
    let id = Id {
        series: series.to_owned(),
        number,
        part: after_number[..after_number.len() - rest.len()].to_lowercase(),
    };
    Some((id, rest))
}

/// The ids that open `text`, as in `ISC-1/3`, `T001, T004` or `ISC-8..12`, and what follows them.
pub(crate) fn keys(text: &str) -> Option<(Vec<RangeInclusive<Id>>, &str)> {
    let (first, mut rest) = leading(text)?;
    let mut keys = vec![first.clone()..=first];
    while let Some(last) = keys.last_mut() {
        if let Some((end, after)) = next_id(rest, &RANGE_SIGNS, last.end())
            && end.series == last.end().series
            && end > *last.end()
        {
            (*last, rest) = (last.start().clone()..=end, after);
        } else if let Some((id, after)) = next_id(rest, &LIST_SIGNS, last.end()) {
            keys.push(id.clone()..=id);
            rest = after;
        } else {
            break;
        }
    }
    let is_separator = |c: char| c.is_whitespace() || ":.|—–-→=]),".contains(c);
    let rest = rest.strip_prefix('`').unwrap_or(rest);
    Some((keys, rest.trim_start_matches(is_separator)))
}

fn next_id<'a>(text: &'a str, signs: &[&str], previous: &Id) -> Option<(Id, &'a str)> {
    let spaced = text.trim_start_matches([' ', '`']);
    let after = signs.iter().find_map(|sign| after_prefix(spaced, sign))?;
    let next = after.trim_start_matches([' ', '`']);
    if next.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return leading(next);
    }
    // In `ISC-1 - 12 tests pass` the number begins the proof.
    let tight = spaced.len() == text.len() && next.len() == after.len();
    numbered(&previous.series, next).filter(|(_, rest)| tight || rest.starts_with([':', ',']))
}
