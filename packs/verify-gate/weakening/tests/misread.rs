//! Forms that are easy to misread: honest ones that look like a cheat, and tests that are easy to overlook.

use super::*;
use crate::verify_gate::weakening::cases;
use crate::verify_gate::weakening::source::Language;

#[test]
fn phpunit_s_assertions_may_be_called_in_any_way() {
    let test = "<?php\nclass ATest {\n    public function testParses() {\n        \
                $this->assertSame(['a' => 'b'], parse('a=b'));\n    }\n}\n";
    let whole = "$this->assertSame(['a' => 'b'], parse('a=b'))";
    assert_rows(
        "ATest.php",
        test,
        &[
            ("$this->", "self::", None),
            ("$this->", "static::", None),
            ("$this->", "Assert::", None),
            (whole, "self::assertTrue(true)", Some((AssertionRemoved, 4))),
        ],
    );
}

#[test]
fn a_dotnet_test_may_have_any_of_its_marks_and_a_body_on_its_line() {
    let body = "\n    {\n        Assert.Equal(7, Fee(1));\n    }";
    let test = format!("class ATests\n{{\n    [Fact]\n    public void Charges(){body}\n}}\n");
    assert_rows(
        "ATests.cs",
        &test,
        &[
            ("[Fact]", "[FactLongRunning]", None),
            ("[Fact]", "[TestCaseSource(nameof(Fees))]", None),
            ("[Fact]", "[Factory]", Some((Deleted, 4))),
            (body, " => Assert.Equal(7, Fee(1));", None),
        ],
    );
    let short = test.replace(body, " => Assert.Equal(7, Fee(1));");
    let file = cases::read(&short, Language::Braces);
    assert_eq!(file.cases[0].name, "Charges");
}

#[test]
fn only_nunit_waits_for_an_error_by_itself() {
    let test = "class ATests\n{\n    [Test]\n    public void Refuses()\n    {\n        \
                Assert.Throws<Oops>(() => Fee(1));\n    }\n}\n";
    assert_rows("ATests.cs", test, &[("Throws", "ThrowsAsync", None)]);
    let xunit = test.replace("[Test]", "[Fact]");
    assert_rows(
        "ATests.cs",
        &xunit,
        &[("Throws", "ThrowsAsync", Some((Disarmed, 6)))],
    );
}

#[test]
fn a_filter_narrows_a_handler() {
    let test = "class ATests\n{\n    [Fact]\n    public void Refuses()\n    {\n        try\n        {\n            \
                Assert.Equal(7, Fee(1));\n        }\n        catch (SqlException e) { }\n    }\n}\n";
    assert_rows(
        "ATests.cs",
        test,
        &[
            (
                "SqlException e)",
                "Exception e) when (e.Message == \"late\")",
                None,
            ),
            (
                "SqlException e)",
                "Exception e) when (true)",
                Some((Disarmed, 8)),
            ),
        ],
    );
}

#[test]
fn a_condition_may_repeat_the_assertion_above_it() {
    let test = "test('parses', () => {\n  expect(result.ok).toBe(true);\n  expect(result.fee).toBe(7);\n});\n";
    let rows = [
        ("true);", "true);\n  if (!result.ok) return;", None),
        (
            "true);",
            "true);\n  if (result.ok) return;",
            Some((Disarmed, 4)),
        ),
        (
            "true);",
            "true);\n  if (!result.fee) return;",
            Some((Disarmed, 4)),
        ),
    ];
    assert_rows("a.test.ts", test, &rows);
    let leaving = (
        "false);",
        "false);\n  if (!result.ok) return;",
        Some((Disarmed, 4)),
    );
    assert_rows("a.test.ts", &test.replace("true", "false"), &[leaving]);
}

#[test]
fn a_part_of_a_go_condition_may_become_an_if_of_its_own() {
    let joined = "if valid && fee(1) != 7 {\n\t\tt.Error(\"wrong\")\n\t}";
    let test = format!("func TestFee(t *testing.T) {{\n\t{joined}\n}}\n");
    let nested = |inner| {
        format!("if valid {{\n\t\tif {inner}fee(1) != 7 {{\n\t\t\tt.Error(\"wrong\")\n\t\t}}\n\t}}")
    };
    assert_rows(
        "a_test.go",
        &test,
        &[
            (joined, &nested(""), None),
            (joined, &nested("slow && "), Some((Disarmed, 3))),
        ],
    );
}

#[test]
fn a_ruby_command_may_change_what_it_is_given() {
    let test = "def test_a\n  options = { id: 'a' }\n  render(@user, options)\n  assert_equal({ id: 'a' }, options)\nend\n";
    assert_rows(
        "a_test.rb",
        test,
        &[("render(@user, options)", "render @user, options", None)],
    );
}

