//! One scope's files: the manifest, the lock and the client's settings, and changing them safely.

mod change;
mod links;
pub mod location;
pub mod lock;
pub mod manifest;
mod manifest_edit;
pub mod subfolders;
mod toml_file;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use hookpack_packs::ConfigFile;
use hookpack_packs::protocol::{Home, Scope, StateDir};

pub use change::{Change, FileSnapshot, apply};
pub use manifest_edit::ManifestEdit;

use crate::output::{self, failure};
use hookpack_packs::internal::agent::settings::{Entry, Settings, SettingsText};
use hookpack_packs::internal::agent::{Agent, SHARED_SKILLS};
use hookpack_packs::internal::fs::{MAX_DOCUMENT, read, read_text};
use lock::{Lock, Locked};
use manifest::Manifest;

/// An administrator's scope. It acts as user scope does, with its files among the managed settings.
pub const MANAGED: &str = "managed";

/// Where one scope keeps its files.
#[derive(Debug, Clone)]
pub struct ScopePaths {
    pub scope: Scope,
    /// The project, even in user scope.
    pub root: PathBuf,
    pub folder: PathBuf,
    /// The user's own state, outside the project.
    pub state: StateDir,
    /// The user's home folder.
    pub user_dir: PathBuf,
    pub is_managed: bool,
}

impl ScopePaths {
    pub fn new(scope: Scope, root: &Path, home: &Home) -> Self {
        Self {
            scope,
            root: root.to_owned(),
            folder: scope.folder(root, home),
            state: home.data(),
            user_dir: home.user_dir().to_owned(),
            is_managed: scope == Scope::User && home.is_managed(),
        }
    }

    /// In the home folder, a project's `.claude` would be the user scope's.
    pub fn is_misplaced(&self, home: &Home) -> bool {
        self.scope != Scope::User && self.folder == home.client_dir()
    }

    /// What a relative path in the manifest starts from.
    pub fn base(&self) -> &Path {
        self.folder.parent().unwrap_or(&self.root)
    }

    pub fn manifest_path(&self) -> PathBuf {
        self.folder.join(self.scope.manifest_name())
    }

    pub fn lock_path(&self) -> PathBuf {
        self.folder.join(self.scope.lock_name())
    }

    pub fn settings_path(&self) -> PathBuf {
        if self.is_managed {
            return self.folder.join("managed-settings.d/hookpack.json");
        }
        self.folder.join(self.scope.settings_name())
    }

