//! The Windows command interpreter's syntax.

use std::mem;

use super::powershell::word_of;
use crate::shared::shell::{
    Command, CommandKind, ListBuilder, MAX_COMMANDS, Operator, ParseError, Part, Redirect,
    RedirectKind, Script, Simple, push_text,
};

#[derive(Default)]
struct Parser {
    builder: ListBuilder,
    commands: usize,
    simple: Simple,
    redirects: Vec<Redirect>,
    parts: Vec<Part>,
    /// The word being read is the target of this redirect.
    redirect: Option<RedirectKind>,
}

impl Parser {
    fn end_word(&mut self) {
        if self.parts.is_empty() {
            return;
        }
        let word = word_of(mem::take(&mut self.parts));
        match self.redirect.take() {
            Some(kind) => self.redirects.push(Redirect {
                descriptor: None,
                kind,
                target: word,
            }),
            None => self.simple.words.push(word),
        }
    }

    fn end_command(&mut self, operator: Operator) -> Result<(), ParseError> {
        self.end_word();
        self.commands += 1;
        if self.commands > MAX_COMMANDS {
            return Err(ParseError::TooMany);
        }
        let command = Command {
            kind: CommandKind::Simple(mem::take(&mut self.simple)),
            redirects: mem::take(&mut self.redirects),
        };
        self.builder.command(command, false)?;
        self.builder.operator(operator)
    }
}

pub(crate) fn parse(source: &str) -> Result<Script, ParseError> {
    let (mut parser, mut quoted) = (Parser::default(), false);
    let mut chars = source.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '"' => quoted = !quoted,
            '@' if parser.parts.is_empty() && parser.simple.words.is_empty() => {}
            '%' if chars
                .clone()
                .take(64)
                .take_while(|c| *c != ' ')
                .any(|c| c == '%') =>
            {
                let name = chars
                    .by_ref()
                    .take_while(|c| *c != '%')
                    .collect::<String>()
                    .to_uppercase();
                parser.parts.push(Part::Parameter {
                    name,
                    modifier: None,
                    quoted: true,
                });
            }
            _ if quoted => push_text(&mut parser.parts, &c.to_string(), true),
            ' ' | '\t' | '\r' | '(' | ')' => parser.end_word(),
            '&' | '|' | '\n' => {
                let is_pipe = chars.next_if_eq(&c).is_none() && c == '|';
                parser.end_command(if is_pipe {
                    Operator::Pipe
                } else {
                    Operator::End
                })?;
            }
            '>' => {
                parser.end_word();
                let appends = chars.next_if(|c| matches!(c, '>' | '&')).is_some();
                parser.redirect = Some(if appends {
                    RedirectKind::Append
                } else {
                    RedirectKind::Write
                });
            }
            _ => push_text(&mut parser.parts, &c.to_string(), true),
        }
    }
    parser.end_command(Operator::End)?;
    parser.builder.finish()
}
