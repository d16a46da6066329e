//! What a built-in pack has to provide, and what it is given.

mod budget;
mod config;
mod context;
mod list;
mod notices;

use serde::de::{DeserializeOwned, IgnoredAny};

use crate::shared::agent::{Event, EventKind, Reply};
pub use crate::shared::record::{
    Answer, ONLOOKER, Problem, ProblemKind, Question, Session, Summary, Verdict,
};
pub(crate) use budget::BlockBudget;
pub use config::{ConfigFile, ConfigProblem};
pub use context::{Context, GUARD, HookRun};
pub(crate) use list::List;
pub use notices::once_a_turn;

/// The Rust half of a built-in pack.
pub(crate) trait Pack {
    /// `[config.PACK]`. Every key has its default in the pack's `pack.toml`.
    type Config: DeserializeOwned;

    /// Whether the session's record has to be kept for it. Its hooks must then cover the prompt, the
    /// stop, and both ends of every call that can write.
    const READS_RECORD: bool = false;

    fn react(event: &Event, context: &Context, config: &Self::Config) -> anyhow::Result<Reply>;

    /// The answer when the pack could not do its job: bad input, an error or a panic.
    fn failed(pack: &str, _event: Option<&Event>, cause: &str) -> Reply {
        Reply::could_not_run(pack, cause)
    }

    /// How the user's config changes the settings entry for one event.
    fn entry_options(_config: &Self::Config, _event: &str) -> EntryOptions {
        EntryOptions::default()
    }
}

/// A pack that only places files: it has no `[run]`, no hooks and no settings.
pub(crate) struct FilesOnly;

impl Pack for FilesOnly {
    type Config = IgnoredAny;

    fn react(_: &Event, _: &Context, _: &IgnoredAny) -> anyhow::Result<Reply> {
        Ok(Reply::silent())
    }
}

/// The parts of a settings entry that follow the user's config.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntryOptions {
    /// Seconds, in place of the timeout in `pack.toml`.
    pub timeout: Option<u64>,
    /// Have the client block when the hook is missing or crashes.
    pub fail_closed: bool,
}

/// What `build.rs` makes of a pack's folder.
pub(crate) struct Embedded {
    /// Paths and their text, sorted by path.
    pub files: &'static [(&'static str, &'static str)],
    pub hooks: &'static [EmbeddedHook],
    /// The `[config]` table of its `pack.toml`.
    pub defaults: &'static str,
}

/// An event, a matcher and a timeout.
type EmbeddedHook = (&'static str, Option<&'static str>, Option<u64>);

/// A pack that ships inside the binary.
pub struct Builtin {
    name: &'static str,
    embedded: Embedded,
    react: fn(&Event, &Context) -> anyhow::Result<Reply>,
    failed: fn(&str, Option<&Event>, &str) -> Reply,
    inspect: fn(&Builtin, &ConfigFile, &str) -> (EntryOptions, Vec<ConfigProblem>),
}

/// One `[[hooks]]` of a `pack.toml`.
#[derive(Debug, Clone)]
pub struct Hook {
    pub event: String,
    pub matcher: Option<String>,
    pub timeout: Option<u64>,
}

/// A built-in pack's hooks, without the cost of unpacking and checking all its files.
pub fn hooks_of(pack: &Builtin) -> Vec<Hook> {
    let hook = |&(event, matcher, timeout): &EmbeddedHook| Hook {
        event: event.into(),
        matcher: matcher.map(Into::into),
        timeout,
    };
    pack.embedded.hooks.iter().map(hook).collect()
}

impl Builtin {
    pub(crate) const fn new<P: Pack>(name: &'static str, embedded: Embedded) -> Self {
        Self {
            name,
            embedded,
            react: react::<P>,
            failed: P::failed,
            inspect: inspect::<P>,
        }
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The pack's folder as it would be published: each path with its text.
    pub fn files(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.embedded.files.iter().copied()
    }

    /// The pack's answer to an event. An error becomes the pack's own way of failing.
    pub fn react(&self, event: &Event, context: &Context) -> Reply {
        (self.react)(event, &context.for_one_event())
            .unwrap_or_else(|error| self.failed(Some(event), &format!("{error:#}")))
    }

    /// What the pack answers when it could not do its job.
    pub fn failed(&self, event: Option<&Event>, cause: &str) -> Reply {
        (self.failed)(self.name, event, cause)
    }

    pub fn entry_options(&self, config: &ConfigFile, event: &str) -> EntryOptions {
        (self.inspect)(self, config, event).0
    }

    /// What the pack would reject in its section of a manifest.
    pub fn config_problems(&self, config: &ConfigFile) -> Vec<ConfigProblem> {
        (self.inspect)(self, config, "").1
    }

    pub(crate) fn embedded(&self, path: &str) -> Option<&'static str> {
        let files = self.embedded.files;
        let found = files.binary_search_by_key(&path, |(path, _)| path);
        found.ok().map(|at| files[at].1)
    }

    pub(crate) fn config<T: DeserializeOwned>(&self, file: &ConfigFile) -> (T, Vec<ConfigProblem>) {
        config::read(self.embedded.defaults, file)
    }
}

fn react<P: Pack>(event: &Event, context: &Context) -> anyhow::Result<Reply> {
    let noted = P::READS_RECORD.then(|| context.note_once(event));
    let (config, problems) = context.builtin.config(&context.config);
    let mut reply = P::react(event, context, &config)?;
    let noted = noted.map(|noted| noted.and(context.record(&event.session_id).note_look()));
    // The user hears of it at the turn's two ends, and not at every call between them.
    if let Some(Err(error)) = noted
        && matches!(event.kind, EventKind::Prompt { .. } | EventKind::Stop(_))
    {
        reply = reply.with_notice(format!(
            "{} cannot record this session: {error:#}",
            context.builtin.name
        ));
    }
    Ok(context.report_once(event, &problems, reply))
}

fn inspect<P: Pack>(
    pack: &Builtin,
    file: &ConfigFile,
    event: &str,
) -> (EntryOptions, Vec<ConfigProblem>) {
    let (config, problems) = pack.config(file);
    (P::entry_options(&config, event), problems)
}
