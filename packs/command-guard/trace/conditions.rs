//! `test`, `[` and `[[`, as far as their answer is certain.

use super::{Tracer, symbolic};
use crate::command_guard::paths;

impl Tracer<'_> {
    pub(super) fn condition(&self, words: &[String]) -> Option<bool> {
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        if words.contains(&"(") {
            return None;
        }
        let alternatives = words.split(|word| matches!(*word, "||" | "-o"));
        let none_holds = alternatives.map(|terms| self.all_hold(terms).map(|holds| !holds));
        none_holds.fold(Some(true), both).map(|none| !none)
    }

    fn all_hold(&self, words: &[&str]) -> Option<bool> {
        let terms = words.split(|word| matches!(*word, "&&" | "-a"));
        let answers = terms.map(|term| match term {
            ["!", rest @ ..] => self.plain_condition(rest).map(|holds| !holds),
            all => self.plain_condition(all),
        });
        answers.fold(Some(true), both)
    }

    fn plain_condition(&self, words: &[&str]) -> Option<bool> {
        match *words {
            ["-z", text] => symbolic::known(text).map(str::is_empty),
            ["-n", text] | [text] => symbolic::known(text).map(|text| !text.is_empty()),
            ["-d" | "-e" | "-f", ""] => Some(false),
            // A file that is missing now may be made before the test runs.
            ["-e" | "-f" | "-s" | "-r", path] => self.on_disk(path)?.is_file().then_some(true),
            ["-d", path] => self.on_disk(path)?.is_dir().then_some(true),
            [left, operator @ ("=" | "==" | "!="), right] if !paths::has_wildcard(right) => {
                Some((symbolic::known(left)? == symbolic::known(right)?) == (operator != "!="))
            }
            _ => None,
        }
    }
}

/// "And", where either side may be unknown.
pub(super) fn both(a: Option<bool>, b: Option<bool>) -> Option<bool> {
    match (a, b) {
        (Some(false), _) | (_, Some(false)) => Some(false),
        _ => a.and(b),
    }
}
