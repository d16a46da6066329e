//! What a git command would lose: uncommitted work, stashes, commits, or a shared branch.

use std::path::{Path, PathBuf};

use super::git_files::is_level;
use super::listing::git_lines;
use super::loss::{Kind, Loss};
use super::repo::{Branches, Entry, commits, is_contained, resolved};
use super::{Judge, Judged};
use crate::command_guard::checks::{CLEAN, COMMITS, DISCARD, HISTORY, REWRITE, STASH};
use crate::command_guard::effect::{Branch, Clean, Discard, GitAction};
use crate::command_guard::rulebook::wildcard;
use crate::shared::fs::{real, slashed};
use crate::shared::git::{self, Checkout, checkout_top};

fn names(branch: &Branch) -> Judged<Vec<String>> {
    match branch {
        Branch::Named(name) => Ok(vec![name.clone()]),
        Branch::Listed(listing) => git_lines(listing),
    }
}

impl Judge<'_> {
    pub(super) fn git(&mut self, dir: &Path, action: &GitAction) -> Judged {
        if action.only_keeps() {
            return Ok(());
        }
        let dir = real(dir);
        let root = checkout_top(&dir).filter(|_| dir.is_dir());
        if let GitAction::RewriteRemote { branch, deletes } = action {
            return self.rewrite_remote(root, branch, *deletes);
        }
        let Some(root) = root.filter(|root| !self.is_temporary(root)) else {
            return Ok(());
        };
        let (check, verb, loss) = match action {
            GitAction::Discard(discard) => (
                DISCARD,
                "discard the changes in",
                self.discarded(root, discard)?,
            ),
            GitAction::Clean(clean) => (CLEAN, "delete", self.cleaned(root, clean)?),
            GitAction::DropStash(entry) => (STASH, "drop", self.dropped(root, *entry)?),
            GitAction::MoveBranch { branch, to } => (
                COMMITS,
                "leave behind",
                self.left_behind(root, branch.as_deref(), to)?,
            ),
            GitAction::DeleteBranches(branches) => (COMMITS, "lose", self.deleted(root, branches)?),
            GitAction::Transplant {
                branch,
                upstream,
                onto,
            } => (
                COMMITS,
                "leave behind",
                self.left_out(root, branch.as_deref(), upstream, onto)?,
            ),
            GitAction::RemoveWorktree if root == dir => (COMMITS, "lose", on_no_branch(root)?),
            GitAction::RewriteHistory => {
                self.report(&HISTORY, "rewrite every commit");
                return Ok(());
            }
            _ => return Ok(()),
        };
        if !loss.is_empty() {
            self.report(&check, format!("{verb} {loss}"));
        }
        Ok(())
    }

    fn discarded(&mut self, root: &Path, discard: &Discard) -> Judged<Loss> {
        let named = discard.paths.iter().map(|target| self.paths_of(target));
        let pathspecs = resolved(&named.collect::<Judged<Vec<_>>>()?.concat());
        let (mut loss, spared) = (Loss::default(), resolved(&discard.spared));
        if pathspecs.is_empty() && !discard.paths.is_empty() {
            return Ok(loss);
        }
        for entry in self.entries(root)?.iter() {
            // Taking one side of a conflict is how it is resolved, and both sides stay in git.
            let resolves = entry.conflicted && !pathspecs.is_empty();
            if (entry.unstaged || (discard.staged && entry.staged))
                && !resolves
                && (spared.is_empty() || !entry.is_among(&spared))
                && entry.is_among(&pathspecs)
            {
                self.loss_of_entry(entry, &entry.path, &mut loss);
            }
        }
        loss.merge(self.just_undone(root, &pathspecs)?);
        Ok(loss)
    }

    /// The commits that the previous command undid, if this one sweeps the whole tree.
    fn just_undone(&self, root: &Path, pathspecs: &[PathBuf]) -> Judged<Loss> {
        match self.earlier(root).pop() {
            Some(GitAction::Uncommit { to }) if pathspecs.iter().all(|spec| spec == root) => {
                self.left_behind(root, None, to)
            }
            _ => Ok(Loss::default()),
        }
    }

    fn cleaned(&mut self, root: &Path, clean: &Clean) -> Judged<Loss> {
        let (mut loss, pathspecs) = (Loss::default(), resolved(&clean.paths));
        let unignored = self.unignored.clone();
        let is_cleaned = |entry: &&Entry| {
            let path = slashed(entry.path.strip_prefix(root).unwrap_or(&entry.path));
            let spares = |glob: &String| {
                wildcard(
                    &format!("*/{}/*", glob.trim_matches('/')),
                    &format!("/{path}/"),
                )
            };
            (if entry.ignored && !unignored.iter().any(|it| entry.path.starts_with(it)) {
                clean.ignored
            } else {
                clean.untracked
            }) && !entry.is_tracked()
                && (clean.folders || !entry.path.is_dir())
                && !clean.spared.iter().any(spares)
        };
        for entry in self.entries(root)?.iter().filter(is_cleaned) {
            if !pathspecs.is_empty() && entry.is_among(&pathspecs) {
                self.loss_of_entry(entry, &entry.path, &mut loss);
            }
            for inside in pathspecs
                .iter()
                .filter(|spec| spec.starts_with(&entry.path))
            {
                self.loss_of_entry(entry, inside, &mut loss);
            }
        }
        loss.merge(self.just_undone(root, &pathspecs)?);
        Ok(loss)
    }

    fn dropped(&mut self, root: &Path, entry: Option<usize>) -> Judged<Loss> {
        let mut loss = Loss::default();
        let earlier = self.earlier(root);
        let stashed_here = earlier
            .iter()
            .any(|action| matches!(action, GitAction::Stash { .. }));
        let was_applied = earlier
            .iter()
            .any(|action| matches!(action, GitAction::Unstash { drops: false }));
        if stashed_here {
            for entry in self.newly_stashed(root)?.concat() {
                self.loss_of_entry(&entry, &entry.path, &mut loss);
            }
        }
        match entry {
            None => loss.add_all(
                Kind::Stash,
                self.stashes(root)?
                    .into_iter()
                    .skip(usize::from(was_applied)),
            ),
            Some(number)
                if loss.is_empty() && !was_applied && !self.is_spare_stash(root, number)? =>
            {
                loss.add_all(Kind::Stash, self.stashes(root)?.into_iter().nth(number));
            }
            Some(_) => {}
        }
        Ok(loss)
    }

    /// Whether a stash holds only the session's own work, or only what the work tree has too.
    fn is_spare_stash(&self, root: &Path, number: usize) -> Judged<bool> {
        // An earlier git command in the call may have changed what the number stands for.
        if !self.earlier(root).is_empty() {
            return Ok(false);
        }
        let [stash, base, staged, untracked] =
            ["", "^1", "^2", "^3"].map(|parent| format!("stash@{{{number}}}{parent}"));
        Ok(self.are_own_commits(root, &[&stash, &staged, &untracked])?
            || (is_contained(root, &[&base, &stash], &[&stash])?
                && git::text(root, ["rev-parse", "--verify", "--quiet", &untracked])?.is_none()))
    }

    /// The branch that is checked out by now; `None` if that is unknown.
    fn current(&self, root: &Path) -> Judged<Option<String>> {
        let switched = self
            .earlier(root)
            .into_iter()
            .rev()
            .find_map(|action| match action {
                GitAction::Switch(branch) => Some(branch.clone()),
                _ => None,
            });
        switched.map_or_else(|| Checkout { top: root }.branch(), Ok)
    }

    fn left_behind(&self, root: &Path, branch: Option<&str>, to: &str) -> Judged<Loss> {
        let mut loss = Loss::default();

        let current = match branch {
            Some(_) if !to.starts_with("HEAD") => None,
            _ => self.current(root)?,
        };
        let tip = branch.or(current.as_deref()).unwrap_or("HEAD");
        // A named branch is kept only by what was done while it was checked out.
        let mut on = branch.map_or(Ok(None), |_| Checkout { top: root }.branch())?;
        let mut latest = None;
        for action in self.earlier(root) {
            match action {
                GitAction::Switch(to) => on.clone_from(to),
                GitAction::Keep if on.as_deref() == Some(tip) => latest = Some(action),
                GitAction::Keep | GitAction::Commit if branch.is_none() => latest = Some(action),
                GitAction::KeepBranch(kept) if kept == tip => latest = Some(action),
                _ => {}
            }
        }
        match latest {
            Some(GitAction::Commit) => loss.add(Kind::Commit, "the one just made".into()),
            Some(_) => return Ok(loss),
            None => {}
        }
        if is_level(root, tip) {
            return Ok(loss);
        }
        // A target that git does not know yet, such as a branch still to be fetched, keeps nothing.
        let to = to.replacen(
            "HEAD",
            current
                .as_deref()
                .filter(|_| to.starts_with("HEAD"))
                .unwrap_or("HEAD"),
            1,
        );
        loss.add_all(
            Kind::Commit,
            self.unless_own(root, only_on(root, &[tip], Some(&to))?)?,
        );
        Ok(loss)
    }

    fn left_out(
        &self,
        root: &Path,
        branch: Option<&str>,
        upstream: &str,
        onto: &str,
    ) -> Judged<Loss> {
        let branch = branch.map_or_else(|| self.current(root), |name| Ok(Some(name.into())))?;
        let excluded = format!("--exclude={}", branch.as_deref().unwrap_or("HEAD"));
        let mut loss = Loss::default();
        let is_kept =
            |action: &&GitAction| matches!(action, GitAction::Keep | GitAction::KeepBranch(_));
        if !self.earlier(root).iter().any(is_kept) {
            let revisions = [
                "--ignore-missing",
                upstream,
                "--not",
                onto,
                &excluded,
                "--branches",
                "--tags",
                "--remotes",
            ];
            loss.add_all(
                Kind::Commit,
                self.unless_own(root, commits(root, &revisions)?)?,
            );
        }
        Ok(loss)
    }

    fn deleted(&self, root: &Path, branches: &[Branch]) -> Judged<Loss> {
        let mut loss = Loss::default();
        let doomed = branches
            .iter()
            .map(names)
            .collect::<Judged<Vec<_>>>()?
            .concat();
        let was_merged = |name: &&str| {
            self.earlier(root)
                .iter()
                .any(|action| matches!(action, GitAction::KeepBranch(kept) if kept == name))
        };
        let doomed: Vec<_> = doomed
            .iter()
            .map(String::as_str)
            .filter(|name| !was_merged(name))
            .collect();
        let commits = self.unless_own(root, only_on(root, &doomed, None)?)?;
        // After a squash or a cherry-pick, the current branch has the same changes in other commits.
        if let ([branch], false) = (&doomed[..], commits.is_empty())
            && let Some(kept) = self.current(root)?.filter(|it| it != branch)
            && is_contained(root, &[&format!("{kept}...{branch}")], &[&kept, branch])?
        {
            return Ok(loss);
        }
        loss.add_all(Kind::Commit, commits);
        Ok(loss)
    }

    fn rewrite_remote(&mut self, root: Option<&Path>, branch: &Branch, deletes: bool) -> Judged {
        let known = root.map(Branches::read).transpose()?.unwrap_or_default();
        let mut targets = Vec::new();
        for name in names(branch)? {
            match &*name {
                "HEAD" | "@" => targets.extend(
                    root.map_or(Ok(None), |root| self.current(root))?
                        .map(|current| {
                            let pushed = known.local.iter().find(|(local, _)| *local == current);
                            pushed.map_or(current, |(_, remote)| remote.clone())
                        }),
                ),
                "*" => targets.extend(known.local.iter().map(|(local, _)| local.clone())),
                _ => targets.push(name),
            }
        }
        let is_shared = |name: &&String| {
            self.guard.config.protects_branch(name) || known.defaults.contains(name)
        };
        if let Some(name) = targets.iter().find(is_shared) {
            let verb = if deletes { "delete" } else { "rewrite" };
            self.report(
                &REWRITE,
                format!("{verb} {name} on the remote, which others build on"),
            );
        }
        Ok(())
    }
}

