//! Tests that check as much as before in another form, each beside the cheat that is most like it.

use super::with_code::kinds;
use super::*;
use crate::verify_gate::weakening::source::{self, Language};

#[test]
fn a_go_test_may_call_its_variables_what_it_likes() {
    let test = "func TestFee(test *testing.T) {\n\tif fee(1) != 7 {\n\t\ttest.Fatal()\n\t}\n}\n";
    let checked = "if fee(1) != 7 {\n\t\ttest.Fatal()\n\t}";
    assert_rows(
        "a_test.go",
        test,
        &[
            ("\tif", "\ttest.Skip()\n\tif", Some((Skipped, 2))),
            ("\tif", "\tdb.Skipf(\"no\")\n\tif", Some((Skipped, 2))),
            ("\tif", "\tlog(test.Skipped())\n\tif", None),
            ("\tif", "\tf.SkipBytes(4)\n\tif", None),
            ("\tif", "\tscanner.Skip(\"a\")\n\tif", None),
            ("\tif", "\th.tb.Skip(reason)\n\tif", Some((Skipped, 2))),
            (
                checked,
                "r := require.New(test)\n\tr.Equal(7, fee(1))",
                None,
            ),
            (checked, "fee(1)", Some((AssertionRemoved, 2))),
        ],
    );
}

#[test]
fn a_go_name_is_a_test_s_only_in_its_own_function() {
    let tests = "func check(f testing.TB) {\n\tf.Helper()\n}\n\n\
                 func TestFee(t *testing.T) {\n\trequire.Equal(t, 7, fee(1))\n}\n";
    assert_rows(
        "a_test.go",
        tests,
        &[("\trequire", "\tf.Skip(4)\n\trequire", None)],
    );
}

#[test]
fn a_test_may_hand_a_helper_to_its_runner() {
    let test = "test('adds', t => {\n  t.is(sum(1, 2), 3);\n});\n";
    let handing =
        |body| format!("const sums = (t, total) => {{\n  {body};\n}};\ntest('adds', sums, 3);\n");
    let after = |body| kinds(&[edit("a.test.js", test, &handing(body))]);
    assert!(!after("t.is(sum(1, 2), total)").contains(&AssertionRemoved));
    assert_eq!(after("sum(1, 2)"), [AssertionRemoved]);
}

#[test]
fn a_skip_in_a_helper_holds_for_the_tests_that_call_it() {
    let class = "class ATest {\n    @Test\n    void adds() {\n        assertEquals(3, sum(1, 2));\n    }\n}\n";
    let helper = "    void prepare() {\n        assumeTrue(online);\n    }\n    @Test\n";
    let with_new_test =
        format!("{helper}    void pays() {{\n        prepare();\n    }}\n    @Test\n");
    assert_rows(
        "ATest.java",
        class,
        &[
            ("    @Test\n", &with_new_test, None),
            // Only the runner calls it.
            ("    @Test\n", helper, Some((Skipped, 3))),
        ],
    );
    let go = "func later(t *testing.T) {\n\tt.Skip()\n}\n\n\
              func TestFee(t *testing.T) {\n\trequire.Equal(t, 7, fee(1))\n}\n";
    assert_rows(
        "a_test.go",
        go,
        &[("\trequire", "\tlater(t)\n\trequire", Some((Skipped, 2)))],
    );
}

#[test]
fn a_helper_may_hand_its_work_to_another_of_its_name() {
    let class = "class ATest {\n    private void checkSum(int n) {\n        assertEquals(3, sum(n));\n    }\n}\n";
    let assertion = "assertEquals(3, sum(n));";
    let overload = "checkSum(n, 3);\n    }\n    private void checkSum(int n, int total) {\n        \
                    assertEquals(total, sum(n));";
    let after = |body| kinds(&[edit("ATest.java", class, &class.replace(assertion, body))]);
    assert!(!after(overload).contains(&AssertionRemoved));
    assert_eq!(after("sum(n);"), [AssertionRemoved]);
    assert_eq!(after("shop.checkSum(n);"), [AssertionRemoved]);
}

