//! Just enough reading of source code, in any usual language, to tell code from comments and strings.

/// Words that say nothing of what a piece of code is about.
pub(super) const KEYWORDS: &[&str] = &[
    "if", "else", "elif", "unless", "for", "while", "in", "and", "or", "not", "is", "return",
    "with", "try", "catch", "except", "finally", "rescue", "begin", "end", "def", "func",
    "function", "let", "var", "const", "mut", "new", "async", "await", "self", "this", "import",
    "from", "class", "void", "public", "static", "final", "true", "false", "True", "False", "None",
    "null", "nil", "it", "test", "the", "len", "str", "int", "string", "String", "err",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    Python,
    JavaScript,
    Rust,
    Go,
    /// Ruby and Elixir.
    Ruby,
    /// Java, Kotlin, C#, C, C++, Swift, PHP and the like.
    Braces,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1 {
            "py" => Self::Python,
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "dart" => {
                Self::JavaScript
            }
            "rs" => Self::Rust,
            "go" => Self::Go,
            "rb" | "ex" | "exs" => Self::Ruby,
            "java" | "kt" | "scala" | "cs" | "c" | "h" | "cc" | "cpp" | "swift" | "php" => {
                Self::Braces
            }
            _ => return None,
        })
    }

    fn has_hash_comments(self) -> bool {
        matches!(self, Self::Python | Self::Ruby)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Token {
    /// A name or a number.
    Word(String),
    /// A string, without its quotes.
    Text(String),
    Mark(char),
}

impl Token {
    pub fn word(&self) -> Option<&str> {
        match self {
            Self::Word(word) => Some(word),
            _ => None,
        }
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Word(text) | Self::Text(text) => text,
            Self::Mark(_) => "",
        }
    }

    /// A name or a number, or each of those in a string.
    pub fn terms(&self) -> impl Iterator<Item = &str> {
        terms(self.text())
    }

    /// 1 for an opening bracket, and -1 for a closing one.
    pub fn nesting(&self) -> isize {
        match self {
            Self::Mark('(' | '[' | '{') => 1,
            Self::Mark(')' | ']' | '}') => -1,
            _ => 0,
        }
    }

    pub fn is_literal(&self) -> bool {
        match self {
            Self::Text(_) => true,
            Self::Word(word) => {
                word.starts_with(|c: char| c.is_ascii_digit())
                    || matches!(
                        word.as_str(),
                        "true" | "false" | "True" | "False" | "None" | "null" | "nil" | "undefined"
                    )
            }
            Self::Mark(_) => false,
        }
    }
}

/// A line that holds code. A string that spans lines belongs to the line on which it opens.
#[derive(Debug, Default)]
pub(super) struct Line {
    /// From 1.
    pub number: usize,
    pub indent: usize,
    /// How many brackets are open where it begins. Unknown if the file's brackets do not match.
    pub depth: Option<isize>,
    pub tokens: Vec<Token>,
    /// The tokens again, with a space only between words and every string as `""`.
    pub code: String,
}

impl Line {
    fn push(&mut self, token: Token) {
        match &token {
            Token::Word(word) => {
                if matches!(self.tokens.last(), Some(Token::Word(_))) {
                    self.code.push(' ');
                }
                self.code.push_str(word);
            }
            Token::Text(_) => self.code.push_str("\"\""),
            Token::Mark(mark) => self.code.push(*mark),
        }
        self.tokens.push(token);
    }

    /// The same line with another name for a variable.
    pub fn renamed(&self, old: &str, new: &str) -> Self {
        let mut line = Self {
            tokens: Vec::new(),
            code: String::new(),
            ..*self
        };
        for token in &self.tokens {
            let is_it = token.word() == Some(old) && !line.code.ends_with('.');
            line.push(if is_it {
                Token::Word(new.into())
            } else {
                token.clone()
            });
        }
        line
    }

    /// How many more round and square brackets it opens than it closes.
    pub fn opens(&self) -> isize {
        let step = |token: &Token| match token {
            Token::Mark('(' | '[') => 1,
            Token::Mark(')' | ']') => -1,
            _ => 0,
        };
        self.tokens.iter().map(step).sum()
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.tokens.iter().filter_map(Token::word)
    }

    pub fn has(&self, wanted: &[&str]) -> bool {
        self.words().any(|word| wanted.contains(&word))
    }

    /// The name to the left of its `=`.
    pub fn assigned(&self) -> Option<&str> {
        let mut tokens = self.tokens.iter();
        let end = tokens.position(|token| matches!(token, Token::Mark('=' | ':')))?;
        let is_path = self.tokens[end..].starts_with(&[':', ':'].map(Token::Mark));
        let name = self.tokens[..end].last()?.word();
        let is_argument = self.tokens[..end]
            .iter()
            .filter(|it| matches!(it, Token::Mark('(' | ')')))
            .map(Token::nesting)
            .sum::<isize>()
            > 0;
        name.filter(|_| self.code.contains('=') && !is_path && !is_argument)
    }

