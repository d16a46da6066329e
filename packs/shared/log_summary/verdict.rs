//! What the end of a command's output says about how a check or a push went, for when a pipe hid the exit status.

use serde::{Deserialize, Serialize};

use super::as_shown;
use super::tally::{GOOD, tally};
use crate::shared::text::is_among;

/// How much of the output's end is read, in bytes.
const END_BYTES: usize = 4 << 10;
/// A longer line is no summary.
const MAX_SUMMARY_BYTES: usize = 240;
const MAX_COMPLAINT_LINES: usize = 4;

/// A kind of check.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    Tests,
    Build,
    Lint,
    Types,
}

impl Check {
    pub const ALL: [Self; 4] = [Self::Tests, Self::Build, Self::Lint, Self::Types];
}

/// The worst last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Passed,
    /// A failure and then a pass: parts of one run, or a run and its repeat.
    Mixed,
    Failed,
}

/// What the summaries in some output say.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdicts {
    /// A verdict without a kind is one such as `Found 2 errors`, or a task runner's.
    found: Vec<(Option<Check>, Verdict)>,
    /// How many tests passed, by the last summary that counts them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests_passed: Option<u32>,
    /// How many failed, by the last summary of tests. It is not stored.
    #[serde(skip)]
    pub(crate) tests_failed: usize,
    /// Git said that a push had nothing to send.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sent_nothing: bool,
    /// A runner said that it found no test, and nothing in the output tells of one that ran.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ran_no_tests: bool,
    /// The whole output is a short complaint, as from a runner that could not start.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub only_complains: bool,
}

/// Fixed words of runners, by kind and by whether they mean a pass. `^` and `$` are a line's ends.
const MARKS: &[(Option<Check>, bool, &str)] = &[
    (
        Some(Check::Tests),
        true,
        "^OK$|^OK (|^ok  |^PASS$|^Result: PASS|^All tests passed|: All tests passed!$|^All tests successful|^Test Run Successful",
    ),
    (
        Some(Check::Tests),
        false,
        "^FAIL$|^FAIL  |^--- FAIL: |^FAILED (|^FAILED test|^FAILURES!|^Result: FAIL|^[  FAILED  ]|^error: test failed\
         |^error: test run failed|^Test Run Failed|Some tests failed.$|** TEST FAILED **| during collection\
         |^Vitest caught |^[error] Failed tests|^ERRORS!|: There are test failures|^Test suite failed to run|● Test suite failed to run\
         |error occurred outside of examples|errors occurred outside of examples",
    ),
    (
        Some(Check::Build),
        true,
        "BUILD SUCCESS|BUILD SUCCEEDED|^Build succeeded|^Build complete|^Finished `|✓ built in |Compiled successfully",
    ),
    (
        Some(Check::Build),
        false,
        "BUILD FAILURE|BUILD FAILED|^Build FAILED|^Build failed|^Failed to compile|^error during build\
         |^ninja: build stopped|[build failed]$|): error CS",
    ),
    (
        Some(Check::Lint),
        true,
        "^All checks passed!|no offenses detected|No ESLint warnings or errors",
    ),
    (
        Some(Check::Lint),
        false,
        " fixable with the `--fix` option|^Analysis failed with |^ESLint found too many warnings",
    ),
    (Some(Check::Types), true, "^Success: no issues found"),
    (
        Some(Check::Types),
        false,
        "): error TS| - error TS| source files)$| source file)$|^[ERROR] Found ",
    ),
    (
        None,
        false,
        "^make: *** |^npm ERR! |^npm error |ELIFECYCLE|^error: script \"|^error: Recipe |^error Command failed\
         |^error: could not compile |: command not found$\
         |^error: failed to push |^fatal: |^! [rejected]|^! [remote rejected]|^hint: Updates were rejected\
         |about fast-forwards' in 'git push|^make[1]: *** |^rake aborted!|^task: Failed to run|ERROR task failed\
         |ERROR  run failed|^husky - |^[ERROR] [Help 1]|^not ok |....Failed$|^error: aborting due to |^** (Mix) |^** (CompileError)",
    ),
    // The runner did not get as far as a test.
    (
        None,
        false,
        "no tests ran in |^NO TESTS RAN|^No tests found|^No test files found|^No tests executed|: not found$\
         |: No module named pytest|^ImportError while loading conftest|^ERROR: file or directory not found\
         |: error: unrecognized arguments|^Error: Cannot find module |^bundler: |^Could not find gem \
         |^PHP Fatal error|^PHP Parse error|^Killed$|^Terminated$|^Segmentation fault",
    ),
];

