//! How each language declares a test or a group of tests, and marks one as skipped or focused.

use super::source::{Language, Line, Token, parts, terms};
use super::statement::{MAX_STATEMENT_LINES, Statement};
use crate::shared::text::is_among;

const MAX_LINES_TO_HEIR: usize = 2_000;
const CONTAINERS: &[&str] = &["class", "mod", "module"];
const TEST_ATTRIBUTES: &[&str] = &[
    "test",
    "rstest",
    "test_case",
    "quickcheck",
    "Test",
    "ParameterizedTest",
    "RepeatedTest",
    "TestCase",
    "TestCaseSource",
    "TestFactory",
    "TestTemplate",
    "TestMethod",
    "DataTestMethod",
];
pub(super) const SKIP_WORDS: &[&str] = &[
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
    "disabled",
    "DisabledIf",
    "DisabledOnOs",
    "EnabledIfEnvironmentVariable",
    "EnabledIfSystemProperty",
    "Explicit",
    "Skip",
    "should_panic",
];
/// With one of these, a test that is skipped or excused still tests something, somewhere.
pub(super) const PARTIAL_SKIPS: &[&str] = &[
    "if",
    "unless",
    "skipif",
    "skipIf",
    "skipUnless",
    "runIf",
    "importorskip",
    "assumeTrue",
    "assumeFalse",
    "assumeThat",
    "DisabledIf",
    "DisabledOnOs",
    "EnabledIfEnvironmentVariable",
    "EnabledIfSystemProperty",
    "SkipUnless",
    "SkipWhen",
    "If",
    "IfNot",
    "Assume",
    "assumeNotNull",
    "XCTSkipIf",
    "XCTSkipUnless",
    "cfg_attr",
    "param",
    "should_panic",
];

pub(super) struct Declaration {
    pub name: String,
    /// Otherwise it is a group: a class, a module or a `describe`.
    pub is_test: bool,
    /// The line that keeps it from running, or excuses its failure.
    pub skipped: Option<usize>,
    pub is_focused: bool,
}

impl Declaration {
    /// What the first of the lines declares, given the decorators or attributes above it.
    pub fn at(lines: &[Line], attributes: &[Statement], language: Language) -> Option<Self> {
        let line = &lines[0];
        let (name, is_test) = container(line)
            .map(|name| (name, false))
            .or_else(|| test_function(line, attributes, language).map(|name| (name, true)))
            .or_else(|| test_call(lines, language))?;
        let head = line.code.split(['(', '"']).next().unwrap_or_default();
        let modified_by =
            |words: &[&str]| head.split('.').skip(1).any(|word| words.contains(&word));
        let has_option = |option: &str| {
            line.code.match_indices(option).any(|(at, _)| {
                line.code[..at].ends_with(['{', ','])
                    && !line.code[at + option.len()..].starts_with("false")
            })
        };
        // Neither pytest nor unittest looks inside a plain class of another name.
        let is_overlooked = language == Language::Python
            && !is_test
            && !name.starts_with("Test")
            && (!line.code.contains('(') || line.code.ends_with("(object):"))
            && !is_base_class(&name, &lines[1..]);
        let skips_itself = is_overlooked
            || modified_by(SKIP_WORDS)
            || matches!(head, "xit" | "xtest" | "xdescribe" | "xcontext")
            || has_option("skip:")
            || has_option("todo:")
            || has_option("pending:")
            || name.contains("DISABLED_")
            || (is_test
                && line.code.starts_with("private ")
                && !attributes.iter().any(is_xunit_mark))
            || (language == Language::Braces
                && (name.starts_with('!') || line.code.contains("enabled=false")))
            || (language == Language::Ruby
                && (line.code.contains(",:skip") || matches!(head, "skip" | "pending")));
        let skipping = attributes.iter().filter(|attribute| skips(attribute));
        let skipping = skipping.min_by_key(|attribute| attribute.has(PARTIAL_SKIPS));
        Some(Self {
            name,
            is_test,
            skipped: skipping
                .map(|attribute| attribute.line)
                .or(skips_itself.then_some(line.number)),
            is_focused: modified_by(&["only"])
                || matches!(head, "fit" | "fdescribe")
                || has_option("only:"),
        })
    }
}

