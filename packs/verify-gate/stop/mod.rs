//! The verdict when an agent wants to stop.

mod lowered;
mod red;

use std::collections::HashSet;
use std::time::Duration;

use super::check::Check;
use super::config::{Config, When};
use super::runner::CheckRunner;
use super::turn::{Start, Turn};
use super::{ENTRY_MARGIN, planning, trust};
use crate::shared::agent::{Event, Mode, Reply, Stop};
use crate::shared::pack::Context;
use crate::shared::record::{Author, Position};
use crate::shared::worktree::{Changes, Snapshot};

pub(super) fn judge(
    event: &Event,
    stop: Stop,
    context: &Context,
    config: &Config,
) -> anyhow::Result<Reply> {
    if event.mode == Mode::Plan {
        return Ok(Reply::silent());
    }
    let checks = Check::all(&context.root, config)?;
    let folder = Turn::folder(context, event);
    let turn: Turn = folder.load()?;
    if checks.is_empty() && turn.start.is_none() {
        return Ok(Reply::silent());
    }
    if !checks.is_empty() && !trust::allows(context, &checks)? {
        return untrusted(event, context, &checks);
    }
    let only_read =
        turn.wrote(event, context) == Some(false) && !turn.overdue && turn.refused.is_none();
    if only_read && event.subagent_id.is_some() {
        return Ok(Reply::silent());
    }
    let for_checks = |limit: Duration| {
        limit
            .saturating_sub(Duration::from_secs(ENTRY_MARGIN))
            .max(limit / 2)
    };
    let capped = context
        .time_limit
        .map(for_checks)
        .filter(|cap| *cap < config.allowance());
    let mut judgement = Judgement {
        event,
        context,
        config,
        began: context.record(&event.session_id).end(),
        runner: CheckRunner::new(
            context,
            Some(&event.session_id),
            capped.unwrap_or(config.allowance()),
        ),
        is_capped: capped.is_some(),
        ran_out_of_time: false,
        changed_by_others: HashSet::new(),
        checks,
        turn,
        notices: Vec::new(),
    };
    let reply = judgement.decide()?;
    judgement.turn.background = stop.background_work;
    folder.update(|turn| *turn = judgement.turn)?;
    Ok(judgement
        .notices
        .into_iter()
        .fold(reply, Reply::with_notice))
}

/// Not even git is run here, so the user is told once, and again after each turn that may have written.
fn untrusted(event: &Event, context: &Context, checks: &[Check]) -> anyhow::Result<Reply> {
    let (record, definition) = (context.record(&event.session_id), checks[0].definition());
    let is_news = |turn: &mut Turn| {
        let told = turn
            .told_untrusted
            .replace((definition.clone(), record.end()));
        told.is_none_or(|(known, at)| known != definition || record.wrote_since(at, None))
    };
    if event.subagent_id.is_some() || !Turn::folder(context, event).update(is_news)? {
        return Ok(trust::withheld());
    }
    Ok(Reply::could_not_run(
        "verify-gate",
        &trust::refusal(context)?,
    ))
}

/// One stop under judgement.
struct Judgement<'a> {
    event: &'a Event,
    context: &'a Context,
    config: &'a Config,
    began: Position,
    runner: CheckRunner<'a>,
    /// The hook's entry allows less time than the settings ask for.
    is_capped: bool,
    ran_out_of_time: bool,
    /// The files that only another session in the same tree has changed, from the project's root.
    changed_by_others: HashSet<String>,
    checks: Vec<Check>,
    turn: Turn,
    notices: Vec<String>,
}

impl Judgement<'_> {
    fn decide(&mut self) -> anyhow::Result<Reply> {
        let judged = self.runner.live.clone();
        let changes = self.changes();
        let due: Vec<Check> = self
            .checks
            .iter()
            .filter(|check| self.is_due(check, changes.as_ref()))
            .cloned()
            .collect();
        let mut remaining = due.iter();
        let reply = match self.next_fault(&mut remaining)? {
            Some(fault) if self.only_planned(changes.as_ref()) => {
                let notice = "verify-gate: this turn only wrote a plan or added a check, so the agent may stop, but";
                Reply::silent().with_notice(format!("{notice} {}", fault.headline))
            }
            Some(fault) => self.refuse(&fault, changes.as_ref(), judged.as_ref()),
            None => self.block_if_weakened(changes.as_ref(), !due.is_empty()),
        };
        if !reply.stops_agent() {
            // The next turn answers only for its own changes, so no check may be left unjudged.
            while let Some(fault) = self.next_fault(&mut remaining)? {
                self.notices.push(format!("Also, {}", fault.headline));
            }
            self.settle(judged.as_ref());
        }
        Ok(reply)
    }

    /// The agent is let go, and from now on answers for what differs from the tree that was `judged`.
    fn settle(&mut self, judged: Option<&Snapshot>) {
        let runner = &self.runner;
        // What someone wrote during the run is yet to be judged. What the check wrote is not.
        let settled = if runner.disturbed {
            judged
        } else {
            runner.live.as_ref()
        };
        let start = Start::new(self.began, &runner.tree, settled, self.checks.clone());
        self.turn.settle(start);
        self.turn.prompt.clone_from(&self.event.prompt_id);
        self.turn.overdue = runner.disturbed || self.ran_out_of_time;
    }

    /// What the agent answers for; `None` if that cannot be told.
    fn changes(&mut self) -> Option<Changes> {
        let (tree, start) = (&self.runner.tree, self.turn.start.as_ref()?);
        let mut changes =
            tree.changes_since(start.snapshot.as_ref()?, self.runner.live.as_ref()?)?;
        let record = self.context.record(&self.event.session_id);
        if !changes.is_empty()
            && let (Ok(authors), Ok(entries)) = (record.authors(), record.since(start.at))
        {
            let own: HashSet<_> = entries.iter().flat_map(|entry| entry.changed().1).collect();
            let others = changes.extract_if(.., |name, _| {
                let path = tree.top.join(name);
                !own.contains(&path) && authors.of(&path) == Author::AnotherSession
            });
            self.changed_by_others = others.map(|(name, _)| tree.local(&name)).collect();
        }
        Some(changes)
    }

    fn applies(&self, check: &Check) -> bool {
        check.subagents || self.event.subagent_id.is_none()
    }

    fn is_due(&self, check: &Check, changes: Option<&Changes>) -> bool {
        let is_main = self.event.subagent_id.is_none();
        let missed_prompt = self.turn.prompt != self.event.prompt_id;
        let is_due_anyway =
            self.turn.overdue || (is_main && (missed_prompt || self.config.when == When::Always));
        let is_new = || {
            !self.changed_by_others.contains(&check.file())
                && !self
                    .earlier_checks()
                    .iter()
                    .any(|old| old.definition() == check.definition())
        };
        let is_touched = || {
            changes
                .is_none_or(|changes| changes.keys().any(|path| self.runner.concerns(check, path)))
        };
        self.applies(check) && (is_due_anyway || is_touched() || is_new())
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
