//! What a task runner would run: make, just, mise, Task, and the scripts of npm, Composer, Deno and Python's project tools.
//!
//! Their files are only read. A value that would take running something to know becomes [`UNKNOWN`].

mod composer;
mod files;
mod just;
mod make;
mod mise;
mod package;
mod tables;
mod taskfile;
#[cfg(test)]
mod tests;
mod walk;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use self::walk::Walk;
use crate::shared::fs::tidy;
use crate::shared::shell::{self, Invocation, Simple, Word};

pub use package::{manager as package_manager, members as package_members};

/// Stands in a line for a value that cannot be known. To a shell it is a variable.
pub const UNKNOWN: &str = "${HOOKPACK_UNKNOWN}";

/// How many runner commands [`Recipes::follow`] opens.
const MAX_FOLLOWED: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Runner {
    Just,
    Mise,
    Task,
    Make,
    Package,
}

/// Something that a runner can be asked to run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Target {
    pub runner: Runner,
    pub name: String,
    pub file: PathBuf,
    pub line: usize,
}

/// Text that a runner gives to a shell of its own. It may span several lines.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Line {
    pub text: String,
    pub file: PathBuf,
    /// Counted from 1.
    pub line: usize,
    /// The folder that it starts in.
    pub dir: PathBuf,
    /// The target that it belongs to.
    pub target: String,
    /// What the file adds to its environment.
    pub env: Vec<(String, String)>,
    /// The runner carries on if it fails, as after make's `-`.
    pub ignores_failure: bool,
    /// Its shell stops at the first command that fails, as with `set -e`.
    pub errexit: bool,
    /// It may be skipped: its file may be up to date, or its condition could not be worked out.
    pub maybe: bool,
}

/// The lines that a command would run, prerequisites first.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Run {
    pub lines: Vec<Line>,
    /// More may run than `lines` shows: something was missing, not understood, or past a limit.
    pub incomplete: bool,
}

/// Where task files come from, and what the command adds to the environment.
#[derive(Debug, Clone, Default)]
pub struct Recipes {
    texts: BTreeMap<PathBuf, String>,
    reads_disk: bool,
    /// The first file that was on the disk and could not be read.
    unread: OnceLock<PathBuf>,
    env: BTreeMap<String, String>,
}

impl Runner {
    const ALL: [Self; 5] = [
        Self::Just,
        Self::Mise,
        Self::Task,
        Self::Make,
        Self::Package,
    ];

    /// The runner that reads a file of this name.
    pub fn of_file(name: &str) -> Option<Self> {
        let reads = |runner: &Self| runner.files().contains(&name);
        let by_name = Self::ALL.into_iter().find(reads);
        by_name.or(match name.rsplit_once('.') {
            Some((_, "mk")) => Some(Self::Make),
            Some((_, "just")) => Some(Self::Just),
            _ => None,
        })
    }

    fn files(self) -> &'static [&'static str] {
        match self {
            Self::Just => &["justfile", "Justfile", ".justfile", "JUSTFILE"],
            Self::Mise => &[
                "mise.toml",
                ".mise.toml",
                "mise/config.toml",
                ".mise/config.toml",
                ".config/mise.toml",
                ".config/mise/config.toml",
            ],
            Self::Task => &[
                "Taskfile.yml",
                "taskfile.yml",
                "Taskfile.yaml",
                "taskfile.yaml",
                "Taskfile.dist.yml",
                "Taskfile.dist.yaml",
            ],
            Self::Make => &["GNUmakefile", "makefile", "Makefile"],
            Self::Package => &["package.json"],
        }
    }
}

impl Recipes {
    pub fn on_disk() -> Self {
        Self {
            reads_disk: true,
            ..Self::default()
        }
    }

    /// Reads `text` in place of the file at `path`. After `default()`, there are no other files.
    #[must_use]
    pub fn with_text(mut self, path: &Path, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        self.texts.insert(tidy(path), text.to_owned());
        self
    }

    /// A variable that is set for the command, as in `NAME=value make`.
    #[must_use]
    pub fn with_env(mut self, name: &str, value: &str) -> Self {
        self.env.insert(name.to_owned(), value.to_owned());
        self
    }

    /// A task file that was needed and could not be read.
    pub fn unread(&self) -> Option<&Path> {
        self.unread.get().map(PathBuf::as_path)
    }

