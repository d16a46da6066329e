//! Follows a command line as the shell would, without running anything, and notes each effect.
//!
//! This is the engine: it knows shell state, expansion and control flow, and hands every other
//! command to the [`Programs`] that it is given. What is marked `pub` in this folder is all that
//! they can use. It may look at the disk, for a glob or a `cd`. It starts a process only to
//! ask git whether a script's own test for uncommitted work would hold.

mod budget;
mod builtins;
mod conditions;
mod effects;
mod expand;
mod files;
mod flow;
pub(super) mod glob;
mod loops;
mod run;
mod scripts;
mod state;
pub(super) mod symbolic;
mod syntax;
mod variables;

use std::path::PathBuf;
use std::rc::Rc;

use budget::Budget;
use effects::Effects;
use files::Files;
use scripts::Lines;
use state::State;
pub(super) use state::{Language, Machine};
use symbolic::{ReservedCharacter, Symbols, UNKNOWN};

use super::effect::{Effect, Listing, Source, Step, Target};
use super::guard::Guard;
use crate::shared::fs::slashed;
use crate::shared::shell::{self, ParseError};

pub(super) type Traced<T = Outcome> = anyhow::Result<T>;

/// Where the engine sends a command that is not a shell function.
#[derive(Clone, Copy)]
pub(super) struct Programs {
    /// Follows a program that is known by its name.
    pub by_name: fn(&mut Tracer<'_>, Call<'_>) -> Traced,
    /// Follows an executable file, if it can be read. The call's `program` is its path.
    pub script: fn(&mut Tracer<'_>, Call<'_>) -> Traced<Option<Outcome>>,
}

pub(super) struct Tracer<'a> {
    guard: &'a Guard<'a>,
    programs: Programs,
    /// The only part that a child process has its own copy of.
    state: State,
    effects: Effects,
    symbols: Symbols,
    files: Files,
    budget: Budget,
    /// Those of the text that is being followed, if it is in a file.
    lines: Option<Rc<Lines>>,
    /// The first unset variable in the command that is being expanded.
    unset: Option<String>,
}

/// One run of a program, with its arguments expanded.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    /// In lower case, without its folder or extension.
    pub program: &'a str,
    pub args: &'a [String],
    pub input: &'a str,
}

/// What a command prints, and how it ends.
#[derive(Debug, Default)]
pub(super) struct Outcome {
    pub output: String,
    /// `None` where it cannot be told.
    pub succeeds: Option<bool>,
}

impl Outcome {
    pub fn printing(output: impl Into<String>) -> Self {
        let (output, succeeds) = (output.into(), None);
        Self { output, succeeds }
    }

    pub fn success(output: impl Into<String>) -> Self {
        let (output, succeeds) = (output.into(), Some(true));
        Self { output, succeeds }
    }

    pub fn unknown() -> Self {
        Self::printing(UNKNOWN)
    }

    pub fn ending(succeeds: Option<bool>) -> Self {
        let output = String::new();
        Self { output, succeeds }
    }

    /// Adds the outcome of the command that runs next.
    pub fn then(&mut self, next: &Self) {
        self.output.push_str(&next.output);
        self.succeeds = next.succeeds;
    }
}

fn cannot_be_followed(error: &anyhow::Error) -> bool {
    error.is::<ParseError>() || error.is::<budget::TooMuchWork>() || error.is::<ReservedCharacter>()
}

