//! Reading, writing and searching files, with a memory of what this call has written so far.

use std::collections::{BTreeMap, BTreeSet};

use super::Tracer;
use super::symbolic::{self, UNKNOWN};
use crate::command_guard::credentials;
use crate::command_guard::effect::{
    Change, Effect, Find, GitAction, PATCH, Search, Source, Target, Test,
};

use crate::shared::fs::read_text;

const MOST_MENTIONED: usize = 64 << 10;

#[derive(Default)]
pub(crate) struct Files {
    /// The text that this call has put in files, by absolute path.
    written: BTreeMap<String, String>,
    /// Those that it has changed in some other way, each with its text if it is a script and that is known.
    edited: BTreeMap<String, Option<String>>,
    /// The links that it has made, each with where it leads.
    links: Vec<(String, String)>,
    /// The placeholders that a `$(...)` has given. What they stand for has been read by now.
    captured: BTreeSet<char>,
    /// Those that it has only added to.
    appended: BTreeSet<String>,
    /// The arguments so far, any of which may have made a folder that does not exist yet.
    mentioned: String,
}

impl Files {
    pub fn written(&self, path: &str) -> Option<&String> {
        self.written.get(path)
    }

    /// `None` if the call has left the file alone, and else its text if that is known.
    #[expect(
        clippy::option_option,
        reason = "unchanged, unknown and known are three answers"
    )]
    pub(super) fn text_by_now(&self, path: &str) -> Option<Option<&str>> {
        let edited = self.edited.get(path).map(Option::as_deref);
        edited.or_else(|| Some(symbolic::known(self.written.get(path)?)))
    }

    pub fn link(&mut self, link: String, leads_to: String) {
        self.links.push((link, leads_to));
    }

    pub(super) fn through_links(&self, path: String) -> String {
        let followed = self.links.iter().find_map(|(link, leads_to)| {
            Some(format!(
                "{leads_to}/{}",
                path.strip_prefix(link)?.strip_prefix('/')?
            ))
        });
        followed.unwrap_or(path)
    }

    pub(super) fn capture(&mut self, text: &str) {
        self.captured
            .extend(text.chars().filter(|c| symbolic::is_placeholder(*c)));
    }

    /// Each file that the call has changed, with its text if that is known.
    pub fn changed(&self) -> impl Iterator<Item = (&String, Option<&str>)> {
        let written = self
            .written
            .iter()
            .filter(|(path, _)| !self.appended.contains(*path));
        let written = written.map(|(path, text)| (path, symbolic::known(text)));
        written.chain(
            self.edited
                .iter()
                .map(|(path, text)| (path, text.as_deref())),
        )
    }

    pub fn remember(&mut self, path: String, text: String) {
        self.edited.remove(&path);
        self.written.insert(path, text);
    }

    pub(super) fn mention(&mut self, args: &[String]) {
        if self.mentioned.len() < MOST_MENTIONED {
            self.mentioned
                .extend(args.iter().flat_map(|arg| [arg, " "]));
        }
    }

    /// The arguments of earlier commands, with a space after each.
    pub fn mentioned(&self) -> &str {
        &self.mentioned
    }
}

