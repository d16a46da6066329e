//! The paths and strings that the expressions of a short program stand for.

use std::path::Path;

use super::branches::EXISTS;
use super::inputs::{given, variable_at};
use super::tokens::{Token, arguments, expression, receiver};
use super::{Program, has_name};
use crate::command_guard::effect::Test;
use crate::command_guard::options::among;
use crate::command_guard::paths::file_name;
use crate::command_guard::trace::glob::escape;
use crate::command_guard::trace::symbolic::{UNKNOWN, is_known};
use crate::command_guard::trace::{Traced, Tracer};
use crate::shared::fs::slashed;

/// How far, in tokens, a condition is taken to belong to the loop before it.
const LONGEST_LOOP: usize = 96;

/// Parts the items of a list, or the values that a loop's variable takes.
pub(super) const AND: &str = "\u{1f}";
const MOST_ITEMS: usize = 64;
const LISTS_NAMES: &str = "listdir readdirSync readdir";

/// Names that leave a path as it is, or join its parts.
const PLUMBING: &str = "os path pathlib Path join resolve expanduser abspath realpath str process \
    env environ get getenv File Dir expand_path ENV require await split shlex glob iglob rglob globSync \
    sys fs absolute joinpath fileURLToPath text iterdir listdir readdirSync readdir sorted list new";

