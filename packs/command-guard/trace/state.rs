//! What a shell remembers between commands, and where its paths lead.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use super::scripts::Lines;
use super::{Tracer, symbolic};
use crate::command_guard::effect::{Listing, Place, Source, Target};
use crate::command_guard::paths;
use crate::shared::fs::{slashed, tidy};
use crate::shared::shell::Command;

/// The system refuses a longer one.
const LONGEST_PATH: usize = 4096;

#[derive(Default, Clone)]
pub(crate) struct State {
    pub(super) language: Language,
    pub(super) machine: Machine,
    pub(super) cwd: String,
    /// Where `cd -` and `popd` lead.
    pub(super) earlier_folders: Vec<String>,
    /// Where the shell really still is, after a `cd` to a folder that does not exist.
    pub(super) stranded: Option<String>,
    /// A plain variable has one value, and an array several.
    pub(super) variables: BTreeMap<String, Vec<String>>,
    pub(super) arguments: Vec<String>,
    pub(super) functions: BTreeMap<String, Rc<Function>>,
    /// What the current function's `local` variables hide.
    pub(super) hidden: Vec<(String, Option<Vec<String>>)>,
    pub(super) traps: Vec<Trap>,
    /// The lines of tasks that led here.
    tasks: Vec<Rc<str>>,
    /// The text of a file that was sourced, which may have set any variable.
    pub(super) sourced: Option<String>,
    /// The words of the wrappers around the command, which may show its target to be scratch.
    pub(super) surroundings: Vec<String>,
    /// `set -e`.
    pub(super) exits_on_failure: bool,
    /// The command is part of a condition, where `set -e` has no effect.
    pub(super) is_tested: bool,
    /// `set -u`.
    pub(super) exits_on_unset: bool,
    /// `set -x`.
    pub(super) traces: bool,
    /// The current command is sure to be reached.
    pub(super) certain: bool,
    pub(super) exited: bool,
    /// The `exit` that was reached reports a failure.
    pub(super) failed: bool,
    /// An `exit` or a `return` may have been reached, so the last command need not give the status.
    pub(super) may_have_left: bool,
    /// Whether the current function has returned; `None` outside one.
    pub(super) returned: Option<bool>,
    /// The rest of the loop's round is skipped.
    pub(super) jump: Option<Jump>,
    /// The rest of the round may be skipped, so an `exit` in it is not sure to be reached.
    /// `None` outside a loop.
    pub(super) may_have_jumped: Option<bool>,
    /// One round of a loop stands for several, so a counter in it is not known.
    pub(super) skips_rounds: bool,
}

pub(super) struct Function {
    pub body: Command,
    /// Those of the file that defines it.
    pub lines: Option<Rc<Lines>>,
}

#[derive(Clone)]
pub(super) struct Trap {
    pub commands: String,
    pub signals: Vec<String>,
    pub place: Option<Place>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Jump {
    Break,
    Continue,
}

#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    #[default]
    Bash,
    PowerShell,
    Cmd,
}

#[derive(Default, Clone, PartialEq)]
pub(crate) enum Machine {
    #[default]
    Here,
    Remote,
    /// Each folder that is mounted in it, with what it stands for.
    NewContainer(Vec<(String, Target)>),
}

impl State {
    pub(super) fn in_folder(cwd: String) -> Self {
        Self {
            cwd,
            certain: true,
            ..Self::default()
        }
    }

    pub(super) fn is_leaving(&self) -> bool {
        self.exited || self.returned == Some(true) || self.jump.is_some()
    }

    /// Whether the current command is sure to be reached, in a loop too.
    pub(super) fn is_sure(&self) -> bool {
        self.certain && self.may_have_jumped != Some(true)
    }

    /// How far `shift` and `getopts` have come.
    pub(super) fn progress(&self) -> (usize, Option<Vec<String>>) {
        (self.arguments.len(), self.variables.get("OPTIND").cloned())
    }

    /// Roughly what a copy costs.
    pub(super) fn size(&self) -> usize {
        let texts = self.variables.values().flatten().chain(&self.arguments);
        let texts = texts
            .chain(&self.earlier_folders)
            .chain(self.functions.keys());
        let traps = self.traps.iter().map(|trap| &trap.commands);
        texts.chain(traps).map(|text| text.len() + 32).sum()
    }

