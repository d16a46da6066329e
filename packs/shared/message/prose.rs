//! The lines of a Markdown message that speak in the writer's own voice.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::words::check_called;
use crate::shared::text::is_among;

/// A line of a paragraph, a list item, a heading or a table's row. Code keeps its backticks.
pub(super) struct Line {
    pub text: String,
    /// The heading above it.
    pub heading: String,
    /// For a list item or a row, the line that introduces it.
    pub lead_in: String,
}

#[derive(Default)]
struct Reader {
    lines: Vec<Line>,
    text: String,
    heading: String,
    /// For each list or table that is open, the line before it.
    lead_ins: Vec<String>,
    /// How many quotations, code blocks and struck-out passages are open.
    quoted: usize,
    is_open_box: bool,
    /// The titles of the open table's columns, and the cells of its open row.
    titles: Vec<String>,
    cells: Vec<String>,
}

pub(super) fn lines(markdown: &str) -> Vec<Line> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    let mut reader = Reader::default();
    for event in Parser::new_ext(markdown.trim_start_matches('\u{feff}'), options) {
        reader.follow(event);
    }
    reader.lines
}

fn is_past(title: &str) -> bool {
    is_among(title, "before baseline")
}

/// A cell with its column's title, where it says nothing without: `2 Failed`, or `Tests: ✅`.
fn titled(cell: String, title: &str) -> String {
    if cell.parse::<u32>().is_ok() {
        format!("{cell} {title}")
    } else if check_called(title).is_some() && !is_among(title, "test suite spec type example") {
        format!("{title}: {cell}")
    } else {
        cell
    }
}

impl Reader {
    fn follow(&mut self, event: Event) {
        match event {
            Event::Start(Tag::BlockQuote(_) | Tag::CodeBlock(_) | Tag::Strikethrough) => {
                self.quoted += 1;
            }
            Event::End(TagEnd::BlockQuote(_) | TagEnd::CodeBlock | TagEnd::Strikethrough) => {
                self.quoted -= 1;
            }
            _ if self.quoted > 0 => {}
            Event::Text(text) => self.text += &text,
            Event::Code(code) => self.text.extend(["`", &code.replace('`', "'"), "`"]),
            Event::TaskListMarker(true) => self.text += "✓ ",
            Event::TaskListMarker(false) => self.is_open_box = true,
            Event::End(TagEnd::TableCell) => self.cells.push(std::mem::take(&mut self.text)),
            Event::End(TagEnd::TableRow) => {
                let cells = self.cells.drain(..).zip(&self.titles);
                let cells = cells.filter(|(_, title)| !is_past(title));
                let cells: Vec<String> = cells.map(|(cell, title)| titled(cell, title)).collect();
                self.text = cells.join(" | ");
                self.end_line();
            }
            Event::Start(Tag::List(_) | Tag::Table(_)) => {
                self.end_line();
                let before = self.lines.last().map(|line| line.text.clone());
                let introduces =
                    |text: &String| text.ends_with(':') || !text.ends_with(['.', '!', '?', '|']);
                self.lead_ins
                    .push(before.filter(introduces).unwrap_or_default());
            }
            Event::End(TagEnd::List(_) | TagEnd::Table) => drop(self.lead_ins.pop()),
            // The titles of columns claim nothing, but say what the rows are.
            Event::End(TagEnd::TableHead) => {
                self.titles = std::mem::take(&mut self.cells);
                if let Some(lead_in) = self.lead_ins.last_mut() {
                    for title in self.titles.iter().filter(|it| !is_past(it)) {
                        lead_in.extend([" ", title, " |"]);
                    }
                }
            }
            Event::End(TagEnd::Heading(_)) => {
                self.heading.clone_from(&self.text);
                self.end_line();
            }
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::Paragraph | TagEnd::Item) => {
                self.end_line();
            }
            _ => {}
        }
    }

    fn end_line(&mut self) {
        let text = std::mem::take(&mut self.text);
        let text = text.trim().trim_end_matches(" |");
        if !std::mem::take(&mut self.is_open_box) && !text.is_empty() {
            // Every line gets a copy, so these are kept short.
            let short = |text: &str| crate::shared::text::clip(text, 200);
            self.lines.push(Line {
                text: text.to_owned(),
                heading: short(&self.heading),
                lead_in: self.lead_ins.last().map(|it| short(it)).unwrap_or_default(),
            });
        }
    }
}
