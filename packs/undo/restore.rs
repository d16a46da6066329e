//! Taking steps back: working out what each file should become, and then making it so.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

use anyhow::Context as _;

use super::disk::Disk;
use super::keeper::Keeper;
use crate::shared::git::path_of;
use crate::shared::history::{FileChange, Held, History, Step, Version, shown};
use crate::shared::worktree::at_latest;

/// How many committed files are read from git at once.
const BATCH: usize = 200;
const MAX_BLOB_BYTES: u64 = 512 << 20;

#[derive(Default)]
pub struct Plan {
    /// The steps to take back, newest first.
    pub steps: Vec<Step>,
    /// Later steps of the session that `--onward` leaves, since they may hold somebody else's changes.
    pub left_out: Vec<String>,
    /// From each file as it is to what it will be.
    pub changes: Vec<FileChange>,
    /// The files that were changed after their step.
    pub conflicts: Vec<String>,
    /// The files that stay as they are, each with the reason.
    pub skipped: Vec<(String, &'static str)>,
}

impl Plan {
    /// Fills in the files. The keeper has just looked, with all of them named.
    pub(super) fn work_out(&mut self, keeper: &Keeper) -> anyhow::Result<()> {
        let history = &keeper.history;
        let mut disk = Disk::new(history, keeper.state.usual_mode.unwrap_or_default());
        let mut by_file: BTreeMap<&String, Vec<&FileChange>> = BTreeMap::new();
        for change in self.steps.iter().flat_map(|step| &step.changes) {
            by_file.entry(&change.path).or_default().push(change);
        }
        for (name, changes) in by_file {
            let path = history.path(name);
            let file = disk
                .find(&path)
                .with_context(|| format!("cannot read {}", shown(name)))?;
            let now = file
                .as_ref()
                .map(|file| match keeper.found.inventory.files.get(name) {
                    Some(seen) if let Some(version) = &seen.version => version.clone(),
                    _ => disk.read(&path, file, changes[0].after.as_ref()),
                });
            let (mut wanted, mut is_conflict) = (now.clone(), false);
            for change in changes {
                // A file that had no copy at the time goes by another kind of id.
                let is_as = |then: &Option<Version>| {
                    wanted == *then
                        || (wanted == now && file.as_ref().map(Version::unread) == *then)
                };
                is_conflict |= !is_as(&change.after) && !is_as(&change.before);
                wanted.clone_from(&change.before);
            }
            let lacks_copy = |version: &Option<Version>| {
                version
                    .as_ref()
                    .is_some_and(|it| it.held != Held::Git && !history.copies().has(&it.id))
            };
            if now == wanted {
                continue;
            }
            if lacks_copy(&now) {
                self.skipped
                    .push((name.clone(), "undo has no copy of it as it is now"));
            } else if lacks_copy(&wanted) {
                self.skipped
                    .push((name.clone(), "undo has no copy of it as it was"));
            } else {
                self.conflicts.extend(is_conflict.then(|| name.clone()));
                self.changes.push(FileChange {
                    path: name.clone(),
                    before: now,
                    after: wanted,
                });
            }
        }
        self.skip_impossible(history)
    }

    fn skip_impossible(&mut self, history: &History) -> anyhow::Result<()> {
        let ids = in_git(&self.changes);
        let sizes = ids.iter().zip(history.commits().sizes(&ids)?);
        let missing = sizes.filter(|(_, size)| size.is_none_or(|size| size > MAX_BLOB_BYTES));
        let missing: HashSet<String> = missing.map(|(id, _)| (*id).to_owned()).collect();
        let removals = self.changes.iter().filter(|change| change.after.is_none());
        let removals: HashSet<_> = removals.map(|change| history.path(&change.path)).collect();
        let stays = |path: &Path| {
            path.symlink_metadata().is_ok_and(|it| !it.is_dir()) && !removals.contains(path)
        };
        self.changes.retain(|change| {
            let (path, Some(wanted)) = (history.path(&change.path), &change.after) else {
                return true;
            };
            let inside = walkdir::WalkDir::new(&path)
                .follow_root_links(false)
                .min_depth(1);
            let obstacle = if missing.contains(&wanted.id) {
                "git cannot give its earlier content"
            } else if path.ancestors().skip(1).any(stays)
                || inside.into_iter().flatten().any(|it| stays(it.path()))
            {
                "other files are in its way; move them, and try again"
            } else {
                return true;
            };
            self.skipped.push((change.path.clone(), obstacle));
            false
        });
        Ok(())
    }

