//! PowerShell source to the shell's syntax tree, as far as it names commands and paths.
//!
//! An expression becomes an `echo` of its words, and a block becomes code that may run.
//! Variable names are put in upper case, since PowerShell ignores case.

mod word;

use crate::command_guard::rulebook::any_of;
use crate::shared::shell::{
    Arm, Assignment, Command, CommandKind, ListBuilder, MAX_COMMANDS, MAX_DEPTH, Operator,
    ParseError, Part, Redirect, RedirectKind, Script, Simple, Word,
};

type Parsed<T> = Result<T, ParseError>;

const OPERATORS: &[(&str, Operator)] = &[
    ("&&", Operator::And),
    ("||", Operator::Or),
    ("|", Operator::Pipe),
    (";", Operator::End),
    ("\n", Operator::End),
];

pub(crate) fn parse(source: &str) -> Parsed<Script> {
    Parser {
        rest: source,
        depth: 0,
        commands: 0,
    }
    .script(None)
}

pub(super) fn word_of(parts: Vec<Part>) -> Word {
    Word { parts, range: 0..0 }
}

fn text_word(text: &str) -> Word {
    word_of(vec![Part::Text {
        text: text.into(),
        quoted: true,
    }])
}

fn simple(words: Vec<Word>) -> Command {
    CommandKind::Simple(Simple {
        words,
        assignments: Vec::new(),
    })
    .into()
}

fn sequence(commands: impl IntoIterator<Item = Command>) -> Parsed<Script> {
    let mut builder = ListBuilder::default();
    for command in commands {
        builder.command(command, false)?;
        builder.operator(Operator::End)?;
    }
    builder.finish()
}

fn output_of(script: Script) -> Part {
    Part::Substitution {
        script,
        quoted: true,
    }
}

