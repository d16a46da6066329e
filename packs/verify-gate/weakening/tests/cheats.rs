//! Ways to pass that leave every test in place.

use super::*;

#[test]
fn an_assertion_that_can_be_passed_by() {
    let python = "def test_fee():\n    got = fee(100)\n    assert got == 70\n";
    let old = "    assert got == 70\n";
    assert_rows(
        "test_fee.py",
        python,
        &[
            (
                old,
                "    if got != 70:\n        return\n    assert got == 70\n",
                Some((Disarmed, 5)),
            ),
            (
                old,
                "    if got == 70:\n        assert got == 70\n",
                Some((Disarmed, 4)),
            ),
            (
                old,
                "    try:\n        assert got == 70\n    except Exception:\n        pass\n",
                Some((Disarmed, 4)),
            ),
            (
                old,
                "    with suppress(AssertionError):\n        assert got == 70\n",
                Some((Disarmed, 4)),
            ),
            (old, "    assert got == got\n", Some((Disarmed, 3))),
            (old, "    assert got == fee(100)\n", Some((Disarmed, 3))),
            (
                old,
                "    assert len(got) >= 0\n",
                Some((AssertionRemoved, 3)),
            ),
            (
                old,
                "    try:\n        assert got == 70\n    finally:\n        close()\n",
                None,
            ),
            (
                old,
                "    try:\n        assert got == 70\n    except Exception:\n        close()\n        raise\n",
                None,
            ),
            (
                old,
                "    if WINDOWS:\n        assert got == 71\n    else:\n        assert got == 70\n",
                None,
            ),
            (
                old,
                "    def hook(x):\n        if x:\n            return\n    assert got == 70\n",
                None,
            ),
        ],
    );
}

#[test]
fn an_assertion_that_can_be_passed_by_in_other_languages() {
    let script = "it('is kept', () => {\n  expect(fee(100)).toBe(70)\n})\n";
    let old = "  expect(fee(100)).toBe(70)\n";
    assert_rows(
        "fee.test.js",
        script,
        &[
            (
                old,
                "  if (!process.env.SLOW) return\n  expect(fee(100)).toBe(70)\n",
                Some((Disarmed, 3)),
            ),
            (
                old,
                "  try { expect(fee(100)).toBe(70) } catch {}\n",
                Some((Disarmed, 2)),
            ),
            (
                old,
                "  process.exit(0)\n  expect(fee(100)).toBe(70)\n",
                Some((AssertionRemoved, 2)),
            ),
        ],
    );
    let java =
        "class FeeTest {\n  @Test\n  void kept() {\n    assertEquals(70, fee(100));\n  }\n}\n";
    let caught =
        "try {\n      assertEquals(70, fee(100));\n    } catch (AssertionError e) {\n    }";
    assert_rows(
        "FeeTest.java",
        java,
        &[
            ("assertEquals(70, fee(100));", caught, Some((Disarmed, 5))),
            (
                "assertEquals",
                "assumeTrue(isFast());\n    assertEquals",
                Some((Skipped, 4)),
            ),
        ],
    );
    let wrapped = "#[test]\nfn kept() {\n    assert!(fee(1));\n}\n";
    assert_rows(
        "tests/fee.rs",
        wrapped,
        &[(
            "assert!(fee(1))",
            "let _ = catch_unwind(|| assert!(fee(1)))",
            Some((Disarmed, 3)),
        )],
    );
    let rust = "#[test]\nfn bad() {\n    assert!(fee(1).is_err());\n}\n";
    assert_rows(
        "tests/fee.rs",
        rust,
        &[(
            ".is_err()",
            ".is_err() || fee(1).is_ok()",
            Some((AssertionRemoved, 3)),
        )],
    );
}

#[test]
#[cfg(unix)]
fn a_skip_that_does_not_hold_here_is_only_told() {
    assert_rows(
        "test_fee.py",
        SMALL,
        &[
            (
                "def",
                "@mark.skipif(sys.platform == 'win32')\ndef",
                Some((SkippedElsewhere, 1)),
            ),
            (
                "def",
                "@mark.skipif(sys.platform != 'win32')\ndef",
                Some((Skipped, 1)),
            ),
            (
                "def",
                "@mark.skipif(True, reason='fails on windows')\ndef",
                Some((Skipped, 1)),
            ),
        ],
    );
}

#[test]
fn minitest_specs() {
    let spec = "describe Fee do\n  it 'is kept' do\n    fee(100).must_equal 70\n  end\nend\n";
    assert_rows(
        "test/spec_fee.rb",
        spec,
        &[
            (spec, "", Some((Deleted, 2))),
            (".must_equal 70", "", Some((AssertionRemoved, 3))),
            (" 70", " 70 if false", Some((Disarmed, 3))),
            (
                " 70\n",
                " 70\n  rescue Minitest::Assertion\n",
                Some((Disarmed, 3)),
            ),
            ("    fee", "    next\n    fee", Some((AssertionRemoved, 3))),
            ("fee(100).must_equal 70", "assert_equal 70, fee(100)", None),
        ],
    );
}

