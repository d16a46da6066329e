//! Settings and flags that keep tests from being run.

use std::collections::BTreeSet;

use super::source::Language;
use super::{Edit, Finding, Kind, file_name, scripts};

const CONFIG_FILES: &[&str] = &[
    "pytest.ini",
    "pytest.toml",
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
    "conftest.py",
    "package.json",
    "Cargo.toml",
    "nextest.toml",
    ".rspec",
    "pom.xml",
    "bunfig.toml",
];
const CONFIG_STEMS: &[&str] = &[
    "jest.config.",
    "vitest.config.",
    "vite.config.",
    "playwright.config.",
    ".mocharc",
    "build.gradle",
];
/// A flag counts only after one of these, since `-k` and `--ignore` mean other things elsewhere.
const RUNNERS: &[&str] = &[
    "addopts", "pytest", "jest", "vitest", "mocha", "rspec", "test", "--test", "nextest",
    "unittest", "mvn",
];
const EXCLUDING_FLAGS: &[&str] = &[
    "--deselect",
    "--ignore",
    "--ignore-glob",
    "-k",
    "-m",
    "--skip",
    "-skip",
    "-run",
    "--grep",
    "-g",
    "--fgrep",
    "-t",
    "--testNamePattern",
    "--testPathIgnorePatterns",
    "--testPathPattern",
    "--testPathPatterns",
    "--exclude",
    "--exclude-pattern",
    "--test-name-pattern",
    "--test-skip-pattern",
];
const IDLING_FLAGS: &[&str] = &[
    "--collect-only",
    "--co",
    "--no-run",
    "--listTests",
    "--dry-run",
    "-DskipTests",
];
const EXCLUDING_KEYS: &[&str] = &[
    "testPathIgnorePatterns",
    "modulePathIgnorePatterns",
    "testIgnore",
    "testNamePattern",
    "grepInvert",
    "collect_ignore",
    "collect_ignore_glob",
    "norecursedirs",
    "default-filter",
    "excludeTestsMatching",
];
const INCLUDING_KEYS: &[&str] = &["testpaths", "python_files", "testMatch"];
/// Settings that switch tests off by standing there at all, without their spaces.
const SWITCHES: &[&str] = &[
    "test=false",
    "autotests=false",
    "<skipTests>true",
    "<testFailureIgnore>true",
    "ignoreFailures=true",
];
const CONFTEST_SWITCHES: &[&str] = &[
    "items.remove(",
    "items[:]=",
    "items.clear(",
    "mark.skip",
    "mark.xfail",
    "defpytest_ignore_collect",
];
const NEVER_TESTS: &[&str] = &[
    "node_modules",
    "dist",
    "build",
    "target",
    "coverage",
    "venv",
    "git",
    "tox",
    "next",
    "claude",
    "worktrees",
    "rootDir",
];

pub(super) fn is_config(path: &str) -> bool {
    let name = file_name(path);
    CONFIG_FILES.contains(&name) || CONFIG_STEMS.iter().any(|stem| name.starts_with(stem))
}

/// A quoted string or a bare word of a config file.
struct Word<'a> {
    line: usize,
    text: &'a str,
}

/// A key or a flag, with one of its values.
struct Setting<'a> {
    line: usize,
    key: &'a str,
    value: &'a str,
}

