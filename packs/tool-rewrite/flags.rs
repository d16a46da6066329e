//! Adding and stripping a command's options.

use std::collections::BTreeSet;

use super::line::{self, Edits};
use crate::shared::shell::{self, CommandKind, Part, Word};
use crate::shared::shell::{Call, CommandName};

/// More letters than this after one dash are a long option, as in `go test -cover`.
const MAX_JOINED_FLAGS: usize = 4;

pub(super) struct FlagRule {
    command: CommandName,
    add: Vec<String>,
    strip: Vec<String>,
}

/// Each option in a list of words, with the values that follow it.
fn options(words: &[String]) -> impl Iterator<Item = &[String]> {
    words.chunk_by(|_, next| !next.starts_with('-'))
}

/// The words before `--`, and those after it if there is one.
fn split_at_dashes(words: &[String]) -> (&[String], Option<&[String]>) {
    match words.iter().position(|word| word == "--") {
        Some(at) => (&words[..at], Some(&words[at + 1..])),
        None => (words, None),
    }
}

fn name_of(option: &str) -> &str {
    option.split_once('=').map_or(option, |(name, _)| name)
}

/// Whether the agent gave this option, with whatever value, alone or joined as in `-xq`.
fn is_given(option: &str, arguments: &[String]) -> bool {
    let letter = option.strip_prefix('-').filter(|letter| letter.len() == 1);
    let joins = |argument: &str| {
        let joined = argument.strip_prefix('-').zip(letter);
        joined.is_some_and(|(letters, letter)| {
            letters.len() <= MAX_JOINED_FLAGS
                && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
                && letters.contains(letter)
        })
    };
    let gives = |argument: &String| name_of(argument) == name_of(option) || joins(argument);
    arguments.iter().any(gives)
}

fn missing<'a>(wanted: &'a [String], arguments: &[String]) -> Vec<&'a str> {
    let absent = options(wanted).filter(|option| !is_given(&option[0], arguments));
    absent.flatten().map(String::as_str).collect()
}

/// Whether a word is `wanted`, or `wanted=VALUE`, with the name outside quotes.
fn spells(word: &Word, wanted: &str) -> bool {
    let Some(Part::Text { text, quoted }) = word.parts.first() else {
        return false;
    };
    let has_value = text
        .strip_prefix(wanted)
        .is_some_and(|it| it.starts_with('='));
    word.bare() == Some(wanted) || (has_value && !quoted)
}

/// Whether the word at `at` is git's message, which may look like an option.
fn is_message(call: &Call, at: usize) -> bool {
    matches!(call.texts[at - 1].as_str(), "-m" | "-am" | "--message") && call.is("git")
}

impl FlagRule {
    pub(super) fn new(
        command: CommandName,
        add: Vec<String>,
        strip: Vec<String>,
    ) -> Result<Self, String> {
        match add
            .iter()
            .find(|it| it.starts_with('-') && strip.contains(it))
        {
            Some(both) => Err(format!("`{both}` is in both `add` and `strip`; keep one")),
            None => Ok(Self {
                command,
                add,
                strip,
            }),
        }
    }

    /// The line with this rule applied, if that changes it. What changed is added to `told`.
    pub(super) fn apply(&self, line: &str, told: &mut BTreeSet<String>) -> Option<String> {
        if !self.command.may_be_in(line) {
            return None;
        }
        let script = shell::parse(line).ok()?;
        let mut edits = Edits::of(line);
        for command in line::commands(&script) {
            let CommandKind::Simple(simple) = &command.kind else {
                continue;
            };
            let call = Call::of(simple);
            if let Some(first) = call.arguments_of(self.command.as_str()) {
                told.extend(self.strip_from(&call, first, &mut edits));
                told.extend(self.add_to(&call, first, &mut edits));
            }
        }
        Some(edits.apply()).filter(|edited| edited != line)
    }

    fn strip_from(&self, call: &Call, first: usize, edits: &mut Edits) -> Vec<String> {
        let end = first + split_at_dashes(&call.texts[first..]).0.len();
        let (mut at, mut told) = (first, Vec::new());
        while at < end {
            let words = &call.words[at..end];
            let is_here = |option: &&[String]| {
                option.len() <= words.len() && words.iter().zip(*option).all(|(a, b)| spells(a, b))
            };
            match options(&self.strip).find(is_here) {
                Some(option) if !is_message(call, at) => {
                    for word in &words[..option.len()] {
                        edits.remove(word);
                    }
                    let (stripped, command) = (option.join(" "), &self.command);
                    told.push(format!("removed `{stripped}` from `{command}`"));
                    at += option.len();
                }
                _ => at += 1,
            }
        }
        told
    }

    /// Options go straight after the command's name, where every program accepts them.
    fn add_to(&self, call: &Call, first: usize, edits: &mut Edits) -> Option<String> {
        let (own, passed_on) = split_at_dashes(&self.add);
        let (given, given_after) = split_at_dashes(&call.texts[first..]);
        let at_start = missing(own, given);
        let mut at_end = missing(
            passed_on.unwrap_or_default(),
            given_after.unwrap_or_default(),
        );
        if !at_end.is_empty() && given_after.is_none() {
            at_end.insert(0, "--");
        }
        for (after, words) in [(first - 1, &at_start), (call.words.len() - 1, &at_end)] {
            if !words.is_empty() {
                edits.insert_after(&call.words[after], words);
            }
        }
        let added = [at_start, at_end].concat().join(" ");
        (!added.is_empty()).then(|| format!("added `{added}` to `{}`", self.command))
    }
}
