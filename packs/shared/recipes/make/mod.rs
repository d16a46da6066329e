//! The targets of a makefile, as GNU make reads it.

mod expand;
mod syntax;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use self::expand::{Variables, is_unknown, stem};
use self::syntax::{Makefile, Rule, assignment};
use super::files::folder_of;
use super::walk::{Arguments, Walk, with_arguments};
use super::{Line, Runner, Target, UNKNOWN};
use crate::shared::fs::{slashed, tidy};

const BUILT_IN: [(&str, &str); 5] = [
    ("RM", "rm -f"),
    ("CC", "cc"),
    ("CXX", "g++"),
    ("AR", "ar"),
    ("SHELL", "/bin/sh"),
];

struct Make<'a> {
    file: Makefile<'a>,
    phony: HashSet<String>,
    /// `-i`.
    ignores_failure: bool,
}

/// Reads the makefiles, for a command with these goals and `NAME=value` settings.
fn read<'a>(
    walk: &'a Walk,
    dir: &'a Path,
    files: &[PathBuf],
    goals: &[&str],
    settings: &[&str],
) -> Makefile<'a> {
    let mut makefile = Makefile::new(Variables {
        walk,
        dir,
        set: HashMap::new(),
        has_gaps: false,
        locals: RefCell::default(),
    });
    // The settings reach an inner make too.
    let (inner, here, goals) = (
        with_arguments("make", settings),
        slashed(dir),
        goals.join(" "),
    );
    let own = [
        ("MAKE", &*inner),
        ("CURDIR", &here),
        ("PWD", &here),
        ("MAKECMDGOALS", &goals),
    ];
    for (name, value) in BUILT_IN.into_iter().chain(own) {
        makefile.assign(name, ":", &value.replace('$', "$$"), false);
    }
    for (name, operator, value) in settings.iter().filter_map(|it| assignment(it)) {
        makefile.assign(name, operator, &value.replace("${", "$${"), true);
    }
    for file in files {
        makefile.include(file, false);
    }
    makefile
}

impl Make<'_> {
    fn rules(&self, target: &str) -> impl Iterator<Item = &Rule> {
        let places = self.file.targets.get(target).into_iter().flatten();
        places.map(|place| &self.file.rules[*place])
    }

    fn exists(&self, name: &str) -> bool {
        let variables = &self.file.variables;
        variables.walk.spend(256).is_some()
            && variables.walk.files.exists(&variables.dir.join(name))
    }

    /// The pattern rule that makes a target, with what its `%` stands for.
    fn implicit<'t>(&self, target: &'t str) -> Option<(&Rule, &'t str)> {
        self.file.variables.walk.spend(self.file.patterns.len())?;
        let usable = self.file.patterns.iter().filter_map(|(pattern, place)| {
            let (rule, stem) = (&self.file.rules[*place], stem(pattern, target)?);
            let mut needs = rule
                .prerequisites
                .iter()
                .map(|it| it.replacen('%', stem, 1));
            let can_be_made =
                needs.all(|it| self.file.targets.contains_key(&it) || self.exists(&it));
            (can_be_made && !rule.recipe.is_empty()).then_some((rule, stem))
        });
        usable.min_by_key(|(_, stem)| stem.len())
    }

    fn build(&self, target: &str, maybe: bool) {
        let variables = &self.file.variables;
        variables.walk.once(target.to_owned(), || {
            let stem_in = |rule: &Rule| rule.pattern.as_ref().and_then(|it| stem(it, target));
            let mut rules: Vec<_> = self
                .rules(target)
                .map(|it| (it, stem_in(it).unwrap_or("")))
                .collect();
            let is_phony = self.phony.contains(target);
            let is_file = !is_phony && self.exists(target);
            if !is_phony && rules.iter().all(|(rule, _)| rule.recipe.is_empty()) {
                rules.extend(self.implicit(target));
            }
            if is_unknown(target) || (rules.is_empty() && !is_file && !is_phony) {
                return None;
            }
            // The last recipe replaces the others, and its prerequisites come first.
            let last = rules.iter().rposition(|(rule, _)| !rule.recipe.is_empty());
            if let Some(last) = last.filter(|last| !rules[*last].0.adds) {
                rules[..=last].rotate_right(1);
            }
            let mut needs = Vec::new();
            for (rule, stem) in &rules {
                variables.walk.spend(rule.prerequisites.len() * 32)?;
                needs.extend(
                    rule.prerequisites
                        .iter()
                        .map(|it| (it.replacen('%', stem, 1), rule.maybe)),
                );
            }
            variables.with(self.own_variables(target), || {
                for (name, is_doubtful) in &needs {
                    self.build(name, maybe || *is_doubtful);
                }
                let needs: Vec<_> = needs.iter().map(|(name, _)| name.as_str()).collect();
                // A file with no prerequisites is up to date.
                if is_file && needs.is_empty() {
                    return;
                }
                for (at, (rule, stem)) in rules.iter().enumerate() {
                    if at == 0 || rule.adds || rules[0].0.maybe {
                        let automatic = automatic(target, stem, &needs);
                        variables.with(automatic, || self.recipe(target, rule, maybe || is_file));
                    }
                }
            });
            Some(())
        });
    }

    fn own_variables(&self, target: &str) -> Vec<(String, String)> {
        let variables = &self.file.variables;
        let value = |text: &String| {
            let (name, operator, value) = assignment(text)?;
            let name = name.split_whitespace().last()?;
            let old = variables.set.get(name);
            if old.is_some_and(|old| old.is_fixed || operator == "?") {
                return None;
            }
            let value = match operator {
                "+" => variables.expand(&format!("$({name}) {value}")),
                "!" => UNKNOWN.to_owned(),
                _ => variables.expand(value),
            };
            Some((name.to_owned(), value))
        };
        let assignments = self.file.per_target.get(target).into_iter().flatten();
        assignments.filter_map(value).collect()
    }

    fn recipe(&self, target: &str, rule: &Rule, maybe: bool) {
        let variables = &self.file.variables;
        let exported = |name: &String| (name.clone(), variables.walk.value(|| variables.get(name)));
        let env: Vec<_> = self.file.exported.iter().map(exported).collect();
        let is_listed = |rule: &Rule| {
            rule.prerequisites.is_empty() || rule.prerequisites.iter().any(|it| it == target)
        };
        let ignores_failure = self.ignores_failure || self.rules(".IGNORE").any(is_listed);
        let flags = variables.get(".SHELLFLAGS").unwrap_or_default();
        let one_shell = self.file.targets.contains_key(".ONESHELL");
        let mut lines: Vec<Line> = Vec::new();
        for step in &rule.recipe {
            let expanded = variables.walk.value(|| Some(variables.expand(&step.text)));
            // A variable made by `define` may hold several commands.
            for command in expanded.replace("\\\n", "\0").lines() {
                let text = command.trim_start_matches(['@', '-', '+', ' ', '\t']);
                let prefix = &command[..command.len() - text.len()];
                let text = text.replace('\0', "\\\n");
                match lines.last_mut() {
                    _ if variables.walk.spend(env.len() * 64).is_none() => break,
                    Some(first) if one_shell => first.text.extend(["\n", &text]),
                    _ => lines.push(Line {
                        text,
                        file: rule.file.clone(),
                        line: step.line,
                        dir: variables.dir.to_owned(),
                        target: target.to_owned(),
                        env: env.clone(),
                        ignores_failure: ignores_failure || prefix.contains('-'),
                        errexit: flags
                            .split(' ')
                            .any(|it| it.starts_with('-') && it.contains('e')),
                        maybe: maybe || step.maybe,
                    }),
                }
            }
        }
        for line in lines {
            variables.walk.push(line);
        }
    }
}

