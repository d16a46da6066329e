//! What has to be remembered between a session's events to translate them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Canonical;
use crate::shared::agent::reply::add_line;
use crate::shared::agent::vocabulary::{PROMPT, STOP};
use crate::shared::text::clip;

/// A reason is known again by this many characters from its start.
const RECOGNISED_BY: usize = 60;
const MAX_WAITING_CONTEXT: usize = 10_000;

#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    turn: Option<String>,
    /// The start of each reason that the latest stop was blocked with.
    reasons: Vec<String>,
    /// Those reasons have come back as a prompt.
    came_back: bool,
    /// Some block has come back in this turn.
    was_blocked: bool,
    /// How many bytes the agent had said in this turn at its latest stop, and at the one before.
    said: usize,
    pub(in crate::shared::agent) said_earlier: usize,
    /// Text for the model, from events at which the agent drops it.
    waiting_context: Option<String>,
    /// What the user has to hear of a part of this event that could not be translated.
    pub(in crate::shared::agent) waiting_notice: Option<String>,
    /// The input of each command that outlasted its call, by the agent's name for it.
    pub(in crate::shared::agent) running: BTreeMap<String, Value>,
}

impl Memory {
    /// Gives the event its turn. `None` for a prompt that is only a block coming back.
    ///
    /// Each scope's entry passes through here with the same event, and gets the same result.
    pub(super) fn follow_turn(&mut self, payload: &mut Canonical) -> Option<()> {
        if payload.event() == PROMPT {
            let prompt = payload.text("prompt");
            if self.reasons.iter().any(|reason| prompt.contains(reason)) {
                (self.came_back, self.was_blocked) = (true, true);
                self.said_earlier = self.said;
                return None;
            }
            let ids = ["timestamp", "generation_id"].map(|field| payload.get(field));
            let id = ids.into_iter().find(|id| !id.is_null());
            *self = Self {
                turn: Some(id.map_or_else(|| jiff::Timestamp::now().to_string(), Value::to_string)),
                waiting_context: self.waiting_context.take(),
                running: std::mem::take(&mut self.running),
                ..Self::default()
            };
        } else if payload.event() == STOP {
            if std::mem::take(&mut self.came_back) {
                self.reasons.clear();
            }
            self.said = self.said_earlier + payload.text("last_assistant_message").len();
            let is_active = self.was_blocked || *payload.get("stop_hook_active") == true;
            payload.set("stop_hook_active", is_active);
        }
        payload.set("prompt_id", self.turn.clone());
        Some(())
    }

    pub(super) fn note_stop(&mut self, refusal: Option<&str>) {
        let first_line = refusal.and_then(|reason| reason.lines().next());
        let start = first_line.map(|line| line.trim().chars().take(RECOGNISED_BY).collect());
        self.reasons.extend(
            start.filter(|start: &String| !start.is_empty() && !self.reasons.contains(start)),
        );
    }

    /// The context to give now. What the agent would drop waits for an event that takes it.
    pub(super) fn pass_context(&mut self, new: Option<String>, is_taken: bool) -> Option<String> {
        let mut all = self.waiting_context.take();
        if let Some(text) = new {
            add_line(&mut all, text);
        }
        if is_taken {
            return all;
        }
        self.waiting_context = all.map(|text| clip(&text, MAX_WAITING_CONTEXT));
        None
    }
}
