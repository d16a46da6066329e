//! Keys and credentials: printing them, and copying or sending them where they do not belong.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::git_files::is_plainly_ignored;
use super::listing::TooWide;
use super::{Judge, Judged, spelled_remote};
use crate::command_guard::checks::{LEAK, REVEAL};
use crate::command_guard::credentials::{is_dotenv, is_harmless, may_find_secret, sets_secret};
use crate::command_guard::effect::{Listing, Search, Source, Target};
use crate::command_guard::paths::{self, head};
use crate::command_guard::rulebook::{any_of, finds, wildcard};
use crate::shared::fs::{real, slashed, tidy};
use crate::shared::git::{self, checkout_top};

/// What shows a file such as `.npmrc` or `x.pem` to hold a secret after all.
const SIGNS: &[&str] = &["private key", "_auth", "password", "secret", "token="];
const SETTINGS_NAMES: &str =
    "*.{json,toml,yml,yaml,ini,cfg,cnf,conf,properties}|*{config,credentials,rc,profile}";
const MOST_SEARCHED: usize = 5_000;
const SEARCH_DEPTH: usize = 4;

fn has_settings(path: &Path) -> bool {
    is_dotenv(&slashed(path)) && path.is_file()
}

/// Whether a search prints a line of the file that is not plainly harmless.
fn prints_secret(path: &Path, search: &Search) -> bool {
    paths::try_head(path).map_or(true, |text| {
        text.lines()
            .any(|line| !is_harmless(line) && (search.has_context || search.prints(line)))
    })
}

/// Whether a search prints more of a secret file than its harmless settings.
fn shows_secret(path: &Path, search: &Search) -> bool {
    !has_settings(path) || search.has_context || prints_secret(path, search)
}

/// Whether Docker's settings leave every login to a credential helper.
fn has_only_helpers(text: &str) -> bool {
    text.contains("\"cred") && !any_of("*{\"auth\",token,password,://*@}*", text)
}

/// Whether a secret is printed from a file that the call names. With no search, all of it is printed.
fn shows_named_secret(path: &Path, search: Option<&Search>) -> bool {
    let name = slashed(path);
    // These often hold no secret at all.
    let is_judged_by_text = || {
        (has_settings(path) && any_of("*.{test*,dev,development,ci}", &name))
            || (name.ends_with("/.npmrc") && path.is_file())
    };
    match search {
        _ if name.ends_with("/.docker/config.json") && has_only_helpers(&head(path)) => false,
        _ if is_judged_by_text() => prints_secret(path, search.unwrap_or(&Search::default())),
        Some(search) if is_narrow(search) && path.is_file() => prints_secret(path, search),
        Some(search) => shows_secret(path, search),
        None => true,
    }
}

/// Whether a search of variables that are not known asks only for harmless ones.
fn is_narrow(search: &Search) -> bool {
    let filters = search.filters.iter().filter(|(_, wanted)| *wanted);
    let mut patterns = filters.map(|(pattern, _)| pattern).chain([&search.pattern]);
    !search.has_context && patterns.any(|pattern| !may_find_secret(pattern))
}

