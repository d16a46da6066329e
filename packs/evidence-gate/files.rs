//! Finding the project's checklists, and reading them.

use std::fs;
use std::io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
use std::path::Path;

use anyhow::Context as _;
use serde::Deserialize;

use crate::shared::fs::{Anchor, Glob, MAX_DOCUMENT, read_text};

/// `**` does not enter these, since their checklists are other people's.
const FOREIGN: [&str; 4] = ["node_modules", "target", "vendor", "worktrees"];

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected a list of globs, such as [\"specs/*/tasks.md\"]"
)]
enum Written {
    One(String),
    Many(Vec<String>),
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "Written")]
pub(super) struct Patterns(Vec<Glob>);

impl TryFrom<Written> for Patterns {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let globs = match written {
            Written::One(glob) => vec![glob],
            Written::Many(globs) => globs,
        };
        let checked = globs
            .iter()
            .map(|glob| Glob::new(glob, Anchor::FilesAtRoot));
        checked.collect::<Result<_, _>>().map(Self)
    }
}

impl Patterns {
    pub(super) fn and(&self, other: &Self) -> Self {
        Self([&*self.0, &*other.0].concat())
    }

    /// Whether a path from the project's root names a checklist.
    pub(super) fn matches(&self, name: &str) -> bool {
        let mut folders = name.match_indices('/').map(|(end, _)| &name[..end]);
        self.matches_name(name) && folders.all(|folder| self.may_lie_in(folder))
    }

    fn matches_name(&self, name: &str) -> bool {
        self.0.iter().any(|glob| glob.matches(name))
    }

    /// Whether a match could lie beneath `folder`, whose parents have passed this test.
    fn may_lie_in(&self, folder: &str) -> bool {
        let last = folder.rsplit('/').next().unwrap_or_default().to_lowercase();
        let is_own = !last.starts_with('.') && !FOREIGN.contains(&last.as_str());
        self.0.iter().any(|glob| {
            let is_named = || glob.pattern().to_lowercase().contains(&last);
            glob.reaches_into(folder)
                .unwrap_or_else(|| is_own || is_named())
        })
    }

    fn is_asked_for(&self, folder: &str) -> bool {
        let reaches = |glob: &Glob| glob.reaches_into(folder.trim_end_matches('/')) == Some(true);
        folder.is_empty() || self.0.iter().any(reaches)
    }

    /// The checklists that exist, by name, in order.
    pub(super) fn find(&self, root: &Path) -> anyhow::Result<Vec<String>> {
        let (mut found, mut folders) = (Vec::new(), vec![String::new()]);
        while let Some(folder) = folders.pop() {
            let path = root.join(&folder);
            let entries = match fs::read_dir(&path) {
                // `**` comes upon folders that are closed to the agent too.
                Err(error)
                    if matches!(error.kind(), NotFound | PermissionDenied)
                        && !self.is_asked_for(&folder) =>
                {
                    continue;
                }
                read => read.with_context(|| format!("cannot list {}", path.display()))?,
            };
            for entry in entries {
                let entry = entry.with_context(|| format!("cannot list {}", path.display()))?;
                let name = format!("{folder}{}", entry.file_name().to_string_lossy());
                let kind = entry
                    .file_type()
                    .with_context(|| format!("cannot read {name}"))?;
                if !kind.is_dir() {
                    found.extend(self.matches_name(&name).then_some(name));
                } else if self.may_lie_in(&name) {
                    folders.push(name + "/");
                }
            }
        }
        found.sort_unstable();
        Ok(found)
    }
}

pub(super) fn read(path: &Path) -> anyhow::Result<String> {
    let text = read_text(path, MAX_DOCUMENT)?;
    text.with_context(|| format!("cannot read {}: there is no such file", path.display()))
}

/// Whether it is known not to exist. One that cannot be reached may still be there.
pub(super) fn is_gone(path: &Path) -> bool {
    path.metadata()
        .is_err_and(|error| matches!(error.kind(), NotFound | NotADirectory))
}
