//! Keeping the store within its limit.

use std::collections::HashSet;
use std::fs;
use std::time::Duration;

use super::Config;
use super::checked_out::CheckedOut;
use crate::shared::history::{FileChange, Held, History, Inventory, Losses, Step, Version};
use crate::shared::state::Home;
use crate::shared::worktree::last_written;

const MAX_STEPS: usize = 5000;
const ABANDONED_AFTER: Duration = Duration::from_hours(90 * 24);

/// Drops the oldest steps until the rest fit with some room to spare, and then whatever nothing needs.
/// Returns the size of what is left.
pub(super) fn trim(
    history: &History,
    inventory: &Inventory,
    config: Config,
) -> anyhow::Result<u64> {
    let goal = config.max_store() / 8 * 7;
    let checked_out: CheckedOut = history.folder.load()?;
    let (copies, mut needed) = (history.copies(), HashSet::new());
    let cost = |versions: &mut dyn Iterator<Item = &Version>, needed: &HashSet<String>| {
        let new = versions.filter(|it| it.held == Held::Copy && !needed.contains(&it.id));
        let new: HashSet<_> = new.map(|it| it.id.clone()).collect();
        (new.iter().map(|id| copies.size(id)).sum::<u64>(), new)
    };
    let present = inventory.files.values().flat_map(|seen| &seen.version);
    let (mut size, ids) = cost(
        &mut present.chain(checked_out.files.values().map(|(_, it)| it)),
        &needed,
    );
    needed.extend(ids);
    let (mut files, folder) = (history.step_files()?, history.steps_folder());
    let mut kept = HashSet::new();
    while let Some(file) = files.last().filter(|_| kept.len() < MAX_STEPS) {
        match history.read_step(file) {
            Ok(step) => {
                let (bytes, ids) = cost(
                    &mut step.changes.iter().flat_map(FileChange::versions),
                    &needed,
                );
                let bytes = bytes + folder.path().join(file).metadata()?.len();
                if size + bytes > goal && !kept.is_empty() {
                    break;
                }
                size += bytes;
                needed.extend(ids);
            }
            Err(error) if Step::is_damaged(&error) => {}
            // Going on would delete the copies that it needs.
            Err(error) => return Err(error),
        }
        kept.insert(Step::id_in(file).to_owned());
        files.pop();
    }
    for file in &files {
        fs::remove_file(folder.path().join(file))?;
    }
    history.folder.update(|Losses(losses)| {
        losses.retain(|loss| loss.stands || kept.contains(&loss.step));
        for loss in losses
            .iter_mut()
            .filter(|it| it.lost.held == Held::Copy && !needed.contains(&it.lost.id))
        {
            loss.lost.held = Held::Nowhere;
        }
    })?;
    for (_, copy) in copies.0.newest_first() {
        if !needed.contains(&*copy.file_name().unwrap_or_default().to_string_lossy()) {
            fs::remove_file(copy)?;
        }
    }
    // These may be all that is left of a deleted `.git`, so they stay for as long as there is room.
    let mut orphans = history.commits().orphans();
    orphans.sort_by_key(|(_, file)| std::cmp::Reverse(last_written(file)));
    for (path, file) in orphans {
        if size + file.len() <= goal {
            size += file.len();
        } else {
            fs::remove_file(path)?;
        }
    }
    Ok(size.min(goal))
}

/// Removes the histories of projects in which no agent has worked for months.
pub(super) fn drop_abandoned(home: &Home) {
    for (changed, folder) in History::of_all(home).newest_first() {
        if changed.elapsed().is_ok_and(|age| age > ABANDONED_AFTER) {
            let _ = fs::remove_dir_all(folder);
        }
    }
}
