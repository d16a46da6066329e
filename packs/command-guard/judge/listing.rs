//! Working out the names that `find` or git would print.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{Judge, Judged};
use crate::command_guard::effect::{Find, Listing, Source, Target, Test};
use crate::command_guard::paths::{self, try_head};
use crate::command_guard::rulebook::{finds, wildcard};
use crate::shared::fs::{real, slashed};
use crate::shared::git;
use crate::shared::text::clip;

/// No walk of the disk looks at more entries than this.
pub(super) const MOST_VISITED: usize = 50_000;

#[derive(Debug, thiserror::Error)]
#[error("it searches over {MOST_VISITED} files in {0}; search a smaller folder")]
pub(super) struct TooWide(String);
/// The clock is read between steps, so no one step may outlast the hook's timeout.
const MOST_PATHS: usize = 100_000;

/// One file on its way through a `find` expression.
struct Visit<'a> {
    entry: &'a DirEntry,
    below_root: &'a Path,
    /// The path as `find` prints it.
    printed: &'a str,
    acted_on: bool,
    pruned: bool,
}

impl Visit<'_> {
    /// `None` where it may go either way.
    fn passes(&mut self, test: &Test) -> Option<bool> {
        let entry = self.entry;
        Some(match test {
            Test::Name(glob) => wildcard(glob, paths::file_name(self.printed)),
            Test::Path(glob) => wildcard(glob, self.printed),
            Test::Regex(regex) => finds(&format!("^(?:{regex})$"), self.printed),
            Test::Holds(regex) => {
                entry.file_type().is_file() && finds(regex, &try_head(entry.path()).ok()?)
            }
            Test::Folder => entry.file_type().is_dir(),
            Test::Link => entry.path_is_symlink(),
            Test::Empty => match entry.path().read_dir() {
                Ok(mut inside) => inside.next().is_none(),
                Err(_) => entry.metadata().ok()?.len() == 0,
            },
            Test::Size(bytes) => bytes.contains(&entry.metadata().ok()?.len()),
            Test::Age(seconds) => {
                let age = entry.metadata().ok()?.modified().ok()?.elapsed();
                seconds.contains(&age.map_or(0, |age| age.as_secs()))
            }
            Test::MissingFrom(other) => !other.join(self.below_root).exists(),
            Test::Prune | Test::Acts => {
                *if *test == Test::Prune {
                    &mut self.pruned
                } else {
                    &mut self.acted_on
                } = true;
                true
            }
            Test::Maybe => return None,
            Test::Not(test) => !self.passes(test)?,
            Test::All(tests) => return self.until(false, tests),
            Test::Any(tests) => return self.until(true, tests),
        })
    }

    fn until(&mut self, decisive: bool, tests: &[Test]) -> Option<bool> {
        let mut result = Some(!decisive);
        for test in tests {
            match self.passes(test) {
                Some(answer) if answer == decisive => return Some(decisive),
                answer => result = result.and(answer),
            }
        }
        result
    }
}

fn is_wanted(listing: &Listing, line: &str) -> bool {
    listing
        .filters
        .iter()
        .all(|(pattern, wanted)| finds(pattern, line) == *wanted)
}

/// The lines that a git command prints, less the marks that `branch` and `status` put first.
pub(super) fn git_lines(listing: &Listing) -> Judged<Vec<String>> {
    let Source::Git { dir, args } = &listing.source else {
        return Ok(Vec::new());
    };
    let unquoted = ["-c", "core.quotePath=false"].into_iter();
    let text = git::text(dir, unquoted.chain(args.iter().map(String::as_str)))?;
    // A listing that git answers with a plain "no" prints nothing.
    let text = text.unwrap_or_default();
    let lines = text
        .split_terminator(['\n', '\0'])
        .filter(|line| is_wanted(listing, line));
    let marks = if args[0] == "status" { 3 } else { 0 };
    let names =
        lines.filter_map(|line| Some(line.get(marks..)?.trim_start_matches(['*', '+', ' '])));
    Ok(names.map(String::from).collect())
}

impl Judge<'_> {
    /// The paths on this machine that a target stands for.
    pub(super) fn paths_of(&self, target: &Target) -> Judged<Vec<PathBuf>> {
        let paths = match target {
            Target::Local(path) => vec![path.clone()],
            Target::Remote(_) => Vec::new(),
            Target::Listed(listing) => match &listing.source {
                Source::Paths(paths) => paths.clone(),
                Source::Folders(inner) => {
                    let paths = self.paths_of(&Target::Listed(inner.clone()))?;
                    paths
                        .iter()
                        .filter_map(|path| path.parent().map(Path::to_owned))
                        .collect()
                }
                Source::Git { dir, .. } => git_lines(listing)?
                    .iter()
                    .map(|line| dir.join(line))
                    .collect(),
                Source::Lines { file, dir } => {
                    let text = try_head(file)?;
                    let lines = text
                        .lines()
                        .map(str::trim)
                        .filter(|line| !line.is_empty() && is_wanted(listing, line));
                    lines.map(|line| dir.join(line)).collect()
                }
                Source::Find(find) => self.found(find, listing)?,
            },
        };
        anyhow::ensure!(
            paths.len() <= MOST_PATHS,
            "it acts on over {MOST_PATHS} paths; take fewer at a time"
        );
        Ok(paths)
    }

    /// One entry of a walk. A folder that cannot be listed is an error, unless nothing in it could matter.
    pub(super) fn listed(&self, entry: walkdir::Result<DirEntry>) -> Judged<Option<DirEntry>> {
        let error = match entry {
            Ok(entry) => return Ok(Some(entry)),
            Err(error) => error,
        };
        let is_gone = error.io_error().is_some_and(|it| {
            it.kind() == std::io::ErrorKind::NotFound
                || (error.depth() == 0 && paths::is_absence(it))
        });
        match error.path() {
            Some(path) if is_gone || self.is_temporary(path) || self.is_disposable(path) => {
                Ok(None)
            }
            path => {
                let name = path.map_or("a folder".into(), |path| clip(&self.shown(path), 200));
                anyhow::bail!("it goes into {name}, which cannot be read; leave that folder out")
            }
        }
    }

    fn found(&self, find: &Find, listing: &Listing) -> Judged<Vec<PathBuf>> {
        let mut found = Vec::new();
        for (written, root) in &find.roots {
            let top = real(root);
            if find.test.names().is_empty() && !top.exists() {
                found.push(top.clone());
            }
            let mut walk = WalkDir::new(&top).max_depth(find.max_depth).into_iter();
            for visited in 0.. {
                let Some(entry) = walk.next() else { break };

                anyhow::ensure!(visited < MOST_VISITED, TooWide(written.clone()));
                let Some(entry) = self.listed(entry)? else {
                    continue;
                };

                let below_root = entry.path().strip_prefix(&top).unwrap_or(entry.path());
                let printed = format!("{}/{}", written.trim_end_matches('/'), slashed(below_root));
                let mut visit = Visit {
                    entry: &entry,
                    below_root,
                    printed: printed.trim_end_matches('/'),
                    acted_on: false,
                    pruned: false,
                };
                if entry.depth() >= find.min_depth {
                    visit.passes(&find.test);
                }
                if visit.acted_on && is_wanted(listing, visit.printed) {
                    found.push(entry.path().to_owned());
                }
                // Nothing inside a disposable folder matters, and they are the large ones.
                if entry.file_type().is_dir() && (visit.pruned || self.is_disposable(entry.path()))
                {
                    walk.skip_current_dir();
                }
            }
        }
        Ok(found)
    }
}