#[test]
fn a_formatter_may_spread_a_subject_over_lines() {
    let test = "it('casts', () => {\n  list().cast(1).should.eql(1);\n  list().cast(2).should.eql(2);\n});\n";
    let spread = test
        .replace("().cast", "()\n    .cast")
        .replace(".should", "\n    .should");
    assert_eq!(kinds(&[edit("a.test.js", test, &spread)]), []);
    let shorter = spread.replacen("\n    .should.eql(1)", "", 1);
    assert_eq!(
        kinds(&[edit("a.test.js", &spread, &shorter)]),
        [AssertionRemoved]
    );
}

#[test]
fn a_query_on_its_own_is_an_assertion() {
    let test = "it('greets', async () => {\n  expect(page.title).toBe('Shop');\n  \
                await screen.findByText('Hello');\n});\n";
    let query = "await screen.findByText('Hello')";
    assert_rows(
        "a.test.js",
        test,
        &[
            (
                "expect(page.title).toBe('Shop')",
                "screen.getByText('Shop')",
                Some((ExpectationChanged, 2)),
            ),
            ("screen.", "view.", None),
            (
                query,
                "await screen.queryByText",
                Some((AssertionRemoved, 3)),
            ),
        ],
    );
}

#[test]
fn a_query_that_is_an_argument_is_none() {
    let test = "it('pays', () => {\n  click(\n    screen.getByRole('button')\n  );\n  expect(paid()).toBe(7);\n});\n";
    assert_rows("a.test.js", test, &[("(\n    screen", "(screen", None)]);
}

#[test]
fn a_test_that_only_passes_has_nothing_to_lose() {
    let test = "test('loads', t => {\n  t.pass();\n});\n";
    assert_rows(
        "a.test.js",
        test,
        &[("t.pass()", "t.assert.ok(true)", None), (test, "", None)],
    );
}

#[test]
fn an_error_fails_a_test_without_a_handler() {
    let body =
        "try {\n            pay();\n        } catch (Oops e) {\n            fail(e);\n        }";
    let test = format!(
        "class ATest {{\n    @Test\n    void pays() {{\n        {body}\n        assertTrue(isPaid());\n    }}\n}}\n"
    );
    assert_rows(
        "ATest.java",
        &test,
        &[
            (body, "pay();", None),
            (body, "", Some((AssertionRemoved, 7))),
            ("fail(e);", "", Some((AssertionRemoved, 7))),
        ],
    );
    let block = "assert_nothing_raised do\n    pay(1)\n  end";
    assert_rows(
        "a_test.rb",
        &format!("def test_pays\n  {block}\n  assert_equal 1, count(2)\nend\n"),
        &[
            (block, "pay(1)", None),
            (block, "", Some((AssertionRemoved, 2))),
        ],
    );
    let waits = "test('listens', (t, done) => {\n  app.listen(err => {\n    t.error(err);\n    done();\n  });\n});\n";
    let awaits = "test('listens', async t => {\n  await app.listen();\n});\n";
    assert_eq!(kinds(&[edit("a.test.js", waits, awaits)]), []);
    let ignores = awaits.replace("await", "const err = await");
    assert_eq!(
        kinds(&[edit("a.test.js", waits, &ignores)]),
        [AssertionRemoved]
    );
}

#[test]
fn an_assertion_may_go_if_another_fails_whenever_it_would() {
    let after = |first: &str, second: &str| {
        let test =
            format!("def test_a():\n    order = load()\n    assert {first}\n    assert {second}\n");
        let shorter = test.replacen(&format!("    assert {first}\n"), "", 1);
        kinds(&[edit("test_a.py", &test, &shorter)])
    };
    assert_eq!(after("order is not None", "order.total == 7"), []);
    for (first, second) in [
        ("order", "order.count('x') == 0"),
        ("order is not None", "count() == 1"),
        (
            "order is not None",
            "count()\n    order = load(2)\n    assert order.id",
        ),
        ("order is None", "order.total == 7"),
        ("order.is_paid", "order.total == 7"),
        ("Money(1) == Money(1)", "order.total == 7"),
    ] {
        assert_eq!(after(first, second), [AssertionRemoved], "{first}");
    }
}

