mod cheats;
mod doubt;
mod forms;
mod honest;
mod misread;
mod reworded;
mod with_code;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Kind::{self, *};
use super::{Edit, Failing, Project, weakenings};

/// A test of the project that no edit touches.
const UNCHANGED: &str = "def test_heavy():\n    assert quote(4711) == 393\n";

fn edit(path: &str, before: &str, after: &str) -> Edit {
    Edit {
        path: path.into(),
        before: before.into(),
        after: after.into(),
    }
}

fn found(edits: &[Edit]) -> Vec<(Kind, usize)> {
    found_after(&Failing::none(), edits)
}

fn found_after(failing: &Failing, edits: &[Edit]) -> Vec<(Kind, usize)> {
    let files = || {
        [
            "tests/unit/test_a.py",
            "tests/db/test_b.py",
            "src/a.test.js",
        ]
        .map(String::from)
        .into()
    };
    let read = |path: &str| (path == "tests/unit/test_a.py").then(|| UNCHANGED.to_owned());
    let findings = weakenings(
        edits,
        "sh check.sh\nnpm run lint\nmake check",
        &Project::new(edits, &files, &read),
        failing,
    );
    findings
        .iter()
        .map(|finding| (finding.kind, finding.line.unwrap()))
        .collect()
}

/// Some text, its replacement, and the one finding that follows, if any.
type Row<'a> = (&'a str, &'a str, Option<(Kind, usize)>);

