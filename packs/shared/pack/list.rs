//! The files in a pack's `lists/`: a glob on each line, matched straight from the text, with nothing built.

use std::borrow::Cow;
use std::path::Path;

use anyhow::Context as _;
use fast_glob::glob_match;

use super::{Builtin, Context, GUARD};

pub(crate) struct List(Cow<'static, str>);

impl List {
    pub fn load(context: &Context, name: &str) -> anyhow::Result<Self> {
        let path = format!("lists/{name}.txt");
        let text = context.file(&path)?;
        Ok(Self(
            text.with_context(|| format!("the pack has no {path}"))?,
        ))
    }

    /// One of the guard's lists as it is built in, so that all packs agree on what is secret or disposable.
    pub fn of_guard(name: &str) -> Self {
        let guard = Builtin::named(GUARD);
        let text = guard.and_then(|guard| guard.embedded(&format!("lists/{name}.txt")));
        Self(text.expect("the guard has this list").into())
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
        let mut parts = path.trim_end_matches('/').rsplit(['/', '\\']);
        let name = parts.next().unwrap_or_default();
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
