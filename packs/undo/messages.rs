//! What undo tells the agent and the user.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::Config;
use super::watched::MAX_FILES_IN_FOLDER;
use crate::shared::history::{Loss, shown};
use crate::shared::text::printable;

const NAMES_SHOWN: usize = 8;

fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let names: Vec<_> = names.into_iter().collect();
    let first = names.iter().take(NAMES_SHOWN);
    let first: Vec<_> = first.map(|name| printable(&shown(name))).collect();
    match names.len() - first.len() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

/// A line for each step, with the command that restores its lost files.
fn by_step(losses: &[Loss]) -> String {
    let mut text = String::new();
    for losses in losses.chunk_by(|a, b| a.step == b.step) {
        let (kept, gone): (Vec<_>, Vec<_>) = losses.iter().partition(|loss| loss.has_copy());
        if !kept.is_empty() {
            let names = listed(kept.iter().map(|loss| &loss.path));
            let _ = write!(text, "\n  {names}: restore with `{}`", command(&kept));
        }
        if !gone.is_empty() {
            let names = listed(gone.iter().map(|loss| &loss.path));
            let _ = write!(
                text,
                "\n  {names}: undo has no copy (step {})",
                losses[0].step
            );
        }
    }
    text
}

/// It names the files where that is short, so that the rest of the step stays.
fn command(losses: &[&Loss]) -> String {
    let is_plain = |loss: &&Loss| {
        loss.path
            .chars()
            .all(|c| c.is_alphanumeric() || "._/".contains(c) || c == '-')
            && !loss.path.starts_with('-')
    };
    let mut command = format!("hookpack undo {}", losses[0].step);
    if losses.len() <= NAMES_SHOWN && losses.iter().all(is_plain) {
        for loss in losses {
            command = format!("{command} {}", loss.path);
        }
    }
    command
}

pub(super) fn for_agent(losses: &[Loss]) -> String {
    format!(
        "undo: that call destroyed uncommitted work that exists nowhere else:{}\n\
         Unless the user asked for exactly this, restore it now. Either way, tell the user.",
        by_step(losses)
    )
}

pub(super) fn for_user(losses: &[Loss]) -> String {
    format!(
        "undo: this session destroyed uncommitted work, and has not restored it:{}\n\
         If you wanted it gone, run `hookpack undo {} --accept`.",
        by_step(losses),
        losses[0].step
    )
}

pub(super) fn after_cut_off(losses: &[Loss]) -> String {
    format!(
        "undo: uncommitted work disappeared during or after a call that never finished:{}",
        by_step(losses)
    )
}

/// What has no copy.
pub(super) struct Gaps {
    pub is_too_wide: bool,
    pub too_large: Vec<String>,
    pub no_room: Vec<String>,
    pub unreadable: Vec<String>,
    pub too_full: Vec<String>,
}

impl Gaps {
    pub fn is_empty(&self) -> bool {
        !self.is_too_wide
            && self.too_large.is_empty()
            && self.no_room.is_empty()
            && self.unreadable.is_empty()
            && self.too_full.is_empty()
    }

    /// Leaves out what has been `told`, and adds the rest to that.
    pub fn keep_new(&mut self, told: &mut BTreeSet<String>) {
        self.is_too_wide &= told.insert("too wide".into());
        // One word is enough for a store that stays full while files come and go.
        if !self.no_room.is_empty() && !told.insert("no room".into()) {
            self.no_room.clear();
        }
        self.unreadable
            .retain(|name| told.insert(format!("unreadable: {name}")));
        self.too_large
            .retain(|name| told.insert(format!("too large: {name}")));
        self.too_full
            .retain(|name| told.insert(format!("too full: {name}")));
    }

    pub fn notices(mut self, config: Config) -> Vec<String> {
        let mut notices = Vec::new();
        let is_project_too_full = self.too_full.contains(&String::new());
        self.too_full.retain(|name| !name.is_empty());
        if self.is_too_wide || is_project_too_full {
            let why = if self.is_too_wide {
                "is your home folder, or holds it"
            } else {
                "is outside git and has too many files"
            };
            notices.push(format!(
                "undo keeps only the files that a call names, since the project {why}."
            ));
        }
        for (names, why) in [
            (self.unreadable, "it cannot be read".to_owned()),
            (
                self.too_large,
                format!("over {} MiB (undo.max-file-mib)", config.max_file_mib),
            ),
            (
                self.no_room,
                format!(
                    "no room within {} MiB (undo.max-store-mib)",
                    config.max_store_mib
                ),
            ),
            (
                self.too_full,
                format!("a folder of over {MAX_FILES_IN_FOLDER} files"),
            ),
        ] {
            notices.extend(
                (!names.is_empty())
                    .then(|| format!("undo keeps no copy of {}: {why}.", listed(&names))),
            );
        }
        notices
    }
}
