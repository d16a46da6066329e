//! Where packs come from, and choosing one version of each.

mod offer;
mod resolve;
mod source;
mod unsigned;

use std::sync::LazyLock;

use hookpack_packs::Builtin;
use hookpack_packs::protocol::Home;
use hookpack_registry::{Digest, Pack, PackFile, PackManifest, PackName, Run, StoredPack};
use semver::{Version, VersionReq};

pub use offer::Offer;
pub use resolve::{Policy, Want, resolve};
pub use source::{Source, Sources};
pub use unsigned::{Unsigned, edited_folder};

use crate::output::failure;
use crate::project::lock::{Locked, Origin};
use crate::registries;

pub static HOOKPACK_VERSION: LazyLock<Version> = LazyLock::new(|| {
    env!("CARGO_PKG_VERSION")
        .parse()
        .expect("cargo checks the version")
});

/// A pack that may be installed: built in, verified against its registry's key, or unsigned.
pub struct Chosen {
    pub pack: Pack,
    pub origin: Origin,
    /// The lock decided, rather than a fresh choice.
    pub was_locked: bool,
}

impl Chosen {
    pub fn name(&self) -> &PackName {
        &self.pack.manifest().name
    }

    /// Whether it is verify-gate itself, from any source, rather than a script of that name.
    pub fn is_verify_gate(&self) -> bool {
        code_of(self.pack.manifest()).is_some_and(|code| code.name() == "verify-gate")
    }
}

pub fn builtin_pack(builtin: &Builtin) -> Pack {
    let file = |(path, text): (&str, &str)| {
        (
            path.to_owned(),
            PackFile {
                bytes: text.into(),
                executable: false,
            },
        )
    };
    Pack::from_files(builtin.files().map(file).collect()).expect("the built-in packs are valid")
}

fn builtin_at_least(name: &PackName, minimum: &Version) -> anyhow::Result<Pack> {
    let has = match Builtin::named(name.as_str()).map(builtin_pack) {
        Some(pack) if pack.manifest().version >= *minimum => return Ok(pack),
        Some(pack) => format!("{} is", pack.manifest().version),
        None => "it is not".to_owned(),
    };
    Err(failure(
        format!(
            "this hookpack is too old: the lock needs {name} {minimum} or later, and {has} built in"
        ),
        "upgrade hookpack",
    ))
}

/// A locked release from the store, with every file checked.
pub fn stored(home: &Home, name: &str, sha256: Digest) -> anyhow::Result<StoredPack> {
    let fix = "run `hookpack install` to fetch it";
    match registries::store(home).open(sha256) {
        Ok(Some(stored)) if stored.pack().manifest().name.as_str() == name => Ok(stored),
        Ok(_) => Err(failure(
            format!("the files of {name} are missing from the store"),
            fix,
        )),
        Err(error) => Err(failure(
            format!("the files of {name} no longer match the lock: {error}"),
            format!("{fix} again"),
        )),
    }
}

/// A locked pack from what is already on this machine.
pub fn installed(home: &Home, name: &PackName, locked: &Locked) -> anyhow::Result<Chosen> {
    let pack = match locked.origin.sha256() {
        None => builtin_at_least(name, &locked.version)?,
        Some(sha256) => stored(home, name.as_str(), sha256)?.pack().clone(),
    };
    Ok(Chosen {
        pack,
        origin: locked.origin.clone(),
        was_locked: true,
    })
}

fn needs_newer(name: &PackName, version: &Version, requires: &VersionReq) -> String {
    format!(
        "{name} {version} needs hookpack {requires}, and this is {}",
        *HOOKPACK_VERSION
    )
}

/// The code in this binary that a pack runs, if that is what it runs.
pub fn code_of(pack: &PackManifest) -> Option<&'static Builtin> {
    match &pack.run {
        Some(Run::Builtin(name)) => Builtin::named(name.as_str()),
        _ => None,
    }
}
