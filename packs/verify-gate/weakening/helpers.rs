//! What the helper functions in a file mean for the tests that use them.

use std::collections::{HashMap, HashSet};

use super::cases::{Case, MAX_SHARED_SKIPS, TestFile};
use super::counts;
use super::source::{Language, Token};

pub(super) fn apply(file: &mut TestFile, language: Language) {
    // In Python, such a name is mostly a fixture's, whose assertions are about the set-up.
    if language != Language::Python {
        count_names_as_calls(file);
    }
    give_skips_to_callers(file);
    guard_what_is_swallowed(file);
}

fn names_of(helpers: &[Case], is_wanted: impl Fn(&Case) -> bool) -> HashSet<&str> {
    let wanted = helpers.iter().filter(|it| is_wanted(it));
    wanted.map(|it| it.name.as_str()).collect()
}

/// A test may hand a helper to its runner, as in `test("adds", checkSum, 1, 2)`.
fn count_names_as_calls(file: &mut TestFile) {
    let asserting = names_of(&file.helpers, |it| !it.assertions.is_empty());
    for case in &mut file.cases {
        let named = case.body.iter().filter_map(Token::word);
        case.calls
            .extend(named.filter(|it| asserting.contains(it)).map(String::from));
    }
}

/// A skip holds for its whole group, unless it is in a helper that only some tests call.
fn give_skips_to_callers(file: &mut TestFile) {
    let namesakes = counts(file.helpers.iter().map(|it| &it.name));
    let called: HashSet<_> = file.cases.iter().flat_map(|it| &it.calls).collect();
    let is_set_up = |name: &str| name.to_lowercase().replace('_', "").starts_with("setup");
    let skipping = file
        .helpers
        .iter()
        .filter(|it| called.contains(&it.name) && namesakes[&it.name] == 1 && !is_set_up(&it.name));
    let skips: HashMap<_, _> = skipping.map(|it| (&it.name, &it.skips)).collect();
    let of_callers: HashSet<_> = skips.values().copied().flatten().collect();
    for case in &mut file.cases {
        case.skips.retain(|line| !of_callers.contains(line));
        let own = case.calls.iter().filter_map(|it| skips.get(it));
        case.skips
            .extend(own.copied().flatten().take(MAX_SHARED_SKIPS));
    }
}

fn guard_what_is_swallowed(file: &mut TestFile) {
    let swallowing = names_of(&file.helpers, |it| it.swallows);
    for case in &mut file.cases {
        for assertion in &mut case.assertions {
            let mut around = case.decorators.iter().chain(&assertion.within);
            assertion.guards += usize::from(around.any(|it| swallowing.contains(it.as_str())));
        }
    }
}
