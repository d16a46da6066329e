//! Keeps what each call changed, so that whatever it destroys can be brought back.
//!
//! Before and after each call that may write, the `keeper` takes a look: `watched` lists the files,
//! `compare` finds what changed since the last look and copies it, and `calls` says whose doing that
//! was. `judge` decides what was lost and what is the session's own. `restore` takes steps back.

mod calls;
mod checked_out;
mod commands;
mod compare;
mod disk;
mod judge;
mod keeper;
mod likeness;
mod messages;
mod named;
mod restore;
mod trim;
mod watched;

use std::num::NonZeroU32;

use serde::Deserialize;

pub use commands::{Request, accept, clear, clear_all, history, link_fault, take_back};
pub use restore::Plan;

use self::calls::Running;
use self::keeper::Keeper;
use crate::shared::agent::{Event, EventKind, Reply};
use crate::shared::pack::{Context, Pack};
use crate::shared::record::may_write;

pub const NAME: &str = "undo";

pub(crate) struct Undo;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Config {
    max_file_mib: NonZeroU32,
    max_store_mib: NonZeroU32,
}

impl Config {
    fn max_file(self) -> u64 {
        u64::from(self.max_file_mib.get()) << 20
    }

    fn max_store(self) -> u64 {
        u64::from(self.max_store_mib.get()) << 20
    }
}

impl Pack for Undo {
    type Config = Config;
    const READS_RECORD: bool = true;

    fn react(event: &Event, context: &Context, config: &Config) -> anyhow::Result<Reply> {
        let session = event.session_id.as_str();
        let keeper = || Keeper::open(context, *config, session);
        match &event.kind {
            EventKind::Prompt { by_person, .. } => keeper()?.prompt(*by_person),
            EventKind::BeforeTool(call) if may_write(&call.tool) && !context.is_denied() => {
                let mut keeper = keeper()?;
                keeper.begin(Running::new(event, call, context, &keeper.history))?;
                Ok(Reply::silent())
            }
            EventKind::AfterTool(call, result) if may_write(&call.tool) => {
                let mut keeper = keeper()?;
                let call = Running::new(event, call, context, &keeper.history);
                keeper.end(&call, result.unfinished)?;
                keeper.after_call()
            }
            EventKind::Stop(stop) if event.subagent_id.is_none() => {
                keeper()?.stop(stop.background_work)
            }
            _ => Ok(Reply::silent()),
        }
    }
}
