//! A pack's answer, and its spelling in the client's JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::event::{Event, Tool, ToolCall};
use super::foreign::Foreign;
use crate::text::clip;

/// Past this many characters the client swaps a notice or context for a file path.
const MAX_PASSED_WHOLE: usize = 10_000;

/// A pack's answer to one event. No reply can grant a permission.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
#[must_use]
pub struct Reply {
    verdict: Verdict,
    context: Option<String>,
    notice: Option<String>,
    new_target: Option<String>,
    new_output: Option<String>,
    outcome: Option<Outcome>,
    /// Another program's own JSON, which the fields above only summarise.
    pub(super) foreign: Option<Foreign>,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
enum Verdict {
    #[default]
    None,
    Block(String),
    Deny(String),
    Ask(String),
}

/// What a reply amounts to, for the log.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Outcome {
    /// A gate did its check, and it held.
    Passed,
    /// The pack told the agent or the user something, or mended a call.
    Noted,
    Asked,
    Blocked,
    /// The blocks are used up and the fault is still there.
    GaveUp,
    /// A check, test or criterion was weakened or removed.
    LoweredBar,
    CouldNotRun,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Wire<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system_message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hook_specific_output: Option<Specific<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Specific<'a> {
    hook_event_name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision_reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_context: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_input: Option<BTreeMap<String, Box<RawValue>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_tool_output: Option<ShellOutput<'a>>,
}

/// The client ignores a replacement that lacks any of these fields.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ShellOutput<'a> {
    stdout: &'a str,
    stderr: &'a str,
    interrupted: bool,
    is_image: bool,
}

fn add_line(slot: &mut Option<String>, line: String) {
    *slot = Some(match slot.take() {
        Some(earlier) => format!("{earlier}\n{line}"),
        None => line,
    });
}

impl Reply {
    pub fn silent() -> Self {
        Self::default()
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
        Self {
            verdict: Verdict::Block(reason.into()),
            ..Self::default()
        }
    }

    /// Refuses a tool call.
    pub fn deny(reason: impl Into<String>) -> Self {
        Self {
            verdict: Verdict::Deny(reason.into()),
            ..Self::default()
        }
    }

    /// Leaves a tool call to the user. Where the client would not really ask, this is a denial.
    pub fn ask(reason: impl Into<String>) -> Self {
        Self {
            verdict: Verdict::Ask(reason.into()),
            ..Self::default()
        }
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
    pub(crate) fn with_new_target(mut self, command_or_path: String) -> Self {
        self.new_target = Some(command_or_path);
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
            Verdict::Block(_) | Verdict::Deny(_) => Some(Outcome::Blocked),
            Verdict::Ask(_) => Some(Outcome::Asked),
            Verdict::None => (*self != Self::silent()).then_some(Outcome::Noted),
        })
    }

    /// Whether the agent is held back.
    pub fn stops_agent(&self) -> bool {
        self.verdict != Verdict::None
    }

    /// The words that best explain the reply.
    pub fn explanation(&self) -> Option<&str> {
        match &self.verdict {
            Verdict::Block(why) | Verdict::Deny(why) | Verdict::Ask(why) => Some(why),
            Verdict::None => self
                .notice
                .as_deref()
                .or(self.context.as_deref())
                .or_else(|| self.foreign.as_ref()?.words()),
        }
    }

    /// The one JSON object for stdout, if there is anything to say.
    /// `event` is `None` when the payload could not be read; a refusal is then a tool call's.
    pub fn to_json(&self, event: Option<&Event>) -> Option<String> {
        if let Some(foreign) = &self.foreign {
            return Some(foreign.to_json(self.notice.as_deref()));
        }
        let (block, permission) = match &self.verdict {
            Verdict::None => (None, None),
            Verdict::Block(why) => (Some(why.as_str()), None),
            Verdict::Ask(why) if event.is_none_or(Event::can_ask) => {
                (None, Some(("ask", why.as_str())))
            }
            Verdict::Ask(why) | Verdict::Deny(why) => (None, Some(("deny", why.as_str()))),
        };
        let whole = |text: &String| clip(text, MAX_PASSED_WHOLE);
        let call = event.and_then(Event::call);
        let specific = Specific {
            hook_event_name: event.map_or("PreToolUse", |event| &event.name),
            permission_decision: permission.map(|(decision, _)| decision),
            permission_decision_reason: permission.map(|(_, why)| why),
            additional_context: self.context.as_ref().map(whole),
            updated_input: call
                .zip(self.new_target.as_deref())
                .and_then(|(call, new)| retargeted(call, new)),
            updated_tool_output: self.new_output.as_deref().map(|stdout| ShellOutput {
                stdout,
                stderr: "",
                interrupted: false,
                is_image: false,
            }),
        };
        let has_specific = permission.is_some()
            || self.context.is_some()
            || specific.updated_input.is_some()
            || self.new_output.is_some();
        let wire = Wire {
            decision: block.map(|_| "block"),
            reason: block,
            system_message: self.notice.as_ref().map(whole),
            hook_specific_output: has_specific.then_some(specific),
        };
        let speaks = has_specific || block.is_some() || self.notice.is_some();
        speaks.then(|| serde_json::to_string(&wire).expect("a reply is plain data"))
    }
}

/// The client replaces the whole input, so every other field is sent back as it came.
fn retargeted(call: &ToolCall, target: &str) -> Option<BTreeMap<String, Box<RawValue>>> {
    let field = match call.tool {
        Tool::Shell { .. } => "command",
        Tool::NotebookEdit { .. } => "notebook_path",
        _ => "file_path",
    };
    let mut input: BTreeMap<_, _> = serde_json::from_str(call.input.as_ref()?.get()).ok()?;
    input.insert(field.to_owned(), to_raw_value(target).ok()?);
    Some(input)
}