    pub fn cwd(&self) -> &str {
        &self.cwd
    }

    /// Changes folder without `cd`, as a program does for itself.
    pub fn set_cwd(&mut self, folder: String) {
        self.cwd = folder;
    }

    pub fn language(&self) -> Language {
        self.language
    }

    pub fn set_language(&mut self, language: Language) {
        self.language = language;
    }

    /// The variables that the command line has set.
    pub fn variables(&self) -> &BTreeMap<String, Vec<String>> {
        &self.variables
    }

    pub fn surroundings(&self) -> &[String] {
        &self.surroundings
    }

    pub fn surround(&mut self, words: &[String]) {
        self.surroundings.extend_from_slice(words);
    }

    /// Notes that a task's line is being followed. False if it already is, so that it would only repeat itself.
    pub fn enter_task(&mut self, line: &str) -> bool {
        let is_new = self.tasks.iter().all(|it| **it != *line);
        self.tasks.push(line.into());
        is_new
    }

    /// Takes variables from a file such as `.env`.
    pub fn load(&mut self, text: String) {
        self.sourced = Some(text);
    }

    /// Starts afresh on another machine.
    pub fn move_to(&mut self, machine: Machine) {
        *self = Self::in_folder("/home/user".into());
        self.machine = machine;
    }

    /// Gives variables back the values that they had, the latest first.
    pub(super) fn restore(&mut self, earlier: Vec<(String, Option<Vec<String>>)>) {
        for (name, value) in earlier.into_iter().rev() {
            match value {
                Some(value) => self.variables.insert(name, value),
                None => self.variables.remove(&name),
            };
        }
    }

    /// What a shell that has just started knows.
    pub fn start_shell(&mut self, language: Language, args: &[String]) {
        (self.language, self.arguments) = (language, args.to_vec());
        (self.exits_on_failure, self.exits_on_unset, self.traces) = (false, false, false);
        (self.returned, self.may_have_jumped, self.is_tested) = (None, None, false);
        self.variables.remove("OPTIND");
    }

    /// `name` is `$0`.
    pub fn set_arguments(&mut self, name: Option<&String>, args: &[String]) {
        self.set("0", name.map_or(symbolic::UNKNOWN, String::as_str));
        self.arguments = args.to_vec();
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.variables.insert(name.to_owned(), vec![value.into()]);
    }

    /// One spelling for each path, without a look at the disk.
    pub fn absolute(&self, path: &str) -> String {
        slashed(&tidy(Path::new(&self.joined(path))))
    }

    fn joined(&self, path: &str) -> String {
        // Git Bash writes `C:/app` as `/c/app`.
        if let [b'/', drive, b'/', ..] = path.as_bytes()
            && cfg!(windows)
            && drive.is_ascii_alphabetic()
            && self.machine == Machine::Here
        {
            return format!("{}:{}", char::from(drive.to_ascii_uppercase()), &path[2..]);
        }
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
    pub fn target(&self, path: &str) -> Option<Target> {
        if let Some(listing) = self.symbols.as_listing(path) {
            return Some(Target::Listed(listing));
        }
        if let Some((file, search)) = self.symbols.lines_of(path) {
            let source = Source::Lines {
                file,
                dir: self.on_disk(".")?,
            };
            let filters = [search.filters, vec![(search.pattern, true)]].concat();
            return Some(Target::Listed(Rc::new(Listing { source, filters })));
        }
        let full = self.files.through_links(self.state.joined(path));
        let is_path =
            (1..=LONGEST_PATH).contains(&path.len()) && path != "-" && !path.starts_with('\n');
        if !is_path || !symbolic::is_known(&full) {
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
    pub fn on_disk(&self, path: &str) -> Option<std::path::PathBuf> {
        match self.target(path)? {
            Target::Local(path) => Some(path),
            _ => None,
        }
    }

    pub fn home(&self) -> String {
        match (self.state.variables.get("HOME"), &self.state.machine) {
            (Some(value), _) => value.concat(),
            (None, Machine::Here) => slashed(self.guard.context.home.user_dir()),
            (None, _) => "/home/user".into(),
        }
    }

    /// Expands a leading `~`.
    pub fn with_home(&self, path: &str) -> String {
        match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => self.home() + rest,
            _ => path.to_owned(),
        }
    }
}
