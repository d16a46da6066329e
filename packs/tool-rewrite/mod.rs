//! Fixes a tool call instead of denying it: adds a flag, strips an option or redirects a write.

mod flags;
mod line;
mod redirect;
mod rule;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use serde::Deserialize;

use crate::shared::agent::{
    ChangeKind, Event, EventKind, FileChange, Mode, Reply, ShellKind, Tool, ToolCall,
};
use crate::shared::pack::Context;
use crate::shared::pack::Pack;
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
        if Rewrite::would_split(&call.tool, &config.rules, context, &event.cwd) {
            return Ok(Reply::deny(
                "tool-rewrite: the user's rules redirect a file of this patch. Send a patch for each file.",
            ));
        }
        let fix = |tool| Rewrite::of(tool, &config.rules, context, &event.cwd);
        let Some(rewrite) = fix(&call.tool) else {
            return Ok(Reply::silent());
        };
        let fixed = retargeted(&call.tool, &rewrite.target);
        ensure!(
            fix(&fixed).is_none(),
            "its rules would change this call again after they {}, so it is left as it is; \
             make them agree in [config.tool-rewrite]",
            rewrite.summary(&context.root)
        );
        if context.guards_would_stop(event, fixed) {
            return Ok(rewrite.withheld(&context.root));
        }
        Ok(rewrite.made(call, event, context))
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
                dialect: ShellKind::Bash,
                command,
                ..
            } => (command.as_str(), true),
            Tool::Edit(changes) if let [change] = &changes[..] => (change.path.to_str()?, false),
            _ => return None,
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

    /// Whether a rule would redirect one of the files of a patch that has several.
    fn would_split(tool: &Tool, rules: &[Rule], context: &Context, cwd: &Path) -> bool {
        let is_moved = |change: &FileChange| {
            Self::of(&Tool::Edit(vec![change.clone()]), rules, context, cwd).is_some()
        };
        matches!(tool, Tool::Edit(changes) if changes.len() > 1 && changes.iter().any(is_moved))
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

    fn made(self, original: &ToolCall, event: &Event, context: &Context) -> Reply {
        let told = format!(
            "tool-rewrite: the user's rules {}",
            self.summary(&context.root)
        );
        match &original.tool {
            Tool::Shell { .. } => self
                .detours
                .iter()
                .for_each(|it| it.make_folder(&context.root)),
            Tool::Edit(changes)
                if !matches!(changes[0].kind, ChangeKind::Write(_))
                    && !self.has_file_to_edit(event, context) =>
            {
                return Reply::deny(format!(
                    "{told}, but there is no file to edit there. Write the whole file there instead."
                ));
            }
            _ => {}
        }
        Reply::silent()
            .with_context(told + ".")
            .with_new_target(original, &self.target)
    }

    /// The client refuses to edit a missing file, so the first edit gets a copy of the protected
    /// one: inside the project only, and not of a file that the guard keeps from the agent.
    fn has_file_to_edit(&self, event: &Event, context: &Context) -> bool {
        let (Some(Detour { from, .. }), Some(last)) = (self.detours.first(), self.detours.last())
        else {
            return false;
        };
        // An edit of a file that is not there is how the client creates one.
        if last.to.exists() || !from.exists() {
            return true;
        }
        let read = Tool::Read { path: from.clone() };
        if event.mode == Mode::Plan || context.guards_would_stop(event, read) {
            return false;
        }
        last.copy_in(from, &context.root).is_ok()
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
        Tool::Edit(changes) => Tool::Edit(vec![FileChange {
            path: PathBuf::from(target),
            kind: changes[0].kind.clone(),
        }]),
        other => other.clone(),
    }
}
