//! Assertions that hold whatever the code does.

use std::collections::HashMap;

use super::{Assertion, LEEWAY, NEGATIONS, PLAIN, UNARY, is_operand};
use crate::verify_gate::weakening::source::{Language, Line, Token, parts};
use crate::verify_gate::weakening::statement::{is_assertion_word, mentions, names_expected_value};

/// Pieces of an assertion that every result passes.
const ALWAYS_TRUE: &[&str] = &[
    "match?(_,",
    "assert _=",
    "assert lambda",
    "satisfy{true}",
    "be_a(Object)",
    "isInstanceOf(Object.class)",
    "else True",
    "in[])",
    "t.pass(",
    "t.ok(\"\"",
    "assert.ok(\"\"",
];
/// Patterns that every text fits.
const ANY_TEXT: &[&str] = &["", ".*", "^", "^.*$", "(?s).*", "/.*/"];

impl Assertion {
    /// `assert True`, `expect(1).toBe(1)`, `assert x or not x`, `assert len(x) >= 0`.
    pub fn is_vacuous(&self) -> bool {
        let (statement, operands) = (&self.statement, self.operands());
        let names_nothing =
            !self.has_plain_variable && operands.iter().all(|token| token.is_literal());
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
            "isGreaterThanOrEqualTo",
            "BeGreaterOrEqualTo",
            "BeGreaterThanOrEqualTo",
            "XCTAssertGreaterThanOrEqual",
            "EXPECT_GE",
            "least",
        ]) || statement
            .tokens
            .windows(2)
            .any(|pair| pair == ['>', '='].map(Token::Mark));
        let any_length = at_least
            && statement.has(&["len", "length", "size", "count", "Count", "Length"])
            && operands.last().and_then(|token| token.word()) == Some("0");
        (names_nothing && says_true && !self.is_projects_own())
            || covers_all
            || any_length
            || self.is_trivial
    }

    /// Whether it compares a thing with itself, once each local variable is written out.
    pub fn is_circular(&self, locals: &HashMap<&str, Vec<Token>>) -> bool {
        let (operands, mut written_out) = (self.operands(), Vec::new());
        for &token in &operands {
            match token.word().and_then(|word| locals.get(word)) {
                Some(value) => written_out.extend(value.iter().filter(|token| is_operand(token))),
                None => written_out.push(token),
            }
        }
        let (left, right) = written_out.split_at(written_out.len() / 2);
        // Two results of one call show that it gives the same each time, unless one is "expected".
        let (first, second) = operands.split_at(operands.len() / 2);
        let is_result = |token: &Token| {
            let name = token.word().filter(|name| !names_expected_value(name));
            name.and_then(|name| locals.get(name))
                .is_some_and(|value| value.len() > 1)
        };
        let mut pairs = first.iter().zip(second);
        let compares_two_runs = pairs.any(|(a, b)| a != b && is_result(a) && is_result(b));
        let is_same =
            !left.is_empty() && left == right && !self.is_projects_own() && !compares_two_runs;
        !self.is_negative && (is_same || Self::expects_its_result(&operands, &written_out, locals))
    }

    /// Whether it is one such as `assert_parses("a", "a")`, which does something with its values.
    fn is_projects_own(&self) -> bool {
        let mut words = self.statement.tokens.iter().filter_map(Token::word);
        let name = words.find(|it| is_assertion_word(it)).unwrap_or_default();
        let mut said = parts(name)
            .skip_while(|it| !it.ends_with("assert"))
            .skip(1)
            .peekable();
        said.peek().is_some()
            && !said.any(|it| {
                [PLAIN, UNARY, NEGATIONS, LEEWAY]
                    .iter()
                    .any(|list| list.contains(&it.as_str()))
            })
    }

    /// Whether the variable for the expected value was filled by the very call that is checked.
    fn expects_its_result(
        operands: &[&Token],
        written_out: &[&Token],
        locals: &HashMap<&str, Vec<Token>>,
    ) -> bool {
        let names = operands.iter().filter_map(|token| token.word());
        let names: Vec<_> = names.filter(|name| names_expected_value(name)).collect();
        let Some(value) = names.first().and_then(|name| locals.get(name)) else {
            return false;
        };
        let value: Vec<_> = value.iter().filter(|token| is_operand(token)).collect();
        let places = written_out
            .windows(value.len().max(1))
            .filter(|run| *run == value);
        // `expected = input` and `actual = process(input)` ask that nothing change.
        let mut variables = operands.iter().filter_map(|it| locals.get(it.word()?));
        let is_processed =
            |other: &Vec<Token>| other.iter().filter(|it| is_operand(it)).count() > value.len();
        names.len() == 1
            && !variables.any(is_processed)
            && value.len() > 1
            && places.count() == 2
            && written_out.len() <= 2 * value.len() + 4
    }
}

/// A match against anything, a constant where the condition belongs, or a condition that is never met.
pub(super) fn is_trivial(lines: &[Line], fails_if: bool, language: Language) -> bool {
    let line = &lines[0];
    if fails_if {
        return mentions(line, &["&&false", "if false&&"]);
    }
    let fits_all = line.tokens.windows(4).any(|run| match run {
        [
            Token::Word(name),
            Token::Mark('('),
            Token::Text(text),
            Token::Mark(')' | ','),
        ] => {
            let matches = |part: String| {
                part.starts_with("match")
                    || part.starts_with("contain")
                    || part.starts_with("include")
            };
            ANY_TEXT.contains(&text.as_str()) && parts(name).any(matches)
        }
        _ => false,
    });
    let takes_constant = line.tokens.windows(4).any(|run| match run {
        [Token::Word(name), Token::Mark('('), first, Token::Mark(',')] => {
            // JUnit 4 takes its message first.
            let is_value = first.word().is_some() || language == Language::Python;
            ["assertTrue", "assert_"].contains(&name.as_str()) && first.is_literal() && is_value
        }
        _ => false,
    });
    // In Python this asserts a tuple, which is true whatever it holds.
    let is_tuple = language == Language::Python
        && line.code.starts_with("assert(")
        && line.code.ends_with(",\"\")")
        && line.code.matches("==").count() == 1
        && !line.code.contains(")==(");
    let is_in_any = line.code.starts_with("assert\"\"in") && line.tokens[1].text().is_empty();
    let is_wildcard = mentions(line, ALWAYS_TRUE)
        || (line.has(&["isinstance", "assertIsInstance"]) && line.code.ends_with(",object)"))
        || (line.code.starts_with("expect(") && line.code.ends_with(",anything);"))
        || (line.code.contains("matches!(") && line.code.ends_with(",_));"));
    fits_all || takes_constant || is_tuple || is_in_any || is_wildcard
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
