//! `test`, `[`, `[[` and the patterns of a `case`, as far as their answer is certain.

use super::{Traced, Tracer, glob, symbolic};
use crate::command_guard::effect::Source;
use crate::command_guard::paths;
use crate::shared::git;
use crate::shared::shell::Part;

impl Tracer<'_> {
    pub(super) fn condition(&self, words: &[String]) -> Option<bool> {
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        if let [text, "=~", ref pattern @ ..] = words[..]
            && !pattern.iter().any(|it| matches!(*it, "&&" | "||"))
        {
            let regex = regex_lite::Regex::new(symbolic::known(&pattern.concat())?).ok()?;
            return Some(regex.is_match(symbolic::known(text)?));
        }
        if words.contains(&"(") {
            return None;
        }
        let alternatives = words.split(|word| matches!(*word, "||" | "-o"));
        let none_holds = alternatives.map(|terms| self.all_hold(terms).map(|holds| !holds));
        none_holds.fold(Some(true), both).map(|none| !none)
    }

    /// Whether `text` is a git listing with something in it. If git fails, that is not sure.
    pub fn is_sure_to_list(&self, text: &str) -> bool {
        self.as_listing(text).is_some_and(|listing| {
            matches!(&listing.source, Source::Git { dir, args }
                if listing.filters.is_empty()
                    && self.effects.changes_nothing()
                    && git::text(dir, args).is_ok_and(|it| it.is_some_and(|it| !it.is_empty())))
        })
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
            [flag @ ("-z" | "-n"), text] if self.is_sure_to_list(text) => Some(flag == "-n"),
            ["-z", text] => symbolic::known(text).map(str::is_empty),
            ["-n", text] | [text] => symbolic::known(text).map(|text| !text.is_empty()),
            ["-d" | "-e" | "-f", ""] => Some(false),
            // It stands for the current branch, where that is not known by name.
            ["HEAD", _, _] => None,
            // A file that is missing now may be made before the test runs.
            ["-e" | "-f" | "-s" | "-r", path] => self.on_disk(path)?.is_file().then_some(true),
            ["-d", path] => self.on_disk(path)?.is_dir().then_some(true),
            [left, operator @ ("=" | "==" | "!="), right] if !paths::has_wildcard(right) => {
                Some((symbolic::known(left)? == symbolic::known(right)?) == (operator != "!="))
            }
            [left, operator @ ("==" | "!="), right] if right.len() > 1 => {
                let [text, pattern] = [symbolic::known(left)?, symbolic::known(right)?]
                    .map(|it| it.replace('/', "\u{1}"));
                Some(
                    (text == pattern || fast_glob::glob_match(&pattern, &text))
                        == (operator == "=="),
                )
            }
            [left, operator, right] => {
                let order = left.parse::<i64>().ok()?.cmp(&right.parse().ok()?);
                Some(match operator {
                    "-eq" => order.is_eq(),
                    "-ne" => order.is_ne(),
                    "-lt" => order.is_lt(),
                    "-le" => order.is_le(),
                    "-gt" => order.is_gt(),
                    "-ge" => order.is_ge(),
                    _ => return None,
                })
            }
            _ => None,
        }
    }

    /// `(( sum ))`. One that cannot be worked out may change its variables, as `n++` does.
    pub(super) fn count(&mut self, sum: &str) -> Option<i64> {
        let value = self.arithmetic(sum);
        if value.is_none() && sum.contains(['+', '-', '=']) {
            for name in sum.split(|c: char| !c.is_alphanumeric() && c != '_') {
                if let Some(values) = self.state.variables.get_mut(name) {
                    *values = vec![symbolic::UNKNOWN.into()];
                }
            }
        }
        value
    }

    /// A number or a variable, or two of them with one operator between.
    pub(super) fn arithmetic(&self, sum: &str) -> Option<i64> {
        let value = |term: &str| {
            let variable = self.state.variables.get(term.trim()).map(|it| it.concat());
            variable
                .as_deref()
                .unwrap_or(term)
                .trim()
                .parse::<i64>()
                .ok()
        };
        let operators = ["==", "!=", ">=", "<=", ">", "<", "+", "-"];
        let split = |operator| sum.split_once(operator).map(|sides| (operator, sides));
        let Some((operator, (left, right))) = operators.into_iter().find_map(split) else {
            return value(sum);
        };
        let (left, right) = (value(left)?, value(right)?);
        Some(match operator {
            "+" => left.checked_add(right)?,
            "-" => left.checked_sub(right)?,
            "!=" => (left != right).into(),
            _ if left == right => operator.contains('=').into(),
            _ => operator
                .contains(if left < right { '<' } else { '>' })
                .into(),
        })
    }

    pub(super) fn fits_patterns(&mut self, subject: &str, parts: &[Part]) -> Traced<Option<bool>> {
        let mut patterns = String::new();
        for part in parts {
            patterns += &match part {
                Part::Text {
                    text,
                    quoted: false,
                } => {
                    let text = text.replace(char::is_whitespace, "").replace('|', "\0");
                    glob::escape_only(&text, "{}")
                }
                _ => glob::escape_only(&self.text(std::slice::from_ref(part))?, "\\*?[]{}!"),
            };
        }
        self.spend(patterns.len() + subject.len())?;
        if patterns.split('\0').any(|pattern| pattern == "*") {
            return Ok(Some(true));
        }
        let is_plain = !parts.is_empty() && !patterns.contains('(') && !patterns.contains("[:");
        if !is_plain || !symbolic::is_known(&patterns) || !symbolic::is_known(subject) {
            return Ok(None);
        }
        // A slash is like any other character here.
        let [patterns, subject] = [&*patterns, subject].map(|text| text.replace('/', "\u{1}"));
        let fits = |pattern: &str| fast_glob::glob_match(pattern, &subject);
        Ok(Some(patterns.split('\0').any(fits)))
    }
}

/// "And", where either side may be unknown.
pub(super) fn both(a: Option<bool>, b: Option<bool>) -> Option<bool> {
    match (a, b) {
        (Some(false), _) | (_, Some(false)) => Some(false),
        _ => a.and(b),
    }
}
