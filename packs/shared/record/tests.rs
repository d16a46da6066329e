use jiff::Timestamp;

use super::{
    Action, Activity, Call, Cited, Entry, Exit, FORMAT, Position, RunIndex, Runner, Verdicts,
};

const PASSED: Exit = Exit::Passed;
const FAILED: Exit = Exit::Failed(Some(101));
const UNKNOWN: Exit = Exit::Unknown;

/// The outcome on record for `cited`, in a project with the folders `api` and `web`.
fn outcome(runs: &[(&str, Exit)], cited: &str) -> Option<Exit> {
    let root = tempfile::tempdir().unwrap();
    for folder in ["api", "web"] {
        std::fs::create_dir(root.path().join(folder)).unwrap();
    }
    let entry = |(&(command, exit), position): (&(&str, Exit), u64)| {
        let call = Call {
            id: None,
            action: Action::Command(command.into()),
            dir: root.path().into(),
            by: Runner::Agent,
            may_write: true,
        };
        Entry {
            format: FORMAT,
            position: Position(position),
            at: Timestamp::UNIX_EPOCH,
            subagent: None,
            activity: Activity::Ended {
                call,
                exit,
                unfinished: false,
                verdicts: Verdicts::default(),
                failed_tests: None,
                logic: None,
            },
        }
    };
    let entries: Vec<Entry> = runs.iter().zip(0..).map(entry).collect();
    let cited = Cited::parse(cited);
    let index = RunIndex::new(&entries, [&cited].into_iter(), root.path(), &|_| false);
    index.receipt(&cited).map(|receipt| receipt.exit)
}

#[track_caller]
fn assert_cargo_test(lines: &[&str], ended: Exit, expected: Option<Exit>) {
    for line in lines {
        assert_eq!(outcome(&[(line, ended)], "cargo test"), expected, "{line}");
    }
}

#[test]
fn a_command_that_decides_the_line_has_its_outcome() {
    let lines = [
        "cargo   'test' -q 2>&1",
        "cd api && cargo test",
        "(cd api && cargo test) > out.log",
        "export CI=1 && cargo test && echo ok",
        "cargo fmt; cargo test",
        "RUST_LOG=debug timeout -k 5 60 /usr/bin/cargo test",
        "bash -lc 'cd api && cargo test'",
        "set -o pipefail; cargo test | tail -5",
        "set -euo pipefail\ncargo test\necho ok",
    ];
    assert_cargo_test(&lines, PASSED, Some(PASSED));
    assert_cargo_test(&lines, FAILED, Some(FAILED));
}

#[test]
fn a_hidden_outcome_is_unknown() {
    let lines = [
        "cargo test | tail",
        "cargo test; echo $?",
        "cargo test &",
        "! cargo test",
        "out=$(cargo test)",
        "if cargo test; then echo ok; fi",
    ];
    assert_cargo_test(&lines, PASSED, Some(UNKNOWN));
    assert_cargo_test(&lines, FAILED, Some(UNKNOWN));
    assert_cargo_test(&["cargo test || true"], PASSED, Some(UNKNOWN));
}

#[test]
fn a_failure_is_not_pinned_on_one_of_several_suspects() {
    let lines = [
        "cargo build && cargo test",
        "cargo test && cargo clippy",
        "cd $DIR && cargo test",
        "cd api && cd v1 && cargo test",
        "set -e; cargo build; cargo test",
    ];
    assert_cargo_test(&lines, FAILED, Some(UNKNOWN));
    assert_cargo_test(&lines, PASSED, Some(PASSED));
    assert_eq!(outcome(&[(lines[0], FAILED)], lines[0]), Some(FAILED));
}

#[test]
fn a_mention_or_another_command_is_no_run() {
    let lines = [
        "echo 'cargo test'",
        "cat <<E\ncargo test\nE",
        "cargo test one_case",
        "cd missing && cargo test",
        "f() { cargo test; }",
    ];
    assert_cargo_test(&lines, FAILED, None);
}

#[test]
fn the_latest_run_in_the_cited_folder_counts() {
    let runs = [("cd api && make", FAILED), ("cd web && make", PASSED)];
    assert_eq!(outcome(&runs, "make"), Some(PASSED));
    assert_eq!(outcome(&runs, "cd api && make"), Some(FAILED));
}

#[test]
fn other_spellings_match() {
    for (ran, cited) in [
        (".venv/bin/python3 -m pytest -v", "pytest"),
        ("uv run pytest tests", "python -m pytest tests"),
        ("npm run test --silent", "npm test"),
        (
            "cargo test --lib --locked --release",
            "cargo test --release --lib",
        ),
        ("sh check.sh", "./check.sh"),
        ("npx -y tsc --noEmit", "tsc --noEmit | tail"),
        ("./t.sh\nmake", "make"),
    ] {
        assert_eq!(outcome(&[(ran, FAILED)], cited), Some(FAILED), "{ran}");
    }
}
