//! A command as people name it in a setting, such as `git commit`, and finding it in a call.

use std::fmt;

use serde::Deserialize;

use super::invocation::{program_name, wrapper_length};
use super::{Simple, Word};

/// Options that common programs take before a subcommand, with a value in the next word.
const TAKE_A_VALUE: [&str; 16] = [
    "--config",
    "--context",
    "--cwd",
    "--file",
    "--filter",
    "--git-dir",
    "--namespace",
    "--prefix",
    "--profile",
    "--repo",
    "--work-tree",
    "-C",
    "-R",
    "-c",
    "-f",
    "-n",
];

/// A program and its subcommands, parted by blanks.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct CommandName(String);

impl TryFrom<String> for CommandName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        if name.trim().is_empty() {
            return Err("the command is empty; name a program, such as \"git commit\"");
        }
        Ok(Self(name))
    }
}

impl CommandName {
    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// A test that spares most command lines the parser.
    pub(crate) fn may_be_in(&self, line: &str) -> bool {
        let program = self.0.split_whitespace().next();
        program.is_some_and(|program| line.contains(program_name(program)))
    }
}

impl fmt::Display for CommandName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A simple command, seen through wrappers such as `sudo`, `timeout 60` and `uv run`.
pub(crate) struct Call<'a> {
    pub words: &'a [Word],
    /// Each word's text; empty where it holds an expansion.
    pub texts: Vec<String>,
    /// Which words are programs: the first, and each that a wrapper runs.
    programs: Vec<usize>,
}

impl<'a> Call<'a> {
    pub(crate) fn of(simple: &'a Simple) -> Self {
        let words = &simple.words[..];
        let text = |word: &Word| word.literal().unwrap_or_default();
        let mut texts: Vec<String> = words.iter().map(text).collect();
        let (mut programs, mut at) = (Vec::new(), 0);
        while let Some(program) = texts.get_mut(at) {
            *program = program_name(program).to_owned();
            programs.push(at);
            at += wrapper_length(&texts[at..]).unwrap_or(words.len());
        }
        Self {
            words,
            texts,
            programs,
        }
    }

    /// Which word is the first argument of the command `name`, if this is a call of it.
    pub(crate) fn arguments_of(&self, name: &str) -> Option<usize> {
        self.programs.iter().find_map(|&at| {
            let mut wanted = name.split_whitespace();
            if self.texts[at] != program_name(wanted.next()?) {
                return None;
            }
            wanted.try_fold(at + 1, |at, subcommand| self.past(subcommand, at))
        })
    }

    pub(crate) fn is(&self, name: &str) -> bool {
        self.arguments_of(name).is_some()
    }

    /// The place after `subcommand`, if only options stand between `at` and it.
    fn past(&self, subcommand: &str, mut at: usize) -> Option<usize> {
        loop {
            let text = self.texts.get(at)?;
            if text == subcommand {
                return Some(at + 1);
            }
            if !text.starts_with(['-', '+']) || text == "--" {
                return None;
            }
            at += 1 + usize::from(TAKE_A_VALUE.contains(&text.as_str()));
        }
    }
}
