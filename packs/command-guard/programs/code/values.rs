//! The paths and strings that the expressions of a short program stand for.

use super::tokens::{Token, arguments, expression, receiver};
use super::{Program, has_name};
use crate::command_guard::effect::Test;
use crate::command_guard::options::among;
use crate::command_guard::trace::symbolic::UNKNOWN;
use crate::command_guard::trace::{Traced, Tracer};

/// Names that leave a path as it is, or join its parts.
const PLUMBING: &str = "os path pathlib Path join resolve expanduser abspath realpath str process \
    env environ get getenv File Dir expand_path ENV require await split shlex glob iglob rglob globSync";

/// Whether what follows a variable takes a part of it, as `.parent` does.
fn is_member_unknown(after: &[Token<'_>]) -> bool {
    matches!(after, [Token::Mark('.'), member, ..] if !matches!(member, Token::Name("glob" | "rglob" | "split")))
}

/// Gives a loop's variable its values, if a loop begins at token number `at`.
pub(super) fn bind_loop(
    tracer: &mut Tracer<'_>,
    program: &mut Program<'_>,
    at: usize,
) -> Traced<()> {
    use Token::{Mark, Name};
    let (before, rest) = program.tokens.split_at(at);
    let (name, items) = match rest {
        [Name("for"), Name(name), Name("in"), items @ ..]
        | [
            Name("for"),
            Mark('('),
            Name(_),
            Name(name),
            Name("of"),
            items @ ..,
        ] => (*name, expression(items, ":;\n")),
        [Mark('.'), Name("forEach"), Mark('('), Name(name), ..]
        | [
            Mark('.'),
            Name("forEach"),
            Mark('('),
            Mark('('),
            Name(name),
            ..,
        ] => (*name, receiver(before)),
        _ => return Ok(()),
    };
    tracer.spend(items.len() * 16)?;
    // A condition may spare any of the items.
    let value = if program.has_conditions {
        UNKNOWN.into()
    } else {
        each_of(tracer, items, program)?
    };
    program.values.insert(name, value);
    Ok(())
}

/// As [`evaluate`], where a list or a glob stands for each of its paths.
pub(super) fn each_of(
    tracer: &mut Tracer<'_>,
    expression: &[Token<'_>],
    program: &Program<'_>,
) -> Traced<String> {
    if let [Token::Mark('[' | '('), list @ ..] = expression {
        let items: Vec<_> = arguments(list)
            .iter()
            .map(|item| evaluate(tracer, item, program))
            .collect();
        return Ok(tracer.as_one(&items));
    }
    let value = evaluate(tracer, expression, program);
    let calls = |names| has_name(expression, names);
    let deep = value
        .split_once("/**/")
        .or(value.rsplit_once('/').filter(|_| calls("rglob")));
    Ok(match deep {
        _ if !calls("glob iglob rglob globSync") => value,
        Some((root, name)) => tracer.found(
            &[root],
            1..usize::MAX,
            Test::All(vec![Test::Name(name.into()), Test::Acts]),
        ),
        None => {
            let paths = tracer.glob(&value)?;
            tracer.as_one(&paths)
        }
    })
}

/// The value of an expression that is built of strings, paths and earlier variables.
pub(super) fn evaluate(
    tracer: &Tracer<'_>,
    expression: &[Token<'_>],
    program: &Program<'_>,
) -> String {
    let is_sum = expression.contains(&Token::Mark('+'));
    let is_home = |token: &Token<'_>| matches!(token, Token::Text("HOME", _));
    let mut pieces = Vec::new();
    for (at, token) in expression.iter().enumerate() {
        let earlier = &expression[at.saturating_sub(2)..at];
        match *token {
            Token::Text("HOME", _) | Token::Name("HOME" | "home" | "homedir")
                if !program.values.contains_key("home") =>
            {
                pieces.push(tracer.home());
            }
            Token::Text(..) if earlier.contains(&Token::Name("require")) => {}
            Token::Text(text, fills) => pieces.push(string_value(tracer, text, fills, program)),
            Token::Name(name)
                if program.values.contains_key(name)
                    && !is_member_unknown(&expression[at + 1..]) =>
            {
                pieces.push(program.values[name].clone());
            }
            Token::Name("cwd" | "getcwd" | "__dirname") => {
                pieces.push(tracer.state().cwd().to_owned());
            }
            Token::Name(name) if !among(PLUMBING, name) => return UNKNOWN.into(),
            Token::Name("environ" | "getenv") if !expression.iter().any(is_home) => {
                return UNKNOWN.into();
            }
            _ => {}
        }
    }
    let value = pieces.join(if is_sum { "" } else { "/" });
    if value.is_empty() {
        UNKNOWN.into()
    } else {
        value
    }
}

fn string_value(tracer: &Tracer<'_>, text: &str, fills: bool, program: &Program<'_>) -> String {
    let text = text
        .replace("\\n", "\n")
        .replace("\\\"", "\"")
        .replace("\\'", "'");
    if !fills {
        return tracer.with_home(&text);
    }
    let text = text.replace("${", "{");
    let mut pieces = text.split('{');
    let mut value = pieces.next().unwrap_or_default().to_owned();
    for (name, after) in pieces.map(|piece| piece.split_once('}').unwrap_or(("", piece))) {
        let known = program.values.get(name).filter(|value| value.len() < 4096);
        let home = || name.to_lowercase().contains("home").then(|| tracer.home());
        let filled = known.cloned().or_else(home);
        value.extend([filled.as_deref().unwrap_or(UNKNOWN), after]);
    }
    value
}
