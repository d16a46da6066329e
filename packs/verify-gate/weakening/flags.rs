//! The arguments that scripts and config files give to a test runner.

use super::role::language_of_tests;
use super::settings::{Setting, Word, code_lines, split, value_words};

/// A flag counts only after one of these, since `-k` and `--ignore` mean other things elsewhere.
const RUNNERS: &[&str] = &[
    "addopts", "pytest", "jest", "vitest", "mocha", "rspec", "test", "--test", "nextest",
    "unittest", "mvn", "phpunit", "pest", "ctest",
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
    "--filter",
    "--exclude-group",
    "--exclude-filter",
    "--exclude-regex",
];
const IDLING_FLAGS: &[&str] = &[
    "--collect-only",
    "--co",
    "--no-run",
    "--listTests",
    "--dry-run",
    "-DskipTests",
    "--pass-on-failing-test-suite",
];

#[derive(Default)]
pub(super) struct Arguments<'a> {
    /// How many commands start a runner.
    pub commands: usize,
    pub exclusions: Vec<Setting<'a>>,
    /// The test files that are named, which are then the only ones run.
    pub files: Vec<Setting<'a>>,
}

fn is_runner(word: &Word) -> bool {
    RUNNERS.contains(&word.text)
}

/// Whether the word at `at` picks a workspace's package to build, or to test beside all the others.
fn picks_other_work(words: &[Word], at: usize) -> bool {
    let has = |words: &[Word], names: &[&str]| words.iter().any(|it| names.contains(&it.text));
    let task = words.iter().skip(at + 2).find(|it| it.text != "run");
    words[at].text == "--filter"
        && has(&words[..at], &["pnpm"])
        && (has(words, &["-r", "--recursive"])
            && words.iter().filter(|it| it.text == "pnpm").count() > 1
            || task.is_some_and(|it| it.text != "test"))
}

impl<'a> Arguments<'a> {
    /// `name` is that of the file.
    pub fn read(name: &str, text: &'a str) -> Self {
        let mut found = Self::default();
        let mut lines = code_lines(text);
        while let Some((line, whole)) = lines.next() {
            let runs_tests = match name {
                // Any other script only adds a way to run some of the tests.
                "package.json" | "composer.json" => {
                    whole.contains("\"test\":") && !whole.contains("no test specified")
                }
                ".rspec" => true,
                "Rakefile" | "spec_helper.rb" | "CMakeLists.txt" | "mix.exs" | "Package.swift" => {
                    false
                }
                _ => split(line, whole).any(|word| is_runner(&word)),
            };
            if runs_tests {
                let is_default = name == ".rspec" || whole.trim_start().starts_with("addopts");
                let continues = is_default || whole.ends_with('\\');
                found.commands += usize::from(!is_default && !whole.starts_with('['));
                found.add(&value_words(
                    line,
                    whole,
                    0,
                    lines.clone().take_while(|_| continues),
                ));
            }
        }
        found
    }

    fn add(&mut self, words: &[Word<'a>]) {
        let runner = words.iter().position(is_runner).unwrap_or(0);
        let mut flag = None;
        for (at, word) in words.iter().enumerate().skip(runner) {
            if IDLING_FLAGS.contains(&word.text) {
                self.exclusions.push(Setting::switch(word.line, word.text));
            } else if word.text.starts_with('-') {
                let names_module = words.get(at + 1).is_some_and(is_runner);
                let excludes = EXCLUDING_FLAGS.contains(&word.text) && !picks_other_work(words, at);
                flag = (excludes && !names_module).then_some(word.text);
            } else if let Some(key) = flag {
                let is_operator = matches!(word.text, "not" | "and" | "or");
                self.exclusions
                    .extend((!is_operator).then(|| Setting::new(key, word)));
                flag = flag.filter(|key| {
                    !matches!(*key, "--deselect" | "--ignore" | "--skip" | "--exclude")
                });
            } else if language_of_tests(word.text).is_some() && !word.text.contains(['*', '$']) {
                self.files.push(Setting::new("running only", word));
            }
        }
    }
}