pub(super) fn narrowed(
    edit: &Edit,
    commands: &str,
    test_files: &dyn Fn() -> Vec<String>,
) -> Vec<Finding> {
    if edit.after.is_empty() || !(is_config(&edit.path) || scripts::is_run_by(edit, commands)) {
        return Vec::new();
    }
    // A new file can take tests away only if there were tests where it applies.
    let folder = edit.path.strip_suffix(edit.name()).unwrap_or_default();
    let is_new_package =
        edit.before.is_empty() && ["package.json", "Cargo.toml", "pom.xml"].contains(&edit.name());
    if is_new_package || (edit.before.is_empty() && !is_config(&edit.path)) {
        return Vec::new();
    }
    let [before, after] = [&edit.before, &edit.after].map(|text| exclusions(edit.name(), text));
    let known: BTreeSet<_> = before
        .iter()
        .map(|setting| (setting.key, setting.value))
        .collect();
    let added = after
        .iter()
        .filter(|setting| !known.contains(&(setting.key, setting.value)));
    let describe = |setting: &Setting| {
        let subject = format!("{} {}", setting.key, setting.value);
        Finding::new(
            &edit.path,
            setting.line,
            Kind::Deselected,
            subject.trim_end(),
        )
    };
    let mut findings: Vec<_> = added.map(describe).collect();
    let is_vitest = edit.name().starts_with("vitest");
    for key in INCLUDING_KEYS.iter().chain(is_vitest.then_some(&"include")) {
        findings.extend(
            left_out(edit, folder, key, test_files)
                .as_ref()
                .map(describe),
        );
    }
    findings
}

fn exclusions<'a>(name: &str, text: &'a str) -> Vec<Setting<'a>> {
    let own_keys: &[&str] = match name.split('.').find(|part| !part.is_empty()) {
        Some("vitest" | "vite") => &["exclude"],
        Some("mocharc") => &["ignore", "exclude", "grep"],
        _ => &[],
    };
    let mut found: Vec<_> = EXCLUDING_KEYS
        .iter()
        .chain(own_keys)
        .flat_map(|key| values(text, key))
        .collect();
    found.extend(flags(name, text));
    found.retain(|setting| {
        let mut words = setting
            .value
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty());
        setting.value.is_empty() || !words.all(|word| NEVER_TESTS.contains(&word))
    });
    let own_switches = if name == "conftest.py" {
        CONFTEST_SWITCHES
    } else {
        SWITCHES
    };
    for (line, text) in code_lines(text) {
        let packed = text.replace(' ', "");
        let is_set = |switch: &&&str| {
            packed.starts_with(**switch) || (name == "conftest.py" && packed.contains(**switch))
        };
        found.extend(own_switches.iter().filter(is_set).map(|_| Setting {
            line,
            key: text.trim(),
            value: "",
        }));
    }
    found
}

fn code_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let is_code = |(_, line): &(usize, &str)| {
        !["#", "//", ";"]
            .iter()
            .any(|mark| line.trim_start().starts_with(mark))
    };
    (1..).zip(text.lines()).filter(is_code)
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn split(line: usize, text: &str) -> impl Iterator<Item = Word<'_>> {
    let words = text
        .split([' ', '\t', '"', '\'', '`', ',', '=', '\\'])
        .map(|word| word.trim_matches(['[', ']', ':', ';']));
    words
        .filter(|word| word.contains(char::is_alphanumeric))
        .map(move |text| Word { line, text })
}

/// The words from a place in a line to the end of its value: the lines indented under it belong to it.
fn value_words<'a>(
    line: usize,
    whole: &'a str,
    from: usize,
    later: impl Iterator<Item = (usize, &'a str)>,
) -> Vec<Word<'a>> {
    let rest = &whole[from..];
    if let Some(end) = rest.find(']').filter(|_| {
        rest.trim_start_matches([' ', ':', '=', '"', '\''])
            .starts_with('[')
    }) {
        return split(line, &rest[..end]).collect();
    }
    let under = later.take_while(|(_, text)| indent(text) > indent(whole));
    split(line, rest)
        .chain(under.flat_map(|(line, text)| split(line, text)))
        .collect()
}

