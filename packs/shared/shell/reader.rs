//! A position in the source, and how deeply it is nested.

use std::cell::Cell;

use super::{MAX_COMMANDS, MAX_DEPTH, ParseError, Script, grammar, token};

pub(super) struct Reader<'a> {
    pub source: &'a str,
    pub at: usize,
    pub depth: usize,
    /// How many have been read, at any depth.
    pub tokens: &'a Cell<usize>,
    /// zsh's own forms are accepted too.
    pub zsh: bool,
}

impl<'a> Reader<'a> {
    /// A command is two tokens: itself, and the operator after it.
    pub fn count_token(&self) -> Result<(), ParseError> {
        self.tokens.set(self.tokens.get() + 1);
        (self.tokens.get() <= 2 * MAX_COMMANDS)
            .then_some(())
            .ok_or(ParseError::TooMany)
    }

    /// A reader that stops at `end`, for text whose extent is found before it is read.
    pub fn until(&self, end: usize) -> Self {
        let source = &self.source[..end];
        Self { source, ..*self }
    }

    pub fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    pub fn eat_any(&mut self, texts: &[&'static str]) -> Option<&'static str> {
        texts.iter().copied().find(|text| self.eat(text))
    }

    pub fn take(&mut self, length: usize) -> &'a str {
        let taken = &self.rest()[..length];
        self.at += length;
        taken
    }

    pub fn take_char(&mut self) -> &'a str {
        self.take(self.peek().map_or(0, char::len_utf8))
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        self.take(rest.find(|c| !wanted(c)).unwrap_or(rest.len()))
    }

    /// Skips spaces, continued lines and a comment, but no line end.
    pub fn skip_blanks(&mut self) {
        while self.eat_any(&[" ", "\t", "\r", "\\\n", "\\\r\n"]).is_some() {}
        if self.peek() == Some('#') || self.rest() == "\\" {
            self.take_while(|c| c != '\n');
        }
    }

    pub fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            self.skip_blanks();
        }
    }

    pub fn descend(&mut self) -> Result<(), ParseError> {
        self.depth += 1;
        (self.depth <= MAX_DEPTH)
            .then_some(())
            .ok_or(ParseError::TooDeep)
    }

    pub fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, ParseError>,
    ) -> Result<T, ParseError> {
        self.descend()?;
        let result = read(self)?;
        self.depth -= 1;
        Ok(result)
    }

    /// Reads to the end of the source or, if `enclosed`, past the `)` that closes the script.
    pub fn script(&mut self, enclosed: bool) -> Result<Script, ParseError> {
        self.count_token()?;
        grammar::assemble(token::read(self, enclosed)?)
    }
}
