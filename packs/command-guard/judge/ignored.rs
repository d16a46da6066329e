//! Whether a file that git ignores can be made again. It is taken to, unless something says otherwise.

use std::path::Path;

use super::Judge;
use super::git_files::rule_names;
use crate::command_guard::paths::{file_name, head};
use crate::command_guard::rulebook::any_of;
use crate::shared::fs::{read_hint, slashed};
use crate::shared::git::checkout_top;

/// What a comment in `.gitignore` says of files that have no other copy, and of those that a tool makes.
const SAYS_KEEP: &str = "*{by hand,hand-,handwritten,only cop,no other cop,no backup,not backed,irreplaceable,not delete,don't delete,never delete,collected,uploaded}*|*{not,n't,cannot} be re{generated,built,created,produced,made}*";
const SAYS_MADE: &str =
    "*{generated,rebuilt,build output,built by,compiled,cache,downloaded by,fetched by,recreated}*";
/// Folders that a tool fills, where git ignores them.
const MADE_FOLDERS: &str = "{,_,__,.}{generated,gen,codegen}{,__}|*[-_.]{generated,cache,build,dist}|vendor|deps|third_party|staticfiles|api|api-docs|apidocs|reference";
/// A folder with one of these is a cache, a Python environment, a package or a built site.
const MARKERS: [&str; 6] = [
    "ArtifactDB",
    "CACHEDIR.TAG",
    "pyvenv.cfg",
    "conda-meta",
    "CMakeCache.txt",
    "index.html",
];
/// A folder with one of these is a database server's.
const STORE_MARKERS: [&str; 4] = ["PG_VERSION", "ibdata1", "WiredTiger", ".minio.sys"];

/// What the top `.gitignore` says about an ignored file or folder.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Remark {
    Keep,
    Made,
    Nothing,
}

impl Remark {
    pub fn on(top: &Path) -> Self {
        let Some(root) = top.parent().and_then(checkout_top) else {
            return Self::Nothing;
        };
        let (rules, name) = (
            read_hint(&root.join(".gitignore")),
            slashed(top.strip_prefix(root).unwrap_or(top)),
        );
        let rules: Vec<_> = rules.lines().collect();
        let at = rules.iter().position(|rule| rule_names(rule, &name));
        let above = rules[..at.unwrap_or(0)]
            .iter()
            .rev()
            .take_while(|line| !line.trim().is_empty());
        // A heading such as "Generated" often stands over more than it means, so it covers one line.
        match above.enumerate().find(|(_, line)| line.starts_with('#')) {
            Some((_, comment)) if any_of(SAYS_KEEP, comment) => Self::Keep,
            Some((0, comment)) if any_of(SAYS_MADE, comment) => Self::Made,
            _ => Self::Nothing,
        }
    }
}

fn says_generated(file: &Path) -> bool {
    any_of("*.{md,sql,tex}", &slashed(file))
        && head(file)
            .lines()
            .take(3)
            .any(|line| any_of("*{generated,do not edit}*", line))
}

impl Judge<'_> {
    /// `top` is the ignored file itself, or the ignored folder that holds it.
    pub(super) fn is_irreplaceable(&self, file: &Path, top: &Path, remark: Remark) -> bool {
        let above = || file.ancestors().take_while(|above| above.starts_with(top));
        let has =
            |folder: &Path, names: &[&str]| names.iter().any(|name| folder.join(name).exists());
        let is_listed = |path: &Path| self.lists.irreplaceable.names(&self.spelled(path));
        let is_made = || {
            above()
                .skip(1)
                .any(|it| any_of(MADE_FOLDERS, file_name(&slashed(it))))
                || (!is_listed(top) && has(top, &MARKERS))
                || says_generated(file)
        };
        match remark {
            Remark::Keep => true,
            Remark::Made => false,
            Remark::Nothing => {
                (above().any(is_listed) || file.parent().is_some_and(|it| has(it, &STORE_MARKERS)))
                    && !is_made()
            }
        }
    }
}