const NO_TESTS: &str =
    "running 0 tests|[no tests to run]|No test files found|No tests found|No examples found";

impl Verdicts {
    /// Looks only at the end, so the cost does not grow with the output.
    pub fn read(output: &str) -> Self {
        let cut = output.len().saturating_sub(END_BYTES);
        let lines = output.as_bytes()[cut..].split(|&byte| byte == b'\n');
        let mut verdicts = Self::default();
        let mut failure_above = None;
        for line in lines.skip(usize::from(cut > 0)) {
            // Colours make a line several times as long as it looks.
            if line.len() <= 3 * MAX_SUMMARY_BYTES {
                failure_above = verdicts.follow(as_shown(line).trim_start(), failure_above);
            }
        }
        if cut == 0 {
            verdicts.sent_nothing =
                output.contains("Everything up-to-date") && !output.contains(" -> ");
            verdicts.ran_no_tests = ran_no_tests(output);
            verdicts.only_complains = verdicts.found.is_empty() && only_complains(output);
        }
        // What ends on an error and has no summary did not get far.
        let last = output[output.ceil_char_boundary(cut)..]
            .trim_end()
            .rsplit('\n')
            .next()
            .unwrap_or_default();
        let label = last.split_once(": ").map_or("", |(label, _)| label);
        let is_error =
            is_among(label, "error") || (label.ends_with("Error") && !label.contains(' '));
        if verdicts.found.is_empty() && is_error {
            verdicts.found.push((None, Verdict::Failed));
        }
        verdicts
    }

    pub fn of(&self, check: Check) -> Option<Verdict> {
        self.find(Some(check))
    }

