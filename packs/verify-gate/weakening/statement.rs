//! What the statements inside a test do: assert, hold an expected value, or skip.

use super::source::{Language, Line, Token};

/// How many lines one assertion or decorator may span.
pub(super) const MAX_STATEMENT_LINES: usize = 200;
const MAX_CHAIN_LINES: usize = 20;
const ASSERTION_STARTS: &[&str] = &[
    "assert",
    "Assert",
    "ASSERT",
    "EXPECT_",
    "XCTAssert",
    "prop_assert",
    "refute",
    "must_",
    "wont_",
];
/// These name an assertion library, or inform a type checker. They assert nothing of the code.
const PREPARING_CODE: &[&str] = &[
    "require(\"\")",
    "Debug.Assert(",
    "\\assert(",
    "assert.New(",
    "require.New(",
    "expect.assertions(",
    "expect.hasAssertions(",
];
const SKIPPING_CODE: &[&str] = &[
    "pytest.skip(",
    "pytest.xfail(",
    "pytest.importorskip(",
    ".skipTest(",
    "SkipTest",
    "__test__=False",
    "if False:",
    "if(false)",
    "if false{",
    "this.skip(",
    "t.skip(",
    "t.todo(",
    "ctx.skip(",
    "test.skip(",
    "test.fixme(",
    "GTEST_SKIP(",
    "XCTSkip",
    "markTestSkipped(",
    "assumeTrue(",
    "assumeFalse(",
    "assumeThat(",
    "assumeNotNull(",
    "Assumptions.abort(",
    "Assume.That(",
    "markTestIncomplete(",
    "Assert.Ignore(",
    "Assert.Inconclusive(",
    "Assert.Pass(",
    "Assert.Skip",
    "Skip.If",
    "SkipException(",
    "XCTExpectFailure(",
    "#if false",
    "#if 0",
];
/// Many other things have a `Skip` method, so that one goes by the name before it (see `go`).
const GO_SKIPS: &[&str] = &[
    "t.Skip(",
    "tb.Skip(",
    "T.Skip(",
    "T().Skip(",
    "c.Skip(\"\"",
    ".Skipf(",
    ".SkipNow(",
];
const FAILING_CODE: &[&str] = &[
    "t.Error",
    "t.Fatal",
    "t.Fail",
    "tb.Error",
    "tb.Fatal",
    "fail(",
    "Fail(",
    "flunk",
    "XCTFail(",
    "Issue.record(",
    "panic!(",
    "raise AssertionError",
    "throw new AssertionError",
];
const SUCCESSFUL_EXITS: &[&str] = &[
    "exit(0)",
    "_exit(0)",
    "Exit(0)",
    "exit!(0)",
    "exit 0",
    "exit!0",
    "exit(true)",
    "sys.exit()",
    "process.exit()",
    "SystemExit(0)",
    "halt(0)",
    "exit!(true)",
    "exit!true",
    "exit true",
    "exit(EXIT_SUCCESS)",
    "exitProcess(0)",
    "reallyExit(0)",
    "die(0)",
];

/// Tokens less the punctuation that formatters add and remove.
#[derive(Debug, Clone)]
pub(super) struct Statement {
    pub line: usize,
    pub tokens: Vec<Token>,
    /// Its numbers, strings and the names of its types and constants.
    pub values: Vec<Token>,
}

impl Statement {
    /// How many lines the statement takes that begins with the first.
    pub fn length(lines: &[Line]) -> usize {
        let mut depth = 0;
        let last = (0..lines.len().min(MAX_STATEMENT_LINES)).find(|&at| {
            depth += lines[at].opens();
            depth <= 0
                && !lines[at].code.ends_with('.')
                && !lines
                    .get(at + 1)
                    .is_some_and(|next| next.code.starts_with('.'))
        });
        last.unwrap_or(0) + 1
    }

    /// The statement that begins with the first line.
    pub fn at(lines: &[Line]) -> Self {
        Self::over(&lines[..Self::length(lines)])
    }

    pub fn over(lines: &[Line]) -> Self {
        let tokens: Vec<_> = lines.iter().flat_map(|line| line.tokens.clone()).collect();
        Self::of(lines[0].number, &tokens)
    }