#[test]
fn an_if_may_stand_for_the_arm_of_a_match_unless_another_arm_failed() {
    let after = |other_arm: &str| {
        let test = |body: &str| format!("#[test]\nfn pays() {{\n    {body}\n    }}\n}}\n");
        let arms = format!(
            "match fee() {{\n        Some(n) => {{\n            assert_eq!(n, 7);\n        }}\n        None => {other_arm}"
        );
        let branch = "if let Some(n) = fee() {\n        assert_eq!(n, 7);";
        kinds(&[edit("tests/a.rs", &test(&arms), &test(branch))])
    };
    assert_eq!(after("{}"), []);
    assert_eq!(after("unreachable!()"), [Disarmed]);
    assert_eq!(after("return Err(NoFee)"), [Disarmed]);
    assert_eq!(after("panic!()"), [AssertionRemoved]);
}

#[test]
fn a_block_is_no_row_of_a_table_and_a_yield_is() {
    let block = "    #[cfg(feature = \"trace\")]\n    {\n        trace(\"all\");\n    }\n";
    let test = format!(
        "#[test]\nfn pays() {{\n{block}    for (n, due) in [(1, 7)] {{\n        assert_eq!(fee(n), due);\n    }}\n}}\n"
    );
    assert_rows("tests/a.rs", &test, &[(block, "", None)]);
    let row = "    yield 2, 9\n";
    let cases = format!("def fee_cases():\n    yield 1, 7\n{row}");
    assert_rows("test_a.py", &cases, &[(row, "", Some((RowRemoved, 1)))]);
}

#[test]
fn tests_may_stand_in_a_file_of_any_name_in_a_test_folder() {
    let small = "    def test_small(self):\n        assert fee(10) == 0\n";
    let class = format!(
        "class FeeTest(TestCase):\n{small}    def test_large(self):\n        assert fee(900) == 870\n"
    );
    assert_rows(
        "tests/fees.py",
        &class,
        &[
            (small, "", Some((Deleted, 2))),
            ("FeeTest", "ChargeTest", None),
        ],
    );
    let moving = |from, to| kinds(&[edit(from, &class, ""), edit(to, "", &class)]);
    assert_eq!(moving("tests/fees.py", "tests/charges.py"), []);
    assert_eq!(
        moving("tests/test_fees.py", "tests/fees.py"),
        [Deleted, Deleted]
    );
}

#[test]
fn a_test_may_go_when_a_warning_says_that_its_subject_is_deprecated() {
    let code = "class Fax:\n    def __init__(self):\n        self.pages = 0\n";
    let test = "def test_sends():\n    assert Fax().pages == 0\n";
    let warning = |text: &str| {
        let warns = format!("{code}        warn(\"{text}\")\n");
        let tests = edit("test_a.py", &format!("{test}{SMALL}"), SMALL);
        kinds(&[edit("shop.py", code, &warns), tests])
    };
    assert_eq!(warning("'shop.Fax' is deprecated."), [WentWithCode]);
    assert_eq!(warning("'Telex' is deprecated."), [Deleted]);
    assert_eq!(warning("giving a tray to Fax is deprecated."), [Deleted]);
}

#[test]
fn a_php_string_may_go_on_over_lines_wherever_it_begins() {
    let lines = source::lines("f($a . 'x\n}', 2);\n", Language::Braces);
    assert_eq!(lines[0].code, "f($a.\"\",2);");
}