/// Whether a class is there for others to inherit its tests.
fn is_base_class(name: &str, below: &[Line]) -> bool {
    let mut classes = below
        .iter()
        .take(MAX_LINES_TO_HEIR)
        .filter(|it| it.code.starts_with("class "));
    parts(name).any(|it| it == "mixin" || it == "base") || classes.any(|it| it.has(&[name]))
}

/// `[Fact]` and `[Theory]`, or a project's own such as `[WindowsFact]`.
fn is_xunit_mark(attribute: &Statement) -> bool {
    let words = attribute.tokens.iter().filter_map(Token::word);
    let mut words = words
        .filter(|it| it.starts_with(char::is_uppercase))
        .flat_map(parts);
    attribute.tokens.first() == Some(&Token::Mark('['))
        && words.any(|it| it == "fact" || it == "theory")
}

fn skips(attribute: &Statement) -> bool {
    let last_word = attribute.tokens.iter().filter_map(Token::word).next_back();
    let is_never_built =
        attribute.has(&["cfg"]) && matches!(last_word, Some("any" | "false" | "FALSE"));
    let is_switched_off = attribute.has(&["enabled"]) && last_word == Some("false");
    is_never_built
        || is_switched_off
        || (attribute.has(SKIP_WORDS) && !attribute.has(&["rustfmt", "instrument"]))
}

fn word_after(line: &Line, keywords: &[&str]) -> Option<String> {
    let mut words = line.words().skip_while(|word| !keywords.contains(word));
    words.nth(1).map(String::from)
}

fn container(line: &Line) -> Option<String> {
    let is_expression = line.code.contains(['=', '.']) && !line.code.starts_with("class ");
    // In brackets, these words name parameters.
    let head = line.code.split('(').next().unwrap_or_default();
    let declares = terms(head).any(|word| CONTAINERS.contains(&word));
    word_after(line, CONTAINERS).filter(|_| declares && !is_expression)
}

/// A function that is a test by its attribute or by its name.
fn test_function(line: &Line, attributes: &[Statement], language: Language) -> Option<String> {
    // The body may follow on the same line.
    let is_head = |pair: &&[Token]| !matches!(pair, [Token::Mark(')'), Token::Mark('=' | '{')]);
    let head = line.tokens.windows(2).take_while(is_head);
    let before_brackets = head.filter_map(|pair| match pair {
        [Token::Word(name) | Token::Text(name), Token::Mark('(')] => Some(name.clone()),
        _ => None,
    });
    let marks_test = |attribute: &Statement| {
        (attribute.has(TEST_ATTRIBUTES) || is_xunit_mark(attribute))
            && !attribute.has(&["cfg", "cfg_attr"])
    };
    if language != Language::Python && attributes.iter().any(marks_test) {
        return word_after(line, &["fn"]).or_else(|| before_brackets.last());
    }
    let defines = line
        .words()
        .take(3)
        .any(|word| matches!(word, "def" | "func" | "function"));
    let is_test = |name: &String| match language {
        Language::JavaScript | Language::Rust => false,
        Language::Go => {
            (name.starts_with("Test") && name != "TestMain") || name.starts_with("Fuzz")
        }
        _ => name.starts_with("test"),
    };
    before_brackets
        .chain(word_after(line, &["def"]))
        .find(|name| defines && is_test(name))
}

