//! Whether a line states a status, and whether that status claims that the work is done.

use std::borrow::Cow;

use super::checkbox::{after_prefix, checkbox, is_decoration, words};
use crate::shared::text::is_among;

const DONE: &str = "complete completed done";
/// Other statuses, with their words run together. One of them beside "done" makes a legend.
const OPEN: &str = "abandoned active backlog blocked canceled cancelled deferred doing draft \
    failed false incomplete inprogress inreview no notdone notstarted notyet onhold ongoing open \
    partial partially paused pending planned planning remaining review skipped started todo \
    waiting wip";
const CONDITIONS: &str = "after assuming awaiting but except if means once only or pending \
    provided subject unless until upon when whenever";
/// Words that may follow "done" directly and leave it a claim.
const SEQUELS: &str = "and as at by in on since successfully today with yesterday jan january feb \
    february mar march apr april may jun june jul july aug august sep sept september oct october \
    nov november dec december";
const DEADLINES: &str = "end eod eow monday tuesday wednesday thursday friday saturday sunday next \
    tomorrow";
/// Columns that describe a document, where `Task` or `Component` would name a part of it.
const FACTS: &str = "author branch by completed created date last owner priority reviewer started \
    updated version";
/// Words before "status" that leave it the work's own, as "build" and "review" would not.
const QUALIFIERS: [(&str, Key); 6] = [
    ("overall", Key::OverallStatus),
    ("project", Key::OverallStatus),
    ("final", Key::OverallStatus),
    ("completion", Key::WorkStatus),
    ("current", Key::WorkStatus),
    ("implementation", Key::WorkStatus),
];
const TICKS: [char; 4] = ['✅', '✓', '✔', '☑'];
const FIELD_SEPARATORS: [char; 3] = ['|', '·', '•'];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Key {
    Status,
    OverallStatus,
    /// Such as `Implementation status`, which is about the work and not about a section.
    WorkStatus,
    Phase,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Value {
    Done,
    Open,
    /// The key stands alone, so its value is on the next line.
    Below,
}

/// The status that `text` states, alone or as one field of `Owner: Mei | Status: Done`.
pub(crate) fn stated(text: &str) -> Option<(Key, Value)> {
    opening(text).or_else(|| {
        let (first, _) = text.split_once(FIELD_SEPARATORS)?;
        let (name, _) = first.split_once(':')?;
        let is_field = words(name).count() <= 3
            && !words(name).any(|word| is_among(word, "example format key legend template"));
        is_field.then(|| after_any(text, &FIELD_SEPARATORS))?
    })
}

/// The status at the end of a heading such as `Phase 1 (status: done)`.
pub(crate) fn after_title(heading: &str) -> Option<Value> {
    let found = after_any(heading, &['(', '[', '|', '·', '—', '–', '-', ':', ',']);
    let found = found.map(|(_, value)| value);
    found.or_else(|| ends_in_done(&unstruck(heading)).then_some(Value::Done))
}

/// `Exports (complete)` or `Exports ✅ DONE`, but not `Definition of done`, nor a bare `Done`.
fn ends_in_done(heading: &str) -> bool {
    let bare = heading.trim_end_matches(is_decoration);
    let before = bare.trim_end_matches(char::is_alphabetic);
    let title = before.trim_end_matches(is_decoration);
    let (word, gap, end) = (
        &bare[before.len()..],
        &before[title.len()..],
        &heading[bare.len()..],
    );
    let is_ticked = gap.contains(TICKS) || end.contains(TICKS);
    let is_set_off = gap.contains(['(', '[', '—', '–']) || gap.contains(" - ");
    let follows_title = gap.contains(':') || title.ends_with(|c: char| c.is_ascii_digit());
    let is_stressed = is_ticked || !word.contains(char::is_lowercase);
    is_among(word, DONE)
        && !title.is_empty()
        && !end.contains('?')
        && !gap.contains(['❌', '⬜', '☐', '✗', '/', '→', '>', '`', '"'])
        && !gap.contains("[ ]")
        && (is_set_off || gap.contains(TICKS) || (follows_title && is_stressed))
}

/// Whether a table of one row, such as `Owner | Status` over `Mei | Done`, claims that all is done.
pub(crate) fn table_says_done(head: &str, row: &str) -> bool {
    let is_fact = |name: &str| words(name).all(|word| is_among(word, FACTS));
    let cells = head.split('|').zip(row.split('|'));
    let mut others = cells.filter(|(name, _)| !is_fact(name));
    let (Some((name, value)), None) = (others.next(), others.next()) else {
        return false;
    };
    matches!(opening(name), Some((key, Value::Below)) if key != Key::Phase) && says_done(value)
}

fn after_any(text: &str, separators: &[char]) -> Option<(Key, Value)> {
    let fields = text.match_indices(separators).take(8);
    fields
        .filter_map(|(at, _)| opening(&text[at..]))
        .find(|&(key, value)| key != Key::Phase && value != Value::Below)
}

fn opening(text: &str) -> Option<(Key, Value)> {
    let text = unstruck(text);
    let (key, rest) = key(undecorated(&text))?;
    let rest = rest.trim_start_matches(|c| is_decoration(c) && !":：=|—–-→[".contains(c));
    let value = rest.strip_prefix([':', '：', '=', '|', '—', '–', '-', '→']);
    let value = match value.unwrap_or(rest) {
        value if words(value).next().is_none() => Value::Below,
        // Without a separator this is prose, unless it is only "Status ✅ Done".
        bare if value.is_none() && (key == Key::Phase || !is_among(bare.trim(), DONE)) => {
            return None;
        }
        value if says_done(value) => Value::Done,
        _ => Value::Open,
    };
    Some((key, value))
}

fn key(text: &str) -> Option<(Key, &str)> {
    let qualified = |&(qualifier, key): &(&str, Key)| {
        let rest = after_prefix(text, qualifier)?.trim_start_matches([' ', '_', '-']);
        Some((key, after_prefix(rest, "status")?))
    };
    QUALIFIERS
        .iter()
        .find_map(qualified)
        .or_else(|| Some((Key::Status, after_prefix(text, "status")?)))
        .or_else(|| Some((Key::Phase, after_prefix(text, "phase")?)))
        .filter(|(_, rest)| !rest.starts_with(char::is_alphanumeric))
}

/// Whether a line of its own, under a Status heading, claims that the work is done.
/// `Done:` and `Completed: the parser` only introduce a list of what is.
pub(crate) fn stands_for_done(line: &str) -> bool {
    let (_, rest) = first_word(line);
    let introduces = rest.strip_prefix(':').is_some_and(|what| !is_date(what));
    !introduces && says_done(line)
}

/// Whether a line opens with a status other than done, as the next line of a legend would.
pub(crate) fn opens_with_other(line: &str) -> bool {
    let name = undecorated(line).split([':', '=', '—', '–', '(']).next();
    name.and_then(|name| name.split(" - ").next())
        .is_some_and(is_open)
}

fn says_done(value: &str) -> bool {
    let value = unstruck(value);
    // A comment in YAML often lists the other values.
    let value = value.split(" # ").next().unwrap_or_default().trim();
    let value = match checkbox(value) {
        Some((false, _)) => return false,
        ticked => ticked.map_or(value, |(_, rest)| rest),
    };
    let lead = &value[..value.len() - undecorated(value).len()];
    let (mut word, mut rest) = first_word(value);
    if is_date(value) {
        (word, rest) = first_word(value.trim_start_matches(|c: char| !c.is_alphabetic()));
    } else if is_among(word, "all fully") {
        (word, rest) = first_word(rest);
    }
    is_among(word, DONE) && !lead.contains(['=', '❌', '⬜', '☐', '✗']) && leaves_it_done(rest)
}

/// Whether what follows the word "done" is a mere remark.
fn leaves_it_done(rest: &str) -> bool {
    let (next, after) = first_word(rest);
    let joined = rest.strip_prefix(['-', '_', '.', '/']);
    let unquoted = rest.trim_start_matches([' ', '`', '"', '\'', '”']);
    let runs_on = unquoted.starts_with(char::is_alphabetic);
    let deadline = is_among(next, "by") && is_among(first_word(after).0, DEADLINES);
    let choices = rest.split(|c: char| "|/,;>[".contains(c) || !c.is_ascii());
    let mut choices = choices.flat_map(|choice| choice.split(" or "));
    !(joined.is_some_and(|word| word.starts_with(char::is_alphabetic))
        || rest.trim_start().starts_with(['?', '='])
        || (runs_on && !is_among(next, SEQUELS))
        || is_among(next, CONDITIONS)
        || deadline
        || choices.any(is_open)
        || is_part_way(undecorated(rest)))
}

/// `80%`, `3/5` or `3 of 5 tasks`, but not `95% coverage`.
fn is_part_way(remark: &str) -> bool {
    let parts: Vec<&str> = words(remark)
        .filter(|word| !is_among(word, "criteria done items of steps tasks"))
        .take(3)
        .collect();
    let numbers: Option<Vec<u32>> = parts.iter().map(|part| part.parse().ok()).collect();
    match numbers.as_deref() {
        Some([percent]) => remark.contains('%') && *percent < 100,
        Some([part, whole]) => part < whole && *whole < 1000 && !remark.contains(['.', ':', '-']),
        _ => false,
    }
}

fn is_open(text: &str) -> bool {
    is_among(&words(text).take(3).collect::<String>(), OPEN)
}

fn is_date(text: &str) -> bool {
    let (year, rest) = first_word(text);
    year.len() == 4 && year.parse::<u16>().is_ok() && rest.starts_with(['-', '/'])
}

fn first_word(text: &str) -> (&str, &str) {
    let text = undecorated(text);
    text.split_at(text.find(is_decoration).unwrap_or(text.len()))
}

/// From the first word on, past any emoji, also one written as `:white_check_mark:`.
fn undecorated(text: &str) -> &str {
    let start = text.trim_start_matches(is_decoration);
    let after_name = start.trim_start_matches(|c: char| c.is_ascii_lowercase() || c == '_');
    match after_name.strip_prefix(':') {
        Some(rest) if text[..text.len() - start.len()].ends_with(':') => {
            rest.trim_start_matches(is_decoration)
        }
        _ => start,
    }
}

fn unstruck(text: &str) -> Cow<'_, str> {
    if text.contains("~~") {
        text.split("~~").step_by(2).collect::<String>().into()
    } else {
        text.into()
    }
}
