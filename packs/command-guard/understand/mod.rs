//! Follows a call as the shell would, without running anything, and notes each effect.
//!
//! This stage may look at the disk, for a glob or a `cd`, but starts no process.

mod builtins;
mod code;
mod code_tokens;
mod code_values;
mod conditions;
mod described;
mod expand;
mod file_tools;
mod filters;
mod find;
mod flow;
mod git;
mod git_branches;
mod git_output;
mod glob;
mod interpreters;
mod opaque;
mod program;
mod state;
mod transfer;
mod variables;
mod windows;
mod wrappers;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use opaque::{Opaque, UNKNOWN};
use state::{Language, State};
use windows::{cmd, powershell};

use super::effect::{Effect, Origin, Step};
use super::{Guard, paths};
use crate::shared::agent::{ShellKind, Tool};
use crate::shared::shell::{self, ParseError};
use crate::shared::text::clip;

/// Loops and functions multiply the work, which is counted in bytes handled.
const WORK_LIMIT: usize = 16 << 20;
const WORK_PER_COMMAND: usize = 200;
const DEPTH_LIMIT: usize = 2 * shell::MAX_DEPTH;

pub(super) fn steps(guard: &Guard<'_>, tool: &Tool) -> anyhow::Result<Vec<Step>> {
    let mut tracer = Tracer::new(guard);
    match tool {
        Tool::Shell { command, .. } if guard.config.allows_line(command) => {}
        Tool::Shell {
            dialect, command, ..
        } => tracer.command_line(*dialect, command)?,
        _ => tracer.file_tool(tool),
    }
    Ok(tracer.steps)
}

struct Tracer<'a> {
    guard: &'a Guard<'a>,
    steps: Vec<Step>,
    state: State,
    origin: Origin,
    opaque: Vec<Opaque>,
    /// The text that this call has put in files so far, by path.
    written: BTreeMap<String, String>,
    /// The arguments so far, any of which may have made a folder that does not exist yet.
    mentioned: String,
    /// The rules whose `after` has been met.
    armed_rules: BTreeSet<String>,
    /// The first unset variable in the command that is being expanded.
    unset: Option<String>,
    depth: usize,
    work: usize,
}

/// What a command prints, and how it ends.
#[derive(Debug, Default)]
struct Outcome {
    output: String,
    /// `None` where it cannot be told.
    succeeds: Option<bool>,
}

/// One run of a program, with its arguments expanded.
#[derive(Clone, Copy)]
struct Call<'a> {
    /// In lower case, without its folder or extension.
    program: &'a str,
    args: &'a [String],
    input: &'a str,
}

type Traced<T = Outcome> = anyhow::Result<T>;

#[derive(Debug)]
struct TooMuchWork;

impl fmt::Display for TooMuchWork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("it expands to more commands than the guard follows")
    }
}

impl std::error::Error for TooMuchWork {}

impl Outcome {
    fn printing(output: impl Into<String>) -> Self {
        let (output, succeeds) = (output.into(), None);
        Self { output, succeeds }
    }

    fn unknown() -> Self {
        Self::printing(UNKNOWN)
    }

    fn ending(succeeds: Option<bool>) -> Self {
        let output = String::new();
        Self { output, succeeds }
    }

    /// Adds the outcome of the command that runs next.
    fn then(&mut self, next: &Self) {
        self.output.push_str(&next.output);
        self.succeeds = next.succeeds;
    }
}

impl<'a> Tracer<'a> {
    fn new(guard: &'a Guard<'a>) -> Self {
        Self {
            guard,
            steps: Vec::new(),
            state: State::in_folder(paths::text(guard.cwd)),
            origin: Origin::default(),
            opaque: Vec::new(),
            written: BTreeMap::new(),
            mentioned: String::new(),
            armed_rules: BTreeSet::new(),
            unset: None,
            depth: 0,
            work: 0,
        }
    }

    fn command_line(&mut self, dialect: ShellKind, command: &str) -> Traced<()> {
        self.state.language = match dialect {
            ShellKind::Bash => Language::Bash,
            ShellKind::PowerShell => Language::PowerShell,
        };
        match self.source(command, "") {
            Ok(outcome) => self.show(&outcome.output),
            Err(error) if error.is::<ParseError>() || error.is::<TooMuchWork>() => {
                self.begin(&[command]);
                self.note(Effect::Unreadable(error.to_string()));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Follows source text in the current shell.
    fn source(&mut self, text: &str, input: &str) -> Traced {
        if text.len() > shell::MAX_LENGTH {
            return Err(ParseError::TooLong.into());
        }
        self.spend(text.len())?;
        let script = match self.state.language {
            Language::Bash => shell::parse(text)?,
            Language::PowerShell => powershell::parse(text)?,
            Language::Cmd => cmd::parse(text)?,
        };
        self.script(&script, input)
    }

    /// Names the command that the next effects belong to.
    fn begin(&mut self, words: &[impl AsRef<str>]) {
        let words: Vec<_> = words
            .iter()
            .take(40)
            .map(|word| clip(word.as_ref(), 120))
            .collect();
        let command = opaque::readable(&clip(&words.join(" "), 160)).replace('\n', " ");
        self.origin = Origin {
            command: command.into(),
            unset: self.unset.take().map(Into::into),
        };
    }

    fn step(&self, effect: Effect) -> Step {
        let origin = self.origin.clone();
        Step { effect, origin }
    }

    fn note(&mut self, effect: Effect) {
        self.steps.push(self.step(effect));
    }

    fn spend(&mut self, work: usize) -> Traced<()> {
        self.work += work;
        anyhow::ensure!(self.work <= WORK_LIMIT, TooMuchWork);
        Ok(())
    }

    fn deeper(&mut self, trace: impl FnOnce(&mut Self) -> Traced) -> Traced {
        anyhow::ensure!(self.depth < DEPTH_LIMIT, ParseError::TooDeep);
        self.depth += 1;
        let outcome = trace(self)?;
        self.depth -= 1;
        self.spend(WORK_PER_COMMAND + outcome.output.len())?;
        Ok(outcome)
    }

    /// Traces in a child process, whose folder and variables end with it.
    fn in_child(&mut self, trace: impl FnOnce(&mut Self) -> Traced) -> Traced {
        self.spend(self.state.size())?;
        let parent = self.state.clone();
        self.state.certain = true;
        let outcome = self.deeper(trace);
        self.state = parent;
        outcome
    }
}
