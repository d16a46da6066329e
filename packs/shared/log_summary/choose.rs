//! Spending a budget of characters on the lines that say the most.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::kind::Kind;
use super::scan::{Line, Scan};

const GAP: &str = "…\n";
const COMMON: usize = 12;

pub(super) fn summarise(scan: &Scan, budget: usize) -> String {
    let mut lines: Vec<&Line> = scan.kept.iter().chain(&scan.tail).collect();
    lines.sort_by_key(|line| (line.number, line.distance.unwrap_or(usize::MAX)));
    lines.dedup_by_key(|line| line.number);
    let size: usize = lines.iter().map(|line| line.text.chars().count() + 1).sum();
    if lines.len() < scan.total || size > budget {
        lines = best(scan, &lines, budget);
    }
    let mut text = String::new();
    let mut next = 0;
    for line in lines {
        if line.substance > next {
            text.push_str(GAP);
        }
        text.extend([line.text.as_str(), "\n"]);
        next = line.substance + usize::from(line.kind != Kind::Clutter);
    }
    text.trim_end().to_owned()
}

fn best<'a>(scan: &Scan, lines: &[&'a Line], budget: usize) -> Vec<&'a Line> {
    let mut ranked = rank(scan, lines);
    ranked.sort_by_key(|(worth, line)| (Reverse(*worth), line.number));

    let least = least_worth(lines);
    let mut chosen = BTreeMap::new();
    let mut left = budget;
    for (worth, line) in ranked {
        let cost = line.text.chars().count() + 1 + GAP.chars().count();
        if cost <= left && worth >= least {
            left -= cost;
            chosen.insert(line.number, line);
        }
    }
    chosen.into_values().collect()
}

/// The less that is understood of a log, the more its unusual lines and its end have to tell.
fn least_worth(lines: &[&Line]) -> usize {
    let mut near_faults = lines
        .iter()
        .filter(|line| line.distance.is_some())
        .peekable();
    if near_faults.peek().is_none() {
        1
    } else if near_faults.any(|line| matches!(line.kind, Kind::Comparison | Kind::Location)) {
        20
    } else {
        10
    }
}

/// What lines of prose from one print statement share, though a name in them varies: their first
/// word and their number of words.
fn likeness(line: &Line) -> Option<(&str, usize)> {
    let mut words = line.text.split_whitespace();
    let key = (words.next()?, words.count());
    (matches!(line.kind, Kind::Plain | Kind::Mention | Kind::Comparison) && key.1 >= 3)
        .then_some(key)
}

/// The sorts of line that are common far from any fault, and so say nothing when next to one.
fn background<'a>(lines: &[&'a Line]) -> HashSet<(&'a str, usize)> {
    let mut counts: HashMap<_, usize> = HashMap::new();
    let far = lines.iter().filter(|line| line.distance.is_none());
    for key in far.filter_map(|line| likeness(line)) {
        *counts.entry(key).or_default() += 1;
    }
    counts.retain(|_, count| *count >= COMMON);
    counts.into_keys().collect()
}

/// Each line's worth. It falls with every earlier line of its kind, so that the first failures are
/// shown whole and the later ones by name.
fn rank<'a>(scan: &Scan, lines: &[&'a Line]) -> Vec<(usize, &'a Line)> {
    let background = background(lines);
    let mut texts = HashSet::new();
    let mut earlier_of_kind = HashMap::new();
    let mut earlier_of_shape = HashMap::new();
    let mut ranked = Vec::new();
    for &line in lines {
        let repeats = scan.shapes.get(&line.shape).map_or(1, |(_, seen)| *seen);
        let is_detail = line.in_report && line.kind == Kind::Comparison;
        if !texts.insert((line.text.trim(), line.distance.is_some())) && !is_detail {
            continue;
        }
        let alike: &mut usize = earlier_of_shape.entry(line.shape).or_default();
        let class = (line.kind, line.in_report, line.distance.is_some());
        let earlier: &mut usize = earlier_of_kind.entry(class).or_default();
        let is_repeat = repeats > 5 && (*alike > 1 || line.kind == Kind::Plain);
        let is_background = likeness(line).is_some_and(|key| background.contains(&key));
        let is_chatter = is_background || (is_repeat && line.kind != Kind::Failure && !is_detail);
        let worth = if is_chatter {
            worth(line, *earlier, repeats) / if line.kind == Kind::Error { 2 } else { 4 }
        } else {
            *earlier += 1;
            worth(line, *earlier - 1, repeats)
        };
        *alike += 1;
        ranked.push((worth.max(worth_of_place(line, scan.total)), line));
    }
    ranked
}

fn worth(line: &Line, earlier: usize, repeats: u32) -> usize {
    let falling =
        |from: usize, step: usize, floor: usize| from.saturating_sub(step * earlier).max(floor);
    match (line.kind, line.distance) {
        (Kind::Failure, _) => falling(100, 2, 56),
        (Kind::Tally, _) => falling(90, 8, 30),
        (Kind::Error, _) if line.in_report => falling(94, 3, 45),
        (Kind::Error, _) => falling(88, 3, 42),
        (Kind::Comparison, Some(distance)) => falling(92, 1, 50) - distance / 4,
        (Kind::Location, Some(distance)) => falling(84, 3, 40) - distance / 2,
        (Kind::Mention, Some(distance)) => falling(70, 2, 45) - distance,
        (Kind::Plain, Some(distance)) => falling(68, 1, 44).saturating_sub(2 * distance),
        (Kind::Comparison | Kind::Mention, None) if repeats < 4 => falling(54, 2, 16),
        (Kind::Location, None) if repeats < 4 => falling(30, 2, 12),
        (Kind::Plain, None) if repeats == 1 => 15,
        (Kind::Comparison | Kind::Mention, None) => 7,
        (Kind::Aside, _) => 5,
        _ => 0,
    }
}

/// The start says what ran, and the end how it went.
fn worth_of_place(line: &Line, total: usize) -> usize {
    match (line.number, total - 1 - line.number) {
        (_, 0) => 65,
        (0, _) | (_, 1..=2) => 40,
        (1..=4, _) | (_, 3..=12) => 11,
        (_, from_end) => 9_usize.saturating_sub(from_end / 8),
    }
}
