//! Comparing the tests after an edit with those before it.

use super::arrivals::Arrivals;
use super::cases::{self, TestFile};
use super::code::Code;
use super::doubt::{Doubts, excuse_in_overhaul};
use super::losses::lacking;
use super::pairing::{Located, Pairing};
use super::project::Project;
use super::role::{code_in, language_of_helpers, language_of_tests};
use super::skips::Reach;
use super::{Edit, Finding, Kind, counts};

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
        let [mut before, mut after] = [&edit.before, &edit.after].map(|text| {
            let code_lines = code_in(&edit.path, text).lines().count();
            let mut file = cases::read(text, language);
            file.helpers.retain(|helper| helper.line > code_lines);
            file
        });
        let is_shared = [&edit.before, &edit.after]
            .iter()
            .any(|it| it.contains("shared_examples"));
        if language_of_tests(&edit.path).is_none() && !is_shared {
            // Outside a test file, a function such as `test_client` may be no test.
            let (tests, others): (Vec<_>, Vec<_>) = std::mem::take(&mut before.cases)
                .into_iter()
                .partition(|case| !case.group.is_empty() && !case.assertions.is_empty());
            // A runner may not look there, so a test that arrives counts only if its class was
            // already in such a file, or a test file takes it in.
            let takes_in = |other: &Edit, group: &str| match language_of_tests(&other.path) {
                Some(_) => other.after.contains(group),
                None => other.before.contains(group),
            };
            let [known, ignored] = [&tests, &others].map(|it| counts(it.iter().map(|it| &it.name)));
            after.cases.retain(|case| {
                let has_arrived = !case.group.is_empty() && !ignored.contains_key(&case.name);
                known.contains_key(&case.name)
                    || (has_arrived && edits.iter().any(|it| takes_in(it, &case.group)))
            });
            before.cases = tests;
        }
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
    pub project: &'a Project<'a>,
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
    let doubts = Doubts::new(&pairing, code);
    let mut findings = Vec::new();
    for gone in pairing.old.chunk_by(|a, b| a.file.path == b.file.path) {
        findings.extend(judge.deletions(gone, &pairing, &doubts));
    }
    let pairs = pairing.pairs.iter();
    let (hollowed, others): (Vec<_>, Vec<_>) =
        pairs.partition(|(old, new)| new.case.is_hollower_than(old.case));
    let judge_pair = |(old, new): &&(Located, Located)| {
        let alias = (old.case.name != new.case.name).then(|| old.case.name.clone());
        Some(Finding {
            alias,
            ..judge.test(old, new)?
        })
    };
    findings.extend(others.iter().filter_map(|pair| {
        let mut finding = judge_pair(pair)?;
        if finding.is_loss()
            && let Some(kind) = doubts.of_part(pair.0.case, pair.1.case)
        {
            finding.kind = kind;
        }
        Some(finding)
    }));
    let reworded = others
        .iter()
        .filter(|(old, new)| !lacking(&old.case.assertions, &new.case.assertions).is_empty());
    let changed = pairing.old.iter().chain(reworded.map(|(_, new)| new));
    excuse_in_overhaul(&mut findings, &counts(changed.map(|it| it.file.path)));
    findings.extend(hollowed.iter().filter_map(judge_pair));
    findings.extend(files.iter().flat_map(File::newly_focused));
    let helpers = Pairing::of_helpers(files).pairs;
    findings.extend(
        helpers
            .iter()
            .filter_map(|(old, new)| judge.helper(old, new, &doubts)),
    );
    findings
}