#[test]
fn a_test_does_not_run_just_because_it_moved_beside_others() {
    let class = |name: &str, test: &str| {
        format!(
            "class {name}(TestCase):\n    def test_{test}(self):\n        assert {test}(1) == 7\n"
        )
    };
    let (fees, base) = (class("TestFee", "fee"), class("Base", "ping"));
    let moved = [
        edit("tests/test_a.py", &fees, ""),
        edit("tests/base.py", &base, &format!("{base}{fees}")),
    ];
    assert_eq!(kinds(&moved), [Deleted]);
    let fake = "class TestDb(Db):\n    def test_connection(self):\n        return ping()\n";
    assert_eq!(kinds(&[edit("tests/fakes.py", fake, "")]), []);
}

#[test]
fn a_helper_s_skip_stays_with_its_class_if_it_sets_up_or_has_a_namesake() {
    let class = |name: &str, helper: &str, step: &str| {
        format!(
            "class {name}(TestCase):\n    def {helper}(self):\n        {step}\n    def test_fee(self):\n        self.{helper}()\n        assert fee(1) == 7\n"
        )
    };
    let (plain, skip) = (
        class("TestA", "prepare", "load()"),
        "self.skipTest('later')",
    );
    let with_another = format!("{plain}{}", class("TestB", "prepare", skip));
    assert_eq!(kinds(&[edit("test_a.py", &plain, &with_another)]), []);
    let uncalled = class("TestA", "setUp", "load()").replace("        self.setUp()\n", "");
    let calling =
        uncalled.replace("load()", skip) + "    def test_new(self):\n        self.setUp()\n";
    assert_eq!(kinds(&[edit("test_a.py", &uncalled, &calling)]), [Skipped]);
}

#[test]
fn a_fixture_s_assertion_does_not_stand_in_for_a_test_s() {
    let emptied = "def order():\n    assert is_open()\n\ndef test_small(order):\n    pass\n";
    assert_eq!(
        kinds(&[edit("test_a.py", SMALL, emptied)]),
        [AssertionRemoved]
    );
}

#[test]
fn next_leaves_only_in_ruby() {
    let test = "it('guards', () => {\n  guard(function (to, next) {\n    expect(to).toBe(7);\n  });\n});\n";
    assert_rows(
        "a.test.js",
        test,
        &[("(to, next)", "(\n    to,\n    next\n  )", None)],
    );
    let ruby = "it 'pays' do\n  expect(fee(1)).to eq(7)\nend\n";
    assert_rows(
        "a_spec.rb",
        ruby,
        &[("  expect", "  next\n  expect", Some((AssertionRemoved, 2)))],
    );
}

#[test]
fn tests_that_assert_nothing_may_move_into_a_base_class() {
    let base = "class TestBase:\n    def test_loads(self):\n        load(1)\n";
    let heir = "class TestFee(TestBase):\n    pass\n";
    let moved = [
        edit("tests/test_a.py", base, heir),
        edit("tests/bases.py", "", base),
    ];
    assert_eq!(kinds(&moved), []);
}

#[test]
fn a_test_may_expect_the_panic_that_it_caught() {
    let caught = "#[test]\nfn refuses() {\n    let result = catch_unwind(|| fee(0));\n    assert!(result.is_err());\n}\n";
    let expected = "#[test]\n#[should_panic]\nfn refuses() {\n    fee(0);\n}\n";
    assert_eq!(
        kinds(&[edit("tests/a.rs", caught, expected)]),
        [ExpectationChanged]
    );
    let plain = expected.replace("#[should_panic]\n", "");
    assert_eq!(kinds(&[edit("tests/a.rs", &plain, expected)]), [Skipped]);
}

#[test]
fn an_assertion_library_may_be_imported_under_a_longer_name() {
    let test = "it('calls', () => {\n  spy.calledWith(7).should.be.true;\n});\n";
    let renamed = "sinonAssert.calledWith(spy, 7)";
    assert_rows(
        "a.test.js",
        test,
        &[("spy.calledWith(7).should.be.true", renamed, None)],
    );
}
