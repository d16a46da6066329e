//! Loops: round by round where the rounds can be told, and else once for all of them.

use super::state::Jump;
use super::symbolic::{self, UNKNOWN};
use super::{Outcome, Traced, Tracer};
use crate::command_guard::effect::Source;
use crate::shared::shell::Script;

/// A loop over more items than this is followed once, for all of them together.
const MOST_ROUNDS: usize = 24;

impl Tracer<'_> {
    pub(super) fn for_loop(
        &mut self,
        variable: &str,
        items: Vec<String>,
        body: &Script,
        input: &str,
    ) -> Traced {
        let mut broken = false;
        let is_exact = items.len() <= MOST_ROUNDS
            && items
                .iter()
                .all(|it| symbolic::is_known(it) && !it.contains('*'));
        self.in_loop(is_exact, items, |tracer, item| {
            let mut outcome = Outcome::default();
            if !broken {
                // A glob that matched nothing yet, or text that is not known, may give no round at all.
                let is_sure = symbolic::is_known(&item) && !item.contains('*');
                tracer.state.set(variable, item);
                broken = tracer.round(is_sure.then_some(true), body, input, &mut outcome)?;
            }
            Ok(outcome)
        })
    }

    pub(super) fn while_loop(
        &mut self,
        condition: &Script,
        until: bool,
        body: &Script,
        input: &str,
    ) -> Traced {
        // Most such loops read their input, a line in each round.
        let mut lines: Vec<_> = input.lines().map(String::from).collect();
        lines.resize(lines.len().max(1), String::new());
        self.in_loop(false, lines, |tracer, line| {
            let mut outcome = Outcome::default();
            for _ in 0..MOST_ROUNDS {
                let before = tracer.state.progress();
                outcome.then(&tracer.tested(condition, &line)?);
                let runs = outcome.succeeds.map(|succeeds| succeeds != until);
                let broken = tracer.round(runs, body, "", &mut outcome)?;
                // Only a loop that works through the arguments is followed past its first round.
                if broken || runs != Some(true) || tracer.state.progress() == before {
                    break;
                }
            }
            Ok(outcome)
        })
    }

    /// `is_exact` says that each round is followed on its own.
    fn in_loop(
        &mut self,
        is_exact: bool,
        items: Vec<String>,
        round: impl FnMut(&mut Self, String) -> Traced,
    ) -> Traced {
        let outer = self.state.skips_rounds;
        self.state.skips_rounds |= !is_exact;
        let outcome = self.for_each(items, round);
        self.state.skips_rounds = outer;
        outcome
    }

    /// Whether the loop is sure to end with this round.
    fn round(
        &mut self,
        runs: Option<bool>,
        body: &Script,
        input: &str,
        outcome: &mut Outcome,
    ) -> Traced<bool> {
        let outer = self.state.may_have_jumped.replace(false);
        outcome.then(&self.branch(runs, |tracer| tracer.script(body, input))?);
        self.state.may_have_jumped = outer;
        Ok(self.state.jump.take() == Some(Jump::Break))
    }

    pub fn for_each(
        &mut self,
        mut items: Vec<String>,
        mut round: impl FnMut(&mut Self, String) -> Traced,
    ) -> Traced {
        if items.len() > MOST_ROUNDS {
            items = vec![self.as_one(&items)];
        }
        let mut outcome = Outcome::default();
        for item in items {
            outcome.output += &round(self, item)?.output;
        }
        Ok(outcome)
    }

    /// One value that stands for each of several.
    pub fn as_one(&mut self, items: &[String]) -> String {
        if let [only] = items {
            return only.clone();
        }
        match items.iter().map(|item| self.on_disk(item)).collect() {
            Some(paths) => self.symbols.listing(Source::Paths(paths), Vec::new()),
            None => symbolic::filtered(&items.concat()),
        }
    }

    /// `shift`.
    pub(super) fn shift(&mut self, count: &str) {
        let arguments = &mut self.state.arguments;
        match count.parse::<usize>() {
            Ok(count)
                if arguments.iter().all(|it| symbolic::is_known(it)) || count < arguments.len() =>
            {
                arguments.drain(..count.min(arguments.len()));
            }
            _ if arguments.is_empty() => {}
            _ => *arguments = vec![UNKNOWN.into()],
        }
    }

    /// `getopts LETTERS NAME`. Whether there was another flag.
    pub(super) fn next_flag(&mut self, letters: &str, name: &str) -> Option<bool> {
        let state = &mut self.state;
        let position = state.variables.get("OPTIND").map(|it| it.concat());
        let at = position.and_then(|it| it.parse::<usize>().ok()?.checked_sub(1));
        let mut at = at.unwrap_or(0);
        let word = state.arguments.get(at).cloned().unwrap_or_default();
        state.set("OPTIND", (at + 1 + usize::from(word == "--")).to_string());
        if !symbolic::is_known(&word) {
            state.set(name, UNKNOWN);
            return None;
        }
        let mut chars = word.strip_prefix('-').unwrap_or_default().chars();
        let Some(letter) = chars.next().filter(|_| word != "--") else {
            return Some(false);
        };
        let rest = chars.as_str();
        state.set(
            name,
            if letters.contains(letter) {
                letter
            } else {
                '?'
            },
        );
        if letters.contains(&format!("{letter}:")) {
            at += usize::from(rest.is_empty());
            let value = state.arguments.get(at).filter(|_| rest.is_empty());
            state.set("OPTARG", value.map_or(rest, String::as_str).to_owned());
        } else if !rest.is_empty() {
            // The rest of a bundle becomes the next argument.
            state.arguments.insert(at + 1, format!("-{rest}"));
        }
        state.set("OPTIND", (at + 2).to_string());
        Some(true)
    }
}
