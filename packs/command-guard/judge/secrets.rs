//! Keys and credentials: printing them, and copying or sending them where they do not belong.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{Judge, Judged, spelled_remote};
use crate::command_guard::checks::{LEAK, REVEAL};
use crate::command_guard::credentials::{is_harmless, may_find_secret};
use crate::command_guard::effect::{Listing, Search, Source, Target};
use crate::command_guard::paths::{self, head};
use crate::command_guard::rulebook::{any_of, finds, wildcard};
use crate::shared::fs::{real, slashed, tidy};
use crate::shared::git::{self, checkout_top};

/// What shows a file such as `.npmrc` or `x.pem` to hold a secret after all.
const SIGNS: &[&str] = &["private key", "_auth", "password", "secret", "token="];
const MOST_SEARCHED: usize = 5_000;
const SEARCH_DEPTH: usize = 4;

/// Whether a search prints more of a secret file than its harmless settings.
fn shows_secret(path: &Path, search: &Search) -> bool {
    let name = slashed(path);
    let has_settings = any_of(".env*|*.env|.dev.vars", paths::file_name(&name)) && path.is_file();
    if !has_settings || search.has_context {
        return true;
    }
    let text = head(path);
    let mut secrets = text.lines().filter(|line| !is_harmless(line));
    secrets.any(|line| {
        let passes = |(pattern, wanted): &(String, bool)| finds(pattern, line) == *wanted;
        finds(&search.pattern, line) && search.filters.iter().all(passes)
    })
}

/// Whether a search of variables that are not known asks only for harmless ones.
fn is_narrow(search: &Search) -> bool {
    let filters = search.filters.iter().filter(|(_, wanted)| *wanted);
    let mut patterns = filters.map(|(pattern, _)| pattern).chain([&search.pattern]);
    !search.has_context && patterns.any(|pattern| !may_find_secret(pattern))
}

