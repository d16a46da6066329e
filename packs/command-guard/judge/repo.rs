//! The state of a repository: what git says now, as the earlier commands of the call will leave it.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Judge, Judged};
use crate::command_guard::effect::GitAction;
use crate::command_guard::paths;
use crate::command_guard::rulebook::wildcard;
use crate::shared::fs::{real, slashed};
use crate::shared::git::{self, Git, checkout_top};

/// Git's answers so far, so that no question is asked twice.
#[derive(Default)]
pub(super) struct Repo {
    status: Option<Status>,
    unpushed: Option<Vec<String>>,
    stashes: Option<Vec<String>>,
}

struct Status {
    entries: Rc<Vec<Entry>>,
    /// How many of the call's git commands are reflected in the entries.
    replayed: usize,
    stashed: Vec<Vec<Entry>>,
}

/// A file that differs from the last commit, or a whole folder that git does not track.
#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub path: PathBuf,
    pub staged: bool,
    pub unstaged: bool,
    pub ignored: bool,
    pub conflicted: bool,
    /// The last commit does not have it.
    is_new: bool,
}

impl Entry {
    fn of(path: PathBuf, [index, tree]: [u8; 2]) -> Option<Self> {
        // A deletion holds nothing that could be lost.
        let holds_work = |mark| !matches!(mark, b'.' | b'?' | b'!' | b'D');
        (holds_work(index) || holds_work(tree) || matches!(index, b'?' | b'!')).then(|| Self {
            path,
            staged: holds_work(index),
            unstaged: holds_work(tree),
            ignored: index == b'!',
            conflicted: index == b'U' || tree == b'U' || [index, tree] == *b"AA",
            is_new: matches!(index, b'?' | b'A'),
        })
    }

    pub fn is_tracked(&self) -> bool {
        self.staged || self.unstaged
    }

    /// Whether git would take this entry to be meant by `pathspecs`.
    pub fn is_among(&self, pathspecs: &[PathBuf]) -> bool {
        let names = |spec: &PathBuf| {
            self.path.starts_with(spec) || wildcard(&slashed(spec), &slashed(&self.path))
        };
        pathspecs.is_empty() || pathspecs.iter().any(names)
    }
}

pub(super) fn resolved(pathspecs: &[PathBuf]) -> Vec<PathBuf> {
    pathspecs.iter().map(|spec| paths::entry(spec)).collect()
}

impl Status {
    fn read(root: &Path, tracked_only: bool) -> Judged<Self> {
        let others = if tracked_only {
            ["--ignored=no", "--untracked-files=no"]
        } else {
            ["--ignored=matching", "--untracked-files=normal"]
        };
        let status = Git::new(root).status(&others)?;
        let files = status.ok_or_else(|| refused(root))?.files;
        let entries = files
            .iter()
            .filter_map(|file| Entry::of(root.join(&file.path), file.marks));
        Ok(Self {
            entries: Rc::new(entries.collect()),
            replayed: 0,
            stashed: Vec::new(),
        })
    }

    fn replay(&mut self, action: &GitAction) {
        let entries = Rc::make_mut(&mut self.entries);
        let chosen = |paths: &[PathBuf], untracked: bool| {
            let paths = resolved(paths);
            move |entry: &Entry| {
                !entry.ignored && (untracked || entry.is_tracked()) && entry.is_among(&paths)
            }
        };
        match action {
            GitAction::Stage { paths, untracked } => {
                let is_chosen = chosen(paths, *untracked);
                for entry in entries.iter_mut().filter(|entry| is_chosen(entry)) {
                    (entry.staged, entry.unstaged) = (true, false);
                }
            }
            GitAction::Unstage => {
                for entry in entries.iter_mut().filter(|entry| entry.staged) {
                    (entry.staged, entry.unstaged) = (false, !entry.is_new);
                }
            }
            GitAction::Commit => {
                entries.retain(|entry| entry.unstaged || !entry.staged);
                for entry in entries {
                    entry.staged = false;
                }
            }
            GitAction::Stash { paths, untracked } => {
                let is_chosen = chosen(paths, *untracked);
                self.stashed
                    .push(entries.extract_if(.., |entry| is_chosen(entry)).collect());
            }
            GitAction::SavePatch { staged } => {
                entries.retain(|entry| !entry.is_tracked() || (entry.staged && !staged));
                for entry in entries {
                    entry.unstaged = false;
                }
            }
            GitAction::Unstash { .. } => entries.extend(self.stashed.pop().unwrap_or_default()),
            _ => {}
        }
    }
}

/// Git failed at a question that it answers in any sound repository.
fn refused(root: &Path) -> anyhow::Error {
    anyhow::anyhow!(
        "git refuses to read {}, so what would be lost there is unknown; `git status` shows why",
        root.display()
    )
}

