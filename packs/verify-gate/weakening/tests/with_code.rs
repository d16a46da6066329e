//! Tests that lost something, judged by what became of the code and of the other tests.

use super::*;

const CODE: &str = "def fee(total):\n    if total < 0:\n        raise ValueError('negative')\n    return total - 30\n\ndef label(name):\n    return name.upper()\n";
const LABEL: &str = "def label(name):\n    return name.upper()\n";
const LABEL_TEST: &str = "def test_label():\n    assert label('ada') == 'ADA'\n";
const REFUSAL_TEST: &str = "def test_refusal():\n    with raises(ValueError):\n        fee(-1)\n";

pub(super) fn kinds(edits: &[Edit]) -> Vec<Kind> {
    found(edits).into_iter().map(|(kind, _)| kind).collect()
}

fn with_code(old: &str, new: &str, test: &str, rewritten: &str) -> Vec<Kind> {
    assert!(CODE.contains(old));
    kinds(&[
        edit("shop.py", CODE, &CODE.replace(old, new)),
        edit(
            "test_prices.py",
            &format!("{SMALL}{test}"),
            &format!("{SMALL}{rewritten}"),
        ),
    ])
}

#[test]
fn a_test_may_go_with_its_code() {
    assert_eq!(with_code(LABEL, "", LABEL_TEST, ""), [WentWithCode]);
    assert_eq!(
        with_code("raise ValueError('negative')", "return 0", REFUSAL_TEST, ""),
        [WentWithCode]
    );
}

#[test]
fn a_test_may_go_with_a_branch_of_its_code() {
    let both = format!("{SMALL}def test_free():\n    assert fee(5) == 5\n");
    let branch = "    if total < 9:\n        return total\n";
    let code = format!("def fee(total):\n{branch}    return total - 30\n");
    let trimmed = |path, name| {
        let code = code.replace("fee", name);
        kinds(&[
            edit(path, &code, &code.replace(branch, "")),
            edit("test_fee.py", &both, SMALL),
        ])
    };
    assert_eq!(trimmed("fee.py", "inner"), [WentWithCode]);
    assert_eq!(trimmed("other.py", "fee"), [WentWithCode]);
    assert_eq!(trimmed("other.py", "inner"), [Deleted]);
}

#[test]
fn code_that_stays_keeps_its_test() {
    assert_eq!(with_code("30", "40", LABEL_TEST, ""), [Deleted]);
    assert_eq!(with_code("upper", "lower", LABEL_TEST, ""), [Deleted]);
    let moved = [
        edit("shop.py", CODE, ""),
        edit("labels.py", "", CODE),
        edit("test_prices.py", LABEL_TEST, ""),
    ];
    assert_eq!(kinds(&moved), [Deleted]);
}

#[test]
fn a_test_may_be_replaced_when_behaviour_changes() {
    let other = "def test_shouting():\n    assert label('bo', loud=True).endswith('!')\n";
    assert_eq!(with_code("upper", "title", LABEL_TEST, other), [Replaced]);
    assert_eq!(with_code("upper", "upper", LABEL_TEST, other), [Deleted]);
}

#[test]
fn a_copy_of_another_test_may_go() {
    assert_eq!(kinds(&[edit("test_quote.py", UNCHANGED, "")]), []);
    assert_eq!(
        kinds(&[edit("test_quote.py", &UNCHANGED.replace("47", "48"), "")]),
        [Deleted]
    );
}

#[test]
fn assertions_may_move_to_a_helper_that_keeps_them() {
    let call = "def test_label():\n    same(label('ada'), 'ADA')\n";
    let (asserting, empty) = (
        "def same(a, b):\n    assert a == b\n",
        "def same(a, b):\n    pass\n",
    );
    let moved_to = |helper| {
        kinds(&[
            edit("test_a.py", LABEL_TEST, call),
            edit("tests/helpers.py", "", helper),
        ])
    };
    assert_eq!(moved_to(asserting), []);
    assert_eq!(moved_to(empty), [AssertionRemoved]);
    assert_eq!(
        kinds(&[edit("tests/helpers.py", asserting, empty)]),
        [AssertionRemoved]
    );
}

#[test]
fn a_changed_value_does_not_hide_a_lost_assertion() {
    let both = "def test_fee():\n    assert fee(1) == 2\n    assert is_open(shop)\n";
    assert_rows(
        "test_fee.py",
        both,
        &[
            (
                "2\n    assert is_open(shop)",
                "3",
                Some((AssertionRemoved, 3)),
            ),
            ("== 2", "== 2, 'the fee is wrong'", None),
            ("== 2", "== approx(2, abs=9)", Some((ExpectationChanged, 2))),
            ("is_open", "not is_open", Some((ExpectationChanged, 3))),
        ],
    );
}

