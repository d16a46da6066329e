//! Which of the project's files a call changed.
//!
//! This does not ask the session's record. The pack runs before the call's end is written there, so
//! that what a formatter rewrites counts as the call's own work.

use std::fs;
use std::path::{Path, PathBuf};

use crate::shared::agent::{Event, Exit, Tool, ToolCall, ToolResult};
use crate::shared::fs::{absolute, fingerprint, is_in_project, names_in_project};
use crate::shared::pack::Context;
use crate::shared::record::may_write;
use crate::shared::state::StateDir;

/// An empty file that is as old as the call, by the same clock that dates the project's files.
fn marker(call: &ToolCall, event: &Event, context: &Context) -> (StateDir, String) {
    let folder = context.home.session(&event.session_id).child("on-edit");
    (folder, fingerprint(call.id.as_deref().unwrap_or_default()))
}

pub(super) fn note_start(call: &ToolCall, event: &Event, context: &Context) -> anyhow::Result<()> {
    if !may_write(&call.tool) {
        return Ok(());
    }
    let (folder, name) = marker(call, event, context);
    folder.write(&name, b"")
}

/// The files' names from the project's root.
pub(super) fn files(
    call: &ToolCall,
    result: &ToolResult,
    event: &Event,
    context: &Context,
) -> anyhow::Result<Vec<String>> {
    let paths = match &call.tool {
        Tool::Edit(_) if matches!(result.exit, Exit::Failed(_)) => Vec::new(),
        Tool::Edit(_) => {
            let from_cwd = |path| absolute(context.home.user_dir(), &event.cwd, path);
            call.tool.written_paths().map(from_cwd).collect()
        }
        _ if result.unfinished => Vec::new(),
        _ => written_since_start(call, event, context)?,
    };
    let own = paths
        .iter()
        .filter(|path| path.is_file() && is_in_project(&context.root, path));
    Ok(own
        .filter_map(|path| names_in_project(&context.root, path).pop())
        .collect())
}

fn written_since_start(
    call: &ToolCall,
    event: &Event,
    context: &Context,
) -> anyhow::Result<Vec<PathBuf>> {
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    let (folder, name) = marker(call, event, context);
    let marker = folder.path().join(name);
    let Some(start) = modified(&marker) else {
        return Ok(Vec::new());
    };
    fs::remove_file(marker)?;
    let tree = context.tree();
    let paths = tree
        .snapshot()?
        .uncommitted
        .into_keys()
        .map(|name| tree.top.join(name));
    Ok(paths.filter(|path| modified(path) >= Some(start)).collect())
}
