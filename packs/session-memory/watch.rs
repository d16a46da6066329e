//! How far a session has read each checkout's reflog.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::store::{Store, Work};
use crate::shared::agent::Event;
use crate::shared::git::Checkout;
use crate::shared::git::reflog::{self, Move, MoveKind};
use crate::shared::pack::Context;
use crate::shared::state::Stored;

/// Enough of the reflog's end to hold its last line.
const TAIL_BYTES: u64 = 4096;

#[derive(Default, Serialize, Deserialize)]
struct Watch {
    /// When the marks were last set afresh. A checkout that the agent enters later is read from then.
    since: Option<Timestamp>,
    /// The last line read, by checkout.
    marks: BTreeMap<String, String>,
}

impl Stored for Watch {
    const NAME: &'static str = "session-memory";
}

impl Watch {
    /// The moves in a checkout's reflog that the session has not dealt with.
    fn unread<'a>(&self, checkout: &str, reflog: &'a str) -> Vec<Move<'a>> {
        let after_mark = self
            .marks
            .get(checkout)
            .and_then(|mark| match mark.as_str() {
                "" => Some(reflog),
                mark => Some(reflog.rsplit_once(mark)?.1),
            });
        let moves = after_mark.unwrap_or(reflog).lines().filter_map(Move::parse);
        let is_recent = |step: &Move| self.since.is_some_and(|since| step.at >= since.as_second());
        let unread = moves.filter(|step| after_mark.is_some() || is_recent(step));
        unread.filter(|step| step.kind != MoveKind::Other).collect()
    }
}

/// The last line of HEAD's reflog; empty if it has none.
fn latest_move(checkout: Checkout) -> anyhow::Result<String> {
    let tail = reflog::read(checkout.top, |length| length.saturating_sub(TAIL_BYTES))?;
    Ok(tail.lines().next_back().unwrap_or_default().to_owned())
}

/// A turn begins: what was committed before now is someone else's.
pub(super) fn begin(event: &Event, context: &Context) -> anyhow::Result<()> {
    let mut marks = BTreeMap::new();
    if let Some(checkout) = context.checkout() {
        marks.insert(checkout.top.display().to_string(), latest_move(checkout)?);
    }
    let since = Some(Timestamp::now());
    let state = context.home.session(&event.session_id);
    // Most turns begin where the last one ended, and then nothing has to be written.
    state.update(|watch: &mut Watch| {
        if watch.since.is_none() || watch.marks != marks {
            *watch = Watch { since, marks };
        }
    })
}

/// Puts the commits made since the last look into the session's breadcrumb.
pub(super) fn collect(event: &Event, context: &Context, witnessed: bool) -> anyhow::Result<()> {
    let Some(checkout) = context.checkout() else {
        return Ok(());
    };
    let state = context.home.session(&event.session_id);
    let name = checkout.top.display().to_string();
    if state.load::<Watch>()?.marks.get(&name) == Some(&latest_move(checkout)?) {
        return Ok(());
    }
    state.update(|watch: &mut Watch| {
        let reflog = reflog::read(checkout.top, |_| 0)?;
        let moves = watch.unread(&name, &reflog);
        if !moves.is_empty() {
            Store::of(context).record(Work {
                session: &event.session_id,
                branch: checkout.branch()?,
                moves,
                witnessed,
            })?;
        }
        let latest = reflog.lines().next_back().unwrap_or_default();
        watch.marks.insert(name, latest.to_owned());
        Ok(())
    })?
}
