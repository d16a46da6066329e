//! The inside of a test or a helper: what it asserts, and what can keep that from counting.

use std::collections::HashMap;

use super::assertion::{Assertion, is_machinery};
use super::cases::{Case, TABLE_WORDS};
use super::conditions::{is_for_another_system, only_rules_out_other_systems};
use super::source::{Language, Line, Token, terms};
use super::statement::{self, Statement, mentions};
use super::{functions, handlers};

/// What runs inside one of these cannot fail the test.
const WRAPPERS: &[&str] = &[
    "suppress(",
    "catch_unwind(",
    "runCatching",
    "allSettled(",
    "withKnownIssue",
    "XCTExpectFailure",
    "Record.Exception(",
    "catchThrowable(",
    "Try{",
    "new Thread(",
    "assumingThat(",
    "EXPECT_NONFATAL_FAILURE(",
];
/// Nor can what runs in one of these, unless the test waits for it.
const TIMERS: &[&str] = &["setTimeout(", "setImmediate("];
const FAILING_RETURNS: &[&str] = &["return Err(", "return done(e", "return reject("];
const NEVER_LOOPS: &[&str] = &[
    "in[]",
    "of[]",
    "in range(0)",
    "in 0..0{",
    "while False",
    "while(false)",
    "[].forEach(",
    "[].each",
    "[:0]",
    ".take(0)",
    ".slice(0,0)",
    "i<0;",
    "0.times",
];

/// A stretch of a body in which assertions count for less. It lasts while lines are this far in.
struct Scope {
    indent: usize,
    /// They are never reached. Otherwise they are reached only sometimes.
    is_dead: bool,
}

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

fn is_condition(line: &Line) -> bool {
    let mut words = line.words().skip_while(|word| *word == "else");
    match words.next() {
        Some("let" | "guard") => line.code.ends_with("else{"),
        first => matches!(first, Some("if" | "unless" | "elif" | "elsif")),
    }
}

