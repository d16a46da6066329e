//! The agent's own tools for files: Read, Grep, Write and Edit.

use std::path::Path;

use super::git;
use crate::command_guard::effect::{Change, Effect, Search, Target};
use crate::command_guard::paths;
use crate::command_guard::trace::glob::braces;
use crate::command_guard::trace::{Outcome, Traced, Tracer, symbolic};
use crate::shared::agent::{ChangeKind, FileChange, Tool};
use crate::shared::fs::{MAX_DOCUMENT, read_text, slashed};
use crate::shared::git::checkout_top;

pub(super) fn file_tool(tracer: &mut Tracer<'_>, tool: &Tool) -> Traced {
    match tool {
        Tool::Read { path } => {
            let path = tool_path(tracer, "Read", path)?;
            reveal(tracer, &path, None);
        }
        Tool::Grep {
            pattern,
            path,
            glob,
            shows_content: true,
        } => {
            let path = tool_path(tracer, "Grep", path.as_deref().unwrap_or(Path::new(".")))?;
            // It skips ignored files, unless a glob asks for them. Outside git, none is ignored.
            let include: Vec<_> = glob
                .iter()
                .flat_map(|globs| globs.split_whitespace().flat_map(braces))
                .flat_map(|globs| globs.split(',').map(String::from).collect::<Vec<_>>())
                .filter(|glob| !glob.starts_with('!'))
                .collect();
            let takes_all =
                |glob: &String| paths::file_name(glob).chars().all(|c| "*.".contains(c));
            let search = Search {
                pattern: pattern.clone(),
                descends: include.iter().any(takes_all)
                    || path.trim_end_matches('/') == tracer.home()
                    || tracer
                        .on_disk(&path)
                        .is_some_and(|path| checkout_top(&path).is_none()),
                include,
                // The tool's flags for it are not passed on.
                has_context: true,
                ..Search::default()
            };
            reveal(tracer, &path, Some(search));
        }
        Tool::Edit(changes) => changes.iter().try_for_each(|change| edit(tracer, change))?,
        Tool::DiscardWorktree => {
            tracer.begin(&["ExitWorktree"]);
            git::discard_worktree(tracer);
        }
        _ => {}
    }
    Ok(Outcome::default())
}

fn edit(tracer: &mut Tracer<'_>, FileChange { path, kind }: &FileChange) -> Traced<()> {
    let is_write = matches!(kind, ChangeKind::Write(_));
    let path = tool_path(tracer, if is_write { "Write" } else { "Edit" }, path)?;
    let change = match kind {
        ChangeKind::Write(text) => {
            write(tracer, &path, text);
            return Ok(());
        }
        ChangeKind::Replace { old, new, every } => {
            // The result shows the lines around the edit.
            reveal(tracer, &path, None);
            tracer.note_if_key(&path, new);
            let times = if *every { usize::MAX } else { 1 };
            // Some agents also apply an edit whose old text only nearly matches.
            let text = settings_text(tracer, &path).filter(|text| text.contains(old));
            Change::Amend(text.map(|text| text.replacen(old, new, times)))
        }
        ChangeKind::Delete => {
            tracer.delete(&path, false);
            return Ok(());
        }
        ChangeKind::Amend => Change::Amend(None),
    };
    tracer.change(&path, change);
    Ok(())
}

pub(super) fn write(tracer: &mut Tracer<'_>, path: &str, text: &str) {
    tracer.note_if_key(path, text);
    let change = match text.trim() {
        "" => Change::Replace(Some(text.to_owned())),
        _ => Change::Author(text.to_owned()),
    };
    tracer.change(path, change);
}

fn tool_path(tracer: &mut Tracer<'_>, tool: &str, path: &Path) -> Traced<String> {
    let path = slashed(path);
    symbolic::literal(&path)?;
    tracer.begin(&[tool, &path]);
    Ok(tracer.with_home(&path))
}

fn reveal(tracer: &mut Tracer<'_>, path: &str, search: Option<Search>) {
    if let Some(target) = tracer.target(path) {
        tracer.note(Effect::Reveal { target, search });
    }
}

/// Only for the agent's settings does the judge need to know what an edit leaves.
fn settings_text(tracer: &Tracer<'_>, path: &str) -> Option<String> {
    match tracer.target(path)? {
        Target::Local(file) if paths::is_settings_name(paths::file_name(path)) => {
            read_text(&file, MAX_DOCUMENT).ok()?
        }
        _ => None,
    }
}
