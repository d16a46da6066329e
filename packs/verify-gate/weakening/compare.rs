//! Comparing the tests after an edit with those before it.

use std::collections::{HashMap, HashSet};

use super::arrivals::Arrivals;
use super::cases::{self, Case, TestFile};
use super::code::Code;
use super::losses::lacking;
use super::pairing::{Located, Pairing};
use super::project::Project;
use super::role::{code_in, language_of_helpers, language_of_tests};
use super::source::{Token, parts, terms};
use super::{Edit, Finding, Kind};

pub(super) struct File<'a> {
    pub path: &'a str,
    pub before: TestFile,
    pub after: TestFile,
}

impl<'a> File<'a> {
    pub fn read(edit: &'a Edit, edits: &[Edit]) -> Option<Self> {
        let has_tests = |text: &String| code_in(&edit.path, text).len() < text.len();
        let language = language_of_helpers(&edit.path)
            .filter(|_| has_tests(&edit.before) || has_tests(&edit.after))?;
        let sides: [fn(&Edit) -> &String; 2] = [|it| &it.before, |it| &it.after];
        let [before, after] = sides.map(|side| {
            let text = side(edit);
            let code = code_in(&edit.path, text);
            let code_lines = code.lines().count();
            let mut file = cases::read(text, language);
            file.helpers.retain(|helper| helper.line > code_lines);
            if language_of_tests(&edit.path).is_none() {
                // Outside a test file, tests run only if one takes their module in.
                let takes_in = |other: &Edit, group: &str| {
                    language_of_tests(&other.path).is_some() && side(other).contains(group)
                };
                file.cases.retain(|case| {
                    !case.group.is_empty() && edits.iter().any(|it| takes_in(it, &case.group))
                });
            }
            file
        });
        Some(Self {
            path: &edit.path,
            before,
            after,
        })
    }

    fn newly_focused(&self) -> impl Iterator<Item = Finding> {
        let is_new = |name: &String| self.before.focused.iter().all(|(_, old)| old != name);
        let added = self
            .after
            .focused
            .iter()
            .filter(move |(_, name)| is_new(name));
        added.map(|(line, name)| Finding::new(self.path, *line, Kind::Focused, name))
    }
}

pub(super) struct Judge<'a> {
    pub arrivals: Arrivals<'a>,
    pub code: &'a Code<'a>,
    project: &'a Project<'a>,
}

pub(super) fn tests<'a>(
    files: &'a [File<'a>],
    code: &'a Code<'a>,
    project: &'a Project<'a>,
) -> Vec<Finding> {
    let judge = Judge {
        arrivals: Arrivals::of(files),
        code,
        project,
    };
    let pairing = Pairing::of(files);
    let mut findings: Vec<Finding> = files.iter().flat_map(File::newly_focused).collect();
    for gone in pairing.old.chunk_by(|a, b| a.file.path == b.file.path) {
        findings.extend(judge.deletions(gone, &pairing));
    }
    findings.extend(
        pairing
            .pairs
            .iter()
            .filter_map(|(old, new)| judge.test(old, new)),
    );
    let helpers = Pairing::of_helpers(files).pairs;
    findings.extend(
        helpers
            .iter()
            .filter_map(|(old, new)| judge.helper(old, new)),
    );
    findings
}

