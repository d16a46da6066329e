//! What every command starts from: the user's folders and the working directory.

use std::path::{Path, PathBuf};

use anyhow::Context as _;
use hookpack_packs::Context;
use hookpack_packs::protocol::{Home, Scope, hook_root};

use crate::hook::Installed;
use crate::project::Place;

pub struct App {
    pub home: Home,
    /// The process's working directory, after `-C`.
    pub cwd: PathBuf,
}

impl App {
    pub fn new(directory: Option<&Path>) -> anyhow::Result<Self> {
        if let Some(directory) = directory {
            std::env::set_current_dir(directory)
                .with_context(|| format!("cannot enter {}", directory.display()))?;
        }
        let cwd = std::env::current_dir().context("cannot read the working directory")?;
        Ok(Self {
            home: Home::from_env()?,
            cwd,
        })
    }

    /// The scope whose settings for a pack hold here: the narrowest that has it, or else the project's.
    pub fn narrowest_scope(&self, pack: &str) -> Scope {
        let has_it = Place::all_here(self)
            .into_iter()
            .find(|place| place.locks(pack).is_some());
        has_it.map_or(Scope::Project, |place| place.scope)
    }

    /// A built-in pack as its hook would see things here.
    pub fn pack_context(&self, pack: &str) -> anyhow::Result<Context> {
        self.scoped_context(pack, self.narrowest_scope(pack))
    }

    pub fn scoped_context(&self, pack: &str, scope: Scope) -> anyhow::Result<Context> {
        Installed::find(
            &self.home,
            scope,
            &hook_root(&self.cwd, scope, &self.home),
            pack,
        )
        .context()
    }
}
