//! What one agent answers for in one tree.
//!
//! A turn has a *start*: a snapshot of the tree, and the checks as they were then. At a stop, the
//! agent answers for whatever differs from it. The start moves forward in two cases: when a stop is
//! let through, and when a person's prompt arrives with nothing left unjudged, so that what the person
//! edited between turns is not the agent's. After an interrupt, a block, or a stop with background
//! tasks still running, the start stays where it is, and those changes are judged at the next stop.

use serde::{Deserialize, Serialize};

use super::check::Check;
use super::runner::kept;
use super::weakening::{Finding, Reflog};
use super::{Config, trust};
use crate::shared::agent::{Event, Mode, Reply, Tool};
use crate::shared::fs::fingerprint;
use crate::shared::pack::{BlockBudget, Context};
use crate::shared::record::{Position, may_write};
use crate::shared::state::{StateDir, Stored};
use crate::shared::worktree::{Snapshot, Tree};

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
    /// The weakenings that the agent has already been blocked for.
    pub objections: Vec<Finding>,
    pub budget: BlockBudget,
    /// Which untrusted check the user was last told of, and when.
    pub told_untrusted: Option<(String, Position)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Start {
    pub at: Position,
    /// `None` if the tree could not be read.
    pub snapshot: Option<String>,
    pub checks: Vec<Check>,
    pub reflog: Reflog,
}

impl Stored for Turn {
    const NAME: &'static str = "turn";
}

impl Start {
    pub fn new(at: Position, tree: &Tree, snapshot: Option<&Snapshot>, checks: Vec<Check>) -> Self {
        Self {
            at,
            snapshot: snapshot.map(|snapshot| snapshot.id.clone()),
            checks,
            reflog: Reflog::now(tree),
        }
    }

    fn now(event: &Event, context: &Context, checks: Vec<Check>) -> Self {
        let (record, tree) = (context.record(&event.session_id), context.tree());
        let snapshot = kept(&tree, record.look()).ok();
        Self::new(record.end(), &tree, snapshot.as_ref(), checks)
    }
}

impl Turn {
    pub fn folder(context: &Context, event: &Event) -> StateDir {
        let whose = format!("{}\0{:?}", context.root.display(), event.subagent_id);
        let name = format!("verify-gate-{}", fingerprint(whose));
        context.home.session(&event.session_id).child(&name)
    }

    /// Whether this agent has made a call that could write since the start; `None` with no start.
    pub fn wrote(&self, event: &Event, context: &Context) -> Option<bool> {
        let (record, start) = (context.record(&event.session_id), self.start.as_ref()?);
        Some(record.wrote_since(start.at, event.subagent_id.as_deref()))
    }

    /// Starts afresh from here. The budget stays, since it is the turn's.
    pub fn settle(&mut self, start: Start) {
        *self = Self {
            prompt: self.prompt.take(),
            budget: std::mem::take(&mut self.budget),
            start: Some(start),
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

/// A prompt arrives, or a subagent starts.
pub(super) fn open(
    event: &Event,
    context: &Context,
    config: &Config,
    by_person: bool,
) -> anyhow::Result<Reply> {
    let Some(checks) = runnable_checks(context, config) else {
        return Ok(trust::withheld());
    };
    Turn::folder(context, event).update(|turn: &mut Turn| {
        turn.prompt.clone_from(&event.prompt_id);
        let is_unjudged = turn.overdue || turn.background || turn.refused.is_some();
        if turn
            .wrote(event, context)
            .is_none_or(|wrote| by_person && !wrote && !is_unjudged)
        {
            // With no start to go back to, what a background task wrote cannot be told apart.
            let overdue = turn.overdue || !by_person;
            turn.settle(Start::now(event, context, checks));
            turn.overdue = overdue;
        }
        Reply::silent()
    })
}

/// Gives a start to a tree that the agent entered in mid-turn, such as a worktree, at its first write.
pub(super) fn before_tool(
    event: &Event,
    context: &Context,
    config: &Config,
    tool: &Tool,
) -> anyhow::Result<()> {
    let folder = Turn::folder(context, event);
    if folder.path().exists() || event.mode == Mode::Plan || !may_write(tool) {
        return Ok(());
    }
    folder.update(|turn: &mut Turn| {
        if let Some(checks) = runnable_checks(context, config).filter(|_| turn.start.is_none()) {
            turn.start = Some(Start::now(event, context, checks));
            turn.overdue = true;
        }
    })
}
