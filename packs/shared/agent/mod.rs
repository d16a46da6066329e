//! The coding agents that hookpack serves: an [`Event`] in, a [`Reply`] out.
//!
//! Only this folder knows an agent's names, paths and JSON. Each agent has a folder here that ends
//! in one [`Profile`]. Packs use Claude Code's names for events and tools, whichever agent is speaking.

mod claude;
mod event;
mod merge;
mod reply;
pub mod settings;

use std::fmt;

pub use claude::{matcher, sample, vocabulary};
pub(crate) use event::*;
pub use event::{Event, MAX_PAYLOAD, PayloadError};
pub use merge::merge;
pub use reply::{Outcome, Reply, rewritten_payload};

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agent {
    #[default]
    Claude,
}

/// All that hookpack knows of one agent.
pub struct Profile {
    /// What people call it.
    pub title: &'static str,
    /// Its folder in a project, and in the user's home.
    pub folder: &'static str,
    /// The variable that moves its folder out of the user's home.
    pub folder_variable: &'static str,
    /// The variable that tells a hook where the agent was started.
    pub start_variable: &'static str,
    /// The variable that names its bash on Windows.
    pub bash_variable: &'static str,
    /// The settings file in its folder, and the one that is not shared with a team.
    pub settings: &'static str,
    pub local_settings: &'static str,
    /// The settings file that an administrator writes.
    pub managed_settings: &'static str,
    /// The folder, inside its own, where it makes worktrees.
    pub worktrees: &'static str,
    /// The variables that it authenticates with.
    credentials: &'static [&'static str],
    parse: fn(&str) -> Result<Event, PayloadError>,
    /// The event is `None` when the payload could not be read.
    render: fn(&Reply, Option<&Event>) -> Option<String>,
}

impl Agent {
    pub const ALL: [Self; 1] = [Self::Claude];

    pub const fn profile(self) -> &'static Profile {
        match self {
            Self::Claude => &claude::PROFILE,
        }
    }

    /// The variables that any agent authenticates with.
    pub(crate) fn credentials() -> impl Iterator<Item = &'static str> {
        let of = |agent: Self| agent.profile().credentials;
        Self::ALL.into_iter().flat_map(of).copied()
    }

    /// Whether an agent writes this path by itself, in the course of a turn. It has forward slashes.
    pub(crate) fn writes_by_itself(path: &str) -> bool {
        Self::ALL.into_iter().map(Self::profile).any(|profile| {
            let (_, inside) = path.split_once(profile.folder).unwrap_or_default();
            let mut parts = inside.split('/');
            let name = parts.next().filter(|it| it.is_empty()).and(parts.next());
            name == Some(profile.worktrees) || name == Some(profile.local_settings)
        })
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.profile().title)
    }
}

impl Event {
    pub fn parse(bytes: &[u8]) -> Result<Self, PayloadError> {
        if bytes.len() > MAX_PAYLOAD {
            return Err(PayloadError::TooLarge);
        }
        let text = String::from_utf8_lossy(bytes);
        (Agent::Claude.profile().parse)(text.trim_start_matches('\u{feff}'))
    }
}

impl Reply {
    /// The one JSON object for stdout, if there is anything to say.
    /// `event` is `None` when the payload could not be read; a refusal is then a tool call's.
    pub fn to_json(&self, event: Option<&Event>) -> Option<String> {
        let agent = event.map(|event| event.agent).unwrap_or_default();
        (agent.profile().render)(self, event)
    }
}
