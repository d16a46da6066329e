//! Writing a project's file anew. It passes, unless nothing is left of text that git does not have.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Judge, Judged};
use crate::command_guard::paths::head;
use crate::shared::fs::slashed;
use crate::shared::git::{self, checkout_top};

/// Fewer lines than this may all change in an honest edit.
const FEWEST_LINES: usize = 5;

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
        let old = head(path);
        let (old, new) = (lines(&old), lines(text));
        if old.difference(&new).count() < FEWEST_LINES || self.loss(path)?.is_empty() {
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
        Ok(own.len() >= FEWEST_LINES
            && own.intersection(&new).count() * 10 < own.len()
            && own_words.intersection(&words(&new)).count() * 4 < own_words.len())
    }
}
