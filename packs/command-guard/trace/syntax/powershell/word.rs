//! PowerShell's words: quotes, variables, subexpressions and members.

use std::mem;

use super::{Parsed, Parser, in_name, output_of, sequence, simple, text_word, word_of};
use crate::command_guard::rulebook::any_of;
use crate::shared::shell::{ParseError, Part, Word, push_text};

impl Parser<'_> {
    pub(super) fn word(&mut self) -> Parsed<Word> {
        let ends = |c| {
            matches!(
                c,
                ' ' | '\t' | '\r' | '\n' | ',' | ';' | '|' | '&' | ')' | '{' | '}' | '>'
            )
        };
        let mut parts = Vec::new();
        while self.rest.starts_with(|c| !ends(c)) && !self.rest.starts_with("`\n") {
            if self.eat("@'") {
                push_text(&mut parts, self.until("\n'@")?, true);
            } else if self.eat("'") {
                push_text(&mut parts, self.until("'")?, true);
            } else if self.eat("@\"") {
                self.interpolated(&mut parts, "\n\"@")?;
            } else if self.eat("\"") {
                let opens_word = parts.is_empty();
                self.interpolated(&mut parts, "\"")?;
                // A backslash escapes nothing here, so in `"a \"$b\""` the first word ends before `$b`.
                if opens_word && self.rest.starts_with('$') {
                    break;
                }
            } else if self.rest.starts_with('(') && !parts.is_empty() {
                // The arguments of a method, or the condition of an `if`, are a word of their own.
                break;
            } else if self.eat("(") || self.eat("@(") {
                parts.push(output_of(self.script(Some(")"))?));
                self.member(&mut parts)?;
            } else if self.piece(&mut parts)? {
                self.member(&mut parts)?;
            }
        }
        Ok(word_of(parts))
    }

    /// `.FullName` and the like leave a value as it is; any other member makes it unknown.
    fn member(&mut self, parts: &mut Vec<Part>) -> Parsed<()> {
        if self.eat(".") {
            let name = self.take_while(in_name);
            if name.eq_ignore_ascii_case("DownloadString") {
                *parts = vec![output_of(sequence([simple(vec![text_word("irm")])])?)];
            } else if !any_of("FullName|Path|Content|Name", name) {
                *parts = vec![Part::Arithmetic(mem::take(parts))];
            }
        }
        Ok(())
    }

    fn interpolated(&mut self, parts: &mut Vec<Part>, end: &str) -> Parsed<()> {
        push_text(parts, "", true);
        while !self.eat(end) {
            if self.rest.is_empty() {
                return Err(ParseError::Unclosed("quote"));
            }
            self.piece(parts)?;
        }
        Ok(())
    }

    /// Reads one character or expansion, and says whether it was an expansion.
    fn piece(&mut self, parts: &mut Vec<Part>) -> Parsed<bool> {
        if self.eat("$(") {
            parts.push(output_of(self.script(Some(")"))?));
        } else if self
            .rest
            .strip_prefix('$')
            .is_some_and(|name| name.starts_with(|c| in_name(c) || c == '{'))
        {
            self.eat("$");
            match self.variable_name() {
                name if any_of("true|false", &name) => push_text(parts, &name, true),
                name => parts.push(Part::Parameter {
                    name,
                    modifier: None,
                    quoted: true,
                }),
            }
        } else {
            self.eat("`");
            push_text(parts, self.take_char(), true);
            return Ok(false);
        }
        Ok(true)
    }

    pub(super) fn variable_name(&mut self) -> String {
        let name = if self.eat("{") {
            self.until("}").unwrap_or_default()
        } else {
            self.take_while(|c| in_name(c) || c == ':')
        };
        name.rsplit(':').next().unwrap_or(name).to_uppercase()
    }
}
