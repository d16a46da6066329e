//! Make's variables and functions.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;

use crate::shared::fs::{slashed, tidy};
use crate::shared::recipes::UNKNOWN;
use crate::shared::recipes::walk::Walk;

#[derive(Clone)]
pub(super) struct Variable {
    pub value: String,
    /// The value still has to be expanded, as after `=`.
    pub is_lazy: bool,
    /// The command line or `override` set it, so a plain assignment leaves it alone.
    pub is_fixed: bool,
}

pub(super) struct Variables<'a> {
    pub walk: &'a Walk<'a>,
    pub dir: &'a Path,
    pub set: HashMap<String, Variable>,
    /// A part of the makefile could not be read, and may define any name.
    pub has_gaps: bool,
    /// Values that hide those in `set` for a while, the latest last: `$@`, `$1` and the like.
    pub locals: RefCell<Vec<(String, String)>>,
}

/// Where the first of `marks` stands outside every bracket.
pub(super) fn find_outside(text: &str, marks: &[char]) -> Option<usize> {
    let mut depth = 0_usize;
    for (at, c) in text.char_indices() {
        match c {
            _ if depth == 0 && marks.contains(&c) => return Some(at),
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

pub(super) fn split_outside(text: &str, mark: char) -> Option<(&str, &str)> {
    find_outside(text, &[mark]).map(|at| (&text[..at], &text[at + 1..]))
}

/// What `%` stands for if the word fits the pattern.
pub(super) fn stem<'w>(pattern: &str, word: &'w str) -> Option<&'w str> {
    match pattern.split_once('%') {
        Some((start, end)) => word.strip_prefix(start)?.strip_suffix(end),
        None => (pattern == word).then_some(""),
    }
}

/// Whether expanded text holds a value that only the shell will know.
pub(super) fn is_unknown(text: &str) -> bool {
    text.contains("${")
}

impl Variables<'_> {
    pub fn expand(&self, text: &str) -> String {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            expanded.push_str(before);
            let mut chars = after.chars();
            let inside;
            (inside, rest) = match chars.next() {
                Some('(') => split_outside(chars.as_str(), ')').unwrap_or(("shell x", "")),
                Some('{') => split_outside(chars.as_str(), '}').unwrap_or(("shell x", "")),
                _ => after.split_at(after.len() - chars.as_str().len()),
            };
            match inside {
                "$" => expanded.push('$'),
                _ => expanded.push_str(&self.walk.value(|| self.reference(inside))),
            }
        }
        expanded + rest
    }

    /// A variable's value; `None` if it cannot be known.
    pub fn get(&self, name: &str) -> Option<String> {
        if let Some((_, value)) = self.locals.borrow().iter().rfind(|it| it.0 == name) {
            return Some(value.clone());
        }
        match self.set.get(name) {
            Some(variable) if variable.is_lazy => Some(self.expand(&variable.value)),
            Some(variable) => Some(variable.value.clone()),
            None if self.has_gaps || is_unknown(name) => None,
            None => Some(self.walk.files.variable(name).unwrap_or_default()),
        }
    }

    pub fn with<T>(&self, locals: Vec<(String, String)>, work: impl FnOnce() -> T) -> T {
        let before = self.locals.borrow().len();
        self.locals.borrow_mut().extend(locals);
        let result = work();
        self.locals.borrow_mut().truncate(before);
        result
    }

    fn reference(&self, inside: &str) -> Option<String> {
        self.walk.spend(inside.len())?;
        if let Some((function, mut rest)) = inside.split_once([' ', '\t'])
            && function.chars().all(|c| c.is_ascii_lowercase() || c == '-')
        {
            let mut arguments = Vec::new();
            while let Some((argument, after)) = split_outside(rest, ',') {
                arguments.push(argument);
                rest = after;
            }
            arguments.push(rest);
            arguments[0] = arguments[0].trim_start();
            return self.control(function, &arguments);
        }
        let name = self.expand(inside);
        let Some((name, (from, to))) = name
            .split_once(':')
            .and_then(|(name, it)| Some((name, it.split_once('=')?)))
        else {
            return self.get(&name);
        };
        let any = if from.contains('%') { "" } else { "%" };
        let (from, to) = (format!("{any}{from}"), format!("{any}{to}"));
        self.function("patsubst", &[&from, &to, &self.get(name)?])
    }

    /// The functions that choose which of their arguments to expand.
    fn control(&self, function: &str, arguments: &[&str]) -> Option<String> {
        let known = |text: &str| Some(self.expand(text)).filter(|it| !is_unknown(it));
        match (function, arguments) {
            ("info" | "warning", _) => Some(String::new()),
            // In a recipe, it ends the run as a failing line would.
            ("error", _) => Some("false".into()),
            ("shell", ["pwd"]) => Some(slashed(self.dir)),
            ("shell" | "eval", _) => None,
            ("if", [condition, branches @ ..]) => {
                let branch = branches.get(usize::from(known(condition)?.trim().is_empty()));
                Some(self.expand(branch.unwrap_or(&"")))
            }
            ("or", _) => {
                let mut values = arguments.iter().map(|it| self.expand(it.trim()));
                Some(values.find(|it| !it.is_empty()).unwrap_or_default())
            }
            ("foreach", [name, list, body]) => {
                let each = |word: &str| {
                    let local = vec![(name.trim().to_owned(), word.to_owned())];
                    self.walk
                        .value(|| Some(self.with(local, || self.expand(body))))
                };
                Some(
                    self.expand(list)
                        .split_whitespace()
                        .map(each)
                        .collect::<Vec<_>>()
                        .join(" "),
                )
            }
            ("call", [name, ..]) => {
                let numbered = arguments.iter().enumerate();
                let locals = numbered
                    .map(|(at, it)| (at.to_string(), self.expand(it)))
                    .collect();
                self.with(locals, || self.get(self.expand(name).trim()))
            }
            _ => {
                let values: Vec<_> = arguments
                    .iter()
                    .map(|it| known(it))
                    .collect::<Option<_>>()?;
                self.function(
                    function,
                    &values.iter().map(String::as_str).collect::<Vec<_>>(),
                )
            }
        }
    }

    fn function(&self, function: &str, arguments: &[&str]) -> Option<String> {
        let (last, others) = arguments.split_last()?;
        // No function does more work than this, or writes more.
        let width = others.iter().map(|it| it.len()).sum::<usize>();
        self.walk.spend((last.len() / 4).saturating_mul(width))?;
        let each = |change: &dyn Fn(&str) -> Option<String>| {
            Some(
                last.split_whitespace()
                    .filter_map(change)
                    .collect::<Vec<_>>()
                    .join(" "),
            )
        };
        let split = |word: &str| word.rfind('/').map_or(0, |at| at + 1);
        match (function, others) {
            ("strip", []) => each(&|word| Some(word.to_owned())),
            ("sort", []) => {
                let words: std::collections::BTreeSet<_> = last.split_whitespace().collect();
                Some(Vec::from_iter(words).join(" "))
            }
            ("subst", [from, to]) if !from.is_empty() => Some(last.replace(from, to)),
            ("findstring", [part]) => Some(if last.contains(part) { part } else { "" }.to_owned()),
            ("firstword", []) => Some(last.split_whitespace().next().unwrap_or("").to_owned()),
            ("lastword", []) => Some(last.split_whitespace().last().unwrap_or("").to_owned()),
            ("addprefix", [prefix]) => each(&|word| Some(format!("{prefix}{word}"))),
            ("addsuffix", [suffix]) => each(&|word| Some(format!("{word}{suffix}"))),
            ("notdir", []) => each(&|word| Some(word[split(word)..].to_owned())),
            ("dir", []) => each(&|word| {
                Some(
                    word.get(..split(word))
                        .filter(|it| !it.is_empty())
                        .unwrap_or("./")
                        .to_owned(),
                )
            }),
            ("basename", []) => each(&|word| Some(slashed(&Path::new(word).with_extension("")))),
            ("abspath" | "realpath", []) => {
                each(&|word| Some(slashed(&tidy(&self.dir.join(word)))))
            }
            ("patsubst", [from, to]) => each(&|word| {
                Some(
                    stem(from.trim(), word)
                        .map_or(word.to_owned(), |stem| to.trim().replacen('%', stem, 1)),
                )
            }),
            ("filter" | "filter-out", [patterns]) => each(&|word| {
                let fits = patterns
                    .split_whitespace()
                    .any(|it| stem(it, word).is_some());
                (fits == (function == "filter")).then(|| word.to_owned())
            }),
            ("wildcard", []) => each(&|pattern| {
                if self.walk.spend(2048).is_none() {
                    return Some(UNKNOWN.to_owned());
                }
                let paths = self.walk.files.glob(self.dir, pattern);
                let names = paths
                    .iter()
                    .map(|path| slashed(path.strip_prefix(self.dir).unwrap_or(path)));
                Some(names.collect::<Vec<_>>().join(" ")).filter(|it| !it.is_empty())
            }),
            _ => None,
        }
    }
}
