//! The Windows command interpreter: its syntax, and its commands for files.

use std::mem;

use super::powershell::word_of;
use crate::command_guard::effect::Test;
use crate::command_guard::understand::{Call, Outcome, Traced, Tracer};
use crate::shared::shell::{
    Command, CommandKind, ListBuilder, Operator, ParseError, Part, Redirect, RedirectKind, Script,
    Simple, push_text,
};

#[derive(Default)]
struct Parser {
    builder: ListBuilder,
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

fn is_switch(arg: &str) -> bool {
    arg.starts_with('/')
        && arg
            .split('/')
            .all(|name| name.len() <= 1 || name.contains(':'))
}

impl Tracer<'_> {
    pub(crate) fn cmd_builtin(&mut self, call: Call<'_>) -> Traced<Option<Outcome>> {
        let (switches, operands): (Vec<_>, Vec<_>) =
            call.args.iter().partition(|arg| is_switch(arg));
        let descends = switches
            .iter()
            .any(|switch| switch.to_lowercase().contains("/s"));
        let equivalent: &[&str] = match call.program {
            "del" | "erase" if descends => {
                for path in operands {
                    self.delete_beneath(&path.replace('\\', "/"));
                }
                return Ok(Some(Outcome::default()));
            }
            "if" => {
                let tested = call
                    .args
                    .iter()
                    .position(|arg| arg.eq_ignore_ascii_case("exist"));
                let command = tested
                    .and_then(|at| call.args.get(at + 2..))
                    .unwrap_or_default();
                return self.run(command, call.input).map(Some);
            }
            "rd" | "rmdir" if descends => &["rm", "-r", "--"],
            "del" | "erase" => &["rm", "--"],
            "type" | "more" => &["cat"],
            "copy" | "xcopy" => &["cp", "--"],
            "move" | "ren" => &["mv", "--"],
            "cd" | "chdir" => &["cd"],
            _ => return Ok(None),
        };
        let paths = operands.into_iter().map(|path| self.windows_glob(path));
        let paths = paths.collect::<Traced<Vec<_>>>()?.concat();
        self.run_as(equivalent, &paths, call.input).map(Some)
    }

    /// `del /s` looks for the last name in every folder beneath the rest.
    fn delete_beneath(&mut self, path: &str) {
        let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
        if self.on_disk(path).is_some_and(|path| path.is_dir()) {
            return self.delete(path, true);
        }
        let test = Test::All(vec![Test::Name(name.replace("*.*", "*")), Test::Acts]);
        let found = self.found(&[&format!("{folder}/")], 1..usize::MAX, test);
        self.delete(&found, true);
    }
}
