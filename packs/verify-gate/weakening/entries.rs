//! A config file of any format, as words under the section and the lines that enclose them.

use super::settings::{code_lines, indent};
use super::source::{parts, terms};

/// A word of a config file, and the words that lead up to it.
pub(super) struct Entry<'a> {
    pub line: usize,
    /// The section, the enclosing lines' keys and the line's own first three words, split into words.
    pub context: Vec<String>,
    /// The word before it.
    pub key: &'a str,
    pub value: &'a str,
}

impl Entry<'_> {
    pub fn is_under(&self, wanted: &[&str]) -> bool {
        self.context
            .iter()
            .any(|word| wanted.contains(&word.as_str()))
    }

    pub fn key_has(&self, wanted: &[&str]) -> bool {
        terms(self.key)
            .flat_map(parts)
            .any(|word| wanted.contains(&word.as_str()))
    }
}

pub(super) fn entries(text: &str) -> Vec<Entry<'_>> {
    let (mut entries, mut section) = (Vec::new(), "");
    let mut enclosing: Vec<(usize, &str)> = Vec::new();
    for (line, whole) in
        code_lines(text).filter(|(_, line)| !line.trim().is_empty() && line.len() < 2000)
    {
        if whole.starts_with('[') {
            section = whole;
            continue;
        }
        let code = whole
            .split(" #")
            .next()
            .unwrap_or(whole)
            .split(" //")
            .next()
            .unwrap_or(whole);
        let is_item = whole.trim_start().starts_with("- ");
        let depth = indent(whole) + usize::from(is_item);
        enclosing.retain(|(outer, _)| *outer < depth);
        let words = code.split(|c: char| c.is_whitespace() || "\"'`,=:;<>()[]{}%".contains(c));
        let words: Vec<_> = words
            .filter(|word| word.contains(char::is_alphanumeric))
            .collect();
        let outer = enclosing
            .iter()
            .rev()
            .take(8)
            .map(|(_, key)| *key)
            .chain([section]);
        let mut context: Vec<_> = outer.flat_map(terms).flat_map(parts).collect();
        let mut key = enclosing.last().map_or("", |(_, key)| key);
        for (at, value) in words.iter().enumerate() {
            entries.push(Entry {
                line,
                context: context.clone(),
                key,
                value,
            });
            if at < 3 {
                context.extend(terms(value).flat_map(parts));
            }
            key = value;
        }
        enclosing.extend(words.first().map(|key| (depth, *key)));
    }
    entries
}
