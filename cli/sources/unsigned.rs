//! Packs from a folder or a git repository. Nobody has signed them, so the lock pins their content.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context as _, ensure};
use hookpack_packs::internal::git::Git;
use hookpack_packs::protocol::Home;
use hookpack_registry::{Pack, PackName};

use super::Chosen;
use crate::output::failure;
use crate::project::ScopePaths;
use crate::project::location::Location;
use crate::project::lock::{Locked, Origin};
use crate::registries;

const DOWNLOAD_TIME: Duration = Duration::from_mins(5);

pub struct Unsigned<'a> {
    pub home: &'a Home,
    pub paths: &'a ScopePaths,
    pub offline: bool,
}

impl Unsigned<'_> {
    /// A folder as it is now, or a repository at the commit that `locked` pins, if it pins one.
    pub fn fetch(
        &self,
        location: &Location,
        locked: Option<(&PackName, &Locked)>,
    ) -> anyhow::Result<Chosen> {
        let locked = locked.filter(|(_, locked)| locked.origin.location() == Some(location));
        let pinned = locked.and_then(|(_, locked)| match &locked.origin {
            Origin::Unsigned { commit, sha256, .. } => Some((commit.as_deref()?, *sha256)),
            _ => None,
        });
        if let (Some(_), Some((name, locked))) = (pinned, locked)
            && let Ok(stored) = super::installed(self.home, name, locked)
        {
            return Ok(stored);
        }
        let (pack, commit) = match location {
            Location::Folder { path } => (Pack::from_dir(&self.paths.base().join(path))?, None),
            Location::Git { git, reference } => {
                ensure!(
                    !self.offline,
                    "{git} is not in the store, and --offline forbids fetching it"
                );
                let wanted = pinned.map(|(commit, _)| commit).or(reference.as_deref());
                let (pack, commit) = download(git, wanted.unwrap_or("HEAD"))?;
                (pack, Some(commit))
            }
        };
        let sha256 = registries::store(self.home).insert_unsigned(&pack)?;
        if pinned.is_some_and(|(_, digest)| digest != sha256) {
            return Err(failure(
                format!(
                    "the locked commit of {location}, does not have the files that the lock names"
                ),
                "restore the lock from git, or choose afresh with `hookpack upgrade`",
            ));
        }
        let origin = Origin::Unsigned {
            location: location.clone(),
            commit,
            sha256,
        };
        let was_locked = locked.is_some_and(|(_, locked)| locked.origin == origin);
        Ok(Chosen {
            pack,
            origin,
            was_locked,
        })
    }
}

/// The pack at the top of a repository, and the commit that `reference` names.
fn download(url: &str, reference: &str) -> anyhow::Result<(Pack, String)> {
    let scratch = tempfile::tempdir()?;
    let (repository, files) = (
        scratch.path().join("repository"),
        scratch.path().join("files"),
    );
    let git = |dir: &Path, args: &[&str]| {
        let git = Git {
            patience: DOWNLOAD_TIME,
            ..Git::new(dir)
        };
        anyhow::Ok(
            git.output(args)?
                .map(|out| String::from_utf8_lossy(&out).trim().to_owned()),
        )
    };
    git(
        scratch.path(),
        &[
            "clone",
            "--quiet",
            "--no-checkout",
            "--template=",
            "--",
            url,
            "repository",
        ],
    )?
    .ok_or_else(|| {
        failure(
            format!("git cannot clone {url}"),
            "try `git clone` on that address, which shows why",
        )
    })?;
    let resolve = |name: String| {
        git(
            &repository,
            &[
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                &format!("{name}^{{commit}}"),
            ],
        )
    };
    let commit = resolve(format!("origin/{reference}"))?.or(resolve(reference.to_owned())?);
    let commit = commit.ok_or_else(|| {
        failure(
            format!("{url} has no branch, tag or commit named {reference}"),
            "give one after a #, as in git+URL#v2",
        )
    })?;
    // The digest has to be the same on every machine, whatever its line ends.
    let check_out = [
        "-c",
        "core.autocrlf=false",
        "-c",
        "core.eol=lf",
        "worktree",
        "add",
        "--quiet",
        "--detach",
        "../files",
        &commit,
    ];
    git(&repository, &check_out)?
        .with_context(|| format!("git cannot check out {commit} of {url}"))?;
    let pack = Pack::from_dir(&files).with_context(|| format!("{url} holds no pack at its top"))?;
    Ok((pack, commit))
}

/// The folder that a pack was installed from, if it no longer holds that pack.
pub fn edited_folder<'a>(
    paths: &ScopePaths,
    origin: &'a Origin,
    installed: &Pack,
) -> Option<&'a str> {
    let Some(Location::Folder { path }) = origin.location() else {
        return None;
    };
    let now = Pack::from_dir(&paths.base().join(path));
    (!now.is_ok_and(|now| now.files() == installed.files())).then_some(path)
}
