//! Globs that people write for a project's files.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;

const WILDCARDS: [char; 5] = ['*', '?', '[', '{', '\\'];

/// Where a glob with no slash inside may match. Each setting's choice is part of its released meaning.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Anchor {
    /// At any depth, as in `.gitignore`. A folder covers what is in it.
    Anywhere,
    /// A plain name at the root, and a wildcard at any depth. A folder covers what is in it.
    NamesAtRoot,
    /// Only at the root, and in any letter case. It names files, not folders.
    FilesAtRoot,
}

/// A valid glob for paths from the project's root.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Glob(String, Anchor);

impl TryFrom<String> for Glob {
    type Error = String;

    fn try_from(glob: String) -> Result<Self, String> {
        Self::new(&glob, Anchor::Anywhere)
    }
}

impl fmt::Display for Glob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Glob {
    pub(crate) fn new(glob: &str, anchor: Anchor) -> Result<Self, String> {
        let climbs = glob.split('/').any(|part| part == "..") && anchor != Anchor::NamesAtRoot;
        let is_absolute = glob.starts_with('/') && anchor == Anchor::FilesAtRoot;
        let is_blank = glob.trim_matches(['.', '/', ' ']).is_empty();
        if glob.starts_with(['~', '!']) || climbs || is_absolute || is_blank {
            return Err(format!(
                "`{glob}` must name files inside the project, such as \"src/**\""
            ));
        }
        fast_glob::validate(glob)
            .map_err(|error| format!("`{glob}` is not a valid glob: {error}"))?;
        Ok(Self(glob.to_owned(), anchor))
    }

    pub(crate) fn pattern(&self) -> &str {
        self.0.trim_start_matches("./").trim_matches('/')
    }

    /// Whether it covers a file, named from the project's root with `/`.
    pub(crate) fn matches(&self, name: &str) -> bool {
        let pattern = self.pattern();
        let has_slash = self.0.trim_end_matches('/').contains('/');
        let last = pattern.rsplit('/').next().unwrap_or_default();
        let (floats, covers_folders) = match self.1 {
            Anchor::Anywhere => (
                !has_slash,
                self.0.ends_with('/') || !last.contains(WILDCARDS),
            ),
            Anchor::NamesAtRoot => {
                let floats = pattern.starts_with('*') || !has_slash && pattern.contains(['*', '?']);
                (floats, true)
            }
            Anchor::FilesAtRoot => {
                return fast_glob::glob_match(pattern.to_lowercase(), name.to_lowercase());
            }
        };
        let glob = format!("{}{pattern}", if floats { "**/" } else { "" });
        let (glob, name) = (in_disks_case(&glob), in_disks_case(name));
        let fits = |name: &str| fast_glob::glob_match(&*glob, name);
        let mut folders = name.match_indices('/').map(|(end, _)| &name[..end]);
        fits(&name) || (covers_folders && folders.any(fits))
    }

    /// Whether a match could lie beneath `folder`. `None` where `**` leaves the depth open.
    pub(crate) fn reaches_into(&self, folder: &str) -> Option<bool> {
        let pattern = self.pattern().to_lowercase();
        let mut parts = pattern.split('/').peekable();
        for name in folder.to_lowercase().split('/') {
            match parts.next() {
                // Braces that span a slash leave the depth open too.
                Some(part) if part == "**" || fast_glob::validate(part).is_err() => return None,
                Some(part) if parts.peek().is_some() && fast_glob::glob_match(part, name) => {}
                _ => return Some(false),
            }
        }
        Some(true)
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

#[cfg(test)]
mod tests {
    use super::*;

    fn glob(text: &str) -> Glob {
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
            assert!(Glob::try_from(text.to_owned()).is_err(), "{text}");
        }
    }
}
