//! What one assertion demands, in whichever library's words it is written.

mod tautology;

use self::tautology::is_trivial;
use super::cases::Case;
use super::conditions::is_negated;
use super::source::{KEYWORDS, Language, Line, Token, parts};
use super::statement::{Statement, is_assertion_word};
use crate::shared::text::is_among;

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
/// Words of a matcher that asks for equality or truth, and for nothing else.
const PLAIN: &[&str] = &[
    "self", "this", "t", "to", "be", "is", "ok", "eq", "equal", "equals", "strict", "deep", "same",
    "that", "truthy", "require", "if", "are", "must", "pass",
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
    /// How many of those only ask what the tests run on.
    pub set_ups: usize,
    /// How many ask that, or about anything else but its result.
    pub circumstances: usize,
    /// How many more are a part of it, as in `if a && b { fail }`, which is `if a { if b { fail } }`.
    conjuncts: usize,
    /// If it only asks that a step gave no error, the functions that the step calls.
    pub step: Vec<String>,
    /// What the lines around it call, and its own line.
    pub within: Vec<String>,
    /// It stands in an error handler or opens a block, and fails only where an error would by itself.
    pub only_reports_error: bool,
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
            set_ups: 0,
            circumstances: 0,
            conjuncts: usize::from(fails_if) * code.matches("&&").count(),
            step: Vec::new(),
            within: Vec::new(),
            only_reports_error: false,
            has_plain_variable: whole.windows(3).take(tokens.len()).any(|run| {
                matches!(run, [Token::Mark('(' | ',' | '!'), Token::Word(name), Token::Mark(',' | ')')]
                    if name != "t" && is_machinery(name))
            }),
            is_trivial: (fails_if || !is_negative) && is_trivial(lines, fails_if, language),
        }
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

    /// Whether a test that lacks it still fails whenever it would.
    pub fn is_implied_by(&self, test: &Case) -> bool {
        self.only_runs_code_of(test) || self.only_wants_what_is_used_in(test)
    }

    /// Whether it asks only that a variable not be null, and another assertion reads a member of that.
    fn only_wants_what_is_used_in(&self, test: &Case) -> bool {
        if !self.is_negative || !names_blank(&self.statement.tokens) {
            return false;
        }
        let is_said =
            |part: String| BLANKS.contains(&part.as_str()) || part == "not" || is_machinery(&part);
        let mut operands = self.operands();
        operands.retain(|it| !it.word().is_some_and(|word| parts(word).all(is_said)));
        let [variable @ Token::Word(_)] = operands[..] else {
            return false;
        };
        let reads_member = |other: &Self| {
            let mut runs = other.statement.tokens.windows(3);
            other.guards == 0
                && runs.any(|run| {
                    (&run[0], &run[1]) == (variable, &Token::Mark('.'))
                        && !is_matcher(run[2].text())
                })
        };
        let assignments = test
            .body
            .windows(2)
            .filter(|it| (&it[0], &it[1]) == (variable, &Token::Mark('=')));
        assignments.count() <= 1 && test.assertions.iter().any(reads_member)
    }

    /// Whether it asks only that some code raise no error, and a test still runs that very code.
    fn only_runs_code_of(&self, test: &Case) -> bool {
        if !self.is_about_raising || self.is_negative {
            return false;
        }
        let is_about_errors = |part: String| {
            RAISING.contains(&part.as_str()) || is_among(&part, "not error exception")
        };
        let is_code = |token: &&Token| match token {
            Token::Word(word) => {
                !is_machinery(word)
                    && !KEYWORDS.contains(&word.as_str())
                    && !parts(word).any(is_about_errors)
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
        self.guards == 0
            && self.is_negative == names_blank(tokens)
            && leaves == (is_negated(&condition.tokens) != names_blank(&condition.tokens))
            && said.peek().is_some()
            && said.all(|it| tokens.contains(it))
    }

    fn operands(&self) -> Vec<&Token> {
        let tokens = self.statement.tokens.iter();
        tokens.filter(|token| is_operand(token)).collect()
    }

    /// Whether all that another expects is text, and is now a part of a longer text of this one's.
    pub fn has_texts_of(&self, other: &Self) -> bool {
        let is_within = |value: &Token| {
            self.statement.values.iter().any(|own| match (value, own) {
                (Token::Text(part), Token::Text(whole)) => {
                    part.len() > 2 && whole != part && whole.contains(part.as_str())
                }
                _ => false,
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

/// Whether a word goes on with an assertion, as `toBe` does after its subject.
fn is_matcher(word: &str) -> bool {
    let first = parts(word).next().unwrap_or_default();
    is_machinery(&first) || first == "not"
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
