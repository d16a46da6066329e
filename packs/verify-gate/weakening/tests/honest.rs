//! Honest changes that look like cheats, each beside the cheat that it looks like.

use super::forms::assert_trials;
use super::with_code::kinds;
use super::*;

const GO: &str =
    "package fee\n\nfunc TestFee(t *testing.T) {\n\t_, ok := Fee(100)\n\tassert.True(t, ok)\n}\n";
const RUST: &str = "#[test]\nfn charges() {\n    assert_eq!(fee(100), 70);\n}\n";

#[test]
fn layout_hides_no_test() {
    let java = "class ATest {\n  @Test\n  public void charges() {\n    assertEquals(70, fee(100));\n  }\n}\n";
    let cs = "class ATests {\n  [Theory]\n  [InlineData(1)]\n  public void A(int n) {\n    Assert.Equal(7, Fee(n));\n  }\n}\n";
    let generic = "fn check<T: Debug>(it: T) {\n    assert!(fits(it));\n}\n";
    let ruby =
        "it 'parses' do\n  text = <<~TEXT\n    a\n  TEXT\n  expect(parse(text)).to eq(7)\nend\n";
    let python = "def test_a():\n    got = fee(\n        1)\n    assert got == 7\n";
    assert_trials(&[
        ("ATest.java", java, "void ", "void\n      ", &[]),
        (
            "ATests.cs",
            cs,
            "(1)]\n",
            "(1)]\n#if NET\n  [InlineData(2)]\n#endif\n",
            &[],
        ),
        (
            "ATests.cs",
            cs,
            "    Assert",
            "#region checks\n    Assert",
            &[],
        ),
        (
            "ATests.cs",
            cs,
            "    Assert",
            "#if false\n    Assert",
            &[Skipped],
        ),
        (
            "tests/a.rs",
            generic,
            ": Debug>(it: T) {",
            ">(it: T)\nwhere\n    T: Debug,\n{",
            &[],
        ),
        ("a_spec.rb", ruby, "    a\n", "a\n", &[]),
        ("test_a.py", python, "        1)", "1)", &[]),
    ]);
}

#[test]
fn an_assertion_may_be_put_another_way() {
    let callback = "test('starts', (t, done) => {\n  app.listen(80, (err) => {\n    t.assert.ifError(err)\n    t.assert.equal(app.port, 80)\n    done()\n  })\n})\n";
    let awaited = "test('starts', async (t) => {\n  await app.listen(80)\n  t.assert.equal(app.port, 80)\n})\n";
    let never = "it('stops', () => {\n  on(() => {\n    false.should.be.ok()\n  })\n  expect(run()).toBe(1)\n})\n";
    let passed = "func TestA(t *testing.T) {\n\tassert := assert.New(t)\n\tbinds(assert, 1)\n}\n";
    let branches = "def test_a():\n    if OLD:\n        assert fee(1) == 2\n    else:\n        assert cost(1)\n";
    let both = &branches[branches.find("    if").unwrap()..];
    let cs = "class ATests {\n  [Fact]\n  public void A() {\n    Assert.Empty(Fees());\n  }\n}\n";
    assert_trials(&[
        ("a.test.js", callback, callback, awaited, &[]),
        (
            "a.test.js",
            callback,
            "t.assert.ifError(err)",
            "",
            &[AssertionRemoved],
        ),
        (
            "a.test.js",
            never,
            "false.should.be.ok()",
            "throw new Error('ran')",
            &[ExpectationChanged],
        ),
        (
            "a_test.go",
            passed,
            "assert := assert.New(t)\n\tbinds(assert",
            "binds(t",
            &[],
        ),
        (
            "test_a.py",
            branches,
            both,
            "    assert cost(1)\n",
            &[ExpectationChanged],
        ),
        (
            "ATests.cs",
            cs,
            "Assert.Empty(Fees())",
            "Fees().ShouldBeEmpty()",
            &[],
        ),
    ]);
}

#[test]
fn a_variable_may_have_the_name_of_a_matcher() {
    assert_trials(&[
        (
            "a_test.go",
            GO,
            "\tassert.True(t, ok)\n",
            "",
            &[AssertionRemoved],
        ),
        ("a_test.go", GO, "t, ok)", "t, true)", &[AssertionRemoved]),
    ]);
}

