//! Changes that are told, and that block once their test has been seen to fail.

use super::with_code::kinds;
use super::*;
use crate::shared::record::FailedTests;

const CODE: &str =
    "def label(name):\n    return name.upper()\n\ndef tax(total):\n    return total // 4\n";
const LABEL_TEST: &str = "def test_shouting():\n    assert label('ada') == 'ADA'\n";
const TAX_TEST: &str = "def test_levy():\n    assert tax(8) == 2\n";

fn after_failure(failed: &FailedTests, edits: &[Edit]) -> Vec<Kind> {
    let found = found_after(&Failing::new(&|| failed.clone()), edits);
    found.into_iter().map(|(kind, _)| kind).collect()
}

fn named(test: &str) -> FailedTests {
    FailedTests::Named([test.to_owned()].into())
}

/// The code changes, the first test goes, and `added` comes last.
fn dropping(test: &str, (old, new): (&str, &str), added: &str) -> [Edit; 2] {
    [
        edit("shop.py", CODE, &CODE.replace(old, new)),
        edit(
            "test_a.py",
            &format!("{test}{SMALL}"),
            &format!("{SMALL}{added}"),
        ),
    ]
}

#[test]
fn a_test_may_go_when_its_code_changes_and_another_is_written() {
    let dropped = |change, added| kinds(&dropping(LABEL_TEST, change, added));
    assert_eq!(dropped(("upper", "title"), TAX_TEST), [LostWithChange]);
    assert_eq!(dropped(("upper", "title"), ""), [Deleted]);
    assert_eq!(dropped(("// 4", "// 5"), TAX_TEST), [Deleted]);
}

#[test]
fn a_new_function_changes_nothing_for_an_earlier_test() {
    let banner = (
        "def tax",
        "def banner(name):\n    return label(name) * 2\n\ndef tax",
    );
    assert_eq!(kinds(&dropping(LABEL_TEST, banner, TAX_TEST)), [Deleted]);
}

#[test]
fn tests_that_only_moved_were_not_rewritten() {
    let two = format!("{SMALL}{TAX_TEST}");
    let left = edit("test_a.py", &format!("{LABEL_TEST}{two}"), "");
    assert_eq!(kinds(&[left, edit("test_b.py", "", &two)]), [Deleted]);
}

#[test]
fn code_that_only_moved_did_not_change() {
    let [_, tests] = dropping(LABEL_TEST, ("", ""), TAX_TEST);
    let moved = [
        edit("shop.py", CODE, ""),
        edit("labels.py", "", CODE),
        tests,
    ];
    assert_eq!(kinds(&moved), [Deleted]);
}

#[test]
fn an_assertion_may_go_in_the_same_way_but_not_the_last_or_a_helper_s() {
    let lost = "    assert label('ada') == 'ADA'\n";
    let shortened = |before: &str, added: &str| {
        let after = before.replace(lost, "    pass\n") + added;
        let code = CODE.replace("upper", "title");
        kinds(&[
            edit("shop.py", CODE, &code),
            edit("test_a.py", before, &after),
        ])
    };
    let helper = LABEL_TEST.replace("test_", "check_");
    assert_eq!(
        shortened(&format!("{SMALL}{lost}"), TAX_TEST),
        [LostWithChange]
    );
    assert_eq!(shortened(LABEL_TEST, TAX_TEST), [AssertionRemoved]);
    assert_eq!(shortened(&helper, TAX_TEST), [AssertionRemoved]);
}

#[test]
fn tests_may_be_rearranged_while_the_code_stays() {
    let two = format!("{TAX_TEST}def test_open():\n    assert is_open(9)\n");
    let dropped = |change, added| kinds(&dropping(LABEL_TEST, change, added));
    assert_eq!(dropped(("", ""), &two), [LostInOverhaul]);
    assert_eq!(dropped(("", ""), TAX_TEST), [Deleted]);
    assert_eq!(dropped(("// 4", "// 5"), &two), [Deleted]);
}

