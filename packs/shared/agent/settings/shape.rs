//! How an agent's settings file is laid out, and what an entry does when hookpack cannot start.

use serde_json::json;

use super::command::DID_NOT_RUN;
use super::entries::Settings;
use super::json::{BOM, Fault};
use crate::shared::agent::Agent;
use crate::shared::agent::vocabulary::{BEFORE_TOOL, PROMPT};

pub struct Shape {
    /// Handlers stand directly under their event, and the file has `"version": 1`.
    pub is_flat: bool,
    pub has_comments: bool,
    pub timeout_key: &'static str,
    pub ticks_per_second: u64,
    /// An event, and a key with its value that handlers need there.
    pub extra_key: Option<(&'static str, &'static str, &'static str)>,
    /// If there are any, a file with another top-level key is dropped.
    pub only_keys: &'static [&'static str],
    /// The top-level keys, besides `hooks`, that decide whether hooks run.
    pub switch_keys: &'static [&'static str],
    pub missing: Missing,
}

impl Shape {
    pub const PLAIN: Self = Self {
        is_flat: false,
        has_comments: false,
        timeout_key: "timeout",
        ticks_per_second: 1,
        extra_key: None,
        only_keys: &[],
        switch_keys: &[],
        missing: Missing::TellAtPromptAndCall,
    };
}

/// Where and how an entry says that hookpack did not run. Saying it also turns the shell's failure
/// into success, which matters where an agent takes a failure for a refusal.
#[derive(Clone, Copy)]
pub enum Missing {
    Silent,
    TellAtPrompt,
    /// Copilot runs Claude Code's entries too, and refuses every call whose hook fails.
    TellAtPromptAndCall,
    /// The same, as a line in Copilot's timeline.
    ProgressLine,
    TellAlways,
}

impl Agent {
    /// What the shell runs if hookpack fails, in the entry for one of the agent's own events.
    pub fn fallback_at(self, event: &str, fail_closed: bool) -> Option<String> {
        let stands_for = |name| self.events_for(name).contains(&event);
        let missing = self.profile().shape.missing;
        let text = match missing {
            // Claude Code has a key for that.
            _ if fail_closed => return (self != Self::Claude).then(|| "exit 2".to_owned()),
            Missing::Silent => return None,
            _ if stands_for(PROMPT) => format!(
                "{DID_NOT_RUN}, so the gates that these settings ask for are off. \
                 Install hookpack and put it on PATH, then run: hookpack doctor"
            ),
            Missing::TellAtPromptAndCall | Missing::ProgressLine if stands_for(BEFORE_TOOL) => {
                DID_NOT_RUN.to_owned()
            }
            Missing::TellAlways => DID_NOT_RUN.to_owned(),
            _ => return None,
        };
        let message = match missing {
            Missing::ProgressLine => json!({"type": "progress", "message": text}),
            _ => json!({"systemMessage": text}),
        };
        Some(format!("echo '{message}'"))
    }
}

impl Settings<'_> {
    /// Why the agent would ignore this file though it is JSON.
    pub fn reasons_to_be_ignored(&self) -> Vec<Fault> {
        let agent = self.agent;
        if agent == Agent::Claude {
            return self.reasons_for_claude_to_ignore();
        }
        let mut found = Vec::from_iter(self.text.starts_with(BOM).then(|| {
            let cause = format!("{agent} cannot read a file that starts with a byte order mark");
            Fault::at(self.text, 0, cause, "save it as UTF-8 without one")
        }));
        let known = agent.profile().shape.only_keys;
        for member in self.root.iter().flat_map(|root| root.members()) {
            if !known.is_empty() && !known.contains(&member.name.as_str()) {
                let cause = format!(
                    "{agent} ignores every hook in a file with `{}`",
                    member.name
                );
                found.push(Fault::at(self.text, member.start, cause, "remove that key"));
            }
        }
        found
    }
}
