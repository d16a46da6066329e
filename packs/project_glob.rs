//! Globs that people write for a project's files, and the paths that an agent gives for them.

use std::borrow::Cow;
use std::fmt;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use serde::Deserialize;

use crate::context::Context;

const WILDCARDS: [char; 5] = ['*', '?', '[', '{', '\\'];

/// A glob from the project's root. As in `.gitignore`, one with no slash inside matches at any
/// depth, and one that names a folder covers what is in it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct ProjectGlob(String);

impl TryFrom<String> for ProjectGlob {
    type Error = String;

    fn try_from(glob: String) -> Result<Self, String> {
        let leaves = glob.starts_with(['~', '!']) || glob.split('/').any(|part| part == "..");
        if leaves || glob.trim_matches(['.', '/', ' ']).is_empty() {
            return Err(format!(
                "`{glob}` must name files inside the project, such as \"src/**\""
            ));
        }
        fast_glob::validate(&glob).map_err(|error| format!("`{glob}` is no glob: {error}"))?;
        Ok(Self(glob))
    }
}

impl fmt::Display for ProjectGlob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl ProjectGlob {
    fn pattern(&self) -> &str {
        self.0.trim_start_matches("./").trim_matches('/')
    }

    /// Whether it covers a file, named from the project's root with `/`.
    pub(crate) fn matches(&self, name: &str) -> bool {
        let pattern = self.pattern();
        let anchored = self.0.trim_end_matches('/').contains('/');
        let last = pattern.rsplit('/').next().unwrap_or_default();
        let names_folder = self.0.ends_with('/') || !last.contains(WILDCARDS);
        let glob = format!("{}{pattern}", if anchored { "" } else { "**/" });
        let (glob, name) = (in_disks_case(&glob), in_disks_case(name));
        let fits = |name: &str| fast_glob::glob_match(&*glob, name);
        let mut folders = name.match_indices('/').map(|(end, _)| &name[..end]);
        fits(&name) || (names_folder && folders.any(fits))
    }

    /// Whether it spells out this very file.
    pub(crate) fn is_exactly(&self, name: &str) -> bool {
        in_disks_case(self.pattern()) == in_disks_case(name)
    }

    /// A name that it matches, less the leading folders that the glob spells out.
    pub(crate) fn rest<'a>(&self, mut name: &'a str) -> &'a str {
        for folder in self.pattern().split('/') {
            match name.split_once('/') {
                Some((first, rest)) if in_disks_case(first) == in_disks_case(folder) => name = rest,
                _ => break,
            }
        }
        name
    }
}

/// These systems' disks usually ignore letter case.
fn in_disks_case(text: &str) -> Cow<'_, str> {
    if cfg!(any(windows, target_os = "macos")) {
        text.to_lowercase().into()
    } else {
        text.into()
    }
}

/// `path` as seen from `dir`, with `~`, `.` and `..` worked out.
pub(crate) fn absolute(context: &Context, dir: &Path, path: &Path) -> PathBuf {
    let joined = match path.strip_prefix("~") {
        Ok(rest) => context.home.user_dir().join(rest),
        Err(_) => dir.join(path),
    };
    let mut plain = PathBuf::new();
    for part in joined.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}

/// What an absolute path is called from the project's root: as it is spelled, and through links.
pub(crate) fn names_in_project(root: &Path, path: &Path) -> Vec<String> {
    let name = |inside: &Path| inside.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    let spelled = path.strip_prefix(root).ok().map(name);
    let real = through_links(root, path).as_deref().map(name);
    let mut names: Vec<String> = spelled.into_iter().chain(real).collect();
    names.dedup();
    names
}

/// Whether an absolute path really lies in the project, wherever its links lead.
pub(crate) fn is_in_project(root: &Path, path: &Path) -> bool {
    through_links(root, path).is_some()
}

/// The path from the project's root, after the links in as much of it as exists.
fn through_links(root: &Path, path: &Path) -> Option<PathBuf> {
    let real = path.ancestors().find_map(|known| {
        let mut real = dunce::canonicalize(known).ok()?;
        real.extend(path.strip_prefix(known).ok()?);
        Some(real)
    })?;
    let inside = real.strip_prefix(dunce::canonicalize(root).ok()?);
    inside.ok().map(Path::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn glob(text: &str) -> ProjectGlob {
        text.to_owned().try_into().unwrap()
    }

    #[test]
    fn globs_match_as_in_gitignore() {
        for (pattern, name, expected) in [
            ("src/legacy/**", "src/legacy/a/.b.rs", true),
            ("src/legacy/**", "src/legacy2/a.rs", false),
            ("src/legacy/**", "lib/src/legacy/a.rs", false),
            ("./src/legacy/", "src/legacy/a.rs", true),
            ("src/legacy", "src/legacy/a/b.rs", true),
            ("src/*", "src/a/b.rs", false),
            ("*.sql", "db/up/1.sql", true),
            ("/*.sql", "db/1.sql", false),
            ("vendor/", "web/vendor/a.js", true),
            ("src/**/*.{js,ts}", "src/a.ts", true),
        ] {
            assert_eq!(glob(pattern).matches(name), expected, "{pattern} {name}");
        }
    }

    #[test]
    fn the_rest_keeps_what_the_glob_leaves_open() {
        assert_eq!(glob("src/gen/**").rest("src/gen/api/a.rs"), "api/a.rs");
        assert_eq!(glob("*/gen/**").rest("web/gen/a.rs"), "web/gen/a.rs");
        assert_eq!(glob("etc/prod.toml").rest("etc/prod.toml"), "prod.toml");
    }

    #[test]
    fn a_glob_that_could_never_match_is_refused() {
        for text in ["", "../other/**", "~/notes", "!src/**", "src/{a"] {
            assert!(ProjectGlob::try_from(text.to_owned()).is_err(), "{text}");
        }
    }
}
