//! What the statements inside a test do: assert, hold an expected value, or skip.

use super::source::{Language, Line, Token};

/// How many lines one assertion or decorator may span.
pub(super) const MAX_STATEMENT_LINES: usize = 200;
const ASSERTION_STARTS: &[&str] = &[
    "assert",
    "Assert",
    "ASSERT",
    "EXPECT_",
    "XCTAssert",
    "prop_assert",
    "refute",
];
const SKIPPING_CODE: &[&str] = &[
    "pytest.skip(",
    "pytest.xfail(",
    "pytest.importorskip(",
    ".skipTest(",
    "SkipTest",
    "__test__=False",
    "except AssertionError:",
    "if False:",
    "if(false)",
    "if false{",
    ".Skip(",
    ".Skipf(",
    ".SkipNow(",
    "this.skip(",
    "t.skip(",
    "t.todo(",
    "ctx.skip(",
    "test.skip(",
    "test.fixme(",
    "GTEST_SKIP(",
    "XCTSkip",
    "markTestSkipped(",
    "assumeTrue(false",
];
const EQUALITY_WORDS: &[&str] = &[
    "assertEqual",
    "assertEquals",
    "assert_eq",
    "assert_equal",
    "Equal",
    "eq",
    "equal",
    "strictEqual",
    "deepEqual",
    "deepStrictEqual",
    "isEqualTo",
    "toBe",
    "toEqual",
    "toStrictEqual",
];

/// Tokens less the punctuation that formatters add and remove.
#[derive(Debug, Clone)]
pub(super) struct Statement {
    pub line: usize,
    pub tokens: Vec<Token>,
    /// How many of its lines are rows of a table.
    pub rows: usize,
}

impl Statement {
    /// The statement that begins with the first line, and how many lines it takes.
    pub fn at(lines: &[Line]) -> (Self, usize) {
        let mut depth = 0;
        let last = (0..lines.len().min(MAX_STATEMENT_LINES)).find(|&at| {
            depth += lines[at].opens();
            depth <= 0
                && !lines
                    .get(at + 1)
                    .is_some_and(|next| next.code.starts_with('.'))
        });
        let lines = &lines[..=last.unwrap_or(0)];
        let tokens = lines.iter().flat_map(|line| &line.tokens);
        let tokens = tokens.filter(|token| !matches!(token, Token::Mark(',' | ';' | '(' | ')')));
        (
            Self {
                line: lines[0].number,
                tokens: tokens.cloned().collect(),
                rows: lines.iter().filter(|line| is_row(line)).count(),
            },
            lines.len(),
        )
    }

    pub fn has(&self, wanted: &[&str]) -> bool {
        self.tokens
            .iter()
            .filter_map(Token::word)
            .any(|word| wanted.contains(&word))
    }

    /// Whether it asks that two things be equal, in whatever library's words.
    pub fn is_equality(&self) -> bool {
        // In Go, the condition is that of failing.
        let is_condition = self.tokens.first().and_then(Token::word) == Some("if");
        let operator = [if is_condition { '!' } else { '=' }, '='].map(Token::Mark);
        (self.has(EQUALITY_WORDS) || self.tokens.windows(2).any(|pair| pair == operator))
            && !self.has(&["not", "not_to", "to_not"])
    }

    /// `assert True`, `expect(1).toBe(1)`, `assert x or True`.
    pub fn is_vacuous(&self) -> bool {
        let is_machinery = |word: &str| {
            matches!(
                word,
                "self" | "t" | "to" | "be" | "ok" | "eq" | "equal" | "strictEqual" | "toEqual"
            ) || word.starts_with("toBe")
                || is_assertion_word(word)
        };
        let names_nothing = self
            .tokens
            .iter()
            .all(|token| token.is_literal() || token.word().is_none_or(is_machinery));
        let says_true = self.has(&["true", "True", "1"]) && !self.has(&["false", "False"]);
        let or_true = |pair: &[Token]| {
            matches!(
                [pair[0].word(), pair[1].word()],
                [Some("or"), Some("True")] | [Some("True"), Some("or")]
            )
        };
        (names_nothing && says_true) || self.tokens.windows(2).any(or_true)
    }
}

fn is_row(line: &Line) -> bool {
    line.code.starts_with(['{', '[', '(']) && line.code.ends_with(',')
}

/// `expect(value)` with no matcher after it, which checks nothing.
pub(super) fn lacks_matcher(lines: &[Line]) -> bool {
    let code: String = lines.iter().map(|line| line.code.as_str()).collect();
    // Dart's matcher is a second argument.
    code.starts_with("expect(") && !code.contains(").") && !code.contains(',')
}

fn is_assertion_word(word: &str) -> bool {
    ASSERTION_STARTS.iter().any(|start| word.starts_with(start))
        || matches!(word, "expect" | "should" | "REQUIRE" | "CHECK")
}

/// Whether a line has one of these pieces of code, and not as the end of a longer name.
fn mentions(line: &Line, pieces: &[&str]) -> bool {
    let in_name = |c: char| c.is_alphanumeric() || c == '_';
    let mut places = pieces
        .iter()
        .flat_map(|piece| line.code.match_indices(piece));
    places.any(|(at, piece)| !piece.starts_with(in_name) || !line.code[..at].ends_with(in_name))
}

pub(super) fn skips(line: &Line, language: Language) -> bool {
    mentions(line, SKIPPING_CODE)
        || (language == Language::Ruby && matches!(line.words().next(), Some("skip" | "pending")))
}

pub(super) fn asserts(line: &Line, language: Language) -> bool {
    let own_calls: &[&str] = match language {
        Language::Go => &["t.Error", "t.Fatal", "t.Fail", "require."],
        Language::Python => &["pytest.raises(", "pytest.fail(", "self.fail("],
        Language::JavaScript => &[
            "t.is(",
            "t.ok(",
            "t.true(",
            "t.equal(",
            "t.deepEqual(",
            "t.throws",
        ],
        _ => &[],
    };
    let is_import = matches!(line.words().next(), Some("import" | "from" | "use"))
        || mentions(line, &["require(\"\")"]);
    // Rust's `expect` only unwraps.
    let by_word = line
        .words()
        .any(|word| is_assertion_word(word) && (word, language) != ("expect", Language::Rust));
    !is_import && (by_word || mentions(line, own_calls))
}

/// An assertion, `expected = 70` or a row of a table. In Go, `t.Errorf` has only the message, and
/// the `if` before it the value.
pub(super) fn holds_expected_value(line: &Line, language: Language) -> bool {
    let names_it = |word: &str| {
        ["expect", "want"]
            .iter()
            .any(|start| word.to_lowercase().starts_with(start))
    };
    match language {
        Language::Go if line.code.starts_with("if") => true,
        Language::Go if line.code.starts_with("t.") => false,
        Language::Rust if line.code.contains(".expect(") => asserts(line, language),
        _ => is_row(line) || line.words().any(names_it) || asserts(line, language),
    }
}
