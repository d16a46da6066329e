//! A line as sentences, and a sentence as words.

use super::words::{FOREIGN_PHRASES, FOREIGN_WORDS, IDIOMS, RUNNERS, WORK, check_called};
use crate::shared::text::is_among;

/// A word, a mark of punctuation or a piece of code.
#[derive(Debug, Clone)]
pub(super) struct Token {
    /// In lower case and in English. Every tick is `✓` and every cross `✗`. Empty for code.
    pub word: String,
    pub written: String,
}

impl Token {
    pub fn is(&self, list: &str) -> bool {
        is_among(&self.word, list)
    }

    pub fn is_code(&self) -> bool {
        self.word.is_empty()
    }

    /// The first number of `42` or `42/42`.
    pub fn number(&self) -> Option<u32> {
        self.word.split('/').next()?.parse().ok()
    }

    pub fn is_hash(&self) -> bool {
        (7..=40).contains(&self.written.len())
            && self.written.bytes().all(|byte| byte.is_ascii_hexdigit())
            && self.written.contains(char::is_alphabetic)
    }

    /// `42/42`.
    pub fn is_full_score(&self) -> bool {
        self.number() > Some(0)
            && self
                .word
                .split_once('/')
                .is_some_and(|(part, whole)| part == whole)
    }

    fn plain(word: &str) -> Self {
        Self {
            word: word.to_owned(),
            written: word.to_owned(),
        }
    }
}

pub(super) fn has(tokens: &[Token], list: &str) -> bool {
    tokens.iter().any(|token| token.is(list))
}

/// Whether a clause opens as "Fixed the ..." or "I also added ..." does.
pub(super) fn tells_of_work(words: &[Token]) -> bool {
    let verb = words.iter().find(|it| !it.is("✓ also have i we"));
    verb.is_some_and(|it| it.is(WORK))
}

pub(super) fn sentences(line: &str) -> impl Iterator<Item = &str> {
    let (mut in_code, mut in_quote, mut ended) = (false, false, false);
    let ends = move |c: char| {
        in_code ^= c == '`';
        in_quote ^= !in_code && matches!(c, '"' | '“' | '”');
        let ends = (ended && c == ' ') || matches!(c, '。' | '！' | '？');
        ended = !in_code && !in_quote && matches!(c, '.' | '!' | '?');
        ends
    };
    line.split_inclusive(ends).map(str::trim)
}

/// Words in quotation marks are somebody else's, and become one token that means nothing.
pub(super) fn tokens(sentence: &str) -> Vec<Token> {
    let mut text = sentence.replace('’', "'");
    if !text.is_ascii() {
        for (english, phrases) in FOREIGN_PHRASES {
            for phrase in phrases.split(' ') {
                text = text.replace(phrase, &format!(" {english} "));
            }
        }
    }
    let mut tokens = Vec::new();
    let mut rest = text.as_str();
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let mut push = |word: &str, written: &str| {
            tokens.push(Token {
                word: word.to_owned(),
                written: written.to_owned(),
            });
        };
        if let Some(closer) = closer(first) {
            let (inside, after) = after.split_once(closer).unwrap_or((after, ""));
            push(if first == '`' { "" } else { "\"" }, inside);
            rest = after;
        } else if first.is_alphanumeric()
            || ("./~".contains(first) && after.starts_with(char::is_alphanumeric))
        {
            let is_inner = |c: char| c.is_alphanumeric() || "_-'./~%".contains(c);
            let end = rest.find(|c| !is_inner(c)).unwrap_or(rest.len());
            let written = rest[..end].trim_end_matches(['.', '\'', '-']);
            push(english(&written.to_lowercase()), written);
            rest = &rest[written.len()..];
        } else {
            let mark = match first {
                '✅' | '✓' | '✔' | '☑' | '🟢' => "✓",
                '❌' | '✗' | '✘' | '✖' | '⚠' | '🔴' => "✗",
                ':' | '：' | '|' | '—' | '–' | '-' | '→' | '=' => ":",
                ',' | '，' | '、' | '·' | '•' => ",",
                '?' | '？' => "?",
                '&' | '+' => "and",
                ';' => ";",
                '(' => "(",
                ')' => ")",
                _ => "",
            };
            if !mark.is_empty() {
                push(mark, mark);
            }
            rest = after;
        }
    }
    in_plain_words(&tokens)
}