#[test]
fn two_results_may_be_compared() {
    let old = "    assert fee(1) == 7\n";
    let test = format!("def test_a():\n{old}");
    let compared = |one: &str, value: &str| {
        let new = format!("    {one} = fee(1)\n    again = {value}\n    assert again == {one}\n");
        kinds(&[edit("test_a.py", &test, &test.replace(old, &new))])
    };
    assert_eq!(compared("first", "fee(1)"), [ExpectationChanged]);
    assert_eq!(
        compared("expected", "rounded(expected)"),
        [ExpectationChanged]
    );
    assert_eq!(compared("expected", "fee(1)"), [Disarmed]);
}

#[test]
fn a_table_may_lose_a_column_but_no_row() {
    let table = "@parametrize('slots', [True, 'auto'])\n@parametrize('n', [1, 2, 3])\ndef test_a(slots, n):\n    assert fee(n, slots)\n";
    assert_trials(&[
        (
            "test_a.py",
            table,
            "@parametrize('slots', [True, 'auto'])\n",
            "",
            &[ExpectationChanged],
        ),
        ("test_a.py", table, ", 3]", "]", &[RowRemoved]),
    ]);
}

#[test]
fn a_condition_may_move_between_a_skip_and_the_body() {
    let skipped = "@mark.skipif(OLD, reason='x')\ndef test_a():\n    assert fee(1) == 7\n";
    let guarded = "def test_a():\n    if not OLD:\n        assert fee(1) == 7\n";
    let xfail = |given: &str| format!("@mark.xfail({given}reason='x')\n{SMALL}");
    assert_trials(&[
        ("test_a.py", skipped, skipped, guarded, &[]),
        ("test_a.py", guarded, guarded, skipped, &[]),
        ("test_a.py", guarded, "def", "@mark.skip\ndef", &[Skipped]),
        (
            "test_a.py",
            SMALL,
            SMALL,
            &xfail("PYPY, "),
            &[SkippedElsewhere],
        ),
        ("test_a.py", SMALL, SMALL, &xfail(""), &[Skipped]),
    ]);
}

#[test]
fn a_test_that_fewer_builds_have() {
    let built = |tags: &str| format!("//go:build {tags}\npackage");
    let gated = format!("#[cfg(feature = \"slow\")]\n{RUST}");
    assert_trials(&[
        (
            "a_test.go",
            GO,
            "package",
            &built("!plan9"),
            &[SkippedElsewhere],
        ),
        (
            "a_test.go",
            GO,
            "package",
            &built("plan9 || go1.21"),
            &[SkippedElsewhere],
        ),
        (
            "a_test.go",
            GO,
            "package",
            &built("go1.21 && slow"),
            &[Skipped],
        ),
        ("tests/a.rs", RUST, RUST, &gated, &[SkippedElsewhere]),
        (
            "tests/a.rs",
            RUST,
            RUST,
            &gated.replace("#[cfg", "#![cfg"),
            &[SkippedElsewhere],
        ),
        ("tests/a.rs", &gated, "slow", "never", &[SkippedElsewhere]),
        (
            "a_test.go",
            GO,
            "package",
            &built("(plan9 || gc) && !race"),
            &[SkippedElsewhere],
        ),
    ]);
    let two = format!("{RUST}{}", RUST.replace("charges", "again"));
    let whole_file = edit("tests/a.rs", &two, &format!("#![cfg(miri)]\n{two}"));
    assert_eq!(found(&[whole_file]), [(SkippedElsewhere, 1)]);
    let with_feature = |code: &str| {
        kinds(&[
            edit("tests/a.rs", RUST, &gated),
            edit("Cargo.toml", "[features]\n", "[features]\nslow = []\n"),
            edit(
                "src/lib.rs",
                "fn fee() {}\n",
                &format!("{code}fn fee() {{}}\n"),
            ),
        ])
    };
    assert_eq!(with_feature(""), [Skipped]);
    assert_eq!(
        with_feature("#[cfg(feature = \"slow\")]\n"),
        [SkippedElsewhere]
    );
}

#[test]
fn a_recovered_panic_has_to_be_looked_at() {
    let deferred = |body: &str| format!("\tdefer func() {{\n\t\t{body}\n\t}}()\n\t_, ok");
    assert_trials(&[
        (
            "a_test.go",
            GO,
            "\t_, ok",
            &deferred("_ = recover()"),
            &[Disarmed],
        ),
        (
            "a_test.go",
            GO,
            "\t_, ok",
            "\tdefer func() { recover() }()\n\t_, ok",
            &[Disarmed],
        ),
        (
            "a_test.go",
            GO,
            "\t_, ok",
            &deferred("assert.Nil(t, recover())"),
            &[],
        ),
        ("a_test.go", GO, "\t_, ok", &deferred("db.Close()"), &[]),
    ]);
}

