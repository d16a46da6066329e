//! Files that packs place under `.claude/`, and the copies of skills for agents that do not look there.
//! One that the user edited is never replaced or deleted.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use hookpack_packs::internal::agent::Agent;
use hookpack_packs::protocol::{Scope, Stored};
use hookpack_registry::{Digest, Pack, PackFile};
use serde::{Deserialize, Serialize};

use super::Target;
use crate::output::failure;
use crate::project::lock::{Lock, PlacedPath};
use crate::project::{Change, FileSnapshot, ScopePaths};

/// Every content that this user's hookpack has placed. A file that git ignores is not brought up to date
/// along with the lock, and this tells such a stale copy from an edited one.
#[derive(Default, Serialize, Deserialize)]
struct History(BTreeSet<Digest>);

impl Stored for History {
    const NAME: &'static str = "placed";
}

pub fn remember(paths: &ScopePaths, changes: &[Change]) -> anyhow::Result<()> {
    if changes.is_empty() {
        return Ok(());
    }
    let contents = changes.iter().filter_map(|change| change.after.as_deref());
    paths
        .state
        .update(|history: &mut History| history.0.extend(contents.map(digest)))
}

/// Git may turn a committed file's line ends into CRLF, which is not an edit.
fn digest(bytes: &[u8]) -> Digest {
    match str::from_utf8(bytes) {
        Ok(text) => Digest::of(text.replace("\r\n", "\n").as_bytes()),
        Err(_) => Digest::of(bytes),
    }
}

fn files_of(pack: &Pack) -> anyhow::Result<Vec<(PlacedPath, &PackFile)>> {
    let checked = pack
        .placed_files()
        .map(|(path, file)| Ok((path.try_into().map_err(anyhow::Error::msg)?, file)));
    checked.collect()
}

/// What the lock records of a pack's files.
pub fn digests(pack: &Pack) -> anyhow::Result<BTreeMap<PlacedPath, Digest>> {
    Ok(files_of(pack)?
        .into_iter()
        .map(|(path, file)| (path, digest(&file.bytes)))
        .collect())
}

/// The changes that take the placed files from the `old` lock to the `new` one.
pub fn changes(
    paths: &ScopePaths,
    old: &Lock,
    new: &Lock,
    target: &Target,
    warnings: &mut Vec<String>,
) -> anyhow::Result<Vec<Change>> {
    check_no_clash(new)?;
    let mut changes = changes_in(
        paths,
        &paths.folder,
        |_, _| true,
        [old, new],
        target,
        warnings,
    )?;
    let is_copied = |lock: &Lock, path: &PlacedPath| {
        let needs_copy = |agent: &Agent| match agent.profile().reads_claudes_skills {
            (_, as_users) if paths.scope == Scope::User => !as_users,
            (in_project, _) => !in_project,
        };
        path.as_str().starts_with("skills/") && lock.agents.keys().any(needs_copy)
    };
    changes.extend(changes_in(
        paths,
        &paths.shared_skills(),
        is_copied,
        [old, new],
        target,
        warnings,
    )?);
    Ok(changes)
}

/// The changes in one `folder`, to which go those of a lock's files that `belong` there.
fn changes_in(
    paths: &ScopePaths,
    folder: &Path,
    belongs: impl Fn(&Lock, &PlacedPath) -> bool,
    [old, new]: [&Lock; 2],
    target: &Target,
    warnings: &mut Vec<String>,
) -> anyhow::Result<Vec<Change>> {
    let all = |lock: &'_ Lock| -> BTreeMap<_, _> {
        let files = lock.packs.values().flat_map(|pack| pack.files.clone());
        files.filter(|(path, _)| belongs(lock, path)).collect()
    };
    let (before, after) = (all(old), all(new));
    let mut wanted: BTreeMap<PlacedPath, Option<&PackFile>> = before
        .keys()
        .filter(|path| !after.contains_key(path))
        .map(|path| (path.clone(), None))
        .collect();
    for chosen in target.packs {
        wanted.extend(
            files_of(&chosen.pack)?
                .into_iter()
                .filter(|(path, _)| belongs(new, path))
                .map(|(path, file)| (path, Some(file))),
        );
    }
    if wanted.values().any(Option::is_none) {
        let shared = all(&paths.neighbours_lock()?);
        wanted.retain(|path, file| file.is_some() || !shared.contains_key(path));
    }
    let mut changes = Vec::new();
    for (path, file) in wanted {
        let on_disk = FileSnapshot::read(paths, &folder.join(path.as_str()))?;
        let found = on_disk.bytes.as_deref().map(digest);
        let (was, will_be) = (before.get(&path).copied(), after.get(&path).copied());
        if found == will_be {
            continue;
        }
        let was_placed = |content| {
            paths
                .state
                .load()
                .is_ok_and(|history: History| history.0.contains(&content))
        };
        if found == was || found.is_none_or(was_placed) {
            let change = on_disk.change_to(file.map(|file| file.bytes.clone()));
            changes.extend(change.map(|change| Change {
                executable: file.is_some_and(|file| file.executable),
                ..change
            }));
        } else {
            let advice = if file.is_some() {
                "; delete it and install again to get the pack's"
            } else {
                ""
            };
            warnings.push(format!(
                "{} has your own edits, so it is kept{advice}",
                on_disk.name
            ));
        }
    }
    Ok(changes)
}

fn check_no_clash(lock: &Lock) -> anyhow::Result<()> {
    let mut owners = BTreeMap::new();
    for (name, pack) in &lock.packs {
        for path in pack.files.keys() {
            if let Some(other) = owners.insert(path.as_str().to_lowercase(), name) {
                return Err(failure(
                    format!("{other} and {name} both place {}", path.as_str()),
                    "keep only one of them in this scope",
                ));
            }
        }
    }
    Ok(())
}