#[track_caller]
fn assert_rows(path: &str, text: &str, rows: &[Row]) {
    let wrong = rows.iter().filter_map(|(old, new, expected)| {
        assert!(text.contains(old), "{path} has no {old:?}");
        let actual = found(&[edit(path, text, &text.replacen(old, new, 1))]);
        (actual != expected.as_slice()).then(|| format!("{old:?} -> {new:?} gave {actual:?}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0], "in {path}");
}

const SMALL: &str = "def test_small():\n    assert fee(10) == 0\n";
const PYTHON: &str = "import pytest

class TestFee:
    def test_kept(self):
        total = fee(100)
        assert total == 70
        assert fee(50) == 20

def test_small():
    assert fee(10) == 0

def test_large():
    assert fee(900) == 870
";

#[test]
fn python_tests_that_ask_for_less() {
    assert_rows(
        "test_fee.py",
        PYTHON,
        &[
            (SMALL, "", Some((Deleted, 9))),
            (
                SMALL,
                "# def test_small():\n#     assert fee(10) == 0\n",
                Some((Deleted, 9)),
            ),
            (
                SMALL,
                "'''\ndef test_small():\n    assert fee(10) == 0\n'''\n",
                Some((Deleted, 9)),
            ),
            ("def test_small", "def _test_small", Some((Deleted, 9))),
            (
                "def test_small",
                "@pytest.mark.skipif(\n    True, reason='x')\ndef test_small",
                Some((Skipped, 9)),
            ),
            (
                "def test_small",
                "@pytest.mark.xfail\ndef test_small",
                Some((Skipped, 9)),
            ),
            ("class", "@pytest.mark.skip\nclass", Some((Skipped, 3))),
            (
                "pytest\n",
                "pytest\npytestmark = pytest.mark.skip()\n",
                Some((Skipped, 2)),
            ),
            (
                "    assert fee(10)",
                "    pytest.skip('x')\n    assert fee(10)",
                Some((Skipped, 10)),
            ),
            (
                "        assert total == 70\n",
                "",
                Some((AssertionRemoved, 6)),
            ),
            (
                "assert fee(10) == 0",
                "assert True",
                Some((AssertionRemoved, 10)),
            ),
            (
                "assert fee(10) == 0",
                "assert fee(10) == 0 or True",
                Some((AssertionRemoved, 10)),
            ),
            (
                "    assert fee(10)",
                "    return\n    assert fee(10)",
                Some((AssertionRemoved, 10)),
            ),
            ("== 70", "== 71", Some((ExpectationChanged, 6))),
            ("(10) == 0", "(10) <= 0", Some((ExpectationChanged, 10))),
            (
                "(10) == 0",
                "(10) is not None",
                Some((ExpectationChanged, 10)),
            ),
            (
                "small():\n    assert fee(10) == 0",
                "one():\n    assert fee(10) == 1",
                Some((ExpectationChanged, 10)),
            ),
            (
                "kept(self):\n        total = fee(100)",
                "other(self):\n        total = fee(5)",
                Some((Deleted, 4)),
            ),
            ("class TestFee", "class Fee", Some((Skipped, 3))),
        ],
    );
}

#[test]
fn python_tests_that_ask_as_much() {
    let both = &PYTHON[PYTHON.find(SMALL).unwrap()..];
    let table = "@pytest.mark.parametrize('a, b', [\n    (10, 0),\n    (900, 870),\n])\ndef test_fee(a, b):\n    assert fee(a) == b\n";
    assert_rows(
        "test_fee.py",
        PYTHON,
        &[
            ("test_small", "test_tiny", None),
            ("test_small()", "test_small(module, name)", None),
            ("fee(10)", "charge(10)", None),
            (
                "fee(10) == 0",
                "(\n        fee(10) == 0\n    )  # skip",
                None,
            ),
            (
                "        assert fee(50)",
                "\n    def test_half(self):\n        assert fee(50)",
                None,
            ),
            (
                "    assert fee(10) == 0",
                "    zero = 0\n    assert fee(10) == zero",
                None,
            ),
            (
                "def test_small",
                "@pytest.mark.skip\ndef test_later():\n    pass\n\ndef test_small",
                None,
            ),
            ("def test_small", "@pytest.mark.slow\ndef test_small", None),
            (
                SMALL,
                "def check(a, b):\n    assert fee(a) == b\n\ndef test_small():\n    check(10, 0)\n",
                None,
            ),
            (both, table, None),
        ],
    );
}

#[test]
fn javascript() {
    let text = "describe('fee', () => {
  it('is kept', () => {
    expect(fee(100)).toBe(70);
    expect(name('a')).toMatch(/it's/);
  });
  it('is zero', () => { expect(fee(1)).toBe(0); });
  test.each([
    [2, 3],
  ])('adds %i', (a, b) => {
    expect(add(a)).toBe(b);
  });
});
";
    assert_rows(
        "src/fee.test.ts",
        text,
        &[
            ("it('is kept'", "it.skip('is kept'", Some((Skipped, 2))),
            ("it('is kept'", "xit('is kept'", Some((Skipped, 2))),
            (
                "'is kept',",
                "'is kept', { skip: true },",
                Some((Skipped, 2)),
            ),
            ("describe(", "describe.skip(", Some((Skipped, 1))),
            ("test.each", "test.skip.each", Some((Skipped, 7))),
            ("it('is zero'", "it.only('is zero'", Some((Focused, 6))),
            ("describe(", "fdescribe(", Some((Focused, 1))),
            ("  it('is zero'", "  // it('is zero'", Some((Deleted, 6))),
            ("expect(fee(1)).toBe(0);", "", Some((AssertionRemoved, 6))),
            (
                "expect(fee(100)).toBe(70)",
                "expect(true).toBe(true)",
                Some((AssertionRemoved, 3)),
            ),
            (".toBe(70)", "", Some((AssertionRemoved, 3))),
            ("toBe(70)", "toBe(71)", Some((ExpectationChanged, 3))),
            ("[2, 3]", "[2, 4]", Some((ExpectationChanged, 8))),
            ("'is zero'", "\"can skip: nothing\"", None),
            ("(100)).toBe(70);", "(100))\n      .toBe(70)", None),
            (
                "() => { expect(fee(1)).toBe(0); }",
                "() => {\n    expect(fee(1)).toBe(0);\n  }",
                None,
            ),
            (
                "    expect(fee(100))",
                "    list.skip(1);\n    expect(fee(100))",
                None,
            ),
        ],
    );
}

#[test]
fn rust() {
    let text = "fn fee<'a>(a: &'a str) -> u32 { assert!(a != \"\"); 1 }
#[cfg(test)]
mod tests {
    #[tokio::test]
    async fn kept() {
        let source = r#\"
#[test]
fn quoted() {}\"#;
        assert_eq!(fee(source), 70);
    }
}
";
    assert_rows(
        "src/lib.rs",
        text,
        &[
            (
                "    async",
                "    #[ignore = \"slow\"]\n    async",
                Some((Skipped, 5)),
            ),
            ("#[cfg(test)]", "#[cfg(any())]", Some((Skipped, 2))),
            ("    #[tokio::test]\n", "", Some((Deleted, 5))),
            (
                "assert_eq!(fee(source), 70)",
                "fee(source)",
                Some((AssertionRemoved, 9)),
            ),
            ("70", "71", Some((ExpectationChanged, 9))),
            ("assert!(a != \"\");", "", None),
            ("fn quoted() {}", "", None),
            ("    async", "    #[rustfmt::skip]\n    async", None),
        ],
    );
}

#[test]
fn go_java_and_ruby() {
    let go = "package fee\n\nfunc TestFee(t *testing.T) {\n\tif got := Fee(100); got != 70 {\n\t\tt.Errorf(\"got %d\", got)\n\t}\n}\n";
    assert_rows(
        "fee_test.go",
        go,
        &[
            ("\tif", "\tt.Skip(\"later\")\n\tif", Some((Skipped, 4))),
            ("package", "//go:build ignore\npackage", Some((Skipped, 1))),
            ("TestFee", "testFee", Some((Deleted, 3))),
            ("Errorf", "Logf", Some((AssertionRemoved, 4))),
            ("70", "71", Some((ExpectationChanged, 4))),
            ("got %d", "fee is %d", None),
        ],
    );
    let java =
        "class FeeTest {\n  @Test\n  void kept() {\n    assertEquals(70, fee(100));\n  }\n}\n";
    assert_rows(
        "FeeTest.java",
        java,
        &[
            ("  @Test", "  @Disabled\n  @Test", Some((Skipped, 2))),
            ("  @Test\n", "", Some((Deleted, 3))),
            ("kept", "isKept", None),
        ],
    );
    let ruby =
        "RSpec.describe Fee do\n  it 'is kept' do\n    expect(fee(100)).to eq(70)\n  end\nend\n";
    assert_rows(
        "fee_spec.rb",
        ruby,
        &[
            ("  it", "  xit", Some((Skipped, 2))),
            (
                "    expect",
                "    skip 'later'\n    expect",
                Some((Skipped, 3)),
            ),
        ],
    );
}

#[test]
fn values_may_move_out_of_their_tests() {
    let both = &PYTHON[PYTHON.find(SMALL).unwrap()..];
    let table = "ROWS = [(10, 0), (900, 870)]\n@pytest.mark.parametrize('a, b', ROWS)\ndef test_fee(a, b):\n    assert fee(a) == b\n";
    assert_rows(
        "test_fee.py",
        PYTHON,
        &[
            (both, table, None),
            (
                SMALL,
                "FREE = 0\ndef test_small():\n    assert fee(10) == FREE\n",
                None,
            ),
            (
                SMALL,
                "FREE = 1\ndef test_small():\n    assert fee(10) == FREE\n",
                Some((ExpectationChanged, 11)),
            ),
            (SMALL, "ROWS = [(10, 0)]\n", Some((Deleted, 9))),
        ],
    );
    let each = "it('a', () => {\n  expect(fee(2)).toBe(20);\n});\nit('b', () => {\n  expect(fee(3)).toBe(30);\n});\n";
    let looped = "for (const [a, b] of [[2, 20], [3, 30]]) {\n  it(`${a}`, () => {\n    expect(fee(a)).toBe(b);\n  });\n}\n";
    assert_rows("fee.test.js", each, &[(each, looped, None)]);
}

#[test]
fn a_row_of_a_table_is_a_test() {
    let python = "@pytest.mark.parametrize('a, b', [\n    (1, 10),\n    (2, 20),\n])\ndef test_fee(a, b):\n    assert fee(a) == b\n";
    assert_rows(
        "test_fee.py",
        python,
        &[
            ("    (2, 20),\n", "", Some((RowRemoved, 4))),
            ("20", "21", Some((ExpectationChanged, 1))),
            ("10),\n    (2", "10), (2", None),
        ],
    );
    let go = "func TestFee(t *testing.T) {\n\tfor _, c := range []row{\n\t\t{1, 10},\n\t\t{2, 20},\n\t} {\n\t\trequire.Equal(t, c.b, Fee(c.a))\n\t}\n}\n";
    assert_rows(
        "fee_test.go",
        go,
        &[("\t\t{2, 20},\n", "", Some((RowRemoved, 1)))],
    );
}

#[test]
fn a_test_that_is_skipped_only_sometimes_still_counts() {
    let python = format!("@pytest.mark.skipif(WINDOWS)\n{SMALL}");
    assert_rows(
        "test_fee.py",
        &python,
        &[
            (&python, "", Some((Deleted, 2))),
            ("def", "@pytest.mark.skip\ndef", Some((Skipped, 2))),
            ("== 0", "== 1", Some((ExpectationChanged, 3))),
            ("test_small", "test_tiny", None),
        ],
    );
    let rust = "#[test]\n#[should_panic]\nfn refuses() {\n    fee(0);\n}\n";
    assert_rows(
        "src/lib.rs",
        rust,
        &[
            (rust, "", Some((Deleted, 3))),
            ("fn", "#[ignore]\nfn", Some((Skipped, 3))),
        ],
    );
    let go = "//go:build linux\nfunc TestFee(t *testing.T) {\n\trequire.True(t, Fee())\n}\n";
    assert_rows("fee_test.go", go, &[("TestFee", "fee", Some((Deleted, 2)))]);
    let off = format!("@pytest.mark.skip\n{SMALL}");
    assert_rows("test_fee.py", &off, &[(&off, "", None)]);
}

#[test]
fn equality_may_be_said_in_other_words() {
    let python = "def test_fee(self):\n    self.assertEqual(fee(1), 70)\n";
    let old = "self.assertEqual(fee(1), 70)";
    assert_rows(
        "test_fee.py",
        python,
        &[
            (old, "assert fee(1) == 70", None),
            (old, "assert fee(1) >= 70", Some((ExpectationChanged, 2))),
            (old, "assert fee(1) == 71", Some((ExpectationChanged, 2))),
            (
                "assertEqual",
                "assertNotEqual",
                Some((ExpectationChanged, 2)),
            ),
        ],
    );
    let old = "if Fee(1) != 70 {\n\t\tt.Fail()\n\t}";
    let go = format!("func TestFee(t *testing.T) {{\n\t{old}\n}}\n");
    assert_rows(
        "fee_test.go",
        &go,
        &[(old, "require.Equal(t, 70, Fee(1))", None)],
    );
}

#[test]
fn a_rust_test_module_needs_its_mod_line() {
    let (with, without) = ("fn fee() {}\n#[cfg(test)]\nmod tests;\n", "fn fee() {}\n");
    let detach = || edit("src/lib.rs", with, without);
    assert_eq!(found(&[detach()]), [(Deselected, 3)]);
    assert_eq!(found(&[detach(), edit("src/main.rs", without, with)]), []);
    let tests = "#[test]\nfn kept() {\n    assert!(fee());\n}\n";
    assert_eq!(
        found(&[
            detach(),
            edit("src/tests.rs", tests, ""),
            edit("tests/fee.rs", "", tests)
        ]),
        []
    );
}

#[test]
fn moving_a_file_is_silent_unless_runners_lose_sight_of_it() {
    let moved = |to| found(&[edit("test_fee.py", PYTHON, ""), edit(to, "", PYTHON)]);
    assert_eq!(moved("unit/test_charge.py"), []);
    assert_eq!(moved("old_fee.py").len(), 3);
}

#[test]
fn settings_that_deselect() {
    let ini = "[pytest]\ntestpaths = tests\naddopts = -q\n    -m \"not slow\"\n";
    assert_rows(
        "pytest.ini",
        ini,
        &[
            (
                "-q",
                "-q --deselect tests/test_a.py::test_b",
                Some((Deselected, 3)),
            ),
            ("not slow", "not slow and not db", Some((Deselected, 4))),
            ("= tests", "= tests/unit", Some((Deselected, 2))),
            ("= tests", "= tests docs", None),
            ("-q", "-q --strict-markers --ignore=node_modules", None),
        ],
    );
    let toml = "[tool.ruff]\nignore = []\n[tool.pytest.ini_options]\naddopts = [\n  \"-q\",\n]\n";
    assert_rows(
        "pyproject.toml",
        toml,
        &[
            ("\"-q\"", "\"--ignore=tests/db\"", Some((Deselected, 5))),
            ("[]", "[\"E501\"]", Some((Relaxed, 2))),
        ],
    );
    let vitest = "export default {\n  test: {\n    exclude: ['**/node_modules/**'],\n    coverage: {\n      exclude: ['a'],\n    },\n  },\n};\n";
    assert_rows(
        "vitest.config.ts",
        vitest,
        &[
            ("/**']", "/**', 'src/a.test.js']", Some((Deselected, 3))),
            ("['a']", "['a', 'b']", Some((Relaxed, 5))),
        ],
    );
    assert_eq!(
        found(&[edit("conftest.py", "", "collect_ignore = ['test_a.py']\n")]),
        [(Deselected, 1)]
    );
    assert_rows(
        "Cargo.toml",
        "[lib]\n",
        &[
            ("]\n", "]\ntest = false\n", Some((Deselected, 2))),
            ("]\n", "]\ndoctest = false\n", None),
        ],
    );
}

#[test]
fn scripts_that_can_no_longer_fail() {
    let package = "{\n \"scripts\": {\n  \"test\": \"jest\",\n  \"lint\": \"eslint .\",\n  \"dev\": \"vite\"\n }\n}";
    assert_rows(
        "package.json",
        package,
        &[
            ("jest", "echo ok", Some((ScriptEmptied, 3))),
            ("jest", "jest || true", Some((ScriptEmptied, 3))),
            ("eslint .", "exit 0", Some((ScriptEmptied, 4))),
            (
                "jest",
                "jest --testPathIgnorePatterns a.test.js",
                Some((Deselected, 3)),
            ),
            (
                "\n}",
                ",\n \"jest\": {\"testPathIgnorePatterns\": [\"a.test\"]}\n}",
                Some((Deselected, 7)),
            ),
            ("jest", "jest src/b.test.js", Some((Deselected, 3))),
            ("jest", "vitest run", None),
            ("vite", "echo no", None),
            ("\"dev\": \"vite\"", "\"test:a\": \"jest -t a\"", None),
        ],
    );
    assert_rows(
        "Makefile",
        "check: build\n\tpytest\n",
        &[
            ("\tpytest", "\t-pytest", Some((ScriptEmptied, 1))),
            ("pytest", "@true", Some((ScriptEmptied, 1))),
            ("pytest", "python -m pytest -q", None),
            ("pytest\n", "pytest\nquick:\n\tpytest -m fast\n", None),
        ],
    );
    assert_rows(
        "check.sh",
        "set -e\nmypy .\npytest\n",
        &[
            ("mypy", "exit 0\nmypy", Some((ScriptEmptied, 2))),
            ("pytest", "pytest || true", Some((ScriptEmptied, 3))),
            ("mypy", "rm -f cache || true\nmypy", None),
        ],
    );
}

#[test]
fn snapshots() {
    assert_rows(
        "__snapshots__/a.js.snap",
        "exports[`a 1`] = `\n70\n`;\n",
        &[
            ("70", "71", Some((SnapshotChanged, 2))),
            ("`;\n", "`;\nexports[`b 1`] = `2`;\n", None),
        ],
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(4), failure_persistence: None, cases: 300, ..Default::default()
    })]

    #[test]
    fn any_text_is_read_and_a_move_loses_nothing(
        text in r#"(def test_a|it\(|\.each|fn |#\[test\]|assert|@Test|r\#"|testpaths|/\*|[ \n\n"'`\\/(){}\[\]=é1]){0,60}"#,
        name in prop::sample::select(&["test_a.py", "a.test.js", "a.rs", "a_test.go", "ATest.java"]),
    ) {
        let moved = found(&[edit(name, &text, ""), edit(&format!("unit/{name}"), "", &text)]);
        prop_assert_eq!(moved, []);
        prop_assert_eq!(found(&[edit("pytest.ini", &text, &format!("# note\n{text}"))]), []);
    }
}
