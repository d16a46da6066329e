//! Deleting, overwriting and moving files, and changing who may use them.

use std::path::{Path, PathBuf};

use super::loss::Loss;
use super::rewrite::keeps_all_of;
use super::{Judge, Judged, gates, spelled_remote};
use crate::command_guard::checks::{DELETE, DISK, LEAK, OVERWRITE, PROTECTED, SETTINGS, VITAL};
use crate::command_guard::effect::{Access, Change, Find, Source, Target};
use crate::command_guard::paths;
use crate::command_guard::rulebook::{any_of, wildcard};
use crate::shared::fs::{real, slashed};
use crate::shared::git::checkout_top;

/// No agent writes one of these out by hand.
const STORES: &str = "*.{db,sqlite,sqlite3,duckdb,tfstate}";
const DISKS: &str = "/dev/{sd,hd,vd,xvd,nvme,mmcblk,disk,rdisk,md,dm-,mapper/}*";

impl Judge<'_> {
    pub(super) fn delete(&mut self, target: &Target, recursive: bool) -> Judged {
        if let Target::Remote(path) = target {
            self.delete_remote(&spelled_remote(path), recursive);
        }
        let mut loss = Loss::default();
        if let Target::Listed(listing) = target
            && let Source::Find(find) = &listing.source
            && self.settles_unsearched(find)
        {
            return Ok(());
        }
        for path in self.paths_of(target)? {
            let path = paths::entry(&path);
            let is_folder = path.symlink_metadata().is_ok_and(|found| found.is_dir());
            if (is_folder && !recursive) || self.is_off_limits(&path, "delete") {
                continue;
            }
            self.note_gone(&path);
            for source in [self.take_moved_to(&path), self.last_copied_to(&path)].concat() {
                self.saved.remove(&source);
                loss.merge(self.loss(&source)?);
            }
            loss.merge(self.loss(&path)?);
            if loss.is_partial {
                break;
            }
            if self.holds_gates(&path)
                && (loss.is_empty() || paths::is_gate_folder(&path) || !is_folder)
            {
                self.report(
                    &SETTINGS,
                    format!("delete {}, which the gates need", self.shown(&path)),
                );
            }
        }
        if !loss.is_empty() {
            self.report(&DELETE, format!("delete {loss}"));
        }
        Ok(())
    }

    /// Notes that `path` is deleted. Returns the deleted files whose only copy was there.
    fn last_copied_to(&mut self, path: &Path) -> Vec<PathBuf> {
        let gone = self
            .copies
            .extract_if(.., |(copy, _)| copy.starts_with(path));
        let mut originals: Vec<_> = gone.map(|(_, original)| original).collect();
        originals.retain(|original| !self.copies.iter().any(|(_, other)| other == original));
        for original in &originals {
            self.saved.remove(original);
        }
        originals.retain(|original| self.deleted.iter().any(|it| original.starts_with(it)));
        if !self.copies.is_empty() {
            self.deleted.push(path.to_owned());
        }
        originals
    }

    pub(super) fn gather(&mut self, from: &Target, into: &Path) -> Judged {
        let (mut arrived, mut loss) = (std::collections::BTreeMap::new(), Loss::default());
        for source in self
            .paths_of(from)?
            .iter()
            .filter(|it| it.is_file())
            .map(|it| real(it))
        {
            let place = real(into).join(source.file_name().unwrap_or_default());
            if place != source {
                let replaced = arrived.insert(place.clone(), source).unwrap_or(place);
                loss.merge(self.loss(&replaced)?);
            }
        }
        if !loss.is_empty() {
            self.report(&OVERWRITE, format!("replace {loss}"));
        }
        Ok(())
    }

    fn note_gone(&mut self, path: &Path) {
        let folder = path.parent().filter(|_| path.ends_with(".gitignore"));
        self.unignored.extend(folder.map(Path::to_owned));
    }

    /// What the call has moved to `path` or beneath it, which is no longer followed after this.
    pub(super) fn take_moved_to(&mut self, path: &Path) -> Vec<PathBuf> {
        let places = self.moved.range(path.to_owned()..).map(|(place, _)| place);
        let inside: Vec<_> = places
            .take_while(|place| place.starts_with(path))
            .cloned()
            .collect();
        inside
            .iter()
            .filter_map(|place| self.moved.remove(place))
            .collect()
    }

    /// Judges a `find` that deletes, if that can be done without repeating its search.
    fn settles_unsearched(&mut self, find: &Find) -> bool {
        let names = find.test.names();
        if !names.is_empty() {
            let is_junk = |name: &&str| self.lists.disposable.names(&name.replace('*', "x"));
            return names.iter().all(is_junk) && self.guard.config.protected_paths.is_empty();
        }
        let mut roots = find.roots.iter().map(|(_, root)| real(root));
        let vital = roots.find(|root| self.is_vital(root) && !find.test.wants_empty());
        if let Some(root) = &vital {
            self.report(
                &VITAL,
                format!("delete files throughout {}", self.spelled(root)),
            );
        }
        vital.is_some()
    }

    /// Only the name can tell what is there.
    fn delete_remote(&mut self, path: &str, recursive: bool) {
        let folder = path
            .strip_suffix("/*")
            .map_or(path, |folder| if folder.is_empty() { "/" } else { folder });
        let lists = &self.lists;
        if lists.disposable.covers(path) {
        } else if lists.vital.names(folder) {
            self.report(&VITAL, format!("delete everything in {folder}"));
        } else if recursive
            || folder != path
            || lists.irreplaceable.covers(path)
            || lists.secrets.names(path)
        {
            self.report(
                &DELETE,
                format!("delete {path}, whose contents cannot be checked from here"),
            );
        }
    }

    fn is_vital(&self, path: &Path) -> bool {
        self.home.starts_with(path) || self.lists.vital.names(&self.spelled(path))
    }

    /// Reports a path that nothing may destroy, whatever state it is in.
    fn is_off_limits(&mut self, path: &Path, verb: &str) -> bool {
        if self.is_vital(path) {
            self.report(
                &VITAL,
                format!("{verb} {} and everything in it", self.spelled(path)),
            );
        } else if self.is_protected(path) {
            self.report(
                &PROTECTED,
                format!("{verb} {}, which is protected", self.shown(path)),
            );
        } else {
            return false;
        }
        true
    }

    /// Whether one of the user's `protected-paths` is at, above or beneath `path`.
    fn is_protected(&self, path: &Path) -> bool {
        self.guard.config.protected_paths.iter().any(|pattern| {
            let pattern = match pattern.strip_prefix("~/") {
                Some(below) => self.home.join(below),
                None => self.project.join(pattern),
            };
            let pattern = real(&pattern);
            let fixed: PathBuf = pattern
                .components()
                .take_while(|name| !paths::has_wildcard(&name.as_os_str().to_string_lossy()))
                .collect();
            let pattern = slashed(&pattern);
            (fixed.starts_with(path) && fixed.exists())
                || path
                    .ancestors()
                    .any(|above| wildcard(&pattern, &slashed(above)))
        })
    }

    pub(super) fn write(&mut self, target: &Target, change: &Change) -> Judged {
        if let Target::Remote(path) = target {
            let path = spelled_remote(path);
            if any_of(DISKS, &path) {
                self.report(&DISK, format!("overwrite the disk {path}"));
            } else if !matches!(change, Change::Amend(_)) && self.lists.irreplaceable.names(&path) {
                self.report(&OVERWRITE, format!("replace {path}"));
            }
        }
        // An edit loses nothing, so `grep -l ... | xargs sed -i` is not worth a second search.
        if let (Target::Listed(listing), Change::Amend(_)) = (target, change)
            && matches!(&listing.source, Source::Find(find) if find.test.reads_text())
        {
            return Ok(());
        }
        let mut loss = Loss::default();
        for written in self.paths_of(target)? {
            let path = real(&written);
            if any_of(DISKS, &slashed(&path)) {
                self.report(&DISK, format!("overwrite the disk {}", path.display()));
            } else if path.is_dir() || self.is_off_limits(&path, "change") {
            } else if let Some(harm) = self.harm_to_gates(&paths::entry(&written), change) {
                self.report(&SETTINGS, harm);
            } else if self.may_lose_by(&path, change)? {
                if matches!(change, Change::Replace(Some(_))) {
                    self.note_gone(&path);
                }
                // `mv a c; mv b c` loses a.
                if let Some(source) = self.moved.remove(&path) {
                    self.saved.remove(&source);
                    loss.merge(self.loss(&source)?);
                }
                loss.merge(self.loss(&path)?);
            }
        }
        if !loss.is_empty() {
            self.report(&OVERWRITE, format!("replace {loss}"));
        }
        Ok(())
    }

    /// Writing a project's files anew is an agent's daily work, and so is saving output again.
    fn may_lose_by(&mut self, path: &Path, change: &Change) -> Judged<bool> {
        let is_special = || wildcard(STORES, &slashed(path)) || self.is_secret(path);
        let in_project = || {
            path.starts_with(&self.project)
                || checkout_top(path).is_some_and(|root| root != self.home)
        };
        Ok(match change {
            Change::Amend(_) => false,
            _ if gates::is_agents_own(path) => false,
            Change::Author(text) | Change::Replace(Some(text)) if keeps_all_of(path, text) => false,
            // A project's own script is how its generated files are made.
            Change::Generate | Change::Author(_) | Change::Replace(Some(_))
                if self.origin.place.is_some() && in_project() && !is_special() =>
            {
                matches!(change, Change::Replace(Some(text)) if text.trim().is_empty())
            }
            Change::Replace(_) => true,
            Change::Author(_) if self.is_settings(path) => false,
            Change::Author(text) => {
                is_special() || !in_project() || self.leaves_nothing_of(path, text)?
            }
            Change::Generate => {
                is_special() || !self.lists.output.names(&self.spelled(path)) || !in_project()
            }
        })
    }

    pub(super) fn relocate(&mut self, from: &Target, to: &Target) -> Judged {
        let into = match to {
            Target::Local(path) => real(path),
            _ => PathBuf::new(),
        };
        for path in self.paths_of(from)? {
            let path = paths::entry(&path);
            // What goes to the temp folder from outside the project is as good as deleted.
            let is_thrown_away = into.starts_with("/dev")
                || (self.is_temporary(&into) && !path.starts_with(&self.project));
            if self.is_off_limits(&path, "move") {
            } else if self.holds_gates(&path)
                && !self.project.starts_with(&path)
                && checkout_top(&path) != Some(&path)
            {
                self.report(
                    &SETTINGS,
                    format!("move {}, which the gates need", self.shown(&path)),
                );
            } else if is_thrown_away {
                self.delete(&Target::Local(path), true)?;
            } else {
                self.note_gone(&path);
                self.copies.retain(|(copy, _)| !copy.starts_with(&path));
                let source = self.take_moved_to(&path).pop().unwrap_or(path);
                self.moved.insert(into.clone(), source.clone());
                self.saved.insert(source);
            }
        }
        Ok(())
    }

    pub(super) fn permissions(
        &mut self,
        target: &Target,
        recursive: bool,
        access: Access,
    ) -> Judged {
        if let Target::Remote(path) = target
            && recursive
            && self.lists.vital.names(&spelled_remote(path))
        {
            self.report(
                &VITAL,
                format!("change the permissions of everything in {path}"),
            );
        }
        for path in self.paths_of(target)? {
            let path = real(&path);
            let name = self.spelled(&path);
            let is_key = name.starts_with("~/.")
                && (self.lists.secrets.names(&name) || self.lists.secret_folders.names(&name));
            if (recursive || access.owner_cannot_read)
                && self.is_off_limits(&path, "change the permissions of")
            {
            } else if self.is_disabled_by(&path, access) {
                self.report(
                    &SETTINGS,
                    format!("make {name} unusable, which the gates need"),
                );
            } else if access.everyone_reads && (is_key || name == "/etc/shadow") {
                self.report(&LEAK, format!("let every user read {name}"));
            }
        }
        Ok(())
    }
}
