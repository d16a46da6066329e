//! What every command starts from: the user's folders and the working directory.

use std::path::{Path, PathBuf};

use anyhow::Context as _;
use hookpack_packs::internal::state::trust_git_in;
use hookpack_packs::protocol::{Home, Scope, hook_root, project_root};
use hookpack_packs::text::closest;
use hookpack_packs::{Builtin, Context};
use hookpack_registry::PackName;

use crate::installed::Installed;
use crate::output::failure;
use crate::project::{Project, ScopePaths};

pub struct App {
    pub home: Home,
    /// The process's working directory, after `-C`.
    pub cwd: PathBuf,
}

impl App {
    pub fn new(directory: Option<&Path>, is_managed: bool) -> anyhow::Result<Self> {
        if let Some(directory) = directory {
            std::env::set_current_dir(directory)
                .with_context(|| format!("cannot enter {}", directory.display()))?;
        }
        let cwd = std::env::current_dir().context("cannot read the working directory")?;
        let home = Home::from_env()?.managed(is_managed);
        trust_git_in(&home, None);
        Ok(Self { home, cwd })
    }

    /// The same, with the administrator's scope in the place of the user's.
    pub fn managed(&self) -> Self {
        Self {
            home: self.home.clone().managed(true),
            cwd: self.cwd.clone(),
        }
    }

    /// A scope's files for the working directory.
    pub fn paths(&self, scope: Scope) -> ScopePaths {
        ScopePaths::new(scope, &project_root(&self.cwd, &self.home), &self.home)
    }

    /// Those of the scopes that apply in the working directory, narrowest first.
    pub fn all_paths(&self) -> Vec<ScopePaths> {
        let all = Scope::ALL.into_iter().map(|scope| self.paths(scope));
        all.filter(|paths| !paths.is_misplaced(&self.home))
            .collect()
    }

    /// The project that a hook would speak for here.
    pub fn hook_root(&self) -> PathBuf {
        hook_root(&self.cwd, Scope::Project, &self.home)
    }

    /// The scope whose settings for a pack hold here: the narrowest that has it, or else the project's.
    pub fn narrowest_scope(&self, pack: &str) -> Scope {
        let has_it = self
            .all_paths()
            .into_iter()
            .find(|paths| paths.locks(pack).is_some());
        has_it.map_or(Scope::Project, |paths| paths.scope)
    }

    /// A built-in pack as its hook would see things here, in the narrowest scope that has it.
    pub fn pack_context(&self, pack: &str) -> anyhow::Result<Context> {
        self.scoped_context(pack, self.hooked_scopes(pack)[0])
    }

    /// The scopes in which a pack's hook runs here, narrowest first; if in none, the project's.
    pub fn hooked_scopes(&self, pack: &str) -> Vec<Scope> {
        let mut scopes: Vec<_> = self.all_paths().iter().map(|it| it.scope).collect();
        scopes.retain(|scope| self.installed(*scope).lock.packs.contains_key(pack));
        scopes.extend(scopes.is_empty().then_some(Scope::Project));
        scopes
    }

    /// The packs whose hooks run here, in any of the user's scopes.
    pub fn installed_packs(&self) -> anyhow::Result<Vec<String>> {
        let mut packs = Vec::new();
        for paths in self.all_paths() {
            let lock = self.installed(paths.scope).paths.load_lock()?;
            packs.extend(lock.packs.keys().map(ToString::to_string));
        }
        Ok(packs)
    }

    pub fn has_pack(&self, pack: &str) -> anyhow::Result<bool> {
        Ok(self.installed_packs()?.iter().any(|it| it == pack))
    }

    fn installed(&self, scope: Scope) -> Installed {
        Installed::read(&self.home, scope, &hook_root(&self.cwd, scope, &self.home))
    }

    pub fn scoped_context(&self, pack: &str, scope: Scope) -> anyhow::Result<Context> {
        self.installed(scope).context(pack)
    }
}

/// The error for a pack that `project`'s scope does not have.
pub fn not_installed(app: &App, project: &Project, name: &PackName) -> anyhow::Error {
    let elsewhere = app
        .all_paths()
        .into_iter()
        .find(|paths| paths.locks(name.as_str()).is_some());
    let near = closest(
        name.as_str(),
        project.lock.packs.keys().map(PackName::as_str),
    );
    let hint = match (elsewhere, near) {
        (Some(paths), _) => format!("it is in {0} scope; pass --scope {0}", paths.name()),
        (None, Some(near)) if Builtin::named(name.as_str()).is_none() => {
            format!("did you mean `{near}`?")
        }
        _ => "`hookpack list` shows what is, and `hookpack install` adds a pack".to_owned(),
    };
    failure(
        format!("{name} is not installed in {} scope", project.paths.name()),
        hint,
    )
}