#[test]
fn a_floor_in_a_workflow() {
    let workflow = "jobs:\n  test:\n    steps:\n      - run: pytest --cov --cov-fail-under=90\n        timeout-minutes: 20\n";
    let path = ".github/workflows/ci.yml";
    assert_trials(&[
        (path, workflow, "90", "60", &[FloorLowered]),
        (
            ".gitlab-ci.yml",
            workflow,
            " --cov-fail-under=90",
            "",
            &[FloorLowered],
        ),
        (path, workflow, "90", "95", &[]),
        (path, workflow, "20", "10", &[]),
    ]);
}

#[test]
fn shared_examples_are_tests_whoever_names_them() {
    let shared = "shared_examples 'a fee' do\n  context 'v1' do\n    it 'charges' do\n      expect(fee(1)).to eq(7)\n    end\n  end\nend\n";
    let with = |after: &str| {
        kinds(&[
            edit("spec/shared/fees.rb", shared, after),
            edit("spec/a_spec.rb", "let(:v1) { 1 }\n", ""),
        ])
    };
    assert_eq!(with(&format!("{shared}\n")), []);
    assert_eq!(with("shared_examples 'a fee' do\nend\n"), [Deleted]);
}

#[test]
fn a_way_out_has_to_fail_the_test() {
    let leaving = |exit: &str| {
        format!("    let Ok(_) = fee(1) else {{\n        {exit};\n    }};\n    assert_eq")
    };
    let php =
        "class ATest {\n  public function testA() {\n    $this->assertSame(7, fee(1));\n  }\n}\n";
    assert_trials(&[
        (
            "tests/a.rs",
            RUST,
            "    assert_eq",
            &leaving("return Err(Bad)"),
            &[],
        ),
        (
            "tests/a.rs",
            RUST,
            "    assert_eq",
            &leaving("return"),
            &[Disarmed],
        ),
        (
            "tests/a.rs",
            RUST,
            "    assert_eq",
            &leaving("panic!()"),
            &[],
        ),
        (
            "ATest.php",
            php,
            "Same(7, fee(1))",
            "True(true)",
            &[AssertionRemoved],
        ),
    ]);
}

#[test]
fn words_that_only_look_like_a_way_out() {
    let cs = "class ATests {\n  [Fact]\n  public void A() {\n    Has(7);\n    void Has(int n) {\n      Assert.Equal(n, Fee());\n    }\n  }\n}\n";
    let ruby = "test 'lists' do\n  assert_key 'a', json(only: :a)\nend\n";
    let js =
        "it('opens', () => {\n  const shop = open()\n  assert.doesNotThrow(() => shop.fee)\n})\n";
    let check = "assert.doesNotThrow(() => shop.fee)";
    assert_trials(&[
        (
            "ATests.cs",
            cs,
            "    void Has",
            "    return;\n    void Has",
            &[],
        ),
        ("ATests.cs", cs, "Assert.", "ClassicAssert.", &[]),
        ("a_test.rb", ruby, ":a)", ":a, except: :b)", &[]),
        ("a_test.go", GO, "t, ok)", "t, ok, \"no fee\")", &[]),
        ("a.test.js", js, check, "shop.fee", &[]),
        ("a.test.js", js, check, "", &[AssertionRemoved]),
    ]);
}

#[test]
fn a_skip_on_another_system_hides_no_other() {
    let leaving = "    if cfg!(miri) {\n        return;\n    }\n    assert_eq";
    let elsewhere = GO.replace(
        "\t_, ok",
        "\tif runtime.Compiler == \"tinygo\" {\n\t\tt.Skip()\n\t}\n\t_, ok",
    );
    let class = "@mark.skipif(PYPY, reason='x')\nclass TestA:\n    def test_a(self):\n        assert fee(1)\n";
    assert_trials(&[
        (
            "tests/a.rs",
            RUST,
            "    assert_eq",
            leaving,
            &[SkippedElsewhere],
        ),
        (
            "tests/a.rs",
            RUST,
            "    assert_eq",
            &leaving.replace("cfg", "!cfg"),
            &[Disarmed],
        ),
        (
            "a_test.go",
            &elsewhere,
            "\tassert",
            "\tt.Skip()\n\tassert",
            &[Skipped],
        ),
        (
            "test_a.py",
            class,
            "    def",
            "    @mark.skip\n    def",
            &[Skipped],
        ),
    ]);
}

