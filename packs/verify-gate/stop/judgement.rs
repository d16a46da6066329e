//! Judging one stop in one tree: what changed, which checks are due, and what is kept for later.

use std::collections::{BTreeSet, HashSet};

use anyhow::Context as _;

use super::{Case, Grade, Ruling};
use crate::shared::agent::Event;
use crate::shared::pack::Context;
use crate::shared::record::{Author, Position};
use crate::shared::state::StateDir;
use crate::shared::worktree::{Changes, Snapshot};
use crate::verify_gate::check::Check;
use crate::verify_gate::config::{Config, When};
use crate::verify_gate::planning;
use crate::verify_gate::runner::CheckRunner;
use crate::verify_gate::trees::{Standing, Trees};
use crate::verify_gate::turn::{Start, Turn};

pub(super) struct Judgement<'a> {
    pub case: Case<'a>,
    pub event: &'a Event,
    pub context: &'a Context,
    pub config: &'a Config,
    began: Position,
    pub runner: CheckRunner<'a>,
    pub ran_out_of_time: bool,
    /// The files that only another session in the same tree has changed, from the project's root.
    pub changed_by_others: HashSet<String>,
    pub checks: Vec<Check>,
    pub turn: Turn,
    pub standing: Standing,
    /// The definitions of the checks that passed at this stop.
    pub passed: BTreeSet<String>,
    pub ruling: &'a mut Ruling,
}

impl<'a> Judgement<'a> {
    pub fn new(
        case: Case<'a>,
        context: &'a Context,
        config: &'a Config,
        checks: Vec<Check>,
        turn: Turn,
        ruling: &'a mut Ruling,
    ) -> Self {
        let session = &case.event.session_id;
        Self {
            case,
            event: case.event,
            context,
            config,
            began: context.record(session).end(),
            runner: CheckRunner::new(context, Some(session), case.allowance),
            ran_out_of_time: false,
            changed_by_others: HashSet::new(),
            checks,
            turn,
            standing: case.trees.0.get(&context.root).cloned().unwrap_or_default(),
            passed: BTreeSet::new(),
            ruling,
        }
    }

    /// Decides, and keeps the turn in `folder`.
    pub fn deliver(mut self, folder: &StateDir) -> anyhow::Result<()> {
        self.decide()?;
        if let Err(error) = self.save(folder) {
            // Blocks that cannot be counted would never end, so there is only one.
            if let Some(reason) = self.ruling.block.take_if(|_| self.case.stop.after_block) {
                let headline = reason.lines().next().unwrap_or_default();
                let notice = format!("The agent was let go in spite of this: {headline}");
                self.ruling.tell(Grade::Red, notice);
            }
            self.ruling.could_not("keep its state", error);
        }
        Ok(())
    }

    fn is_main(&self) -> bool {
        self.event.subagent_id.is_none()
    }

    fn decide(&mut self) -> anyhow::Result<()> {
        let judged = self.runner.live.clone();
        let is_idle = self.turn.wrote(self.event, self.context) == Some(false)
            && !self.turn.is_unjudged()
            && !self.standing.is_open;
        let changes = self.changes();
        if !is_idle {
            self.report_blindness(changes.as_ref().err());
        }
        let changes = changes.ok();
        let (mut due, mut owed): (Vec<_>, Vec<_>) = self
            .checks
            .iter()
            .filter(|check| self.applies(check))
            .cloned()
            .partition(|check| self.is_due(check, changes.as_ref()));
        let may_have_mended = !is_idle && self.is_main();
        owed.retain(|it| may_have_mended && self.standing.owed.contains(&it.definition()));
        let admitted = self.admitted(&mut due);
        let mut remaining = due.iter();
        if let Some(fault) = admitted {
            self.accept(&fault, changes.as_ref());
        } else {
            match self.next_fault(&mut remaining)? {
                Some(fault) if self.only_planned(changes.as_ref()) => self.excuse_plan(&fault),
                Some(fault) => self.refuse(fault, changes.as_ref(), judged.as_ref()),
                None => self.block_if_weakened(changes.as_ref()),
            }
        }
        if self.ruling.block.is_some() {
            return Ok(());
        }
        // The next turn answers only for its own changes, so no check may be left unjudged.
        for mut rest in [remaining, owed.iter()] {
            while let Some(fault) = self.next_fault(&mut rest)? {
                self.mention(&fault);
            }
        }
        let has_changed = changes.is_none_or(|it| !it.is_empty());
        self.grade(has_changed, is_idle);
        self.settle(judged.as_ref());
        Ok(())
    }

