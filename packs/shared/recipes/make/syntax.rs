//! A makefile's text, as rules and variables.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::expand::{Variable, Variables, find_outside, is_unknown, split_outside, stem};
use crate::shared::fs::{slashed, tidy};
use crate::shared::recipes::UNKNOWN;

#[derive(Default)]
pub(super) struct Rule {
    pub file: PathBuf,
    pub line: usize,
    /// In `a.o b.o: %.o: %.c`, the middle part.
    pub pattern: Option<String>,
    pub prerequisites: Vec<String>,
    /// It has two colons, so its recipe adds to the target's others and does not replace them.
    pub adds: bool,
    pub recipe: Vec<Step>,
    /// It stands under a condition that could not be worked out.
    pub maybe: bool,
}

pub(super) struct Step {
    pub line: usize,
    pub text: String,
    pub maybe: bool,
}

pub(super) struct Makefile<'a> {
    pub variables: Variables<'a>,
    pub rules: Vec<Rule>,
    /// The rules of each target, by their places in `rules`.
    pub targets: HashMap<String, Vec<usize>>,
    /// The same for targets with a `%`.
    pub patterns: Vec<(String, usize)>,
    pub first_target: Option<String>,
    pub exported: Vec<String>,
    /// The assignments that hold for one target and its prerequisites.
    pub per_target: HashMap<String, Vec<String>>,
}

/// An open `if`. `None` is a condition that could not be worked out.
struct Condition {
    holds: Option<bool>,
    /// Whether this branch or an earlier one holds.
    taken: Option<bool>,
}

/// The name, operator and value of an assignment.
pub(super) fn assignment(line: &str) -> Option<(&str, &str, &str)> {
    let (left, value) = split_outside(line, '=')?;
    let name = left.trim_end_matches([':', '+', '?', '!']);
    let is_rule = find_outside(name, &[':']).is_some();
    (!is_rule).then(|| (name.trim(), &left[name.len()..], value.trim_start()))
}

fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim_start();
    let (word, rest) = line.split_at(line.find([' ', '\t', '(']).unwrap_or(line.len()));
    (word, rest.trim())
}

/// Lines with their numbers. One that ends in a backslash holds the next too.
fn logical_lines(text: &str) -> impl Iterator<Item = (usize, String)> {
    let mut lines = (1..).zip(text.lines());
    std::iter::from_fn(move || {
        let (number, first) = lines.next()?;
        let mut line = first.to_owned();
        while line.ends_with('\\')
            && let Some((_, next)) = lines.next()
        {
            line.extend(["\n", next.strip_prefix('\t').unwrap_or(next)]);
        }
        Some((number, line))
    })
}

/// A line outside a recipe, on one line and without its comment.
fn uncommented(line: &str) -> String {
    let parts: Vec<_> = line.split("\\\n").map(str::trim).collect();
    let line = parts.join(" ").replace("\\#", "\0");
    let end = find_outside(&line, &['#']).unwrap_or(line.len());
    line[..end].replace('\0', "#")
}

impl<'a> Makefile<'a> {
    pub fn new(variables: Variables<'a>) -> Self {
        Self {
            variables,
            rules: Vec::new(),
            targets: HashMap::new(),
            patterns: Vec::new(),
            first_target: None,
            exported: Vec::new(),
            per_target: HashMap::new(),
        }
    }

    pub fn include(&mut self, file: &Path, maybe: bool) {
        let walk = self.variables.walk;
        let read = walk.nested(|| {
            let text = walk.read(file)?;
            self.assign("MAKEFILE_LIST", "+", &slashed(file), false);
            self.add(file, &text, None, maybe);
            Some(())
        });
        self.variables.has_gaps |= read.is_none();
    }

