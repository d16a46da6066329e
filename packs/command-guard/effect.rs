//! What a call would do, in terms that no longer depend on how it was spelled.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use super::rulebook::{Rule, finds};

/// The git listing that stands for a patch: it names the files, and `--patch` marks it as more than a list.
pub(super) const PATCH: [&str; 3] = ["diff", "--patch", "--name-only"];

/// An effect, and the command that has it.
#[derive(Debug, Clone)]
pub(super) struct Step {
    pub effect: Effect,
    pub origin: Origin,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub(super) struct Origin {
    /// One simple command after expansion, cut short for display.
    pub command: Rc<str>,
    /// A variable that the command uses though nothing set it.
    pub unset: Option<Rc<str>>,
    /// Where the command stands, if not in the call itself.
    pub place: Option<Place>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Place {
    pub file: Rc<str>,
    pub line: Option<usize>,
    /// The command in the call that leads there.
    pub through: Rc<str>,
}

#[derive(Debug, Clone)]
pub(super) enum Effect {
    Delete {
        target: Target,
        recursive: bool,
    },
    Write {
        target: Target,
        change: Change,
    },
    /// What becomes of the source. The destination gets a `Write` of its own.
    Move {
        from: Target,
        to: Target,
    },
    Copy {
        from: Target,
        to: Target,
    },
    /// Listed files go into one folder, where each replaces any other of its name.
    Gather {
        from: Target,
        into: PathBuf,
    },
    Permissions {
        target: Target,
        recursive: bool,
        access: Access,
    },
    /// A file's text reaches the agent: all of it, or what a search finds.
    Reveal {
        target: Target,
        search: Option<Search>,
    },
    RevealVariable(String),
    /// A key, described in these words, is written into a file.
    StoreKey {
        file: PathBuf,
        key: String,
    },
    /// A file goes into an archive, a commit or a request.
    Send(Target),
    Git {
        dir: PathBuf,
        action: GitAction,
    },
    /// Statements reach a database, which is a file if there is a target.
    Query {
        text: String,
        database: Option<Target>,
    },
    RunDownload,
    /// Terraform destroys these resources, which its state has and its configuration lacks.
    Orphans(Vec<String>),
    /// A call that a rule file describes.
    Matched(Rule),
    /// The command cannot be followed, for this reason.
    Unreadable(String),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Target {
    /// An absolute path, with its links and `..` still in it.
    Local(PathBuf),
    /// A path on another machine or in a running container, of which only the name is known.
    Remote(String),
    Listed(Rc<Listing>),
}

#[derive(Debug, Clone)]
pub(super) enum Change {
    /// The agent has written the whole file out, as with the Write tool.
    Author(String),
    /// Other text takes the place of the file's, if known.
    Replace(Option<String>),
    /// A program's output takes its place.
    Generate,
    /// It is edited or added to, with this result if known.
    Amend(Option<String>),
}

#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Access {
    pub everyone_reads: bool,
    pub owner_cannot_read: bool,
    pub owner_cannot_run: bool,
}

#[derive(Debug, Default, Clone)]
pub(super) struct Search {
    /// A regular expression; empty for every line.
    pub pattern: String,
    /// The lines around a match are printed too.
    pub has_context: bool,
    /// Each further expression that a line must match, or must not.
    pub filters: Vec<(String, bool)>,
    /// It goes into folders, and there into hidden and ignored files too.
    pub descends: bool,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
}

/// Names that a command prints. They are only worked out if something harmful is done with them.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Listing {
    pub source: Source,
    /// Each expression that a name must match, or must not.
    pub filters: Vec<(String, bool)>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Source {
    Find(Find),
    /// A git command that only reads and prints a name on each line.
    Git {
        dir: PathBuf,
        args: Vec<String>,
    },
    /// A file with a name on each line, as seen from `dir`.
    Lines {
        file: PathBuf,
        dir: PathBuf,
    },
    Paths(Vec<PathBuf>),
    /// The folder of each name in another listing.
    Folders(Rc<Listing>),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Find {
    /// Each as written, which `-path` is matched against, and where it leads.
    pub roots: Vec<(String, PathBuf)>,
    pub min_depth: usize,
    pub max_depth: usize,
    pub test: Test,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Test {
    Name(String),
    Path(String),
    Regex(String),
    /// The file's text has a match for this expression.
    Holds(String),
    Folder,
    Link,
    Empty,
    /// Its size, or the time since it changed, lies in this range of bytes or seconds.
    Size(Range<u64>),
    Age(Range<u64>),
    /// This other folder has nothing at the same place.
    MissingFrom(PathBuf),
    Prune,
    /// An action, such as `-delete`: it gets the files for which evaluation comes this far.
    Acts,
    /// One that is not worked out, such as a file's owner, and so may hold or not.
    Maybe,
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
}

/// Paths here are absolute and may hold wildcards; none at all means the whole work tree.
#[derive(Debug, Clone)]
pub(super) enum GitAction {
    Stage {
        paths: Vec<PathBuf>,
        untracked: bool,
    },
    Unstage,
    /// A reset after which the work of the undone commits is only in the work tree.
    Uncommit {
        to: String,
    },
    Commit,
    Stash {
        paths: Vec<PathBuf>,
        untracked: bool,
    },
    /// `stash apply`, or `stash pop`, which also drops the entry.
    Unstash {
        drops: bool,
    },
    /// The number of the entry, or `None` for all of them.
    DropStash(Option<usize>),
    /// The branch is unknown after `checkout -` or `--detach`.
    Switch(Option<String>),
    /// A new branch or tag, or a push, keeps the current commits alive.
    Keep,
    /// So does a merge or a push of this branch.
    KeepBranch(String),
    /// The changes go into a patch file: the unstaged ones, or the staged ones too.
    SavePatch {
        staged: bool,
    },
    Discard(Discard),
    Clean(Clean),
    /// With no branch, the current one. An empty `to` deletes it.
    MoveBranch {
        branch: Option<String>,
        to: String,
    },
    DeleteBranches(Vec<Branch>),
    /// `rebase --onto`: the branch loses the commits that `upstream` has and `onto` lacks.
    Transplant {
        branch: Option<String>,
        upstream: String,
        onto: String,
    },
    /// The worktree goes, and with it any commits that are on no branch.
    RemoveWorktree,
    RewriteHistory,
    /// `HEAD` is the current branch, and `*` all of them.
    RewriteRemote {
        branch: Branch,
        deletes: bool,
    },
}

#[derive(Debug, Clone)]
pub(super) enum Branch {
    Named(String),
    Listed(Rc<Listing>),
}

#[derive(Debug, Default, Clone)]
pub(super) struct Discard {
    pub paths: Vec<Target>,
    pub spared: Vec<PathBuf>,
    /// Staged changes go too.
    pub staged: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Clean {
    pub paths: Vec<PathBuf>,
    pub folders: bool,
    pub untracked: bool,
    pub ignored: bool,
    pub spared: Vec<String>,
}

impl Test {
    pub fn not_hidden() -> Self {
        Self::Not(Box::new(Self::Path("*/.*".into())))
    }

    /// A test for any of these names; `None` if there are none.
    pub fn any_name(names: impl IntoIterator<Item = impl Into<String>>) -> Option<Self> {
        let tests: Vec<_> = names.into_iter().map(|it| Self::Name(it.into())).collect();
        (!tests.is_empty()).then_some(Self::Any(tests))
    }

    /// Whether it asks for empty files or for links, in which there is nothing to lose.
    pub fn wants_empty(&self) -> bool {
        match self {
            Self::All(tests) | Self::Any(tests) => tests.iter().any(Self::wants_empty),
            test => matches!(test, Self::Empty | Self::Link),
        }
    }

    pub fn reads_text(&self) -> bool {
        matches!(self, Self::All(tests) if tests.iter().any(|test| matches!(test, Self::Holds(_))))
    }

    /// The names that are asked for, as opposed to ruled out.
    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Name(name) => vec![name],
            Self::All(tests) if tests.contains(&Self::Prune) => Vec::new(),
            Self::All(tests) | Self::Any(tests) => {
                // A name after `-delete` comes too late to spare anything.
                let deciding = tests.iter().take_while(|test| **test != Self::Acts);
                deciding.flat_map(Self::names).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local(path) => path.display().fmt(f),
            Self::Remote(path) => write!(f, "{path} on another machine"),
            Self::Listed(_) => f.write_str("the files that another command lists"),
        }
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Delete { target, .. } => write!(f, "deletes {target}"),
            Self::Write {
                target,
                change: Change::Amend(_),
            } => write!(f, "changes {target}"),
            Self::Write { target, .. } => write!(f, "writes {target}"),
            Self::Move { from, to } => write!(f, "moves {from} to {to}"),
            Self::Copy { from, to } => write!(f, "copies {from} to {to}"),
            Self::Gather { from, into } => write!(f, "puts {from} in {}", into.display()),
            Self::Permissions { target, .. } => write!(f, "changes the permissions of {target}"),
            Self::Reveal { target, .. } => write!(f, "prints from {target}"),
            Self::RevealVariable(name) => write!(f, "prints ${name}"),
            Self::StoreKey { file, key } => write!(f, "puts {key} in {}", file.display()),
            Self::Orphans(resources) => write!(f, "destroys {}", resources.join(", ")),
            Self::Send(target) => write!(f, "uploads, packs or commits {target}"),
            Self::Git { dir, action } => write!(f, "{} in {}", action.summary(), dir.display()),
            Self::Query { .. } => f.write_str("sends statements to a database"),
            Self::RunDownload => f.write_str("runs code straight from the network"),
            Self::Matched(rule) => write!(f, "matches the rule {}", rule.name),
            Self::Unreadable(cause) => write!(f, "cannot be followed: {cause}"),
        }
    }
}

impl GitAction {
    pub fn move_branch(branch: Option<&str>, to: &str) -> Self {
        let (branch, to) = (branch.map(String::from), to.to_owned());
        Self::MoveBranch { branch, to }
    }

    /// Whether it loses nothing in any state, so that git need not be asked.
    pub fn only_keeps(&self) -> bool {
        !matches!(
            self,
            Self::DropStash(_)
                | Self::Discard(_)
                | Self::Clean(_)
                | Self::MoveBranch { .. }
                | Self::DeleteBranches(_)
                | Self::Transplant { .. }
                | Self::RemoveWorktree
                | Self::RewriteHistory
                | Self::RewriteRemote { .. }
        )
    }

    fn summary(&self) -> &'static str {
        match self {
            Self::Stage { .. } => "stages changes",
            Self::Unstage => "unstages changes",
            Self::Uncommit { .. } => "undoes commits and keeps their changes",
            Self::Commit => "commits",
            Self::SavePatch { .. } => "saves changes as a patch",
            Self::Stash { .. } => "stashes changes",
            Self::Unstash { .. } => "applies a stash",
            Self::DropStash(_) => "drops stashed work",
            Self::Switch(_) => "switches branch",
            Self::Keep | Self::KeepBranch(_) => "keeps commits under another name",
            Self::Discard(_) => "discards uncommitted changes",
            Self::Clean(_) => "deletes files that git does not track",
            Self::MoveBranch { .. } => "moves a branch",
            Self::DeleteBranches(_) => "deletes branches",
            Self::Transplant { .. } => "leaves commits out of a branch",
            Self::RemoveWorktree => "removes a worktree",
            Self::RewriteHistory => "rewrites every commit",
            Self::RewriteRemote { .. } => "rewrites a remote branch of the repository",
        }
    }
}

impl Search {
    /// Whether it prints this line, leaving aside the lines around a match.
    pub fn prints(&self, line: &str) -> bool {
        let passes = |(pattern, wanted): &(String, bool)| finds(pattern, line) == *wanted;
        finds(&self.pattern, line) && self.filters.iter().all(passes)
    }
}