    /// Tells the user if the tests cannot be compared with what they were.
    fn report_blindness(&mut self, error: Option<&anyhow::Error>) {
        // A further tree that the agent has only walked into has no start, and needs none.
        let is_expected =
            self.turn.start.is_some() || self.standing.is_open || self.case.trees.0.is_empty();
        let cause = match error {
            _ if !self.is_main() || !is_expected => return,
            Some(error) => format!("{error:#}"),
            None if self.turn.has_gap => START_IS_GONE.to_owned(),
            None => return,
        };
        let is_for_good = self.turn.has_gap || !self.waits_for_the_tree();
        if !(is_for_good && self.standing.is_tainted) {
            self.ruling.could_not("look for weakened tests", cause);
        }
        self.standing.is_tainted |= is_for_good;
    }

    /// The tree cannot be read now, but a later stop may yet compare it with the start.
    fn waits_for_the_tree(&self) -> bool {
        let start = self.turn.start.as_ref();
        self.runner.live.is_none() && start.is_some_and(|start| start.snapshot.is_some())
    }

    /// A pass is given only for all that the session has left in the tree.
    fn grade(&mut self, has_changed: bool, is_idle: bool) {
        let start = self.turn.start.as_ref().and_then(|it| it.snapshot.as_ref());
        let was_proven = start.is_some() && start == self.standing.proven.as_ref();
        let has_passed = !self.passed.is_empty() || (was_proven && !is_idle);
        let owes = |check: &Check| {
            let definition = check.definition();
            self.standing.owed.contains(&definition) && !self.passed.contains(&definition)
        };
        let is_in_order = !self.standing.is_tainted && !self.checks.iter().any(owes);
        let grade = if has_passed && is_in_order && self.is_main() && !self.checks.is_empty() {
            Grade::Passed
        } else if has_changed || has_passed || self.standing.is_unproven {
            Grade::Unjudged
        } else {
            Grade::Idle
        };
        self.ruling.grade(grade);
        // With no check, only this can take the place of a block that has been dealt with.
        if self.checks.is_empty() && !self.turn.objections.is_empty() {
            self.ruling.could_not("run", "this project has no check");
        }
    }

    /// The agent is let go, and from now on answers for what differs from the tree that was `judged`.
    fn settle(&mut self, judged: Option<&Snapshot>) {
        let runner = &self.runner;
        // What someone wrote during the run is yet to be judged. What the check wrote is not.
        let settled = runner
            .live
            .as_ref()
            .filter(|_| !runner.disturbed)
            .or(judged);
        let stays = judged.is_none() && self.waits_for_the_tree();
        let start =
            self.turn.start.take().filter(|_| stays).unwrap_or_else(|| {
                Start::new(self.began, &runner.tree, settled, self.checks.clone())
            });
        if self.ruling.grade != Grade::Idle {
            let has_passed = self.ruling.grade == Grade::Passed;
            self.standing.proven = start.snapshot.clone().filter(|_| has_passed);
            self.standing.is_unproven = !has_passed;
        }
        self.standing.is_tainted |= self.ruling.grade == Grade::Weakened;
        self.turn.settle(start);
        self.turn.prompt.clone_from(&self.event.prompt_id);
        self.turn.overdue = runner.disturbed || self.ran_out_of_time || stays;
    }