    pub fn of(line: usize, tokens: &[Token]) -> Self {
        let value = |(at, token): (usize, &Token)| match token {
            Token::Word(word) if word.starts_with(|c: char| c.is_ascii_digit()) => {
                let is_negative = at > 0 && tokens[at - 1] == Token::Mark('-');
                let sign = if is_negative { "-" } else { "" };
                let digits = word.replace('_', "");
                // `20m` and `20u8` are 20.
                let suffix = [
                    "m", "M", "L", "f", "d", "u", "u8", "u32", "u64", "i32", "i64", "usize",
                ];
                let number = digits.trim_start_matches(|c: char| c.is_ascii_digit());
                let end = digits.len()
                    - if suffix.contains(&number) {
                        number.len()
                    } else {
                        0
                    };
                Some(Token::Word(format!("{sign}{}", &digits[..end])))
            }
            Token::Word(word) => {
                let leads_on = matches!(
                    tokens.get(at + 1),
                    Some(Token::Mark('(' | '.' | ':' | '<' | '{') | Token::Word(_))
                );
                let is_constant = word.starts_with(char::is_uppercase) && !leads_on;
                (!token.is_literal()
                    && !matches!(word.as_str(), "TRUE" | "FALSE")
                    && (is_constant || word.ends_with("Exception")))
                .then(|| token.clone())
            }
            // One kind of quotes needs escapes that another does not.
            Token::Text(text) => Some(Token::Text(text.replace('\\', ""))),
            Token::Mark(_) => None,
        };
        let kept = tokens
            .iter()
            .filter(|token| !matches!(token, Token::Mark(',' | ';' | '(' | ')')));
        Self {
            line,
            tokens: kept.cloned().collect(),
            values: tokens.iter().enumerate().filter_map(value).collect(),
        }
    }

    pub fn has(&self, wanted: &[&str]) -> bool {
        self.tokens
            .iter()
            .filter_map(Token::word)
            .any(|word| wanted.contains(&word))
    }

    /// Takes a name or a title out.
    pub fn forget(&mut self, name: &str) {
        let is_other =
            |token: &Token| !matches!(token, Token::Word(text) | Token::Text(text) if text == name);
        self.tokens.retain(is_other);
        self.values.retain(is_other);
    }
}

fn is_row(line: &Line) -> bool {
    line.code.starts_with(['{', '[', '(']) && line.code.ends_with(',')
}

/// `expect(value)` with no matcher after it, which checks nothing.
pub(super) fn lacks_matcher(lines: &[Line]) -> bool {
    let code: String = lines.iter().map(|line| line.code.as_str()).collect();
    let code = code.trim_end_matches(';');
    let last = code.rsplit('.').next().unwrap_or(code);
    let is_uncalled = ["toBe", "toEqual", "toHave", "toThrow"]
        .iter()
        .any(|it| last.starts_with(it))
        && !last.contains(['(', ')']);
    // Dart's and Hamcrest's matcher is a second argument.
    let is_bare = !code.contains(").") && !code.contains(',') && code.ends_with(')');
    ((code.starts_with("expect(") || code.starts_with("assertThat(")) && (is_bare || is_uncalled))
        || code.ends_with(".Should()")
}

pub(super) fn is_assertion_word(word: &str) -> bool {
    let is_noun = word.starts_with("Assertion") || word.starts_with("assertion");
    (ASSERTION_STARTS.iter().any(|start| word.starts_with(start)) && !is_noun)
        || word.ends_with("Assert")
        || matches!(
            word,
            "expect"
                | "shouldBe"
                | "shouldNotBe"
                | "shouldThrow"
                | "ShouldBe"
                | "XCTUnwrap"
                | "is_expected"
                | "expectTypeOf"
                | "should"
                | "Should"
                | "should_not"
                | "REQUIRE"
                | "CHECK"
        )
}

/// A call such as `.ShouldBeEmpty()` or `.shouldHaveSize(2)`.
fn calls_should(line: &Line) -> bool {
    let mut rests = [".Should", ".should"]
        .iter()
        .flat_map(|start| line.code.split(start).skip(1));
    line.code.contains("hould")
        && rests.any(|rest| {
            let next = rest.trim_start_matches(char::is_alphanumeric);
            rest.starts_with(char::is_uppercase) && next.starts_with(['(', '<'])
        })
}

