//! Calls that the guard stopped, and those of them that the user has let through.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Overrules;
use crate::shared::agent::{Event, Outcome, Reply, Tool, merge};
use crate::shared::fs::{fingerprint, slashed};
use crate::shared::pack::GUARD;
use crate::shared::secrets;
use crate::shared::state::{StateDir, Stored};
use crate::shared::text::clip;

const ID_LENGTH: usize = 6;
const STOPS_KEPT: usize = 500;
/// The guards of several scopes judge one call within this time.
const SAME_CALL_WITHIN: SignedDuration = SignedDuration::from_secs(30);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoppedCall {
    /// The same whenever this call is made in this folder of the project.
    key: String,
    /// The command, or the tool and its file, with secrets masked.
    pub call: String,
    pub session: String,
    pub at: Timestamp,
    /// The first line of the guard's reason.
    pub why: String,
}

impl StoppedCall {
    pub fn id(&self) -> &str {
        self.key.get(..ID_LENGTH).unwrap_or(&self.key)
    }
}

/// Oldest first.
#[derive(Default, Serialize, Deserialize)]
struct Stops(Vec<StoppedCall>);

impl Stored for Stops {
    const NAME: &'static str = "stops";
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Allowance {
    #[serde(flatten)]
    pub stop: StoppedCall,
    pub always: bool,
    /// The call that has used it up, and when.
    used_by: Option<(String, Timestamp)>,
}

/// By project.
#[derive(Default, Serialize, Deserialize)]
struct Allowed(BTreeMap<String, Vec<Allowance>>);

impl Stored for Allowed {
    const NAME: &'static str = "allowed";
    const PRECIOUS: bool = true;
}

impl Overrules<'_> {
    fn stops_folder(self) -> StateDir {
        self.home.tree(self.project().as_ref())
    }

    /// The calls that the guard has stopped in this project, oldest first.
    pub fn stops(self) -> anyhow::Result<Vec<StoppedCall>> {
        Ok(self.stops_folder().load::<Stops>()?.0)
    }

    /// What the user has allowed, less what is used up.
    pub fn allowances(self) -> anyhow::Result<Vec<Allowance>> {
        let mut here = self
            .home
            .config()
            .load::<Allowed>()?
            .0
            .remove(&self.project())
            .unwrap_or_default();
        here.retain(|it| it.used_by.is_none());
        Ok(here)
    }

    pub fn allow(self, stop: &StoppedCall, always: bool) -> anyhow::Result<()> {
        self.change_allowances(|here| {
            here.retain(|it| it.stop.key != stop.key && it.used_by.is_none());
            here.push(Allowance {
                stop: stop.clone(),
                always,
                used_by: None,
            });
        })
    }

    pub fn revoke(self, stop: &StoppedCall) -> anyhow::Result<()> {
        self.change_allowances(|here| here.retain(|it| it.stop.key != stop.key))
    }

    fn change_allowances<T>(
        self,
        change: impl FnOnce(&mut Vec<Allowance>) -> T,
    ) -> anyhow::Result<T> {
        self.home.config().update(|Allowed(all)| {
            let result = change(all.entry(self.project()).or_default());
            all.retain(|_, here| !here.is_empty());
            result
        })
    }

    /// The guard's reply, or none if the user has allowed this call. A stop that stands gets its id.
    pub fn review(self, event: &Event, reply: Reply) -> Reply {
        let Some(stop) = self.describe(event, &reply) else {
            return reply;
        };
        let (id, outcome) = (stop.id().to_owned(), reply.outcome());
        let notice = match self.is_allowed(&stop, event) {
            Ok(true) => return Reply::silent().with_notice(format!("{GUARD} let `{}` through, as you allowed.", stop.call)),
            Ok(false) => self.remember(stop.clone()).map(|()| {
                format!("{GUARD} stopped `{}`. To let it through, run `hookpack allow {id}` in a terminal; add --always to allow it every time.", stop.call)
            }),
            Err(error) => Err(error),
        };
        let addition = match notice {
            Ok(notice) => Reply::ask(format!(
                "{GUARD}: only the user can overrule this, with `hookpack allow {id}`."
            ))
            .with_notice(notice),
            Err(error) => Reply::silent()
                .with_notice(format!("{GUARD}: `hookpack allow` cannot work: {error:#}")),
        };
        merge([(GUARD, reply), (GUARD, addition)]).with_outcome(outcome.unwrap_or(Outcome::Blocked))
    }

    fn key(self, cwd: &Path, text: &str, files: &[String]) -> String {
        let folder = slashed(cwd.strip_prefix(self.root).unwrap_or(cwd));
        fingerprint(format!("{folder}\0{text}\0{}", files.join("\0")))
    }

    /// The user's allowance for a shell command in `cwd`, without using it up.
    pub fn allowance_for(self, cwd: &Path, command: &str) -> anyhow::Result<Option<Allowance>> {
        let key = self.key(cwd, command, &[]);
        Ok(self.allowances()?.into_iter().find(|it| it.stop.key == key))
    }

    fn describe(self, event: &Event, reply: &Reply) -> Option<StoppedCall> {
        let (call, reason) = (
            event.call()?,
            reply.explanation().filter(|_| reply.stops_agent())?,
        );
        let text = match (&call.tool, event.subject()) {
            (Tool::Shell { command, .. }, _) => command.clone(),
            (_, Some(subject)) => format!("{} {subject}", call.name),
            (_, None) => format!("{}: {reason}", call.name),
        };
        let files: Vec<String> = call.tool.written_paths().map(slashed).collect();

        let shown = |text: &str| clip(&secrets::mask(&clip(text, 1000)).replace('\n', " "), 300);
        Some(StoppedCall {
            key: self.key(&event.cwd, &text, &files),
            call: shown(&text),
            session: event.session_id.clone(),
            at: Timestamp::now(),
            why: shown(reason.lines().next().unwrap_or_default()),
        })
    }

    /// Uses up an allowance for one call.
    fn is_allowed(self, stop: &StoppedCall, event: &Event) -> anyhow::Result<bool> {
        let call_id = event
            .call()
            .and_then(|call| call.id.clone())
            .unwrap_or_default();
        self.change_allowances(|here| {
            let Some(allowance) = here.iter_mut().find(|it| it.stop.key == stop.key) else {
                return false;
            };
            if allowance.always {
                return true;
            }
            let is_first = allowance.used_by.is_none();
            let (by, at) = allowance.used_by.get_or_insert((call_id.clone(), stop.at));
            is_first
                || (!by.is_empty()
                    && *by == call_id
                    && stop.at.duration_since(*at) < SAME_CALL_WITHIN)
        })
    }

    fn remember(self, stop: StoppedCall) -> anyhow::Result<()> {
        self.stops_folder().update(|Stops(stops)| {
            stops.retain(|old| (&old.key, &old.session) != (&stop.key, &stop.session));
            stops.push(stop);
            stops.drain(..stops.len().saturating_sub(STOPS_KEPT));
        })
    }
}
