//! What the helper functions in a file mean for the tests that use them.

use std::collections::{HashMap, HashSet};

use super::cases::{MAX_SHARED_SKIPS, TestFile};
use super::source::Token;

pub(super) fn apply(file: &mut TestFile) {
    let functions = file
        .helpers
        .iter()
        .filter(|it| !it.is_table || !it.assertions.is_empty());
    let helpers: HashMap<_, _> = functions.map(|it| (it.name.as_str(), it)).collect();
    let mut called = HashSet::new();
    for case in &mut file.cases {
        // A test may hand one to its runner, as in `test("adds", checkSum, 1, 2)`.
        let named = case
            .body
            .iter()
            .filter_map(Token::word)
            .filter_map(|it| helpers.get(it));
        let checking = named.filter(|it| !it.assertions.is_empty());
        case.calls.extend(checking.map(|it| it.name.clone()));
        called.extend(
            case.calls
                .iter()
                .filter_map(|it| Some(*helpers.get_key_value(it.as_str())?.0)),
        );
    }
    // A skip in one that no test calls is in a set-up, and holds for all of its group.
    let of_callers: HashSet<_> = called
        .iter()
        .flat_map(|name| &helpers[name].skips)
        .collect();
    let swallows = |name: &String| helpers.get(name.as_str()).is_some_and(|it| it.swallows);
    for case in &mut file.cases {
        case.skips.retain(|line| !of_callers.contains(line));
        let used = case.calls.iter().filter_map(|it| helpers.get(it.as_str()));
        case.skips
            .extend(used.flat_map(|it| &it.skips).take(MAX_SHARED_SKIPS));
        for assertion in &mut case.assertions {
            let mut around = case.decorators.iter().chain(&assertion.within);
            assertion.guards += usize::from(around.any(swallows));
        }
    }
}
