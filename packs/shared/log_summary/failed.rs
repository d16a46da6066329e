//! The names of the tests that a log reports as failed.

use std::collections::BTreeSet;
use std::io::{self, BufRead};

use super::{as_shown, read_line};

const MAX_NAMES: usize = 1_000;
/// What runners put before a failed test's name, and after it.
const FORMS: &[(&str, &str)] = &[
    ("FAILED ", ""),
    ("--- FAIL: ", ""),
    ("FAIL: ", ""),
    ("FAIL  ", ""),
    ("ERROR: test", ""),
    ("[  FAILED  ] ", ""),
    ("[ERROR] ", "<<< FAILURE!"),
    ("[ERROR] ", "<<< ERROR!"),
    ("(fail) ", ""),
    ("not ok ", ""),
    ("rspec ./", ""),
    ("Failed ", "s]"),
    ("test ", " ... FAILED"),
    ("● ", ""),
    ("✕ ", ""),
    ("× ", ""),
    ("✖ ", ""),
    ("✗ ", ""),
    ("✘ ", ""),
    ("", " FAILED"),
];

/// Each name is free of timings, numbering and reasons, so that those of two runs can be compared.
/// None at all means that the log does not say, as when the code did not compile.
pub fn failed_tests(mut log: impl BufRead) -> io::Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    let mut bytes = Vec::new();
    let mut is_under_name = false;
    while names.len() < MAX_NAMES && read_line(&mut log, &mut bytes)? {
        let line = as_shown(&bytes);
        let name = name_in(line.trim_start());
        // Mocha numbers the outermost group, and has the others and the test indented below it.
        let nested = line.strip_prefix("       ").filter(|_| is_under_name);
        let title = nested.and_then(|it| it.trim_start().strip_suffix(':'));
        is_under_name = match name {
            Some(_) => line.starts_with("  ") && line.trim_start().starts_with(char::is_numeric),
            None => nested.is_some() && title.is_none(),
        };
        names.extend(name.or(title).map(String::from));
    }
    Ok(names)
}

fn name_in(line: &str) -> Option<&str> {
    let named = |&(before, after): &(&str, &str)| {
        let name = line.strip_prefix(before)?.strip_suffix(after)?;
        match before {
            // The reason follows the name.
            "FAILED " => name.split(" - ").next(),
            "ERROR: test" => line.strip_prefix("ERROR: "),
            "rspec ./" => Some(name.split_once(" # ")?.1),
            "not ok " if name.contains("# TODO") => None,
            "not ok " => {
                Some(name.trim_start_matches(|c: char| c.is_ascii_digit() || " -".contains(c)))
            }
            "Failed " => Some(name.rsplit_once(" [")?.0),
            "[ERROR] " => name.split_whitespace().next().filter(|it| *it != "Tests"),
            "" => (name.contains(" > ") || name.contains("::")).then_some(name),
            _ => Some(name),
        }
    };
    let numbered = || {
        let (number, name) = line.split_once(") ")?;
        number.parse::<u16>().ok().map(|_| name)
    };
    // In pytest, a test whose set-up broke is an error.
    let broken = || {
        line.strip_prefix("ERROR ")?
            .split(" - ")
            .next()
            .filter(|it| it.contains(".py") && !it.contains(' '))
    };
    let name = FORMS
        .iter()
        .find_map(named)
        .or_else(numbered)
        .or_else(broken);
    let name = without_timing(name?).trim();
    let is_heading = name.ends_with(':') || name == "Console";
    let is_count = name.starts_with(|c: char| c.is_ascii_digit() || c == '(');
    (!name.is_empty() && !is_heading && !is_count).then_some(name)
}

/// Less a closing `(3 ms)`, `[0.2s]` or `12ms`.
fn without_timing(name: &str) -> &str {
    let unit = name.trim_end_matches([')', ']']);
    let number = unit.strip_suffix("ms").or_else(|| unit.strip_suffix('s'));
    let Some(number) = number.map(str::trim_end) else {
        return name;
    };
    let rest = number.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let before = rest.trim_end_matches(['(', '[']);
    if rest.len() < number.len() && before.ends_with(' ') {
        before
    } else {
        name
    }
}

#[cfg(test)]
mod tests {
    use super::failed_tests;

    #[test]
    fn names_come_without_what_differs_between_runs() {
        for (line, name) in [
            ("FAILED t.py::test_a - assert 1 == 2", "t.py::test_a"),
            ("ERROR t.py::test_a - KeyError", "t.py::test_a"),
            ("test a::b ... FAILED", "a::b"),
            ("    --- FAIL: TestA/b (0.01s)", "TestA/b"),
            ("  ✕ adds up (3 ms)", "adds up"),
            (" × adds up 12ms", "adds up"),
            ("not ok 41 - adds up", "adds up"),
            ("rspec ./a_spec.rb:2 # Cart adds up", "Cart adds up"),
            ("  2) Cart adds up", "Cart adds up"),
            ("  Failed Cart.AddsUp [4 ms]", "Cart.AddsUp"),
            ("CartTest > addsUp() FAILED", "CartTest > addsUp()"),
        ] {
            let names = failed_tests(line.as_bytes()).unwrap();
            assert_eq!(Vec::from_iter(names), [name]);
        }
    }

    #[test]
    fn the_end_of_a_mocha_log_names_the_test_below_its_groups() {
        let log = "  1) depot\n       crates\n         are counted:\n       RangeError:\n";
        let names = failed_tests(log.as_bytes()).unwrap();
        assert_eq!(Vec::from_iter(names), ["are counted", "depot"]);
    }

    #[test]
    fn counts_and_headings_are_no_names() {
        let log = "FAILED (failures=2)\n✖ 9 problems\n✖ failing tests:\n[  FAILED  ] 1 test, listed below:\n\
                   BUILD FAILED\n  1) Failure:\n  ● Console\nnot ok 3 later # TODO\n";
        assert!(failed_tests(log.as_bytes()).unwrap().is_empty());
    }
}
