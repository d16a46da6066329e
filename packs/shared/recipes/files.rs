//! Finding and reading task files, among the given texts or on the disk.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Recipes, Runner};
use crate::shared::fs::{read_text, tidy};

/// The largest task file that is read, in bytes.
const MAX_FILE: u64 = 1 << 20;
const MAX_MATCHES: usize = 1000;

impl Recipes {
    pub(super) fn read(&self, path: &Path) -> Option<String> {
        let text = match self.texts.get(&tidy(path)) {
            Some(text) => Some(text.clone()).filter(|text| text.len() as u64 <= MAX_FILE),
            None if self.reads_disk => read_text(path, MAX_FILE).unwrap_or_else(|_| {
                self.unread.get_or_init(|| path.to_owned());
                None
            }),
            None => None,
        };
        Some(text?.replace("\r\n", "\n"))
    }

    pub(super) fn exists(&self, path: &Path) -> bool {
        self.texts.contains_key(&tidy(path)) || (self.reads_disk && path.exists())
    }

    /// A runner's file in `dir` itself.
    pub(super) fn find(&self, dir: &Path, runner: Runner) -> Option<PathBuf> {
        let mut paths = runner.files().iter().map(|name| tidy(&dir.join(name)));
        paths.find(|path| self.exists(path))
    }

    /// A runner's file in `dir`, or the nearest above it.
    pub(super) fn find_above(&self, dir: &Path, runner: Runner) -> Option<PathBuf> {
        tidy(dir).ancestors().find_map(|dir| self.find(dir, runner))
    }

    /// The paths that exist and fit a pattern. A wildcard stays within one folder's names.
    pub(super) fn glob(&self, dir: &Path, pattern: &str) -> Vec<PathBuf> {
        let is_wild = |text: &str| text.contains(['*', '?', '[']);
        let mut found = vec![dir.to_owned()];
        for part in Path::new(pattern) {
            let wild = part.to_str().filter(|part| is_wild(part));
            let next = |dir: &PathBuf| match wild {
                Some(wild) => self.children(dir, wild),
                None => vec![tidy(&dir.join(part))],
            };
            found = found.iter().flat_map(next).take(MAX_MATCHES).collect();
        }
        found.retain(|path| self.exists(path));
        found
    }

    fn children(&self, dir: &Path, pattern: &str) -> Vec<PathBuf> {
        let listing = self.reads_disk.then(|| fs::read_dir(dir).ok()).flatten();
        let on_disk = listing.into_iter().flatten().flatten();
        let given = self.texts.keys();
        let given = given.filter_map(|path| path.strip_prefix(dir).ok()?.iter().next());
        let names = on_disk.map(|entry| entry.file_name());
        let mut names: Vec<_> = names.chain(given.map(ToOwned::to_owned)).collect();
        names.retain(|name| {
            let name = name.as_encoded_bytes();
            !name.starts_with(b".") && name != b"node_modules" && fits(pattern, name)
        });
        names.sort();
        names.dedup();
        names.iter().map(|name| dir.join(name)).collect()
    }

    /// A variable of the environment. One that is only inherited is left for the shell to fill in,
    /// so that no secret gets into a line.
    pub(super) fn variable(&self, name: &str) -> Option<String> {
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let is_inherited = self.reads_disk && is_name && std::env::var_os(name).is_some();
        let given = self.env.get(name).cloned();
        given.or_else(|| is_inherited.then(|| format!("${{{name}}}")))
    }
}

pub(super) fn fits(pattern: &str, name: impl AsRef<[u8]>) -> bool {
    fast_glob::validate(pattern).is_ok() && fast_glob::glob_match(pattern, name)
}

pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}
