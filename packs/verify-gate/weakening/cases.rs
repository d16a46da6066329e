//! The tests in a file, each reaching from its declaration as far as its brackets or indentation.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::assertion::{Assertion, is_machinery};
use super::body;
use super::declaration::{self, Declaration, SKIP_WORDS};
use super::skips::{
    BuildCondition, Reach, Skip, build_conditions, go_constraint, is_built_here,
    reach_of_constraint,
};
use super::source::{self, KEYWORDS, Language, Line, Token};
use super::statement::{self, Statement};
use super::{counts, go, helpers, take_one};

pub(super) const TABLE_WORDS: &[&str] = &[
    "parametrize",
    "each",
    "case",
    "test_case",
    "subTest",
    "ParameterizedTest",
    "Theory",
    "InlineData",
    "TestCase",
    "TestCaseSource",
    "CsvSource",
    "ValueSource",
    "MethodSource",
    "EnumSource",
    "DataRow",
    "MemberData",
    "DataProvider",
    "TestWith",
    "arguments",
    "expand",
    "foreach",
    "forEach",
    "range",
    "for",
];

/// Each test is judged by the skips and conditions of its group and file, so only this many are kept.
pub(super) const MAX_SHARED_SKIPS: usize = 8;
const MAX_BUILD_CONDITIONS: usize = 32;
const FILLERS: &[&str] = &["should", "when", "then", "a", "to", "returns", "does"];

/// A test, or a helper function of tests.
#[derive(Debug, Default)]
pub(super) struct Case {
    pub name: String,
    /// The name of the class or `describe` around it.
    pub group: String,
    pub line: usize,
    pub last_line: usize,
    /// The lines that skip it, or its group or file.
    pub skips: Vec<usize>,
    /// For each of those that stands in one of its subtests, the title of that.
    pub skipping_subtests: Vec<Token>,
    /// The widest reach of those, and the line that has it.
    pub skipped: Option<(Reach, usize)>,
    pub assertions: Vec<Assertion>,
    /// How many more it has that cannot fail, or are never reached.
    pub idle_assertions: usize,
    /// The statements that hold expected values.
    pub expectations: Vec<Statement>,
    pub body: Vec<Token>,
    /// What it feeds in and what it expects.
    pub values: Vec<Token>,
    pub calls: BTreeSet<String>,
    /// It runs once for each row of a table.
    pub is_table: bool,
    pub rows: usize,
    /// How many of its lines are no assertion.
    pub steps: usize,
    /// It runs a function that it is given, and ignores its failure.
    pub swallows: bool,
    /// What a build needs for it to be there, by Rust's `cfg` or Go's `go:build`.
    pub build_conditions: Vec<BuildCondition>,
    /// The words of its decorators.
    pub decorators: Vec<String>,
}

impl Case {
    pub fn skip_reach(&self) -> Option<Reach> {
        self.skipped.map(|(reach, _)| reach)
    }

    /// Whether it is skipped outright.
    pub fn is_off(&self) -> bool {
        self.skip_reach() == Some(Reach::Always)
    }

    /// Whether nothing is lost with it.
    pub fn is_idle(&self) -> bool {
        self.is_off()
            || (self.steps <= 1
                && self.last_line > self.line
                && self.assertions.is_empty()
                && self.calls.is_empty())
    }

    /// Whether it kept all its values, and each skip that it gained came with a new subtest.
    pub fn only_skips_new_subtests(&self, old: &Self) -> bool {
        let (had, has): (HashSet<_>, HashSet<_>) =
            (old.values.iter().collect(), self.values.iter().collect());
        let new = self
            .skipping_subtests
            .iter()
            .filter(|it| !had.contains(it))
            .count();
        new > 0 && self.skips.len() <= old.skips.len() + new && had.is_subset(&has)
    }

    /// Whether it has no token that its earlier self lacked.
    pub fn only_shrank_from(&self, old: &Self) -> bool {
        let mut had = counts(&old.body);
        self.body.iter().all(|token| take_one(&mut had, &token))
    }

    /// Whether it lost all its assertions, or gained one that cannot fail.
    pub fn is_hollower_than(&self, old: &Self) -> bool {
        self.idle_assertions > old.idle_assertions
            || (self.assertions.is_empty() && !old.assertions.is_empty())
    }

    /// How often its code has a word.
    pub fn count(&self, word: &str) -> usize {
        self.body
            .iter()
            .filter(|it| it.word() == Some(word))
            .count()
    }

    /// Whether all that it asserts is under a condition.
    pub fn is_conditional(&self) -> bool {
        !self.assertions.is_empty() && self.assertions.iter().all(|it| it.guards > 0)
    }

    pub fn expects_panic(&self) -> bool {
        let mut marks = self
            .decorators
            .iter()
            .filter(|it| SKIP_WORDS.contains(&it.as_str()));
        !self.is_off()
            && marks.next().is_some_and(|it| it == "should_panic")
            && marks.next().is_none()
    }