    /// `from` is the line of the `eval` that made the text, if one did.
    fn add(&mut self, file: &Path, text: &str, from: Option<usize>, maybe: bool) {
        let mut conditions: Vec<Condition> = Vec::new();
        let (mut lines, mut open_rule) = (logical_lines(text), None::<usize>);
        while let Some((number, raw)) = lines.next() {
            if self.variables.walk.spend(conditions.len()).is_none() {
                self.variables.has_gaps = true;
                return;
            }
            let number = from.unwrap_or(number);
            let is_skipped = conditions.iter().any(|it| it.holds == Some(false));
            let maybe = maybe || conditions.iter().any(|it| it.holds.is_none());
            if let (Some(text), Some(rule)) = (raw.strip_prefix('\t'), open_rule) {
                let (line, text) = (number, text.to_owned());
                self.rules[rule]
                    .recipe
                    .extend((!is_skipped).then_some(Step { line, text, maybe }));
                continue;
            }
            let whole = uncommented(&raw);
            let (mut line, mut is_fixed, mut is_exported) = (whole.trim(), false, false);
            while let (word @ ("export" | "override" | "private"), rest) = first_word(line)
                && !rest.starts_with([':', '='])
            {
                is_fixed |= word == "override";
                is_exported |= word == "export";
                line = rest;
            }
            let mut defined = None;
            match first_word(line) {
                ("", "") => continue,
                (word @ ("ifeq" | "ifneq" | "ifdef" | "ifndef"), rest) => {
                    let holds = self.holds(word, rest);
                    conditions.push(Condition {
                        holds,
                        taken: holds,
                    });
                    continue;
                }
                ("else", rest) => {
                    if let Some(condition) = conditions.last_mut() {
                        let (word, rest) = first_word(rest);
                        condition.otherwise(self.holds(word, rest));
                    }
                    continue;
                }
                ("endif", _) => {
                    conditions.pop();
                    continue;
                }
                ("define", rest) => {
                    let body = lines.by_ref().map(|(_, line)| line);
                    let body: Vec<_> = body.take_while(|it| first_word(it).0 != "endef").collect();
                    let (name, operator, _) = assignment(rest).unwrap_or((rest, "", ""));
                    defined = Some((name, operator, body.join("\n")));
                }
                _ => {}
            }
            if is_skipped {
                continue;
            }
            open_rule = None;
            let written =
                || assignment(line).map(|(name, operator, it)| (name, operator, it.to_owned()));
            if let Some((name, operator, value)) = defined.or_else(written) {
                let name = self.variables.expand(name);
                match (maybe, operator) {
                    (true, "+") => self.assign(&name, "+", &UNKNOWN.replace('$', "$$"), is_fixed),
                    (true, _) => self.assign(&name, "!", "", is_fixed),
                    _ => self.assign(&name, operator, &value, is_fixed),
                }
                self.exported.extend(is_exported.then_some(name));
            } else if is_exported {
                self.exported
                    .extend(line.split_whitespace().map(str::to_owned));
            } else {
                open_rule = self.statement(file, number, line, maybe);
            }
        }
    }

    fn holds(&self, directive: &str, rest: &str) -> Option<bool> {
        let known =
            |text: &str| Some(self.variables.expand(text.trim())).filter(|it| !is_unknown(it));
        let answer = match directive {
            "" => return Some(true),
            "ifdef" | "ifndef" => !self
                .variables
                .get(&known(rest)?)
                .filter(|it| !it.contains(UNKNOWN))?
                .is_empty(),
            _ => {
                let bracketed = rest.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
                let (left, right) = match bracketed {
                    Some(inside) => split_outside(inside, ',')?,
                    None => rest
                        .get(1..rest.len().checked_sub(1)?)?
                        .split_once("\" \"")?,
                };
                known(left)? == known(right)?
            }
        };
        Some(answer != directive.starts_with("ifn"))
    }