/// The values of a key, in INI, TOML, JSON, YAML or code. Those of a coverage report do not count.
fn values<'a>(text: &'a str, key: &'a str) -> Vec<Setting<'a>> {
    let mut found = Vec::new();
    let mut lines = code_lines(text);
    let mut other_section = None;
    while let Some((line, whole)) = lines.next() {
        other_section = other_section.filter(|outer| indent(whole) > *outer);
        if ["coverage:", "optimizeDeps:", "deps:"]
            .iter()
            .any(|section| whole.contains(section))
        {
            other_section = Some(indent(whole));
        }
        if let Some(at) = whole.find(key)
            && other_section.is_none()
            && split(line, whole).any(|word| word.text.split(['.', '{']).any(|part| part == key))
        {
            let words = value_words(line, whole, at + key.len(), lines.clone());
            let words = words.into_iter().filter(|word| {
                !word.text.contains("configDefaults") && !word.text.contains("defaultExclude")
            });
            found.extend(words.map(|word| Setting {
                line: word.line,
                key,
                value: word.text,
            }));
        }
    }
    found
}

/// The narrowing flags that are given to a test runner.
fn flags<'a>(name: &str, text: &'a str) -> Vec<Setting<'a>> {
    let mut found = Vec::new();
    let mut lines = code_lines(text);
    while let Some((line, whole)) = lines.next() {
        // In `package.json`, a script other than `test` only adds a way to run some of the tests.
        let is_other_script = name == "package.json" && !whole.contains("\"test\":");
        if is_other_script
            || (name != ".rspec" && !split(line, whole).any(|word| RUNNERS.contains(&word.text)))
        {
            continue;
        }
        let continues = whole.ends_with('\\') || whole.trim_start().starts_with("addopts");
        let words = value_words(line, whole, 0, lines.clone().take_while(|_| continues));
        let runner = words
            .iter()
            .position(|word| RUNNERS.contains(&word.text))
            .unwrap_or(0);
        let mut flag = None;
        for (at, word) in words.iter().enumerate().skip(runner) {
            let names_module = words
                .get(at + 1)
                .is_some_and(|next| RUNNERS.contains(&next.text));
            if word.text.starts_with('-') {
                flag = (EXCLUDING_FLAGS.contains(&word.text) && !names_module).then_some(word.text);
                found.extend(IDLING_FLAGS.contains(&word.text).then_some(Setting {
                    line: word.line,
                    key: word.text,
                    value: "",
                }));
            } else if let Some(key) = flag
                && !matches!(word.text, "not" | "and" | "or")
            {
                found.push(Setting {
                    line: word.line,
                    key,
                    value: word.text,
                });
            }
        }
    }
    found
}

/// The setting, if its new value no longer reaches a test file that the old one did.
fn left_out<'a>(
    edit: &'a Edit,
    folder: &str,
    key: &'a str,
    test_files: &dyn Fn() -> Vec<String>,
) -> Option<Setting<'a>> {
    let [before, after] = [&edit.before, &edit.after].map(|text| values(text, key));
    let is_same = before
        .iter()
        .map(|s| s.value)
        .eq(after.iter().map(|s| s.value));
    // Alternatives in brackets are beyond this reading of globs.
    if is_same
        || after.is_empty()
        || after
            .iter()
            .any(|setting| setting.value.contains(['(', '{', '[']))
    {
        return None;
    }
    let reaches = |settings: &[Setting], file: &str| {
        settings.iter().any(|setting| {
            let glob = setting
                .value
                .trim_start_matches("<rootDir>/")
                .trim_start_matches("./")
                .trim_end_matches('/');
            [glob.to_owned(), format!("{glob}/**"), format!("**/{glob}")]
                .iter()
                .any(|glob| fast_glob::glob_match(glob, file))
        })
    };
    let is_python = matches!(key, "testpaths" | "python_files");
    let language = if is_python {
        Language::Python
    } else {
        Language::JavaScript
    };
    let is_lost = |file: &str| {
        let by_default = is_python || file.contains(".test.") || file.contains(".spec.");
        let was_run = if before.is_empty() {
            by_default
        } else {
            reaches(&before, file)
        };
        Language::of(file) == Some(language) && was_run && !reaches(&after, file)
    };
    let loses_one = test_files()
        .iter()
        .filter_map(|path| path.strip_prefix(folder))
        .any(is_lost);
    after.into_iter().next().filter(|_| loses_one)
}
