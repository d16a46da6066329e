//! The tests in a file, found by their declarations and bounded by indentation.

use super::file_name;
use super::source::{self, Language, Line, Token};

/// How many lines one assertion or decorator may span.
const MAX_STATEMENT_LINES: usize = 200;
const TEST_ATTRIBUTES: &[&str] = &[
    "test",
    "rstest",
    "test_case",
    "quickcheck",
    "Test",
    "ParameterizedTest",
    "RepeatedTest",
    "Fact",
    "Theory",
    "TestCase",
    "TestMethod",
];
const SKIP_WORDS: &[&str] = &[
    "skip",
    "skipif",
    "skipIf",
    "skipUnless",
    "runIf",
    "todo",
    "fixme",
    "fails",
    "failing",
    "xfail",
    "expectedFailure",
    "ignore",
    "Ignore",
    "Disabled",
    "Skip",
    "should_panic",
];
const SKIP_CALLS: &[&str] = &[
    "pytest.skip(",
    "pytest.xfail(",
    ".skipTest(",
    "SkipTest",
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
    "__test__=False",
];
const TABLE_WORDS: &[&str] = &[
    "parametrize",
    "each",
    "rstest",
    "test_case",
    "subTest",
    "ParameterizedTest",
    "Theory",
    "range",
    "for",
];

#[derive(Debug, Default)]
pub(super) struct Case {
    pub name: String,
    pub line: usize,
    /// The line that skips it, or its group or file.
    pub skipped: Option<usize>,
    pub assertions: Vec<Statement>,
    /// Its assertions, and the other statements that hold expected values.
    pub expectations: Vec<Statement>,
    pub body: Vec<Token>,
    /// It runs once for each row of a table.
    pub is_table: bool,
}

/// Tokens less the punctuation that formatters add and remove.
#[derive(Debug, Clone)]
pub(super) struct Statement {
    pub line: usize,
    pub tokens: Vec<Token>,
}

#[derive(Debug, Default)]
pub(super) struct TestFile {
    pub cases: Vec<Case>,
    /// Each `.only` and its like, with the name that it is on.
    pub focused: Vec<(usize, String)>,
    /// Assertions outside any test.
    pub helper_assertions: usize,
}

/// The language of a file that runners would search for tests. Any Rust file may hold some.
pub(super) fn language_of_tests(path: &str) -> Option<Language> {
    let language = Language::of(path)?;
    let stem = file_name(path).rsplit_once('.')?.0;
    let by_name = stem.starts_with("test_") || stem.ends_with("_test");
    let by_folder = || {
        path.split('/').any(|folder| {
            matches!(
                folder,
                "test" | "tests" | "__tests__" | "spec" | "e2e" | "Tests"
            )
        })
    };
    let ends = |endings: &[&str]| endings.iter().any(|ending| stem.ends_with(ending));
    let holds_tests = match language {
        Language::Rust => true,
        Language::Go => stem.ends_with("_test"),
        Language::Python => stem.starts_with("test") || by_name,
        Language::Ruby => by_name || stem.ends_with("_spec"),
        Language::JavaScript => {
            by_name || by_folder() || stem == "test" || ends(&[".test", ".spec", "-test", ".cy"])
        }
        Language::Braces => by_name || by_folder() || ends(&["Test", "Tests", "Spec"]),
    };
    holds_tests.then_some(language)
}

/// A test or a group of tests that has begun and not yet ended.
struct Open {
    indent: usize,
    skipped: Option<usize>,
    /// Its place in the file's cases, unless it is a group.
    case: Option<usize>,
    body_indent: Option<usize>,
    has_returned: bool,
}

struct Reader {
    language: Language,
    file: TestFile,
    open: Vec<Open>,
    file_skipped: Option<usize>,
    /// The decorators or attributes that wait for their declaration.
    attributes: Vec<Statement>,
}

pub(super) fn read(text: &str, language: Language) -> TestFile {
    let lines = source::lines(text, language);
    let ignored = text
        .lines()
        .position(|line| line.starts_with("//go:build ") || line.starts_with("// +build "));
    let mut reader = Reader {
        language,
        file: TestFile::default(),
        open: Vec::new(),
        file_skipped: ignored.map(|at| at + 1),
        attributes: Vec::new(),
    };
    let mut at = 0;
    while at < lines.len() {
        at += reader.take(&lines[at..]);
    }
    for case in &mut reader.file.cases {
        case.skipped = case.skipped.or(reader.file_skipped);
    }
    reader.file
}

