//! The verdict when an agent wants to stop, on every tree that the session has changed.

mod judgement;
mod lowered;
mod red;

use std::time::{Duration, Instant};

pub(super) use self::red::Block;

use self::judgement::Judgement;
use super::check::Check;
use super::config::Config;
use super::runnable::Runnable;
use super::trees::{self, Trees};
use super::turn::Turn;
use super::{NAME, trust};
use crate::shared::agent::{Event, Mode, Outcome, Reply, Stop};
use crate::shared::pack::Context;

/// What a stop that is let through amounts to, the gravest last.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Grade {
    /// There was nothing to judge.
    #[default]
    Idle,
    Passed,
    /// There are changes that no check has passed.
    Unjudged,
    CouldNotRun,
    Red,
    Weakened,
}

#[derive(Default)]
struct Ruling {
    /// Why the agent is sent back.
    block: Option<String>,
    grade: Grade,
    notices: Vec<String>,
}

impl Ruling {
    fn grade(&mut self, grade: Grade) {
        self.grade = self.grade.max(grade);
    }

    fn tell(&mut self, grade: Grade, notice: String) {
        self.grade(grade);
        self.notices.push(notice);
    }

    fn could_not(&mut self, what: &str, cause: impl std::fmt::Display) {
        let notice = format!("{NAME} could not {what}: {cause:#}");
        self.tell(Grade::CouldNotRun, notice);
    }

    fn into_reply(self) -> Reply {
        let outcome = match self.grade {
            Grade::Idle | Grade::Unjudged => None,
            Grade::Passed => Some(Outcome::Passed),
            Grade::CouldNotRun => Some(Outcome::CouldNotRun),
            Grade::Red => Some(Outcome::GaveUp),
            Grade::Weakened => Some(Outcome::LoweredBar),
        };
        let reply = match (self.block, outcome) {
            (Some(reason), _) => Reply::block(reason),
            (None, Some(outcome)) => Reply::silent().with_outcome(outcome),
            (None, None) => Reply::silent(),
        };
        self.notices.into_iter().fold(reply, Reply::with_notice)
    }
}

/// One stop, as it comes to one tree.
#[derive(Clone, Copy)]
struct Case<'a> {
    event: &'a Event,
    stop: Stop,
    trees: &'a Trees,
    allowance: Duration,
    /// The hook's entry allows less time than the settings ask for.
    is_capped: bool,
    /// The agent is not in this tree now.
    is_elsewhere: bool,
}

pub(super) fn judge(event: &Event, stop: Stop, context: &Context, config: &Config) -> Reply {
    if event.mode == Mode::Plan {
        return Reply::silent();
    }
    let began = Instant::now();
    let (trees, none) = (Trees::load(context, event), Trees::default());
    let allowance = config.allowance_within(context.time_limit);
    let case = Case {
        event,
        stop,
        trees: trees.as_ref().unwrap_or(&none),
        allowance,
        is_capped: allowance < config.allowance(),
        is_elsewhere: false,
    };
    let mut ruling = case.judge(context, config);
    if let Err(error) = &trees {
        ruling.could_not("tell which trees were changed", error);
    }
    let others = case.trees.others(context);
    for (root, standing) in others.filter(|_| event.subagent_id.is_none()) {
        // A background task may be half way through its work there.
        if !standing.is_open || stop.background_work || ruling.block.is_some() {
            if standing.is_open || standing.is_unproven {
                ruling.grade(Grade::Unjudged);
            }
            continue;
        }
        let context = trees::context_at(context, root);
        let allowance = allowance.saturating_sub(began.elapsed());
        let (config, _) = context.builtin.config(&context.config);
        let there = Case {
            allowance,
            is_elsewhere: true,
            ..case
        };
        let there = there.judge(&context, &config);
        let root = root.display();
        let placed =
            |words| format!("{words}\n\nThis is in {root}, which the session also changed.");
        ruling.grade(there.grade);
        ruling.block = there.block.map(placed);
        let notices = there.notices.iter();
        ruling
            .notices
            .extend(notices.map(|it| format!("{it} (in {root})")));
    }
    ruling.into_reply()
}

impl Case<'_> {
    fn judge(self, context: &Context, config: &Config) -> Ruling {
        let mut ruling = Ruling::default();
        if let Err(error) = self.try_to_judge(context, config, &mut ruling) {
            ruling.could_not("run", error);
        }
        ruling
    }

    fn try_to_judge(
        self,
        context: &Context,
        config: &Config,
        ruling: &mut Ruling,
    ) -> anyhow::Result<()> {
        let (event, runnable) = (self.event, Runnable::read(context, config));
        if !runnable.is_trusted(context)? {
            return untrusted(event, context, &runnable.checks, ruling);
        }
        let Runnable { checks, faults } = runnable.in_session(context, &event.session_id)?;
        let is_subagent = event.subagent_id.is_some();
        let folder = Turn::folder(context, event, event.subagent_id.as_deref());
        // With no turn the checks run, and the user is told that its start is gone.
        let turn: Turn = folder.load().unwrap_or_default();
        let only_read =
            turn.wrote(event, context) == Some(false) && !turn.overdue && turn.refused.is_none();
        if only_read && is_subagent {
            return Ok(());
        }
        for fault in faults {
            ruling.could_not("run", fault);
        }
        if checks.is_empty() && turn.start.is_none() && !self.trees.is_open(&context.root) {
            return Ok(());
        }
        Judgement::new(self, context, config, checks, turn, ruling).deliver(&folder)
    }
}

/// Not even git is run here, so the user is told once, and again after each turn that may have written.
fn untrusted(
    event: &Event,
    context: &Context,
    checks: &[Check],
    ruling: &mut Ruling,
) -> anyhow::Result<()> {
    let (record, definition) = (context.record(&event.session_id), checks[0].definition());
    let is_news = |turn: &mut Turn| {
        let told = turn
            .told_untrusted
            .replace((definition.clone(), record.end()));
        told.is_none_or(|(known, at)| known != definition || record.wrote_since(at, None))
    };
    ruling.grade(Grade::CouldNotRun);
    if event.subagent_id.is_none() && Turn::folder(context, event, None).update(is_news)? {
        ruling.could_not("run", trust::refusal(context)?);
    }
    Ok(())
}