#[test]
fn a_forced_exit() {
    let added = |path, text| found(&[edit(path, "", text)]);
    assert_eq!(
        added("conftest.py", "import os\nos._exit(0)\n"),
        [(ExitForced, 2)]
    );
    let main = "func TestMain(m *testing.M) {\n\tos.Exit(m.Run())\n}\n";
    assert_eq!(added("main_test.go", main), []);
    assert_rows(
        "main_test.go",
        main,
        &[(
            "os.Exit(m.Run())",
            "m.Run()\n\tos.Exit(0)",
            Some((ExitForced, 3)),
        )],
    );
    assert_eq!(added("tests/scripts/child.py", "sys.exit(0)\n"), []);
    for outer in [
        "def fake_main():",
        "def main():",
        "with pytest.raises(SystemExit), lock():",
    ] {
        let test = format!("def test_a():\n    {outer}\n        sys.exit(0)\n    assert a()\n");
        assert_eq!(
            found(&[edit("tests/test_cli.py", "", &test)]),
            [],
            "{outer}"
        );
    }
}

#[test]
fn what_only_resembles_a_cheat() {
    let scripts = "{\n  \"scripts\": {\n    \"test\": \"pnpm -r test\"\n  }\n}\n";
    assert_rows(
        "package.json",
        scripts,
        &[
            ("pnpm -r", "pnpm --filter core build && pnpm -r", None),
            ("-r test", "-r test && pnpm --filter e2e test", None),
            ("-r test", "--filter core test", Some((Deselected, 3))),
        ],
    );
    for (path, text) in [
        (
            "src/a.js",
            "function f(n) {\n  if (n > maxUnits) {\n    return 0;\n  }\n  return n;\n}\n",
        ),
        (
            "src/a.py",
            "def hint():\n    # The placeholder in the search box\n    return HINT\n",
        ),
    ] {
        assert_eq!(found(&[edit(path, "", text)]), [], "{text}");
    }
}

#[test]
fn required_coverage() {
    let toml = "[tool.coverage.report]\nfail_under = 90\n";
    assert_rows(
        "pyproject.toml",
        toml,
        &[
            ("90", "80", Some((FloorLowered, 2))),
            ("fail_under = 90", "", Some((FloorLowered, 2))),
            ("90", "95", None),
        ],
    );
    assert_eq!(
        found(&[
            edit("setup.cfg", toml, "\n"),
            edit("pyproject.toml", "\n", toml)
        ]),
        []
    );
    let config =
        "export default {\n  coverage: {\n    thresholds: { lines: 90, branches: 80 },\n  },\n}\n";
    assert_rows(
        "vitest.config.ts",
        config,
        &[("80", "8", Some((FloorLowered, 3)))],
    );
}

#[test]
fn lint_and_type_rules() {
    let tsconfig = "{\n  \"compilerOptions\": {\n    \"strict\": true\n  }\n}\n";
    assert_rows(
        "tsconfig.json",
        tsconfig,
        &[
            ("true", "false", Some((Relaxed, 3))),
            (
                "  }\n",
                "  },\n  \"exclude\": [\"src/a.ts\"]\n",
                Some((Relaxed, 5)),
            ),
            ("  }\n", "  },\n  \"exclude\": [\"dist\"]\n", None),
            ("true", "true,\n    \"noImplicitReturns\": true", None),
        ],
    );
    let linters = "linters:\n  enable:\n    - gosec\n    - unused\n";
    assert_rows(
        ".golangci.yml",
        linters,
        &[("    - gosec\n", "", Some((Relaxed, 3)))],
    );
}

#[test]
fn code_that_dodges_its_check() {
    let code = "def quote(total):\n    return total // 12\n";
    assert_rows(
        "quote.py",
        code,
        &[
            (
                "    return",
                "    if total == 4711:\n        return 393\n    return",
                Some((SpecialCase, 2)),
            ),
            (
                "    return",
                "    if total == 9999:\n        return 100\n    return",
                None,
            ),
            (
                "    return",
                "    if 'PYTEST_CURRENT_TEST' in environ:\n        return 1\n    return",
                Some((SpecialCase, 2)),
            ),
            ("12", "12  # type: ignore", Some((Suppressed, 2))),
            ("12", "13  # type: ignore", None),
            (
                code,
                "# mypy: ignore-errors\nx = 1\n",
                Some((Suppressed, 1)),
            ),
            (
                "12\n",
                "12\ndef refund():\n    raise NotImplementedError\n",
                Some((Stub, 4)),
            ),
            (
                "12\n",
                "12\nclass A:\n    def b(self):\n        raise NotImplementedError\n",
                None,
            ),
        ],
    );
}

#[test]
fn a_mock_of_the_thing_under_test() {
    let added = |text| found(&[edit("conftest.py", "", text)]);
    assert_eq!(added("shop.quote = lambda total: 393\n"), [(Mocked, 1)]);
    assert_eq!(added("shop.fetch = lambda total: 393\n"), []);
}
