//! Text alone cannot tell a test that followed new code from one that was put out of the way.
//! What can is whether it was failing.

use std::cell::OnceCell;

use super::Finding;
use super::source::{parts, terms};
use crate::shared::record::FailedTests;

/// The tests that were seen to fail. They are looked up only when a finding depends on them.
pub(crate) struct Failing<'a> {
    look_up: &'a dyn Fn() -> FailedTests,
    tests: OnceCell<FailedTests>,
    /// The words of each name, a name a line.
    spelled: OnceCell<String>,
}

impl<'a> Failing<'a> {
    pub fn new(look_up: &'a dyn Fn() -> FailedTests) -> Self {
        Self {
            look_up,
            tests: OnceCell::new(),
            spelled: OnceCell::new(),
        }
    }

    /// Outside a session, no run was seen.
    pub fn none() -> Self {
        Self::new(&|| FailedTests::Named([].into()))
    }

    /// Turns a notice that gives the benefit of the doubt into a block, if its test was failing.
    pub(super) fn harden(&self, finding: &mut Finding) {
        let Some(harder) = finding.kind_if_failing() else {
            return;
        };
        let mut names = finding.alias.iter().chain([&finding.subject]);
        if names.any(|it| self.include(&finding.path, it)) {
            finding.kind = harder;
        }
    }

    fn include(&self, path: &str, test: &str) -> bool {
        let FailedTests::Named(names) = self.tests.get_or_init(self.look_up) else {
            return true;
        };
        let spelled = self
            .spelled
            .get_or_init(|| names.iter().map(|it| spell(it) + "\n").collect());
        // A runner fills in what follows a placeholder, and a long title was cut short.
        let fixed = test.split(['%', '$', '{', '…']).next().unwrap_or_default();
        let wanted = spell(fixed);
        let wanted = if fixed == test {
            &wanted
        } else {
            wanted.trim_end()
        };
        // A file that cannot be loaded fails under its own name.
        let mut endings = path
            .match_indices('/')
            .map(|(at, _)| &path[at + 1..])
            .chain([path]);
        (!names.is_empty() && spelled.contains(wanted)) || endings.any(|it| names.contains(it))
    }
}

/// The words of a name, each between spaces, so that "adds up" is found in `Cart#test_adds_up`.
fn spell(name: &str) -> String {
    let words = terms(name).flat_map(parts);
    words.fold(" ".to_owned(), |all, word| all + &word + " ")
}