impl Statement {
    /// The statement that begins with the first line, and how many lines it takes.
    fn at(lines: &[Line]) -> (Self, usize) {
        let mut depth = 0;
        let last = lines
            .iter()
            .take(MAX_STATEMENT_LINES)
            .enumerate()
            .position(|(at, line)| {
                depth += line.opens();
                depth <= 0
                    && !lines
                        .get(at + 1)
                        .is_some_and(|next| next.code.starts_with('.'))
            });
        let lines = &lines[..=last.unwrap_or(0)];
        let tokens = lines
            .iter()
            .flat_map(|line| &line.tokens)
            .filter(|token| is_essential(token));
        (
            Self {
                line: lines[0].number,
                tokens: tokens.cloned().collect(),
            },
            lines.len(),
        )
    }

    fn has(&self, wanted: &[&str]) -> bool {
        self.tokens
            .iter()
            .filter_map(Token::word)
            .any(|word| wanted.contains(&word))
    }

    /// `assert True`, `expect(1).toBe(1)`: it names nothing but its own machinery.
    fn is_vacuous(&self) -> bool {
        let is_machinery = |word: &str| {
            matches!(
                word,
                "self" | "t" | "to" | "be" | "ok" | "eq" | "equal" | "strictEqual"
            ) || word.starts_with("toBe")
                || word.starts_with("toEqual")
                || is_assertion_word(word)
        };
        let says_true = self.has(&["true", "True", "1"]) && !self.has(&["false", "False"]);
        let always = self.tokens.windows(2).any(|pair| {
            matches!(
                (pair[0].word(), pair[1].word()),
                (Some("or"), Some("True")) | (Some("True"), Some("or"))
            )
        });
        always
            || (says_true
                && self
                    .tokens
                    .iter()
                    .all(|token| token.is_literal() || token.word().is_none_or(is_machinery)))
    }
}

fn is_essential(token: &Token) -> bool {
    !matches!(token, Token::Mark(',' | ';' | '(' | ')'))
}

fn is_assertion_word(word: &str) -> bool {
    [
        "assert",
        "Assert",
        "ASSERT",
        "EXPECT_",
        "XCTAssert",
        "prop_assert",
        "refute",
    ]
    .iter()
    .any(|start| word.starts_with(start))
        || matches!(word, "expect" | "should" | "REQUIRE" | "CHECK")
}

impl Reader {
    /// Reads what begins at the first line, and returns how many lines that took.
    fn take(&mut self, lines: &[Line]) -> usize {
        let line = &lines[0];
        let continues = line.code.starts_with([')', ']', '}', '{']) || line.code == "end";
        while !continues
            && self
                .open
                .last()
                .is_some_and(|open| line.indent <= open.indent)
        {
            self.open.pop();
        }
        let is_attribute = line.code.starts_with("#[")
            || (line.code.starts_with('@')
                && !line.code.contains("\"\"do")
                && self.current_case().is_none())
            || (self.language == Language::Braces
                && line.code.starts_with('[')
                && self.current_case().is_none());
        let declares_too = line
            .words()
            .any(|word| matches!(word, "fn" | "void" | "fun"));
        if is_attribute {
            let (attribute, length) =
                Statement::at(&lines[..if declares_too { 1 } else { lines.len() }]);
            self.attributes.push(attribute);
            if !declares_too {
                return length;
            }
        }
        let attributes = std::mem::take(&mut self.attributes);
        if self.current_case().is_none()
            && let Some((name, is_test)) = self.declaration(lines, &attributes)
        {
            self.begin(line, name, is_test, attributes);
        }
        self.statement(lines)
    }

    fn current_case(&self) -> Option<usize> {
        self.open.last()?.case
    }

