//! What a git command does to the work tree, the branches and the remote.

mod alias;
mod branches;
mod output;

use std::path::{Path, PathBuf};

use self::branches::{discard_all, fetch, kept, reset, update_ref};

use crate::command_guard::effect::{Change, Clean, Discard, Effect, GitAction, Target};
use crate::command_guard::options::{Flag, Options, or_here};
use crate::command_guard::paths;
use crate::command_guard::trace::{Call, Outcome, Traced, Tracer};
use crate::shared::git::{Checkout, checkout_top};

fn valued(subcommand: &str) -> &'static str {
    match subcommand {
        "checkout" | "switch" => "-b -B -c -C --create --force-create --orphan",
        "worktree" => "-b -B",
        "rebase" => "--onto -s -X -x --exec",
        "restore" => "-s --source",
        "clean" => "-e --exclude",
        "push" => "-o --push-option --repo",
        "commit" | "merge" | "stash" | "tag" | "update-ref" => "-m --message -F --file -C",
        "branch" | "for-each-ref" => "--format",
        _ => "",
    }
}

pub(super) fn git(tracer: &mut Tracer<'_>, call: Call<'_>) -> Traced {
    let mut global = Options::default();
    let rest = global.read_flags(call.args, "-C -c --git-dir --work-tree");
    let [subcommand, args @ ..] = rest else {
        return Ok(Outcome::unknown());
    };
    if let Some(outcome) = alias::follow(tracer, call, &global, rest)? {
        return Ok(outcome);
    }
    let mut options = Options::parse(args, valued(subcommand));
    if options.value("--pathspec-from-file") == Some("-") {
        options.dashes.get_or_insert(options.operands.len());
        options.operands.extend(call.input.lines());
    }
    let needs_no_force = |setting: &&str| setting.eq_ignore_ascii_case("clean.requireForce=false");
    if subcommand == "clean" && global.values("-c").iter().any(needs_no_force) {
        let (name, value) = ("-f".into(), None);
        options.flags.push(Flag { name, value });
    }
    if subcommand == "clean" && options.has("--dry-run") {
        options.flags.retain(|flag| flag.name != "--dry-run");
        let (name, value) = ("-n".into(), None);
        options.flags.push(Flag { name, value });
    }
    if options.only_describes() || options.has("-h") {
        return Ok(Outcome::unknown());
    }
    let cwd = tracer.state().cwd().to_owned();
    let by_variable = tracer.state().variables().get("GIT_WORK_TREE");
    let by_variable = by_variable.map(|value| value.concat());
    let by_flag = global.values("-C --work-tree");
    for folder in by_flag.into_iter().chain(by_variable.as_deref()) {
        let folder = paths::join(tracer.state().cwd(), folder);
        tracer.state_mut().set_cwd(folder);
    }
    // A repository on another machine is known by its name alone.
    let mut dir = tracer.on_disk(".").unwrap_or_default();
    // So is one that the call itself has made, inside another's folder.
    let store = tracer.state().absolute(".git");
    if subcommand == "init" && options.operands.is_empty() && Checkout::at(&dir).is_none() {
        tracer.files().remember(store, String::new());
    } else if tracer.files().written(&store).is_some() {
        dir = PathBuf::new();
    } else if subcommand == "config" {
        alias::remember(tracer, &options);
    } else if subcommand == "submodule" {
        alias::in_submodules(tracer, args)?;
    }
    for action in git_actions(tracer, subcommand, &options, call.input) {
        let dir = dir.clone();
        tracer.note(Effect::Git { dir, action });
    }
    let succeeds = output::finds_changes(tracer, subcommand, &options, &dir).then_some(false);
    let output = output::git_output(tracer, subcommand, args, &options, dir);
    tracer.state_mut().set_cwd(cwd);
    Ok(Outcome { output, succeeds })
}

/// The agent's own tool removes the worktree that it is in, and its branch.
pub(super) fn discard_worktree(tracer: &mut Tracer<'_>) {
    let here = tracer.on_disk(".").unwrap_or_default();
    let Some(top) = checkout_top(&here).filter(|top| Checkout { top }.is_linked_worktree()) else {
        return;
    };
    let untracked = GitAction::Clean(Clean {
        paths: vec![top.to_owned()],
        folders: true,
        untracked: true,
        ignored: false,
        spared: Vec::new(),
    });
    for action in [discard_all(), untracked, GitAction::move_branch(None, "")] {
        let dir = top.to_owned();
        tracer.note(Effect::Git { dir, action });
    }
}