fn in_plain_words(mut rest: &[Token]) -> Vec<Token> {
    let mut plain: Vec<Token> = Vec::new();
    let is_check = |token: Option<&Token>| token.is_some_and(|it| check_called(&it.word).is_some());
    while let Some(first) = rest.first() {
        if let Some((meaning, length)) = idiom(rest, plain.last()) {
            plain.extend(meaning.split_whitespace().map(Token::plain));
            rest = &rest[length..];
            continue;
        }
        // "Failed: 0" is "0 failed".
        if let [label, colon, count, after @ ..] = rest
            && label.is("errors failed failures passed skipped")
            && colon.is(":")
            && count.number().is_some()
            && after.first().is_none_or(|it| it.is(", : )"))
        {
            plain.extend([count.clone(), label.clone()]);
            rest = after;
            continue;
        }
        // The aside in "the tests, including the new one, pass" narrows nothing.
        if first.is(",")
            && is_check(plain.last())
            && rest
                .get(1)
                .is_some_and(|it| it.is("both including new old"))
            && let Some(end) = rest.iter().take(10).skip(1).position(|it| it.is(","))
            && rest
                .get(end + 2)
                .is_some_and(|it| it.is("all are is now pass passed passes still"))
        {
            rest = &rest[end + 2..];
            continue;
        }
        // "mypy (strict)" only says how it was run.
        if first.is("(")
            && is_check(plain.last())
            && let Some(end) = rest.iter().take(6).position(|it| it.is(")"))
            && rest[1..end].iter().all(is_manner)
        {
            rest = &rest[end + 1..];
            continue;
        }
        // The rest is the commit's own subject.
        if plain.last().is_some_and(Token::is_hash) && first.written.starts_with(char::is_uppercase)
        {
            break;
        }
        // "Tests ✓ Lint ✓" is a list.
        let ends_item = first.is("✓") && is_check(plain.last()) && is_check(rest.get(1));
        plain.push(first.clone());
        plain.extend(ends_item.then(|| Token::plain(",")));
        rest = &rest[1..];
    }
    plain
}

fn is_manner(token: &Token) -> bool {
    (token.is_code() && token.written.contains(' '))
        || check_called(&token.word).is_some()
        || token.is(RUNNERS)
        || token.is(": , and debug dev local locally mode prod production release strict via with")
}

/// What the idiom that opens `words` means, and its length. After "a", it is only a thing that is spoken of.
fn idiom(words: &[Token], before: Option<&Token>) -> Option<(&'static str, usize)> {
    let first = &*words.first().filter(|it| !it.is_code())?.word;
    let opens = |phrase: &&str| {
        let mut parts = phrase.split(' ').enumerate();
        phrase.starts_with(first)
            && parts.all(|(at, part)| words.get(at).is_some_and(|it| it.word == part))
    };
    let idioms = IDIOMS
        .iter()
        .filter(|_| !before.is_some_and(|it| it.is("a")));
    idioms
        .filter(|(_, phrases)| phrases.contains(first))
        .find_map(|&(meaning, phrases)| {
            Some((meaning, phrases.split('|').find(opens)?.split(' ').count()))
        })
}

fn closer(opener: char) -> Option<char> {
    match opener {
        '`' | '"' | '\'' => Some(opener),
        '“' => Some('”'),
        '«' => Some('»'),
        '「' => Some('」'),
        _ => None,
    }
}

fn english(word: &str) -> &str {
    let known = FOREIGN_WORDS
        .iter()
        .find(|(_, words)| is_among(word, words));
    match known {
        Some((english, _)) => english,
        None if word.ends_with("n't") => "not",
        None if word.ends_with("'ll") => "will",
        // "I've", "it's" and "the suite's" say no more than their first word.
        None => word.split('\'').next().unwrap_or(word),
    }
}
