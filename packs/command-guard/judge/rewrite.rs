//! Writing a project's file anew. It passes, unless nothing is left of text that git does not have.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Judge, Judged};
use crate::command_guard::paths::try_head;
use crate::command_guard::rulebook::any_of;
use crate::shared::fs::{read_text, slashed};
use crate::shared::git::{self, checkout_top};

/// A remark that stands in for text which the writer took to be kept.
const ELISION: &str = "{/,#,<,--,.,…,(,\\[,\\{}*{rest of,existing,previous,remaining,other,same as}*{...,…,unchanged,the same,as before,omitted,goes here}*|*{...,…}*{rest of,existing,unchanged,same as before,omitted}*";

/// Text this short may all change in an honest edit.
fn is_short(lines: &BTreeSet<&str>) -> bool {
    lines.len() < 5 && words(lines).len() < 20
}

/// Whether `text` has every line of the file, so that writing it there only adds.
pub(super) fn keeps_all_of(path: &Path, text: &str) -> bool {
    let new: BTreeSet<_> = text.lines().map(str::trim).chain([""]).collect();
    let old = read_text(path, 2 * text.len() as u64 + 2);
    old.is_ok_and(|old| old.is_some_and(|old| old.lines().all(|line| new.contains(line.trim()))))
}

/// Those that say something, unlike a lone bracket.
fn lines(text: &str) -> BTreeSet<&str> {
    let lines = text.lines().map(str::trim);
    lines
        .filter(|line| line.contains(char::is_alphanumeric))
        .collect()
}

fn words<'a>(lines: impl IntoIterator<Item = &'a &'a str>) -> BTreeSet<&'a str> {
    let words = lines
        .into_iter()
        .flat_map(|line| line.split(|c: char| !c.is_alphanumeric()));
    words.filter(|word| !word.is_empty()).collect()
}

impl Judge<'_> {
    pub(super) fn leaves_nothing_of(&mut self, path: &Path, text: &str) -> Judged<bool> {
        let old = try_head(path)?;
        let (old, new) = (lines(&old), lines(text));
        if is_short(&(&old - &new)) || self.loss(path)?.is_empty() {
            return Ok(false);
        }
        let mut committed = None;
        if let Some(root) = checkout_top(path) {
            let object = format!("HEAD:{}", slashed(path.strip_prefix(root)?));
            // A file that the last commit lacks is a plain "no" to this question, and an error to the next.
            if let Some(id) = git::text(root, ["rev-parse", "--verify", "--quiet", &object])? {
                committed = git::text(root, ["cat-file", "blob", &id])?;
            }
        }
        let committed = lines(committed.as_deref().unwrap_or_default());
        let own = &old - &committed;
        // Text that is reworded or laid out anew keeps few of its lines, but many of its words.
        let own_words = &words(&own) - &words(&committed);
        let is_elided = (&new - &old).iter().any(|line| any_of(ELISION, line));
        if is_elided && !is_short(&(&own - &new)) && own.intersection(&new).count() * 2 < own.len()
        {
            return Ok(true);
        }
        Ok(!is_short(&own)
            && own.intersection(&new).count() * 10 < own.len()
            && own_words.intersection(&words(&new)).count() * 4 < own_words.len())
    }
}
