//! A scope's packs as a hook finds them: with one read of the manifest and one of the lock.

use std::path::{Path, PathBuf};

use hookpack_packs::internal::git::Checkout;
use hookpack_packs::protocol::{Home, Scope, project_root};
use hookpack_packs::{Builtin, ConfigFile, Context};
use hookpack_registry::StoredPack;

use crate::output::{failure, in_full};
use crate::project::ScopePaths;
use crate::project::lock::Lock;
use crate::project::manifest::Manifest;
use crate::{consent, sources, usable_manifest};

pub struct Installed {
    pub home: Home,
    /// The project that the agent is in.
    pub root: PathBuf,
    /// Where the manifest and the lock are, which need not be `root`.
    pub paths: ScopePaths,
    pub manifest: Manifest,
    pub lock: Lock,
    manifest_text: String,
    /// What is wrong in those two files. None of it switches a built-in pack off.
    pub faults: Vec<String>,
    /// Why the manifest cannot be read as it stands. That keeps a session from being clean.
    pub broken_manifest: Option<String>,
}

/// What runs for a pack.
#[expect(
    clippy::large_enum_variant,
    reason = "there is one for each pack of an event"
)]
pub enum Code {
    /// With the release that its data comes from, if that is not the embedded one.
    Builtin(Context, Option<StoredPack>),
    /// With the reason, if this is not the release that the project now has.
    Script(StoredPack, Option<String>),
}

impl Installed {
    pub fn read(home: &Home, scope: Scope, root: &Path) -> Self {
        let mut paths = ScopePaths::new(scope, root, home);
        if scope != Scope::User && !paths.manifest_path().exists() {
            // A worktree lacks the files that are not committed.
            let start = home.start_dir().map(|start| project_root(start, home));
            let main =
                Checkout::in_main_checkout(start.as_deref().unwrap_or(root), home.user_dir());
            let elsewhere = start.into_iter().chain([main]);
            let mut elsewhere = elsewhere.map(|root| ScopePaths::new(scope, &root, home));
            paths = elsewhere
                .find(|it| it.manifest_path().exists())
                .unwrap_or(paths);
        }
        let (manifest, manifest_text, broken_manifest) = usable_manifest::read(&paths);
        let mut faults = Vec::from_iter(broken_manifest.clone());
        let lock = paths
            .load_lock()
            .map_err(|error| faults.push(format!("{error:#}")));
        faults.extend(manifest.warnings.iter().cloned());
        Self {
            home: home.clone(),
            root: root.to_owned(),
            paths,
            manifest,
            lock: lock.unwrap_or_default(),
            manifest_text,
            faults,
            broken_manifest,
        }
    }

    pub fn config(&self, pack: &str) -> ConfigFile {
        ConfigFile::new(pack, self.paths.manifest_path(), self.manifest_text.clone())
    }

    /// Whether the manifest asks for the pack, or has settings for it.
    pub fn mentions(&self, pack: &str) -> bool {
        self.manifest_text.contains(pack)
    }

    /// The surroundings for a pack whose code is built in.
    pub fn context(&self, pack: &str) -> anyhow::Result<Context> {
        match self.code(pack)? {
            Code::Builtin(context, _) => Ok(context),
            Code::Script(..) => Err(failure(
                format!("{pack} is a script here, and not the built-in pack of that name"),
                "`hookpack list` shows where it comes from",
            )),
        }
    }

    pub fn code(&self, pack: &str) -> anyhow::Result<Code> {
        let locked = self.lock.packs.get(pack);
        let mut faults = self.faults.clone();
        let mut release = None;
        if let Some((origin, sha256)) =
            locked.and_then(|it| Some((&it.origin, it.origin.sha256()?)))
        {
            let is_script =
                |stored: &StoredPack| stored.pack().manifest().commands().next().is_some();
            let still_runs = |why: String| {
                Some(format!(
                    "{why}, so the code that you agreed to still runs. Review the new code with `hookpack install{}`.",
                    self.paths.flag()
                ))
            };
            let stored = sources::stored(&self.home, pack, sha256);
            if (stored.is_err() || !consent::is_given(&self.home, sha256)?)
                && let Some(agreed) = consent::last_agreed(&self.home, &self.paths, pack)
                && is_script(&agreed)
                && agreed.sha256() != sha256
            {
                return Ok(Code::Script(
                    agreed,
                    still_runs(format!("The project has changed its pack {pack}")),
                ));
            }
            match stored {
                Ok(stored) if is_script(&stored) => {
                    let edited = sources::edited_folder(&self.paths, origin, stored.pack());
                    let notice = edited.and_then(|path| still_runs(format!("{path} has changed")));
                    return Ok(Code::Script(stored, notice));
                }
                Ok(stored) => release = Some(stored),
                Err(error) if Builtin::named(pack).is_none() => return Err(error),
                Err(error) => {
                    faults.push(format!(
                        "{}. The built-in copy is used instead",
                        in_full(&error)
                    ));
                }
            }
        }
        let builtin = match &release {
            Some(stored) => sources::code_of(stored.pack().manifest()),
            None => Builtin::named(pack),
        };
        let builtin = builtin.ok_or_else(|| match (faults.first(), locked) {
            (Some(fault), _) => anyhow::anyhow!("{fault}"),
            (None, Some(_)) => failure("this hookpack is too old to have it", "upgrade hookpack"),
            (None, None) => failure(
                format!(
                    "it is neither built in nor in {}",
                    self.paths.lock_path().display()
                ),
                "run `hookpack doctor`",
            ),
        })?;
        let (config, scope) = (self.config(pack).with_faults(faults), self.paths.scope);
        let mut context =
            Context::new(builtin, self.home.clone(), scope, self.root.clone(), config);
        if let Some(stored) = &release {
            context = context.with_release(stored.folder().to_owned());
        }
        Ok(Code::Builtin(context, release))
    }
}