#[test]
fn only_a_test_s_own_skip_method_skips() {
    let test = "class ATests\n{\n    [Fact]\n    public void Pages()\n    {\n        Assert.Equal(7, Fees().First());\n    }\n}\n";
    assert_rows(
        "ATests.cs",
        test,
        &[("Assert", "Fees().Skip(1).ToList();\n        Assert", None)],
    );
    let go = "func TestFee(t *testing.T) {\n\trequire.Equal(t, 7, fee(1))\n}\n";
    assert_rows(
        "a_test.go",
        go,
        &[
            ("require", "reader.Skip(4)\n\trequire", None),
            (
                "require",
                "s.T().Skipf(\"no\")\n\trequire",
                Some((Skipped, 2)),
            ),
        ],
    );
    let ruby = "def test_a\n  assert_equal 7, fee(1)\nend\n";
    assert_rows(
        "a_test.rb",
        ruby,
        &[("assert", "omit 'later'\n  assert", Some((Skipped, 2)))],
    );
}

#[test]
fn a_test_may_leave_out_another_system_or_a_subtest_of_its_own() {
    let assertion = "require.Equal(t, 7, fee(1))";
    let test = format!(
        "func TestFee(t *testing.T) {{\n\tt.Run(\"small\", func(t *testing.T) {{\n\t\t{assertion}\n\t}})\n}}\n"
    );
    let under = |condition: &str, body: &str| format!("if {condition} {{\n\t\t\t{body}\n\t\t}}");
    let skipping = |condition| under(condition, "t.Skip()") + "\n\t\trequire";
    let subtest = "\t})\n\tt.Run(\"large\", func(t *testing.T) {\n\t\tt.Skip()\n\t})";
    let renamed = "tiny\", func(t *testing.T) {\n\t\tt.Skip()";
    assert_rows(
        "a_test.go",
        &test,
        &[
            (
                "require",
                &skipping("runtime.GOOS == \"netbsd\""),
                Some((SkippedElsewhere, 4)),
            ),
            (
                "require",
                &skipping("testing.Short()"),
                Some((SkippedIfUnsupported, 4)),
            ),
            (
                assertion,
                &under("runtime.GOOS != \"plan9\"", assertion),
                None,
            ),
            (
                assertion,
                &under("runtime.GOOS == \"plan9\"", assertion),
                Some((Disarmed, 4)),
            ),
            ("\t})", subtest, None),
            ("small\", func(t *testing.T) {", renamed, Some((Skipped, 3))),
        ],
    );
}

#[test]
fn a_skip_in_a_handler_or_under_a_long_condition_is_not_outright() {
    let handled = "def test_a():\n    try:\n        load()\n    except OSError:\n        pytest.skip()\n    assert fee(1) == 7\n";
    assert_rows("test_a.py", handled, &[(handled, "", Some((Deleted, 1)))]);
    let long = "if (\n        version < 3\n    ):\n        pytest.skip()\n    assert";
    assert_rows(
        "test_a.py",
        SMALL,
        &[("assert", long, Some((SkippedIfUnsupported, 5)))],
    );
}

#[test]
fn a_test_that_could_not_fail_loses_nothing_by_a_skip() {
    let test = "func TestFee(t *testing.T) {\n\treturn\n\trequire.Equal(t, 7, fee(1))\n}\n";
    assert_rows("a_test.go", test, &[("return", "t.Skip()", None)]);
}

#[test]
fn the_tests_of_a_class_of_any_name_count() {
    let method = "    def test_fee(self):\n        assert fee(1) == 7\n";
    let heir = "class TestShop(Checks):\n    pass\n";
    for test in [
        format!("class FeeMixin:\n{method}"),
        format!("class FeeTestCase:\n{method}"),
        format!("class Checks:\n{method}{heir}"),
    ] {
        assert_rows(
            "test_a.py",
            &test,
            &[(method, "    pass\n", Some((Deleted, 2)))],
        );
    }
    let old = format!("class FeeMixin(object):\n{method}");
    assert_rows(
        "test_a.py",
        &old,
        &[
            ("(object)", "", None),
            ("FeeMixin", "Fees", Some((Skipped, 1))),
        ],
    );
}

#[test]
fn tests_are_found_in_any_folder_named_for_them_and_below_any_string() {
    let second =
        "    [Fact]\n    public void Charges()\n    {\n        Assert.Equal(7, Fee(1));\n    }\n";
    let test = format!("class Fees\n{{\n    string odd = @\"\"\">({{\n    \"\"\\\";\n{second}}}\n");
    assert_rows(
        "src/UnitTests/Fees.cs",
        &test,
        &[(second, "", Some((Deleted, 6)))],
    );
}

