//! What every runner's reader shares while it follows one command: the lines so far, and the limits.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::path::Path;

use super::{Line, Recipes, Run, UNKNOWN};

/// The work allowed for one command, in bytes read or written.
const FUEL: usize = 8 << 20;
/// What any step costs, however little it writes.
const STEP: usize = 32;
const MAX_DEPTH: usize = 48;
const MAX_LINES: usize = 2000;

pub(super) struct Walk<'a> {
    pub files: &'a Recipes,
    run: RefCell<Run>,
    visited: RefCell<HashSet<String>>,
    fuel: Cell<usize>,
    depth: Cell<usize>,
}

impl<'a> Walk<'a> {
    pub fn new(files: &'a Recipes) -> Self {
        Self {
            files,
            run: RefCell::default(),
            visited: RefCell::default(),
            fuel: Cell::new(FUEL),
            depth: Cell::new(0),
        }
    }

    pub fn finish(self) -> Run {
        self.run.into_inner()
    }

    /// Notes that more may run than was found.
    pub fn lose_track(&self) {
        self.run.borrow_mut().incomplete = true;
    }

    /// Passes a value on, and loses track if there is none.
    pub fn need<T>(&self, value: Option<T>) -> Option<T> {
        if value.is_none() {
            self.lose_track();
        }
        value
    }

    pub fn spend(&self, bytes: usize) -> Option<()> {
        let left = self.fuel.get().checked_sub(bytes.saturating_add(STEP));
        self.fuel.set(left.unwrap_or(0));
        self.need(left).map(drop)
    }

    pub fn read(&self, path: &Path) -> Option<String> {
        self.spend(0)?;
        let text = self.need(self.files.read(path))?;
        self.spend(text.len()).map(|()| text)
    }

    /// Does something that may recur, unless that has gone too deep or on for too long.
    pub fn nested<T>(&self, work: impl FnOnce() -> Option<T>) -> Option<T> {
        let depth = self.depth.get();
        self.need((depth < MAX_DEPTH).then_some(()))?;
        self.spend(0)?;
        self.depth.set(depth + 1);
        let result = work();
        self.depth.set(depth);
        result
    }

    /// Works out a value that may refer to others. Past a limit, it is unknown.
    pub fn value(&self, work: impl FnOnce() -> Option<String>) -> String {
        let value = self.nested(work);
        let value = value.filter(|text| self.spend(text.len()).is_some());
        value.unwrap_or_else(|| UNKNOWN.to_owned())
    }

    /// Follows a target the first time that it is asked for. `None` from `work` loses track.
    pub fn once(&self, key: String, work: impl FnOnce() -> Option<()>) {
        if self.spend(key.len()).is_some() && self.visited.borrow_mut().insert(key) {
            self.need(self.nested(work));
        }
    }

    pub fn push(&self, line: Line) {
        let env = line.env.iter().map(|it| STEP + it.0.len() + it.1.len());
        let has_fuel = self.spend(line.text.len() + env.sum::<usize>()).is_some();
        let mut run = self.run.borrow_mut();
        if !has_fuel || run.lines.len() == MAX_LINES {
            run.incomplete = true;
        } else if !line.text.trim().is_empty() {
            run.lines.push(line);
        }
    }

    /// Replaces each `{{ ... }}` with what `fill` makes of its inside.
    pub fn template(&self, text: &str, fill: impl Fn(&str) -> Option<String>) -> String {
        let (mut filled, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once("{{") {
            filled.push_str(before);
            if let Some(after) = after.strip_prefix("{{") {
                filled.push_str("{{");
                rest = after;
                continue;
            }
            let (inside, after) = after.split_once("}}").unwrap_or((after, ""));
            filled.push_str(&self.value(|| fill(inside.trim())));
            rest = after;
        }
        filled + rest
    }
}

/// One word for a shell.
pub(super) fn quote(word: &str) -> String {
    if word.contains(UNKNOWN) {
        return UNKNOWN.to_owned();
    }
    shlex::try_quote(word).map_or_else(|_| UNKNOWN.to_owned(), Into::into)
}

pub(super) fn with_arguments(script: &str, arguments: &[impl AsRef<str>]) -> String {
    let quoted = arguments.iter().map(|word| quote(word.as_ref()));
    quoted.fold(script.trim_end().to_owned(), |all, word| all + " " + &word)
}

/// Turns places in a text into line numbers.
pub(super) struct LineNumbers(Vec<usize>);

impl LineNumbers {
    pub fn new(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(at, _)| at).collect())
    }

    pub fn at(&self, offset: usize) -> usize {
        1 + self.0.partition_point(|end| *end < offset)
    }
}

/// A command's words, sorted into options and the rest.
#[derive(Default)]
pub(super) struct Arguments<'a> {
    options: Vec<(&'a str, &'a str)>,
    pub plain: Vec<&'a str>,
    /// What follows `--`, or the last plain word that the runner itself reads.
    pub passed_on: Vec<&'a str>,
}

impl<'a> Arguments<'a> {
    /// `valued` names the options that take a value. `ends` says, from the plain words so far,
    /// whether the rest belongs to the target.
    pub fn new(words: &[&'a str], valued: &str, ends: impl Fn(&[&str]) -> bool) -> Self {
        let takes_value = |name: &str| valued.split(' ').any(|it| it == name);
        let (mut all, mut words) = (Self::default(), words.iter().copied());
        while !ends(&all.plain)
            && let Some(word) = words.next().filter(|word| *word != "--")
        {
            let joined = word.split_at_checked(2).filter(|it| takes_value(it.0));
            match word.split_once('=') {
                _ if !word.starts_with('-') => all.plain.push(word),
                _ if takes_value(word) => all.options.push((word, words.next().unwrap_or(""))),
                Some(pair) => all.options.push(pair),
                None => all.options.push(joined.unwrap_or((word, ""))),
            }
        }
        all.passed_on = words.collect();
        all
    }

    /// The value of each option with one of these names, which spaces part.
    pub fn values(&self, names: &str) -> Vec<&'a str> {
        let is_named = |option: &&(&str, &str)| names.split(' ').any(|name| name == option.0);
        let options = self.options.iter().filter(is_named);
        options.map(|(_, value)| *value).collect()
    }

    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).pop()
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.options.iter().map(|(name, _)| *name)
    }

    pub fn has(&self, names: &str) -> bool {
        self.value(names).is_some()
    }

    /// Whether a one-letter option is given, alone or among others as in `-kn`.
    pub fn has_letter(&self, letter: char) -> bool {
        let mut names = self.options.iter().map(|(name, _)| name);
        names.any(|name| !name.starts_with("--") && name.contains(letter))
    }
}

/// Whether a script is shell code, rather than opening with `#!` and another language.
pub(super) fn is_for_a_shell(script: &str) -> bool {
    let first = script.trim_start().lines().next().unwrap_or_default();
    let is_shell = |word: &str| matches!(word, "sh" | "bash" | "dash" | "zsh");
    !first.starts_with("#!") || first.split(['/', ' ']).any(is_shell)
}
