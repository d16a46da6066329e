//! The table of built-in packs, and what each one has to provide.

use serde::de::{DeserializeOwned, IgnoredAny};

use crate::config::{self, ConfigFile, ConfigProblem};
use crate::context::{Context, EmbeddedFiles};
use crate::protocol::{Event, Reply};

/// The Rust half of a built-in pack.
pub(crate) trait Pack {
    /// `[config.PACK]`. Every key has its default in the pack's `pack.toml`.
    type Config: DeserializeOwned;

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
struct FilesOnly;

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

/// A pack that ships inside the binary.
pub struct Builtin {
    name: &'static str,
    pub(crate) files: EmbeddedFiles,
    react: fn(&Event, &Context) -> anyhow::Result<Reply>,
    failed: fn(&str, Option<&Event>, &str) -> Reply,
    inspect: fn(&Builtin, &ConfigFile, &str) -> (EntryOptions, Vec<ConfigProblem>),
}

macro_rules! builtin {
    ($name:literal, $pack:ty) => {
        Builtin {
            name: $name,
            files: include!(concat!(env!("OUT_DIR"), "/", $name, ".rs")),
            react: react::<$pack>,
            failed: <$pack>::failed,
            inspect: inspect::<$pack>,
        }
    };
}

static ALL: &[Builtin] = &[
    builtin!("command-guard", crate::command_guard::CommandGuard),
    builtin!("evidence-gate", crate::evidence_gate::EvidenceGate),
    builtin!("file-notes", crate::file_notes::FileNotes),
    builtin!("lock-in", FilesOnly),
    builtin!("output-trim", crate::output_trim::OutputTrim),
    builtin!("session-memory", crate::session_memory::SessionMemory),
    builtin!("tool-rewrite", crate::tool_rewrite::ToolRewrite),
    builtin!("verify-gate", crate::verify_gate::VerifyGate),
];

impl Builtin {
    pub fn all() -> &'static [Self] {
        ALL
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|pack| pack.name == name)
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The pack's folder as it would be published: each path with its text.
    pub fn files(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.files.iter().copied()
    }

    /// The pack's answer to an event. An error becomes the pack's own way of failing.
    pub fn react(&self, event: &Event, context: &Context) -> Reply {
        (self.react)(event, context)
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
        let found = self.files.binary_search_by_key(&path, |(path, _)| path);
        found.ok().map(|at| self.files[at].1)
    }

    pub(crate) fn config<T: DeserializeOwned>(&self, file: &ConfigFile) -> (T, Vec<ConfigProblem>) {
        config::read(self.embedded("pack.toml").unwrap_or_default(), file)
    }
}

fn react<P: Pack>(event: &Event, context: &Context) -> anyhow::Result<Reply> {
    let (config, problems) = context.builtin.config(&context.config);
    let reply = P::react(event, context, &config)?;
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