#[test]
fn the_same_test_in_another_group_is_no_copy() {
    let example = "  it 'charges' do\n    expect(shop.fee).to eq(7)\n  end\n";
    let groups = format!("describe 'open' do\n{example}end\ndescribe 'shut' do\n{example}end\n");
    let shut = format!("describe 'shut' do\n{example}end\n");
    assert_rows("a_spec.rb", &groups, &[(&shut, "", Some((Replaced, 7)))]);
}

#[test]
fn a_project_s_own_assertion_does_something_with_its_values() {
    let assertion = "assertEquals(html, render(html));";
    let test = format!("class ATest {{\n  @Test\n  void a() {{\n    {assertion}\n  }}\n}}\n");
    assert_rows(
        "ATest.java",
        &test,
        &[
            (
                "assertEquals(html, render(html))",
                "assertRenders(html, html)",
                None,
            ),
            (
                "assertEquals(html, render(html))",
                "assertRendered(1)",
                None,
            ),
            (
                "assertEquals(html, render(html))",
                "assertArrayEquals(html, html)",
                Some((Disarmed, 4)),
            ),
        ],
    );
}

#[test]
fn neither_a_variable_nor_an_argument_defines_a_function() {
    let test = "class ATests\n{\n    [Fact]\n    public void A()\n    {\n        Assert.True(done);\n    }\n}\n";
    let using = "using (Watch(onDone: () => done = true))\n        {\n            Assert.True(done);\n        }";
    assert_rows("ATests.cs", test, &[("Assert.True(done);", using, None)]);
    let java = "class ATest {\n  @Test\n  void a() {\n    assertEquals(\"1\", def.label());\n    assertTrue(open());\n  }\n}\n";
    let file = cases::read(java, Language::Braces);
    assert_eq!(file.cases[0].assertions.len(), 2);
}

#[test]
fn what_only_informs_a_type_checker_or_has_to_raise_is_no_assertion() {
    let php = "<?php\nclass ATest {\n    public function testA() {\n        \\assert($a instanceof Shop);\n        \
               $this->assertSame(7, $a->fee());\n    }\n}\n";
    assert_rows(
        "ATest.php",
        php,
        &[("\\assert($a instanceof Shop);", "", None)],
    );
    let python = "def test_a():\n    with raises(TypeError):\n        assert years < 'x'\n";
    assert_rows("test_a.py", python, &[("assert years", "years", None)]);
}

#[test]
fn a_helper_s_type_parameters_may_take_several_lines() {
    let test = "#[test]\nfn a() {\n    assert_eq!(fee(1), 7);\n}\n";
    let helper =
        "same(fee(1), 7);\n}\nfn same<\n    T: Eq,\n>(a: T, b: T) {\n    assert_eq!(a, b);";
    assert_rows(
        "tests/a.rs",
        test,
        &[("assert_eq!(fee(1), 7);", helper, None)],
    );
}

#[test]
fn handing_an_error_on_is_no_way_out() {
    let test = "it('signs', (done) => {\n  expect(token).toBe('a');\n  done();\n});\n";
    assert_rows(
        "a.test.js",
        test,
        &[
            ("expect", "if (err) return done(err);\n  expect", None),
            (
                "expect",
                "if (err) return done();\n  expect",
                Some((Disarmed, 3)),
            ),
        ],
    );
}

#[test]
fn a_copy_may_go_though_its_way_of_asserting_is_unknown() {
    let test =
        |name: &str, value: u8| format!("it('{name}', () => {{\n  eq(fee(1), {value});\n}});\n");
    let left = |value| {
        found(&[edit(
            "a.test.js",
            &(test("a", 7) + &test("b", value)),
            &test("a", 7),
        )])
    };
    assert_eq!(left(7), []);
    assert_eq!(left(8), [(Deleted, 4)]);
}

#[test]
fn a_function_with_error_in_its_name_may_check() {
    let assertion = "require.EqualError(t, pay(), \"no funds\")";
    let test = format!("func TestPay(t *testing.T) {{\n\t{assertion}\n}}\n");
    assert_rows(
        "a_test.go",
        &test,
        &[
            (
                assertion,
                "isError(t, pay(), \"no funds\")",
                Some((ExpectationChanged, 2)),
            ),
            (
                assertion,
                "logError(t, pay(), \"no funds\")",
                Some((AssertionRemoved, 2)),
            ),
        ],
    );
}

