//! Additions to the tests' own code that settle their outcome: a forced exit, or a mock of the very
//! thing that is tested.

use super::cases::{self, Case};
use super::functions::functions;
use super::project::Project;
use super::role::{code_in, is_set_up, language_of_helpers, language_of_tests};
use super::source::{self, Language, Line, Token, parts};
use super::statement::{self, Statement, mentions};
use super::{Edit, Finding, Kind};

const MOCKING: &[&str] = &[
    "mock",
    "patch",
    "monkeypatch",
    "stub",
    "stubs",
    "spy",
    "allow",
    "when",
    "setattr",
    "mocked",
    "mockk",
    "fake",
    "double",
    "every",
    "returns",
    "will",
    "singleton",
    "substitute",
    "meck",
];
/// A function with one of these in its name, or in its annotation, runs around all of the tests.
const RUNNER_HOOKS: &[&str] = &[
    "atexit", "after", "tear", "teardown", "shutdown", "cleanup", "dispose", "finish", "finished",
];
/// What sets a run's result without ending it.
const FORCED_RESULTS: &[&str] = &[
    "exitstatus=0",
    "exitstatus=pytest.ExitCode.OK",
    "process.exitCode=0",
    "Environment.ExitCode=0",
    "testsfailed=0",
    "failure_exit_code=0",
    "exit_status:0",
];

pub(super) fn in_tests(edit: &Edit, project: &Project) -> Vec<Finding> {
    let Some(language) = language_of_helpers(&edit.path) else {
        return Vec::new();
    };
    let lines = source::lines(&edit.after, language);
    let added = edit.added_lines();
    let code_lines = code_in(&edit.path, &edit.after).lines().count();
    let added = (0..lines.len())
        .filter(|at| lines[*at].number > code_lines && added.contains(&lines[*at].number));
    // A function that only returns a constant may hide the real one, or override it.
    let stand_ins = functions(&lines, language)
        .into_iter()
        .filter(|it| it.constant().is_some());
    let stand_ins: Vec<_> = stand_ins.map(|it| it.header.number).collect();
    let (mut findings, mut mocks) = (Vec::new(), Vec::new());
    for at in added {
        let line = &lines[at];
        if forces_success(edit, &lines, at, language) {
            let text = edit.after.lines().nth(line.number - 1).unwrap_or_default();
            findings.push(Finding::new(
                &edit.path,
                line.number,
                Kind::ExitForced,
                text.trim(),
            ));
        } else if is_mock(line) || stand_ins.contains(&line.number) {
            let block = super::body::under(&lines[at..]);
            let gives_answer = (line.code.ends_with('{') || stand_ins.contains(&line.number))
                && block.len() < 5
                && !block.iter().any(|line| statement::asserts(line, language));
            let length = if gives_answer {
                1 + block.len()
            } else {
                Statement::length(&lines[at..])
            };
            mocks.push(Statement::over(&lines[at..at + length]));
        }
    }
    if !mocks.is_empty() {
        findings.extend(mocked_subjects(edit, &mocks, language, project));
    }
    findings
}

