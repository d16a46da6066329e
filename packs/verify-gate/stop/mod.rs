//! The verdict when an agent wants to stop.

mod lowered;
mod red;

use std::time::{Duration, SystemTime};

use super::bench::Bench;
use super::check::Check;
use super::config::{Config, When};
use super::tree::{Changes, Snapshot};
use super::turn::{Start, Turn};
use super::writers::Writers;
use super::{ENTRY_MARGIN, planning, state, trust};
use crate::context::Context;
use crate::protocol::{Event, Mode, Reply, Stop, entry_timeout};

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
    let wrote = turn
        .start
        .as_ref()
        .map(|start| Writers::new(context, event).since(start.at));
    let only_read = wrote.is_some_and(|wrote| !wrote.we) && !turn.overdue && turn.refused.is_none();
    if only_read && event.agent_id.is_some() {
        return Ok(Reply::silent());
    }
    let capped = cap_on_time(event, context).filter(|cap| *cap < config.allowance());
    let mut case = Case {
        event,
        context,
        config,
        began: SystemTime::now(),
        bench: Bench::new(
            context,
            Some(&event.session_id),
            capped.unwrap_or(config.allowance()),
        ),
        is_capped: capped.is_some(),
        ran_out_of_time: false,
        changed_by_others: only_read && !turn.background && wrote.is_some_and(|wrote| wrote.others),
        checks,
        turn,
        notices: Vec::new(),
    };
    let reply = case.decide()?;
    case.turn.background = stop.background_work;
    folder.update(|turn| *turn = case.turn)?;
    Ok(case.notices.into_iter().fold(reply, Reply::with_notice))
}

/// The time that the hook's entry leaves for checks. The client would end a longer run without a word.
fn cap_on_time(event: &Event, context: &Context) -> Option<Duration> {
    let project = context.home.start_dir().unwrap_or(&context.root);
    let settings = context
        .scope
        .folder(project, &context.home)
        .join(context.scope.settings_name());
    let entry = entry_timeout(&settings, &event.name, "verify-gate")?;
    Some(
        entry
            .saturating_sub(Duration::from_secs(ENTRY_MARGIN))
            .max(entry / 2),
    )
}

/// Not even git is run here, so the user is told once, and again after each turn that may have written.
fn untrusted(event: &Event, context: &Context, checks: &[Check]) -> anyhow::Result<Reply> {
    let folder = Turn::folder(context, event);
    let mark = format!("untrusted-{}", checks[0].definition());
    let told = state::touched_at(&folder, &mark);
    let is_news = told.is_none_or(|told| Writers::new(context, event).since(told).we);
    if event.agent_id.is_some() || !is_news {
        return Ok(trust::withheld());
    }
    state::touch(&folder, &mark)?;
    Ok(Reply::could_not_run(
        "verify-gate",
        &trust::refusal(context)?,
    ))
}

/// One stop under judgement.
struct Case<'a> {
    event: &'a Event,
    context: &'a Context,
    config: &'a Config,
    began: SystemTime,
    bench: Bench<'a>,
    /// The hook's entry allows less time than the settings ask for.
    is_capped: bool,
    ran_out_of_time: bool,
    /// This session wrote nothing, and another one in the same tree did.
    changed_by_others: bool,
    checks: Vec<Check>,
    turn: Turn,
    notices: Vec<String>,
}

impl Case<'_> {
    fn decide(&mut self) -> anyhow::Result<Reply> {
        let judged = self.bench.live.clone();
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
            None => self.hold_the_bar(changes.as_ref(), !due.is_empty()),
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
        let bench = &self.bench;
        // What someone wrote during the run is yet to be judged. What the check wrote is not.
        let settled = if bench.disturbed {
            judged
        } else {
            bench.live.as_ref()
        };
        let start = Start::new(self.began, &bench.tree, settled, self.checks.clone());
        self.turn.settle((!self.checks.is_empty()).then_some(start));
        self.turn.prompt.clone_from(&self.event.prompt_id);
        self.turn.overdue = bench.disturbed || self.ran_out_of_time;
    }

    /// What the agent answers for; `None` if that cannot be told.
    fn changes(&self) -> Option<Changes> {
        if self.changed_by_others {
            return Some(Changes::new());
        }
        let start = self.turn.start.as_ref()?.snapshot.as_ref()?;
        self.bench
            .tree
            .changes_since(start, self.bench.live.as_ref()?)
    }

    fn applies(&self, check: &Check) -> bool {
        check.subagents || self.event.agent_id.is_none()
    }

    fn is_due(&self, check: &Check, changes: Option<&Changes>) -> bool {
        let is_main = self.event.agent_id.is_none();
        let missed_prompt = self.turn.prompt != self.event.prompt_id;
        let is_due_anyway =
            self.turn.overdue || (is_main && (missed_prompt || self.config.when == When::Always));
        let is_new = || {
            !self.changed_by_others
                && !self
                    .earlier_checks()
                    .iter()
                    .any(|old| old.definition() == check.definition())
        };
        let is_touched = || {
            changes
                .is_none_or(|changes| changes.keys().any(|path| self.bench.concerns(check, path)))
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
        match changes {
            Some(changes) => {
                !self.turn.overdue
                    && planning::only_planned(
                        &self.bench.tree,
                        changes,
                        self.earlier_checks(),
                        &self.checks,
                    )
            }
            None => planning::only_set_up(self.event, self.context, &self.bench),
        }
    }
}