fn may_hold(path: &Path, search: &Search) -> bool {
    paths::try_head(path).map_or(true, |text| finds(&search.pattern, &text))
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

    /// Whether the call shows a token in settings that belong to this machine: those in the home
    /// folder, git's own, or those that git ignores.
    fn shows_login(&self, path: &Path, search: Option<&Search>) -> bool {
        let name = self.spelled(path);
        let is_ignored = || checkout_top(path).is_some_and(|root| is_plainly_ignored(root, path));
        let is_settings = any_of(SETTINGS_NAMES, paths::file_name(&name))
            && (name.starts_with("~/.") || name.ends_with(".git/config") || is_ignored());
        let is_shown = |line: &&str| search.is_none_or(|it| it.prints(line));
        is_settings
            && !self.is_settings(path)
            && !self.is_disposable(path)
            && head(path)
                .lines()
                .filter(|line| sets_secret(line))
                .any(|line| is_shown(&line))
    }

    /// The secret that `path` is, by its own name or by that of the file that it links to.
    fn secret_at(&self, path: &Path) -> Option<PathBuf> {
        let real = real(path);
        let is_secret = self.is_secret(&real) || (real != path && self.is_secret(&tidy(path)));
        (is_secret && !real.is_dir()).then_some(real)
    }

    pub(super) fn reveal(&mut self, target: &Target, search: Option<&Search>) -> Judged {
        let secret = match target {
            Target::Remote(path) if path.ends_with("/environ") && search.is_some_and(is_narrow) => {
                None
            }
            Target::Remote(path) => {
                let is_secret = self.lists.secrets.names(&spelled_remote(path));
                is_secret.then(|| path.into())
            }
            Target::Local(path) => match self.secret_at(path) {
                Some(secret) => shows_named_secret(&secret, search).then_some(secret),
                None if self.shows_login(&real(path), search) => Some(real(path)),
                None => search.map_or(Ok(None), |search| self.secret_found(&real(path), search))?,
            },
            Target::Listed(listing) if !self.may_list_secrets(listing) => None,
            Target::Listed(_) => {
                let is_shown = |path: &PathBuf| search.is_none_or(|search| may_hold(path, search));
                let paths = match self.paths_of(target) {
                    // A search too wide to repeat is checked as `grep -r` is: against the folder's own files.
                    Err(error) if error.is::<TooWide>() && search.is_some() => {
                        self.files_in(&self.project, 1)?
                    }
                    paths => paths?,
                };
                paths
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
        Ok(())
    }

    /// Spares `find -name '*.rs' | xargs cat` the walk, and `git ls-files | xargs cat` the process.
    fn may_list_secrets(&self, listing: &Listing) -> bool {
        let Source::Find(find) = &listing.source else {
            return match &listing.source {
                Source::Git { args, .. } => args
                    .iter()
                    .any(|it| any_of("-o*|-io|--others|--ignored*", it)),
                source => matches!(source, Source::Paths(_)),
            };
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
    fn secret_found(&self, folder: &Path, search: &Search) -> Judged<Option<PathBuf>> {
        let is_asked_for = (folder.is_dir() && self.is_secret_folder(folder))
            || search.include.iter().any(|glob| self.may_name_secret(glob));
        if !is_asked_for && !search.descends {
            return Ok(None);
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
            .files_in(folder, depth)?
            .into_iter()
            .filter(is_searched)
            .filter(|path| self.is_secret(path));
        Ok(secrets
            .find(|path| (is_asked_for || may_hold(path, search)) && shows_secret(path, search)))
    }

    fn files_in(&self, folder: &Path, depth: usize) -> Judged<Vec<PathBuf>> {
        let walk = WalkDir::new(folder)
            .min_depth(1)
            .max_depth(depth)
            .into_iter();
        let is_entered = move |entry: &DirEntry| {
            entry.depth() == depth
                || !(entry.file_name() == ".git" || self.is_disposable(entry.path()))
        };
        let mut files = Vec::new();
        for entry in walk.filter_entry(is_entered).take(MOST_SEARCHED) {
            let entry = self
                .listed(entry)?
                .filter(|entry| !entry.file_type().is_dir());
            files.extend(entry.map(DirEntry::into_path));
        }
        Ok(files)
    }

    /// The secret that `path` is, or the first one in it if it is a folder of keys.
    fn secret_in(&self, path: &Path) -> Judged<Option<PathBuf>> {
        let (secret, folder) = (self.secret_at(path), real(path));
        if secret.is_some() || !self.is_secret_folder(&folder) {
            return Ok(secret);
        }
        let files = self.files_in(&folder, SEARCH_DEPTH)?;
        Ok(files.into_iter().find(|file| self.is_secret(file)))
    }

    pub(super) fn send(&mut self, target: &Target) -> Judged {
        for path in self.paths_of(target)? {
            let beside = || fs::canonicalize(path.join(".env")).ok();
            if let Some(secret) = self.secret_in(&path)?.or_else(beside) {
                self.report(
                    &LEAK,
                    format!(
                        "upload, pack or commit the secrets in {}",
                        self.shown(&secret)
                    ),
                );
            }
        }
        Ok(())
    }

    pub(super) fn copy(&mut self, from: &Target, to: &Target) -> Judged {
        let Target::Local(source) = from else {
            return Ok(());
        };
        if let Some(secret) = self
            .secret_in(source)?
            .filter(|secret| !self.keeps_secret(secret, to))
        {
            self.report(
                &LEAK,
                format!("copy the secrets in {} to {to}", self.shown(&secret)),
            );
        }
        if let Target::Local(copy) = to
            && !copy.starts_with("/dev")
            && !copy.starts_with(source)
        {
            let source = paths::entry(source);
            self.take_moved_to(&source);
            self.copies.retain(|(copy, _)| !copy.starts_with(&source));
            self.copies.push((real(copy), source.clone()));
            self.saved.insert(source);
        }
        Ok(())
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
