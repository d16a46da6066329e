//! What a pack knows besides the event: where it runs, for whom, and with which files.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::{Builtin, ConfigFile, ConfigProblem, once_a_turn};
use crate::shared::agent::{Event, EventKind, Reply, Tool};
use crate::shared::fs::{MAX_DOCUMENT, read_text};
use crate::shared::git::Checkout;
use crate::shared::record::Record;
use crate::shared::state::{Home, Scope};
use crate::shared::worktree::{Snapshot, Tree};

/// The pack that judges a call last, as every other has left it.
pub const GUARD: &str = "command-guard";

/// The surroundings of one run of a built-in pack.
#[derive(Clone)]
pub struct Context {
    pub(crate) builtin: &'static Builtin,
    pub(crate) home: Home,
    /// Which settings file started this hook.
    pub(crate) scope: Scope,
    /// The project that the agent is in; in a linked worktree, that worktree.
    pub(crate) root: PathBuf,
    pub(crate) config: ConfigFile,
    release: Option<PathBuf>,
    run: Arc<HookRun>,
    /// How long the pack may take, where the settings entry allows less than its config asks for.
    pub(crate) time_limit: Option<Duration>,
}

/// Finds the guard of each scope that has one.
type Guards = dyn Fn() -> Vec<Context> + Send + Sync;

/// What the packs that answer one event have in common.
#[derive(Default)]
pub struct HookRun {
    noted: AtomicBool,
    is_denied: AtomicBool,
    is_allowed: AtomicBool,
    seen: Mutex<Option<Snapshot>>,
    guards: Option<Box<Guards>>,
}

impl HookRun {
    pub fn new(guards: Box<Guards>) -> Arc<Self> {
        Arc::new(Self {
            guards: Some(guards),
            ..Self::default()
        })
    }

    /// Takes note of a pack's reply. A call that is refused never begins, so it is not recorded.
    pub fn hear(&self, reply: &Reply) {
        if reply.denies() {
            self.noted.store(true, Ordering::Relaxed);
            self.is_denied.store(true, Ordering::Relaxed);
        }
    }

    /// Takes note that the guard stopped the call, and that the user has let it through.
    pub fn hear_allowed(&self) {
        self.is_allowed.store(true, Ordering::Relaxed);
    }

    /// Makes a pack's context a part of this run.
    pub fn enlist(self: &Arc<Self>, context: Context, time_limit: Option<Duration>) -> Context {
        Context {
            run: self.clone(),
            time_limit,
            ..context
        }
    }
}

impl Context {
    pub fn new(
        builtin: &'static Builtin,
        home: Home,
        scope: Scope,
        root: PathBuf,
        config: ConfigFile,
    ) -> Self {
        Self {
            builtin,
            home,
            scope,
            root,
            config,
            release: None,
            run: Arc::default(),
            time_limit: None,
        }
    }

    /// Takes the pack's data from a verified release on disk instead of the embedded copy.
    #[must_use]
    pub fn with_release(mut self, folder: PathBuf) -> Self {
        self.release = Some(folder);
        self
    }

    pub fn builtin(&self) -> &'static Builtin {
        self.builtin
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn checkout(&self) -> Option<Checkout<'_>> {
        Checkout::of_project(&self.root, self.home.user_dir())
    }

    pub(crate) fn tree(&self) -> Tree {
        Tree::of(&self.root, &self.home)
    }

    pub(crate) fn record<'a>(&'a self, session: &'a str) -> Record<'a> {
        Record {
            home: &self.home,
            root: &self.root,
            session,
            seen: &self.run.seen,
        }
    }

    /// A context that a program keeps for many events starts afresh at each.
    pub(super) fn for_one_event(&self) -> Self {
        let is_enlisted = self.run.guards.is_some();
        let run = if is_enlisted {
            self.run.clone()
        } else {
            Arc::default()
        };
        Self {
            run,
            ..self.clone()
        }
    }

    /// Puts the event into the record, unless another pack of this run has.
    pub(super) fn note_once(&self, event: &Event) -> anyhow::Result<()> {
        if self.run.noted.swap(true, Ordering::Relaxed) {
            return Ok(());
        }
        self.record(&event.session_id)
            .note(event, self.keeps_commands())
    }

    /// Whether the text of the commands that ran may be kept. A command that is stopped is always logged.
    pub(crate) fn keeps_commands(&self) -> bool {
        !self.config.says("evidence-gate", "receipts", "off")
    }

    /// Whether an earlier pack of this run has denied the call.
    pub(crate) fn is_denied(&self) -> bool {
        self.run.is_denied.load(Ordering::Relaxed)
    }

    /// Whether the user has let this very call past the guard, with `hookpack allow`.
    pub(crate) fn is_allowed(&self) -> bool {
        self.run.is_allowed.load(Ordering::Relaxed)
    }

    /// Whether the guard of any scope would stop `tool` in place of the event's own call.
    /// Where no scope has one, the built-in guard stands in.
    pub(crate) fn guards_would_stop(&self, event: &Event, tool: Tool) -> bool {
        let mut other = event.clone();
        if let EventKind::BeforeTool(call) = &mut other.kind {
            call.tool = tool;
        }
        let mut guards = self
            .run
            .guards
            .as_ref()
            .map_or_else(Vec::new, |find| find());
        if let Some(builtin) = Builtin::named(GUARD).filter(|_| guards.is_empty()) {
            let config = self.config.for_pack(GUARD);
            guards.push(Self::new(
                builtin,
                self.home.clone(),
                self.scope,
                self.root.clone(),
                config,
            ));
        }
        guards
            .iter()
            .any(|guard| guard.builtin.react(&other, guard).stops_agent())
    }

    /// One of the pack's data files, by its path in the pack's folder.
    pub(crate) fn file(&self, path: &str) -> anyhow::Result<Option<Cow<'static, str>>> {
        let Some(folder) = &self.release else {
            return Ok(self.builtin.embedded(path).map(Cow::Borrowed));
        };
        Ok(read_text(&folder.join(path), MAX_DOCUMENT)?.map(Cow::Owned))
    }

    /// The names of the pack's data files in one of its folders.
    pub(crate) fn file_names(&self, folder: &str) -> anyhow::Result<Vec<String>> {
        let Some(release) = &self.release else {
            let paths = self.builtin.files().map(|(path, _)| path);
            let names = paths.filter_map(|path| path.strip_prefix(folder)?.strip_prefix('/'));
            return Ok(names.map(String::from).collect());
        };
        let entries = release.join(folder).read_dir()?;
        entries
            .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
            .collect()
    }

    /// The pack's settings for a command that a person runs, where a fault in them is an error.
    pub(crate) fn strict_config<T: DeserializeOwned>(&self) -> anyhow::Result<T> {
        let (config, problems) = self.builtin.config(&self.config);
        problems
            .first()
            .map_or(Ok(config), |problem| anyhow::bail!("{problem}"))
    }

    /// Adds the manifest's faults to a reply, once a turn, at an event where the user will see them.
    pub(crate) fn report_once(
        &self,
        event: &Event,
        problems: &[ConfigProblem],
        reply: Reply,
    ) -> Reply {
        let fresh = once_a_turn(
            &self.home,
            event,
            problems.iter().map(ToString::to_string).collect(),
        );
        let name = self.builtin.name();
        fresh.iter().fold(reply, |reply, problem| {
            reply.with_notice(format!(
                "{problem}\n{name} still runs, with defaults for what could not be read."
            ))
        })
    }
}
