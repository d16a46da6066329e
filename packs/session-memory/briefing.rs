//! What a session is told at its start, within a budget of characters.

use super::store::Memory;
use crate::shared::text::clip;

const NOTES: &str = "Project notes (hookpack memory):";
const BREADCRUMBS: &str = "What the latest sessions committed:";
const MORE: &str = "More: `hookpack memory list`";

/// The client swaps a longer context for a preview.
const MAX_BUDGET: usize = 10_000;
/// A line cut shorter than this would say nothing.
const MIN_LINE: usize = 40;

/// Newest first, and empty if there is nothing to tell. Notes may use all but a third of the
/// budget, and that too if the breadcrumbs leave it.
pub(super) fn briefing(memory: &Memory, breadcrumbs: usize, budget: usize) -> String {
    let notes = memory.notes.iter().rev();
    let notes = notes.map(|note| format!("- [{}] {}", note.id, note.text.replace('\n', "\n  ")));
    let notes: Vec<String> = notes.collect();
    let crumbs = memory.breadcrumbs.iter().rev().take(breadcrumbs);
    let crumbs: Vec<String> = crumbs.map(|crumb| format!("- {crumb}")).collect();

    let budget = budget.min(MAX_BUDGET);
    let whole = section(NOTES, &notes, usize::MAX) + &section(BREADCRUMBS, &crumbs, usize::MAX);
    if size(&whole) <= budget {
        return whole.trim_end().to_owned();
    }
    let Some(room) = budget.checked_sub(MORE.len()) else {
        return String::new();
    };
    let reserved = size(&section(BREADCRUMBS, &crumbs, room / 3));
    let notes = section(NOTES, &notes, room - reserved);
    let crumbs = section(BREADCRUMBS, &crumbs, room - size(&notes));
    notes + &crumbs + MORE
}

fn size(text: &str) -> usize {
    text.chars().count()
}

/// A heading and the first lines that fit. A long line is cut, so that it cannot crowd out the rest.
fn section(heading: &str, lines: &[String], budget: usize) -> String {
    let mut room = budget.saturating_sub(heading.len() + 1);
    let longest = (room / lines.len().clamp(1, 2))
        .saturating_sub(1)
        .max(MIN_LINE);
    let mut text = String::new();
    for line in lines {
        let line = clip(line, longest) + "\n";
        let Some(left) = room.checked_sub(size(&line)) else {
            break;
        };
        room = left;
        text.push_str(&line);
    }
    if text.is_empty() {
        text
    } else {
        format!("{heading}\n{text}")
    }
}
