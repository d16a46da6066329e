//! Patterns for calls, such as `volume rm|prune` or `compose down -v|--volumes`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use regex_lite::RegexBuilder;
use serde::Deserialize;

use crate::command_guard::options::Options;

/// Alternatives, each a row of terms that must all hold.
#[derive(Debug, Default, Clone, Deserialize)]
pub(crate) struct Patterns(pub(super) Vec<String>);

/// What a pattern is matched against.
pub(in crate::command_guard) struct Facts<'a> {
    pub options: &'a Options<'a>,
    /// The variables that the command line itself has set.
    pub variables: &'a BTreeMap<String, Vec<String>>,
    /// The call's input is text that the command line spells out.
    pub has_literal_input: bool,
}

/// A glob in which `*` also crosses slashes, and letter case does not count.
pub(crate) fn wildcard(pattern: &str, text: &str) -> bool {
    fn flat(text: &str) -> Cow<'_, str> {
        if text.contains(|c: char| c == '/' || c.is_ascii_uppercase()) {
            return text.to_ascii_lowercase().replace('/', "\0").into();
        }
        text.into()
    }
    fast_glob::glob_match(&*flat(pattern), &*flat(text))
}

/// Whether `text` matches one of the wildcards in `a|b|c`.
pub(crate) fn any_of(alternatives: &str, text: &str) -> bool {
    alternatives
        .split('|')
        .any(|pattern| wildcard(pattern, text))
}

/// Whether a line holds the regular expression, in any letter case.
/// One that cannot be read is taken to match.
pub(crate) fn finds(pattern: &str, text: &str) -> bool {
    if !pattern.contains(['\\', '.', '*', '+', '?', '[', '(', '{', '|', '^', '$']) {
        return text.to_lowercase().contains(&pattern.to_lowercase());
    }
    let regex = RegexBuilder::new(pattern)
        .case_insensitive(true)
        .multi_line(true)
        .build();
    regex.map_or(true, |regex| regex.is_match(text))
}

impl Patterns {
    pub(in crate::command_guard) fn matches(&self, facts: &Facts<'_>) -> bool {
        self.0.iter().any(|pattern| {
            let (conditions, operands): (Vec<_>, Vec<_>) = pattern
                .split_ascii_whitespace()
                .partition(|term| term.starts_with(['-', '$', '<']) && *term != "-");
            facts.has_operands(&operands)
                && conditions
                    .iter()
                    .all(|term| term.split('|').any(|one| facts.holds(one)))
        })
    }
}

impl Facts<'_> {
    /// `-f`, `--output=yaml`, `$NAME=value` or `<text`.
    fn holds(&self, condition: &str) -> bool {
        if condition == "<text" {
            return self.has_literal_input;
        }
        let (name, wanted) = condition
            .split_once('=')
            .map_or((condition, None), |(n, v)| (n, Some(v)));
        let fits = |value: Option<&str>| {
            wanted.is_none_or(|wanted| value.is_some_and(|value| wildcard(wanted, value)))
        };
        if let Some(variable) = name.strip_prefix('$') {
            let values = self.variables.get(variable);
            return values.is_some_and(|values| fits(values.first().map(String::as_str)));
        }
        let mut flags = self.options.flags.iter();
        flags.any(|flag| flag.name == name && fits(flag.value))
    }

    /// The terms match the first operands in order, where `...` stands for any number of them.
    fn has_operands(&self, terms: &[&str]) -> bool {
        let operands = &self.options.operands;
        // Every position that the terms so far can lead to, in rising order.
        let mut reached = vec![0];
        for term in terms {
            let Some(&first) = reached.first() else { break };
            if *term == "..." {
                reached = (first..=operands.len()).collect();
                continue;
            }
            let (mut next, mut skipping) = (Vec::new(), false);
            for (at, operand) in operands.iter().enumerate().skip(first) {
                let is_reached = skipping || reached.binary_search(&at).is_ok();
                if is_reached && any_of(term, operand) {
                    next.push(at + 1);
                }
                skipping = is_reached && self.options.doubtful.binary_search(&at).is_ok();
            }
            reached = next;
        }
        !reached.is_empty()
    }
}
