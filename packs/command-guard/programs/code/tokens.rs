//! Just enough of Python, JavaScript, Ruby, Perl and PHP to tell their calls from their strings.

use crate::command_guard::rulebook::any_of;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Name(&'a str),
    /// What stands between the quotes, and whether braces in it are filled in.
    Text(&'a str, bool),
    Mark(char),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::command_guard) enum Syntax {
    Python,
    JavaScript,
    /// Another language, or a few lines in any. Each call in them is taken to run.
    Other,
}

impl Syntax {
    /// From the name of an interpreter, or the ending of a file's name.
    pub fn of(name: &str) -> Self {
        match name {
            _ if any_of("py|python*|uv", name) => Self::Python,
            _ if any_of("{,c,m}{j,t}s|node|tsx|ts-node|bun|deno|zx", name) => Self::JavaScript,
            _ => Self::Other,
        }
    }
}

/// The tokens, and the offset of each.
pub(super) fn tokens(whole: &str, syntax: Syntax) -> (Vec<Token<'_>>, Vec<usize>) {
    let (mut code, mut tokens, mut offsets) = (whole, Vec::new(), Vec::new());
    while let Some(c) = code.chars().next() {
        let mut length = c.len_utf8();
        let is_comment = match syntax {
            Syntax::Python => c == '#',
            Syntax::JavaScript => code.starts_with("//") || code.starts_with("#!"),
            Syntax::Other => {
                c == '#'
                    || (code.starts_with("//") && !matches!(tokens.last(), Some(Token::Name(_))))
            }
        };
        if is_comment {
            length = code.find('\n').unwrap_or(code.len());
        } else if code.starts_with("/*") {
            length = code.find("*/").map_or(code.len(), |at| at + 2);
        } else if c == '/'
            && syntax == Syntax::JavaScript
            && matches!(
                tokens.last(),
                Some(
                    Token::Mark('(' | ',' | '=' | ':' | '[' | '!' | '&' | '|' | '\n')
                        | Token::Name("return")
                )
            )
        {
            // A regular expression, whose quotes and brackets are not the program's.
            length = quoted(code.lines().next().unwrap_or(code)).1;
            tokens.push(Token::Name("RegExp"));
        } else if matches!(c, '"' | '\'' | '`') {
            let prefix =
                tokens.pop_if(|last| matches!(last, Token::Name("f" | "r" | "b" | "rb" | "rf")));
            let inside;
            (inside, length) = quoted(code);
            tokens.push(Token::Text(
                inside,
                c == '`' || matches!(prefix, Some(Token::Name("f" | "rf"))),
            ));
        } else if c.is_alphanumeric() || c == '_' {
            length = code
                .find(|c: char| !c.is_alphanumeric() && c != '_')
                .unwrap_or(code.len());
            tokens.push(Token::Name(&code[..length]));
        } else if c == '\n' || !c.is_whitespace() {
            tokens.push(Token::Mark(c));
        }
        offsets.resize(tokens.len(), whole.len() - code.len());
        code = &code[length..];
    }
    (tokens, offsets)
}

/// The inside of the string that `code` begins with, and the length of the whole.
fn quoted(code: &str) -> (&str, usize) {
    let width = if code.starts_with("\"\"\"") || code.starts_with("'''") {
        3
    } else {
        1
    };
    let (quote, rest) = code.split_at(width);
    let mut chars = rest.char_indices();
    while let Some((at, c)) = chars.next() {
        if c == '\\' {
            chars.next();
        } else if rest[at..].starts_with(quote) {
            return (&rest[..at], at + 2 * width);
        }
    }
    (rest, code.len())
}

/// No expression that can be worked out is longer.
const LONGEST_EXPRESSION: usize = 128;

/// The tokens up to the first of `ends`, or a closing bracket, that is not inside brackets.
pub(super) fn expression<'t, 'a>(tokens: &'t [Token<'a>], ends: &str) -> &'t [Token<'a>] {
    let tokens = &tokens[..tokens.len().min(LONGEST_EXPRESSION)];
    let mut level = 0;
    let end = tokens.iter().position(|token| {
        let Token::Mark(c) = token else { return false };
        level += nesting(token);
        level < 0 || (level == 0 && ends.contains(*c))
    });
    &tokens[..end.unwrap_or(tokens.len())]
}

/// How a token changes the depth of brackets.
pub(super) fn nesting(token: &Token<'_>) -> i32 {
    match token {
        Token::Mark('(' | '[' | '{') => 1,
        Token::Mark(')' | ']' | '}') => -1,
        _ => 0,
    }
}

/// The expressions that `tokens` begins with, parted by commas.
pub(super) fn arguments<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let (mut rest, mut arguments) = (expression(tokens, ";"), Vec::new());
    while !rest.is_empty() {
        let argument = expression(rest, ",");
        let first = argument.iter().position(|it| *it != Token::Mark('\n'));
        arguments.extend(first.map(|first| {
            let argument = &argument[first..];
            argument
                .strip_suffix(&[Token::Mark('\n')])
                .unwrap_or(argument)
        }));
        rest = rest.get(argument.len() + 1..).unwrap_or_default();
    }
    arguments
}

/// The chain of names and calls that `tokens` ends with, such as `Path("a").parent`.
pub(super) fn receiver<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let tokens = &tokens[tokens.len().saturating_sub(LONGEST_EXPRESSION)..];
    let mut level = 0;
    let before = tokens.iter().rposition(|token| {
        let Token::Mark(c) = token else { return false };
        level += i32::from(")]".contains(*c)) - i32::from("([".contains(*c));
        level < 0 || (level == 0 && !".([".contains(*c))
    });
    &tokens[before.map_or(0, |at| at + 1)..]
}