    /// As `--scope` takes it.
    pub fn name(&self) -> &'static str {
        if self.is_managed {
            MANAGED
        } else {
            self.scope.as_str()
        }
    }

    /// `None` in local and managed scope, which only Claude Code has.
    pub fn settings_path_of(&self, agent: Agent) -> Option<PathBuf> {
        match self.scope {
            _ if agent == Agent::Claude => Some(self.settings_path()),
            Scope::Project => Some(agent.project_settings(&self.root)),
            Scope::User if !self.is_managed => Some(agent.user_settings(&self.user_dir)),
            Scope::User | Scope::Local => None,
        }
    }

    /// The entries that the agent would find. A file that it would not read has none.
    pub fn live_entries(&self, agent: Agent) -> Vec<Entry> {
        let entries = || {
            let bytes = read(&self.settings_path_of(agent)?, MAX_DOCUMENT).ok()??;
            let text = SettingsText::new(agent, &bytes).ok()?;
            let settings = text.parse().ok()?;
            (settings.reasons_to_be_ignored().is_empty()).then(|| settings.entries())
        };
        entries().unwrap_or_default()
    }

    /// The folder for the copies of skills.
    pub fn shared_skills(&self) -> PathBuf {
        let is_users = self.scope == Scope::User;
        (if is_users { &self.user_dir } else { &self.root }).join(SHARED_SKILLS)
    }

    /// This scope's lock entry for a pack. A lock that cannot be read has none.
    pub fn locks(&self, pack: &str) -> Option<Locked> {
        self.read_lock()?.packs.remove(pack)
    }

    pub fn read_lock(&self) -> Option<Lock> {
        self.lock_path().exists().then(|| self.load_lock().ok())?
    }

    /// With no file, the lock is empty.
    pub fn load_lock(&self) -> anyhow::Result<Lock> {
        let path = self.lock_path();
        let text = read_text(&path, MAX_DOCUMENT)?;
        Lock::parse(&path.to_string_lossy(), &text.unwrap_or_default())
    }

    /// The lock of the other scope that keeps its files in the same folder.
    pub fn neighbours_lock(&self) -> anyhow::Result<Lock> {
        let scope = match self.scope {
            Scope::Project => Scope::Local,
            Scope::Local => Scope::Project,
            Scope::User => return Ok(Lock::default()),
        };
        Self {
            scope,
            ..self.clone()
        }
        .load_lock()
    }

    /// What to add to a command to aim it at this scope.
    pub fn flag(&self) -> String {
        match self.scope {
            Scope::Project => String::new(),
            _ => format!(" --scope {}", self.name()),
        }
    }

    /// Waits until no other hookpack is changing these files. The lock is held until the file is dropped.
    pub fn lock(&self, home: &Home) -> anyhow::Result<File> {
        if self.is_misplaced(home) {
            return Err(failure(
                format!("{} is your home folder, not a project", self.root.display()),
                "change to a project, or pass --scope user to cover all of them",
            ));
        }
        // Locking the folder leaves nothing behind, but Windows and NFS can only lock files.
        let folder = File::open(if self.scope == Scope::User {
            home.user_dir()
        } else {
            &self.root
        });
        let wait = |folder: File| {
            if let Err(TryLockError::WouldBlock) = folder.try_lock() {
                output::warning("waiting for another hookpack to finish here");
            }
            folder.lock().map(|()| folder)
        };
        folder
            .and_then(wait)
            .or_else(|_| self.state.lock("install"))
    }
}

/// A scope's files as they were read.
pub struct Project {
    pub paths: ScopePaths,
    pub manifest: Manifest,
    pub lock: Lock,
    pub manifest_file: FileSnapshot,
    pub lock_file: FileSnapshot,
    pub settings_file: FileSnapshot,
}

impl Project {
    pub fn load(paths: ScopePaths) -> anyhow::Result<Self> {
        let manifest_file = FileSnapshot::read(&paths, &paths.manifest_path())?;
        let lock_file = FileSnapshot::read(&paths, &paths.lock_path())?;
        Ok(Self {
            manifest: Manifest::parse(&manifest_file.name, manifest_file.text()?)?,
            lock: Lock::parse(&lock_file.name, lock_file.text()?)?,
            settings_file: FileSnapshot::read(&paths, &paths.settings_path())?,
            paths,
            manifest_file,
            lock_file,
        })
    }

    pub fn settings(&self) -> anyhow::Result<Settings<'_>> {
        Settings::parse(self.settings_file.bytes.as_deref().unwrap_or_default())
            .map_err(|fault| self.settings_file.refusal(fault))
    }

    pub fn settings_file_of(&self, agent: Agent) -> anyhow::Result<FileSnapshot> {
        match self.paths.settings_path_of(agent) {
            _ if agent == Agent::Claude => Ok(self.settings_file.clone()),
            Some(path) => FileSnapshot::read(&self.paths, &path),
            None => Err(failure(
                format!("{agent} has no {} scope", self.paths.name()),
                "install for it with --scope project or --scope user",
            )),
        }
    }

    pub fn edit_manifest(&self) -> anyhow::Result<ManifestEdit> {
        ManifestEdit::open(&self.manifest_file)
    }

    /// A pack's view of this scope's manifest, if that held `text`.
    pub fn config_file(&self, pack: &str, text: &str) -> ConfigFile {
        ConfigFile::new(
            pack,
            self.manifest_file.name.clone().into(),
            text.to_owned(),
        )
    }
}
