//! Reading one word: its quotes, escapes and expansions.

use super::reader::Reader;
use super::{Modifier, ParseError, Part, Word, push_text, reserve_first};

/// Longer operators come before those that they begin with.
const MODIFIERS: &[&str] = &[
    ":-", ":=", ":?", ":+", "-", "=", "?", "+", "##", "#", "%%", "%", "[",
];

pub(super) fn ends_word(c: char) -> bool {
    matches!(
        c,
        ' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>'
    )
}

pub(super) fn in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn is_special(c: char) -> bool {
    matches!(c, '\\' | '\'' | '"' | '$' | '`')
}

impl Reader<'_> {
    pub fn at_word(&self) -> bool {
        self.at_process() || self.peek().is_some_and(|c| !ends_word(c))
    }

    fn at_process(&self) -> bool {
        self.rest().starts_with("<(") || self.rest().starts_with(">(")
    }

    /// The word here, which is empty if none begins here.
    pub fn word(&mut self) -> Result<Word, ParseError> {
        let (start, mut parts) = (self.at, Vec::new());
        while let Some(c) = self.peek() {
            let before = self.source[..self.at].chars().next_back();
            let opens = |marks: &str| c == '(' && before.is_some_and(|mark| marks.contains(mark));
            if self.at_process() {
                self.at += 2;
                parts.push(Part::Process(self.nested(|inner| inner.script(true))?));
            } else if opens("=") && self.eat("(") {
                parts.push(Part::Array(self.nested(Self::array)?));
            } else if self.zsh && self.at > start && self.eat_glob_qualifiers() {
            } else if self.zsh
                && self.at > start
                && let Some(choices) = self.eat_glob_choices()
            {
                push_text(&mut parts, &choices, false);
            } else if opens("?*+@!") && self.at > start && self.eat("(") {
                push_text(&mut parts, "(", false);
                self.balanced(&mut parts, '(', ')')?;
                push_text(&mut parts, ")", false);
            } else if ends_word(c) {
                break;
            } else {
                self.piece(&mut parts, ends_word)?;
            }
        }
        let range = start..self.at;
        Ok(Word { range, parts })
    }

    /// zsh's `(a|b)` in a glob, spelled as `{a,b}`.
    fn eat_glob_choices(&mut self) -> Option<String> {
        let (inside, _) = self.rest().strip_prefix('(')?.split_once(')')?;
        let is_plain =
            inside.contains('|') && inside.chars().all(|c| in_name(c) || "|.*-".contains(c));
        let follows_operator = self.source[..self.at].ends_with(['@', '!', '+', '?']);
        let choices =
            (is_plain && !follows_operator).then(|| format!("{{{}}}", inside.replace('|', ",")))?;
        self.at += choices.len();
        Some(choices)
    }

    /// zsh's `(N.)` at the end of a glob only narrows it, and so can be left out.
    fn eat_glob_qualifiers(&mut self) -> bool {
        let inside = self.rest().strip_prefix('(').unwrap_or_default();
        let end = inside.find(ends_word).filter(|&end| end > 0);
        let length = end.filter(|&end| inside[end..].starts_with(')'));
        length.map(|length| self.at += length + 2).is_some()
    }

    pub fn array(&mut self) -> Result<Vec<Word>, ParseError> {
        let mut words = Vec::new();
        self.skip_lines();
        while self.at_word() {
            words.push(self.word()?);
            self.skip_lines();
        }
        let closed = self.eat(")");
        closed.then_some(words).ok_or(ParseError::Unclosed("`(`"))
    }

    /// Reads past the `close` that matches an `open` just read.
    pub fn balanced(
        &mut self,
        parts: &mut Vec<Part>,
        open: char,
        close: char,
    ) -> Result<(), ParseError> {
        let mut level = 0_usize;
        loop {
            match self.peek().ok_or(ParseError::Unclosed("bracket"))? {
                c if c == close && level == 0 => {
                    self.at += 1;
                    return Ok(());
                }
                c if c == close || c == open => {
                    level = if c == close { level - 1 } else { level + 1 };
                    push_text(parts, self.take_char(), false);
                }
                _ => self.piece(parts, |c| c == open || c == close)?,
            }
        }
    }

    /// One quotation, escape, expansion or run of plain text, outside double quotes.
    fn piece(
        &mut self,
        parts: &mut Vec<Part>,
        stops: impl Fn(char) -> bool,
    ) -> Result<(), ParseError> {
        if self.eat_any(&["\\\n", "\\\r\n"]).is_some() {
        } else if self.eat("\\") {
            push_text(parts, self.take_char(), true);
        } else if self.eat("'") {
            push_text(parts, self.take_while(|c| c != '\''), true);
            self.eat("'")
                .then_some(())
                .ok_or(ParseError::Unclosed("quote"))?;
        } else if self.eat("$'") {
            push_text(parts, &self.escaped_text()?, true);
        } else if self.eat_any(&["\"", "$\""]).is_some() {
            if self.peek() == Some('"') {
                push_text(parts, "", true);
            }
            self.interpolated(parts, Some('"'))?;
            self.eat("\"")
                .then_some(())
                .ok_or(ParseError::Unclosed("quote"))?;
        } else if matches!(self.peek(), Some('$' | '`')) {
            self.expansion(parts, false)?;
        } else {
            let text = self.take_while(|c| !is_special(c) && !stops(c));
            push_text(parts, text, false);
        }
        Ok(())
    }

    /// The inside of double quotes or, with no `quote`, the body of a heredoc.
    pub fn interpolated(
        &mut self,
        parts: &mut Vec<Part>,
        quote: Option<char>,
    ) -> Result<(), ParseError> {
        let acts = |c| matches!(c, '\\' | '$' | '`') || Some(c) == quote;
        while let Some(c) = self.peek().filter(|&c| Some(c) != quote) {
            if self.eat("\\\n") {
            } else if self.eat("\\") {
                let escapes = self.peek().is_some_and(acts);
                push_text(parts, if escapes { self.take_char() } else { "\\" }, true);
            } else if acts(c) {
                self.expansion(parts, true)?;
            } else {
                push_text(parts, self.take_while(|c| !acts(c)), true);
            }
        }
        Ok(())
    }

    /// The inside of `$'...'`.
    fn escaped_text(&mut self) -> Result<String, ParseError> {
        let mut text = String::new();
        loop {
            text.push_str(self.take_while(|c| c != '\\' && c != '\''));
            match (self.take_char(), self.peek()) {
                ("'", _) => return Ok(text),
                (_, None) => return Err(ParseError::Unclosed("quote")),
                (_, Some('0'..='7')) => text.extend(self.code_point(8, 3)),
                _ => match self.take_char() {
                    "n" => text.push('\n'),
                    "t" => text.push('\t'),
                    "r" => text.push('\r'),
                    "x" => text.extend(self.code_point(16, 2)),
                    "u" => text.extend(self.code_point(16, 4)),
                    same @ ("\\" | "'" | "\"") => text.push_str(same),
                    other => text.extend(["\\", other]),
                },
            }
        }
    }

    fn code_point(&mut self, radix: u32, most: usize) -> Option<char> {
        let digits = self.rest().chars().take(most);
        let length = digits.take_while(|c| c.is_digit(radix)).count();
        char::from_u32(u32::from_str_radix(self.take(length), radix).ok()?)
    }

    fn expansion(&mut self, parts: &mut Vec<Part>, quoted: bool) -> Result<(), ParseError> {
        let part = if self.eat("`") {
            self.backquoted(quoted)?
        } else if self.eat("${") {
            self.nested(|inner| inner.braced(quoted))?
        } else if let Some(inside) = self.arithmetic("$((")? {
            Part::Arithmetic(inside)
        } else if self.eat("$(") {
            let script = self.nested(|inner| inner.script(true))?;
            Part::Substitution { script, quoted }
        } else {
            self.at += 1;
            let name = match self.peek() {
                Some('0'..='9' | '@' | '*' | '#' | '?' | '$' | '!' | '-') => self.take_char(),
                _ => self.take_while(in_name),
            };
            if name.is_empty() {
                push_text(parts, "$", quoted);
                return Ok(());
            }
            Part::Parameter {
                name: name.to_owned(),
                modifier: None,
                quoted,
            }
        };
        reserve_first(parts).push(part);
        Ok(())
    }

    /// What stands between `opener` and `))`. `((a); b)` is two subshells instead.
    pub fn arithmetic(&mut self, opener: &str) -> Result<Option<Vec<Part>>, ParseError> {
        let Some(inside) = self.rest().strip_prefix(opener) else {
            return Ok(None);
        };
        // Deciding by a look ahead, not by trial, keeps nested forms from taking exponential time.
        let mut level = 1;
        let close = inside.find(|c| {
            level += i32::from(c == '(') - i32::from(c == ')');
            level == 0
        });
        if !close.is_some_and(|at| inside[at..].starts_with("))")) {
            return Ok(None);
        }
        self.at += opener.len();
        let mut parts = Vec::new();
        self.nested(|inner| inner.balanced(&mut parts, '(', ')'))?;
        self.eat(")")
            .then_some(Some(parts))
            .ok_or(ParseError::Syntax)
    }

    fn braced(&mut self, quoted: bool) -> Result<Part, ParseError> {
        let name = match self.peek() {
            Some('@' | '*' | '#' | '?' | '!' | '-') => self.take_char(),
            _ => self.take_while(in_name),
        };
        let mut modifier = None;
        if !self.eat("}") {
            let operator = self.eat_any(MODIFIERS).unwrap_or_default();
            let mut operand = Vec::new();
            self.balanced(&mut operand, '}', '}')?;
            modifier = Some(Modifier { operator, operand });
        }
        Ok(Part::Parameter {
            name: name.to_owned(),
            modifier,
            quoted,
        })
    }

    fn backquoted(&mut self, quoted: bool) -> Result<Part, ParseError> {
        let mut escaped = false;
        let length = self.rest().find(|c| {
            let closes = c == '`' && !escaped;
            escaped = c == '\\' && !escaped;
            closes
        });
        let end = self.at + length.ok_or(ParseError::Unclosed("backquote"))?;
        let script = match self.until(end).nested(|inner| inner.script(false)) {
            // Bash reads the inside only when it gets there, and carries on if that fails.
            Err(ParseError::Syntax | ParseError::Unclosed(_)) => super::Script::default(),
            read => read?,
        };
        self.at = end + 1;
        Ok(Part::Substitution { script, quoted })
    }
}