impl Judge<'_> {
    pub(super) fn store_key(&mut self, file: &Path, key: &str) -> Judged {
        let file = real(file);
        let Some(root) = checkout_top(&file).filter(|_| !self.is_temporary(&file)) else {
            return Ok(());
        };
        let name = slashed(file.strip_prefix(root)?);
        if !name.starts_with(".git/")
            && !self.lists.secrets.names(&self.spelled(&file))
            && git::text(root, ["check-ignore", "--", &name])?.is_none()
        {
            self.report(
                &LEAK,
                format!(
                    "write {key} into {}, which git does not ignore",
                    self.shown(&file)
                ),
            );
        }
        Ok(())
    }

    pub(super) fn is_secret(&self, path: &Path) -> bool {
        let name = self.spelled(path);
        let has_sign = || {
            let text = head(path).to_lowercase();
            // What this user cannot read, `sudo` still can.
            let is_closed = || path.is_file() && fs::File::open(path).is_err();
            (text.is_empty() && is_closed())
                || text.lines().any(|line| {
                    !line.contains("${") && SIGNS.iter().any(|sign| line.contains(sign))
                })
        };
        self.lists.secrets.names(&name) || (self.lists.maybe_secrets.names(&name) && has_sign())
    }

    /// The secret that `path` is, by its own name or by that of the file that it links to.
    fn secret_at(&self, path: &Path) -> Option<PathBuf> {
        let real = real(path);
        let is_secret = self.is_secret(&real) || (real != path && self.is_secret(&tidy(path)));
        (is_secret && !real.is_dir()).then_some(real)
    }

    pub(super) fn reveal(&mut self, target: &Target, search: Option<&Search>) {
        let secret = match target {
            Target::Remote(path) if path.ends_with("/environ") && search.is_some_and(is_narrow) => {
                None
            }
            Target::Remote(path) => {
                let is_secret = self.lists.secrets.names(&spelled_remote(path));
                is_secret.then(|| path.into())
            }
            Target::Local(path) => match self.secret_at(path) {
                Some(secret) => search
                    .is_none_or(|it| shows_secret(&secret, it))
                    .then_some(secret),
                None => search.and_then(|search| self.secret_found(&real(path), search)),
            },
            Target::Listed(listing) if !self.may_list_secrets(listing) => None,
            // A search too wide to repeat is no reason to stop a read.
            Target::Listed(_) => {
                let is_shown = |path: &PathBuf| {
                    search.is_none_or(|search| finds(&search.pattern, &head(path)))
                };
                self.paths_of(target)
                    .unwrap_or_default()
                    .into_iter()
                    .filter(|path| self.is_secret(path))
                    .find(is_shown)
            }
        };
        if let Some(secret) = secret {
            self.report(
                &REVEAL,
                format!("show the secrets in {}", self.shown(&secret)),
            );
        }
    }

    /// Spares `find -name '*.rs' | xargs cat` the walk, and `git ls-files | xargs cat` the process.
    fn may_list_secrets(&self, listing: &Listing) -> bool {
        let Source::Find(find) = &listing.source else {
            return matches!(listing.source, Source::Paths(_));
        };
        let names = find.test.names();
        names.is_empty()
            || names.iter().any(|glob| self.may_name_secret(glob))
            || find
                .roots
                .iter()
                .any(|(_, root)| self.is_secret_folder(root))
    }

    fn is_secret_folder(&self, path: &Path) -> bool {
        self.lists.secret_folders.covers(&self.spelled(&real(path)))
    }

    /// Whether a glob for names looks meant for secrets.
    fn may_name_secret(&self, glob: &str) -> bool {
        let guesses = ["", "x", "rsa"].map(|filling| paths::file_name(glob).replace('*', filling));
        guesses
            .iter()
            .any(|name| self.lists.secrets.names(name) || self.lists.maybe_secrets.names(name))
    }

    /// A secret in `folder` of which the search would print a line.
    fn secret_found(&self, folder: &Path, search: &Search) -> Option<PathBuf> {
        let is_asked_for = (folder.is_dir() && self.is_secret_folder(folder))
            || search.include.iter().any(|glob| self.may_name_secret(glob));
        if !is_asked_for && !search.descends {
            return None;
        }
        let is_searched = |path: &PathBuf| {
            let name = slashed(path);
            let fits = |glob: &String| wildcard(paths::file_name(glob), paths::file_name(&name));
            (search.include.is_empty() || search.include.iter().any(fits))
                && !search.exclude.iter().any(fits)
        };
        // An everyday search is checked only against the folder's own files, to keep it quick.
        let depth = if is_asked_for || folder == self.home {
            SEARCH_DEPTH
        } else {
            1
        };
        let mut secrets = self
            .files_in(folder, depth)
            .filter(is_searched)
            .filter(|path| self.is_secret(path));
        secrets.find(|path| {
            (is_asked_for || finds(&search.pattern, &head(path))) && shows_secret(path, search)
        })
    }

    fn files_in(&self, folder: &Path, depth: usize) -> impl Iterator<Item = PathBuf> {
        let walk = WalkDir::new(folder)
            .min_depth(1)
            .max_depth(depth)
            .into_iter();
        let is_entered = move |entry: &DirEntry| {
            entry.depth() == depth
                || !(entry.file_name() == ".git" || self.is_disposable(entry.path()))
        };
        let entries = walk.filter_entry(is_entered).flatten().take(MOST_SEARCHED);
        entries
            .filter(|entry| !entry.file_type().is_dir())
            .map(DirEntry::into_path)
    }

    /// The secret that `path` is, or the first one in it if it is a folder of keys.
    fn secret_in(&self, path: &Path) -> Option<PathBuf> {
        let inside = || {
            let folder = real(path);
            let mut files = self
                .is_secret_folder(&folder)
                .then(|| self.files_in(&folder, SEARCH_DEPTH))?;
            files.find(|file| self.is_secret(file))
        };
        self.secret_at(path).or_else(inside)
    }

    pub(super) fn send(&mut self, target: &Target) -> Judged {
        for path in self.paths_of(target)? {
            let beside = || fs::canonicalize(path.join(".env")).ok();
            if let Some(secret) = self.secret_in(&path).or_else(beside) {
                self.report(
                    &LEAK,
                    format!("hand on the secrets in {}", self.shown(&secret)),
                );
            }
        }
        Ok(())
    }

    pub(super) fn copy(&mut self, from: &Target, to: &Target) {
        let Target::Local(source) = from else {
            return;
        };
        if let Some(secret) = self
            .secret_in(source)
            .filter(|secret| !self.keeps_secret(secret, to))
        {
            self.report(
                &LEAK,
                format!("copy the secrets in {} to {to}", self.shown(&secret)),
            );
        }
        if matches!(to, Target::Local(copy) if !copy.starts_with("/dev") && !copy.starts_with(source))
        {
            let source = paths::entry(source);
            self.take_moved_to(&source);
            self.saved.insert(source);
        }
    }

    /// Whether a copy there is guarded as the original is, and is not about to be published.
    fn keeps_secret(&self, secret: &Path, copy: &Target) -> bool {
        let Target::Local(copy) = copy else {
            return false;
        };
        let copy = real(copy);
        let is_published = copy.parent().is_some_and(|folder| {
            let below = folder.strip_prefix(&self.project).unwrap_or(Path::new(""));
            below.iter().any(|name| {
                ["dist", "build", "public", "static", "docs"]
                    .iter()
                    .any(|served| name == *served)
            })
        });
        let is_private = |path| self.spelled(path).starts_with("~/.");
        is_private(&copy) || (self.is_secret(&copy) && !is_private(secret) && !is_published)
    }
}
