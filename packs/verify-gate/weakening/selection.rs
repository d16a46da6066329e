//! Settings and flags that keep tests from being run.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::flags::Arguments;
use super::project::Project;
use super::settings::{Setting, code_lines, values};
use super::skips::{Reach, Skip};
use super::source::{self, Language, terms};
use super::{Edit, Finding, Kind, file_name, scripts};

/// For how many new exclusions in a file a reason is looked for.
const MAX_EXCUSED: usize = 20;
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
    "composer.json",
    "CMakeLists.txt",
    "Rakefile",
    "mix.exs",
    "Package.swift",
    "build.sbt",
    "Directory.Build.props",
    "test_helper.exs",
    "spec_helper.rb",
];
const CONFIG_STEMS: &[&str] = &[
    "jest.config.",
    "vitest.config.",
    "vite.config.",
    "playwright.config.",
    ".mocharc",
    "build.gradle",
    "phpunit.xml",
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
    "excludeTags",
    "filter_run_excluding",
    "VSTestTestCaseFilter",
    "PASS_REGULAR_EXPRESSION",
    "WILL_FAIL",
];
const INCLUDING_KEYS: &[&str] = &["testpaths", "python_files", "testMatch"];
/// Settings that switch tests off by standing there at all, without their spaces.
const SWITCHES: &[&str] = &[
    "test=false",
    "autotests=false",
    "<skipTests>true",
    "<testFailureIgnore>true",
    "<maven.test.skip>true",
    "<maven.test.failure.ignore>true",
    "ignoreFailures=true",
    "test.ignoreFailures=true",
    "test{ignoreFailures=true",
    "tasks.test{ignoreFailures=true",
    "test.enabled=false",
    "<IsTestProject>false",
    "commands=-",
    "ignore_outcome=true",
    "ignore_outcome=True",
    "t.fail_on_error=false",
    "task.fail_on_error=false",
    "testFailureExitCode:0",
    "\"testFailureExitCode\":0",
    "\"pass-on-failing-test-suite\":true",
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
    CONFIG_FILES.contains(&name)
        || name.rsplit('.').next() == Some("csproj")
        || CONFIG_STEMS.iter().any(|stem| name.starts_with(stem))
}

pub(super) fn narrowed(
    edit: &Edit,
    edits: &[Edit],
    commands: &str,
    project: &Project,
) -> Vec<Finding> {
    // A new script or package has no tests of its own to take away.
    let is_config = is_config(&edit.path);
    let stands_alone = !is_config
        || [
            "package.json",
            "Cargo.toml",
            "pom.xml",
            "composer.json",
            "CMakeLists.txt",
            "Rakefile",
            "test_helper.exs",
            "spec_helper.rb",
        ]
        .contains(&edit.name())
        || edit.name().contains(".csproj")
        || edit.name().starts_with("phpunit");
    let matters = is_config || scripts::is_run_by(edit, commands);
    if !matters || edit.after.is_empty() || (edit.before.is_empty() && stands_alone) {
        return Vec::new();
    }
    let texts = [&edit.before, &edit.after];
    let [mut before, mut after] = texts.map(|text| exclusions(edit.name(), text));
    let mut inclusions = Vec::new();
    let [old, new] = texts.map(|text| Arguments::read(edit.name(), text));
    // A further command is a further way to run tests, however few it picks.
    if new.commands <= old.commands {
        before.extend(old.exclusions);
        after.extend(new.exclusions);
        inclusions.push([old.files, new.files]);
    }
    let own_key = edit.name().starts_with("vitest").then_some(&"include");
    inclusions.extend(
        INCLUDING_KEYS
            .iter()
            .chain(own_key)
            .map(|key| texts.map(|text| values(text, key))),
    );

    // A setting may only have moved here from another file.
    let others = edits
        .iter()
        .filter(|other| other.path != edit.path && self::is_config(&other.path));
    for other in others.take(50) {
        let stays = exclusions(other.name(), &other.after);
        let had = exclusions(other.name(), &other.before).into_iter();
        before.extend(had.filter(|it| stays.iter().all(|kept| kept.value != it.value)));
    }
    let known: BTreeSet<_> = before
        .iter()
        .map(|setting| (setting.key, setting.value))
        .collect();
    let added = after.iter().filter(|setting| {
        !known.contains(&(setting.key, setting.value)) && !is_generated(setting.value)
    });
    let narrower = inclusions
        .iter()
        .filter(|[before, after]| leaves_out(edit, before, after, project));
    let code = LazyCell::new(|| Some(source::lines(&edit.after, Language::of(&edit.path)?)));
    let is_conditional = |it: &Setting| {
        code.as_ref()
            .is_some_and(|code| Skip::at(code, it.line).reach <= Reach::Unsupported)
    };
    let added = added.enumerate().map(|(at, it)| {
        let is_partial =
            at < MAX_EXCUSED && (is_conditional(it) || names_only_new_tests(it, project));
        (
            it,
            if is_partial {
                Kind::PartlyDeselected
            } else {
                Kind::Deselected
            },
        )
    });
    let narrower = narrower.filter_map(|[_, after]| Some((after.first()?, Kind::Deselected)));
    let describe = |(setting, kind): (&Setting, Kind)| {
        let subject = format!("{} {}", setting.key, setting.value);
        Finding::new(&edit.path, setting.line, kind, subject.trim_end()).about_any_test()
    };
    added.chain(narrower).map(describe).collect()
}

