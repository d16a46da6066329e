//! What the packs answered, as far as it bears on the session's verdict or its report.

use std::path::Path;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::{Activity, Record};
use crate::shared::agent::{Event, EventKind, Mode, Outcome, Reply};
use crate::shared::secrets;
use crate::shared::state::{Home, Scope};

const SUBJECT_CHARS: usize = 300;
const REASON_CHARS: usize = 4000;
/// The pack that passes the verdict on, and so must have no part in it.
pub const ONLOOKER: &str = "notify";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Answer {
    pub pack: String,
    pub scope: Scope,
    /// The event's name.
    pub event: String,
    pub at_stop: bool,
    /// `None` when the pack had nothing to say.
    pub outcome: Option<Outcome>,
    /// The command or the file. Like the reason, it has its secrets masked.
    pub subject: Option<String>,
    pub reason: Option<String>,
    /// Why the scope's manifest could not be read at the time.
    pub broken_manifest: Option<String>,
}

/// One pack at one event.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub home: &'a Home,
    pub root: &'a Path,
    pub scope: Scope,
    pub pack: &'a str,
    /// A script has no way to say that it passed but by letting a stop through.
    pub is_script: bool,
    pub broken_manifest: Option<&'a str>,
    pub event: &'a Event,
}

impl Question<'_> {
    /// In plan mode the gates judge nothing.
    fn is_stop(self) -> bool {
        matches!(self.event.kind, EventKind::Stop(_)) && self.event.mode != Mode::Plan
    }

    fn append(self, activity: Activity) -> anyhow::Result<()> {
        if self.pack == ONLOOKER {
            return Ok(());
        }
        let record = Record {
            home: self.home,
            root: self.root,
            session: &self.event.session_id,
            seen: &Mutex::default(),
        };
        record.append_for(self.event, activity)
    }

    /// Writes down that a stop is about to be judged, so that a hook which is killed leaves a trace.
    pub fn note_asked(self) -> anyhow::Result<()> {
        if !self.is_stop() {
            return Ok(());
        }
        self.append(Activity::Judging {
            pack: self.pack.to_owned(),
        })
    }

    /// Writes down the reply if it matters, or if it `is_first` of its session.
    pub fn note_answer(self, reply: &Reply, is_first: bool) -> anyhow::Result<()> {
        let outcome = match reply.outcome() {
            None | Some(Outcome::Noted) if self.is_script && self.is_stop() => {
                Some(Outcome::Passed)
            }
            outcome => outcome,
        };
        let matters =
            outcome.is_some_and(|it| it != Outcome::Noted || self.broken_manifest.is_some());
        if !matters && !is_first && !self.is_stop() {
            return Ok(());
        }
        let subject = outcome.and_then(|_| self.event.subject());
        self.append(Activity::Answered(Answer {
            pack: self.pack.to_owned(),
            scope: self.scope,
            event: self.event.name.clone(),
            at_stop: self.is_stop(),
            outcome,
            subject: subject.map(|it| secrets::excerpt(&it, SUBJECT_CHARS)),
            reason: reply
                .explanation()
                .map(|it| secrets::excerpt(it, REASON_CHARS)),
            broken_manifest: self
                .broken_manifest
                .map(|it| secrets::excerpt(it, REASON_CHARS)),
        }))
    }
}