fn automatic(target: &str, stem: &str, needs: &[&str]) -> Vec<(String, String)> {
    let (all, first) = (needs.join(" "), *needs.first().unwrap_or(&""));
    let (folder, name) = target.rsplit_once('/').unwrap_or((".", target));
    let names = ["@", "@D", "@F", "*", "<", "^", "+", "?"].map(str::to_owned);
    let values = [target, folder, name, stem, first, &all, &all, &all].map(str::to_owned);
    names.into_iter().zip(values).collect()
}

pub(super) fn run(walk: &Walk, dir: &Path, words: &[&str]) -> Option<()> {
    let valued = "-C --directory -f --file --makefile -I --include-dir -o -W";
    let given = Arguments::new(words, valued, |_| false);
    let only_tells =
        given.has("--dry-run --just-print --recon --question --touch --help --version");
    if only_tells || "nqthv".chars().any(|letter| given.has_letter(letter)) {
        return None;
    }
    let folders = given.values("-C --directory").into_iter();
    let dir = folders.fold(dir.to_owned(), |dir, folder| tidy(&dir.join(folder)));
    let named = given.values("-f --file --makefile").into_iter();
    let mut files: Vec<_> = named.map(|file| tidy(&dir.join(file))).collect();
    if files.is_empty() {
        files.extend(walk.files.find(&dir, Runner::Make));
    }
    // A number belongs to `-j`.
    let words = given
        .plain
        .iter()
        .chain(&given.passed_on)
        .filter(|it| it.parse::<u32>().is_err());
    let (settings, goals): (Vec<&str>, Vec<&str>) = words.partition(|it| it.contains('='));
    let mut make = Make {
        file: read(walk, &dir, &files, &goals, &settings),
        phony: HashSet::new(),
        ignores_failure: given.has_letter('i') || given.has("--ignore-errors"),
    };
    make.phony = make
        .rules(".PHONY")
        .flat_map(|it| it.prerequisites.clone())
        .collect();
    if goals.is_empty() {
        let chosen = make
            .file
            .variables
            .get(".DEFAULT_GOAL")
            .filter(|it| !it.trim().is_empty());
        if let Some(goal) = walk.need(chosen.or(make.file.first_target.clone())) {
            make.build(goal.trim(), false);
        }
    }
    for goal in goals {
        make.build(goal, false);
    }
    Some(())
}

pub(super) fn targets(walk: &Walk, file: &Path) -> Option<Vec<Target>> {
    walk.files.read(file)?;
    let makefile = read(walk, folder_of(file), &[file.to_owned()], &[], &[]);
    let named = makefile
        .targets
        .iter()
        .filter(|(name, _)| !name.starts_with('.') && !is_unknown(name));
    let target = |(name, places): (&String, &Vec<usize>)| {
        let rules = places.iter().map(|place| &makefile.rules[*place]);
        let rule = rules.max_by_key(|rule| !rule.recipe.is_empty())?;
        Some(Target {
            runner: Runner::Make,
            name: name.clone(),
            file: rule.file.clone(),
            line: rule.line,
        })
    };
    Some(named.filter_map(target).collect())
}