    /// The numbers that it feeds in. With other numbers and another name, a test is another test.
    pub fn inputs(&self) -> impl Iterator<Item = &Token> {
        let expected: HashSet<_> = self.expectations.iter().flat_map(|s| &s.tokens).collect();
        let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
        let numbers = self
            .values
            .iter()
            .filter(move |value| value.word().is_some_and(is_number));
        numbers.filter(move |number| !expected.contains(number))
    }

    pub fn vocabulary(&self) -> HashSet<&Token> {
        let words = self
            .body
            .iter()
            .filter(|token| !matches!(token, Token::Mark(_)));
        words.chain(&self.values).collect()
    }

    /// Its vocabulary, less what any test may have.
    pub fn subject_words(&self) -> impl Iterator<Item = &Token> {
        let says_nothing = |word: &str| {
            KEYWORDS.contains(&word) || is_machinery(word) || matches!(word, "0" | "1")
        };
        let words = self.vocabulary().into_iter();
        words.filter(move |token| !token.word().is_some_and(says_nothing))
    }

    /// The words of its name that say what it is about.
    pub fn topic(&self) -> HashSet<String> {
        let words = source::terms(&self.name).flat_map(source::parts);
        let says_nothing = |word: &str| KEYWORDS.contains(&word) || FILLERS.contains(&word);
        words.filter(|word| !says_nothing(word)).collect()
    }
}

#[derive(Debug, Default)]
pub(super) struct TestFile {
    pub cases: Vec<Case>,
    /// Each `.only` and its like, with the name that it is on.
    pub focused: Vec<(usize, String)>,
    /// The other functions, and the tables that stand on their own.
    pub helpers: Vec<Case>,
    /// Values outside any test, as in constants and shared tables.
    pub literals: Vec<Token>,
}

struct Group {
    name: String,
    indent: usize,
    /// TestNG's `@Test` on a class, which holds for its public methods.
    test_mark: Option<Statement>,
    skips: Vec<usize>,
    build_conditions: Vec<BuildCondition>,
}

struct Reader {
    language: Language,
    file: TestFile,
    file_skips: Vec<usize>,
    file_conditions: Vec<BuildCondition>,
    groups: Vec<Group>,
    /// The last line of the latest helper.
    helper_end: usize,
    /// The decorators or attributes that wait for their declaration.
    attributes: Vec<Statement>,
}

pub(super) fn read(text: &str, language: Language) -> TestFile {
    let constraint = go_constraint(text);
    let unmet = constraint.as_ref().filter(|(_, tags)| !is_built_here(tags));
    let unmet = unmet.map(|(line, tags)| (reach_of_constraint(tags), *line));
    let tags = constraint.map(|(line, name)| BuildCondition { line, name });
    let mut reader = Reader {
        language,
        file: TestFile::default(),
        file_skips: Vec::new(),
        file_conditions: tags.into_iter().collect(),
        groups: Vec::new(),
        helper_end: 0,
        attributes: Vec::new(),
    };
    // PHPUnit also takes its mark from a comment.
    let marked = (language == Language::Braces).then(|| {
        text.replace("* @test ", "*/@Test/* ")
            .replace("* @test\n", "*/@Test/*\n")
    });
    let mut lines = source::lines(marked.as_deref().unwrap_or(text), language);
    if language == Language::Go {
        go::use_usual_names(&mut lines);
    }
    // These stand at the margin, and anywhere.
    let directives = ["#pragma", "#region", "#end", "#nullable", "#if", "#el"];
    lines.retain(|line| {
        !directives.iter().any(|it| line.code.starts_with(it)) || statement::skips(line, language)
    });
    let mut at = 0;
    while at < lines.len() {
        at += reader.take(&lines[at..]);
    }
    helpers::apply(&mut reader.file, language);
    // Many tests may share a skip.
    let mut known = HashMap::new();
    for case in &mut reader.file.cases {
        let skips = case.skips.iter().chain(&reader.file_skips);
        case.skipped = skips
            .rev()
            .map(|&line| {
                let skip = known.entry(line).or_insert_with(|| Skip::at(&lines, line));
                (skip.reach_for(case), line)
            })
            .chain(unmet)
            .max_by_key(|(reach, _)| *reach);
    }
    reader.file
}

/// Whether a line only ends or continues what began further up, whatever its indentation.
fn continues(line: &Line) -> bool {
    line.code.starts_with([')', ']', '}', '{', '>'])
        || matches!(
            line.code.split([' ', '=']).next(),
            Some("end" | "rescue" | "else" | "ensure" | "where")
        )
}

/// The lines of what the first one declares. Its brackets decide, and then its indentation.
fn extent(lines: &[Line], language: Language) -> &[Line] {
    let first = &lines[0];
    let is_inside = |pair: &&[Line]| {
        let (previous, line) = (&pair[0], &pair[1]);
        let has_ended = !matches!(language, Language::Python | Language::Ruby)
            && line.depth.is_some()
            && previous.code.starts_with('}')
            && !line.code.starts_with('.');
        line.depth > first.depth
            || (!has_ended
                && (line.indent > first.indent || (line.indent == first.indent && continues(line))))
    };
    &lines[..=lines.windows(2).take_while(is_inside).count()]
}