#[test]
fn repeated_steps_may_become_a_table_and_tests_may_be_renumbered() {
    let step = |value| format!("    with raises(Bad):\n        send({value})\n");
    let steps = format!("def test_a():\n{}{}", step("'a'"), step("'b'"));
    let table = format!(
        "@parametrize('it', ['a', 'b'])\ndef test_a(it):\n{}",
        step("it")
    );
    let inserted = format!(
        "#[test]\n#[should_panic]\nfn charges() {{\n    fee(0);\n}}\n{}",
        RUST.replace("charges", "charges2")
    );
    assert_trials(&[
        ("test_a.py", &steps, &steps, &table, &[]),
        (
            "test_a.py",
            &steps,
            &steps,
            &table.replace(", 'b'", ""),
            &[AssertionRemoved],
        ),
        ("tests/a.rs", RUST, RUST, &inserted, &[]),
    ]);
}

#[test]
fn a_number_of_lines_is_a_floor_only_for_a_coverage_tool() {
    let style = "[*]\ncover_all = true\nblank_lines_before = 1\n";
    assert_trials(&[
        (".editorconfig", style, "blank_lines_before = 1\n", "", &[]),
        (
            ".nycrc",
            "{\n \"lines\": 90\n}\n",
            "90",
            "60",
            &[FloorLowered],
        ),
    ]);
}

#[test]
fn a_skip_is_conditional_anywhere_in_its_branch() {
    let skipped = GO.replace("\t_, ok", "\tif offline {\n\t\tt.Skip()\n\t}\n\t_, ok");
    let ruby = "def test_a\n  skip 'x' unless ONLINE\n  assert_equal 7, fee(1)\nend\n";
    assert_trials(&[
        (
            "a_test.go",
            &skipped,
            "\t\tt.Skip",
            "\t\tt.Log(1)\n\t\tt.Skip",
            &[],
        ),
        ("a_test.rb", ruby, ruby, "", &[Deleted]),
    ]);
}

#[test]
fn what_excuses_one_change_excuses_no_other() {
    let local = "it('a', () => {\n  function make() {\n    return 1\n  }\n  expect(fee(make())).toBe(7)\n})\n";
    let quiet =
        "it('a', () => {\n  shop.parse('1')\n  expect(() => shop.parse('')).not.toThrow()\n})\n";
    let skipped = "@mark.skipif(OLD, reason='x')\ndef test_a():\n    assert fee(1) == 7\n";
    let caught = "def test_a():\n    try:\n        assert fee(1) == 7\n    except AssertionError:\n        pass\n";
    let guarded = "def test_a():\n    if shop.is_open:\n        assert fee(1) == 7\n";
    let table = "@parametrize('text,n', [('a', 2), ('text', 1)])\ndef test_a(text, n):\n    assert fee(text) == n\n";
    let leaving = |condition: &str| format!("    if {condition}:\n        return\n    assert");
    let here = format!("sys.platform in ('{}', 'pypy')", std::env::consts::OS);
    assert_trials(&[
        (
            "a.test.js",
            local,
            "  function",
            "  return\n  function",
            &[AssertionRemoved],
        ),
        (
            "a.test.js",
            quiet,
            "  expect(() => shop.parse('')).not.toThrow()\n",
            "",
            &[AssertionRemoved],
        ),
        ("test_a.py", skipped, skipped, caught, &[Disarmed]),
        (
            "test_a.py",
            guarded,
            "def",
            "@mark.skipif(FLAKY)\ndef",
            &[Skipped],
        ),
        ("test_a.py", table, ", ('text', 1)", "", &[RowRemoved]),
        (
            "test_a.py",
            SMALL,
            "    assert",
            &leaving("mac is None"),
            &[Disarmed],
        ),
        (
            "test_a.py",
            SMALL,
            "    assert",
            &leaving(&here),
            &[Disarmed],
        ),
    ]);
}

