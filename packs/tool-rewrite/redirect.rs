//! Sending a write somewhere else.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf, is_separator};

use super::line::{self, Edits};
use crate::shared::fs::{Glob, absolute, is_in_project, names_in_project};
use crate::shared::pack::Context;
use crate::shared::shell::Call;
use crate::shared::shell::{self, Command, CommandKind, RedirectKind, Script, Word};

pub(super) struct WriteRule {
    from: Glob,
    to: PathBuf,
}

/// A write that goes elsewhere. Both paths are absolute.
pub(super) struct Detour {
    pub from: PathBuf,
    pub to: PathBuf,
}

impl Detour {
    /// Unlike the Write tool, `>` makes no folders. If this fails, the shell will say why.
    pub(super) fn make_folder(&self, root: &Path) {
        let _ = self.folder_in(root).and_then(fs::create_dir_all);
    }

    /// Starts the destination as a copy of `original` that can be written to.
    pub(super) fn copy_in(&self, original: &Path, root: &Path) -> io::Result<u64> {
        fs::create_dir_all(self.folder_in(root)?)?;
        io::copy(&mut File::open(original)?, &mut File::create_new(&self.to)?)
    }

    /// The user has not yet allowed the call, so nothing is prepared for it outside the project.
    fn folder_in(&self, root: &Path) -> io::Result<&Path> {
        let folder = self
            .to
            .parent()
            .filter(|folder| is_in_project(root, folder));
        folder.ok_or(io::ErrorKind::PermissionDenied.into())
    }
}

impl WriteRule {
    pub(super) fn new(from: Glob, to: PathBuf) -> Result<Self, String> {
        if to.as_os_str().is_empty() {
            return Err("`redirect-to` is empty; name a folder, such as \"scratch/\"".to_owned());
        }
        Ok(Self { from, to })
    }

    /// Where a write to `path`, as seen from `dir`, goes instead.
    pub(super) fn detour(&self, context: &Context, dir: &Path, path: &Path) -> Option<Detour> {
        let from = absolute(context.home.user_dir(), dir, path);
        let mut to = absolute(context.home.user_dir(), &context.root, &self.to);
        let names = names_in_project(&context.root, &from);
        let name = names.iter().find(|name| self.from.matches(name))?;
        // A glob such as `*.sql` also covers the destination, where a write has already arrived.
        if from.starts_with(&to) && !context.root.starts_with(&to) {
            return None;
        }
        let is_folder = self.to.to_string_lossy().ends_with(is_separator) || to.is_dir();
        if is_folder || !self.from.is_exactly(name) {
            to.extend(self.from.rest(name).split('/'));
        }
        (to != from).then_some(Detour { from, to })
    }

    /// The line with the files of its `>`, `>>` and `tee` redirected, if that changes it.
    pub(super) fn apply(
        &self,
        context: &Context,
        cwd: &Path,
        line: &str,
        detours: &mut Vec<Detour>,
    ) -> Option<String> {
        if !line.contains('>') && !line.contains("tee") {
            return None;
        }
        let script = shell::parse(line).ok()?;
        let commands = line::commands(&script);
        let moves = commands.iter().filter_map(|it| move_arguments(it)).count();
        let moves_last = moves == lasting_moves(&script);
        let (mut edits, mut dir) = (Edits::of(line), Some(cwd.to_owned()));
        for command in commands {
            for word in written_by(command) {
                let detour = word.literal().map(PathBuf::from).and_then(|path| {
                    let dir = dir.as_deref().or(path.is_absolute().then_some(cwd))?;
                    self.detour(context, dir, &path)
                });
                if let Some(detour) = detour {
                    edits.replace(word, &detour.to.to_string_lossy());
                    detours.push(detour);
                }
            }
            if let Some(arguments) = move_arguments(command) {
                let known = dir.zip(folder_of(arguments)).filter(|_| moves_last);
                dir = known.map(|(dir, folder)| absolute(context.home.user_dir(), &dir, &folder));
            }
        }
        Some(edits.apply()).filter(|edited| edited != line)
    }
}

fn written_by(command: &Command) -> Vec<&Word> {
    let writes = |kind| matches!(kind, RedirectKind::Write | RedirectKind::Append);
    let redirects = command.redirects.iter().filter(|it| writes(it.kind));
    let mut files: Vec<&Word> = redirects.map(|it| &it.target).collect();
    if let CommandKind::Simple(simple) = &command.kind
        && let Some(first) = Call::of(simple).arguments_of("tee")
    {
        let is_option = |word: &Word| word.literal().is_some_and(|it| it.starts_with('-'));
        files.extend(simple.words[first..].iter().filter(|it| !is_option(it)));
    }
    files
}

/// The arguments of a command that changes folder.
fn move_arguments(command: &Command) -> Option<&[Word]> {
    let CommandKind::Simple(simple) = &command.kind else {
        return None;
    };
    let (program, arguments) = simple.words.split_first()?;
    matches!(program.bare()?, "cd" | "pushd" | "popd").then_some(arguments)
}

/// Where those arguments lead, unless only running the command would tell.
fn folder_of(arguments: &[Word]) -> Option<PathBuf> {
    match arguments {
        [folder] => folder.literal().filter(|it| it != "-").map(PathBuf::from),
        _ => None,
    }
}

/// How many changes of folder are outside every subshell, pipe and branch.
fn lasting_moves(script: &Script) -> usize {
    let pipelines = script.lists.iter().flat_map(|list| &list.pipelines);
    let alone = pipelines.filter(|pipeline| pipeline.commands.len() == 1);
    alone
        .filter_map(|it| move_arguments(&it.commands[0]))
        .count()
}
