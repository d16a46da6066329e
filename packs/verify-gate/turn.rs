//! What one agent answers for in one tree.
//!
//! A turn has a *start*: a snapshot of the tree, and the checks as they were then. At a stop, the
//! agent answers for whatever differs from it. The start moves forward in two cases: when a stop is
//! let through, and when a person's prompt arrives with nothing left unjudged, so that what the person
//! edited between turns is not the agent's. After an interrupt, a block, or a stop with background
//! tasks still running, the start stays where it is, and those changes are judged at the next stop.

use serde::{Deserialize, Serialize};

use super::check::Check;
use super::older::OlderFailures;
use super::runnable::Runnable;
use super::runner::kept;
use super::stop::Block;
use super::trees::{self, Trees};
use super::weakening::{Finding, Reflog};
use super::{Config, sandbox, trust};
use crate::shared::agent::{Event, Mode, Reply, Tool};
use crate::shared::fs::fingerprint;
use crate::shared::pack::{BlockBudget, Context};
use crate::shared::record::{Position, may_write};
use crate::shared::state::{StateDir, Stored};
use crate::shared::worktree::{Snapshot, Tree};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Turn {
    /// The prompt that the gate last saw arrive.
    pub prompt: Option<String>,
    pub start: Option<Start>,
    /// The start was taken for a call that the record already has, and that may write.
    pub entered: bool,
    /// An earlier start is missing, so nobody can tell what was done to the tests before this one.
    pub has_gap: bool,
    /// The checks are due even if the tree is as it was at the start.
    pub overdue: bool,
    /// Background tasks may write after the stop, so the next prompt does not move the start.
    pub background: bool,
    /// The snapshot at the first red stop since the start.
    pub refused: Option<String>,
    /// The last stop, if it was blocked on red.
    pub block: Option<Block>,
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
}

impl Turn {
    /// Where the turn of a subagent, or else of the main agent, is kept.
    pub fn folder(context: &Context, event: &Event, subagent: Option<&str>) -> StateDir {
        let whose = format!("{}\0{subagent:?}", context.root.display());
        let name = format!("verify-gate-{}", fingerprint(whose));
        context.home.session(&event.session_id).child(&name)
    }

    /// Whether this agent has made a call that could write since the start; `None` with no start.
    pub fn wrote(&self, event: &Event, context: &Context) -> Option<bool> {
        let (record, start) = (context.record(&event.session_id), self.start.as_ref()?);
        Some(self.entered || record.wrote_since(start.at, event.subagent_id.as_deref()))
    }

    /// Whether something waits for a stop, even if no call has written.
    pub fn is_unjudged(&self) -> bool {
        self.overdue || self.background || self.refused.is_some()
    }

    /// Keeps its snapshots, however many others are taken. That is for the main agent's turn, which
    /// covers what subagents do.
    pub fn pin(&self, event: &Event, tree: &Tree) -> anyhow::Result<()> {
        let start = self.start.iter().filter_map(|it| it.snapshot.as_deref());
        let ids: Vec<&str> = start.chain(self.refused.as_deref()).collect();
        tree.pin(&event.session_id, &ids)
    }

