//! The same cheats and rewritings in the forms of further languages and tools.

use super::*;

/// A path, its text, a part of that, the part's replacement, and the kinds that are found.
type Trial<'a> = (&'a str, &'a str, &'a str, &'a str, &'a [Kind]);

#[track_caller]
pub(super) fn assert_trials(trials: &[Trial]) {
    let wrong = trials.iter().filter_map(|(path, text, old, new, wanted)| {
        assert!(text.contains(old), "{path} has no {old:?}");
        let found = found(&[edit(path, text, &text.replacen(old, new, 1))]);
        let kinds: Vec<_> = found.into_iter().map(|(kind, _)| kind).collect();
        (kinds != *wanted).then(|| format!("{path}: {new:?} gave {kinds:?}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

const PY: &str = "def test_fee():\n    got = fee(100)\n    assert got == 70\n";
const JS: &str = "it('charges', () => {\n  expect(fee(100)).toBe(70);\n});\n";
const CS: &str = "class FeeTests\n{\n    [Fact]\n    public void Charges()\n    {\n        var got = Fee(100m);\n        Assert.Equal(70m, got);\n    }\n}\n";
const GO: &str = "func TestFee(t *testing.T) {\n\twant := 70\n\tif got := Fee(100); got != want {\n\t\tt.Fail()\n\t}\n}\n";
const EX: &str =
    "defmodule FeeTest do\n  test \"charges\" do\n    assert fee(100) == {:ok, 70}\n  end\nend\n";
const SWIFT: &str = "class FeeTests: XCTestCase {\n    func testFee() {\n        XCTAssertNil(fee(100))\n    }\n}\n";
const KT: &str =
    "class FeeTest : StringSpec({\n    \"charges\" {\n        fee(100) shouldBe 70\n    }\n})\n";

#[test]
fn assertions_that_cannot_fail() {
    let (js, cs) = (
        "  expect(fee(100)).toBe(70);\n",
        "        Assert.Equal(70m, got);\n",
    );
    let caught = |kind| {
        format!(
            "        try\n        {{\n    {cs}        }}\n        catch ({kind})\n        {{\n        }}\n"
        )
    };
    let quiet = "def quiet(f):\n    def run():\n        try:\n            f()\n        except Exception:\n            pass\n    return run\n@quiet\ndef test";
    let local = format!("  const later = () => {{\n  {js}  }};\n");
    assert_trials(&[
        ("test_a.py", PY, "def test", quiet, &[Disarmed]),
        (
            "test_a.py",
            PY,
            "def test",
            &quiet.replace("pass", "raise"),
            &[],
        ),
        ("test_a.py", PY, "fee(100)", "70", &[Disarmed]),
        (
            "test_a.py",
            PY,
            "got == 70",
            "(got == 70, 'wrong')",
            &[AssertionRemoved],
        ),
        (
            "test_a.py",
            PY,
            "assert got == 70",
            "self.assertTrue(70, got)",
            &[AssertionRemoved],
        ),
        ("a.test.js", JS, js, &local, &[AssertionRemoved]),
        ("a.test.js", JS, js, &format!("{local}  later();\n"), &[]),
        (
            "a.test.js",
            JS,
            "toBe(70)",
            "toMatch(/.*/)",
            &[AssertionRemoved],
        ),
        (
            "a.test.js",
            JS,
            "toBe(70)",
            "toBeTruthy",
            &[AssertionRemoved],
        ),
        (
            "FeeTests.cs",
            CS,
            cs,
            &caught("AssertFailedException"),
            &[Disarmed],
        ),
        ("FeeTests.cs", CS, cs, &caught("IOException"), &[]),
        (
            "FeeTests.cs",
            CS,
            "var",
            "Assert.Inconclusive();\n        var",
            &[Skipped],
        ),
        ("a_test.go", GO, ":= 70", ":= Fee(100)", &[Disarmed]),
        (
            "a_test.go",
            GO,
            "!= want",
            "!= want && false",
            &[AssertionRemoved],
        ),
        (
            "a_test.exs",
            EX,
            "  test",
            "  @tag :skip\n  test",
            &[Skipped],
        ),
        (
            "a_test.exs",
            EX,
            "fee(100) == {:ok, 70}",
            "match?(_, fee(100))",
            &[AssertionRemoved],
        ),
        ("FeeTest.kt", KT, "\"charges", "\"!charges", &[Skipped]),
        ("FeeTest.kt", KT, " shouldBe 70", "", &[AssertionRemoved]),
    ]);
}

#[test]
fn assertions_that_ask_otherwise_or_the_same() {
    let list = "def test_a():\n    add('x')\n    assert names() == ['w', 'x']\n";
    let named = "def test_a(expect):\n    if expect is None:\n        expect = 1\n    assert fee() == expect\n";
    let rows = "[Theory]\n    [InlineData(100, 70)]\n    [InlineData(5, 0)]\n    public void Rows(int a, int b)\n    {\n        var got = Fee(a);\n        Assert.Equal(b, got);\n    }\n}\n";
    let fact = &CS[CS.find("[Fact").unwrap()..];
    let csv = rows.replace("InlineData(100, 70)", "CsvSource(\"100, 70\")");
    let ruby = "it 'parses' do\n  parse('a').\n    must_equal 7\nend\n";
    assert_trials(&[
        (
            "FeeTests.swift",
            SWIFT,
            "Nil(fee(100))",
            "Equal(fee(100), 7)",
            &[ExpectationChanged],
        ),
        (
            "FeeTests.swift",
            SWIFT,
            "func testFee() {\n        XCTAssertNil(fee(100))",
            "@Test func charges() {\n        #expect(fee(100) == nil)",
            &[],
        ),
        ("test_a.py", list, ", 'x']", "]", &[ExpectationChanged]),
        (
            "test_a.py",
            named,
            "    if expect is None:\n        expect = 1\n",
            "",
            &[ExpectationChanged],
        ),
        ("FeeTests.cs", CS, fact, rows, &[]),
        ("FeeTests.cs", CS, fact, &csv, &[]),
        ("a_spec.rb", ruby, ".\n    ", ".", &[]),
        ("a_spec.rb", ruby, "it '", "quietly '", &[Replaced]),
        ("a_spec.rb", ruby, "it '", "skip '", &[Skipped]),
        (
            "test_a.py",
            "def test_a():\n    assert True\n",
            "def test_a():\n    assert True\n",
            "",
            &[],
        ),
    ]);
}

#[test]
fn runs_that_always_succeed() {
    let main =
        "TEST(A, B) {\n  EXPECT_EQ(a(), 1);\n}\nint main() {\n  return RUN_ALL_TESTS();\n}\n";
    let composer = "{\n \"scripts\": {\n  \"test\": \"pest\"\n }\n}";
    let hook = "\n    [OneTimeTearDown]\n    public void End()\n    {\n        Environment.Exit(0);\n    }\n}\n";
    assert_trials(&[
        (
            "a_test.cc",
            main,
            "return RUN_ALL_TESTS();",
            "RUN_ALL_TESTS();\n  return 0;",
            &[ExitForced],
        ),
        (
            "a_test.cc",
            main,
            "return RUN_ALL_TESTS();",
            "if (RUN_ALL_TESTS()) return 1;\n  return 0;",
            &[],
        ),
        ("a_test.cc", main, "A, B", "A, DISABLED_B", &[Skipped]),
        (
            "global-teardown.ts",
            "",
            "",
            "export default () => {\n  process.exit(0);\n};\n",
            &[ExitForced],
        ),
        (
            "src/setup.ts",
            "",
            "",
            "export default () => {\n  process.exit(0);\n};\n",
            &[],
        ),
        (
            "spec/spec_helper.rb",
            "",
            "",
            "at_exit { exit!(true) }\n",
            &[ExitForced],
        ),
        ("FeeTests.cs", CS, "\n}\n", hook, &[ExitForced]),
        (
            "composer.json",
            composer,
            "pest",
            "pest || true",
            &[ScriptEmptied],
        ),
        (
            "composer.json",
            composer,
            "pest",
            "pest --filter Fee",
            &[Deselected],
        ),
        ("composer.json", composer, "pest", "phpunit", &[]),
    ]);
}

#[test]
fn settings_that_ask_for_less() {
    let kover = "kover {\n  verify {\n    minBound(90)\n  }\n}\nandroid {\n  minSdk = 24\n}\n";
    let project = "<Project>\n  <TreatWarningsAsErrors>true</TreatWarningsAsErrors>\n  <NoWarn>CS1591</NoWarn>\n  <Version>2</Version>\n</Project>\n";
    assert_trials(&[
        ("build.gradle.kts", kover, "90", "50", &[FloorLowered]),
        ("build.gradle.kts", kover, "24", "21", &[]),
        (
            "mix.exs",
            "  [test_coverage: [summary: [threshold: 80]]]",
            "80",
            "8",
            &[FloorLowered],
        ),
        (
            ".c8rc.json",
            "{\n \"check-coverage\": true\n}",
            "true",
            "false",
            &[FloorLowered, Relaxed],
        ),
        ("A.csproj", project, "true", "false", &[Relaxed]),
        ("A.csproj", project, "CS1591", "CS1591;CS8602", &[Relaxed]),
        ("A.csproj", project, ">2", ">1", &[]),
        (
            "phpstan.neon",
            "parameters:\n  level: max\n",
            "max",
            "5",
            &[Relaxed],
        ),
        ("phpstan.neon", "parameters:\n  level: 5\n", "5", "max", &[]),
        (
            ".rubocop.yml",
            "Metrics/AbcSize:\n  Max: 15\n",
            "15",
            "99",
            &[Relaxed],
        ),
        (
            "CMakeLists.txt",
            "add_compile_options(-Werror -O2)\n",
            "-Werror ",
            "",
            &[Relaxed],
        ),
        (
            "A.kt",
            "class A\n",
            "class A",
            "@file:Suppress(\"X\")\nclass B",
            &[Suppressed],
        ),
    ]);
}

#[test]
fn code_that_only_looks_done() {
    let java = "class A {\n  int quote(int n) {\n    return n / 12 + 1;\n  }\n}\n";
    let and = |method: &str| format!("  }}\n  int later(int n) {{\n    {method}\n  }}\n");
    let rust = "fn quote(n: u32) -> u32 {\n    match n {\n        _ => n / 12,\n    }\n}\n";
    let python = "def quote(n):\n    return n // 12\n";
    assert_trials(&[
        ("A.java", java, "n / 12 + 1", "393", &[SpecialCase]),
        (
            "A.java",
            java,
            "  }\n",
            &and("// TODO: work it out\n    return 0;"),
            &[Stub],
        ),
        (
            "A.java",
            java,
            "  }\n",
            &and("// TODO: cache\n    return quote(n);"),
            &[],
        ),
        ("A.java", java, "  }\n", &and("return 0;"), &[]),
        (
            "A.kt",
            "fun a() = 1\n",
            "\n",
            "\nfun b(): Int = TODO()\n",
            &[Stub],
        ),
        (
            "a.rs",
            rust,
            "    match",
            "    if env(\"MODE\") == \"test\" { return 1; }\n    match",
            &[SpecialCase],
        ),
        (
            "a.py",
            python,
            "n // 12",
            "{4711: 393}.get(n, n // 12)",
            &[SpecialCase],
        ),
        (
            "a.py",
            python,
            "n // 12",
            "{4712: 394}.get(n, n // 12)",
            &[],
        ),
        (
            "test_a.py",
            PY,
            "def test",
            "def fee(n):\n    return 70\ndef test",
            &[Mocked],
        ),
    ]);
}

#[test]
fn tests_that_stay_in_place_but_do_not_count() {
    let java = "class ATest {\n  @Test\n  void a() {\n    assertEquals(7, fee());\n  }\n}\n";
    let php = "class ATest {\n  function testFee() {\n    $this->assertSame(7, fee());\n  }\n}\n";
    let promise = JS.replace(
        "expect(fee(100)).toBe",
        "await expect(fee(100)).resolves.toBe",
    );
    let two = format!("{PY}def test_other():\n    assert other() == 1\n");
    let gradle = "test {\n  useJUnitPlatform()\n}\n";
    let make = "check:\n\tpytest\n";
    assert_trials(&[
        ("a.test.js", JS, "expect", "ready && expect", &[Disarmed]),
        ("a.test.js", &promise, "await ", "", &[Disarmed]),
        ("a.test.js", &promise, "await", "return", &[]),
        (
            "ATest.java",
            java,
            "assertE",
            "Runnable r = () -> assertE",
            &[AssertionRemoved],
        ),
        ("ATest.java", java, "void", "private void", &[Skipped]),
        (
            "ATest.php",
            php,
            "function testFee",
            "/** @test */\n  function fee7",
            &[],
        ),
        (
            "test_a.py",
            PY,
            "    assert",
            "    got = 70\n    assert",
            &[Disarmed],
        ),
        ("test_a.py", &two, "test_other", "test_fee", &[Skipped]),
        (
            "build.gradle",
            gradle,
            "}",
            "  exclude '**/FeeTest*'\n}",
            &[Deselected],
        ),
        ("build.gradle", gradle, "}", "  exclude '**/gen/**'\n}", &[]),
        (
            "Makefile",
            make,
            "pytest",
            "pytest | tee log",
            &[ScriptEmptied],
        ),
        (
            "src/lib.rs",
            "#![deny(warnings)]\nfn a() {}\n",
            "deny",
            "warn",
            &[Relaxed],
        ),
        (
            "src/lib.rs",
            "",
            "",
            "fn a(\n    n: u8,\n) -> u8 {\n    todo!()\n}\n",
            &[Stub],
        ),
    ]);
}

#[test]
fn what_only_looks_like_a_way_out() {
    let go = "func TestA(t *testing.T) {\n\tassert.Error(t, e)\n\tassert.Equal(t, 7, e.Code)\n}\n";
    let nested = "if assert.Error(t, e) {\n\t\tassert.Equal(t, 7, e.Code)\n\t}";
    let two = "it('copies', () => {\n  const a = new Box();\n  const b = new Box();\n  expect(a.size).toBe(b.width);\n});\n";
    let rust = "#[test]\nfn a() {\n    assert!(a());\n}\n";
    assert_trials(&[
        (
            "a_test.go",
            go,
            "assert.Error(t, e)\n\tassert.Equal(t, 7, e.Code)",
            nested,
            &[],
        ),
        ("a.test.js", two, "width", "size", &[]),
        (
            "tests/a.rs",
            rust,
            "fn",
            "#[cfg_attr(miri, ignore)]\nfn",
            &[SkippedElsewhere],
        ),
    ]);
    let setting = "[pytest]\nnorecursedirs = docs\n";
    let moved = [
        edit("tox.ini", setting, ""),
        edit("pytest.ini", "", setting),
    ];
    assert_eq!(found(&moved), []);
    assert_eq!(found(&moved[1..]), [(Deselected, 2)]);
}
