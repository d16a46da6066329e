//! The work trees that a session has been in, and what is still open in each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::shared::agent::{Event, Tool};
use crate::shared::fs::{absolute, read_hint, real};
use crate::shared::git::{Checkout, checkout_top};
use crate::shared::pack::{ConfigFile, Context};
use crate::shared::shell::{self, CommandKind, Word};
use crate::shared::state::{Scope, Stored, hook_root};

/// How many of a call's words are tried as paths.
const MAX_PATHS: usize = 256;

/// By the project's root in each.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Trees(pub BTreeMap<PathBuf, Standing>);

/// What outlasts a turn.
#[derive(Default, Clone, Serialize, Deserialize)]
pub(super) struct Standing {
    /// A call may have written there, and no stop has been let through since.
    pub is_open: bool,
    /// One of those calls came from another tree, so the record cannot say what it changed here.
    pub is_reached_into: bool,
    /// The definitions of the checks that the session has to pass before it is clean.
    pub owed: BTreeSet<String>,
    /// The snapshot on which the session's work was last found in order.
    pub proven: Option<String>,
    /// Its last changes there were let through without a pass.
    pub is_unproven: bool,
    /// A turn's tests were weakened or could not be compared, which no later pass makes good.
    pub is_tainted: bool,
}

impl Stored for Trees {
    const NAME: &'static str = "verify-trees";
}

impl Trees {
    pub fn load(context: &Context, event: &Event) -> anyhow::Result<Self> {
        context.home.session(&event.session_id).load()
    }

    /// Changes the standing of the context's own tree.
    pub fn update(
        context: &Context,
        event: &Event,
        change: impl FnOnce(&mut Standing),
    ) -> anyhow::Result<()> {
        let folder = context.home.session(&event.session_id);
        folder.update(|Self(trees)| change(trees.entry(context.root.clone()).or_default()))
    }

    pub fn is_open(&self, root: &Path) -> bool {
        self.0.get(root).is_some_and(|it| it.is_open)
    }

    pub fn is_reached_into(&self, root: &Path) -> bool {
        self.0.get(root).is_some_and(|it| it.is_reached_into)
    }

    /// Whether a tree with no start should have one. Only a session's further trees begin without.
    pub fn expects_start(&self, root: &Path) -> bool {
        self.0.is_empty() || self.0.contains_key(root)
    }

    /// The other trees that still exist, and that a hook of this scope speaks for.
    pub fn others<'a>(
        &'a self,
        context: &'a Context,
    ) -> impl Iterator<Item = (&'a PathBuf, &'a Standing)> {
        self.0.iter().filter(|(root, _)| {
            **root != context.root
                && root.is_dir()
                && hook_root(root, context.scope, &context.home) == **root
        })
    }
}

/// The gate's surroundings in another tree, with that tree's own manifest if it has one.
pub(super) fn context_at(context: &Context, root: &Path) -> Context {
    let (scope, builtin) = (context.scope, context.builtin);
    let manifest = scope
        .folder(root, &context.home)
        .join(scope.manifest_name());
    let config = match read_hint(&manifest) {
        text if text.is_empty() || scope == Scope::User => context.config.clone(),
        text => ConfigFile::new(builtin.name(), manifest, text),
    };
    Context::new(builtin, context.home.clone(), scope, root.into(), config)
}

/// The project's root in each other checkout of its repository that a call names a path in.
pub(super) fn named_by(tool: &Tool, event: &Event, context: &Context) -> BTreeSet<PathBuf> {
    let Some(own) = context.checkout() else {
        return BTreeSet::new();
    };
    let repository = own.common_dir();
    if !repository.join("worktrees").exists() {
        return BTreeSet::new();
    }
    let paths = paths_in(tool).into_iter().take(MAX_PATHS);
    let tops: BTreeSet<PathBuf> = paths
        .map(|path| absolute(context.home.user_dir(), &event.cwd, &path))
        .filter_map(|path| checkout_top(&path).filter(|top| *top != own.top).map(real))
        .collect();
    let below_top = context.root.strip_prefix(own.top).unwrap_or(Path::new(""));
    tops.iter()
        .filter(|top| **top != real(own.top) && Checkout { top }.common_dir() == repository)
        .map(|top| top.components().chain(below_top.components()).collect())
        .collect()
}

/// The files of an edit, or every word of a command, since any may be a path.
fn paths_in(tool: &Tool) -> Vec<PathBuf> {
    let Tool::Shell { command, .. } = tool else {
        return tool.written_paths().map(PathBuf::from).collect();
    };
    let Ok(script) = shell::parse(command) else {
        let words = command.split(|c: char| c.is_whitespace() || "'\";&|<>()".contains(c));
        return words.map(PathBuf::from).collect();
    };
    let commands = script.pipelines().into_iter().flat_map(|it| &it.commands);
    let words = commands.flat_map(|command| {
        let words = match &command.kind {
            CommandKind::Simple(simple) => &simple.words[..],
            _ => &[],
        };
        let targets = command.redirects.iter().map(|it| &it.target);
        words.iter().chain(targets)
    });
    words.filter_map(Word::literal).map(PathBuf::from).collect()
}