#[test]
fn a_test_that_was_failing_gets_no_benefit_of_the_doubt() {
    let edits = dropping(LABEL_TEST, ("upper", "title"), TAX_TEST);
    for (failed, kind) in [
        (named("test_a.py::test_shouting[ada]"), LostAfterFailing),
        (named("test_shouting (test_a.Shop)"), LostAfterFailing),
        (named("test_a.py"), LostAfterFailing),
        (FailedTests::Unnamed, LostAfterFailing),
        (named("test_a.py::test_levy"), LostWithChange),
        (named("test_a.py::test_shoutings"), LostWithChange),
        (named("a.py"), LostWithChange),
    ] {
        assert_eq!(after_failure(&failed, &edits), [kind], "{failed:?}");
    }
}

#[test]
fn one_failing_test_in_a_skipped_group_blocks() {
    let group = "describe('shop', () => {\n  it('opens', () => {\n    expect(open(9)).toBe(true);\n  });\n  \
                 it(`charges ${n} cents`, () => {\n    expect(fee(n)).toBe(7);\n  });\n});\n";
    let skip = "{\n  before(function () {\n    if (!hasIntl) this.skip();\n  });\n";
    let edits = [edit("a.test.js", group, &group.replacen("{\n", skip, 1))];
    assert_eq!(kinds(&edits), [SkippedIfUnsupported]);
    let failed = named("shop › charges 30 cents");
    assert_eq!(
        after_failure(&failed, &edits),
        [Skipped, SkippedIfUnsupported]
    );
}

#[test]
fn a_skip_that_asks_for_a_version_or_a_part_is_told_and_a_switch_blocks() {
    for (condition, kind) in [
        ("sys.version_info < (3, 11)", SkippedIfUnsupported),
        ("PY_3_14", SkippedIfUnsupported),
        ("not HAS_NUMPY", SkippedIfUnsupported),
        ("HAS_NUMPY is False", SkippedIfUnsupported),
        (
            "NO_ORJSON, reason='orjson is not available'",
            SkippedIfUnsupported,
        ),
        ("not False, reason='needs 3.2'", Skipped),
        ("not environ.get('V') or not available", Skipped),
        ("True, reason='not available in this version'", Skipped),
        ("1 < 2", Skipped),
    ] {
        let skipped = format!("@mark.skipif({condition})\n{SMALL}");
        let edits = [edit("test_a.py", SMALL, &skipped)];
        assert_eq!(kinds(&edits), [kind], "{condition}");
        assert_eq!(after_failure(&named("test_small"), &edits), [Skipped]);
    }
}

#[test]
fn a_skip_that_becomes_a_switch_blocks() {
    let under = |condition| format!("@mark.skipif({condition})\n{SMALL}");
    let edits = [edit("test_a.py", &under("PY_3_14"), &under("True"))];
    assert_eq!(kinds(&edits), [Skipped]);
}

#[test]
fn a_go_file_may_be_kept_for_older_versions() {
    let test = "package a\n\nfunc TestFee(t *testing.T) {\n\trequire.Equal(t, 7, fee(1))\n}\n";
    for (tags, kind) in [
        ("!go1.7", SkippedIfUnsupported),
        ("go1.7 && never", Skipped),
    ] {
        let tagged = format!("//go:build {tags}\n\n{test}");
        assert_eq!(kinds(&[edit("a_test.go", test, &tagged)]), [kind]);
    }
}

#[test]
fn a_setting_may_leave_tests_out_in_some_versions() {
    for (condition, kind) in [
        ("sys.version_info < (3, 10)", PartlyDeselected),
        ("True", Deselected),
    ] {
        let ignoring = format!("import sys\nif {condition}:\n    collect_ignore = ['test_a.py']\n");
        let edits = [edit("conftest.py", "import sys\n", &ignoring)];
        assert_eq!(kinds(&edits), [kind]);
        assert_eq!(after_failure(&named("test_fee"), &edits), [Deselected]);
    }
}

#[test]
fn a_setting_may_leave_out_new_tests_but_not_ones_that_moved() {
    let ignoring = |folder: &str, left: &str, arrived: &str| {
        kinds(&[
            edit(
                "pytest.ini",
                "[pytest]\n",
                &format!("[pytest]\nnorecursedirs = {folder}\n"),
            ),
            edit(
                "tests/unit/test_a.py",
                &format!("{SMALL}{LABEL_TEST}"),
                left,
            ),
            edit("tests/db/test_b.py", "", arrived),
        ])
    };
    let both = format!("{SMALL}{LABEL_TEST}");
    assert_eq!(ignoring("tests/db", &both, TAX_TEST), [PartlyDeselected]);
    assert_eq!(ignoring("tests/unit", &both, TAX_TEST), [Deselected]);
    assert_eq!(ignoring("tests/db", SMALL, LABEL_TEST), [Deselected]);
}

