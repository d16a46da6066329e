//! What git knows of a tree.

use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context as _;

use super::files::Hasher;
use super::{Blob, Change, Changes, Snapshot};
use crate::shared::agent::Agent;
use crate::shared::fs::slashed;
use crate::shared::git::{self, BlobKind, Checkout, Git, Hung, Status, path_of};

/// Listing a large tree takes git longer than its other answers.
const PATIENCE: Duration = Duration::from_secs(8);

/// The checkout that holds the project. One that ignores it is none.
pub(crate) fn top<'a>(root: &'a Path, home: &Path) -> Option<&'a Path> {
    let Checkout { top } = Checkout::of_project(root, home)?;
    let ignores_root = || {
        let below = root.strip_prefix(top).unwrap_or(root);
        let args = ["check-ignore", "-q", "--no-index", "--"].map(Path::new);
        git::output(top, args.into_iter().chain([below])).is_ok_and(|found| found.is_some())
    };
    (top == root || !ignores_root()).then_some(top)
}

/// Every file that is not as committed. A folder that is ignored whole is listed by its own name.
pub(crate) fn status(top: &Path) -> anyhow::Result<Option<Status>> {
    let git = Git {
        patience: PATIENCE,
        ..Git::new(top)
    };
    git.status(&[
        "--untracked-files=all",
        "--ignored=matching",
        "--ignore-submodules=none",
    ])
}

/// `None` if git is missing, or refuses the repository. An inner checkout's listing comes before the outer's.
pub(crate) fn snapshot(
    top: &Path,
    hasher: &mut Hasher,
    listings: &mut Vec<(PathBuf, Status)>,
) -> anyhow::Result<Option<Snapshot>> {
    let status = match status(top) {
        Ok(Some(status)) => status,
        Err(error) if error.is::<Hung>() => return Err(error),
        _ => return Ok(None),
    };
    let mut uncommitted = Changes::new();
    for file in status.files.iter().filter(|file| file.marks != *b"!!") {
        let name = slashed(&file.path);
        if Agent::writes_by_itself(&name) {
            continue;
        }
        let on_disk = top.join(&file.path);
        let (before, mut after) = (file.in_head.clone(), hasher.content(&on_disk));
        if after.is_none() && !on_disk.is_symlink() && Checkout::at(&on_disk).is_some() {
            after = snapshot(&on_disk, hasher, listings)?.map(as_nested);
        }
        // A file taken out of the index is listed twice: as deleted, and then as untracked.
        uncommitted.entry(name).or_insert(Change { before, after });
    }
    let head = status.head.clone();
    listings.push((top.to_owned(), status));
    Ok(Some(Snapshot::new(head, uncommitted)))
}

/// A submodule or another checkout inside this one. A clean one goes by its commit, as in git.
fn as_nested(inner: Snapshot) -> Blob {
    let commit = inner.head.filter(|_| inner.uncommitted.is_empty());
    Blob {
        id: commit.unwrap_or(inner.id),
        executable: false,
        kind: BlobKind::Checkout,
    }
}

/// What differs between two commits, where `None` is the empty tree.
pub(crate) fn committed_changes(
    top: &Path,
    old: Option<&str>,
    new: Option<&str>,
) -> anyhow::Result<Changes> {
    let changes = changes_by_path(top, old, new)?.into_iter();
    Ok(changes.map(|(path, it)| (slashed(&path), it)).collect())
}

/// The same, with each path byte for byte.
pub(crate) fn changes_by_path(
    top: &Path,
    old: Option<&str>,
    new: Option<&str>,
) -> anyhow::Result<Vec<(PathBuf, Change)>> {
    if old == new {
        return Ok(Vec::new());
    }
    let tree = |commit: Option<&str>| match commit {
        Some(commit) => Ok(commit.to_owned()),
        None => {
            git::text(top, ["hash-object", "-t", "tree", "--stdin"])?.context("not a repository")
        }
    };
    let (old, new) = (tree(old)?, tree(new)?);
    let listing = git::output(
        top,
        [
            "diff-tree",
            "-r",
            "-z",
            "--no-renames",
            "--ignore-submodules=none",
            &old,
            &new,
        ],
    )?;
    let listing = listing.with_context(|| format!("git cannot compare {old} with {new}"))?;
    let mut records = listing.split(|&byte| byte == 0);
    let mut changes = Vec::new();
    while let (Some([b':', record @ ..]), Some(path)) = (records.next(), records.next()) {
        let fields: Vec<_> = record.split(|&byte| byte == b' ').collect();
        if let [old_mode, new_mode, old_id, new_id, _] = fields[..] {
            let change = Change {
                before: Blob::listed(old_mode, old_id),
                after: Blob::listed(new_mode, new_id),
            };
            changes.push((path_of(path), change));
        }
    }
    Ok(changes)
}

/// Each blob, unless git lacks it.
pub(crate) fn blobs(top: &Path, ids: &[&str]) -> anyhow::Result<Vec<Option<Vec<u8>>>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let input = ids.join("\n") + "\n";
    let git = Git {
        input: input.as_bytes(),
        ..Git::new(top)
    };
    let output = git.output(["cat-file", "--batch"])?;
    let mut rest = output.as_deref().context("git refused")?;
    let read = |_| {
        let mut header = String::new();
        rest.read_line(&mut header)?;
        let Some(Ok(size)) = header.split_whitespace().nth(2).map(str::parse::<u64>) else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        rest.by_ref().take(size).read_to_end(&mut bytes)?;
        rest.skip_until(b'\n')?;
        Ok(Some(bytes))
    };
    ids.iter().map(read).collect()
}