/// Whether what follows a variable takes a part of it, as `.name` does.
fn is_member_unknown(after: &[Token<'_>]) -> bool {
    matches!(after, [Token::Mark('.'), member, ..] if !matches!(member, Token::Name(name) if among("glob rglob split parent parents resolve joinpath expanduser iterdir", name) || among(EXISTS, name)))
}

/// Gives a loop's variable its values, if a loop begins at token number `at`.
pub(super) fn bind_loop(
    tracer: &mut Tracer<'_>,
    program: &mut Program<'_>,
    at: usize,
) -> Traced<()> {
    use Token::{Mark, Name};
    let (before, rest) = program.source.tokens.split_at(at);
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
        [
            Mark('.'),
            Name("forEach" | "map"),
            Mark('('),
            Name(name),
            ..,
        ]
        | [
            Mark('.'),
            Name("forEach" | "map"),
            Mark('('),
            Mark('('),
            Name(name),
            ..,
        ]
        | [
            Mark('.'),
            Name("each"),
            Name("do") | Mark('{'),
            Mark('|'),
            Name(name),
            Mark('|'),
            ..,
        ] => (*name, receiver(before)),
        _ => return Ok(()),
    };
    tracer.spend(items.len() * 16)?;
    // A condition may spare any of the items.
    let near = &rest[..rest.len().min(LONGEST_LOOP)];
    let mut conditions = near
        .split(|token| matches!(token, Name("if") | Mark('&' | '?')))
        .skip(1);
    let may_spare = |condition: &[Token<'_>]| {
        let is_switch = (1..=4).contains(&condition.len())
            && !has_name(near, "endsWith startsWith")
            && !condition.contains(&Name(name));
        !is_switch && !has_name(condition, EXISTS) && !has_name(condition, "__name__ main")
    };
    let value = if conditions.any(|after| {
        may_spare(match after {
            [Mark('('), inside @ ..] => expression(inside, ""),
            _ => expression(after, ":\n"),
        })
    }) {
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
    if let [Token::Mark('[' | '('), list @ ..] = expression
        && super::tokens::expression(list, "").len() + 1 >= list.len()
    {
        let items: Vec<_> = arguments(list)
            .iter()
            .map(|item| evaluate(tracer, item, program))
            .collect();
        return Ok(items.join(AND));
    }
    let value = evaluate(tracer, expression, program);
    let calls = |names| has_name(expression, names);
    if calls(LISTS_NAMES) || calls("iterdir") {
        let paths = tracer.glob(&format!("{}/*", escape(&value)))?;
        let item = |path: &String| {
            if calls("iterdir") {
                path.clone()
            } else {
                file_name(path).to_owned()
            }
        };
        return Ok(paths
            .iter()
            .take(MOST_ITEMS)
            .map(item)
            .collect::<Vec<_>>()
            .join(AND));
    }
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
    use Token::{Mark, Name, Text};
    if let Some(value) = with_default(tracer, expression, program) {
        return value;
    }
    let is_home = |token: &Token<'_>| matches!(token, Text("HOME", _));
    // Pieces are parts of a path, unless a `+` stands between them.
    let (mut value, mut joint, mut at) = (String::new(), "", 0);
    while let Some(token) = expression.get(at) {
        let (earlier, after) = (&expression[at.saturating_sub(2)..at], &expression[at + 1..]);
        at += 1;
        let piece = match (*token, after) {
            (Text("HOME", _) | Name("HOME" | "home" | "homedir"), _)
                if !program.values.contains_key("home") =>
            {
                tracer.home()
            }
            (Text(..), _) if earlier.contains(&Name("require")) => continue,
            (Text(text, fills), _) => string_value(tracer, text, fills, program),
            (Name(name), _) if let Some((value, length)) = given(name, after, program) => {
                at += length;
                value
            }
            (Name("dirname"), [Mark('('), inside @ ..]) => {
                let inside = super::tokens::expression(inside, "");
                at += inside.len() + 1;
                above(&evaluate(tracer, inside, program), 1)
            }
            (Name("parent"), _) if earlier.last() == Some(&Mark('.')) => {
                value = above(&value, 1);
                continue;
            }
            (Name("parents"), [Mark('['), Name(levels), ..])
                if let Ok(levels) = levels.parse::<u8>() =>
            {
                (value, at) = (above(&value, usize::from(levels) + 1), at + 2);
                continue;
            }

            (Name(name), _)
                if program.values.contains_key(name)
                    && earlier.last() != Some(&Mark('.'))
                    && !is_member_unknown(after) =>
            {
                program.values[name].clone()
            }
            (Name("cwd" | "getcwd" | "__dirname"), _) => tracer.state().cwd().to_owned(),
            (Name(name), _) if !among(PLUMBING, name) && !among(EXISTS, name) => {
                return UNKNOWN.into();
            }
            (Name("environ" | "getenv"), _) if !expression.iter().any(is_home) => {
                return UNKNOWN.into();
            }
            (Mark('+'), _) => {
                joint = "";
                continue;
            }
            // A choice between two values, or a text with blanks to fill.
            (Mark('|' | '?' | '%'), _) => return UNKNOWN.into(),
            _ => continue,
        };
        let pairs = value.split(AND).flat_map(|front| {
            piece
                .split(AND)
                .map(move |back| [front, joint, back].concat())
        });
        value = pairs.take(MOST_ITEMS).collect::<Vec<_>>().join(AND);
        // Python joins strings that stand side by side.
        let next = after.iter().find(|it| **it != Mark('\n'));
        joint = if matches!((token, next), (Text(..), Some(Text(..)))) {
            ""
        } else {
            "/"
        };
    }
    if value.is_empty() {
        UNKNOWN.into()
    } else {
        value
    }
}

/// A variable that the call sets, or an argument, or else the default that follows it.
fn with_default(
    tracer: &Tracer<'_>,
    expression: &[Token<'_>],
    program: &Program<'_>,
) -> Option<String> {
    use Token::{Mark, Name};
    let (given, rest) = match (variable_at(expression), expression) {
        (Some(("HOME", _)), _) => return None,
        (Some((name, rest)), _) => {
            let given = tracer.state().variables().get(name).map(|it| it.concat());
            (
                given.or_else(|| std::env::var_os(name).map(|_| UNKNOWN.into())),
                rest,
            )
        }
        (
            _,
            [
                Name("process"),
                _,
                Name("argv"),
                _,
                Name(number),
                _,
                rest @ ..,
            ],
        ) => (
            program
                .args?
                .get(number.parse::<usize>().ok()?.checked_sub(2)?)
                .cloned(),
            rest,
        ),
        _ => return None,
    };
    match rest {
        [] | [Mark(']' | ')')] => given,
        [Mark(','), default @ .., Mark(')')] | [Mark('|' | '?'), Mark('|' | '?'), default @ ..] => {
            // `.env` may set the variable.
            given.or_else(|| {
                (!program.text.contains("dotenv")).then(|| evaluate(tracer, default, program))
            })
        }
        _ => None,
    }
}

fn above(path: &str, levels: usize) -> String {
    let above = Path::new(path)
        .ancestors()
        .nth(levels)
        .filter(|_| is_known(path));
    above.map_or(UNKNOWN.into(), slashed)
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
        if let Some(items) = known.filter(|it| it.contains(AND) && text.matches('{').count() == 1) {
            return items
                .split(AND)
                .map(|item| [&value, item, after].concat())
                .collect::<Vec<_>>()
                .join(AND);
        }
        let home =
            || (name.to_lowercase().contains("home") && !program.is_file()).then(|| tracer.home());
        let filled = known.cloned().or_else(home);
        value.extend([filled.as_deref().unwrap_or(UNKNOWN), after]);
    }
    value
}
