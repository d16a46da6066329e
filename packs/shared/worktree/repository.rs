//! What git knows of a tree.

use std::io::{BufRead, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::Context as _;

use super::files::{Hasher, MAX_TEXT_BYTES};
use super::{Blob, Change, Changes, Snapshot};
use crate::shared::agent::Agent;
use crate::shared::fs::slashed;
use crate::shared::git::{self, Checkout, Git, Hung, path_of};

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

/// `None` if git is missing, or refuses the repository.
pub(crate) fn snapshot(top: &Path, hasher: &mut Hasher) -> anyhow::Result<Option<Snapshot>> {
    let git = Git {
        patience: PATIENCE,
        ..Git::new(top)
    };
    let status = match git.status(&["--untracked-files=all", "--ignore-submodules=none"]) {
        Ok(Some(status)) => status,
        Err(error) if error.is::<Hung>() => return Err(error),
        _ => return Ok(None),
    };
    let mut uncommitted = Changes::new();
    for file in status.files {
        let name = slashed(&file.path);
        if Agent::writes_by_itself(&name) {
            continue;
        }
        let on_disk = top.join(file.path);
        let (before, mut after) = (file.in_head, hasher.content(&on_disk));
        if after.is_none() && !on_disk.is_symlink() && Checkout::at(&on_disk).is_some() {
            after = snapshot(&on_disk, hasher)?.map(as_nested);
        }
        // A file taken out of the index is listed twice: as deleted, and then as untracked.
        uncommitted.entry(name).or_insert(Change { before, after });
    }
    Ok(Some(Snapshot::new(status.head, uncommitted)))
}

/// A submodule or another checkout inside this one. A clean one goes by its commit, as in git.
fn as_nested(inner: Snapshot) -> Blob {
    let commit = inner.head.filter(|_| inner.uncommitted.is_empty());
    Blob {
        id: commit.unwrap_or(inner.id),
        executable: false,
    }
}

/// What differs between two commits, where `None` is the empty tree.
pub(crate) fn committed_changes(
    top: &Path,
    old: Option<&str>,
    new: Option<&str>,
) -> anyhow::Result<Changes> {
    if old == new {
        return Ok(Changes::new());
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
    let mut changes = Changes::new();
    while let (Some([b':', record @ ..]), Some(path)) = (records.next(), records.next()) {
        let fields: Vec<_> = record.split(|&byte| byte == b' ').collect();
        if let [old_mode, new_mode, old_id, new_id, _] = fields[..] {
            let change = Change {
                before: Blob::listed(old_mode, old_id),
                after: Blob::listed(new_mode, new_id),
            };
            changes.insert(slashed(&path_of(path)), change);
        }
    }
    Ok(changes)
}

/// The text of each blob, unless git lacks it or it is too large.
pub(crate) fn blobs(top: &Path, ids: &[&str]) -> anyhow::Result<Vec<Option<String>>> {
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
        Ok((size <= MAX_TEXT_BYTES).then(|| String::from_utf8_lossy(&bytes).into_owned()))
    };
    ids.iter().map(read).collect()
}
