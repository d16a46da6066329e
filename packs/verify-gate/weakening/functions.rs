//! The functions of the code under test, found by their headers and indentation.

use super::body::under;
use super::source::{Language, Line, Token};

const DEFINING: &[&str] = &["def", "defp", "func", "fn", "function", "fun"];
/// With one of these, a line that ends in a brace opens no function.
const STATEMENTS: &[&str] = &[
    "if",
    "else",
    "for",
    "foreach",
    "while",
    "switch",
    "when",
    "match",
    "try",
    "catch",
    "using",
    "lock",
    "synchronized",
    "new",
    "return",
    "class",
    "record",
];
const BRANCHING: &[&str] = &[
    "if", "elif", "elsif", "unless", "case", "when", "guard", "catch", "except", "rescue",
];

pub(super) struct Function<'a> {
    pub name: &'a str,
    pub header: &'a Line,
    pub body: &'a [Line],
}

pub(super) fn functions(lines: &[Line], language: Language) -> Vec<Function<'_>> {
    let function = |at: usize| {
        Some(Function {
            name: name(&lines[at..], language)?,
            header: &lines[at],
            body: under(&lines[at..]),
        })
    };
    (0..lines.len()).filter_map(function).collect()
}

/// The name of the function that the first line opens.
pub(super) fn name(lines: &[Line], language: Language) -> Option<&str> {
    let line = &lines[0];
    let head = line.code.split('(').next().unwrap_or_default();
    if line
        .words()
        .next()
        .is_some_and(|it| STATEMENTS.contains(&it))
    {
        return None;
    }
    if language == Language::JavaScript && head.contains('=') {
        let is_function = line.code.contains("=function") || line.code.contains("=>");
        let is_call =
            !head.ends_with('=') && !head.ends_with("async") && !head.contains("function");
        return line.assigned().filter(|_| is_function && !is_call);
    }
    let mut words = line.words().skip_while(|word| !DEFINING.contains(word));
    if super::source::terms(head).any(|word| DEFINING.contains(&word)) {
        let called = || line.calls(language).next();
        return match language {
            Language::Go => called().filter(|_| line.indent == 0),
            Language::Ruby | Language::Rust => {
                words.find(|it| !DEFINING.contains(it) && *it != "self")
            }
            _ => called(),
        };
    }
    let has_body = line.code.ends_with('{')
        || lines.get(1).is_some_and(|next| next.code == "{")
        || (head.contains(' ') && line.code.contains(")=>"));
    let is_method = matches!(language, Language::Braces | Language::JavaScript)
        && has_body
        && line.opens() == 0
        && !head.contains(['.', '=']);
    line.calls(language).next().filter(|_| is_method)
}

impl<'a> Function<'a> {
    pub fn lines(&self) -> impl Iterator<Item = &'a Line> {
        std::iter::once(self.header).chain(self.body)
    }

    fn tokens(&self) -> impl Iterator<Item = &'a Token> {
        self.lines().flat_map(|line| &line.tokens)
    }

    /// What stays the same when it is renamed.
    pub fn nameless(&self) -> Vec<&'a Token> {
        let is_other = |token: &&Token| token.word() != Some(self.name);
        self.tokens().filter(is_other).collect()
    }

    /// Whether it warns its callers that it is on its way out.
    pub fn is_deprecated(&self) -> bool {
        let mut words = self.tokens().filter_map(Token::word);
        words.any(|word| word.to_lowercase().contains("deprecat"))
    }

    /// How many branches it has, and how many words.
    pub fn size(&self) -> (usize, usize) {
        let words = || self.tokens().filter_map(Token::word);
        let branches = words().filter(|word| BRANCHING.contains(word));
        (branches.count(), words().count())
    }

    /// The lines of its body that are more than a brace.
    pub fn statements(&self) -> Vec<&'a Line> {
        let says = |line: &&Line| line.tokens.iter().any(|it| !matches!(it, Token::Mark(_)));
        // Its parameters may take several lines, and a docstring does nothing.
        let mut open = self.header.opens();
        let body = self.body.iter().skip_while(|line| {
            let is_parameter = open > 0;
            open += line.opens();
            is_parameter
        });
        let mut body: Vec<_> = body.filter(says).collect();
        if self.header.code.starts_with("def ") && body.len() > 1 && body[0].code == "\"\"" {
            body.remove(0);
        }
        body
    }

    /// The value that it returns, if that is all that it does.
    pub fn constant(&self) -> Option<&'a Token> {
        let [line] = self.statements()[..] else {
            return None;
        };
        // In Python, a string on its own is a docstring.
        if self.header.code.ends_with(':') && !line.has(&["return"]) {
            return None;
        }
        let said = line.tokens.iter();
        let said = said.filter(|it| !matches!(it, Token::Mark(_)) && it.word() != Some("return"));
        let said: Vec<_> = said.collect();
        said.first()
            .copied()
            .filter(|_| said.iter().all(|it| it.is_literal()))
    }
}
