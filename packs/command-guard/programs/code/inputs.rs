//! What a program is given from outside: its arguments, its environment and its own path.

use super::blocks::Source;
use super::tokens::Token::{self, Mark, Name, Text};
use super::tokens::{Syntax, expression, tokens};
use super::values::{AND, evaluate};
use super::{Program, has_name};
use crate::command_guard::options::{Options, among};
use crate::command_guard::trace::Tracer;
use crate::command_guard::trace::symbolic::{UNKNOWN, is_placeholder};

/// Notes that the program takes variables from `.env`, if it does.
pub(super) fn load_settings(tracer: &mut Tracer<'_>, source: &Source<'_>) {
    let is_dotenv = |token: &Token<'_>| matches!(token, Text("dotenv" | "dotenv/config", _));
    if has_name(&source.tokens, "load_dotenv") || source.tokens.iter().any(is_dotenv) {
        let text = tracer.contents(".env", None);
        tracer.state_mut().load(text);
    }
}

/// The name in a lookup such as `os.environ["NAME"]` that `tokens` begins with, and what follows the name.
pub(super) fn variable_at<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(&'a str, &'t [Token<'a>])> {
    match tokens {
        [Name("os" | "process"), Mark('.'), rest @ ..] => variable_at(rest),
        [
            Name("environ" | "env"),
            Mark('.'),
            Name("get"),
            _,
            Text(name, _),
            rest @ ..,
        ]
        | [
            Name("environ" | "getenv" | "env"),
            Mark('[' | '('),
            Text(name, _),
            rest @ ..,
        ]
        | [Name("env"), Mark('.'), Name(name), rest @ ..] => Some((name, rest)),
        _ => None,
    }
}

/// The argument, or the path beside the program, that `name` and the start of `after` stand for,
/// and how many tokens of `after` belong to it.
pub(super) fn given(
    name: &str,
    after: &[Token<'_>],
    program: &Program<'_>,
) -> Option<(String, usize)> {
    let or_unknown = |value: Option<&String>| value.map_or(UNKNOWN, String::as_str).to_owned();
    Some(match (name, after) {
        ("import", [Mark('.'), Name("meta"), Mark('.'), Name(part), ..]) => {
            let name = if matches!(*part, "dirname" | "dir") {
                "__dirname"
            } else {
                "__file__"
            };
            (or_unknown(program.values.get(name)), 4)
        }
        ("URL", [_, Text(path, _), Mark(','), Name("import"), _, _, _, _, ..]) => {
            (format!("{}/{path}", program.values.get("__dirname")?), 8)
        }
        ("expand_path", [_, Text(path, _), Mark(','), Text(folder, _), ..]) => {
            (format!("{folder}/{path}"), 4)
        }
        ("args", [Mark('.'), Name(name), ..]) => (program.parsed.get(*name)?.clone(), 2),
        (
            "argv",
            [Mark('['), Name("1"), Mark(':'), Mark(']'), ..]
            | [Mark('.'), Name("slice"), _, Name("2"), ..],
        ) => (
            program.args.map_or(UNKNOWN.into(), |args| args.join(AND)),
            4,
        ),
        ("argv", [Mark('['), Name(number), Mark(']'), ..]) => {
            let own = if program.source.syntax == Syntax::Python {
                1
            } else {
                2
            };
            let at = number.parse::<usize>().ok()?.checked_sub(own);
            (
                or_unknown(program.args.zip(at).and_then(|(args, at)| args.get(at))),
                3,
            )
        }
        _ => return None,
    })
}

/// Names that leave all the values in a file's text.
const KEEPS_VALUES: &str = "json JSON yaml toml tomllib dotenv load loads safe_load parse read readlines splitlines split \
    strip rstrip trim toString decode items entries values Object dict open encoding await";

/// Whether an expression is a file's text, at most parsed or split.
pub(super) fn passes_text_on(tokens: &[Token<'_>], program: &Program<'_>) -> bool {
    let is_text = |token: &Token<'_>| matches!(token, Name(name) if *name == "open" || program.holders.contains(name));
    tokens.iter().any(is_text)
        && tokens.iter().all(|token| match token {
            Name(name) => among(KEEPS_VALUES, name) || is_text(token),
            Mark(mark) => "().,=".contains(*mark),
            Text(text, _) => *text != "=",
        })
}

/// Notes a loop at token number `at` that takes each line or value of a file, or each variable, in turn, with no condition.
pub(super) fn note_loop_over_text(tracer: &mut Tracer<'_>, program: &mut Program<'_>, at: usize) {
    let rest = &program.source.tokens[at..];
    let (name, items) = match rest {
        [Name("for"), Name(name @ "line"), Name("in"), items @ ..]
        | [
            Name("for"),
            Name(_),
            Mark(','),
            Name(name),
            Name("in"),
            items @ ..,
        ]
        | [
            Name("for"),
            _,
            _,
            Name(name @ "line"),
            Name("of"),
            items @ ..,
        ]
        | [
            Name("for"),
            _,
            _,
            Mark('['),
            _,
            _,
            Name(name),
            _,
            Name("of"),
            items @ ..,
        ] => (*name, expression(items, ":\n")),
        _ => return,
    };
    if has_name(&rest[..rest.len().min(64)], "if filter") {
    } else if passes_text_on(items, program) {
        program.holders.insert(name);
    } else if has_name(items, "os process") && has_name(items, "environ env") {
        program.settings.insert(name, tracer.environment().output);
    }
}

/// What printing `argument` shows of the environment, and of the files that have been read.
pub(super) fn shown(
    tracer: &mut Tracer<'_>,
    argument: &[Token<'_>],
    program: &Program<'_>,
) -> String {
    let mut shown = String::new();
    for term in argument.split(|token| *token == Mark('+')) {
        let term = match term {
            [
                Name("JSON" | "json"),
                _,
                Name("stringify" | "dumps"),
                _,
                inside @ ..,
            ]
            | [Name("dict" | "str"), Mark('('), inside @ ..] => expression(inside, ","),
            term => term,
        };
        shown += &match (variable_at(term), term) {
            (Some((name, [] | [Mark(']' | ')')])), _) => {
                tracer.variable(name).unwrap_or_default().concat()
            }
            (_, [Name("os" | "process"), _, Name("environ" | "env")]) => {
                tracer.environment().output
            }
            (_, [.., Name("parsed")]) if program.text.contains("dotenv") => {
                tracer.contents(".env", None)
            }
            (_, [Name(held)] | [Name(held), Mark('.'), ..])
                if program.holders.contains(held) && passes_text_on(term, program) =>
            {
                program.read.clone()
            }
            (_, [Name(name)]) => program.settings.get(name).cloned().unwrap_or_default(),
            (_, [Text(text, true)]) => {
                let blanks = text
                    .split('{')
                    .skip(1)
                    .filter_map(|it| Some(it.split_once('}')?.0));
                blanks
                    .map(|it| self::shown(tracer, &tokens(it, Syntax::Other).0, program))
                    .collect()
            }
            _ => continue,
        };
    }
    // Only where it came from matters, so it cannot grow from one assignment to the next.
    shown.matches(is_placeholder).take(16).collect()
}

/// Gives an argument that `add_argument` declares its value from the call, or else its default.
pub(super) fn declare(tracer: &Tracer<'_>, program: &mut Program<'_>, parts: &[&[Token<'_>]]) {
    let names = parts.iter().filter_map(|part| match part {
        [Text(name, _)] => Some(*name),
        _ => None,
    });
    let names: Vec<_> = names.collect();
    let (Some(name), Some(args)) = (names.iter().max_by_key(|it| it.len()), program.args) else {
        return;
    };
    let options = Options::parse(args, "");
    let given = if name.starts_with('-') {
        options.value(&names.join(" "))
    } else {
        // With several operands, or one after a flag, it is not known which is which.
        match options.operands[..] {
            [only] if options.doubtful.is_empty() && !program.text.contains("subparsers") => {
                Some(only)
            }
            [] => None,
            _ => Some(UNKNOWN),
        }
    };
    let default = || {
        parts.iter().find_map(|part| match part {
            [Name("default"), _, value @ ..] => Some(evaluate(tracer, value, program)),
            _ => None,
        })
    };
    if let Some(value) = given.map(String::from).or_else(default) {
        program
            .parsed
            .insert(name.trim_start_matches('-').replace('-', "_"), value);
    }
}
