//! The coding agents that hookpack serves: an [`Event`] in, a [`Reply`] out.
//!
//! Only this folder knows an agent's names, paths and JSON. Each agent has a folder here that ends
//! in one [`Profile`]. Packs use Claude Code's names for events and tools, whichever agent is speaking:
//! `translate` turns any other agent's payload into Claude Code's, and the reply back.

mod event;
mod merge;
mod profile;
mod reply;
pub mod settings;
mod shell;
mod translate;

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

pub use claude::{matcher, sample, vocabulary};
pub(crate) use event::*;
pub use event::{Event, MAX_PAYLOAD, PayloadError};
pub use merge::merge;
pub use profile::{Obstacle, Profile, SHARED_SKILLS, Setup};
pub use reply::{Outcome, Reply, rewritten_payload};
pub use translate::{Exchange, Memory, payloads_by_file};

const PROFILES: [&Profile; 5] = [
    &claude::PROFILE,
    &codex::PROFILE,
    &copilot::PROFILE,
    &gemini::PROFILE,
    &cursor::PROFILE,
];

/// One of [`PROFILES`]. It is stored by its name.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
pub struct Agent(usize);

/// The agent whose event this process is answering, if that is not Claude Code.
static SPEAKING: OnceLock<Agent> = OnceLock::new();

impl Agent {
    #[expect(non_upper_case_globals, reason = "it stands for a variant")]
    pub const Claude: Self = Self(0);

    pub const ALL: [Self; PROFILES.len()] = {
        let (mut all, mut index) = ([Self::Claude; PROFILES.len()], 0);
        while index < all.len() {
            all[index] = Self(index);
            index += 1;
        }
        all
    };

    pub const fn profile(self) -> &'static Profile {
        PROFILES[self.0]
    }

    /// As in `--agent`.
    pub const fn name(self) -> &'static str {
        self.profile().name
    }

    /// The variables to keep from the programs that a hook starts. Another agent's count only in its
    /// own sessions, since a project's tests may need the same key.
    pub(crate) fn credentials() -> impl Iterator<Item = &'static str> {
        let agents = [Self::Claude].into_iter().chain(SPEAKING.get().copied());
        agents.flat_map(|it| it.profile().credentials).copied()
    }

    /// Whether an agent writes this path by itself, in the course of a turn. It has forward slashes.
    pub(crate) fn writes_by_itself(path: &str) -> bool {
        Self::keeps_worktrees_at(path) || Self::is_in_own_folder(path, |it| it.local_settings)
    }

    pub(crate) fn keeps_worktrees_at(path: &str) -> bool {
        Self::is_in_own_folder(path, |it| it.worktrees)
    }

    fn is_in_own_folder(path: &str, name_of: fn(&Profile) -> &'static str) -> bool {
        Self::ALL.into_iter().map(Self::profile).any(|profile| {
            let (_, inside) = path.split_once(profile.folder).unwrap_or_default();
            let mut parts = inside.split('/');
            let name = parts.next().filter(|it| it.is_empty()).and(parts.next());
            name == Some(name_of(profile))
        })
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.profile().title)
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Agent {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_named = |agent: &Self| agent.name().eq_ignore_ascii_case(text);
        Self::ALL.into_iter().find(is_named).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            format!("`{text}` is not an agent; use one of {names}")
        })
    }
}

impl TryFrom<String> for Agent {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Agent> for &str {
    fn from(agent: Agent) -> Self {
        agent.name()
    }
}

impl Event {
    /// Reads a payload in Claude Code's form.
    pub fn parse(bytes: &[u8]) -> Result<Self, PayloadError> {
        claude::parse(&Self::text_of(bytes)?)
    }

    fn text_of(bytes: &[u8]) -> Result<Cow<'_, str>, PayloadError> {
        if bytes.len() > MAX_PAYLOAD {
            return Err(PayloadError::TooLarge);
        }
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        Ok(String::from_utf8_lossy(bytes))
    }

    /// Which agent sent it.
    #[doc(hidden)]
    pub fn agent(&self) -> Agent {
        self.agent
    }
}

impl Reply {
    /// The one JSON object for Claude Code, if there is anything to say.
    /// `event` is `None` when the payload could not be read; a refusal is then a tool call's.
    pub fn to_json(&self, event: Option<&Event>) -> Option<String> {
        claude::render(self, event)
    }
}