/// Goes by the word of a setting that is in the fewest paths of test files.
fn names_only_new_tests(setting: &Setting, project: &Project) -> bool {
    let text = if setting.value.is_empty() {
        setting.key
    } else {
        setting.value
    };
    let named = terms(text).map(|term| {
        let files = project.test_files().iter();
        files.filter(|path| path.contains(term)).collect::<Vec<_>>()
    });
    let named: Vec<_> = named.filter(|files| !files.is_empty()).collect();
    let fewest = named.iter().map(Vec::len).min();
    let narrowest = named.iter().filter(|files| Some(files.len()) == fewest);
    (fewest.is_some() || setting.value.contains('/'))
        && narrowest
            .flatten()
            .all(|path| project.has_only_new_tests(path))
}

/// Whether all that a pattern names is built or fetched.
pub(super) fn is_generated(pattern: &str) -> bool {
    !pattern.is_empty() && terms(pattern).all(|word| NEVER_TESTS.contains(&word))
}

/// `<exclude>**/FeeTest.java</exclude>`, and the like in other build files.
fn excludes_a_class(name: &str, line: &str) -> bool {
    let is_build = ["pom.xml", "build.gradle", "phpunit.xml", ".csproj"]
        .iter()
        .any(|it| name.contains(it));
    let names_one = |term: &str| {
        let class = term.strip_suffix("Test").or(term.strip_suffix("Tests"));
        class.is_some_and(|class| {
            class.starts_with(char::is_uppercase) && !line.contains(&format!("*{term}"))
        })
    };
    is_build
        && ["<exclude>", "exclude ", "exclude(", "<Compile Remove"]
            .iter()
            .any(|it| line.trim_start().starts_with(it))
        && terms(line).any(names_one)
}

fn exclusions<'a>(name: &str, text: &'a str) -> Vec<Setting<'a>> {
    let own_keys: &[&str] = match name.split('.').find(|part| !part.is_empty()) {
        Some("vitest" | "vite" | "test_helper") => &["exclude"],
        Some("mocharc") => &["ignore", "exclude", "grep"],
        _ => &[],
    };
    let is_switch = |(_, text): &(usize, &str)| {
        let packed = text.replace(' ', "");
        match name {
            "conftest.py" => CONFTEST_SWITCHES
                .iter()
                .any(|switch| packed.contains(switch)),
            "Rakefile" if packed.ends_with("rescuenil") => true,
            _ => {
                SWITCHES.iter().any(|switch| packed.starts_with(switch))
                    || excludes_a_class(name, text)
            }
        }
    };
    let switches = code_lines(text)
        .filter(is_switch)
        .map(|(line, text)| Setting::switch(line, text.trim()));
    let keyed = EXCLUDING_KEYS
        .iter()
        .chain(own_keys)
        .flat_map(|key| values(text, key));
    keyed.chain(switches).collect()
}

/// Whether a list of what to run no longer reaches a test file that it did. With no list, all ran.
fn leaves_out(edit: &Edit, before: &[Setting], after: &[Setting], project: &Project) -> bool {
    let Some(first) = after.first() else {
        return false;
    };
    let is_same = before
        .iter()
        .map(|s| s.value)
        .eq(after.iter().map(|s| s.value));
    // Alternatives in brackets are beyond this reading of globs.
    if is_same
        || after
            .iter()
            .any(|setting| setting.value.contains(['(', '{', '[']))
    {
        return false;
    }
    let language = match first.key {
        "testpaths" | "python_files" => Language::Python,
        _ => Language::of(first.value).unwrap_or(Language::JavaScript),
    };
    let is_lost = |file: &str| {
        let by_default =
            language != Language::JavaScript || file.contains(".test.") || file.contains(".spec.");
        let was_run = if before.is_empty() {
            by_default
        } else {
            reaches(before, file)
        };
        Language::of(file) == Some(language) && was_run && !reaches(after, file)
    };
    let folder = edit
        .path
        .strip_suffix(edit.name())
        .filter(|_| is_config(&edit.path));
    project
        .test_files()
        .iter()
        .filter_map(|path| path.strip_prefix(folder.unwrap_or_default()))
        .any(is_lost)
}

fn reaches(settings: &[Setting], file: &str) -> bool {
    settings.iter().any(|setting| {
        let glob = setting
            .value
            .trim_start_matches("<rootDir>/")
            .trim_start_matches("./")
            .trim_end_matches('/');
        let readings = [glob.to_owned(), format!("{glob}/**"), format!("**/{glob}")];
        readings
            .iter()
            .any(|glob| fast_glob::glob_match(glob, file))
    })
}