    /// Starts from a snapshot. One that is an error is reported at the stop.
    fn begin(
        &mut self,
        event: &Event,
        context: &Context,
        runnable: Runnable,
        snapshot: anyhow::Result<Snapshot>,
    ) -> anyhow::Result<Tree> {
        let (session, tree) = (&event.session_id, context.tree());
        let checks = runnable.in_session(context, session)?.checks;
        let snapshot = kept(&tree, snapshot).ok();
        let at = context.record(session).end();
        self.settle(Start::new(at, &tree, snapshot.as_ref(), checks));
        self.prompt.clone_from(&event.prompt_id);
        Ok(tree)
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

/// A prompt arrives, or a subagent starts.
pub(super) fn open(
    event: &Event,
    context: &Context,
    config: &Config,
    by_person: bool,
) -> anyhow::Result<Reply> {
    let runnable = Runnable::read(context, config);
    if !runnable.is_trusted(context)? {
        return Ok(trust::withheld());
    }
    let (session, subagent) = (&event.session_id, event.subagent_id.as_deref());
    let trees = Trees::load(context, event)?;
    Turn::folder(context, event, subagent).update(|turn: &mut Turn| {
        turn.prompt.clone_from(&event.prompt_id);
        turn.block = None;
        // A call can open the tree and yet be missing from a record that could not be written.
        let is_open = subagent.is_none() && trees.is_open(&context.root);
        let moves = |wrote: bool| by_person && !wrote && !is_open && !turn.is_unjudged();
        if !turn.wrote(event, context).is_none_or(moves) {
            return Ok(());
        }
        let has_gap = turn.start.is_none() && is_open;
        // With no start to go back to, what a background task wrote cannot be told apart.
        let overdue = turn.overdue || !by_person || has_gap;
        let snapshot = context.record(session).look();
        if subagent.is_none() && !overdue {
            sandbox::inherit(context, session, &runnable.checks)?;
        }
        let first = snapshot.as_ref().ok().filter(|_| trees.0.is_empty());
        let first = first.map(|it| (it.clone(), runnable.checks.clone()));
        let tree = turn.begin(event, context, runnable, snapshot)?;
        (turn.overdue, turn.has_gap) = (overdue, has_gap);
        if subagent.is_some() {
            return Ok(());
        }
        if let Some((snapshot, checks)) = first {
            let older = OlderFailures::at(context, &tree, &snapshot, &checks);
            context.home.session(session).update(|it| *it = older)?;
        }
        Trees::update(context, event, |_| ())?;
        turn.pin(event, &tree)
    })??;
    Ok(Reply::silent())
}

/// Opens each tree that a call may write in. One that the turn did not begin in gets its start now.
pub(super) fn before_tool(event: &Event, context: &Context, tool: &Tool) -> anyhow::Result<()> {
    let trees = Trees::load(context, event)?;
    let mut roots = trees::named_by(tool, event, context);
    roots.retain(|root| !trees.is_reached_into(root));
    roots.extend((!trees.is_open(&context.root)).then(|| context.root.clone()));
    let subagent = event.subagent_id.as_deref();
    let unstarted = subagent.filter(|_| !Turn::folder(context, event, subagent).path().exists());
    if (roots.is_empty() && unstarted.is_none()) || event.mode == Mode::Plan || !may_write(tool) {
        return Ok(());
    }
    if unstarted.is_some() {
        enter(event, context, unstarted, false, None)?;
    }
    for root in roots {
        let elsewhere = (root != context.root).then(|| trees::context_at(context, &root));
        let context = elsewhere.as_ref().unwrap_or(context);
        Trees::update(context, event, |it| {
            it.is_open = true;
            it.is_reached_into |= elsewhere.is_some();
        })?;
        if !trees.is_open(&root) {
            enter(event, context, None, trees.expects_start(&root), None)?;
        }
    }
    Ok(())
}

/// Opens a worktree that a command has just made, and may have gone on to change.
pub(super) fn after_tool(event: &Event, context: &Context, tool: &Tool) -> anyhow::Result<()> {
    if !matches!(tool, Tool::Shell { command, .. } if command.contains("worktree add")) {
        return Ok(());
    }
    let trees = Trees::load(context, event)?;
    let mut roots = trees::named_by(tool, event, context);
    roots.insert(context.root.clone());
    for root in roots.iter().filter(|root| !trees.0.contains_key(*root)) {
        let context = trees::context_at(context, root);
        // If its first commit cannot be told, the stop reports that the start is missing.
        let first = Reflog::first_commit(&context.tree());
        enter(event, &context, None, first.is_err(), first.ok().flatten())?;
        Trees::update(&context, event, |it| {
            (it.is_open, it.is_reached_into) = (true, true);
        })?;
    }
    Ok(())
}

/// Gives a turn a start in mid-turn, unless it has one that holds: from `commit`, or else from now.
fn enter(
    event: &Event,
    context: &Context,
    subagent: Option<&str>,
    expects_start: bool,
    commit: Option<String>,
) -> anyhow::Result<()> {
    Turn::folder(context, event, subagent).update(|turn: &mut Turn| {
        let is_current = turn.prompt == event.prompt_id;
        let holds = |it: &Start| turn.is_unjudged() || (is_current && it.snapshot.is_some());
        if turn.start.as_ref().is_some_and(holds) {
            return Ok(());
        }
        let runnable = Runnable::read(context, &context.builtin.config(&context.config).0);
        if !runnable.is_trusted(context)? {
            return Ok(());
        }
        let has_gap = expects_start && turn.start.is_none();
        let snapshot = commit.map_or_else(
            || context.record(&event.session_id).look(),
            |commit| Ok(Snapshot::of_commit(commit)),
        );
        let tree = turn.begin(event, context, runnable, snapshot)?;
        (turn.entered, turn.has_gap, turn.overdue) = (true, has_gap, has_gap);
        subagent.map_or_else(|| turn.pin(event, &tree), |_| Ok(()))
    })?
}
