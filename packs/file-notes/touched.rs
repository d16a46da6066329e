//! Which files a tool call read or edited.

use std::path::PathBuf;

use crate::shared::agent::{ShellKind, Tool};
use crate::shared::shell::Call;
use crate::shared::shell::{self, Command, CommandKind, RedirectKind, Word};

/// Programs that agents use in place of the Read and Edit tools.
const FILE_PROGRAMS: [&str; 7] = ["bat", "cat", "head", "nl", "sed", "tail", "tee"];

/// Paths as the agent gave them. Of a shell command's, some may be other arguments.
pub(super) fn paths(tool: &Tool) -> Vec<PathBuf> {
    match tool {
        Tool::Read { path } => vec![path.clone()],
        Tool::Shell {
            dialect: ShellKind::Bash,
            command,
            ..
        } => by_shell(command),
        _ => tool.written_paths().map(PathBuf::from).collect(),
    }
}

fn by_shell(line: &str) -> Vec<PathBuf> {
    if !line.contains('>') && !FILE_PROGRAMS.iter().any(|program| line.contains(program)) {
        return Vec::new();
    }
    let script = shell::parse(line).unwrap_or_default();
    let commands = script.pipelines().into_iter().flat_map(|it| &it.commands);
    let texts = commands.flat_map(file_words).filter_map(Word::literal);
    texts.map(PathBuf::from).collect()
}

fn file_words(command: &Command) -> impl Iterator<Item = &Word> {
    let arguments = match &command.kind {
        CommandKind::Simple(simple) => {
            let call = Call::of(simple);
            let first = FILE_PROGRAMS.iter().find_map(|it| call.arguments_of(it));
            first.map(|first| &simple.words[first..])
        }
        _ => None,
    };
    let names_file = |kind| !matches!(kind, RedirectKind::Duplicate | RedirectKind::Text);
    let redirects = command
        .redirects
        .iter()
        .filter(move |it| names_file(it.kind));
    let targets = redirects.map(|redirect| &redirect.target);
    arguments.into_iter().flatten().chain(targets)
}
