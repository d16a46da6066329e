//! Rust's tests in a file of their own, which run only while a `mod` line names it.

use super::source::{self, Language};
use super::{Edit, Finding, Kind};

/// The line and name of each `mod NAME;` that is named for tests.
fn test_modules(text: &str) -> Vec<(usize, String)> {
    let declared = |line: source::Line| {
        let name = line.code.strip_suffix(';')?.rsplit_once("mod ")?.1;
        let is_for_tests = name.split('_').any(|word| matches!(word, "test" | "tests"));
        is_for_tests.then(|| (line.number, name.to_owned()))
    };
    source::lines(text, Language::Rust)
        .into_iter()
        .filter_map(declared)
        .collect()
}

/// The modules that lost their `mod` line. One whose file went too is judged by its tests.
pub(super) fn detached(edit: &Edit, edits: &[Edit]) -> Vec<Finding> {
    if Language::of(&edit.path) != Some(Language::Rust) {
        return Vec::new();
    }
    let declares =
        |text: &str, name: &str| test_modules(text).iter().any(|(_, other)| other == name);
    let has_moved = |name: &str| {
        let endings = [format!("/{name}.rs"), format!("/{name}/mod.rs")];
        edits.iter().any(|other| {
            let is_its_file = endings.iter().any(|ending| other.path.ends_with(ending));
            (is_its_file && other.after.is_empty())
                || (declares(&other.after, name) && !declares(&other.before, name))
        })
    };
    test_modules(&edit.before)
        .into_iter()
        .filter(|(_, name)| !declares(&edit.after, name) && !has_moved(name))
        .map(|(line, name)| {
            Finding::new(
                &edit.path,
                line,
                Kind::Deselected,
                &format!("the removal of mod {name}"),
            )
        })
        .collect()
}
