//! The report for a pull request or a job summary.
//!
//! What agents and users wrote goes in code marks, where it can be no link, image or mention.

use super::{COLUMNS, Row, tally};

pub fn render(rows: &[Row]) -> String {
    let mut lines = vec![
        "## hookpack report\n".to_owned(),
        format!("{}\n", tally(rows)),
    ];
    if !rows.is_empty() {
        lines.push(format!(
            "| {} |\n{}|",
            COLUMNS.join(" | "),
            "|---".repeat(COLUMNS.len())
        ));
    }
    for row in rows {
        let cells = row.cells(100).map(|cell| code(&cell).replace('|', "\\|"));
        lines.push(format!("| {} |", cells.join(" | ")));
    }
    for row in rows.iter().filter(|row| !row.needs.is_empty()) {
        lines.push(format!(
            "\n### Session {}: {}",
            code(&row.cells(0)[0]),
            row.verdict
        ));
        for need in &row.needs {
            let command = need
                .command
                .as_ref()
                .map(|command| format!("\n$ {command}"));
            let text = format!("{}{}", need.text.trim_end(), command.unwrap_or_default());
            let fence = backticks_around(&text, 3);
            lines.push(format!(
                "\n{}\n\n{fence}\n{text}\n{fence}",
                code(&need.title())
            ));
        }
    }
    lines.join("\n")
}

fn code(text: &str) -> String {
    let marks = backticks_around(text, 1);
    let gap = if text.contains('`') { " " } else { "" };
    format!(
        "{marks}{gap}{}{gap}{marks}",
        text.replace(['\n', '\r'], " ")
    )
}

/// More than any run of them in `text`.
fn backticks_around(text: &str, at_least: usize) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max();
    "`".repeat(at_least.max(longest.unwrap_or(0) + 1))
}