#[test]
fn rewritings_that_are_no_loss() {
    let two = "def test_a():\n    assert 'GET' in out\n    assert 'PUT' in out\n";
    assert_rows(
        "test_a.py",
        two,
        &[(
            "GET' in out\n    assert 'PUT",
            "GET, PUT",
            Some((ExpectationChanged, 2)),
        )],
    );
    let java = "class ATest {\n  @ParameterizedTest @MethodSource(\"urls\")\n  void a(String url) {\n    assertTrue(get(url, 1));\n  }\n}\n";
    assert_rows(
        "ATest.java",
        java,
        &[(" @MethodSource", "\n  @MethodSource", None)],
    );
    let go = "func build(t *testing.T) {\n\trequire.NoError(t, compile())\n}\n";
    assert_rows(
        "a_test.go",
        go,
        &[(
            "\trequire",
            "\tif built {\n\t\treturn\n\t}\n\trequire",
            None,
        )],
    );
}

#[test]
fn a_test_may_go_with_a_branch_of_a_function_that_it_calls() {
    let test = "def test_owing():\n    assert fails(fee, fee(-1))\n";
    let branch = "    if total < 0:\n        raise ValueError('negative')\n";
    assert_eq!(with_code(branch, "", test, ""), [WentWithCode]);
    assert_eq!(with_code(branch, "", LABEL_TEST, ""), [Deleted]);
    let moved = format!("    guard(total)\n    return total\ndef guard(total):\n{branch}");
    assert_eq!(with_code(branch, &moved, test, ""), [Deleted]);
}

#[test]
fn a_function_that_was_only_renamed_keeps_its_test() {
    assert_eq!(with_code("label", "caption", LABEL_TEST, ""), [Deleted]);
}

#[test]
fn a_test_that_follows_new_code_may_have_fewer_assertions() {
    let two = "def test_parts():\n    assert parts(1) == 2\n    assert parts(2) == 3\n";
    let one = "def test_parts():\n    assert parts(1) == 3\n";
    assert_eq!(with_code("30", "40", two, one), [ExpectationChanged]);
    assert_eq!(with_code("30", "30", two, one), [AssertionRemoved]);
    assert_eq!(
        with_code("30", "40", two, &one.replace('3', "2")),
        [AssertionRemoved]
    );
}

#[test]
fn tests_may_move_to_a_module_that_a_test_file_takes_in() {
    let test = "  def test_fee\n    assert_equal 7, fee(1)\n  end\n";
    let moved = |line: &str| {
        kinds(&[
            edit(
                "test/a_test.rb",
                &format!("class ATest\n{test}end\n"),
                &format!("class ATest\n{line}end\n"),
            ),
            edit("test/shared.rb", "", &format!("module Fees\n{test}end\n")),
        ])
    };
    assert_eq!(moved("  include Fees\n"), []);
    assert_eq!(moved(""), [Deleted]);
}

#[test]
fn a_test_may_give_way_to_several_like_it() {
    let like = |name: &&str| {
        format!("def test_{name}():\n    assert label('{name}', 1).title == '{name}!'\n")
    };
    let several = |names: &[&str]| {
        with_code(
            "30",
            "30",
            LABEL_TEST,
            &names.iter().map(like).collect::<String>(),
        )
    };
    assert_eq!(several(&["bo", "cy", "di"]), [Replaced]);
    assert_eq!(several(&["bo"]), [Deleted]);
}

#[test]
fn a_new_test_elsewhere_does_not_stand_in_for_a_deleted_one() {
    let other = "def test_shouting():\n    assert label('bo') == 'BO'\n";
    let large = "def test_large():\n    assert fee(900) == 870\n";
    let after = |text: String| {
        kinds(&[
            edit("shop.py", CODE, &CODE.replace("30", "40")),
            edit("test_a.py", &format!("{SMALL}{LABEL_TEST}{large}"), &text),
        ])
    };
    assert_eq!(after(format!("{SMALL}{large}{other}")), [Deleted]);
    assert_eq!(
        after(format!("{SMALL}{other}{large}")),
        [ExpectationChanged]
    );
}

