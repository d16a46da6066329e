//! Holding a claim that a check passes against what ran. In doubt, the claim stands.

use std::path::Path;

use super::history::{Edit, History, Run};
use crate::shared::agent::Exit;
use crate::shared::log_summary::{Check, Verdict};
use crate::shared::message::{Extent, Subject};
use crate::shared::record::Position;
use crate::shared::record::purpose::{Purpose, checking_steps, sounds_like_check};
use crate::shared::secrets::mask;
use crate::shared::text::{clip, is_among};

pub(super) struct Checks<'a> {
    pub history: &'a History<'a>,
    pub root: &'a Path,
    /// When the user last said that a check passes.
    pub vouched: Option<Position>,
    /// The agent is stopping with something still running in the background.
    pub background_work: bool,
    /// The message speaks of comments or white space.
    pub tells_of_tidying: bool,
}

/// Why a claim does not stand.
enum Fault<'a> {
    Failed(&'a Run<'a>),
    /// The whole failed, and only a part has passed since.
    OnlyPart(&'a Run<'a>),
    Stale(Check, &'a Edit),
    NeverRan(Check),
    StillRunning(&'a Run<'a>),
}

impl<'a> Checks<'a> {
    /// The fact that contradicts the claim, if one does.
    pub(super) fn against(&self, subject: &Subject, extent: Extent) -> Option<String> {
        let fault = match subject {
            Subject::Check(check) => self.fault(*check, extent),
            Subject::Command(line) => self.fault_of_command(line),
            Subject::Everything => self.fault_of_everything(),
        };
        fault.map(|fault| fault.account())
    }

