//! HEAD's reflog, and what each line of it did. Only the reflog tells a commit made from one pulled.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::Context as _;

use super::Checkout;

/// What a merge from elsewhere is called: it is a pull by other words.
const REMOTES: [&str; 4] = ["origin", "upstream", "FETCH_HEAD", "@{u"];

fn path(top: &Path) -> PathBuf {
    Checkout { top }.git_dir().join("logs/HEAD")
}

/// The reflog, oldest line first, from the offset that `start` picks given its length.
pub(crate) fn read(top: &Path, start: impl Fn(u64) -> u64) -> anyhow::Result<String> {
    let path = path(top);
    let text = match File::open(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            read_end(io::Cursor::new(from_tables(top)?), start)
        }
        file => file.and_then(|file| read_end(file, start)),
    };
    text.with_context(|| format!("cannot read {}", path.display()))
}

fn read_end(mut log: impl Read + Seek, start: impl Fn(u64) -> u64) -> io::Result<String> {
    let length = log.seek(SeekFrom::End(0))?;
    log.seek(SeekFrom::Start(start(length)))?;
    let mut bytes = Vec::new();
    log.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The reftable format is git's to read. Its answer is laid out as `logs/HEAD` would be.
fn from_tables(top: &Path) -> anyhow::Result<String> {
    let git_dir = Checkout { top }.git_dir();
    if !git_dir.join("reftable").exists() {
        return Ok(String::new());
    }
    let args = "log --walk-reflogs --no-show-signature --date=unix --format=%H%x09%gd%x09%gs";
    let answer = super::text(top, args.split(' '))?.unwrap_or_default();
    let mut old = "0";
    let lines = answer.lines().rev().filter_map(|line| {
        let (new, rest) = line.split_once("\tHEAD@{")?;
        let (time, message) = rest.split_once('}')?;
        let old = std::mem::replace(&mut old, new);
        Some(format!("{old} {new} {time} +0000{message}\n"))
    });
    Ok(lines.collect())
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Move<'a> {
    pub old: &'a str,
    pub new: &'a str,
    /// Seconds since 1970.
    pub at: i64,
    pub kind: MoveKind,
    /// Such as `commit` or `merge topic`.
    pub action: &'a str,
    pub subject: &'a str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum MoveKind {
    Committed,
    Amended,
    Rebased,
    Reset,
    /// HEAD went to commits that were already there, or to a merge of pulled ones.
    Other,
}

impl<'a> Move<'a> {
    /// Reads `OLD NEW NAME <EMAIL> TIME ZONE`, a tab, and `ACTION: SUBJECT`.
    pub(crate) fn parse(line: &'a str) -> Option<Self> {
        let (fields, message) = line.split_once('\t')?;
        let (action, mut subject) = message.split_once(": ")?;
        let mut fields = fields.split(' ');
        let kind = match action {
            "commit (amend)" => MoveKind::Amended,
            "reset" => MoveKind::Reset,
            "cherry-pick" if subject == "fast-forward" => MoveKind::Other,
            "commit (merge)" if is_pull(subject) => MoveKind::Other,
            "am" | "cherry-pick" | "commit" | "revert" => MoveKind::Committed,
            _ if action.starts_with("commit (") => MoveKind::Committed,
            _ if action.ends_with("(pick)") || action.ends_with("(continue)") => MoveKind::Rebased,
            _ if is_own_merge(action, subject) => {
                subject = action;
                MoveKind::Committed
            }
            _ => MoveKind::Other,
        };
        Some(Self {
            old: fields.next()?,
            new: fields.next()?,
            at: fields.nth_back(1)?.parse().ok()?,
            kind,
            action,
            subject,
        })
    }
}

fn is_pull(subject: &str) -> bool {
    subject.starts_with("Merge remote-tracking") || subject.contains("' of ")
}

fn is_own_merge(action: &str, outcome: &str) -> bool {
    let is_local = |branch: &str| !REMOTES.iter().any(|remote| branch.contains(remote));
    outcome.starts_with("Merge made") && action.strip_prefix("merge ").is_some_and(is_local)
}

#[cfg(test)]
mod tests {
    use super::MoveKind::{Amended, Committed, Other, Rebased};
    use super::*;

    #[test]
    fn only_work_done_here_counts_as_a_commit() {
        for (message, kind) in [
            ("commit (initial): Start", Committed),
            ("commit: fix: a colon", Committed),
            ("commit (amend): Again", Amended),
            ("revert: Revert \"x\"", Committed),
            ("merge topic: Merge made by the 'ort' strategy.", Committed),
            ("pull --rebase (pick): Mine", Rebased),
            ("merge topic: Fast-forward", Other),
            (
                "merge origin/main: Merge made by the 'ort' strategy.",
                Other,
            ),
            ("pull: Merge made by the 'ort' strategy.", Other),
            ("commit (merge): Merge branch 'main' of ../remote", Other),
            ("checkout: moving from main to commit", Other),
        ] {
            let line = format!("a b Some One <one@example.com> 17 +0100\t{message}");
            let found = Move::parse(&line).unwrap();
            assert_eq!(
                (found.old, found.new, found.at, found.kind),
                ("a", "b", 17, kind),
                "{message}"
            );
        }
    }
}