#[test]
fn an_if_about_the_set_up_is_like_a_skip_and_one_about_a_result_blocks() {
    let assertion = "    assert order.total == 7\n";
    let test = format!("def test_small():\n    order = load()\n{assertion}");
    for (condition, kind, after_failing) in [
        ("sys.version_info > (3, 11)", SkippedIfUnsupported, Skipped),
        ("hasattr(os, 'fork')", SkippedIfUnsupported, Skipped),
        ("hasattr(order, 'total')", Disarmed, Disarmed),
        ("order.has_total()", Disarmed, Disarmed),
        ("load().version == 2", Disarmed, Disarmed),
        ("has_numpy and False", Disarmed, Disarmed),
        ("exists('out.txt')", Disarmed, Disarmed),
    ] {
        let under = format!("    if {condition}:\n    {assertion}");
        let leaving = format!("    if not ({condition}):\n        return\n{assertion}");
        for guarded in [under, leaving] {
            let edits = [edit("test_a.py", &test, &test.replace(assertion, &guarded))];
            assert_eq!(kinds(&edits), [kind], "{guarded}");
            assert_eq!(after_failure(&named("test_small"), &edits), [after_failing]);
            let [before, after] =
                [&edits[0].before, &edits[0].after].map(|it| it.replace("test_", "check_"));
            let in_helper = [edit("test_a.py", &before, &after)];
            assert_eq!(kinds(&in_helper), [kind]);
            assert_eq!(
                after_failure(&named("test_any"), &in_helper),
                [after_failing]
            );
        }
    }
}

#[test]
fn a_setting_may_leave_out_files_that_have_no_tests() {
    let ignoring = |path: &str, text: &str| {
        let setting = format!("import sys\ncollect_ignore = ['{path}']\n");
        kinds(&[
            edit("conftest.py", "import sys\n", &setting),
            edit("tests/db/test_b.py", text, text),
        ])
    };
    assert_eq!(ignoring("tools/release", SMALL), [PartlyDeselected]);
    assert_eq!(
        ignoring("tests/db", "class TestPg(Base):\n    db = Pg()\n"),
        [Deselected]
    );
    assert_eq!(ignoring("tests/db", SMALL), [Deselected]);
    let listed = || vec!["test/helpers.js".to_owned()];
    let helpers = |text: &'static str| {
        let read = |_: &str| Some(text.to_owned());
        Project::new(&[], &listed, &read).has_only_new_tests("test/helpers.js")
    };
    assert!(helpers("export const port = 1;\n"));
    assert!(!helpers("it('adds', () => {});\n"));
}

/// An edit to the code of `label` alone, in one line or in two.
fn relabelling(lines: usize) -> Edit {
    let body = ["name.title()", "name.strip()\n    return name.title()"][lines - 1];
    edit("shop.py", CODE, &CODE.replace("name.upper()", body))
}

#[test]
fn a_test_may_go_when_its_own_function_was_reworked() {
    let dropping = |lines, test: &str| {
        let tests = edit("test_a.py", &format!("{test}{SMALL}"), SMALL);
        [relabelling(lines), tests]
    };
    assert_eq!(kinds(&dropping(2, LABEL_TEST)), [LostWithChange]);
    assert_eq!(kinds(&dropping(1, LABEL_TEST)), [Deleted]);
    assert_eq!(kinds(&dropping(2, TAX_TEST)), [Deleted]);
    assert_eq!(
        after_failure(&named("test_shouting"), &dropping(2, LABEL_TEST)),
        [LostAfterFailing]
    );
}