fn git_actions(
    tracer: &mut Tracer<'_>,
    subcommand: &str,
    options: &Options<'_>,
    input: &str,
) -> Vec<GitAction> {
    let forced = options.has("-f --force");
    match subcommand {
        "add" if !options.has("-n") => add(tracer, options),
        "commit" => {
            let paths = pathspecs(tracer, options.from(0));
            let stages = options.has("-a --all") || !paths.is_empty();
            let untracked = false;
            let stage = stages.then_some(GitAction::Stage { paths, untracked });
            stage.into_iter().chain([GitAction::Commit]).collect()
        }
        "stash" => stash(tracer, options).into_iter().collect(),
        "reset" => reset(options),
        "checkout" | "switch" => checkout(tracer, subcommand, options),
        "restore" if !options.has("-p --patch") => {
            if options.has("-S --staged") && !options.has("-W --worktree") {
                return vec![GitAction::Unstage];
            }
            let staged = options.has("-S --staged -s --source");
            discard(tracer, options.from(0), staged)
        }
        "checkout-index" if forced && options.has("-a --all") => discard(tracer, &["."], false),
        "checkout-index" if forced => discard(tracer, options.from(0), false),
        "apply"
            if options.has("--check --stat --numstat --summary --cached")
                && !options.has("--apply") =>
        {
            Vec::new()
        }
        "apply" if options.has("-R --reverse") && tracer.as_listing(input).is_some() => {
            discard(tracer, &[input], false)
        }
        "read-tree" if options.has("--reset") && options.has("-u") => vec![discard_all()],
        "clean" if forced && !options.has("-n -i") => vec![clean(tracer, options)],
        "rm" if !options.has("--cached -n") => remove(tracer, options.from(0), forced),
        "mv" => {
            if let (true, [_, replaced]) = (forced, options.from(0)) {
                tracer.change(replaced, Change::Replace(None));
            }
            let ends = tracer.targets(&options.operands);
            if let Ok([from, to]) = <[Target; 2]>::try_from(ends) {
                tracer.note(Effect::Move { from, to });
            }
            Vec::new()
        }
        "worktree" if let ["remove", paths @ ..] = options.from(0) => {
            for path in paths {
                remove_worktree(tracer, path, forced);
            }
            Vec::new()
        }
        "rebase" => branches::rebase(options).into_iter().collect(),
        "worktree" if let Some(branch) = options.value("-B") => {
            let to = options.operands.get(2).unwrap_or(&"HEAD");
            vec![GitAction::move_branch(Some(branch), to)]
        }
        "filter-branch" | "filter-repo" if !options.has("--analyze --version") => {
            vec![GitAction::RewriteHistory]
        }
        "branch" => Vec::from_iter(branches::branch_action(tracer, options)),
        "fetch" => fetch(options),
        "bundle" if let ["create", _, branches @ ..] = options.from(0) => kept(
            branches
                .first()
                .map(|it| it.rsplit("..").next().unwrap_or(it)),
        ),
        "format-patch" if !options.has("--stdout -1") => kept(None),
        "tag" if !options.has("-d -l") && !options.operands.is_empty() => {
            kept(options.operands.get(1).copied())
        }
        "merge" if !options.operands.is_empty() => kept(options.operands.first().copied()),
        "update-ref" => update_ref(options).into_iter().collect(),
        "push" if !options.has("-n") => branches::push(tracer, options),
        _ => Vec::new(),
    }
}

/// Without force, git refuses to lose uncommitted work, but it still removes committed settings.
fn remove(tracer: &mut Tracer<'_>, operands: &[&str], forced: bool) -> Vec<GitAction> {
    for path in operands {
        if paths::gate_folders().any(|name| path.contains(name)) || path.ends_with(".gitignore") {
            tracer.delete(path, true);
        } else if matches!(*path, "." | "./" | "*") {
            tracer.delete(".gitignore", false);
        }
    }
    if forced {
        discard(tracer, operands, true)
    } else {
        Vec::new()
    }
}

fn remove_worktree(tracer: &mut Tracer<'_>, path: &str, forced: bool) {
    if let Some(dir) = tracer.on_disk(path) {
        let action = GitAction::RemoveWorktree;
        tracer.note(Effect::Git { dir, action });
    }
    if forced {
        tracer.delete(path, true);
    }
}

