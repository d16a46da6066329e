//! The effects noted so far, each with the command that has it.

use std::collections::BTreeSet;

use super::symbolic;
use crate::command_guard::effect::{Effect, GitAction, Origin, Place, Step};
use crate::shared::text::clip;

#[derive(Default)]
pub(crate) struct Effects {
    steps: Vec<Step>,
    pub(super) origin: Origin,
    /// Where the next command stands.
    pub(super) place: Option<Place>,
    /// How many commands have passed only because their target is for tests.
    spared: usize,
    /// The rules whose `after` has been met.
    armed_rules: BTreeSet<String>,
}

impl Effects {
    pub(super) fn begin(&mut self, words: &[impl AsRef<str>], unset: Option<String>) {
        let words = words.iter().take(40).map(|word| clip(word.as_ref(), 120));
        let line = words.collect::<Vec<_>>().join(" ");
        let command = symbolic::readable(&clip(&line, 160)).replace('\n', " ");
        self.origin = Origin {
            command: command.into(),
            unset: unset.map(Into::into),
            place: self.place.clone(),
        };
    }

    /// The current command.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    pub(super) fn step(&self, effect: Effect) -> Step {
        let origin = self.origin.clone();
        Step { effect, origin }
    }

    pub(super) fn note(&mut self, effect: Effect) {
        self.steps.push(self.step(effect));
    }

    pub(super) fn extend(&mut self, steps: impl Iterator<Item = Step>) {
        self.steps.extend(steps);
    }

    pub(super) fn into_steps(self) -> Vec<Step> {
        self.steps
    }

    /// Whether no command so far is known to change a file or a repository.
    pub(super) fn changes_nothing(&self) -> bool {
        self.steps
            .iter()
            .all(|step| matches!(step.effect, Effect::Reveal { .. }))
    }

    pub fn has_switched(&self) -> bool {
        self.steps.iter().any(|step| {
            matches!(
                step.effect,
                Effect::Git {
                    action: GitAction::Switch(_),
                    ..
                }
            )
        })
    }

    pub fn spare(&mut self) {
        self.spared += 1;
    }

    /// It grows with each command whose effect is known.
    pub fn known(&self) -> usize {
        self.steps.len() + self.spared
    }

    pub fn arm(&mut self, rule: &str) {
        self.armed_rules.insert(rule.to_owned());
    }

    pub fn is_armed(&self, rule: &str) -> bool {
        self.armed_rules.contains(rule)
    }
}
