//! What git knows of a tree.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::Context as _;

use super::files::{Hasher, MAX_TEXT_BYTES, slashed};
use super::{Change, Changes, Content, Snapshot};
use crate::git;

const STATUS: [&str; 8] = [
    "status",
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "--untracked-files=all",
    "--ignore-submodules=none",
];

/// The checkout that holds the project. One that ignores it, or that is the home folder, is none.
pub(super) fn top<'a>(root: &'a Path, home: &Path) -> Option<&'a Path> {
    let mut above = root
        .ancestors()
        .take_while(|dir| *dir == root || *dir != home);
    let top = above.find(|dir| dir.join(".git").exists())?;
    let ignores_root = || {
        let below = root.strip_prefix(top).unwrap_or(root);
        let question = ["check-ignore", "-q", "--no-index", "--"].map(Path::new);
        git::ask(top, question.into_iter().chain([below])).is_ok_and(|found| found.is_some())
    };
    (top == root || !ignores_root()).then_some(top)
}

fn path_of(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

fn content(mode: &[u8], id: &[u8]) -> Option<Content> {
    (mode != b"000000").then(|| Content {
        id: String::from_utf8_lossy(id).into_owned(),
        executable: cfg!(unix) && mode == b"100755",
    })
}

/// `None` if git is missing, or refuses the repository.
pub(super) fn snapshot(top: &Path, hasher: &mut Hasher) -> Option<Snapshot> {
    let status = git::ask(top, STATUS).ok()??;
    let mut head = None;
    let mut uncommitted = Changes::new();
    for record in status.split(|&byte| byte == 0) {
        let fields = |count| {
            record
                .splitn(count, |&byte| byte == b' ')
                .collect::<Vec<_>>()
        };
        let (path, before) = match record.first() {
            Some(b'#') => {
                if let [_, b"branch.oid", id] = fields(3)[..]
                    && id != b"(initial)"
                {
                    head = Some(String::from_utf8_lossy(id).into_owned());
                }
                continue;
            }
            Some(b'1') if let [_, _, _, mode, _, _, id, _, path] = fields(9)[..] => {
                (path, content(mode, id))
            }
            Some(b'u') if let [_, _, _, _, mode, _, _, _, id, _, path] = fields(11)[..] => {
                (path, content(mode, id))
            }
            Some(b'?') => (record.get(2..)?, None),
            _ => continue,
        };
        let path = path_of(path);
        let name = slashed(&path);
        if super::is_clients_own(&name) {
            continue;
        }
        let on_disk = top.join(path);
        let after = hasher
            .content(&on_disk)
            .or_else(|| nested(&on_disk, hasher));
        // A file taken out of the index is listed twice: as deleted, and then as untracked.
        uncommitted.entry(name).or_insert(Change { before, after });
    }
    Some(Snapshot::new(head, uncommitted))
}

/// A submodule or another checkout inside this one. A clean one goes by its commit, as in git.
fn nested(dir: &Path, hasher: &mut Hasher) -> Option<Content> {
    if dir.is_symlink() || !dir.join(".git").exists() {
        return None;
    }
    let inner = snapshot(dir, hasher)?;
    let commit = inner.head.filter(|_| inner.uncommitted.is_empty());
    Some(Content {
        id: commit.unwrap_or(inner.id),
        executable: false,
    })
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
        None => git::ask_text(top, ["hash-object", "-t", "tree", "--stdin"])?
            .context("not a repository"),
    };
    let (old, new) = (tree(old)?, tree(new)?);
    let listing = git::ask(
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
                before: content(old_mode, old_id),
                after: content(new_mode, new_id),
            };
            changes.insert(slashed(&path_of(path)), change);
        }
    }
    Ok(changes)
}

/// The text of each blob, unless git lacks it or it is too large.
pub(super) fn blobs(top: &Path, ids: &[&str]) -> anyhow::Result<Vec<Option<String>>> {
    let mut git = git::command(top);
    git.args(["cat-file", "--batch"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut child = git.spawn()?;
    let (mut input, output) = child
        .stdin
        .take()
        .zip(child.stdout.take())
        .context("no pipe to git")?;
    let mut output = BufReader::new(output);
    let mut read = |id: &&str| -> io::Result<Option<String>> {
        writeln!(input, "{id}")?;
        let mut header = String::new();
        output.read_line(&mut header)?;
        let Some(Ok(size)) = header.split_whitespace().nth(2).map(str::parse::<u64>) else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        let mut blob = output.by_ref().take(size);
        if size <= MAX_TEXT_BYTES {
            blob.read_to_end(&mut bytes)?;
        }
        io::copy(&mut blob, &mut io::sink())?;
        output.skip_until(b'\n')?;
        Ok((size <= MAX_TEXT_BYTES).then(|| String::from_utf8_lossy(&bytes).into_owned()))
    };
    let texts: io::Result<_> = ids.iter().map(&mut read).collect();
    drop((input, output));
    child.wait()?;
    Ok(texts?)
}
