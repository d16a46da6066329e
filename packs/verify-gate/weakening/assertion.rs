//! What one assertion demands, in whichever library's words it is written.

use std::collections::HashMap;

use super::source::{Language, Line, Token, parts};
use super::statement::{Statement, is_assertion_word};

const NEGATIONS: &[&str] = &[
    "not", "false", "falsy", "falsey", "refute", "wont", "ne", "unless",
];
const RAISING: &[&str] = &[
    "raise", "raises", "throw", "throws", "thrown", "rejects", "panics",
];
/// Each of these lets more than one result pass.
const LEEWAY: &[&str] = &[
    "approx",
    "almost",
    "within",
    "close",
    "delta",
    "epsilon",
    "truthy",
    "defined",
    "any",
    "anything",
    "contain",
    "contains",
    "containing",
    "include",
    "includes",
    "in",
    "match",
    "matches",
    "regex",
    "starts",
    "startswith",
    "start",
    "ends",
    "endswith",
    "prefix",
    "suffix",
    "instance",
    "isinstance",
    "kind",
    "greater",
    "less",
    "above",
    "below",
    "or",
    "subset",
];
/// Words of a matcher that asks for equality or truth, and for nothing else.
const PLAIN: &[&str] = &[
    "self", "this", "t", "to", "be", "is", "ok", "eq", "equal", "equals", "strict", "deep", "same",
    "that", "truthy", "require", "if", "are", "must",
];
/// The last word of an assertion that takes one value, so that a second is its message.
const UNARY: &[&str] = &[
    "assert", "refute", "true", "false", "ok", "nil", "null", "none",
];

#[derive(Debug, Clone)]
pub(super) struct Assertion {
    /// Without its message.
    pub statement: Statement,
    /// It asks that something be false, differ or fail.
    pub is_negative: bool,
    /// How many of its words and operators let more than one result pass.
    pub leeway: usize,
    /// How many conditions and error handlers can keep it from failing the test.
    pub guards: usize,
    /// If it only asks that a step gave no error, the functions that the step calls.
    pub step: Vec<String>,
}

/// Whether a word belongs to the library, and not to what is being tested.
pub(super) fn is_machinery(word: &str) -> bool {
    is_assertion_word(word) || parts(word).all(|part| PLAIN.contains(&part.as_str()))
}

impl Assertion {
    /// With `fails_if`, the lines are a condition under which the test fails.
    pub fn read(lines: &[Line], fails_if: bool, language: Language) -> Self {
        let tokens: Vec<Token> = lines.iter().flat_map(|line| line.tokens.clone()).collect();
        let tokens = &tokens[..message_at(&tokens).unwrap_or(tokens.len())];
        let words = tokens.iter().filter_map(Token::word);
        let words: Vec<String> = words.flat_map(parts).collect();
        let among = |list: &[&str]| words.iter().filter(|w| list.contains(&w.as_str())).count();
        let code = &lines[0].code;
        let raises = among(RAISING) > 0
            || [".is_err(", "assert.Error", "require.Error", ".EqualError("]
                .iter()
                .any(|call| code.contains(call));
        let (mut negations, mut leeway) = (among(NEGATIONS), among(LEEWAY));
        let either = Token::Mark(if fails_if { '&' } else { '|' });
        for window in tokens.windows(3) {
            match window {
                [Token::Word(_), Token::Mark('!'), Token::Mark('(' | '[')]
                    if language == Language::Rust => {}
                [Token::Mark(')'), Token::Mark('!'), Token::Mark('.')]
                | [Token::Mark('=' | '-'), Token::Mark('>'), _] => {}
                [_, Token::Mark('!'), _] => negations += 1,
                [_, Token::Mark('<' | '>'), _] => leeway += 1,
                [_, first, second] if *first == either && *second == either => leeway += 1,
                _ => {}
            }
        }
        Self {
            statement: Statement::of(lines[0].number, tokens),
            is_negative: (negations + usize::from(raises) + usize::from(fails_if)) % 2 == 1,
            leeway,
            guards: 0,
            step: Vec::new(),
        }
    }