    /// The name that a line declares, and whether it is a test's or a group's.
    fn declaration(&self, lines: &[Line], attributes: &[Statement]) -> Option<(String, bool)> {
        let line = &lines[0];
        let named_after = |keywords: &[&str]| {
            let mut words = line.words().skip_while(|word| !keywords.contains(word));
            words.nth(1).map(String::from)
        };
        let called = || {
            line.tokens
                .windows(2)
                .filter(|pair| pair[1] == Token::Mark('('))
                .map(|pair| match &pair[0] {
                    Token::Word(name) | Token::Text(name) => name.clone(),
                    Token::Mark(_) => String::new(),
                })
        };
        let marks_test = |attribute: &Statement| {
            attribute.has(TEST_ATTRIBUTES) && !attribute.has(&["cfg", "cfg_attr"])
        };
        if let Some(name) = named_after(&["class", "mod", "module"])
            .filter(|_| !line.code.contains(['=', '.']) || line.code.starts_with("class "))
        {
            return Some((name, false));
        }
        if self.language != Language::Python && attributes.iter().any(marks_test) {
            return Some((named_after(&["fn"]).or_else(|| called().next_back())?, true));
        }
        if line
            .words()
            .take(3)
            .any(|word| matches!(word, "def" | "func" | "function"))
            && self.language != Language::JavaScript
        {
            let is_test = |name: &String| match self.language {
                Language::Go => {
                    (name.starts_with("Test") && name != "TestMain") || name.starts_with("Fuzz")
                }
                _ => name.starts_with("test"),
            };
            return Some((called().chain(named_after(&["def"])).find(is_test)?, true));
        }
        let is_test = match line.words().find(|word| *word != "await")? {
            "TEST" | "TEST_F" | "TEST_P" => {
                return Some((line.words().skip(1).collect::<Vec<_>>().join("."), true));
            }
            _ if matches!(
                self.language,
                Language::Python | Language::Rust | Language::Go
            ) =>
            {
                return None;
            }
            "describe" | "xdescribe" | "fdescribe" | "context" | "xcontext" | "suite" | "RSpec"
            | "group" => false,
            "test" if line.code.starts_with("test.describe") => false,
            "it" | "xit" | "fit" | "test" | "xtest" | "specify" | "Deno" | "TEST_CASE" => true,
            _ => return None,
        };
        Some((title(lines).or((!is_test).then(String::new))?, is_test))
    }

    fn begin(&mut self, line: &Line, name: String, is_test: bool, attributes: Vec<Statement>) {
        let head = line.code.split(['(', '"']).next().unwrap_or_default();
        let modifiers = || head.split('.').skip(1);
        let has_option = |option: &str| {
            line.code.contains(&format!("{option}:"))
                && !line.code.contains(&format!("{option}:false"))
        };
        if modifiers().any(|word| word == "only")
            || matches!(head, "fit" | "fdescribe")
            || has_option("only")
        {
            self.file.focused.push((line.number, name.clone()));
        }
        let skips_itself = modifiers().any(|word| SKIP_WORDS.contains(&word))
            || matches!(head, "xit" | "xtest" | "xdescribe" | "xcontext")
            || has_option("skip")
            || has_option("todo");
        let is_condition = |a: &Statement| {
            a.has(&["cfg"])
                && (a.has(&["false", "FALSE"])
                    || a.tokens
                        .last_chunk()
                        .is_some_and(|[any, _]| any.word() == Some("any")))
        };
        let skipping = attributes
            .iter()
            .find(|a| a.has(SKIP_WORDS) || is_condition(a));
        let inherited = self.open.last().and_then(|group| group.skipped);
        let skipped = inherited
            .or(skipping.map(|a| a.line))
            .or(skips_itself.then_some(line.number));
        let case = is_test.then_some(self.file.cases.len());
        self.open.push(Open {
            indent: line.indent,
            skipped,
            case,
            body_indent: None,
            has_returned: false,
        });
        if is_test {
            let tables: Vec<_> = attributes
                .into_iter()
                .filter(|a| a.has(TABLE_WORDS) || a.has(&["case"]))
                .collect();
            self.file.cases.push(Case {
                name,
                line: line.number,
                skipped,
                is_table: !tables.is_empty(),
                body: tables
                    .iter()
                    .flat_map(|table| table.tokens.clone())
                    .collect(),
                expectations: tables,
                ..Case::default()
            });
        }
    }

