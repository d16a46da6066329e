//! Asking command-guard about a rewritten call. Its own hook only ever sees the original.

use std::fs;

use crate::builtin::Builtin;
use crate::command_guard;
use crate::config::ConfigFile;
use crate::context::Context;
use crate::protocol::{Event, Scope, Tool, project_root};

const GUARD: &str = "command-guard";

/// Whether the guard of any scope would stop `tool`; where no scope has one, the guard's defaults.
pub(super) fn would_stop(event: &Event, context: &Context, tool: &Tool) -> bool {
    let configured = |scope| Some((scope, manifest(context, scope)?));
    let mut guards: Vec<_> = Scope::ALL.into_iter().filter_map(configured).collect();
    if guards.is_empty() {
        guards.push((context.scope, ConfigFile::default()));
    }
    let guard = Builtin::named(GUARD).expect("the guard is built in");
    guards.into_iter().any(|(scope, config)| {
        let (home, root) = (context.home.clone(), context.root.clone());
        let context = Context::new(guard, home, scope, root, config);
        command_guard::would_stop(event, &context, tool)
    })
}

/// A scope's manifest, if it names the guard. A worktree's may be where the client started.
fn manifest(context: &Context, scope: Scope) -> Option<ConfigFile> {
    let home = &context.home;
    let start = home.start_dir().map(|start| project_root(start, home));
    let mut roots = [&context.root].into_iter().chain(&start);
    let (path, text) = roots.find_map(|root| {
        let path = scope.folder(root, home).join(scope.manifest_name());
        fs::read_to_string(&path).ok().map(|text| (path, text))
    })?;
    text.contains(GUARD)
        .then(|| ConfigFile::new(GUARD, path, text))
}