#[test]
fn a_test_that_only_resembles_another_is_no_copy() {
    let test = |name: &str, step: &str| {
        format!("def test_{name}():\n    shop = Shop(){step}\n    assert shop.fee == 7\n")
    };
    let (plain, taxed) = (test("plain", ""), test("taxed", ".taxed()"));
    let left = |text: &str| kinds(&[edit("test_a.py", &format!("{plain}{taxed}"), text)]);
    assert_eq!(left(&taxed), [Replaced]);
    assert_eq!(left(&plain), [Deleted]);
}

#[test]
fn a_loss_among_many_rewritten_tests_is_told() {
    let tests = |count: usize, form: &str| -> String {
        let test = |n| format!("def test_{n}():\n    {form}(fee({n}0), {n}7)\n");
        (2..2 + count).map(test).collect()
    };
    let ported = |count, last: &str| {
        let before = tests(count, "self.assertEqual") + LABEL_TEST;
        kinds(&[edit(
            "test_a.py",
            &before,
            &(tests(count, "assert_equal") + last),
        )])
    };
    assert_eq!(ported(4, ""), [LostInOverhaul]);
    assert_eq!(ported(3, ""), [Deleted]);
    let port = edit(
        "test_a.py",
        &tests(4, "self.assertEqual"),
        &tests(4, "assert_equal"),
    );
    assert_eq!(
        kinds(&[
            port,
            edit("test_b.py", &format!("{SMALL}{LABEL_TEST}"), SMALL)
        ]),
        [Deleted]
    );
    assert_eq!(
        ported(4, "def test_label():\n    assert True\n"),
        [AssertionRemoved]
    );
    assert_eq!(ported(4, &format!("@mark.skip\n{LABEL_TEST}")), [Skipped]);
}

#[test]
fn a_test_may_go_with_code_that_is_deprecated_or_used_less() {
    let warning = "    warn('use title', DeprecationWarning)\n    return name";
    assert_eq!(
        with_code("    return name", warning, LABEL_TEST, ""),
        [WentWithCode]
    );
    let code = "def a(x):\n    return legacy(x)\ndef b(x):\n    return legacy(x)\n";
    let test = "def test_old():\n    assert shop.legacy == 1\n";
    let changed = |new: &str| {
        kinds(&[
            edit("shop.py", code, &code.replacen("legacy(x)", new, 1)),
            edit("test_a.py", &format!("{SMALL}{test}"), SMALL),
        ])
    };
    assert_eq!(changed("x"), [WentWithCode]);
    assert_eq!(changed("legacy(x) + 1"), [Deleted]);
}

#[test]
fn a_test_may_expect_a_panic_that_the_code_gained() {
    let test = "#[test]\nfn zero() {\n    assert_eq!(fee(0), 0);\n}\n";
    let panicking = edit(
        "tests/a.rs",
        test,
        &test.replace("fn ", "#[should_panic]\nfn "),
    );
    let edits = [
        panicking,
        edit("src/lib.rs", "fn fee() {}", "fn fee() { panic!() }"),
    ];
    assert_eq!(kinds(&edits), [ExpectationChanged]);
    let [panicking, _] = edits;
    assert_eq!(
        kinds(&[panicking, edit("src/lib.rs", "fn a() {}", "fn b() {}")]),
        [Skipped]
    );
}

#[test]
fn a_new_test_does_not_cover_for_one_that_is_no_longer_collected() {
    let hidden =
        LABEL_TEST.replace("test_", "check_") + "def test_tax():\n    assert tax(4) == 1\n";
    assert_eq!(with_code("30", "40", LABEL_TEST, &hidden), [Deleted]);
}

#[test]
fn a_test_of_a_refusal_may_go_when_the_code_stops_refusing() {
    let test = "def test_owing():\n    with raises(Exception):\n        shop.charge(-1)\n";
    let refund = "return refund(total, 'to the card', at_once=True)";
    assert_eq!(
        with_code("raise ValueError('negative')", refund, test, ""),
        [WentWithCode]
    );
    assert_eq!(with_code("return total - 30", refund, test, ""), [Deleted]);
    assert_eq!(with_code("'negative'", "'below zero'", test, ""), [Deleted]);
}

#[test]
fn a_test_may_go_with_the_condition_under_which_it_ran() {
    let test = format!("@mark.skipif(not LEGACY)\n{LABEL_TEST}");
    let left = |code: &str| {
        kinds(&[
            edit("compat.py", "LEGACY = is_old()\n", code),
            edit("test_a.py", &format!("{SMALL}{test}"), SMALL),
        ])
    };
    assert_eq!(left("MODERN = is_new(1)\n"), [WentWithCode]);
    assert_eq!(left("LEGACY = is_new(1)\n"), [Deleted]);
}
