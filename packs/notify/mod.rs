//! Tells a person that a session failed, waits for them, or is done.
//!
//! The hook only starts a messenger, in a process of its own. That waits for the gates of every
//! scope, which may take minutes, while the agent goes on.

mod messenger;
mod send;

use std::io::Write;
use std::process::Stdio;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::shared::agent::{Event, EventKind, Reply};
use crate::shared::pack::{Context, Pack};
use crate::shared::process;
use crate::shared::state::{Scope, Stored};
pub use messenger::Messenger;

/// The subcommand of hookpack that reads a [`Messenger`] from its input.
pub const SUBCOMMAND: &str = "notify-messenger";

pub(crate) struct Notify;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Config {
    on: Vec<Kind>,
    run: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Failed,
    Waiting,
    Done,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Occasion {
    Question,
    Stop,
    ApiError,
    End,
}

/// Of one session.
#[derive(Default, Serialize, Deserialize)]
struct Told {
    /// The messenger of an earlier stop has nothing left to say.
    latest_stop: Timestamp,
    last_failure: Option<String>,
}

impl Stored for Told {
    const NAME: &'static str = "notify";
}

/// Why the last message in a project could not be sent.
#[derive(Default, Serialize, Deserialize)]
struct Unsent(Option<String>);

impl Stored for Unsent {
    const NAME: &'static str = "notify-unsent";
}

impl Pack for Notify {
    type Config = Config;

    fn react(event: &Event, context: &Context, config: &Config) -> anyhow::Result<Reply> {
        let occasion = match &event.kind {
            EventKind::Stop(stop) if !stop.background_work && event.subagent_id.is_none() => {
                Occasion::Stop
            }
            EventKind::SessionEnd => Occasion::End,
            EventKind::Notification => Occasion::Question,
            EventKind::ApiError => Occasion::ApiError,
            _ => return Ok(Reply::silent()),
        };
        let (at, mut unsent) = (Timestamp::now(), None);
        if occasion == Occasion::Stop {
            context
                .home
                .session(&event.session_id)
                .update(|told: &mut Told| told.latest_stop = at)?;
            unsent = context
                .home
                .tree(&context.root)
                .update(|Unsent(cause)| cause.take())?;
        }
        let messenger = Messenger {
            occasion,
            at,
            session: event.session_id.clone(),
            root: context.root.clone(),
            config: config.clone(),
        };
        let mut command = process::command(std::env::current_exe()?);
        command
            .arg(SUBCOMMAND)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        // A user's own command must not pick up a repository's files.
        let is_users = context.scope == Scope::User;
        command.current_dir(if is_users {
            context.home.user_dir()
        } else {
            &context.root
        });
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        if let Some(mut input) = command.spawn()?.stdin.take() {
            input.write_all(&serde_json::to_vec(&messenger)?)?;
        }
        let notice = unsent.map(|cause| format!("notify could not send its last message: {cause}"));
        Ok(notice.into_iter().fold(Reply::silent(), Reply::with_notice))
    }
}