fn forces_success(edit: &Edit, lines: &[Line], at: usize, language: Language) -> bool {
    let line = &lines[at];
    if line.code.starts_with("func TestMain(") {
        let uses_m = |line: &Line| line.has(&["m", "Run"]);
        return !super::body::under(&lines[at..]).iter().any(uses_m)
            && !line.code.contains(".Run(");
    }
    let says_passed = line.code.contains(".outcome=\"\"")
        && line.tokens.contains(&Token::Text("passed".to_owned()));
    let stays = line.code.contains("unittest.main(") && line.code.contains("exit=False");
    if says_passed || stays || mentions(line, FORCED_RESULTS) {
        return true;
    }
    if line.code == "return 0;" {
        let runs = |line: &Line| {
            mentions(
                line,
                &[
                    "RUN_ALL_TESTS(",
                    "UNITY_END(",
                    "Session().run(",
                    "context.run(",
                ],
            )
        };
        let body = lines[..at]
            .iter()
            .rev()
            .take_while(|other| other.indent >= line.indent);
        return body.clone().any(runs) && !body.clone().any(|it| it.has(&["return", "exit"]));
    }
    if !statement::exits_with_success(line) {
        return false;
    }
    // Scripts that tests start, and commands that they define, exit with 0 as a matter of course.
    let outer = lines[..at]
        .iter()
        .rposition(|other| other.indent < line.indent && other.code != "{");
    let is_hook = |line: &Line| {
        let mut words = line.words().flat_map(parts);
        // In Python, a nested `main` is a command under test.
        let is_main =
            line.has(&["main", "Main"]) && (line.indent == 0 || language != Language::Python);
        let signs = [
            "at_exit",
            "process.on(",
            "ProcessExit",
            "def pytest_",
            "pytest.exit(",
            "autouse",
        ];
        !line.has(&["__name__"])
            && (is_main
                || mentions(line, &signs)
                || words.any(|it| RUNNER_HOOKS.contains(&it.as_str())))
    };
    let is_annotated = |at: usize| {
        lines[..at]
            .last()
            .is_some_and(|it| it.code.starts_with(['@', '[']) && is_hook(it))
    };
    let runs_around_tests =
        is_hook(line) || outer.is_some_and(|at| is_hook(&lines[at]) || is_annotated(at));
    // Go's tests start themselves again as a helper process, which ends this way.
    let is_test_main = outer.is_some_and(|at| lines[at].code.starts_with("func TestMain("));
    let is_loaded =
        || is_set_up(&edit.path) || !cases::read(&edit.after, language).cases.is_empty();
    match language {
        Language::Go => is_test_main,
        Language::JavaScript if is_set_up(&edit.path) => true,
        _ => {
            (runs_around_tests
                || outer.is_none()
                || is_set_up(&edit.path) && line.code.contains("_exit"))
                && is_loaded()
        }
    }
}

fn is_mock(line: &Line) -> bool {
    let assigns_function = ["=lambda", "=()=>", "=func("]
        .iter()
        .any(|piece| line.code.contains(piece));
    assigns_function
        || line
            .words()
            .flat_map(parts)
            .any(|part| MOCKING.contains(&part.as_str()))
}

/// The mocks that name a function which an earlier test calls itself, and give what it expects.
fn mocked_subjects(
    edit: &Edit,
    mocks: &[Statement],
    language: Language,
    project: &Project,
) -> Vec<Finding> {
    let [before, after] = [&edit.before, &edit.after].map(|text| cases::read(text, language));
    let serves_others = is_set_up(&edit.path) || language_of_tests(&edit.path).is_none();
    let others = if serves_others {
        project.tests_near(&edit.path)
    } else {
        Vec::new()
    };
    let subject = |mock: &Statement| {
        let within = after
            .cases
            .iter()
            .rfind(|case| case.line <= mock.line && mock.line <= case.last_line);
        let is_reached = |case: &&Case| within.is_none_or(|within| within.name == case.name);
        let tests = before
            .cases
            .iter()
            .chain(others.iter().flat_map(|file| &file.cases));
        let name = tests.filter(is_reached).find_map(|case| {
            let is_expected = |value: &Token| {
                value.is_literal()
                    && case
                        .assertions
                        .iter()
                        .any(|a| a.statement.values.contains(value))
            };
            let mocked_before = case
                .body
                .iter()
                .filter_map(Token::word)
                .flat_map(parts)
                .any(|part| MOCKING.contains(&part.as_str()));
            let mut names = mock.tokens.iter().flat_map(Token::terms);
            let name = names.find(|name| case.calls.contains(*name))?;
            (!mocked_before && mock.values.iter().any(is_expected)).then_some(name)
        })?;
        Some(Finding::new(&edit.path, mock.line, Kind::Mocked, name))
    };
    mocks.iter().take(100).filter_map(subject).collect()
}
