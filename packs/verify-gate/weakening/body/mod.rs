//! The inside of a test or a helper: what it calls, assigns and asserts.

mod flow;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use self::flow::{Guard, Scope, is_condition};
use super::assertion::{Assertion, is_machinery};
use super::cases::{Case, TABLE_WORDS};
use super::conditions::MAX_CIRCUMSTANCES;
use super::handlers::{self, HANDLERS};
use super::source::{Language, Line, Token};
use super::statement::{self, Statement, mentions};

/// How far above its check of an error a step is looked for.
const MAX_LINES_TO_STEP: usize = 40;

struct Reader<'a> {
    case: &'a mut Case,
    lines: &'a [Line],
    language: Language,
    /// The test fails unless it gets as far as calling `done`, however late.
    waits_for_done: bool,
    scopes: Vec<Scope>,
    /// Where a local function ends, and the scopes that hold again after it.
    resting: Option<(usize, Vec<Scope>)>,
    locals: HashMap<&'a str, Vec<Token>>,
    /// The names that it uses other than in conditions.
    subjects: OnceCell<HashSet<&'a str>>,
    /// The lines that the present one is indented under.
    around: Vec<&'a Line>,
    /// The lines before this one hold no failing call that is not already counted.
    counted_until: usize,
    /// Where the latest run of assertions begins among the case's.
    run: usize,
}

/// Fills in a case from its lines, of which the first declares it.
pub(super) fn read(case: &mut Case, lines: &[Line], language: Language) {
    case.last_line = lines[lines.len() - 1].number;
    let mut reader = Reader {
        case,
        lines,
        language,
        waits_for_done: language == Language::JavaScript && lines[0].has(&["done"]),
        scopes: Vec::new(),
        resting: None,
        locals: HashMap::new(),
        subjects: OnceCell::new(),
        around: Vec::new(),
        counted_until: 0,
        run: 0,
    };
    let mut at = 0;
    while at < lines.len() {
        at += reader.take(at);
    }
}

/// The lines that are indented under the first.
pub(super) fn under(lines: &[Line]) -> &[Line] {
    let is_inside = |line: &&Line| {
        line.indent > lines[0].indent
            || line.code == "{"
            || line.code.starts_with("){")
            || (line.code.starts_with(')') && line.code.ends_with([':', '{']))
    };
    &lines[1..=lines[1..].iter().take_while(is_inside).count()]
}

