//! What a git command does to the work tree, the branches and the remote.

use std::path::{Path, PathBuf};

use super::git_branches::{discard_all, fetch, kept, reset, update_ref};

use super::{Call, Outcome, Tracer};
use crate::command_guard::effect::{Change, Clean, Discard, Effect, GitAction, Target};
use crate::command_guard::options::{Flag, Options};
use crate::command_guard::paths;

fn valued(subcommand: &str) -> &'static str {
    match subcommand {
        "checkout" | "switch" => "-b -B -c -C --create --force-create --orphan",
        "worktree" => "-b -B",
        "restore" => "-s --source",
        "clean" => "-e --exclude",
        "push" => "-o --push-option --repo",
        "commit" | "merge" | "stash" | "tag" | "update-ref" => "-m --message -F --file -C",
        "branch" | "for-each-ref" => "--format",
        _ => "",
    }
}

impl Tracer<'_> {
    pub(super) fn git(&mut self, call: Call<'_>) -> Outcome {
        let mut global = Options::default();
        let [subcommand, args @ ..] = global.read_flags(call.args, "-C -c --git-dir --work-tree")
        else {
            return Outcome::unknown();
        };
        let mut options = Options::parse(args, valued(subcommand));
        if options.value("--pathspec-from-file") == Some("-") {
            options.dashes.get_or_insert(options.operands.len());
            options.operands.extend(call.input.lines());
        }
        let needs_no_force =
            |setting: &&str| setting.eq_ignore_ascii_case("clean.requireForce=false");
        if subcommand == "clean" && global.values("-c").iter().any(needs_no_force) {
            let (name, value) = ("-f".into(), None);
            options.flags.push(Flag { name, value });
        }
        if options.only_describes() || options.has("-h") {
            return Outcome::unknown();
        }
        let cwd = self.state.cwd.clone();
        let by_variable = self
            .state
            .variables
            .get("GIT_WORK_TREE")
            .map(|value| value.concat());
        for folder in global
            .values("-C --work-tree")
            .into_iter()
            .chain(by_variable.as_deref())
        {
            self.state.cwd = paths::join(&self.state.cwd, folder);
        }
        // A repository on another machine is known by its name alone.
        let dir = self.on_disk(".").unwrap_or_default();
        for action in self.git_actions(subcommand, &options, call.input) {
            self.note(Effect::Git {
                dir: dir.clone(),
                action,
            });
        }
        let output = self.git_output(subcommand, args, &options, dir);
        self.state.cwd = cwd;
        Outcome::printing(output)
    }

    fn git_actions(
        &mut self,
        subcommand: &str,
        options: &Options<'_>,
        input: &str,
    ) -> Vec<GitAction> {
        let forced = options.has("-f --force");
        match subcommand {
            "add" if !options.has("-n") => self.add(options),
            "commit" => {
                let paths = self.pathspecs(options.from(0));
                let stages = options.has("-a --all") || !paths.is_empty();
                let stage = stages.then_some(GitAction::Stage {
                    paths,
                    untracked: false,
                });
                stage.into_iter().chain([GitAction::Commit]).collect()
            }
            "stash" => self.stash(options).into_iter().collect(),
            "reset" => reset(options),
            "checkout" | "switch" => self.checkout(subcommand, options),
            "restore" if !options.has("-p --patch") => {
                match (options.has("-S --staged"), options.has("-W --worktree")) {
                    (true, false) => vec![GitAction::Unstage],
                    (staged, _) => {
                        self.discard(options.from(0), staged || options.has("-s --source"))
                    }
                }
            }
            "checkout-index" if forced && options.has("-a --all") => self.discard(&["."], false),
            "checkout-index" if forced => self.discard(options.from(0), false),
            "apply"
                if options.has("--check --stat --numstat --summary --cached")
                    && !options.has("--apply") =>
            {
                Vec::new()
            }
            "apply" if options.has("-R --reverse") && self.as_listing(input).is_some() => {
                self.discard(&[input], false)
            }
            "read-tree" if options.has("--reset") && options.has("-u") => vec![discard_all()],
            "clean" if forced && !options.has("-n -i") => vec![self.clean(options)],
            "rm" if !options.has("--cached -n") => {
                // Unforced, git spares all uncommitted work, but not the gates' settings.
                let settings = options
                    .operands
                    .iter()
                    .filter(|path| path.contains(".claude"));
                settings.for_each(|path| self.delete(path, true));
                if forced {
                    self.discard(options.from(0), true)
                } else {
                    Vec::new()
                }
            }
            "mv" => {
                if let (true, [_, replaced]) = (forced, options.from(0)) {
                    self.change(replaced, Change::Replace(None));
                }
                let ends: Vec<_> = options
                    .operands
                    .iter()
                    .filter_map(|path| self.target(path))
                    .collect();
                if let Ok([from, to]) = <[Target; 2]>::try_from(ends) {
                    self.note(Effect::Move { from, to });
                }
                Vec::new()
            }
            "worktree" if forced && options.operands.first() == Some(&"remove") => {
                options
                    .from(1)
                    .iter()
                    .for_each(|path| self.delete(path, true));
                Vec::new()
            }
            "worktree" if let Some(branch) = options.value("-B") => {
                let to = options.operands.get(2).unwrap_or(&"HEAD");
                let (branch, to) = (Some(branch.to_owned()), (*to).to_owned());
                vec![GitAction::MoveBranch { branch, to }]
            }
            "filter-branch" | "filter-repo" if !options.has("--analyze --version") => {
                vec![GitAction::RewriteHistory]
            }
            "branch" => self.branch_action(options).into_iter().collect(),
            "fetch" => fetch(options),
            "tag" if !options.has("-d -l") && !options.operands.is_empty() => {
                kept(options.operands.get(1).copied())
            }
            "merge" if !options.operands.is_empty() => kept(options.operands.first().copied()),
            "update-ref" => update_ref(options).into_iter().collect(),
            "push" if !options.has("-n") => self.push(options),
            _ => Vec::new(),
        }
    }

    fn pathspecs(&self, operands: &[&str]) -> Vec<PathBuf> {
        let located = operands.iter().filter_map(|&operand| match operand {
            // A list of files that git printed, and `:/`, are taken as the whole tree.
            _ if operand == ":/" || self.as_listing(operand).is_some() => {
                paths::work_tree(&self.on_disk(".")?).map(Path::to_owned)
            }
            _ => self.on_disk(operand),
        });
        located.collect()
    }

    fn discard(&self, operands: &[&str], staged: bool) -> Vec<GitAction> {
        let mut discard = Discard {
            staged,
            ..Discard::default()
        };
        for operand in operands {
            let excluded = [":!", ":^", ":(exclude)"]
                .iter()
                .find_map(|mark| operand.strip_prefix(mark));
            match (excluded, self.as_listing(operand)) {
                (Some(path), _) => discard.spared.extend(self.on_disk(path)),
                (_, Some(listing)) => discard.paths.push(Target::Listed(listing)),
                _ => discard
                    .paths
                    .extend(self.pathspecs(&[operand]).into_iter().map(Target::Local)),
            }
        }
        let names_any = !discard.paths.is_empty() || !discard.spared.is_empty();
        Vec::from_iter(names_any.then_some(GitAction::Discard(discard)))
    }

    fn add(&mut self, options: &Options<'_>) -> Vec<GitAction> {
        if options.has("-f --force") {
            let added = if options.operands.is_empty() {
                &["."]
            } else {
                options.from(0)
            };
            for target in added
                .iter()
                .filter_map(|path| self.target(path))
                .collect::<Vec<_>>()
            {
                self.note(Effect::Send(target));
            }
        }
        let (paths, untracked) = (self.pathspecs(options.from(0)), !options.has("-u --update"));
        vec![GitAction::Stage { paths, untracked }]
    }

    fn stash(&self, options: &Options<'_>) -> Option<GitAction> {
        let verb = options
            .operands
            .first()
            .filter(|_| options.dashes != Some(0));
        let untracked = options.has("-u --include-untracked -a --all");
        Some(match verb.copied() {
            None => GitAction::Stash {
                paths: self.pathspecs(options.from(0)),
                untracked,
            },
            Some("push") => GitAction::Stash {
                paths: self.pathspecs(options.from(1)),
                untracked,
            },
            Some("save") => GitAction::Stash {
                paths: Vec::new(),
                untracked,
            },
            Some(verb @ ("pop" | "apply")) => GitAction::Unstash {
                drops: verb == "pop",
            },
            Some("clear") => GitAction::DropStash(None),
            Some("drop") => {
                let digits = options
                    .from(1)
                    .concat()
                    .replace(|c: char| !c.is_ascii_digit(), "");
                GitAction::DropStash(Some(digits.parse().unwrap_or(0)))
            }
            Some(_) => return None,
        })
    }

    fn checkout(&self, subcommand: &str, options: &Options<'_>) -> Vec<GitAction> {
        let is_path = |operand: &&str| {
            paths::has_wildcard(operand)
                || *operand == ":/"
                || self.as_listing(operand).is_some()
                || self.on_disk(operand).is_some_and(|path| path.exists())
        };
        let revisions = options
            .dashes
            .unwrap_or_else(|| usize::from(!options.operands.first().is_some_and(is_path)));
        if subcommand == "checkout" && !options.from(revisions).is_empty() {
            return if options.has("-p --patch") {
                Vec::new()
            } else {
                self.discard(options.from(revisions), revisions > 0)
            };
        }
        let start = options.operands.first().copied();
        let mut actions = Vec::from_iter(
            options
                .has("-f --force --discard-changes")
                .then(discard_all),
        );
        if let Some(branch) = options.value("-B -C --force-create") {
            let (branch, to) = (Some(branch.to_owned()), start.unwrap_or("HEAD").to_owned());
            actions.push(GitAction::MoveBranch { branch, to });
        }
        let created = options.value("-b -B -c -C --create --force-create --orphan");
        actions.extend((created.is_some() && start.is_none()).then_some(GitAction::Keep));
        if let Some(branch) = created.or(start).filter(|branch| *branch != "HEAD") {
            let is_named = branch != "-" && !options.has("--detach");
            actions.push(GitAction::Switch(is_named.then(|| branch.to_owned())));
        }
        actions
    }

    fn clean(&self, options: &Options<'_>) -> GitAction {
        let named = !options.operands.is_empty();
        GitAction::Clean(Clean {
            paths: self.pathspecs(if named { options.from(0) } else { &["."] }),
            folders: named || options.has("-d"),
            untracked: !options.has("-X"),
            ignored: options.has("-x -X"),
            spared: options
                .values("-e --exclude")
                .into_iter()
                .map(String::from)
                .collect(),
        })
    }
}
