//! The files that keep the gates on: the client's settings, hookpack's own, and git's hooks.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::{Check, Judge};
use crate::command_guard::effect::{Access, Change};
use crate::command_guard::rulebook::any_of;
use crate::command_guard::{Verdict, paths};
use crate::shared::state::Scope;

pub(super) const SETTINGS: Check = Check {
    name: "gates.files",
    verdict: Verdict::Ask,
    instead: "mend what the gate objects to; if the gate is wrong, tell the user",
};

#[derive(PartialEq)]
enum Role {
    Settings,
    /// The binary, or a git hook.
    Program,
    /// A manifest, a lock or stored state.
    Data,
}

/// The part of a settings file that decides which hooks run.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    disable_all_hooks: bool,
    hooks: std::collections::BTreeMap<String, Vec<Group>>,
}

#[derive(Deserialize)]
struct Group {
    matcher: Option<String>,
    hooks: Vec<Value>,
}

impl Settings {
    fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()
    }

    fn read(path: &Path) -> Option<Self> {
        Self::parse(&fs::read_to_string(path).ok()?)
    }

    fn handlers(&self) -> Vec<(&str, Option<&str>, &Value)> {
        let groups = self
            .hooks
            .iter()
            .flat_map(|(event, groups)| groups.iter().map(move |group| (event, group)));
        let handlers = groups.flat_map(|(event, group)| {
            group
                .hooks
                .iter()
                .map(move |handler| (&**event, group.matcher.as_deref(), handler))
        });
        handlers.collect()
    }
}

/// The check is verify-gate's to watch, and the client keeps plans and notes for the agent.
pub(super) fn is_agents_own(path: &Path) -> bool {
    any_of(
        "*/.claude/{verify.txt,plans/*,projects/*/memory/*}",
        &paths::text(path),
    )
}

impl Judge<'_> {
    fn own_folders(&self) -> [PathBuf; 2] {
        let home = &self.guard.context.home;
        [home.config(), home.data()].map(|folder| folder.path().to_owned())
    }

    fn role(&self, path: &Path) -> Option<Role> {
        let (folder, name) = (path.parent()?, path.file_name()?.to_str()?);
        let is_scope =
            folder.ends_with(".claude") || folder == self.guard.context.home.client_dir();
        let names =
            |file: fn(Scope) -> &'static str| is_scope && Scope::ALL.map(file).contains(&name);
        let role = if names(Scope::settings_name) || name == "managed-settings.json" {
            Role::Settings
        } else if names(Scope::manifest_name)
            || names(Scope::lock_name)
            || self.own_folders().iter().any(|own| path.starts_with(own))
        {
            Role::Data
        } else if (any_of("hookpack|hookpack.exe", name) && folder.ends_with("bin"))
            || (any_of(
                "*/.git/hooks|*/.husky|*/.claude/hooks",
                &paths::text(folder),
            ) && !name.ends_with(".sample")
                && path.exists())
        {
            Role::Program
        } else {
            return None;
        };
        (!self.is_temporary(path)).then_some(role)
    }

    pub(super) fn is_settings(&self, path: &Path) -> bool {
        self.role(path) == Some(Role::Settings)
    }

    /// Whether a gate would go with `path`.
    pub(super) fn holds_gates(&self, path: &Path) -> bool {
        let inside = [
            "",
            "settings.json",
            "hookpack.toml",
            "hookpack",
            "bin/hookpack",
            "hooks/pre-commit",
            "pre-commit",
            "pre-push",
            "commit-msg",
        ];
        let needed = |file: PathBuf| match self.role(&file) {
            Some(Role::Settings) => {
                Settings::read(&file).is_some_and(|settings| !settings.hooks.is_empty())
            }
            role => role.is_some() && (file.exists() || file == path),
        };
        path.ends_with(".claude/verify.txt")
            || inside.iter().any(|name| {
                needed(if name.is_empty() {
                    path.to_owned()
                } else {
                    path.join(name)
                })
            })
    }

    pub(super) fn is_disabled_by(&self, path: &Path, access: Access) -> bool {
        (access.owner_cannot_read && self.holds_gates(path))
            || (access.owner_cannot_run && self.role(path) == Some(Role::Program))
    }

    /// Settings may be changed, as long as every hook in them is still on afterwards.
    pub(super) fn harm_to_gates(&self, path: &Path, change: &Change) -> Option<String> {
        let (role, name) = (self.role(path)?, self.shown(path));
        if role != Role::Settings {
            return Some(format!("change {name}, which the gates depend on"));
        }
        let before = Settings::read(path).unwrap_or_default();
        let (Change::Author(text) | Change::Replace(Some(text)) | Change::Amend(Some(text))) =
            change
        else {
            return Some(format!("change {name} in a way that may switch hooks off"));
        };
        let after = Settings::parse(text).unwrap_or_default();
        if after.disable_all_hooks && !before.disable_all_hooks {
            return Some(format!("switch every hook off in {name}"));
        }
        let remaining = after.handlers();
        let (event, _, _) = before
            .handlers()
            .into_iter()
            .find(|handler| !remaining.contains(handler))?;
        Some(format!("remove or change a {event} hook in {name}"))
    }
}
