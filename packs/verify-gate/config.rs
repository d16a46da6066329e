//! `[config.verify-gate]`.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::Duration;

use serde::{Deserialize, Deserializer, de};

use super::check::parse_path;

/// What the client waits beyond the gate's own allowance, for git, the digest and cleaning up.
pub(super) const ENTRY_MARGIN: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Config {
    /// Seconds for one run of `verify.txt`, and of each named check that sets none.
    pub(super) timeout: NonZeroU32,
    pub(super) max_blocks: u32,
    pub(super) retries: u8,
    pub(super) when: When,
    pub(super) subagents: bool,
    pub(super) before: Vec<Act>,
    pub(super) checks: BTreeMap<String, NamedCheck>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum When {
    Changed,
    Always,
}

/// Something besides a stop that the checks can be made to pass before.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Act {
    Commit,
    Push,
}

impl Act {
    pub fn command(self) -> &'static str {
        match self {
            Self::Commit => "git commit",
            Self::Push => "git push",
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NamedCheck {
    #[serde(alias = "command")]
    pub run: String,
    #[serde(default, deserialize_with = "valid_paths")]
    pub paths: Vec<String>,
    pub timeout: Option<NonZeroU32>,
    pub retries: Option<u8>,
    pub subagents: Option<bool>,
}

fn valid_paths<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let paths = Vec::<String>::deserialize(deserializer)?;
    for path in &paths {
        parse_path(path.strip_prefix('!').unwrap_or(path)).map_err(de::Error::custom)?;
    }
    Ok(paths)
}

impl Config {
    /// The longest that one stop may spend on waiting and running: every attempt of every check.
    pub(super) fn allowance(&self) -> Duration {
        let all_attempts = |timeout: Option<NonZeroU32>, retries: Option<u8>| {
            u64::from(timeout.unwrap_or(self.timeout).get())
                * (1 + u64::from(retries.unwrap_or(self.retries)))
        };
        let named = self.checks.values();
        let named = named.map(|check| all_attempts(check.timeout, check.retries));
        Duration::from_secs(all_attempts(None, None) + named.sum::<u64>())
    }

    /// The same, where the hook's entry may allow less time than the settings ask for.
    pub(super) fn allowance_within(&self, entry: Option<Duration>) -> Duration {
        let for_checks = |entry: Duration| entry.saturating_sub(ENTRY_MARGIN).max(entry / 2);
        entry
            .map_or(Duration::MAX, for_checks)
            .min(self.allowance())
    }
}