impl Reader {
    /// Reads what begins at the first line, and returns how many lines that took.
    fn take(&mut self, lines: &[Line]) -> usize {
        let line = &lines[0];
        if !continues(line) {
            self.groups.retain(|group| group.indent < line.indent);
        }
        if self.is_attribute(line) {
            let declares_too = line.has(&["fn", "void", "fun", "func"]);
            let length = if declares_too {
                1
            } else {
                Statement::length(lines)
            };
            self.attributes.push(Statement::over(&lines[..length]));
            if !declares_too {
                return length;
            }
        }
        if line.code.ends_with(" void") {
            // A formatter has put a long name on the next line.
            return 1;
        }
        let mut attributes = std::mem::take(&mut self.attributes);
        let is_method = line.code.starts_with("public void ") && line.number > self.helper_end;
        if attributes.is_empty() && is_method {
            attributes.extend(self.groups.last().and_then(|it| it.test_mark.clone()));
        }
        if let Some(declaration) = Declaration::at(lines, &attributes, self.language) {
            return self.begin(lines, declaration, attributes);
        }
        self.outside_tests(lines);
        1
    }

    fn is_attribute(&self, line: &Line) -> bool {
        line.code.starts_with("#[")
            || (self.language != Language::Ruby && line.code.starts_with('@'))
            || line.code.starts_with("@tag")
            || (self.language == Language::Braces && line.code.starts_with('['))
    }

    /// Opens a group or reads a test, and returns how many lines that took.
    fn begin(
        &mut self,
        lines: &[Line],
        declaration: Declaration,
        mut attributes: Vec<Statement>,
    ) -> usize {
        let (line, name) = (&lines[0], declaration.name);
        if declaration.is_focused {
            self.file.focused.push((line.number, name.clone()));
        }
        let group = self.groups.last();
        let mut skips = group.map(|it| it.skips.clone()).unwrap_or_default();
        skips.extend(declaration.skipped);
        let inherited = group.map_or(&self.file_conditions, |it| &it.build_conditions);
        let own = attributes.iter().flat_map(build_conditions);
        let build_conditions = own
            .chain(inherited.iter().cloned())
            .take(MAX_BUILD_CONDITIONS)
            .collect();
        if !declaration.is_test {
            self.groups.push(Group {
                name,
                indent: line.indent,
                test_mark: attributes.into_iter().find(|it| it.has(&["Test"])),
                skips,
                build_conditions,
            });
            return 1;
        }
        let decorators = attributes
            .iter()
            .flat_map(|it| &it.tokens)
            .filter_map(Token::word);
        let decorators = decorators.map(String::from).collect();
        attributes.retain(|attribute| attribute.has(TABLE_WORDS));
        let values: Vec<_> = attributes
            .iter()
            .flat_map(|table| table.values.clone())
            .collect();
        let mut case = Case {
            name,
            group: group.map(|group| group.name.clone()).unwrap_or_default(),
            line: line.number,
            skips,
            build_conditions,
            decorators,
            is_table: !attributes.is_empty(),
            // In a decorator, a single value may be a row.
            rows: values.len(),
            values,
            body: attributes
                .iter()
                .flat_map(|table| table.tokens.clone())
                .collect(),
            expectations: attributes,
            ..Case::default()
        };
        let lines = extent(lines, self.language);
        body::read(&mut case, lines, self.language);
        // Python keeps only the last function of a name.
        let is_hidden = |old: &&mut Case| (&old.name, &old.group) == (&case.name, &case.group);
        if self.language == Language::Python
            && let Some(hidden) = self.file.cases.iter_mut().rev().take(200).find(is_hidden)
        {
            hidden.skips.push(case.line);
        }
        self.file.cases.push(case);
        lines.len()
    }

    /// A skip in a group's set-up, or at the top of a file, reaches all of its tests.
    fn outside_tests(&mut self, lines: &[Line]) {
        let line = &lines[0];
        if line.number > self.helper_end
            && let Some(name) = declaration::helper(line, self.language)
        {
            let lines = extent(lines, self.language);
            let mut helper = Case {
                is_table: declaration::is_table_name(&name),
                name,
                line: line.number,
                ..Case::default()
            };
            body::read(&mut helper, lines, self.language);
            self.helper_end = helper.last_line;
            self.file.helpers.push(helper);
        }
        self.file
            .literals
            .extend(Statement::over(&lines[..1]).values);
        if line.code.starts_with("#![cfg(") {
            self.file_conditions
                .extend(build_conditions(&Statement::at(lines)));
        }
        let marks_all = ["pytestmark=", "@moduletag", "@describetag"]
            .iter()
            .any(|it| line.code.starts_with(it))
            && Statement::at(lines).has(SKIP_WORDS);
        if marks_all || statement::skips(line, self.language) {
            match self.groups.last_mut() {
                Some(group) if group.skips.len() < MAX_SHARED_SKIPS => {
                    group.skips.push(line.number);
                }
                None if line.indent == 0 && self.file_skips.len() < MAX_SHARED_SKIPS => {
                    self.file_skips.push(line.number);
                }
                _ => {}
            }
        }
    }
}
