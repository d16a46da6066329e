//! Whether a file's `if` holds, as far as the arguments of the call or the disk can tell.

use super::inputs::variable_at;
use super::tokens::Token::{self, Mark, Name, Text};
use super::values::evaluate;
use super::{Program, has_name};
use crate::command_guard::options::among;
use crate::command_guard::trace::Tracer;
use crate::command_guard::trace::symbolic::is_known;

pub(super) const EXISTS: &str = "exists existsSync isdir isfile is_dir is_file pathExistsSync";
/// The usual names for a program's parsed arguments, and for the first of them.
const PARSED: &str = "args argv opts options flags values";
const CHOSEN: &str = "cmd command subcommand action mode arg";

pub(super) fn holds(
    tracer: &Tracer<'_>,
    condition: &[Token<'_>],
    program: &Program<'_>,
) -> Option<bool> {
    let is_negation = |token: &Token<'_>| matches!(token, Mark('!') | Name("not"));
    let negated = condition.iter().any(is_negation);
    let plain: Vec<_> = condition
        .iter()
        .copied()
        .filter(|it| !is_negation(it))
        .collect();
    let is_joined =
        has_name(&plain, "and or") || plain.iter().any(|it| matches!(it, Mark('&' | '|')));
    let answer = match plain[..] {
        [Name(flag)] => *program.flags.get(flag)?,
        _ if program.is_imported
            && (has_name(&plain, "__name__")
                || (has_name(&plain, "require import") && has_name(&plain, "main argv"))) =>
        {
            false
        }
        _ if has_name(&plain, EXISTS) && !is_joined => {
            // What is missing now may be made before the test.
            tracer
                .exists(&evaluate(tracer, &plain, program))
                .then_some(true)?
        }
        _ if !is_joined
            && !program.text.contains("dotenv")
            && let Some((name, rest)) = variable_at(&plain) =>
        {
            let value = match tracer.state().variables().get(name) {
                Some(value) => value.concat(),
                None => std::env::var_os(name).is_none().then(String::new)?,
            };
            match *rest {
                _ if !is_known(&value) || rest.contains(&Mark(',')) => return None,
                [] | [Mark(')' | ']')] => !value.is_empty(),
                [.., Mark('='), Text(wanted, _)] => value == wanted,
                _ => return None,
            }
        }
        _ if negated && is_joined => return None,
        _ if has_name(&plain, PARSED) || has_name(&plain, CHOSEN) => is_given(&plain, program)?,
        _ => return None,
    };
    Some(answer != negated)
}

/// Whether the call has one of the words or flags that `tokens` name.
pub(super) fn is_given(tokens: &[Token<'_>], program: &Program<'_>) -> Option<bool> {
    let texts = tokens.iter().filter_map(|token| match token {
        Text(text, _) => Some((*text).to_owned()),
        _ => None,
    });
    let mut wanted: Vec<_> = texts.collect();
    if wanted.is_empty() {
        wanted.extend(tokens.windows(3).filter_map(|three| match three {
            [Name(owner), Mark('.'), Name(flag)] if among(PARSED, owner) && *flag != "length" => {
                Some((*flag).to_owned())
            }
            _ => None,
        }));
    }
    let args = program.args.filter(|_| !wanted.is_empty())?;
    Some(
        args.iter()
            .any(|arg| wanted.iter().any(|word| is_same_word(arg, word))),
    )
}

/// `--dry-run`, `dry_run` and `dryRun` are one word.
pub(super) fn is_same_word(arg: &str, word: &str) -> bool {
    let bare = |text: &str| {
        text.split('=')
            .next()
            .unwrap_or(text)
            .replace(['-', '_'], "")
            .to_lowercase()
    };
    bare(arg) == bare(word)
}