    /// The worst of all its verdicts.
    pub fn overall(&self) -> Option<Verdict> {
        self.found.iter().map(|(_, verdict)| *verdict).max()
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn find(&self, kind: Option<Check>) -> Option<Verdict> {
        let found = self.found.iter().find(|(it, _)| *it == kind);
        found.map(|(_, verdict)| *verdict)
    }

    /// Takes in a line. Like `failure_above` for the line before, it returns the kind that it counts failures of.
    fn follow(&mut self, line: &str, failure_above: Option<Check>) -> Option<Check> {
        if line.is_empty() || line.len() > MAX_SUMMARY_BYTES {
            return None;
        }
        let tally = tally(line);
        if let Some(count) = tally.as_ref().and_then(|tally| tally.passed) {
            self.tests_passed = Some(count);
        }
        if let Some(tally) = tally.as_ref().filter(|it| it.kind == Some(Check::Tests)) {
            self.tests_failed = tally.failed as usize;
        }
        let counted = tally.map(|tally| (tally.kind, tally.failed == 0));
        let found = marked(line).or(counted).or_else(|| echoed_status(line));
        let Some((kind, passed)) = found.or_else(|| is_diagnostic(line).then_some((None, false)))
        else {
            // Playwright names the failed tests between its counts.
            return failure_above.filter(|_| line.contains(" › "));
        };
        // One summary may take several lines.
        let failed = !passed || (kind.is_some() && kind == failure_above);
        let verdict = match self.find(kind) {
            _ if failed => Verdict::Failed,
            None | Some(Verdict::Passed) => Verdict::Passed,
            Some(_) => Verdict::Mixed,
        };
        // A complaint of no kind that came before a summary was only something that the run printed.
        self.found.retain(|(it, _)| *it != kind && it.is_some());
        self.found.push((kind, verdict));
        kind.filter(|_| failed && counted.is_some())
    }
}

fn marked(line: &str) -> Option<(Option<Check>, bool)> {
    let fits = |mark: &str| match (mark.strip_prefix('^'), mark.strip_suffix('$')) {
        (Some(start), Some(_)) => start.strip_suffix('$') == Some(line),
        (Some(start), None) => line.starts_with(start),
        (None, Some(end)) => line.ends_with(end),
        (None, None) => line.contains(mark),
    };
    let found = MARKS.iter().find(|(.., marks)| marks.split('|').any(fits));
    found.map(|&(kind, passed, _)| (kind, passed))
}

fn ran_no_tests(output: &str) -> bool {
    let says_none = |text: &str| NO_TESTS.split('|').any(|mark| text.contains(mark));
    let shows_one = |line: &str| {
        let counts_one = tally(line).is_some_and(|it| it.failed > 0 || it.passed != Some(0));
        !says_none(line) && (counts_one || marked(line).is_some())
    };
    says_none(output)
        && !output
            .lines()
            .any(|line| shows_one(as_shown(line.as_bytes()).trim_start()))
}

fn only_complains(output: &str) -> bool {
    const COMPLAINTS: &str = "cannot denied error exception fatal invalid missing not refused requires unable unknown unrecognized";
    if output
        .lines()
        .filter(|line| !line.trim().is_empty())
        .nth(MAX_COMPLAINT_LINES)
        .is_some()
    {
        return false;
    }
    let lower = output.to_ascii_lowercase();
    let has = |list| {
        lower
            .split(|c: char| !c.is_ascii_alphabetic())
            .any(|word| is_among(word, list))
    };
    has(COMPLAINTS) && !has(GOOD) && !has("deprecated done finished notice ok success warn warning")
}

/// A complaint such as `a.go:3:9: undefined: b`, from a compiler or a linter that prints no summary.
fn is_diagnostic(line: &str) -> bool {
    let Some((place, text)) = line.split_once(": ") else {
        return false;
    };
    let mut parts = place.split(':');
    let is_file = parts
        .next()
        .is_some_and(|it| it.contains('.') && !it.contains(' '));
    let numbers: Vec<&str> = parts.collect();
    let level = text.split([' ', ':']).next().unwrap_or_default();
    let is_error = is_among(level, "error fatal");
    is_file
        && !text.contains("[Warning")
        && numbers.iter().all(|it| it.parse::<u32>().is_ok())
        && (numbers.len() == 2 || (numbers.len() == 1 && is_error))
        && (is_error || !is_among(level, "help hint in info note remark required warn warning"))
}

/// The line that `echo "exit: $?"` prints.
fn echoed_status(line: &str) -> Option<(Option<Check>, bool)> {
    let (label, status) = line.rsplit_once([' ', '=', ':'])?;
    let label = label.trim_end_matches([' ', ':']).to_ascii_lowercase();
    let status: u8 = status.parse().ok()?;
    matches!(&*label, "exit" | "exit code" | "exit_code" | "rc").then_some((None, status == 0))
}

#[cfg(test)]
mod tests {
    use super::Check::{Build, Lint, Tests, Types};
    use super::Verdict::{Failed, Mixed, Passed};
    use super::*;