    fn statement(&mut self, lines: &[Line]) -> usize {
        let line = &lines[0];
        let skips = SKIP_CALLS.iter().any(|call| mentions(line, call))
            || (self.language == Language::Ruby
                && matches!(line.words().next(), Some("skip" | "pending")));
        let asserts = asserts(line, self.language);
        let Some((open, at)) = self
            .open
            .last_mut()
            .and_then(|open| open.case.map(|at| (open, at)))
        else {
            self.file.helper_assertions += usize::from(asserts);
            self.outside_tests(lines, skips);
            return 1;
        };
        let case = &mut self.file.cases[at];
        let is_header = line.number == case.line;
        case.skipped = case.skipped.or(skips.then_some(line.number));
        case.is_table |= line.words().any(|word| TABLE_WORDS.contains(&word));
        if !is_header && !line.code.starts_with([')', '{']) {
            let at_top = *open.body_indent.get_or_insert(line.indent) == line.indent;
            open.has_returned |=
                at_top && matches!(line.code.as_str(), "return" | "return;" | "return Ok(());");
        }
        let expects = asserts || holds_expected_value(line, self.language);
        let (mut statement, length) = Statement::at(if asserts && !is_header {
            lines
        } else {
            &lines[..1]
        });
        if is_header {
            // The name is no part of what a test does.
            statement.tokens.retain(|token| !matches!(token, Token::Word(name) | Token::Text(name) if *name == case.name));
        }
        case.body.extend(statement.tokens.iter().cloned());
        if asserts && !open.has_returned && !statement.is_vacuous() {
            case.assertions.push(statement.clone());
        }
        if expects && !statement.has(&["Errorf", "Fatalf", "Error", "Fatal"]) {
            case.expectations.push(statement);
        }
        // An assertion with a block of its own, such as `assertThrows(() => {`, may hold others.
        if lines[..length]
            .iter()
            .skip(1)
            .any(|line| line.code.ends_with(';') && line.opens() >= 0)
        {
            1
        } else {
            length
        }
    }

    /// A skip in a group's set-up, or at the top of a file, reaches all of its tests.
    fn outside_tests(&mut self, lines: &[Line], calls_skip: bool) {
        let line = &lines[0];
        let marks_all =
            line.code.starts_with("pytestmark=") && Statement::at(lines).0.has(SKIP_WORDS);
        match self.open.last_mut() {
            _ if !calls_skip && !marks_all => {}
            Some(group) => group.skipped = group.skipped.or(Some(line.number)),
            None if line.indent == 0 => self.file_skipped = Some(line.number),
            None => {}
        }
    }
}

/// The title of `it("…", …)`, which in a table-driven test comes after the table.
fn title(lines: &[Line]) -> Option<String> {
    let first = &lines[0];
    let is_table = first.code.contains(".each") || first.code.contains("If(");
    let reach = if is_table { MAX_STATEMENT_LINES } else { 2 };
    let mut tokens = lines
        .iter()
        .take(reach)
        .flat_map(|line| &line.tokens)
        .peekable();
    if is_table {
        while tokens.next()? != &Token::Mark(')') || tokens.peek() != Some(&&Token::Mark('(')) {}
    }
    let is_hook = ["before", "after", "use", "extend", "step"]
        .iter()
        .any(|hook| first.code.contains(&format!(".{hook}")) && first.code.starts_with("test."));
    let mut tokens =
        tokens.skip_while(|token| matches!(token, Token::Word(_) | Token::Mark('.' | '(')));
    match tokens.next()? {
        Token::Text(title) if !is_hook => Some(title.clone()),
        _ => None,
    }
}

/// Whether a line has this piece of code, and not as the end of a longer name.
fn mentions(line: &Line, code: &str) -> bool {
    let in_name = |c: char| c.is_alphanumeric() || c == '_';
    let mut places = line.code.match_indices(code);
    places.any(|(at, _)| !code.starts_with(in_name) || !line.code[..at].ends_with(in_name))
}

fn asserts(line: &Line, language: Language) -> bool {
    let has = |parts: &[&str]| parts.iter().any(|part| mentions(line, part));
    let is_import =
        matches!(line.words().next(), Some("import" | "from" | "use")) || has(&["require(\"\")"]);
    let by_word = line
        .words()
        .any(|word| is_assertion_word(word) && (word, language) != ("expect", Language::Rust));
    !is_import
        && (by_word
            || match language {
                Language::Go => has(&["t.Error", "t.Fatal", "t.Fail", "require."]),
                Language::Python => has(&["pytest.raises(", "pytest.fail(", "self.fail("]),
                Language::JavaScript => [
                    "t.is(",
                    "t.ok(",
                    "t.true(",
                    "t.equal(",
                    "t.deepEqual(",
                    "t.throws",
                ]
                .iter()
                .any(|call| line.code.starts_with(call)),
                _ => false,
            })
}

/// `expected = 70`, a row of a table, or the `if got != 70` before Go's `t.Errorf`.
fn holds_expected_value(line: &Line, language: Language) -> bool {
    let names_it = |word: &str| {
        ["expect", "want"]
            .iter()
            .any(|start| word.to_lowercase().starts_with(start))
    };
    let is_row = line.code.starts_with(['{', '[', '(']) && line.code.ends_with(',');
    line.words().any(names_it)
        || is_row
        || (language == Language::Go && line.code.starts_with("if"))
}
