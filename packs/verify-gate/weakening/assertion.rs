//! What one assertion demands, in whichever library's words it is written.

use std::collections::HashMap;

use super::cases::Case;
use super::source::{KEYWORDS, Language, Line, Token, parts};
use super::statement::{Statement, is_assertion_word, mentions, names_expected_value};

const NEGATIONS: &[&str] = &[
    "not", "nothing", "false", "falsy", "falsey", "refute", "wont", "ne", "unless",
];
const RAISING: &[&str] = &[
    "raise", "raised", "raises", "throw", "throws", "thrown", "rejects", "panics",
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
    "superset",
    "least",
    "most",
    "between",
    "assignable",
    "gt",
    "ge",
    "lt",
    "le",
];
/// Words for the absence of a result.
const BLANKS: &[&str] = &["nil", "null", "none", "undefined", "nan"];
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
];
/// Patterns that every text fits.
const ANY_TEXT: &[&str] = &["", ".*", "^", "^.*$", "(?s).*", "/.*/"];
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
    /// It asks whether something raises an error. If it is negative, it wants one.
    pub is_about_raising: bool,
    /// How many of its words and operators let more than one result pass.
    pub leeway: usize,
    /// How many conditions and error handlers can keep it from failing the test.
    pub guards: usize,
    /// How many more are a part of it, as in `if a && b { fail }`, which is `if a { if b { fail } }`.
    conjuncts: usize,
    /// If it only asks that a step gave no error, the functions that the step calls.
    pub step: Vec<String>,
    /// What the lines around it call, and its own line.
    pub within: Vec<String>,
    /// Its form alone makes it hold.
    is_trivial: bool,
    /// It is given a variable whose name is also a matcher's, as in `assert.True(t, ok)`.
    has_plain_variable: bool,
}

/// Whether a word belongs to the library, and not to what is being tested.
pub(super) fn is_machinery(word: &str) -> bool {
    is_assertion_word(word) || parts(word).all(|part| PLAIN.contains(&part.as_str()))
}

impl Assertion {
    /// With `fails_if`, the lines are a condition under which the test fails.
    pub fn read(lines: &[Line], fails_if: bool, language: Language) -> Self {
        let whole: Vec<Token> = lines.iter().flat_map(|line| line.tokens.clone()).collect();
        let tokens = &whole[..message_at(&whole).unwrap_or(whole.len())];
        let statement = Statement::of(lines[0].number, tokens);
        // A constant's name, such as `START`, says nothing of how it is compared.
        let is_constant =
            |it: &Token| statement.values.contains(it) && !it.text().contains(char::is_lowercase);
        let words = tokens
            .iter()
            .filter(|it| !is_constant(it))
            .filter_map(Token::word);
        let words: Vec<String> = words.flat_map(parts).collect();
        let among = |list: &[&str]| words.iter().filter(|w| list.contains(&w.as_str())).count();
        let code = &lines[0].code;
        let raises = among(RAISING) > 0
            || [
                ".is_err(",
                "assert.Error",
                "require.Error",
                ".EqualError(",
                "expectException",
            ]
            .iter()
            .any(|call| code.contains(call));
        let (mut negations, mut leeway) = (among(NEGATIONS), among(LEEWAY));
        if raises && language == Language::Python {
            // Each kind of error that will do.
            leeway += statement
                .values
                .iter()
                .filter(|it| it.text().ends_with("Error"))
                .count()
                .saturating_sub(1);
        }
        // A wildcard accepts anything in its place, and `containsExactly` accepts one result.
        leeway += tokens
            .iter()
            .filter(|token| token.word() == Some("_"))
            .count();
        leeway = leeway.saturating_sub(among(&["exactly"]));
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
        let is_negative = (negations + usize::from(raises) + usize::from(fails_if)) % 2 == 1;
        Self {
            statement,
            is_negative,
            is_about_raising: raises,
            leeway,
            guards: 0,
            conjuncts: usize::from(fails_if) * code.matches("&&").count(),
            step: Vec::new(),
            within: Vec::new(),
            has_plain_variable: whole.windows(3).take(tokens.len()).any(|run| {
                matches!(run, [Token::Mark('(' | ',' | '!'), Token::Word(name), Token::Mark(',' | ')')]
                    if name != "t" && is_machinery(name))
            }),
            is_trivial: (fails_if || !is_negative) && is_trivial(lines, fails_if, language),
        }
    }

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

    /// Whether another is this one, with a part of its condition moved to an `if` around it.
    pub fn nests_as(&self, other: &Self) -> bool {
        other.conjuncts < self.conjuncts
            && other.guards + other.conjuncts <= self.guards + self.conjuncts
    }

    /// Whether it stands in a block that has to raise an error, and so is a step or is never reached.
    pub fn only_has_to_raise(&self) -> bool {
        let mut around = self.within.iter();
        !self.is_about_raising && around.any(|it| it == "raises" || it == "assertRaises")
    }

    pub fn expects_error(&self) -> bool {
        self.is_about_raising && self.is_negative
    }

    /// Whether it asks only that some code raise no error, and a test still runs that very code.
    pub fn is_implied_by(&self, test: &Case) -> bool {
        if !self.is_about_raising || self.is_negative {
            return false;
        }
        let is_matcher =
            |part: String| RAISING.contains(&part.as_str()) || part == "not" || part == "error";
        let is_code = |token: &&Token| match token {
            Token::Word(word) => {
                !is_machinery(word)
                    && !KEYWORDS.contains(&word.as_str())
                    && !parts(word).any(is_matcher)
            }
            other => other.is_literal(),
        };
        let [code, body] = [&self.statement.tokens, &test.body]
            .map(|it| it.iter().filter(is_code).collect::<Vec<_>>());
        !code.is_empty() && body.windows(code.len()).any(|run| run == code)
    }

    /// Whether it asks for no result, such as `nil`.
    pub fn expects_nothing(&self) -> bool {
        !self.is_negative && self.step.is_empty() && names_blank(&self.statement.tokens)
    }

    /// Whether a condition only repeats it, as one does to narrow a type. One that `leaves` the test
    /// has to say the opposite.
    pub fn settles(&self, condition: &Line, leaves: bool) -> bool {
        let tokens = &self.statement.tokens;
        let says = |it: &&Token| {
            !matches!(it, Token::Mark(_))
                && !KEYWORDS.contains(&it.text())
                && !BLANKS.contains(&it.text())
        };
        let mut said = condition.tokens.iter().filter(says).peekable();
        let is_negated = condition.code.contains('!') || condition.has(&["not", "unless"]);
        self.guards == 0
            && self.is_negative == names_blank(tokens)
            && leaves == (is_negated != names_blank(&condition.tokens))
            && said.peek().is_some()
            && said.all(|it| tokens.contains(it))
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

    fn operands(&self) -> Vec<&Token> {
        let tokens = self.statement.tokens.iter();
        tokens.filter(|token| is_operand(token)).collect()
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

/// A match against anything, a constant where the condition belongs, or a condition that is never met.
fn is_trivial(lines: &[Line], fails_if: bool, language: Language) -> bool {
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

fn names_blank(tokens: &[Token]) -> bool {
    let mut words = tokens.iter().filter_map(Token::word).flat_map(parts);
    words.any(|it| BLANKS.contains(&it.as_str()))
}

fn is_operand(token: &Token) -> bool {
    match token {
        Token::Word(word) => !is_machinery(word) && word != "clone",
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
