//! Going through a program in the order in which it runs: statements, branches and calls of its functions.

use std::ops::Range;

use super::blocks::{Block, Kind};
use super::tokens::Token::{self, Mark, Name, Text};
use super::tokens::{self, Syntax, arguments, expression};
use super::{Entry, Program, branches, calls, follow_file, has_name, imports, inputs, values};
use crate::command_guard::options::among;
use crate::command_guard::trace::symbolic::UNKNOWN;
use crate::command_guard::trace::{Traced, Tracer};
use crate::shared::shell::{MAX_DEPTH, ParseError};

/// Begins the value of an argument that is given by name, as `NAME=VALUE`.
const NAMED: &str = "\u{1e}";

impl<'a> Program<'a> {
    pub(super) fn walk(&mut self, tracer: &mut Tracer<'_>, range: Range<usize>) -> Traced<()> {
        anyhow::ensure!(self.depth < MAX_DEPTH, ParseError::TooDeep);
        tracer.spend(range.len())?;
        self.depth += 1;
        let tokens = &self.source.tokens;
        // Whether a branch of the latest `if` is sure to have been taken.
        let (mut at, mut taken) = (range.start, false);
        while at < range.end {
            let Some(Block { kind, head, body }) = self.source.block_at(at) else {
                self.statement(tracer, at)?;
                at += 1;
                continue;
            };
            at = body.end.max(at + 1);
            taken &= kind == Kind::Else;
            let runs = match kind {
                Kind::Function(_) => Some(false),
                Kind::Callback { runs } => (!runs).then_some(false),
                Kind::Else if taken => Some(false),
                Kind::Case => branches::is_given(&tokens[head], self),
                Kind::If | Kind::Else => {
                    self.walk(tracer, head.clone())?;
                    branches::holds(tracer, &tokens[head], self)
                }
            };
            if runs != Some(false) {
                self.walk(tracer, body.clone())?;
            }
            taken |= runs == Some(true);
            if runs == Some(true) && has_name(&tokens[body], "return exit raise throw") {
                break;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn statement(&mut self, tracer: &mut Tracer<'_>, at: usize) -> Traced<()> {
        values::bind_loop(tracer, self, at)?;
        inputs::note_loop_over_text(tracer, self, at);
        let (before, rest) = self.source.tokens.split_at(at);
        match *rest {
            [Name(_), Mark('='), Mark('=' | '>'), ..] => {}
            // A keyword argument, or a field.
            [Name(_), Mark('='), ..]
                if self.is_file() && matches!(before.last(), Some(Mark('(' | ',' | '.'))) => {}
            [Name(name), Mark('='), ref rest @ ..] => {
                self.assign(tracer, name, expression(rest, ";\n,"))?;
            }
            // `NAME: TYPE = VALUE`, and `const [NAME] = VALUES`.
            [Name(name), Mark(':'), Name(_), Mark('='), ref rest @ ..]
                if !matches!(before.last(), Some(Mark('(' | ','))) =>
            {
                self.assign(tracer, name, expression(rest, ";\n,"))?;
            }
            [
                Name(_),
                Mark('['),
                Name(name),
                Mark(']' | ','),
                ref rest @ ..,
            ] if has_name(expression(rest, ";\n"), "argv") => {
                let first = self.args.and_then(|args| args.first());
                self.values
                    .insert(name, first.map_or(UNKNOWN, String::as_str).to_owned());
            }
            [Name("as"), Name(name), ..] => {
                self.values.insert(name, UNKNOWN.into());
                self.holders
                    .extend(has_name(tokens::receiver(before), "open").then_some(name));
            }
            [Name("typer"), _, Name("run"), _, Name(name), ..] => self.call(tracer, name, &[])?,
            [Name("add_argument"), Mark('('), ref rest @ ..] => {
                inputs::declare(tracer, self, &arguments(rest));
            }
            [Name(name), Mark('('), ref rest @ ..]
                if self.functions.contains_key(name) && is_own_call(before) =>
            {
                let values = self.values_of(tracer, rest)?;
                self.call(tracer, name, &values)?;
            }
            [Name(name), Mark('('), ref rest @ ..]
                if let Some(file) = imports::file_of(self, before, name) =>
            {
                let values = self.values_of(tracer, rest)?;
                if self.followed.len() < imports::MOST_CALLS
                    && self.followed.insert(format!("{name}{values:?}"))
                {
                    let syntax =
                        Syntax::of(&file.extension().unwrap_or_default().to_string_lossy());
                    follow_file(
                        tracer,
                        syntax,
                        &file,
                        Entry::Import(name, &values),
                        self.args.unwrap_or_default(),
                    )?;
                }
                // The project's own `run` or `query` most likely does what a library's would.
                calls::follow_call(tracer, self, at)?;
            }
            [Name(_), Mark('(') | Text(..) | Name("glob"), ..] | [Mark('$'), Text(..), ..] => {
                calls::follow_call(tracer, self, at)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn assign(
        &mut self,
        tracer: &mut Tracer<'_>,
        name: &'a str,
        tokens: &[Token<'_>],
    ) -> Traced<()> {
        let value = values::each_of(tracer, tokens, self)?;
        tracer.spend(value.len())?;
        let shown = inputs::shown(tracer, tokens, self);
        self.settings.insert(name, shown);
        let is_summary = has_name(tokens, "keys length len includes test in count get")
            || tokens.last() != Some(&Mark(')'));
        if (has_name(tokens, calls::READS) && !is_summary) || inputs::passes_text_on(tokens, self) {
            self.holders.insert(name);
        } else {
            self.holders.remove(name);
        }
        if let [Name(truth @ ("True" | "true" | "False" | "false"))] = tokens
            && !name.contains(char::is_lowercase)
        {
            self.flags.insert(name, truth.starts_with(['T', 't']));
        } else if has_name(tokens, "includes in") {
            self.flags
                .extend(branches::holds(tracer, tokens, self).map(|holds| (name, holds)));
        }
        // A script's own idea of its folder is built in ways that are not all followed.
        if !among("__dirname __filename", name) {
            self.values.insert(name, value);
        }
        Ok(())
    }

    /// The values of the arguments that `tokens` begins with.
    fn values_of(&self, tracer: &mut Tracer<'_>, tokens: &[Token<'_>]) -> Traced<Vec<String>> {
        arguments(tokens)
            .iter()
            .map(|it| match it {
                [Name(name), Mark('='), value @ ..] => {
                    Ok(format!("{NAMED}{name}={}", self.value_of(tracer, value)?))
                }
                value => self.value_of(tracer, value),
            })
            .collect()
    }

    fn value_of(&self, tracer: &mut Tracer<'_>, tokens: &[Token<'_>]) -> Traced<String> {
        match tokens {
            [Name(truth @ ("True" | "true" | "False" | "false"))] => {
                Ok(format!("{UNKNOWN}{}", truth.to_lowercase()))
            }
            _ => values::each_of(tracer, tokens, self),
        }
    }

    pub(super) fn call(
        &mut self,
        tracer: &mut Tracer<'_>,
        name: &str,
        args: &[String],
    ) -> Traced<()> {
        let Some((name, function)) = self.functions.remove_entry(name) else {
            return Ok(());
        };
        tracer.spend(self.values.values().map(|value| value.len() + 32).sum())?;
        let (mut inner, outer_flags) = (self.values.clone(), self.flags.clone());
        let mut parameters = arguments(&self.source.tokens[function.head.clone()]);
        parameters.retain(|parameter| *parameter != [Name("self")]);
        for (number, parameter) in parameters.iter().enumerate() {
            match parameter {
                [Name(name), rest @ ..] => {
                    let by_name = args.iter().find_map(|it| {
                        it.strip_prefix(NAMED)?
                            .strip_prefix(name)?
                            .strip_prefix('=')
                    });
                    let given = by_name.or(args
                        .get(number)
                        .filter(|it| !it.starts_with(NAMED))
                        .map(String::as_str));
                    let value = match (given, rest) {
                        (Some(given), _) => given.to_owned(),
                        // A library for command lines fills in the parameters of the function that it calls.
                        (None, [Mark('='), default @ ..] | [_, _, Mark('='), default @ ..])
                            if !has_name(&self.source.tokens, "click typer fire") =>
                        {
                            self.value_of(tracer, default)?
                        }
                        _ => UNKNOWN.into(),
                    };
                    if let Some(truth) = value.strip_prefix(UNKNOWN).and_then(|it| it.parse().ok())
                    {
                        self.flags.insert(name, truth);
                    }
                    inner.insert(name, value);
                }
                [Mark('*'), Name(name)] | [Mark('.'), _, _, Name(name)] => drop(inner.insert(
                    name,
                    args.get(number..).unwrap_or_default().join(values::AND),
                )),
                _ => {}
            }
        }
        let outer = std::mem::replace(&mut self.values, inner);
        self.walk(tracer, function.body.clone())?;
        (self.values, self.flags) = (outer, outer_flags);
        self.functions.insert(name, function);
        Ok(())
    }

    /// Makes the line of token number `at` the current command.
    pub(super) fn begin_line(&self, tracer: &mut Tracer<'_>, at: usize) {
        if self.is_file() {
            let offset = self.source.offsets[at];
            let start = self.text[..offset].rfind('\n').map_or(0, |end| end + 1);
            tracer.move_to_offset(offset);
            tracer.begin(&[self.text[start..].lines().next().unwrap_or_default().trim()]);
        }
    }
}

/// Whether a call is of the file's own function, and not of a namesake in a library.
fn is_own_call(before: &[Token<'_>]) -> bool {
    !matches!(before, [.., Name(owner), Mark('.')] if !among("self this", owner))
}
