//! Finding the project's checklists, and reading them.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context as _, ensure};
use serde::Deserialize;

const MAX_SIZE: u64 = 8 << 20;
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

/// Globs from the project's root, in lower case, since letter case is ignored.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Written")]
pub(super) struct Patterns(Vec<String>);

impl TryFrom<Written> for Patterns {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let globs = match written {
            Written::One(glob) => vec![glob],
            Written::Many(globs) => globs,
        };
        let checked = globs.iter().map(|glob| {
            if glob.starts_with(['/', '~', '!']) || glob.split('/').any(|part| part == "..") {
                return Err(format!(
                    "`{glob}` must be a path inside the project, from its root"
                ));
            }
            fast_glob::validate(glob).map_err(|error| format!("`{glob}` is no glob: {error}"))?;
            Ok(glob.trim_start_matches("./").to_lowercase())
        });
        checked.collect::<Result<_, _>>().map(Self)
    }
}

impl Patterns {
    /// Whether a path from the project's root names a checklist.
    pub(super) fn matches(&self, path: &Path) -> bool {
        let name = name_of(path);
        let mut folders = name.match_indices('/').map(|(end, _)| &name[..end]);
        self.matches_name(&name) && folders.all(|folder| self.may_lie_in(folder))
    }

    fn matches_name(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.0.iter().any(|glob| fast_glob::glob_match(glob, &name))
    }

    /// Whether a match could lie beneath `folder`, whose parents have passed this test.
    fn may_lie_in(&self, folder: &str) -> bool {
        let folder = folder.to_lowercase();
        let last = folder.rsplit('/').next().unwrap_or_default();
        let is_own = !last.starts_with('.') && !FOREIGN.contains(&last);
        self.0.iter().any(|glob| {
            let mut parts = glob.split('/').peekable();
            for name in folder.split('/') {
                match parts.next() {
                    // Braces that span a slash leave the depth open, as `**` does.
                    Some(part) if part == "**" || fast_glob::validate(part).is_err() => {
                        return is_own || glob.contains(last);
                    }
                    Some(part) if parts.peek().is_some() && fast_glob::glob_match(part, name) => {}
                    _ => return false,
                }
            }
            true
        })
    }

    /// The checklists that exist, by name, in order.
    pub(super) fn find(&self, root: &Path) -> anyhow::Result<Vec<String>> {
        let goes_deeper = self.0.iter().any(|it| it.contains('/') || it == "**");
        let (mut found, mut folders) = (Vec::new(), vec![String::new()]);
        while let Some(folder) = folders.pop() {
            let path = root.join(&folder);
            let entries = match fs::read_dir(&path) {
                Err(_) if !folder.is_empty() => continue,
                read => read.with_context(|| format!("cannot list {}", path.display()))?,
            };
            for entry in entries.flatten() {
                let name = format!("{folder}{}", entry.file_name().to_string_lossy());
                if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    found.extend(self.matches_name(&name).then_some(name));
                } else if goes_deeper && self.may_lie_in(&name) {
                    folders.push(name + "/");
                }
            }
        }
        found.sort_unstable();
        Ok(found)
    }
}

/// How a path from the project's root is shown and remembered.
pub(super) fn name_of(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

pub(super) fn read(path: &Path, name: &str) -> anyhow::Result<String> {
    let cannot_read = || format!("cannot read {name}");
    let metadata = fs::metadata(path).with_context(cannot_read)?;
    ensure!(metadata.is_file(), "{name} is not a file");
    ensure!(
        metadata.len() <= MAX_SIZE,
        "{name} is over the limit of {} MiB; split it into smaller checklists",
        MAX_SIZE >> 20
    );
    let mut bytes = Vec::with_capacity(usize::try_from(metadata.len())? + 1);
    let read = File::open(path).and_then(|file| file.take(MAX_SIZE).read_to_end(&mut bytes));
    read.with_context(cannot_read)?;
    // Read as UTF-8, such a file would seem to claim nothing.
    let is_wide = bytes.iter().take(64).any(|&byte| byte == 0);
    ensure!(!is_wide, "{name} is UTF-16 or not text; save it as UTF-8");
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
