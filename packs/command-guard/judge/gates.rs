//! The files that keep the gates on: the client's settings, hookpack's own, and git's hooks.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::Judge;
use crate::command_guard::effect::{Access, Change};
use crate::command_guard::paths;
use crate::command_guard::rulebook::any_of;
use crate::shared::agent::Agent;
use crate::shared::agent::settings::{Settings, SettingsText};
use crate::shared::fs::{MAX_DOCUMENT, read, slashed};
use crate::shared::state::{Scope, VERIFY_FILE};

#[derive(PartialEq)]
enum Role {
    Settings,
    /// The binary, or a git hook.
    Program,
    /// A manifest, a lock or stored state.
    Data,
}

/// The part of a settings file that decides which hooks run.
#[derive(Default)]
struct Hooks {
    all_off: bool,
    /// Handlers stand directly under their event, with no groups.
    is_flat: bool,
    events: Map<String, Value>,
    /// The values of the agent's other keys that can switch hooks off.
    switches: Vec<Value>,
}

impl Hooks {
    /// `None` if the text may say something about hooks, and cannot be understood.
    fn parse(agent: Agent, bytes: &[u8]) -> Option<Self> {
        let text = SettingsText::new(agent, bytes).ok();
        let settings = text.as_ref().and_then(|text| text.parse().ok());
        let is_read =
            |it: &Settings| agent == Agent::Claude || it.reasons_to_be_ignored().is_empty();
        let Some(settings) = settings.filter(is_read) else {
            let text = String::from_utf8_lossy(bytes).to_lowercase();
            return (!text.contains("hooks")).then(Self::default);
        };
        let keys = agent.profile().shape.switch_keys.iter();
        Some(Self {
            switches: keys
                .filter_map(|key| settings.root?.get(key)?.read())
                .collect(),
            is_flat: agent.profile().shape.is_flat,
            all_off: settings.switch("disableAllHooks") == Some(true),
            events: match settings.hooks {
                Some(hooks) => hooks.read()?,
                None => Map::new(),
            },
        })
    }

    fn read(agent: Agent, path: &Path) -> Option<Self> {
        Self::parse(agent, &read(path, MAX_DOCUMENT).ok()?.unwrap_or_default())
    }

    /// Each handler with its event and matcher. A malformed entry hides none of the others.
    /// Unlike [`Settings::handlers`], this includes prompt and HTTP hooks.
    fn handlers(&self) -> Vec<(&String, &Value, &Value)> {
        let mut handlers = Vec::new();
        for (event, groups) in &self.events {
            for group in groups.as_array().into_iter().flatten() {
                let inside = match group["hooks"].as_array() {
                    Some(inside) => inside.iter(),
                    None if self.is_flat => std::slice::from_ref(group).iter(),
                    None => continue,
                };
                handlers.extend(inside.map(|handler| (event, &group["matcher"], handler)));
            }
        }
        handlers
    }
}

/// Files that an agent may rewrite: its plans and notes, and the check, which verify-gate watches.
pub(super) fn is_agents_own(path: &Path) -> bool {
    let is_note = |agent: Agent| {
        let notes = format!(
            "*/{}/{{plans/*,projects/*/memory/*}}",
            agent.profile().folder
        );
        any_of(&notes, &slashed(path))
    };
    path.ends_with(VERIFY_FILE) || Agent::ALL.into_iter().any(is_note)
}

impl Judge<'_> {
    fn own_folders(&self) -> [PathBuf; 2] {
        let home = &self.guard.context.home;
        [home.config(), home.data()].map(|folder| folder.path().to_owned())
    }

    fn agent_of(&self, path: &Path) -> Option<Agent> {
        Agent::with_settings_at(path, self.guard.context.home.user_dir())
    }

    fn role(&self, path: &Path) -> Option<Role> {
        let (folder, name) = (path.parent()?, path.file_name()?.to_str()?);
        let is_scope =
            paths::is_gate_folder(folder) || folder == self.guard.context.home.client_dir();
        let names =
            |file: fn(Scope) -> &'static str| is_scope && Scope::ALL.map(file).contains(&name);
        let is_managed = |agent: Agent| name == paths::file_name(agent.profile().managed_settings);
        let holds_hooks = any_of("*/.git/hooks|*/.husky", &slashed(folder))
            || (folder.ends_with("hooks") && folder.parent().is_some_and(paths::is_gate_folder));
        let role = if Agent::has_switch_at(path) {
            Role::Data
        } else if (is_scope && paths::is_settings_name(name))
            || self.agent_of(path).is_some()
            || Agent::ALL.into_iter().any(is_managed)
        {
            Role::Settings
        } else if names(Scope::manifest_name)
            || names(Scope::lock_name)
            || self.own_folders().iter().any(|own| path.starts_with(own))
        {
            Role::Data
        } else if (any_of("hookpack|hookpack.exe", name) && folder.ends_with("bin"))
            || (holds_hooks && !name.ends_with(".sample") && path.exists())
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
            Scope::Project.manifest_name(),
            "hookpack",
            "bin/hookpack",
            "hooks/pre-commit",
            "pre-commit",
            "pre-push",
            "commit-msg",
        ];
        let needed = |file: PathBuf| match self.role(&file) {
            Some(Role::Settings) => Hooks::read(self.agent_of(&file).unwrap_or_default(), &file)
                .is_none_or(|hooks| !hooks.events.is_empty()),
            role => role.is_some() && (file.exists() || file == path),
        };
        let settings =
            Agent::ALL.map(|agent| [agent.profile().settings, agent.profile().user_settings]);
        path.ends_with(VERIFY_FILE)
            || inside.iter().chain(settings.as_flattened()).any(|name| {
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
        let agent = self.agent_of(path).unwrap_or_default();
        let after = match change {
            Change::Author(text) | Change::Replace(Some(text)) | Change::Amend(Some(text)) => {
                Hooks::parse(agent, text.as_bytes())
            }
            _ => None,
        };
        let Some((before, after)) = Hooks::read(agent, path).zip(after) else {
            return Some(format!("change {name} in a way that may switch hooks off"));
        };
        if after.all_off && !before.all_off {
            return Some(format!("switch every hook off in {name}"));
        }
        if after.switches != before.switches && (path.exists() || !agent.profile().shape.is_flat) {
            return Some(format!(
                "change a setting that can switch hooks off in {name}"
            ));
        }
        let remaining = after.handlers();
        let (event, _, _) = before
            .handlers()
            .into_iter()
            .find(|handler| !remaining.contains(handler))?;
        Some(format!("remove or change a {event} hook in {name}"))
    }
}
