//! What one agent answers for in one tree: everything since the last point that was settled.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::bar::{Finding, Reflog};
use super::check::Check;
use super::state::{fingerprint, touch, touched_at};
use super::tree::{Snapshot, Tree};
use super::writers::{self, Writers};
use super::{Config, trust};
use crate::context::Context;
use crate::protocol::{BlockBudget, Event, Mode, Reply, StateDir, Stored, Tool};
use crate::receipts;

const UNCHECKED_PROMPT: &str = "verify-gate.unchecked";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Turn {
    /// The prompt that the gate last saw arrive.
    pub prompt: Option<String>,
    pub start: Option<Start>,
    /// The checks are due even if the tree is as it was at the start.
    pub overdue: bool,
    /// Background tasks may write after the stop, so the next prompt does not move the start.
    pub background: bool,
    /// The snapshot at the first red stop since the start.
    pub refused: Option<String>,
    /// What the agent has already been blocked for lowering.
    pub objections: Vec<Finding>,
    pub budget: BlockBudget,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Start {
    pub at: SystemTime,
    /// `None` if the tree could not be read.
    pub snapshot: Option<String>,
    pub checks: Vec<Check>,
    pub reflog: Reflog,
}

impl Stored for Turn {
    const NAME: &'static str = "turn";
}

impl Start {
    pub fn new(
        at: SystemTime,
        tree: &Tree,
        snapshot: Option<&Snapshot>,
        checks: Vec<Check>,
    ) -> Self {
        Self {
            at,
            snapshot: snapshot.map(|snapshot| snapshot.id.clone()),
            checks,
            reflog: Reflog::now(tree),
        }
    }

    fn now(context: &Context, checks: Vec<Check>) -> Self {
        let (at, tree) = (SystemTime::now(), Tree::of(context));
        Self::new(at, &tree, tree.snapshot().ok().as_ref(), checks)
    }
}

impl Turn {
    pub fn folder(context: &Context, event: &Event) -> StateDir {
        let whose = format!("{}\0{:?}", context.root.display(), event.agent_id);
        let name = format!("verify-gate-{}", fingerprint(whose));
        context.home.session(&event.session_id).child(&name)
    }

    /// Whether there may be changes since the start that no stop has accepted.
    fn is_unsettled(&self, writers: &Writers) -> bool {
        let wrote = |start: &Start| writers.since(start.at).we;
        self.overdue
            || self.background
            || self.refused.is_some()
            || self.start.as_ref().is_some_and(wrote)
    }

    /// Starts afresh from here. The budget stays, since it is the turn's.
    pub fn settle(&mut self, start: Option<Start>) {
        *self = Self {
            prompt: self.prompt.take(),
            budget: std::mem::take(&mut self.budget),
            start,
            ..Self::default()
        };
    }
}

/// The checks that the gate may run; `None` if they are untrusted. Faults are reported at the stop.
fn runnable_checks(context: &Context, config: &Config) -> Option<Vec<Check>> {
    let checks = Check::all(&context.root, config).unwrap_or_default();
    let allowed = checks.is_empty() || trust::allows(context, &checks).unwrap_or(false);
    allowed.then_some(checks)
}

/// A prompt arrives, or a subagent starts. Only a person's prompt disowns what came before it.
pub(super) fn open(
    event: &Event,
    context: &Context,
    config: &Config,
    by_person: bool,
) -> anyhow::Result<Reply> {
    let checks = runnable_checks(context, config);
    let reply = if checks.is_none() {
        trust::withheld()
    } else {
        Reply::silent()
    };
    let checks = checks.unwrap_or_default();
    let folder = Turn::folder(context, event);
    if checks.is_empty() {
        touch(&context.home.session(&event.session_id), UNCHECKED_PROMPT)?;
        if !folder.path().exists() {
            return Ok(reply);
        }
    }
    if event.agent_id.is_none() {
        for step in checks
            .iter()
            .flat_map(Check::steps)
            .filter(|step| !step.is_setup)
        {
            receipts::announce_check(context, &event.session_id, &step.command)?;
        }
    }
    let writers = Writers::new(context, event);
    folder.update(|turn: &mut Turn| {
        turn.prompt.clone_from(&event.prompt_id);
        if turn.start.is_none() || (by_person && !turn.is_unsettled(&writers)) {
            // With no start to go back to, what a background task wrote cannot be told apart.
            let overdue = turn.overdue || !by_person;
            turn.settle((!checks.is_empty()).then(|| Start::now(context, checks)));
            turn.overdue = overdue;
        }
    })?;
    Ok(reply)
}

/// When the session last had a prompt with no check in place.
pub(super) fn unchecked_prompt(event: &Event, context: &Context) -> Option<SystemTime> {
    touched_at(&context.home.session(&event.session_id), UNCHECKED_PROMPT)
}

/// Notes a tool call that could write. The first in a tree that the agent entered in mid-turn, such
/// as a worktree, also records that tree, so that its tests can be compared later.
pub(super) fn before_tool(
    event: &Event,
    context: &Context,
    config: &Config,
    tool: &Tool,
) -> anyhow::Result<()> {
    if event.mode == Mode::Plan || !Check::any(&context.root, config) || !writers::may_write(tool) {
        return Ok(());
    }
    let writers = Writers::new(context, event);
    if !writers.mark()? || unchecked_prompt(event, context).is_some() {
        return Ok(());
    }
    Turn::folder(context, event).update(|turn: &mut Turn| {
        if turn.start.is_none()
            && let Some(checks) =
                runnable_checks(context, config).filter(|checks| !checks.is_empty())
        {
            turn.start = Some(Start::now(context, checks));
            turn.overdue = true;
        }
    })
}
