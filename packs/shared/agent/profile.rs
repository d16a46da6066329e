//! All that hookpack knows of one agent, as data.

use std::env;
use std::path::{Path, PathBuf};

use super::Agent;
use super::settings::Shape;
use super::translate::Dialect;

/// The folder, in a project or the user's home, whose `skills` every agent but Claude Code reads.
pub const SHARED_SKILLS: &str = ".agents";

pub struct Profile {
    /// As in `--agent`.
    pub name: &'static str,
    /// What people call it.
    pub title: &'static str,
    /// The programs that start it.
    pub programs: &'static [&'static str],
    /// The folder of its settings file in a project.
    pub folder: &'static str,
    /// Its own folder in the user's home, and the variable that moves that.
    pub(super) user_folder: &'static str,
    pub folder_variable: &'static str,
    /// That variable names the folder above its own.
    pub(super) variable_moves_home: bool,
    /// The settings file in its folder in a project, and in its folder in the user's home.
    pub settings: &'static str,
    pub user_settings: &'static str,
    pub shape: Shape,
    /// Other files that can switch its hooks off, by the end of their paths.
    pub(super) switch_files: &'static [&'static str],

    /// The variable that tells a hook where the agent was started.
    pub start_variable: &'static str,
    /// The variable that names its bash on Windows.
    pub bash_variable: &'static str,
    /// The settings file that is not shared with a team, and the one that an administrator writes.
    pub local_settings: &'static str,
    pub managed_settings: &'static str,
    /// The folder, inside its own, where it makes worktrees.
    pub worktrees: &'static str,
    /// The variables that it authenticates with.
    pub(super) credentials: &'static [&'static str],

    /// `None` for Claude Code, whose JSON the others are translated to.
    pub(super) dialect: Option<&'static Dialect>,
    /// It puts a hook's question to a person, rather than run the call or hang.
    pub(super) asks: bool,
    /// A hook can give the model other output, without that reading as a failure.
    pub(super) replaces_output: bool,
    /// It starts an event's hooks together, rather than one after another.
    pub runs_hooks_at_once: bool,
    /// It sets no variable for where it was started, but starts its hooks there.
    pub starts_hooks_in_place: bool,
    /// It skips an entry that has changed, until the user has reviewed that again.
    pub reviews_entries: bool,
    /// Whether it reads skills from Claude Code's folder: in a project, and in the user's home.
    pub reads_claudes_skills: (bool, bool),

    /// What the user has to do before it runs the hooks.
    pub trust_step: Option<&'static str>,
    /// What would keep it from running them now.
    pub obstacles: fn(&Setup) -> anyhow::Result<Vec<Obstacle>>,
    /// How packs are weakened in it: their names, and the way. `*` stands for every pack with hooks.
    pub(super) limits: &'static [(&'static str, &'static str)],
}

/// One settings file of an agent, on this machine.
pub struct Setup<'a> {
    /// The agent's own folder in the user's home.
    pub user_folder: &'a Path,
    pub project: &'a Path,
    pub file: &'a Path,
    pub bytes: &'a [u8],
    pub is_users: bool,
}

pub enum Obstacle {
    /// The user has not taken the trust step for this.
    Untrusted(String),
    /// A setting, named with its file, switches the hooks off.
    SwitchedOff(String),
    /// There is no way to tell whether the user has taken the trust step.
    Unknown,
}

impl Agent {
    /// Its own folder, for the user whose home is `home`.
    pub fn user_folder(self, home: &Path) -> PathBuf {
        let profile = self.profile();
        let moved = env::var_os(profile.folder_variable).filter(|value| !value.is_empty());
        let moved = moved.and_then(|value| std::path::absolute(value).ok());
        match moved {
            Some(moved) if profile.variable_moves_home => moved.join(profile.user_folder),
            Some(moved) => moved,
            None => home.join(profile.user_folder),
        }
    }

    pub fn user_settings(self, home: &Path) -> PathBuf {
        self.user_folder(home).join(self.profile().user_settings)
    }

    pub fn project_settings(self, root: &Path) -> PathBuf {
        let profile = self.profile();
        root.join(profile.folder).join(profile.settings)
    }

    /// The agent whose hooks are in the file at `path`.
    pub(crate) fn with_settings_at(path: &Path, home: &Path) -> Option<Self> {
        Self::ALL.into_iter().find(|agent| {
            let has_name = path.ends_with(agent.profile().settings);
            has_name
                && (path.ends_with(agent.project_settings(Path::new("")))
                    || path == agent.user_settings(home))
        })
    }

    /// Whether the file at `path` holds the user's trust in some agent's hooks, or a switch for them.
    pub(crate) fn has_switch_at(path: &Path) -> bool {
        let mut files = Self::ALL
            .into_iter()
            .flat_map(|it| it.profile().switch_files);
        files.any(|file| path.ends_with(file))
    }

    /// Whether the project at `root` has files of this agent's own.
    pub fn is_used_in(self, root: &Path) -> bool {
        root.join(self.profile().folder).is_dir()
    }

    pub fn is_on_path(self) -> bool {
        let mut programs = self.profile().programs.iter();
        programs.any(|program| which::which(program).is_ok())
    }

    /// The agent's own events that may stand for one of Claude Code's.
    pub fn events_for(self, event: &str) -> Vec<&str> {
        let Some(dialect) = self.profile().dialect else {
            return vec![event];
        };
        let pairs = dialect.events.iter().filter(|(name, _)| *name == event);
        pairs.map(|(_, own)| *own).collect()
    }

    /// How a pack that wants these events is weakened in this agent.
    pub fn limits_of(self, pack: &str, events: &[&str]) -> Vec<String> {
        let is_named = |name| name == pack || (name == "*" && !events.is_empty());
        let limits = self.profile().limits.iter();
        let limits = limits.filter(|(packs, _)| packs.split(' ').any(is_named));
        let mut limits: Vec<String> = limits.map(|(_, way)| (*way).to_owned()).collect();
        // Only Claude Code runs the commands in a skill, so no other agent misses that event.
        let is_missed = |event: &&str| {
            *event != super::vocabulary::BEFORE_SKILL_COMMAND && self.events_for(event).is_empty()
        };
        let mut missed: Vec<&str> = events.iter().copied().filter(is_missed).collect();
        missed.dedup();
        if !missed.is_empty() {
            limits.push(format!("the agent does not send {}", missed.join(" or ")));
        }
        limits
    }
}
