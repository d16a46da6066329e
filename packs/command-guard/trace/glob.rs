//! Braces and wildcards, in patterns where a backslash makes the next character plain.

use std::fs;

use super::{Traced, Tracer};
use crate::command_guard::effect::Test;
use crate::shared::fs::slashed;

const MOST_ALTERNATIVES: usize = 1024;
/// The work of reading one entry of a folder.
const WORK_PER_ENTRY: usize = 64;

pub fn escape(text: &str) -> String {
    escape_only(text, "\\*?[]{},~")
}

pub(super) fn escape_only(text: &str, special: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_ascii_punctuation() && special.contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// Each character with its offset, and whether it is escaped.
fn characters(pattern: &str) -> impl Iterator<Item = (usize, char, bool)> {
    let mut chars = pattern.char_indices();
    std::iter::from_fn(move || match chars.next()? {
        (_, '\\') => chars.next().map(|(at, c)| (at, c, true)),
        (at, c) => Some((at, c, false)),
    })
}

fn unescape(pattern: &str) -> String {
    characters(pattern).map(|(_, c, _)| c).collect()
}

fn is_wild(pattern: &str) -> bool {
    characters(pattern).any(|(_, c, escaped)| !escaped && matches!(c, '*' | '?' | ']'))
}

/// The offsets of the braces and commas of the first `{a,b}` to close.
fn first_choice(pattern: &str) -> Option<Vec<usize>> {
    let mut open: Vec<Vec<usize>> = Vec::new();
    for (at, c, _) in characters(pattern).filter(|(_, _, escaped)| !escaped) {
        match (c, open.last_mut()) {
            ('{', _) => open.push(vec![at]),
            (',', Some(marks)) => marks.push(at),
            ('}', Some(marks)) if marks.len() > 1 => {
                marks.push(at);
                return open.pop();
            }
            ('}', _) => drop(open.pop()),
            _ => {}
        }
    }
    None
}

/// `a{b,c}` as `ab` and `ac`, produced one by one so that the caller can count the work.
pub fn braces(pattern: &str) -> impl Iterator<Item = String> + use<> {
    let (mut pending, mut expansions) = (vec![pattern.to_owned()], pattern.len() / 64);
    std::iter::from_fn(move || {
        loop {
            let pattern = pending.pop()?;
            let Some(marks) = first_choice(&pattern).filter(|_| expansions < MOST_ALTERNATIVES)
            else {
                return Some(pattern);
            };
            expansions += marks.len() * (1 + pattern.len() / 1024);
            let (before, after) = (&pattern[..marks[0]], &pattern[marks[marks.len() - 1] + 1..]);
            let choices = marks
                .windows(2)
                .rev()
                .map(|pair| &pattern[pair[0] + 1..pair[1]]);
            pending.extend(
                choices
                    .take(MOST_ALTERNATIVES)
                    .map(|choice| [before, choice, after].concat()),
            );
        }
    })
}

/// Matches one name, where `!(a|b)` is everything else.
fn name_matches(pattern: &str, name: &str) -> bool {
    match pattern
        .strip_prefix("!(")
        .and_then(|rest| rest.strip_suffix(')'))
    {
        Some(spared) => !spared
            .split('|')
            .any(|one| fast_glob::glob_match(one, name)),
        None => fast_glob::glob_match(pattern.replace("**", "*"), name),
    }
}

impl Tracer<'_> {
    /// The paths that match, or else the pattern itself.
    pub fn glob(&mut self, pattern: &str) -> Traced<Vec<String>> {
        let wild = |part: &str| is_wild(part) || part.starts_with("!(");
        let mut found = Vec::new();
        if let Some((top, below)) = pattern.split_once("**/")
            && (top.is_empty() || top.ends_with('/'))
        {
            return Ok(vec![self.at_any_depth(top, below)?]);
        }
        if wild(pattern) {
            found.push(String::new());
            for part in pattern.split_inclusive('/') {
                if wild(part) {
                    found = self.entries_matching(&found, part)?;
                } else {
                    for path in &mut found {
                        path.push_str(&unescape(part));
                    }
                }
            }
            let is_there = |path: std::path::PathBuf| path.symlink_metadata().is_ok();
            found.retain(|path| self.on_disk(path).is_some_and(is_there));
            found.sort();
        }
        if found.is_empty() {
            found.push(unescape(pattern));
        }
        Ok(found)
    }

    /// `TOP/**/BELOW`, as zsh reads it, and bash with `globstar`.
    fn at_any_depth(&mut self, top: &str, below: &str) -> Traced<String> {
        let roots = self.glob(if top.is_empty() { "." } else { top })?;
        let wanted = match below.trim_end_matches('/') {
            "" => Test::Folder,
            path if path.contains('/') => Test::Path(format!("*/{path}")),
            name => Test::Name(name.into()),
        };
        let mut tests = vec![Test::All(vec![wanted, Test::Acts])];
        let hidden = Test::All(vec![Test::Name(".?*".into()), Test::Prune]);
        tests.insert(usize::from(below.starts_with('.')), hidden);
        let roots: Vec<_> = roots.iter().map(String::as_str).collect();
        Ok(self.found(&roots, 1..usize::MAX, Test::Any(tests)))
    }

    fn entries_matching(&mut self, folders: &[String], part: &str) -> Traced<Vec<String>> {
        let pattern = part.trim_end_matches('/');
        let slash = &part[pattern.len()..];
        let sees_hidden = pattern.starts_with('.') || self.state.language != super::Language::Bash;
        let mut found = Vec::new();
        for folder in folders {
            let entries = self
                .on_disk(&format!("{folder}."))
                .and_then(|dir| fs::read_dir(dir).ok());
            for entry in entries.into_iter().flatten().flatten() {
                self.spend(WORK_PER_ENTRY)?;
                let name = slashed(entry.file_name().as_ref());
                if (sees_hidden || !name.starts_with('.')) && name_matches(pattern, &name) {
                    super::symbolic::literal(&name)?;
                    found.push(format!("{folder}{name}{slash}"));
                }
            }
        }
        Ok(found)
    }

    /// Expands a path for a Windows command, which does that itself, quoted or not.
    pub fn windows_glob(&mut self, path: &str) -> Traced<Vec<String>> {
        let path = self.with_home(&path.replace('\\', "/").replace("*.*", "*"));
        self.glob(&escape_only(&path, "[]{}"))
    }
}