impl Reader<'_> {
    /// Reads the statement that begins at a line, and returns how many lines that took.
    fn take(&mut self, at: usize) -> usize {
        let (lines, language) = (&self.lines[at..], self.language);
        let line = &lines[0];
        if at == 1 && language == Language::Python && line.code == "\"\"" {
            // A docstring.
            return 1;
        }
        if !line.code.starts_with([')', '{']) {
            self.scopes.retain(|scope| scope.indent <= line.indent);
        }
        self.follow_local_function(at);
        if line.code != "{" {
            self.around.retain(|outer| outer.indent < line.indent);
            self.around.push(line);
        }
        if at > 0 && self.defines_what_is_never_called(at) {
            self.scopes.push(Scope {
                indent: line.indent + 1,
                kind: Guard::Dead,
            });
        }
        if statement::skips(line, language) {
            self.case.skips.push(line.number);
            let titles = self
                .around
                .iter()
                .skip(1)
                .filter(|it| it.code.contains("\"\",func("));
            let mut titles =
                titles.filter_map(|it| it.tokens.iter().find(|it| matches!(it, Token::Text(_))));
            self.case
                .skipping_subtests
                .extend(titles.next_back().cloned());
        }
        self.case.is_table |= line.has(TABLE_WORDS);
        // A header that goes on to its body below has only a name, which may sound like an assertion.
        let only_declares =
            at == 0 && (line.code.ends_with([':', '{']) || line.code.starts_with("def "));
        let fails_if = is_condition(line) && self.ends_in_failure(at);
        let is_counted = at < self.counted_until && statement::fails(line);
        let asserts = fails_if
            || (!only_declares && !is_counted && statement::asserts(line, language))
            || (at > 0 && statement::ends_in_should(lines))
            || self.only_queries(at);
        let length = if asserts && at > 0 {
            Statement::length(lines)
        } else {
            1
        };
        let mut statement = Statement::over(&lines[..length]);
        if at == 0 {
            // The name is no part of what a test does.
            statement.forget(&self.case.name);
            if line.code.starts_with("TEST") {
                self.case
                    .name
                    .split('.')
                    .for_each(|part| statement.forget(part));
            }
        }
        self.case.body.extend(statement.tokens.iter().cloned());
        if !is_counted {
            let calls = lines[..length].iter().flat_map(|line| line.calls(language));
            let calls =
                calls.filter(|name| !(asserts && is_machinery(name)) && *name != self.case.name);
            self.case.calls.extend(calls.map(String::from));
            self.case.values.extend(statement.values.iter().cloned());
        }
        if asserts {
            self.assert(at, length, fails_if);
        } else if !is_counted {
            self.run = self.case.assertions.len();
            self.case.rows += line.rows(&self.lines[at.saturating_sub(1)]);
            self.case.steps += usize::from(line.words().next().is_some_and(|it| it != "end"));
            if at > 0 && line.assigned().is_none() && line.calls(language).next().is_some() {
                // After a step, the same call may give another result.
                self.locals.clear();
            }
            self.assign(at, &statement);
            if at > 0 && statement::holds_expected_value(line, language) {
                self.case.expectations.push(statement);
            }
        }
        if at > 0 && !fails_if {
            self.follow_flow(at, asserts);
        }
        handlers::guard_covered(self.case, self.lines, at..at + length, language);
        length
    }

    fn only_queries(&self, at: usize) -> bool {
        self.language == Language::JavaScript
            && at > 0
            && statement::only_queries(&self.lines[at], &self.lines[at - 1])
    }

    /// Whether a condition's own branch fails the test, which makes the condition an assertion.
    fn ends_in_failure(&mut self, at: usize) -> bool {
        let branch = under(&self.lines[at..]);
        let depth = branch
            .iter()
            .map(|line| line.indent)
            .filter(|indent| *indent > self.lines[at].indent)
            .min();
        let mut own = branch
            .iter()
            .filter(|line| Some(line.indent) == depth && !is_condition(line));
        let fails = statement::fails(&self.lines[at]) || own.any(statement::fails);
        if fails {
            self.counted_until = self.counted_until.max(at + 1 + branch.len());
        }
        fails
    }

    fn assert(&mut self, at: usize, length: usize, fails_if: bool) {
        let (lines, language) = (&self.lines[at..at + length], self.language);
        let mut assertion = Assertion::read(lines, fails_if, language);
        // It accepts whatever it finds.
        assertion.leeway += usize::from(self.only_queries(at));
        if at == 0 {
            assertion.statement.forget(&self.case.name);
        }
        self.case.expectations.push(assertion.statement.clone());
        let is_idle = assertion.is_vacuous()
            || (matches!(
                language,
                Language::JavaScript | Language::Braces | Language::Ruby
            ) && statement::lacks_matcher(lines));
        if is_idle
            || self
                .scopes
                .iter()
                .any(|scope| matches!(scope.kind, Guard::Dead))
        {
            self.case.idle_assertions += 1;
            return;
        }
        let line = &lines[0];
        let has_own_condition = !fails_if
            && !line.code.starts_with("if assert.")
            && (is_condition(line)
                || self.is_wrapper(line)
                || self.is_put_off(at, length)
                || (language == Language::Ruby && line.has(&["if", "unless"])));
        let around = self
            .around
            .iter()
            .flat_map(|line| line.calls(language).chain(line.words().take(1)));
        assertion.within = around.map(String::from).collect();
        assertion.guards = self.scopes.len()
            + usize::from(has_own_condition)
            + usize::from(assertion.is_circular(&self.locals));
        let set_ups = self
            .scopes
            .iter()
            .filter(|it| matches!(it.kind, Guard::SetUp));
        assertion.set_ups = set_ups.count();
        let is_apart = |scope: &&Scope| match &scope.kind {
            Guard::Circumstance(it) => !it.is_about(&assertion),
            kind => matches!(kind, Guard::SetUp),
        };
        assertion.circumstances = self
            .scopes
            .iter()
            .take(MAX_CIRCUMSTANCES)
            .filter(is_apart)
            .count();
        let outer = self.around.iter().rev().nth(1);
        assertion.only_reports_error = if statement::fails(line) {
            !fails_if && outer.is_some_and(|it| it.has(HANDLERS))
        } else {
            assertion.is_about_raising && !assertion.is_negative && line.code.ends_with("do")
        };
        if mentions(line, &["NoError(", "Nil(t,err", "ifError(", "t.error("])
            || line.code.ends_with("err!=nil{")
        {
            let calls = |line: &Line| -> Vec<String> {
                let calls = line.calls(language).filter(|name| {
                    !is_machinery(name) && !["NoError", "Nil", "ifError", "error"].contains(name)
                });
                calls.map(String::from).collect()
            };
            let mut steps = self.lines[..=at]
                .iter()
                .rev()
                .take(MAX_LINES_TO_STEP)
                .map(calls);
            assertion.step = steps.find(|calls| !calls.is_empty()).unwrap_or_default();
        }
        let mut run = self.case.assertions[self.run..].iter().rev().take(20);
        if !run.any(|other| other.statement.tokens == assertion.statement.tokens) {
            self.case.assertions.push(assertion);
        }
    }

    /// Notes `name = value`, with the earlier variables in the value written out.
    fn assign(&mut self, at: usize, statement: &Statement) {
        let Some(equals) = statement
            .tokens
            .iter()
            .position(|token| *token == Token::Mark('='))
        else {
            return;
        };
        let value = statement.tokens[equals + 1..].iter().flat_map(|token| {
            let known = token.word().and_then(|word| self.locals.get(word));
            known.map_or(std::slice::from_ref(token), Vec::as_slice)
        });
        let value: Vec<Token> = value.take(100).cloned().collect();
        let lines = self.lines;
        let is_computed = value
            .iter()
            .any(|token| token.word().is_some() && !token.is_literal());
        // A constant that is named a third time may be a counter that something changes.
        let is_fixed = |name| {
            value.iter().any(Token::is_literal)
                && lines
                    .iter()
                    .flat_map(Line::words)
                    .filter(|it| *it == name)
                    .count()
                    == 2
        };
        // Two objects that were made alike are still two.
        let is_made = lines[at].has(&["new"]);
        if let Some(name) = lines[at].assigned().filter(|_| !is_made)
            && self.lines[at].opens() == 0
            && (is_computed
                || (lines.len() < 100 && is_fixed(name))
                || (self.locals.contains_key(name)
                    && lines[at].code.starts_with(&format!("{name}="))))
            && !self.lines[at].code.ends_with('{')
        {
            self.locals.insert(name, value);
        }
    }
}
