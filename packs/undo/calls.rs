//! The calls that are running, and which of them made a change.

use std::collections::BTreeSet;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::named;
use crate::shared::agent::{ChangeKind, Event, Tool, ToolCall};
use crate::shared::history::{History, shown};
use crate::shared::pack::Context;
use crate::shared::text::clip;

/// A call whose end was never heard of is taken to have written for this long at most.
const CUT_OFF_AFTER: SignedDuration = SignedDuration::from_mins(10);
const BACKGROUND_FOR: SignedDuration = SignedDuration::from_hours(1);
/// A call may wait this long for the user's permission.
const FORGOTTEN_AFTER: SignedDuration = SignedDuration::from_hours(24);
const MAX_CALL_CHARS: usize = 4000;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Running {
    /// `None` for a person's `hookpack undo`.
    pub session: Option<String>,
    pub subagent: Option<String>,
    pub id: Option<String>,
    /// The command, or the tool and its path.
    pub text: String,
    pub began: Timestamp,
    pub named: BTreeSet<String>,
    pub kind: Kind,
    pub stage: Stage,
    /// The files of its steps that were written before its end was heard of.
    pub doubtful: Vec<String>,
    /// The user let it past the guard, and so meant the files that it names to go.
    #[serde(default)]
    pub is_allowed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Kind {
    /// It may change anything.
    Program,
    /// It replaces the files that it names.
    Write,
    /// It changes text that the agent has spelled out, in the files that it names.
    Edit,
    Undo,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Stage {
    Open,
    /// The event in hand shows that it has been running until now.
    Ending,
    Background,
    /// Its agent has moved on, so it was refused or runs beside the later call.
    Overtaken,
}

impl Running {
    pub fn new(event: &Event, call: &ToolCall, context: &Context, history: &History) -> Self {
        let paths = named::paths(
            &call.tool,
            &event.cwd,
            context.home.user_dir(),
            &history.root,
        );
        let named: BTreeSet<_> = paths.iter().map(|path| history.name_of(path)).collect();
        let (text, kind) = match &call.tool {
            Tool::Shell { command, .. } if context.keeps_commands() => {
                (command.clone(), Kind::Program)
            }
            Tool::Edit(changes) => {
                let files = paths.iter().take(changes.len());
                let files: Vec<_> = files.map(|it| shown(&history.name_of(it))).collect();
                let replaces = changes
                    .iter()
                    .any(|it| matches!(it.kind, ChangeKind::Write(_)));
                let kind = if replaces { Kind::Write } else { Kind::Edit };
                (format!("{} {}", call.name, files.join(" ")), kind)
            }
            _ => (call.name.clone(), Kind::Program),
        };
        Self {
            subagent: event.subagent_id.clone(),
            id: call.id.clone(),
            is_allowed: context.is_allowed(),
            ..Self::of(Some(event.session_id.clone()), &text, named, kind)
        }
    }

    pub fn of(session: Option<String>, text: &str, named: BTreeSet<String>, kind: Kind) -> Self {
        Self {
            session,
            subagent: None,
            id: None,
            text: clip(text, MAX_CALL_CHARS),
            began: Timestamp::now(),
            named,
            kind,
            stage: Stage::Open,
            doubtful: Vec::new(),
            is_allowed: false,
        }
    }

    pub fn is_of(&self, session: &str) -> bool {
        self.session.as_deref() == Some(session)
    }

    pub fn shares_agent_with(&self, other: &Self) -> bool {
        (&self.session, &self.subagent) == (&other.session, &other.subagent)
    }

    pub fn is(&self, other: &Self) -> bool {
        self.shares_agent_with(other)
            && self.id == other.id
            && (self.id.is_some() || self.text == other.text)
    }

    /// Whether it names this file, or a folder of the project that holds it.
    pub fn names(&self, name: &str) -> bool {
        let above = Path::new(name).ancestors().filter_map(Path::to_str);
        let mut above =
            above.filter(|it| *it == name || (!it.is_empty() && Path::new(it).is_relative()));
        above.any(|it| self.named.contains(it))
    }

    pub fn is_forgotten(&self, now: Timestamp) -> bool {
        now.duration_since(self.began) > FORGOTTEN_AFTER
    }

    fn covers(&self, name: &str, written: Timestamp) -> bool {
        let is_in_time = match self.stage {
            Stage::Ending => true,
            Stage::Open => written < self.began + CUT_OFF_AFTER,
            Stage::Background => written < self.began + BACKGROUND_FOR,
            Stage::Overtaken => false,
        };
        is_in_time && (self.kind == Kind::Program || self.named.contains(name))
    }
}

/// Which call changed a file, by its place among `running`, and whether that is certain.
/// `None` means a person, or a program that no hook saw.
pub(super) fn author(running: &[Running], name: &str, written: Timestamp) -> Option<(usize, bool)> {
    let suspects = running.iter().enumerate();
    let suspects = suspects.filter(|(_, call)| call.covers(name, written));
    let (index, call) = suspects.clone().max_by_key(|(_, call)| {
        let is_in_front = call.stage != Stage::Background;
        (is_in_front, call.names(name), call.stage == Stage::Ending)
    })?;
    let mut rivals =
        suspects.filter(|(_, it)| it.session != call.session && it.stage == Stage::Open);
    let is_certain = call.stage == Stage::Ending && (call.names(name) || rivals.next().is_none());
    Some((index, is_certain))
}