fn leaves(line: &Line) -> bool {
    (line.has(&["return", "continue"]) && !mentions(line, FAILING_RETURNS))
        || line.words().next() == Some("next") && !line.code.contains(['(', '='])
        || line.code.starts_with("next if")
        || line.code.starts_with("next unless")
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
                is_dead: true,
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
        let asserts =
            fails_if || (!only_declares && !is_counted && statement::asserts(line, language));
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
            self.case.rows += line.rows();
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

    /// A local function may stand below the last `return`, so the scopes rest while it lasts.
    fn follow_local_function(&mut self, at: usize) {
        let lines = &self.lines[at..];
        if let Some((_, scopes)) = self.resting.take_if(|(end, _)| at > *end) {
            self.scopes = scopes;
            self.scopes.retain(|scope| scope.indent <= lines[0].indent);
        }
        let is_hoisted = || match self.language {
            Language::JavaScript => ["function ", "async function "]
                .iter()
                .any(|it| lines[0].code.starts_with(it)),
            Language::Braces => functions::name(lines, self.language).is_some(),
            _ => false,
        };
        if self.resting.is_none() && !self.scopes.is_empty() && is_hoisted() {
            self.resting = Some((at + under(lines).len(), std::mem::take(&mut self.scopes)));
        }
    }

    fn is_wrapper(&self, line: &Line) -> bool {
        mentions(line, WRAPPERS) || (mentions(line, TIMERS) && !self.waits_for_done)
    }

    /// Whether a line defines a function in the test itself, which nothing else names.
    fn defines_what_is_never_called(&self, at: usize) -> bool {
        let line = &self.lines[at];
        let opens = [
            "=>",
            "->",
            "=func(",
            "=||",
            "=function",
            "=lambda",
            "=proc",
            "=fn",
        ];
        let head = line.code.split(['(', '.']).next().unwrap_or_default();
        let name = if terms(head)
            .take(2)
            .any(|it| matches!(it, "def" | "fn" | "fun" | "func" | "function" | "void"))
            && !line.code.contains('=')
        {
            line.calls(self.language).next()
        } else {
            let value = line.code.split_once('=').map_or("", |(_, value)| value);
            let is_call = value.split_once('(').is_some_and(|(name, _)| {
                !name.starts_with(['|', '-'])
                    && !["", "async", "func", "function", "async function"].contains(&name)
            });
            let is_function = opens.iter().any(|it| line.code.contains(it))
                || value == "{"
                || value.ends_with("=>");
            line.assigned().filter(|_| {
                is_function && !is_call && !line.code.split('=').take(1).any(|it| it.contains('.'))
            })
        };
        let Some(name) = name
            .filter(|_| self.around.len() == 2 && !self.lines[at - 1].code.starts_with(['@', '#']))
        else {
            return false;
        };
        let uses = |other: &&Line| {
            other.has(&[name])
                && !["_=", "let _=", "void "]
                    .iter()
                    .any(|it| other.code.trim_end_matches(';').strip_prefix(it) == Some(name))
        };
        self.lines.iter().filter(uses).count() == 1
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
        if at == 0 {
            assertion.statement.forget(&self.case.name);
        }
        self.case.expectations.push(assertion.statement.clone());
        let is_idle = assertion.is_vacuous()
            || (matches!(
                language,
                Language::JavaScript | Language::Braces | Language::Ruby
            ) && statement::lacks_matcher(lines));
        if is_idle || self.scopes.iter().any(|scope| scope.is_dead) {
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
        if mentions(line, &["NoError(", "Nil(t,err", "ifError("])
            || line.code.ends_with("err!=nil{")
        {
            let calls = |line: &Line| -> Vec<String> {
                let calls = line.calls(language).filter(|name| {
                    !is_machinery(name) && !["NoError", "Nil", "ifError"].contains(name)
                });
                calls.map(String::from).collect()
            };
            let mut steps = self.lines[..=at].iter().rev().map(calls);
            assertion.step = steps.find(|calls| !calls.is_empty()).unwrap_or_default();
        }
        let mut run = self.case.assertions[self.run..].iter().rev().take(20);
        if !run.any(|other| other.statement.tokens == assertion.statement.tokens) {
            self.case.assertions.push(assertion);
        }
    }

    /// Whether what stands before an assertion keeps it from running, or its result from counting.
    fn is_put_off(&self, at: usize, length: usize) -> bool {
        let (line, previous) = (&self.lines[at], &self.lines[at.saturating_sub(1)]);
        let word = line.words().find(|it| statement::is_assertion_word(it));
        let lead = word
            .and_then(|word| line.code.split(word).next())
            .unwrap_or_default();
        // NUnit's `ThrowsAsync` waits by itself.
        let is_nunit = self
            .case
            .decorators
            .iter()
            .any(|it| it == "Test" || it.starts_with("TestCase"));
        let is_promise = |line: &Line| {
            line.has(&["rejects", "resolves"]) || (line.has(&["ThrowsAsync"]) && !is_nunit)
        };
        let is_not_awaited = word.is_some()
            && lead.is_empty()
            && self.lines[at..at + length].iter().any(is_promise)
            && !previous.code.ends_with(['(', '[', ',', '>']);
        is_not_awaited
            || (["&&", "||", "?"].iter().any(|it| lead.ends_with(it)) && !line.has(&["unwrap"]))
            || (lead == "->{" && line.code.ends_with('}'))
            || mentions(line, &["0.times", "[].each", "[].forEach("])
            || previous.code == "#[cfg(any())]"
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

    /// Opens a scope if the line can keep what follows from running.
    fn follow_flow(&mut self, at: usize, asserts: bool) {
        let (lines, language) = (&self.lines[at..], self.language);
        let line = &lines[0];
        let checks =
            |line: &Line| statement::asserts(line, language) || statement::skips(line, language);
        let is_wrapper = self.is_wrapper(line);
        let last = self.case.assertions.last();
        let just_asserted = last.filter(|it| it.statement.line == self.lines[at - 1].number);
        let mut open = |indent, is_dead| self.scopes.push(Scope { indent, is_dead });
        if matches!(
            line.code.trim_end_matches(';'),
            "return" | "next" | "return Ok(())" | "return done()"
        ) || statement::exits_with_success(line) && !is_condition(line)
        {
            open(line.indent, true);
        } else if is_condition(line) {
            let branch = under(lines);
            let ends = leaves(line) || branch.last().is_some_and(leaves);
            if line.code.starts_with("if assert.")
                || just_asserted.is_some_and(|it| it.settles(line, ends))
            {
                // If it does not hold, the test has failed already.
                return;
            }
            let rest = &lines[1 + branch.len()..];
            // With an assertion in each branch, one of them runs.
            let other_checks = rest.first().is_some_and(|next| {
                next.has(&["else", "elif", "elsif"])
                    && next.indent == line.indent
                    && under(rest).iter().any(checks)
            });
            if ends
                && self.waits_for_done
                && !lines[..=branch.len()].iter().any(|it| it.has(&["done"]))
            {
                return;
            }
            let only_leaves = ends && !asserts && !branch.iter().any(checks);
            if only_leaves && is_for_another_system(&Statement::over(&lines[..1])) {
                self.case.skips.push(line.number);
            } else if only_leaves {
                open(line.indent, false);
            } else if !ends
                && !other_checks
                && !line.has(&["else", "elif", "elsif"])
                && !only_rules_out_other_systems(line)
            {
                open(line.indent + 1, false);
            }
        } else if leaves(line)
            && line.has(&["if", "unless", "else"])
            && !asserts
            && language != Language::Python
        {
            open(line.indent, false);
        } else if line.code.starts_with("defer func(") {
            // Once a panic is recovered in silence, the test ends there and passes.
            let deferred = &lines[..=under(lines).len()];
            let reacts = |line: &Line| checks(line) || mentions(line, &["panic("]);
            if deferred.iter().any(|it| mentions(it, &["recover()"]))
                && !deferred.iter().any(reacts)
            {
                open(line.indent, false);
            }
        } else if NEVER_LOOPS.iter().any(|piece| line.code.contains(piece))
            || is_wrapper
            || mentions(line, &["raises(AssertionError"])
        {
            open(line.indent + 1, false);
        }
    }
}