    /// `assert True`, `expect(1).toBe(1)`, `assert x or not x`, `assert len(x) >= 0`.
    pub fn is_vacuous(&self) -> bool {
        let (statement, operands) = (&self.statement, self.operands());
        let names_nothing = operands.iter().all(|token| token.is_literal());
        let says_true = statement.has(&["true", "True", "1"]) && !self.is_negative;
        let is_or =
            |token: &&Token| matches!(token, Token::Mark('|')) || token.word() == Some("or");
        let sides: Vec<_> = operands
            .split(is_or)
            .filter(|side| !side.is_empty())
            .collect();
        let is_true =
            |side: &&[&Token]| matches!(side, [Token::Word(w)] if w == "true" || w == "True");
        let covers_all = match sides[..] {
            [] | [_] => false,
            [left, right] if affirmed(left) == affirmed(right) => true,
            _ => sides.iter().any(is_true),
        };
        let at_least = statement.has(&[
            "toBeGreaterThanOrEqual",
            "assertGreaterEqual",
            "GreaterOrEqual",
        ]) || statement
            .tokens
            .windows(2)
            .any(|pair| pair == ['>', '='].map(Token::Mark));
        let any_length = at_least
            && statement.has(&["len", "length", "size"])
            && operands.last().and_then(|token| token.word()) == Some("0");
        (names_nothing && says_true) || covers_all || any_length
    }

    /// Whether it compares a thing with itself, once each local variable is written out.
    pub fn is_circular(&self, locals: &HashMap<&str, Vec<Token>>) -> bool {
        let mut written_out = Vec::new();
        for token in self.operands() {
            match token.word().and_then(|word| locals.get(word)) {
                Some(value) => written_out.extend(value.iter().filter(|token| is_operand(token))),
                None => written_out.push(token),
            }
        }
        let (left, right) = written_out.split_at(written_out.len() / 2);
        !self.is_negative && !left.is_empty() && left == right
    }

    fn operands(&self) -> Vec<&Token> {
        self.statement
            .tokens
            .iter()
            .filter(|token| is_operand(token))
            .collect()
    }

    /// Whether all that another expects is text, and is now a part of a longer text of this one's.
    pub fn has_texts_of(&self, other: &Self) -> bool {
        let is_within = |value: &Token| {
            self.statement.values.iter().any(|own| {
        matches!((value, own), (Token::Text(part), Token::Text(whole)) if part.len() > 2 && whole != part && whole.contains(part.as_str()))
    })
        };
        !other.statement.values.is_empty() && other.statement.values.iter().all(is_within)
    }

    /// Its tokens with a gap for each value.
    pub fn shape(&self) -> impl Iterator<Item = Option<&Token>> {
        let tokens = self.statement.tokens.iter();
        tokens.map(|token| (!token.is_literal()).then_some(token))
    }
}

fn is_operand(token: &Token) -> bool {
    match token {
        Token::Word(word) => !is_machinery(word),
        Token::Text(_) => true,
        Token::Mark(mark) => !matches!(mark, '.' | '=' | '!' | '&' | '{' | '}' | '$'),
    }
}

/// The tokens with each negative word made positive.
fn affirmed<'a>(tokens: &[&'a Token]) -> Vec<&'a str> {
    let positive = |token: &&'a Token| match token {
        Token::Word(word) | Token::Text(word) => match word.as_str() {
            "not" | "is_err" => None,
            "is_none" => Some("is_some"),
            word => Some(word),
        },
        Token::Mark('-') => Some("-"),
        Token::Mark('<') => Some("<"),
        Token::Mark(_) => None,
    };
    tokens.iter().filter_map(positive).collect()
}

/// Where the message of `assert x, "…"` or `assertEqual(a, b, "…")` begins.
fn message_at(tokens: &[Token]) -> Option<usize> {
    let is_path = |at: usize| match &tokens[at] {
        Token::Word(_) => at == 0 || tokens[at - 1].word().is_none(),
        token => matches!(token, Token::Mark('.' | '!' | ':')),
    };
    let start = (0..tokens.len()).find(|&at| !is_path(at))?;
    let name = tokens[..start].iter().rev().find_map(Token::word)?;
    let is_unary = name == "NoError"
        || tokens[0].word() == Some("assert") && tokens.get(1) != Some(&Token::Mark('.'))
        || parts(name)
            .last()
            .is_some_and(|part| UNARY.contains(&part.as_str()));
    let takes_t = tokens.get(start + 1).and_then(Token::word) == Some("t");
    let mut commas = if is_unary { 1 } else { 2 } + usize::from(takes_t);
    let (level, mut depth) = (isize::from(tokens[start] == Token::Mark('(')), 0);
    for (at, token) in tokens.iter().enumerate().skip(start) {
        depth += token.nesting();
        commas -= usize::from(*token == Token::Mark(',') && depth <= level);
        if commas == 0 {
            let is_text = |token: &Token| matches!(token, Token::Text(_));
            return tokens[at..].iter().take(3).any(is_text).then_some(at);
        }
    }
    None
}