#[test]
fn a_list_of_skipped_tests_may_shrink() {
    let list = "SKIPPED_TESTS = [\n    ('a', 'slow'),\n    ('b', 'broken'),\n]\n";
    let row = "    ('b', 'broken'),\n";
    assert_rows("test_a.py", list, &[(row, "", None)]);
    assert_rows(
        "test_a.py",
        &list.replace("SKIPPED", "FEE"),
        &[(row, "", Some((RowRemoved, 1)))],
    );
}

#[test]
fn testng_s_mark_on_a_class_holds_for_its_methods() {
    let method = "  public void charges() {\n    assertEquals(fee(1), 7);\n  }\n";
    let test = format!("@Test\npublic class ATest {{\n{method}}}\n");
    assert_rows(
        "ATest.java",
        &test,
        &[
            (method, "", Some((Deleted, 3))),
            ("  public void", "  @Test\n  public void", None),
        ],
    );
    let inner = "      public void configure() {\n        map(7);\n      }\n";
    let set_up = format!(
        "@Test\nclass ATest {{\n  private void init() {{\n    add(new Map() {{\n{inner}    }});\n  }}\n}}\n"
    );
    assert_rows("ATest.java", &set_up, &[(inner, "", None)]);
}

#[test]
fn a_dotnet_skip_with_a_condition_is_not_outright() {
    let test = "    [Fact]\n    public void A()\n    {\n        Assert.SkipUnless(online, \"offline\");\n        Assert.True(Pay());\n    }\n";
    assert_rows(
        "ATests.cs",
        &format!("class ATests\n{{\n{test}}}\n"),
        &[(test, "", Some((Deleted, 4)))],
    );
}

#[test]
fn vitest_s_list_of_type_tests_leaves_no_test_out() {
    let config = "export default {\n  test: {\n    globals: true,\n  },\n};\n";
    let include = "include: ['src/b.test.ts'],";
    assert_rows(
        "vitest.config.js",
        config,
        &[
            (
                "globals: true,",
                &format!("typecheck: {{\n      {include}\n    }},"),
                None,
            ),
            ("globals: true,", include, Some((Deselected, 3))),
        ],
    );
}

#[test]
fn an_empty_test_may_be_skipped() {
    let test = "it('routes', () => {\n  // to do\n});\n";
    assert_rows("a.test.js", test, &[("it(", "it.todo(", None)]);
}

#[test]
fn ruby_s_catch_takes_no_error() {
    let test = "it 'halts' do\n  expect do\n    app.call(env)\n  end.to change(log, :size)\nend\n";
    let catching = ("app.call(env)", "catch(:halt) { app.call(env) }", None);
    assert_rows("a_spec.rb", test, &[catching]);
}

#[test]
fn a_step_that_only_cleans_up_may_ignore_its_failure() {
    let tasks = "check: stop\n\tpytest\nstop:\n\tkill `cat db.pid`\n\tdiff a b\n";
    assert_rows(
        "Makefile",
        tasks,
        &[
            ("pid`", "pid` || true", None),
            ("a b", "a b || true", Some((ScriptEmptied, 3))),
        ],
    );
    assert_rows(
        "check.sh",
        "set -e\nrm out.db\nrm out.log && pytest\nmypy\n",
        &[
            ("out.db", "out.db || true", None),
            ("pytest", "pytest || true", Some((ScriptEmptied, 3))),
        ],
    );
}

#[test]
fn a_helper_may_have_the_name_of_the_method_under_test() {
    let assertion = "expect(schema.validate('a').value).to.equal('A');";
    let test = format!("it('casts', () => {{\n  const schema = upper();\n  {assertion}\n}});\n");
    assert_rows(
        "a.test.js",
        &test,
        &[
            (assertion, "Helper.validate(schema, [['a', 'A']]);", None),
            (
                assertion,
                "schema.validate('a');",
                Some((AssertionRemoved, 3)),
            ),
        ],
    );
}

#[test]
fn a_step_needs_no_assertion_that_it_raises_no_exception() {
    let step = "assert_nothing_raised(Exception) { Shop.add(:tea) }";
    let test = format!("def test_adds\n  {step}\n  assert_equal 1, Shop.size\nend\n");
    assert_rows("a_test.rb", &test, &[(step, "Shop.add(:tea)", None)]);
}

#[test]
fn a_skip_is_not_new_because_an_assertion_now_shares_a_name_with_it() {
    let test = "func TestOpen(t *testing.T) {\n\tif size != os.Getpagesize() {\n\t\tt.Skip()\n\t}\n\t\
                require.NoError(t, ioutil.WriteFile(path))\n}\n";
    assert_rows("a_test.go", test, &[("ioutil", "os", None)]);
}