fn in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    commands: usize,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, text: &str) -> bool {
        self.rest
            .strip_prefix(text)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len());
        self.take(end)
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn take_char(&mut self) -> &'a str {
        self.take(self.rest.chars().next().map_or(0, char::len_utf8))
    }

    fn until(&mut self, end: &str) -> Parsed<&'a str> {
        let inside;
        (inside, self.rest) = self
            .rest
            .split_once(end)
            .ok_or(ParseError::Unclosed("quote or comment"))?;
        Ok(inside)
    }

    fn skip_blanks(&mut self) -> Parsed<()> {
        loop {
            if self.eat("<#") {
                self.until("#>")?;
            } else if self.eat("#") {
                self.take_while(|c| c != '\n');
            } else if ![" ", "\t", "\r", ",", "`\n", "`\r\n"]
                .iter()
                .any(|blank| self.eat(blank))
            {
                return Ok(());
            }
        }
    }

    fn script(&mut self, closer: Option<&str>) -> Parsed<Script> {
        self.depth += 1;
        if self.depth > MAX_DEPTH / 2 {
            return Err(ParseError::TooDeep);
        }
        let mut builder = ListBuilder::default();
        loop {
            self.skip_blanks()?;
            if closer.map_or(self.rest.is_empty(), |closer| self.eat(closer)) {
                self.depth -= 1;
                return builder.finish();
            } else if let Some((_, operator)) = OPERATORS.iter().find(|(text, _)| self.eat(text)) {
                if builder.after_command() {
                    builder.operator(*operator)?;
                }
            } else if self.rest.is_empty() || self.rest.starts_with([')', '}']) {
                return Err(ParseError::Unclosed("bracket"));
            } else {
                if builder.after_command() {
                    builder.operator(Operator::End)?;
                }
                self.commands += 1;
                if self.commands > MAX_COMMANDS {
                    return Err(ParseError::TooMany);
                }
                builder.command(self.statement()?, false)?;
            }
        }
    }

    fn statement(&mut self) -> Parsed<Command> {
        let start = self.rest;
        // The type in `[string]$name = ...`.
        if self.eat("[") {
            self.take_while(|c| in_name(c) || "[].".contains(c));
        }
        if self.eat("$") {
            let name = self.variable_name();
            self.take_while(|c| c == ' ');
            if self.eat("=") {
                self.skip_blanks()?;
                let value = word_of(vec![output_of(sequence([self.command()?])?)]);
                let value = word_of(vec![Part::Array(vec![value])]);
                let assignments = vec![Assignment {
                    name,
                    appends: false,
                    value,
                }];
                return Ok(CommandKind::Simple(Simple {
                    assignments,
                    words: Vec::new(),
                })
                .into());
            }
        } else if let Some(compound) = self.compound()? {
            return Ok(compound);
        }
        self.rest = start;
        self.command()
    }

    fn compound(&mut self) -> Parsed<Option<Command>> {
        let keyword = self.take_while(in_name).to_lowercase();
        self.skip_blanks()?;
        match &*keyword {
            "foreach" if self.eat("($") => self.foreach().map(Some),
            "function" if self.rest.starts_with(in_name) => {
                let name = self.take_while(|c| in_name(c) || c == '-').to_owned();
                let body = Box::new(CommandKind::Group(self.block()?).into());
                Ok(Some(CommandKind::Function { name, body }.into()))
            }
            "if" if self.eat("(") => self.conditional().map(Some),
            _ => Ok(None),
        }
    }

    fn block(&mut self) -> Parsed<Script> {
        self.until("{")?;
        self.script(Some("}"))
    }

    /// An `elseif` is left to be read as a command whose block may run.
    fn conditional(&mut self) -> Parsed<Command> {
        let lone = self
            .rest
            .strip_prefix('$')
            .and_then(|rest| rest.split_once(')'));
        let condition = match lone.filter(|(name, _)| !name.is_empty() && name.chars().all(in_name))
        {
            // A script's switch is 1 or 0. As a sum, any other value leaves the answer open.
            Some((name, after)) => {
                self.rest = after;
                let switch = Part::Parameter {
                    name: name.to_uppercase(),
                    modifier: None,
                    quoted: true,
                };
                let sum = word_of([vec![switch], text_word("+0").parts].concat());
                sequence([CommandKind::Test(vec![sum]).into()])?
            }
            None => self.script(Some(")"))?,
        };
        let branches = vec![(condition, self.block()?)];
        let after = self.rest.trim_start().split(|c| !in_name(c)).next();
        let has_else = after.is_some_and(|word| word.eq_ignore_ascii_case("else"));
        let otherwise = if has_else {
            self.block()?
        } else {
            Script::default()
        };
        Ok(CommandKind::If {
            branches,
            otherwise,
        }
        .into())
    }

    fn foreach(&mut self) -> Parsed<Command> {
        let variable = self.variable_name();
        self.until("in")?;
        let items = Some(vec![word_of(vec![output_of(self.script(Some(")"))?)])]);
        let body = self.block()?;
        Ok(CommandKind::For {
            variable,
            items,
            body,
        }
        .into())
    }

    fn command(&mut self) -> Parsed<Command> {
        let is_call = self.eat("&") || self.eat(". ");
        let is_expression = !is_call
            && self
                .rest
                .starts_with(|c: char| c.is_ascii_digit() || "$\"'@(".contains(c));
        let mut words = Vec::from_iter(is_expression.then(|| text_word("Write-Output")));
        let (mut redirects, mut blocks) = (Vec::new(), Vec::new());
        loop {
            self.skip_blanks()?;
            let start = self.rest;
            if start.is_empty() || start.starts_with(['\n', ';', '|', ')', '}', '&']) {
                break;
            } else if self.eat("{") || self.eat("@{") {
                blocks.push(self.script(Some("}"))?);
                words.push(text_word(&start[..start.len() - self.rest.len()]));
            } else if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else {
                words.push(self.word()?);
            }
        }
        let mut command = if blocks.is_empty() {
            simple(words)
        } else {
            with_blocks(words, blocks)?
        };
        command.redirects = redirects;
        Ok(command)
    }

    fn redirect(&mut self) -> Parsed<Option<Redirect>> {
        let start = self.rest;
        let descriptor = self
            .take_while(|c| c.is_ascii_digit() || c == '*')
            .parse()
            .ok();
        let kinds = [
            (">>", RedirectKind::Append),
            (">&", RedirectKind::Duplicate),
            (">", RedirectKind::Write),
        ];
        let Some((_, kind)) = kinds.into_iter().find(|(text, _)| self.eat(text)) else {
            self.rest = start;
            return Ok(None);
        };
        self.skip_blanks()?;
        let target = self.word()?;
        Ok(Some(Redirect {
            descriptor,
            kind,
            target,
        }))
    }
}

fn with_blocks(words: Vec<Word>, blocks: Vec<Script>) -> Parsed<Command> {
    let program = words.first().and_then(Word::literal).unwrap_or_default();
    if any_of("Where-Object|where|[?]", &program) {
        return Ok(simple(words));
    }
    let first = if any_of("ForEach-Object|foreach|%", &program) {
        simple(vec![text_word("read"), text_word("_")])
    } else {
        simple(words)
    };
    let arm = |body| Arm {
        body,
        ..Arm::default()
    };
    let maybe = CommandKind::Case {
        subject: Word::default(),
        arms: blocks.into_iter().map(arm).collect(),
    };
    Ok(CommandKind::Group(sequence([first, maybe.into()])?).into())
}