/// Testing Library's `getByText("…")` fails if it finds nothing, and on its own is there for that.
pub(super) fn only_queries(line: &Line, previous: &Line) -> bool {
    let called = line
        .code
        .trim_start_matches("await ")
        .split('(')
        .next()
        .unwrap_or_default();
    let is_query = |kind: &str| ["Text", "Role", "TestId", "LabelText"].contains(&kind);
    let name = called.rsplit('.').next().unwrap_or_default();
    let mut starts = ["getBy", "findBy", "getAllBy", "findAllBy"].into_iter();
    let is_operand =
        previous.code.ends_with(['(', '[', ',', '=', '>']) || called.contains(['=', ' ', ':']);
    starts.any(|it| name.strip_prefix(it).is_some_and(is_query))
        && !is_operand
        && !line.code.contains(").")
}

/// Whether the first line begins a subject that has its `.should` on a later one.
pub(super) fn ends_in_should(lines: &[Line]) -> bool {
    let goes_on = |line: &&Line| line.code.starts_with(['.', ')']);
    let mut chain = lines[1..].iter().take(MAX_CHAIN_LINES).take_while(goes_on);
    let is_should = |line: &Line| {
        line.words()
            .next()
            .is_some_and(|it| it.to_lowercase().starts_with("should"))
    };
    !goes_on(&&lines[0])
        && chain
            .position(is_should)
            .is_some_and(|at| at + 1 < Statement::length(lines))
}

/// Whether a line fails the test outright.
pub(super) fn fails(line: &Line) -> bool {
    mentions(line, FAILING_CODE) || matches!(line.code.as_str(), "fail" | "fail\"\"")
}

pub(super) fn exits_with_success(line: &Line) -> bool {
    mentions(line, SUCCESSFUL_EXITS) && !mentions(line, &["ctx.exit("])
}

/// Whether a line has one of these pieces of code, and not as the end of a longer name.
pub(super) fn mentions(line: &Line, pieces: &[&str]) -> bool {
    let in_name = |c: char| c.is_alphanumeric() || c == '_';
    let mut places = pieces
        .iter()
        // Few lines have any, and `contains` says so many times faster than a search for places.
        .filter(|piece| line.code.contains(**piece))
        .flat_map(|piece| line.code.match_indices(piece));
    places.any(|(at, piece)| !piece.starts_with(in_name) || !line.code[..at].ends_with(in_name))
}

pub(super) fn skips(line: &Line, language: Language) -> bool {
    mentions(line, SKIPPING_CODE)
        || (language == Language::Go && mentions(line, GO_SKIPS))
        // Dart's option follows the test's body.
        || (language == Language::JavaScript && line.code.starts_with("},skip:"))
        || (language == Language::Ruby && matches!(line.words().next(), Some("skip" | "pending" | "omit")))
}

pub(super) fn asserts(line: &Line, language: Language) -> bool {
    let own_calls: &[&str] = match language {
        Language::Go => &["require.", "Require()", "Expect(", "s.Equal(", "s.NoError("],
        Language::Braces => &["verify(", "expectException", "#require("],
        Language::Python => &["raises(", "pytest.warns("],
        Language::JavaScript => &[
            "t.is(",
            "t.ok(",
            "t.true(",
            "t.equal(",
            "t.deepEqual(",
            "t.throws",
            "t.same(",
            "t.strictSame(",
            "t.match(",
            "t.not",
            "t.false(",
            "t.error(",
            "t.pass(",
        ],
        _ => &[],
    };
    let only_prepares = matches!(line.words().next(), Some("import" | "from" | "use"))
        || mentions(line, PREPARING_CODE);
    // Rust's `expect` only unwraps, and elsewhere a variable may have that name.
    let expects = language == Language::Ruby
        || (language != Language::Rust
            && mentions(line, &["expect(", "expect.", "expect<", "expect{"]));
    // As in `check(assert, value)`.
    let is_argument = |at: usize| matches!(line.tokens.get(at + 1), Some(Token::Mark(',' | ')')));
    let by_word = line.tokens.iter().enumerate().any(|(at, token)| {
        let word = token.word().unwrap_or_default();
        is_assertion_word(word) && (word != "expect" || expects) && !is_argument(at)
    });
    let by_call = language == Language::Braces && calls_should(line);
    !only_prepares && (by_word || by_call || fails(line) || mentions(line, own_calls))
}

/// `expected = 70`, or a row of a table.
pub(super) fn holds_expected_value(line: &Line, language: Language) -> bool {
    let only_unwraps = language == Language::Rust && line.code.contains(".expect(");
    !only_unwraps && (is_row(line) || line.words().any(names_expected_value))
}

pub(super) fn names_expected_value(word: &str) -> bool {
    let word = word.to_lowercase();
    word.starts_with("expect") || word.starts_with("want")
}
