//! The report on one screen.

use anstyle::Style;
use hookpack_packs::internal::pack::Verdict;
use hookpack_packs::text::{clip, count};

use super::{COLUMNS, Need, Row, tally};
use crate::output::{self, BAD, DOUBTFUL, QUIET};

const NEEDS_SHOWN: usize = 6;
const LINES_SHOWN: usize = 6;

/// With `in_full`, nothing is cut.
pub fn print(rows: &[Row], in_full: bool) {
    let most = |usual| if in_full { usize::MAX } else { usual };
    let lines = output::aligned(
        COLUMNS.map(str::to_uppercase),
        rows.iter().map(|row| row.cells(most(50))),
    );
    if !rows.is_empty() {
        output::styled(QUIET, &lines[0]);
    }
    let mut is_cut = false;
    for (row, line) in rows.iter().zip(&lines[1..]) {
        let style = match row.verdict {
            Verdict::Failed => BAD,
            Verdict::Unchecked => DOUBTFUL,
            Verdict::Verified | Verdict::ReadOnly => Style::new(),
        };
        output::styled(style, line);
        for need in row.needs.iter().take(most(NEEDS_SHOWN)) {
            is_cut |= print_need(need, most(LINES_SHOWN), most(200));
        }
        if row.needs.len() > most(NEEDS_SHOWN) {
            output::styled(
                QUIET,
                &format!("  … and {} more", row.needs.len() - NEEDS_SHOWN),
            );
            is_cut = true;
        }
    }
    output::line(format_args!(
        "{}{}",
        if rows.is_empty() { "" } else { "\n" },
        tally(rows)
    ));
    if is_cut {
        output::styled(QUIET, "`hookpack report --session ID` shows one in full.");
    }
}

/// Says whether it left anything out. A line that names a log is always kept.
fn print_need(need: &Need, most_lines: usize, width: usize) -> bool {
    output::line(format_args!("  {}", need.title()));
    let mut left_out = 0;
    for (number, line) in need
        .text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .enumerate()
    {
        if line.trim_end_matches(['.', ')']).rsplit('.').next() == Some("log") {
            output::line(format_args!("    {line}"));
        } else if number < most_lines {
            output::line(format_args!("    {}", clip(line, width)));
        } else {
            left_out += 1;
        }
    }
    if left_out > 0 {
        output::styled(QUIET, &format!("    … {}", count(left_out, "more line")));
    }
    if let Some(command) = &need.command {
        output::line(format_args!("    $ {command}"));
    }
    left_out > 0
}