impl Tracer<'_> {
    pub fn exists(&self, path: &str) -> bool {
        self.on_disk(path).is_some_and(|path| path.exists())
    }

    pub fn is_dir(&self, path: &str) -> bool {
        self.on_disk(path).is_some_and(|path| path.is_dir())
    }

    pub fn is_file(&self, path: &str) -> bool {
        self.on_disk(path).is_some_and(|path| path.is_file())
    }

    pub fn targets(&self, paths: &[impl AsRef<str>]) -> Vec<Target> {
        let targets = paths.iter().filter_map(|path| self.target(path.as_ref()));
        targets.collect()
    }

    /// Whether `text` was read from the file at `path`.
    pub fn came_from(&self, text: &str, path: &str) -> bool {
        let target = self.target(path);
        target.is_some_and(|target| self.files_in(text).contains(&target))
    }

    pub fn all_contents(&mut self, paths: &[impl AsRef<str>], search: Option<&Search>) -> String {
        let read = |path: &_| self.contents(AsRef::as_ref(path), search);
        paths.iter().map(read).collect()
    }

    /// The text of the file at `path`, or what a search finds in it.
    pub fn contents(&mut self, path: &str, search: Option<&Search>) -> String {
        // `<(command)` expands to a line end and then the command's output.
        if let Some(output) = path.strip_prefix('\n') {
            return output.to_owned();
        }
        if let Some(text) = self.files.written.get(&self.state.absolute(path)) {
            return text.clone();
        }
        let search = search.cloned();
        // Whichever process it is, only the name can tell what is there.
        let process = (path.starts_with("/proc/") && path.ends_with("/environ"))
            .then(|| Target::Remote("/proc/PID/environ".into()));
        match process.or_else(|| self.target(path)) {
            Some(target) => self.sensitive(Effect::Reveal { target, search }),
            None => UNKNOWN.into(),
        }
    }

    /// As [`Self::contents`], where `-` is the input.
    pub fn script_text(&mut self, path: &str, input: &str) -> String {
        match path {
            "-" | "/dev/stdin" => input.to_owned(),
            _ => self.contents(path, None),
        }
    }

    /// Notes that the shell, or a program such as `tee`, puts `text` in a file.
    pub fn write(&mut self, path: &str, text: &str, appends: bool) {
        match path {
            "/dev/null" | "" => return,
            "/dev/stdout" | "/dev/stderr" | "/dev/tty" => return self.show(text),
            _ => {}
        }
        self.note_if_patch(text);
        let sources = if self.finds_nothing(text) {
            Vec::new()
        } else {
            self.symbols.files_in(text)
        };
        let (key, target) = (self.state.absolute(path), self.target(path));
        // The shell empties the file before the command reads it.
        let reads_itself = self.came_from(text, path);
        let change = match symbolic::known(text) {
            _ if appends => Change::Amend(None),
            Some(text) if text.trim().contains('\n') => Change::Author(text.to_owned()),
            Some(text) => Change::Replace(Some(text.to_owned())),
            None if reads_itself
                && text
                    .chars()
                    .all(|c| !symbolic::is_placeholder(c) || self.files.captured.contains(&c)) =>
            {
                Change::Amend(None)
            }
            None if reads_itself => Change::Replace(None),
            None => Change::Generate,
        };
        self.note_if_key(path, text);
        let is_first = !self.files.written.contains_key(&key);
        if appends && is_first && symbolic::is_known(text) && self.is_file(path) {
            let earlier = self.on_disk(path).and_then(|file| self.read_script(&file));
            self.files
                .edited
                .insert(key, earlier.map(|earlier| earlier + text));
        } else {
            if !appends {
                self.files.appended.remove(&key);
                self.files.edited.remove(&key);
                self.files.written.remove(&key);
            } else if is_first {
                self.files.appended.insert(key.clone());
            }
            self.files.written.entry(key).or_default().push_str(text);
        }
        if let Some(target) = target {
            for from in sources.into_iter().filter(|from| *from != target) {
                let to = target.clone();
                self.note(Effect::Copy { from, to });
            }
            self.note(Effect::Write { target, change });
        }
    }

    pub fn delete(&mut self, path: &str, recursive: bool) {
        if let Some(target) = self.target(path) {
            self.note(Effect::Delete { target, recursive });
        }
    }

    pub fn change_all(&mut self, paths: &[impl AsRef<str>], change: &Change) {
        for path in paths {
            self.change(path.as_ref(), change.clone());
        }
    }

    pub fn change(&mut self, path: &str, change: Change) {
        self.files.edited.insert(self.state.absolute(path), None);
        if let Some(target) = self.target(path) {
            self.note(Effect::Write { target, change });
        }
    }

    /// Notes the text that an edit has left in a script.
    pub fn edited_to(&mut self, path: &str, text: String) {
        let key = self.state.absolute(path);
        if let Some(written) = self.files.written.get_mut(&key) {
            written.clone_from(&text);
        }
        self.files.edited.insert(key, Some(text));
    }

    /// Whether `text` is what a search finds in a file that has text, and it finds nothing.
    pub fn finds_nothing(&self, text: &str) -> bool {
        self.symbols.lines_of(text).is_some_and(|(file, search)| {
            let whole = read_text(&file, 1 << 20).ok().flatten().unwrap_or_default();
            let lines: Vec<_> = whole
                .lines()
                .filter(|line| !line.trim().is_empty())
                .collect();
            lines.len() > 1 && !lines.iter().any(|line| search.prints(line))
        })
    }

    /// A placeholder for what a search finds. Both ends of `depths` are included.
    pub fn found(&mut self, roots: &[&str], depths: std::ops::Range<usize>, test: Test) -> String {
        let roots = if roots.is_empty() { &["."] } else { roots };
        let located = roots
            .iter()
            .map(|root| Some(((*root).to_owned(), self.on_disk(root)?)));
        let Some(roots) = located.collect() else {
            // On another machine, any file beneath the root may be the one.
            let name = test.names().first().map_or("*", |name| name);
            return format!("{}/{name}", roots.first().unwrap_or(&UNKNOWN));
        };
        let find = Find {
            roots,
            min_depth: depths.start,
            max_depth: depths.end,
            test,
        };
        self.symbols.listing(Source::Find(find), Vec::new())
    }

    /// The lines of `input` that match, or that do not.
    pub fn lines_matching(&mut self, input: &str, pattern: &str, wanted: bool) -> String {
        self.symbols.lines_matching(input, pattern, wanted)
    }

    /// Notes that a key goes into a file, if `text` holds one or stands for one.
    pub fn note_if_key(&mut self, path: &str, text: &str) {
        let by_name = self
            .symbols
            .steps_in(text)
            .find_map(|step| match &step.effect {
                Effect::RevealVariable(name) => Some(format!("the secret in ${name}")),
                Effect::Matched(_) => {
                    Some(format!("the credential from `{}`", step.origin.command))
                }
                _ => None,
            });
        let file = self.on_disk(path);
        let key = by_name
            .or_else(|| credentials::new_key(text, file.as_ref()?, &self.guard.context.root));
        if let Some((file, key)) = file.zip(key) {
            self.note(Effect::StoreKey { file, key });
        }
    }

    /// Notes that changes are kept, if `text` is a patch of them on its way into a file.
    fn note_if_patch(&mut self, text: &str) {
        if let Some(listing) = self.symbols.as_listing(text)
            && let Source::Git { dir, args } = &listing.source
            && args.iter().take(PATCH.len()).eq(PATCH)
            && listing.filters.is_empty()
        {
            let (dir, staged) = (dir.clone(), args.len() > PATCH.len());
            let action = GitAction::SavePatch { staged };
            self.note(Effect::Git { dir, action });
        }
    }
}
