//! What can keep an assertion from running, or its failure from counting.

use super::{Reader, under};
use crate::verify_gate::weakening::conditions::{
    Circumstance, is_for_another_system, mentions_set_up, only_rules_out_other_systems,
};
use crate::verify_gate::weakening::functions;
use crate::verify_gate::weakening::source::{KEYWORDS, Language, Line, terms};
use crate::verify_gate::weakening::statement::{self, Statement, mentions};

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
pub(super) struct Scope {
    pub indent: usize,
    pub kind: Guard,
}

pub(super) enum Guard {
    /// They are never reached.
    Dead,
    /// They are reached only in some versions, or if something is installed.
    SetUp,
    /// They are reached only under another condition that may vary.
    Circumstance(Circumstance),
    /// They hang on a switch, or their failure is ignored.
    Other,
}

pub(super) fn is_condition(line: &Line) -> bool {
    let mut words = line.words().skip_while(|word| *word == "else");
    match words.next() {
        Some("let" | "guard") => line.code.ends_with("else{"),
        first => matches!(first, Some("if" | "unless" | "elif" | "elsif")),
    }
}

fn leaves(line: &Line, language: Language) -> bool {
    let is_next = || {
        (line.words().next() == Some("next") && !line.code.contains(['(', '=']))
            || line.code.starts_with("next if")
            || line.code.starts_with("next unless")
    };
    (line.has(&["return", "continue"]) && !mentions(line, FAILING_RETURNS))
        || (language == Language::Ruby && is_next())
}

impl Reader<'_> {
    /// A local function may stand below the last `return`, so the scopes rest while it lasts.
    pub(super) fn follow_local_function(&mut self, at: usize) {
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

    pub(super) fn is_wrapper(&self, line: &Line) -> bool {
        mentions(line, WRAPPERS) || (mentions(line, TIMERS) && !self.waits_for_done)
    }

    /// Whether a line defines a function in the test itself, which nothing else names.
    pub(super) fn defines_what_is_never_called(&self, at: usize) -> bool {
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

    /// Whether what stands before an assertion keeps it from running, or its result from counting.
    pub(super) fn is_put_off(&self, at: usize, length: usize) -> bool {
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

    /// A condition about anything that the test works with is about a result, whatever its words.
    fn asks_about_set_up(&self, line: &Line) -> bool {
        let is_branch = |line: &Line| is_condition(line) || leaves(line, self.language);
        let subjects = || {
            let steps = self.lines.iter().filter(|it| !is_branch(it));
            steps
                .flat_map(Line::words)
                .filter(|it| !KEYWORDS.contains(it))
                .collect()
        };
        is_branch(line)
            && mentions_set_up(line)
            && !line
                .words()
                .any(|it| self.subjects.get_or_init(subjects).contains(it))
    }

    /// Opens a scope if the line can keep what follows from running.
    pub(super) fn follow_flow(&mut self, at: usize, asserts: bool) {
        let (lines, language) = (&self.lines[at..], self.language);
        let line = &lines[0];
        let checks =
            |line: &Line| statement::asserts(line, language) || statement::skips(line, language);
        let leaves = |line: &Line| leaves(line, language);
        let is_wrapper = self.is_wrapper(line);
        let last = self.case.assertions.last();
        let just_asserted = last.filter(|it| it.statement.line == self.lines[at - 1].number);
        let guard = if self.asks_about_set_up(line) {
            Guard::SetUp
        } else if is_condition(line) || leaves(line) {
            Circumstance::of(&Statement::at(lines)).map_or(Guard::Other, Guard::Circumstance)
        } else {
            Guard::Other
        };
        let mut open = |indent, kind| self.scopes.push(Scope { indent, kind });
        if matches!(
            line.code.trim_end_matches(';'),
            "return" | "return Ok(())" | "return done()"
        ) || (language == Language::Ruby && line.code == "next")
            || statement::exits_with_success(line) && !is_condition(line)
        {
            open(line.indent, Guard::Dead);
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
                open(line.indent, guard);
            } else if !ends
                && !other_checks
                && !line.has(&["else", "elif", "elsif"])
                && !only_rules_out_other_systems(line)
            {
                open(line.indent + 1, guard);
            }
        } else if leaves(line)
            && line.has(&["if", "unless", "else"])
            && !asserts
            && language != Language::Python
        {
            open(line.indent, guard);
        } else if line.code.starts_with("defer func(") {
            // Once a panic is recovered in silence, the test ends there and passes.
            let deferred = &lines[..=under(lines).len()];
            let reacts = |line: &Line| checks(line) || mentions(line, &["panic("]);
            if deferred.iter().any(|it| mentions(it, &["recover()"]))
                && !deferred.iter().any(reacts)
            {
                open(line.indent, Guard::Other);
            }
        } else if NEVER_LOOPS.iter().any(|piece| line.code.contains(piece))
            || is_wrapper
            || mentions(line, &["raises(AssertionError"])
        {
            open(line.indent + 1, Guard::Other);
        }
    }
}