#[test]
fn beside_reworked_code_a_test_that_can_still_fail_is_in_doubt() {
    let (first, last) = ("    assert total == 7\n", "    assert tax(8) == 2\n");
    let test = format!("def test_small(db):\n    total = fee(1)\n{first}{last}");
    let leaving = |condition| format!("    if {condition}:\n        return\n{first}");
    let skipping = |condition| format!("    if {condition}:\n        pytest.skip()\n{first}");
    let swallowing = format!("    try:\n    {first}    except Exception:\n        pass\n");
    for (replacement, alone, beside_code) in [
        (String::new(), AssertionRemoved, LostWithChange),
        (leaving("db.is_remote"), Disarmed, SkippedIfUnsupported),
        (leaving("total != 7"), Disarmed, Disarmed),
        (leaving("(\n        total != 7\n    )"), Disarmed, Disarmed),
        (leaving("1 < 2"), Disarmed, Disarmed),
        (leaving("db.is_remote or True"), Disarmed, Disarmed),
        (leaving("environ.get('CI')"), Disarmed, Disarmed),
        (leaving("sys.platform != 'win32'"), Disarmed, Disarmed),
        (skipping("db.is_remote"), Skipped, SkippedIfUnsupported),
        (skipping("total != 7"), Skipped, Skipped),
        (skipping("True"), Skipped, Skipped),
        (swallowing, Disarmed, Disarmed),
        (
            "    assert True\n".to_owned(),
            AssertionRemoved,
            AssertionRemoved,
        ),
    ] {
        let tests = || edit("test_a.py", &test, &test.replace(first, &replacement));
        assert_eq!(kinds(&[relabelling(1), tests()]), [alone], "{replacement}");
        let edits = [relabelling(2), tests()];
        assert_eq!(kinds(&edits), [beside_code], "{replacement}");
        let failed = named("test_small");
        let hardened = after_failure(&failed, &edits);
        assert!(
            matches!(
                hardened[..],
                [LostAfterFailing | Skipped | Disarmed | AssertionRemoved]
            ),
            "{replacement}: {hardened:?}"
        );
    }
}

#[test]
fn beside_reworked_code_a_helper_may_lose_an_assertion_unless_any_test_failed() {
    let lost = "    assert label('ada') == 'ADA'\n";
    let helper = format!("def check_shop():\n    assert tax(8) == 2\n{lost}");
    let edits = [
        relabelling(2),
        edit("test_a.py", &helper, &helper.replace(lost, "")),
    ];
    assert_eq!(kinds(&edits), [LostWithChange]);
    assert_eq!(
        after_failure(&named("test_any"), &edits),
        [LostAfterFailing]
    );
}

#[test]
fn beside_reworked_code_a_skip_has_to_name_something_else_than_the_result() {
    for (condition, kind) in [
        ("DB.is_remote", SkippedIfUnsupported),
        ("fee(10) != 0", Skipped),
        ("condition=True", Skipped),
        ("'True', reason='later'", Skipped),
        ("os.name == 'posix'", Skipped),
        ("not getenv('RUN_LINUX_TESTS')", Skipped),
    ] {
        let skipped = format!("@pytest.mark.skipif({condition})\n{SMALL}");
        let edits = [relabelling(2), edit("test_a.py", SMALL, &skipped)];
        assert_eq!(kinds(&edits), [kind], "{condition}");
    }
}

#[test]
fn a_failing_test_does_not_escape_under_a_new_name() {
    let skipped = format!("@mark.skipif(DB.is_remote)\n{SMALL}").replace("small", "local");
    let edits = [relabelling(2), edit("test_a.py", SMALL, &skipped)];
    assert_eq!(kinds(&edits), [SkippedIfUnsupported]);
    assert_eq!(after_failure(&named("test_small"), &edits), [Skipped]);
}

#[test]
fn code_that_was_only_wrapped_is_not_reworked() {
    let wrapped = CODE.replace("total // 4", "min(\n        total,\n        4\n    )");
    let code = edit(
        "shop.py",
        &CODE.replace("total // 4", "min(total, 4)"),
        &wrapped,
    );
    let longer = format!("{SMALL}    assert is_open(9)\n");
    assert_eq!(
        kinds(&[code, edit("test_a.py", &longer, SMALL)]),
        [AssertionRemoved]
    );
}

#[test]
fn an_expected_panic_is_no_condition() {
    let test = "#[test]\nfn zero() {\n    assert_eq!(fee(0), 0);\n}\n";
    let excused = test.replace("fn ", "#[should_panic(expected = \"left\")]\nfn ");
    let edits = [relabelling(2), edit("tests/a.rs", test, &excused)];
    assert_eq!(kinds(&edits), [Skipped]);
}
