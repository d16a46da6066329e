//! A project's working memory: notes that people keep, and a line on what each session shipped.

mod breadcrumb;
mod briefing;
mod store;
mod watch;

use serde::Deserialize;

use crate::shared::agent::{Event, EventKind, Reply, StartSource, Tool};
use crate::shared::pack::Context;
use crate::shared::pack::Pack;
use crate::shared::shell;
use crate::shared::shell::Call;
pub use breadcrumb::Breadcrumb;
pub use store::{Memory, Note, Store};

const COMMITTING: [&str; 6] = [
    "git am",
    "git cherry-pick",
    "git commit",
    "git merge",
    "git rebase",
    "git revert",
];

pub(crate) struct SessionMemory;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Config {
    max_chars: usize,
    breadcrumbs: usize,
}

impl Pack for SessionMemory {
    type Config = Config;

    fn react(event: &Event, context: &Context, config: &Config) -> anyhow::Result<Reply> {
        match &event.kind {
            EventKind::SessionStart(source) => return start(event, context, config, *source),
            EventKind::Prompt { by_person: true } => watch::begin(event, context)?,
            EventKind::AfterTool(call, _) if may_commit(&call.tool) => {
                watch::collect(event, context, true)?;
            }
            EventKind::Stop(_) => watch::collect(event, context, false)?,
            _ => {}
        }
        Ok(Reply::silent())
    }

    /// The client shows no notice at a session's start, so there the agent passes the word on.
    fn failed(pack: &str, event: Option<&Event>, cause: &str) -> Reply {
        let reply = Reply::could_not_run(pack, cause);
        if event.is_none_or(Event::shows_notices) {
            return reply;
        }
        reply.with_context(format!("Tell the user that {pack} could not run: {cause}"))
    }
}

fn start(
    event: &Event,
    context: &Context,
    config: &Config,
    source: StartSource,
) -> anyhow::Result<Reply> {
    // A compaction comes in the middle of a turn.
    if source != StartSource::Compacted {
        watch::begin(event, context)?;
    }
    let memory = Store::of(context).load()?;
    let text = briefing::briefing(&memory, config.breadcrumbs, config.max_chars);
    Ok(if text.is_empty() {
        Reply::silent()
    } else {
        Reply::silent().with_context(text)
    })
}

fn may_commit(tool: &Tool) -> bool {
    let Tool::Shell { command, .. } = tool else {
        return false;
    };
    let commits = |call: Call| COMMITTING.iter().any(|name| call.is(name));
    command.contains("git")
        && shell::parse(command).is_ok_and(|script| {
            script
                .simple_commands()
                .into_iter()
                .map(Call::of)
                .any(commits)
        })
}
