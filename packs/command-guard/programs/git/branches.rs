//! The git commands that move, delete or push branches.

use crate::command_guard::effect::{Branch, Discard, GitAction};
use crate::command_guard::options::Options;
use crate::command_guard::trace::Tracer;

fn branch_named(tracer: &Tracer<'_>, name: &str) -> Branch {
    tracer.as_listing(name).map_or_else(
        || Branch::Named(name.trim_start_matches("refs/heads/").into()),
        Branch::Listed,
    )
}

pub(super) fn branch_action(tracer: &Tracer<'_>, options: &Options<'_>) -> Option<GitAction> {
    let forced = options.has("-f --force");
    let moved = |branch: &str, to: &str| GitAction::move_branch(Some(branch), to);
    Some(match options.operands[..] {
        _ if options.has("-r --remotes") => return None,
        _ if options.has("-D") || (forced && options.has("-d --delete")) => {
            let named = |name: &&str| branch_named(tracer, name);
            GitAction::DeleteBranches(options.operands.iter().map(named).collect())
        }
        [new] if options.has("-M -C") => moved(new, "HEAD"),
        [old, new] if options.has("-M -C") => moved(new, old),
        [branch] if forced => moved(branch, "HEAD"),
        [branch, to] if forced => moved(branch, to),
        [_] | [_, _] if options.flags.is_empty() => {
            return kept(options.operands.get(1).copied()).pop();
        }
        _ => return None,
    })
}

pub(super) fn push(tracer: &Tracer<'_>, options: &Options<'_>) -> Vec<GitAction> {
    let forced = options.has("-f --force --force-with-lease --mirror");
    let mut refspecs = options.from(1).to_vec();
    if refspecs.is_empty() && !options.has("--tags -d --delete") {
        let pushes_all = options.has("--all --mirror --branches");
        refspecs.push(if pushes_all { "*" } else { "HEAD" });
    }
    let actions = refspecs.into_iter().flat_map(|refspec| {
        let deletes = options.has("-d --delete") || refspec.starts_with(':');
        let destination = refspec.rsplit(':').next().unwrap_or(refspec);
        if deletes || forced || refspec.starts_with('+') {
            let branch = branch_named(tracer, destination.trim_start_matches('+'));
            vec![GitAction::RewriteRemote { branch, deletes }]
        } else {
            kept(refspec.split(':').next().filter(|source| *source != "*"))
        }
    });
    actions.collect()
}

pub(super) fn kept(branch: Option<&str>) -> Vec<GitAction> {
    let branch = branch.filter(|branch| *branch != "HEAD");
    vec![branch.map_or(GitAction::Keep, |branch| {
        GitAction::KeepBranch(branch.to_owned())
    })]
}

pub(super) fn update_ref(options: &Options<'_>) -> Option<GitAction> {
    let reference = *options.operands.first()?;
    if reference == "refs/stash" {
        return Some(GitAction::DropStash(None));
    }
    let branch = match reference {
        "HEAD" => None,
        _ => Some(reference.strip_prefix("refs/heads/")?),
    };
    Some(match options.operands.get(1) {
        Some(to) if !options.has("-d") => GitAction::move_branch(branch, to),
        _ => GitAction::DeleteBranches(vec![Branch::Named(branch.unwrap_or("HEAD").into())]),
    })
}

pub(super) fn discard_all() -> GitAction {
    GitAction::Discard(Discard {
        staged: true,
        ..Discard::default()
    })
}

pub(super) fn reset(options: &Options<'_>) -> Vec<GitAction> {
    let to = options
        .operands
        .first()
        .filter(|to| !matches!(**to, "HEAD" | "@"));
    let moved = to.map(|to| GitAction::move_branch(None, to));
    if options.has("--hard") {
        [discard_all()].into_iter().chain(moved).collect()
    } else if options.has("--keep --merge") {
        moved.into_iter().collect()
    } else {
        let commit = to.filter(|to| {
            options.has("--soft") || to.contains(['~', '^', '@']) || to.starts_with("origin/")
        });
        let undone = commit.map(|to| GitAction::Uncommit {
            to: (*to).to_owned(),
        });
        let unstaged = (!options.has("--soft")).then_some(GitAction::Unstage);
        unstaged.into_iter().chain(undone).collect()
    }
}

/// A forced refspec with a local branch on its right moves that branch.
pub(super) fn fetch(options: &Options<'_>) -> Vec<GitAction> {
    let moves = options.from(1).iter().filter_map(|refspec| {
        let (source, branch) = refspec.trim_start_matches('+').split_once(':')?;
        let is_forced = refspec.starts_with('+') || options.has("-f --force");
        let branch = Some(branch.trim_start_matches("refs/heads/"));
        let to = format!("{}/{source}", options.operands[0]);
        is_forced.then(|| GitAction::move_branch(branch, &to))
    });
    moves.collect()
}

pub(super) fn rebase(options: &Options<'_>) -> Option<GitAction> {
    let (onto, upstream) = (options.value("--onto")?, options.operands.first()?);
    (!onto.starts_with('-')).then(|| GitAction::Transplant {
        branch: options.operands.get(1).map(|name| (*name).to_owned()),
        upstream: (*upstream).to_owned(),
        onto: onto.to_owned(),
    })
}