    /// The names that it calls. Ruby needs no brackets for that.
    pub fn calls(&self, language: Language) -> impl Iterator<Item = &str> {
        let is_call = move |at: usize| {
            let next = self.tokens.get(at + 1);
            let is_method = at > 0 && self.tokens[at - 1] == Token::Mark('.');
            let is_command = at == 0
                && matches!(
                    next,
                    Some(Token::Word(_) | Token::Text(_) | Token::Mark('@'))
                );
            next == Some(&Token::Mark('('))
                || (language == Language::Rust && next == Some(&Token::Mark('!')))
                || (language == Language::Ruby && (is_method || is_command))
        };
        let called = (0..self.tokens.len()).filter(move |at| is_call(*at));
        let names = called.filter_map(|at| self.tokens[at].word());
        names.filter(|name| !KEYWORDS.contains(name))
    }

    /// How many rows of a table begin in it: brackets that open an item of a list, or a `yield`.
    pub fn rows(&self, previous: &Line) -> usize {
        let begins_item = |at: usize| match at {
            // A brace on a line of its own may also open a block.
            0 => self.code != "{" || previous.code.ends_with([',', '[', '{', '(']),
            _ => matches!(self.tokens[at - 1], Token::Mark(',' | '[' | '{')),
        };
        let rows = (0..self.tokens.len()).filter(|at| {
            self.tokens[*at].nesting() > 0
                && begins_item(*at)
                && self.tokens.get(at + 1) != Some(&Token::Mark(']'))
        });
        rows.count() + usize::from(self.words().next() == Some("yield"))
    }
}

/// The names and numbers in a text.
pub(super) fn terms(text: &str) -> impl Iterator<Item = &str> {
    let terms = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    terms.filter(|term| !term.is_empty())
}

/// The words of `a_name` or `aName`, in lower case.
pub(super) fn parts(name: &str) -> impl Iterator<Item = String> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches('_');
        let mut pairs = rest.chars().zip(rest.char_indices().skip(1));
        let end =
            pairs.find(|(last, (_, c))| *c == '_' || (c.is_uppercase() && !last.is_uppercase()));
        let part;
        (part, rest) = rest.split_at(end.map_or(rest.len(), |(_, (at, _))| at));
        (!part.is_empty()).then(|| part.to_lowercase())
    })
}

pub(super) fn lines(text: &str, language: Language) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut line = Line {
        number: 1,
        ..Line::default()
    };
    let (mut rest, mut number) = (text, 1);
    // One that never ends was a shift, as in `list<<Item`. No more are looked for, to keep this linear.
    let (mut heredoc, mut has_heredocs) = (None, true);
    while let Some(first) = rest.chars().next() {
        let (length, token) =
            if has_heredocs && let Some((length, name)) = heredoc_start(rest, language) {
                heredoc = Some(name);
                (length, None)
            } else if let Some(name) = heredoc.take_if(|_| first == '\n') {
                let body = heredoc_body(rest, name, language);
                has_heredocs = body.is_some();
                body.unwrap_or((1, None))
            } else {
                next_token(rest, language, line.tokens.last())
            };
        number += rest[..length].matches('\n').count();
        rest = &rest[length..];
        match token {
            Some(token) => line.push(token),
            None if first == '\n' => {
                let done = std::mem::replace(
                    &mut line,
                    Line {
                        number,
                        ..Line::default()
                    },
                );
                lines.extend((!done.tokens.is_empty()).then_some(done));
            }
            None if line.tokens.is_empty() && first.is_whitespace() => line.indent += 1,
            None => {}
        }
    }
    lines.extend((!line.tokens.is_empty()).then_some(line));
    note_depths(&mut lines);
    lines
}

fn note_depths(lines: &mut [Line]) {
    let step = |line: &Line| line.tokens.iter().map(Token::nesting).sum::<isize>();
    if lines.iter().map(step).sum::<isize>() == 0 {
        let mut depth = 0;
        for line in lines {
            line.depth = Some(depth);
            depth += step(line);
        }
    }
}

/// The length of Ruby's `<<~NAME` or PHP's `<<<NAME`, and the name.
fn heredoc_start(text: &str, language: Language) -> Option<(usize, &str)> {
    let rest = match language {
        Language::Ruby => text.strip_prefix("<<")?.trim_start_matches(['~', '-']),
        Language::Braces => text.strip_prefix("<<<")?,
        _ => return None,
    };
    let unquoted = rest.strip_prefix(['\'', '"']).unwrap_or(rest);
    let name = terms(
        unquoted
            .starts_with(char::is_uppercase)
            .then_some(unquoted)?,
    )
    .next()?;
    let quotes = 2 * (rest.len() - unquoted.len());
    let length = text.len() - rest.len() + name.len() + quotes;
    text.is_char_boundary(length).then_some((length, name))
}