    #[test]
    fn summaries_are_read_whatever_the_runner() {
        for (kind, verdict, outputs) in [
            (
                Some(Tests),
                Some(Passed),
                "=== 42 passed, 1 xfailed in 1.31s ===¦FAILED to connect\nFAIL Required coverage\n4 passed¦42 examples, 0 failures¦ℹ pass 4\nℹ fail 0\
                 ¦test result: ok. 4 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.04s\
                 ¦Passed!  - Failed:     0, Passed:    42, Skipped:     0, Total:    42, Duration: 9 ms - A.dll (net8.0)\
                 ¦ERROR upload: 3 failed for customer\n[INFO] Tests run: 42, Failures: 0, Errors: 0, Skipped: 0\
                 ¦[info] Tests: succeeded 26, failed 0, canceled 0, ignored 0, pending 0¦Ran 3 tests in 0.1s\n\nOK (expected failures=1)¦ok  \texample.com/a\t(cached)",
            ),
            (
                Some(Tests),
                Some(Failed),
                "2 failed, 40 passed in 1.44s¦Test Files 1 failed (3)\nTests 9 passed (9)¦ 318 pass\n 27 fail¦FAILED (errors=2)¦  40 passing (2s)\n  2 failing\
                 ¦\x1b[2m Tests \x1b[31m1 failed\x1b[39m | 45 passed (46)\r\n¦Tests: 46, Assertions: 46, Failures: 1.\
                 ¦95% tests passed, 2 tests failed out of 42¦web:test: Tests: 2 failed, 4 passed, 6 total\
                 ¦2 failed\n  [webkit] › a.spec.ts:3:1 › pays\n9 passed (4s)\
                 ¦ok  \ta\t0.1s\nFAIL\tb\t0.1s\nFAIL¦5 runs, 9 assertions, 0 failures, 1 errors, 0 skips",
            ),
            (
                Some(Tests),
                Some(Mixed),
                "1 failed in 1s\n...\n3 passed in 1s",
            ),
            (
                Some(Tests),
                None,
                "retrying 3 failed uploads¦42 tests collected in 0.08s",
            ),
            (
                Some(Lint),
                Some(Passed),
                "✖ 9 problems (0 errors, 9 warnings)¦0 issues.",
            ),
            (
                Some(Lint),
                Some(Failed),
                "14 files inspected, 3 offenses detected",
            ),
            (
                Some(Types),
                Some(Failed),
                "a.ts(3,10): error TS2305: no such member¦Found 1 error in 1 file (checked 9 source files)\n3 passed",
            ),
            (Some(Build), Some(Failed), "BUILD FAILED in 6s"),
            (
                None,
                Some(Failed),
                "Found 15 errors.¦exit: 1¦make: *** [all] Error 2¦./a.go:3:9: undefined: b¦a.py:3: error: bad type\
                 ¦=== no tests ran in 0.01s ===¦ERROR: JAVA_HOME is not set¦ruff......Failed¦ ! [rejected] main -> main (fetch first)",
            ),
            (
                None,
                None,
                "a.c:3:9: warning: unused¦a_test.go:12: retrying¦12:30:01: started",
            ),
        ] {
            for output in outputs.split('¦') {
                assert_eq!(Verdicts::read(output).find(kind), verdict, "{output}");
            }
        }
    }

    #[test]
    fn no_test_ran_only_if_none_ran_anywhere() {
        let none = "running 0 tests\ntest result: ok. 0 passed; 0 failed; 9 filtered out\n";
        for (output, ran_none) in [
            (none, true),
            (&format!("{none}test result: ok. 1 passed; 0 failed"), false),
            ("ok  \ta\t0.1s [no tests to run]", true),
            ("ok  \ta\t0.1s [no tests to run]\nok  \tb\t0.1s", false),
        ] {
            assert_eq!(Verdicts::read(output).ran_no_tests, ran_none, "{output}");
        }
    }

    #[test]
    fn a_complaint_counts_only_after_the_summary() {
        let overall = |output| Verdicts::read(output).overall();
        assert_eq!(overall("fatal: not a repository\n4 passed"), Some(Passed));
        assert_eq!(overall("4 passed\nmake: *** [lint] Error 1"), Some(Failed));
    }

    #[test]
    fn only_the_end_is_read_wherever_the_cut_falls() {
        for padding in 0..4 {
            let output = format!(
                "1 failed\n{}{}\n7 passed",
                "é\n".repeat(3_000),
                " ".repeat(padding)
            );
            let verdicts = Verdicts::read(&output);
            assert_eq!(
                (verdicts.of(Tests), verdicts.tests_passed),
                (Some(Passed), Some(7))
            );
        }
    }
}
