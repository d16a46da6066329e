//! A command line: the commands that may be edited in it, and edits that leave the rest alone.

use std::borrow::Cow;
use std::ops::Range;

use crate::shared::shell::{Command, CommandKind, Part, Script, Word};

/// Every command in the order written, less those inside quotes.
pub(super) fn commands(script: &Script) -> Vec<&Command> {
    let mut found = Vec::new();
    for command in script.pipelines().into_iter().flat_map(|it| &it.commands) {
        if let CommandKind::Simple(simple) = &command.kind {
            let values = simple.assignments.iter().map(|it| &it.value);
            for part in values.chain(&simple.words).flat_map(|word| &word.parts) {
                if let Part::Process(script)
                | Part::Substitution {
                    script,
                    quoted: false,
                } = part
                {
                    found.extend(commands(script));
                }
            }
        }
        found.push(command);
    }
    found
}

/// Text as one word of the shell's.
pub(super) fn quoted(text: &str) -> Cow<'_, str> {
    // `shlex` would also quote `--tb=short`, which the user's permission rules spell bare.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "%+,-./:=@_".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.into();
    }
    let quoter = shlex::Quoter::new().allow_nul(true);
    quoter.quote(text).expect("only NUL is ever refused")
}

/// Changes to a line, by the places of its words as it was parsed.
pub(super) struct Edits<'a> {
    line: &'a str,
    edits: Vec<(Range<usize>, String)>,
}

impl<'a> Edits<'a> {
    pub(super) fn of(line: &'a str) -> Self {
        let edits = Vec::new();
        Self { line, edits }
    }

    pub(super) fn replace(&mut self, word: &Word, text: &str) {
        self.edits.push((word.range.clone(), quoted(text).into()));
    }

    pub(super) fn insert_after(&mut self, word: &Word, texts: &[&str]) {
        let mut words: String = texts
            .iter()
            .flat_map(|it| [" ".into(), quoted(it)])
            .collect();
        if self.touches_redirection(word) {
            words.push(' ');
        }
        self.edits.push((word.range.end..word.range.end, words));
    }

    /// Removes a word, with the blanks before it.
    pub(super) fn remove(&mut self, word: &Word) {
        let before = self.line[..word.range.start].trim_end_matches([' ', '\t']);
        let is_escaped_blank = before.ends_with('\\');
        let start = if self.touches_redirection(word) || is_escaped_blank {
            word.range.start
        } else {
            before.len()
        };
        self.edits.push((start..word.range.end, String::new()));
    }

    /// A number that came to stand against `>` would be taken for a file descriptor.
    fn touches_redirection(&self, word: &Word) -> bool {
        self.line[word.range.end..].starts_with(['<', '>'])
    }

    pub(super) fn apply(mut self) -> String {
        self.edits
            .sort_by_key(|(range, _)| (range.start, range.end));
        let (mut edited, mut done) = (String::new(), 0);
        for (range, text) in &self.edits {
            edited.extend([&self.line[done..range.start], text]);
            done = range.end;
        }
        edited + &self.line[done..]
    }
}
