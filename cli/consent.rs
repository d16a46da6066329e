//! The user's agreement to a registry pack's own code and placed files. No project file can give it.

use std::collections::{BTreeMap, BTreeSet};

use hookpack_packs::protocol::{Home, Stored};
use hookpack_registry::{Digest, Pack, PublicKey, Run};
use serde::{Deserialize, Serialize};

use crate::output;
use crate::project::lock::Origin;
use crate::prompt;
use crate::sources::Chosen;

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
    fn of(pack: &Pack, key: &PublicKey) -> anyhow::Result<Self> {
        let manifest = pack.manifest();
        let is_run = |path: &str| {
            command_of(pack)
                .unwrap_or_default()
                .iter()
                .any(|word| word.contains(path))
        };
        let code = pack.files().iter().filter(|(path, _)| {
            !matches!(path.as_str(), "pack.toml" | "README.md") || is_run(path)
        });
        let code: Vec<_> = code
            .map(|(path, file)| (path, Digest::of(&file.bytes), file.executable))
            .collect();
        let placed: Vec<_> = pack
            .placed_files()
            .map(|(path, file)| (path, Digest::of(&file.bytes)))
            .collect();
        let all = (
            key,
            &manifest.name,
            command_of(pack),
            &manifest.config,
            code,
            placed,
        );
        Ok(Self {
            code: Digest::of(&serde_json::to_vec(&all)?),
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

pub fn command_of(pack: &Pack) -> Option<&[String]> {
    match &pack.manifest().run {
        Some(Run::Command(command)) => Some(command),
        _ => None,
    }
}

pub fn is_given(home: &Home, release: Digest) -> anyhow::Result<bool> {
    Ok(home.config().load::<Consents>()?.0.contains_key(&release))
}

/// The releases of an install that the user has not yet agreed to.
pub struct Pending {
    releases: Vec<(Digest, Permissions)>,
    must_ask: bool,
}

impl Pending {
    /// Shows what each of them will do, unless an earlier release that did the same was agreed to.
    pub fn show(home: &Home, packs: &[Chosen]) -> anyhow::Result<Self> {
        let (mut releases, mut must_ask) = (Vec::new(), false);
        for Chosen { pack, origin, .. } in packs {
            let Origin::Registry { key, sha256 } = origin else {
                continue;
            };
            if command_of(pack).is_none() && pack.placed_files().next().is_none() {
                continue;
            }
            let given = home.config().load::<Consents>()?.0;
            if given.contains_key(sha256) {
                continue;
            }
            let permissions = Permissions::of(pack, key)?;
            if !given.values().any(|earlier| earlier.covers(&permissions)) {
                must_ask = true;
                output::status(
                    output::DOUBTFUL,
                    "Review",
                    format!("{} {}", pack.manifest().name, pack.manifest().version),
                );
                describe(pack);
            }
            releases.push((*sha256, permissions));
        }
        Ok(Self { releases, must_ask })
    }

    pub fn obtain(self, home: &Home, yes: bool) -> anyhow::Result<()> {
        let Self { releases, must_ask } = self;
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
        Ok(())
    }
}

/// Prints what a pack runs, when, and what it places.
pub fn describe(pack: &Pack) {
    if let Some(command) = command_of(pack) {
        output::detail(
            "runs",
            shlex::try_join(command.iter().map(String::as_str)).unwrap_or_default(),
        );
    }
    for hook in &pack.manifest().hooks {
        let matcher = hook.matcher.as_ref().map(|matcher| format!(" ({matcher})"));
        output::detail(
            "on",
            format!("{}{}", hook.event, matcher.unwrap_or_default()),
        );
    }
    for (path, _) in pack.placed_files() {
        output::detail("places", format!(".claude/{path}"));
    }
}