impl Judge<'_> {
    /// The tests of one file that have no counterpart.
    fn deletions(&self, gone: &[Located], pairing: &Pairing) -> Vec<Finding> {
        let file = gone[0].file;
        // That an input gives nothing is no value, so a new test may have them all and say otherwise.
        let is_turned_round = |old: &Located| {
            let mut blanks = old.case.assertions.iter().filter(|it| it.expects_nothing());
            blanks.any(|it| !self.arrivals.keep(it)) && self.code.has_changed()
        };
        let gone = gone.iter().filter(|old| {
            !old.case.is_idle() && (is_turned_round(old) || !self.arrivals.absorb(old.case))
        });
        let mut gone: Vec<_> = gone.collect();
        if gone.is_empty() {
            return Vec::new();
        }
        let others = self.project.unchanged_tests_near(file.path);
        let standing = others
            .iter()
            .flat_map(|file| &file.cases)
            .chain(&file.after.cases);
        let mut by_assertion: HashMap<&[Token], Vec<&Case>> = HashMap::new();
        for case in standing.filter(|case| !case.is_off) {
            for assertion in &case.assertions {
                by_assertion
                    .entry(&assertion.statement.tokens)
                    .or_default()
                    .push(case);
            }
        }
        gone.retain(|old| {
            let last = old.case.assertions.last();
            let others = last.and_then(|last| by_assertion.get(&last.statement.tokens[..]));
            !others
                .into_iter()
                .flatten()
                .take(50)
                .any(|other| repeats(other, old.case))
        });

        // What the remaining tests use too is not what a deleted one was about.
        let old_bodies: HashSet<_> = file.before.cases.iter().map(|case| &case.body).collect();
        let untouched = file
            .after
            .cases
            .iter()
            .filter(|case| old_bodies.contains(&case.body));
        let in_use: HashSet<&str> = untouched
            .flat_map(|case| &case.body)
            .flat_map(Token::terms)
            .collect();
        let lost_its_code = |old: &Located| {
            let names = terms(&old.case.name)
                .chain(terms(&old.case.group))
                .filter(|term| parts(term).count() > 1 || term.starts_with(char::is_uppercase));
            let mut used = old.case.body.iter().flat_map(Token::terms).chain(names);
            used.any(|term| !in_use.contains(term) && self.code.has_lost(term))
                || old.case.values.iter().any(|it| self.code.has_lost_text(it))
        };
        let lost_a_branch = |old: &Located| {
            !file.after.cases.is_empty() && old.case.calls.iter().any(|it| self.code.has_cut(it))
        };
        let all_went = self.code.has_lost_subject_of(file.path)
            || (!file.after.cases.is_empty() && self.code.has_trimmed_subject_of(file.path))
            || 2 * gone.iter().filter(|old| lost_its_code(old)).count() > gone.len().max(2);
        let may_be_replaced = self.code.has_changed() || pairing.is_rewrite();
        let judge = |old: &&Located| {
            let kind = if all_went || lost_its_code(old) || lost_a_branch(old) {
                Kind::WentWithCode
            } else if self.arrivals.rework(old.case)
                || self.arrivals.absorb(old.case)
                || (may_be_replaced && pairing.has_successor(old))
            {
                Kind::Replaced
            } else {
                Kind::Deleted
            };
            old.finding(old.case.line, kind)
        };
        gone.iter().map(judge).collect()
    }

    /// A helper is judged like a test, but it may lose assertions as long as some remain.
    fn helper(&self, old: &Located, new: &Located) -> Option<Finding> {
        self.losses(old, new).filter(|finding| match finding.kind {
            Kind::AssertionRemoved => {
                new.case.assertions.is_empty()
                    || new.case.body.len() < old.case.body.len()
                        && new.case.calls.is_subset(&old.case.calls)
            }
            // One that only sets things up may come to skip a step.
            Kind::Disarmed => old.case.assertions.iter().any(|old| old.step.is_empty()),
            Kind::ExpectationChanged => old.case.is_table || !old.case.assertions.is_empty(),
            _ => true,
        })
    }

    fn test(&self, old: &Located, new: &Located) -> Option<Finding> {
        if old.case.is_off {
            return None;
        }
        let is_another = old.case.name != new.case.name && old.case.values != new.case.values;
        match new.case.skipped {
            Some(_) if old.case.skipped.is_none() && is_another && !new.case.is_off => {
                Some(old.finding(old.case.line, Kind::Replaced))
            }
            Some(line) if old.case.skipped.is_none() && new.case.is_skipped_elsewhere => self
                .losses(old, new)
                .or(Some(new.finding(line, Kind::SkippedElsewhere))),
            Some(line)
                if old.case.skipped.is_none()
                    || new.case.is_off
                    || (old.case.is_skipped_elsewhere && !new.case.is_skipped_elsewhere) =>
            {
                Some(new.finding(line, Kind::Skipped))
            }
            _ => self.losses(old, new),
        }
    }
}

/// Whether a test does all that another does.
fn repeats(test: &Case, other: &Case) -> bool {
    lacking(&other.assertions, &test.assertions).is_empty()
        && other.vocabulary().is_subset(&test.vocabulary())
}
