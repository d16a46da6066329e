//! Who may have written to a tree, and when. A snapshot shows what changed, but not by whose hand.

use std::time::SystemTime;

use super::smells;
use super::state::{fingerprint, keep_newest, newest_first, touch, touched_at};
use crate::context::Context;
use crate::protocol::{Dialect, Event, StateDir, Tool};

const WRITERS_KEPT: usize = 256;

/// One mark for each agent of each session, whose time is that of its last call that could write.
pub(super) struct Writers {
    folder: StateDir,
    session: String,
    own_mark: String,
}

/// Whose marks are newer than some moment.
#[derive(Default, Clone, Copy)]
pub(super) struct Wrote {
    /// This agent or, for a session's main agent, one of its subagents.
    pub we: bool,
    pub others: bool,
}

pub(super) fn may_write(tool: &Tool) -> bool {
    match tool {
        Tool::Shell {
            dialect: Dialect::Bash,
            command,
            ..
        } => !smells::only_reads(command),
        Tool::Read { .. } | Tool::Grep { .. } => false,
        _ => true,
    }
}

impl Writers {
    pub fn new(context: &Context, event: &Event) -> Self {
        let session = fingerprint(&event.session_id);
        let agent = event.agent_id.as_ref().map(fingerprint).unwrap_or_default();
        Self {
            folder: context.home.tree(&context.root).child("writers"),
            own_mark: format!("{session}{agent}"),
            session,
        }
    }

    /// Marks this agent, and returns whether it is new to the tree.
    pub fn mark(&self) -> anyhow::Result<bool> {
        let is_new = touched_at(&self.folder, &self.own_mark).is_none();
        touch(&self.folder, &self.own_mark)?;
        if is_new {
            keep_newest(&self.folder, WRITERS_KEPT);
        }
        Ok(is_new)
    }

    pub fn since(&self, time: SystemTime) -> Wrote {
        let mut wrote = Wrote::default();
        for mark in newest_first(&self.folder)
            .iter()
            .take_while(|mark| mark.modified >= time)
        {
            wrote.we |= mark.name.starts_with(&self.own_mark);
            wrote.others |= !mark.name.starts_with(&self.session);
        }
        wrote
    }
}