impl Judge<'_> {
    /// A helper is judged like a test, but it may lose assertions as long as some remain.
    fn helper(&self, old: &Located, new: &Located, doubts: &Doubts) -> Option<Finding> {
        let calls_overload = || {
            let name = &new.case.name;
            let mut others = new
                .file
                .after
                .helpers
                .iter()
                .filter(|it| it.line != new.case.line);
            new.case.count(name) > old.case.count(name)
                && others.any(|it| it.name == *name && !it.assertions.is_empty())
        };
        let mut loss = self.losses(old, new).filter(|finding| match finding.kind {
            Kind::AssertionRemoved if calls_overload() => false,
            Kind::AssertionRemoved => {
                new.case.assertions.is_empty()
                    || new.case.body.len() < old.case.body.len()
                        && new.case.calls.is_subset(&old.case.calls)
            }
            // One that only sets things up may come to skip a step.
            Kind::Disarmed | Kind::SkippedIfUnsupported => {
                old.case.assertions.iter().any(|old| old.step.is_empty())
            }
            Kind::ExpectationChanged => old.case.is_table || !old.case.assertions.is_empty(),
            _ => true,
        })?;
        if loss.is_loss()
            && !new.case.is_hollower_than(old.case)
            && doubts.may_have_followed_code(new.case)
        {
            loss.kind = Kind::LostWithChange;
        }
        Some(loss.about_any_test())
    }

    fn test(&self, old: &Located, new: &Located) -> Option<Finding> {
        let was_dead = old.case.assertions.is_empty() && old.case.idle_assertions > 0;
        if old.case.is_idle() || (was_dead && new.case.is_off()) {
            return None;
        }
        let is_another = old.case.name != new.case.name && old.case.values != new.case.values;
        match new.case.skipped {
            Some(_) if old.case.skipped.is_none() && is_another && !new.case.is_off() => {
                Some(old.finding(old.case.line, Kind::Replaced))
            }
            // It expects the panic that it used to catch.
            Some((_, line))
                if new.case.expects_panic()
                    && new.case.count("catch_unwind") < old.case.count("catch_unwind") =>
            {
                Some(new.finding(line, Kind::ExpectationChanged))
            }
            // New code may refuse what it used to accept.
            Some((_, line)) if new.case.expects_panic() && self.code.has_gained_refusal() => {
                let is_new = !old.case.expects_panic();
                let changed = is_new.then(|| new.finding(line, Kind::ExpectationChanged));
                changed.or_else(|| self.losses(old, new))
            }
            // A condition was only put another way.
            Some(_)
                if old.case.is_conditional()
                    && !new.case.is_conditional()
                    && !new.case.is_off() =>
            {
                self.losses(old, new)
            }
            Some((reach, line))
                if Some(reach) > old.case.skip_reach().map(Reach::at_most)
                    && !new.case.only_skips_new_subtests(old.case) =>
            {
                let kind = match reach {
                    Reach::Elsewhere => Kind::SkippedElsewhere,
                    Reach::Unsupported => Kind::SkippedIfUnsupported,
                    Reach::Circumstantial if self.code.is_reworked() => Kind::SkippedIfUnsupported,
                    Reach::Circumstantial | Reach::Sometimes | Reach::Always => {
                        return Some(new.finding(line, Kind::Skipped));
                    }
                };
                // A milder notice must not hide a skip that a failure would turn into a block.
                let loss = self.losses(old, new);
                let loss = loss.filter(|it| reach == Reach::Elsewhere || it.lowers_the_bar());
                loss.or(Some(new.finding(line, kind)))
            }
            _ => self
                .losses(old, new)
                .or_else(|| self.narrowed_build(old, new)),
        }
    }

    /// A test that now needs something of a build. A feature that was made up for it is a way to skip it.
    fn narrowed_build(&self, old: &Located, new: &Located) -> Option<Finding> {
        // A test that moved may have stood under the same condition, set on its module elsewhere.
        if old.file.path != new.file.path {
            return None;
        }
        let was_there = |name: &str| old.case.build_conditions.iter().any(|it| it.name == name);
        let conditions = new.case.build_conditions.iter();
        let mut added = conditions.filter(|it| !was_there(&it.name));
        match added
            .clone()
            .find(|it| self.code.has_idle_feature(&it.name))
        {
            Some(made_up) => Some(new.finding(made_up.line, Kind::Skipped)),
            None => Some(new.finding(added.next()?.line, Kind::SkippedElsewhere)),
        }
    }
}
