//! Everything that a person reads goes through here, so that other people's text stays text.

use std::fmt::{self, Display, Write as _};
use std::io::Write;

use anstyle::{AnsiColor, Style};
use hookpack_packs::text::printable;
use serde::Serialize;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const QUIET: Style = Style::new().dimmed();
const HINT: Style = AnsiColor::Cyan.on_default().bold();

/// A failure with the user's next step.
#[derive(Debug)]
struct Hinted {
    message: String,
    hint: String,
}

impl Display for Hinted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Hinted {}

/// An error that is shown with a hint beneath it.
pub fn failure(message: impl Into<String>, hint: impl Into<String>) -> anyhow::Error {
    Hinted {
        message: message.into(),
        hint: hint.into(),
    }
    .into()
}

pub fn hint_of(error: &anyhow::Error) -> Option<&str> {
    error.chain().find_map(|cause| {
        let own = cause
            .downcast_ref::<Hinted>()
            .map(|hinted| hinted.hint.as_str());
        own.or_else(|| cause.downcast_ref::<hookpack_registry::Error>()?.hint())
    })
}

/// An error with its hint, on one line.
pub fn in_full(error: &anyhow::Error) -> String {
    hint_of(error).map_or_else(|| format!("{error:#}"), |hint| format!("{error:#}; {hint}"))
}

// A closed pipe is a normal end for output, so write errors are dropped.
fn labelled(mut stream: impl Write, style: Style, label: &str, text: impl Display) {
    let gap = if label.is_empty() { "" } else { " " };
    let (label, text) = (printable(label), printable(&text.to_string()));
    let _ = writeln!(stream, "{style}{label}{style:#}{gap}{text}");
}

/// A line on stdout.
pub fn line(text: impl Display) {
    labelled(anstream::stdout(), Style::new(), "", text);
}

/// A line on stdout that begins with a coloured word.
pub fn status(style: Style, label: &str, text: impl Display) {
    labelled(anstream::stdout(), style, label, text);
}

/// A whole line on stdout in one style.
pub fn styled(style: Style, text: &str) {
    let _ = writeln!(anstream::stdout(), "{style}{}{style:#}", printable(text));
}

/// An indented fact, kept to one line so that a publisher's text cannot pose as ours.
pub fn detail(label: &str, text: impl Display) {
    line(format!(
        "  {label:<9}{}",
        text.to_string().replace('\n', "\\n")
    ));
}

/// A heading and its rows, in aligned columns.
pub fn columns<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    for (number, row) in aligned(heading.map(String::from), rows).iter().enumerate() {
        styled(if number == 0 { QUIET } else { Style::new() }, row);
    }
}

/// The lines of such columns, the heading first.
pub fn aligned<const N: usize>(
    heading: [String; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> Vec<String> {
    let rows: Vec<_> = [heading].into_iter().chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{:width$}", cell.replace('\n', " ")));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

/// A moment as the user's clock shows it, to the minute.
pub fn local_time(time: jiff::Timestamp) -> impl Display {
    time.to_zoned(jiff::tz::TimeZone::system())
        .strftime("%F %R")
}

pub fn unified_diff(old: &str, new: &str, old_name: &str, new_name: &str) -> String {
    let diff = similar::TextDiff::from_lines(old, new);
    diff.unified_diff().header(old_name, new_name).to_string()
}

/// A unified diff, in colour.
pub fn diff(diff: &str) {
    for line in diff.lines() {
        let style = match line.as_bytes().first() {
            Some(b'+') => GOOD,
            Some(b'-') => BAD,
            Some(b'@') => QUIET,
            _ => Style::new(),
        };
        styled(style, line.trim_end_matches('\r'));
    }
}

pub fn json(value: &impl Serialize) -> anyhow::Result<()> {
    let mut text = String::new();
    for c in serde_json::to_string_pretty(value)?.chars() {
        // JSON may hold C1 controls and reordering marks as they are, and a terminal acts on them.
        if c < '\u{7f}' || printable(c.encode_utf8(&mut [0; 4])).starts_with(c) {
            text.push(c);
        } else {
            write!(text, "\\u{:04x}", u32::from(c))?;
        }
    }
    let _ = writeln!(std::io::stdout(), "{text}");
    Ok(())
}

pub fn warning(text: impl Display) {
    labelled(anstream::stderr(), DOUBTFUL, "warning:", text);
}

pub fn error(error: &anyhow::Error) {
    labelled(anstream::stderr(), BAD, "error:", format_args!("{error:#}"));
    if let Some(hint) = hint_of(error) {
        labelled(anstream::stderr(), HINT, "hint:", hint);
    }
}