fn pathspecs(tracer: &Tracer<'_>, operands: &[&str]) -> Vec<PathBuf> {
    let top = || checkout_top(&tracer.on_disk(".")?).map(Path::to_owned);
    let located = operands.iter().filter_map(|&operand| match operand {
        // A list of files that git printed is taken as the whole tree.
        _ if tracer.as_listing(operand).is_some() => top(),
        _ if let Some(path) = operand.strip_prefix(":/") => Some(top()?.join(path)),
        _ if let Some((magic, path)) =
            operand.strip_prefix(":(").and_then(|it| it.split_once(')')) =>
        {
            let path = path.replace("**/", "*");
            if magic.contains("top") {
                Some(top()?.join(path))
            } else {
                tracer.on_disk(&path)
            }
        }
        _ => tracer.on_disk(operand),
    });
    located.collect()
}

fn discard(tracer: &Tracer<'_>, operands: &[&str], staged: bool) -> Vec<GitAction> {
    let mut discard = Discard {
        staged,
        ..Discard::default()
    };
    for operand in operands {
        let excluded = [":!", ":^", ":(exclude)"]
            .iter()
            .find_map(|mark| operand.strip_prefix(mark));
        match (excluded, tracer.target(operand)) {
            (Some(path), _) => discard.spared.extend(tracer.on_disk(path)),
            (_, Some(Target::Listed(listing))) => discard.paths.push(Target::Listed(listing)),
            _ => discard
                .paths
                .extend(pathspecs(tracer, &[operand]).into_iter().map(Target::Local)),
        }
    }
    let names_any = !discard.paths.is_empty() || !discard.spared.is_empty();
    Vec::from_iter(names_any.then_some(GitAction::Discard(discard)))
}

fn add(tracer: &mut Tracer<'_>, options: &Options<'_>) -> Vec<GitAction> {
    if options.has("-f --force") {
        for target in tracer.targets(or_here(&options.operands)) {
            tracer.note(Effect::Send(target));
        }
    }
    let paths = pathspecs(tracer, options.from(0));
    let untracked = !options.has("-u --update");
    vec![GitAction::Stage { paths, untracked }]
}

fn stash(tracer: &Tracer<'_>, options: &Options<'_>) -> Option<GitAction> {
    let verb = options
        .operands
        .first()
        .filter(|_| options.dashes != Some(0));
    let untracked = options.has("-u --include-untracked -a --all");
    let stash = |paths| GitAction::Stash { paths, untracked };
    Some(match verb.copied() {
        None => stash(pathspecs(tracer, options.from(0))),
        Some("push") => stash(pathspecs(tracer, options.from(1))),
        Some("save") => stash(Vec::new()),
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

fn checkout(tracer: &Tracer<'_>, subcommand: &str, options: &Options<'_>) -> Vec<GitAction> {
    let is_path = |operand: &&str| {
        paths::has_wildcard(operand)
            || operand.starts_with(':')
            || tracer.as_listing(operand).is_some()
            || tracer.exists(operand)
    };
    let revisions = options
        .dashes
        .unwrap_or_else(|| usize::from(!options.operands.first().is_some_and(is_path)));
    if subcommand == "checkout" && !options.from(revisions).is_empty() {
        return if options.has("-p --patch") {
            Vec::new()
        } else {
            discard(tracer, options.from(revisions), revisions > 0)
        };
    }
    let start = options.operands.first().copied();
    let forced = options.has("-f --force --discard-changes");
    let mut actions = Vec::from_iter(forced.then(discard_all));
    if let Some(branch) = options.value("-B -C --force-create") {
        let to = start.unwrap_or("HEAD");
        actions.push(GitAction::move_branch(Some(branch), to));
    }
    let created = options.value("-b -B -c -C --create --force-create --orphan");
    actions.extend((created.is_some() && start.is_none()).then_some(GitAction::Keep));
    if let Some(branch) = created.or(start).filter(|branch| *branch != "HEAD") {
        let is_named = branch != "-" && !options.has("--detach");
        actions.push(GitAction::Switch(is_named.then(|| branch.to_owned())));
    }
    actions
}

fn clean(tracer: &Tracer<'_>, options: &Options<'_>) -> GitAction {
    let named = !options.operands.is_empty();
    GitAction::Clean(Clean {
        paths: pathspecs(tracer, or_here(&options.operands)),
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
