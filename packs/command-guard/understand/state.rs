//! What a shell remembers between commands, and where its paths lead.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use super::{Tracer, opaque};
use crate::command_guard::effect::Target;
use crate::command_guard::paths;
use crate::shared::shell::Command;

/// The system refuses a longer one.
const LONGEST_PATH: usize = 4096;

#[derive(Default, Clone)]
pub(super) struct State {
    pub language: Language,
    pub machine: Machine,
    pub cwd: String,
    /// Where `cd -` and `popd` lead.
    pub earlier_folders: Vec<String>,
    /// Where the shell really still is, after a `cd` to a folder that does not exist.
    pub stranded: Option<String>,
    /// A plain variable has one value, and an array several.
    pub variables: BTreeMap<String, Vec<String>>,
    pub arguments: Vec<String>,
    pub functions: BTreeMap<String, Rc<Command>>,
    /// The text of a file that was sourced, which may have set any variable.
    pub sourced: Option<String>,
    /// The words of the wrappers around the command, which may show its target to be scratch.
    pub surroundings: Vec<String>,
    /// `set -e`.
    pub exits_on_failure: bool,
    /// `set -u`.
    pub exits_on_unset: bool,
    /// `set -x`.
    pub traces: bool,
    /// The current command is sure to be reached.
    pub certain: bool,
    pub exited: bool,
    /// Whether the current function has returned; `None` outside one.
    pub returned: Option<bool>,
}

#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    #[default]
    Bash,
    PowerShell,
    Cmd,
}

#[derive(Default, Clone, PartialEq)]
pub(super) enum Machine {
    #[default]
    Here,
    Remote,
    /// Each folder that is mounted in it, with what it stands for.
    NewContainer(Vec<(String, Target)>),
}

impl State {
    pub fn in_folder(cwd: String) -> Self {
        Self {
            cwd,
            certain: true,
            ..Self::default()
        }
    }

    /// Roughly what a copy costs.
    pub fn size(&self) -> usize {
        let texts = self.variables.values().flatten().chain(&self.arguments);
        let texts = texts
            .chain(&self.earlier_folders)
            .chain(self.functions.keys());
        texts.map(|text| text.len() + 32).sum()
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.variables.insert(name.to_owned(), vec![value.into()]);
    }

    /// One spelling for each path, without a look at the disk.
    pub fn absolute(&self, path: &str) -> String {
        paths::text(&paths::tidy(Path::new(&self.joined(path))))
    }

    fn joined(&self, path: &str) -> String {
        let full = paths::join(&self.cwd, path);
        if self.language == Language::Bash {
            full
        } else {
            full.replace('\\', "/")
        }
    }
}

impl Tracer<'_> {
    /// What a path stands for; `None` if that is unknown, or nothing that could be lost.
    pub(super) fn target(&self, path: &str) -> Option<Target> {
        if let Some(listing) = self.as_listing(path) {
            return Some(Target::Listed(listing));
        }
        let full = self.state.joined(path);
        let is_path =
            (1..=LONGEST_PATH).contains(&path.len()) && path != "-" && !path.starts_with('\n');
        if !is_path || !opaque::is_known(&full) {
            return None;
        }
        match &self.state.machine {
            Machine::Here if paths::has_drive(&full) && !cfg!(windows) => {
                Some(Target::Remote(full.replace('\\', "/")))
            }
            Machine::Here => Some(Target::Local(full.into())),
            Machine::Remote => Some(Target::Remote(self.state.absolute(path))),
            Machine::NewContainer(mounts) => mounts.iter().rev().find_map(|(inside, outside)| {
                let below = Path::new(&full).strip_prefix(inside).ok()?;
                Some(match outside {
                    Target::Local(folder) => Target::Local(folder.join(below)),
                    _ => Target::Remote(full.clone()),
                })
            }),
        }
    }

    /// The place on this machine's disk that a path stands for.
    pub(super) fn on_disk(&self, path: &str) -> Option<std::path::PathBuf> {
        match self.target(path)? {
            Target::Local(path) => Some(path),
            _ => None,
        }
    }

    pub(super) fn home(&self) -> String {
        match (self.state.variables.get("HOME"), &self.state.machine) {
            (Some(value), _) => value.concat(),
            (None, Machine::Here) => paths::text(self.guard.context.home.user_dir()),
            (None, _) => "/home/user".into(),
        }
    }

    /// Expands a leading `~`.
    pub(super) fn with_home(&self, path: &str) -> String {
        match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => self.home() + rest,
            _ => path.to_owned(),
        }
    }
}