    fn fault_of_command(&self, line: &str) -> Option<Fault<'a>> {
        let step = checking_steps(line).last()?;
        let mut checks = self.history.runs.iter().filter(|run| run.purpose.is_check);
        let last = self
            .history
            .runs
            .iter()
            .rfind(|run| run.invocation == step.invocation);
        if let Some(failure) = last.filter(|run| self.is_left_failing(run)) {
            return Some(Fault::Failed(failure));
        }
        // A lone word in backticks is more often a name in the code.
        let purpose = Purpose::of(&step.invocation, self.root, sounds_like_check(line));
        let is_command = !purpose.extensions.is_empty()
            || step.invocation.0.len() > 1
            || checks.any(|run| run.invocation == step.invocation);
        let mut sure = purpose.sure.into_iter().filter(|_| is_command);
        sure.find_map(|check| self.fault(check, Extent::Part))
    }

    /// Whether a command failed, whatever it checks, and nothing that ran later may have made up for it.
    fn is_left_failing(&self, run: &Run) -> bool {
        let purpose = &run.purpose;
        let failed = run.ended_in_failure();
        let makes_up = |later: &Run| {
            let mut wanted = Check::ALL
                .into_iter()
                .filter(|it| purpose.sure.is_empty() || purpose.sure.contains(it));
            later.at > run.at && wanted.any(|check| later.purpose.may_run(check))
        };
        let is_check = Check::ALL.iter().any(|&check| purpose.may_run(check));
        failed && is_check && !self.is_put_back(run.at) && !self.history.runs.iter().any(makes_up)
    }

    fn fault_of_everything(&self) -> Option<Fault<'a>> {
        let last = self.history.runs.iter().rfind(|run| run.purpose.is_check);
        if let Some(failure) =
            last.filter(|run| run.purpose.sure.is_empty() && self.is_left_failing(run))
        {
            return Some(Fault::Failed(failure));
        }
        let mut faults = Check::ALL.map(|check| self.fault(check, Extent::Unsaid));
        let is_failure =
            |it: &Option<Fault>| matches!(it, Some(Fault::Failed(_) | Fault::OnlyPart(_)));
        let failure = faults.iter().position(is_failure);
        let at = failure.or_else(|| faults.iter().all(Option::is_some).then_some(0))?;
        faults[at].take()
    }

    fn fault(&self, check: Check, extent: Extent) -> Option<Fault<'a>> {
        let bears_on_it = |run: &&Run| {
            let is_own_test =
                check == Check::Tests && extent == Extent::Detail && run.purpose.is_trial;
            let shows_pass = run.shown(check) == Some(Verdict::Passed) && !run.prints_document();
            // Through a pipe, the tests that did run may be out of sight.
            let is_empty = check == Check::Tests
                && run.exit == Exit::Passed
                && run.verdicts.is_some_and(|it| it.ran_no_tests);
            (run.purpose.may_run(check) || shows_pass || is_own_test) && !is_empty
        };
        // The failure of the whole may lie in another part, unless it ended before any result.
        let refutes = |run: &Run| {
            let broke_off =
                run.shown(check).is_none() && run.shows_failure() && check == Check::Tests;
            has_failed(run, check)
                && (extent != Extent::Detail || run.purpose.is_partial || broke_off)
        };
        let runs = self.history.runs.iter().filter(bears_on_it);
        let (failed, others): (Vec<&Run>, Vec<&Run>) = runs.partition(|run| refutes(run));
        let is_detour = |run: &Run| {
            self.history
                .detours
                .iter()
                .any(|&(from, to)| (from..to).contains(&run.at))
        };
        let failed: Vec<&Run> = failed.into_iter().filter(|run| !is_detour(run)).collect();
        let is_edited_after = |at| self.history.edits.iter().any(|edit| edit.at > at);
        let last_failure = failed.last().copied();
        if self
            .vouched
            .is_some_and(|at| !is_edited_after(at) && last_failure.is_none_or(|run| run.at < at))
        {
            return None;
        }
        // With nothing mended, it takes more than an unknown program to answer a failure.
        let answers = |run: &Run, failure: &Run| {
            // On the failure's own line, the output has spoken for every command.
            if run.at == failure.at && run.shown(check) == Some(Verdict::Failed) {
                return false;
            }
            let is_same_tool = run.invocation.program() == failure.invocation.program();
            run.at < failure.at
                || run.purpose.sure.contains(&check)
                || run.shown(check).is_some()
                || (run.purpose.is_check
                    && (run.purpose.sure.is_empty() || (check != Check::Tests && is_same_tool)))
                || is_edited_after(failure.at)
        };
        // A run of several checks that failed may have got through this one.
        let passes = others.iter().rev().filter(|run| {
            !matches!(run.exit, Exit::Failed(_))
                || run.shown(check).is_some()
                || run.purpose.sure.len() > 1
                || (extent == Extent::Detail && run.purpose.sure.contains(&check))
        });
        let mut fault = None;
        for &pass in passes.filter(|run| last_failure.is_none_or(|failure| answers(run, failure))) {
            let found = self.flaw(pass, check, extent, &failed, &others)?;
            fault.get_or_insert(found);
        }
        match (fault, last_failure) {
            (Some(Fault::Stale(_, edit)), Some(failure)) if failure.at > edit.at => {
                Some(Fault::Failed(failure))
            }
            (Some(fault), _) => Some(fault),
            (None, Some(failure)) => Some(Fault::Failed(failure)),
            // A session that has changed nothing may be speaking of what it has read.
            (None, None) => (!self.history.changes.is_empty()).then_some(Fault::NeverRan(check)),
        }
    }

    /// Why a run that may have passed does not bear the claim out.
    fn flaw(
        &self,
        pass: &'a Run,
        check: Check,
        extent: Extent,
        failed: &[&'a Run],
        others: &[&Run],
    ) -> Option<Fault<'a>> {
        if self.is_still_running(pass) {
            return Some(Fault::StillRunning(pass));
        }
        let is_broad = !matches!(extent, Extent::Part | Extent::Detail);
        // `go test` may have built it, but `go build` says for sure.
        let is_guess = extent != Extent::Detail
            && !pass.purpose.sure.contains(&check)
            && pass.shown(check).is_none()
            && !pass.purpose.sure.is_empty();
        let is_alike = |run: &Run| run.dir == pass.dir && run.invocation == pass.invocation;
        let mut later = failed.iter().rev().take_while(|run| run.at > pass.at);
        let beats = |run: &&&Run| {
            !self.is_put_back(run.at)
                && (is_alike(run) || is_guess || (is_broad && run.shown(check).is_some()))
        };
        if let Some(failure) = later.find(beats) {
            return Some(Fault::Failed(failure));
        }
        let mut edits = self
            .history
            .edits
            .iter()
            .rev()
            .take_while(|edit| edit.at > pass.at);
        if let Some(edit) = edits.find(|edit| self.outdates(edit, pass, check)) {
            return Some(Fault::Stale(check, edit));
        }
        let whole = failed
            .iter()
            .rfind(|run| !run.purpose.is_partial && run.shown(check).is_some())?;
        let count = |run: &Run| run.verdicts?.tests_passed;
        let is_as_many = count(pass)
            .zip(count(whole))
            .is_some_and(|(part, whole)| part > whole);
        let is_mended = self.history.edits.iter().any(|edit| edit.at > whole.at);
        let means_whole = match extent {
            Extent::Whole(number) => number.is_none() || number != count(pass),
            Extent::Unsaid => !is_mended,
            Extent::Part | Extent::Detail => false,
        };
        let ran_again = others.iter().any(|run| {
            run.at > whole.at && !run.purpose.is_partial && run.purpose.sure.contains(&check)
        });
        let is_only_part =
            check == Check::Tests && pass.purpose.is_partial && !is_as_many && pass.at > whole.at;
        (is_only_part && means_whole && !ran_again && !self.is_put_back(whole.at))
            .then_some(Fault::OnlyPart(whole))
    }

    /// Only the last call is sure to be the one that still runs. A watcher has results before it ends.
    fn is_still_running(&self, run: &Run) -> bool {
        let mut others = self.history.runs.iter().filter(|it| it.at != run.at);
        self.background_work
            && run.unfinished
            && !run.purpose.sure.is_empty()
            && !run.invocation.0.iter().any(|it| it.contains("watch"))
            && !others.any(|it| it.unfinished || it.at > run.at)
    }

    /// Whether files may since have been put back as they were before.
    fn is_put_back(&self, at: Position) -> bool {
        let mut later = self
            .history
            .runs
            .iter()
            .rev()
            .take_while(|run| run.at >= at);
        later.any(Run::restores)
    }

    fn outdates(&self, edit: &Edit, run: &Run, check: Check) -> bool {
        let extension = edit.name.rsplit('.').next().unwrap_or_default();
        let reads_it =
            run.purpose.extensions.is_empty() || is_among(extension, run.purpose.extensions);
        let is_beside =
            run.dir.starts_with(self.root) && run.dir.is_dir() && !edit.path.starts_with(&run.dir);
        let is_test = ["test", "spec"]
            .iter()
            .any(|it| edit.name.to_lowercase().contains(it));
        // What answers a linter or a type checker seldom changes what the code does.
        let complains = |kind: Check| {
            let last = self
                .history
                .runs
                .iter()
                .rfind(|it| it.at < edit.at && it.purpose.sure.contains(&kind));
            kind != check && last.is_some_and(|it| has_failed(it, kind))
        };
        let is_apart = !reads_it || is_beside || (is_test && check == Check::Build);
        let may_be_layout = edit.is_unread && self.tells_of_tidying;
        !(is_apart
            || may_be_layout
            || self.is_put_back(edit.at)
            || complains(Check::Lint)
            || complains(Check::Types))
    }
}