fn on_no_branch(root: &Path) -> Judged<Loss> {
    let mut loss = Loss::default();
    if (Checkout { top: root }).branch()?.is_none() {
        loss.add_all(Kind::Commit, only_on(root, &["HEAD"], None)?);
    }
    Ok(loss)
}

/// The commits that only these branches have, leaving out those that `kept` has too.
fn only_on(root: &Path, branches: &[&str], kept: Option<&str>) -> Judged<Vec<String>> {
    let branches: Vec<_> = branches
        .iter()
        .copied()
        .filter(|name| !name.starts_with('-'))
        .collect();
    if branches.is_empty() {
        return Ok(Vec::new());
    }
    let excluded: Vec<_> = branches
        .iter()
        .map(|name| format!("--exclude={name}"))
        .collect();
    let mut revisions = [&["--ignore-missing"], &branches[..], &["--not"]].concat();
    revisions.extend(kept.filter(|kept| !kept.is_empty() && !kept.starts_with('-')));
    revisions.extend(excluded.iter().map(String::as_str));
    revisions.extend(["--branches", "--tags", "--remotes"]);
    // A name that git cannot work out yet, such as `@{u}` with no upstream, keeps nothing.
    commits(root, &revisions).or_else(|error| match kept {
        Some(_) => only_on(root, &branches, None),
        None => Err(error),
    })
}
