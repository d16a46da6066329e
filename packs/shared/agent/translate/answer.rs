//! A reply, cut down to what every agent can be told.

use serde_json::Value;

use crate::shared::agent::claude::SPECIFIC;
use crate::shared::agent::reply::{Verdict, add_line};
use crate::shared::agent::vocabulary::{BEFORE_TOOL, PROMPT, STOP, SUBAGENT_STOP};
use crate::shared::agent::{Event, Reply};

pub(in crate::shared::agent) struct Answer<'a> {
    /// By Claude Code's name.
    pub event: &'a str,
    /// Why a call, a prompt or a stop is held back. No other event has one.
    pub refusal: Option<String>,
    /// The refusal is a question for the user, in an agent that will put it.
    pub asks: bool,
    pub context: Option<String>,
    pub notice: Option<String>,
    /// The call's whole input from now on, in the agent's own terms.
    pub input: Option<Value>,
    pub output: Option<String>,
}

impl<'a> Answer<'a> {
    pub(super) fn new(reply: &Reply, event: &'a Event) -> Self {
        let mut answer = Self::at(&event.name, reply);
        answer.asks = event.can_ask && matches!(reply.verdict, Some((Verdict::Ask, _)));
        answer
    }

    pub fn at(event: &'a str, reply: &Reply) -> Self {
        let by_script = reply.extra.get(SPECIFIC);
        let by_script = by_script.and_then(|it| it["updatedToolOutput"]["stdout"].as_str());
        let mut answer = Self {
            event,
            refusal: None,
            asks: false,
            context: reply.context.clone(),
            notice: reply.notice.clone(),
            input: None,
            output: reply.new_output.clone().or(by_script.map(String::from)),
        };
        match (event, reply.verdict.as_ref().map(|(_, why)| why.trim())) {
            // Codex runs a call whose denial has no reason.
            (BEFORE_TOOL | PROMPT | STOP | SUBAGENT_STOP, Some("")) => {
                answer.deny("a hook refused, and gave no reason");
            }
            (BEFORE_TOOL | PROMPT | STOP | SUBAGENT_STOP, Some(why)) => answer.deny(why),
            // After a call, a block would take the place of its result.
            (_, Some(why)) => add_line(&mut answer.context, why.to_owned()),
            // In Claude Code, context sends a stopping agent back to work too.
            (STOP | SUBAGENT_STOP, None) => answer.refusal = answer.context.take(),
            (_, None) => {}
        }
        answer
    }

    pub(super) fn denies(&self) -> bool {
        self.refusal.is_some() && !self.asks
    }

    /// Nothing follows a refusal that could carry context, so it joins the reason.
    pub(super) fn deny(&mut self, why: &str) {
        self.asks = false;
        for text in [why.to_owned()].into_iter().chain(self.context.take()) {
            add_line(&mut self.refusal, text);
        }
    }

    /// The word, if something is held back.
    pub fn if_refused(&self, word: &'static str) -> Option<&'static str> {
        self.refusal.as_ref().map(|_| word)
    }
}