    /// Each file is replaced whole, and has a copy, so stopping at any point loses nothing.
    pub(super) fn apply(&self, history: &History) -> anyhow::Result<()> {
        let began = self
            .steps
            .last()
            .map_or(SystemTime::now(), |step| step.time.into());
        let (removals, writes): (Vec<_>, Vec<_>) = self
            .changes
            .iter()
            .cloned()
            .partition(|it| it.after.is_none());
        for change in removals {
            let path = history.path(&change.path);
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
            remove_new_folders(&path, history, began);
        }
        let modes: BTreeMap<_, _> = self.steps.iter().flat_map(|step| &step.folders).collect();
        let mut made = Vec::new();
        for batch in writes.chunks(BATCH) {
            let mut blobs = history
                .commits()
                .blobs(&in_git(batch), MAX_BLOB_BYTES)?
                .into_iter();
            for (name, version) in batch
                .iter()
                .filter_map(|it| Some((&it.path, it.after.as_ref()?)))
            {
                let path = history.path(name);
                let fill = |mut to: &mut dyn Write| match version.held {
                    Held::Git => {
                        to.write_all(&blobs.next().flatten().ok_or(io::ErrorKind::NotFound)?)
                    }
                    _ => history.copies().write_to(&version.id, &mut to),
                };
                made.extend(
                    path.ancestors()
                        .skip(1)
                        .take_while(|it| !it.exists())
                        .map(Path::to_owned),
                );
                put(&path, version, fill)
                    .with_context(|| format!("cannot restore {}", path.display()))?;
            }
        }
        for folder in made {
            if let Some(mode) = modes.get(&history.name(&folder)) {
                set_mode(&folder, **mode)?;
            }
        }
        Ok(())
    }
}

fn in_git(changes: &[FileChange]) -> Vec<&str> {
    let wanted = changes.iter().flat_map(|change| &change.after);
    wanted
        .filter(|it| it.held == Held::Git)
        .map(|it| it.id.as_str())
        .collect()
}

/// Removes the folders above a removed file that are empty now, unless they are older than the steps.
fn remove_new_folders(file: &Path, history: &History, began: SystemTime) {
    let is_older = |folder: &Path| {
        let made = folder.metadata().and_then(|it| it.created());
        made.is_ok_and(|made| at_latest(made) < began)
    };
    let mut above = file
        .ancestors()
        .skip(1)
        .take_while(|it| !history.root.starts_with(it));
    above.all(|folder| !is_older(folder) && fs::remove_dir(folder).is_ok());
}

fn put(
    path: &Path,
    version: &Version,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut drafts = tempfile::Builder::new();
    drafts.prefix(".hookpack-undo-");
    let draft = if version.is_link() {
        let mut target = Vec::new();
        fill(&mut target)?;
        let target = path_of(&target);
        drafts
            .make_in(folder, |draft| make_link(&target, draft))?
            .into_temp_path()
    } else {
        let mut draft = drafts.tempfile_in(folder)?;
        fill(&mut draft)?;
        set_mode(draft.path(), version.mode)?;
        draft.into_temp_path()
    };
    if path.symlink_metadata().is_ok_and(|it| it.is_dir()) {
        for empty in walkdir::WalkDir::new(path).contents_first(true) {
            fs::remove_dir(empty?.path())?;
        }
    }
    Ok(draft.persist(path)?)
}

#[cfg(unix)]
use std::os::unix::fs::symlink as make_link;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as make_link;

#[cfg(unix)]
fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

/// Windows has no modes.
#[cfg(windows)]
fn set_mode(path: &Path, _: u32) -> io::Result<()> {
    path.metadata().map(drop)
}