impl<'a> Tracer<'a> {
    /// The effects of one tool call. If it cannot be followed, the last of them says so under `label`.
    pub fn steps(
        guard: &'a Guard<'a>,
        programs: Programs,
        label: &str,
        trace: impl FnOnce(&mut Self) -> Traced,
    ) -> Traced<Vec<Step>> {
        let mut tracer = Self {
            guard,
            programs,
            state: State::in_folder(slashed(guard.cwd)),
            effects: Effects::default(),
            symbols: Symbols::default(),
            files: Files::default(),
            budget: Budget::default(),
            lines: None,
            unset: None,
        };
        match symbolic::literal(tracer.state.cwd()).and_then(|()| tracer.until_exit(trace)) {
            Ok(outcome) => tracer.show(&outcome.output),
            Err(error) if cannot_be_followed(&error) => {
                tracer.begin(&[label]);
                tracer.note(Effect::Unreadable(error.to_string()));
            }
            Err(error) => return Err(error),
        }
        Ok(tracer.effects.into_steps())
    }

    pub fn guard(&self) -> &'a Guard<'a> {
        self.guard
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn state_mut(&mut self) -> &mut State {
        &mut self.state
    }

    /// The listing that is the whole of `text`.
    pub fn as_listing(&self, text: &str) -> Option<Rc<Listing>> {
        self.symbols.as_listing(text)
    }

    /// The files that `text` was read from.
    pub fn files_in(&self, text: &str) -> Vec<Target> {
        self.symbols.files_in(text)
    }

    /// The file on this machine whose whole text `text` stands for.
    pub fn whole_file(&self, text: &str) -> Option<PathBuf> {
        self.symbols.whole_file(text)
    }

    pub fn files(&mut self) -> &mut Files {
        &mut self.files
    }

    pub fn effects(&mut self) -> &mut Effects {
        &mut self.effects
    }

    /// Follows source text in the current shell. It may be a placeholder for a file's.
    pub fn source(&mut self, text: &str, input: &str) -> Traced {
        if let Some(outcome) = self.source_from_disk(text, input)? {
            return Ok(outcome);
        }
        let lines = self.lines.take();
        let outcome = self.parse_and_follow(text, input);
        self.lines = lines;
        outcome
    }

    fn parse_and_follow(&mut self, text: &str, input: &str) -> Traced {
        anyhow::ensure!(text.len() <= shell::MAX_LENGTH, ParseError::TooLong);
        self.spend(text.len())?;
        self.script(&syntax::parse(self.state.language, text)?, input)
    }

    /// Names the command that the next effects belong to.
    pub fn begin(&mut self, words: &[impl AsRef<str>]) {
        self.effects.begin(words, self.unset.take());
    }

    pub fn note(&mut self, effect: Effect) {
        self.effects.note(effect);
    }

    /// A placeholder for text that has this effect if it reaches the agent.
    pub fn sensitive(&mut self, effect: Effect) -> String {
        self.symbols.sensitive(self.effects.step(effect))
    }

    /// A placeholder for the names that `source` gives.
    pub fn listing(&mut self, source: Source) -> String {
        self.symbols.listing(source, Vec::new())
    }

    /// Notes that `text` reaches the agent.
    pub fn show(&mut self, text: &str) {
        self.effects.extend(self.symbols.steps_in(text).cloned());
    }

    /// Counts work, in bytes handled, and fails once there has been too much.
    pub fn spend(&mut self, work: usize) -> Traced<()> {
        self.budget.spend(work)
    }

    fn deeper(&mut self, trace: impl FnOnce(&mut Self) -> Traced) -> Traced {
        self.budget.enter()?;
        let outcome = trace(self)?;
        self.budget.leave(outcome.output.len())?;
        Ok(outcome)
    }

    /// Traces in a child process, whose folder and variables end with it.
    pub fn in_child(&mut self, trace: impl FnOnce(&mut Self) -> Traced) -> Traced {
        self.spend(self.state.size())?;
        let parent = self.state.clone();
        (self.state.certain, self.state.may_have_left) = (true, false);
        let mut outcome = self.deeper(|child| child.until_exit(trace));
        if let Ok(outcome) = &mut outcome {
            if self.state.may_have_left {
                outcome.succeeds = None;
            } else if self.state.failed {
                outcome.succeeds = Some(false);
            }
        }
        self.state = parent;
        outcome
    }
}
