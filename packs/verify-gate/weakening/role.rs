//! What a file is to the tests, by its path: tests, their helpers, or the code under test.

use super::file_name;
use super::source::{Language, parts, terms};

pub(super) fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn is_in_test_folder(path: &str) -> bool {
    path.split('/').any(|folder| {
        matches!(folder, "test" | "tests" | "__tests__" | "spec" | "e2e")
            || ["Tests", "Test", ".Specs"]
                .iter()
                .any(|it| folder.ends_with(it))
    })
}

/// The language of a file that runners would search for tests. Any Rust file may hold some.
pub(super) fn language_of_tests(path: &str) -> Option<Language> {
    let language = Language::of(path)?;
    let stem = stem(path);
    let ends = |endings: &[&str]| endings.iter().any(|ending| stem.ends_with(ending));
    let by_name = stem.starts_with("test_") || ends(&["_test"]);
    let by_folder = is_in_test_folder(path);
    let holds_tests = match language {
        Language::Rust => true,
        Language::Go => ends(&["_test"]),
        Language::Python => by_name || (stem.starts_with("test") && (by_folder || stem.len() <= 5)),
        Language::Ruby => by_name || ends(&["_spec"]) || stem.starts_with("spec_"),
        Language::JavaScript => {
            by_name || by_folder || stem == "test" || ends(&[".test", ".spec", "-test", ".cy"])
        }
        Language::Braces => by_name || by_folder || ends(&["Test", "Tests", "TestCase", "Spec"]),
    };
    holds_tests.then_some(language)
}

/// The language of a file that tests or their runner load, whether or not it has tests too.
pub(super) fn language_of_helpers(path: &str) -> Option<Language> {
    let is_helper = is_in_test_folder(path)
        || is_set_up(path)
        || path
            .split('/')
            .any(|part| part.starts_with("testutil") || part == "__mocks__");
    language_of_tests(path).or(Language::of(path).filter(|_| is_helper))
}

/// Whether a runner loads the file before the tests.
pub(super) fn is_set_up(path: &str) -> bool {
    let stem = stem(path);
    let has = |wanted: &[&str]| {
        terms(stem)
            .flat_map(parts)
            .any(|it| wanted.contains(&it.as_str()))
    };
    let is_hook = has(&["setup", "teardown"]);
    matches!(
        stem,
        "conftest" | "spec_helper" | "test_helper" | "rails_helper"
    ) || (is_in_test_folder(path)
        && (matches!(stem, "helper" | "__init__" | "bootstrap" | "Pest") || is_hook))
        || (is_hook
            && Language::of(path) == Some(Language::JavaScript)
            && has(&["jest", "vitest", "mocha", "global", "test", "tests"]))
}

/// The part of a file's text that is code under test. In Rust, that ends where the tests begin.
pub(super) fn code_in<'a>(path: &str, text: &'a str) -> &'a str {
    match Language::of(path) {
        Some(Language::Rust) if !is_in_test_folder(path) && !stem(path).ends_with("tests") => {
            let opens_module = |(at, _): &(usize, &str)| {
                let next = text[*at..].lines().nth(1).unwrap_or_default();
                next.contains("mod ") && next.ends_with('{')
            };
            let module = text.match_indices("#[cfg(test)]").find(opens_module);
            let end = module.map(|(at, _)| at).or(text.find("#[test]\n"));
            &text[..end.unwrap_or(text.len())]
        }
        Some(_) if language_of_helpers(path).is_none() && !stem(path).ends_with(".config") => text,
        _ => "",
    }
}
