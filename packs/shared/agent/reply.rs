//! A pack's answer to an event.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::event::{RawInput, ToolCall};

/// A pack's answer to one event. No built-in pack's can grant a permission.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
#[must_use]
pub struct Reply {
    pub(super) verdict: Option<(Verdict, String)>,
    pub(super) context: Option<String>,
    pub(super) notice: Option<String>,
    /// The call's whole input from now on, as JSON.
    pub(super) new_input: Option<String>,
    pub(super) new_output: Option<String>,
    pub(super) outcome: Option<Outcome>,
    /// What a script said that has no field above. It is passed on as it came.
    pub(super) extra: Map<String, Value>,
}

/// The ways of holding an agent back, the gravest last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    Ask,
    Block,
    Deny,
}

/// What a reply amounts to, for the log.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Outcome {
    /// A gate did its check, and it held.
    Passed,
    /// The pack told the agent or the user something, or fixed a call.
    Noted,
    Asked,
    Blocked,
    /// The blocks are used up and the fault is still there.
    GaveUp,
    /// A check, test or criterion was weakened or removed.
    LoweredBar,
    CouldNotRun,
}

pub(super) fn add_line(slot: &mut Option<String>, line: String) {
    *slot = Some(match slot.take() {
        Some(earlier) => format!("{earlier}\n{line}"),
        None => line,
    });
}

impl Reply {
    pub fn silent() -> Self {
        Self::default()
    }

    fn holding(verdict: Verdict, reason: String) -> Self {
        Self {
            verdict: Some((verdict, reason)),
            ..Self::default()
        }
    }

    /// Tells the user that a pack did not do its job, since the client itself says nothing.
    pub fn could_not_run(pack: &str, cause: &str) -> Self {
        let notice = format!("{pack} could not run: {cause}");
        Self::silent()
            .with_notice(notice)
            .with_outcome(Outcome::CouldNotRun)
    }

    /// Sends a stopping agent back to work, or objects to a finished tool call.
    pub fn block(reason: impl Into<String>) -> Self {
        Self::holding(Verdict::Block, reason.into())
    }

    /// Refuses a tool call.
    pub fn deny(reason: impl Into<String>) -> Self {
        Self::holding(Verdict::Deny, reason.into())
    }

    /// Leaves a tool call to the user. Where the client would not really ask, this is a denial.
    pub fn ask(reason: impl Into<String>) -> Self {
        Self::holding(Verdict::Ask, reason.into())
    }

    /// Adds text for the agent. At Stop, this continues the turn as a block does.
    pub fn with_context(mut self, text: impl Into<String>) -> Self {
        add_line(&mut self.context, text.into());
        self
    }

    /// Adds text for the user, which the agent never sees.
    pub fn with_notice(mut self, text: impl Into<String>) -> Self {
        add_line(&mut self.notice, text.into());
        self
    }

    /// Replaces the call's shell command, or the path that it writes.
    pub(crate) fn with_new_target(mut self, call: &ToolCall, command_or_path: &str) -> Self {
        let input = super::claude::retargeted(call, command_or_path);
        self.new_input = input.map(|input| input.get().to_owned());
        self
    }

    /// Replaces what the agent sees of a shell command's output.
    pub(crate) fn with_new_output(mut self, output: String) -> Self {
        self.new_output = Some(output);
        self
    }

    /// Says what the reply amounts to, where its verdict alone would not.
    pub fn with_outcome(mut self, outcome: Outcome) -> Self {
        self.outcome = Some(outcome);
        self
    }

    /// `None` when the pack had nothing to do.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome.or(match self.verdict {
            Some((Verdict::Ask, _)) => Some(Outcome::Asked),
            Some(_) => Some(Outcome::Blocked),
            None => (*self != Self::silent()).then_some(Outcome::Noted),
        })
    }

    /// Whether the agent is held back.
    pub fn stops_agent(&self) -> bool {
        self.verdict.is_some()
    }

    pub(crate) fn denies(&self) -> bool {
        matches!(self.verdict, Some((Verdict::Deny, _)))
    }

    /// The words that best explain the reply.
    pub fn explanation(&self) -> Option<&str> {
        let reason = self.verdict.as_ref().map(|(_, reason)| reason);
        let words = reason.or(self.notice.as_ref()).or(self.context.as_ref());
        words.map(String::as_str)
    }
}

/// The payload as it would have been for the call that `reply` makes of it, if it rewrites the call.
pub fn rewritten_payload(payload: &[u8], reply: &Reply) -> Option<Vec<u8>> {
    let input = RawValue::from_string(reply.new_input.clone()?).ok()?;
    let text = String::from_utf8_lossy(payload);
    let mut fields: RawInput = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
    fields.insert("tool_input".into(), input);
    serde_json::to_vec(&fields).ok()
}
