//! The git commands that move, delete or push branches.

use super::Tracer;
use crate::command_guard::effect::{Branch, GitAction};
use crate::command_guard::options::Options;

impl Tracer<'_> {
    fn branch_named(&self, name: &str) -> Branch {
        self.as_listing(name).map_or_else(
            || Branch::Named(name.trim_start_matches("refs/heads/").into()),
            Branch::Listed,
        )
    }

    pub(super) fn branch_action(&self, options: &Options<'_>) -> Option<GitAction> {
        let forced = options.has("-f --force");
        let moved = |branch: &str, to: &str| GitAction::MoveBranch {
            branch: Some(branch.into()),
            to: to.into(),
        };
        Some(match options.operands[..] {
            _ if options.has("-r --remotes") => return None,
            _ if options.has("-D") || (forced && options.has("-d --delete")) => {
                GitAction::DeleteBranches(
                    options
                        .operands
                        .iter()
                        .map(|name| self.branch_named(name))
                        .collect(),
                )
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

    pub(super) fn push(&self, options: &Options<'_>) -> Vec<GitAction> {
        let forced = options.has("-f --force --force-with-lease --mirror");
        let mut refspecs = options.from(1).to_vec();
        if refspecs.is_empty() && !options.has("--tags -d --delete") {
            refspecs.push(if options.has("--all --mirror --branches") {
                "*"
            } else {
                "HEAD"
            });
        }
        let actions = refspecs.into_iter().flat_map(|refspec| {
            let deletes = options.has("-d --delete") || refspec.starts_with(':');
            let destination = refspec
                .rsplit(':')
                .next()
                .unwrap_or(refspec)
                .trim_start_matches('+');
            if deletes || forced || refspec.starts_with('+') {
                vec![GitAction::RewriteRemote {
                    branch: self.branch_named(destination),
                    deletes,
                }]
            } else {
                [kept(None), kept(refspec.split(':').next())].concat()
            }
        });
        actions.collect()
    }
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
    let branch = if reference == "HEAD" {
        None
    } else {
        Some(reference.strip_prefix("refs/heads/")?.to_owned())
    };
    Some(match options.operands.get(1) {
        Some(to) if !options.has("-d") => GitAction::MoveBranch {
            branch,
            to: (*to).to_owned(),
        },
        _ => {
            GitAction::DeleteBranches(vec![Branch::Named(branch.unwrap_or_else(|| "HEAD".into()))])
        }
    })
}
