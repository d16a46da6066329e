//! The user's agreement to a pack's own code and placed files. No project file can give it.

mod review;

use std::collections::{BTreeMap, BTreeSet};

use hookpack_packs::internal::overrule::Overrules;
use hookpack_packs::protocol::{Home, Stored};
use hookpack_registry::{Digest, Pack, PackName, StoredPack};
use serde::{Deserialize, Serialize};

use crate::output;
use crate::project::ScopePaths;
use crate::project::lock::Origin;
use crate::prompt;
use crate::sources::{self, Chosen};
pub use review::describe;

/// Each release that the user has agreed to, by its archive's digest.
#[derive(Default, Serialize, Deserialize)]
struct Consents(BTreeMap<Digest, Permissions>);

impl Stored for Consents {
    const NAME: &'static str = "consents";
    const PRECIOUS: bool = true;
}

/// What a release does. A later one that does no more needs no new consent.
#[derive(Serialize, Deserialize)]
struct Permissions {
    /// Of its publisher, name, command, default settings and files.
    code: Digest,
    /// Each event, with its matcher.
    hooks: BTreeSet<(String, Option<String>)>,
}

impl Permissions {
    fn of(pack: &Pack, origin: &Origin) -> anyhow::Result<Self> {
        let manifest = pack.manifest();
        let code = pack.files().iter().filter(|(path, _)| is_code(pack, path));
        let code: Vec<_> = code
            .map(|(path, file)| (path, Digest::of(&file.bytes), file.executable))
            .collect();
        let placed: Vec<_> = pack
            .placed_files()
            .map(|(path, file)| (path, Digest::of(&file.bytes)))
            .collect();
        let all = (
            origin.key(),
            &manifest.name,
            manifest.default_command(),
            &manifest.config,
            code,
            placed,
        );
        let mut described = serde_json::to_vec(&all)?;
        for hook in manifest.hooks.iter().filter(|hook| hook.command.is_some()) {
            serde_json::to_writer(&mut described, &(&hook.event, &hook.matcher, &hook.command))?;
        }
        Ok(Self {
            code: Digest::of(&described),
            hooks: manifest
                .hooks
                .iter()
                .map(|hook| (hook.event.clone(), hook.matcher.clone()))
                .collect(),
        })
    }

    fn covers(&self, other: &Self) -> bool {
        self.code == other.code && self.hooks.is_superset(&other.hooks)
    }
}

/// Whether a file can change what the pack does. Its manifest is compared by meaning instead.
fn is_code(pack: &Pack, path: &str) -> bool {
    let is_run = || {
        pack.manifest()
            .commands()
            .flatten()
            .any(|word| word.contains(path))
    };
    !matches!(path, "pack.toml" | "README.md") || is_run()
}

/// The release of each pack that the user last installed, by scope's lock file.
#[derive(Default, Serialize, Deserialize)]
struct LastAgreed(BTreeMap<String, BTreeMap<PackName, Digest>>);

impl Stored for LastAgreed {
    const NAME: &'static str = "last-agreed";
}

/// Worktrees share their main checkout's key.
fn scope_key(home: &Home, paths: &ScopePaths) -> String {
    let project = Overrules {
        home,
        root: paths.base(),
    }
    .project();
    format!("{} {project}", paths.scope)
}

/// The release of a pack that the user last agreed to in this scope, if it is still in the store.
pub fn last_agreed(home: &Home, paths: &ScopePaths, pack: &str) -> Option<StoredPack> {
    let LastAgreed(all) = home.config().load().ok()?;
    sources::stored(home, pack, *all.get(&scope_key(home, paths))?.get(pack)?).ok()
}

pub fn is_given(home: &Home, release: Digest) -> anyhow::Result<bool> {
    Ok(home.config().load::<Consents>()?.0.contains_key(&release))
}

/// The releases of an install that the user has not yet agreed to.
pub struct Pending {
    releases: Vec<(Digest, Permissions)>,
    must_ask: bool,
    scope_key: String,
    installing: BTreeMap<PackName, Digest>,
}

impl Pending {
    /// Shows what each of them will do, unless an earlier release that did the same was agreed to.
    pub fn show(home: &Home, paths: &ScopePaths, packs: &[Chosen]) -> anyhow::Result<Self> {
        let (mut releases, mut must_ask) = (Vec::new(), false);
        let mut installing = BTreeMap::new();
        for Chosen { pack, origin, .. } in packs {
            let Some(sha256) = &origin.sha256() else {
                continue;
            };
            if pack.manifest().commands().next().is_none() && pack.placed_files().next().is_none() {
                continue;
            }
            let name = &pack.manifest().name;
            installing.insert(name.clone(), *sha256);
            let given = home.config().load::<Consents>()?.0;
            if given.contains_key(sha256) {
                continue;
            }
            let permissions = Permissions::of(pack, origin)?;
            if !given.values().any(|earlier| earlier.covers(&permissions)) {
                must_ask = true;
                output::status(
                    output::DOUBTFUL,
                    "Review",
                    format!(
                        "{name} {}{}",
                        pack.manifest().version,
                        origin
                            .location()
                            .map(|it| format!(" ({it})"))
                            .unwrap_or_default()
                    ),
                );
                describe(pack);
                let before = last_agreed(home, paths, name.as_str());
                review::show_code(
                    &sources::stored(home, name.as_str(), *sha256)?,
                    before.as_ref().map(StoredPack::pack),
                );
            }
            releases.push((*sha256, permissions));
        }
        Ok(Self {
            releases,
            must_ask,
            scope_key: scope_key(home, paths),
            installing,
        })
    }

    pub fn obtain(self, home: &Home, yes: bool) -> anyhow::Result<()> {
        let Self {
            releases,
            must_ask,
            scope_key,
            installing,
        } = self;
        if must_ask && !yes {
            prompt::confirm(
                "Allow this?",
                "a pack that runs its own code or places files needs your consent",
            )?;
        }
        if !releases.is_empty() {
            home.config()
                .update(|consents: &mut Consents| consents.0.extend(releases))?;
        }
        if !installing.is_empty() {
            home.config()
                .update(|LastAgreed(all)| all.entry(scope_key).or_default().extend(installing))?;
        }
        Ok(())
    }
}