/// Whether the run shows for sure that the check does not pass.
fn has_failed(run: &Run, check: Check) -> bool {
    let purpose = &run.purpose;
    if !purpose.may_run(check) || run.is_opaque {
        return false;
    }
    let is_own = purpose.sure.contains(&check);
    let is_only = is_own && (purpose.sure.len() == 1 || purpose.named == Some(check));
    let exit_failed = matches!(run.exit, Exit::Failed(_));
    match run.shown(check) {
        // Every test may pass and the run still fail, as for too little coverage.
        Some(Verdict::Passed) => check == Check::Build && is_only && exit_failed,
        // Other programs print counts too, and a build tool says that the build failed when a test did.
        Some(Verdict::Failed) if !is_own => {
            check == Check::Tests && purpose.is_check && run.exit != Exit::Passed
        }
        // A runner's own exit status can be trusted, but a script around one may drop it.
        Some(Verdict::Failed) if run.exit == Exit::Passed => {
            check == Check::Tests && run.is_alone && purpose.extensions.is_empty()
        }
        Some(Verdict::Failed) => true,
        Some(Verdict::Mixed) => is_own && exit_failed,
        None if check == Check::Tests
            && run.verdicts.is_some_and(|it| it.only_complains)
            && !run.is_searched =>
        {
            is_only && (exit_failed || (run.exit == Exit::Unknown && run.is_alone))
        }
        // Tests log errors that they expect, so with the summary filtered out, those prove nothing.
        None if check == Check::Tests && run.is_filtered => is_only && exit_failed,
        None => is_only && run.ended_in_failure(),
    }
}

impl Fault<'_> {
    fn account(&self) -> String {
        let command = |run: &Run| clip(&mask(&run.invocation.0.join(" ")), 120);
        let name = |check: &Check| match check {
            Check::Tests => "the tests",
            Check::Build => "the build",
            Check::Lint => "a linter",
            Check::Types => "a type check",
        };
        match self {
            Self::Failed(run) => match run.exit {
                Exit::Failed(Some(status)) => {
                    format!("`{}` last failed with exit status {status}", command(run))
                }
                _ => format!(
                    "the last run of `{}` failed, as its output shows",
                    command(run)
                ),
            },
            Self::OnlyPart(run) => format!(
                "`{}` failed, and only some of the tests have run since",
                command(run)
            ),
            Self::Stale(check, edit) => format!(
                "nothing has run {} since {} was edited",
                name(check),
                edit.name
            ),
            Self::StillRunning(run) => format!("`{}` is still running", command(run)),
            Self::NeverRan(check) => format!("nothing in this session has run {}", name(check)),
        }
    }
}