/// The name of a function that is not a test, or of a table of cases, that a line begins.
pub(super) fn helper(line: &Line, language: Language) -> Option<String> {
    let assigned = line.assigned();
    let is_function = line.code.contains("=>") || line.has(&["function"]);
    let name = match language {
        _ if assigned.is_some_and(is_table_name) => assigned,
        Language::JavaScript
            if line
                .words()
                .take(3)
                .any(|word| matches!(word, "const" | "let" | "var")) =>
        {
            assigned.filter(|_| is_function)
        }
        Language::JavaScript if line.code.contains("function(") => None,
        Language::Go if line.code.starts_with("func") => line.calls(language).next(),
        Language::Braces
            if line.has(&["void", "private", "static", "fun", "func", "function"])
                && assigned.is_none() =>
        {
            line.calls(language).next()
        }
        _ => return word_after(line, &["def", "fn", "function"]),
    };
    name.map(String::from)
}

pub(super) fn is_table_name(name: &str) -> bool {
    let has = |words| parts(name).any(|part| is_among(&part, words));
    has("cases testcases tests examples scenarios")
        && !has("skip skipped ignored excluded disabled")
}

/// `it("…")`, `describe("…")` or `TEST(Suite, Name)`, and whether it is a test.
fn test_call(lines: &[Line], language: Language) -> Option<(String, bool)> {
    let line = &lines[0];
    // Kotest and ScalaTest begin with the title.
    if language == Language::Braces && line.code.starts_with('"') && line.code.ends_with('{') {
        let title = line
            .tokens
            .iter()
            .rfind(|it| matches!(it, Token::Text(_)))?;
        let is_test = line.code == "\"\"{"
            || line.code.ends_with("in{")
            || line.code.starts_with("\"\".config(");
        return is_test.then(|| (title.text().to_owned(), true));
    }
    let is_test = match line.words().find(|word| *word != "await")? {
        _ if matches!(language, Language::Python | Language::Rust | Language::Go) => return None,
        "TEST" | "TEST_F" | "TEST_P" => {
            return Some((line.words().skip(1).collect::<Vec<_>>().join("."), true));
        }
        "describe"
        | "xdescribe"
        | "fdescribe"
        | "context"
        | "xcontext"
        | "suite"
        | "RSpec"
        | "group"
        | "shared_examples"
        | "shared_examples_for"
        | "shared_context" => false,
        "skip" | "pending" if line.code.ends_with("do") => true,
        "test" if line.code.starts_with("test.describe") => false,
        "test"
            if line
                .words()
                .nth(1)
                .is_some_and(|word| word.starts_with("before") || word.starts_with("after")) =>
        {
            return None;
        }
        "it" | "xit" | "fit" | "test" | "xtest" | "specify" | "scenario" | "Deno" | "TEST_CASE" => {
            true
        }
        _ => return None,
    };
    // RSpec names a group by its class, and has tests of one line with no name.
    let class = || {
        line.words()
            .skip_while(|word| *word != "describe")
            .nth(1)
            .unwrap_or_default()
    };
    let untitled = (!is_test || line.code.starts_with("it{")).then(|| class().to_owned());
    Some((title(lines).or(untitled)?, is_test))
}

/// The title of `it("…", …)`, which in `it.each(table)("…", …)` comes after the table.
fn title(lines: &[Line]) -> Option<String> {
    let is_curried = lines[0].code.contains(".each(") || lines[0].code.contains("If(");
    let reach = if is_curried { MAX_STATEMENT_LINES } else { 2 };
    let mut tokens = lines
        .iter()
        .take(reach)
        .flat_map(|line| &line.tokens)
        .peekable();
    if is_curried {
        while tokens.next()? != &Token::Mark(')') || tokens.peek() != Some(&&Token::Mark('(')) {}
    }
    let mut tokens =
        tokens.skip_while(|token| matches!(token, Token::Word(_) | Token::Mark('.' | '(')));
    // A table may also be a template, between the name and the call.
    match tokens.nth(if lines[0].code.contains(".each\"\"") {
        2
    } else {
        0
    })? {
        Token::Text(title) => Some(title.clone()),
        _ => None,
    }
}