    /// `operator` is what stands before the `=`.
    pub fn assign(&mut self, name: &str, operator: &str, value: &str, is_fixed: bool) {
        let old = self.variables.set.get(name);
        if old.is_some_and(|old| old.is_fixed && !is_fixed) {
            return;
        }
        let (value, is_lazy) = match (operator, old) {
            ("?", _) if old.is_some() || self.variables.walk.files.variable(name).is_some() => {
                return;
            }
            ("+", Some(old)) if old.is_lazy => (format!("{} {value}", old.value), true),
            ("+", Some(old)) => (
                format!("{} {}", old.value, self.variables.expand(value)),
                false,
            ),
            ("" | "?" | "+", _) => (value.to_owned(), true),
            ("!", _) => (UNKNOWN.to_owned(), false),
            _ => (self.variables.expand(value), false),
        };
        let variable = Variable {
            value: self.variables.walk.value(|| Some(value)),
            is_lazy,
            is_fixed,
        };
        self.variables.set.insert(name.to_owned(), variable);
    }

    /// Reads a line that sets no variable. If it opens a rule, gives that rule's place.
    fn statement(&mut self, file: &Path, number: usize, line: &str, maybe: bool) -> Option<usize> {
        let walk = self.variables.walk;
        if let (word @ ("include" | "-include" | "sinclude"), names) = first_word(line) {
            for name in self.variables.expand(names).split_whitespace() {
                let found = walk.files.glob(self.variables.dir, name);
                if found.is_empty() && (word == "include" || is_unknown(name)) {
                    self.include(&tidy(&self.variables.dir.join(name)), maybe);
                }
                for file in found {
                    self.include(&file, maybe);
                }
            }
        } else if let Some(inside) = line
            .strip_prefix("$(eval ")
            .and_then(|it| it.strip_suffix(')'))
        {
            let text = self.variables.expand(inside);
            walk.nested(|| {
                self.add(file, &text, Some(number), maybe);
                Some(())
            });
        } else if let Some((targets, rest)) = split_outside(line, ':') {
            return self.rule(file, number, targets, rest, maybe);
        } else if !matches!(first_word(line).0, "unexport" | "vpath" | "undefine")
            && !self.variables.expand(line).trim().is_empty()
        {
            walk.lose_track();
            self.variables.has_gaps = true;
        }
        None
    }

    fn rule(
        &mut self,
        file: &Path,
        line: usize,
        targets: &str,
        rest: &str,
        maybe: bool,
    ) -> Option<usize> {
        let (targets, place) = (self.variables.expand(targets), self.rules.len());
        let (adds, rest) = (rest.starts_with(':'), rest.trim_start_matches(':'));
        let (needs, inline) = split_outside(rest, ';').unwrap_or((rest, ""));
        if assignment(needs).is_some() {
            for target in targets.split_whitespace() {
                self.variables.walk.spend(rest.len())?;
                self.per_target
                    .entry(target.to_owned())
                    .or_default()
                    .push(rest.to_owned());
            }
            return None;
        }
        let needs = self.variables.expand(needs);
        let (pattern, needs) = needs
            .split_once(':')
            .map_or((None, &*needs), |(a, b)| (Some(a.trim()), b));
        for target in targets.split_whitespace() {
            if target.contains('%') {
                self.patterns.push((target.to_owned(), place));
            } else if pattern.is_none_or(|pattern| stem(pattern, target).is_some()) {
                self.targets
                    .entry(target.to_owned())
                    .or_default()
                    .push(place);
                if self.first_target.is_none() && !target.starts_with('.') {
                    self.first_target = Some(target.to_owned());
                }
            }
        }
        let text = inline.trim().to_owned();
        self.rules.push(Rule {
            file: file.to_owned(),
            line,
            pattern: pattern.map(str::to_owned),
            prerequisites: needs
                .split_whitespace()
                .filter(|it| *it != "|")
                .map(str::to_owned)
                .collect(),
            adds,
            recipe: Vec::from_iter((!text.is_empty()).then_some(Step { line, text, maybe })),
            maybe,
        });
        Some(place)
    }
}

impl Condition {
    /// Moves on to an `else` branch, whose own test gave `next`.
    fn otherwise(&mut self, next: Option<bool>) {
        (self.holds, self.taken) = match (self.taken, next) {
            (Some(true), _) | (_, Some(false)) => (Some(false), self.taken),
            (Some(false), _) => (next, next),
            (None, _) => (None, next),
        };
    }
}
