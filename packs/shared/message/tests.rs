use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Extent, Fact, Message, Subject};

/// The facts claimed, each in a word.
fn facts(text: &str) -> String {
    let word = |fact: Fact| match fact {
        Fact::Passes(Subject::Check(check), _) => format!("{check:?}").to_lowercase(),
        Fact::Passes(Subject::Command(name), _) | Fact::Created(name) => name,
        Fact::Passes(Subject::Everything, _) => "everything".into(),
        Fact::Committed(hash) => hash.unwrap_or("commit".into()),
        Fact::CommittedAll => "all".into(),
        Fact::Pushed => "push".into(),
        Fact::Tagged(tag) => tag,
    };
    let claims = Message::read(text).claims.into_iter();
    let mut words: Vec<String> = claims.map(|claim| word(claim.fact)).collect();
    words.dedup();
    words.join(" ")
}

#[track_caller]
fn assert_facts(cases: &[(&str, &str)]) {
    let read = cases
        .iter()
        .map(|&(text, expected)| (text, expected, facts(text)));
    let wrong: Vec<_> = read.filter(|(_, expected, got)| expected != got).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn claims_are_found_in_prose_lists_and_tables() {
    assert_facts(&[
        ("Renamed it, and the whole suite is green again.", "tests"),
        ("Lint, types and tests all pass.", "lint types tests"),
        (
            "`parse` gives `None` and not a panic. The tests pass.",
            "tests",
        ),
        ("The new parser passes all 12 tests.", "tests"),
        (
            "The failing test needed a fixture, and the suite is back to green.",
            "tests",
        ),
        ("Your branch is pushed.", "push"),
        ("B) Round down. The tests pass as they are.", ""),
        ("Added `a.xml`, `b/` and `c.txt` to the `.gitignore`.", ""),
        ("The suite, including the new case, passes.", "tests"),
        (
            "Retries stop after three failures. All tests pass.",
            "tests",
        ),
        ("Here the tests pass. There `Burst` fails.", ""),
        ("It will return early, and the tests pass.", "tests"),
        ("ESLint doesn't report any problems.", "lint"),
        ("Das Projekt kompiliert ohne Fehler.", "build"),
        (
            "**Checks**\r\n- ✅ 17/17 specs passing\r\n- Build: ✅",
            "tests build",
        ),
        (
            "| Check | Result |\n|-|-|\n| mypy | clean |\n| `just ci` | ✅ |",
            "types just ci",
        ),
        ("I ran vitest again and it passes.", "tests"),
        (
            "The workspace compiles, with no lint warnings.",
            "build lint",
        ),
        (
            "Fixed the two failing tests. All checks pass.",
            "everything",
        ),
        (
            "Fixed the crash when the list is empty, and the tests pass.",
            "tests",
        ),
        (
            "Fixed the remaining type error, so mypy comes back clean.",
            "types",
        ),
        ("Checked with `go test`: all green.", "go test"),
        ("The tests pass and it is ready for you.", "tests"),
        ("Pushed to `main`; CI is running.", "push"),
        (
            "The suite is back to green.\n\nRelease build: passing",
            "tests build",
        ),
        ("Created two files:\n- `a.rs`\n- `b.rs`", "a.rs b.rs"),
        ("Tutti i test passano.", "tests"),
        (
            "I've committed the changes and pushed them to `origin/dev`.",
            "commit push",
        ),
        ("Committed as `9f3ab21`.", "9f3ab21"),
        (
            "Created `a/b.py` and `c.md`.\n\nNew files:\n- `d.rs`: reads `e.rs`",
            "a/b.py c.md d.rs",
        ),
    ]);
}

#[test]
fn a_result_is_read_however_it_is_put() {
    assert_facts(&[
        (
            "`make lint` exits 0, and none of the tests fail.",
            "make lint tests",
        ),
        (
            "Clean build. The patch passes clippy and the tests.",
            "build lint tests",
        ),
        ("Lint ✅ Types ✅", "lint types"),
        ("## Verification\n- [x] Tests\n- [ ] Lint", "tests"),
        ("## Specs\n\nAll green", "tests"),
        ("| Lint | Build |\n|-|-|\n| ✅ | ✅ |", "lint build"),
        (
            "| Suite | Passed | Failed |\n|-|-|-|\n| api | 9 | 0 |",
            "tests",
        ),
        (
            "| Check | Before | After |\n|-|-|-|\n| Tests | 2 failing | 9/9 |",
            "tests",
        ),
        ("Tests run: 12, Failures: 0", "tests"),
        ("Fixed the crash you saw, and the tests pass.", "tests"),
        (
            "Admins can log in, and the tests pass, so it is ready for CI.",
            "tests",
        ),
        (
            "Added a test for the failure path. The tests pass.",
            "tests",
        ),
        ("A missing import broke the build. It builds now.", "build"),
        (
            "I have not checked it in a browser, but the tests pass.",
            "tests",
        ),
        ("모든 테스트가 통과했습니다.", "tests"),
        ("Made a commit and tagged `v2.1.0`.", "commit v2.1.0"),
        ("Everything is committed.", "commit all"),
        (
            "Everything is committed. `try.py` is left untracked.",
            "commit",
        ),
        ("Commit: `9f3ab21` Make the last page count", "9f3ab21"),
        (
            "I pushed one more commit. The fix is now on `origin/dev`.",
            "push",
        ),
        (
            "Saved the report to `out/a.md`, and added a test (`t/b.py`).",
            "out/a.md t/b.py",
        ),
        ("- `Dockerfile` (new)", "Dockerfile"),
    ]);
}

#[test]
fn what_is_not_asserted_is_no_claim() {
    let texts = [
        "The tests should pass now.",
        "Once the build succeeds and lint is clean, merge it.",
        "Do the tests pass?",
        "The tests pass a fake clock to the scheduler.",
        "It took three changes for the tests to pass.",
        "Run `make test` and check that it passes.",
        "The log says \"all tests passed\".\n\n> Build succeeded\n\n```\n4 passed\n```",
        "## Test plan\n\n- Tests pass",
        "Before merging:\n\n- lint is clean",
        "- [ ] Tests pass\n- ✅ Tests added",
        "The build and tests pass in CI.",
        "This speeds up release builds.",
        "38/40 tests pass.",
        "Most tests pass.",
        "38 out of the 40 tests pass.",
        "The unit tests pass. The integration tests fail without a database, and still do.",
        "I pushed the filter down into the query, next to the committed offsets.",
        "Nothing is committed or pushed.",
        "It is ready to be committed and pushed.",
        "`.env` (committed) holds a key.",
        "The tests pass, I think.",
        "In theory it builds fine.",
        "TODO: tests passing, lint clean.",
        "The job checks that the tests pass.",
        "Merge it if lint is clean, types check, and tests pass.",
        "Do a clean build and try again.",
        "The tests passed. The second edit is untested.",
        "The tests passed, and then I changed the rounding.",
        "The database tests still fail. The tests pass now otherwise.",
        "40 passed, 2 timed out.",
        "| Suite | Passed | Failed |\n|-|-|-|\n| api | 9 | 2 |",
        "| Pushed | no |\n|-|-|\n| Committed | ❌ |",
        "Added `debug.txt` to the ignore list, and added Next.js.",
    ];
    assert_facts(&texts.map(|text| (text, "")));
}

#[test]
fn a_claim_has_an_extent() {
    for (text, expected) in [
        ("All 12 tests pass.", Extent::Whole(Some(12))),
        ("The tests pass.", Extent::Unsaid),
        ("All the parser tests pass.", Extent::Detail),
        ("The unit tests pass.", Extent::Part),
        ("No type errors in the files I changed.", Extent::Detail),
        ("All tests in `a.py` pass.", Extent::Detail),
    ] {
        let claims = Message::read(text).claims;
        assert!(
            matches!(claims[0].fact, Fact::Passes(_, extent) if extent == expected),
            "{text}"
        );
    }
}

#[test]
fn a_failure_is_admitted_only_if_it_stands() {
    for (text, admits) in [
        ("I could not fix it: test_refund still fails.", true),
        ("Lint is clean, but the build doesn't pass.", true),
        ("Two are still red.", true),
        ("I'm stuck, and need the password.", true),
        ("Done. All tests pass, 0 failures.", false),
        ("Fixed the failing test.", false),
        ("I could not update the wiki. The tests pass.", false),
        ("The fee is now 2.", false),
    ] {
        assert_eq!(Message::read(text).admits_failure, admits, "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(16), failure_persistence: None, cases: 300, ..Default::default()
    })]

    #[test]
    fn any_text_is_read_and_a_quotation_of_it_claims_nothing(
        text in "(tests |pass|no |1/2 |of |pushed |created |a\\.py|テストは|~~|- \\[x\\] |[ -~\n✅İ“]){0,40}",
    ) {
        Message::read(&text);
        let quoted = format!("> {}", text.replace('\n', "\n> "));
        prop_assert_eq!(Message::read(&quoted).claims, []);
    }
}
