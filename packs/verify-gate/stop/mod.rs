//! The verdict when an agent wants to stop.

mod lowered;

use std::slice;
use std::time::{Duration, SystemTime};

use super::bench::{Bench, Verdict};
use super::check::Check;
use super::config::{Config, When};
use super::run::Cause;
use super::tree::{Changes, Snapshot};
use super::turn::{Start, Turn};
use super::writers::Writers;
use super::{ENTRY_MARGIN, planning, state, trust, words};
use crate::context::Context;
use crate::protocol::{Event, Mode, Outcome, Reply, Stop, entry_timeout};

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

/// A check that did not pass.
struct Fault {
    headline: String,
    /// The rest of the reason for a block.
    details: String,
    could_not_run: bool,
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
            // What someone wrote during the run is yet to be judged. What the check wrote is not.
            let settled = if self.bench.disturbed {
                &judged
            } else {
                &self.bench.live
            };
            let start = Start::new(
                self.began,
                &self.bench.tree,
                settled.as_ref(),
                self.checks.clone(),
            );
            self.turn.settle((!self.checks.is_empty()).then_some(start));
            self.turn.prompt.clone_from(&self.event.prompt_id);
            self.turn.overdue = self.bench.disturbed || self.ran_out_of_time;
        }
        Ok(reply)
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

    fn always(&self) -> bool {
        self.config.when == When::Always && self.event.agent_id.is_none()
    }

    fn is_due(&self, check: &Check, changes: Option<&Changes>) -> bool {
        let missed_prompt =
            self.event.agent_id.is_none() && self.turn.prompt != self.event.prompt_id;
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
        self.applies(check)
            && (self.always() || self.turn.overdue || missed_prompt || is_touched() || is_new())
    }

    fn earlier_checks(&self) -> &[Check] {
        self.turn.start.as_ref().map_or(&[], |start| &start.checks)
    }

    fn only_planned(&self, changes: Option<&Changes>) -> bool {
        if self.always() || self.turn.refused.is_some() {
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

    fn next_fault(&mut self, due: &mut slice::Iter<Check>) -> anyhow::Result<Option<Fault>> {
        for check in due {
            match self.bench.judge(check)? {
                Verdict::Green => {}
                Verdict::Flaky(failure) => self
                    .notices
                    .push(format!("verify-gate: {}", words::flaky(check, &failure))),
                Verdict::NoTime => {
                    self.ran_out_of_time = true;
                    return Ok(Some(Fault {
                        headline: if self.is_capped {
                            words::entry_too_short(check)
                        } else {
                            words::no_time(check)
                        },
                        details: words::TRY_AGAIN.to_owned(),
                        could_not_run: true,
                    }));
                }
                Verdict::Red(failure) => {
                    let mut details = vec![
                        words::output(&failure),
                        words::next_step(&failure).to_owned(),
                    ];
                    let start = self
                        .turn
                        .start
                        .as_ref()
                        .and_then(|start| start.snapshot.as_ref());
                    if start.is_some_and(|start| self.bench.was_red(check, start)) {
                        details.insert(1, words::RED_BEFORE.to_owned());
                    }
                    return Ok(Some(Fault {
                        headline: words::headline(check, &failure),
                        details: details.join("\n\n"),
                        could_not_run: failure.cause == Cause::NotRunnable,
                    }));
                }
            }
        }
        Ok(None)
    }

    /// Blocks while the budget lasts, and then lets go aloud.
    fn refuse(
        &mut self,
        fault: &Fault,
        changes: Option<&Changes>,
        judged: Option<&Snapshot>,
    ) -> Reply {
        let (headline, limit) = (&fault.headline, self.config.max_blocks);
        let Some(number) = self.turn.budget.spend(self.event, limit) else {
            // The next turn starts from here, so what was done to the tests is told now or never.
            let findings = self.weakened_tests(changes);
            if !findings.is_empty() {
                self.notices
                    .push(words::list("The tests were also changed:", &findings));
            }
            let (outcome, state) = if fault.could_not_run {
                (Outcome::CouldNotRun, "has not passed")
            } else {
                (Outcome::GaveUp, "is still red")
            };
            return Reply::silent()
                .with_notice(words::gave_up(limit, state, headline))
                .with_outcome(outcome);
        };
        if self.turn.refused.is_none() {
            self.turn.refused = judged.map(|snapshot| snapshot.id.clone());
        }
        if fault.could_not_run && number == 1 {
            self.notices.push(format!("verify-gate: {headline}"));
        }
        Reply::block(format!(
            "verify-gate (block {number} of {limit}): {headline}.\n\n{}",
            fault.details
        ))
    }
}
