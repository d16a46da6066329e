//! The files that a call names.

use std::fs;
use std::path::{Path, PathBuf};

use fast_glob::glob_match;
use serde_json::Map;

use crate::shared::agent::Tool;
use crate::shared::fs::{absolute, real};
use crate::shared::shell::{self, CommandKind, Invocation, Part, RedirectKind, Word};

const MAX_NAMED: usize = 2000;
/// Programs that act on all that is in a folder which they are given.
const EMPTIERS: [&str; 6] = ["rm", "mv", "rimraf", "shred", "trash", "unlink"];
/// Programs that put their other arguments into a folder which is given last.
const CARRIERS: [&str; 4] = ["mv", "cp", "install", "rsync"];

/// Absolute paths, which need not exist. A word that is no path does no harm among them.
pub(super) fn paths(tool: &Tool, cwd: &Path, home: &Path, root: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = match tool {
        Tool::Shell { command, .. } => in_command(command, cwd.to_owned(), home, root),
        Tool::Server { arguments, .. } => {
            let arguments: Map<_, _> = serde_json::from_str(arguments).unwrap_or_default();
            let texts = arguments.values().filter_map(|value| value.as_str());
            let texts = texts.filter(|text| could_be_path(text));
            texts.map(|it| absolute(home, cwd, it.as_ref())).collect()
        }
        tool => {
            let paths = tool.written_paths();
            paths.map(|path| absolute(home, cwd, path)).collect()
        }
    };
    paths.truncate(MAX_NAMED);
    // A write to a link lands in its target.
    let targets = paths.iter().filter(|path| path.is_symlink());
    let targets: Vec<_> = targets.map(|link| real(link)).collect();
    paths.extend(targets);
    paths
}

fn could_be_path(text: &str) -> bool {
    (1..1024).contains(&text.len()) && !text.contains(['\n', '\0'])
}

fn in_command(source: &str, mut cwd: PathBuf, home: &Path, root: &Path) -> Vec<PathBuf> {
    let Ok(script) = shell::parse(source) else {
        // Perhaps PowerShell.
        let words = source.split_whitespace();
        let words = words.map(|word| word.trim_matches(['"', '\'', ';']));
        return words.map(|it| absolute(home, &cwd, it.as_ref())).collect();
    };
    let mut all = Vec::new();
    for command in script.pipelines().iter().flat_map(|it| &it.commands) {
        let resolve = |text: &str| matches_of(absolute(home, &cwd, text.as_ref()));
        let redirects = command.redirects.iter();
        let files =
            redirects.filter(|it| !matches!(it.kind, RedirectKind::Text | RedirectKind::Duplicate));
        let targets = files.filter_map(|redirect| spelled(&redirect.target, home));
        all.extend(targets.flat_map(|target| resolve(&target)));
        let CommandKind::Simple(simple) = &command.kind else {
            continue;
        };
        let words = simple.words.iter();
        let call = Invocation::new(
            words
                .map(|it| spelled(it, home).unwrap_or_default())
                .collect(),
        );
        // The value of `--out=FILE` or `of=FILE`.
        let operands = call
            .arguments()
            .iter()
            .filter_map(|word| match word.split_once('=') {
                Some((option, value)) if !option.contains('/') => Some(value),
                _ => Some(word.as_str()).filter(|word| !word.starts_with('-')),
            });
        let operands = operands.filter(|text| could_be_path(text));
        let mut paths: Vec<_> = operands.flat_map(resolve).collect();
        if let ("cd" | "pushd", [folder]) = (call.program(), &paths[..]) {
            cwd.clone_from(folder);
            continue;
        }
        let is_carrier = CARRIERS.contains(&call.program());
        if let Some(folder) = paths.pop_if(|last| is_carrier && last.is_dir()) {
            let names = paths.iter().filter_map(|path| path.file_name());
            all.extend(names.map(|name| folder.join(name)));
        }
        if EMPTIERS.contains(&call.program()) {
            let outside = paths.iter().filter(|path| !real(path).starts_with(root));
            let walks = outside.flat_map(|it| walkdir::WalkDir::new(it).follow_root_links(false));
            all.extend(
                walks
                    .take(MAX_NAMED / 2)
                    .flatten()
                    .map(walkdir::DirEntry::into_path),
            );
        }
        all.append(&mut paths);
    }
    all
}

/// A word's text, if the only thing to expand in it is `$HOME`.
fn spelled(word: &Word, home: &Path) -> Option<String> {
    let text = word.parts.iter().map(|part| match part {
        Part::Text { text, .. } => Some(text.as_str()),
        Part::Parameter { name, .. } if name == "HOME" => home.to_str(),
        _ => None,
    });
    text.collect()
}

/// What a glob in the last part of a path matches, or else the path itself.
fn matches_of(path: PathBuf) -> Vec<PathBuf> {
    let glob = path.file_name().and_then(|name| name.to_str());
    let glob = glob.filter(|name| name.contains(['*', '?']) && !name.contains('{'));
    let (Some(glob), Some(folder)) = (glob, path.parent()) else {
        return vec![path];
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let matching = entries.filter(|it| glob_match(glob, it.file_name().as_encoded_bytes()));
    matching.take(MAX_NAMED).map(|it| it.path()).collect()
}
