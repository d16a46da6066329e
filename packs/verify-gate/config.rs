//! `[config.verify-gate]`.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::Duration;

use serde::{Deserialize, Deserializer, de};

use super::check::parse_path;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Config {
    /// Seconds for one run of `verify.txt`, and of each named check that sets none.
    pub(super) timeout: NonZeroU32,
    pub(super) max_blocks: u32,
    pub(super) retries: u8,
    pub(super) when: When,
    pub(super) subagents: bool,
    pub(super) checks: BTreeMap<String, NamedCheck>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum When {
    Changed,
    Always,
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
}
