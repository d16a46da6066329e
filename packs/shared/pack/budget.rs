//! Counting a gate's blocks in a turn. The client's own cap resets at every tool call.

use serde::{Deserialize, Serialize};

use crate::shared::agent::{Event, EventKind};

/// How often a gate has blocked one agent in its current turn.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub(crate) struct BlockBudget {
    turn: Option<String>,
    used: u32,
}

impl BlockBudget {
    /// Takes a block for this stop and returns its number, from 1; `None` once `limit` are used.
    pub(crate) fn spend(&mut self, event: &Event, limit: u32) -> Option<u32> {
        let new_turn = match (&event.prompt_id, &event.kind) {
            (None, EventKind::Stop(stop)) => !stop.after_block,
            (turn, _) => *turn != self.turn,
        };
        if new_turn {
            *self = Self {
                turn: event.prompt_id.clone(),
                used: 0,
            };
        }
        (self.used < limit).then(|| {
            self.used += 1;
            self.used
        })
    }
}