fn lines(root: &Path, args: &[&str]) -> Judged<Vec<String>> {
    let text = git::text(root, args)?.ok_or_else(|| refused(root))?;
    Ok(text.lines().map(String::from).collect())
}

/// The commits that `revisions` select, as `hash subject`.
pub(super) fn commits(root: &Path, revisions: &[&str]) -> Judged<Vec<String>> {
    lines(
        root,
        &[
            &[
                "log",
                "--no-show-signature",
                "--format=%h %s",
                "--max-count=200",
            ],
            revisions,
            &["--"],
        ]
        .concat(),
    )
}

/// Whether the changes that the diff `made` shows are in files which the diff `missing` finds alike.
pub(super) fn is_contained(root: &Path, made: &[&str], missing: &[&str]) -> Judged<bool> {
    let names = |sides: &[&str]| {
        let args = [&["diff", "--no-renames", "--name-only"], sides, &["--"]].concat();
        // Histories with no common commit have no such diff, and so nothing is contained.
        git::ask_text(root, args)
    };
    let Some(made) = names(made)?.filter(|it| !it.is_empty()) else {
        return Ok(false);
    };
    let made: std::collections::BTreeSet<_> = made.lines().collect();
    Ok(names(missing)?.is_some_and(|it| !it.lines().any(|name| made.contains(name))))
}

fn is_in(dir: &Path, root: &Path) -> bool {
    checkout_top(&real(dir)) == Some(root)
}

impl Judge<'_> {
    /// The call's earlier git commands in this repository.
    pub(super) fn earlier(&self, root: &Path) -> Vec<&GitAction> {
        self.history
            .iter()
            .filter(|(dir, _)| is_in(dir, root))
            .map(|(_, action)| action)
            .collect()
    }

    pub(super) fn entries(&mut self, root: &Path) -> Judged<Rc<Vec<Entry>>> {
        let status = match &mut self.repos.entry(root.to_owned()).or_default().status {
            Some(status) => status,
            unread => unread.insert(Status::read(root, self.tracked_only)?),
        };
        for (_, action) in self.history[status.replayed..]
            .iter()
            .filter(|(dir, _)| is_in(dir, root))
        {
            status.replay(action);
        }
        status.replayed = self.history.len();
        Ok(status.entries.clone())
    }

    /// What the call itself has stashed and not taken out again, the latest last.
    pub(super) fn newly_stashed(&mut self, root: &Path) -> Judged<Vec<Vec<Entry>>> {
        self.entries(root)?;
        let status = self.repos.get(root).and_then(|repo| repo.status.as_ref());
        Ok(status
            .map(|status| status.stashed.clone())
            .unwrap_or_default())
    }

    /// The commits on local branches that no remote has.
    pub(super) fn unpushed(&mut self, root: &Path) -> Judged<Vec<String>> {
        match &mut self.repos.entry(root.to_owned()).or_default().unpushed {
            Some(known) => Ok(known.clone()),
            unread => Ok(unread
                .insert(commits(root, &["--branches", "--not", "--remotes"])?)
                .clone()),
        }
    }

    pub(super) fn stashes(&mut self, root: &Path) -> Judged<Vec<String>> {
        match &mut self.repos.entry(root.to_owned()).or_default().stashes {
            Some(known) => Ok(known.clone()),
            unread => Ok(unread
                .insert(lines(root, &["stash", "list", "--format=%gs"])?)
                .clone()),
        }
    }
}

/// The branches that a push or a reset has to know about.
#[derive(Default)]
pub(super) struct Branches {
    /// Each local branch, with the name on the remote that a bare `git push` sends it to.
    pub local: Vec<(String, String)>,
    /// The default branch of each remote.
    pub defaults: Vec<String>,
}

impl Branches {
    pub fn read(root: &Path) -> Judged<Self> {
        let format = "--format=%(refname)\t%(push:lstrip=3)\t%(symref:lstrip=3)";
        let mut branches = Self::default();
        for line in lines(
            root,
            &["for-each-ref", format, "refs/heads", "refs/remotes/*/HEAD"],
        )? {
            let mut fields = line.split('\t');
            let [reference, pushed_to, default] =
                std::array::from_fn(|_| fields.next().unwrap_or_default());
            let Some(name) = reference.strip_prefix("refs/heads/") else {
                branches.defaults.push(default.to_owned());
                continue;
            };

            let pushed_to = if pushed_to.is_empty() {
                name
            } else {
                pushed_to
            };
            branches.local.push((name.to_owned(), pushed_to.to_owned()));
        }
        Ok(branches)
    }
}
