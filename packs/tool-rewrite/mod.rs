//! Mends a tool call instead of denying it: adds a flag, strips an option or redirects a write.

mod flags;
mod guard;
mod line;
mod redirect;
mod rule;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use serde::Deserialize;

use crate::builtin::Pack;
use crate::context::Context;
use crate::protocol::{Dialect, Event, EventKind, Reply, Tool};
use redirect::Detour;
use rule::Rule;

pub(crate) struct ToolRewrite;

#[derive(Deserialize)]
pub(crate) struct Config {
    rules: Vec<Rule>,
}

impl Pack for ToolRewrite {
    type Config = Config;

    fn react(event: &Event, context: &Context, config: &Config) -> anyhow::Result<Reply> {
        let EventKind::BeforeTool(call) = &event.kind else {
            return Ok(Reply::silent());
        };
        let mend = |tool| Rewrite::of(tool, &config.rules, context, &event.cwd);
        let Some(rewrite) = mend(&call.tool) else {
            return Ok(Reply::silent());
        };
        let mended = retargeted(&call.tool, &rewrite.target);
        ensure!(
            mend(&mended).is_none(),
            "its rules would change this call again after they {}, so it is left as it is; \
             make them agree in [config.tool-rewrite]",
            rewrite.summary(&context.root)
        );
        if guard::would_stop(event, context, &mended) {
            return Ok(rewrite.withheld(&context.root));
        }
        Ok(rewrite.made(&call.tool, &context.root))
    }
}

/// What the rules make of one call.
#[derive(Default)]
struct Rewrite {
    /// The new command line, or the new path.
    target: String,
    flag_changes: BTreeSet<String>,
    detours: Vec<Detour>,
}

impl Rewrite {
    /// Applies each rule to the result of the one before. `None` if the call stays as it is.
    fn of(tool: &Tool, rules: &[Rule], context: &Context, cwd: &Path) -> Option<Self> {
        let mut rewrite = Self::default();
        let (original, is_line) = match tool {
            Tool::Shell {
                dialect: Dialect::Bash,
                command,
                ..
            } => (command.as_str(), true),
            _ => (tool.written_path()?.to_str()?, false),
        };
        let mut latest: Option<String> = None;
        for rule in rules {
            let target = latest.as_deref().unwrap_or(original);
            let next = match rule {
                Rule::Flags(rule) if is_line => rule.apply(target, &mut rewrite.flag_changes),
                Rule::Flags(_) => None,
                Rule::Write(rule) if is_line => {
                    rule.apply(context, cwd, target, &mut rewrite.detours)
                }
                Rule::Write(rule) => rule.detour(context, cwd, target.as_ref()).map(|detour| {
                    let path = detour.to.to_string_lossy().into_owned();
                    rewrite.detours.push(detour);
                    path
                }),
            };
            latest = next.or(latest);
        }
        rewrite.target = latest.filter(|target| target != original)?;
        Some(rewrite)
    }

    fn summary(&self, root: &Path) -> String {
        let short = |path: &Path| {
            path.strip_prefix(root)
                .unwrap_or(path)
                .display()
                .to_string()
        };
        let detours = self.detours.iter().map(|Detour { from, to }| {
            format!("redirected the write to {} into {}", short(from), short(to))
        });
        let mut changes = self.flag_changes.clone();
        changes.extend(detours);
        Vec::from_iter(changes).join(", and ")
    }

    fn made(self, original: &Tool, root: &Path) -> Reply {
        let summary = self.summary(root);
        let mut reply =
            Reply::silent().with_context(format!("tool-rewrite: the user's rules {summary}."));
        match original {
            Tool::Shell { .. } => self.make_folders(root),
            Tool::Edit { .. } | Tool::NotebookEdit { .. } if !Path::new(&self.target).exists() => {
                reply = reply.with_context(
                    "There is no file to edit there yet: write a copy there, and work on that.",
                );
            }
            _ => {}
        }
        reply.with_new_target(self.target)
    }

    /// Unlike the Write tool, `>` makes no folders. If this fails, the shell will say why.
    fn make_folders(&self, root: &Path) {
        let folders = self.detours.iter().filter_map(|detour| detour.to.parent());
        for folder in folders.filter(|folder| folder.starts_with(root)) {
            let _ = fs::create_dir_all(folder);
        }
    }

    /// The call goes on as the agent wrote it, unless it would then write to a protected path.
    fn withheld(&self, root: &Path) -> Reply {
        let why = format!(
            "tool-rewrite would have {}, but command-guard would stop the result",
            self.summary(root)
        );
        if self.detours.is_empty() {
            return Reply::silent().with_notice(format!("{why}, so the call is left as it is."));
        }
        Reply::deny(format!(
            "{why}. The first path is protected: write somewhere else, in a call of its own."
        ))
    }
}

/// The call as the client would make it with a new command line or path.
fn retargeted(tool: &Tool, target: &str) -> Tool {
    let path = PathBuf::from(target);
    match tool {
        &Tool::Shell {
            dialect,
            background,
            ..
        } => Tool::Shell {
            dialect,
            background,
            command: target.to_owned(),
        },
        Tool::Write { content, .. } => Tool::Write {
            path,
            content: content.clone(),
        },
        Tool::Edit {
            old, new, every, ..
        } => Tool::Edit {
            path,
            old: old.clone(),
            new: new.clone(),
            every: *every,
        },
        _ => Tool::NotebookEdit { path },
    }
}