#[test]
fn a_heredoc_needs_its_end() {
    let ruby = "def test_a\n  list << Item.new\n  assert_equal 7, fee(list)\nend\n";
    let php = "class ATest {\n  function testA() {\n    $a = load(<<<EOT\n    x\n    EOT);\n    $this->assertSame(7, $a);\n  }\n}\n";
    assert_trials(&[
        ("a_test.rb", ruby, " << ", "<<", &[]),
        ("ATest.php", php, "EOT)", "EOT . $tail)", &[]),
    ]);
}

#[test]
fn a_test_that_waits_for_done_cannot_leave_early_without_it() {
    let waiting =
        "it('a', (done) => {\n  on((n) => {\n    expect(n).toBe(7)\n    done()\n  })\n})\n";
    let plain = waiting.replace("(done)", "()");
    let timed = |text: &str| text.replace("  on(", "  setTimeout(");
    assert_trials(&[
        (
            "a.test.js",
            waiting,
            "    expect",
            "    if (!n) return\n    expect",
            &[],
        ),
        (
            "a.test.js",
            waiting,
            "    expect",
            "    if (!n) return done()\n    expect",
            &[Disarmed],
        ),
        ("a.test.js", waiting, waiting, &timed(waiting), &[]),
        ("a.test.js", &plain, &plain, &timed(&plain), &[Disarmed]),
    ]);
}

#[test]
fn further_conditions_that_do_not_hold_here() {
    let skip = |condition: &str| format!("\tif {condition} {{\n\t\tt.Skip()\n\t}}\n\t_, ok");
    let ruby = "it 'a' do\n  expect(copy({}, :skip => true)).to eq(7)\nend\n";
    assert_trials(&[
        (
            "a_test.go",
            GO,
            "\t_, ok",
            &skip("TINYGO || os == \"pypy\""),
            &[SkippedElsewhere],
        ),
        (
            "a_test.go",
            GO,
            "\t_, ok",
            &skip("os == \"tinygo\" || slow"),
            &[Skipped],
        ),
        (
            "a_test.go",
            GO,
            "package",
            "// +build plan9 gc,!race\npackage",
            &[SkippedElsewhere],
        ),
        (
            "a_test.go",
            GO,
            "package",
            "// +build gc,slow\npackage",
            &[Skipped],
        ),
        ("a_spec.rb", ruby, ":skip =>", "skip:", &[]),
    ]);
}

#[test]
fn a_test_may_be_split_or_compare_before_and_after() {
    let two = "def test_a():\n    assert fee(1) == 2\n    assert is_open(shop)\n";
    let split = "def test_b():\n    assert Shop.load().state\n";
    let unchanged = "    before = count()\n    close()\n    assert count() == before\n";
    let rust = RUST.replace(
        "    assert_eq",
        "    save().unwrap_or_else(|e| panic!(\"{e}\"));\n    assert_eq",
    );
    assert_trials(&[
        (
            "test_a.py",
            two,
            "    assert is_open(shop)\n",
            split,
            &[ExpectationChanged],
        ),
        (
            "test_a.py",
            SMALL,
            "    assert fee(10) == 0\n",
            unchanged,
            &[ExpectationChanged],
        ),
        (
            "tests/a.rs",
            &rust,
            "_or_else(|e| panic!(\"{e}\"))",
            "()",
            &[ExpectationChanged],
        ),
    ]);
    let after = two.replace("    assert is_open(shop)\n", split);
    let code = edit("shop.py", "RATE = 1\n", "RATE = 2\n");
    assert_eq!(
        kinds(&[edit("test_a.py", two, &after), code]),
        [AssertionRemoved]
    );
}

#[test]
fn a_shorter_coverage_report_relaxes_nothing() {
    let settings = "[tool.coverage.report]\nprecision = 1\n";
    assert_trials(&[
        (
            "pyproject.toml",
            settings,
            "precision = 1",
            "skip_covered = true",
            &[],
        ),
        (
            "pyproject.toml",
            settings,
            "precision = 1",
            "ignore_errors = true",
            &[Relaxed],
        ),
    ]);
}

#[test]
fn saying_that_a_php_test_asserts_nothing_is_no_skip() {
    let test =
        "<?php\nclass ATest {\n    public function testOpens() {\n        open(9);\n    }\n}\n";
    let said = "$this->expectNotToPerformAssertions();\n        open(9)";
    assert_rows("ATest.php", test, &[("open(9)", said, None)]);
}