    /// What one command would run from `dir`, or `None` if it runs no task.
    ///
    /// A line that starts a runner again, such as `make -C web`, stays as it is.
    pub fn resolve(&self, dir: &Path, words: &[impl AsRef<str>]) -> Option<Run> {
        let (program, arguments) = words.split_first()?;
        let arguments: Vec<&str> = arguments.iter().map(AsRef::as_ref).collect();
        let program = program.as_ref().rsplit('/').next()?;
        let walk = Walk::new(self);
        match program {
            "make" | "gmake" => make::run(&walk, dir, &arguments),
            "composer" => composer::run(&walk, dir, &arguments),
            "deno" | "poe" | "pdm" | "rye" | "hatch" | "pipenv" | "pixi" => {
                tables::run(&walk, dir, program, &arguments)
            }
            "cargo" if arguments.first() == Some(&"make") => {
                tables::run(&walk, dir, program, &arguments)
            }
            "just" => just::run(&walk, dir, &arguments),
            "mise" => mise::run(&walk, dir, &arguments),
            "task" | "go-task" => taskfile::run(&walk, dir, &arguments),
            _ => package::run(&walk, dir, program, &arguments),
        }?;
        Some(walk.finish())
    }

    /// Every line that a shell script reaches through runners, at any depth, each after the line
    /// that starts its runner.
    pub fn follow(&self, dir: &Path, script: &str) -> Run {
        let (mut run, mut seen) = (Run::default(), HashSet::new());
        let start = Line {
            text: script.to_owned(),
            dir: dir.to_owned(),
            ..Line::default()
        };
        self.follow_line(&start, &mut run, &mut seen);
        run
    }

    fn follow_line(&self, from: &Line, run: &mut Run, seen: &mut HashSet<(PathBuf, Vec<String>)>) {
        let Ok(script) = shell::parse(&from.text) else {
            run.incomplete = true;
            return;
        };
        let mut dir = from.dir.clone();
        for words in script.simple_commands().into_iter().map(unwrapped) {
            if let [cd, folder] = &words[..]
                && cd == "cd"
            {
                dir = tidy(&dir.join(folder));
            }
            let key = (dir.clone(), words);
            if seen.contains(&key) {
                continue;
            }
            let Some(inner) = self.resolve(&dir, &key.1) else {
                continue;
            };
            if seen.len() == MAX_FOLLOWED {
                run.incomplete = true;
                return;
            }
            seen.insert(key);
            run.incomplete |= inner.incomplete;
            for mut line in inner.lines {
                line.ignores_failure |= from.ignores_failure;
                line.maybe |= from.maybe;
                run.lines.push(line.clone());
                self.follow_line(&line, run, seen);
            }
        }
    }

    /// The targets of the task files in `dir` itself, in the order of [`Runner`] and then as written.
    pub fn targets(&self, dir: &Path) -> Vec<Target> {
        let of_runner = |runner: Runner| {
            let (walk, file) = (Walk::new(self), self.find(dir, runner)?);
            let mut found = match runner {
                Runner::Just => just::targets(&walk, &file),
                Runner::Mise => mise::targets(&walk, &file),
                Runner::Task => taskfile::targets(&walk, &file),
                Runner::Make => make::targets(&walk, &file),
                Runner::Package => package::targets(&walk, &file),
            }?;
            found.sort_by(|a, b| (&a.file, a.line, &a.name).cmp(&(&b.file, b.line, &b.name)));
            Some(found)
        };
        let lists = Runner::ALL.into_iter().filter_map(of_runner);
        lists.flatten().collect()
    }

    /// The shell command that runs a target, from the folder that it was listed for.
    pub fn command(&self, target: &Target) -> String {
        let name = walk::quote(&target.name);
        let folder = target.file.parent().unwrap_or(&target.file);
        match target.runner {
            Runner::Just => format!("just {name}"),
            Runner::Mise => format!("mise run {name}"),
            Runner::Task => format!("task {name}"),
            Runner::Make => format!("make {name}"),
            // `bun test` is bun's own runner rather than the script.
            Runner::Package => match package_manager(self, folder) {
                manager if name == "test" && manager != "bun" => format!("{manager} test"),
                manager => format!("{manager} run {name}"),
            },
        }
    }
}

/// A command's words from its real program on, past wrappers such as `timeout 60`.
fn unwrapped(simple: &Simple) -> Vec<String> {
    let text = |word: &Word| word.literal().unwrap_or_else(|| UNKNOWN.to_owned());
    let words: Vec<_> = simple.words.iter().map(text).collect();
    let plain = Invocation::new(words.clone());
    let is_program = |word: &String| word.rsplit('/').next() == Some(plain.program());
    let start = words.iter().position(is_program).unwrap_or(0);
    words[start..].to_vec()
}
