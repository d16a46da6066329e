//! One scope's files: the manifest, the lock and the client's settings, and changing them safely.

mod change;
mod git_exclude;
mod links;
pub mod lock;
pub mod manifest;
mod manifest_edit;
mod placed;
mod plan;
pub mod settings;
mod toml_file;
mod wanted;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use hookpack_packs::protocol::{Home, Scope, StateDir, project_root};
use hookpack_packs::text::closest;
use hookpack_packs::{Builtin, ConfigFile};
use hookpack_registry::PackName;

pub use change::{Original, read_bounded};
pub use manifest_edit::ManifestEdit;
pub use plan::{Plan, Target};
pub use wanted::wanted_entries;

use crate::app::App;
use crate::output::{self, failure};
use lock::{Lock, Locked};
use manifest::Manifest;
use settings::{Fault, Settings};

/// Where one scope keeps its files.
#[derive(Debug, Clone)]
pub struct Place {
    pub scope: Scope,
    /// The project, even in user scope.
    pub root: PathBuf,
    pub folder: PathBuf,
    /// The user's own state, outside the project.
    state: StateDir,
}

impl Place {
    pub fn new(scope: Scope, root: &Path, home: &Home) -> Self {
        Self {
            scope,
            root: root.to_owned(),
            folder: scope.folder(root, home),
            state: home.data(),
        }
    }

    /// The scope's place for the working directory.
    pub fn here(app: &App, scope: Scope) -> Self {
        Self::new(scope, &project_root(&app.cwd, &app.home), &app.home)
    }

    /// The scopes that apply in the working directory, narrowest first.
    pub fn all_here(app: &App) -> Vec<Self> {
        let places = Scope::ALL.into_iter().map(|scope| Self::here(app, scope));
        places
            .filter(|place| !place.is_misplaced(&app.home))
            .collect()
    }

    /// In the home folder, a project's `.claude` would be the user scope's.
    fn is_misplaced(&self, home: &Home) -> bool {
        self.scope != Scope::User && self.folder == home.client_dir()
    }

    pub fn manifest_path(&self) -> PathBuf {
        self.folder.join(self.scope.manifest_name())
    }

    pub fn lock_path(&self) -> PathBuf {
        self.folder.join(self.scope.lock_name())
    }

    pub fn settings_path(&self) -> PathBuf {
        self.folder.join(self.scope.settings_name())
    }

    /// This scope's lock entry for a pack. A lock that cannot be read has none.
    pub fn locks(&self, pack: &str) -> Option<Locked> {
        self.lock()?.packs.remove(pack)
    }

    fn lock(&self) -> Option<Lock> {
        Lock::parse(
            "",
            str::from_utf8(&read_bounded(&self.lock_path()).ok()??).ok()?,
        )
        .ok()
    }

    /// The lock of the other scope that keeps its files in the same folder.
    fn neighbours_lock(&self) -> Option<Lock> {
        let scope = match self.scope {
            Scope::Project => Scope::Local,
            Scope::Local => Scope::Project,
            Scope::User => return None,
        };
        Self {
            scope,
            ..self.clone()
        }
        .lock()
    }

    /// What to add to a command to aim it at this scope.
    pub fn flag(&self) -> String {
        match self.scope {
            Scope::Project => String::new(),
            scope => format!(" --scope {scope}"),
        }
    }

    /// Waits until no other hookpack is changing this place. The turn ends when the file is dropped.
    pub fn take_turn(&self, home: &Home) -> anyhow::Result<File> {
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
    pub place: Place,
    pub manifest: Manifest,
    pub lock: Lock,
    pub manifest_file: Original,
    pub lock_file: Original,
    pub settings_file: Original,
}

impl Project {
    pub fn load(place: Place) -> anyhow::Result<Self> {
        let manifest_file = Original::read(&place, &place.manifest_path())?;
        let lock_file = Original::read(&place, &place.lock_path())?;
        Ok(Self {
            manifest: Manifest::parse(&manifest_file.name, manifest_file.text()?)?,
            lock: Lock::parse(&lock_file.name, lock_file.text()?)?,
            settings_file: Original::read(&place, &place.settings_path())?,
            place,
            manifest_file,
            lock_file,
        })
    }

    pub fn settings(&self) -> anyhow::Result<Settings<'_>> {
        Settings::parse(self.settings_file.bytes.as_deref().unwrap_or_default())
            .map_err(|fault| self.refusal(fault))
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

    fn refusal(&self, fault: Fault) -> anyhow::Error {
        failure(format!("{}, {fault}", self.settings_file.name), fault.fix)
    }
}

/// The error for a pack that `project`'s scope does not have.
pub fn not_installed(app: &App, project: &Project, name: &PackName) -> anyhow::Error {
    let elsewhere = Place::all_here(app)
        .into_iter()
        .find(|place| place.locks(name.as_str()).is_some());
    let near = closest(
        name.as_str(),
        project.lock.packs.keys().map(PackName::as_str),
    );
    let hint = match (elsewhere, near) {
        (Some(place), _) => format!("it is in {0} scope; pass --scope {0}", place.scope),
        (None, Some(near)) if Builtin::named(name.as_str()).is_none() => {
            format!("did you mean `{near}`?")
        }
        _ => "`hookpack list` shows what is, and `hookpack install` adds a pack".to_owned(),
    };
    failure(
        format!("{name} is not installed in {} scope", project.place.scope),
        hint,
    )
}
