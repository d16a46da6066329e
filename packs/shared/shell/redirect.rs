//! What may stand around a command's words: assignments and redirects.

use super::heredoc::Heredoc;
use super::reader::Reader;
use super::word::{ends_word, in_name};
use super::{Assignment, ParseError, Redirect, RedirectKind};

const REDIRECTS: &[&str] = &[
    "<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">",
];

impl Reader<'_> {
    pub fn assignment(&mut self) -> Result<Option<Assignment>, ParseError> {
        let start = self.at;
        let name = self.take_while(in_name).to_owned();
        let indexed = self.eat("[");
        if indexed {
            self.take_while(|c| c != ']' && !ends_word(c));
            self.eat("]");
        }
        let operator = self.eat_any(&["=", "+="]);
        if operator.is_none() || !name.starts_with(|c: char| !c.is_ascii_digit()) {
            self.at = start;
            return Ok(None);
        }
        Ok(Some(Assignment {
            name,
            appends: indexed || operator == Some("+="),
            value: self.word()?,
        }))
    }

    /// Skips blanks, and reads a redirect if one follows. A heredoc's body is still to come.
    pub fn redirect(&mut self) -> Result<Option<(Redirect, Option<Heredoc>)>, ParseError> {
        self.skip_blanks();
        let start = self.at;
        let descriptor = self.take_while(|c| c.is_ascii_digit()).parse().ok();
        // `{name}>file` has the shell choose the descriptor, which is then 10 or more.
        let is_named = self.eat("{") && !self.take_while(in_name).is_empty() && self.eat("}");
        let descriptor = descriptor.or(is_named.then_some(10));
        let operator = (!self.at_word()).then(|| self.eat_any(REDIRECTS));
        let Some(operator) = operator.flatten() else {
            self.at = start;
            return Ok(None);
        };
        // zsh's `>! FILE`. Nobody means a file named `!`.
        self.eat_any(&["! ", "!\t"]);
        self.skip_blanks();
        let target = self.word()?;
        let written = &self.source[target.range.clone()];
        let names_file = !written.starts_with(|c: char| c.is_ascii_digit() || "-$\"".contains(c));
        let kind = match operator {
            _ if written.is_empty() => return Err(ParseError::Syntax),
            "<<<" | "<<" | "<<-" => RedirectKind::Text,
            "<" | "<>" => RedirectKind::Read,
            ">>" | "&>>" => RedirectKind::Append,
            ">&" if names_file => RedirectKind::Write,
            "<&" | ">&" => RedirectKind::Duplicate,
            _ => RedirectKind::Write,
        };
        let heredoc =
            matches!(operator, "<<" | "<<-").then(|| Heredoc::new(written, operator == "<<-"));
        Ok(Some((
            Redirect {
                descriptor,
                kind,
                target,
            },
            heredoc,
        )))
    }
}
