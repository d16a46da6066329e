//! The rules that are decided by looking at the disk or at git, and so have no rule file.

use super::rulebook::Verdict;

pub(super) struct Check {
    pub name: &'static str,
    pub verdict: Verdict,
    /// Completes "it would ...", for the list of rules. A finding says more.
    pub would: &'static str,
    pub instead: &'static str,
}

pub(super) const ALL: [Check; 18] = [
    ORPHANS,
    VITAL,
    PROTECTED,
    DISK,
    DELETE,
    OVERWRITE,
    SETTINGS,
    DISCARD,
    CLEAN,
    STASH,
    COMMITS,
    HISTORY,
    REWRITE,
    REVEAL,
    LEAK,
    DESTROY,
    RUN_DOWNLOAD,
    UNREADABLE,
];

pub(super) const VITAL: Check = Check {
    name: "files.vital",
    verdict: Verdict::Deny,
    would: "delete, move or change the owner of `/`, the home folder or a system folder",
    instead: "name the exact folder that you mean, and write a variable as \"${NAME:?}\"",
};
pub(super) const PROTECTED: Check = Check {
    name: "files.protected",
    verdict: Verdict::Deny,
    would: "change one of your protected-paths",
    instead: "leave it as it is: the user has listed it in protected-paths",
};
pub(super) const DISK: Check = Check {
    name: "disk.overwrite",
    verdict: Verdict::Deny,
    would: "write over a disk",
    instead: "write to an image file",
};
pub(super) const DELETE: Check = Check {
    name: "files.delete",
    verdict: Verdict::Ask,
    would: "delete files that cannot be restored",
    instead: "delete only what can be rebuilt, and ask the user about the rest",
};
pub(super) const OVERWRITE: Check = Check {
    name: "files.overwrite",
    verdict: Verdict::Ask,
    would: "overwrite text that cannot be restored",
    instead: "append with >>, edit only the lines that you mean, or use a new name",
};
pub(super) const SETTINGS: Check = Check {
    name: "gates.files",
    verdict: Verdict::Ask,
    would: "change the files that keep the gates on",
    instead: "fix what the gate objects to; if the gate is wrong, tell the user",
};
pub(super) const DISCARD: Check = Check {
    name: "git.discard",
    verdict: Verdict::Ask,
    would: "discard uncommitted changes",
    instead: "undo your own edits one by one, and ask the user about any others",
};
pub(super) const CLEAN: Check = Check {
    name: "git.clean",
    verdict: Verdict::Ask,
    would: "delete files that git does not track",
    instead: "name the build folders to clean, and ask the user about the rest",
};
pub(super) const STASH: Check = Check {
    name: "git.drop-stash",
    verdict: Verdict::Ask,
    would: "drop stashed work",
    instead: "leave it, or keep it with `git stash branch NAME`",
};
pub(super) const COMMITS: Check = Check {
    name: "git.lose-commits",
    verdict: Verdict::Ask,
    would: "reset or delete the only branch that has a commit",
    instead: "push the commits first, or keep them with `git branch backup`",
};
pub(super) const HISTORY: Check = Check {
    name: "git.rewrite-history",
    verdict: Verdict::Ask,
    would: "rewrite every commit",
    instead: "do it in a fresh clone in the temp folder",
};
pub(super) const REWRITE: Check = Check {
    name: "git.rewrite-remote",
    verdict: Verdict::Deny,
    would: "rewrite or delete a shared branch on the remote",
    instead: "push to a new branch and open a pull request, or undo with `git revert`",
};
pub(super) const REVEAL: Check = Check {
    name: "secrets.read",
    verdict: Verdict::Ask,
    would: "print a key or a credential",
    instead: "read the example file, list only the names (`cut -d= -f1 FILE`), \
        or let the program that needs the secret load it",
};
pub(super) const LEAK: Check = Check {
    name: "secrets.leak",
    verdict: Verdict::Ask,
    would: "copy, upload or commit a key or a credential",
    instead: "leave the secret where it is, and pass on a template without the values",
};
pub(super) const DESTROY: Check = Check {
    name: "database.destroy",
    verdict: Verdict::Ask,
    would: "drop a table, or change every row of one",
    instead: "narrow it with a condition, take a dump first, or use a test database",
};
pub(super) const ORPHANS: Check = Check {
    name: "terraform.orphans",
    verdict: Verdict::Ask,
    would: "destroy resources that hold data and are missing from the configuration",
    instead: "run `terraform plan`, and show the user",
};
pub(super) const RUN_DOWNLOAD: Check = Check {
    name: "download.run",
    verdict: Verdict::Ask,
    would: "run code from the network that nobody has read",
    instead: "save it to a file and read it; run it in a later command if it is sound",
};
pub(super) const UNREADABLE: Check = Check {
    name: "guard.unreadable",
    verdict: Verdict::Ask,
    would: "run a command that the guard cannot follow",
    instead: "fix that cause, or split the command into smaller ones",
};
