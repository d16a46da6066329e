//! Lists, pipes, compound commands and redirects. A branch is skipped only if it cannot be taken.

use std::mem;
use std::rc::Rc;

use super::conditions::both;
use super::state::Function;
use super::symbolic::UNKNOWN;
use super::{Outcome, Traced, Tracer};
use crate::command_guard::effect::Origin;
use crate::shared::shell::{
    Arm, Command, CommandKind, Joint, List, Pipeline, Redirect, RedirectKind, Script, Simple, Word,
};

impl Tracer<'_> {
    pub(super) fn script(&mut self, script: &Script, input: &str) -> Traced {
        let mut outcome = Outcome::default();
        for list in &script.lists {
            let next = if list.background {
                self.in_child(|child| child.list(list, input))?
            } else {
                self.list(list, input)?
            };
            outcome.then(&next);
        }
        Ok(outcome)
    }

    fn list(&mut self, list: &List, input: &str) -> Traced {
        let mut outcome = Outcome::default();
        let outer = self.state.stranded.take();
        for pipeline in &list.pipelines {
            let runs = match pipeline.joint {
                Joint::First => Some(true),
                Joint::And => outcome.succeeds,
                Joint::Or => outcome.succeeds.map(|succeeds| !succeeds),
            };
            if pipeline.joint == Joint::Or && !self.reports_only(pipeline) {
                self.state.stranded = None;
            }
            if runs != Some(false) {
                let is_plain = list.pipelines.len() == 1 && !pipeline.negated;
                let was_tested = self.state.is_tested;
                self.state.is_tested |= !is_plain;
                let mut next = self.branch(runs, |tracer| tracer.pipeline(pipeline, input))?;
                self.state.is_tested = was_tested;
                if is_plain && !was_tested && next.succeeds == Some(false) {
                    self.fail(pipeline);
                }
                // `unknown && false` fails either way, and `unknown || true` succeeds.
                let settles = Some(pipeline.joint == Joint::Or);
                next.succeeds = next
                    .succeeds
                    .filter(|&it| runs.is_some() || Some(it) == settles);
                outcome.then(&next);
            }
        }
        if let Some(folder) = mem::replace(&mut self.state.stranded, outer) {
            self.state.cwd = folder;
        }
        Ok(outcome)
    }

    /// Under `set -e`, a command that is sure to fail ends the shell.
    fn fail(&mut self, pipeline: &Pipeline) {
        let is_simple = matches!(&pipeline.commands[..], [only] if matches!(only.kind, CommandKind::Simple(_) | CommandKind::Test(_)));
        if is_simple && self.state.exits_on_failure && self.state.is_sure() {
            (self.state.exited, self.state.failed) = (true, true);
        }
    }

    /// Follows the condition of an `if` or a loop.
    pub(super) fn tested(&mut self, condition: &Script, input: &str) -> Traced {
        let was_tested = mem::replace(&mut self.state.is_tested, true);
        let outcome = self.script(condition, input);
        self.state.is_tested = was_tested;
        outcome
    }

    /// Whether the right side of `cd somewhere || ...` only prints, so that the script goes on in the wrong folder.
    fn reports_only(&self, pipeline: &Pipeline) -> bool {
        let program = match pipeline.commands.first().map(|command| &command.kind) {
            Some(CommandKind::Simple(simple)) => simple.words.first().and_then(Word::bare),
            _ => None,
        };
        self.state.stranded.is_some() && matches!(program, Some("true" | ":" | "echo"))
    }

    /// Traces code that is sure to run, or may run, or (with `Some(false)`) never does.
    pub(super) fn branch(
        &mut self,
        runs: Option<bool>,
        trace: impl FnOnce(&mut Self) -> Traced,
    ) -> Traced {
        if runs == Some(false) || self.state.is_leaving() {
            return Ok(Outcome::default());
        }
        let certain = self.state.certain;
        self.state.certain &= runs.is_some();
        let outcome = trace(self);
        self.state.certain = certain;
        outcome
    }

    fn pipeline(&mut self, pipeline: &Pipeline, input: &str) -> Traced {
        let mut outcome = Outcome::printing(input);
        for command in &pipeline.commands {
            let input = outcome.output;
            outcome = match pipeline.commands.len() {
                1 => self.deeper(|tracer| tracer.command(command, &input))?,
                _ => self.in_child(|child| child.command(command, &input))?,
            };
        }
        outcome.succeeds = outcome
            .succeeds
            .map(|succeeds| succeeds != pipeline.negated);
        Ok(outcome)
    }

    pub(super) fn command(&mut self, command: &Command, input: &str) -> Traced {
        let (mut redirected, mut outputs) = (None, Vec::new());
        for redirect in &command.redirects {
            match redirect.kind {
                RedirectKind::Text => redirected = Some(self.text(&redirect.target.parts)?),
                RedirectKind::Read => {
                    let path = self.path(&redirect.target)?;
                    self.begin(&["<", &path]);
                    redirected = Some(self.contents(&path, None));
                }
                _ => outputs.push((redirect, self.path(&redirect.target)?)),
            }
        }
        self.spend(input.len())?;
        let mut outcome =
            self.unredirected(&command.kind, redirected.as_deref().unwrap_or(input))?;
        for (redirect, path) in outputs {
            self.redirect_output(redirect, &path, &mut outcome);
        }
        Ok(outcome)
    }

    fn redirect_output(&mut self, redirect: &Redirect, path: &str, outcome: &mut Outcome) {
        let mut text = match redirect.descriptor {
            None | Some(1) => mem::take(&mut outcome.output),
            Some(_) => UNKNOWN.into(),
        };
        if redirect.kind == RedirectKind::Duplicate {
            return self.show(&text);
        }
        let appends = redirect.kind == RedirectKind::Append;
        let Origin { command, unset, .. } = self.effects.origin().clone();
        // In `tool FILE > FILE`, the shell empties the file before the tool can read it.
        if text == UNKNOWN
            && !appends
            && command
                .rsplit_once(' ')
                .is_some_and(|(_, last)| last == path)
        {
            text += &self.contents(path, None);
        }
        self.unset = unset.as_deref().map(String::from);
        self.begin(&[&*command, if appends { ">>" } else { ">" }, path]);
        self.write(path, &text, appends);
    }

    fn unredirected(&mut self, kind: &CommandKind, input: &str) -> Traced {
        match kind {
            CommandKind::Simple(simple) => self.simple(simple, input),
            CommandKind::Test(words) => {
                let words = words.iter().map(|word| self.path(word));
                let words = words.collect::<Traced<Vec<_>>>()?;
                Ok(Outcome::ending(match &words[..] {
                    // A lone word may be the sum in `(( n ))`, which is not tested for being empty.
                    [sum] if !sum.is_empty() => self.count(sum).map(|value| value != 0),
                    _ => self.condition(&words),
                }))
            }
            CommandKind::Subshell(body) => self.in_child(|child| child.script(body, input)),
            CommandKind::Group(body) => self.script(body, input),
            CommandKind::If {
                branches,
                otherwise,
            } => self.conditional(branches, otherwise, input),
            CommandKind::While {
                until,
                condition,
                body,
            } => self.while_loop(condition, *until, body, input),
            CommandKind::For {
                variable,
                items,
                body,
            } => {
                let items = match items {
                    Some(words) => self.words(words)?,
                    None => self.state.arguments.clone(),
                };
                self.for_loop(variable, items, body, input)
            }
            CommandKind::Case { subject, arms } => self.case(subject, arms, input),
            CommandKind::Function { name, body } => {
                let (body, lines) = ((**body).clone(), self.lines.clone());
                let function = Rc::new(Function { body, lines });
                self.state.functions.insert(name.clone(), function);
                Ok(Outcome::default())
            }
        }
    }

    fn conditional(
        &mut self,
        branches: &[(Script, Script)],
        otherwise: &Script,
        input: &str,
    ) -> Traced {
        let (mut outcome, mut reached) = (Outcome::default(), Some(true));
        for (condition, body) in branches {
            // A `cd` that is the condition has been checked, as under `set -e`.
            let unchecked = mem::replace(&mut self.state.exits_on_failure, true);
            let tested = self.branch(reached, |tracer| tracer.tested(condition, input))?;
            self.state.exits_on_failure = unchecked;
            let holds = tested.succeeds;
            outcome.then(&tested);
            outcome.then(&self.branch(both(reached, holds), |tracer| tracer.script(body, input))?);
            reached = both(reached, holds.map(|holds| !holds));
        }
        outcome.then(&self.branch(reached, |tracer| tracer.script(otherwise, input))?);
        Ok(Outcome::printing(outcome.output))
    }

    fn case(&mut self, subject: &Word, arms: &[Arm], input: &str) -> Traced {
        let subject = self.text(&subject.parts)?;
        let (mut outcome, mut reached, mut falls_in) = (Outcome::default(), Some(true), false);
        for arm in arms {
            let fits = self.fits_patterns(&subject, &arm.patterns)?;
            let runs = if falls_in { None } else { both(reached, fits) };
            outcome.then(&self.branch(runs, |tracer| tracer.script(&arm.body, input))?);
            falls_in = arm.goes_on && runs != Some(false);
            reached = both(reached, fits.map(|fits| !fits || arm.goes_on));
        }
        Ok(Outcome::printing(outcome.output))
    }

    fn simple(&mut self, simple: &Simple, input: &str) -> Traced {
        self.unset = None;
        let words = self.words(&simple.words)?;
        let unset = self.unset.take();
        let mut shadowed = Vec::new();
        for assignment in &simple.assignments {
            let name = &assignment.name;
            shadowed.push((name.clone(), self.state.variables.get(name).cloned()));
            self.assign(assignment)?;
        }
        self.unset = unset;
        if let Some(first) = simple.words.first() {
            self.move_to_offset(first.range.start);
        }
        self.begin(&words);
        if self.state.traces {
            self.show(&words.concat());
        }
        if words.is_empty() {
            // `$(<file)` is the file's text.
            let text = simple.assignments.is_empty().then_some(input);
            return Ok(Outcome::printing(text.unwrap_or_default()));
        }
        let outcome = self.run(&words, input)?;
        self.state.restore(shadowed);
        Ok(outcome)
    }
}
