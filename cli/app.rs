//! What every command starts from: the user's folders and the working directory.

use std::path::{Path, PathBuf};

use anyhow::Context as _;
use hookpack_packs::protocol::{Home, Scope, hook_root};
use hookpack_packs::{Builtin, ConfigFile, Context};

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

    /// A built-in pack as its hook would see things here, in the narrowest scope that has it.
    pub fn pack_context(&self, pack: &str) -> anyhow::Result<Context> {
        self.scoped_context(pack, Scope::Project)
    }

    pub fn scoped_context(&self, pack: &str, scope: Scope) -> anyhow::Result<Context> {
        let builtin = Builtin::named(pack).with_context(|| format!("no pack is named {pack}"))?;
        let root = hook_root(&self.cwd, &self.home);
        let path = scope.folder(&root, &self.home).join(scope.manifest_name());
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        Ok(Context::new(
            builtin,
            self.home.clone(),
            scope,
            root,
            ConfigFile::new(pack, path, text),
        ))
    }
}
