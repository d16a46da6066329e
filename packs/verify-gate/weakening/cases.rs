//! The tests in a file, each reaching from its declaration as far as its indentation.

use super::declaration::{Declaration, PARTIAL_SKIPS, SKIP_WORDS};
use super::source::{self, Language, Line, Token};
use super::statement::{self, Statement};

const TABLE_WORDS: &[&str] = &[
    "parametrize",
    "each",
    "case",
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
    /// It is skipped outright, so that nothing is lost with it.
    pub is_off: bool,
    pub assertions: Vec<Statement>,
    /// The statements that hold expected values.
    pub expectations: Vec<Statement>,
    pub body: Vec<Token>,
    /// It runs once for each row of a table.
    pub is_table: bool,
    pub rows: usize,
}

#[derive(Debug, Default)]
pub(super) struct TestFile {
    pub cases: Vec<Case>,
    /// Each `.only` and its like, with the name that it is on.
    pub focused: Vec<(usize, String)>,
    /// Assertions outside any test.
    pub helper_assertions: usize,
    /// Values outside any test, as in constants and shared tables.
    pub literals: Vec<Token>,
}

struct Group {
    indent: usize,
    skipped: Option<usize>,
}

/// The test that has begun and not yet ended.
struct OpenCase {
    case: Case,
    indent: usize,
    body_indent: Option<usize>,
    has_returned: bool,
}

struct Reader {
    language: Language,
    file: TestFile,
    file_skipped: Option<usize>,
    groups: Vec<Group>,
    open: Option<OpenCase>,
    /// The decorators or attributes that wait for their declaration.
    attributes: Vec<Statement>,
}

pub(super) fn read(text: &str, language: Language) -> TestFile {
    let is_constraint =
        |line: &str| line.starts_with("//go:build ") || line.starts_with("// +build ");
    let mut reader = Reader {
        language,
        file: TestFile::default(),
        file_skipped: text.lines().position(is_constraint).map(|at| at + 1),
        groups: Vec::new(),
        open: None,
        attributes: Vec::new(),
    };
    let lines = source::lines(text, language);
    let mut at = 0;
    while at < lines.len() {
        at += reader.take(&lines[at..]);
    }
    reader.close(0);
    for case in &mut reader.file.cases {
        case.skipped = case.skipped.or(reader.file_skipped);
        case.is_off = case
            .skipped
            .is_some_and(|number| skips_outright(&lines, number));
    }
    reader.file
}

/// Whether the skip on this line has no condition. Go's build constraint, a comment, is one.
fn skips_outright(lines: &[Line], number: usize) -> bool {
    lines
        .binary_search_by_key(&number, |line| line.number)
        .is_ok_and(|at| {
            let is_guarded = lines[..at]
                .last()
                .is_some_and(|line| line.words().next() == Some("if"));
            !is_guarded && !Statement::at(&lines[at..]).0.has(PARTIAL_SKIPS)
        })
}

impl Reader {
    /// Reads what begins at the first line, and returns how many lines that took.
    fn take(&mut self, lines: &[Line]) -> usize {
        let line = &lines[0];
        if !line.code.starts_with([')', ']', '}', '{']) && line.code != "end" {
            self.close(line.indent);
        }
        if self.open.is_none() && self.is_attribute(line) {
            let declares_too = line
                .words()
                .any(|word| matches!(word, "fn" | "void" | "fun"));
            let (attribute, length) = Statement::at(if declares_too { &lines[..1] } else { lines });
            self.attributes.push(attribute);
            if !declares_too {
                return length;
            }
        }
        let attributes = std::mem::take(&mut self.attributes);
        if self.open.is_none()
            && let Some(declaration) = Declaration::at(lines, &attributes, self.language)
        {
            self.begin(line, declaration, attributes);
        }
        if let Some(open) = &mut self.open {
            return open.take(lines, self.language);
        }
        self.outside_tests(lines);
        1
    }

    fn is_attribute(&self, line: &Line) -> bool {
        line.code.starts_with("#[")
            || line.code.starts_with('@')
            || (self.language == Language::Braces && line.code.starts_with('['))
    }

    /// Ends whatever began at this indentation or deeper.
    fn close(&mut self, indent: usize) {
        let ended = self.open.take_if(|open| open.indent >= indent);
        self.file.cases.extend(ended.map(|open| open.case));
        self.groups.retain(|group| group.indent < indent);
    }

    fn begin(&mut self, line: &Line, declaration: Declaration, mut attributes: Vec<Statement>) {
        if declaration.is_focused {
            self.file
                .focused
                .push((line.number, declaration.name.clone()));
        }
        let skipped = self
            .groups
            .last()
            .and_then(|group| group.skipped)
            .or(declaration.skipped);
        let indent = line.indent;
        if !declaration.is_test {
            self.groups.push(Group { indent, skipped });
            return;
        }
        attributes.retain(|attribute| attribute.has(TABLE_WORDS));
        let case = Case {
            name: declaration.name,
            line: line.number,
            skipped,
            is_off: false,
            is_table: !attributes.is_empty(),
            rows: attributes.iter().map(|table| table.rows).sum(),
            body: attributes
                .iter()
                .flat_map(|table| table.tokens.clone())
                .collect(),
            expectations: attributes,
            assertions: Vec::new(),
        };
        self.open = Some(OpenCase {
            case,
            indent,
            body_indent: None,
            has_returned: false,
        });
    }

    /// A skip in a group's set-up, or at the top of a file, reaches all of its tests.
    fn outside_tests(&mut self, lines: &[Line]) {
        let line = &lines[0];
        self.file.helper_assertions += usize::from(statement::asserts(line, self.language));
        let literals = line.tokens.iter().filter(|token| token.is_literal());
        self.file.literals.extend(literals.cloned());
        let marks_all =
            line.code.starts_with("pytestmark=") && Statement::at(lines).0.has(SKIP_WORDS);
        if marks_all || statement::skips(line, self.language) {
            match self.groups.last_mut() {
                Some(group) => group.skipped = group.skipped.or(Some(line.number)),
                None if line.indent == 0 => self.file_skipped = Some(line.number),
                None => {}
            }
        }
    }
}

impl OpenCase {
    fn take(&mut self, lines: &[Line], language: Language) -> usize {
        let (line, case) = (&lines[0], &mut self.case);
        let is_header = line.number == case.line;
        if statement::skips(line, language) {
            case.skipped.get_or_insert(line.number);
        }
        case.is_table |= line.words().any(|word| TABLE_WORDS.contains(&word));
        if !is_header && !line.code.starts_with([')', '{']) {
            let at_top = *self.body_indent.get_or_insert(line.indent) == line.indent;
            self.has_returned |=
                at_top && matches!(line.code.as_str(), "return" | "return;" | "return Ok(());");
        }
        // A header that goes on to its body below has only a name, which may sound like an assertion.
        let only_declares = is_header && line.code.ends_with([':', '{']);
        let asserts = !only_declares && statement::asserts(line, language);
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
        if !asserts {
            case.rows += statement.rows;
        }
        let is_idle = statement.is_vacuous()
            || (language == Language::JavaScript && statement::lacks_matcher(&lines[..length]));
        if asserts && !self.has_returned && !is_idle {
            case.assertions.push(statement.clone());
        }
        if statement::holds_expected_value(line, language) {
            case.expectations.push(statement);
        }
        length
    }
}
