//! What a pack knows besides the event: where it runs, for whom, and with which files.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Context as _;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::builtin::Builtin;
use crate::config::{ConfigFile, ConfigProblem};
use crate::protocol::{Event, Home, Reply, Scope, Stored};

/// Paths and their text, sorted by path.
pub(crate) type EmbeddedFiles = &'static [(&'static str, &'static str)];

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
}

/// The turn in which the user was last told of a fault in the manifest.
#[derive(Default, Serialize, Deserialize)]
struct ConfigReport {
    turn: Option<String>,
    told: String,
}

impl Stored for ConfigReport {
    const NAME: &'static str = "config-report";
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

    /// One of the pack's data files, by its path in the pack's folder.
    pub(crate) fn file(&self, path: &str) -> anyhow::Result<Option<Cow<'static, str>>> {
        let Some(folder) = &self.release else {
            return Ok(self.builtin.embedded(path).map(Cow::Borrowed));
        };
        match fs::read_to_string(folder.join(path)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => Ok(Some(
                read.with_context(|| format!("cannot read the pack's {path}"))?
                    .into(),
            )),
        }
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
        if problems.is_empty() || !event.shows_notices() {
            return reply;
        }
        let mut fresh = Vec::new();
        // A report that cannot be remembered is repeated rather than lost.
        let remembered =
            self.home
                .session(&event.session_id)
                .update(|report: &mut ConfigReport| {
                    if report.turn != event.prompt_id {
                        *report = ConfigReport {
                            turn: event.prompt_id.clone(),
                            told: String::new(),
                        };
                    }
                    for problem in problems.iter().map(ToString::to_string) {
                        if !report.told.contains(&problem) {
                            report.told.push_str(&problem);
                            fresh.push(problem);
                        }
                    }
                });
        if remembered.is_err() {
            fresh = problems.iter().map(ToString::to_string).collect();
        }
        let name = self.builtin.name();
        fresh.iter().fold(reply, |reply, problem| {
            reply.with_notice(format!(
                "{problem}\n{name} still runs, with its defaults where need be."
            ))
        })
    }
}
