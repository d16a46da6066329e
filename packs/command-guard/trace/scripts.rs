//! Following text that is in a file, and not in the call. What cannot be understood there passes.

use std::mem;
use std::path::Path;
use std::rc::Rc;

use super::state::Trap;
use super::symbolic::{self, UNKNOWN};
use super::{Outcome, Traced, Tracer, cannot_be_followed};
use crate::command_guard::credentials::is_dotenv;
use crate::command_guard::effect::{Effect, Place};
use crate::command_guard::options::among;
use crate::command_guard::paths::try_head;
use crate::command_guard::rulebook::any_of;
use crate::shared::fs::{read_text, slashed, tidy};

/// A longer script was made by a program, as `configure` is.
const LONGEST_SCRIPT: u64 = 64 << 10;
/// What is in these was installed, not written for this project.
const INSTALLED: &str = "node_modules site-packages .venv venv .tox .yarn vendor";
const SYSTEM: &str =
    "/{usr,bin,sbin,lib,etc,opt,nix,snap,system,library,applications}/*|?:/program files*";

/// Tells the line of a place in a text.
pub(crate) struct Lines {
    file: Rc<str>,
    first: usize,
    ends: Vec<usize>,
}

impl Tracer<'_> {
    /// The text of one of the user's own scripts, as the call will have left it by now.
    pub fn read_script(&self, path: &Path) -> Option<String> {
        let path = tidy(path);
        let context = self.guard.context;
        let is_installed = |below: &Path| {
            let mut names = below.iter().filter_map(|name| name.to_str());
            names.any(|name| among(INSTALLED, name))
        };
        let is_foreign = match (
            path.strip_prefix(&context.root),
            path.strip_prefix(context.home.user_dir()),
        ) {
            (Ok(below), _) => is_installed(below),
            (_, Ok(below)) => is_installed(below) || slashed(below).starts_with('.'),
            _ => is_installed(&path) || any_of(SYSTEM, &slashed(&path)),
        };
        // What such a file sets is secret, and has to stay a placeholder.
        let holds_settings = is_dotenv(&slashed(&path));
        if is_foreign || holds_settings {
            return None;
        }
        if let Some(text) = self.files.text_by_now(&slashed(&path)) {
            return text
                .filter(|it| it.len() as u64 <= LONGEST_SCRIPT)
                .map(String::from);
        }
        let text = read_text(&path, LONGEST_SCRIPT).ok()??;
        symbolic::is_known(&text).then_some(text)
    }

    /// Notes it if the call runs a file that is there and cannot be opened.
    pub fn note_if_closed(&mut self, path: &Path) {
        if self.files.text_by_now(&slashed(&tidy(path))).is_none()
            && let Err(error) = try_head(path)
        {
            self.note(Effect::Unreadable(format!("the guard {error}")));
        }
    }

    pub fn is_in_script(&self) -> bool {
        self.effects.place.is_some()
    }

    /// Follows what stands in `file` from line `first` on. A failure ends only this.
    pub fn behind(
        &mut self,
        file: &Path,
        first: Option<usize>,
        trace: impl FnOnce(&mut Self) -> Traced,
    ) -> Traced {
        let file = tidy(file);
        let outer = self.effects.place.as_ref().map(|place| &place.through);
        let place = Place {
            file: slashed(file.strip_prefix(self.guard.cwd).unwrap_or(&file)).into(),
            line: first,
            through: Rc::clone(outer.unwrap_or(&self.effects.origin.command)),
        };
        self.at(place, trace)
    }

    fn at(&mut self, place: Place, trace: impl FnOnce(&mut Self) -> Traced) -> Traced {
        let (origin, budget) = (self.effects.origin.clone(), self.budget.enter_script());
        self.effects.origin.place = Some(place.clone());
        let (outer, lines) = (self.effects.place.replace(place), self.lines.take());
        let outcome = trace(self);
        self.budget.leave_script(budget);
        (self.effects.origin, self.effects.place, self.lines) = (origin, outer, lines);
        match outcome {
            Err(error) if cannot_be_followed(&error) => {
                // If it was sourced, it may have set any variable.
                self.state.sourced.get_or_insert_with(|| UNKNOWN.into());
                Ok(Outcome::unknown())
            }
            outcome => outcome,
        }
    }

    /// From here on, offsets are those of `text`, which begins at the current place.
    pub fn count_lines(&mut self, text: &str) {
        self.lines = self.effects.place.as_ref().and_then(|place| {
            Some(Rc::new(Lines {
                file: Rc::clone(&place.file),
                first: place.line?,
                ends: text.match_indices('\n').map(|(at, _)| at).collect(),
            }))
        });
    }

    /// The next command stands at this offset.
    pub fn move_to_offset(&mut self, offset: usize) {
        if let (Some(lines), Some(place)) = (&self.lines, &mut self.effects.place) {
            place.file = Rc::clone(&lines.file);
            place.line = Some(lines.first + lines.ends.partition_point(|end| *end < offset));
        }
    }

    /// Follows, in the current shell, text that begins at a line of a file.
    pub fn source_at(&mut self, file: &Path, line: usize, text: &str, input: &str) -> Traced {
        // Only bash's words know where they stand.
        let line = (self.state.language == super::Language::Bash).then_some(line);
        self.behind(file, line, |tracer| {
            tracer.count_lines(text);
            tracer.parse_and_follow(text, input)
        })
    }

    /// Follows the file that `text` stands for, if that can be read.
    pub(super) fn source_from_disk(&mut self, text: &str, input: &str) -> Traced<Option<Outcome>> {
        let Some(path) = self.whole_file(text) else {
            return Ok(None);
        };
        let Some(script) = self.read_script(&path) else {
            self.note_if_closed(&path);
            return Ok(None);
        };
        let name = "BASH_SOURCE".to_owned();
        let outer = self
            .state
            .variables
            .insert(name.clone(), vec![slashed(&tidy(&path))]);
        let outcome = self.source_at(&path, 1, &script, input)?;
        self.state.restore(vec![(name, outer)]);
        Ok(Some(outcome))
    }

    /// `trap COMMANDS SIGNAL...`. The commands see the variables as the shell leaves them.
    pub(super) fn set_trap(&mut self, args: &[String]) {
        let args = args.strip_prefix(&["--".to_owned()]).unwrap_or(args);
        let Some((commands, signals)) = args.split_first() else {
            return;
        };
        if self.state.certain {
            let is_kept = |trap: &Trap| !trap.signals.iter().all(|it| signals.contains(it));
            self.state.traps.retain(is_kept);
        }
        self.state.traps.push(Trap {
            commands: commands.clone(),
            signals: signals.to_vec(),
            place: self.effects.place.clone(),
        });
    }

    /// Follows a shell to its end, where its traps run.
    pub(super) fn until_exit(&mut self, trace: impl FnOnce(&mut Self) -> Traced) -> Traced {
        self.state.traps.clear();
        let outcome = trace(self)?;
        self.run_traps(outcome)
    }

    fn run_traps(&mut self, mut outcome: Outcome) -> Traced {
        for Trap {
            commands, place, ..
        } in mem::take(&mut self.state.traps)
        {
            self.state.exited = false;
            let run = |tracer: &mut Self| tracer.in_child(|child| child.source(&commands, ""));
            outcome.output += &match place {
                Some(place) => self.at(place, run)?.output,
                None => run(self)?.output,
            };
        }
        Ok(outcome)
    }
}