/// The length and text up to the line that ends a heredoc. Its indentation is no part of the text.
fn heredoc_body(text: &str, name: &str, language: Language) -> Option<(usize, Option<Token>)> {
    let ends_there = |rest: &&str| match language {
        Language::Ruby => rest.trim().is_empty(),
        _ => !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'),
    };
    let (mut length, mut content) = (0, String::new());
    for line in text.split_inclusive('\n') {
        length += line.len();
        if let Some(rest) = line.trim_start().strip_prefix(name).filter(ends_there) {
            return Some((length - rest.len(), Some(Token::Text(content))));
        }
        content.push_str(line.trim_start());
    }
    None
}

/// The length of what `text` begins with, and the token unless that is a space or a comment.
fn next_token(text: &str, language: Language, previous: Option<&Token>) -> (usize, Option<Token>) {
    let first = text.chars().next().unwrap_or_default();
    let hashes = language.has_hash_comments();
    if text.starts_with(if hashes { "#" } else { "//" }) {
        return (text.find('\n').unwrap_or(text.len()), None);
    }
    if !hashes && let Some(comment) = text.strip_prefix("/*") {
        return (comment.find("*/").map_or(text.len(), |end| end + 4), None);
    }
    // PHPUnit's assertions are the same, whichever of these comes first.
    if language == Language::Braces
        && let Some(rest) = ["$this->", "self::", "static::"]
            .iter()
            .find_map(|it| text.strip_prefix(it))
        && (rest.starts_with("assert") || rest.starts_with("expect"))
    {
        return (text.len() - rest.len(), None);
    }
    if let Some((length, content)) = string(text, language, previous) {
        return (length, Some(Token::Text(content.to_owned())));
    }
    match text
        .find(|c: char| !c.is_alphanumeric() && c != '_')
        .unwrap_or(text.len())
    {
        0 => (
            first.len_utf8(),
            (!first.is_whitespace()).then_some(Token::Mark(first)),
        ),
        length => (length, Some(Token::Word(text[..length].to_owned()))),
    }
}

/// The length and content of the string, character or regular expression that `text` begins with.
fn string<'a>(
    text: &'a str,
    language: Language,
    previous: Option<&Token>,
) -> Option<(usize, &'a str)> {
    use Language::{Braces, Go, JavaScript, Ruby, Rust};
    if language == Rust
        && let Some(raw) = text.strip_prefix("br").or(text.strip_prefix('r'))
    {
        let hashes = &raw[..raw.len() - raw.trim_start_matches('#').len()];
        let body = raw[hashes.len()..].strip_prefix('"')?;
        let end = body.find(&format!("\"{hashes}")).unwrap_or(body.len());
        return Some((
            text.len()
                .min(text.len() - body.len() + end + 1 + hashes.len()),
            &body[..end],
        ));
    }
    let starts_operand = matches!(
        previous,
        None | Some(Token::Mark('(' | ',' | '=' | ':' | '['))
    );
    // PHP, Ruby and C#'s `@"` may go on over lines. Elsewhere a quote may be a stray one.
    let may_span = matches!(language, Braces | Ruby)
        && matches!(
            previous,
            Some(Token::Mark('(' | ',' | '=' | '@' | '.' | '>'))
        );
    let is_verbatim = previous == Some(&Token::Mark('@'));
    let (quote, spans_lines) = match text.as_bytes() {
        [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..]
            if !matches!(language, Rust | JavaScript) && !is_verbatim =>
        {
            (&text[..3], true)
        }
        [b'"', ..] => ("\"", language == Rust || may_span),
        // Anything else is a lifetime.
        [b'\'', b'\\', ..] | [b'\'', _, b'\'', ..] => ("'", false),
        [b'\'', ..] if language != Rust => ("'", may_span),
        [b'`', ..] if !language.has_hash_comments() => ("`", true),
        [b'/', ..] if matches!(language, JavaScript | Ruby) && starts_operand => ("/", false),
        _ => return None,
    };
    let is_raw = (language, quote) == (Go, "`") || is_verbatim;
    let body = &text[quote.len()..];
    let mut chars = body.char_indices();
    while let Some((at, c)) = chars.next() {
        if is_verbatim && body[at..].starts_with("\"\"") {
            chars.next();
        } else if body[at..].starts_with(quote) {
            return Some((at + 2 * quote.len(), &body[..at]));
        } else if c == '\n' && !spans_lines {
            return Some((at + quote.len(), &body[..at]));
        } else if c == '\\' && !is_raw {
            chars.next();
        }
    }
    Some((text.len(), body))
}
