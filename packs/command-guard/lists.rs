//! The files in `lists/`: a glob on each line, matched straight from the text, with nothing built.

use std::borrow::Cow;
use std::path::Path;

use anyhow::Context as _;
use fast_glob::glob_match;

use super::paths;
use crate::shared::pack::Context;

pub(super) struct List(Cow<'static, str>);

impl List {
    pub fn load(context: &Context, name: &str) -> anyhow::Result<Self> {
        let path = format!("lists/{name}.txt");
        let text = context.file(&path)?;
        Ok(Self(
            text.with_context(|| format!("the pack has no {path}"))?,
        ))
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        let lines = self.0.lines().map(str::trim);
        lines.filter(|line| !line.is_empty() && !line.starts_with('#'))
    }

    /// Whether the list names this path, which starts with `~` if it is in the home folder.
    ///
    /// Letter case is ignored. A line with no slash is matched against the last name alone, and a
    /// line that starts with `!` makes an exception to those before it.
    pub fn names(&self, path: &str) -> bool {
        let path = path.to_lowercase();
        let name = paths::file_name(&path);
        self.lines().fold(false, |named, line| {
            let exception = line.strip_prefix('!');
            let glob = exception.unwrap_or(line);
            let subject = if glob.contains(['/', '~', ':']) {
                &path
            } else {
                name
            };
            named ^ (named == exception.is_some() && glob_match(glob, subject))
        })
    }

    /// Whether the list names this path or a folder above it.
    pub fn covers(&self, path: &str) -> bool {
        let mut above = Path::new(path).ancestors().filter_map(Path::to_str);
        above.any(|path| self.names(path))
    }
}
