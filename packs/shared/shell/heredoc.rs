//! The body of a heredoc, which begins on the line after the command that asks for it.

use super::reader::Reader;
use super::{ParseError, Part, Word, push_text};

pub(super) struct Heredoc {
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
}

impl Heredoc {
    /// `written` is the delimiter as it stands in the source.
    pub fn new(written: &str, strips_tabs: bool) -> Self {
        let delimiter = written.replace(['\'', '"', '\\'], "");
        Self {
            expands: delimiter.len() == written.len(),
            delimiter,
            strips_tabs,
        }
    }

    pub fn body(&self, reader: &mut Reader<'_>, enclosed: bool) -> Result<Word, ParseError> {
        let start = reader.at;
        let (end, resume) = self.extent(reader, enclosed);
        let mut parts = Vec::new();
        let expanded = self
            .expands
            .then(|| reader.until(end).interpolated(&mut parts, None));
        match expanded {
            Some(Ok(())) => {}
            Some(Err(limit @ (ParseError::TooDeep | ParseError::TooMany))) => return Err(limit),
            // A faulty expansion fails this one command, after those before it in the body ran.
            Some(Err(_)) => parts.push(Part::Arithmetic(Vec::new())),
            None => push_text(&mut parts, &reader.source[start..end], true),
        }
        reader.at = resume;
        let range = start..end;
        Ok(Word { range, parts })
    }

    /// Where the body ends, and where the script goes on. The end of the source also ends it.
    fn extent(&self, reader: &Reader<'_>, enclosed: bool) -> (usize, usize) {
        let mut at = reader.at;
        for line in reader.rest().split_inclusive('\n') {
            let text = line.trim_start_matches(|c| self.strips_tabs && c == '\t');
            match text.strip_prefix(&self.delimiter) {
                Some("" | "\n" | "\r\n") => return (at, at + line.len()),
                Some(after) if enclosed && after.trim_start().starts_with(')') => {
                    return (at, at + line.len() - after.len());
                }
                _ => at += line.len(),
            }
        }
        (at, at)
    }
}