    fn save(&mut self, folder: &StateDir) -> anyhow::Result<()> {
        self.turn.background = self.case.stop.background_work;
        let is_let_go = self.ruling.block.is_none();
        let (mut standing, is_main) = (self.standing.clone(), self.is_main());
        standing.is_open &= !is_let_go || self.turn.is_unjudged();
        standing.is_reached_into &= standing.is_open;
        standing.is_unproven |= !is_let_go;
        if is_main {
            self.turn.pin(self.event, &self.runner.tree)?;
        }
        folder.update(|turn| *turn = std::mem::take(&mut self.turn))?;
        // What a subagent was held back for is settled by the main agent's stop.
        Trees::update(self.context, self.event, |kept| {
            standing.owed.append(&mut kept.owed);
            if !is_main {
                kept.owed = standing.owed;
                return;
            }
            standing
                .owed
                .retain(|it| !is_let_go || !self.passed.contains(it));
            *kept = standing;
        })
    }

    /// What the agent answers for.
    fn changes(&mut self) -> anyhow::Result<Changes> {
        if let Some(error) = self.runner.unreadable.take() {
            return Err(error);
        }
        let (tree, start) = (&self.runner.tree, self.turn.start.as_ref());
        let start = start.context(START_IS_GONE)?;
        let then = start.snapshot.as_ref();
        let then = then.context("the tree could not be read when the turn began")?;
        let changes = self.runner.live.as_ref();
        let changes = changes.and_then(|live| tree.changes_since(then, live));
        let mut changes = changes.context(START_IS_GONE)?;
        let record = self.context.record(&self.event.session_id);
        // If authors cannot be told, every change is this session's to answer for.
        if !changes.is_empty()
            && let (Ok(authors), Ok(entries)) = (record.authors(), record.since(start.at))
        {
            let own: HashSet<_> = entries.iter().flat_map(|entry| entry.changed().1).collect();
            let others = changes.extract_if(.., |name, _| {
                let path = tree.top.join(name);
                !own.contains(&path) && authors.of(&path) == Author::AnotherSession
            });
            self.changed_by_others = others.map(|(name, _)| tree.local(&name)).collect();
            // A person may well go on working in a tree that the agent has left.
            let is_own = |name: &String| own.contains(&tree.top.join(name));
            if self.case.is_elsewhere
                && !self.standing.is_reached_into
                && !changes.keys().any(is_own)
            {
                changes.clear();
            }
        }
        Ok(changes)
    }

    pub fn applies(&self, check: &Check) -> bool {
        check.subagents || self.is_main()
    }

    fn is_due(&self, check: &Check, changes: Option<&Changes>) -> bool {
        let missed_prompt = self.turn.prompt != self.event.prompt_id && !self.turn.entered;
        let is_due_anyway = self.turn.overdue
            || (self.is_main() && (missed_prompt || self.config.when == When::Always));
        let is_new = || {
            !self.changed_by_others.contains(&check.file())
                && !self
                    .earlier_checks()
                    .iter()
                    .any(|old| old.definition() == check.definition())
        };
        let tree = &self.runner.tree;
        let is_touched =
            || changes.is_none_or(|changes| changes.keys().any(|path| check.concerns(tree, path)));
        is_due_anyway || is_touched() || is_new()
    }

    fn earlier_checks(&self) -> &[Check] {
        self.turn.start.as_ref().map_or(&[], |start| &start.checks)
    }

    fn only_planned(&self, changes: Option<&Changes>) -> bool {
        if self.config.when == When::Always || self.turn.refused.is_some() {
            return false;
        }
        let (tree, earlier) = (&self.runner.tree, self.earlier_checks());
        !self.turn.overdue
            && changes.is_some_and(|it| planning::only_planned(tree, it, earlier, &self.checks))
    }
}

const START_IS_GONE: &str =
    "it has no record of the files as they were when the turn began. `git diff` shows the changes.";
