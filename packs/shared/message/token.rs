//! A line as sentences, and a sentence as words.

use super::words::{FOREIGN_PHRASES, FOREIGN_WORDS};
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
}

pub(super) fn has(tokens: &[Token], list: &str) -> bool {
    tokens.iter().any(|token| token.is(list))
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
                ',' | '，' | '、' => ",",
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
    tokens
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
